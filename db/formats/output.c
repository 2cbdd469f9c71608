#include "db/formats/output.h"

#include "db/components/component.h"
#include "storage/support/number.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>

size_t sdb_format_unsigned(uint64_t number, char out[SDB_INTEGER_TEXT_SIZE]) {
    size_t size = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) size++;
    out[size] = '\0';
    for (size_t at = size; at; number /= 10) out[--at] = (char)('0' + number % 10);
    return size;
}

size_t sdb_format_signed(int64_t number, char out[SDB_INTEGER_TEXT_SIZE]) {
    if (number >= 0) return sdb_format_unsigned((uint64_t)number, out);
    size_t size = sdb_format_unsigned(0 - (uint64_t)number, out);
    memmove(out + 1, out, size + 1);
    out[0] = '-';
    return size + 1;
}

void sdb_put_unsigned(sdb_buffer *out, uint64_t number) {
    char text[SDB_INTEGER_TEXT_SIZE];
    sdb_buffer_append(out, text, sdb_format_unsigned(number, text));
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

/* Bytes are plain strings where a field's type tells them from text. */
static void put_any(sdb_buffer *out, const scn_value *value, bool is_typed) {
    bool is_safe = value->integer >= -SDB_SAFE_INTEGER && value->integer <= SDB_SAFE_INTEGER;
    switch (value->kind) {
    case SCN_KIND_NULL: sdb_put(out, "null"); return;
    case SCN_KIND_BOOL: sdb_put(out, value->integer ? "true" : "false"); return;
    case SCN_KIND_STRING: sdb_text_quote(out, value->data, value->size); return;
    case SCN_KIND_LIST:
        sdb_put(out, "[");
        for (size_t at = 0; at < value->size; at++) {
            sdb_put_separator(out);
            put_any(out, (const scn_value *)value->data + at, is_typed);
        }
        sdb_put(out, "]");
        return;
    case SCN_KIND_INT:
        if (!is_safe) sdb_put(out, "{\"i64\":");
        is_safe ? put_signed(out, value->integer) : put_wide(out, value->integer, true);
        if (is_safe) return;
        break;
    case SCN_KIND_BYTES:
        if (!is_typed) sdb_put(out, "{\"bytes\":");
        put_hex(out, value->data, value->size);
        if (is_typed) return;
        break;
    case SCN_KIND_UINT:
        sdb_put(out, "{\"u64\":");
        put_wide(out, value->integer, false);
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
        sdb_put_unsigned(out, (uint64_t)value->integer);
        break;
    }
    sdb_put(out, "}");
}

void sdb_put_value(sdb_buffer *out, const scn_value *value) { put_any(out, value, false); }

static void put_entity(const sdb_field_writer *writer, scn_id id) {
    const uint64_t *number = !id ? NULL : writer->numbers ? sdb_map_find(writer->numbers, id) : &id;
    number ? sdb_put_unsigned(writer->out, *number) : sdb_put(writer->out, "null");
}

static void put_element(const sdb_field_writer *writer, scn_type type, const void *bytes) {
    sdb_buffer *out = writer->out;
    switch (type) {
    case SCN_BOOL: sdb_put(out, LOAD(uint8_t, bytes) ? "true" : "false"); break;
    case SCN_I8: put_signed(out, LOAD(int8_t, bytes)); break;
    case SCN_I16: put_signed(out, LOAD(int16_t, bytes)); break;
    case SCN_I32: put_signed(out, LOAD(int32_t, bytes)); break;
    case SCN_U8: put_signed(out, LOAD(uint8_t, bytes)); break;
    case SCN_U16: put_signed(out, LOAD(uint16_t, bytes)); break;
    case SCN_U32: put_signed(out, LOAD(uint32_t, bytes)); break;
    case SCN_I64:
    case SCN_U64: put_wide(out, LOAD(int64_t, bytes), type == SCN_I64); break;
    case SCN_F32: put_f32(out, bytes); break;
    case SCN_F64: put_f64(out, bytes); break;
    case SCN_ENTITY: put_entity(writer, LOAD(scn_id, bytes)); break;
    default: sdb_put_floats(out, bytes, sdb_type_floats(type));
    }
}

/* Numbers come straight from the stored bytes, since converting an f32 can change a NaN. */
void sdb_put_field(const sdb_field_writer *writer, const sdb_field *field, sdb_bytes stored) {
    if (sdb_is_sized(field->type)) {
        scn_value value = sdb_field_decode(writer->txn, field, stored, writer->arena);
        put_any(writer->out, &value, true);
    } else if (!field->count) {
        put_element(writer, field->type, stored.data);
    } else {
        size_t size = sdb_type_size(field->type);
        sdb_put(writer->out, "[");
        for (size_t at = 0; at + size <= stored.size; at += size) {
            sdb_put_separator(writer->out);
            put_element(writer, field->type, (const char *)stored.data + at);
        }
        sdb_put(writer->out, "]");
    }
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
