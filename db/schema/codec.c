/* Between stored bytes and scn_value. */
#include "db/schema/codec.h"

#include "db/core/value.h"

#include <math.h>
#include <string.h>

sdb_codec sdb_codec_for(scn_txn *txn, const char *component, sdb_arena *arena) {
    return (sdb_codec){component, &txn->error, arena, txn->store.writable,
                       sdb_counter_get(txn, SDB_COUNTER_LAST_ID)};
}

scn_status sdb_codec_status(scn_txn *txn, scn_status status) {
    if (status == SCN_NO_MEMORY) sdb_store_no_memory(&txn->store);
    if (status == SCN_DAMAGED) sdb_store_damaged(&txn->store, "%s", txn->error.message);
    return sdb_txn_leave(txn, status);
}

/* Its fields start at a depth of 0, as a component's do. */
sdb_datatype sdb_fields_as_struct(const sdb_type *type) {
    return (sdb_datatype){SCN_STRUCT, .name = type->name, .former_names = type->former_names,
                          .fields = (sdb_field *)type->fields, .field_count = type->field_count};
}

static int first_depth(const sdb_datatype *type) { return type->state == SDB_MEASURED ? 0 : -1; }

/* ---- From stored bytes ---- */

static scn_status read_value(const sdb_codec *codec, sdb_part part, int depth, scn_value *out);

static scn_value name_of(const sdb_field *field) {
    return (scn_value){SCN_KIND_STRING, .data = field->name, .size = strlen(field->name)};
}

static scn_status read_bytes(const sdb_codec *codec, scn_kind kind, sdb_bytes bytes,
                             scn_value *out) {
    *out = (scn_value){kind, .data = sdb_codec_keep(codec, bytes), .size = bytes.size};
    return out->data ? SCN_OK : sdb_no_memory(codec->error);
}

static scn_status read_enumerator(const sdb_codec *codec, sdb_part part, scn_value *out) {
    *out = sdb_number_from_stored(part.type, part.stored.data);
    const sdb_field *enumerator = sdb_enumerator_of(part.type, out->integer);
    if (enumerator) *out = name_of(enumerator);
    return enumerator || codec->open_enums ? SCN_OK : sdb_refuse_malformed(codec);
}

static scn_status read_parts(const sdb_codec *codec, sdb_part whole, int depth, scn_value *out) {
    const sdb_datatype *type = whole.type;
    bool is_struct = type->kind == SCN_STRUCT;
    size_t count = type->count;
    if (!sdb_is_vector(type->kind)) {
        SDB_TRY(sdb_parts_count(codec, whole, &count));
        depth++;
    }
    scn_value *next = out;
    *out = (scn_value){SCN_KIND_NULL};
    if (type->kind != SCN_OPTIONAL) {
        next = sdb_codec_alloc(codec, is_struct ? 2 * count : count, sizeof *next);
        if (!next) return sdb_no_memory(codec->error);
        *out = (scn_value){SCN_KIND_LIST, .data = next, .size = type->key ? count / 2 : count};
        if (is_struct) out->kind = SCN_KIND_STRUCT;
        if (type->key) out->kind = SCN_KIND_MAP;
    }
    sdb_part_reader parts = sdb_parts_of(whole);
    for (sdb_part part; sdb_parts_next(&parts, &part); next++) {
        if (is_struct) *next++ = name_of(&type->fields[parts.count - 1]);
        SDB_TRY(read_value(codec, part, depth, next));
    }
    return SCN_OK;
}

