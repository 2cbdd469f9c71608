#include "db/formats/lists.h"

#include "db/core/catalog.h"
#include "scenedb/group.h"

scn_status sdb_meta_values(scn_txn *txn, sdb_arena *arena, const scn_named_value **out_values,
                           size_t *out_count) {
    SDB_TRY(scn_meta_list(txn, NULL, 0, out_count));
    scn_named_value *values = sdb_arena_alloc(arena, *out_count, sizeof *values);
    if (!values) return sdb_no_memory(&txn->error);
    *out_values = values;
    return scn_meta_list(txn, values, *out_count, out_count);
}

scn_status sdb_owned_group(scn_txn *txn, scn_id owner, sdb_ids *out) {
    size_t count = out->count = 0;
    if (!sdb_bitmap_has(&txn->store, SDB_SET_GROUP_OWNERS, owner)) return SCN_OK;
    SDB_TRY(scn_group_members(txn, owner, NULL, 0, &count));
    scn_id *members = sdb_ids_extend(out, count);
    if (!members) return sdb_no_memory(&txn->error);
    return scn_group_members(txn, owner, members, count, &count);
}
