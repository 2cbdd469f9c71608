/* Definitions as stored: a blob for each component, and one for all structs and enums, which refer
 * to each other by position. Sizes and offsets follow from them. */
#include "db/schema/definitions.h"

#include "storage/support/encoding.h"

#include <string.h>

/* The structs and enums are the blob of this id, and in the transaction's types under this key. */
enum { NAMED_TYPES_ID = 0 };
#define NAMED_TYPES_KEY UINT64_MAX

/* ---- Storing ---- */

static void encode_names(const char *name, const char *const *former_names, sdb_buffer *out) {
    size_t count = 0;
    while (former_names[count]) count++;
    sdb_buffer_append(out, name, strlen(name) + 1);
    sdb_varint_append(out, count);
    for (size_t at = 0; at < count; at++)
        sdb_buffer_append(out, former_names[at], strlen(former_names[at]) + 1);
}

static void encode_datatype(const sdb_datatype *type, sdb_buffer *out) {
    const sdb_datatype *base = type->kind == SCN_ARRAY ? type->element : type;
    sdb_varint_append(out, base->kind);
    sdb_varint_append(out, base == type ? 0 : type->count);
    if (base->kind == SCN_ARRAY) encode_datatype(base, out);
    if (base->kind == SCN_MAP) encode_datatype(base->key, out);
    if (base->kind == SCN_MAP || base->kind == SCN_OPTIONAL) encode_datatype(base->element, out);
    if (base->kind == SCN_STRUCT || base->kind == SCN_ENUM) sdb_varint_append(out, base->index);
    if (base->kind == SCN_CHARS) sdb_varint_append(out, base->count);
}

static void encode_fields(const sdb_field *fields, size_t count, bool with_columns,
                          sdb_buffer *out) {
    sdb_varint_append(out, count);
    for (const sdb_field *field = fields; count--; field++) {
        encode_names(field->name, field->former_names, out);
        if (!field->datatype) {
            sdb_varint_append(out, (uint32_t)field->number);
            continue;
        }
        encode_datatype(field->datatype, out);
        if (with_columns) sdb_varint_append(out, field->column);
        sdb_sized_append(out, field->initial);
    }
}

void sdb_definition_encode(const sdb_type *type, sdb_buffer *out) {
    encode_names(type->name, type->former_names, out);
    sdb_varint_append(out, type->rows.number);
    encode_fields(type->fields, type->field_count, true, out);
}

bool sdb_named_types_equal(const sdb_datatype *a, const sdb_datatype *b, sdb_buffer *scratch) {
    scratch->size = 0;
    encode_names(a->name, a->former_names, scratch);
    encode_fields(a->fields, a->field_count, false, scratch);
    size_t size = scratch->size;
    encode_names(b->name, b->former_names, scratch);
    encode_fields(b->fields, b->field_count, false, scratch);
    return !scratch->failed && scratch->size == 2 * size &&
           !memcmp(scratch->data, (const char *)scratch->data + size, size);
}

void sdb_named_types_store(scn_txn *txn, const sdb_type_set *types) {
    sdb_buffer out = {0};
    sdb_varint_append(&out, types->count);
    for (size_t at = 0; at < types->count; at++) {
        sdb_varint_append(&out, types->named[at]->kind);
        encode_names(types->named[at]->name, types->named[at]->former_names, &out);
    }
    for (size_t at = 0; at < types->count; at++)
        encode_fields(types->named[at]->fields, types->named[at]->field_count, false, &out);
    sdb_store_require_format(&txn->store, SDB_NESTED_FORMAT);
    if (sdb_txn_check_memory(txn, out.failed))
        sdb_blobs_put(&txn->store, SDB_COLUMN_TYPES, NAMED_TYPES_ID,
                      (sdb_bytes){out.data, out.size});
    sdb_buffer_free(&out);
    sdb_note(txn, SCN_CHANGE_SCHEMA, 0, 0);
    sdb_txn_forget_schema(txn);
}

/* ---- Loading. Any failure, also of memory, fails the decoder. ---- */

