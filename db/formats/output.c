#include "db/formats/output.h"

#include "db/components/component.h"
#include "db/core/value.h"
#include "storage/support/number.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>

static size_t format_unsigned(uint64_t number, char out[SDB_INTEGER_TEXT_SIZE]) {
    size_t size = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) size++;
    out[size] = '\0';
    for (size_t at = size; at; number /= 10) out[--at] = (char)('0' + number % 10);
    return size;
}

size_t sdb_format_signed(int64_t number, char out[SDB_INTEGER_TEXT_SIZE]) {
    if (number >= 0) return format_unsigned((uint64_t)number, out);
    size_t size = format_unsigned(0 - (uint64_t)number, out);
    memmove(out + 1, out, size + 1);
    out[0] = '-';
    return size + 1;
}

void sdb_put_unsigned(sdb_buffer *out, uint64_t number) {
    char text[SDB_INTEGER_TEXT_SIZE];
    sdb_buffer_append(out, text, format_unsigned(number, text));
}

static void put_signed(sdb_buffer *out, int64_t number) {
    char text[SDB_INTEGER_TEXT_SIZE];
    sdb_buffer_append(out, text, sdb_format_signed(number, text));
}

void sdb_put_string(sdb_buffer *out, const char *text) { sdb_text_quote(out, text, strlen(text)); }

void sdb_put_separator(sdb_buffer *out) {
    const char *end = out->size ? (const char *)out->data + out->size : NULL;
    if (!end || (end[-1] != '{' && end[-1] != '[')) sdb_put(out, ",");
}

void sdb_put_key(sdb_buffer *out, const char *key) {
    sdb_put_separator(out);
    sdb_put_string(out, key);
    sdb_put(out, ":");
}

static void put_non_finite(sdb_buffer *out, double value, uint64_t bits, uint64_t plain_nan) {
    if (isinf(value)) {
        sdb_put(out, value > 0 ? "\"inf\"" : "\"-inf\"");
    } else if (bits == plain_nan) {
        sdb_put(out, "\"nan\"");
    } else {
        sdb_buffer_printf(out, "\"nan:%" PRIx64 "\"", bits);
    }
}

/* Copies a value that may be unaligned. */
#define LOAD(type, bytes) (*(type *)memcpy(&(type){0}, (bytes), sizeof(type)))

static void put_f32(sdb_buffer *out, const void *bytes) {
    char text[SDB_NUMBER_TEXT_SIZE];
    float value = LOAD(float, bytes);
    if (isfinite(value)) {
        sdb_buffer_append(out, text, sdb_format_f32(value, text));
    } else {
        put_non_finite(out, value, LOAD(uint32_t, bytes), SDB_PLAIN_NAN32);
    }
}

static void put_f64(sdb_buffer *out, const void *bytes) {
    char text[SDB_NUMBER_TEXT_SIZE];
    double value = LOAD(double, bytes);
    if (isfinite(value)) {
        sdb_buffer_append(out, text, sdb_format_f64(value, text));
    } else {
        put_non_finite(out, value, LOAD(uint64_t, bytes), SDB_PLAIN_NAN64);
    }
}

void sdb_put_floats(sdb_buffer *out, const void *floats, size_t count) {
    for (size_t at = 0; at < count; at++) {
        sdb_buffer_append_byte(out, at ? ',' : '[');
        put_f32(out, (const char *)floats + at * sizeof(float));
    }
    sdb_put(out, "]");
}

static void put_hex(sdb_buffer *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    char *text = sdb_buffer_extend(out, 2 * size + 2);
    if (!text) return;
    text[0] = text[2 * size + 1] = '"';
    for (size_t at = 0; at < size; at++) {
        text[2 * at + 1] = digits[bytes[at] >> 4];
        text[2 * at + 2] = digits[bytes[at] & 15];
    }
}

static void put_wide(sdb_buffer *out, int64_t bits, bool is_signed) {
    sdb_put(out, "\"");
    is_signed ? put_signed(out, bits) : sdb_put_unsigned(out, (uint64_t)bits);
    sdb_put(out, "\"");
}

static bool is_safe(int64_t number) {
    return number >= -SDB_SAFE_INTEGER && number <= SDB_SAFE_INTEGER;
}

static void put_entity(const sdb_field_writer *writer, scn_id id) {
    const uint64_t *number = !id ? NULL : writer->numbers ? sdb_map_find(writer->numbers, id) : &id;
    if (number) {
        sdb_put_unsigned(writer->out, *number);
    } else {
        sdb_put(writer->out, "null");
    }
}

/* ---- Values that tell their own kind ---- */

static void put_punctuation(void *context, const char *text, size_t size) {
    sdb_buffer_append(((const sdb_field_writer *)context)->out, text, size);
}

static void put_wrapped(const sdb_field_writer *writer, const scn_value *value) {
    sdb_buffer *out = writer->out;
    switch (value->kind) {
    case SCN_KIND_BYTES:
        sdb_put(out, "{\"bytes\":");
        put_hex(out, value->data, value->size);
        break;
    case SCN_KIND_FLOAT:
        sdb_put(out, "{\"f64\":");
        put_f64(out, &value->real);
        break;
    case SCN_KIND_FLOAT32:
        sdb_put(out, "{\"f32\":");
        put_f32(out, &(float){(float)value->real});
        break;
    case SCN_KIND_ENTITY:
        sdb_put(out, "{\"entity\":");
        if (writer->numbers) {
            put_entity(writer, (scn_id)value->integer);
        } else {
            sdb_put_unsigned(out, (uint64_t)value->integer);
        }
        break;
    default:
        sdb_put(out, value->kind == SCN_KIND_INT ? "{\"i64\":" : "{\"u64\":");
        put_wide(out, value->integer, value->kind == SCN_KIND_INT);
    }
    sdb_put(out, "}");
}

