#include "db/formats/unity/expand.h"

#include "db/formats/unity/values.h"

#define NONE SDB_UNITY_NO_ITEM

/* Ranks are even, so that an insertion has room between them. What a file adds to an instance comes
 * after all that the prefab has. */
static int64_t late_rank(const sdb_unity *unity, int64_t place) {
    return ((int64_t)unity->asset->height + 1) * (INT64_C(1) << 40) + 2 * (int64_t)(int32_t)place;
}

static uint32_t slot_at(const sdb_unity *unity, uint64_t id) {
    const uint64_t *slot = id ? sdb_map_find(&unity->slots, id) : NULL;
    return slot ? (uint32_t)*slot : NONE;
}

/* The item that a file id of this file stands for, or NONE. */
static uint32_t item_at(const sdb_unity *unity, uint64_t id) {
    uint32_t slot = slot_at(unity, id);
    return slot == NONE ? NONE : unity->items[slot].alias;
}

/* The item that has an id which an instance of the file may use, or NONE. It may be an alias. */
static uint32_t find_in_prefab(sdb_unity *prefab, uint64_t id) {
    for (size_t at = prefab->items_by_id.count ? 0 : prefab->item_count; at--;) {
        const sdb_unity_item *item = &prefab->items[at];
        if (item->id && item->alias != NONE)
            sdb_txn_check_memory(prefab->builder->txn,
                                 !sdb_map_put(&prefab->items_by_id, item->id, at));
    }
    const uint64_t *found = id ? sdb_map_find(&prefab->items_by_id, id) : NULL;
    return found ? (uint32_t)*found : NONE;
}

static uint32_t find_target(sdb_unity *prefab, uint64_t id) {
    uint32_t found = find_in_prefab(prefab, id);
    return found == NONE || prefab->items[found].is_in_model ? NONE : prefab->items[found].alias;
}

static uint32_t moved(uint32_t index, uint32_t base) { return index == NONE ? NONE : index + base; }

/* ---- Instances ---- */

static void copy_prefab(sdb_unity *unity, const sdb_unity_object *object, uint32_t base) {
    const sdb_unity *prefab = object->instance->prefab;
    sdb_unity_item *items =
        memcpy(unity->items + base, prefab->items, prefab->item_count * sizeof *items);
    for (sdb_unity_item *item = items; item < items + prefab->item_count; item++) {
        item->id = sdb_unity_nested_id(object->id, item->id);
        item->base += base;
        item->alias = moved(item->alias, base);
        item->owner = moved(item->owner, base);
        item->father = moved(item->father, base);
    }
}

static scn_status apply_changes(sdb_unity_overrider *overrider, const sdb_unity_object *object,
                                sdb_unity_item *items) {
    const sdb_unity *unity = overrider->unity;
    const sdb_unity_instance *instance = object->instance;
    for (size_t at = 0; at < object->targets.count; at++) {
        const sdb_unity_target *target = &unity->targets.items[object->targets.first + at];
        uint32_t found = find_target(instance->prefab, (uint64_t)target->source.file_id);
        if (found != NONE)
            sdb_unity_apply_target(target, &items[found].identity, &items[found].parts);
    }
    /* An array's size may be listed after its elements. */
    for (size_t step = 0; step < 2 * instance->changes.count; step++) {
        const sdb_unity_change *change =
            &unity->changes.items[instance->changes.first + step % instance->changes.count];
        bool is_early = change->kind != SDB_UNITY_SETS || strstr(change->path, ".Array.size");
        if (change->kind == SDB_UNITY_ADDS || is_early != (step < instance->changes.count))
            continue;
        uint32_t found = find_target(instance->prefab, change->target);
        if (found == NONE) continue;
        items[found].is_removed |= change->kind == SDB_UNITY_REMOVES;
        if (change->kind == SDB_UNITY_SETS)
            SDB_TRY(sdb_unity_override(overrider, &items[found], change));
    }
    return SCN_OK;
}

/* What an instance that cannot be expanded overrides, beside its root's identity and place. */
static sdb_datum *list_overrides(sdb_unity *unity, const sdb_unity_instance *instance) {
    static const sdb_unity_object object = {SDB_UNITY_IS_GAME_OBJECT},
                                  transform = {SDB_UNITY_IS_TRANSFORM};
    sdb_data_pool *pool = &unity->project->pool;
    size_t start = pool->stack.count;
    for (size_t at = 0; at < instance->changes.count; at++) {
        const sdb_unity_change *change = &unity->changes.items[instance->changes.first + at];
        if (change->kind != SDB_UNITY_SETS) continue;
        uint32_t name = sdb_pool_name(pool, change->path, strcspn(change->path, "."));
        const sdb_unity_object *root = change->target == instance->root.object      ? &object
                                       : change->target == instance->root.transform ? &transform
                                                                                    : NULL;
        if (root && !sdb_unity_keeps_field(unity->project, root, name)) continue;
        bool refers = sdb_datum_refers(&change->value);
        size_t members = pool->stack.count;
        sdb_pool_add(
            pool, "target",
            (sdb_datum){SDB_DATUM_INTEGER, .is_wide = true, .integer = (int64_t)change->target});
        sdb_pool_add(pool, "propertyPath",
                     sdb_datum_text(pool, change->path, strlen(change->path)));
        sdb_pool_add(pool, "value", refers ? sdb_datum_text(pool, "", 0) : change->value);
        sdb_pool_add(pool, "objectReference", refers ? change->value : (sdb_datum){SDB_DATUM_PART});
        sdb_pool_push(pool, 0, sdb_pool_close(pool, SDB_DATUM_RECORD, members));
    }
    if (pool->stack.count == start) return NULL;
    sdb_pool_add(pool, "m_Modifications", sdb_pool_close(pool, SDB_DATUM_LIST, start));
    sdb_datum record = sdb_pool_close(pool, SDB_DATUM_RECORD, start);
    sdb_datum *kept = sdb_pool_alloc(pool, 1, sizeof record);
    if (kept) *kept = record;
    return kept;
}

