#include "query/sql/reading.h"

#include "db/core/value.h"
#include "query/sql/forks.h"
#include "query/sql/guard.h"
#include "query/sql/values.h"
#include "query/values/rows.h"
#include "storage/support/text.h"

#include <string.h>

struct sdb_reading {
    sdb_sql sql;
    uint64_t process;
    sqlite3_stmt *statement;
    bool denied;  /* the authorizer refused something */
    bool has_row; /* the statement stands at a row that has not been given yet */
    bool finished;
    sdb_image *image;
    char mirror[]; /* the path, unless there is an image */
};

/* ---- What is allowed. A read-only connection alone would still attach and vacuum into files. ----
 */

static bool is_one_of(const char *name, const char *const *names) {
    for (; name && *names; names++)
        if (sdb_text_equal_folded(name, *names)) return true;
    return false;
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view) {
    static const char *const unsafe_functions[] = {"load_extension", "fts3_tokenizer", NULL};
    static const char *const listings[] = {"table_list",    "table_info", "table_xinfo",
                                           "index_list",    "index_info", "index_xinfo",
                                           "function_list", NULL};
    static const char *const schema[] = {"sqlite_master", NULL};
    (void)database, (void)view;
    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
        (action == SQLITE_FUNCTION && !is_one_of(second, unsafe_functions)) ||
        (action == SQLITE_PRAGMA && is_one_of(first, listings)))
        return SQLITE_OK;
    /* SQLite asks this of itself when it first uses json_each, and never does it. */
    if (action == SQLITE_UPDATE && is_one_of(first, schema)) return SQLITE_IGNORE;
    ((sdb_reading *)context)->denied = true;
    return SQLITE_DENY;
}

static void round_to_f32(sqlite3_context *call, int count, sqlite3_value **arguments) {
    (void)count;
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
        sqlite3_result_double(call, (float)sqlite3_value_double(arguments[0]));
}

