/* Views of a file: a snapshot, and for the writer its lock and its changes. */
#include "storage/lmdb/changes.h"
#include "storage/lmdb/opening.h"
#include "storage/pages/pages.h"

typedef struct file_view {
    sdb_view base; /* writable while it holds the writer lock */
    sdb_file *file;
    sdb_snapshot snapshot;
    MDB_cursor *cursor; /* on the snapshot, until there are changes */
    sdb_key at;         /* the record that was read last, if `placed` */
    bool placed;
    struct writer *writer;
} file_view;

typedef struct writer {
    sdb_changes changes;
    sdb_exit_hook thread_ended;
    bool has_turn, has_lock; /* among threads, and among processes */
} writer;

static scn_status status_of(const file_view *view, int code, scn_error *error) {
    return code ? sdb_lmdb_fail(code, view->file->path, error) : SCN_OK;
}

static uint64_t newest_commit(const file_view *view) {
    return sdb_lmdb_newest(view->snapshot.mapping->lmdb).me_last_txnid;
}

static void drop_cursor(file_view *view) {
    if (view->cursor) mdb_cursor_close(view->cursor);
    view->cursor = NULL;
    view->placed = false;
}

static int need_cursor(file_view *view, MDB_cursor **out_cursor) {
    if (view->writer && view->writer->changes.txn)
        return sdb_changes_cursor(&view->writer->changes, out_cursor);
    int code = 0;
    if (!view->cursor)
        code = mdb_cursor_open(view->snapshot.txn, view->snapshot.mapping->records, &view->cursor);
    *out_cursor = view->cursor;
    return code;
}

static void drop_snapshot(file_view *view) {
    drop_cursor(view);
    sdb_snapshot_drop(&view->snapshot);
}

static scn_status take_snapshot(file_view *view, scn_error *error) {
    int32_t timeout_ms =
        view->writer ? view->writer->changes.timeout_ms : view->file->options.timeout_ms;
    drop_snapshot(view);
    SDB_TRY(sdb_snapshot_take(&view->snapshot, timeout_ms, error));
    view->base.epoch = view->snapshot.epoch;
    return SCN_OK;
}

/* ---- Reading ---- */

/* Leaves the payload empty if there is no such record. */
static scn_status move(file_view *view, sdb_key to, MDB_cursor_op how, sdb_record *out_record,
                       scn_error *error) {
    sdb_stored_key stored = sdb_key_encode(to);
    MDB_val key = {sizeof stored, &stored}, value;
    out_record->payload = (sdb_bytes){NULL, 0};
    SDB_TRY(sdb_snapshot_verify(&view->snapshot, error));
    MDB_cursor *cursor;
    int code = need_cursor(view, &cursor);
    if (!code) code = mdb_cursor_get(cursor, &key, &value, how);
    view->placed = code == 0;
    if (code) return code == MDB_NOTFOUND ? SCN_OK : status_of(view, code, error);
    out_record->key = view->at = how == MDB_SET ? to : sdb_key_decode(key.mv_data);
    if (!sdb_value_size_is_valid(value.mv_size))
        return sdb_record_damaged(view->at, "has an impossible size", error);
    out_record->payload = sdb_value_payload(value.mv_data, value.mv_size);
    return SCN_OK;
}

static bool follows_cursor(const file_view *view, sdb_key key) {
    return view->placed && key.space == view->at.space && key.index != 0 &&
           key.index - 1 == view->at.index;
}

static scn_status get(sdb_view *base, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    file_view *view = (file_view *)base;
    sdb_record record;
    SDB_TRY(move(view, key, follows_cursor(view, key) ? MDB_NEXT : MDB_SET, &record, error));
    if (record.payload.data && sdb_key_compare(record.key, key) == 0) *out_payload = record.payload;
    return SCN_OK;
}

static scn_status seek(sdb_view *base, sdb_key key, sdb_record *out_record, scn_error *error) {
    file_view *view = (file_view *)base;
    return move(view, key, follows_cursor(view, key) ? MDB_NEXT : MDB_SET_RANGE, out_record, error);
}

static uint64_t count(sdb_view *base) {
    const file_view *view = (file_view *)base;
    MDB_stat stat = {0};
    if (view->snapshot.txn) mdb_stat(view->snapshot.txn, view->snapshot.mapping->records, &stat);
    return stat.ms_entries;
}

