/* Answering a node's tests from the user's indexes. */
#include "query/engine/plan.h"

#include "query/engine/addresses.h"
#include "query/engine/nested.h"
#include "query/engine/typing.h"

#include <string.h>

/* Both ends are included. */
typedef struct key_range {
    uint64_t low, high;
} key_range;

/* The keys of an index under which all lie that pass a test. */
typedef struct lookup {
    const sdb_field_index *index;
    SDB_ARRAY(key_range) ranges;
} lookup;

/* ---- From tests to keys ---- */

static bool add_range(lookup *out, sdb_number_range range) {
    if (!range.outside)
        sdb_array_push(&out->ranges, (key_range){range.low, range.low + range.span});
    return !range.outside;
}

static bool add_comparison(lookup *out, int operation, scn_value value, bool is_literal) {
    const sdb_datatype *leaf = out->index->path.leaf;
    sdb_number_range range = {0};
    if (!sdb_is_text(leaf->kind))
        return sdb_range_of(leaf, operation, value, is_literal, &range) && add_range(out, range);
    if (operation != '=' || value.kind != SCN_KIND_STRING || !value.size) return false;
    range.low = sdb_index_text_key((sdb_bytes){value.data, value.size});
    return add_range(out, range);
}

static bool add_pattern(lookup *out, scn_value pattern, bool wild) {
    if (!sdb_is_text(out->index->path.leaf->kind) || pattern.kind != SCN_KIND_STRING) return false;
    size_t plain = wild ? sdb_glob_prefix(pattern.data, pattern.size) : pattern.size;
    if (plain == pattern.size) return add_comparison(out, '=', pattern, true);
    return plain && add_range(out, sdb_prefix_keys((sdb_bytes){pattern.data, plain}));
}

static bool add_choices(sdb_exec *exec, lookup *out, const sdb_expr *test, uint64_t most) {
    const sdb_expr *choices = test->first->next;
    if (choices->kind == SDB_EXPR_SELECTOR) {
        if (out->index->path.leaf->kind != SCN_ENTITY) return false;
        const sdb_idset *targets = sdb_nested_matches(exec, choices->selector, SCN_NO_ID, NULL);
        if (!sdb_exec_ok(exec) || sdb_idset_count(targets) > most) return false;
        for (scn_id id = 0; (id = sdb_idset_next(targets, id));)
            add_range(out, (sdb_number_range){.low = id});
        return true;
    }
    scn_value list = sdb_evaluate_operand(exec, test, choices, SCN_SCENE);
    bool has_keys = list.kind == SCN_KIND_LIST && list.size <= most;
    for (size_t at = 0; has_keys && at < list.size; at++)
        has_keys = add_comparison(out, '=', ((const scn_value *)list.data)[at], choices->literal);
    return has_keys;
}

static bool read_test(sdb_plan *plan, const sdb_expr *test, uint64_t most, lookup *out) {
    sdb_exec *exec = plan->exec;
    sdb_comparison sides;
    if (!sdb_as_comparison(test, &sides)) {
        if (test->kind != SDB_EXPR_IN && test->kind != SDB_EXPR_LIKE) return false;
        const sdb_expr *left = test->first, *right = left->next;
        if (left->varies == right->varies) return false;
        sides = (sdb_comparison){left->varies ? left : right, left->varies ? right : left, '='};
    }
    bool is_turned = sides.varying != test->first;
    out->index = sdb_index_for(exec, sides.varying, &plan->arena);
    if (!out->index || out->index->path.is_many != (test->kind == SDB_EXPR_IN && is_turned))
        return false;
    if (test->kind == SDB_EXPR_IN && !is_turned) return add_choices(exec, out, test, most);
    scn_value value = sdb_evaluate_operand(exec, test, sides.constant, SCN_SCENE);
    if (test->kind == SDB_EXPR_LIKE) return !is_turned && add_pattern(out, value, true);
    return add_comparison(out, sides.operation, value, sides.constant->literal);
}

/* The index of a field node, if its keys say all that the node does. */
static const sdb_field_index *index_of_range(sdb_plan *plan, const sdb_plan_node *node) {
    if (node->kind != SDB_NODE_FIELD || node->negated || node->range->range.outside) return NULL;
    sdb_comparison sides;
    if (!sdb_as_comparison(node->expr, &sides)) sides.varying = node->expr;
    return sdb_index_for(plan->exec, sides.varying, &plan->arena);
}

static bool are_on_one_number(const sdb_plan_node *a, const sdb_plan_node *b) {
    return a->kind == SDB_NODE_FIELD && b->kind == SDB_NODE_FIELD && !b->negated &&
           !b->range->range.outside && a->range->column.number == b->range->column.number &&
           a->range->offset == b->range->offset;
}

/* With the other bounds on the same number, as in `hp > 5 and hp < 9`. */
static bool read_bounds(sdb_plan *plan, const sdb_plan_node *all, const sdb_plan_node *node,
                        lookup *out) {
    key_range shared = {0, UINT64_MAX};
    bool is_met = false;
    for (const sdb_plan_node *other = all->first; other; other = other->next) {
        is_met |= other == node;
        if (!are_on_one_number(node, other)) continue;
        if (!is_met) return false; /* that one has had its turn */
        const sdb_number_range *own = &other->range->range;
        if (own->low > shared.low) shared.low = own->low;
        if (own->low + own->span < shared.high) shared.high = own->low + own->span;
    }
    out->index = index_of_range(plan, node);
    sdb_array_push(&out->ranges, shared);
    return out->index != NULL;
}

