/* component, struct, enum, alter, index, drop, and setting metadata. */
#include "query/statements/statements.h"

#include "query/engine/addresses.h"

#include <string.h>

/* What a statement is about. */
typedef struct subject {
    scn_type kind; /* SCN_STRUCT, SCN_ENUM, or 0 for a component */
    const char *name;
    const sdb_field *fields;
    size_t field_count;
} subject;

static const char *kind_phrase(scn_type kind) {
    return kind == SCN_ENUM ? "an enum" : kind ? "a struct" : "a component";
}

/* ---- Declaring ---- */

static void *room_for_each(sdb_edit *edit, size_t size, size_t *out_count) {
    *out_count = 0;
    for (const sdb_declaration *each = edit->statement->declarations; each; each = each->next)
        ++*out_count;
    return sdb_exec_allocate(edit->exec, &edit->exec->arena, *out_count, size);
}

static scn_value evaluate_initial(sdb_exec *exec, const sdb_expr *initial) {
    if (initial->varies)
        sdb_exec_fail(exec, SCN_INVALID, initial->at, "a default cannot depend on the entity");
    return sdb_evaluate_to_store(exec, initial, exec->current, &exec->arena);
}

static scn_member describe_field(sdb_exec *exec, const subject *owner,
                                 const sdb_declaration *field) {
    scn_member member = {field->name.text, field->type};
    if (!field->type)
        sdb_exec_fail(exec, SCN_SYNTAX, field->name.at, "a field needs a type, as in %s: i32",
                      field->name.text);
    for (const sdb_word_list *named = field->named_types; named && sdb_exec_ok(exec);
         named = named->next) {
        const sdb_datatype *type;
        if (!owner->kind || strcmp(named->word.text, owner->name) != 0)
            sdb_exec_check(exec, sdb_named_type_require(exec->txn, named->word.text, &type),
                           named->word.at);
    }
    scn_value *initial =
        field->initial ? sdb_exec_allocate(exec, &exec->arena, 1, sizeof *initial) : NULL;
    if (initial) *initial = evaluate_initial(exec, field->initial);
    member.default_value = initial;
    return member;
}

static void declare_fields(sdb_edit *edit, const subject *owner, sdb_extent at) {
    sdb_exec *exec = edit->exec;
    scn_struct_desc desc = {owner->name};
    scn_member *next = room_for_each(edit, sizeof *next, &desc.member_count);
    desc.members = next;
    for (const sdb_declaration *field = edit->statement->declarations; next && field;
         field = field->next)
        *next++ = describe_field(exec, owner, field);
    if (!sdb_exec_ok(exec)) return;
    sdb_exec_check(exec,
                   owner->kind ? scn_schema_declare(exec->txn, &(scn_types){&desc, 1}, NULL)
                               : scn_schema_declare(exec->txn, NULL, &desc),
                   at);
}

static int32_t evaluate_number(sdb_exec *exec, const sdb_expr *initial) {
    scn_value number = evaluate_initial(exec, initial);
    if (number.kind == SCN_KIND_INT && number.integer >= INT32_MIN && number.integer <= INT32_MAX)
        return (int32_t)number.integer;
    sdb_exec_fail(exec, number.kind == SCN_KIND_INT ? SCN_OUT_OF_RANGE : SCN_WRONG_TYPE,
                  initial->at, "the number of an enum's member is an i32");
    return 0;
}

/* The file gives a member another number if the wanted one is taken, or if it has one already. */
static void check_numbers(sdb_edit *edit, const scn_enum_desc *desc) {
    sdb_exec *exec = edit->exec;
    const sdb_datatype *type;
    if (!sdb_edit_check(edit, sdb_named_type_require(exec->txn, desc->name, &type))) return;
    const scn_enumerator *wanted = desc->enumerators;
    for (const sdb_declaration *member = edit->statement->declarations; member;
         member = member->next, wanted++) {
        if (!member->initial) continue;
        const sdb_field *holder = sdb_enumerator_of(type, wanted->value);
        const sdb_field *stored =
            sdb_fields_find(type->fields, type->field_count, wanted->name, strlen(wanted->name));
        if (stored && holder != stored)
            sdb_exec_fail(exec, SCN_EXISTS, member->initial->at,
                          "%s.%s has the number %d, and numbers never change", type->name,
                          (holder ? holder : stored)->name,
                          (int)(holder ? holder : stored)->number);
    }
}

