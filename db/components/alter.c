/* Renaming and dropping components, fields and enumerators. */
#include "db/components/draft.h"
#include "db/core/text_checks.h"
#include "db/indexes/indexes.h"

#include <string.h>

/* Renames the field, or drops it if `new_name` is NULL. */
static scn_status alter_field(sdb_draft *draft, const char *owner, sdb_field *fields, size_t *count,
                              const char *name, const char *new_name) {
    const sdb_field *found;
    if (!name) return sdb_txn_fail(draft->txn, SCN_MISUSE, "the field's name is NULL");
    SDB_TRY(
        sdb_fields_require(owner, fields, *count, name, strlen(name), &found, &draft->txn->error));
    size_t index = (size_t)(found - fields);
    sdb_field *field = &fields[index];
    if (new_name) {
        sdb_draft_rename(draft, new_name, field->former_names, &field->name, &field->former_names);
    } else {
        memmove(field, field + 1, (--*count - index) * sizeof *field);
    }
    return SCN_OK;
}

static scn_status find_to_alter(scn_txn *txn, const char *component, const sdb_type **out_type) {
    SDB_TRY(sdb_type_require(txn, component, out_type));
    return (*out_type)->number <= SDB_BUILT_IN_TYPES ? sdb_refuse_built_in(txn, *out_type) : SCN_OK;
}

static scn_status alter_component(scn_txn *txn, const char *component, const char *field,
                                  const char *new_name) {
    const sdb_type *type;
    SDB_TRY(find_to_alter(txn, component, &type));
    sdb_draft draft;
    sdb_component_draft *next;
    sdb_draft_begin(&draft, txn);
    scn_status status = sdb_draft_component(&draft, type, &next);
    if (status == SCN_OK)
        status =
            alter_field(&draft, type->name, next->fields, &next->type.field_count, field, new_name);
    return sdb_txn_leave_write(txn, sdb_draft_end(&draft, status));
}

scn_status scn_schema_rename_field(scn_txn *txn, const char *component, const char *field,
                                   const char *new_name) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_check_short_name(&txn->error, "a field name", new_name));
    return alter_component(txn, component, field, new_name);
}

scn_status scn_schema_drop_field(scn_txn *txn, const char *component, const char *field) {
    SDB_TRY(sdb_txn_enter_write(txn));
    return alter_component(txn, component, field, NULL);
}

static scn_status alter_named(scn_txn *txn, const char *name, const char *member,
                              const char *new_name) {
    const sdb_datatype *old;
    SDB_TRY(sdb_named_type_require(txn, name, &old));
    if (old->kind == SCN_ENUM && !new_name)
        return sdb_txn_fail(txn, SCN_INVALID, "a member of the enum %s can be renamed, not dropped",
                            old->name);
    sdb_draft draft;
    sdb_draft_begin(&draft, txn);
    scn_status status = sdb_draft_open_types(&draft);
    if (status == SCN_OK) {
        sdb_datatype *type = draft.types.named[old->index];
        status =
            alter_field(&draft, type->name, type->fields, &type->field_count, member, new_name);
    }
    return sdb_txn_leave_write(txn, sdb_draft_end(&draft, status));
}

scn_status scn_schema_rename_member(scn_txn *txn, const char *type, const char *member,
                                    const char *new_name) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_check_short_name(&txn->error, "a member's name", new_name));
    return alter_named(txn, type, member, new_name);
}

scn_status scn_schema_drop_member(scn_txn *txn, const char *type, const char *member) {
    SDB_TRY(sdb_txn_enter_write(txn));
    return alter_named(txn, type, member, NULL);
}

scn_status scn_schema_rename(scn_txn *txn, const char *component, const char *new_name) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_check_short_name(&txn->error, "a component name", new_name));
    SDB_TRY(find_to_alter(txn, component, &type));
    sdb_draft draft;
    sdb_component_draft *next;
    sdb_draft_begin(&draft, txn);
    scn_status status = sdb_draft_component(&draft, type, &next);
    if (status == SCN_OK)
        sdb_draft_rename(&draft, new_name, type->former_names, &next->type.name,
                         &next->type.former_names);
    return sdb_txn_leave_write(txn, sdb_draft_end(&draft, status));
}

scn_status scn_schema_drop(scn_txn *txn, const char *component) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(find_to_alter(txn, component, &type));
    sdb_chunk holders;
    SDB_EACH_CHUNK(&txn->store, sdb_component_set(type->number), &holders) {
        sdb_component_remove(txn, type, &holders);
        sdb_store_spill_if_full(&txn->store);
    }
    sdb_type_store(txn, &(sdb_type){type->number, type->name, type->former_names, .dropped = true});
    sdb_indexes_follow_type(txn, type->number, false);
    return sdb_txn_leave_write(txn, SCN_OK);
}
