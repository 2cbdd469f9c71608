#include "scenedb/save.h"

#include "db/core/catalog.h"
#include "scenedb/value.h"

/* Listing reads all the metadata, which the view then keeps whatever happens to the file. */
static scn_status begin(scn_db *db, bool with_metadata, scn_txn **out_txn, scn_error *error) {
    SDB_TRY(scn_txn_begin_read(db, out_txn, error));
    if (with_metadata) sdb_counters_check(*out_txn);
    scn_status status = with_metadata ? scn_meta_list(*out_txn, NULL, 0, &(size_t){0}) : SCN_OK;
    if (status == SCN_OK) return SCN_OK;
    if (error) *error = (*out_txn)->error;
    scn_txn_abort(*out_txn);
    return status;
}

static void describe(const scn_txn *txn, scn_peek_info *info) {
    scn_peek_info known = {
        .revision = txn->store.head.revision,
        .time_ms = txn->store.head.time_ms,
        .user_version = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION),
        .entities = sdb_counter_get(txn, SDB_COUNTER_ENTITIES),
        .file_size = sdb_backend_size(txn->db->backend),
    };
    sdb_result_write(info, &known, sizeof known);
}

scn_status scn_peek(const char *path, scn_peek_info *info, scn_txn **out_txn, scn_error *error) {
    enum { ATTEMPTS = 1000 };
    if (out_txn) *out_txn = NULL;
    if (!path) return sdb_fail(error, SCN_MISUSE, "scn_peek: path is NULL");
    SDB_TRY(sdb_struct_size_check(info, error));
    scn_db *db;
    SDB_TRY(sdb_db_open(path, NULL, true, &db, error));
    scn_txn *txn = NULL;
    scn_status status = SCN_BUSY;
    for (int attempt = 0; attempt < ATTEMPTS && status == SCN_BUSY; attempt++)
        status = begin(db, out_txn != NULL, &txn, error);
    scn_db_close(db);
    if (status != SCN_OK) return status;
    if (info) describe(txn, info);
    if (out_txn)
        *out_txn = txn;
    else
        scn_txn_abort(txn);
    return SCN_OK;
}
