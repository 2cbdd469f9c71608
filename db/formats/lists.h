/* Lists of any length from the public calls that fill an array. */
#ifndef SDB_LISTS_H
#define SDB_LISTS_H

#include "db/scene/meta.h"

/* Replaces `out` with the group that the entity owns, if any. */
scn_status sdb_owned_group(scn_txn *txn, scn_id owner, sdb_ids *out);

#endif