static scn_status read_value(const sdb_codec *codec, sdb_part part, int depth, scn_value *out) {
    if (sdb_is_too_deep(part.type, depth)) return sdb_refuse_malformed(codec);
    if (part.type->element || part.type->kind == SCN_STRUCT)
        return read_parts(codec, part, depth, out);
    switch (part.type->kind) {
    case SCN_STRING: return read_bytes(codec, SCN_KIND_STRING, part.stored, out);
    case SCN_BYTES: return read_bytes(codec, SCN_KIND_BYTES, part.stored, out);
    case SCN_CHARS: return read_bytes(codec, SCN_KIND_STRING, sdb_chars_text(part.stored), out);
    case SCN_ENUM: return read_enumerator(codec, part, out);
    case SCN_ANY:
        *out = (scn_value){SCN_KIND_NULL};
        return part.stored.size ? sdb_any_from_stored(codec, part.stored, depth, out) : SCN_OK;
    default: *out = sdb_number_from_stored(part.type, part.stored.data); return SCN_OK;
    }
}

scn_status sdb_value_from_part(const sdb_codec *codec, sdb_part part, scn_value *out_value) {
    if (part.type->size && part.stored.size != part.type->size) return sdb_refuse_malformed(codec);
    return read_value(codec, part, first_depth(part.type), out_value);
}

scn_status sdb_value_from_stored(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                 scn_value *out_value) {
    if (field->datatype->kind <= SCN_F64 && stored.size == field->datatype->size) {
        *out_value = sdb_number_from_stored(field->datatype, stored.data);
        return SCN_OK;
    }
    sdb_codec named = sdb_codec_at(codec, codec->component, field);
    return sdb_value_from_part(&named, (sdb_part){field->datatype, stored}, out_value);
}

/* ---- To stored bytes ---- */

static scn_status refuse_value(const sdb_codec *codec, scn_status status, const scn_value *value) {
    char text[80];
    scn_value_format(value, text, sizeof text);
    return sdb_codec_refuse(codec, status, "cannot hold %s", text);
}

/* A whole number as its sign and two's complement bits. */
static scn_status whole_number(const scn_value *value, bool *out_negative, uint64_t *out_bits) {
    *out_bits = (uint64_t)value->integer;
    *out_negative = value->kind == SCN_KIND_INT && value->integer < 0;
    if (value->kind == SCN_KIND_INT || value->kind == SCN_KIND_UINT) return SCN_OK;
    if (value->kind != SCN_KIND_FLOAT && value->kind != SCN_KIND_FLOAT32) return SCN_WRONG_TYPE;
    double real = value->real;
    if (!(real >= -0x1p63 && real < 0x1p64) || real != floor(real)) return SCN_OUT_OF_RANGE;
    *out_negative = real < 0;
    *out_bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    return SCN_OK;
}

static scn_status append_integer(scn_type type, const scn_value *value, sdb_buffer *out) {
    bool negative;
    uint64_t bits, largest = UINT64_MAX >> (64 - 8 * sdb_type_size(type) + !sdb_is_unsigned(type));
    SDB_TRY(whole_number(value, &negative, &bits));
    if ((negative && sdb_is_unsigned(type)) || (negative ? ~bits : bits) > largest)
        return SCN_OUT_OF_RANGE;
    sdb_buffer_append(out, &bits, sdb_type_size(type));
    return SCN_OK;
}

static scn_status append_float(scn_type type, const scn_value *value, sdb_buffer *out) {
    double real;
    switch (value->kind) {
    case SCN_KIND_INT: real = (double)value->integer; break;
    case SCN_KIND_UINT: real = (double)(uint64_t)value->integer; break;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: real = value->real; break;
    default: return SCN_WRONG_TYPE;
    }
    float narrow = (float)real;
    if (type == SCN_F32 && isinf(narrow) && !isinf(real)) return SCN_OUT_OF_RANGE;
    sdb_buffer_append(out, type == SCN_F32 ? (void *)&narrow : &real, sdb_type_size(type));
    return SCN_OK;
}

