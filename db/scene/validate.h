/* The slow check of every invariant of the scene model. */
#ifndef SDB_VALIDATE_H
#define SDB_VALIDATE_H

#include "db/schema/schema.h"

/* SCN_DAMAGED, with a message that says where, at the first broken invariant. It reports to the
 * transaction's progress function. */
scn_status sdb_validate(scn_txn *txn);

/* Two of its parts, which leave damage in the store. The second also adds the type's columns to
 * `columns`, where none of them may be already. */
void sdb_validate_named_types(scn_txn *txn);
void sdb_validate_definition(scn_txn *txn, const sdb_type *type, sdb_idset *columns);

#endif