sdb_reading *sdb_reading_begin(sdb_image *image, const char *mirror, const scn_progress *progress) {
    size_t path_size = strlen(mirror) + 1;
    sdb_reading *reading = sdb_calloc(1, sizeof *reading + path_size);
    if (!reading) {
        sdb_image_release(image);
        return NULL;
    }
    reading->image = image;
    memcpy(reading->mirror, mirror, path_size);
    reading->process = sdb_process_generation();
    sdb_sql *sql = &reading->sql;
    *sql = (sdb_sql){reading->mirror, *progress};
    if (image)
        sdb_image_connect(image, false, sql);
    else
        sdb_sql_open(sql, mirror, false);
    sdb_sql_run(sql, "PRAGMA cache_size = -32768; BEGIN; SELECT revision FROM _mirror");
    if (!sdb_sql_ok(sql)) return reading;
    sqlite3_limit(sql->db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_set_authorizer(sql->db, authorize, reading);
    sdb_sql_check(sql,
                  sqlite3_create_function(sql->db, "f32", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                          NULL, round_to_f32, NULL, NULL));
    return reading;
}

static void end_reading(void *context) {
    sdb_reading *reading = context;
    /* SQLite forbids even closing a connection that came through a fork. */
    if (reading->process == sdb_process_generation() && sdb_sqlite_enter(NULL) == SCN_OK) {
        sqlite3_finalize(reading->statement);
        sdb_sql_close(&reading->sql, NULL);
        sdb_image_release(reading->image);
        sdb_sqlite_leave();
    }
    sdb_free(reading);
}

/* ---- Errors ---- */

static void refuse(sdb_reading *reading) {
    sdb_sql_fail(&reading->sql, SCN_READ_ONLY,
                 "sql can only read: change the scene with statements such as set and create");
}

/* Tells the user's mistakes, which get `status`, from the mirror's. */
static void blame(sdb_reading *reading, int code, scn_status status) {
    sdb_sql *sql = &reading->sql;
    if (reading->denied || code == SQLITE_READONLY)
        refuse(reading);
    else if (code == SQLITE_ERROR || code == SQLITE_MISMATCH || code == SQLITE_CONSTRAINT)
        sdb_sql_fail(sql, status, "%s", sqlite3_errmsg(sql->db));
    else
        sdb_sql_check(sql, code);
}

static bool is_word_byte(char byte) {
    int letter = sdb_fold(byte);
    return (letter >= 'a' && letter <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' ||
           byte & 0x80;
}

static void point_at(scn_error *error, const char *text, const char *place) {
    const char *end = *place ? place + 1 : place;
    const char *closing = *place == '"' || *place == '\'' ? strchr(end, *place) : NULL;
    while (*end && is_word_byte(*end)) end++;
    if (closing) end = closing + 1;
    error->offset = (int32_t)(place - text);
    error->length = (int32_t)(end - place);
}

/* Offers the nearest table, or the table of a component that was named without its prefix. */
static void suggest_table(sdb_reading *reading) {
    static const char unknown[] = "no such table: ";
    scn_error *failure = &reading->sql.failure;
    if (strncmp(failure->message, unknown, strlen(unknown)) != 0) return;
    sdb_hint hint = {.typed = failure->message + strlen(unknown)};
    char best[sizeof "c_" + SCN_MAX_NAME] = "";
    sdb_sql lookup = {reading->mirror, .db = reading->sql.db};
    sqlite3_stmt *tables =
        sdb_sql_prepare(&lookup, "SELECT name FROM sqlite_master WHERE type != 'index'");
    while (sdb_sql_step(&lookup, tables)) {
        const char *name = (const char *)sqlite3_column_text(tables, 0);
        if (!name) break;
        sdb_hint offered = hint;
        sdb_hint_offer(&offered, name);
        if (strncmp(name, "c_", 2) == 0) sdb_hint_offer(&offered, name + 2);
        if (offered.best == hint.best) continue;
        sdb_text_copy_out(name, strlen(name), best, sizeof best);
        hint = offered;
        hint.best = best;
    }
    sqlite3_finalize(tables);
    if (*best) sdb_error_set(failure, SCN_SYNTAX, "%s; did you mean %s?", failure->message, best);
}

/* ---- Starting ---- */

static void prepare(sdb_reading *reading, const char *text) {
    sdb_sql *sql = &reading->sql;
    const char *rest;
    int code = sqlite3_prepare_v2(sql->db, text, -1, &reading->statement, &rest);
    if (code != SQLITE_OK) {
        blame(reading, code, SCN_SYNTAX);
#if SQLITE_VERSION_NUMBER >= 3038000
        int offset = sqlite3_error_offset(sql->db);
        if (offset >= 0 && (size_t)offset <= strlen(text))
            point_at(&sql->failure, text, text + offset);
#endif
        suggest_table(reading);
        return;
    }
    if (!reading->statement) sdb_sql_fail(sql, SCN_SYNTAX, "sql needs a statement, such as SELECT");
    if (!sqlite3_stmt_readonly(reading->statement)) refuse(reading);
    if (!sdb_sql_ok(sql)) return;

    sqlite3_stmt *another = NULL;
    code = sqlite3_prepare_v2(sql->db, rest, -1, &another, NULL);
    sqlite3_finalize(another);
    if (code == SQLITE_NOMEM) {
        sdb_sql_no_memory(sql);
    } else if (code != SQLITE_OK || another) {
        sdb_sql_fail(sql, SCN_SYNTAX, "sql runs one statement at a time");
        point_at(&sql->failure, text, rest + strspn(rest, " \t\r\n"));
    }
}

/* The value for `$name`; for NULL, the first unnamed one from `*next_unnamed` on. */
static const scn_value *find_parameter(const scn_named_value *given, size_t count, const char *name,
                                       size_t *next_unnamed) {
    for (size_t i = name ? 0 : *next_unnamed; i < count; i++) {
        if (name ? !given[i].name || strcmp(given[i].name, name + 1) != 0 : given[i].name != NULL)
            continue;
        if (!name) *next_unnamed = i + 1;
        return &given[i].value;
    }
    return NULL;
}

/* SQLite lists the numbers that a ?N skips as if they were bare question marks. */
static int last_numbered_parameter(sqlite3_stmt *statement) {
    int last = sqlite3_bind_parameter_count(statement);
    for (; last > 0; last--) {
        const char *name = sqlite3_bind_parameter_name(statement, last);
        if (name && *name == '?') break;
    }
    return last;
}

static bool check_value(sdb_sql *sql, const scn_value *value, int depth) {
    bool has_data =
        sdb_value_nests(value) || value->kind == SCN_KIND_STRING || value->kind == SCN_KIND_BYTES;
    if ((unsigned)value->kind > SCN_KIND_STRUCT || (has_data && value->size && !value->data))
        sdb_sql_fail(sql, SCN_MISUSE, "a parameter has an unknown kind, or a size but no data");
    if (depth > SCN_MAX_NESTING)
        sdb_sql_fail(sql, SCN_LIMIT, "a parameter nests more than %d deep", SCN_MAX_NESTING);
    for (size_t i = 0; i < sdb_value_child_count(value) && sdb_sql_ok(sql); i++)
        check_value(sql, (const scn_value *)value->data + i, depth + 1);
    return sdb_sql_ok(sql);
}

static void bind_parameters(sdb_reading *reading, const scn_named_value *given, size_t count) {
    sqlite3_stmt *statement = reading->statement;
    int last_numbered = last_numbered_parameter(statement);
    size_t next_unnamed = 0;
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement) && sdb_sql_ok(&reading->sql);
         i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        const scn_value *value = find_parameter(given, count, name, &next_unnamed);
        if (value && check_value(&reading->sql, value, 0))
            sdb_sql_check(&reading->sql, sdb_sql_bind(statement, i, value));
        else if (name || i > last_numbered)
            sdb_sql_fail(&reading->sql, SCN_INVALID, "the parameter %s has no value",
                         name ? name : "?");
    }
}

