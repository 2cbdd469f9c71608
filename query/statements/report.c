/* The statements that read a small table at once: count, meta and explain. */
#include "query/statements/statements.h"

#include "query/engine/plan.h"

#include <string.h>

static void count_matches(sdb_plan *plan, sdb_grid *grid) {
    uint64_t count = 0;
    sdb_chunk chunk;
    for (uint64_t number = 0; sdb_node_next(plan, plan->root, number, &chunk);
         number = chunk.number + 1)
        count += sdb_chunk_count(&chunk);
    sdb_grid_add(grid, sdb_unsigned(count));
}

static void describe_clauses(const sdb_program *program, sdb_buffer *text) {
    const sdb_statement *statement = &program->statement;
    const sdb_find *find = &statement->find;
    if (statement->verb != SDB_VERB_FIND) {
        sdb_buffer_printf(text, "%.*s\n", SDB_SHOWN(program, statement->at));
        return;
    }
    bool grouped = sdb_find_is_grouped(find);
    sdb_buffer_append_text(text, grouped ? "group\n" : "put in tree order\n");
    if (find->order.count) sdb_buffer_append_text(text, "sort\n");
    if (find->limit)
        sdb_buffer_printf(text, "%s %.*s\n",
                          grouped || find->order.count ? "keep the first" : "stop after",
                          SDB_SHOWN(program, find->limit->at));
}

static void explain(sdb_plan *plan, sdb_grid *grid) {
    sdb_buffer text = {0};
    sdb_explain(plan, &text);
    describe_clauses(plan->exec->program, &text);
    for (const char *line = sdb_buffer_text(&text), *end; (end = strchr(line, '\n'));
         line = end + 1)
        sdb_grid_add(grid, sdb_string(line, (size_t)(end - line)));
    sdb_exec_check_memory(plan->exec, text.failed);
    sdb_buffer_free(&text);
}

static void add_meta(sdb_grid *grid, const scn_named_value *entry) {
    sdb_grid_add(grid, sdb_string(entry->name, strlen(entry->name)));
    sdb_grid_add(grid, entry->value);
}

static void list_meta(sdb_exec *exec, sdb_grid *grid) {
    const sdb_statement *statement = &exec->program->statement;
    if (sdb_word_is_given(&statement->name)) {
        scn_named_value entry = {sdb_exec_word(exec, &statement->name)};
        if (sdb_exec_ok(exec) &&
            sdb_exec_check(exec, scn_meta_get(exec->txn, entry.name, &entry.value),
                           statement->name.at))
            add_meta(grid, &entry);
        return;
    }
    size_t count = 0;
    if (!sdb_exec_check(exec, scn_meta_list(exec->txn, NULL, 0, &count), statement->at)) return;
    scn_named_value *entries = sdb_exec_allocate(exec, &exec->arena, count, sizeof *entries);
    if (!entries ||
        !sdb_exec_check(exec, scn_meta_list(exec->txn, entries, count, &count), statement->at))
        return;
    for (size_t at = 0; at < count; at++) add_meta(grid, &entries[at]);
}

scn_status sdb_run_report(scn_txn *txn, const scn_query *query, scn_id current,
                          scn_rows **out_rows) {
    static const char *const meta_columns[] = {"name", "value"};
    sdb_exec exec;
    sdb_plan plan = {0};
    bool begun = sdb_exec_begin(&exec, txn, query, current);
    const sdb_statement *statement = &exec.program->statement;
    const char *column = statement->explain ? "plan" : "count";
    const char *const *columns = statement->subject ? &column : meta_columns;
    sdb_grid grid = {.width = statement->subject ? 1 : SDB_COUNT(meta_columns)};
    if (begun && !statement->subject) {
        list_meta(&exec, &grid);
    } else if (begun && sdb_plan_make(&plan, &exec, statement->subject,
                                      &(sdb_plan_options){.current = exec.current})) {
        if (statement->explain) {
            explain(&plan, &grid);
        } else {
            count_matches(&plan, &grid);
        }
    }
    sdb_plan_free(&plan);
    scn_status status = sdb_exec_end(&exec);
    if (status == SCN_OK) return sdb_rows_of_grid(&grid, columns, out_rows, &txn->error);
    sdb_grid_free(&grid);
    return status;
}
