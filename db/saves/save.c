#include "scenedb/save.h"

#include "db/core/txn.h"
#include "storage/lmdb/file.h"

static scn_status save(scn_txn *txn, const char *path) {
    SDB_REQUIRE(txn, path);
    if (txn->store.writable)
        return sdb_txn_fail(txn, SCN_MISUSE, "only what is committed can be saved; commit first");
    return sdb_file_save(txn->store.view, path, &txn->progress, &txn->error);
}

scn_status scn_txn_save(scn_txn *txn, const char *path) {
    SDB_TRY(sdb_txn_enter(txn));
    return sdb_txn_leave(txn, save(txn, path));
}

scn_status scn_db_save(scn_db *db, const char *path, const scn_progress *progress,
                       uint64_t *out_revision, scn_error *error) {
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    scn_txn_set_progress(txn, progress);
    scn_status status = scn_txn_save(txn, path);
    if (status == SCN_OK && out_revision) *out_revision = scn_txn_revision(txn);
    if (status != SCN_OK && error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}
