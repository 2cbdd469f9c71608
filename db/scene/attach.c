/* Moving entities in the hierarchy. */
#include "db/entities/children.h"
#include "db/scene/transform.h"

#include <inttypes.h>

/* Makes a subtree's shelved bits those of its new forest. */
static void change_forest(scn_txn *txn, scn_id id, bool shelved) {
    sdb_idset subtree = {0};
    sdb_idset_add(&subtree, id);
    sdb_descendants_add_to(txn, id, &subtree);
    for (size_t at = 0; at < subtree.chunk_count; at++)
        sdb_set_put_chunk(txn, SDB_SET_SHELVED, subtree.chunks[at], shelved);
    sdb_idset_free(&subtree);
}

void sdb_move(scn_txn *txn, scn_id parent, uint64_t position, const scn_id *ids, size_t count) {
    if (!count) return;
    for (size_t at = 0; at < count; at++) {
        bool stays = sdb_link_get(txn, ids[at]).parent == parent;
        sdb_note(txn, stays ? SCN_CHANGE_REORDERED : SCN_CHANGE_MOVED, 0, ids[at]);
        sdb_children_remove(txn, ids[at]);
        sdb_store_spill_if_full(&txn->store);
    }
    sdb_children_insert(txn, parent, position, ids, NULL, count);
    bool shelved = sdb_is_shelved(txn, parent);
    for (size_t at = 0; at < count; at++) {
        if (sdb_is_shelved(txn, ids[at]) != shelved) change_forest(txn, ids[at], shelved);
    }
}

static scn_status refuse_cycle(scn_txn *txn, scn_id child, scn_id parent) {
    if (child == parent)
        return sdb_txn_fail(txn, SCN_CYCLE, "%s cannot be its own parent: that would be a cycle",
                            sdb_label_of(txn, child).text);
    return sdb_txn_fail(txn, SCN_CYCLE,
                        "%s cannot go under its descendant %s: that would be a cycle",
                        sdb_label_of(txn, child).text, sdb_label_of(txn, parent).text);
}

static scn_status check_children(scn_txn *txn, scn_id parent, const scn_id *children, size_t count,
                                 sdb_idset *seen) {
    bool all_leaves = true;
    for (size_t at = 0; at < count; at++) {
        if (!sdb_idset_add(seen, children[at]) && sdb_txn_check_memory(txn, seen->failed))
            return sdb_txn_fail(txn, SCN_INVALID, "@%" PRIu64 " is listed twice", children[at]);
        all_leaves = all_leaves && !sdb_child_count(txn, children[at]);
    }
    /* A leaf is nobody's ancestor, so growing a chain downwards never climbs it. */
    uint64_t steps = 0;
    for (scn_id above = parent; !sdb_is_forest(above); above = sdb_climb(txn, above, &steps)) {
        if (sdb_idset_has(seen, above)) return refuse_cycle(txn, above, parent);
        if (all_leaves) break;
    }
    return SCN_OK;
}

/* True if the move would change nothing, so that it makes no revision. */
static bool are_in_place(scn_txn *txn, scn_id parent, uint64_t position, const scn_id *children,
                         size_t count) {
    uint64_t present = sdb_child_count(txn, parent);
    if (count > present) return false;
    if (position > present - count) position = present - count;
    for (size_t at = 0; at < count; at++) {
        scn_id there;
        if (!sdb_children_read(txn, parent, position + at, &there, 1) || there != children[at])
            return false;
    }
    return true;
}

static bool is_same_matrix(const sdb_matrix *a, const sdb_matrix *b) {
    for (size_t at = 0; at < SDB_COUNT(a->m); at++) {
        if (a->m[at] != b->m[at]) return false;
    }
    return true;
}

/* The world matrices of the ancestors met so far, so that no climb is made twice. */
typedef struct known_worlds {
    sdb_map matrices;
    sdb_arena arena;
    sdb_ids unknown;
} known_worlds;