/* In the map, a payload's checksum lies just before it. */
static scn_status verify(sdb_view *base, sdb_record record, scn_error *error) {
    (void)base;
    sdb_bytes value = {(const char *)record.payload.data - SDB_CHECKSUM_SIZE,
                       SDB_CHECKSUM_SIZE + record.payload.size};
    return sdb_value_verify(record.key, value, error);
}

/* A snapshot protects its pages but not its meta page, which the next commit but one overwrites.
 * So this moves the view on to a newer snapshot when it has to. */
static scn_status check(sdb_view *base, const scn_progress *progress, scn_error *error) {
    enum { ATTEMPTS = 1000 };
    file_view *view = (file_view *)base;
    sdb_environment *environment = view->snapshot.environment;
    sdb_pages pages;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        sdb_reader reader = sdb_reader_of(environment->sharing.database);
        uint64_t newest_before = newest_commit(view);
        SDB_TRY(sdb_pages_open(&reader, &pages, error));
        if (newest_commit(view) == newest_before && sdb_pages_select(&pages, view->snapshot.commit))
            return sdb_pages_check(&pages, progress, error);
        SDB_TRY(take_snapshot(view, error));
    }
    return sdb_environment_overwritten(environment, error);
}

static sdb_oldest_reader oldest_reader(sdb_view *base) {
    const sdb_snapshot *snapshot = &((file_view *)base)->snapshot;
    return snapshot->txn ? sdb_snapshot_oldest_other(snapshot) : (sdb_oldest_reader){0};
}

/* ---- The writer lock ---- */

/* A writer that died as it finished has left a commit that snapshots do not see yet. LMDB puts
 * that right when it next begins a write, unless it would wait for ever for the mutex. */
static scn_status catch_up_with_dead_writer(file_view *view, scn_error *error) {
    sdb_environment *environment = view->snapshot.environment;
    if (!sdb_mutexes_are_robust() && environment->sharing.signals->is_mutex_held)
        return sdb_fail(error, SCN_IO,
                        "a writer of %s was killed, and this system cannot take back its lock; "
                        "close the file in every process and open it again",
                        view->file->path);
    if (view->snapshot.commit == newest_commit(view)) return SCN_OK;
    MDB_txn *txn;
    int code = mdb_txn_begin(view->snapshot.mapping->lmdb, NULL, 0, &txn);
    if (!code) mdb_txn_abort(txn);
    if (code != MDB_MAP_RESIZED) SDB_TRY(status_of(view, code, error));
    sdb_notifier_announce(&environment->notifier);
    SDB_TRY(take_snapshot(view, error));
    if (view->snapshot.commit != newest_commit(view))
        return sdb_environment_overwritten(environment, error);
    return sdb_snapshot_verify(&view->snapshot, error);
}

static scn_status lock(file_view *view, sdb_writer_wait *wait, scn_error *error) {
    sdb_environment *environment = view->snapshot.environment;
    SDB_TRY(sdb_thread_queue_enter(&environment->sharing.threads, wait, error));
    view->writer->has_turn = true;
    sdb_monitor_enter(environment->monitor);
    scn_status status = sdb_environment_attach(environment, error);
    sdb_monitor_leave(environment->monitor);
    if (status == SCN_OK) status = sdb_sharing_lock_writer(&environment->sharing, wait, error);
    view->writer->has_lock = status == SCN_OK;
    return status;
}

/* Also runs when the writer's thread ends, since no other may commit for it. */
static void stop_writing(void *context) {
    file_view *view = context;
    writer *self = view->writer;
    sdb_sharing *sharing = &view->snapshot.environment->sharing;
    sdb_changes_drop(&self->changes);
    drop_snapshot(view);
    if (self->has_lock) sdb_sharing_unlock_writer(sharing);
    if (self->has_turn) sdb_thread_queue_leave(&sharing->threads);
    self->has_lock = self->has_turn = false;
}

/* Without a boot id, a power cut could not be told from a killed process. */
static unsigned skipped_syncs(const sdb_file_options *options) {
    if (options->unsynced && sdb_boot_id()) return MDB_NOSYNC;
    return options->unsynced || options->relaxed ? MDB_NOMETASYNC : 0;
}

