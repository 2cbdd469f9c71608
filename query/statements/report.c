/* The statements that read a small table at once: count, meta, index and explain. */
#include "query/statements/statements.h"

#include "db/indexes/indexes.h"
#include "query/engine/shortlist.h"

#include <string.h>

static void count_matches(sdb_plan *plan, sdb_grid *grid) {
    uint64_t count = 0;
    sdb_chunk chunk;
    for (uint64_t number = 0; sdb_node_next(plan, plan->root, number, &chunk);
         number = chunk.number + 1)
        count += sdb_chunk_count(&chunk);
    sdb_grid_add(grid, sdb_unsigned(count));
}

/* False unless an index gives the first rows. */
static bool describe_shortlist(sdb_plan *plan, const sdb_find *find, sdb_buffer *text) {
    uint64_t offset, wanted = sdb_rows_wanted(plan->exec, &offset);
    sdb_shortlist list = {0};
    bool is_indexed = sdb_suits_shortlist(wanted) &&
                      sdb_shortlist_look_up(plan, find->order.first, (size_t)wanted, &list);
    if (is_indexed) {
        sdb_buffer_append_text(text,
                               list.index ? "in order of index " : "in order of spatial index");
        if (list.index) sdb_index_path_spell(&list.index->path, text);
        sdb_buffer_append_byte(text, '\n');
    }
    sdb_array_free(&list.entries);
    return is_indexed;
}

static void describe_clauses(sdb_plan *plan, sdb_buffer *text) {
    const sdb_program *program = plan->exec->program;
    const sdb_statement *statement = &program->statement;
    const sdb_find *find = &statement->find;
    if (statement->verb != SDB_VERB_FIND) {
        sdb_buffer_printf(text, "%.*s\n", SDB_SHOWN(program, statement->at));
        return;
    }
    bool grouped = sdb_find_is_grouped(find);
    if (grouped || !find->order.count || !describe_shortlist(plan, find, text))
        sdb_buffer_printf(text, "%s\n%s", grouped ? "group" : "put in tree order",
                          find->order.count ? "sort\n" : "");
    if (find->limit)
        sdb_buffer_printf(text, "%s %.*s\n",
                          grouped || find->order.count ? "keep the first" : "stop after",
                          SDB_SHOWN(program, find->limit->at));
}

static void explain(sdb_plan *plan, sdb_grid *grid) {
    sdb_buffer text = {0};
    sdb_explain(plan, &text);
    describe_clauses(plan, &text);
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

static void list_indexes(sdb_exec *exec, sdb_grid *grid) {
    sdb_buffer text = {0};
    for (const sdb_field_index *index = NULL; (index = sdb_index_after(exec->txn, index));) {
        text.size = 0;
        sdb_index_path_spell(&index->path, &text);
        sdb_grid_add(grid, sdb_string(text.data, text.size));
        sdb_grid_add(grid, index->path.type ? index->path.address.steps[0] : sdb_null());
        sdb_grid_add(grid, sdb_unsigned(sdb_pairs_count(sdb_index_entries(exec->txn, index))));
    }
    sdb_exec_check_memory(exec, text.failed);
    sdb_buffer_free(&text);
}

scn_status sdb_run_report(scn_txn *txn, const scn_query *query, scn_id current,
                          scn_rows **out_rows) {
    static const char *const meta_columns[] = {"name", "value"};
    static const char *const index_columns[] = {"index", "component", "entries"};
    sdb_exec exec;
    sdb_plan plan = {0};
    bool begun = sdb_exec_begin(&exec, txn, query, current);
    const sdb_statement *statement = &exec.program->statement;
    const char *column = statement->explain ? "plan" : "count";
    const char *const *columns = statement->subject ? &column : meta_columns;
    sdb_grid grid = {.width = statement->subject ? 1 : SDB_COUNT(meta_columns)};
    if (begun && statement->verb == SDB_VERB_LIST_INDEXES) {
        columns = index_columns;
        grid.width = SDB_COUNT(index_columns);
        list_indexes(&exec, &grid);
    } else if (begun && !statement->subject) {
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
