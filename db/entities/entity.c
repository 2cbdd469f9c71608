/* Creating entities, and their names and flags. */
#include "db/entities/entity.h"

#include "db/entities/children.h"
#include "db/entities/group.h"
#include "db/indexes/upkeep.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH = 256 };

bool sdb_check_stored_id(scn_txn *txn, scn_id id) {
    if (id && id < SCN_SCENE) return true;
    sdb_store_damaged(&txn->store, "an index holds the id %" PRIu64, id);
    return false;
}

void sdb_check_stored_ids(scn_txn *txn, sdb_ids *ids, size_t first) {
    for (size_t at = first; at < ids->count; at++) {
        if (!sdb_check_stored_id(txn, ids->items[at])) ids->count = first;
    }
}

scn_status sdb_require_alive(scn_txn *txn, scn_id id) {
    if (sdb_is_alive(txn, id)) return SCN_OK;
    if (sdb_is_forest(id))
        return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND, "%s is a forest, not an entity",
                                               id == SCN_SCENE ? "/" : "~/"));
    return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND, "there is no entity @%" PRIu64, id));
}

scn_status sdb_require_all_alive(scn_txn *txn, const scn_id *ids, size_t count) {
    if (count && !ids) return sdb_txn_fail(txn, SCN_MISUSE, "the array of entities is NULL");
    uint64_t alive = 0;
    for (size_t at = 0; at < count; at++) {
        if (!at || ids[at] / 64 != ids[at - 1] / 64)
            alive = sdb_bitmap_word(&txn->store, SDB_SET_ALIVE, ids[at]);
        if (!(alive & sdb_bit(ids[at]))) return sdb_require_alive(txn, ids[at]);
    }
    return SCN_OK;
}

scn_status sdb_require_parent(scn_txn *txn, scn_id id) {
    return sdb_is_forest(id) ? SCN_OK : sdb_require_alive(txn, id);
}

static sdb_bytes as_stored(const char *name) {
    return name && *name ? (sdb_bytes){name, strlen(name) + 1} : (sdb_bytes){0};
}

scn_status sdb_check_name(scn_txn *txn, const char *name, sdb_bytes *out_stored) {
    *out_stored = as_stored(name);
    if (!out_stored->size) return SCN_OK;
    return sdb_check_sized_text(&txn->error, "an entity name", name, out_stored->size - 1,
                                SCN_MAX_ENTITY_NAME);
}

/* ---- Creating ---- */

/* Links at most SDB_MOST_FOUNDED new entities to their parents. */
static void link_new(scn_txn *txn, scn_id first, const scn_id *parents, const sdb_bytes *names,
                     size_t count) {
    if (count > 1) sdb_children_found(txn, first, parents, names, count);
    for (size_t done = 0; done < count;) {
        scn_id parent = parents[done], ids[SDB_MOST_FOUNDED];
        sdb_bytes their_names[SDB_MOST_FOUNDED];
        size_t siblings = 0;
        for (; done < count && (parents[done] == parent || parents[done] - first < done); done++) {
            if (parents[done] - first < done) continue;
            ids[siblings] = first + done;
            their_names[siblings++] = names[done];
        }
        sdb_children_insert(txn, parent, UINT64_MAX, ids, their_names, siblings);
    }
}

void sdb_entities_create(scn_txn *txn, scn_id first, const scn_id *parents, const sdb_bytes *names,
                         size_t count) {
    sdb_set_add_range(txn, SDB_SET_ALIVE, first, count);
    sdb_counter_add(txn, SDB_COUNTER_ENTITIES, count);
    sdb_blobs_append(&txn->store, SDB_COLUMN_NAMES, first, names, count);
    sdb_indexes_add_names(txn, first, count);
    for (size_t done = 0, span; done < count; done += span) {
        span = sdb_span_in_word(first + done, count - done);
        link_new(txn, first + done, parents + done, names + done, span);
    }
    bool any_shelved = sdb_bitmap_chunk_count(&txn->store, SDB_SET_SHELVED) != 0;
    for (size_t done = 0, end; done < count; done = end) {
        for (end = done + 1; end < count && parents[end] == parents[done];) end++;
        if (parents[done] != SCN_SHELF && !(any_shelved && sdb_is_shelved(txn, parents[done])))
            continue;
        sdb_set_add_range(txn, SDB_SET_SHELVED, first + done, end - done);
        any_shelved = true;
    }
}

static scn_status check_new_entities(scn_txn *txn, const scn_id *parents, const char *const *names,
                                     size_t count) {
    for (size_t at = 0; at < count; at++) {
        sdb_bytes name;
        if (names) SDB_TRY(sdb_check_name(txn, names[at], &name));
        if (parents[at] >= SCN_NEW(at))
            return sdb_txn_fail(txn, SCN_INVALID, "the parent of new entity %zu is not before it",
                                at);
        if (parents[at] < SCN_NEW(0) && (!at || parents[at] != parents[at - 1]))
            SDB_TRY(sdb_require_parent(txn, parents[at]));
    }
    return SCN_OK;
}

