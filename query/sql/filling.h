/* The loop that fills any of the mirror's tables. */
#ifndef SDB_SQL_FILLING_H
#define SDB_SQL_FILLING_H

#include "db/core/txn.h"
#include "query/sql/inserter.h"
#include "storage/support/idset.h"

typedef struct sdb_filling {
    scn_txn *txn;
    sdb_inserter into;
    const char *key; /* the column that holds the entity */
    uint64_t set;    /* the stored set of the entities that may have rows */
    /* Adds the rows of the entities in the chunk, which are all in the set. */
    void (*add_rows)(struct sdb_filling *filling, const sdb_chunk *chunk);
    void *context;
} sdb_filling;

/* Each ends the filling. The first fills an empty table from the set, the second from `entities`;
 * the third replaces the rows of `stale`. */
void sdb_fill_all(sdb_filling *filling);
void sdb_fill_some(sdb_filling *filling, const sdb_idset *entities);
void sdb_fill_again(sdb_filling *filling, const sdb_idset *stale);

#endif
