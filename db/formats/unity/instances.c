/* The root of each prefab instance. If the prefab cannot be read, which of the overridden objects
 * is that root must be told from this file alone. */
#include "db/formats/unity/fields.h"

#include "db/formats/unity/documents.h"

#include <inttypes.h>

enum { WHOLE_POSITION = 7, WHOLE_ROTATION = 15 };

/* The root of every model has these file ids: since Unity 2019, and for a while before. */
#define MODEL_ROOT_OBJECT INT64_C(919132149155446097)
#define MODEL_ROOT_TRANSFORM INT64_C(-8679921383154817045)
#define FORMER_ROOT_OBJECT INT64_C(-927199367670048503)
#define FORMER_ROOT_TRANSFORM INT64_C(-4216859302048453862)

static bool is_known_root(const sdb_unity_target *target, uint64_t listed, int64_t usual,
                          int64_t former) {
    int64_t id = target->source.file_id;
    return listed ? (uint64_t)id == listed : id == usual || id == former;
}

/* ---- Reading overrides ---- */

/* The axis, from 0, of a path such as "m_LocalScale.y"; `count` for any other path. */
static size_t axis_of(const char *path, const char *vector, size_t count) {
    size_t size = strlen(vector);
    if (strncmp(path, vector, size) != 0 || !path[size] || path[size + 1]) return count;
    size_t axis = 0;
    while (axis < count && path[size] != "xyzw"[axis]) axis++;
    return axis;
}

static scn_status read_axis(sdb_unity *unity, const sdb_json *value, size_t axis, float *vector,
                            uint8_t *axes) {
    *axes |= (uint8_t)(1U << axis);
    return sdb_unity_read_real(unity, value, &vector[axis]);
}

/* A later override of the same property replaces an earlier one, as it does in Unity. */
static scn_status read_override(sdb_unity *unity, const char *path, const sdb_json *value,
                                sdb_unity_target *target) {
    bool is_name = !strcmp(path, "m_Name");
    if (!value || (!value->size && !is_name)) return SCN_OK;
    size_t axis = axis_of(path, "m_LocalPosition.", 3);
    if (axis < 3)
        return read_axis(unity, value, axis, target->parts.position, &target->position_axes);
    axis = axis_of(path, "m_LocalRotation.", 4);
    if (axis < 4)
        return read_axis(unity, value, axis, target->parts.rotation, &target->rotation_axes);
    axis = axis_of(path, "m_LocalScale.", 3);
    if (axis < 3) return read_axis(unity, value, axis, target->parts.scale, &target->scale_axes);
    if (!strcmp(path, "m_RootOrder")) {
        target->has_root_order = true;
        return sdb_unity_read_integer(unity, value, &target->root_order);
    }
    target->identity_fields |= (uint8_t)sdb_unity_identity_field_of(path);
    return sdb_unity_read_identity(unity, path, value, &target->identity);
}

/* NULL if memory ran out. `indexes` leads from a source's hash to its place in `unity->targets`. */
static sdb_unity_target *find_or_add_target(sdb_unity *unity, sdb_map *indexes,
                                            sdb_unity_source source) {
    const uint64_t *index = sdb_map_find(indexes, source.hash);
    if (index) return &unity->targets.items[*index];
    sdb_array_push(&unity->targets, (sdb_unity_target){source, {"", ""}, sdb_parts_identity()});
    if (unity->targets.failed || !sdb_map_put(indexes, source.hash, unity->targets.count - 1))
        return NULL;
    return sdb_array_last(&unity->targets);
}

static scn_status read_each_override(sdb_unity *unity, const sdb_json *overrides,
                                     sdb_map *indexes) {
    SDB_EACH_MEMBER(each, overrides) {
        const sdb_json *path = sdb_json_get(each, "propertyPath");
        sdb_unity_source source = sdb_unity_source_of(sdb_json_get(each, "target"));
        if (!path || !source.hash) continue;
        sdb_unity_target *target = find_or_add_target(unity, indexes, source);
        if (!target) return sdb_no_memory(&unity->builder->txn->error);
        SDB_TRY(read_override(unity, path->text, sdb_json_get(each, "value"), target));
    }
    return SCN_OK;
}

