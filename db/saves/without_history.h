/* What a saved copy holds unless it asks for more. */
#ifndef SDB_WITHOUT_HISTORY_H
#define SDB_WITHOUT_HISTORY_H

#include "db/core/txn.h"

/* Begins a read of what `txn` sees, as if its history had been dropped. End it before `txn`. It is
 * NULL if there is no history. */
scn_status sdb_txn_begin_without_history(scn_txn *txn, scn_txn **out_txn);

#endif
