/* From nodes to a batch. A failure to record stays in the batch until it is submitted. */
#include "mirror.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A load tags what it could not place, and that outlasts later saves. So do its containers. */
#define NOT_IN_THE_GAME                                                                            \
    "[GodotOrigin and not #godot.missing and (GodotOrigin.saved or not has(.//*#godot.missing))]"

typedef struct sibling {
    int64_t index;
    scn_id entity;
} sibling;

static scn_slice slice_of(const char *text) { return (scn_slice){text, strlen(text)}; }

static void note_change(mirror *self, record *of) {
    if (of->changed != self->pass) LIST_PUSH(self->changed, record *, of);
    of->changed = self->pass;
}

static scn_id entity_of(mirror *self, record *of) {
    if (of->keyed == self->pass) return of->placeholder;
    of->keyed = self->pass;
    /* What someone destroys meanwhile must not come back. */
    (of->is_published ? scn_batch_key_ref : scn_batch_key)(
        self->batch, &(scn_key){.number = of->key}, &of->placeholder);
    if (self->is_live) note_change(self, of);
    return of->placeholder;
}

/* For a save everything does, so the hash is not even computed. */
#define DIFFERS(self, of, which, hash) (!(self)->is_live || remark(&(of)->marks[which], hash))

static bool remark(mark *of, uint64_t hash) {
    bool differs = of->recorded != hash;
    of->recorded = hash;
    return differs;
}

/* ---- A node's place and kind ---- */

static void record_pose(mirror *self, record *of, object *node) {
    space in = of->plan->space;
    if (in == NO_SPACE) return;
    pose now = pose_of(node, in);
    bool moved = DIFFERS(self, of, MARK_POSITION, hash_bytes(0, &now.position, sizeof(scn_vec3)));
    bool turned = DIFFERS(self, of, MARK_TURN, hash_bytes(0, &now.turn, sizeof(turn)));
    if (!moved && !turned) return;
    placement placed = placement_of(&now, in);
    scn_id entity = entity_of(self, of);
    scn_batch_component_set(self->batch, scn_layout_transform(), &entity, 1, &placed.transform);
    if (placed.has_post)
        scn_batch_component_set(self->batch, scn_layout_post_transform(), &entity, 1, &placed.post);
    else
        scn_batch_component_remove(self->batch, entity, "PostTransform");
    if (self->is_live)
        of->marks[MARK_PLACEMENT].recorded = hash_turn_of(&placed);
    else if (is_turned(&now.turn, in))
        scn_batch_component_set(self->batch, self->pose_layout, &entity, 1, &now.turn);
    else
        scn_batch_component_remove(self->batch, entity, "GodotPose");
}

static void record_groups(mirror *self, record *of, const groups *now) {
    if (!DIFFERS(self, of, MARK_GROUPS, hash_number(0, now->hash))) return;
    scn_id entity = entity_of(self, of);
    scn_batch_tag_remove_except(self->batch, entity, now->names, now->count, SCN_TAG_EXACT);
    for (size_t i = 0; i < now->count; i++)
        scn_batch_tag_add(self->batch, now->names[i], &entity, 1);
}

static void record_name(mirror *self, record *of, object *node) {
    const char *name = name_of(&self->scratch, node);
    if (DIFFERS(self, of, MARK_NAME, hash_text(0, name)))
        scn_batch_entity_set_name(self->batch, entity_of(self, of), name);
}

static void record_kind(mirror *self, record *of) {
    if (!DIFFERS(self, of, MARK_KIND, hash_number(0, (uintptr_t)of->plan))) return;
    scn_id entity = entity_of(self, of);
    stored_node stored = {slice_of(of->plan->type), slice_of(of->plan->script_path),
                          slice_of(of->instance)};
    scn_batch_component_set(self->batch, self->node_layout, &entity, 1, &stored);
}

static scn_slice groups_left(mirror *self, const groups *first, const groups *now) {
    if (!first || first == now) return (scn_slice){0};
    scn_slice *names = arena_take(&self->scratch, first->count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; names && i < first->count; i++)
        if (!has_name(now->names, now->count, first->names[i]))
            names[count++] = slice_of(first->names[i]);
    return (scn_slice){names, count};
}

static record *introduce(mirror *self, object *node);

/* For a node that the walk may not be at. */
static record *mention(mirror *self, object *node) {
    size_t before = self->placed.count;
    record *found = node ? introduce(self, node) : NULL;
    if (self->placed.count != before) self->is_out_of_order = true;
    return found;
}

static record *mention_home(mirror *self, const record *part) {
    record *home = table_get(&self->tree.by_node, part->home);
    return home && home->introduced != self->pass ? mention(self, node_of(home)) : home;
}

