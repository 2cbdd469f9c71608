#include "db/schema/schema.h"

scn_status scn_txn_stats(scn_txn *txn, scn_stats *stats) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, stats);
    SDB_TRY(sdb_struct_size_check(stats, &txn->error));
    size_t component_types;
    SDB_TRY(scn_schema_list(txn, NULL, 0, &component_types));
    scn_stats known = {
        .entities = sdb_counter_get(txn, SDB_COUNTER_ENTITIES),
        .shelved = sdb_bitmap_count(&txn->store, SDB_SET_SHELVED),
        .groups = sdb_bitmap_count(&txn->store, SDB_SET_GROUP_OWNERS),
        .component_types = component_types,
        .revision = txn->store.head.revision,
        .oldest_logged_revision = txn->store.head.log_oldest,
        .file_size = sdb_backend_size(txn->db->backend),
        .format_version = sdb_store_format(&txn->store),
    };
    sdb_oldest_reader reader = sdb_view_oldest_reader(txn->store.view);
    known.oldest_reader_process = reader.process;
    if (reader.process)
        known.oldest_reader_revision = known.revision - (uint64_t)reader.commits_behind;
    sdb_result_write(stats, &known, sizeof known);
    return sdb_txn_leave(txn, SCN_OK);
}