static sdb_matrix world_of(scn_txn *txn, scn_id id, known_worlds *known) {
    const sdb_matrix *above = NULL;
    for (uint64_t steps = 0;
         !sdb_is_forest(id) && !(above = sdb_map_find_pointer(&known->matrices, id));
         id = sdb_climb(txn, id, &steps))
        sdb_ids_push(&known->unknown, id);
    sdb_matrix world = above ? *above : sdb_matrix_identity();
    while (known->unknown.count) {
        id = known->unknown.items[--known->unknown.count];
        sdb_matrix local = sdb_local_matrix(txn, id);
        world = sdb_matrix_multiply(&world, &local);
        void *kept = sdb_arena_copy(&known->arena, &world, sizeof world);
        sdb_txn_check_memory(txn, known->unknown.failed || !kept ||
                                      !sdb_map_put_pointer(&known->matrices, id, kept));
    }
    return world;
}

/* Every new local matrix is worked out before any is written: a child may be another's ancestor. */
static scn_status keep_world(scn_txn *txn, scn_id parent, const scn_id *children, size_t count) {
    sdb_matrix parent_world = sdb_world_matrix(txn, parent), to_local, from_old = {{0}};
    if (!sdb_matrix_invert(&parent_world, &to_local))
        return sdb_txn_fail(txn, SCN_INVALID,
                            "the world transform cannot be kept under %s, which has a zero scale",
                            sdb_label_of(txn, parent).text);
    typedef struct placed {
        scn_id id;
        sdb_matrix local;
    } placed;
    SDB_ARRAY(placed) list = {0};
    known_worlds known = {0};
    scn_id old_parent = SCN_NO_ID;
    for (size_t at = 0; at < count; at++) {
        scn_id above = sdb_link_get(txn, children[at]).parent;
        if (above == parent) continue;
        if (above != old_parent) {
            old_parent = above;
            sdb_matrix old_world = world_of(txn, above, &known);
            from_old = sdb_matrix_multiply(&to_local, &old_world);
        }
        sdb_matrix old_local = sdb_local_matrix(txn, children[at]);
        placed child = {children[at], sdb_matrix_multiply(&from_old, &old_local)};
        if (!is_same_matrix(&child.local, &old_local)) sdb_array_push(&list, child);
    }
    scn_status status = list.failed || known.unknown.failed ? sdb_txn_no_memory(txn) : SCN_OK;
    sdb_map_free(&known.matrices);
    sdb_arena_free(&known.arena);
    sdb_ids_free(&known.unknown);
    const placed *all = list.items;
    for (size_t at = 0; at < list.count && status == SCN_OK; at++)
        status = sdb_local_matrix_put(txn, all[at].id, &all[at].local);
    sdb_array_free(&list);
    return status;
}

scn_status scn_entity_attach(scn_txn *txn, scn_id parent, const scn_id *children, size_t count,
                             const scn_attach_options *options) {
    scn_attach_options known;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_options_read(options, &known, sizeof known, &txn->error));
    SDB_TRY(sdb_require_parent(txn, parent));
    SDB_TRY(sdb_require_all_alive(txn, children, count));
    sdb_idset seen = {0};
    scn_status status = check_children(txn, parent, children, count, &seen);
    sdb_idset_free(&seen);
    if (status == SCN_OK && known.keep_world && count)
        status = keep_world(txn, parent, children, count);
    uint64_t position = known.at_position ? known.position : UINT64_MAX;
    if (status == SCN_OK && !are_in_place(txn, parent, position, children, count))
        sdb_move(txn, parent, position, children, count);
    return sdb_txn_leave_write(txn, status);
}

scn_status scn_entity_detach(scn_txn *txn, scn_id entity) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    if (!sdb_is_forest(sdb_link_get(txn, entity).parent))
        sdb_move(txn, sdb_forest_of(txn, entity), UINT64_MAX, &entity, 1);
    return sdb_txn_leave_write(txn, SCN_OK);
}
