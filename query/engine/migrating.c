#include "query/engine/migrating.h"

#include "db/scene/migration.h"

static bool names_a_type(const sdb_program *program, const sdb_reference *reference) {
    if (reference->is_tag || !reference->name.text) return false;
    return !reference->is_open || reference == program->statement.altered;
}

void sdb_supply_names(sdb_exec *exec) {
    for (const sdb_reference *each = exec->program->references; each && sdb_exec_ok(exec);
         each = each->next) {
        if (!each->is_tag && each->name.text)
            sdb_exec_check(exec, sdb_migration_supply(exec->txn, each->name.text, each->field.text),
                           each->name.at);
    }
}

bool sdb_has_nothing_to_migrate(scn_txn *txn, const sdb_program *program) {
    const sdb_reference *first = NULL;
    if (program->statement.verb == SDB_VERB_CREATE) return false;
    for (const sdb_reference *each = program->references; each; each = each->next) {
        if (!names_a_type(program, each)) continue;
        if (!first || each->name.at.start < first->name.at.start) first = each;
        const sdb_type *type = sdb_type_find(txn, each->name.text);
        bool is_known = type && (!each->field.text || sdb_field_find(type, each->field.text));
        if (!is_known && !sdb_migration_has_no_values(txn, each->name.text)) return false;
    }
    return first && sdb_migration_has_no_values(txn, first->name.text);
}
