#include "db/schema/stored.h"

#include "db/core/value.h"
#include "storage/support/text.h"

#include <string.h>

/* ---- The codec ---- */

void *sdb_codec_alloc(const sdb_codec *codec, size_t count, size_t size) {
    if (!codec->memory) return sdb_arena_alloc(codec->arena, count, size);
    if (size && count > SIZE_MAX / 2 / size) return NULL;
    size_t total = count * size;
    void *block = codec->memory->allocate(codec->memory->context, total ? total : 1);
    return block ? memset(block, 0, total) : NULL;
}

void *sdb_codec_copy(const sdb_codec *codec, sdb_bytes bytes) {
    if (!codec->memory) return sdb_arena_copy(codec->arena, bytes.data, bytes.size);
    void *copy = sdb_codec_alloc(codec, 1, bytes.size + 1);
    return copy && bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

void sdb_codec_complain(const sdb_codec *codec, scn_status status, const char *format, ...) {
    scn_error *error = codec->error;
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(error, status, format, arguments);
    va_end(arguments);
    if (codec->field) {
        sdb_error_set(error, status, "%s.%s (%s) %s", codec->component, codec->field->name,
                      sdb_datatype_text(codec->field->datatype).text, error->message);
    } else {
        sdb_error_set(error, status, "%s %s", codec->component, error->message);
    }
}

/* ---- Reading ---- */

scn_status sdb_parts_count(const sdb_codec *codec, sdb_part whole, size_t *out_count) {
    const sdb_datatype *type = whole.type;
    sdb_part_reader parts = sdb_parts_of(whole);
    if (type->kind != SCN_STRUCT && !type->key && type->element->size) {
        parts.count = whole.stored.size / type->element->size;
        parts.rest.left = whole.stored.size % type->element->size;
        parts.rest.failed = parts.count > sdb_most_parts(type);
    } else {
        for (sdb_part part; sdb_parts_next(&parts, &part);) {
        }
    }
    *out_count = parts.count;
    return sdb_parts_are_whole(&parts) ? SCN_OK : sdb_refuse_malformed(codec);
}

scn_value sdb_number_from_stored(const sdb_datatype *type, const void *stored) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } number = {0};
    memcpy(&number, stored, type->size); /* little-endian, as the file is */
    if (type->kind == SCN_F32) return (scn_value){SCN_KIND_FLOAT32, .real = number.f32};
    if (type->kind == SCN_F64) return (scn_value){SCN_KIND_FLOAT, .real = number.f64};
    if (type->kind == SCN_BOOL) return (scn_value){SCN_KIND_BOOL, number.bits != 0};
    if (type->kind == SCN_ENTITY)
        return (scn_value){number.bits ? SCN_KIND_ENTITY : SCN_KIND_NULL, (int64_t)number.bits};
    if (sdb_is_unsigned(type->kind))
        return (scn_value){number.bits > INT64_MAX ? SCN_KIND_UINT : SCN_KIND_INT,
                           (int64_t)number.bits};
    uint64_t sign = (uint64_t)1 << (8 * type->size - 1);
    return (scn_value){SCN_KIND_INT, (int64_t)((number.bits ^ sign) - sign)};
}

sdb_bytes sdb_chars_text(sdb_bytes chars) {
    const char *end = memchr(chars.data, 0, chars.size);
    return (sdb_bytes){chars.data, end ? (size_t)(end - (const char *)chars.data) : chars.size - 1};
}

/* ---- Writing ---- */

void sdb_part_end_large(sdb_buffer *out, size_t start) {
    uint8_t header[SDB_LONGEST_VARINT];
    size_t size = out->size - start, length = sdb_varint_write(header, size);
    if (!sdb_buffer_extend(out, length - 1)) return;
    uint8_t *first = (uint8_t *)out->data + start - 1;
    memmove(first + length, first + 1, size);
    memcpy(first, header, length);
}

void sdb_part_append(sdb_part part, sdb_buffer *out) {
    if (!part.type->size) sdb_varint_append(out, part.stored.size);
    sdb_buffer_append(out, part.stored.data, part.stored.size);
}

scn_status sdb_check_appended(const sdb_codec *codec, const sdb_buffer *out, size_t start) {
    if (out->failed) return sdb_no_memory(codec->error);
    return out->size - start > SCN_MAX_VALUE_SIZE ? sdb_refuse_too_large(codec) : SCN_OK;
}

scn_status sdb_part_append_default(const sdb_field *field, sdb_buffer *out) {
    if (!field->initial.data) return SDB_DEFAULT_PENDING;
    sdb_part_append((sdb_part){field->datatype, field->initial}, out);
    return SCN_OK;
}

