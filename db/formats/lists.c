#include "db/formats/lists.h"

#include "db/core/catalog.h"
#include "scenedb/group.h"

scn_status sdb_owned_group(scn_txn *txn, scn_id owner, sdb_ids *out) {
    size_t count = out->count = 0;
    if (!sdb_bitmap_has(&txn->store, SDB_SET_GROUP_OWNERS, owner)) return SCN_OK;
    SDB_TRY(scn_group_members(txn, owner, NULL, 0, &count));
    scn_id *members = sdb_ids_extend(out, count);
    if (!members) return sdb_no_memory(&txn->error);
    return scn_group_members(txn, owner, members, count, &count);
}
