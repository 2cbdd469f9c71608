#include "db/schema/codec.h"

#include "storage/support/encoding.h"
#include "storage/support/text.h"

#include <inttypes.h>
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

static scn_status refuse(const sdb_codec *codec, const sdb_field *field, scn_status status,
                         const char *complaint, const char *detail) {
    return sdb_fail(codec->error, status, "%s.%s (%s) %s%s", codec->component, field->name,
                    sdb_field_type_text(field).text, complaint, detail);
}

static scn_status refuse_value(const sdb_codec *codec, const sdb_field *field, scn_status status,
                               const scn_value *value) {
    char text[80];
    scn_value_format(value, text, sizeof text);
    if (field->type == SCN_ENTITY && status == SCN_OUT_OF_RANGE)
        return refuse(codec, field, status, "cannot refer to an entity that never existed: ", text);
    return refuse(codec, field, status, "cannot hold ", text);
}

static scn_status refuse_size(const sdb_codec *codec, const sdb_field *field) {
    return refuse(codec, field, SCN_LIMIT, "is over the limit for one value, ", "64 MiB");
}

static scn_status refuse_null(const sdb_codec *codec, const sdb_field *field) {
    return refuse(codec, field, SCN_MISUSE, "was given a size but no data", "");
}

/* ---- From stored bytes ---- */

static scn_value number_from(scn_type type, const void *stored) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } number = {0};
    size_t size = sdb_type_size(type);
    memcpy(&number, stored, size); /* little-endian, as the file is */
    if (type == SCN_F32) return (scn_value){SCN_KIND_FLOAT32, .real = number.f32};
    if (type == SCN_F64) return (scn_value){SCN_KIND_FLOAT, .real = number.f64};
    if (type == SCN_BOOL) return (scn_value){SCN_KIND_BOOL, number.bits != 0};
    if (type == SCN_ENTITY)
        return (scn_value){number.bits ? SCN_KIND_ENTITY : SCN_KIND_NULL, (int64_t)number.bits};
    if (sdb_is_unsigned(type))
        return (scn_value){number.bits > INT64_MAX ? SCN_KIND_UINT : SCN_KIND_INT,
                           (int64_t)number.bits};
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    return (scn_value){SCN_KIND_INT, (int64_t)((number.bits ^ sign) - sign)};
}

static const void *keep(const sdb_codec *codec, sdb_bytes stored) {
    if (!stored.size) return "";
    return codec->copy ? sdb_arena_copy(codec->arena, stored.data, stored.size) : stored.data;
}

static scn_status element_from(const sdb_codec *codec, scn_type type, sdb_bytes stored,
                               scn_value *out) {
    size_t floats = sdb_type_floats(type);
    if (sdb_is_sized(type)) {
        *out = (scn_value){type == SCN_STRING ? SCN_KIND_STRING : SCN_KIND_BYTES,
                           .data = keep(codec, stored), .size = stored.size};
    } else if (floats) {
        scn_value *parts = sdb_arena_alloc(codec->arena, floats, sizeof *parts);
        for (size_t at = 0; parts && at < floats; at++)
            parts[at] = number_from(SCN_F32, (const char *)stored.data + at * sizeof(float));
        *out = (scn_value){SCN_KIND_LIST, .data = parts, .size = floats};
    } else {
        *out = number_from(type, stored.data);
        return SCN_OK;
    }
    return out->data ? SCN_OK : sdb_no_memory(codec->error);
}

static sdb_bytes next_element(scn_type type, sdb_decoder *elements) {
    return sdb_is_sized(type) ? sdb_decode_sized(elements)
                              : sdb_decode_bytes(elements, sdb_type_size(type));
}

/* Checks the shape of the stored bytes. A single value counts as one element. */
static scn_status count_elements(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                 size_t *out_count) {
    bool whole = true;
    if (!sdb_is_sized(field->type)) {
        *out_count = stored.size / sdb_type_size(field->type);
        whole = stored.size % sdb_type_size(field->type) == 0;
    } else if (field->count) {
        sdb_decoder elements = sdb_decoder_of(stored);
        for (*out_count = 0; elements.left; ++*out_count) sdb_decode_sized(&elements);
        whole = !elements.failed;
    } else {
        *out_count = 1;
    }
    if (whole && (field->count == SCN_LIST || *out_count == (field->count ? field->count : 1)))
        return SCN_OK;
    return refuse(codec, field, SCN_DAMAGED, "has a malformed value", "");
}

