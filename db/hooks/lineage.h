/* A copy of the hierarchy above some entities, as last seen. The file forgets where a destroyed
 * entity was, yet its hooks must run in order. */
#ifndef SDB_LINEAGE_H
#define SDB_LINEAGE_H

#include "db/core/txn.h"
#include "storage/support/idset.h"

/* A zeroed struct is empty. Functions that return a bool give false when out of memory. */
typedef struct sdb_lineage {
    sdb_map nodes; /* id -> node */
    uint64_t rankings;
} sdb_lineage;

/* Keeps a live entity and its ancestors until it is dropped as often as it was held. */
bool sdb_lineage_hold(sdb_lineage *lineage, scn_txn *txn, scn_id id);
void sdb_lineage_drop(sdb_lineage *lineage, scn_id id);

/* Reads the places of these entities again, or with NULL those of all. */
bool sdb_lineage_refresh(sdb_lineage *lineage, scn_txn *txn, const sdb_idset *ids);

/* Replaces each id by a number that sorts it in tree order among these; 0 if it is not held. The
 * cost follows the ids and their ancestors. */
bool sdb_lineage_rank(sdb_lineage *lineage, uint64_t *ids, size_t count);
void sdb_lineage_free(sdb_lineage *lineage);

#endif
