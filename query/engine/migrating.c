#include "query/engine/migrating.h"

#include "db/scene/migration.h"
#include "query/values/rows.h"

void sdb_supply_names(sdb_exec *exec) {
    for (const sdb_reference *each = exec->program->references; each && sdb_exec_ok(exec);
         each = each->next) {
        if (!each->is_tag && each->name.text)
            sdb_exec_check(exec, sdb_migration_supply(exec->txn, each->name.text, each->field.text),
                           each->name.at);
    }
}

static bool has_no_values(scn_txn *txn, const sdb_reference *reference) {
    return reference->name.text && sdb_migration_has_no_values(txn, reference->name.text);
}

/* Whether the selector asks for a component that no entity has. */
static bool matches_nothing(scn_txn *txn, const sdb_selector *selector) {
    const sdb_expr *filter =
        selector && selector->step_count ? selector->steps[selector->step_count - 1].filter : NULL;
    for (const sdb_expr *each = filter ? filter->first : NULL; each; each = each->next) {
        if (each->kind == SDB_EXPR_COMPONENT && has_no_values(txn, each->reference)) return true;
    }
    return false;
}

/* A slip in the name of something that does have values must stay an error. */
static bool has_nothing_to_convert(scn_txn *txn, const sdb_program *program) {
    const sdb_statement *statement = &program->statement;
    size_t named = 0, without_values = 0;
    for (const sdb_reference *each = program->references; each; each = each->next) {
        if (each->is_tag || (each->is_open && each != statement->altered)) continue;
        named++;
        const sdb_type *type = each->name.text ? sdb_type_find(txn, each->name.text) : NULL;
        if (has_no_values(txn, each)) {
            without_values++;
        } else if (!type || (each->field.text && !sdb_field_find(type, each->field.text))) {
            return false;
        }
    }
    if (matches_nothing(txn, statement->subject)) return true;
    bool only_converts =
        statement->altered || (statement->subject && statement->verb != SDB_VERB_ADD);
    return only_converts && named > 0 && without_values == named;
}

scn_status sdb_run_in_migration(sdb_statement_runner *run, scn_txn *txn, const scn_query *query,
                                scn_id current, scn_rows **out_rows) {
    scn_status status = run(txn, query, current, out_rows);
    if (status != SCN_NOT_FOUND && status != SCN_EXISTS && status != SCN_WRONG_TYPE) return status;
    scn_error refusal = txn->error;
    if (has_nothing_to_convert(txn, query->program))
        return sdb_rows_create((sdb_row_source){0}, NULL, 0, out_rows, &txn->error);
    if (status == SCN_NOT_FOUND && sdb_migration_supply_members(txn) == SCN_OK)
        return run(txn, query, current, out_rows);
    txn->error = refusal;
    return sdb_txn_leave(txn, status);
}
