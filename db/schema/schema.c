/* Storing and finding component types. A definition is the type's names and row column, then each
 * field's names, type, count, blob column and default. Offsets follow from those, by C's rules. */
#include "db/schema/schema.h"

#include "db/core/text_checks.h"
#include "db/schema/codec.h"
#include "scenedb/maths.h"
#include "storage/support/encoding.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

static const char *const no_names[] = {NULL};
const scn_transform sdb_identity_transform = {.scale = 1, .rotation.w = 1};
const scn_mat4 sdb_identity_post_transform = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}};

static const sdb_field transform_fields[] = {
    {"position", no_names, SCN_VEC3, 0, 0, 12, 0, {&sdb_identity_transform.position, 12}},
    {"scale", no_names, SCN_F32, 0, 12, 4, 0, {&sdb_identity_transform.scale, 4}},
    {"rotation", no_names, SCN_QUAT, 0, 16, 16, 0, {&sdb_identity_transform.rotation, 16}},
};

static const sdb_field post_transform_fields[] = {
    {"matrix", no_names, SCN_MAT4, 0, 0, 64, 0, {&sdb_identity_post_transform, 64}},
};

const sdb_type sdb_built_in_types[SDB_BUILT_IN_TYPES] = {
    {SDB_TYPE_TRANSFORM, "Transform", no_names, transform_fields, 3,
     .rows = {SDB_COLUMN_TRANSFORM, 32, SDB_RUN_IN_PAGES(4, 32)}, &sdb_identity_transform},
    {SDB_TYPE_POST_TRANSFORM, "PostTransform", no_names, post_transform_fields, 1,
     .rows = {SDB_COLUMN_POST_TRANSFORM, 64, SDB_RUN_IN_PAGES(4, 64)},
     &sdb_identity_post_transform},
};

