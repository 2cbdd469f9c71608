#include "storage/lmdb/changes.h"

#include "storage/lmdb/flusher.h"
#include "storage/pages/pages.h"
#include "storage/pages/unsynced.h"

static sdb_environment *environment_of(const sdb_changes *changes) {
    return changes->snapshot->environment;
}

static scn_status status_of(const sdb_changes *changes, int code, scn_error *error) {
    const sdb_sharing *sharing = &environment_of(changes)->sharing;
    return code ? sdb_lmdb_write_fail(code, sharing->database, sharing->path, error) : SCN_OK;
}

/* ---- LMDB's transaction ---- */

static int begin_here(sdb_changes *changes) {
    sdb_signals *signals = environment_of(changes)->sharing.signals;
    signals->is_mutex_held = true;
    int code = mdb_txn_begin(changes->lmdb, NULL, 0, &changes->txn);
    if (code) signals->is_mutex_held = false;
    return code;
}

static int end_here(sdb_changes *changes, bool commit) {
    int code = 0;
    if (commit)
        code = mdb_txn_commit(changes->txn);
    else
        mdb_txn_abort(changes->txn);
    environment_of(changes)->sharing.signals->is_mutex_held = false;
    return code;
}

static void wait_for(sdb_pulse *pulse) {
    while (!*pulse) sdb_pulse_wait(pulse, 0, UINT64_MAX);
}

static void keep(void *context) {
    sdb_changes *changes = context;
    int code = changes->keeper.code = begin_here(changes);
    sdb_pulse_send(&changes->keeper.begun);
    wait_for(&changes->keeper.released);
    if (!code) changes->keeper.code = end_here(changes, changes->keeper.commits);
    sdb_pulse_send(&changes->keeper.ended);
}

void sdb_changes_join_keeper(sdb_changes *changes) {
    sdb_thread_join(changes->keeper.thread);
    changes->keeper.thread = NULL;
}

static int end(sdb_changes *changes, bool commit) {
    int code = 0;
    if (changes->cursor) mdb_cursor_close(changes->cursor);
    if (changes->keeper.is_keeping) {
        changes->keeper.commits = commit;
        sdb_pulse_send(&changes->keeper.released);
        wait_for(&changes->keeper.ended);
        code = changes->keeper.code;
    } else if (changes->txn) {
        code = end_here(changes, commit);
    }
    changes->keeper.is_keeping = false;
    changes->cursor = NULL;
    changes->txn = NULL;
    return code;
}

static scn_status choose_mapping(sdb_changes *changes, scn_error *error) {
    const sdb_mapping *mapping = changes->snapshot->mapping;
    changes->lmdb = mapping->lmdb;
    changes->can_grow = mapping->size < changes->max_size;
    if (mapping->size <= changes->max_size) return SCN_OK;
    sdb_environment *environment = environment_of(changes);
    sdb_monitor_enter(environment->monitor);
    scn_status status = sdb_mappings_limited(environment, changes->max_size, &changes->lmdb, error);
    sdb_monitor_leave(environment->monitor);
    return status;
}

static scn_status begin(sdb_changes *changes, scn_error *error) {
    SDB_TRY(choose_mapping(changes, error));
    mdb_env_set_flags(changes->lmdb, MDB_NOMETASYNC | MDB_NOSYNC, false);
    mdb_env_set_flags(changes->lmdb, changes->skipped_syncs, true);
    int code;
    if (changes->ends_here) {
        code = begin_here(changes);
    } else {
        sdb_changes_join_keeper(changes);
        changes->keeper.begun = changes->keeper.released = changes->keeper.ended = 0;
        SDB_TRY(sdb_thread_start(keep, changes, &changes->keeper.thread, error));
        changes->keeper.is_keeping = true;
        wait_for(&changes->keeper.begun);
        code = changes->keeper.code;
    }
    if (!code && changes->lmdb != changes->snapshot->mapping->lmdb)
        code = sdb_lmdb_open_records(changes->txn, &(MDB_dbi){0});
    if (code) {
        end(changes, false);
        return status_of(changes, code, error);
    }
    if (mdb_txn_id(changes->txn) == changes->snapshot->commit + 1) return SCN_OK;
    return sdb_environment_overwritten(environment_of(changes), error);
}

int sdb_changes_cursor(sdb_changes *changes, MDB_cursor **out_cursor) {
    int code = 0;
    if (changes->txn && !changes->cursor)
        code = mdb_cursor_open(changes->txn, changes->snapshot->mapping->records, &changes->cursor);
    *out_cursor = changes->cursor;
    return code;
}

static int change(sdb_changes *changes, sdb_record record) {
    if (record.payload.data) {
        MDB_cursor *cursor;
        int code = sdb_changes_cursor(changes, &cursor);
        return code ? code : sdb_lmdb_put(cursor, record);
    }
    /* A delete can merge away the page under a cursor. */
    if (changes->cursor) mdb_cursor_close(changes->cursor);
    changes->cursor = NULL;
    sdb_stored_key key = sdb_key_encode(record.key);
    int code = mdb_del(changes->txn, changes->snapshot->mapping->records,
                       &(MDB_val){sizeof key, &key}, NULL);
    return code == MDB_NOTFOUND ? 0 : code;
}

