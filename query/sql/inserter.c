#include "query/sql/inserter.h"

#include <stdlib.h>
#include <string.h>

enum { VALUES_PER_STATEMENT = 512 };

static size_t rows_per_statement(const sdb_inserter *inserter) {
    if (inserter->bulky || inserter->width > VALUES_PER_STATEMENT) return 1;
    return VALUES_PER_STATEMENT / inserter->width;
}

static sqlite3_stmt *prepare(const sdb_inserter *inserter, size_t rows) {
    sdb_buffer values = {0};
    for (size_t i = 1; i < rows * inserter->width; i++)
        sdb_buffer_append_text(&values, i % inserter->width ? ", ?" : "), (?");
    const char *text = sdb_buffer_text(&values);
    if (values.failed) sdb_sql_no_memory(inserter->sql);
    /* OR FAIL spares SQLite a statement journal; a failure ends the whole transaction anyway. */
    sqlite3_stmt *statement = sdb_sql_prepare(
        inserter->sql, "INSERT OR FAIL INTO \"%w\" VALUES (?%s)", inserter->table, text);
    sdb_buffer_free(&values);
    return statement;
}

static void insert(sdb_inserter *inserter, sqlite3_stmt **statement, const scn_value *values,
                   size_t rows) {
    if (!*statement) *statement = prepare(inserter, rows);
    for (size_t i = 0; i < rows * inserter->width; i++)
        sdb_sql_bind(inserter->sql, *statement, (int)i + 1, &values[i], SQLITE_STATIC);
    sdb_sql_step(inserter->sql, *statement);
}

void sdb_inserter_add(sdb_inserter *inserter, const scn_value *row) {
    size_t row_size = inserter->width * sizeof *row, rows = rows_per_statement(inserter);
    if (!inserter->waiting) inserter->waiting = malloc(rows * row_size);
    if (!inserter->waiting) {
        sdb_sql_no_memory(inserter->sql);
        return;
    }
    memcpy(inserter->waiting + inserter->waiting_rows * inserter->width, row, row_size);
    if (++inserter->waiting_rows < rows) return;
    insert(inserter, &inserter->many, inserter->waiting, rows);
    inserter->waiting_rows = 0;
    sdb_arena_reset(&inserter->arena);
}

void sdb_inserter_finish(sdb_inserter *inserter) {
    for (size_t row = 0; row < inserter->waiting_rows; row++)
        insert(inserter, &inserter->one, inserter->waiting + row * inserter->width, 1);
    sqlite3_finalize(inserter->one);
    sqlite3_finalize(inserter->many);
    free(inserter->waiting);
    sdb_arena_free(&inserter->arena);
}