static scn_status append_fixed(scn_type type, const scn_value *value, sdb_buffer *out) {
    if (sdb_is_integer(type)) return append_integer(type, value, out);
    if (sdb_is_float(type)) return append_float(type, value, out);
    if (type == SCN_BOOL) {
        sdb_buffer_append_byte(out, value->integer != 0);
        return value->kind == SCN_KIND_BOOL ? SCN_OK : SCN_WRONG_TYPE;
    }
    if (type == SCN_ENTITY) {
        scn_id id = value->kind == SCN_KIND_NULL ? SCN_NO_ID : (scn_id)value->integer;
        if (value->kind != SCN_KIND_NULL && value->kind != SCN_KIND_ENTITY &&
            value->kind != SCN_KIND_INT)
            return SCN_WRONG_TYPE;
        sdb_buffer_append(out, &id, sizeof id);
        return SCN_OK;
    }
    if (value->kind != SCN_KIND_LIST || value->size != sdb_type_floats(type) || !value->data)
        return SCN_WRONG_TYPE;
    for (size_t at = 0; at < value->size; at++)
        SDB_TRY(append_float(SCN_F32, (const scn_value *)value->data + at, out));
    return SCN_OK;
}

scn_status sdb_number_to_stored(const sdb_codec *codec, const sdb_datatype *type,
                                const scn_value *value, sdb_buffer *out) {
    scn_status status = append_fixed(type->kind, value, out);
    return status == SCN_OK ? SCN_OK : refuse_value(codec, status, value);
}

static scn_status append_bytes(const sdb_codec *codec, const sdb_datatype *type,
                               const scn_value *value, sdb_buffer *out) {
    if (value->kind != SCN_KIND_STRING &&
        (value->kind != SCN_KIND_BYTES || type->kind != SCN_BYTES))
        return refuse_value(codec, SCN_WRONG_TYPE, value);
    if (value->size > SCN_MAX_VALUE_SIZE) return sdb_refuse_too_large(codec);
    if (value->size && !value->data) return sdb_refuse_no_data(codec);
    sdb_buffer_append(out, value->data, value->size);
    if (type->kind != SCN_CHARS) return SCN_OK;
    if (value->size >= type->size || (value->size && memchr(value->data, 0, value->size)))
        return refuse_value(codec, SCN_OUT_OF_RANGE, value);
    void *padding = sdb_buffer_extend(out, type->size - value->size);
    if (padding) memset(padding, 0, type->size - value->size);
    return SCN_OK;
}

/* A field or an enumerator by the name in a value. */
static scn_status find_named(const sdb_codec *codec, const sdb_datatype *type,
                             const scn_value *name, const sdb_field **out_field) {
    if (name->size && !name->data) return sdb_refuse_no_data(codec);
    return sdb_fields_require(type->name, type->fields, type->field_count, name->data, name->size,
                              out_field, codec->error);
}

static scn_status append_enumerator(const sdb_codec *codec, const sdb_datatype *type,
                                    const scn_value *value, sdb_buffer *out) {
    const sdb_field *enumerator;
    if (value->kind != SCN_KIND_STRING)
        return sdb_number_to_stored(codec, &sdb_simple_types[SCN_I32], value, out);
    scn_status status = find_named(codec, type, value, &enumerator);
    if (status == SCN_OK) sdb_buffer_append(out, &enumerator->number, type->size);
    if (status != SCN_NOT_FOUND) return status;
    if (codec->error) codec->error->status = SCN_OUT_OF_RANGE;
    return SCN_OUT_OF_RANGE;
}

static scn_status append_value(const sdb_codec *codec, const sdb_datatype *type,
                               const scn_value *value, int depth, sdb_buffer *out);

static scn_status append_part(const sdb_codec *codec, const sdb_datatype *type,
                              const scn_value *value, int depth, sdb_buffer *out) {
    size_t start = sdb_part_begin(type, out);
    SDB_TRY(append_value(codec, type, value, depth, out));
    sdb_part_end(type, out, start);
    return SCN_OK;
}

