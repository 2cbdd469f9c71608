#include "query/sql/inserter.h"

#include "query/sql/values.h"

#include <string.h>

enum { WAITING_VALUES = 2048 }; /* no fewer than the columns of a table */

/* ---- The virtual table of waiting rows ---- */

typedef struct waiting_table {
    sqlite3_vtab base;
    const sdb_inserter *inserter;
} waiting_table;

typedef struct waiting_cursor {
    sqlite3_vtab_cursor base;
    const scn_value *row, *end;
    size_t width;
} waiting_cursor;

static int connect_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **out_table, char **out_message) {
    (void)count, (void)arguments, (void)out_message;
    const sdb_inserter *inserter = context;
    sdb_buffer text = {0};
    for (size_t i = 0; i < inserter->width; i++)
        sdb_buffer_printf(&text, "%sc%zu", i ? ", " : "CREATE TABLE x(", i);
    sdb_buffer_append(&text, ")", sizeof ")");
    int code = text.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(db, text.data);
    sdb_buffer_free(&text);
    if (code != SQLITE_OK) return code;
    waiting_table *table = sdb_calloc(1, sizeof *table);
    if (!table) return SQLITE_NOMEM;
    table->inserter = inserter;
    *out_table = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table) {
    sdb_free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan) {
    (void)table, (void)plan;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out_cursor) {
    (void)table;
    waiting_cursor *cursor = sdb_calloc(1, sizeof *cursor);
    *out_cursor = (sqlite3_vtab_cursor *)cursor;
    return cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
    sdb_free(cursor);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                      sqlite3_value **arguments) {
    (void)plan, (void)plan_text, (void)count, (void)arguments;
    waiting_cursor *cursor = (waiting_cursor *)base;
    const sdb_inserter *inserter = ((waiting_table *)base->pVtab)->inserter;
    cursor->width = inserter->width;
    cursor->row = inserter->waiting;
    cursor->end = cursor->row + inserter->waiting_rows * cursor->width;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base) {
    waiting_cursor *cursor = (waiting_cursor *)base;
    cursor->row += cursor->width;
    return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
    waiting_cursor *cursor = (waiting_cursor *)base;
    return cursor->row == cursor->end;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    return sdb_sql_result(result, &((waiting_cursor *)base)->row[column]);
}

static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *out_row_id) {
    const waiting_cursor *cursor = (waiting_cursor *)base;
    *out_row_id = cursor->end - cursor->row;
    return SQLITE_OK;
}

static const sqlite3_module waiting_module = {.xConnect = connect_table,
                                              .xBestIndex = plan_scan,
                                              .xDisconnect = disconnect_table,
                                              .xOpen = open_cursor,
                                              .xClose = close_cursor,
                                              .xFilter = start_scan,
                                              .xNext = next_row,
                                              .xEof = at_end,
                                              .xColumn = give_column,
                                              .xRowid = give_row_id};

/* ---- Inserting ---- */

static bool start(sdb_inserter *inserter) {
    sdb_sql *sql = inserter->sql;
    if (!sdb_sql_ok(sql)) return false;
    sdb_sql_check(sql, sqlite3_create_module(sql->db, "waiting", &waiting_module, inserter));
    /* OR FAIL spares SQLite a statement journal; a failure ends the whole transaction anyway. */
    inserter->insert =
        sdb_sql_prepare(sql, "INSERT OR FAIL INTO \"%w\" SELECT * FROM waiting", inserter->table);
    inserter->waiting = sdb_malloc(WAITING_VALUES * sizeof(scn_value));
    if (!inserter->waiting) sdb_sql_no_memory(sql);
    return inserter->waiting != NULL;
}

static void flush(sdb_inserter *inserter) {
    if (inserter->waiting_rows) sdb_sql_step(inserter->sql, inserter->insert);
    inserter->waiting_rows = 0;
    sdb_arena_reset(&inserter->arena);
}

void sdb_inserter_add(sdb_inserter *inserter, const scn_value *row) {
    if (!inserter->waiting && !start(inserter)) return;
    size_t width = inserter->width;
    scn_value *waiting = inserter->waiting + inserter->waiting_rows++ * width;
    memcpy(waiting, row, width * sizeof *row);
    /* Given a null, SQLite takes the next row id without searching for its place. */
    if (inserter->appends && row->integer == inserter->last_row_id + 1)
        waiting->kind = SCN_KIND_NULL;
    inserter->last_row_id = row->integer;
    if (inserter->bulky || (inserter->waiting_rows + 1) * width > WAITING_VALUES) flush(inserter);
}

void sdb_inserter_finish(sdb_inserter *inserter) {
    flush(inserter);
    sqlite3_finalize(inserter->insert);
    sdb_free(inserter->waiting);
    sdb_arena_free(&inserter->arena);
}
