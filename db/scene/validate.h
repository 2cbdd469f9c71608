/* The slow check of every invariant of the scene model. */
#ifndef SDB_VALIDATE_H
#define SDB_VALIDATE_H

#include "db/core/txn.h"

/* SCN_DAMAGED, with a message that says where, at the first broken invariant. It reports to the
 * transaction's progress function. */
scn_status sdb_validate(scn_txn *txn);

#endif
