#include "query/values/rows.h"

#include "query/values/values.h"

static void close_source(scn_rows *rows) {
    if (rows->source.close) rows->source.close(rows->source.context);
    rows->source = (sdb_row_source){0};
    scn_txn_abort(rows->owned_txn);
    rows->owned_txn = NULL;
}

static bool copy_names(scn_rows *rows, const char *const *names, size_t count) {
    if (!count) return true;
    rows->names = sdb_arena_alloc(&rows->arena, count, sizeof *rows->names);
    rows->values = sdb_arena_alloc(&rows->arena, count, sizeof *rows->values);
    if (!rows->names || !rows->values) return false;
    for (; rows->column_count < count; rows->column_count++) {
        const char *copy = sdb_arena_copy_text(&rows->arena, names[rows->column_count]);
        if (!copy) return false;
        rows->names[rows->column_count] = copy;
    }
    return true;
}

scn_status sdb_rows_create(sdb_row_source source, const char *const *names, size_t column_count,
                           scn_rows **out_rows, scn_error *error) {
    scn_rows *rows = *out_rows = sdb_calloc(1, sizeof *rows);
    if (!rows) {
        if (source.close) source.close(source.context);
        return sdb_no_memory(error);
    }
    rows->source = source;
    if (copy_names(rows, names, column_count)) return SCN_OK;
    scn_rows_close(rows);
    *out_rows = NULL;
    return sdb_no_memory(error);
}

size_t scn_rows_column_count(const scn_rows *rows) { return rows ? rows->column_count : 0; }

const char *scn_rows_column_name(const scn_rows *rows, size_t column) {
    return column < scn_rows_column_count(rows) ? rows->names[column] : NULL;
}

scn_status scn_rows_next(scn_rows *rows, const scn_value **out_values, scn_error *error) {
    if (!rows || !out_values)
        return sdb_fail(error, SCN_MISUSE, "scn_rows_next: rows or out_values is NULL");
    *out_values = NULL;
    if (rows->source.next) {
        scn_status status = rows->source.next(rows->source.context, rows->values, &rows->outcome);
        if (status == SCN_OK) {
            *out_values = rows->values;
            return SCN_OK;
        }
        rows->outcome.status = status;
        close_source(rows);
    }
    if (rows->outcome.status == SCN_OK || rows->outcome.status == SCN_DONE)
        return sdb_fail(error, SCN_DONE, "no row is left");
    if (error) *error = rows->outcome;
    return rows->outcome.status;
}

uint64_t scn_rows_changed(const scn_rows *rows) { return rows ? rows->changed : 0; }

size_t scn_rows_created(const scn_rows *rows, scn_id *out_ids, size_t capacity) {
    size_t count = rows ? rows->created.count : 0;
    for (size_t at = 0; out_ids && at < count && at < capacity; at++)
        out_ids[at] = rows->created.items[at];
    return count;
}

void scn_rows_close(scn_rows *rows) {
    if (!rows) return;
    close_source(rows);
    sdb_ids_free(&rows->created);
    sdb_arena_free(&rows->arena);
    sdb_free(rows);
}

scn_status sdb_rows_hand_over(scn_rows *rows, scn_rows **out_rows, scn_error *error) {
    if (out_rows) {
        *out_rows = rows;
        return SCN_OK;
    }
    const scn_value *values;
    scn_status status = SCN_OK;
    while (status == SCN_OK) status = scn_rows_next(rows, &values, NULL);
    if (status != SCN_DONE && error) *error = rows->outcome;
    scn_rows_close(rows);
    return status == SCN_DONE ? SCN_OK : status;
}

/* ---- Rows that are all known at the start ---- */

typedef struct grid_reader {
    sdb_grid grid;
    size_t next;
} grid_reader;

void sdb_grid_add(sdb_grid *grid, scn_value value) {
    if (!sdb_value_keep(&value, &grid->arena)) grid->cells.failed = true;
    sdb_array_push(&grid->cells, value);
}

void sdb_grid_free(sdb_grid *grid) {
    sdb_array_free(&grid->cells);
    sdb_arena_free(&grid->arena);
}

static scn_status next_of_grid(void *context, scn_value *values, scn_error *error) {
    (void)error;
    grid_reader *reader = context;
    const scn_value *cells = reader->grid.cells.items;
    if (reader->next == reader->grid.cells.count) return SCN_DONE;
    for (size_t at = 0; at < reader->grid.width; at++) values[at] = cells[reader->next++];
    return SCN_OK;
}

static void close_grid(void *context) {
    sdb_grid_free(&((grid_reader *)context)->grid);
    sdb_free(context);
}

scn_status sdb_rows_of_grid(sdb_grid *grid, const char *const *names, scn_rows **out_rows,
                            scn_error *error) {
    grid_reader *reader = grid->cells.failed ? NULL : sdb_calloc(1, sizeof *reader);
    if (!reader) {
        sdb_grid_free(grid);
        return sdb_no_memory(error);
    }
    reader->grid = *grid;
    sdb_row_source source = {next_of_grid, close_grid, reader};
    return sdb_rows_create(source, names, grid->width, out_rows, error);
}
