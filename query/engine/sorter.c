#include "query/engine/sorter.h"

enum { SLACK = 1024 };

scn_value *sdb_evaluate_outputs(sdb_exec *exec, const sdb_outputs *outputs, scn_id id,
                                scn_value *out) {
    for (const sdb_output *output = outputs->first; output; output = output->next)
        *out++ = sdb_evaluate(exec, output->expr, id);
    return out;
}

static int order_rows(const void *left, const void *right) {
    const sdb_sorted_row *a = left, *b = right;
    const sdb_output *key = a->sorter->order;
    for (size_t at = 0; at < a->sorter->key_count; at++, key = key ? key->next : NULL) {
        int order = sdb_value_order(&a->values[at], &b->values[at], false);
        if (order) return key && key->descending ? -order : order;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static bool keep_values(sdb_sorter *sorter, sdb_sorted_row *row) {
    scn_value values = sdb_list(row->values, sorter->width);
    if (!sdb_exec_check_memory(sorter->exec, !sdb_value_keep(&values, &sorter->arena)))
        return false;
    row->values = values.data;
    return true;
}

const sdb_sorted_row *sdb_sorter_finish(sdb_sorter *sorter, size_t *out_count) {
    *out_count = sdb_exec_work(sorter->exec, sorter->rows.count) ? sorter->rows.count : 0;
    if (*out_count) sdb_array_sort(&sorter->rows, order_rows);
    if (*out_count > sorter->wanted) *out_count = (size_t)sorter->wanted;
    return sorter->rows.items;
}

static void trim(sdb_sorter *sorter) {
    size_t count;
    sdb_sorter_finish(sorter, &count);
    sorter->rows.count = count;
    sorter->trimmed = true;
    sdb_arena old = sorter->arena;
    sorter->arena = (sdb_arena){0};
    for (size_t at = 0; at < count; at++) keep_values(sorter, &sorter->rows.items[at]);
    sdb_arena_free(&old);
}

void sdb_sorter_add(sdb_sorter *sorter, scn_id id, const scn_value *values) {
    if (!sorter->wanted || !sdb_exec_ok(sorter->exec)) return;
    sdb_sorted_row row = {sorter, sorter->added++, id, values};
    const sdb_sorted_row *rows = sorter->rows.items;
    if (sorter->trimmed && order_rows(&row, &rows[sorter->wanted - 1]) > 0) return;
    if (keep_values(sorter, &row)) sdb_array_push(&sorter->rows, row);
    if (sdb_exec_check_memory(sorter->exec, sorter->rows.failed) && sorter->rows.count > SLACK &&
        (sorter->rows.count - SLACK) / 2 > sorter->wanted)
        trim(sorter);
}

void sdb_sorter_free(sdb_sorter *sorter) {
    sdb_array_free(&sorter->rows);
    sdb_arena_free(&sorter->arena);
    sorter->trimmed = false;
}