bool sdb_names_contain(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

/* Never 0. */
static uint64_t folded_hash(const char *name) {
    char folded[SCN_MAX_NAME + 8];
    size_t size = 0;
    for (; name[size] && size < sizeof folded; size++) folded[size] = (char)sdb_fold(name[size]);
    return sdb_hash(folded, size) | 1;
}

/* ---- Laying out ---- */

static scn_status check_collisions(const sdb_type *type, sdb_map *columns, sdb_buffer *column,
                                   scn_error *error) {
    if (!sdb_map_put(columns, folded_hash("_entity"), 0)) return sdb_no_memory(error);
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        for (size_t earlier = 0; earlier < at; earlier++) {
            if (strcmp(type->fields[earlier].name, field->name) == 0)
                return sdb_fail(error, SCN_EXISTS, "%s cannot have two fields named %s", type->name,
                                field->name);
            if (sdb_text_equal_folded(type->fields[earlier].name, field->name))
                return sdb_fail(error, SCN_EXISTS,
                                "%s cannot have both the fields %s and %s: names must differ by "
                                "more than letter case",
                                type->name, type->fields[earlier].name, field->name);
        }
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

static size_t align(size_t offset, size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

static scn_status lay_out(sdb_type *type, sdb_field *fields, sdb_arena *arena, scn_error *error) {
    size_t width = 0, strictest = 1;
    type->fields = fields;
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_field *field = &fields[at];
        field->offset = field->size = 0;
        if (!sdb_is_plain(field)) continue;
        size_t alignment = sdb_type_alignment(field->type), offset = align(width, alignment);
        if (alignment > strictest) strictest = alignment;
        width = offset + sdb_member_size(field);
        if (width > SCN_MAX_PLAIN_SIZE)
            return sdb_fail(error, SCN_LIMIT,
                            "the fixed-size fields of %s are over the limit of 1 MiB", type->name);
        field->offset = (uint32_t)offset;
        field->size = (uint32_t)(width - offset);
    }
    type->rows = sdb_column_make(type->rows.number, (uint32_t)align(width, strictest));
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

static void encode_names(const char *name, const char *const *former_names, sdb_buffer *out) {
    size_t count = 0;
    while (former_names[count]) count++;
    sdb_buffer_append(out, name, strlen(name) + 1);
    sdb_varint_append(out, count);
    for (size_t at = 0; at < count; at++)
        sdb_buffer_append(out, former_names[at], strlen(former_names[at]) + 1);
}

bool sdb_type_store(scn_txn *txn, const sdb_type *type) {
    sdb_buffer out = {0};
    encode_names(type->name, type->former_names, &out);
    sdb_varint_append(&out, type->rows.number);
    sdb_varint_append(&out, type->field_count);
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        encode_names(field->name, field->former_names, &out);
        sdb_varint_append(&out, field->type);
        sdb_varint_append(&out, field->count);
        sdb_varint_append(&out, field->column);
        sdb_sized_append(&out, field->initial);
    }
    bool changed =
        sdb_txn_check_memory(txn, out.failed) &&
        sdb_blobs_put(&txn->store, SDB_COLUMN_TYPES, type->number, (sdb_bytes){out.data, out.size});
    sdb_buffer_free(&out);
    if (!changed) return false;
    sdb_pairs_insert(name_index(txn), (sdb_pair){folded_hash(type->name), type->number});
    for (const char *const *name = type->former_names; *name; name++)
        sdb_pairs_insert(name_index(txn), (sdb_pair){folded_hash(*name), type->number});
    sdb_note(txn, SCN_CHANGE_SCHEMA, type->number, 0);
    sdb_txn_forget_schema(txn);
    return true;
}

/* ---- Loading ---- */

static const char *decode_name(sdb_decoder *in) {
    const char *name = sdb_decode_text(in, SCN_MAX_NAME);
    if (!*name) sdb_decode_fail(in);
    return name;
}

static const char *const *decode_former_names(scn_txn *txn, sdb_decoder *in) {
    size_t count = sdb_decode_bounded(in, in->left);
    const char **names = count ? sdb_txn_alloc(txn, &txn->arena, count + 1, sizeof *names) : NULL;
    for (size_t at = 0; names && at < count; at++) names[at] = decode_name(in);
    return names ? names : no_names;
}

static uint64_t decode_column(scn_txn *txn, sdb_decoder *in) {
    uint64_t column = sdb_decode_bounded(in, UINT32_MAX);
    if (column &&
        column - SDB_COLUMN_FIRST_DEFINED >= sdb_counter_get(txn, SDB_COUNTER_DEFINED_COLUMNS))
        sdb_decode_fail(in);
    return column;
}

static void decode_field(scn_txn *txn, sdb_decoder *in, sdb_field *field) {
    field->name = decode_name(in);
    field->former_names = decode_former_names(txn, in);
    field->type = (scn_type)sdb_decode_bounded(in, SCN_ENTITY);
    field->count = (uint32_t)sdb_decode_bounded(in, SCN_LIST);
    field->column = decode_column(txn, in);
    sdb_bytes initial = sdb_decode_sized(in);
    /* The copy is aligned, as a list that is lent out must be. */
    field->initial =
        (sdb_bytes){sdb_arena_copy(&txn->arena, initial.data, initial.size), initial.size};
    sdb_txn_check_memory(txn, !field->initial.data);
    if (!field->type || sdb_is_plain(field) != !field->column ||
        (field->count != SCN_LIST && field->count > SCN_MAX_PLAIN_SIZE) ||
        (!field->column && initial.size != sdb_member_size(field)))
        sdb_decode_fail(in);
}

static const sdb_type *load(scn_txn *txn, uint64_t number) {
    sdb_bytes stored = sdb_blobs_get(&txn->store, SDB_COLUMN_TYPES, number);
    stored.data = sdb_arena_copy(&txn->arena, stored.data, stored.size);
    sdb_type *type = sdb_txn_alloc(txn, &txn->arena, 1, sizeof *type);
    if (!sdb_txn_check_memory(txn, !stored.data) || !type) return NULL;
    sdb_decoder in = sdb_decoder_of(stored);
    type->number = number;
    type->name = decode_name(&in);
    type->former_names = decode_former_names(txn, &in);
    type->rows.number = decode_column(txn, &in);
    type->field_count = sdb_decode_bounded(&in, SCN_MAX_FIELDS);
    sdb_field *fields = sdb_txn_alloc(txn, &txn->arena, type->field_count, sizeof *fields);
    for (size_t at = 0; fields && at < type->field_count; at++) decode_field(txn, &in, &fields[at]);
    if (!fields || sdb_store_failed(&txn->store)) return NULL;
    scn_status status = in.failed || in.left || !type->rows.number
                            ? SCN_DAMAGED
                            : lay_out(type, fields, &txn->arena, NULL);
    if (status == SCN_OK && sdb_map_put_pointer(&txn->types, number, type)) return type;
    if (status == SCN_OK || status == SCN_NO_MEMORY) sdb_store_no_memory(&txn->store);
    sdb_store_damaged(&txn->store, "component type %" PRIu64 " is malformed", number);
    return NULL;
}

uint64_t sdb_type_count(const scn_txn *txn) {
    return SDB_BUILT_IN_TYPES + sdb_topic_subject(sdb_counter_get(txn, SDB_COUNTER_DEFINED_TYPES));
}

const sdb_type *sdb_type_get(scn_txn *txn, uint64_t number) {
    if (number - 1 < SDB_BUILT_IN_TYPES) return &sdb_built_in_types[number - 1];
    if (!number || number > sdb_type_count(txn)) {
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
        if (type && sdb_text_equal_folded(type->name, name)) present = type;
        if (type && sdb_names_contain(type->former_names, name)) *out_former = type;
    }
    return present;
}

const sdb_type *sdb_type_find_folded(scn_txn *txn, const char *name) {
    const sdb_type *former;
    return search(txn, name, &former);
}

const sdb_type *sdb_type_find(scn_txn *txn, const char *name) {
    const sdb_type *former, *present = search(txn, name, &former);
    return present && !strcmp(present->name, name) ? present : former;
}

const sdb_field *sdb_field_find(const sdb_type *type, const char *name) {
    const sdb_field *former = NULL;
    for (size_t at = 0; at < type->field_count; at++) {
        if (!strcmp(type->fields[at].name, name)) return &type->fields[at];
        if (sdb_names_contain(type->fields[at].former_names, name)) former = &type->fields[at];
    }
    return former;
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
        sdb_hint_offer(&hint, type->name);
    }
    sdb_error_set(&txn->error, SCN_NOT_FOUND, "no component \"%s\"", name);
    return not_found(txn, &hint);
}

scn_status sdb_field_require(scn_txn *txn, const sdb_type *type, const char *name,
                             const sdb_field **out_field) {
    if (!name) return sdb_txn_fail(txn, SCN_MISUSE, "the field's name is NULL");
    *out_field = sdb_field_find(type, name);
    if (*out_field) return SCN_OK;
    sdb_hint hint = {.typed = name};
    for (size_t at = 0; at < type->field_count; at++) sdb_hint_offer(&hint, type->fields[at].name);
    sdb_error_set(&txn->error, SCN_NOT_FOUND, "%s has no field \"%s\"", type->name, name);
    return not_found(txn, &hint);
}

scn_status scn_schema_list(scn_txn *txn, const char **out_names, size_t capacity,
                           size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_count);
    if (capacity) SDB_REQUIRE(txn, out_names);
    for (*out_count = 0; *out_count < sdb_type_count(txn); ++*out_count) {
        const sdb_type *type = sdb_type_get(txn, *out_count + 1);
        if (!type) break;
        if (*out_count < capacity) out_names[*out_count] = type->name;
    }
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_schema_get(scn_txn *txn, const char *component, scn_component_info *out_info) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_info);
    SDB_TRY(sdb_type_require(txn, component, &type));
    scn_field_info *fields = sdb_txn_alloc(txn, &txn->loans, type->field_count, sizeof *fields);
    sdb_codec codec = sdb_codec_for(txn, type->name, &txn->loans);
    for (size_t at = 0; fields && at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        fields[at] = (scn_field_info){field->name, field->type, field->count,
                                      .former_names = field->former_names};
        SDB_TRY(sdb_codec_status(
            txn, sdb_value_from_stored(&codec, field, field->initial, &fields[at].default_value)));
    }
    *out_info = (scn_component_info){type->name, fields, type->field_count, type->former_names};
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_schema_count(scn_txn *txn, const char *component, uint64_t *out_count) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_count);
    SDB_TRY(sdb_type_require(txn, component, &type));
    *out_count = sdb_bitmap_count(&txn->store, sdb_component_set(type->number));
    return sdb_txn_leave(txn, SCN_OK);
}
