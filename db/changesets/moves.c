#include "db/changesets/moves.h"

#include "db/changesets/reading.h"
#include "db/entities/sort_keys.h"

#include <stdlib.h>

typedef struct child {
    scn_id parent, id;
    uint64_t index;
    uint64_t gap; /* how many of the siblings before it are no candidates */
} child;

typedef SDB_ARRAY(child) children;

static int by_place(const void *left, const void *right) {
    const child *a = left, *b = right;
    if (a->parent != b->parent) return a->parent < b->parent ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static int by_id(const void *left, const void *right) {
    const child *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* The candidates under `parents`, by place. */
static void list_children(scn_txn *txn, const sdb_idset *candidates, const sdb_idset *parents,
                          children *out) {
    for (scn_id id = 0; (id = sdb_idset_next(candidates, id));) {
        scn_id parent = sdb_is_alive(txn, id) ? sdb_link_get(txn, id).parent : SCN_NO_ID;
        if (sdb_idset_has(parents, parent))
            sdb_array_push(out, (child){parent, id, sdb_child_index(txn, id)});
    }
    sdb_array_sort(out, by_place);
    for (size_t at = 0, eldest = 0; at < out->count; at++) {
        if (out->items[at].parent != out->items[eldest].parent) eldest = at;
        out->items[at].gap = out->items[at].index - (at - eldest);
    }
}

/* Of one parent's children: one that has passed a sibling that is no candidate has moved. So have
 * the fewest of the rest that explain their new order. */
static void blame_siblings(const children *before, const child *after, size_t count,
                           sdb_idset *moved) {
    sdb_ids numbers = {0};
    uint64_t *ids = sdb_ids_extend(&numbers, 4 * count);
    size_t stayed = 0;
    for (size_t at = 0; ids && at < count; at++) {
        const child *old = bsearch(&after[at], before->items, before->count, sizeof *old, by_id);
        if (old && old->parent == after[at].parent && old->gap == after[at].gap) {
            ids[count + stayed] = old->index;
            ids[stayed++] = old->id;
        } else {
            sdb_idset_add(moved, after[at].id);
        }
    }
    if (ids) sdb_clear_longest_rise(ids + count, ids, stayed, ids + 2 * count);
    for (size_t at = 0; at < stayed; at++) {
        if (ids[at]) sdb_idset_add(moved, ids[at]);
    }
    moved->failed |= numbers.failed;
    sdb_ids_free(&numbers);
}

static void find_reordered(scn_txn *const scenes[2], const sdb_idset *candidates,
                           const sdb_idset *parents, sdb_idset *moved) {
    children before = {0}, after = {0};
    list_children(scenes[SDB_BEFORE], candidates, parents, &before);
    list_children(scenes[SDB_AFTER], candidates, parents, &after);
    sdb_array_sort(&before, by_id);
    for (size_t first = 0, end = 0; before.count && first < after.count; first = end) {
        while (end < after.count && after.items[end].parent == after.items[first].parent) end++;
        blame_siblings(&before, after.items + first, end - first, moved);
    }
    moved->failed |= before.failed || after.failed;
    sdb_array_free(&before);
    sdb_array_free(&after);
}

void sdb_moves_find(scn_txn *const scenes[2], const sdb_idset *candidates, sdb_moves *out) {
    sdb_idset parents = {0}; /* that have kept a candidate */
    for (scn_id id = 0; (id = sdb_idset_next(candidates, id));) {
        scn_id above[2];
        for (int side = SDB_BEFORE; side <= SDB_AFTER; side++)
            above[side] =
                sdb_is_alive(scenes[side], id) ? sdb_link_get(scenes[side], id).parent : 0;
        if (above[SDB_BEFORE] != above[SDB_AFTER]) {
            sdb_idset_add(&out->moved, id);
        } else if (above[SDB_AFTER]) {
            sdb_idset_add(&parents, above[SDB_AFTER]);
        }
    }
    if (parents.chunk_count) find_reordered(scenes, candidates, &parents, &out->moved);
    for (scn_id id = 0; (id = sdb_idset_next(&out->moved, id));) {
        for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
            scn_id next =
                sdb_is_alive(scenes[side], id) ? sdb_position_of(scenes[side], id).next : 0;
            if (next && !sdb_idset_has(&out->moved, next)) sdb_idset_add(&out->bystanders, next);
        }
    }
    sdb_txn_check_memory(scenes[SDB_AFTER],
                         parents.failed || out->moved.failed || out->bystanders.failed);
    sdb_idset_free(&parents);
}

void sdb_moves_free(sdb_moves *moves) {
    sdb_idset_free(&moves->moved);
    sdb_idset_free(&moves->bystanders);
}