static void record_origin(mirror *self, record *of, object *node, int64_t index,
                          const groups *now) {
    record *home = of->home ? mention_home(self, of) : NULL;
    stored_origin stored = {slice_of(of->scene),
                            slice_of(of->part),
                            home ? home->placeholder : SCN_NO_ID,
                            (int32_t)index,
                            (int32_t)child_count(node),
                            of->plan->has_state,
                            .left = groups_left(self, of->first_groups, now)};
    scn_batch_component_set(self->batch, self->origin_layout, &of->placeholder, 1, &stored);
}

static int64_t keep_place(mirror *self, record *of, object *node) {
    sibling place = {index_of(node), entity_of(self, of)};
    LIST_PUSH(self->placed, sibling, place);
    return place.index;
}

/* Records all but the node's variables, after its ancestors. NULL if it is not in the tree. */
static record *introduce(mirror *self, object *node) {
    record *of = track(&self->tree, node), *parent = NULL;
    if (!of || of->introduced == self->pass) return of;
    object *above = parent_of(node);
    if (!above || is_queued_for_deletion(node)) return NULL;
    if (gd.object_get_instance_id(above) != self->tree.base) {
        parent = introduce(self, above);
        if (!parent) return NULL;
        if (of->introduced == self->pass) return of; /* as the home of an ancestor */
    }
    bool is_persistent = !self->is_live && is_in_group(node, &self->tree.group);
    if (!plan_of(self, of, node, self->is_live || is_persistent)) return NULL;
    of->introduced = self->pass;
    of->was_persistent = of->was_persistent || is_persistent;
    if (DIFFERS(self, of, MARK_PARENT, hash_parent(parent))) {
        scn_id entity = entity_of(self, of);
        scn_batch_entity_attach(self->batch, parent ? entity_of(self, parent) : SCN_SCENE, &entity,
                                1, NULL);
    }
    const groups *now = groups_of(&self->tree, node);
    record_name(self, of, node);
    record_kind(self, of);
    record_groups(self, of, now);
    record_pose(self, of, node);
    if (!self->is_live)
        record_origin(self, of, node, keep_place(self, of, node), now);
    else if (parent && parent->reordered == self->pass)
        keep_place(self, of, node);
    return of;
}

/* ---- Variables ---- */

static scn_value refer(void *context, object *node) {
    mirror *self = context;
    record *target = self->is_live ? track(&self->tree, node) : mention(self, node);
    if (!target || target->has_left) return (scn_value){SCN_KIND_NULL};
    scn_id entity = target->placeholder;
    if (self->is_live) scn_batch_key_ref(self->batch, &(scn_key){.number = target->key}, &entity);
    return (scn_value){SCN_KIND_ENTITY, (int64_t)entity, .size = (size_t)target->key};
}

/* False if the field is to stay as it is. */
static bool read_field(mirror *self, const variant *node, const field *of, scn_value *out) {
    variant value = {0};
    GDExtensionBool is_valid = true;
    if (of->flags & FIELD_STATE)
        value = ASK(node, _save_state);
    else
        gd.variant_get_named(node, &of->property, &value, &is_valid);
    bool fits = is_valid && (of->as.type == TYPE(NIL) || of->as.type == type_of(&value));
    encoder with = {&self->scratch, &self->hooks, .refer = refer, .context = self};
    if (fits) *out = encode(&with, &value, of->as);
    drop(&value);
    if (with.failure && !self->is_live) {
        char message[sizeof self->error.message];
        snprintf(message, sizeof message, "cannot save %s.%s: %s", of->component, of->name,
                 with.failure);
        fail(self, SCN_LIMIT, message);
    }
    if (fits && out->kind == SCN_KIND_NULL && (of->flags & FIELD_OPTIONAL))
        *out = tagged(&self->scratch, "Nil", *out);
    return fits && !with.failure;
}

/* A getter may do anything, so the node is held as a variant, which notices its end. */
static void record_fields(mirror *self, record *of, variant node) {
    const field *fields = of->plan->fields;
    size_t total = of->plan->field_count, count = 0;
    scn_named_value *values = arena_take(&self->scratch, total, sizeof *values);
    for (size_t i = 0; values && i < total; i++) {
        values[count].name = fields[i].name;
        if (read_field(self, &node, &fields[i], &values[count].value) &&
            DIFFERS(self, of, FIXED_MARKS + i, hash_value(&values[count].value, NULL)))
            count++;
        if (!count || (i + 1 < total && fields[i + 1].component == fields[i].component)) continue;
        scn_batch_field_set(self->batch, entity_of(self, of), fields[i].component, values, count);
        count = 0;
    }
}

/* ---- The walk ---- */

/* Returns a hash of their order. */
static uint64_t push_children(mirror *self, object *node) {
    uint64_t hash = 1;
    for (int64_t i = child_count(node); i-- > 0;) {
        uint64_t id = gd.object_get_instance_id(child_at(node, i));
        LIST_PUSH(self->to_visit, uint64_t, id);
        if (self->is_live) hash = hash_number(hash, id);
    }
    return hash;
}