static void declare_members(sdb_edit *edit, const subject *owner, sdb_extent at) {
    sdb_exec *exec = edit->exec;
    scn_enum_desc desc = {owner->name};
    scn_enumerator *next = room_for_each(edit, sizeof *next, &desc.enumerator_count);
    desc.enumerators = next;
    int32_t number = 0;
    for (const sdb_declaration *member = edit->statement->declarations; next && member;
         member = member->next) {
        if (member->type)
            sdb_exec_fail(exec, SCN_SYNTAX, member->name.at,
                          "%s is an enum, whose members have no type", owner->name);
        if (member->initial) number = evaluate_number(exec, member->initial);
        *next++ = (scn_enumerator){member->name.text, number};
        if (number < INT32_MAX) number++;
    }
    scn_types types = {.enums = &desc, .enum_count = 1};
    if (sdb_exec_ok(exec) && sdb_exec_check(exec, scn_schema_declare(exec->txn, &types, NULL), at))
        check_numbers(edit, &desc);
}

static void declare(sdb_edit *edit, const subject *owner, sdb_extent at) {
    (owner->kind == SCN_ENUM ? declare_members : declare_fields)(edit, owner, at);
}

void sdb_edit_declare(sdb_edit *edit) {
    const sdb_statement *statement = edit->statement;
    declare(edit, &(subject){statement->named_kind, statement->name.text}, statement->name.at);
}

/* ---- Altering ---- */

static const sdb_datatype *find_named_type(scn_txn *txn, const char *name) {
    const sdb_type_set *types = sdb_named_types(txn);
    return types ? sdb_type_set_find(types, name) : NULL;
}

/* A component goes before a struct or an enum of its name. */
static bool find_altered(sdb_edit *edit, subject *out) {
    sdb_exec *exec = edit->exec;
    const sdb_word *name = &edit->statement->altered->name;
    scn_type kind = edit->statement->named_kind;
    if (!kind &&
        (sdb_type_find(exec->txn, name->text) || !find_named_type(exec->txn, name->text))) {
        const sdb_type *type;
        if (!sdb_exec_check(exec, sdb_type_require(exec->txn, name->text, &type), name->at))
            return false;
        *out = (subject){0, name->text, type->fields, type->field_count};
        return true;
    }
    const sdb_datatype *type;
    if (!sdb_exec_check(exec, sdb_named_type_require(exec->txn, name->text, &type), name->at))
        return false;
    *out = (subject){type->kind, name->text, type->fields, type->field_count};
    if (kind && kind != type->kind)
        sdb_exec_fail(exec, SCN_WRONG_TYPE, name->at, "%s is %s, not %s", type->name,
                      kind_phrase(type->kind), kind_phrase(kind));
    return sdb_exec_ok(exec);
}

static void add_field(sdb_edit *edit, const subject *owner) {
    sdb_exec *exec = edit->exec;
    const sdb_word *added = &edit->statement->declarations->name;
    const sdb_field *taken =
        sdb_fields_find(owner->fields, owner->field_count, added->text, strlen(added->text));
    if (taken && strcmp(taken->name, added->text) != 0)
        sdb_exec_fail(exec, SCN_EXISTS, added->at,
                      "%s is a former name of %s.%s, and older programs still find it so",
                      added->text, owner->name, taken->name);
    if (taken)
        sdb_exec_fail(exec, SCN_EXISTS, added->at, "%s already has the %s %s", owner->name,
                      owner->kind == SCN_ENUM ? "member" : "field", taken->name);
    declare(edit, owner, added->at);
}