/* ---- Growing ---- */

/* The room at least doubles with the changes, so that redoing them costs no more than doing them.
 */
static uint64_t next_size(const sdb_changes *changes) {
    enum { STEP = 1 << 16, LEAST_ROOM = 1 << 18 };
    uint64_t size = changes->snapshot->mapping->size;
    size += size / 8 + 2 * changes->bytes + LEAST_ROOM;
    size -= size % STEP;
    return size < changes->max_size ? size : changes->max_size;
}

/* Without the writer's own snapshot, the mapping is mostly unused and can grow in place. */
static scn_status start_over_with_room(sdb_changes *changes, scn_error *error) {
    sdb_environment *environment = environment_of(changes);
    uint64_t size = next_size(changes);
    end(changes, false);
    sdb_snapshot_drop(changes->snapshot);
    sdb_monitor_enter(environment->monitor);
    scn_status status = sdb_mappings_grow(environment, size, error);
    sdb_monitor_leave(environment->monitor);
    if (status != SCN_OK) return status;
    SDB_TRY(sdb_snapshot_take(changes->snapshot, changes->timeout_ms, error));
    SDB_TRY(sdb_snapshot_verify(changes->snapshot, error));
    return begin(changes, error);
}

static scn_status grow_and_redo(sdb_changes *changes, scn_error *error) {
    int code;
    do {
        SDB_TRY(start_over_with_room(changes, error));
        code = 0;
        for (size_t i = 0; i < changes->redo.count && !code; i++)
            code = change(changes, changes->redo.items[i]);
    } while (code == MDB_MAP_FULL && changes->can_grow);
    return status_of(changes, code, error);
}

static bool list_for_redo(sdb_changes *changes, sdb_record *record) {
    sdb_bytes *payload = &record->payload;
    if (payload->data) {
        payload->data = sdb_arena_copy(&changes->redo_payloads, payload->data, payload->size);
        if (!payload->data) return false;
    }
    sdb_array_push(&changes->redo, *record);
    return !changes->redo.failed;
}

scn_status sdb_changes_apply(sdb_changes *changes, sdb_record record, scn_error *error) {
    SDB_TRY(sdb_snapshot_verify(changes->snapshot, error));
    if (!changes->txn) SDB_TRY(begin(changes, error));
    if (changes->can_grow && !list_for_redo(changes, &record)) return sdb_no_memory(error);
    changes->bytes += record.payload.size;
    int code = change(changes, record);
    if (code == MDB_MAP_FULL && changes->can_grow) return grow_and_redo(changes, error);
    return status_of(changes, code, error);
}

/* ---- Ending ---- */

static void forget(sdb_changes *changes) {
    sdb_array_free(&changes->redo);
    sdb_arena_free(&changes->redo_payloads);
    changes->bytes = 0;
}

/* Gives back the space that a failed or dropped transaction took at the end of the file. */
static void trim_file(const sdb_changes *changes) {
    if (sdb_maps_extend_files() || sdb_snapshot_verify(changes->snapshot, NULL) != SCN_OK) return;
    sdb_handle_shorten(environment_of(changes)->sharing.database,
                       sdb_lmdb_used_size(changes->snapshot->mapping->lmdb));
}

void sdb_changes_drop(sdb_changes *changes) {
    if (changes->txn) {
        end(changes, false);
        trim_file(changes);
    }
    forget(changes);
}

static int commit(sdb_changes *changes) {
    int code = sdb_snapshot_begin_successor(changes->snapshot, changes->txn);
    if (code) return code;
    sdb_flusher flusher;
    sdb_flusher_start(&flusher, environment_of(changes)->sharing.database,
                      changes->skipped_syncs == MDB_NOSYNC ? 0 : changes->bytes);
    code = end(changes, true);
    sdb_flusher_stop(&flusher);
    return code;
}

static void clean_up_failed_commit(sdb_changes *changes) {
    MDB_txn *probe;
    end(changes, false);
    int code = mdb_txn_begin(changes->lmdb, NULL, 0, &probe);
    if (!code) mdb_txn_abort(probe);
    if (code == MDB_PANIC)
        sdb_pages_disown_failed_commit(environment_of(changes)->sharing.database);
    else
        trim_file(changes);
}

static scn_status commit_with_room(sdb_changes *changes, scn_error *error) {
    SDB_TRY(sdb_snapshot_verify(changes->snapshot, error));
    SDB_TRY(sdb_unsynced_set(environment_of(changes)->sharing.database,
                             changes->skipped_syncs == MDB_NOSYNC, error));
    int code;
    while ((code = commit(changes)) == MDB_MAP_FULL && changes->can_grow)
        SDB_TRY(grow_and_redo(changes, error));
    scn_status status = status_of(changes, code, error);
    if (code)
        clean_up_failed_commit(changes);
    else
        sdb_snapshot_finish_successor(changes->snapshot);
    return status;
}

scn_status sdb_changes_commit(sdb_changes *changes, scn_error *error) {
    scn_status status = commit_with_room(changes, error);
    sdb_changes_drop(changes);
    return status;
}
