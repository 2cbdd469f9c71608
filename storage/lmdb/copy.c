/* Writing a new file, from records in key order: to create a database or to save a copy. */
#include "storage/lmdb/environment.h"

/* Nobody else can see a draft, so it needs no lock file, and one sync at the end is enough. */
typedef struct builder {
    const char *target;
    sdb_draft *draft;
    MDB_env *lmdb;
    MDB_txn *txn;
    MDB_cursor *cursor;
    size_t unwritten;
} builder;

static scn_status status_of(const builder *b, int code, scn_error *error) {
    if (!code) return SCN_OK;
    if (code > 0) code = sdb_handle_write_failure_cause(sdb_draft_handle(b->draft), code);
    return code > 0 ? sdb_system_fail(error, code, "write", b->target)
                    : sdb_lmdb_fail(code, b->target, error);
}

static scn_status start(builder *b, bool replace, uint64_t size_of_records, scn_error *error) {
    const uint64_t spare = 16 << 20;
    SDB_TRY(sdb_draft_open(b->target, replace, &b->draft, error));
    int code = sdb_lmdb_open(sdb_draft_path(b->draft), MDB_NOLOCK | MDB_NOSYNC,
                             2 * size_of_records + spare, &b->lmdb);
    SDB_TRY(status_of(b, code, error));
    return sdb_lmdb_require_same_file(b->lmdb, sdb_draft_handle(b->draft), error);
}

static int begin(builder *b) {
    MDB_dbi records;
    int code = mdb_txn_begin(b->lmdb, NULL, 0, &b->txn);
    if (!code) code = sdb_lmdb_open_records(b->txn, &records);
    return code ? code : mdb_cursor_open(b->txn, records, &b->cursor);
}

static int flush(builder *b) {
    int code = b->txn ? mdb_txn_commit(b->txn) : 0;
    b->txn = NULL;
    b->unwritten = 0;
    return code;
}

static scn_status add(builder *b, sdb_record record, scn_error *error) {
    enum { MEMORY_BUDGET = 8 << 20 };
    int code = b->txn ? 0 : begin(b);
    if (!code) code = sdb_lmdb_put(b->cursor, record, 0);
    if (!code && (b->unwritten += record.payload.size) > MEMORY_BUDGET) code = flush(b);
    return status_of(b, code, error);
}

static scn_status finish(builder *b, scn_status status, scn_error *error) {
    if (status == SCN_OK) status = status_of(b, flush(b), error);
    if (b->txn) mdb_txn_abort(b->txn);
    if (b->lmdb) mdb_env_close(b->lmdb);
    if (status == SCN_OK) return sdb_draft_install(b->draft, error);
    sdb_draft_abandon(b->draft);
    return status;
}

scn_status sdb_file_create(const char *path, const sdb_record *records, size_t count,
                           scn_error *error) {
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) size += records[i].payload.size + SDB_MAX_PAGE_SIZE;
    builder b = {.target = path};
    scn_status status = start(&b, false, size, error);
    sdb_format format = sdb_format_make(SDB_FIRST_FORMAT);
    sdb_record first = {sdb_format_key(), {&format, sizeof format}};
    if (status == SCN_OK) status = add(&b, first, error);
    for (size_t i = 0; i < count && status == SCN_OK; i++) status = add(&b, records[i], error);
    return finish(&b, status, error);
}

static scn_status copy_records(builder *b, sdb_view *view, const scn_progress *progress,
                               scn_error *error) {
    sdb_scan scan = sdb_scan_start(view, progress);
    scn_status status;
    while ((status = sdb_scan_next(&scan, error)) == SCN_OK) SDB_TRY(add(b, scan.record, error));
    return status == SCN_DONE ? SCN_OK : status;
}

scn_status sdb_file_save(sdb_view *view, const char *path, const scn_progress *progress,
                         scn_error *error) {
    builder b = {.target = path};
    scn_status status = start(&b, true, sdb_view_size(view), error);
    if (status == SCN_OK) status = copy_records(&b, view, progress, error);
    return finish(&b, status, error);
}
