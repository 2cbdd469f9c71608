#ifndef SDB_META_H
#define SDB_META_H

#include "db/core/txn.h"
#include "scenedb/value.h"

/* Borrows the name and the value in a slot, without asking the index of names. */
scn_named_value sdb_meta_read_slot(scn_txn *txn, uint64_t slot);

/* The borrowed metadata, by name, in an array from `arena`. */
scn_status sdb_meta_values(scn_txn *txn, sdb_arena *arena, const scn_named_value **out_values,
                           size_t *out_count);

#endif
