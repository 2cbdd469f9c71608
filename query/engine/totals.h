/* The running value of an aggregate. */
#ifndef SDB_TOTALS_H
#define SDB_TOTALS_H

#include "query/engine/block.h"

/* A zeroed one has seen nothing. */
typedef struct sdb_total {
    uint64_t count; /* of the values that were not null */
    scn_value value;
} sdb_total;

/* One aggregate of a `find`, and where its totals keep what they point to. */
typedef struct sdb_tally {
    sdb_exec *exec;
    const sdb_expr *call;
    sdb_arena *arena;
} sdb_tally;

void sdb_total_add(const sdb_tally *tally, sdb_total *running, scn_value value);

/* The same as adding the values from `first` up to `end` in turn. There are some. */
void sdb_total_add_block(const sdb_tally *tally, sdb_total *running, const sdb_block *block,
                         size_t first, size_t end);

scn_value sdb_total_result(sdb_exec *exec, const sdb_expr *call, const sdb_total *running);

#endif
