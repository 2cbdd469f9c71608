/* What is kept of each document. */
#include "db/formats/unity/unity.h"

#include "db/formats/unity/documents.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>

#define refuse(unity, ...) sdb_txn_fail((unity)->builder->txn, SCN_BAD_INPUT, __VA_ARGS__)

/* ---- Fields. An absent one leaves the output as it is. ---- */

static scn_status read_integer(sdb_unity *unity, const sdb_json *item, int64_t *out_number) {
    if (!item || sdb_json_signed(item, out_number)) return SCN_OK;
    return refuse(unity, "%s is \"%.40s\", not a whole number", item->key, item->text);
}

static scn_status read_real(sdb_unity *unity, const sdb_json *item, float *out_number) {
    double real = NAN;
    if (!item) return SCN_OK;
    bool negative = item->text[0] == '-';
    if (!strcmp(item->text + negative, "Infinity")) {
        real = negative ? -INFINITY : INFINITY;
    } else if (strcmp(item->text + negative, "NaN") != 0 && !sdb_json_real(item, &real)) {
        return refuse(unity, "%s is \"%.40s\", not a number", item->key, item->text);
    }
    *out_number = (float)real;
    return SCN_OK;
}

static scn_status read_vector(sdb_unity *unity, const sdb_json *vector, float *out, size_t count) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    for (size_t at = 0; at < count; at++)
        SDB_TRY(read_real(unity, sdb_json_get(vector, axes[at]), &out[at]));
    return SCN_OK;
}

static scn_status read_text(sdb_unity *unity, const sdb_json *item, const char *what, size_t limit,
                            const char **out_text) {
    if (!sdb_json_is(item, SDB_JSON_STRING)) return SCN_OK;
    SDB_TRY(sdb_builder_check(unity->builder, what, item->text, item->size, limit));
    *out_text = sdb_builder_keep(unity->builder, item->text, item->size);
    return SCN_OK;
}

static scn_status read_guid(sdb_unity *unity, const sdb_json *reference, const char **out_guid) {
    return read_text(unity, sdb_json_get(reference, "guid"), "a guid", SCN_MAX_NAME, out_guid);
}

static scn_status read_reference(sdb_unity *unity, const sdb_json *reference, uint64_t *out_id) {
    int64_t id = 0;
    SDB_TRY(read_integer(unity, sdb_json_get(reference, "fileID"), &id));
    *out_id = (uint64_t)id;
    return SCN_OK;
}

/* A component is listed as `component: {fileID: 1}`, or in old files as `4: {fileID: 1}`. */
static scn_status read_references(sdb_unity *unity, const sdb_json *array, sdb_unity_list *out) {
    *out = (sdb_unity_list){unity->references.count};
    if (!sdb_json_is(array, SDB_JSON_ARRAY)) return SCN_OK;
    SDB_EACH_MEMBER(member, array) {
        bool is_wrapped = member->span > 1 && member[1].kind == SDB_JSON_OBJECT;
        uint64_t id = 0;
        SDB_TRY(read_reference(unity, member + is_wrapped, &id));
        if (id) sdb_ids_push(&unity->references, id);
    }
    out->count = unity->references.count - out->first;
    return unity->references.failed ? sdb_no_memory(&unity->builder->txn->error) : SCN_OK;
}

/* The field under its present name, or the one that it had before Unity 2018.3. */
static const sdb_json *either(const sdb_json *fields, const char *name, const char *former_name) {
    const sdb_json *item = sdb_json_get(fields, name);
    return item ? item : sdb_json_get(fields, former_name);
}

/* ---- GameObjects and transforms ---- */

/* A field of a GameObject, or an instance's override of it. */
static scn_status read_identity(sdb_unity *unity, const char *field, const sdb_json *value,
                                sdb_unity_object *object) {
    int64_t number = 0;
    if (!strcmp(field, "m_Name"))
        return read_text(unity, value, "a name", SCN_MAX_ENTITY_NAME, &object->name);
    if (!strcmp(field, "m_TagString"))
        return read_text(unity, value, "a tag", SCN_MAX_NAME, &object->tag);
    if (!strcmp(field, "m_IsActive")) {
        SDB_TRY(read_integer(unity, value, &number));
        object->is_inactive = !number;
    } else if (!strcmp(field, "m_StaticEditorFlags")) {
        SDB_TRY(read_integer(unity, value, &number));
        object->is_static = number;
    } else if (!strcmp(field, "m_Layer")) {
        SDB_TRY(read_integer(unity, value, &number));
        object->layer = (int32_t)number;
    }
    return SCN_OK;
}

static scn_status read_game_object(sdb_unity *unity, const sdb_json *fields,
                                   sdb_unity_object *object) {
    object->kind = SDB_UNITY_IS_GAME_OBJECT;
    SDB_EACH_MEMBER(field, fields) { SDB_TRY(read_identity(unity, field->key, field, object)); }
    return read_references(unity, sdb_json_get(fields, "m_Component"), &object->list);
}

