/* A value as a changeset holds it: it tells its own kinds and names, so it needs no schema. Equal
 * values have equal bytes, and no bytes stand for no value. See "Changesets" in docs/format.md.
 *
 * Only sdb_packed_is_valid checks anything. The rest take bytes that have passed it or that
 * sdb_value_pack wrote. */
#ifndef SDB_PACKED_H
#define SDB_PACKED_H

#include "db/core/value.h"
#include "db/schema/datatype.h"
#include "storage/support/encoding.h"

#include <string.h>

void sdb_value_pack(const scn_value *value, sdb_buffer *out);

/* Appends all of a leaf, or what comes before the children of a list, map or struct. */
void sdb_head_pack(scn_value head, sdb_buffer *out);

static inline bool sdb_is_numbers(const sdb_datatype *type) {
    return sdb_is_integer(type->kind) || sdb_is_float(type->kind) || sdb_is_vector(type->kind);
}

/* Packs such a type straight from its stored bytes, and gives the size. A matrix is the longest. */
enum { SDB_LONGEST_NUMBERS = 2 + 16 * (1 + sizeof(float)) };
size_t sdb_number_pack(const sdb_datatype *type, const uint8_t *stored, uint8_t *out);

static inline size_t sdb_numbers_pack(const sdb_datatype *type, const uint8_t *stored,
                                      uint8_t *out) {
    if (!sdb_is_vector(type->kind)) return sdb_number_pack(type, stored, out);
    uint8_t *next = out;
    size_t count = type->count;
    *next++ = SCN_KIND_LIST;
    *next++ = (uint8_t)count;
    for (size_t at = 0; at < count; at++, next += 1 + sizeof(float)) {
        *next = SCN_KIND_FLOAT32;
        memcpy(next + 1, stored + at * sizeof(float), sizeof(float));
    }
    return (size_t)(next - out);
}

/* Reads a head back. Text is borrowed, and `data` is NULL for a value that nests. */
scn_value sdb_head_unpack(sdb_decoder *in);

/* Of no value it is null. */
scn_value sdb_packed_head(sdb_bytes packed);

/* The whole value, with a NUL after each text. False when out of memory. */
bool sdb_value_unpack(sdb_bytes packed, sdb_arena *arena, scn_value *out_value);

bool sdb_packed_is_valid(sdb_bytes packed);

/* ---- Matching the parts of several versions of a value ---- */

enum { SDB_MOST_VERSIONS = 3 };

/* Appends the elements of a list, or the keys and values of a map or a struct in turn. */
typedef SDB_ARRAY(sdb_bytes) sdb_packed_parts;
void sdb_packed_split(sdb_bytes packed, sdb_packed_parts *out);

/* One key, and what each version has under it. */
typedef struct sdb_keyed_row {
    sdb_bytes key;
    sdb_bytes values[SDB_MOST_VERSIONS];
    size_t rank; /* by the first version that has the key, and its place there */
} sdb_keyed_row;

typedef SDB_ARRAY(sdb_keyed_row) sdb_keyed_rows;

/* Fills empty `out` by rank. False unless the versions are all maps or all structs, where they have
 * a value, and none has a key twice. */
bool sdb_packed_align(const sdb_bytes *versions, size_t count, sdb_keyed_rows *out);

/* What is left of two lists without what both begin and end with: from `first` to each end. */
typedef struct sdb_hunk {
    size_t first, old_end, new_end;
} sdb_hunk;

sdb_hunk sdb_hunk_between(const sdb_packed_parts *old, const sdb_packed_parts *now);

/* Appends the step to a part of a map or struct, as a statement would spell it. */
void sdb_packed_step_append(sdb_buffer *path, scn_kind container, sdb_bytes key);

#endif