static scn_status become_writer(file_view *view, int32_t timeout_ms, const scn_progress *waiting,
                                scn_error *error) {
    sdb_file *file = view->file;
    SDB_TRY(sdb_file_prepare_to_write(file, error));
    view->snapshot.environment = file->environment;
    if (!(view->writer = sdb_malloc(sizeof *view->writer))) return sdb_no_memory(error);
    *view->writer = (writer){.changes = {&view->snapshot, file->options.max_size, timeout_ms,
                                         skipped_syncs(&file->options)},
                             .thread_ended = {stop_writing, view}};
    sdb_writer_wait wait = sdb_writer_wait_start(file->path, timeout_ms, waiting);
    SDB_TRY(lock(view, &wait, error));
    if (!sdb_exit_hook_add(&view->writer->thread_ended)) return sdb_no_memory(error);
    view->base.writable = true;
    SDB_TRY(sdb_file_require_in_place(file, error));
    SDB_TRY(take_snapshot(view, error));
    SDB_TRY(sdb_snapshot_verify(&view->snapshot, error));
    sdb_snapshot_clear_dead_readers(&view->snapshot);
    return catch_up_with_dead_writer(view, error);
}

/* ---- Writing ---- */

static scn_status put(sdb_view *base, sdb_record record, scn_error *error) {
    file_view *view = (file_view *)base;
    drop_cursor(view);
    view->writer->changes.ends_here = base->is_committing;
    return sdb_changes_apply(&view->writer->changes, record, error);
}

static scn_status remove_record(sdb_view *base, sdb_key key, scn_error *error) {
    return put(base, (sdb_record){key, {NULL, 0}}, error);
}

static void discard(sdb_view *base) {
    file_view *view = (file_view *)base;
    drop_cursor(view);
    sdb_changes_drop(&view->writer->changes);
}

static scn_status commit(sdb_view *base, scn_error *error) {
    file_view *view = (file_view *)base;
    if (!view->writer->changes.txn) return SCN_OK;
    SDB_TRY(sdb_file_require_in_place(view->file, error));
    SDB_TRY(sdb_changes_commit(&view->writer->changes, error));
    sdb_environment *environment = view->snapshot.environment;
    sdb_notifier_announce(&environment->notifier);
    if (view->file->options.relaxed || !sdb_syncs_stop_at_the_drive()) return SCN_OK;
    return sdb_handle_sync(environment->sharing.database, error);
}

scn_status sdb_file_replace(sdb_view *base, sdb_draft *draft, scn_error *error) {
    file_view *view = (file_view *)base;
    scn_status status = sdb_file_require_in_place(view->file, error);
    if (status == SCN_OK) status = sdb_snapshot_verify(&view->snapshot, error);
    drop_snapshot(view);
    if (status == SCN_OK) {
        view->writer->has_lock = false;
        status = sdb_environment_replace(view->snapshot.environment, draft,
                                         sdb_deadline_after(view->file->options.timeout_ms), error);
    } else {
        sdb_draft_abandon(draft);
    }
    sdb_view_end(base);
    return status;
}

/* ---- Beginning and ending ---- */

static void end(sdb_view *base) {
    file_view *view = (file_view *)base;
    if (base->backend->process == sdb_process_generation()) {
        if (view->writer) {
            sdb_exit_hook_remove(&view->writer->thread_ended);
            stop_writing(view);
            sdb_changes_join_keeper(&view->writer->changes);
        }
        drop_snapshot(view);
    }
    sdb_free(view->writer);
    sdb_free(view);
}

/* NULL when out of memory. */
static file_view *create(sdb_backend *backend) {
    static const sdb_view_ops ops = {.end = end,
                                     .get = get,
                                     .seek = seek,
                                     .count = count,
                                     .check = check,
                                     .verify = verify,
                                     .put = put,
                                     .remove = remove_record,
                                     .discard = discard,
                                     .commit = commit,
                                     .oldest_reader = oldest_reader};
    sdb_file *file = (sdb_file *)backend;
    file_view *view = sdb_malloc(sizeof *view);
    if (view) *view = (file_view){{&ops, backend}, file, {file->environment}};
    return view;
}

static scn_status keep_or_end(file_view *view, scn_status status, sdb_view **out_view) {
    if (status == SCN_OK)
        *out_view = &view->base;
    else
        end(&view->base);
    return status;
}

scn_status sdb_file_begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error) {
    file_view *view = create(backend);
    if (!view) return sdb_no_memory(error);
    return keep_or_end(view, take_snapshot(view, error), out_view);
}

scn_status sdb_file_begin_write(sdb_backend *backend, int32_t timeout_ms,
                                const scn_progress *waiting, sdb_view **out_view,
                                scn_error *error) {
    file_view *view = create(backend);
    if (!view) return sdb_no_memory(error);
    return keep_or_end(view, become_writer(view, timeout_ms, waiting, error), out_view);
}
