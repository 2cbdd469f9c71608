/* component, alter, and setting metadata. */
#include "query/statements/statements.h"

#include <string.h>

static void define(sdb_edit *edit, const char *component, sdb_extent at) {
    sdb_exec *exec = edit->exec;
    scn_component_info info = {component};
    const sdb_declaration *first = edit->statement->declarations;
    for (const sdb_declaration *field = first; field; field = field->next) info.field_count++;
    scn_field_info *next = sdb_exec_allocate(exec, &exec->arena, info.field_count, sizeof *next);
    info.fields = next;
    for (const sdb_declaration *field = first; next && field; field = field->next, next++) {
        *next = (scn_field_info){field->name.text, field->type, field->count};
        if (!field->initial) continue;
        if (field->initial->varies)
            sdb_exec_fail(exec, SCN_INVALID, field->initial->at,
                          "a default cannot depend on the entity");
        next->default_value =
            sdb_evaluate_to_store(exec, field->initial, exec->current, &exec->arena);
    }
    if (sdb_exec_ok(exec)) sdb_exec_check(exec, scn_schema_define(exec->txn, &info), at);
}

void sdb_edit_define(sdb_edit *edit) {
    define(edit, edit->statement->name.text, edit->statement->name.at);
}

void sdb_edit_alter(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_statement *statement = edit->statement;
    const sdb_reference *altered = statement->altered;
    const char *component = altered->name.text, *field = altered->field.text;
    if (statement->verb == SDB_VERB_DROP_FIELD) {
        sdb_exec_check(exec, scn_schema_drop_field(exec->txn, component, field), altered->field.at);
    } else if (statement->verb == SDB_VERB_RENAME_FIELD) {
        sdb_exec_check(exec,
                       scn_schema_rename_field(exec->txn, component, field, statement->name.text),
                       statement->name.at);
    } else {
        const sdb_word *added = &statement->declarations->name;
        const sdb_field *taken = sdb_field_find(sdb_symbol_of(exec, altered)->type, added->text);
        if (taken && strcmp(taken->name, added->text) != 0)
            sdb_exec_fail(exec, SCN_EXISTS, added->at,
                          "%s is a former name of %s.%s, and older programs still find it so",
                          added->text, component, taken->name);
        if (taken)
            sdb_exec_fail(exec, SCN_EXISTS, added->at, "%s already has the field %s", component,
                          taken->name);
        define(edit, component, added->at);
    }
}

void sdb_edit_meta(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_statement *statement = edit->statement;
    const char *name = sdb_exec_word(exec, &statement->name);
    scn_value value = sdb_evaluate_to_store(exec, statement->value, exec->current, &exec->arena);
    if (sdb_exec_ok(exec))
        sdb_exec_check(exec, scn_meta_set(exec->txn, name, &value), statement->name.at);
}
