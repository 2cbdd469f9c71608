#include "query/engine/typing.h"

#include "query/engine/functions.h"

#include <string.h>

typedef struct sdb_typing {
    const sdb_datatype *type;
    const sdb_expr *model;        /* the operand whose type the others meet */
    const sdb_datatype *expected; /* of those others; NULL if it makes no difference */
    const scn_value *conformed;   /* the only other one, if it is a literal */
} sdb_typing;

/* An element that names can speak of. Either type may be unknown. */
typedef struct scope {
    const sdb_datatype *element, *key;
    const struct scope *outer;
} scope;

static bool holds_named(const sdb_datatype *type) { return type && type->holds & SDB_HOLDS_NAMED; }

const sdb_datatype *sdb_type_of(const sdb_exec *exec, const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_FIELD || expr->kind == SDB_EXPR_NAME)
        return sdb_without_option(sdb_symbol_of(exec, expr->reference)->datatype);
    if (expr->kind == SDB_EXPR_ALIAS ||
        (expr->kind == SDB_EXPR_AGGREGATE && expr->function->aggregate >= SDB_AGGREGATE_MIN))
        return sdb_type_of(exec, expr->first);
    if (!exec->typings || !sdb_kind_has_operands(expr->kind)) return NULL;
    return sdb_without_option(exec->typings[expr->slot].type);
}

/* A struct's field or an enum's member; NULL with the run failed. */
static const sdb_field *require_member(sdb_exec *exec, const sdb_datatype *type,
                                       const scn_value *name, sdb_extent at) {
    const sdb_field *member = NULL;
    if (!sdb_exec_ok(exec)) return NULL;
    scn_error *error = &exec->txn->error;
    scn_status status = sdb_fields_require(type->name, type->fields, type->field_count, name->data,
                                           name->size, &member, error);
    if (status != SCN_OK && type->kind == SCN_ENUM) status = error->status = SCN_OUT_OF_RANGE;
    sdb_exec_check(exec, status, at);
    return member;
}

/* ---- Values that are written out. What is of another sort than its type is left alone. ---- */

typedef struct conformer {
    sdb_exec *exec;
    sdb_arena *arena;
    sdb_extent at;
} conformer;

static scn_value conform(const conformer *job, const sdb_datatype *type, const scn_value *value);

static scn_value name_of(const sdb_field *member) {
    return sdb_string(member->name, strlen(member->name));
}

static scn_value conform_struct(const conformer *job, const sdb_datatype *type,
                                const scn_value *value) {
    sdb_exec *exec = job->exec;
    const scn_entry *given = value->data;
    scn_entry *entries = sdb_exec_allocate(exec, job->arena, type->field_count, sizeof *entries);
    if (!entries) return sdb_null();
    for (size_t at = 0; at < value->size; at++) {
        if (given[at].key.kind != SCN_KIND_STRING) return *value;
        const sdb_field *field = require_member(exec, type, &given[at].key, job->at);
        if (!field) return sdb_null();
        entries[field - type->fields] =
            (scn_entry){name_of(field), conform(job, field->datatype, &given[at].value)};
    }
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        if (!sdb_value_is_null(&entries[at].key)) continue;
        entries[at].key = name_of(field);
        entries[at].value = sdb_field_decode(exec->txn, field, field->initial, job->arena);
    }
    return (scn_value){SCN_KIND_STRUCT, .data = entries, .size = type->field_count};
}

static scn_value conform(const conformer *job, const sdb_datatype *type, const scn_value *value) {
    if (!holds_named(type) || !sdb_exec_work(job->exec, 1)) return *value;
    type = sdb_without_option(type);
    if (type->kind == SCN_ENUM && value->kind == SCN_KIND_STRING) {
        const sdb_field *member = require_member(job->exec, type, value, job->at);
        return member ? name_of(member) : sdb_null();
    }
    if (type->kind == SCN_STRUCT && sdb_value_is_keyed(value))
        return conform_struct(job, type, value);
    if (type->key ? !sdb_value_is_keyed(value) : !type->element || value->kind != SCN_KIND_LIST)
        return *value;
    size_t count = sdb_value_child_count(value);
    scn_value *children = sdb_exec_allocate(job->exec, job->arena, count, sizeof *children);
    if (!children) return sdb_null();
    for (size_t at = 0; at < count; at++)
        children[at] = conform(job, sdb_part_type(type, at), (const scn_value *)value->data + at);
    return (scn_value){value->kind, .data = children, .size = value->size};
}