scn_status sdb_value_from_stored(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                 scn_value *out_value) {
    size_t count = 1;
    if (field->count || !field->size || stored.size != field->size)
        SDB_TRY(count_elements(codec, field, stored, &count));
    if (!field->count) return element_from(codec, field->type, stored, out_value);
    scn_value *items = sdb_arena_alloc(codec->arena, count, sizeof *items);
    if (!items) return sdb_no_memory(codec->error);
    sdb_decoder elements = sdb_decoder_of(stored);
    for (size_t at = 0; at < count; at++)
        SDB_TRY(element_from(codec, field->type, next_element(field->type, &elements), &items[at]));
    *out_value = (scn_value){SCN_KIND_LIST, .data = items, .size = count};
    return SCN_OK;
}

/* A byte other than 0 or 1 is not a bool to C. */
static void normalise_bools(uint8_t *bools, size_t count) {
    for (size_t at = 0; at < count; at++) bools[at] = bools[at] != 0;
}

static scn_status slices_from(const sdb_codec *codec, sdb_bytes stored, size_t count, void *out) {
    sdb_decoder elements = sdb_decoder_of(stored);
    for (size_t at = 0; at < count; at++) {
        sdb_bytes element = sdb_decode_sized(&elements);
        scn_slice slice = {keep(codec, element), element.size};
        if (!slice.data) return sdb_no_memory(codec->error);
        memcpy((char *)out + at * sizeof slice, &slice, sizeof slice);
    }
    return SCN_OK;
}

scn_status sdb_member_from_stored(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                  void *out_member) {
    size_t count;
    SDB_TRY(count_elements(codec, field, stored, &count));
    bool sized = sdb_is_sized(field->type);
    if (sdb_is_plain(field)) {
        memcpy(out_member, stored.data, stored.size);
        if (field->type == SCN_BOOL) normalise_bools(out_member, count);
        return SCN_OK;
    }
    if (field->count && field->count != SCN_LIST)
        return slices_from(codec, stored, count, out_member);
    scn_slice slice = {NULL, field->count ? count : stored.size};
    if (field->count && sized) {
        void *slices = sdb_arena_alloc(codec->arena, count, sizeof slice);
        if (slices) SDB_TRY(slices_from(codec, stored, count, slices));
        slice.data = slices;
    } else if (field->type == SCN_BOOL || (!sized && !count)) {
        void *copy = sdb_arena_copy(codec->arena, stored.data, stored.size);
        if (copy) normalise_bools(copy, count);
        slice.data = copy;
    } else {
        slice.data = keep(codec, stored);
    }
    memcpy(out_member, &slice, sizeof slice);
    return slice.data ? SCN_OK : sdb_no_memory(codec->error);
}

/* ---- To stored bytes ---- */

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

static scn_status append_fixed(const sdb_codec *codec, scn_type type, const scn_value *value,
                               sdb_buffer *out) {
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
        return id <= codec->last_id ? SCN_OK : SCN_OUT_OF_RANGE;
    }
    if (value->kind != SCN_KIND_LIST || value->size != sdb_type_floats(type) || !value->data)
        return SCN_WRONG_TYPE;
    for (size_t at = 0; at < value->size; at++)
        SDB_TRY(append_float(SCN_F32, (const scn_value *)value->data + at, out));
    return SCN_OK;
}

static scn_status append_sized(const sdb_codec *codec, const sdb_field *field, sdb_bytes bytes,
                               sdb_buffer *out) {
    if (bytes.size > SCN_MAX_VALUE_SIZE) return refuse_size(codec, field);
    if (bytes.size && !bytes.data) return refuse_null(codec, field);
    if (field->type == SCN_STRING && !sdb_utf8_is_valid(bytes.data, bytes.size))
        return refuse(codec, field, SCN_INVALID, "cannot hold text that is not UTF-8", "");
    if (field->count) sdb_varint_append(out, bytes.size);
    sdb_buffer_append(out, bytes.data, bytes.size);
    return SCN_OK;
}

