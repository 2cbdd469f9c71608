#include "db/hooks/lineage.h"

#include "db/entities/hierarchy.h"

#include <stdlib.h>

typedef struct node {
    scn_id id;
    struct node *parent; /* NULL for a root */
    uint64_t sort;
    size_t holds; /* by callers and by children */
    /* Scratch for the ranking that `ranking` counts. */
    uint64_t ranking, rank;
    struct node *first_child, *next_sibling;
} node;

static node *node_of(const sdb_lineage *lineage, scn_id id) {
    return sdb_map_find_pointer(&lineage->nodes, id);
}

static void release(sdb_lineage *lineage, node *held) {
    while (held && --held->holds == 0) {
        node *parent = held->parent;
        sdb_map_remove(&lineage->nodes, held->id);
        sdb_free(held);
        held = parent;
    }
}

/* `*out_node` is NULL for a forest. A cycle in a damaged file ends at a node that is known. */
static bool acquire(sdb_lineage *lineage, scn_txn *txn, scn_id id, node **out_node) {
    *out_node = NULL;
    for (node **slot = out_node; id && !sdb_is_forest(id);) {
        node *found = node_of(lineage, id);
        if (found) {
            found->holds++;
            *slot = found;
            break;
        }
        node *made = sdb_malloc(sizeof *made);
        if (!made || !sdb_map_put_pointer(&lineage->nodes, id, made)) {
            sdb_free(made);
            release(lineage, *out_node);
            return false;
        }
        sdb_link link = sdb_link_get(txn, id);
        *made = (node){.id = id, .sort = link.sort, .holds = 1};
        *slot = made;
        slot = &made->parent;
        id = link.parent;
    }
    return true;
}

bool sdb_lineage_hold(sdb_lineage *lineage, scn_txn *txn, scn_id id) {
    node *held;
    return acquire(lineage, txn, id, &held);
}

void sdb_lineage_drop(sdb_lineage *lineage, scn_id id) { release(lineage, node_of(lineage, id)); }

static bool refresh_one(sdb_lineage *lineage, scn_txn *txn, scn_id id) {
    node *moved = node_of(lineage, id);
    if (!moved || !sdb_is_alive(txn, id)) return true;
    sdb_link link = sdb_link_get(txn, id);
    node *old_parent = moved->parent, *parent;
    if (!acquire(lineage, txn, link.parent, &parent)) return false;
    moved->parent = parent;
    moved->sort = link.sort;
    release(lineage, old_parent);
    return true;
}

bool sdb_lineage_refresh(sdb_lineage *lineage, scn_txn *txn, const sdb_idset *ids) {
    sdb_idset all = {0};
    if (!ids) {
        sdb_idset_add_keys(&all, &lineage->nodes);
        ids = &all;
    }
    bool whole = !ids->failed;
    for (scn_id id = sdb_idset_next(ids, 0); whole && id; id = sdb_idset_next(ids, id))
        whole = refresh_one(lineage, txn, id);
    sdb_idset_free(&all);
    return whole;
}

static int last_sibling_first(const void *left, const void *right) {
    uint64_t a = (*(node *const *)left)->sort, b = (*(node *const *)right)->sort;
    return (a < b) - (a > b);
}

/* Links the nodes, which include all their ancestors, into a forest and numbers it depth first. */
static void number(node **nodes, size_t count) {
    qsort(nodes, count, sizeof(node *), last_sibling_first);
    node *first_root = NULL;
    for (size_t at = 0; at < count; at++) {
        node **first = nodes[at]->parent ? &nodes[at]->parent->first_child : &first_root;
        nodes[at]->next_sibling = *first;
        *first = nodes[at];
    }
    uint64_t rank = 0;
    for (node *at = first_root; at;) {
        at->rank = ++rank;
        if (at->first_child) {
            at = at->first_child;
            continue;
        }
        while (at && !at->next_sibling) at = at->parent;
        if (at) at = at->next_sibling;
    }
}

bool sdb_lineage_rank(sdb_lineage *lineage, uint64_t *ids, size_t count) {
    uint64_t ranking = ++lineage->rankings;
    SDB_ARRAY(node *) involved = {0};
    for (size_t at = 0; at < count; at++) {
        for (node *up = node_of(lineage, ids[at]); up && up->ranking != ranking; up = up->parent) {
            up->ranking = ranking;
            up->rank = 0;
            up->first_child = NULL;
            sdb_array_push(&involved, up);
        }
    }
    bool whole = !involved.failed;
    if (whole && involved.count) number(involved.items, involved.count);
    for (size_t at = 0; at < count; at++) {
        const node *ranked = node_of(lineage, ids[at]);
        ids[at] = ranked ? ranked->rank : 0;
    }
    sdb_array_free(&involved);
    return whole;
}

void sdb_lineage_free(sdb_lineage *lineage) {
    for (size_t slot = 0; slot < lineage->nodes.capacity; slot++)
        sdb_free(sdb_map_pointer_at(&lineage->nodes, slot));
    sdb_map_free(&lineage->nodes);
}