/* Null unless the expression is a literal and the type has names to check. */
static scn_value conform_literal(sdb_exec *exec, const sdb_datatype *type, const sdb_expr *expr) {
    if (!expr->literal || !holds_named(type)) return sdb_null();
    scn_value value = sdb_evaluate(exec, expr, SCN_SCENE);
    return conform(&(conformer){exec, &exec->learned, expr->at}, type, &value);
}

scn_value sdb_evaluate_conformed(sdb_exec *exec, const sdb_expr *whole, const sdb_expr *operand,
                                 scn_id id) {
    const sdb_typing *typing = &exec->typings[whole->slot];
    if (!typing->expected || operand == typing->model) return sdb_evaluate(exec, operand, id);
    if (typing->conformed) return *typing->conformed;
    scn_value value = sdb_evaluate(exec, operand, id);
    if (!operand->literal && operand->kind != SDB_EXPR_LIST && operand->kind != SDB_EXPR_BRACES)
        return value;
    return conform(&(conformer){exec, sdb_scratch(exec), operand->at}, typing->expected, &value);
}

static void expect(sdb_exec *exec, const sdb_expr *whole, const sdb_expr *model,
                   const sdb_datatype *expected) {
    if (!holds_named(expected)) return;
    sdb_typing *typing = &exec->typings[whole->slot];
    typing->model = model;
    typing->expected = expected;
    for (const sdb_expr *operand = whole->first; operand; operand = operand->next) {
        if (operand == model || !operand->literal) continue;
        scn_value value = conform_literal(exec, expected, operand);
        if (whole->first->next->next) continue;
        typing->conformed = sdb_arena_copy(&exec->learned, &value, sizeof value);
        sdb_exec_check_memory(exec, !typing->conformed);
    }
}

/* ---- Types ---- */

static const sdb_datatype *list_of(sdb_exec *exec, const sdb_datatype *element) {
    sdb_datatype *list = element ? sdb_exec_allocate(exec, &exec->learned, 1, sizeof *list) : NULL;
    if (list) *list = (sdb_datatype){SCN_ARRAY, SCN_LIST, element, .holds = element->holds};
    return list;
}

static const sdb_datatype *element_of(const sdb_datatype *type) {
    return !type || sdb_is_any(type) ? type : sdb_without_option(type->element);
}

/* What `in` looks for, and `without` takes away. */
static const sdb_datatype *member_of(const sdb_datatype *type) {
    return type && type->key ? type->key : element_of(type);
}

/* `step` is NULL unless it is written out. */
static const sdb_datatype *step_into(sdb_exec *exec, const sdb_datatype *type,
                                     const scn_value *step, bool is_dotted, sdb_extent at) {
    if (!type || sdb_is_any(type)) return type;
    bool is_name = step && step->kind == SCN_KIND_STRING;
    if (type->kind == SCN_STRUCT) {
        const sdb_field *field = is_name ? require_member(exec, type, step, at) : NULL;
        return field ? sdb_without_option(field->datatype) : NULL;
    }
    if (type->key && type->key->kind == SCN_ENUM && is_name)
        require_member(exec, type->key, step, at);
    if (!type->key && is_name && is_dotted && sdb_axis_index(step) < 0)
        sdb_exec_fail(exec, SCN_WRONG_TYPE, at, "a value of type %s has no field \"%.*s\"%s",
                      sdb_datatype_text(type).text, SDB_SHOWN(exec->program, at),
                      type->kind == SCN_ARRAY    ? "; [*] takes each element, and [0] the first"
                      : type->kind == SCN_ENTITY ? "; -> follows an entity"
                                                 : "");
    return element_of(type);
}

/* ---- Names ---- */

static bool is_part(const scope *inner, const char *name) {
    const sdb_datatype *type = inner->element;
    return type && type->kind == SCN_STRUCT &&
           sdb_fields_find(type->fields, type->field_count, name, strlen(name));
}