scn_status sdb_stored_zero(const sdb_codec *codec, const sdb_datatype *type, sdb_buffer *out) {
    static const float identity_rotation[4] = {0, 0, 0, 1};
    size_t start = out->size;
    if (type->kind == SCN_QUAT) {
        sdb_buffer_append(out, identity_rotation, sizeof identity_rotation);
    } else if (type->kind == SCN_ENUM) {
        sdb_buffer_append(out, &type->fields->number, type->size);
    } else if (type->kind == SCN_STRUCT) {
        for (size_t at = 0; at < type->field_count; at++) {
            SDB_TRY(sdb_part_append_default(&type->fields[at], out));
            SDB_TRY(sdb_check_appended(codec, out, start));
        }
    } else if (type->kind == SCN_ARRAY && !sdb_is_list(type)) {
        for (size_t at = 0; at < type->count; at++) {
            size_t part = sdb_part_begin(type->element, out);
            SDB_TRY(sdb_stored_zero(codec, type->element, out));
            sdb_part_end(type->element, out, part);
            SDB_TRY(sdb_check_appended(codec, out, start));
        }
    } else if (type->size) {
        void *zeros = sdb_buffer_extend(out, type->size);
        if (zeros) memset(zeros, 0, type->size);
    }
    return sdb_check_appended(codec, out, start);
}

/* ---- Values that tell their own kind ---- */

static bool is_real(scn_kind kind) { return kind == SCN_KIND_FLOAT || kind == SCN_KIND_FLOAT32; }
static bool has_bytes(scn_kind kind) { return kind == SCN_KIND_STRING || kind == SCN_KIND_BYTES; }

scn_value sdb_any_read_head(sdb_decoder *in) {
    scn_value value = {(scn_kind)sdb_decode_bounded(in, SCN_KIND_MAP)};
    if (has_bytes(value.kind)) {
        sdb_bytes bytes = sdb_decode_sized(in);
        value.data = bytes.data;
        value.size = bytes.size;
    } else if (sdb_value_nests(&value)) {
        value.size = (size_t)sdb_decode_bounded(in, in->left);
    } else if (value.kind != SCN_KIND_NULL) {
        sdb_bytes number = sdb_decode_bytes(in, 8);
        memcpy(is_real(value.kind) ? (void *)&value.real : &value.integer, number.data,
               number.size);
    }
    return value;
}

scn_status sdb_any_append(const sdb_codec *codec, const scn_value *value, int depth,
                          sdb_buffer *out) {
    scn_kind kind = value->kind == SCN_KIND_STRUCT ? SCN_KIND_MAP : value->kind;
    bool has_data = has_bytes(kind) || sdb_value_nests(value);
    size_t start = out->size;
    if ((unsigned)kind > SCN_KIND_MAP)
        return sdb_codec_refuse(codec, SCN_MISUSE, "was given a value of an unknown kind");
    if (has_data && value->size && !value->data) return sdb_refuse_no_data(codec);
    if (has_data && value->size > SCN_MAX_VALUE_SIZE) return sdb_refuse_too_large(codec);
    if (depth > SCN_MAX_VALUE_DEPTH) return sdb_refuse_too_deep(codec);
    sdb_buffer_append_byte(out, (uint8_t)kind);
    if (has_bytes(kind)) {
        bool trims = kind == SCN_KIND_STRING && codec->trims_strings;
        size_t size = trims ? sdb_utf8_without_cut(value->data, value->size) : value->size;
        sdb_sized_append(out, (sdb_bytes){value->data, size});
    } else if (has_data) {
        sdb_varint_append(out, value->size);
        for (size_t at = 0; at < sdb_value_child_count(value); at++) {
            SDB_TRY(sdb_any_append(codec, (const scn_value *)value->data + at, depth + 1, out));
            SDB_TRY(sdb_check_appended(codec, out, start));
        }
    } else if (kind != SCN_KIND_NULL) {
        int64_t integer = kind == SCN_KIND_BOOL ? value->integer != 0 : value->integer;
        sdb_buffer_append(out, is_real(kind) ? (const void *)&value->real : &integer, 8);
    }
    return SCN_OK;
}

/* `children_left` bounds what all the lists of a value may claim, since each child takes a byte. */
static scn_status read_any(const sdb_codec *codec, sdb_decoder *in, int depth,
                           size_t *children_left, scn_value *out) {
    *out = sdb_any_read_head(in);
    size_t count = sdb_value_child_count(out);
    if (in->failed || count > *children_left || depth > SCN_MAX_VALUE_DEPTH)
        return sdb_refuse_malformed(codec);
    if (has_bytes(out->kind)) {
        out->data = sdb_codec_keep(codec, (sdb_bytes){out->data, out->size});
        return out->data ? SCN_OK : sdb_no_memory(codec->error);
    }
    if (!sdb_value_nests(out)) return SCN_OK;
    *children_left -= count;
    scn_value *children = sdb_codec_alloc(codec, count, sizeof *children);
    if (!children) return sdb_no_memory(codec->error);
    out->data = children;
    for (size_t at = 0; at < count; at++)
        SDB_TRY(read_any(codec, in, depth + 1, children_left, &children[at]));
    return SCN_OK;
}

scn_status sdb_any_from_stored(const sdb_codec *codec, sdb_bytes stored, int depth,
                               scn_value *out_value) {
    sdb_decoder in = sdb_decoder_of(stored);
    SDB_TRY(read_any(codec, &in, depth, &(size_t){stored.size}, out_value));
    return in.left ? sdb_refuse_malformed(codec) : SCN_OK;
}
