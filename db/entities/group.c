#include "db/entities/group.h"

#include "db/entities/hierarchy.h"

#include <inttypes.h>

/* (sort, member); the owner has sort 0 */
static sdb_pairs members_of(scn_txn *txn, scn_id owner) {
    return sdb_pairs_of(txn, SDB_COLUMN_GROUP_MEMBERS, owner);
}

/* (owner, sort) */
static sdb_pairs owners_of(scn_txn *txn, scn_id member) {
    return sdb_pairs_of(txn, SDB_COLUMN_GROUP_OWNERS, member);
}

void sdb_group_members(scn_txn *txn, scn_id owner, sdb_ids *out) {
    size_t first = out->count;
    sdb_pairs_values(members_of(txn, owner), out);
    sdb_check_stored_ids(txn, out, first);
}

uint64_t sdb_group_size(scn_txn *txn, scn_id owner) {
    return sdb_pairs_count(members_of(txn, owner));
}

void sdb_group_owners(scn_txn *txn, scn_id member, sdb_ids *out) {
    size_t first = out->count;
    sdb_pairs_keys(owners_of(txn, member), out);
    sdb_check_stored_ids(txn, out, first);
}

void sdb_group_create(scn_txn *txn, const scn_id *members, size_t count) {
    scn_id owner = members[0];
    SDB_ARRAY(sdb_pair) list = {0};
    sdb_pair *pairs = sdb_array_extend(&list, count);
    if (!sdb_txn_check_memory(txn, !pairs) || !pairs) count = 0;
    for (size_t at = 0; at < count; at++) {
        pairs[at] = (sdb_pair){at, members[at]};
        sdb_pairs_insert(owners_of(txn, members[at]), (sdb_pair){owner, at});
    }
    sdb_pairs_fill(members_of(txn, owner), pairs, count);
    sdb_flag_put(txn, SDB_SET_GROUP_OWNERS, owner, true);
    sdb_array_free(&list);
}

/* Removes the member's side only. False if it is not in the group. */
static bool forget_owner(scn_txn *txn, scn_id owner, scn_id member, uint64_t *out_sort) {
    return sdb_pairs_find(owners_of(txn, member), owner, 0, out_sort) &&
           sdb_pairs_remove(owners_of(txn, member), (sdb_pair){owner, *out_sort});
}

static bool leave_group(scn_txn *txn, scn_id owner, scn_id member) {
    uint64_t sort;
    if (!forget_owner(txn, owner, member, &sort)) return false;
    sdb_pairs_remove(members_of(txn, owner), (sdb_pair){sort, member});
    sdb_note(txn, SCN_CHANGE_GROUP, 0, owner);
    return true;
}

/* Members in `destroyed` keep their side, which is about to be cleared in bulk. */
static void release_members(scn_txn *txn, scn_id owner, const sdb_idset *destroyed) {
    sdb_ids members = {0};
    sdb_group_members(txn, owner, &members);
    for (size_t at = 0; at < members.count; at++) {
        uint64_t sort;
        if (!sdb_idset_has(destroyed, members.items[at]))
            forget_owner(txn, owner, members.items[at], &sort);
    }
    sdb_ids_free(&members);
}

void sdb_groups_forget(scn_txn *txn, const sdb_idset *destroyed, sdb_id_word ids) {
    sdb_id_word grouped = sdb_blobs_holders(&txn->store, SDB_COLUMN_GROUP_OWNERS, ids);
    if (!grouped.bits) return;
    sdb_ids owners = {0};
    SDB_EACH_ID_IN_WORD(member, grouped) {
        owners.count = 0;
        sdb_group_owners(txn, member, &owners);
        for (size_t at = 0; at < owners.count; at++) {
            scn_id owner = owners.items[at];
            if (owner == member) release_members(txn, owner, destroyed);
            if (!sdb_idset_has(destroyed, owner)) leave_group(txn, owner, member);
        }
    }
    sdb_ids_free(&owners);
    sdb_pairs_clear_all(&txn->store, SDB_COLUMN_GROUP_OWNERS, grouped);
    sdb_pairs_clear_all(&txn->store, SDB_COLUMN_GROUP_MEMBERS, grouped);
}

