/* An expression's value for one entity. */
#include "query/engine/exec.h"

#include "query/engine/functions.h"
#include "query/engine/lazy.h"
#include "query/engine/nested.h"
#include "query/engine/typing.h"
#include "query/values/caseless.h"

#include <stdlib.h>
#include <string.h>

bool sdb_holds_tag(sdb_exec *exec, const sdb_symbol *tag, scn_id id) {
    for (size_t at = 0; at < tag->tag_count; at++) {
        if (sdb_bitmap_has(&exec->txn->store, sdb_tag_set(tag->tags[at]), id)) return true;
    }
    return false;
}

scn_id sdb_entity_of(sdb_exec *exec, const scn_value *value, sdb_extent at) {
    if (value->kind == SCN_KIND_ENTITY || value->kind == SCN_KIND_INT)
        return sdb_is_alive(exec->txn, (scn_id)value->integer) ? (scn_id)value->integer : SCN_NO_ID;
    if (!sdb_value_is_null(value))
        sdb_exec_fail(exec, SCN_WRONG_TYPE, at, "an entity is needed here, not %s",
                      sdb_kind_phrase(value));
    return SCN_NO_ID;
}

uint64_t sdb_evaluate_count(sdb_exec *exec, const sdb_expr *expr, const char *what) {
    scn_value value = sdb_evaluate(exec, expr, exec->current);
    bool integer = value.kind == SCN_KIND_INT;
    if (value.kind == SCN_KIND_UINT || (integer && value.integer >= 0))
        return (uint64_t)value.integer;
    sdb_exec_fail(exec, integer ? SCN_OUT_OF_RANGE : SCN_WRONG_TYPE, expr->at,
                  "%s is a whole number from 0 up, not %s", what,
                  integer ? "a negative one" : sdb_kind_phrase(&value));
    return 0;
}

static scn_value remember(sdb_exec *exec, sdb_constant *constant, scn_value value) {
    if (!sdb_value_keep(&value, &exec->learned)) return sdb_exec_no_memory(exec);
    *constant = (sdb_constant){true, value};
    return value;
}

/* ---- Conditions ---- */

scn_value sdb_truth(sdb_exec *exec, const scn_value *value, sdb_extent at) {
    if (sdb_value_is_null(value)) return *value;
    if (sdb_value_is_number(value)) return sdb_bool(sdb_real_of(value) != 0);
    return sdb_exec_fail(exec, SCN_WRONG_TYPE, at, "a condition is true or false, and this is %s",
                         sdb_kind_phrase(value));
}

static scn_value evaluate_truth(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_value value = sdb_evaluate(exec, expr, id);
    return sdb_truth(exec, &value, expr->at);
}

bool sdb_holds(sdb_exec *exec, const sdb_expr *condition, scn_id id, bool wanted) {
    exec->level++;
    scn_value truth = evaluate_truth(exec, condition, id);
    sdb_arena_reset(sdb_scratch(exec));
    exec->level--;
    return !sdb_value_is_null(&truth) && (truth.integer != 0) == wanted;
}

static scn_value evaluate_logic(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    bool decisive = expr->kind == SDB_EXPR_OR, unknown = false;
    for (const sdb_expr *operand = expr->first; operand; operand = operand->next) {
        scn_value truth = evaluate_truth(exec, operand, id);
        if (!sdb_value_is_null(&truth) && (truth.integer != 0) == decisive) return truth;
        unknown |= sdb_value_is_null(&truth);
    }
    return unknown ? sdb_null() : sdb_bool(!decisive);
}

static scn_value evaluate_not(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_value truth = evaluate_truth(exec, expr->first, id);
    return sdb_value_is_null(&truth) ? truth : sdb_bool(!truth.integer);
}

/* A field has one type, so a value of another sort can only be a mistake. A key, say, has not. */
static bool has_declared_type(const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_PATH && expr->first->next->join != SDB_TOKEN_ARROW)
        expr = expr->first;
    return expr->kind == SDB_EXPR_FIELD || expr->kind == SDB_EXPR_NAME;
}

