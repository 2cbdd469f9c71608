/* Laying out and finding component types. */
#include "db/schema/schema.h"

#include "db/schema/definitions.h"
#include "scenedb/maths.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

static const char *const no_names[] = {NULL};
const scn_transform sdb_identity_transform = {.scale = 1, .rotation.w = 1};
const scn_mat4 sdb_identity_post_transform = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}};

#define BUILT_IN(name, kind, offset, size, initial)                                                \
    {                                                                                              \
        (name), no_names, &sdb_simple_types[kind], (kind), 0, (offset), (size), 0,                 \
            {(initial), (size)}, (offset)                                                          \
    }

static const sdb_field transform_fields[] = {
    BUILT_IN("position", SCN_VEC3, 0, 12, &sdb_identity_transform.position),
    BUILT_IN("scale", SCN_F32, 12, 4, &sdb_identity_transform.scale),
    BUILT_IN("rotation", SCN_QUAT, 16, 16, &sdb_identity_transform.rotation),
};

static const sdb_field post_transform_fields[] = {
    BUILT_IN("matrix", SCN_MAT4, 0, 64, &sdb_identity_post_transform),
};

const sdb_type sdb_built_in_types[SDB_BUILT_IN_TYPES] = {
    {SDB_TYPE_TRANSFORM, "Transform", no_names, transform_fields, 3,
     .rows = {SDB_COLUMN_TRANSFORM, 32, SDB_RUN_IN_PAGES(4, 32)}, &sdb_identity_transform},
    {SDB_TYPE_POST_TRANSFORM, "PostTransform", no_names, post_transform_fields, 1,
     .rows = {SDB_COLUMN_POST_TRANSFORM, 64, SDB_RUN_IN_PAGES(4, 64)},
     &sdb_identity_post_transform},
};

/* Never 0. */
static uint64_t folded_hash(const char *name) {
    char folded[SCN_MAX_NAME + 8];
    size_t size = 0;
    for (; name[size] && size < sizeof folded; size++) folded[size] = (char)sdb_fold(name[size]);
    return sdb_hash(folded, size) | 1;
}

/* ---- Laying out ---- */

bool sdb_field_column_suffix(const sdb_field *field, size_t nth, sdb_buffer *out) {
    size_t floats = field->count ? 0 : sdb_type_floats(field->type);
    if (nth >= floats) return nth == 0;
    if (field->type == SCN_MAT4) {
        sdb_buffer_printf(out, "_%zu", nth);
    } else {
        sdb_buffer_printf(out, "_%c", "xyzw"[nth]);
    }
    return true;
}

static scn_status check_collisions(const sdb_type *type, sdb_map *columns, sdb_buffer *column,
                                   scn_error *error) {
    if (!sdb_map_put(columns, folded_hash("_entity"), 0)) return sdb_no_memory(error);
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        for (size_t nth = 0;; nth++) {
            column->size = 0;
            sdb_buffer_append_text(column, field->name);
            if (!sdb_field_column_suffix(field, nth, column)) break;
            uint64_t hash = folded_hash(sdb_buffer_text(column));
            if (!column->failed && sdb_map_find(columns, hash))
                return sdb_fail(error, SCN_EXISTS, "%s.%s would collide in SQL as the column %s",
                                type->name, field->name, sdb_buffer_text(column));
            if (column->failed || !sdb_map_put(columns, hash, 0)) return sdb_no_memory(error);
        }
    }
    return SCN_OK;
}

static scn_status lay_out(sdb_type *type, sdb_field *fields, sdb_arena *arena, scn_error *error) {
    size_t width = 0, strictest = 1;
    type->fields = fields;
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_field *field = &fields[at];
        field->offset = field->size = 0;
        if (!field->datatype->size) continue;
        size_t alignment = field->datatype->alignment, offset = sdb_align(width, alignment);
        if (alignment > strictest) strictest = alignment;
        width = offset + field->datatype->size;
        if (width > SCN_MAX_PLAIN_SIZE)
            return sdb_fail(error, SCN_LIMIT,
                            "the fixed-size fields of %s are over the limit of 1 MiB", type->name);
        field->offset = (uint32_t)offset;
        field->size = (uint32_t)(width - offset);
    }
    type->rows = sdb_column_make(type->rows.number, (uint32_t)sdb_align(width, strictest));
    uint8_t *row = sdb_arena_alloc(arena, 1, type->rows.width);
    if (!row) return sdb_no_memory(error);
    for (size_t at = 0; at < type->field_count; at++) {
        if (fields[at].size)
            memcpy(row + fields[at].offset, fields[at].initial.data, fields[at].size);
    }
    type->initial_row = row;
    return SCN_OK;
}

