#include "query/sql/connection.h"

#include "scenedb/query.h"
#include "storage/platform/platform.h"
#include "storage/support/number.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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
    case SQLITE_FULL: sdb_sql_fail(sql, SCN_DISK_FULL, "%s: the disk is full", sql->label); break;
    case SQLITE_TOOBIG: sdb_sql_fail(sql, SCN_LIMIT, "too large for SQLite: %s", cause); break;
    default:
        /* Never SCN_DAMAGED, which would blame the scene. */
        sdb_sql_fail(sql, SCN_IO, "%s: %s", sql->label, cause);
        sql->unusable = true;
    }
    return false;
}

bool sdb_sql_report(sdb_sql *sql) {
    const scn_progress *progress = &sql->progress;
    if (sdb_sql_ok(sql) && progress->report &&
        !progress->report(progress->context, sql->done, sql->total))
        sdb_sql_fail(sql, SCN_CANCELLED, "cancelled");
    return sdb_sql_ok(sql);
}

static int should_stop(void *context) {
    sdb_sql *sql = context;
    if (!sql->total) sql->done += STEPS_PER_REPORT;
    return !sdb_sql_report(sql);
}

void sdb_sql_open(sdb_sql *sql, const char *path, bool writable) {
    /* SQLite would take a relative path that starts with "file:" for a URI. */
    char *absolute = NULL;
    if (!sdb_sql_ok(sql)) return;
    if (sdb_path_resolve(path, &absolute, &sql->failure) != SCN_OK) {
        sql->unusable = sql->failure.status == SCN_NO_FILE;
        return;
    }
    int flags = (writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX |
                SQLITE_OPEN_PRIVATECACHE;
    int code = sqlite3_open_v2(absolute, &sql->db, flags, NULL);
    free(absolute);
    if (!sdb_sql_check(sql, code)) return;
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(sql->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_busy_timeout(sql->db, BUSY_TIMEOUT_MS);
    if (sql->progress.report) sqlite3_progress_handler(sql->db, STEPS_PER_REPORT, should_stop, sql);
}

scn_status sdb_sql_close(sdb_sql *sql, scn_error *error) {
    sqlite3_close(sql->db);
    sql->db = NULL;
    if (error && !sdb_sql_ok(sql)) *error = sql->failure;
    return sql->failure.status;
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

/* ---- Values ---- */

static bool is_well_formed(sdb_sql *sql, const scn_value *value) {
    bool has_data = value->kind == SCN_KIND_STRING || value->kind == SCN_KIND_BYTES ||
                    value->kind == SCN_KIND_LIST;
    if ((unsigned)value->kind <= SCN_KIND_LIST && (!has_data || value->data || !value->size))
        return true;
    sdb_sql_fail(sql, SCN_MISUSE, "a value has an unknown kind, or a size but no data");
    return false;
}

static void append_json_float(sdb_buffer *out, const scn_value *value) {
    char text[SDB_NUMBER_TEXT_SIZE];
    if (isnan(value->real))
        sdb_buffer_append_text(out, "null");
    else if (isinf(value->real))
        sdb_buffer_append_text(out, value->real < 0 ? "-9e999" : "9e999");
    else if (value->kind == SCN_KIND_FLOAT32)
        sdb_buffer_append(out, text, sdb_format_f32((float)value->real, text));
    else
        sdb_buffer_append(out, text, sdb_format_f64(value->real, text));
}

/* In capitals, like SQL's hex(). */
static void append_json_bytes(sdb_buffer *out, const uint8_t *bytes, size_t size) {
    static const uint8_t digits[] = "0123456789ABCDEF";
    sdb_buffer_append_byte(out, '"');
    for (size_t i = 0; i < size; i++) {
        sdb_buffer_append_byte(out, digits[bytes[i] / 16]);
        sdb_buffer_append_byte(out, digits[bytes[i] % 16]);
    }
    sdb_buffer_append_byte(out, '"');
}

static void append_json(sdb_sql *sql, sdb_buffer *out, const scn_value *value, int depth) {
    if (depth > SCN_MAX_NESTING)
        sdb_sql_fail(sql, SCN_LIMIT, "lists nest more than %d deep", SCN_MAX_NESTING);
    if (!is_well_formed(sql, value) || !sdb_sql_ok(sql)) return;
    switch (value->kind) {
    case SCN_KIND_NULL: sdb_buffer_append_text(out, "null"); break;
    case SCN_KIND_BOOL: sdb_buffer_append_text(out, value->integer ? "true" : "false"); break;
    case SCN_KIND_INT:
    case SCN_KIND_ENTITY: sdb_buffer_printf(out, "%" PRId64, value->integer); break;
    case SCN_KIND_UINT: sdb_buffer_printf(out, "%" PRIu64, (uint64_t)value->integer); break;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: append_json_float(out, value); break;
    case SCN_KIND_STRING: sdb_text_quote(out, value->size ? value->data : "", value->size); break;
    case SCN_KIND_BYTES: append_json_bytes(out, value->data, value->size); break;
    case SCN_KIND_LIST:
        sdb_buffer_append_byte(out, '[');
        for (size_t i = 0; i < value->size; i++) {
            if (i) sdb_buffer_append_byte(out, ',');
            append_json(sql, out, (const scn_value *)value->data + i, depth + 1);
        }
        sdb_buffer_append_byte(out, ']');
    }
}

static int bind_json(sdb_sql *sql, sqlite3_stmt *statement, int parameter, const scn_value *list) {
    sdb_buffer json = {0};
    append_json(sql, &json, list, 0);
    if (!json.failed && sdb_sql_ok(sql))
        return sqlite3_bind_text64(statement, parameter, json.data, json.size, free, SQLITE_UTF8);
    sdb_buffer_free(&json);
    return SQLITE_NOMEM;
}

static int bind_value(sdb_sql *sql, sqlite3_stmt *statement, int parameter, const scn_value *value,
                      sqlite3_destructor_type lifetime) {
    const void *data = value->size ? value->data : ""; /* SQLite takes NULL for a null */
    switch (value->kind) {
    case SCN_KIND_UINT:
        if (value->integer < 0)
            return sqlite3_bind_double(statement, parameter, (double)(uint64_t)value->integer);
        /* fall through */
    case SCN_KIND_BOOL:
    case SCN_KIND_INT:
    case SCN_KIND_ENTITY: return sqlite3_bind_int64(statement, parameter, value->integer);
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: return sqlite3_bind_double(statement, parameter, value->real);
    case SCN_KIND_STRING:
        return sqlite3_bind_text64(statement, parameter, data, value->size, lifetime, SQLITE_UTF8);
    case SCN_KIND_BYTES:
        return sqlite3_bind_blob64(statement, parameter, data, value->size, lifetime);
    case SCN_KIND_LIST: return bind_json(sql, statement, parameter, value);
    default: return sqlite3_bind_null(statement, parameter);
    }
}

void sdb_sql_bind(sdb_sql *sql, sqlite3_stmt *statement, int parameter, const scn_value *value,
                  sqlite3_destructor_type lifetime) {
    if (sdb_sql_ok(sql) && is_well_formed(sql, value))
        sdb_sql_check(sql, bind_value(sql, statement, parameter, value, lifetime));
}
