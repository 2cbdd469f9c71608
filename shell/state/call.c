#include "shell/state/shell.h"

#include <stdlib.h>

SDB_VPRINTF(2) static void set_error(call *c, const char *format, va_list list) {
    /* The arguments may point into the error that this replaces. */
    scn_error error = {.status = SCN_INVALID, .offset = -1};
    vsnprintf(error.message, sizeof error.message, format, list);
    c->error = error;
}

bool fail(call *c, const char *format, ...) {
    va_list list;
    va_start(list, format);
    set_error(c, format, list);
    va_end(list);
    return false;
}

bool fail_as(call *c, scn_status status, const char *format, ...) {
    va_list list;
    va_start(list, format);
    set_error(c, format, list);
    va_end(list);
    c->error.status = status;
    return false;
}

bool fail_at(call *c, size_t offset, size_t length, const char *format, ...) {
    va_list list;
    va_start(list, format);
    set_error(c, format, list);
    va_end(list);
    c->error.offset = (int32_t)offset;
    c->error.length = (int32_t)length;
    return false;
}

bool ok(call *c, scn_status status) {
    if (status != SCN_OK) c->error = *scn_txn_error(c->txn);
    return status == SCN_OK;
}

bool fail_in(call *c, const argument *cause) {
    if (c->error.offset >= 0) c->error.offset += (int32_t)cause->offset;
    return false;
}

size_t row_limit(const call *c, size_t on_terminal, size_t elsewhere) {
    if (!for_people(c)) return SIZE_MAX;
    if (c->shell->max_rows) return c->shell->max_rows;
    return c->out->is_terminal ? on_terminal : elsewhere;
}

table call_table(call *c, const column *columns, size_t count) {
    table_format chosen = {c->shell->mode, c->shell->raw_csv,
                           row_limit(c, TERMINAL_ROWS, SIZE_MAX)};
    return table_begin(c->out, chosen, columns, count);
}

void print_answer(call *c, const char *line, const column *columns, const scn_value *values,
                  size_t count) {
    if (for_people(c)) {
        text_printf(&c->out->pending, "%s\n", line);
        return;
    }
    table rows = call_table(c, columns, count);
    table_add(&rows, values);
    table_end(&rows);
}

void ids_push(ids *list, scn_id id) {
    list->items = reserve(list->items, &list->capacity, list->count + 1, sizeof id);
    list->items[list->count++] = id;
}

int compare_ids(const void *a, const void *b) {
    scn_id left = *(const scn_id *)a, right = *(const scn_id *)b;
    return (left > right) - (left < right);
}

void ids_sort(ids *list) {
    if (!list->count) return;
    qsort(list->items, list->count, sizeof *list->items, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i] != list->items[kept - 1]) list->items[kept++] = list->items[i];
    list->count = kept;
}