/* ---- Rows ---- */

static void step(sdb_reading *reading) {
    int code = sqlite3_step(reading->statement);
    reading->has_row = code == SQLITE_ROW;
    reading->finished = code == SQLITE_DONE;
    if (!reading->has_row && !reading->finished) blame(reading, code, SCN_INVALID);
}

static scn_value float_value(sqlite3_stmt *statement, int column) {
    double real = sqlite3_column_double(statement, column);
    const char *declared = sqlite3_column_decltype(statement, column);
    bool is_f32 = declared && strcmp(declared, "FLOAT") == 0 && (float)real == real;
    return (scn_value){is_f32 ? SCN_KIND_FLOAT32 : SCN_KIND_FLOAT, .real = real};
}

static scn_value column_value(sdb_reading *reading, int column) {
    sqlite3_stmt *statement = reading->statement;
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) return (scn_value){SCN_KIND_NULL};
    if (type == SQLITE_FLOAT) return float_value(statement, column);
    if (type == SQLITE_INTEGER)
        return (scn_value){SCN_KIND_INT, sqlite3_column_int64(statement, column)};

    const char *data = sqlite3_column_blob(statement, column);
    if (!data && sqlite3_errcode(reading->sql.db) == SQLITE_NOMEM) sdb_sql_no_memory(&reading->sql);
    size_t size = data ? (size_t)sqlite3_column_bytes(statement, column) : 0;
    /* SQL can make text of any bytes. */
    bool is_text = type == SQLITE_TEXT && (!size || sdb_utf8_is_valid(data, size));
    return (scn_value){is_text ? SCN_KIND_STRING : SCN_KIND_BYTES, .data = data ? data : "",
                       .size = size};
}

static scn_status next_row(void *context, scn_value *values, scn_error *error) {
    sdb_reading *reading = context;
    sdb_sql *sql = &reading->sql;
    if (reading->process != sdb_process_generation())
        return sdb_fail(error, SCN_MISUSE, "these rows were inherited through fork");
    SDB_TRY(sdb_sqlite_enter(error));
    if (!reading->has_row && !reading->finished) step(reading);
    for (int i = 0; reading->has_row && i < sqlite3_column_count(reading->statement); i++)
        values[i] = column_value(reading, i);
    sdb_sqlite_leave();
    if (reading->finished) return SCN_DONE;
    reading->has_row = false;
    if (sdb_sql_ok(sql)) return SCN_OK;
    *error = sql->failure;
    if (!sql->unusable || reading->image) return error->status;
    sdb_guard_break_seal(reading->mirror);
    return sdb_fail(error, SCN_IO, "%s; run the query again to rebuild this mirror",
                    error->message);
}

static scn_status make_rows(sdb_reading *reading, scn_rows **out_rows, scn_error *error) {
    size_t count = (size_t)sqlite3_column_count(reading->statement), named = 0;
    const char **names = sdb_calloc(count + 1, sizeof *names);
    while (names && named < count &&
           (names[named] = sqlite3_column_name(reading->statement, (int)named)))
        named++;
    scn_status status;
    if (names && named == count) {
        status = sdb_rows_create((sdb_row_source){next_row, end_reading, reading}, names, count,
                                 out_rows, error);
    } else {
        end_reading(reading);
        status = sdb_no_memory(error);
    }
    sdb_free(names);
    return status;
}

scn_status sdb_reading_start(sdb_reading *reading, const char *text,
                             const scn_named_value *parameters, size_t parameter_count,
                             scn_rows **out_rows, bool *out_unusable, scn_error *error) {
    sdb_sql *sql = &reading->sql;
    if (sdb_sql_ok(sql)) prepare(reading, text);
    if (sdb_sql_ok(sql)) bind_parameters(reading, parameters, parameter_count);
    if (sdb_sql_ok(sql)) step(reading);
    *out_unusable = sql->unusable;
    if (sdb_sql_ok(sql)) return make_rows(reading, out_rows, error);
    scn_status status = sql->failure.status;
    if (error) *error = sql->failure;
    end_reading(reading);
    return status;
}
