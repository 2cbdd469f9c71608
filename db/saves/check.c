#include "scenedb/save.h"

#include "db/history/archive.h"
#include "db/saves/stages.h"
#include "db/scene/validate.h"

scn_status scn_db_check(scn_db *db, const scn_progress *progress, scn_error *error) {
    SDB_TRY(sdb_db_enter(db, error));
    sdb_stages stages = {.whole = progress, .count = 2};
    scn_progress stage = sdb_stages_progress(&stages);
    scn_txn *txn;
    SDB_TRY(sdb_advise_salvage(sdb_txn_begin_checked(db, &stage, &txn, error), error));
    stages.finished++;
    scn_txn_set_progress(txn, &stage);
    scn_status status = sdb_validate(txn);
    if (status == SCN_OK) sdb_archive_validate(txn);
    status = sdb_txn_leave(txn, status);
    if (status != SCN_OK && error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}