scn_status scn_group_link(scn_txn *txn, scn_id owner, const scn_id *members, size_t count) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, owner));
    SDB_TRY(sdb_require_all_alive(txn, members, count));
    sdb_pairs group = members_of(txn, owner);
    if (!sdb_pairs_count(group)) sdb_group_create(txn, &owner, 1);
    sdb_pair_span last = sdb_pairs_at(group, sdb_pairs_count(group) - 1);
    uint64_t sort = last.count ? last.pairs[0].key : 0, unused;
    for (size_t at = 0; at < count; at++) {
        if (sdb_pairs_find(owners_of(txn, members[at]), owner, 0, &unused)) continue;
        sdb_pairs_insert(group, (sdb_pair){++sort, members[at]});
        sdb_pairs_insert(owners_of(txn, members[at]), (sdb_pair){owner, sort});
        sdb_note(txn, SCN_CHANGE_GROUP, 0, owner);
        sdb_store_spill_if_full(&txn->store);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_group_unlink(scn_txn *txn, scn_id owner, scn_id member) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, owner));
    SDB_TRY(sdb_require_alive(txn, member));
    if (!leave_group(txn, owner, member))
        return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND, "%s is not in a group of %s",
                                               sdb_label_of(txn, member).text,
                                               sdb_label_of(txn, owner).text));
    if (member == owner) {
        release_members(txn, owner, &(sdb_idset){0});
        sdb_pairs_clear(members_of(txn, owner));
        sdb_flag_put(txn, SDB_SET_GROUP_OWNERS, owner, false);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
}

static scn_status list(scn_txn *txn, scn_id entity, void (*read)(scn_txn *, scn_id, sdb_ids *),
                       scn_id *out_ids, size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    sdb_ids ids = {0};
    read(txn, entity, &ids);
    scn_status status =
        sdb_txn_list_out(txn, ids.items, ids.count, sizeof *out_ids, out_ids, capacity, out_count);
    sdb_ids_free(&ids);
    return sdb_txn_leave(txn, status);
}

scn_status scn_group_members(scn_txn *txn, scn_id owner, scn_id *out_ids, size_t capacity,
                             size_t *out_count) {
    return list(txn, owner, sdb_group_members, out_ids, capacity, out_count);
}

scn_status scn_group_owners(scn_txn *txn, scn_id member, scn_id *out_ids, size_t capacity,
                            size_t *out_count) {
    return list(txn, member, sdb_group_owners, out_ids, capacity, out_count);
}

/* Returns the size of the group. */
static size_t validate_group(scn_txn *txn, scn_id owner) {
    sdb_ids members = {0};
    sdb_pairs_validate(members_of(txn, owner));
    sdb_group_members(txn, owner, &members);
    bool sound = members.count && members.items[0] == owner;
    for (size_t at = 0; at < members.count && sound; at++) {
        scn_id member = members.items[at];
        uint64_t sort;
        sound = sdb_is_alive(txn, member) &&
                sdb_pairs_find(owners_of(txn, member), owner, 0, &sort) &&
                sdb_pairs_rank(members_of(txn, owner), (sdb_pair){sort, member}) == at &&
                sdb_pairs_has(members_of(txn, owner), (sdb_pair){sort, member});
    }
    if (!sound)
        sdb_store_damaged(&txn->store, "the group of @%" PRIu64 " and its members disagree", owner);
    size_t count = members.count;
    sdb_ids_free(&members);
    return count;
}

void sdb_groups_validate(scn_txn *txn) {
    uint64_t listed_by_owners = 0, listed_by_members = 0;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(&txn->store, SDB_SET_GROUP_OWNERS, &chunk) {
        SDB_EACH_ID(owner, &chunk) listed_by_owners += validate_group(txn, owner);
    }
    SDB_EACH_CHUNK(&txn->store, SDB_SET_ALIVE, &chunk) {
        sdb_blobs_keep_present(&txn->store, SDB_COLUMN_GROUP_OWNERS, &chunk);
        SDB_EACH_ID(member, &chunk) {
            sdb_pairs_validate(owners_of(txn, member));
            listed_by_members += sdb_pairs_count(owners_of(txn, member));
        }
    }
    if (listed_by_owners != listed_by_members)
        sdb_store_damaged(&txn->store, "an entity is in a group that does not list it");
}
