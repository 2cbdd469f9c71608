/* Running a statement on a transaction. */
#include "query/statements/statements.h"

#include "query/engine/migrating.h"
#include "query/engine/plan.h"
#include "query/statements/prepared.h"

static void (*const editors[])(sdb_edit *edit) = {
    [SDB_VERB_CREATE] = sdb_edit_create,
    [SDB_VERB_SET] = sdb_edit_set,
    [SDB_VERB_ADD] = sdb_edit_set,
    [SDB_VERB_REMOVE] = sdb_edit_remove,
    [SDB_VERB_RENAME] = sdb_edit_set,
    [SDB_VERB_MOVE] = sdb_edit_move,
    [SDB_VERB_LINK] = sdb_edit_link,
    [SDB_VERB_UNLINK] = sdb_edit_unlink,
    [SDB_VERB_PREFAB] = sdb_edit_prefab,
    [SDB_VERB_INSTANTIATE] = sdb_edit_instantiate,
    [SDB_VERB_ENABLE] = sdb_edit_flag,
    [SDB_VERB_DISABLE] = sdb_edit_flag,
    [SDB_VERB_STATIC] = sdb_edit_flag,
    [SDB_VERB_DYNAMIC] = sdb_edit_flag,
    [SDB_VERB_DESTROY] = sdb_edit_destroy,
    [SDB_VERB_DECLARE] = sdb_edit_declare,
    [SDB_VERB_ADD_FIELD] = sdb_edit_alter,
    [SDB_VERB_DROP_FIELD] = sdb_edit_alter,
    [SDB_VERB_RENAME_FIELD] = sdb_edit_alter,
    [SDB_VERB_RENAME_TYPE] = sdb_edit_alter,
    [SDB_VERB_DROP_COMPONENT] = sdb_edit_drop,
    [SDB_VERB_INDEX] = sdb_edit_index,
    [SDB_VERB_DROP_INDEX] = sdb_edit_index,
    [SDB_VERB_SET_META] = sdb_edit_meta,
};

static void edit_scene(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_selector *subject = edit->statement->subject;
    if (subject)
        sdb_collect(exec, subject, &(sdb_plan_options){.current = exec->current}, &edit->matches);
    if (sdb_exec_ok(exec)) editors[edit->statement->verb](edit);
    sdb_exec_check_memory(exec, edit->created.failed);
}

static scn_status run_edit(scn_txn *txn, const scn_query *query, scn_id current,
                           scn_rows **out_rows) {
    SDB_TRY(sdb_txn_enter_write(txn));
    /* The rows come first, since nothing may fail once the change is made. */
    scn_rows *rows;
    SDB_TRY(sdb_rows_create((sdb_row_source){0}, NULL, 0, &rows, &txn->error));
    size_t savepoint = sdb_txn_atomic_begin(txn);
    sdb_exec exec;
    sdb_edit edit = {&exec, &query->program->statement};
    if (sdb_exec_begin(&exec, txn, query, current)) edit_scene(&edit);
    sdb_idset_free(&edit.matches);
    rows->changed = edit.changed;
    rows->created = edit.created;
    scn_status status =
        sdb_txn_leave_write(txn, sdb_txn_atomic_finish(txn, savepoint, sdb_exec_end(&exec)));
    if (status == SCN_OK) *out_rows = rows;
    if (status != SCN_OK) scn_rows_close(rows);
    return status;
}

static scn_status run(scn_txn *txn, const scn_query *query, scn_id current, scn_rows **out_rows) {
    const sdb_statement *statement = &query->program->statement;
    if (statement->kind == SCN_QUERY_SQL || statement->kind == SCN_QUERY_TRANSACTION) {
        sdb_error_set(&txn->error, SCN_INVALID, "%.*s runs in a session, not on a transaction",
                      SDB_SHOWN(query->program, statement->at));
        sdb_program_point_at(query->program, statement->at, &txn->error);
        return SCN_INVALID;
    }
    if (scn_query_writes(query)) return run_edit(txn, query, current, out_rows);
    if (statement->verb == SDB_VERB_FIND && !statement->explain)
        return sdb_run_find(txn, query, current, out_rows);
    return sdb_run_report(txn, query, current, out_rows);
}

scn_status scn_query_run(scn_txn *txn, const scn_query *query, scn_id current,
                         scn_rows **out_rows) {
    if (out_rows) *out_rows = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, query);
    scn_rows *rows = NULL;
    SDB_TRY(txn->migration ? sdb_run_in_migration(run, txn, query, current, &rows)
                           : run(txn, query, current, &rows));
    return sdb_rows_hand_over(rows, out_rows, &txn->error);
}

static scn_status run_in_script(void *txn, const scn_query *query, scn_rows **out_rows) {
    return scn_query_run(txn, query, SCN_SCENE, out_rows);
}

scn_status scn_txn_execute(scn_txn *txn, const char *text, scn_rows **out_rows) {
    if (out_rows) *out_rows = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, text);
    return sdb_script_run(text, run_in_script, txn, out_rows, &txn->error);
}
