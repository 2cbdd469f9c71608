/* A row's transform, groups and variables, given to its node. A new node gets them twice, before
 * and after it is ready, and they are read from the save once. */
#include "load.h"

typedef struct state {
    const plan *plan;
    bool has_pose;
    pose pose;
    struct {
        bool is_stored;
        scn_value value;
    } fields[];
} state;

static bool read_pose(const load *self, scn_id entity, space in, pose *out) {
    placement stored;
    turn exact;
    bool is_exact = false;
    if (!read_placement(self->txn, entity, &stored)) return false;
    scn_component_get(self->txn, self->mirror->pose_layout, &entity, 1, &exact, &is_exact);
    if (!is_exact) exact = no_turn(in);
    *out = pose_from(&stored, &exact, in);
    return true;
}

static state *read_state(load *self, scn_id entity, const plan *its) {
    state *read =
        arena_take(&self->memory, 1, sizeof *read + its->field_count * sizeof *read->fields);
    if (!read) return NULL;
    read->plan = its;
    read->has_pose = its->space != NO_SPACE && read_pose(self, entity, its->space, &read->pose);
    for (size_t i = 0; i < its->field_count; i++) {
        const field *each = &its->fields[i];
        read->fields[i].is_stored = scn_field_get(self->txn, entity, each->component, each->name,
                                                  &read->fields[i].value) == SCN_OK;
    }
    return read;
}

void restore(load *self, row *of, bool is_ready) {
    mirror *with = self->mirror;
    record *known = of->record;
    object *node = node_of(known);
    const plan *its = node ? plan_of(with, known, node, of->origin.saved) : NULL;
    if (!its) return;
    if (!of->state || of->state->plan != its) of->state = read_state(self, of->entity, its);
    const state *stored = of->state;
    if (!stored) return;
    known->was_persistent = known->was_persistent || of->origin.saved;
    if (stored->has_pose) set_pose(node, its->space, &stored->pose);
    if (is_ready && node_of(known)) {
        groups tags;
        hash_tags(with, self->txn, of->entity, &tags);
        restore_groups(with, self->txn, known, &tags);
        arena_reset(&with->scratch);
    }
    for (size_t i = 0; i < its->field_count; i++) {
        if (stored->fields[i].is_stored && (is_ready || its->fields[i].flags & FIELD_EXPORTED) &&
            gd.object_get_instance_from_id(known->node))
            restore_field(with, node, &its->fields[i], &stored->fields[i].value, is_ready);
    }
}
