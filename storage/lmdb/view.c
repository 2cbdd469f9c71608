#include "storage/lmdb/view.h"

#include "storage/lmdb/flusher.h"

static scn_status status_of(const sdb_view *view, int code, scn_error *error) {
    return code ? sdb_lmdb_fail(code, view->file->path, error) : SCN_OK;
}

static MDB_envinfo newest(const sdb_environment *environment) {
    MDB_envinfo info = {0};
    mdb_env_info(environment->lmdb, &info);
    return info;
}

static void drop_cursor(sdb_view *view) {
    if (view->cursor) mdb_cursor_close(view->cursor);
    view->cursor = NULL;
    view->placed = false;
}

static int need_cursor(sdb_view *view) {
    if (view->cursor) return 0;
    return mdb_cursor_open(view->changes ? view->changes : view->snapshot,
                           view->environment->records, &view->cursor);
}

/* ---- Beginning and ending ---- */

static scn_status take_snapshot(sdb_view *view, scn_error *error) {
    sdb_environment *environment = view->environment;
    SDB_TRY(sdb_sharing_begin_read(&environment->sharing, error));
    int code = sdb_environment_snapshot(environment, &view->snapshot);
    if (code) sdb_sharing_end_read(&environment->sharing);
    return status_of(view, code, error);
}

static void drop_snapshot(sdb_view *view) {
    if (!view->snapshot) return;
    drop_cursor(view);
    mdb_txn_abort(view->snapshot);
    view->snapshot = NULL;
    sdb_sharing_end_read(&view->environment->sharing);
}

static scn_status create(sdb_file *file, sdb_view **out_view, scn_error *error) {
    *out_view = NULL;
    SDB_TRY(sdb_file_enter(file, error));
    *out_view = sdb_malloc(sizeof **out_view);
    if (!*out_view) return sdb_no_memory(error);
    **out_view =
        (sdb_view){.file = file, .environment = file->environment, .process = file->process};
    return SCN_OK;
}

static scn_status keep_or_end(sdb_view **view, scn_status status) {
    if (status == SCN_OK) return SCN_OK;
    sdb_view_end(*view);
    *view = NULL;
    return status;
}

scn_status sdb_view_begin_read(sdb_file *file, sdb_view **out_view, scn_error *error) {
    SDB_TRY(create(file, out_view, error));
    return keep_or_end(out_view, file->peeked
                                     ? sdb_peek_begin(file->peeked, &(*out_view)->peek, error)
                                     : take_snapshot(*out_view, error));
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
static scn_status catch_up_with_dead_writer(sdb_view *view, scn_error *error) {
    sdb_environment *environment = view->environment;
    if (mdb_txn_id(view->snapshot) == newest(environment).me_last_txnid) return SCN_OK;
    drop_snapshot(view);
    MDB_txn *txn;
    SDB_TRY(status_of(view, mdb_txn_begin(environment->lmdb, NULL, 0, &txn), error));
    mdb_txn_abort(txn);
    sdb_environment_announce(environment);
    return take_snapshot(view, error);
}

static scn_status become_writer(sdb_view *view, int32_t timeout_ms, const scn_progress *waiting,
                                scn_error *error) {
    SDB_TRY(sdb_file_prepare_to_write(view->file, error));
    sdb_environment *environment = view->environment = view->file->environment;
    SDB_TRY(sdb_sharing_lock_writer(&environment->sharing, timeout_ms, waiting, error));
    view->holds_writer_lock = true;
    SDB_TRY(sdb_file_require_in_place(view->file, error));
    clear_dead_readers(environment);
    SDB_TRY(take_snapshot(view, error));
    return catch_up_with_dead_writer(view, error);
}

scn_status sdb_view_begin_write(sdb_file *file, int32_t timeout_ms, const scn_progress *waiting,
                                sdb_view **out_view, scn_error *error) {
    SDB_TRY(create(file, out_view, error));
    return keep_or_end(out_view, become_writer(*out_view, timeout_ms, waiting, error));
}

void sdb_view_end(sdb_view *view) {
    if (!view) return;
    if (view->process == sdb_process_generation()) {
        sdb_view_discard(view, NULL);
        drop_snapshot(view);
        if (view->holds_writer_lock) sdb_sharing_unlock_writer(&view->environment->sharing);
    }
    sdb_peek_end(view->peek);
    sdb_free(view);
}

/* ---- Reading ---- */

/* Leaves the payload empty if there is no such record. */
static scn_status move(sdb_view *view, sdb_key to, MDB_cursor_op how, sdb_record *out_record,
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

static bool follows_cursor(const sdb_view *view, sdb_key key) {
    return view->placed && key.space == view->at.space && key.index != 0 &&
           key.index - 1 == view->at.index;
}

scn_status sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    *out_payload = (sdb_bytes){NULL, 0};
    if (view->peek) return sdb_peek_get(view->peek, key, out_payload, error);
    sdb_record record;
    SDB_TRY(move(view, key, follows_cursor(view, key) ? MDB_NEXT : MDB_SET, &record, error));
    if (record.payload.data && sdb_key_compare(record.key, key) == 0) *out_payload = record.payload;
    return SCN_OK;
}

static scn_status refuse_peek(const sdb_view *view, scn_error *error) {
    if (!view->peek) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "a peek cannot do this; open %s", view->file->path);
}

