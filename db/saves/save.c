#include "scenedb/save.h"

#include "db/saves/summary.h"
#include "db/saves/without_history.h"
#include "storage/lmdb/file.h"
#include "storage/packed/pack.h"
#include "storage/platform/streams.h"

static scn_status write_copy(scn_txn *txn, const scn_target *target) {
    sdb_view *view = txn->store.view;
    if (!target->packed) return sdb_file_save(view, target->path, &txn->progress, &txn->error);
    sdb_record_tree summary = {0};
    scn_status status = sdb_summary_collect(txn, &summary);
    if (status == SCN_OK)
        status =
            sdb_pack(view, &summary, txn->store.head.revision, target, &txn->progress, &txn->error);
    sdb_record_tree_free(&summary);
    return status;
}

static scn_status save(scn_txn *txn, const scn_target *given) {
    scn_target target;
    scn_txn *scene = NULL;
    SDB_TRY(sdb_target_check(given, &target, &txn->error));
    if (txn->store.writable)
        return sdb_txn_fail(txn, SCN_MISUSE, "only what is committed can be saved; commit first");
    if (!target.with_history) SDB_TRY(sdb_txn_begin_without_history(txn, &scene));
    scn_status status = write_copy(scene ? scene : txn, &target);
    if (scene && status != SCN_OK) txn->error = scene->error;
    scn_txn_abort(scene);
    return status;
}

scn_status scn_txn_save_to(scn_txn *txn, const scn_target *target) {
    SDB_TRY(sdb_txn_enter(txn));
    return sdb_txn_leave(txn, sdb_advise_salvage(save(txn, target), &txn->error));
}

scn_status scn_txn_save(scn_txn *txn, const char *path) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    return scn_txn_save_to(txn, &(scn_target){sizeof(scn_target), path});
}

scn_status scn_db_save_to(scn_db *db, const scn_target *target, const scn_progress *progress,
                          uint64_t *out_revision, scn_error *error) {
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    scn_txn_set_progress(txn, progress);
    scn_status status = scn_txn_save_to(txn, target);
    if (status == SCN_OK && out_revision) *out_revision = scn_txn_revision(txn);
    if (status != SCN_OK && error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}

scn_status scn_db_save(scn_db *db, const char *path, const scn_progress *progress,
                       uint64_t *out_revision, scn_error *error) {
    if (!path) return sdb_fail(error, SCN_MISUSE, "scn_db_save: path is NULL");
    return scn_db_save_to(db, &(scn_target){sizeof(scn_target), path}, progress, out_revision,
                          error);
}
