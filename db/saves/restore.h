#ifndef SDB_RESTORE_H
#define SDB_RESTORE_H

#include "db/core/txn.h"

/* Makes what a write transaction sees equal to a read transaction's scene, all or nothing.
 * `progress` may be NULL. */
scn_status sdb_restore(scn_txn *txn, scn_txn *copy, const scn_progress *progress);

#endif