static bool read_node(sdb_plan *plan, const sdb_plan_node *all, const sdb_plan_node *node,
                      uint64_t most, lookup *out) {
    if (node->negated) return false;
    if (node->kind == SDB_NODE_FIELD) return read_bounds(plan, all, node, out);
    if (node->kind == SDB_NODE_TEST) return node->wanted && read_test(plan, node->expr, most, out);
    if (node->kind != SDB_NODE_NAME) return false;
    const char *name = sdb_exec_word(plan->exec, &node->step->name);
    out->index = sdb_indexes_of(plan->exec->txn, SDB_NAMES_TYPE);
    return out->index && add_pattern(out, sdb_string(name, strlen(name)), node->step->wild);
}

/* ---- From keys to ids ---- */

/* False if there are more than `most` by then. */
static bool add_entries(sdb_pairs entries, key_range keys, uint64_t most, sdb_ids *out) {
    sdb_pair next = {keys.low};
    for (sdb_pair_span span; (span = sdb_pairs_seek(entries, next)).count; next.value++) {
        size_t inside = 0;
        while (inside < span.count && span.pairs[inside].key <= keys.high) inside++;
        scn_id *room = out->count + inside <= most ? sdb_ids_extend(out, inside) : NULL;
        if (!room) return false;
        for (size_t at = 0; at < inside; at++) room[at] = span.pairs[at].value;
        if (inside < span.count) break;
        next = span.pairs[inside - 1];
    }
    return true;
}

static bool fetch(sdb_exec *exec, const lookup *keys, uint64_t most, sdb_ids *out) {
    sdb_pairs entries = sdb_index_entries(exec->txn, keys->index);
    bool are_few = true;
    for (size_t at = 0; are_few && at < keys->ranges.count && sdb_exec_work(exec, 1); at++)
        are_few = add_entries(entries, keys->ranges.items[at], most, out);
    return sdb_exec_check_memory(exec, keys->ranges.failed || out->failed) && are_few;
}

/* ---- Changing the plan ---- */

/* Whoever is in the index has the component. */
static bool is_implied(const sdb_plan_node *node, const sdb_plan_node *answered,
                       const sdb_type *type) {
    return are_on_one_number(answered, node) ||
           (type && node->kind == SDB_NODE_STORED && !node->negated &&
            node->set == sdb_component_set(type->number));
}

static void add_list(sdb_plan *plan, sdb_plan_node *all, const sdb_plan_node *answered,
                     const sdb_field_index *index, sdb_ids *ids) {
    sdb_ids_sort_once_each(ids);
    sdb_plan_node *list = sdb_exec_allocate(plan->exec, &plan->arena, 1, sizeof *list);
    const scn_id *kept = sdb_arena_copy(&plan->arena, ids->items, ids->count * sizeof *kept);
    if (!sdb_exec_check_memory(plan->exec, !kept) || !kept) return;
    /* A damaged index may name any id, but no source gives a forest or 0. */
    if (ids->count &&
        (!kept[0] || kept[ids->count - 1] > sdb_counter_get(plan->exec->txn, SDB_COUNTER_LAST_ID)))
        sdb_store_damaged(&plan->exec->txn->store, "an index holds an id that was never given out");
    *list = (sdb_plan_node){SDB_NODE_LIST, .is_source = true,        .index = index,
                            .list = kept,  .list_count = ids->count, .next = all->first};
    for (size_t at = 0; at < ids->count; at++)
        list->chunks += !at || kept[at] / SDB_CHUNK_IDS != kept[at - 1] / SDB_CHUNK_IDS;
    for (sdb_plan_node *last = all->first = list; last;) {
        if (last->next && is_implied(last->next, answered, index->path.type)) {
            last->next = last->next->next;
        } else {
            last = last->next;
        }
    }
}

bool sdb_use_index(sdb_plan *plan, sdb_plan_node *all, uint64_t most) {
    const sdb_plan_node *best = NULL;
    const sdb_field_index *index = NULL;
    sdb_ids found = {0};
    for (const sdb_plan_node *node = all->first; node && sdb_exec_ok(plan->exec);
         node = node->next) {
        lookup keys = {0};
        sdb_ids ids = {0};
        if (read_node(plan, all, node, most, &keys) && fetch(plan->exec, &keys, most, &ids) &&
            (!best || ids.count < found.count)) {
            sdb_ids_free(&found);
            found = ids;
            most = ids.count;
            best = node;
            index = keys.index;
        } else {
            sdb_ids_free(&ids);
        }
        sdb_array_free(&keys.ranges);
    }
    if (best && sdb_exec_ok(plan->exec)) add_list(plan, all, best, index, &found);
    sdb_ids_free(&found);
    return best && sdb_exec_ok(plan->exec);
}
