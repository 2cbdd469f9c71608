/* Destroying a set of entities: grow it as the flags say, check it, then remove it a word at a
 * time. Nothing is written before both checks have passed. */
#include "db/components/component.h"
#include "db/entities/children.h"
#include "db/entities/group.h"
#include "db/indexes/upkeep.h"

/* The set, and its words from the last to the first. */
typedef struct doomed {
    sdb_idset *set;
    SDB_ARRAY(sdb_id_word) words;
} doomed;

static void list_words(scn_txn *txn, doomed *all) {
    all->words.count = 0;
    for (size_t at = all->set->chunk_count; at--;) {
        SDB_EACH_WORD_BACKWARDS(word, all->set->chunks[at]) sdb_array_push(&all->words, word);
    }
    sdb_txn_check_memory(txn, all->words.failed || all->set->failed);
}

/* Appends, in order, the ids that have a value in a blob column. */
static void list_present(scn_txn *txn, const doomed *all, sdb_column_number column, sdb_ids *out) {
    for (size_t at = all->words.count; at--;) {
        sdb_id_word present = sdb_blobs_holders(&txn->store, column, all->words.items[at]);
        SDB_EACH_ID_IN_WORD(id, present) sdb_ids_push(out, id);
    }
    if (out->failed) sdb_store_no_memory(&txn->store);
}

/* Appends what `read` gives for each of those ids, unless it is in the set. Each id comes once,
 * since a crafted file can give all holders one long list. */
static void list_outside(scn_txn *txn, const doomed *all, sdb_column_number column,
                         void (*read)(scn_txn *, scn_id, sdb_ids *), sdb_ids *out) {
    sdb_ids holders = {0};
    sdb_idset listed = {0};
    list_present(txn, all, column, &holders);
    if (!holders.count) return;
    for (size_t holder = 0; holder < holders.count; holder++) {
        size_t kept = out->count;
        read(txn, holders.items[holder], out);
        for (size_t at = kept; at < out->count; at++) {
            scn_id id = out->items[at];
            if (!sdb_idset_has(all->set, id) && sdb_idset_add(&listed, id)) out->items[kept++] = id;
        }
        out->count = kept;
    }
    sdb_txn_check_memory(txn, listed.failed);
    sdb_idset_free(&listed);
    sdb_ids_free(&holders);
}

/* Finds out early if a crafted file gives many parents the same long list of children. */
static void check_child_counts(scn_txn *txn, const doomed *all) {
    sdb_ids parents = {0};
    list_present(txn, all, SDB_COLUMN_WIDE_CHILDREN, &parents);
    uint64_t left = sdb_counter_get(txn, SDB_COUNTER_ENTITIES);
    for (size_t at = 0; at < parents.count && !sdb_store_failed(&txn->store); at++) {
        uint64_t children = sdb_child_count(txn, parents.items[at]);
        if (children > left)
            sdb_store_damaged(&txn->store, "there are more children than entities");
        left -= children;
    }
    sdb_ids_free(&parents);
}

static void grow(scn_txn *txn, doomed *all, uint32_t flags) {
    sdb_ids ids = {0};
    if (flags & SCN_DESTROY_TREE) list_present(txn, all, SDB_COLUMN_CHILDREN, &ids);
    for (size_t at = 0; at < ids.count; at++) sdb_descendants_add_to(txn, ids.items[at], all->set);
    if (ids.count) list_words(txn, all);
    ids.count = 0;
    if (flags & SCN_DESTROY_WITH_GROUPS)
        list_outside(txn, all, SDB_COLUMN_GROUP_MEMBERS, sdb_group_members, &ids);
    for (size_t at = 0; at < ids.count; at++) sdb_idset_add(all->set, ids.items[at]);
    if (ids.count) list_words(txn, all);
    sdb_ids_free(&ids);
}

/* ---- Checking ---- */

