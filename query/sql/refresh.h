/* The two SQLite transactions that bring a mirror up to the newest revision, wherever it lives.
 * Each takes an open connection, leaves its failure there, and gives the head that it reached. */
#ifndef SDB_SQL_REFRESH_H
#define SDB_SQL_REFRESH_H

#include "db/core/txn.h"
#include "query/sql/connection.h"

enum {
    SDB_MIRROR_PAGE_SIZE = 8192,     /* larger pages would build faster but catch up more slowly */
    SDB_WAIT_BETWEEN_REPORTS_MS = 50 /* for another user of the mirror */
};

/* Into an empty database, which must be thrown away after a failure. */
void sdb_mirror_build(sdb_sql *sql, scn_db *db, sdb_head *out_head);

/* False, with nothing written, if the mirror has to be built instead. */
bool sdb_mirror_catch_up(sdb_sql *sql, scn_db *db, sdb_head *out_head);

/* Whether a mirror that holds this revision needs neither. */
scn_status sdb_mirror_is_current(scn_db *db, uint64_t revision, uint64_t token, bool *out_current,
                                 scn_error *error);

#endif
