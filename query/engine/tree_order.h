/* A set's entities in tree order: depth first, parents before children, the scene before the shelf.
 * The hierarchy must not change meanwhile. */
#ifndef SDB_TREE_ORDER_H
#define SDB_TREE_ORDER_H

#include "query/engine/exec.h"

typedef struct sdb_tree_order {
    sdb_exec *exec;
    const sdb_idset *set;
    uint64_t left;
    sdb_ids sorted; /* a small set is sorted outright */
    bool pruned;    /* a larger one is met on a descent, which may keep to `ancestors` */
    sdb_idset ancestors;
    scn_id forest;
    sdb_descent descent;
} sdb_tree_order;

/* A NULL set stands for all entities. The set must last until the end, and the caller reads at most
 * `wanted` of it. */
void sdb_tree_order_begin(sdb_tree_order *order, sdb_exec *exec, const sdb_idset *set,
                          uint64_t wanted);

/* SCN_NO_ID after the last. */
scn_id sdb_tree_order_next(sdb_tree_order *order);

/* A zeroed struct may be ended too. */
void sdb_tree_order_end(sdb_tree_order *order);

/* Appends all of the set. */
void sdb_list_in_tree_order(sdb_exec *exec, const sdb_idset *set, sdb_ids *out);

#endif
