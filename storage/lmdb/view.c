/* Snapshots of a file, and the writer's changes to one. */
#include "storage/lmdb/environment.h"
#include "storage/lmdb/flusher.h"

typedef struct file_view {
    sdb_view base; /* writable while it holds the writer lock */
    sdb_file *file;
    sdb_environment *environment;
    MDB_txn *snapshot;
    MDB_txn *changes; /* from the first put or delete */
    uint64_t bytes_put;
    MDB_cursor *cursor; /* on the changes if there are any, else on the snapshot */
    sdb_key at;         /* the cursor's record, if `placed` */
    bool placed;
} file_view;

static scn_status status_of(const file_view *view, int code, scn_error *error) {
    return code ? sdb_lmdb_fail(code, view->file->path, error) : SCN_OK;
}

static MDB_envinfo newest(const sdb_environment *environment) {
    MDB_envinfo info = {0};
    mdb_env_info(environment->lmdb, &info);
    return info;
}

static void drop_cursor(file_view *view) {
    if (view->cursor) mdb_cursor_close(view->cursor);
    view->cursor = NULL;
    view->placed = false;
}

static int need_cursor(file_view *view) {
    if (view->cursor) return 0;
    return mdb_cursor_open(view->changes ? view->changes : view->snapshot,
                           view->environment->records, &view->cursor);
}

/* ---- Snapshots and the writer lock ---- */

static scn_status take_snapshot(file_view *view, scn_error *error) {
    sdb_environment *environment = view->environment;
    SDB_TRY(sdb_sharing_begin_read(&environment->sharing, error));
    int code = sdb_environment_snapshot(environment, &view->snapshot);
    if (code) sdb_sharing_end_read(&environment->sharing);
    return status_of(view, code, error);
}

static void drop_snapshot(file_view *view) {
    if (!view->snapshot) return;
    drop_cursor(view);
    mdb_txn_abort(view->snapshot);
    view->snapshot = NULL;
    sdb_sharing_end_read(&view->environment->sharing);
}

/* A dead reader's snapshot would keep the file from ever reusing a page. */
static void clear_dead_readers(sdb_environment *environment) {
    uint64_t now = sdb_monotonic_ns();
    if (now < environment->next_reader_check_ns) return;
    environment->next_reader_check_ns = now + 2 * SDB_MILLISECOND;
    mdb_reader_check(environment->lmdb, NULL);
}

/* A writer that died as it finished has left a commit that snapshots do not see yet. LMDB puts
 * that right when it next begins a write. */
static scn_status catch_up_with_dead_writer(file_view *view, scn_error *error) {
    sdb_environment *environment = view->environment;
    if (mdb_txn_id(view->snapshot) == newest(environment).me_last_txnid) return SCN_OK;
    drop_snapshot(view);
    MDB_txn *txn;
    SDB_TRY(status_of(view, mdb_txn_begin(environment->lmdb, NULL, 0, &txn), error));
    mdb_txn_abort(txn);
    sdb_notifier_announce(&environment->notifier);
    return take_snapshot(view, error);
}

static scn_status become_writer(file_view *view, int32_t timeout_ms, const scn_progress *waiting,
                                scn_error *error) {
    SDB_TRY(sdb_file_prepare_to_write(view->file, error));
    sdb_environment *environment = view->environment = view->file->environment;
    SDB_TRY(sdb_sharing_lock_writer(&environment->sharing, timeout_ms, waiting, error));
    view->base.writable = true;
    SDB_TRY(sdb_file_require_in_place(view->file, error));
    clear_dead_readers(environment);
    SDB_TRY(take_snapshot(view, error));
    return catch_up_with_dead_writer(view, error);
}

/* ---- Reading ---- */

/* Leaves the payload empty if there is no such record. */
static scn_status move(file_view *view, sdb_key to, MDB_cursor_op how, sdb_record *out_record,
                       scn_error *error) {
    sdb_stored_key stored = sdb_key_encode(to);
    MDB_val key = {sizeof stored, &stored}, value;
    out_record->payload = (sdb_bytes){NULL, 0};
    int code = need_cursor(view);
    if (!code) code = mdb_cursor_get(view->cursor, &key, &value, how);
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
    mdb_stat(view->snapshot, view->environment->records, &stat);
    return stat.ms_entries;
}

/* In the map, a payload's checksum lies just before it. */
static scn_status verify(sdb_record record, scn_error *error) {
    sdb_bytes value = {(const char *)record.payload.data - SDB_CHECKSUM_SIZE,
                       SDB_CHECKSUM_SIZE + record.payload.size};
    return sdb_value_verify(record.key, value, error);
}

/* A snapshot protects its pages but not its meta page, which the next commit but one overwrites.
 * So this moves the view on to a newer snapshot when it has to. */