static bool is_any(const sdb_exec *exec, const sdb_expr *expr) {
    return sdb_is_any(sdb_type_of(exec, expr));
}

static bool satisfies(int comparison, int order) {
    switch (comparison) {
    case '=': return order == 0;
    case '<': return order < 0;
    case '>': return order > 0;
    case SDB_TOKEN_AT_MOST: return order <= 0;
    case SDB_TOKEN_AT_LEAST: return order >= 0;
    default: return order != 0;
    }
}

static scn_value evaluate_comparison(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    const sdb_expr *left = expr->first, *right = left->next;
    scn_value a = sdb_evaluate_operand(exec, expr, left, id);
    scn_value b = sdb_evaluate_operand(exec, expr, right, id);
    if (sdb_value_is_null(&a) || sdb_value_is_null(&b)) return sdb_null();
    if (!sdb_same_sort(&a, &b)) {
        bool asks_order = right->join != '=' && right->join != SDB_TOKEN_NOT_EQUAL;
        if (is_any(exec, left) || is_any(exec, right))
            return asks_order ? sdb_null() : sdb_bool(right->join != '=');
        if (sdb_value_nests(&a) || sdb_value_nests(&b) || has_declared_type(left) ||
            has_declared_type(right))
            return sdb_exec_fail(exec, SCN_WRONG_TYPE, expr->at, "cannot compare %s with %s",
                                 sdb_kind_phrase(&a), sdb_kind_phrase(&b));
    }
    if (sdb_value_has_nan(&a) || sdb_value_has_nan(&b))
        return sdb_bool(right->join == SDB_TOKEN_NOT_EQUAL);
    int order = left->literal && !right->literal ? -sdb_value_order(&b, &a, true)
                                                 : sdb_value_order(&a, &b, right->literal);
    return sdb_bool(satisfies(right->join, order));
}

static bool matches_caselessly(sdb_exec *exec, const sdb_expr *expr, scn_value text,
                               scn_value pattern) {
    sdb_constant *constant = &exec->constants[expr->slot + 1];
    if (constant->known) {
        pattern = constant->value;
    } else if (!sdb_make_caseless(&pattern, sdb_scratch(exec))) {
        sdb_exec_no_memory(exec);
    } else if (!expr->first->next->varies) {
        remember(exec, constant, pattern);
    }
    return sdb_exec_check_memory(exec, !sdb_make_caseless(&text, sdb_scratch(exec))) &&
           sdb_glob(pattern.data, pattern.size, text.data, text.size);
}

static scn_value evaluate_like(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_value text = sdb_evaluate(exec, expr->first, id);
    scn_value pattern = sdb_evaluate(exec, expr->first->next, id);
    if (sdb_value_is_null(&text) || sdb_value_is_null(&pattern)) return sdb_null();
    if (pattern.kind != SCN_KIND_STRING ||
        (text.kind != SCN_KIND_STRING && !is_any(exec, expr->first) &&
         (has_declared_type(expr->first) || !sdb_value_is_number(&text))))
        return sdb_exec_fail(exec, SCN_WRONG_TYPE, expr->at, "%s takes two strings, not %s and %s",
                             expr->kind == SDB_EXPR_LIKE ? "like" : "ilike", sdb_kind_phrase(&text),
                             sdb_kind_phrase(&pattern));
    if (text.kind != SCN_KIND_STRING) return sdb_bool(false);
    if (expr->kind == SDB_EXPR_ILIKE)
        return sdb_bool(matches_caselessly(exec, expr, text, pattern));
    return sdb_bool(sdb_glob(pattern.data, pattern.size, text.data, text.size));
}

/* ---- Lists ---- */

static scn_value evaluate_list(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    size_t count = 0;
    for (const sdb_expr *item = expr->first; item; item = item->next) count++;
    scn_value *items = sdb_exec_allocate(exec, sdb_scratch(exec), count, sizeof *items);
    if (!items) return sdb_null();
    count = 0;
    for (const sdb_expr *item = expr->first; item; item = item->next)
        items[count++] = sdb_evaluate(exec, item, id);
    return sdb_list(items, count);
}

