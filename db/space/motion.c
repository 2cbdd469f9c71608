#include "db/space/motion.h"

#include "db/entities/hierarchy.h"
#include "db/schema/schema.h"

typedef struct suspects {
    sdb_idset subtrees; /* with all their descendants */
    sdb_idset singles;
    sdb_idset created; /* whose children are all listed anyway */
    bool with_flags;
} suspects;

static void suspect(suspects *found, const sdb_log_range *range) {
    scn_change_kind kind = sdb_topic_kind(range->topic);
    if (kind == SCN_CHANGE_MOVED || range->topic == sdb_component_set(SDB_TYPE_TRANSFORM) ||
        range->topic == sdb_component_set(SDB_TYPE_POST_TRANSFORM)) {
        sdb_idset_add_range(&found->subtrees, range->first, range->count);
    } else if (kind == SCN_CHANGE_CREATED) {
        sdb_idset_add_range(&found->created, range->first, range->count);
    } else if (kind == SCN_CHANGE_DESTROYED ||
               (found->with_flags && (kind == SCN_CHANGE_STATIC || kind == SCN_CHANGE_SHELVED))) {
        sdb_idset_add_range(&found->singles, range->first, range->count);
    }
}

static void suspect_each(suspects *found, const sdb_log_ranges *ranges, size_t first) {
    for (size_t at = first; at < ranges->count; at++) suspect(found, &ranges->items[at]);
}

/* False unless the log that `txn` sees joins the two places. */
static bool suspect_between(suspects *found, scn_txn *txn, sdb_place earlier, sdb_place later) {
    if (!sdb_place_leads_to(earlier, txn) ||
        !sdb_place_equal(later, sdb_place_at(txn, later.revision)))
        return false;
    sdb_history history = sdb_history_between(txn, earlier.revision, later.revision);
    for (sdb_log_range range; sdb_history_next(&history, &range);) suspect(found, &range);
    return !sdb_store_failed(&txn->store);
}

static bool suspect_committed(suspects *found, scn_txn *txn, sdb_place cached) {
    sdb_place wanted = sdb_place_of(txn);
    if (sdb_place_equal(cached, wanted)) return true;
    if (cached.revision <= wanted.revision) return suspect_between(found, txn, cached, wanted);
    /* An older snapshot cannot see the commits after it, but the newest one can. */
    scn_txn *newest;
    if (scn_txn_begin_read(txn->db, &newest, NULL) != SCN_OK) return false;
    bool joined = suspect_between(found, newest, wanted, cached);
    scn_txn_abort(newest);
    return joined;
}

/* Brings `motion->uncommitted` up to date too. False if the two views cannot be joined. */
static bool suspect_all(suspects *found, sdb_motion *motion, scn_txn *txn) {
    sdb_log_ranges *uncommitted = &motion->uncommitted;
    bool traced = motion->known && !txn->reset;
    size_t seen = uncommitted->count;
    if (traced && motion->txn_serial == txn->serial &&
        sdb_log_since(&txn->store, motion->txn_mark, uncommitted)) {
        suspect_each(found, uncommitted, seen);
        return true;
    }
    traced = traced && suspect_committed(found, txn, motion->place);
    if (traced) suspect_each(found, uncommitted, 0);
    sdb_array_free(uncommitted);
    if (txn->store.writable) sdb_log_pending(&txn->store, uncommitted);
    if (traced) suspect_each(found, uncommitted, 0);
    return traced;
}

static void sort_by_life(scn_txn *txn, const sdb_idset *ids, sdb_idset *alive, sdb_idset *dead) {
    for (size_t at = 0; at < ids->chunk_count; at++) {
        sdb_chunk living, gone = *ids->chunks[at];
        sdb_bitmap_read(&txn->store, SDB_SET_ALIVE, gone.number, &living);
        living.number = gone.number;
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
            living.words[word] &= gone.words[word];
            gone.words[word] &= ~living.words[word];
        }
        if (sdb_chunk_count(&living)) sdb_idset_add_chunk(alive, &living);
        if (sdb_chunk_count(&gone)) sdb_idset_add_chunk(dead, &gone);
    }
    if (ids->failed) sdb_store_no_memory(&txn->store);
}

/* False if so much moved that finding the subtrees would cost more than it saves. */
static bool resolve(scn_txn *txn, const suspects *found, sdb_idset *moved, sdb_idset *gone) {
    enum { ALWAYS_EXACT = 4096 };
    sort_by_life(txn, &found->subtrees, moved, gone);
    sdb_ids starts = {0};
    for (scn_id id = sdb_idset_next(moved, 0); id; id = sdb_idset_next(moved, id)) {
        if (!sdb_idset_has(&found->created, id)) sdb_ids_push(&starts, id);
    }
    bool worthwhile = starts.count <= ALWAYS_EXACT ||
                      starts.count <= sdb_counter_get(txn, SDB_COUNTER_ENTITIES) / 2;
    for (size_t at = 0; worthwhile && at < starts.count; at++)
        sdb_descendants_add_to(txn, starts.items[at], moved);
    if (starts.failed) sdb_store_no_memory(&txn->store);
    sdb_ids_free(&starts);
    /* Only now, because the search above does not enter an entity that is in the set. */
    sort_by_life(txn, &found->singles, moved, gone);
    sort_by_life(txn, &found->created, moved, gone);
    return worthwhile;
}

bool sdb_motion_advance(sdb_motion *motion, scn_txn *txn, sdb_idset *out_moved,
                        sdb_idset *out_gone) {
    sdb_store *store = &txn->store;
    if (motion->known && motion->txn_serial == txn->serial && motion->txn_edits == store->edits)
        return false;

    suspects found = {.with_flags = motion->with_flags};
    bool traced = suspect_all(&found, motion, txn) && resolve(txn, &found, out_moved, out_gone);
    sdb_idset_free(&found.subtrees);
    sdb_idset_free(&found.singles);
    sdb_idset_free(&found.created);

    sdb_chunk alive;
    if (!traced) {
        SDB_EACH_CHUNK(store, SDB_SET_ALIVE, &alive) sdb_idset_add_chunk(out_moved, &alive);
    }
    if (out_moved->failed || out_gone->failed || motion->uncommitted.failed)
        sdb_store_no_memory(store);

    /* An uncommitted restore lists nothing, so no other view can be reached from this one. */
    motion->known = !txn->reset && !sdb_store_failed(store);
    motion->place = sdb_place_of(txn);
    motion->txn_serial = txn->serial;
    motion->txn_edits = store->edits;
    if (store->writable) motion->txn_mark = sdb_log_mark(store);
    return !traced;
}

void sdb_motion_free(sdb_motion *motion) { sdb_array_free(&motion->uncommitted); }