static scn_status check(sdb_view *base, const scn_progress *progress, scn_error *error) {
    enum { ATTEMPTS = 1000 };
    file_view *view = (file_view *)base;
    const sdb_environment *environment = view->environment;
    sdb_reader reader = sdb_reader_of(environment->sharing.database);
    sdb_pages pages;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t newest_before = newest(environment).me_last_txnid;
        SDB_TRY(sdb_pages_open(&reader, &pages, error));
        if (newest(environment).me_last_txnid == newest_before &&
            sdb_pages_select(&pages, mdb_txn_id(view->snapshot)))
            return sdb_pages_check(&pages, progress, error);
        drop_snapshot(view);
        SDB_TRY(take_snapshot(view, error));
    }
    return sdb_pages_damaged(&pages, 0, "it was overwritten while it was open", error);
}

/* ---- Writing ---- */

static int need_changes(file_view *view) {
    const sdb_file *file = view->file;
    view->placed = false;
    if (!view->changes) {
        drop_cursor(view);
        MDB_env *lmdb = file->limited_map ? file->limited_map : file->environment->lmdb;
        mdb_env_set_flags(lmdb, MDB_NOMETASYNC, file->options.relaxed);
        int code = mdb_txn_begin(lmdb, NULL, 0, &view->changes);
        if (!code && file->limited_map) code = sdb_lmdb_open_records(view->changes, &(MDB_dbi){0});
        if (code) return code;
    }
    return need_cursor(view);
}

static scn_status write_status(const file_view *view, int code, scn_error *error) {
    if (code <= 0) return status_of(view, code, error);
    code = sdb_handle_write_failure_cause(view->environment->sharing.database, code);
    return sdb_system_fail(error, code, "write", view->file->path);
}

static scn_status put(sdb_view *base, sdb_record record, scn_error *error) {
    file_view *view = (file_view *)base;
    int code = need_changes(view);
    if (!code) code = sdb_lmdb_put(view->cursor, record, 0);
    view->bytes_put += record.payload.size;
    return write_status(view, code, error);
}

static scn_status remove_record(sdb_view *base, sdb_key key, scn_error *error) {
    file_view *view = (file_view *)base;
    sdb_stored_key stored = sdb_key_encode(key);
    int code = need_changes(view);
    /* A delete can merge away the page under a cursor. */
    drop_cursor(view);
    if (!code)
        code = mdb_del(view->changes, view->environment->records,
                       &(MDB_val){sizeof stored, &stored}, NULL);
    return write_status(view, code == MDB_NOTFOUND ? 0 : code, error);
}

static bool is_bound_to_thread(const sdb_view *base) {
    return ((const file_view *)base)->changes != NULL;
}

/* Gives back the space that a failed or dropped transaction took at the end of the file. */
static void trim_file(const file_view *view) {
    const sdb_environment *environment = view->environment;
    MDB_stat stat;
    if (mdb_env_stat(environment->lmdb, &stat) != 0) return;
    sdb_handle_shorten(environment->sharing.database,
                       (newest(environment).me_last_pgno + 1) * stat.ms_psize);
}

static void discard(sdb_view *base) {
    file_view *view = (file_view *)base;
    if (!view->changes) return;
    drop_cursor(view);
    mdb_txn_abort(view->changes);
    view->changes = NULL;
    trim_file(view);
}

static scn_status commit(sdb_view *base, scn_error *error) {
    file_view *view = (file_view *)base;
    if (!view->changes) return SCN_OK;
    sdb_environment *environment = view->environment;
    SDB_TRY(sdb_file_require_in_place(view->file, error));
    drop_cursor(view);
    MDB_env *lmdb = mdb_txn_env(view->changes);
    sdb_flusher flusher;
    sdb_flusher_start(&flusher, environment->sharing.database, view->bytes_put);
    int code = mdb_txn_commit(view->changes);
    sdb_flusher_stop(&flusher);
    view->changes = NULL;
    if (!code) {
        sdb_notifier_announce(&environment->notifier);
        return SCN_OK;
    }
    scn_status status = write_status(view, code, error);
    MDB_txn *probe;
    code = mdb_txn_begin(lmdb, NULL, 0, &probe);
    if (!code) mdb_txn_abort(probe);
    if (code == MDB_PANIC)
        sdb_pages_disown_failed_commit(environment->sharing.database);
    else
        trim_file(view);
    return status;
}

/* ---- Beginning and ending ---- */

static void end(sdb_view *base) {
    file_view *view = (file_view *)base;
    if (base->backend->process == sdb_process_generation()) {
        discard(base);
        drop_snapshot(view);
        if (base->writable) sdb_sharing_unlock_writer(&view->environment->sharing);
    }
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
                                     .is_bound_to_thread = is_bound_to_thread};
    sdb_file *file = (sdb_file *)backend;
    file_view *view = sdb_malloc(sizeof *view);
    if (view) *view = (file_view){{&ops, backend}, file, file->environment};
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
