/* Giving siblings the order of a game's own list. */
#ifndef SDB_ORDER_H
#define SDB_ORDER_H

#include "db/core/txn.h"

/* scn_batch_keep_order for resolved ids. */
scn_status sdb_keep_order(scn_txn *txn, const scn_id *ids, size_t count);

#endif
