/* The rows of `find`. They stream, unless they are sorted or grouped. */
#include "query/statements/statements.h"

#include "query/engine/grouping.h"

typedef struct finder {
    sdb_exec exec;
    const sdb_find *find;
    sdb_stream stream;
    sdb_sorter sorter;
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

/* Only the keys are sorted; the columns are evaluated as the rows are read. */
static void sort_entities(finder *run) {
    sdb_exec *exec = &run->exec;
    scn_value *keys = sdb_exec_allocate(exec, &exec->arena, run->sorter.width, sizeof *keys);
    for (scn_id id; (id = sdb_stream_next(&run->stream)); sdb_arena_reset(sdb_scratch(exec))) {
        sdb_evaluate_outputs(exec, &run->find->order, id, keys);
        sdb_sorter_add(&run->sorter, id, keys);
    }
    size_t count;
    const sdb_sorted_row *rows = sdb_sorter_finish(&run->sorter, &count);
    sdb_ids ids = {0};
    for (size_t at = 0; at < count; at++) sdb_ids_push(&ids, rows[at].id);
    sdb_sorter_free(&run->sorter);
    sdb_stream_replace(&run->stream, ids);
}

static void start(finder *run) {
    sdb_exec *exec = &run->exec;
    const sdb_find *find = run->find;
    uint64_t offset = find->offset ? sdb_evaluate_count(exec, find->offset, "an offset") : 0;
    uint64_t limit = find->limit ? sdb_evaluate_count(exec, find->limit, "a limit") : UINT64_MAX;
    uint64_t wanted = limit < UINT64_MAX - offset ? offset + limit : UINT64_MAX;
    bool grouped = sdb_find_is_grouped(find);
    size_t key_count = find->order.count + find->groups.count;
    run->sorter = (sdb_sorter){exec, find->order.first, key_count,
                               key_count + (grouped ? find->columns.count : 0), wanted};
    if (!sdb_stream_open(&run->stream, exec, exec->program->statement.subject,
                         &(sdb_plan_options){.current = exec->current}, !grouped,
                         key_count ? UINT64_MAX : wanted))
        return;

    if (grouped) {
        sdb_group_rows(exec, find, &run->stream, &run->sorter);
        run->groups = sdb_sorter_finish(&run->sorter, &run->group_count);
        for (; offset && run->group_count; offset--, run->group_count--) run->groups++;
        return;
    }
    if (key_count) sort_entities(run);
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
