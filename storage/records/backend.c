#include "storage/records/backend.h"

#include "storage/platform/platform.h"
#include "storage/support/progress.h"

void sdb_backend_close(sdb_backend *backend) {
    if (backend) backend->ops->close(backend);
}

scn_status sdb_backend_enter(const sdb_backend *backend, scn_error *error) {
    if (backend->process == sdb_process_generation()) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "%s was opened before a fork; open it again", backend->name);
}

bool sdb_backend_is_read_only(const sdb_backend *backend) {
    return !backend->ops->is_read_only || backend->ops->is_read_only(backend);
}

uint64_t sdb_backend_size(const sdb_backend *backend) { return backend->ops->size(backend); }

uint64_t *sdb_backend_high_water_marks(sdb_backend *backend) {
    return backend->ops->high_water_marks(backend);
}

scn_status sdb_backend_compact(sdb_backend *backend, const scn_progress *progress,
                               scn_error *error) {
    if (backend->ops->compact) return backend->ops->compact(backend, progress, error);
    if (!sdb_backend_is_read_only(backend)) return SCN_OK;
    return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only", backend->name);
}

/* ---- Reading ---- */

scn_status sdb_view_begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error) {
    *out_view = NULL;
    SDB_TRY(sdb_backend_enter(backend, error));
    return backend->ops->begin_read(backend, out_view, error);
}

scn_status sdb_view_check(sdb_view *view, const scn_progress *progress, scn_error *error) {
    return view->ops->check ? view->ops->check(view, progress, error) : SCN_OK;
}

uint64_t sdb_view_size(sdb_view *view) {
    return view->ops->size ? view->ops->size(view) : sdb_backend_size(view->backend);
}

sdb_oldest_reader sdb_view_oldest_reader(sdb_view *view) {
    return view->ops->oldest_reader ? view->ops->oldest_reader(view) : (sdb_oldest_reader){0};
}

scn_status sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    *out_payload = (sdb_bytes){NULL, 0};
    return view->ops->get(view, key, out_payload, error);
}

scn_status sdb_view_seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error) {
    out_record->payload = (sdb_bytes){NULL, 0};
    return view->ops->seek(view, key, out_record, error);
}

scn_status sdb_view_verify(sdb_view *view, sdb_record record, scn_error *error) {
    return view->ops->verify ? view->ops->verify(view, record, error) : SCN_OK;
}

sdb_scan sdb_scan_start(sdb_view *view, const scn_progress *progress) {
    return (sdb_scan){.view = view, .progress = progress, .total = view->ops->count(view)};
}

scn_status sdb_scan_next(sdb_scan *scan, scn_error *error) {
    enum { RECORDS_PER_REPORT = 256 };
    if (scan->done % RECORDS_PER_REPORT == 0 &&
        !sdb_progress_report(scan->progress, scan->done, scan->total))
        return sdb_fail(error, SCN_CANCELLED, "cancelled");
    sdb_key from = scan->done++ ? sdb_key_after(scan->record.key) : (sdb_key){0, 0};
    SDB_TRY(sdb_view_seek(scan->view, from, &scan->record, error));
    if (!scan->record.payload.data) return SCN_DONE;
    return sdb_view_verify(scan->view, scan->record, error);
}

/* ---- Writing ---- */

scn_status sdb_view_begin_write(sdb_backend *backend, int32_t timeout_ms,
                                const scn_progress *waiting, sdb_view **out_view,
                                scn_error *error) {
    *out_view = NULL;
    SDB_TRY(sdb_backend_enter(backend, error));
    if (!backend->ops->begin_write)
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only", backend->name);
    return backend->ops->begin_write(backend, timeout_ms, waiting, out_view, error);
}

static scn_status require_writable(const sdb_view *view, scn_error *error) {
    return view->writable ? SCN_OK : sdb_fail(error, SCN_READ_ONLY, "this is a read transaction");
}

scn_status sdb_view_put(sdb_view *view, sdb_key key, sdb_bytes payload, scn_error *error) {
    SDB_TRY(require_writable(view, error));
    return view->ops->put(view, (sdb_record){key, payload}, error);
}

scn_status sdb_view_delete(sdb_view *view, sdb_key key, scn_error *error) {
    SDB_TRY(require_writable(view, error));
    return view->ops->remove(view, key, error);
}

void sdb_view_discard(sdb_view *view) {
    if (view->writable) view->ops->discard(view);
}

scn_status sdb_view_commit(sdb_view *view, scn_error *error) {
    scn_status status = sdb_backend_enter(view->backend, error);
    if (status == SCN_OK && view->writable) status = view->ops->commit(view, error);
    sdb_view_end(view);
    return status;
}

void sdb_view_end(sdb_view *view) {
    if (view) view->ops->end(view);
}
