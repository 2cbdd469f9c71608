/* A game's list changes little between saves. So the longest subsequence that is in order already
 * stays, and only the rest is moved, written and logged. */
#include "query/batch/order.h"

#include "db/entities/hierarchy.h"

#define NOBODY SIZE_MAX

typedef struct sibling {
    scn_id id;
    sdb_link link;
    size_t listed;      /* its place in the game's list */
    size_t predecessor; /* in the longest rising subsequence that ends here */
    bool stays;
} sibling;

static int by_parent_then_list(const void *left, const void *right) {
    const sibling *a = left, *b = right;
    if (a->link.parent != b->link.parent) return a->link.parent < b->link.parent ? -1 : 1;
    return (a->listed > b->listed) - (a->listed < b->listed);
}

/* Marks a longest subsequence whose sort keys rise, and returns its first. ends[n] is the lowest
 * end of one of length n + 1. */
static size_t mark_those_in_order(sibling *family, size_t count, size_t *ends) {
    size_t longest = 0, first = 0;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0, high = longest;
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (family[ends[middle]].link.sort < family[i].link.sort)
                low = middle + 1;
            else
                high = middle;
        }
        family[i].predecessor = low ? ends[low - 1] : NOBODY;
        ends[low] = i;
        if (low == longest) longest++;
    }
    for (size_t i = ends[longest - 1]; i != NOBODY; i = family[i].predecessor) {
        family[i].stays = true;
        first = i;
    }
    return first;
}

static void move_beside(scn_txn *txn, const sibling *moved, scn_id neighbour, bool after) {
    uint64_t position = sdb_child_index(txn, neighbour);
    if (sdb_child_index(txn, moved->id) < position) position--;
    sdb_move(txn, moved->link.parent, position + after, &moved->id, 1);
}

static void order_family(scn_txn *txn, sibling *family, size_t count, size_t *ends) {
    size_t first = mark_those_in_order(family, count, ends);
    for (size_t i = 0; i < count && !sdb_store_failed(&txn->store); i++) {
        if (!family[i].stays) move_beside(txn, &family[i], family[i ? i - 1 : first].id, i > 0);
    }
}

static size_t list_siblings(scn_txn *txn, const scn_id *ids, size_t count, sibling *out) {
    sdb_idset seen = {0};
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        if (sdb_idset_add(&seen, ids[i]))
            out[listed++] = (sibling){ids[i], sdb_link_get(txn, ids[i]), i};
    }
    sdb_txn_check_memory(txn, seen.failed);
    sdb_idset_free(&seen);
    sdb_sort(out, listed, sizeof *out, by_parent_then_list);
    return listed;
}

scn_status sdb_keep_order(scn_txn *txn, const scn_id *ids, size_t count) {
    SDB_TRY(sdb_require_all_alive(txn, ids, count));
    sdb_arena arena = {0};
    sibling *all = sdb_txn_alloc(txn, &arena, count, sizeof *all);
    size_t *ends = sdb_txn_alloc(txn, &arena, count, sizeof *ends);
    count = all && ends ? list_siblings(txn, ids, count, all) : 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].link.parent == all[first].link.parent) end++;
        order_family(txn, all + first, end - first, ends);
    }
    sdb_arena_free(&arena);
    return sdb_txn_leave_write(txn, SCN_OK);
}