static scn_value evaluate_braces(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_value value = evaluate_list(exec, expr, id);
    if (!sdb_exec_ok(exec)) return sdb_null();
    value.kind = expr->has_bare_keys ? SCN_KIND_STRUCT : SCN_KIND_MAP;
    value.size /= 2;
    scn_status status = sdb_entries_settle(&value, &exec->txn->error);
    return sdb_exec_check(exec, status, expr->at) ? value : sdb_null();
}

static int order_plainly(const void *a, const void *b) { return sdb_value_order(a, b, false); }
static int order_with_literal(const void *a, const void *b) { return sdb_value_order(a, b, true); }

/* The right side of `in` as a list, sorted unless it varies. A map or struct that varies stays. */
static void evaluate_choices(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_lazy *out) {
    const sdb_expr *choices = expr->first->next;
    sdb_constant *constant = &exec->constants[expr->slot + 1];
    *out = (sdb_lazy){constant->value};
    if (constant->known) return;
    if (choices->varies && choices->kind != SDB_EXPR_LIST) {
        sdb_evaluate_lazily(exec, choices, id, out);
    } else {
        out->value = sdb_evaluate_operand(exec, expr, choices, id);
    }
    scn_kind kind = sdb_lazy_kind(exec, out);
    bool is_keyed = kind == SCN_KIND_MAP || kind == SCN_KIND_STRUCT;
    if (is_keyed && choices->varies) return;
    scn_value list = is_keyed ? sdb_call_keys(exec, choices, out) : sdb_lazy_value(exec, out);
    if (list.kind != SCN_KIND_LIST && !sdb_value_is_null(&list) && !is_any(exec, choices))
        sdb_exec_fail(exec, SCN_WRONG_TYPE, choices->at,
                      "in takes a list such as [1, 2], a map or a selector, not %s",
                      sdb_kind_phrase(&list));
    if (list.kind != SCN_KIND_LIST) list = sdb_null();
    if (!choices->varies) {
        list = remember(exec, constant, list);
        if (list.size) qsort((void *)list.data, list.size, sizeof list, order_plainly);
    }
    *out = (sdb_lazy){list};
}

static scn_value evaluate_in_list(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    const sdb_expr *choices = expr->first->next;
    scn_value value = sdb_evaluate_operand(exec, expr, expr->first, id);
    sdb_lazy found;
    evaluate_choices(exec, expr, id, &found);
    if (found.is_stored || sdb_value_is_keyed(&found.value))
        return sdb_value_is_null(&value)
                   ? value
                   : sdb_bool(sdb_lazy_step(exec, &found, value, false, expr->at));
    scn_value list = found.value;
    const scn_value *items = list.data;
    if (!list.size) return sdb_value_is_null(&list) ? list : sdb_bool(false);
    if (sdb_value_is_null(&value)) return value;
    if (sdb_value_has_nan(&value)) return sdb_bool(false);

    int (*order)(const void *, const void *) =
        choices->literal ? order_with_literal : order_plainly;
    /* Rounding keeps numbers in order, but not lists of them. */
    if (!choices->varies && !sdb_value_nests(&value)) {
        if (bsearch(&value, items, list.size, sizeof value, order)) return sdb_bool(true);
        return sdb_value_is_null(&items[0]) ? sdb_null() : sdb_bool(false);
    }
    bool unknown = false;
    for (size_t at = 0; at < list.size; at++) {
        if (!(expr->first->literal ? order_with_literal(&items[at], &value)
                                   : order(&value, &items[at])))
            return sdb_bool(true);
        unknown |= sdb_value_is_null(&items[at]);
    }
    return unknown ? sdb_null() : sdb_bool(false);
}

static scn_value evaluate_in(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    const sdb_expr *choices = expr->first->next;
    if (choices->kind != SDB_EXPR_SELECTOR) return evaluate_in_list(exec, expr, id);
    scn_value value = sdb_evaluate(exec, expr->first, id);
    scn_id member = sdb_entity_of(exec, &value, expr->first->at);
    if (sdb_value_is_null(&value)) return value;
    return sdb_bool(member && sdb_nested_includes(exec, choices->selector, id, member));
}