/* Names the first few members that are, or are not, in the set. */
static void name_side(scn_txn *txn, const sdb_ids *members, const sdb_idset *set, bool inside,
                      sdb_buffer *out) {
    enum { MOST_NAMED = 5, ROOM = 160 };
    size_t start = out->size, named = 0, unnamed = 0;
    for (size_t at = 0; at < members->count; at++) {
        if (sdb_idset_has(set, members->items[at]) != inside) continue;
        if (named == MOST_NAMED || out->size - start > ROOM) {
            unnamed++;
        } else {
            sdb_buffer_printf(out, "%s%s", named++ ? ", " : "",
                              sdb_label_of(txn, members->items[at]).text);
        }
    }
    if (unnamed) sdb_buffer_printf(out, " and %zu more", unnamed);
}

static scn_status refuse_split(scn_txn *txn, const sdb_idset *set, scn_id owner) {
    sdb_ids members = {0};
    sdb_buffer sides = {0};
    sdb_group_members(txn, owner, &members);
    name_side(txn, &members, set, true, &sides);
    sdb_buffer_append_text(&sides, " would go, but not ");
    name_side(txn, &members, set, false, &sides);
    sdb_error_set(&txn->error, SCN_SPLITS_GROUP,
                  "this would split the linked group of %s: %s. Select the whole group, or its "
                  "owner and say \"with groups\", or say \"unlink\" to destroy only part of it",
                  sdb_label_of(txn, owner).text, sdb_buffer_text(&sides));
    sdb_buffer_free(&sides);
    sdb_ids_free(&members);
    return SCN_SPLITS_GROUP;
}

/* The owner of a group that lies partly in the set, or SCN_NO_ID. An owner is in its own group, so
 * such a group has its owner outside and a member inside, or the reverse. */
static scn_id find_split_group(scn_txn *txn, const doomed *all) {
    sdb_ids owners = {0}, members = {0};
    list_outside(txn, all, SDB_COLUMN_GROUP_OWNERS, sdb_group_owners, &owners);
    scn_id split = owners.count ? owners.items[0] : SCN_NO_ID;
    if (!split) list_present(txn, all, SDB_COLUMN_GROUP_MEMBERS, &owners);
    for (size_t owner = 0; owner < owners.count && !split; owner++) {
        members.count = 0;
        sdb_group_members(txn, owners.items[owner], &members);
        for (size_t at = 0; at < members.count; at++) {
            if (!sdb_idset_has(all->set, members.items[at])) split = owners.items[owner];
        }
    }
    sdb_ids_free(&owners);
    sdb_ids_free(&members);
    return split;
}

/* With `tree`, only a group's member can leave a child behind. */
static scn_status refuse_orphan(scn_txn *txn, scn_id child, uint32_t flags) {
    return sdb_txn_fail(
        txn, SCN_ORPHANS_CHILD,
        "%s would outlive its parent %s%s to take the children too, or say \"keep children\" to "
        "make them roots",
        sdb_label_of(txn, child).text, sdb_label_of(txn, sdb_link_get(txn, child).parent).text,
        flags & SCN_DESTROY_TREE ? ", which goes with a group. Select that parent as well"
                                 : ". Say \"destroy tree\"");
}

/* ---- Removing ---- */

/* Takes the entities out of the lists of the parents that live on. */
static void leave_parents(scn_txn *txn, const sdb_idset *set, sdb_id_word ids) {
    SDB_EACH_ID_IN_WORD(id, ids) {
        if (!sdb_idset_has(set, sdb_link_get(txn, id).parent)) sdb_children_remove(txn, id);
    }
}

/* Every flag, tag and component is a set, and so is being alive. */
static void leave_sets(scn_txn *txn, sdb_id_word ids, sdb_ids *sets) {
    sets->count = 0;
    sdb_bitmap_sets_near(&txn->store, ids.first, sets);
    for (size_t at = 0; at < sets->count; at++) {
        const sdb_type *type = sdb_type_of_set(txn, sets->items[at]);
        if (type) {
            sdb_component_remove_word(txn, type, ids);
        } else {
            sdb_set_put(txn, sets->items[at], ids.first, ids.bits, false);
        }
    }
}