static scn_status read_transform(sdb_unity *unity, const sdb_json *fields,
                                 sdb_unity_object *object) {
    object->kind = SDB_UNITY_IS_TRANSFORM;
    SDB_TRY(read_reference(unity, sdb_json_get(fields, "m_GameObject"), &object->owner));
    SDB_TRY(read_reference(unity, sdb_json_get(fields, "m_Father"), &object->father));
    SDB_TRY(read_integer(unity, sdb_json_get(fields, "m_RootOrder"), &object->root_order));
    SDB_TRY(read_vector(unity, sdb_json_get(fields, "m_LocalPosition"), object->parts.position, 3));
    SDB_TRY(read_vector(unity, sdb_json_get(fields, "m_LocalRotation"), object->parts.rotation, 4));
    SDB_TRY(read_vector(unity, sdb_json_get(fields, "m_LocalScale"), object->parts.scale, 3));
    return read_references(unity, sdb_json_get(fields, "m_Children"), &object->list);
}

/* ---- Prefab instances ----
 * The prefab is not at hand, so which of its objects is the root must be told from the overrides:
 * the only one that is named, and the only one that has a whole position. */

static const char *path_of(const sdb_json *change) {
    const sdb_json *path = sdb_json_get(change, "propertyPath");
    return path ? path->text : "";
}

/* Never 0. */
static uint64_t target_of(const sdb_json *change) {
    const sdb_json *target = sdb_json_get(change, "target");
    const sdb_json *id = sdb_json_get(target, "fileID"), *guid = sdb_json_get(target, "guid");
    return ((id ? sdb_hash(id->text, id->size) : 0) * 3 +
            (guid ? sdb_hash(guid->text, guid->size) : 0)) |
           1;
}

/* The axis, from 0, of a path such as "m_LocalScale.y"; `count` for any other path. */
static size_t axis_of(const char *path, const char *vector, size_t count) {
    size_t size = strlen(vector);
    if (strncmp(path, vector, size) != 0 || !path[size] || path[size + 1]) return count;
    size_t axis = 0;
    while (axis < count && path[size] != "xyzw"[axis]) axis++;
    return axis;
}

typedef struct targets {
    uint64_t named, placed, ordered;
    size_t named_count, placed_count;
} targets;

static scn_status find_targets(sdb_unity *unity, const sdb_json *changes, targets *out) {
    enum { ALL_AXES = 7 };
    sdb_map axes = {0};
    bool has_memory = true;
    SDB_EACH_MEMBER(change, changes) {
        const char *path = path_of(change);
        size_t axis = axis_of(path, "m_LocalPosition.", 3);
        if (!strcmp(path, "m_Name")) {
            out->named = target_of(change);
            out->named_count++;
        }
        if (!out->ordered && !strcmp(path, "m_RootOrder")) out->ordered = target_of(change);
        if (axis == 3) continue;
        const uint64_t *found = sdb_map_find(&axes, target_of(change));
        uint64_t before = found ? *found : 0, after = before | 1U << axis;
        has_memory &= sdb_map_put(&axes, target_of(change), after);
        if (before == ALL_AXES || after != ALL_AXES) continue;
        out->placed = target_of(change);
        out->placed_count++;
    }
    sdb_map_free(&axes);
    if (out->named_count != 1) out->named = 0;
    if (out->placed_count != 1) out->placed = out->ordered;
    return has_memory ? SCN_OK : sdb_no_memory(&unity->builder->txn->error);
}

static scn_status read_placement(sdb_unity *unity, const char *path, const sdb_json *value,
                                 sdb_parts *parts) {
    size_t axis = axis_of(path, "m_LocalPosition.", 3);
    if (axis < 3) return read_real(unity, value, &parts->position[axis]);
    axis = axis_of(path, "m_LocalRotation.", 4);
    if (axis < 4) return read_real(unity, value, &parts->rotation[axis]);
    axis = axis_of(path, "m_LocalScale.", 3);
    return axis < 3 ? read_real(unity, value, &parts->scale[axis]) : SCN_OK;
}

static scn_status read_overrides(sdb_unity *unity, const sdb_json *changes,
                                 sdb_unity_object *object) {
    targets root = {0};
    SDB_TRY(find_targets(unity, changes, &root));
    SDB_EACH_MEMBER(change, changes) {
        const char *path = path_of(change);
        const sdb_json *value = sdb_json_get(change, "value");
        uint64_t target = target_of(change);
        if (!value || !value->size) continue;
        if (target == root.named) SDB_TRY(read_identity(unity, path, value, object));
        if (target == root.placed) SDB_TRY(read_placement(unity, path, value, &object->parts));
        if ((target == root.placed || target == root.ordered) && !strcmp(path, "m_RootOrder"))
            SDB_TRY(read_integer(unity, value, &object->root_order));
    }
    return SCN_OK;
}