static void add_opaque(sdb_unity *unity, const sdb_unity_object *object, uint32_t base) {
    const sdb_unity_instance *instance = object->instance;
    sdb_unity_item *items = unity->items + base;
    items[0] = items[1] = (sdb_unity_item){sdb_unity_nested_id(object->id, instance->root.object),
                                           object,
                                           unity->asset,
                                           .alias = base,
                                           NONE,
                                           NONE,
                                           SDB_UNITY_IS_GAME_OBJECT,
                                           .identity = object->identity,
                                           object->parts};
    items[0].fields = list_overrides(unity, instance);
    if (!*object->identity.name && instance->source && *instance->source->path != '.') {
        scn_slice stem = sdb_asset_stem(instance->source);
        items[0].identity.name = sdb_builder_keep(unity->builder, stem.data, stem.count);
    }
    items[1].id = sdb_unity_nested_id(object->id, instance->root.transform);
    items[1].kind = SDB_UNITY_IS_TRANSFORM;
    items[1].alias = base + 1;
    items[1].owner = base;
}

/* The instance's own slot becomes an alias of its root's transform, and has where its items start.
 */
static scn_status add_instance(sdb_unity_overrider *overrider, const sdb_unity_object *object) {
    sdb_unity *unity = overrider->unity;
    const sdb_unity *prefab = object->instance->prefab;
    uint32_t base = (uint32_t)unity->item_count, root = base + 1;
    unity->item_count += prefab ? prefab->item_count : 2;
    if (prefab) {
        copy_prefab(unity, object, base);
        SDB_TRY(apply_changes(overrider, object, unity->items + base));
        root = moved(prefab->root_item, base);
    } else {
        add_opaque(unity, object, base);
    }
    unity->has_models |= !prefab || prefab->has_models;
    unity->items[slot_at(unity, object->id)].base = base;
    unity->items[slot_at(unity, object->id)].alias = root;
    sdb_unity_origin *origin = sdb_pool_alloc(&unity->project->pool, 1, sizeof *origin);
    if (root == NONE || unity->items[root].owner == NONE || !origin) return SCN_OK;
    sdb_unity_item *owner = &unity->items[unity->items[root].owner];
    *origin = (sdb_unity_origin){object, unity->asset, owner->origin};
    owner->origin = origin;
    return SCN_OK;
}

static void resolve_stripped(sdb_unity *unity, const sdb_unity_object *stripped) {
    const sdb_unity_object *object = sdb_unity_find(unity, stripped->owner);
    if (!object || !object->instance || object->instance->is_copied) return;
    const sdb_unity_item *own = &unity->items[slot_at(unity, object->id)];
    const sdb_unity_root *root = &object->instance->root;
    sdb_unity_item *item = &unity->items[slot_at(unity, stripped->id)];
    sdb_unity *prefab = object->instance->prefab;
    uint64_t source = (uint64_t)stripped->source.file_id;
    uint32_t found = prefab ? find_in_prefab(prefab, source) : NONE;
    if (found != NONE) {
        item->alias = unity->items[own->base + found].alias;
        item->is_in_model = prefab->items[found].is_in_model;
    } else if (own->alias != NONE && (!prefab || prefab->has_models)) {
        item->alias =
            strstr(stripped->class_name, "Transform") ? own->alias : unity->items[own->alias].owner;
        item->is_in_model = source != root->object && source != root->transform;
    }
}

/* ---- Joining ---- */

static uint32_t item_of_kind(const sdb_unity *unity, uint64_t id, sdb_unity_kind kind) {
    uint32_t found = item_at(unity, id);
    return found != NONE && unity->items[found].kind == kind ? found : NONE;
}

/* What hangs on a part that the prefab no longer has goes to the instance's root. */
static uint32_t father_of(const sdb_unity *unity, const sdb_unity_object *object) {
    uint32_t found = item_of_kind(unity, object->father, SDB_UNITY_IS_TRANSFORM);
    const sdb_unity_object *named = found == NONE ? sdb_unity_find(unity, object->father) : NULL;
    return named && named->kind == SDB_UNITY_IS_STRIPPED
               ? item_of_kind(unity, named->owner, SDB_UNITY_IS_TRANSFORM)
               : found;
}

