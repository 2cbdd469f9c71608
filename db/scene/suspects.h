/* Two scenes that are paired by id, such as a game and its last save, are mostly the same bytes.
 * Comparing those leaves few entities whose values have to be decoded. */
#ifndef SDB_SUSPECTS_H
#define SDB_SUSPECTS_H

#include "db/core/txn.h"
#include "storage/support/idset.h"

/* Fills in the entities that may differ, for the caller to free also after a failure. Errors and
 * progress go to `now`. */
scn_status sdb_find_suspects(scn_txn *old, scn_txn *now, sdb_idset *out_suspects);

#endif