typedef struct loader {
    scn_txn *txn;
    sdb_decoder in;
    sdb_type_set *made;
    const sdb_type_set *named; /* NULL until a component's field needs them */
} loader;

static loader begin_loading(scn_txn *txn, uint64_t id, sdb_type_set *made) {
    sdb_bytes stored = sdb_blobs_get(&txn->store, SDB_COLUMN_TYPES, id);
    stored.data = sdb_arena_copy(&txn->arena, stored.data, stored.size);
    if (!sdb_txn_check_memory(txn, !stored.data)) stored.size = 0;
    return (loader){txn, sdb_decoder_of(stored), made};
}

static bool expect(loader *from, bool holds) {
    if (!holds || sdb_store_failed(&from->txn->store)) sdb_decode_fail(&from->in);
    return !from->in.failed;
}

static bool expect_success(loader *from, scn_status status) {
    sdb_txn_check_memory(from->txn, status == SCN_NO_MEMORY);
    return expect(from, status == SCN_OK);
}

static const char *decode_name(loader *from) {
    const char *name = sdb_decode_text(&from->in, SCN_MAX_NAME);
    expect(from, *name);
    return name;
}

static const char *const *decode_former_names(loader *from) {
    static const char *const no_names[] = {NULL};
    size_t count = sdb_decode_bounded(&from->in, from->in.left);
    const char **names =
        count ? sdb_txn_alloc(from->txn, &from->txn->arena, count + 1, sizeof *names) : NULL;
    for (size_t at = 0; names && at < count; at++) names[at] = decode_name(from);
    return names ? names : no_names;
}

static uint64_t decode_column(loader *from) {
    uint64_t column = sdb_decode_bounded(&from->in, UINT32_MAX);
    expect(from, !column || column - SDB_COLUMN_FIRST_DEFINED <
                                sdb_counter_get(from->txn, SDB_COUNTER_DEFINED_COLUMNS));
    return column;
}

/* These give some type also when they fail. */
static const sdb_datatype *decode_datatype(loader *from, int depth);

static const sdb_datatype *add_datatype(loader *from, sdb_datatype parts) {
    const sdb_datatype *type = &sdb_any_type;
    if (!from->in.failed) expect_success(from, sdb_type_set_add(from->made, parts, &type, NULL));
    return type;
}

static const sdb_datatype *decode_named(loader *from, scn_type kind) {
    if (!from->named) from->named = sdb_named_types(from->txn);
    uint64_t index = sdb_decode_varint(&from->in);
    if (!from->named || index >= from->named->count || from->named->named[index]->kind != kind) {
        sdb_decode_fail(&from->in);
        return &sdb_any_type;
    }
    return from->named->named[index];
}

static const sdb_datatype *decode_base(loader *from, scn_type kind, int depth) {
    sdb_datatype parts = {kind};
    if (sdb_is_simple(kind)) return &sdb_simple_types[kind];
    if (kind == SCN_ANY || !expect(from, kind >= SCN_ARRAY && depth <= SCN_MAX_VALUE_DEPTH))
        return &sdb_any_type;
    if (kind == SCN_STRUCT || kind == SCN_ENUM) return decode_named(from, kind);
    if (kind == SCN_CHARS) parts.count = (uint32_t)sdb_decode_bounded(&from->in, SCN_LIST);
    if (kind == SCN_MAP) parts.key = decode_datatype(from, depth + 1);
    if (kind != SCN_CHARS) parts.element = decode_datatype(from, depth + 1);
    if (kind != SCN_ARRAY) return add_datatype(from, parts);
    expect(from, parts.element->kind == SCN_ARRAY);
    return parts.element;
}

static const sdb_datatype *decode_datatype(loader *from, int depth) {
    scn_type kind = (scn_type)sdb_decode_bounded(&from->in, SCN_ANY);
    uint32_t count = (uint32_t)sdb_decode_bounded(&from->in, SCN_LIST);
    const sdb_datatype *base = decode_base(from, kind, depth);
    return count ? add_datatype(from, (sdb_datatype){SCN_ARRAY, count, base}) : base;
}