/* ---- Arithmetic ---- */

static scn_value join_strings(sdb_exec *exec, const scn_value *a, const scn_value *b,
                              sdb_extent at) {
    if (a->size + b->size > SCN_MAX_VALUE_SIZE)
        return sdb_exec_fail(exec, SCN_LIMIT, at, "the string would pass the limit of %zu MiB",
                             SCN_MAX_VALUE_SIZE >> 20);
    char *text = sdb_exec_allocate(exec, sdb_scratch(exec), a->size + b->size, 1);
    if (!text) return sdb_null();
    if (a->size) memcpy(text, a->data, a->size);
    if (b->size) memcpy(text + a->size, b->data, b->size);
    return sdb_string(text, a->size + b->size);
}

/* Part by part; a number goes with every part. */
static scn_value operate_on_lists(sdb_exec *exec, int operation, const scn_value *a,
                                  const scn_value *b, sdb_extent at) {
    bool a_is_list = a->kind == SCN_KIND_LIST, b_is_list = b->kind == SCN_KIND_LIST;
    if (a_is_list && b_is_list && a->size != b->size)
        return sdb_exec_fail(exec, SCN_WRONG_TYPE, at, "the lists have %zu and %zu parts", a->size,
                             b->size);
    size_t count = a_is_list ? a->size : b->size;
    scn_value *items = sdb_exec_allocate(exec, sdb_scratch(exec), count, sizeof *items);
    if (!items) return sdb_null();
    for (size_t part = 0; part < count; part++)
        items[part] =
            sdb_operate(exec, operation, a_is_list ? (const scn_value *)a->data + part : a,
                        b_is_list ? (const scn_value *)b->data + part : b, at);
    return sdb_list(items, count);
}

scn_value sdb_operate(sdb_exec *exec, int operation, const scn_value *a, const scn_value *b,
                      sdb_extent at) {
    scn_value result;
    if (sdb_value_is_null(a) || sdb_value_is_null(b)) return sdb_null();
    if (sdb_value_is_number(a) && sdb_value_is_number(b)) {
        if (sdb_calculate(operation, a, b, &result)) return result;
        return sdb_exec_fail(exec, SCN_OUT_OF_RANGE, at, "integer overflow");
    }
    if (a->kind == SCN_KIND_LIST || b->kind == SCN_KIND_LIST)
        return operate_on_lists(exec, operation, a, b, at);
    if (operation == '+' && a->kind == SCN_KIND_STRING && b->kind == SCN_KIND_STRING)
        return join_strings(exec, a, b, at);
    return sdb_exec_fail(exec, SCN_WRONG_TYPE, at, "cannot use %c on %s and %s", operation,
                         sdb_kind_phrase(a), sdb_kind_phrase(b));
}

static scn_value evaluate_negation(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_value value = sdb_evaluate(exec, expr->first, id), minus_one = sdb_signed(-1);
    if (sdb_value_is_float(&value)) return (scn_value){value.kind, .real = -value.real};
    if (value.kind == SCN_KIND_STRING || value.kind == SCN_KIND_BYTES || sdb_value_is_keyed(&value))
        return sdb_exec_fail(exec, SCN_WRONG_TYPE, expr->at, "cannot negate %s",
                             sdb_kind_phrase(&value));
    return sdb_operate(exec, '*', &value, &minus_one, expr->at);
}

/* A run of joined strings is built once, since joining them in pairs would copy each many times. */
static const sdb_expr *join_run(sdb_exec *exec, const sdb_expr *operand, scn_id id,
                                scn_value *value, sdb_extent at) {
    sdb_buffer text = {0};
    for (; operand && operand->join == '+' && value->kind == SCN_KIND_STRING;
         operand = operand->next) {
        scn_value next = sdb_evaluate(exec, operand, id);
        if (next.kind == SCN_KIND_STRING &&
            value->size + text.size + next.size <= SCN_MAX_VALUE_SIZE) {
            sdb_buffer_append(&text, next.data, next.size);
        } else {
            scn_value rest = sdb_string(text.data, text.size);
            *value = join_strings(exec, value, &rest, at);
            *value = sdb_operate(exec, '+', value, &next, at);
        }
    }
    scn_value rest = sdb_string(text.data, text.size);
    if (value->kind == SCN_KIND_STRING && sdb_exec_check_memory(exec, text.failed))
        *value = join_strings(exec, value, &rest, at);
    sdb_buffer_free(&text);
    return operand;
}

