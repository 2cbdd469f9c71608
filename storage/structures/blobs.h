/* A column of values of any size; an id without a value has an empty one. Small values of
 * neighbouring ids share a record, and a large value has its own. If every value of a column is a
 * multiple of 2, 4 or 8 bytes long, each is aligned to that. */
#ifndef SDB_BLOBS_H
#define SDB_BLOBS_H

#include "storage/structures/store.h"
#include "storage/support/idset.h"

enum { SDB_BLOB_RUN = 1024, SDB_MAX_SMALL_BLOB = 256 };

/* Column numbers below this belong to the storage layer. */
enum { SDB_FIRST_USER_COLUMN = 8 };

/* The record of an id's block, and that of its value if it is large. */
static inline sdb_key sdb_blobs_key(uint64_t column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_BLOBS, column, id / SDB_BLOB_RUN);
}

static inline sdb_key sdb_large_blob_key(uint64_t column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_LARGE_BLOB, column, id);
}

sdb_bytes sdb_blobs_get(sdb_store *store, uint64_t column, uint64_t id);

/* The same for a column whose values are aligned, and as long as a multiple of that. */
sdb_bytes sdb_blobs_get_items(sdb_store *store, uint64_t column, uint64_t id, size_t alignment);

/* The same for a column of NUL-terminated text; "" for no value. `out_length` may be NULL. */
const char *sdb_blobs_get_text(sdb_store *store, uint64_t column, uint64_t id, size_t *out_length);

/* The values of the chunk's ids, in order. No `data` is NULL. */
void sdb_blobs_gather(sdb_store *store, uint64_t column, const sdb_chunk *chunk, sdb_bytes *out);

/* Keeps the ids whose value starts with `prefix` and has from `least` to `most` bytes. The prefix
 * is not empty, and no longer than `least`. */
void sdb_blobs_keep_prefix(sdb_store *store, uint64_t column, sdb_bytes prefix, size_t least,
                           size_t most, sdb_chunk *chunk);

/* Replaces `removed` bytes at `offset` in the id's value. `inserted` must not point into the same
 * column. */
void sdb_blobs_splice(sdb_store *store, uint64_t column, uint64_t id, size_t offset, size_t removed,
                      sdb_bytes inserted);

/* Replaces the whole value, with the same rule. True if that changed it. */
bool sdb_blobs_put(sdb_store *store, uint64_t column, uint64_t id, sdb_bytes value);

/* Gives values to `count` ids from `first`, which have none. */
void sdb_blobs_append(sdb_store *store, uint64_t column, uint64_t first, const sdb_bytes *values,
                      size_t count);

/* Empties the values of the ids. */
void sdb_blobs_remove(sdb_store *store, uint64_t column, sdb_id_word ids);

/* Which ids have a value, of the 64 that share a word with `id`. */
uint64_t sdb_blobs_present(sdb_store *store, uint64_t column, uint64_t id);

/* Which of those 64 ids have different values in two stores. */
uint64_t sdb_blobs_differing(sdb_store *a, sdb_store *b, uint64_t column, uint64_t id);

/* Those of the ids that have a value. */
static inline sdb_id_word sdb_blobs_holders(sdb_store *store, uint64_t column, sdb_id_word ids) {
    return sdb_word_within(ids, sdb_blobs_present(store, column, ids.first));
}

/* The same for a chunk, in place. */
void sdb_blobs_keep_present(sdb_store *store, uint64_t column, sdb_chunk *chunk);

#endif