/* `of` is SCN_STRUCT, SCN_ENUM, or 0 for a component. */
static sdb_field *decode_fields(loader *from, scn_type of, size_t *out_count) {
    size_t most = of == SCN_ENUM ? SCN_MAX_ENUMERATORS : SCN_MAX_FIELDS;
    size_t count = sdb_decode_bounded(&from->in, most < from->in.left ? most : from->in.left);
    sdb_field *fields = sdb_txn_alloc(from->txn, &from->txn->arena, count, sizeof *fields);
    *out_count = expect(from, fields && (count || of != SCN_ENUM)) ? count : 0;
    for (size_t at = 0; fields && at < *out_count; at++) {
        sdb_field *field = &fields[at];
        field->name = decode_name(from);
        field->former_names = decode_former_names(from);
        if (of == SCN_ENUM) {
            field->number = (int32_t)(uint32_t)sdb_decode_bounded(&from->in, UINT32_MAX);
            continue;
        }
        sdb_field_set_datatype(field, decode_datatype(from, 0));
        if (!of) field->column = decode_column(from);
        field->initial = sdb_decode_sized(&from->in);
    }
    return fields;
}

static bool finish_loading(loader *from) {
    return expect(from, !from->in.left) &&
           expect_success(from, sdb_type_set_finish(from->made, NULL));
}

static bool has_whole_default(const sdb_field *field) {
    return !field->datatype->size || field->initial.size == field->datatype->size;
}

sdb_field *sdb_definition_decode(scn_txn *txn, uint64_t number, sdb_type *out_type) {
    sdb_type_set made = {&txn->arena};
    loader from = begin_loading(txn, number, &made);
    out_type->number = number;
    out_type->name = decode_name(&from);
    out_type->former_names = decode_former_names(&from);
    out_type->rows.number = decode_column(&from);
    out_type->dropped = !out_type->rows.number;
    sdb_field *fields = decode_fields(&from, 0, &out_type->field_count);
    if (!finish_loading(&from)) return NULL;
    for (size_t at = 0; at < out_type->field_count; at++) {
        if (out_type->dropped || !has_whole_default(&fields[at]) ||
            !fields[at].datatype->size == !fields[at].column)
            return NULL;
    }
    return fields;
}

static bool decode_named_types(loader *from) {
    sdb_type_set *types = from->made;
    size_t count = from->in.left ? sdb_decode_bounded(&from->in, SCN_MAX_NAMED_TYPES) : 0;
    from->named = types;
    while (types->count < count) {
        scn_type kind = (scn_type)sdb_decode_bounded(&from->in, SCN_ENUM);
        const char *name = decode_name(from);
        const char *const *former_names = decode_former_names(from);
        sdb_datatype *added;
        if (!expect(from, kind >= SCN_STRUCT) ||
            !expect_success(from,
                            sdb_type_set_add_named(types, kind, name, former_names, &added, NULL)))
            return false;
    }
    for (size_t at = 0; at < count; at++) {
        sdb_datatype *type = types->named[at];
        type->fields = decode_fields(from, type->kind, &type->field_count);
    }
    if (!finish_loading(from)) return false;
    for (size_t index = 0; index < count; index++) {
        const sdb_datatype *type = types->named[index];
        for (size_t at = 0; type->kind == SCN_STRUCT && at < type->field_count; at++) {
            if (!has_whole_default(&type->fields[at])) return false;
        }
    }
    return true;
}

const sdb_type_set *sdb_named_types(scn_txn *txn) {
    sdb_type_set *types = sdb_map_find_pointer(&txn->types, NAMED_TYPES_KEY);
    if (types) return types;
    types = sdb_txn_alloc(txn, &txn->arena, 1, sizeof *types);
    if (!types) return NULL;
    types->arena = &txn->arena;
    loader from = begin_loading(txn, NAMED_TYPES_ID, types);
    if (!decode_named_types(&from)) {
        sdb_store_damaged(&txn->store, "the structs and enums are malformed");
        return NULL;
    }
    bool kept = sdb_map_put_pointer(&txn->types, NAMED_TYPES_KEY, types);
    return sdb_txn_check_memory(txn, !kept) ? types : NULL;
}