/* The role that a name has before any component can claim it. */
static bool find_role(const scope *inner, sdb_symbol *symbol) {
    bool is_key = !strcmp(symbol->name, "key");
    for (symbol->levels_out = 0; inner; inner = inner->outer, symbol->levels_out++) {
        symbol->datatype = inner->element;
        if (is_part(inner, symbol->name)) return true;
        if (!is_key && strcmp(symbol->name, "it") != 0) continue;
        symbol->role = is_key ? SDB_ROLE_KEY : SDB_ROLE_ELEMENT;
        if (is_key) symbol->datatype = inner->key;
        return true;
    }
    symbol->levels_out = 0;
    symbol->datatype = NULL;
    return false;
}

static void check_name(sdb_exec *exec, const sdb_expr *expr, const scope *inner) {
    const sdb_reference *reference = expr->reference;
    sdb_symbol *symbol = &exec->symbols[reference->slot];
    if (!find_role(inner, symbol)) {
        const sdb_datatype *element = inner ? inner->element : NULL;
        bool has_no_parts = element && !sdb_is_any(element) && element->kind != SCN_STRUCT &&
                            !element->key && !sdb_is_vector(element->kind);
        if (has_no_parts || sdb_type_find(exec->txn, symbol->name)) {
            sdb_look_up_component(exec, reference, symbol);
            return;
        }
        symbol->role = expr->first ? SDB_ROLE_COLUMN : SDB_ROLE_PART;
        symbol->datatype = element ? element : &sdb_any_type;
        if (expr->first) symbol->datatype = sdb_type_of(exec, expr->first);
    }
    const sdb_word *names[] = {&reference->name, &reference->field};
    for (size_t at = symbol->role != SDB_ROLE_PART; at < SDB_COUNT(names); at++) {
        if (!names[at]->text) continue;
        scn_value name = sdb_string(names[at]->text, strlen(names[at]->text));
        symbol->datatype = step_into(exec, symbol->datatype, &name, true, names[at]->at);
    }
}

/* ---- Expressions ---- */

static void check(sdb_exec *exec, const sdb_expr *expr, const scope *inner);

static void check_selector(sdb_exec *exec, const sdb_selector *selector) {
    if (!selector) return;
    for (const sdb_selector *term = selector->terms; term; term = term->next)
        check_selector(exec, term);
    for (size_t at = 0; at < selector->step_count; at++)
        check(exec, selector->steps[at].filter, NULL);
}

static scope scope_of(const sdb_datatype *whole, const scope *outer) {
    const sdb_datatype *key = whole && whole->key ? whole->key : NULL;
    return (scope){element_of(whole), key, outer};
}

/* Of a step that is no arrow. */
static const sdb_datatype *check_step(sdb_exec *exec, const sdb_datatype *type,
                                      const sdb_expr *step, const scope *inner) {
    if (step->join == SDB_TOKEN_EACH) return element_of(type);
    if (step->join == SDB_TOKEN_WHERE) {
        scope kept = scope_of(type, inner);
        check(exec, step, &kept);
        return type && (type->key || sdb_is_any(type)) ? type : list_of(exec, kept.element);
    }
    check(exec, step, inner);
    bool is_written = step->kind == SDB_EXPR_LITERAL || step->kind == SDB_EXPR_PARAMETER;
    scn_value value = is_written ? sdb_evaluate(exec, step, SCN_SCENE) : sdb_null();
    return step_into(exec, type, is_written ? &value : NULL, step->join == '.', step->at);
}

static const sdb_datatype *check_path(sdb_exec *exec, const sdb_expr *path, const scope *inner) {
    const sdb_datatype *type = NULL;
    bool is_many = false;
    for (const sdb_expr *step = path->first; step && sdb_exec_ok(exec); step = step->next) {
        if (step == path->first || step->join == SDB_TOKEN_ARROW) {
            check(exec, step, step == path->first ? inner : NULL);
            type = sdb_type_of(exec, step);
        } else {
            type = check_step(exec, type, step, inner);
            is_many |= step->join == SDB_TOKEN_EACH;
        }
    }
    return is_many ? list_of(exec, type) : type;
}

