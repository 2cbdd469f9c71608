/* A value as stored, and the one walk over it.
 *
 * A plain value has a fixed size. A string or bytes value is its bytes. Any other is its parts side
 * by side: elements, a struct's fields, or a map's keys and values in turn. An optional has one
 * part or none. A part that is not plain comes after its size as a varint, so it can be skipped
 * unread. Equal values have equal bytes once they are normalised. */
#ifndef SDB_STORED_H
#define SDB_STORED_H

#include "db/schema/datatype.h"
#include "storage/support/encoding.h"

/* What every function on values needs. */
typedef struct sdb_codec {
    const char *component; /* for messages */
    scn_error *error;
    sdb_arena *arena;         /* for what results point to */
    bool copy;                /* results may not point into the stored bytes */
    scn_id last_id;           /* the highest that an entity field may hold */
    const sdb_field *field;   /* for messages; may be NULL */
    bool open_enums;          /* a number that is no enumerator's passes */
    const scn_memory *memory; /* in place of the arena; may be NULL */
    bool trims_strings;       /* a struct's string loses a last character that was cut */
} sdb_codec;

/* The same codec, whose messages name another field. */
static inline sdb_codec sdb_codec_at(const sdb_codec *codec, const char *owner,
                                     const sdb_field *field) {
    sdb_codec moved = *codec;
    moved.component = owner;
    moved.field = field;
    return moved;
}

/* Zeroed memory, and a copy with a NUL after it. NULL when out of memory. */
void *sdb_codec_alloc(const sdb_codec *codec, size_t count, size_t size);
void *sdb_codec_copy(const sdb_codec *codec, sdb_bytes bytes);

/* The bytes themselves, or a copy if the codec asks for that. */
static inline const void *sdb_codec_keep(const sdb_codec *codec, sdb_bytes stored) {
    if (!stored.size) return "";
    return codec->copy ? sdb_codec_copy(codec, stored) : stored.data;
}

/* The message is the field, its type and the complaint. */
SDB_PRINTF(3)
void sdb_codec_complain(const sdb_codec *codec, scn_status status, const char *format, ...);
#define sdb_codec_refuse(codec, status, ...)                                                       \
    (sdb_codec_complain((codec), (status), __VA_ARGS__), (status))
#define sdb_refuse_malformed(codec) sdb_codec_refuse(codec, SCN_DAMAGED, "has a malformed value")
#define sdb_refuse_no_data(codec)                                                                  \
    sdb_codec_refuse(codec, SCN_MISUSE, "was given a size but no data")
#define sdb_refuse_too_large(codec)                                                                \
    sdb_codec_refuse(codec, SCN_LIMIT, "is over the limit for one value, 64 MiB")
#define sdb_refuse_too_deep(codec)                                                                 \
    sdb_codec_refuse(codec, SCN_LIMIT, "nests past the limit of %d", SCN_MAX_VALUE_DEPTH)

/* `depth` counts the values around this one in its field. */
static inline bool sdb_is_too_deep(const sdb_datatype *type, int depth) {
    return depth + type->depth > SCN_MAX_VALUE_DEPTH;
}

/* ---- Reading parts ---- */

typedef struct sdb_part {
    const sdb_datatype *type;
    sdb_bytes stored;
} sdb_part;

static inline sdb_bytes sdb_part_read(const sdb_datatype *type, sdb_decoder *in) {
    uint64_t size = type->size ? type->size : sdb_decode_varint(in);
    if (size > in->left || in->failed) {
        sdb_decode_fail(in);
        return (sdb_bytes){"", 0};
    }
    in->next += size;
    in->left -= (size_t)size;
    return (sdb_bytes){in->next - size, (size_t)size};
}

/* Goes through an array, list, vector, map, optional or struct:
 *
 *     sdb_part_reader parts = sdb_parts_of(whole);
 *     for (sdb_part part; sdb_parts_next(&parts, &part);) ...
 *     if (!sdb_parts_are_whole(&parts)) ... */
typedef struct sdb_part_reader {
    const sdb_datatype *type;
    sdb_decoder rest;
    size_t count; /* so far */
} sdb_part_reader;

static inline sdb_part_reader sdb_parts_of(sdb_part whole) {
    return (sdb_part_reader){whole.type, sdb_decoder_of(whole.stored), 0};
}

/* How many parts a value of the type has at most. */
static inline size_t sdb_most_parts(const sdb_datatype *type) {
    if (type->kind == SCN_STRUCT) return type->field_count;
    if (type->kind == SCN_OPTIONAL) return 1;
    return type->kind == SCN_MAP || sdb_is_list(type) ? SIZE_MAX : type->count;
}

static inline const sdb_datatype *sdb_part_type(const sdb_datatype *whole, size_t index) {
    if (whole->kind == SCN_STRUCT) return whole->fields[index].datatype;
    return whole->key && index % 2 == 0 ? whole->key : whole->element;
}

