/* The rows of `find`. They stream, unless they are sorted or grouped. */
#include "query/statements/statements.h"

#include "query/engine/grouping.h"
#include "query/engine/shortlist.h"
#include "query/engine/stream.h"

typedef struct finder {
    sdb_exec exec;
    const sdb_find *find;
    sdb_stream stream;
    sdb_sorter sorter;
    scn_value *keys;              /* room for those of one row */
    const sdb_sorted_row *groups; /* the rows that are left of a grouped find */
    size_t group_count;
} finder;

static void close_finder(void *context) {
    finder *run = context;
    sdb_stream_close(&run->stream);
    sdb_sorter_free(&run->sorter);
    sdb_exec_end(&run->exec);
    sdb_free(run);
}

static bool next_group(finder *run, scn_value *values) {
    if (!run->group_count) return false;
    for (size_t at = 0; at < run->find->columns.count; at++)
        values[at] = run->groups->values[run->sorter.key_count + at];
    run->groups++;
    run->group_count--;
    return true;
}

static bool next_entity(finder *run, scn_value *values) {
    sdb_exec *exec = &run->exec;
    sdb_exec_catch_up(exec);
    sdb_arena_reset(sdb_scratch(exec));
    scn_id id = sdb_stream_next(&run->stream);
    while (id && exec->txn->store.writable && !sdb_is_alive(exec->txn, id))
        id = sdb_stream_next(&run->stream);
    if (id) sdb_evaluate_outputs(exec, &run->find->columns, id, values);
    return id != SCN_NO_ID;
}

static scn_status next_row(void *context, scn_value *values, scn_error *error) {
    finder *run = context;
    scn_txn *txn = run->exec.txn;
    bool found = false;
    scn_status status = sdb_txn_enter(txn);
    if (status == SCN_OK) {
        found = sdb_find_is_grouped(run->find) ? next_group(run, values) : next_entity(run, values);
        status = sdb_exec_status(&run->exec);
    }
    if (status != SCN_OK) *error = *scn_txn_error(txn);
    return status != SCN_OK ? status : found ? SCN_OK : SCN_DONE;
}

/* ---- Sorting. Only the keys are; the columns are evaluated as the rows are read. ---- */

static void sort_entity(finder *run, scn_id id) {
    sdb_evaluate_outputs(&run->exec, &run->find->order, id, run->keys);
    sdb_sorter_add(&run->sorter, id, run->keys);
    sdb_arena_reset(sdb_scratch(&run->exec));
}

static void take_sorted(finder *run, sdb_ids *out) {
    size_t count;
    const sdb_sorted_row *rows = sdb_sorter_finish(&run->sorter, &count);
    for (size_t at = 0; at < count; at++) sdb_ids_push(out, rows[at].id);
    sdb_sorter_free(&run->sorter);
}

/* Appends the first `wanted` of some entities that have one rank. */
static void settle_tie(finder *run, const sdb_pair *tied, size_t count, bool are_equal,
                       size_t wanted, sdb_ids *out) {
    sdb_idset set = {0};
    sdb_tree_order order;
    for (size_t at = 0; at < count; at++) sdb_idset_add(&set, tied[at].value);
    sdb_exec_check_memory(&run->exec, set.failed);
    sdb_tree_order_begin(&order, &run->exec, &set, are_equal ? wanted : UINT64_MAX);
    run->sorter.wanted = wanted;
    for (scn_id id; wanted && (id = sdb_tree_order_next(&order)); wanted -= are_equal) {
        if (are_equal) sdb_ids_push(out, id);
        if (!are_equal) sort_entity(run, id);
    }
    take_sorted(run, out);
    sdb_tree_order_end(&order);
    sdb_idset_free(&set);
}

static void sort_shortlist(finder *run, size_t wanted, sdb_ids *out) {
    sdb_shortlist list;
    sdb_shortlist_make(&run->stream.plan, run->find->order.first, wanted, &list);
    const sdb_pair *entries = list.entries.items;
    for (size_t first = 0, end = 0; first < list.entries.count && first < wanted; first = end) {
        while (end < list.entries.count && entries[end].key == entries[first].key) end++;
        bool are_equal =
            run->find->order.count == 1 && sdb_rank_is_exact(&list, entries[first].key);
        if (end - first == 1) {
            sdb_ids_push(out, entries[first].value);
        } else {
            settle_tie(run, entries + first, end - first, are_equal, wanted - first, out);
        }
    }
    sdb_array_free(&list.entries);
}

static void sort_entities(finder *run, uint64_t wanted) {
    sdb_exec *exec = &run->exec;
    sdb_ids ids = {0};
    run->keys = sdb_exec_allocate(exec, &exec->arena, run->sorter.width, sizeof *run->keys);
    if (sdb_suits_shortlist(wanted)) {
        sort_shortlist(run, (size_t)wanted, &ids);
    } else {
        for (scn_id id; (id = sdb_stream_next(&run->stream));) sort_entity(run, id);
        take_sorted(run, &ids);
    }
    sdb_stream_replace(&run->stream, ids);
}

/* ---- Starting ---- */

uint64_t sdb_rows_wanted(sdb_exec *exec, uint64_t *out_offset) {
    const sdb_find *find = &exec->program->statement.find;
    *out_offset = find->offset ? sdb_evaluate_count(exec, find->offset, "an offset") : 0;
    uint64_t limit = find->limit ? sdb_evaluate_count(exec, find->limit, "a limit") : UINT64_MAX;
    return limit < UINT64_MAX - *out_offset ? *out_offset + limit : UINT64_MAX;
}

static void start(finder *run) {
    sdb_exec *exec = &run->exec;
    const sdb_find *find = run->find;
    uint64_t offset, wanted = sdb_rows_wanted(exec, &offset);
    bool grouped = sdb_find_is_grouped(find);
    size_t key_count = find->order.count + find->groups.count;
    run->sorter = (sdb_sorter){exec, find->order.first, key_count,
                               key_count + (grouped ? find->columns.count : 0), wanted};
    if (!sdb_stream_open(&run->stream, exec, exec->program->statement.subject,
                         &(sdb_plan_options){.current = exec->current}, !grouped,
                         key_count ? UINT64_MAX : wanted))
        return;

    if (grouped) {
        sdb_group_rows(exec, find, &run->stream.plan, &run->sorter);
        run->groups = sdb_sorter_finish(&run->sorter, &run->group_count);
        for (; offset && run->group_count; offset--, run->group_count--) run->groups++;
        return;
    }
    if (key_count) sort_entities(run, wanted);
    if (!key_count && exec->txn->store.writable) sdb_stream_freeze(&run->stream);
    while (offset && sdb_stream_next(&run->stream)) offset--;
}

scn_status sdb_run_find(scn_txn *txn, const scn_query *query, scn_id current, scn_rows **out_rows) {
    finder *run = sdb_calloc(1, sizeof *run);
    if (!run) return sdb_no_memory(&txn->error);
    sdb_exec *exec = &run->exec;
    sdb_exec_begin(exec, txn, query, current);
    run->find = &exec->program->statement.find;
    const char **names =
        sdb_exec_allocate(exec, &exec->arena, run->find->columns.count, sizeof *names);
    if (sdb_exec_ok(exec)) start(run);
    scn_status status = sdb_exec_status(exec);
    if (status != SCN_OK || !names) {
        close_finder(run);
        return status;
    }
    size_t count = 0;
    for (const sdb_output *column = run->find->columns.first; column; column = column->next)
        names[count++] = column->name;
    return sdb_rows_create((sdb_row_source){next_row, close_finder, run}, names, count, out_rows,
                           &txn->error);
}
