#include "db/saves/without_history.h"

#include "db/history/archive.h"

/* The history's table is the last, and the format record the first. */
typedef struct filter {
    sdb_view base;
    sdb_view *inner;
    sdb_format format;
    uint64_t hidden; /* records */
} filter;

static void rewrite(const filter *self, sdb_record *record) {
    if (!record->payload.data) return;
    if (sdb_key_table(record->key) == SDB_TABLE_FORMAT)
        record->payload = (sdb_bytes){&self->format, sizeof self->format};
    if (sdb_key_table(record->key) >= SDB_TABLE_HISTORY) record->payload = (sdb_bytes){NULL, 0};
}

static scn_status get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    sdb_record record = {key};
    SDB_TRY(sdb_view_get(((filter *)view)->inner, key, &record.payload, error));
    rewrite((filter *)view, &record);
    *out_payload = record.payload;
    return SCN_OK;
}

static scn_status seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error) {
    SDB_TRY(sdb_view_seek(((filter *)view)->inner, key, out_record, error));
    rewrite((filter *)view, out_record);
    return SCN_OK;
}

static scn_status verify(sdb_view *view, sdb_record record, scn_error *error) {
    if (sdb_key_table(record.key) == SDB_TABLE_FORMAT) return SCN_OK;
    return sdb_view_verify(((filter *)view)->inner, record, error);
}

static uint64_t count(sdb_view *view) {
    const filter *self = (filter *)view;
    uint64_t all = self->inner->ops->count(self->inner);
    return all > self->hidden ? all - self->hidden : all;
}

static uint64_t size(sdb_view *view) { return sdb_view_size(((filter *)view)->inner); }
static void end(sdb_view *view) { sdb_free(view); }

scn_status sdb_txn_begin_without_history(scn_txn *txn, scn_txn **out_txn) {
    static const sdb_view_ops ops = {
        .end = end, .get = get, .seek = seek, .count = count, .size = size, .verify = verify};
    sdb_archive archive;
    *out_txn = NULL;
    if (!sdb_archive_get(txn, &archive)) return sdb_txn_leave(txn, SCN_OK);
    filter wanted = {{&ops, txn->db->backend},
                     txn->store.view,
                     sdb_format_make(sdb_scene_format(txn)),
                     1 + txn->store.head.revision - archive.since};
    SDB_TRY(sdb_txn_leave(txn, SCN_OK));
    filter *made = sdb_malloc(sizeof *made);
    if (!made) return sdb_no_memory(&txn->error);
    *made = wanted;
    SDB_TRY(sdb_txn_begin_on(txn->db, &made->base, out_txn, &txn->error));
    (*out_txn)->progress = txn->progress;
    return SCN_OK;
}
