/* The summary is defined by what listing the metadata reads, so it cannot fall out of step with how
 * metadata is stored. Both directions put a filter over a view. */
#include "db/saves/summary.h"

#include "db/core/catalog.h"
#include "scenedb/value.h"
#include "storage/packed/unpack.h"

typedef struct filter {
    sdb_view base;
    sdb_view *inner;
    sdb_record_tree *copies; /* gets each record that is read; NULL when reading a summary */
    uint64_t unpacked_size;
} filter;

static scn_status refuse(const sdb_view *view, scn_error *error) {
    return sdb_fail(error, SCN_MISUSE, "a peek into a packed save has only its metadata; open %s",
                    view->backend->name);
}

static scn_status get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    const filter *self = (filter *)view;
    SDB_TRY(sdb_view_get(self->inner, key, out_payload, error));
    if (!self->copies) {
        /* A scene without metadata may have no index either. */
        bool may_be_absent = sdb_key_compare(key, sdb_blobs_key(SDB_COLUMN_INDEXES, 0)) == 0 ||
                             key.space == sdb_blobs_key(SDB_COLUMN_META, 0).space;
        return out_payload->data || may_be_absent ? SCN_OK : refuse(view, error);
    }
    sdb_record record = {key, *out_payload};
    if (!record.payload.data) return SCN_OK;
    SDB_TRY(sdb_view_verify(self->inner, record, error));
    return sdb_record_tree_put(self->copies, record) ? SCN_OK : sdb_no_memory(error);
}

static scn_status seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error) {
    (void)key, (void)out_record;
    return refuse(view, error);
}

static uint64_t count(sdb_view *view) {
    sdb_view *inner = ((filter *)view)->inner;
    return inner->ops->count(inner);
}

static uint64_t size(sdb_view *view) { return ((filter *)view)->unpacked_size; }

static void end(sdb_view *view) {
    filter *self = (filter *)view;
    if (!self->copies) sdb_view_end(self->inner);
    sdb_free(self);
}

static scn_status begin_filtered(scn_db *db, filter wanted, scn_txn **out_txn, scn_error *error) {
    static const sdb_view_ops ops = {
        .end = end, .get = get, .seek = seek, .count = count, .size = size};
    filter *made = sdb_malloc(sizeof *made);
    if (!made) {
        if (!wanted.copies) sdb_view_end(wanted.inner);
        return sdb_no_memory(error);
    }
    *made = wanted;
    made->base = (sdb_view){&ops, db->backend};
    return sdb_txn_begin_on(db, &made->base, out_txn, error);
}

scn_status sdb_summary_collect(scn_txn *txn, sdb_record_tree *summary) {
    scn_txn *traced;
    SDB_TRY(begin_filtered(txn->db, (filter){.inner = txn->store.view, .copies = summary}, &traced,
                           &txn->error));
    sdb_store_format(&traced->store);
    scn_status status = scn_meta_list(traced, NULL, 0, &(size_t){0});
    if (status != SCN_OK) txn->error = traced->error;
    scn_txn_abort(traced);
    SDB_TRY(status);

    sdb_head head = txn->store.head;
    head.log_oldest = head.revision;
    head.log_bytes = sdb_store_get(&txn->store, sdb_key_make(SDB_TABLE_LOG, 0, head.revision)).size;
    if (sdb_record_tree_put(summary, (sdb_record){sdb_head_key(), {&head, sizeof head}}))
        return sdb_txn_leave(txn, SCN_OK);
    return sdb_no_memory(&txn->error);
}

static scn_status begin_on_records(sdb_record_tree *records, const sdb_unpacker *unpacker,
                                   scn_txn **out_txn, scn_error *error) {
    scn_db *db;
    filter wanted = {.unpacked_size = unpacker->header.unpacked_size};
    SDB_TRY(sdb_db_open_records(records, unpacker->source->name,
                                &(scn_db_options){.read_only = true, .trusted = true}, &db, error));
    scn_status status = sdb_view_begin_read(db->backend, &wanted.inner, error);
    if (status == SCN_OK) status = begin_filtered(db, wanted, out_txn, error);
    scn_db_close(db);
    return status;
}

scn_status sdb_summary_begin(const scn_source *source, sdb_reader *reader, scn_txn **out_txn,
                             scn_error *error) {
    sdb_unpacker unpacker = {reader, source};
    sdb_record_tree records = {0};
    scn_status status = sdb_unpack_header(&unpacker, error);
    if (status == SCN_OK) status = sdb_unpack(&unpacker, true, NULL, &records, error);
    if (status == SCN_OK) status = begin_on_records(&records, &unpacker, out_txn, error);
    sdb_record_tree_free(&records);
    sdb_unpacker_free(&unpacker);
    return status;
}
