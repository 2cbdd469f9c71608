/* What is kept of each document. */
#include "db/formats/unity/fields.h"

#include "db/formats/unity/values.h"
#include "storage/support/text.h"

#include <inttypes.h>

/* The field under its present name, or the one that it had before Unity 2018.3. */
static const sdb_json *either(const sdb_json *fields, const char *name, const char *former_name) {
    const sdb_json *item = sdb_json_get(fields, name);
    return item ? item : sdb_json_get(fields, former_name);
}

/* ---- GameObjects and transforms ---- */

static scn_status read_game_object(sdb_unity *unity, const sdb_json *fields,
                                   sdb_unity_object *object) {
    object->kind = SDB_UNITY_IS_GAME_OBJECT;
    SDB_EACH_MEMBER(field, fields) {
        SDB_TRY(sdb_unity_read_identity(unity, field->key, field, &object->identity));
    }
    return sdb_unity_read_references(unity, sdb_json_get(fields, "m_Component"), &object->list);
}

static scn_status read_transform(sdb_unity *unity, const sdb_json *fields,
                                 sdb_unity_object *object) {
    object->kind = SDB_UNITY_IS_TRANSFORM;
    SDB_TRY(sdb_unity_read_reference(unity, sdb_json_get(fields, "m_GameObject"), &object->owner));
    SDB_TRY(sdb_unity_read_reference(unity, sdb_json_get(fields, "m_Father"), &object->father));
    SDB_TRY(
        sdb_unity_read_integer(unity, sdb_json_get(fields, "m_RootOrder"), &object->root_order));
    SDB_TRY(sdb_unity_read_vector(unity, sdb_json_get(fields, "m_LocalPosition"),
                                  object->parts.position, 3));
    SDB_TRY(sdb_unity_read_vector(unity, sdb_json_get(fields, "m_LocalRotation"),
                                  object->parts.rotation, 4));
    SDB_TRY(
        sdb_unity_read_vector(unity, sdb_json_get(fields, "m_LocalScale"), object->parts.scale, 3));
    return sdb_unity_read_references(unity, sdb_json_get(fields, "m_Children"), &object->list);
}

/* ---- Prefab instances ---- */

static scn_status read_added_children(sdb_unity *unity, const sdb_json *array) {
    if (!sdb_json_is(array, SDB_JSON_ARRAY)) return SCN_OK;
    SDB_EACH_MEMBER(member, array) {
        uint64_t id = 0;
        SDB_TRY(sdb_unity_read_reference(unity, sdb_json_get(member, "addedObject"), &id));
        sdb_ids_push(&unity->added_children, id);
    }
    return unity->added_children.failed ? sdb_no_memory(&unity->builder->txn->error) : SCN_OK;
}

static scn_status read_instance(sdb_unity *unity, const sdb_json *fields,
                                sdb_unity_object *object) {
    const sdb_json *modification = sdb_json_get(fields, "m_Modification");
    int64_t is_the_file_itself = 0;
    SDB_TRY(sdb_unity_read_integer(unity, either(fields, "m_IsPrefabAsset", "m_IsPrefabParent"),
                                   &is_the_file_itself));
    if (is_the_file_itself) return SCN_OK;
    object->kind = SDB_UNITY_IS_INSTANCE;
    object->instance = sdb_pool_alloc(&unity->project->pool, 1, sizeof *object->instance);
    if (!object->instance) return sdb_txn_no_memory(unity->builder->txn);
    SDB_TRY(sdb_unity_read_guid(unity, either(fields, "m_SourcePrefab", "m_ParentPrefab"),
                                &object->guid));
    SDB_TRY(sdb_unity_read_reference(unity, sdb_json_get(modification, "m_TransformParent"),
                                     &object->father));
    SDB_TRY(read_added_children(unity, sdb_json_get(modification, "m_AddedGameObjects")));
    return sdb_unity_read_overrides(unity, sdb_json_get(modification, "m_Modifications"), object);
}

/* ---- Documents ---- */

static scn_status read_fields(sdb_unity *unity, const sdb_unity_document *document,
                              sdb_unity_object *object) {
    const sdb_json *fields = document->fields;
    if (document->is_stripped) {
        object->kind = SDB_UNITY_IS_STRIPPED;
        object->source = sdb_unity_source_of(
            either(fields, "m_CorrespondingSourceObject", "m_PrefabParentObject"));
        return sdb_unity_read_reference(
            unity, either(fields, "m_PrefabInstance", "m_PrefabInternal"), &object->owner);
    }
    switch (document->class_id) {
    case SDB_UNITY_GAME_OBJECT: return read_game_object(unity, fields, object);
    case SDB_UNITY_TRANSFORM:
    case SDB_UNITY_RECT_TRANSFORM: return read_transform(unity, fields, object);
    case SDB_UNITY_PREFAB_INSTANCE: return read_instance(unity, fields, object);
    case SDB_UNITY_SCENE_ROOTS:
        unity->roots_line = document->line;
        return sdb_unity_read_references(unity, sdb_json_get(fields, "m_Roots"), &unity->roots);
    default:
        SDB_TRY(sdb_unity_read_guid(unity, sdb_json_get(fields, "m_Script"), &object->guid));
        return sdb_unity_read_reference(unity, sdb_json_get(fields, "m_GameObject"),
                                        &object->owner);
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
    sdb_unity_object object = {
        SDB_UNITY_IS_OTHER, (uint64_t)document->file_id,   document->line,
        .guid = "",         .parts = sdb_parts_identity(), .identity = {"", ""}};
    SDB_TRY(sdb_builder_check(unity->builder, "a class name", fields->key, fields->key_size,
                              SCN_MAX_NAME));
    object.class_name = sdb_builder_keep(unity->builder, fields->key, fields->key_size);
    bool had_decimal_comma = unity->has_decimal_comma;
    SDB_TRY(read_fields(unity, document, &object));
    if (unity->has_decimal_comma && !had_decimal_comma)
        sdb_builder_warn(
            unity->builder,
            "line %" PRIu64
            ": from this object on, numbers have a decimal comma, which is read as a point",
            object.line);
    unity->is_from_editor |= sdb_json_get(fields, "m_ObjectHideFlags") != NULL;
    if (document->is_last && is_cut_short(document, object.kind))
        return sdb_unity_refuse(unity, "the file is truncated: this %s is not complete",
                                object.class_name);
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
    if (unity->project->is_full) SDB_TRY(sdb_unity_keep_fields(unity, document, &object));
    unity->is_unsorted |= index && (int64_t)earlier[index - 1].id > document->file_id;
    sdb_array_push(&unity->objects, object);
    if (!unity->objects.failed && sdb_map_put(&unity->by_id, object.id, index)) return SCN_OK;
    return sdb_no_memory(&unity->builder->txn->error);
}

scn_status sdb_unity_read_objects(sdb_unity *unity) {
    return sdb_unity_read(unity->builder->input, unity->project->is_full, read_document, unity,
                          &unity->ends_in_newline);
}