static scn_status read_instance(sdb_unity *unity, const sdb_json *fields,
                                sdb_unity_object *object) {
    const sdb_json *modification = sdb_json_get(fields, "m_Modification");
    const sdb_json *changes = sdb_json_get(modification, "m_Modifications");
    int64_t is_the_file_itself = 0;
    SDB_TRY(read_integer(unity, either(fields, "m_IsPrefabAsset", "m_IsPrefabParent"),
                         &is_the_file_itself));
    if (is_the_file_itself) return SCN_OK;
    object->kind = SDB_UNITY_IS_INSTANCE;
    SDB_TRY(read_guid(unity, either(fields, "m_SourcePrefab", "m_ParentPrefab"), &object->guid));
    SDB_TRY(
        read_reference(unity, sdb_json_get(modification, "m_TransformParent"), &object->father));
    return sdb_json_is(changes, SDB_JSON_ARRAY) ? read_overrides(unity, changes, object) : SCN_OK;
}

/* ---- Documents ---- */

static scn_status read_fields(sdb_unity *unity, const sdb_unity_document *document,
                              sdb_unity_object *object) {
    const sdb_json *fields = document->fields;
    if (document->is_stripped) {
        object->kind = SDB_UNITY_IS_STRIPPED;
        return read_reference(unity, either(fields, "m_PrefabInstance", "m_PrefabInternal"),
                              &object->owner);
    }
    switch (document->class_id) {
    case SDB_UNITY_GAME_OBJECT: return read_game_object(unity, fields, object);
    case SDB_UNITY_TRANSFORM:
    case SDB_UNITY_RECT_TRANSFORM: return read_transform(unity, fields, object);
    case SDB_UNITY_PREFAB_INSTANCE: return read_instance(unity, fields, object);
    case SDB_UNITY_SCENE_ROOTS:
        unity->roots_line = document->line;
        return read_references(unity, sdb_json_get(fields, "m_Roots"), &unity->roots);
    default:
        SDB_TRY(read_guid(unity, sdb_json_get(fields, "m_Script"), &object->guid));
        return read_reference(unity, sdb_json_get(fields, "m_GameObject"), &object->owner);
    }
}

/* YAML that is cut between lines is still YAML, but it lacks a field that Unity always writes. */
static bool is_cut_short(const sdb_unity_document *document, sdb_unity_kind kind) {
    const sdb_json *fields = document->fields;
    if (fields->kind != SDB_JSON_OBJECT) return true;
    if (!sdb_json_get(fields, "m_ObjectHideFlags")) return false;
    return (kind == SDB_UNITY_IS_GAME_OBJECT && !sdb_json_get(fields, "m_IsActive")) ||
           (kind == SDB_UNITY_IS_TRANSFORM && !sdb_json_get(fields, "m_Father")) ||
           (kind == SDB_UNITY_IS_INSTANCE && !either(fields, "m_SourcePrefab", "m_ParentPrefab"));
}

static scn_status read_document(void *context, const sdb_unity_document *document) {
    sdb_unity *unity = context;
    const sdb_json *fields = document->fields;
    sdb_unity_object object = {SDB_UNITY_IS_OTHER, (uint64_t)document->file_id,   document->line,
                               .guid = "",         .parts = sdb_parts_identity(), .name = "",
                               .tag = ""};
    SDB_TRY(sdb_builder_check(unity->builder, "a class name", fields->key, fields->key_size,
                              SCN_MAX_NAME));
    object.class_name = sdb_builder_keep(unity->builder, fields->key, fields->key_size);
    SDB_TRY(read_fields(unity, document, &object));
    unity->is_from_editor |= sdb_json_get(fields, "m_ObjectHideFlags") != NULL;
    if (document->is_last && is_cut_short(document, object.kind))
        return refuse(unity, "the file is truncated: this %s is not complete", object.class_name);
    if (!object.id) return SCN_OK;
    size_t index = unity->objects.count;
    const sdb_unity_object *earlier = unity->objects.items;
    const uint64_t *duplicate = sdb_map_find(&unity->by_id, object.id);
    if (duplicate) {
        sdb_builder_warn(unity->builder,
                         "line %" PRIu64 ": the file id %" PRId64
                         " is already used on line %" PRIu64 ", so this %s is left out",
                         object.line, document->file_id, earlier[*duplicate].line,
                         object.class_name);
        return SCN_OK;
    }
    unity->is_unsorted |= index && (int64_t)earlier[index - 1].id > document->file_id;
    sdb_array_push(&unity->objects, object);
    if (!unity->objects.failed && sdb_map_put(&unity->by_id, object.id, index)) return SCN_OK;
    return sdb_no_memory(&unity->builder->txn->error);
}

scn_status sdb_unity_read_objects(sdb_unity *unity) {
    return sdb_unity_read(unity->builder->input, read_document, unity, &unity->ends_in_newline);
}
