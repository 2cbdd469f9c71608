/* An earlier merge gave one side's new entities other ids. If the base is from before that, as in a
 * rebase, an id means two entities, and a change would quietly go to the wrong one. It shows where
 * a side has one of the base's entities, by its key or path, under a newer id. */
#include "db/changesets/record.h"
#include "db/entities/hierarchy.h"
#include "db/merge/merger.h"

typedef struct survey {
    scn_txn *side, *base;
    sdb_map namesakes; /* the side's id -> the base's at that key or path, or SCN_NO_ID */
    sdb_ids climbed;
    sdb_idset reused; /* the base's ids that the side has given to another entity */
} survey;

static scn_id find_namesake(const survey *self, scn_id id, scn_id base_parent) {
    scn_key key;
    if (sdb_key_get(self->side, id, &key)) return sdb_key_find(self->base, &key);
    const char *name = sdb_name(self->side, id);
    if (!base_parent || !*name) return SCN_NO_ID;
    scn_id first = sdb_child_named(self->base, base_parent, name, strlen(name), SCN_NO_ID);
    return first && sdb_child_named(self->base, base_parent, name, strlen(name), first) ? SCN_NO_ID
                                                                                        : first;
}

static scn_id namesake_of(survey *self, scn_id id) {
    for (uint64_t steps = 0; !sdb_is_forest(id) && !sdb_map_find(&self->namesakes, id);
         id = sdb_climb(self->side, id, &steps))
        sdb_ids_push(&self->climbed, id);
    scn_id found = sdb_is_forest(id) ? id : *sdb_map_find(&self->namesakes, id);
    while (self->climbed.count) {
        id = self->climbed.items[--self->climbed.count];
        found = find_namesake(self, id, found);
        self->climbed.failed |= !sdb_map_put(&self->namesakes, id, found);
    }
    return self->climbed.failed ? SCN_NO_ID : found;
}

/* Several entities may each have moved up to the id of the next. */
static void follow(survey *self, scn_id newer) {
    for (scn_id id = namesake_of(self, newer); id && sdb_is_alive(self->side, id);) {
        scn_id next = namesake_of(self, id);
        if (next == id || !sdb_idset_add(&self->reused, id)) break;
        id = next;
    }
}

static void find_reused(survey *self) {
    scn_id last = sdb_counter_get(self->base, SDB_COUNTER_LAST_ID);
    sdb_chunk alive;
    SDB_EACH_CHUNK(&self->side->store, SDB_SET_ALIVE, &alive) {
        SDB_EACH_ID(id, &alive) {
            if (last && id > last) follow(self, id);
        }
    }
}

/* ---- It matters only if the other side has changed such an entity, or refers to it. ---- */

static void report(sdb_merger *merger, sdb_idset *reused, const sdb_cell *cell, scn_id id) {
    if (!sdb_idset_has(reused, id)) return;
    sdb_idset_remove(reused, id);
    sdb_label label = sdb_label_of(merger->base, id);
    sdb_clash clash = sdb_clash_of(SCN_CONFLICT_ID, cell, (sdb_bytes){0});
    clash.other = id;
    clash.reason = label.text;
    sdb_settle(&merger->applier, clash);
}

static void report_uses(sdb_merger *merger, sdb_idset *reused, const sdb_cells *cells) {
    for (size_t at = 0; at < cells->count; at++) {
        const sdb_cell *cell = &cells->items[at];
        if (sdb_cell_is_bystander(cell)) continue;
        report(merger, reused, cell, cell->id);
        if (cell->aspect == SDB_ASPECT_PLACE) {
            report(merger, reused, cell, sdb_position_unpack(cell->values[SDB_AFTER]).parent);
            continue;
        }
        for (sdb_decoder in = sdb_decoder_of(cell->values[SDB_AFTER]); in.left;) {
            scn_value head = sdb_head_unpack(&in);
            if (head.kind == SCN_KIND_ENTITY) report(merger, reused, cell, (scn_id)head.integer);
        }
    }
}

static scn_status check_side(sdb_merger *merger, scn_txn *side, scn_txn *other) {
    survey self = {side, merger->base};
    scn_changeset *changeset = NULL;
    sdb_cells cells = {0};
    scn_status status = SCN_OK;
    find_reused(&self);
    if (sdb_idset_count(&self.reused))
        status = sdb_changeset_between(merger->ours, merger->base, other, &changeset);
    if (changeset) sdb_changeset_cells(changeset, &cells);
    report_uses(merger, &self.reused, &cells);
    sdb_txn_check_memory(merger->ours, self.climbed.failed || self.reused.failed || cells.failed);
    sdb_array_free(&cells);
    scn_changeset_destroy(changeset);
    sdb_map_free(&self.namesakes);
    sdb_ids_free(&self.climbed);
    sdb_idset_free(&self.reused);
    return status;
}

scn_status sdb_merger_check_identities(sdb_merger *merger) {
    SDB_TRY(check_side(merger, merger->ours, merger->theirs));
    return check_side(merger, merger->theirs, merger->ours);
}