static inline bool sdb_parts_next(sdb_part_reader *parts, sdb_part *out) {
    if (!parts->rest.left || parts->count == sdb_most_parts(parts->type)) return false;
    out->type = sdb_part_type(parts->type, parts->count++);
    out->stored = sdb_part_read(out->type, &parts->rest);
    return !parts->rest.failed;
}

/* After the last part: whether there were as many as the type asks for, and nothing else. */
static inline bool sdb_parts_are_whole(const sdb_part_reader *parts) {
    const sdb_datatype *type = parts->type;
    if (parts->rest.failed || parts->rest.left) return false;
    if (type->kind == SCN_MAP) return parts->count % 2 == 0;
    return type->kind == SCN_OPTIONAL || sdb_is_list(type) || parts->count == sdb_most_parts(type);
}

/* SCN_DAMAGED unless the parts are whole. A map's entry is two. */
scn_status sdb_parts_count(const sdb_codec *codec, sdb_part whole, size_t *out_count);

/* A bool, integer, float or entity; or the number of an enumerator. */
scn_value sdb_number_from_stored(const sdb_datatype *type, const void *stored);

/* The text in a char array's bytes. */
sdb_bytes sdb_chars_text(sdb_bytes chars);

/* ---- Writing parts: begin, append the value, end. ---- */

static inline size_t sdb_part_begin(const sdb_datatype *type, sdb_buffer *out) {
    if (type->size) return out->size;
    if (out->size < out->capacity) return ++out->size;
    sdb_buffer_extend(out, 1);
    return out->size;
}

void sdb_part_end_large(sdb_buffer *out, size_t start);

static inline void sdb_part_end(const sdb_datatype *type, sdb_buffer *out, size_t start) {
    if (type->size || out->failed) return;
    if (out->size - start < 0x80) {
        ((uint8_t *)out->data)[start - 1] = (uint8_t)(out->size - start);
    } else {
        sdb_part_end_large(out, start);
    }
}

void sdb_part_append(sdb_part part, sdb_buffer *out);

/* What has been appended from `start` on. */
static inline sdb_bytes sdb_appended(const sdb_buffer *out, size_t start) {
    if (out->failed || out->size == start) return (sdb_bytes){"", 0};
    return (sdb_bytes){(const uint8_t *)out->data + start, out->size - start};
}

/* Refuses that if it is over the limit, or ran out of memory. */
scn_status sdb_check_appended(const sdb_codec *codec, const sdb_buffer *out, size_t start);

/* Defaults may be made of other defaults. What needs one that has not been worked out gives this.
 */
#define SDB_DEFAULT_PENDING SCN_BUSY

/* Appends a struct's field with its default. */
scn_status sdb_part_append_default(const sdb_field *field, sdb_buffer *out);

/* Appends zero, the identity for a rotation, an enum's first enumerator or a struct's defaults. */
scn_status sdb_stored_zero(const sdb_codec *codec, const sdb_datatype *type, sdb_buffer *out);

/* ---- Whole values ---- */

/* It may change the id. Null references are not visited. */
typedef struct sdb_reference_visitor {
    scn_status (*visit)(void *context, scn_id *id);
    void *context;
} sdb_reference_visitor;

/* SCN_DAMAGED for what no write would have stored. */
scn_status sdb_stored_verify(const sdb_codec *codec, sdb_part value);

/* Checks what has been appended from `start` on, and gives it its one stored form: bools become 0
 * or 1, char arrays are trimmed and maps sorted. `resolver`, which may be NULL, sees references
 * first.
 */
scn_status sdb_stored_normalise(const sdb_codec *codec, const sdb_datatype *type, sdb_buffer *out,
                                size_t start, const sdb_reference_visitor *resolver);

/* Visit each reference in a value, also the keys of maps and those in `any`. Remapping keeps the
 * changes, in place. */
scn_status sdb_stored_visit_references(const sdb_codec *codec, sdb_part value,
                                       const sdb_reference_visitor *visitor);
scn_status sdb_stored_remap(const sdb_codec *codec, const sdb_datatype *type, void *stored,
                            size_t size, const sdb_reference_visitor *visitor);

/* A key as sdb_key_order takes it: an enumerator is its number. */
scn_value sdb_key_from_stored(sdb_part key);

/* ---- Values that tell their own kind: `any` and metadata ---- */

/* A kind's byte and what follows it, but for the children of a list or map: `data` is then NULL. */
scn_value sdb_any_read_head(sdb_decoder *in);

/* These take the bytes with the first kind, which a field's null goes without. */
scn_status sdb_any_append(const sdb_codec *codec, const scn_value *value, int depth,
                          sdb_buffer *out);
scn_status sdb_any_from_stored(const sdb_codec *codec, sdb_bytes stored, int depth,
                               scn_value *out_value);

/* sdb_stored_normalise for one that starts at another depth. Says whether it holds a map. */
scn_status sdb_any_normalise(const sdb_codec *codec, sdb_buffer *out, size_t start, int depth,
                             bool *out_has_map);

#endif