scn_status sdb_unity_read_overrides(sdb_unity *unity, const sdb_json *overrides,
                                    sdb_unity_object *instance) {
    if (!sdb_json_is(overrides, SDB_JSON_ARRAY)) return SCN_OK;
    sdb_map indexes = {0};
    instance->targets.first = unity->targets.count;
    scn_status status = read_each_override(unity, overrides, &indexes);
    instance->targets.count = unity->targets.count - instance->targets.first;
    sdb_map_free(&indexes);
    return status;
}

static void apply_axes(float *vector, const float *overrides, unsigned axes) {
    for (size_t axis = 0; axes; axis++, axes >>= 1) {
        if (axes & 1) vector[axis] = overrides[axis];
    }
}

void sdb_unity_apply_target(const sdb_unity_target *target, sdb_unity_identity *identity,
                            sdb_parts *parts) {
    unsigned fields = target->identity_fields;
    if (fields & SDB_UNITY_NAME) identity->name = target->identity.name;
    if (fields & SDB_UNITY_TAG) identity->tag = target->identity.tag;
    if (fields & SDB_UNITY_ACTIVE) identity->is_inactive = target->identity.is_inactive;
    if (fields & SDB_UNITY_STATIC) identity->is_static = target->identity.is_static;
    if (fields & SDB_UNITY_LAYER) identity->layer = target->identity.layer;
    apply_axes(parts->position, target->parts.position, target->position_axes);
    apply_axes(parts->rotation, target->parts.rotation, target->rotation_axes);
    apply_axes(parts->scale, target->parts.scale, target->scale_axes);
}

/* ---- Finding the root ---- */

/* A stripped Transform that is listed as a child, or as a root of the scene, is the root of its
 * instance. Any other is listed in the prefab. */
static void note_listed(sdb_unity *unity, const sdb_ids *ids, sdb_unity_list list) {
    for (size_t at = list.first; at < list.first + list.count; at++) {
        const sdb_unity_object *listed = sdb_unity_find(unity, ids->items[at]);
        if (!listed || listed->kind != SDB_UNITY_IS_STRIPPED) continue;
        sdb_unity_object *instance = sdb_unity_find(unity, listed->owner);
        if (instance && instance->kind == SDB_UNITY_IS_INSTANCE) instance->source = listed->source;
    }
}

typedef struct choice {
    const sdb_unity_target *target; /* NULL if the instance takes nothing */
    bool is_in_doubt;
} choice;

/* Unity always records the root's position and rotation, and until 2022 its m_RootOrder. */
static int root_likelihood(const sdb_unity_target *target) {
    int likelihood = target->has_root_order ? 4 : 0;
    if (target->position_axes == WHOLE_POSITION)
        likelihood += target->rotation_axes == WHOLE_ROTATION ? 3 : 2;
    return likelihood;
}

static choice choose_transform(const sdb_unity *unity, const sdb_unity_object *instance) {
    const sdb_unity_target *best = NULL;
    int best_likelihood = 0;
    bool is_tied = false, has_transform = false, has_whole_position = false;
    for (size_t at = 0; at < instance->targets.count; at++) {
        const sdb_unity_target *target = &unity->targets.items[instance->targets.first + at];
        if (target->source.hash == instance->source.hash) return (choice){target};
        if (instance->source.hash) continue;
        if (is_known_root(target, instance->instance->root.transform, MODEL_ROOT_TRANSFORM,
                          FORMER_ROOT_TRANSFORM))
            return (choice){target};
        has_transform |= target->position_axes || target->rotation_axes || target->scale_axes;
        has_whole_position |= target->position_axes == WHOLE_POSITION;
        int likelihood = root_likelihood(target);
        if (likelihood == best_likelihood) is_tied = true;
        if (likelihood <= best_likelihood) continue;
        best = target;
        best_likelihood = likelihood;
        is_tied = false;
    }
    if (instance->instance->root.transform) return (choice){NULL};
    if (!best || is_tied) return (choice){NULL, has_transform};
    return (choice){best, has_whole_position && best->position_axes != WHOLE_POSITION};
}