scn_status sdb_type_finish(sdb_type *type, sdb_field *fields, sdb_arena *arena, scn_error *error) {
    SDB_TRY(sdb_check_field_count(type->name, type->field_count, error));
    SDB_TRY(lay_out(type, fields, arena, error));
    SDB_TRY(sdb_fields_check_names(type->name, fields, type->field_count, error));
    sdb_map columns = {0};
    sdb_buffer column = {0};
    scn_status status = check_collisions(type, &columns, &column, error);
    sdb_map_free(&columns);
    sdb_buffer_free(&column);
    return status;
}

scn_status sdb_check_field_count(const char *component, size_t count, scn_error *error) {
    if (count <= SCN_MAX_FIELDS) return SCN_OK;
    return sdb_fail(error, SCN_LIMIT, "%s would have %zu fields, over the limit of %d", component,
                    count, SCN_MAX_FIELDS);
}

/* ---- Storing ---- */

static sdb_pairs name_index(scn_txn *txn) {
    return sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_TYPES);
}

bool sdb_type_is_nested(const sdb_type *type) {
    for (size_t at = 0; at < type->field_count; at++) {
        if (!sdb_is_simple(type->fields[at].type)) return true;
    }
    return type->dropped;
}

static void index_name(scn_txn *txn, const sdb_type *type, const char *name) {
    sdb_pair entry = {folded_hash(name), type->number};
    if (type->dropped) {
        sdb_pairs_remove(name_index(txn), entry);
    } else {
        sdb_pairs_insert(name_index(txn), entry);
    }
}

bool sdb_type_store(scn_txn *txn, const sdb_type *type) {
    sdb_buffer out = {0};
    sdb_definition_encode(type, &out);
    if (sdb_type_is_nested(type)) sdb_store_require_format(&txn->store, SDB_NESTED_FORMAT);
    bool changed =
        sdb_txn_check_memory(txn, out.failed) &&
        sdb_blobs_put(&txn->store, SDB_COLUMN_TYPES, type->number, (sdb_bytes){out.data, out.size});
    sdb_buffer_free(&out);
    if (!changed) return false;
    index_name(txn, type, type->name);
    for (const char *const *name = type->former_names; *name; name++) index_name(txn, type, *name);
    sdb_note(txn, SCN_CHANGE_SCHEMA, type->number, 0);
    sdb_txn_forget_schema(txn);
    return true;
}

/* ---- Loading ---- */

static const sdb_type *load(scn_txn *txn, uint64_t number) {
    sdb_type *type = sdb_txn_alloc(txn, &txn->arena, 1, sizeof *type);
    sdb_field *fields = type ? sdb_definition_decode(txn, number, type) : NULL;
    scn_status status = fields ? lay_out(type, fields, &txn->arena, NULL) : SCN_DAMAGED;
    if (status == SCN_OK && sdb_map_put_pointer(&txn->types, number, type)) return type;
    if (status == SCN_OK || status == SCN_NO_MEMORY) sdb_store_no_memory(&txn->store);
    sdb_store_damaged(&txn->store, "component type %" PRIu64 " is malformed", number);
    return NULL;
}

uint64_t sdb_type_count(const scn_txn *txn) {
    return SDB_BUILT_IN_TYPES + sdb_topic_subject(sdb_counter_get(txn, SDB_COUNTER_DEFINED_TYPES));
}

const sdb_type *sdb_type_get(scn_txn *txn, uint64_t number) {
    static const sdb_type named_types_subject = {0, "", no_names, .dropped = true};
    if (number - 1 < SDB_BUILT_IN_TYPES) return &sdb_built_in_types[number - 1];
    if (!number) return &named_types_subject;
    if (number > sdb_type_count(txn)) {
        sdb_store_damaged(&txn->store, "there is no component type %" PRIu64, number);
        return NULL;
    }
    const sdb_type *known = sdb_map_find_pointer(&txn->types, number);
    return known ? known : load(txn, number);
}

const sdb_type *sdb_type_of_set(scn_txn *txn, uint64_t set) {
    if (sdb_topic_kind(set) != SCN_CHANGE_COMPONENT) return NULL;
    return sdb_type_get(txn, sdb_topic_subject(set));
}

