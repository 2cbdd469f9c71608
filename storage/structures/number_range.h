/* Stored numbers as keys that sort as the numbers do, and a column's rows tested by them. */
#ifndef SDB_NUMBER_RANGE_H
#define SDB_NUMBER_RANGE_H

#include "storage/structures/column.h"

typedef struct sdb_number_coding {
    size_t size;        /* 1, 2, 4 or 8 bytes, as is a key */
    uint64_t sign;      /* flipped in every key */
    uint64_t magnitude; /* flipped too in the key of a negative float */
    uint64_t least;     /* lower keys stand for null; 0 unless the size is 8 */
} sdb_number_coding;

static inline uint64_t sdb_number_key(const sdb_number_coding *coding, uint64_t bits) {
    return bits ^ coding->sign ^ (bits & coding->sign ? coding->magnitude : 0);
}

/* The keys from `low` to low + span or, with `outside`, all others. Null is in no range. */
typedef struct sdb_number_range {
    sdb_number_coding coding;
    uint64_t low, span;
    bool outside;
} sdb_number_range;

/* A range for the number at `offset` in each row. */
typedef struct sdb_column_range {
    sdb_column column;
    size_t offset;
    sdb_number_range range;
} sdb_column_range;

/* Keeps the ids whose number is in the range. There are some, and all must have a row; a missing
 * one is damage. `room` holds eight bytes for each id of a chunk. The second is what the first does
 * without AVX2, and is declared so that a test runs it. */
void sdb_column_keep_range(sdb_store *store, const sdb_column_range *test, void *room,
                           sdb_chunk *chunk);
void sdb_column_keep_range_portably(sdb_store *store, const sdb_column_range *test, void *room,
                                    sdb_chunk *chunk);

#endif