static void join(sdb_unity *unity, const sdb_unity_object *object, size_t position) {
    uint32_t index = item_at(unity, object->id);
    if (index == NONE || object->kind == SDB_UNITY_IS_STRIPPED) return;
    sdb_unity_item *item = &unity->items[index];
    if (!object->instance) {
        item->owner = item_of_kind(unity, object->owner, SDB_UNITY_IS_GAME_OBJECT);
        item->is_removed = object->owner && item->owner == NONE;
    }
    item->father = father_of(unity, object);
    item->rank = late_rank(unity, item->kind == SDB_UNITY_IS_TRANSFORM ? object->root_order
                                                                       : (int64_t)position);
}

/* `above` is a GameObject with its components, a transform with its children, or NONE. */
static void rank_listed(sdb_unity *unity, uint32_t above, sdb_unity_list list) {
    for (size_t at = 0; at < list.count; at++) {
        uint32_t index = item_at(unity, unity->references.items[list.first + at]);
        if (index == NONE) continue;
        sdb_unity_item *item = &unity->items[index];
        if ((item->kind == SDB_UNITY_IS_TRANSFORM ? item->father : item->owner) == above)
            item->rank = 2 * (int64_t)at;
    }
}

static void rank_added(sdb_unity *unity, sdb_unity_list changes) {
    uint32_t last_above = NONE;
    int64_t inserted = 0;
    for (size_t at = 0; at < changes.count; at++) {
        const sdb_unity_change *change = &unity->changes.items[changes.first + at];
        uint32_t index = change->kind == SDB_UNITY_ADDS ? item_at(unity, change->target) : NONE;
        if (index == NONE) continue;
        sdb_unity_item *item = &unity->items[index];
        uint32_t above = item->kind == SDB_UNITY_IS_TRANSFORM ? item->father : item->owner;
        int64_t place = (int32_t)change->value.integer;
        if (above != last_above) inserted = 0;
        last_above = above;
        item->rank = place < 0 ? late_rank(unity, (int64_t)at) : 2 * (place - inserted++) - 1;
    }
}

static void join_all(sdb_unity *unity) {
    const sdb_unity_object *objects = unity->objects.items;
    size_t count = unity->objects.count;
    for (size_t at = 0; at < count; at++) {
        if (objects[at].kind == SDB_UNITY_IS_STRIPPED) resolve_stripped(unity, &objects[at]);
    }
    for (size_t at = 0; at < count; at++) join(unity, &objects[at], at);
    for (size_t at = 0; at < count; at++) {
        rank_listed(unity, item_at(unity, objects[at].id), objects[at].list);
        if (objects[at].instance) rank_added(unity, objects[at].instance->changes);
    }
    rank_listed(unity, NONE, unity->roots);
    if (unity->top)
        unity->root_item =
            item_at(unity, unity->top->instance ? unity->top->id : unity->root.transform);
}

/* ---- The file ---- */

static bool is_expanded(const sdb_unity_object *object) {
    return object->instance && !object->instance->is_copied;
}

static void add_own_items(sdb_unity *unity) {
    unity->item_count = unity->slots.count;
    for (size_t at = 0; at < unity->item_count; at++)
        unity->items[at] = (sdb_unity_item){.alias = NONE, NONE, NONE, SDB_UNITY_IS_STRIPPED};
    for (size_t at = 0; at < unity->objects.count; at++) {
        const sdb_unity_object *object = &unity->objects.items[at];
        uint32_t slot = slot_at(unity, object->id);
        unity->items[slot].id = object->id;
        if (object->fields)
            unity->items[slot] = (sdb_unity_item){
                object->id,    object, unity->asset, NULL,         object->fields,
                .alias = slot, NONE,   NONE,         object->kind, .identity = object->identity,
                object->parts};
    }
}

/* The loader has bounded how deep this recurses, and how many items there are. */
scn_status sdb_unity_expand(sdb_unity *unity) {
    size_t count = unity->slots.count;
    if (unity->items) return SCN_OK;
    for (size_t at = 0; at < unity->objects.count; at++) {
        const sdb_unity_object *object = &unity->objects.items[at];
        sdb_unity *prefab = is_expanded(object) ? object->instance->prefab : NULL;
        if (prefab) SDB_TRY(sdb_unity_expand(prefab));
        if (is_expanded(object)) count += prefab ? prefab->item_count : 2;
    }
    unity->items = sdb_calloc(count + 1, sizeof *unity->items);
    if (!unity->items) return sdb_txn_no_memory(unity->builder->txn);
    unity->root_item = NONE;
    add_own_items(unity);
    sdb_unity_overrider overrider = {unity};
    scn_status status = SCN_OK;
    for (size_t at = 0; at < unity->objects.count && status == SCN_OK; at++) {
        if (is_expanded(&unity->objects.items[at]))
            status = add_instance(&overrider, &unity->objects.items[at]);
    }
    sdb_map_free(&overrider.owned);
    if (status == SCN_OK) join_all(unity);
    if (status != SCN_OK) sdb_free(unity->items);
    if (status != SCN_OK) unity->items = NULL;
    return sdb_txn_leave(unity->builder->txn, status);
}
