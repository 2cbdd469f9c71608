#include "scenedb/save.h"

#include "db/core/txn.h"

scn_status scn_db_compact(scn_db *db, const scn_progress *progress, scn_error *error) {
    SDB_TRY(sdb_db_enter(db, error));
    return sdb_advise_salvage(sdb_backend_compact(db->backend, progress, error), error);
}