static void put_leaf(void *context, const scn_value *value) {
    const sdb_field_writer *writer = context;
    if (value->kind == SCN_KIND_NULL) {
        sdb_put(writer->out, "null");
    } else if (value->kind == SCN_KIND_BOOL) {
        sdb_put(writer->out, value->integer ? "true" : "false");
    } else if (value->kind == SCN_KIND_STRING) {
        sdb_text_quote(writer->out, value->data, value->size);
    } else if (value->kind == SCN_KIND_INT && is_safe(value->integer)) {
        put_signed(writer->out, value->integer);
    } else {
        put_wrapped(writer, value);
    }
}

static void put_any(sdb_field_writer writer, const scn_value *value) {
    static const sdb_notation notation = {{"[", NULL, ",", "]", "[]"},
                                          {"{\"map\":{", ":", ",", "}}", "{\"map\":{}}"},
                                          {"{\"map\":[", ",", ",", "]}", NULL}};
    sdb_value_write(value, &notation, &(scn_value_writer){put_punctuation, put_leaf, &writer});
}

void sdb_put_value(sdb_buffer *out, const scn_value *value) {
    put_any((sdb_field_writer){.out = out}, value);
}

/* ---- Values of a type. They come straight from the bytes: converting an f32 can change a NaN.
 * ---- */

static void put_part(const sdb_field_writer *writer, const sdb_codec *codec, sdb_part part);

static void put_parts(const sdb_field_writer *writer, const sdb_codec *codec, sdb_part whole) {
    const sdb_datatype *type = whole.type;
    bool has_named_keys =
        type->key && (sdb_is_text(type->key->kind) || type->key->kind == SCN_ENUM);
    bool is_object = has_named_keys || type->kind == SCN_STRUCT, in_pairs = type->key && !is_object;
    sdb_put(writer->out, is_object ? "{" : "[");
    sdb_part_reader parts = sdb_parts_of(whole);
    for (sdb_part part; sdb_parts_next(&parts, &part);) {
        bool follows_key = type->key && parts.count % 2 == 0;
        if (type->kind == SCN_STRUCT) {
            sdb_put_key(writer->out, type->fields[parts.count - 1].name);
        } else if (follows_key && is_object) {
            sdb_put(writer->out, ":");
        } else {
            sdb_put_separator(writer->out);
        }
        if (in_pairs && !follows_key) sdb_put(writer->out, "[");
        put_part(writer, codec, part);
        if (in_pairs && follows_key) sdb_put(writer->out, "]");
    }
    sdb_put(writer->out, is_object ? "}" : "]");
}

static void put_part(const sdb_field_writer *writer, const sdb_codec *codec, sdb_part part) {
    sdb_buffer *out = writer->out;
    const void *bytes = part.stored.data;
    scn_type kind = part.type->kind;
    sdb_part_reader parts = sdb_parts_of(part);
    scn_value value;
    switch (kind) {
    case SCN_I64:
    case SCN_U64: put_wide(out, LOAD(int64_t, bytes), kind == SCN_I64); break;
    case SCN_F32: put_f32(out, bytes); break;
    case SCN_F64: put_f64(out, bytes); break;
    case SCN_ENTITY: put_entity(writer, LOAD(scn_id, bytes)); break;
    case SCN_BYTES: put_hex(out, bytes, part.stored.size); break;
    case SCN_STRING: sdb_text_quote(out, bytes, part.stored.size); break;
    case SCN_ARRAY:
    case SCN_MAP:
    case SCN_STRUCT: put_parts(writer, codec, part); break;
    case SCN_OPTIONAL:
        if (sdb_parts_next(&parts, &part)) {
            put_part(writer, codec, part);
        } else {
            sdb_put(out, "null");
        }
        break;
    default:
        if (sdb_is_vector(kind)) {
            sdb_put_floats(out, bytes, part.type->count);
        } else if (sdb_codec_status(writer->txn, sdb_value_from_part(codec, part, &value)) ==
                   SCN_OK) {
            put_any(*writer, &value);
        }
    }
}

void sdb_put_field(const sdb_field_writer *writer, const sdb_field *field, sdb_bytes stored) {
    sdb_part whole = {field->datatype, stored};
    sdb_codec codec = {"a component", &writer->txn->error, writer->arena, .last_id = UINT64_MAX,
                       .field = field};
    if (field->datatype->holds &&
        sdb_codec_status(writer->txn, sdb_stored_verify(&codec, whole)) != SCN_OK)
        return;
    put_part(writer, &codec, whole);
}

void sdb_put_component(const sdb_field_writer *writer, const sdb_type *type, scn_id id) {
    sdb_put_key(writer->out, type->name);
    sdb_put(writer->out, "{");
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        sdb_bytes stored = sdb_field_stored(writer->txn, type, field, id);
        sdb_put_key(writer->out, field->name);
        sdb_put_field(writer, field, stored);
    }
    sdb_put(writer->out, "}");
}
