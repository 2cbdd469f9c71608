#include "query/sql/connection.h"

#include "storage/platform/platform.h"
#include "storage/support/progress.h"

#if SQLITE_VERSION_NUMBER < 3036000
#error "the mirror needs SQLite 3.36 or newer"
#endif

enum { STEPS_PER_REPORT = 100000, BUSY_TIMEOUT_MS = 1000 };

void sdb_sql_fail(sdb_sql *sql, scn_status status, const char *format, ...) {
    if (!sdb_sql_ok(sql)) return;
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(&sql->failure, status, format, arguments);
    va_end(arguments);
}

void sdb_sql_no_memory(sdb_sql *sql) { sdb_sql_fail(sql, SCN_NO_MEMORY, "out of memory"); }

bool sdb_sql_check(sdb_sql *sql, int code) {
    if (code == SQLITE_OK || !sdb_sql_ok(sql)) return sdb_sql_ok(sql);
    const char *cause = sql->db ? sqlite3_errmsg(sql->db) : sqlite3_errstr(code);
    switch (code) {
    case SQLITE_NOMEM: sdb_sql_no_memory(sql); break;
    case SQLITE_FULL:
        if (sql->in_memory)
            sdb_sql_fail(sql, SCN_LIMIT, "%s is over SQLite's limit of 2 GiB; give it a path",
                         sql->label);
        else
            sdb_sql_fail(sql, SCN_DISK_FULL, "%s: the disk is full", sql->label);
        break;
    case SQLITE_TOOBIG: sdb_sql_fail(sql, SCN_LIMIT, "too large for SQLite: %s", cause); break;
    default:
        /* Never SCN_DAMAGED, which would blame the scene. */
        sdb_sql_fail(sql, SCN_IO, "%s: %s", sql->label, cause);
        sql->unusable = true;
    }
    return false;
}

bool sdb_sql_report(sdb_sql *sql) {
    if (sdb_sql_ok(sql) && !sdb_progress_report(&sql->progress, sql->done, sql->total))
        sdb_sql_fail(sql, SCN_CANCELLED, "cancelled");
    return sdb_sql_ok(sql);
}

static int should_stop(void *context) {
    sdb_sql *sql = context;
    if (!sql->total) sql->done += STEPS_PER_REPORT;
    return !sdb_sql_report(sql);
}

static void open_with(sdb_sql *sql, const char *name, bool writable, const char *vfs) {
    int flags = (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX |
                SQLITE_OPEN_PRIVATECACHE;
    if (!sdb_sql_check(sql, sqlite3_open_v2(name, &sql->db, flags, vfs))) return;
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_DEFENSIVE, !writable, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_busy_timeout(sql->db, BUSY_TIMEOUT_MS);
    if (sql->progress.report) sqlite3_progress_handler(sql->db, STEPS_PER_REPORT, should_stop, sql);
}

void sdb_sql_open(sdb_sql *sql, const char *path, bool writable) {
    /* SQLite would take a relative path that starts with "file:" for a URI. */
    char *absolute = NULL, *name = NULL;
    if (!sdb_sql_ok(sql)) return;
    if (sdb_path_resolve(path, &absolute, &sql->failure) != SCN_OK) {
        sql->unusable = sql->failure.status == SCN_NO_FILE;
        return;
    }
    if (sdb_path_for_system(absolute, &name, &sql->failure) == SCN_OK)
        open_with(sql, name, writable, NULL);
    sdb_free(name);
    sdb_free(absolute);
}

void sdb_sql_open_in_memory(sdb_sql *sql, const char *name, bool writable) {
    if (!sdb_sql_ok(sql)) return;
    sql->in_memory = true;
    open_with(sql, name, writable, "memdb");
    sdb_sql_run(sql, "PRAGMA temp_store = MEMORY");
}

scn_status sdb_sql_close(sdb_sql *sql, scn_error *error) {
    sqlite3_close(sql->db);
    sql->db = NULL;
    if (error && !sdb_sql_ok(sql)) *error = sql->failure;
    return sql->failure.status;
}

void sdb_sql_copy(sdb_sql *from, sdb_sql *to) {
    enum { PAGES_BETWEEN_REPORTS = 1024 };
    if (sdb_sql_ok(from) && sdb_sql_ok(to)) {
        sqlite3_backup *backup = sqlite3_backup_init(to->db, "main", from->db, "main");
        int code = backup ? SQLITE_OK : sqlite3_errcode(to->db);
        while (code == SQLITE_OK && sdb_sql_report(to))
            code = sqlite3_backup_step(backup, PAGES_BETWEEN_REPORTS);
        sqlite3_backup_finish(backup);
        if (code != SQLITE_DONE) sdb_sql_check(to, code);
    }
    sdb_sql_close(from, &to->failure);
}

/* NULL after a failure. Free it with sqlite3_free. */
static char *statement_text(sdb_sql *sql, const char *format, va_list arguments) {
    char *text = sdb_sql_ok(sql) ? sqlite3_vmprintf(format, arguments) : NULL;
    if (!text) sdb_sql_no_memory(sql);
    return text;
}

void sdb_sql_run(sdb_sql *sql, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = statement_text(sql, format, arguments);
    va_end(arguments);
    if (text) sdb_sql_check(sql, sqlite3_exec(sql->db, text, NULL, NULL, NULL));
    sqlite3_free(text);
}

sqlite3_stmt *sdb_sql_prepare(sdb_sql *sql, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = statement_text(sql, format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    if (text) sdb_sql_check(sql, sqlite3_prepare_v2(sql->db, text, -1, &statement, NULL));
    sqlite3_free(text);
    return statement;
}

bool sdb_sql_step(sdb_sql *sql, sqlite3_stmt *statement) {
    if (!sdb_sql_ok(sql)) return false;
    if (sqlite3_step(statement) == SQLITE_ROW) return true;
    sdb_sql_check(sql, sqlite3_reset(statement));
    return false;
}