/* Nothing in the file ties a GameObject of the prefab to its Transform. But since 2018.3, which
 * renamed the class to PrefabInstance, Unity always records the root's name. */
static choice choose_game_object(const sdb_unity *unity, const sdb_unity_object *instance) {
    const sdb_unity_target *named = NULL;
    size_t name_count = 0;
    bool has_flags = false;
    for (size_t at = 0; at < instance->targets.count; at++) {
        const sdb_unity_target *target = &unity->targets.items[instance->targets.first + at];
        if (is_known_root(target, instance->instance->root.object, MODEL_ROOT_OBJECT,
                          FORMER_ROOT_OBJECT))
            return (choice){target};
        has_flags |= (target->identity_fields & ~SDB_UNITY_NAME) != 0;
        if (!(target->identity_fields & SDB_UNITY_NAME)) continue;
        named = target;
        name_count++;
    }
    if (instance->instance->root.object) return (choice){NULL};
    if (name_count != 1) return (choice){NULL, name_count > 1 || has_flags};
    return (choice){named, strcmp(instance->class_name, "PrefabInstance") != 0};
}

/* The first m_RootOrder still sorts an instance whose root is not known. */
static int64_t root_order_of(const sdb_unity *unity, const sdb_unity_object *instance,
                             const sdb_unity_target *root) {
    if (root && root->has_root_order) return root->root_order;
    for (size_t at = 0; at < instance->targets.count; at++) {
        const sdb_unity_target *target = &unity->targets.items[instance->targets.first + at];
        if (target->has_root_order) return target->root_order;
    }
    return 0;
}

/* ---- Warnings, one of each kind for a file ---- */

typedef struct doubts {
    const char *part;    /* of the prefab's root */
    const char *outcome; /* for the instance */
    size_t count;
    uint64_t first_line;
} doubts;

static void add_doubt(doubts *kind, const sdb_unity_object *instance) {
    if (!kind->count++) kind->first_line = instance->line;
}

static void warn(sdb_builder *builder, const doubts *kind) {
    if (!kind->count) return;
    sdb_builder_warn(builder,
                     "line %" PRIu64 ": this file cannot tell which %s is the root of the prefab "
                     "instance, so %s (%zu such in the file)",
                     kind->first_line, kind->part, kind->outcome, kind->count);
}

static void take_root_of_prefab(const sdb_unity *unity, sdb_unity_object *instance) {
    const sdb_unity *prefab = instance->instance->prefab;
    const sdb_unity_target *transform = NULL;
    instance->instance->root = prefab->root;
    instance->identity = prefab->top->identity;
    instance->parts = prefab->top_parts;
    for (size_t at = 0; at < instance->targets.count; at++) {
        const sdb_unity_target *target = &unity->targets.items[instance->targets.first + at];
        uint64_t id = (uint64_t)target->source.file_id;
        if (id == prefab->root.transform) transform = target;
        if (id == prefab->root.transform || id == prefab->root.object)
            sdb_unity_apply_target(target, &instance->identity, &instance->parts);
    }
    instance->root_order = root_order_of(unity, instance, transform);
}

/* In an old model, a GameObject and its Transform differ only in the class that leads their ids. */
static uint64_t object_beside(const sdb_unity_object *instance, const sdb_unity_target *transform) {
    const sdb_asset *source = instance->instance->source;
    int64_t id =
        transform && source && !strcmp(source->type->kind, "model") ? transform->source.file_id : 0;
    if (id / SDB_UNITY_IDS_PER_CLASS != SDB_UNITY_TRANSFORM) return 0;
    return (uint64_t)(id % SDB_UNITY_IDS_PER_CLASS + SDB_UNITY_IDS_PER_CLASS);
}

