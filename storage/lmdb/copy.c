/* Writing a new file, from records in key order: to create a database, save a copy or compact. */
#include "storage/lmdb/opening.h"
#include "storage/pages/pages.h"

enum { BATCH_SIZE = 8 << 20, RECORD_OVERHEAD = 64 };

/* Nobody else can see a draft, so it needs no lock file, and one sync at the end is enough. */
typedef struct builder {
    sdb_draft *draft;
    uint64_t expected_size; /* of all records, or more */
    MDB_env *lmdb;
    MDB_txn *txn;
    MDB_cursor *cursor;
    uint64_t room; /* for more records in this transaction */
} builder;

static scn_status status_of(const builder *b, int code, scn_error *error) {
    if (!code) return SCN_OK;
    return sdb_lmdb_write_fail(code, sdb_draft_handle(b->draft), sdb_draft_target(b->draft), error);
}

/* A batch's pages may be half empty, and it copies some. */
static uint64_t map_room(uint64_t batch_size) { return 3 * batch_size + (1 << 20); }

static scn_status begin(builder *b, uint64_t record_size, scn_error *error) {
    b->room = b->expected_size < BATCH_SIZE ? b->expected_size : BATCH_SIZE;
    if (b->room < record_size) b->room = record_size;
    int code = 0;
    if (b->lmdb) {
        uint64_t size = sdb_lmdb_used_size(b->lmdb) + map_room(b->room);
        if (size > sdb_lmdb_newest(b->lmdb).me_mapsize) code = mdb_env_set_mapsize(b->lmdb, size);
    } else {
        scn_error failure;
        if (sdb_pages_start_file(sdb_draft_handle(b->draft), &failure) != SCN_OK ||
            sdb_lmdb_open(sdb_draft_handle(b->draft), MDB_NOLOCK | MDB_NOSYNC, map_room(b->room),
                          &b->lmdb, &failure) != SCN_OK)
            return sdb_fail(error, failure.status, "cannot write %s: %s",
                            sdb_draft_target(b->draft), failure.message);
    }
    MDB_dbi records;
    if (!code) code = mdb_txn_begin(b->lmdb, NULL, 0, &b->txn);
    if (!code) code = sdb_lmdb_open_records(b->txn, &records);
    if (!code) code = mdb_cursor_open(b->txn, records, &b->cursor);
    return status_of(b, code, error);
}

static scn_status flush(builder *b, scn_error *error) {
    int code = b->txn ? mdb_txn_commit(b->txn) : 0;
    b->txn = NULL;
    return status_of(b, code, error);
}

static scn_status add(builder *b, sdb_record record, scn_error *error) {
    uint64_t size = record.payload.size + RECORD_OVERHEAD;
    if (size > b->room) {
        SDB_TRY(flush(b, error));
        SDB_TRY(begin(b, size, error));
    }
    b->room -= size;
    return status_of(b, sdb_lmdb_put(b->cursor, record), error);
}

/* Abandons the draft unless all went well. */
static scn_status finish(builder *b, scn_status status, scn_error *error) {
    if (status == SCN_OK) status = flush(b, error);
    uint64_t size = status == SCN_OK ? sdb_lmdb_used_size(b->lmdb) : 0;
    if (b->txn) mdb_txn_abort(b->txn);
    if (b->lmdb) mdb_env_close(b->lmdb);
    if (status == SCN_OK) {
        sdb_handle_shorten(sdb_draft_handle(b->draft), size);
        status = sdb_draft_sync(b->draft, error);
    }
    if (status != SCN_OK) sdb_draft_abandon(b->draft);
    return status;
}

scn_status sdb_file_create(const char *path, const sdb_record *records, size_t count,
                           scn_error *error) {
    builder b = {.expected_size = sizeof(sdb_format) + RECORD_OVERHEAD};
    for (size_t i = 0; i < count; i++) b.expected_size += records[i].payload.size + RECORD_OVERHEAD;
    SDB_TRY(sdb_draft_open(path, false, &b.draft, error));
    sdb_format format = sdb_format_make(SDB_FIRST_FORMAT);
    scn_status status = add(&b, (sdb_record){sdb_format_key(), {&format, sizeof format}}, error);
    for (size_t i = 0; i < count && status == SCN_OK; i++) status = add(&b, records[i], error);
    SDB_TRY(finish(&b, status, error));
    return sdb_draft_install(b.draft, error);
}

static scn_status copy_records(sdb_view *view, sdb_draft *draft, const scn_progress *progress,
                               scn_error *error) {
    sdb_scan scan = sdb_scan_start(view, progress);
    builder b = {draft, sdb_view_size(view) + scan.total * RECORD_OVERHEAD};
    scn_status status;
    do {
        status = sdb_scan_next(&scan, error);
        if (status == SCN_OK) status = add(&b, scan.record, error);
    } while (status == SCN_OK);
    return finish(&b, status == SCN_DONE ? SCN_OK : status, error);
}

scn_status sdb_file_save(sdb_view *view, const char *path, const scn_progress *progress,
                         scn_error *error) {
    sdb_draft *draft;
    SDB_TRY(sdb_draft_open(path, true, &draft, error));
    SDB_TRY(copy_records(view, draft, progress, error));
    return sdb_draft_install(draft, error);
}

scn_status sdb_file_compact(sdb_backend *backend, const scn_progress *progress, scn_error *error) {
    sdb_file *file = (sdb_file *)backend;
    sdb_view *view;
    sdb_draft *draft;
    SDB_TRY(sdb_view_begin_write(backend, file->options.timeout_ms, progress, &view, error));
    scn_status status = sdb_sharing_require_alone(&file->environment->sharing, error);
    if (status == SCN_OK) status = sdb_draft_open_successor(file->path, &draft, error);
    if (status == SCN_OK) status = copy_records(view, draft, progress, error);
    if (status == SCN_OK) return sdb_file_replace(view, draft, error);
    sdb_view_end(view);
    return status;
}
