/* Lists of any length from the public calls that fill an array. */
#ifndef SDB_LISTS_H
#define SDB_LISTS_H

#include "db/core/txn.h"
#include "scenedb/value.h"

/* The borrowed metadata, by name, in an array from `arena`. */
scn_status sdb_meta_values(scn_txn *txn, sdb_arena *arena, const scn_named_value **out_values,
                           size_t *out_count);

/* Replaces `out` with the group that the entity owns, if any. */
scn_status sdb_owned_group(scn_txn *txn, scn_id owner, sdb_ids *out);

#endif