static const sdb_datatype *check_call(sdb_exec *exec, const sdb_expr *call) {
    const sdb_function *function = sdb_function_of(call);
    const sdb_datatype *first = call->first ? sdb_type_of(exec, call->first) : NULL;
    if (function->signature.traits & SDB_TAKES_ELEMENTS)
        expect(exec, call, call->first, member_of(first));
    switch (function->gives) {
    case SDB_GIVES_FIRST: return first;
    case SDB_GIVES_KEYS: return first ? list_of(exec, first->key) : NULL;
    case SDB_GIVES_ELEMENTS: return list_of(exec, element_of(first));
    case SDB_GIVES_ELEMENT: return element_of(first);
    default: return NULL;
    }
}

static void check_test(sdb_exec *exec, const sdb_expr *test) {
    const sdb_expr *left = test->first, *right = left->next;
    const sdb_datatype *left_type = sdb_type_of(exec, left), *right_type = sdb_type_of(exec, right);
    bool is_in = test->kind == SDB_EXPR_IN;
    if (right_type) {
        expect(exec, test, right, is_in ? member_of(right_type) : right_type);
    } else {
        expect(exec, test, left, is_in ? list_of(exec, left_type) : left_type);
    }
}

/* The expression may be NULL. A column that it refers to has been checked. */
static void check(sdb_exec *exec, const sdb_expr *expr, const scope *inner) {
    if (!expr || expr->kind == SDB_EXPR_ALIAS || !sdb_exec_ok(exec)) return;
    if (expr->kind == SDB_EXPR_NAME) {
        check_name(exec, expr, inner);
    } else if (expr->kind == SDB_EXPR_SELECTOR) {
        check_selector(exec, expr->selector);
    } else if (expr->kind == SDB_EXPR_PATH) {
        exec->typings[expr->slot].type = check_path(exec, expr, inner);
    } else {
        for (const sdb_expr *operand = expr->first; operand; operand = operand->next)
            check(exec, operand, inner);
        if (expr->kind == SDB_EXPR_CALL) exec->typings[expr->slot].type = check_call(exec, expr);
        if (expr->first && (expr->kind == SDB_EXPR_COMPARE || expr->kind == SDB_EXPR_IN))
            check_test(exec, expr);
    }
}

/* ---- Statements ---- */

/* After a step that takes many parts, the rest of the item can speak of each. */
static void check_item(sdb_exec *exec, const sdb_edit_item *item, const sdb_datatype *type,
                       const sdb_expr *step, const scope *inner) {
    for (; step && !sdb_step_takes_many(step); step = step->next)
        type = check_step(exec, type, step, inner);
    if (step) {
        scope each = scope_of(type, inner);
        check(exec, step, &each);
        check_item(exec, item, each.element, step->next, &each);
    } else if (item->value) {
        check(exec, item->value, inner);
        conform_literal(exec, type, item->value);
    }
}

static void check_outputs(sdb_exec *exec, const sdb_outputs *outputs) {
    for (const sdb_output *output = outputs->first; output; output = output->next)
        check(exec, output->expr, NULL);
}

static bool needs_types(const sdb_exec *exec) {
    for (uint32_t slot = 0; slot < exec->program->reference_count; slot++) {
        const sdb_field *field = exec->symbols[slot].field;
        if (field && !sdb_is_simple(field->type)) return true;
    }
    return exec->program->names_parts;
}

void sdb_check_types(sdb_exec *exec) {
    const sdb_statement *statement = &exec->program->statement;
    const sdb_find *find = &statement->find;
    if (!needs_types(exec)) return;
    exec->typings =
        sdb_exec_allocate(exec, &exec->learned, exec->program->constant_count, sizeof(sdb_typing));
    check_selector(exec, statement->subject);
    check_selector(exec, statement->place);
    check(exec, statement->value, NULL);
    for (const sdb_edit_item *item = statement->items; item; item = item->next) {
        const sdb_symbol *target = item->target ? sdb_symbol_of(exec, item->target) : NULL;
        check_item(exec, item, target ? sdb_without_option(target->datatype) : NULL, item->parts,
                   NULL);
    }
    for (const sdb_declaration *field = statement->declarations; field; field = field->next)
        check(exec, field->initial, NULL);
    check_outputs(exec, &find->columns);
    check_outputs(exec, &find->groups);
    check_outputs(exec, &find->order);
    check(exec, find->having, NULL);
    check(exec, find->limit, NULL);
    check(exec, find->offset, NULL);
}