static scn_status append_element(const sdb_codec *codec, const sdb_field *field,
                                 const scn_value *value, sdb_buffer *out) {
    scn_status status = SCN_WRONG_TYPE;
    if (!sdb_is_sized(field->type)) {
        status = append_fixed(codec, field->type, value, out);
    } else if (value->kind == SCN_KIND_STRING ||
               (value->kind == SCN_KIND_BYTES && field->type == SCN_BYTES)) {
        return append_sized(codec, field, (sdb_bytes){value->data, value->size}, out);
    }
    return status == SCN_OK ? SCN_OK : refuse_value(codec, field, status, value);
}

static scn_status check_appended(const sdb_codec *codec, const sdb_field *field,
                                 const sdb_buffer *out, size_t start) {
    if (out->failed) return sdb_no_memory(codec->error);
    return out->size - start > SCN_MAX_VALUE_SIZE ? refuse_size(codec, field) : SCN_OK;
}

scn_status sdb_value_to_stored(const sdb_codec *codec, const sdb_field *field,
                               const scn_value *value, sdb_buffer *out) {
    const scn_value *items = field->count ? value->data : value;
    size_t count = field->count ? value->size : 1, start = out->size;
    if (field->count &&
        (value->kind != SCN_KIND_LIST || (field->count != SCN_LIST && count != field->count)))
        return refuse_value(codec, field, SCN_WRONG_TYPE, value);
    if (count && !items) return refuse_null(codec, field);
    for (size_t at = 0; at < count; at++) {
        SDB_TRY(append_element(codec, field, &items[at], out));
        SDB_TRY(check_appended(codec, field, out, start));
    }
    return SCN_OK;
}

static scn_status check_entities(const sdb_codec *codec, const sdb_field *field, scn_slice ids) {
    for (size_t at = 0; at < ids.count; at++) {
        scn_value id = number_from(SCN_ENTITY, (const char *)ids.data + at * sizeof(scn_id));
        if ((scn_id)id.integer > codec->last_id)
            return refuse_value(codec, field, SCN_OUT_OF_RANGE, &id);
    }
    return SCN_OK;
}

scn_status sdb_member_to_stored(const sdb_codec *codec, const sdb_field *field, const void *member,
                                sdb_buffer *out) {
    scn_slice elements = {member, field->count ? field->count : 1};
    if (field->count == SCN_LIST) memcpy(&elements, member, sizeof elements);
    if (elements.count && !elements.data) return refuse_null(codec, field);
    size_t size = sdb_type_size(field->type), start = out->size;
    if (sdb_is_sized(field->type)) {
        for (size_t at = 0; at < elements.count; at++) {
            scn_slice slice;
            memcpy(&slice, (const char *)elements.data + at * size, sizeof slice);
            SDB_TRY(append_sized(codec, field, (sdb_bytes){slice.data, slice.count}, out));
            SDB_TRY(check_appended(codec, field, out, start));
        }
        return SCN_OK;
    }
    if (elements.count > SCN_MAX_VALUE_SIZE / size) return refuse_size(codec, field);
    if (field->type == SCN_ENTITY) SDB_TRY(check_entities(codec, field, elements));
    sdb_buffer_append(out, elements.data, elements.count * size);
    if (field->type == SCN_BOOL && out->size > start)
        normalise_bools((uint8_t *)out->data + start, elements.count);
    return check_appended(codec, field, out, start);
}

scn_status sdb_stored_convert(const sdb_codec *codec, const sdb_field *from, sdb_bytes stored,
                              const sdb_field *to, sdb_buffer *out) {
    size_t count, start = out->size;
    SDB_TRY(count_elements(codec, from, stored, &count));
    if (from->type == to->type) sdb_buffer_append(out, stored.data, stored.size);
    /* Only numbers differ between fields that match. */
    for (size_t at = 0; from->type != to->type && at < count; at++) {
        scn_value number =
            number_from(from->type, (const char *)stored.data + at * sdb_type_size(from->type));
        SDB_TRY(append_element(codec, to, &number, out));
    }
    return check_appended(codec, to, out, start);
}

void sdb_stored_zero(const sdb_field *field, sdb_buffer *out) {
    static const float zeros[16], identity_rotation[4] = {0, 0, 0, 1};
    bool sized = sdb_is_sized(field->type);
    size_t count = field->count == SCN_LIST ? 0 : field->count ? field->count : !sized;
    for (size_t at = 0; at < count; at++)
        sdb_buffer_append(out, field->type == SCN_QUAT ? identity_rotation : zeros,
                          sized ? 1 : sdb_type_size(field->type));
}
