/* A column: a row of fixed width for some of the ids. A record holds a run of neighbouring ids, as
 * a presence bitmap and the rows that are present, packed.
 *
 * Overwriting a few rows does not rewrite their run. They go into its patch, a small record of the
 * same form that readers lay over it, until the patch fills or the run changes anyway. */
#ifndef SDB_COLUMN_H
#define SDB_COLUMN_H

#include "storage/structures/store.h"
#include "storage/support/idset.h"

enum { SDB_RUN_WORDS = 8, SDB_MAX_RUN = 64 * SDB_RUN_WORDS };

/* In bytes, of a run that has more than one row. */
enum { SDB_LARGEST_RUN_SIZE = 4 * 4096 };

/* How many rows fill that many 4 KiB pages, after LMDB's header, the checksum and the bitmap. */
#define SDB_RUN_IN_PAGES(pages, width) ((uint32_t)(((pages)*4096 - 16 - 8 - 64) / (width)))

typedef struct sdb_column {
    uint64_t number;
    uint32_t width; /* bytes in a row; not 0 */
    uint32_t run;   /* ids in a record; follows from the width */
} sdb_column;

sdb_column sdb_column_make(uint64_t number, uint32_t width);

/* The record of an id's run. Its patch comes right after it. */
static inline sdb_key sdb_column_key(sdb_column column, uint64_t id) {
    return sdb_key_make(SDB_TABLE_COLUMN, column.number, id / column.run * 2);
}

static inline sdb_key sdb_column_patch_key(sdb_key run) {
    return (sdb_key){run.space, run.index + 1};
}

typedef struct sdb_packed_rows {
    const uint64_t *present; /* SDB_RUN_WORDS words */
    const uint8_t *rows;     /* 8-aligned */
    uint32_t count;
} sdb_packed_rows;

bool sdb_column_may_have_patch(sdb_column column, const sdb_packed_rows *base);

/* One run's rows, for reading many neighbours with one lookup. */
typedef struct sdb_run {
    uint64_t first; /* the id that slot 0 stands for */
    sdb_packed_rows base, patch;
} sdb_run;

/* The run that covers `id`, which may be empty. */
sdb_run sdb_column_run(sdb_store *store, sdb_column column, uint64_t id);

/* Asks memory for what sdb_column_run reads of that run. */
void sdb_column_prefetch(sdb_store *store, sdb_column column, uint64_t id);

/* How many rows come before a slot. */
static inline uint32_t sdb_rows_before(const uint64_t *present, uint32_t slot) {
    uint32_t rank = sdb_count_bits(present[slot / 64] & (sdb_bit(slot) - 1));
    for (uint32_t word = 0; word < slot / 64; word++) rank += sdb_count_bits(present[word]);
    return rank;
}

static inline const void *sdb_packed_row(const sdb_packed_rows *packed, sdb_column column,
                                         uint32_t slot) {
    if (packed->count == column.run) return packed->rows + (size_t)slot * column.width;
    if (!packed->count || !(packed->present[slot / 64] & sdb_bit(slot))) return NULL;
    return packed->rows + (size_t)sdb_rows_before(packed->present, slot) * column.width;
}

/* The row of an id that the run covers, or NULL. */
static inline const void *sdb_run_row(const sdb_run *run, sdb_column column, uint64_t id) {
    const void *patched = sdb_packed_row(&run->patch, column, (uint32_t)(id - run->first));
    return patched ? patched : sdb_packed_row(&run->base, column, (uint32_t)(id - run->first));
}

/* The same, cutting `*count` to the ids from `id` on whose rows follow it in memory, or that all
 * have none. A stretch ends with its word of slots. */
static inline const void *sdb_run_stretch(const sdb_run *run, sdb_column column, uint64_t id,
                                          size_t *count) {
    uint64_t slot = id - run->first, bit = sdb_bit(slot);
    uint64_t present = run->base.present[slot / 64], patched = run->patch.present[slot / 64];
    uint64_t unlike = (present & bit ? ~present : present) | (patched & bit ? ~patched : patched);
    uint64_t alike = unlike >> slot % 64 ? sdb_lowest_bit(unlike >> slot % 64) : 64 - slot % 64;
    if (alike > column.run - slot) alike = column.run - slot;
    if (alike < *count) *count = (size_t)alike;
    return sdb_run_row(run, column, id);
}

/* For ascending ids that all have rows: the rows of those in the first one's run, and in `*count`
 * how many that is. NULL unless they lie side by side. They are in place unless the run has a
 * patch, and then in `scratch`, which has room for a run. */
const void *sdb_column_view(sdb_store *store, sdb_column column, const uint64_t *ids, size_t *count,
                            void *scratch);

/* The id's row, or NULL. */
const void *sdb_column_get(sdb_store *store, sdb_column column, uint64_t id);

/* Copies `size` bytes at `offset` from the row of each id in `chunk`, `stride` apart in `out`. All
 * of those ids must have a row; a missing one is damage. */
void sdb_column_gather(sdb_store *store, sdb_column column, const sdb_chunk *chunk, size_t offset,
                       size_t size, void *out, size_t stride);

/* Adds or overwrites the packed rows of the ids from `first` to first + count - 1. */
void sdb_column_put(sdb_store *store, sdb_column column, uint64_t first, size_t count,
                    const void *rows);

/* The same for the ids first + n where bit n is set. */
void sdb_column_put_bits(sdb_store *store, sdb_column column, uint64_t first, uint64_t bits,
                         const void *rows);

/* The same for one id. */
void sdb_column_put_one(sdb_store *store, sdb_column column, uint64_t id, const void *row);

/* Overwrites an id's row if it has another. */
typedef enum sdb_replacement { SDB_ROW_ABSENT, SDB_ROW_SAME, SDB_ROW_CHANGED } sdb_replacement;
sdb_replacement sdb_column_replace(sdb_store *store, sdb_column column, uint64_t id,
                                   const void *row);

/* Removes the rows of the ids that have one. */
void sdb_column_remove(sdb_store *store, sdb_column column, sdb_id_word ids);

#endif