static void note_all_leaving(mirror *self, object *node) {
    note_leaving(&self->tree, node);
    for (int64_t i = child_count(node); i-- > 0;) note_all_leaving(self, child_at(node, i));
}

static void visit(mirror *self, object *node) {
    if (is_queued_for_deletion(node)) {
        note_all_leaving(self, node);
        return;
    }
    uint64_t order = push_children(self, node);
    if (!self->is_live && !is_in_group(node, &self->tree.group)) return;
    record *of = introduce(self, node);
    if (!of || of->visited == self->pass) return;
    of->visited = self->pass;
    if (self->is_live && remark(&of->marks[MARK_CHILDREN], order)) {
        entity_of(self, of);
        of->reordered = self->pass;
    }
    record_fields(self, of, from_object(node));
    if (self->scratch.failed) fail(self, SCN_NO_MEMORY, scn_status_text(SCN_NO_MEMORY));
    arena_reset(&self->scratch);
}

void begin_pass(mirror *self) {
    settle_marks(self, NULL);
    scn_batch_clear(self->batch);
    self->pass++;
    self->is_passing = true;
    self->is_out_of_order = false;
    self->to_visit.count = self->placed.count = 0;
    self->error.status = SCN_OK;
    object *base = gd.object_get_instance_from_id(self->tree.base);
    if (base) push_children(self, base);
}

bool step_pass(mirror *self, uint64_t budget_us) {
    uint64_t start = engine_microseconds();
    while (self->to_visit.count && self->error.status == SCN_OK) {
        uint64_t id = LIST_ITEMS(self->to_visit, uint64_t)[--self->to_visit.count];
        object *node = gd.object_get_instance_from_id(id);
        if (node) visit(self, node);
        if (budget_us && engine_microseconds() - start >= budget_us) return false;
    }
    return true;
}

/* ---- What is gone ---- */

static int by_home(const void *left, const void *right) {
    const record *a = *(record *const *)left, *b = *(record *const *)right;
    return a->home != b->home ? (a->home > b->home) - (a->home < b->home)
                              : strcmp(a->part, b->part);
}

static void record_freed(mirror *self, record *const *parts, size_t count) {
    record *home = mention_home(self, parts[0]);
    scn_value *paths = home ? arena_take(&self->scratch, count, sizeof *paths) : NULL;
    if (!paths) return;
    for (size_t i = 0; i < count; i++) paths[i] = text_value(parts[i]->part);
    scn_named_value freed = {"freed", {SCN_KIND_LIST, .data = paths, count}};
    scn_batch_field_set(self->batch, home->placeholder, "GodotOrigin", &freed, 1);
}

static void record_losses(mirror *self) {
    record **lost = arena_take(&self->scratch, self->tree.records.count, sizeof(record *));
    size_t count = 0;
    if (!lost) return;
    for (size_t i = 0; i < self->tree.records.count; i++) {
        record *each = LIST_ITEMS(self->tree.records, record *)[i];
        if (is_lost(each) && each->introduced != self->pass) lost[count++] = each;
    }
    qsort(lost, count, sizeof(record *), by_home);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lost[end]->home == lost[first]->home) end++;
        record_freed(self, lost + first, end - first);
    }
}

static void unpublish_the_rest(mirror *self) {
    for (size_t i = 0; i < self->tree.records.count; i++) {
        record *each = LIST_ITEMS(self->tree.records, record *)[i];
        if (each->is_published && each->introduced != self->pass)
            scn_batch_entity_destroy_tree(self->batch, entity_of(self, each));
    }
}

/* Only the order among siblings counts, so one sort serves all parents. */
static int by_index(const void *left, const void *right) {
    const sibling *a = left, *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

static void record_order(mirror *self) {
    sibling *placed = self->placed.data;
    size_t count = self->placed.count;
    scn_id *entities = count ? arena_take(&self->scratch, count, sizeof *entities) : NULL;
    if (!entities) return;
    if (self->is_out_of_order) qsort(placed, count, sizeof *placed, by_index);
    for (size_t i = 0; i < count; i++) entities[i] = placed[i].entity;
    scn_batch_keep_order(self->batch, entities, count);
}

void finish_pass(mirror *self) {
    if (self->is_live) {
        unpublish_the_rest(self);
    } else {
        record_losses(self);
        scn_batch_component_set(self->batch, self->origin_layout, NULL, 0, NULL);
        scn_batch_destroy_untouched(self->batch, NOT_IN_THE_GAME, SCN_DESTROY_TREE);
    }
    if (self->is_live || self->is_out_of_order) record_order(self);
    if (self->scratch.failed || self->to_visit.failed || self->placed.failed ||
        self->changed.failed || tracker_has_failed(&self->tree))
        fail(self, SCN_NO_MEMORY, scn_status_text(SCN_NO_MEMORY));
    arena_reset(&self->scratch);
    self->is_passing = false;
}