/* A struct or an enum is renamed as a newer program would do it: by listing its former name. */
static scn_status rename_type(scn_txn *txn, const subject *old, const char *name) {
    if (!old->kind) return scn_schema_rename(txn, old->name, name);
    const sdb_datatype *type = find_named_type(txn, old->name), *taken = find_named_type(txn, name);
    if (taken && taken != type)
        return sdb_txn_fail(txn, SCN_EXISTS, "%s names %s already", name, kind_phrase(taken->kind));
    const char *const former_names[] = {type->name, NULL};
    if (old->kind == SCN_STRUCT) {
        scn_struct_desc desc = {name, .former_names = former_names};
        return scn_schema_declare(txn, &(scn_types){&desc, 1}, NULL);
    }
    scn_enum_desc desc = {name, 0, &(scn_enumerator){old->fields->name}, 1, former_names};
    return scn_schema_declare(txn, &(scn_types){.enums = &desc, .enum_count = 1}, NULL);
}

/* Renames the field, or drops it if the statement has no new name. */
static void alter_field(sdb_edit *edit, const subject *owner) {
    sdb_exec *exec = edit->exec;
    scn_txn *txn = exec->txn;
    const sdb_word *field = &edit->statement->altered->field, *name = &edit->statement->name;
    const sdb_field *found;
    scn_status status = sdb_fields_require(owner->name, owner->fields, owner->field_count,
                                           field->text, strlen(field->text), &found, &txn->error);
    if (!sdb_exec_check(exec, status, field->at)) return;
    if (name->text) {
        status = owner->kind ? scn_schema_rename_member(txn, owner->name, field->text, name->text)
                             : scn_schema_rename_field(txn, owner->name, field->text, name->text);
    } else {
        status = owner->kind ? scn_schema_drop_member(txn, owner->name, field->text)
                             : scn_schema_drop_field(txn, owner->name, field->text);
    }
    sdb_exec_check(exec, status, name->text ? name->at : field->at);
}

void sdb_edit_alter(sdb_edit *edit) {
    const sdb_statement *statement = edit->statement;
    subject altered;
    if (!find_altered(edit, &altered)) return;
    if (statement->verb == SDB_VERB_ADD_FIELD) {
        add_field(edit, &altered);
    } else if (statement->verb == SDB_VERB_RENAME_TYPE) {
        sdb_exec_check(edit->exec, rename_type(edit->exec->txn, &altered, statement->name.text),
                       statement->name.at);
    } else {
        alter_field(edit, &altered);
    }
}

void sdb_edit_drop(sdb_edit *edit) {
    const sdb_word *name = &edit->statement->altered->name;
    sdb_exec_check(edit->exec, scn_schema_drop(edit->exec->txn, name->text), name->at);
}

/* ---- Indexes ---- */

void sdb_edit_index(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_expr *indexed = edit->statement->value;
    bool drops = edit->statement->verb == SDB_VERB_DROP_INDEX;
    scn_value room[SDB_LONGEST_ADDRESS];
    sdb_address address;
    if (sdb_address_of(exec, indexed, room, &address)) {
        sdb_exec_check(exec, (drops ? sdb_index_drop : sdb_index_create)(exec->txn, address),
                       indexed->at);
    } else {
        sdb_exec_fail(exec, SCN_INVALID, indexed->at,
                      "an index is on name(), a field such as Health.hp, or a part of one such as "
                      "Bag.items[*].id");
    }
}

/* ---- Metadata ---- */

void sdb_edit_meta(sdb_edit *edit) {
    sdb_exec *exec = edit->exec;
    const sdb_statement *statement = edit->statement;
    const char *name = sdb_exec_word(exec, &statement->name);
    scn_value value = sdb_evaluate_to_store(exec, statement->value, exec->current, &exec->arena);
    if (sdb_exec_ok(exec))
        sdb_exec_check(exec, scn_meta_set(exec->txn, name, &value), statement->name.at);
}