scn_status scn_entity_create_many(scn_txn *txn, const scn_id *parents, const char *const *names,
                                  size_t count, scn_id *out_first) {
    SDB_TRY(sdb_txn_enter_write(txn));
    if (count) SDB_REQUIRE(txn, parents);
    scn_id first = SCN_NO_ID;
    SDB_TRY(check_new_entities(txn, parents, names, count));
    SDB_TRY(sdb_counter_take(txn, SDB_COUNTER_LAST_ID, count, &first));
    for (size_t done = 0, span; done < count; done += span) {
        scn_id resolved[BATCH];
        sdb_bytes stored[BATCH];
        span = count - done < BATCH ? count - done : BATCH;
        for (size_t at = 0; at < span; at++) {
            scn_id parent = parents[done + at];
            resolved[at] = parent >= SCN_NEW(0) ? first + (parent - SCN_NEW(0)) : parent;
            stored[at] = as_stored(names ? names[done + at] : NULL);
        }
        sdb_entities_create(txn, first + done, resolved, stored, span);
        sdb_store_spill_if_full(&txn->store);
    }
    if (out_first) *out_first = first;
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_entity_create(scn_txn *txn, scn_id parent, const char *name, scn_id *out_id) {
    return scn_entity_create_many(txn, &parent, &name, 1, out_id);
}

scn_status sdb_entity_create_as(scn_txn *txn, scn_id id, scn_id parent, const char *name) {
    sdb_bytes stored;
    if (!id || id > sdb_counter_get(txn, SDB_COUNTER_LAST_ID))
        return sdb_txn_fail(txn, SCN_INVALID, "the id @%" PRIu64 " was not handed out", id);
    if (sdb_is_alive(txn, id))
        return sdb_txn_fail(txn, SCN_EXISTS, "there is an entity @%" PRIu64 " already", id);
    SDB_TRY(sdb_check_name(txn, name, &stored));
    SDB_TRY(sdb_require_parent(txn, parent));
    sdb_entities_create(txn, id, &parent, &stored, 1);
    return sdb_txn_leave_write(txn, SCN_OK);
}

/* ---- Names ---- */

const char *sdb_name(scn_txn *txn, scn_id id) {
    return sdb_blobs_get_text(&txn->store, SDB_COLUMN_NAMES, id, NULL);
}

scn_status scn_entity_get_name(scn_txn *txn, scn_id entity, const char **out_name) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_name);
    *out_name = sdb_txn_lend_text(txn, sdb_name(txn, entity));
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_set_name(scn_txn *txn, scn_id entity, const char *name) {
    sdb_bytes stored;
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_TRY(sdb_check_name(txn, name, &stored));
    sdb_children_rename(txn, entity, stored);
    return sdb_txn_leave_write(txn, SCN_OK);
}

/* ---- Flags ---- */

void sdb_flag_put(scn_txn *txn, uint64_t set, scn_id id, bool member) {
    sdb_set_put(txn, set, id, sdb_bit(id), member);
}

static scn_status get_flag(scn_txn *txn, scn_id entity, uint64_t set, bool if_member,
                           bool *out_flag) {
    SDB_TRY(set == SDB_SET_ALIVE ? sdb_txn_enter(txn) : sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_flag);
    *out_flag = sdb_bitmap_has(&txn->store, set, entity) == if_member;
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_is_alive(scn_txn *txn, scn_id entity, bool *out_alive) {
    return get_flag(txn, entity, SDB_SET_ALIVE, true, out_alive);
}

scn_status scn_entity_is_shelved(scn_txn *txn, scn_id entity, bool *out_shelved) {
    return get_flag(txn, entity, SDB_SET_SHELVED, true, out_shelved);
}

scn_status scn_entity_get_enabled(scn_txn *txn, scn_id entity, bool *out_enabled) {
    return get_flag(txn, entity, SDB_SET_DISABLED, false, out_enabled);
}

scn_status scn_entity_get_static(scn_txn *txn, scn_id entity, bool *out_static) {
    return get_flag(txn, entity, SDB_SET_STATIC, true, out_static);
}

scn_status scn_entity_set_enabled(scn_txn *txn, scn_id entity, bool enabled) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    sdb_ids members = {0};
    sdb_group_members(txn, entity, &members);
    sdb_flag_put(txn, SDB_SET_DISABLED, entity, !enabled);
    for (size_t at = 0; at < members.count; at++)
        sdb_flag_put(txn, SDB_SET_DISABLED, members.items[at], !enabled);
    sdb_ids_free(&members);
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_entity_set_static(scn_txn *txn, scn_id entity, bool is_static) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    sdb_flag_put(txn, SDB_SET_STATIC, entity, is_static);
    return sdb_txn_leave_write(txn, SCN_OK);
}
