#include "db/follow/history.h"

#include "storage/platform/platform.h"

#include <string.h>

sdb_place sdb_place_at(scn_txn *txn, uint64_t revision) {
    sdb_place newest = sdb_place_of(txn);
    if (revision == newest.revision) return newest;
    sdb_log_entry next;
    if (revision < newest.revision && sdb_log_read(&txn->store, revision + 1, &next))
        return (sdb_place){revision, next.previous_token};
    return (sdb_place){revision, sdb_random()};
}

bool sdb_history_next(sdb_history *history, sdb_log_range *out_range) {
    while (!history->in_commit || !sdb_log_next(history->store, &history->commit, out_range)) {
        if (history->revision >= history->last) return false;
        history->in_commit = sdb_log_read(history->store, ++history->revision, &history->commit);
        if (!history->in_commit) {
            sdb_store_damaged(history->store, "the change log lacks revision %llu",
                              (unsigned long long)history->revision);
            return false;
        }
    }
    uint64_t last_id = history->store->head.counters[SDB_COUNTER_LAST_ID];
    if (out_range->first + out_range->count - 1 <= last_id) return true;
    sdb_store_damaged(history->store, "revision %llu lists an entity that never was",
                      (unsigned long long)history->revision);
    return false;
}

scn_status sdb_follower_start(sdb_follower *follower, scn_db *db, const char *skip_origin,
                              scn_txn **out_txn, scn_error *error) {
    follower->db = sdb_db_retain(db);
    if (skip_origin && *skip_origin) {
        size_t size = strlen(skip_origin) + 1;
        follower->skip_origin = sdb_malloc(size);
        if (!follower->skip_origin) return sdb_no_memory(error);
        memcpy(follower->skip_origin, skip_origin, size);
    }
    SDB_TRY(sdb_watch_open(db->backend, &follower->watch, error));
    SDB_TRY(scn_txn_begin_read(db, out_txn, error));
    follower->place = sdb_place_of(*out_txn);
    return SCN_OK;
}

void sdb_follower_end(sdb_follower *follower) {
    sdb_watch_close(follower->watch);
    sdb_free(follower->skip_origin);
    if (follower->db) sdb_db_release(follower->db);
}

scn_status sdb_follower_await(sdb_follower *follower, uint64_t deadline_ns, scn_txn **out_txn,
                              scn_error *error) {
    for (;;) {
        /* Draining before looking means that a commit which the look misses signals again. */
        sdb_watch_drain(follower->watch);
        follower->behind = false;
        SDB_TRY(scn_txn_begin_read(follower->db, out_txn, error));
        if (!sdb_place_equal(follower->place, sdb_place_of(*out_txn))) return SCN_OK;
        scn_txn_abort(*out_txn);
        /* The last look follows the deadline: a writer may be killed before it can signal. */
        if (sdb_monotonic_ns() >= deadline_ns) return sdb_nothing_came(error);
        sdb_watch_wait(follower->watch, deadline_ns);
    }
}

void sdb_follower_note_backlog(sdb_follower *follower) {
    follower->behind = true;
    if (follower->has_descriptor) sdb_watch_raise(follower->watch);
}

scn_status sdb_follower_descriptor(sdb_follower *follower, int64_t *out_descriptor,
                                   scn_error *error) {
    if (!out_descriptor) return sdb_fail(error, SCN_MISUSE, "out_descriptor is NULL");
    SDB_TRY(sdb_db_enter(follower->db, error));
    int descriptor;
    SDB_TRY(sdb_watch_descriptor(follower->watch, &descriptor, error));
    *out_descriptor = descriptor;
    follower->has_descriptor = true;
    if (follower->behind) sdb_follower_note_backlog(follower);
    return SCN_OK;
}

bool sdb_follower_skips(const sdb_follower *follower, const sdb_log_entry *commit) {
    return follower->skip_origin && !commit->reset &&
           strcmp(follower->skip_origin, commit->origin) == 0;
}

scn_status sdb_snapshot_finish(scn_txn *txn, scn_status status, scn_error *error) {
    status = sdb_txn_leave(txn, status);
    if (status != SCN_OK && error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}
