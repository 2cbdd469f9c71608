#include "query/engine/tree_order.h"

enum {
    DENSE = 8, /* a set with this share of all entities is met often enough on a descent */
    STEPS_FOR_SORTING_ONE = 16,
    MOST_SORTED = 1 << 16 /* entities and their ancestors */
};

typedef struct edge {
    sdb_link link;
    scn_id id;
} edge;

typedef SDB_ARRAY(edge) edge_list;

static int order_edges(const void *left, const void *right) {
    const sdb_link *a = left, *b = right;
    if (a->parent != b->parent) return a->parent < b->parent ? -1 : 1;
    return (a->sort > b->sort) - (a->sort < b->sort);
}

/* Marks the set's entities and their ancestors, and lists their edges while those are few. */
static bool mark_ancestors(sdb_tree_order *order, edge_list *edges) {
    sdb_exec *exec = order->exec;
    uint64_t marked = 0;
    for (scn_id id = 0; (id = sdb_idset_next(order->set, id)) && sdb_exec_work(exec, 1);) {
        for (scn_id above = id; !sdb_is_forest(above) && sdb_idset_add(&order->ancestors, above);) {
            edge up = {sdb_link_get(exec->txn, above), above};
            if (++marked <= MOST_SORTED) sdb_array_push(edges, up);
            above = up.link.parent;
        }
    }
    return sdb_exec_check_memory(exec, order->ancestors.failed || edges->failed) &&
           marked <= MOST_SORTED;
}

/* Pushes the parent's children, so that the first comes off the stack first. */
static void push_children(const edge *edges, size_t count, scn_id parent, sdb_ids *stack) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (edges[middle].link.parent <= parent) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (low && edges[low - 1].link.parent == parent) sdb_ids_push(stack, edges[--low].id);
}

static void sort_by_edges(sdb_tree_order *order, edge *edges, size_t count) {
    sdb_ids stack = {0};
    sdb_sort(edges, count, sizeof *edges, order_edges);
    sdb_ids_push(&stack, SCN_SHELF);
    sdb_ids_push(&stack, SCN_SCENE);
    while (stack.count) {
        scn_id id = stack.items[--stack.count];
        if (sdb_idset_has(order->set, id)) sdb_ids_push(&order->sorted, id);
        push_children(edges, count, id, &stack);
    }
    if (sdb_exec_check_memory(order->exec, stack.failed || order->sorted.failed) &&
        order->sorted.count != order->left)
        sdb_store_damaged(&order->exec->txn->store, "the hierarchy has a cycle");
    sdb_ids_free(&stack);
}

/* A few of many are likely to be met early on a descent. It gives up once sorting is no dearer. */
static bool meet_first(sdb_tree_order *order, uint64_t wanted) {
    sdb_exec *exec = order->exec;
    uint64_t steps = order->left * STEPS_FOR_SORTING_ONE;
    if (wanted >= order->left ||
        wanted > steps / 2 / (sdb_counter_get(exec->txn, SDB_COUNTER_ENTITIES) / order->left + 1))
        return false;
    sdb_descent descent = sdb_descent_begin(exec->txn, SCN_SCENE);
    while (order->sorted.count < wanted && steps-- && sdb_exec_work(exec, 1) &&
           sdb_descent_next(&descent)) {
        if (sdb_idset_has(order->set, descent.id)) sdb_ids_push(&order->sorted, descent.id);
    }
    sdb_descent_end(&descent);
    if (order->sorted.count < wanted) order->sorted.count = 0;
    if (order->sorted.count) order->left = wanted;
    return !sdb_exec_check_memory(exec, order->sorted.failed) || order->sorted.count;
}

void sdb_tree_order_begin(sdb_tree_order *order, sdb_exec *exec, const sdb_idset *set,
                          uint64_t wanted) {
    *order =
        (sdb_tree_order){exec, set, set ? sdb_idset_count(set) : UINT64_MAX, .forest = SCN_SCENE,
                         .descent = sdb_descent_begin(exec->txn, SCN_SCENE)};
    if (order->left == 1) {
        sdb_ids_push(&order->sorted, sdb_idset_next(set, 0));
        sdb_exec_check_memory(exec, order->sorted.failed);
    } else if (order->left &&
               order->left < sdb_counter_get(exec->txn, SDB_COUNTER_ENTITIES) / DENSE &&
               !meet_first(order, wanted)) {
        edge_list edges = {0};
        order->pruned = true;
        if (mark_ancestors(order, &edges)) sort_by_edges(order, edges.items, edges.count);
        sdb_array_free(&edges);
    }
}

static bool descend(sdb_tree_order *order) {
    if (sdb_descent_next(&order->descent)) return true;
    if (order->forest == SCN_SHELF) return false;
    sdb_descent_end(&order->descent);
    order->descent = sdb_descent_begin(order->exec->txn, order->forest = SCN_SHELF);
    return sdb_descent_next(&order->descent);
}

scn_id sdb_tree_order_next(sdb_tree_order *order) {
    while (order->left && sdb_exec_work(order->exec, 1)) {
        if (order->sorted.count) return order->sorted.items[order->sorted.count - order->left--];
        if (!descend(order)) break;
        scn_id id = order->descent.id;
        if (order->pruned && !sdb_idset_has(&order->ancestors, id)) {
            order->descent.skip = true;
        } else if (!order->set || sdb_idset_has(order->set, id)) {
            order->left--;
            return id;
        }
    }
    return SCN_NO_ID;
}

void sdb_tree_order_end(sdb_tree_order *order) {
    sdb_ids_free(&order->sorted);
    sdb_idset_free(&order->ancestors);
    sdb_descent_end(&order->descent);
}

void sdb_list_in_tree_order(sdb_exec *exec, const sdb_idset *set, sdb_ids *out) {
    sdb_tree_order order;
    sdb_tree_order_begin(&order, exec, set, UINT64_MAX);
    for (scn_id id; (id = sdb_tree_order_next(&order));) sdb_ids_push(out, id);
    sdb_tree_order_end(&order);
    sdb_exec_check_memory(exec, out->failed);
}