static scn_value evaluate_chain(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_value value = sdb_evaluate(exec, expr->first, id);
    for (const sdb_expr *operand = expr->first->next; operand;) {
        if (operand->join == '+' && value.kind == SCN_KIND_STRING) {
            operand = join_run(exec, operand, id, &value, expr->at);
            continue;
        }
        scn_value other = sdb_evaluate(exec, operand, id);
        value = sdb_operate(exec, operand->join, &value, &other, expr->at);
        operand = operand->next;
    }
    return value;
}

/* ---- All kinds ---- */

static scn_value evaluate_presence(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    const sdb_symbol *symbol = sdb_symbol_of(exec, expr->reference);
    return sdb_bool(expr->kind == SDB_EXPR_TAG ? sdb_holds_tag(exec, symbol, id)
                                               : sdb_has_component(exec->txn, symbol->type, id));
}

static scn_value evaluate_leaf(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    (void)id;
    if (expr->kind == SDB_EXPR_LITERAL) return *expr->value;
    if (expr->kind == SDB_EXPR_PARAMETER) return exec->parameters[expr->slot - 1];
    return exec->aggregates[expr->slot];
}

static scn_value evaluate_selector(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    scn_id only = sdb_nested_only(exec, expr->selector, id);
    return only ? sdb_entity_value(only) : sdb_null();
}

static scn_value evaluate_alias(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    return sdb_evaluate(exec, expr->first, id);
}

static scn_value evaluate_is_null(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    return sdb_bool(sdb_evaluate(exec, expr->first, id).kind == SCN_KIND_NULL);
}

/* A table rather than a switch, so that each level of an expression takes only its own frame. */
static scn_value (*const evaluators[])(sdb_exec *, const sdb_expr *, scn_id) = {
    [SDB_EXPR_LITERAL] = evaluate_leaf,    [SDB_EXPR_PARAMETER] = evaluate_leaf,
    [SDB_EXPR_TAG] = evaluate_presence,    [SDB_EXPR_COMPONENT] = evaluate_presence,
    [SDB_EXPR_FIELD] = sdb_evaluate_field, [SDB_EXPR_NAME] = sdb_evaluate_path,
    [SDB_EXPR_PATH] = sdb_evaluate_path,   [SDB_EXPR_SELECTOR] = evaluate_selector,
    [SDB_EXPR_ALIAS] = evaluate_alias,     [SDB_EXPR_AGGREGATE] = evaluate_leaf,
    [SDB_EXPR_LIST] = evaluate_list,       [SDB_EXPR_CALL] = sdb_function_call,
    [SDB_EXPR_CHAIN] = evaluate_chain,     [SDB_EXPR_NEGATE] = evaluate_negation,
    [SDB_EXPR_NOT] = evaluate_not,         [SDB_EXPR_AND] = evaluate_logic,
    [SDB_EXPR_OR] = evaluate_logic,        [SDB_EXPR_COMPARE] = evaluate_comparison,
    [SDB_EXPR_IN] = evaluate_in,           [SDB_EXPR_LIKE] = evaluate_like,
    [SDB_EXPR_ILIKE] = evaluate_like,      [SDB_EXPR_IS_NULL] = evaluate_is_null,
    [SDB_EXPR_BRACES] = evaluate_braces,
};

static scn_value evaluate_once(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    sdb_constant *constant = &exec->constants[expr->slot];
    if (constant->known) return constant->value;
    return remember(exec, constant, evaluators[expr->kind](exec, expr, id));
}

scn_value sdb_evaluate(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    if (!sdb_exec_work(exec, 1)) return sdb_null();
    if (!expr->varies && sdb_kind_has_operands(expr->kind)) return evaluate_once(exec, expr, id);
    return evaluators[expr->kind](exec, expr, id);
}