static uint64_t id_of(choice chosen, uint64_t listed, int64_t usual) {
    if (chosen.target) return (uint64_t)chosen.target->source.file_id;
    return listed ? listed : (uint64_t)usual;
}

/* A stripped object may give a part of an instance another id than the usual one. */
static uint64_t id_in_file(const sdb_unity *unity, const sdb_unity_object *instance,
                           uint64_t source) {
    for (size_t at = 0; at < unity->objects.count; at++) {
        const sdb_unity_object *each = &unity->objects.items[at];
        if (each->kind == SDB_UNITY_IS_STRIPPED && each->owner == instance->id &&
            (uint64_t)each->source.file_id == source)
            return each->id;
    }
    return sdb_unity_nested_id(instance->id, source);
}

static void find_top(sdb_unity *unity) {
    for (size_t at = 0; at < unity->objects.count && !unity->top; at++) {
        const sdb_unity_object *each = &unity->objects.items[at];
        if (each->father) continue;
        unity->top_parts = each->parts;
        if (each->kind == SDB_UNITY_IS_TRANSFORM) {
            const sdb_unity_object *owner = sdb_unity_find(unity, each->owner);
            if (owner && owner->kind == SDB_UNITY_IS_GAME_OBJECT) unity->top = owner;
            unity->root = (sdb_unity_root){each->owner, each->id};
        } else if (each->kind == SDB_UNITY_IS_INSTANCE && !each->instance->is_copied) {
            unity->top = each;
            unity->root = (sdb_unity_root){id_in_file(unity, each, each->instance->root.object),
                                           id_in_file(unity, each, each->instance->root.transform)};
        }
    }
}

void sdb_unity_resolve_instances(sdb_unity *unity) {
    doubts unplaced = {"Transform", "the instance stays at its parent's origin"};
    doubts placed = {"Transform", "the instance's position may be a child's"};
    doubts unnamed = {"GameObject", "the instance takes no name, tag, layer or flags"};
    doubts named = {"GameObject", "the instance's name and flags may be a child's"};
    note_listed(unity, &unity->references, unity->roots);
    note_listed(unity, &unity->added_children, (sdb_unity_list){0, unity->added_children.count});
    for (size_t at = 0; at < unity->objects.count; at++) {
        const sdb_unity_object *object = &unity->objects.items[at];
        if (object->kind == SDB_UNITY_IS_TRANSFORM)
            note_listed(unity, &unity->references, object->list);
    }
    for (size_t at = 0; at < unity->objects.count; at++) {
        sdb_unity_object *instance = &unity->objects.items[at];
        if (instance->kind != SDB_UNITY_IS_INSTANCE || instance->instance->is_copied) continue;
        if (instance->instance->prefab) {
            take_root_of_prefab(unity, instance);
            continue;
        }
        choice transform = choose_transform(unity, instance);
        sdb_unity_root *root = &instance->instance->root;
        if (!root->object) root->object = object_beside(instance, transform.target);
        choice object = choose_game_object(unity, instance);
        instance->root_order = root_order_of(unity, instance, transform.target);
        *root = (sdb_unity_root){id_of(object, root->object, MODEL_ROOT_OBJECT),
                                 id_of(transform, root->transform, MODEL_ROOT_TRANSFORM)};
        if (transform.target) instance->parts = transform.target->parts;
        if (object.target) instance->identity = object.target->identity;
        if (transform.is_in_doubt) add_doubt(transform.target ? &placed : &unplaced, instance);
        if (object.is_in_doubt) add_doubt(object.target ? &named : &unnamed, instance);
    }
    find_top(unity);
    if (!unity->project->is_full && unity->asset != unity->project->main) return;
    warn(unity->builder, &unplaced);
    warn(unity->builder, &placed);
    warn(unity->builder, &unnamed);
    warn(unity->builder, &named);
}