/* Gives how many that was. */
static uint64_t remove_all(scn_txn *txn, const doomed *all) {
    sdb_ids sets = {0};
    uint64_t count = 0;
    for (size_t at = 0; at < all->words.count; at++) {
        sdb_id_word ids = all->words.items[at];
        leave_parents(txn, all->set, ids);
        sdb_children_clear(txn, ids);
        sdb_groups_forget(txn, all->set, ids);
        sdb_keys_remove(txn, ids);
        sdb_pairs_clear_all(&txn->store, SDB_COLUMN_TAG_INSTANCES, ids);
        sdb_indexes_remove(txn, SDB_NAMES_TYPE, ids);
        sdb_blobs_remove(&txn->store, SDB_COLUMN_NAMES, ids);
        sdb_column_remove(&txn->store, sdb_links(), ids);
        leave_sets(txn, ids, &sets);
        count += sdb_count_bits(ids.bits);
        sdb_store_spill_if_full(&txn->store);
    }
    sdb_counter_add(txn, SDB_COUNTER_ENTITIES, 0 - count);
    sdb_ids_free(&sets);
    return count;
}

static scn_status check_and_remove(scn_txn *txn, doomed *all, uint32_t flags,
                                   uint64_t *out_destroyed) {
    list_words(txn, all);
    check_child_counts(txn, all);
    grow(txn, all, flags);
    scn_id split = flags & SCN_DESTROY_UNLINK ? SCN_NO_ID : find_split_group(txn, all);
    if (split) return refuse_split(txn, all->set, split);

    sdb_ids orphans = {0};
    if ((flags & (SCN_DESTROY_TREE | SCN_DESTROY_WITH_GROUPS)) != SCN_DESTROY_TREE)
        list_outside(txn, all, SDB_COLUMN_CHILDREN, sdb_children_append_to, &orphans);
    scn_status status = SCN_OK;
    if (orphans.count && !(flags & SCN_DESTROY_KEEP_CHILDREN)) {
        status = refuse_orphan(txn, orphans.items[0], flags);
    } else {
        for (size_t at = 0; at < orphans.count; at++)
            sdb_move(txn, sdb_forest_of(txn, orphans.items[at]), UINT64_MAX, &orphans.items[at], 1);
        uint64_t count = remove_all(txn, all);
        if (out_destroyed) *out_destroyed = count;
    }
    sdb_ids_free(&orphans);
    return status;
}

scn_status sdb_destroy(scn_txn *txn, sdb_idset *set, uint32_t flags, uint64_t *out_destroyed) {
    doomed all = {set};
    scn_status status = check_and_remove(txn, &all, flags, out_destroyed);
    sdb_array_free(&all.words);
    return sdb_txn_leave_write(txn, status);
}

scn_status scn_entity_destroy_many(scn_txn *txn, const scn_id *entities, size_t count,
                                   uint32_t flags, uint64_t *out_destroyed) {
    if (out_destroyed) *out_destroyed = 0;
    SDB_TRY(sdb_txn_enter_write(txn));
    if (flags >= 2 * SCN_DESTROY_KEEP_CHILDREN)
        return sdb_txn_fail(txn, SCN_INVALID, "unknown destroy flags in %#x", (unsigned)flags);
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    sdb_idset set = {0};
    for (size_t at = 0; at < count; at++) sdb_idset_add(&set, entities[at]);
    scn_status status = sdb_destroy(txn, &set, flags, out_destroyed);
    sdb_idset_free(&set);
    return status;
}

enum { NEVER_REFUSED = SCN_DESTROY_WITH_GROUPS | SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN };

scn_status scn_entity_destroy(scn_txn *txn, scn_id entity) {
    return scn_entity_destroy_many(txn, &entity, 1, NEVER_REFUSED, NULL);
}

scn_status scn_entity_destroy_tree(scn_txn *txn, scn_id entity) {
    return scn_entity_destroy_many(txn, &entity, 1, NEVER_REFUSED | SCN_DESTROY_TREE, NULL);
}