scn_status sdb_view_seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error) {
    SDB_TRY(refuse_peek(view, error));
    return move(view, key, follows_cursor(view, key) ? MDB_NEXT : MDB_SET_RANGE, out_record, error);
}

/* A snapshot protects its pages but not its meta page, which the next commit but one overwrites.
 * So this moves the view on to a newer snapshot when it has to. */
scn_status sdb_view_pages(sdb_view *view, sdb_pages *out_pages, scn_error *error) {
    enum { ATTEMPTS = 1000 };
    SDB_TRY(refuse_peek(view, error));
    const sdb_environment *environment = view->environment;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t newest_before = newest(environment).me_last_txnid;
        SDB_TRY(sdb_pages_open(environment->sharing.database, out_pages, error));
        if (newest(environment).me_last_txnid == newest_before &&
            sdb_pages_select(out_pages, mdb_txn_id(view->snapshot)))
            return SCN_OK;
        drop_snapshot(view);
        SDB_TRY(take_snapshot(view, error));
    }
    return sdb_pages_damaged(out_pages, 0, "it was overwritten while it was open", error);
}

scn_status sdb_view_check(sdb_view *view, const scn_progress *progress, scn_error *error) {
    sdb_pages pages;
    SDB_TRY(sdb_view_pages(view, &pages, error));
    return sdb_pages_check(&pages, progress, error);
}

/* ---- Writing ---- */

static int need_changes(sdb_view *view) {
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

static scn_status write_status(const sdb_view *view, int code, scn_error *error) {
    if (code <= 0) return status_of(view, code, error);
    code = sdb_handle_write_failure_cause(view->environment->sharing.database, code);
    return sdb_system_fail(error, code, "write", view->file->path);
}

static scn_status require_writer(const sdb_view *view, scn_error *error) {
    if (view->holds_writer_lock) return SCN_OK;
    return sdb_fail(error, SCN_READ_ONLY, "this is a read transaction");
}

scn_status sdb_view_put(sdb_view *view, sdb_key key, sdb_bytes payload, scn_error *error) {
    SDB_TRY(require_writer(view, error));
    int code = need_changes(view);
    if (!code) code = sdb_lmdb_put(view->cursor, (sdb_record){key, payload}, 0);
    view->bytes_put += payload.size;
    return write_status(view, code, error);
}

scn_status sdb_view_delete(sdb_view *view, sdb_key key, scn_error *error) {
    SDB_TRY(require_writer(view, error));
    sdb_stored_key stored = sdb_key_encode(key);
    int code = need_changes(view);
    /* A delete can merge away the page under a cursor. */
    drop_cursor(view);
    if (!code)
        code = mdb_del(view->changes, view->environment->records,
                       &(MDB_val){sizeof stored, &stored}, NULL);
    return write_status(view, code == MDB_NOTFOUND ? 0 : code, error);
}

bool sdb_view_is_bound_to_thread(const sdb_view *view) { return view->changes != NULL; }

/* Gives back the space that a failed or dropped transaction took at the end of the file. */
static void trim_file(const sdb_view *view) {
    const sdb_environment *environment = view->environment;
    MDB_stat stat;
    if (mdb_env_stat(environment->lmdb, &stat) != 0) return;
    sdb_handle_shorten(environment->sharing.database,
                       (newest(environment).me_last_pgno + 1) * stat.ms_psize);
}

scn_status sdb_view_discard(sdb_view *view, scn_error *error) {
    (void)error;
    if (!view->changes) return SCN_OK;
    drop_cursor(view);
    mdb_txn_abort(view->changes);
    view->changes = NULL;
    trim_file(view);
    return SCN_OK;
}

static scn_status commit_changes(sdb_view *view, scn_error *error) {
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
        sdb_environment_announce(environment);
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

scn_status sdb_view_commit(sdb_view *view, scn_error *error) {
    scn_status status = SCN_OK;
    if (view->process != sdb_process_generation())
        status = sdb_fail(error, SCN_MISUSE, "this transaction began before a fork");
    else if (view->changes)
        status = commit_changes(view, error);
    sdb_view_end(view);
    return status;
}
