/* Reading the hierarchy: links, climbs and descents. */
#include "db/entities/hierarchy.h"

#include <inttypes.h>

enum { PAGE = 256 };

sdb_column sdb_links(void) {
    return (sdb_column){SDB_COLUMN_LINKS, sizeof(sdb_link), SDB_RUN_IN_PAGES(2, sizeof(sdb_link))};
}

sdb_link sdb_link_get(scn_txn *txn, scn_id id) {
    const sdb_link *link = sdb_column_get(&txn->store, sdb_links(), id);
    if (link && link->parent && link->parent <= SCN_SHELF) return *link;
    sdb_store_damaged(&txn->store, "@%" PRIu64 " has no link to a parent", id);
    return (sdb_link){SCN_SCENE, 0};
}

/* A walk that meets more entities than there are has met one twice. */
static void count_steps(scn_txn *txn, scn_id id, uint64_t count, uint64_t *steps) {
    *steps += count;
    if (*steps > sdb_counter_get(txn, SDB_COUNTER_ENTITIES))
        sdb_store_damaged(&txn->store, "the hierarchy has a cycle near @%" PRIu64, id);
}

scn_id sdb_climb(scn_txn *txn, scn_id id, uint64_t *steps) {
    count_steps(txn, id, 1, steps);
    return sdb_link_get(txn, id).parent;
}

scn_id sdb_ancestry(scn_txn *txn, scn_id id, size_t most, sdb_ids *lineage) {
    for (uint64_t steps = 0; !sdb_is_forest(id) && steps < most; id = sdb_climb(txn, id, &steps))
        sdb_ids_push(lineage, id);
    sdb_txn_check_memory(txn, lineage->failed);
    return id;
}

/* False if there are more children than the budget allows. */
static bool list_children(scn_txn *txn, scn_id parent, sdb_ids *out, uint64_t *budget,
                          uint64_t *steps) {
    uint64_t count = sdb_child_count(txn, parent);
    if (count > *budget) return false;
    *budget -= count;
    count_steps(txn, parent, count, steps);
    sdb_children_append_to(txn, parent, out);
    return true;
}

/* Siblings tend to share a word, so a word of them is added, and asked for children, at once. */
bool sdb_descendants_add_within(scn_txn *txn, scn_id start, uint64_t among, sdb_idset *set,
                                uint64_t *budget) {
    sdb_ids waiting = {0};
    uint64_t steps = 0;
    bool complete = list_children(txn, start, &waiting, budget, &steps);
    while (complete && waiting.count) {
        scn_id first = waiting.items[waiting.count - 1] / 64 * 64;
        uint64_t bits = 0;
        while (waiting.count && waiting.items[waiting.count - 1] - first < 64)
            bits |= sdb_bit(waiting.items[--waiting.count]);
        if (among) {
            uint64_t members = bits & sdb_bitmap_word(&txn->store, among, first);
            if (members) sdb_idset_add_bits(set, first, members);
        } else {
            bits = sdb_idset_add_bits(set, first, bits);
        }
        bits &= sdb_blobs_present(&txn->store, SDB_COLUMN_CHILDREN, first);
        for (; complete && bits; bits &= bits - 1)
            complete = list_children(txn, first + sdb_lowest_bit(bits), &waiting, budget, &steps);
    }
    sdb_txn_check_memory(txn, set->failed);
    sdb_ids_free(&waiting);
    return complete;
}

void sdb_descendants_add_to(scn_txn *txn, scn_id start, sdb_idset *set) {
    sdb_descendants_add_within(txn, start, 0, set, &(uint64_t){UINT64_MAX});
}

static void push_children(sdb_descent *descent, scn_id parent, uint64_t depth, uint64_t position) {
    scn_id ids[PAGE];
    size_t count = sdb_children_read(descent->txn, parent, position, ids, PAGE);
    if (!count) return;
    count_steps(descent->txn, parent, count, &descent->steps);
    size_t added = count + (count == PAGE);
    sdb_descent_entry *entries = sdb_array_extend(&descent->stack, added);
    if (!sdb_txn_check_memory(descent->txn, !entries) || !entries) return;
    if (count == PAGE) *entries++ = (sdb_descent_entry){SCN_NO_ID, parent, depth, position + PAGE};
    while (count) *entries++ = (sdb_descent_entry){ids[--count], parent, depth, UINT64_MAX};
}

sdb_descent sdb_descent_begin(scn_txn *txn, scn_id start) {
    return (sdb_descent){.txn = txn, .id = start, .depth = UINT64_MAX};
}

bool sdb_descent_next(sdb_descent *descent) {
    if (!descent->skip) push_children(descent, descent->id, descent->depth + 1, 0);
    descent->skip = true;
    while (descent->stack.count && !sdb_store_failed(&descent->txn->store)) {
        sdb_descent_entry next = descent->stack.items[--descent->stack.count];
        if (!next.id) {
            push_children(descent, next.parent, next.depth, next.position);
            continue;
        }
        descent->id = next.id;
        descent->parent = next.parent;
        descent->depth = next.depth;
        descent->skip = false;
        return true;
    }
    return false;
}

void sdb_descent_end(sdb_descent *descent) { sdb_array_free(&descent->stack); }

scn_status scn_entity_parent(scn_txn *txn, scn_id entity, scn_id *out_parent) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_parent);
    *out_parent = sdb_link_get(txn, entity).parent;
    if (!sdb_is_forest(*out_parent)) return sdb_txn_leave(txn, SCN_OK);
    *out_parent = SCN_NO_ID;
    return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND, "@%" PRIu64 " is a root", entity));
}

scn_status scn_entity_index(scn_txn *txn, scn_id entity, size_t *out_index) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_index);
    *out_index = sdb_child_index(txn, entity);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_children(scn_txn *txn, scn_id parent, size_t first, scn_id *out_ids,
                               size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_count);
    if (capacity) SDB_REQUIRE(txn, out_ids);
    SDB_TRY(sdb_require_parent(txn, parent));
    uint64_t count = sdb_child_count(txn, parent);
    *out_count = count > first ? count - first : 0;
    sdb_children_read(txn, parent, first, out_ids, capacity);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_is_ancestor(scn_txn *txn, scn_id ancestor, scn_id entity,
                                  bool *out_is_ancestor) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_is_ancestor);
    SDB_TRY(sdb_require_parent(txn, ancestor));
    uint64_t steps = 0;
    do {
        entity = sdb_climb(txn, entity, &steps);
    } while (entity != ancestor && !sdb_is_forest(entity));
    *out_is_ancestor = entity == ancestor;
    return sdb_txn_leave(txn, SCN_OK);
}
