/* A SQLite connection. Failure is sticky: after the first, calls do nothing, so a job checks once.
 */
#ifndef SDB_SQL_CONNECTION_H
#define SDB_SQL_CONNECTION_H

#include "scenedb/value.h"
#include "storage/support/buffer.h"

#include <sqlite3.h>

/* It must not move while it is open. Start with the members up to `progress` set. */
typedef struct sdb_sql {
    const char *label; /* the file, as messages name it */
    scn_progress progress;
    uint64_t done, total; /* what progress reports say */
    sqlite3 *db;
    bool in_memory;
    scn_error failure;
    bool unusable; /* the failure lies with the SQLite file, so a new one may mend it */
} sdb_sql;

static inline bool sdb_sql_ok(const sdb_sql *sql) { return sql->failure.status == SCN_OK; }

/* Keeps the first failure. */
SDB_PRINTF(3) void sdb_sql_fail(sdb_sql *sql, scn_status status, const char *format, ...);
void sdb_sql_no_memory(sdb_sql *sql);

/* Takes SQLite's result code. True unless the connection has failed. */
bool sdb_sql_check(sdb_sql *sql, int code);

/* Reports to the caller's progress function, and fails if that cancels. */
bool sdb_sql_report(sdb_sql *sql);

/* Opens an existing file. */
void sdb_sql_open(sdb_sql *sql, const char *path, bool writable);

/* The same for a database in memory, which lasts while any connection has its name open. Nothing
 * goes to a file, not even to sort. */
void sdb_sql_open_in_memory(sdb_sql *sql, const char *name, bool writable);

/* Rolls back, never checkpoints, and gives the failure if any. */
scn_status sdb_sql_close(sdb_sql *sql, scn_error *error);

/* Replaces all that `to` holds, in one transaction, and closes `from`. */
void sdb_sql_copy(sdb_sql *from, sdb_sql *to);

/* Their format is that of sqlite3_mprintf: "%w" in double quotes for a name, %Q for a string. */
void sdb_sql_run(sdb_sql *sql, const char *format, ...);
sqlite3_stmt *sdb_sql_prepare(sdb_sql *sql, const char *format, ...);

/* True at a row. At the end it resets the statement. */
bool sdb_sql_step(sdb_sql *sql, sqlite3_stmt *statement);

static inline scn_value sdb_sql_integer(uint64_t number) {
    return (scn_value){SCN_KIND_INT, (int64_t)number};
}

#endif