static scn_status append_struct(const sdb_codec *codec, const sdb_datatype *type,
                                const scn_value *value, int depth, sdb_buffer *out) {
    const scn_entry *entries = value->data;
    uint16_t given[SCN_MAX_FIELDS]; /* for each field, its entry's index + 1 */
    memset(given, 0, type->field_count * sizeof *given);
    for (size_t at = 0; at < value->size; at++) {
        const sdb_field *field;
        if (entries[at].key.kind != SCN_KIND_STRING)
            return refuse_value(codec, SCN_WRONG_TYPE, value);
        SDB_TRY(find_named(codec, type, &entries[at].key, &field));
        if (given[field - type->fields])
            return sdb_fail(codec->error, SCN_INVALID, "%s.%s is given twice", type->name,
                            field->name);
        given[field - type->fields] = (uint16_t)(at + 1);
    }
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        sdb_codec inner = sdb_codec_at(codec, type->name, field);
        SDB_TRY(given[at] ? append_part(&inner, field->datatype, &entries[given[at] - 1].value,
                                        depth + 1, out)
                          : sdb_part_append_default(field, out));
    }
    return SCN_OK;
}

static scn_status append_parts(const sdb_codec *codec, const sdb_datatype *type,
                               const scn_value *value, int depth, sdb_buffer *out) {
    if (value->kind == SCN_KIND_BYTES && type->kind == SCN_ARRAY && type->element->kind == SCN_U8 &&
        (sdb_is_list(type) || value->size == type->count))
        return append_bytes(codec, &sdb_simple_types[SCN_BYTES], value, out);
    bool fits = type->kind != SCN_ARRAY ? sdb_value_is_keyed(value)
                                        : value->kind == SCN_KIND_LIST &&
                                              (sdb_is_list(type) || value->size == type->count);
    if (!fits) return refuse_value(codec, SCN_WRONG_TYPE, value);
    if (value->size && !value->data) return sdb_refuse_no_data(codec);
    if (type->kind == SCN_STRUCT) return append_struct(codec, type, value, depth, out);
    size_t start = out->size;
    for (size_t at = 0; at < sdb_value_child_count(value); at++) {
        const scn_value *child = (const scn_value *)value->data + at;
        SDB_TRY(append_part(codec, sdb_part_type(type, at), child, depth + 1, out));
        SDB_TRY(sdb_check_appended(codec, out, start));
    }
    return SCN_OK;
}

static scn_status append_value(const sdb_codec *codec, const sdb_datatype *type,
                               const scn_value *value, int depth, sdb_buffer *out) {
    bool is_null = value->kind == SCN_KIND_NULL;
    if (sdb_is_too_deep(type, depth)) return sdb_refuse_too_deep(codec);
    switch (type->kind) {
    case SCN_STRING:
    case SCN_BYTES:
    case SCN_CHARS: return append_bytes(codec, type, value, out);
    case SCN_ENUM: return append_enumerator(codec, type, value, out);
    case SCN_ANY: return is_null ? SCN_OK : sdb_any_append(codec, value, depth, out);
    case SCN_OPTIONAL:
        return is_null ? SCN_OK : append_part(codec, type->element, value, depth + 1, out);
    case SCN_ARRAY:
    case SCN_MAP:
    case SCN_STRUCT: return append_parts(codec, type, value, depth, out);
    default: return sdb_number_to_stored(codec, type, value, out);
    }
}

scn_status sdb_value_to_part(const sdb_codec *codec, const sdb_datatype *type,
                             const scn_value *value, sdb_buffer *out) {
    size_t start = out->size;
    SDB_TRY(append_value(codec, type, value, first_depth(type), out));
    if (!type->holds) return out->failed ? sdb_no_memory(codec->error) : SCN_OK;
    return sdb_stored_normalise(codec, type, out, start, NULL);
}

scn_status sdb_value_to_stored(const sdb_codec *codec, const sdb_field *field,
                               const scn_value *value, sdb_buffer *out) {
    sdb_codec named = sdb_codec_at(codec, codec->component, field);
    return sdb_value_to_part(&named, field->datatype, value, out);
}