sdb_bytes sdb_field_stored(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id) {
    if (field->column) {
        size_t alignment = sdb_is_simple(field->type) ? sdb_simple_types[field->type].alignment : 1;
        return sdb_blobs_get_items(&txn->store, field->column, id, alignment);
    }
    const uint8_t *row = sdb_column_get(&txn->store, type->rows, id);
    if (row) return (sdb_bytes){row + field->offset, field->size};
    sdb_store_damaged(&txn->store, "@%" PRIu64 " has %s but no values for it", id, type->name);
    return field->initial;
}

/* ---- Finding ---- */

/* Gives the type whose present name is this one but for case, and one that had exactly this name.
 */
static const sdb_type *search(scn_txn *txn, const char *name, const sdb_type **out_former) {
    *out_former = NULL;
    const sdb_type *present = NULL;
    for (size_t at = 0; at < SDB_BUILT_IN_TYPES; at++) {
        if (sdb_text_equal_folded(sdb_built_in_types[at].name, name))
            return &sdb_built_in_types[at];
    }
    uint64_t hash = folded_hash(name);
    for (uint64_t number = 0; sdb_pairs_find(name_index(txn), hash, number + 1, &number);) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type || type->dropped) continue;
        if (sdb_text_equal_folded(type->name, name)) present = type;
        if (sdb_names_contain(type->former_names, name)) *out_former = type;
    }
    return present;
}

const sdb_type *sdb_type_find_folded(scn_txn *txn, const char *name) {
    const sdb_type *former;
    return search(txn, name, &former);
}

const sdb_type *sdb_type_find(scn_txn *txn, const char *name) {
    if (txn->last_type && !strcmp(txn->last_type->name, name)) return txn->last_type;
    const sdb_type *former, *present = search(txn, name, &former);
    if (!present || strcmp(present->name, name) != 0) return former;
    return txn->last_type = present;
}

const sdb_field *sdb_field_find(const sdb_type *type, const char *name) {
    return sdb_fields_find(type->fields, type->field_count, name, strlen(name));
}

static scn_status not_found(scn_txn *txn, const sdb_hint *hint) {
    if (hint->best)
        sdb_error_set(&txn->error, SCN_NOT_FOUND, "%s; did you mean \"%s\"?", txn->error.message,
                      hint->best);
    return sdb_store_failed(&txn->store) ? sdb_txn_leave(txn, SCN_NOT_FOUND) : SCN_NOT_FOUND;
}

scn_status sdb_type_require(scn_txn *txn, const char *name, const sdb_type **out_type) {
    if (!name) return sdb_txn_fail(txn, SCN_MISUSE, "the component's name is NULL");
    *out_type = sdb_type_find(txn, name);
    if (*out_type) return SCN_OK;
    sdb_hint hint = {.typed = name};
    for (uint64_t number = 1; number <= sdb_type_count(txn); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type) break;
        if (!type->dropped) sdb_hint_offer(&hint, type->name);
    }
    sdb_error_set(&txn->error, SCN_NOT_FOUND, "no component \"%s\"", name);
    return not_found(txn, &hint);
}

scn_status sdb_field_require(scn_txn *txn, const sdb_type *type, const char *name,
                             const sdb_field **out_field) {
    if (!name) return sdb_txn_fail(txn, SCN_MISUSE, "the field's name is NULL");
    return sdb_txn_leave(txn, sdb_fields_require(type->name, type->fields, type->field_count, name,
                                                 strlen(name), out_field, &txn->error));
}

scn_status sdb_named_type_require(scn_txn *txn, const char *name, const sdb_datatype **out_type) {
    if (!name) return sdb_txn_fail(txn, SCN_MISUSE, "the type's name is NULL");
    const sdb_type_set *types = sdb_named_types(txn);
    *out_type = types ? sdb_type_set_find(types, name) : NULL;
    if (*out_type) return SCN_OK;
    sdb_hint hint = {.typed = name};
    for (size_t at = 0; types && at < types->count; at++)
        sdb_hint_offer(&hint, types->named[at]->name);
    for (scn_type type = SCN_BOOL; type <= SCN_ENTITY; type++)
        sdb_hint_offer(&hint, scn_type_name(type));
    sdb_error_set(&txn->error, SCN_NOT_FOUND, "no struct or enum \"%s\"", name);
    return not_found(txn, &hint);
}
