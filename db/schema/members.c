/* Between stored bytes and the members of C structs. A game's thread spends a save here, so the
 * common parts, numbers and strings, are copied without a call. */
#include "db/schema/codec.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

/* Where the value lies in a map's entry, and how far apart the entries or elements are. */
typedef struct spacing {
    size_t value_offset, stride;
} spacing;

static spacing spacing_of(const sdb_datatype *type) {
    const sdb_datatype *key = type->key, *element = type->element;
    if (!key) return (spacing){0, element->c_size};
    size_t offset = sdb_align(key->c_size, element->c_alignment);
    return (spacing){offset, sdb_align(offset + element->c_size, key->c_alignment)};
}

/* Small sizes are the usual ones, and a constant size compiles to moves. */
static inline void copy_bytes(uint8_t *to, const uint8_t *from, size_t size) {
    if (size > 16) {
        memcpy(to, from, size);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else {
        for (size_t at = 0; at < size; at++) to[at] = from[at];
    }
}

/* ---- Reading ---- */

static scn_status unpack(const sdb_codec *codec, sdb_part part, int depth, uint8_t *out);

static bool is_copied_as_it_is(const sdb_datatype *type) {
    return type->verbatim && !(type->holds & SDB_HOLDS_RESTRICTED);
}

static inline scn_status unpack_bytes(const sdb_codec *codec, sdb_bytes stored, uint8_t *out) {
    scn_slice slice = {sdb_codec_keep(codec, stored), stored.size};
    memcpy(out, &slice, sizeof slice);
    return slice.data ? SCN_OK : sdb_no_memory(codec->error);
}

static inline scn_status unpack_next(const sdb_codec *codec, const sdb_datatype *type,
                                     sdb_decoder *in, int depth, uint8_t *out) {
    sdb_bytes stored = sdb_part_read(type, in);
    if (in->failed) return sdb_refuse_malformed(codec);
    if (sdb_is_sized(type->kind)) return unpack_bytes(codec, stored, out);
    if (!is_copied_as_it_is(type)) return unpack(codec, (sdb_part){type, stored}, depth, out);
    copy_bytes(out, stored.data, stored.size);
    return SCN_OK;
}

static scn_status unpack_struct(const sdb_codec *codec, sdb_part whole, int depth, uint8_t *out) {
    sdb_decoder in = sdb_decoder_of(whole.stored);
    const sdb_field *field = whole.type->fields, *end = field + whole.type->field_count;
    for (; field < end; field++)
        SDB_TRY(unpack_next(codec, field->datatype, &in, depth + 1, out + field->c_offset));
    return in.left ? sdb_refuse_malformed(codec) : SCN_OK;
}

static scn_status unpack_elements(const sdb_codec *codec, sdb_part whole, int depth, uint8_t *out) {
    const sdb_datatype *type = whole.type;
    spacing places = spacing_of(type);
    for (sdb_decoder in = sdb_decoder_of(whole.stored); in.left; out += places.stride) {
        if (type->key) SDB_TRY(unpack_next(codec, type->key, &in, depth + 1, out));
        SDB_TRY(unpack_next(codec, type->element, &in, depth + 1, out + places.value_offset));
    }
    return SCN_OK;
}

static scn_status unpack_collection(const sdb_codec *codec, sdb_part whole, int depth,
                                    uint8_t *out) {
    const sdb_datatype *type = whole.type;
    scn_slice slice = {NULL};
    SDB_TRY(sdb_parts_count(codec, whole, &slice.count));
    if (type->kind == SCN_ARRAY && !sdb_is_list(type))
        return unpack_elements(codec, whole, depth, out);
    if (type->key) slice.count /= 2;
    if (slice.count && !type->key && is_copied_as_it_is(type->element)) {
        bool is_aligned = !((uintptr_t)whole.stored.data & (type->element->c_alignment - 1));
        slice.data =
            is_aligned && !codec->copy ? whole.stored.data : sdb_codec_copy(codec, whole.stored);
        if (!slice.data) return sdb_no_memory(codec->error);
    } else if (slice.count || type->kind != SCN_OPTIONAL) {
        uint8_t *elements = sdb_codec_alloc(codec, slice.count, spacing_of(type).stride);
        if (!elements) return sdb_no_memory(codec->error);
        SDB_TRY(unpack_elements(codec, whole, depth, elements));
        slice.data = elements;
    }
    memcpy(out, &slice, type->c_size); /* an optional is just the pointer */
    return SCN_OK;
}

static scn_status unpack_enum(const sdb_codec *codec, sdb_part part, uint8_t *out) {
    const sdb_datatype *type = part.type;
    int64_t number = sdb_number_from_stored(type, part.stored.data).integer;
    if (!sdb_enumerator_of(type, number)) {
        if (!codec->open_enums) return sdb_refuse_malformed(codec);
        if (type->c_size < sizeof(int32_t) && number >> (8 * type->c_size - type->c_signed))
            return sdb_codec_refuse(codec, SCN_OUT_OF_RANGE,
                                    "holds a member that the program's %s has no room for",
                                    type->name);
    }
    memcpy(out, &number, type->c_size);
    return SCN_OK;
}

static scn_status unpack(const sdb_codec *codec, sdb_part part, int depth, uint8_t *out) {
    scn_value value = {SCN_KIND_NULL};
    if (sdb_is_too_deep(part.type, depth)) return sdb_refuse_malformed(codec);
    switch (part.type->kind) {
    case SCN_STRUCT: return unpack_struct(codec, part, depth, out);
    case SCN_ARRAY:
    case SCN_MAP:
    case SCN_OPTIONAL: return unpack_collection(codec, part, depth, out);
    case SCN_ENUM: return unpack_enum(codec, part, out);
    case SCN_STRING:
    case SCN_BYTES: return unpack_bytes(codec, part.stored, out);
    case SCN_BOOL: *out = *(const uint8_t *)part.stored.data != 0; return SCN_OK;
    case SCN_ANY:
        if (part.stored.size) SDB_TRY(sdb_any_from_stored(codec, part.stored, depth, &value));
        memcpy(out, &value, sizeof value);
        return SCN_OK;
    default:
        memcpy(out, part.stored.data, part.stored.size);
        if (part.type->kind == SCN_CHARS) out[part.stored.size - 1] = 0;
        return SCN_OK;
    }
}

scn_status sdb_member_from_stored(const sdb_codec *codec, sdb_part part, void *out_member) {
    if (part.type->size && part.stored.size != part.type->size) return sdb_refuse_malformed(codec);
    if (!is_copied_as_it_is(part.type)) return unpack(codec, part, 0, out_member);
    memcpy(out_member, part.stored.data, part.stored.size);
    return SCN_OK;
}

/* ---- Writing ---- */

static scn_status pack(const sdb_codec *codec, const sdb_datatype *type, const uint8_t *member,
                       int depth, sdb_buffer *out);

/* NULL when out of memory. */
static inline uint8_t *extend(sdb_buffer *out, size_t size) {
    if (size > out->capacity - out->size) return sdb_buffer_extend(out, size);
    out->size += size;
    return (uint8_t *)out->data + out->size - size;
}

static inline scn_status pack_part(const sdb_codec *codec, const sdb_datatype *type,
                                   const uint8_t *member, int depth, sdb_buffer *out) {
    if (type->verbatim) {
        uint8_t *to = extend(out, type->size);
        if (to) copy_bytes(to, member, type->size);
        return SCN_OK;
    }
    if (sdb_is_sized(type->kind)) {
        scn_slice text;
        memcpy(&text, member, sizeof text);
        bool is_simple = text.data && text.count > 0 && text.count < 0x80 &&
                         ((const uint8_t *)text.data)[text.count - 1] < 0x80;
        uint8_t *to = is_simple ? extend(out, text.count + 1) : NULL;
        if (to) {
            *to = (uint8_t)text.count;
            copy_bytes(to + 1, text.data, text.count);
            return SCN_OK;
        }
    }
    size_t start = sdb_part_begin(type, out);
    SDB_TRY(pack(codec, type, member, depth, out));
    sdb_part_end(type, out, start);
    return SCN_OK;
}

static scn_status pack_elements(const sdb_codec *codec, const sdb_datatype *type, scn_slice slice,
                                int depth, sdb_buffer *out) {
    const sdb_datatype *element = type->element;
    if (!slice.count) return SCN_OK;
    if (!slice.data) return sdb_refuse_no_data(codec);
    if (slice.count > SCN_MAX_VALUE_SIZE) return sdb_refuse_too_large(codec);
    if (type->kind == SCN_STRING && codec->trims_strings)
        slice.count = sdb_utf8_without_cut(slice.data, slice.count);
    if (!element || (element->verbatim && !type->key)) {
        uint64_t size = (uint64_t)slice.count * (element ? element->size : 1);
        if (size > SCN_MAX_VALUE_SIZE) return sdb_refuse_too_large(codec);
        sdb_buffer_append(out, slice.data, (size_t)size);
        return SCN_OK;
    }
    spacing places = spacing_of(type);
    const uint8_t *next = slice.data;
    for (size_t at = 0, start = out->size; at < slice.count; at++, next += places.stride) {
        if (type->key) SDB_TRY(pack_part(codec, type->key, next, depth + 1, out));
        SDB_TRY(pack_part(codec, element, next + places.value_offset, depth + 1, out));
        if (out->failed || out->size - start > SCN_MAX_VALUE_SIZE)
            return sdb_check_appended(codec, out, start);
    }
    return SCN_OK;
}

static scn_status pack_enum(const sdb_codec *codec, const sdb_datatype *type, const uint8_t *member,
                            sdb_buffer *out) {
    uint64_t bits = 0, sign = type->c_signed ? (uint64_t)1 << (8 * type->c_size - 1) : 0;
    memcpy(&bits, member, type->c_size);
    int64_t number = (int64_t)((bits ^ sign) - sign);
    if (number < INT32_MIN || number > INT32_MAX)
        return sdb_codec_refuse(codec, SCN_OUT_OF_RANGE,
                                "cannot hold %" PRId64 ", which is no member of %s", number,
                                type->name);
    sdb_buffer_append(out, &number, type->size);
    return SCN_OK;
}

static scn_status pack(const sdb_codec *codec, const sdb_datatype *type, const uint8_t *member,
                       int depth, sdb_buffer *out) {
    scn_slice slice = {member, type->count};
    scn_value value;
    if (sdb_is_too_deep(type, depth)) return sdb_refuse_too_deep(codec);
    switch (type->kind) {
    case SCN_STRUCT:
        for (const sdb_field *field = type->fields, *end = field + type->field_count; field < end;
             field++)
            SDB_TRY(pack_part(codec, field->datatype, member + field->c_offset, depth + 1, out));
        return SCN_OK;
    case SCN_ENUM: return pack_enum(codec, type, member, out);
    case SCN_ANY:
        memcpy(&value, member, sizeof value);
        return value.kind == SCN_KIND_NULL ? SCN_OK : sdb_any_append(codec, &value, depth, out);
    case SCN_OPTIONAL:
        memcpy(&slice.data, member, sizeof slice.data);
        slice.count = slice.data != NULL;
        break;
    default:
        if (type->kind != SCN_ARRAY || sdb_is_list(type)) memcpy(&slice, member, sizeof slice);
    }
    return pack_elements(codec, type, slice, depth, out);
}

scn_status sdb_member_to_stored(const sdb_codec *codec, const sdb_datatype *type,
                                const void *member, sdb_buffer *out) {
    size_t start = out->size;
    if (type->verbatim) {
        sdb_buffer_append(out, member, type->size);
    } else {
        SDB_TRY(pack(codec, type, member, 0, out));
    }
    return sdb_check_appended(codec, out, start);
}
