/* A restore works on records, and touches only those that differ. The log stays the database's. */
#include "db/saves/restore.h"

#include "db/core/catalog.h"
#include "db/saves/sources.h"
#include "db/saves/stages.h"
#include "db/scene/migration.h"
#include "scenedb/save.h"

#include <string.h>

typedef struct restoring {
    sdb_stages stages;
    scn_progress stage;
    scn_txn *copy;
} restoring;

static scn_status open_copy(restoring *r, const scn_db *db, const scn_source *source,
                            const scn_progress *progress, scn_error *error) {
    scn_source from;
    sdb_reader *reader;
    SDB_TRY(sdb_source_check(source, &from, error));
    SDB_TRY(sdb_reader_open_source(&from, &reader, error));
    r->stages = (sdb_stages){.whole = progress, .count = 2};
    r->stage = sdb_stages_progress(&r->stages);
    scn_status status = sdb_source_begin(&from, reader, &r->stage, &r->copy, error);
    sdb_reader_close(reader);
    r->stages.finished++;
    SDB_TRY(status);
    status = sdb_db_check_user_version(db, r->copy, error);
    if (status != SCN_OK) scn_txn_abort(r->copy);
    return status;
}

static bool is_of_the_scene(sdb_key key) {
    return sdb_key_table(key) > SDB_TABLE_FORMAT && sdb_key_table(key) < SDB_TABLE_LOG;
}

static scn_status delete_if_not_in_copy(scn_txn *txn, sdb_view *copy, sdb_key key) {
    sdb_bytes payload;
    SDB_TRY(sdb_view_get(copy, key, &payload, &txn->error));
    if (!payload.data && is_of_the_scene(key)) sdb_store_delete(&txn->store, key);
    return sdb_txn_leave(txn, SCN_OK);
}

static scn_status delete_extra_records(scn_txn *txn, sdb_view *copy) {
    sdb_keys buffered = {0};
    sdb_store_buffered_keys(&txn->store, &buffered);
    scn_status status = sdb_txn_leave(txn, SCN_OK);
    for (size_t i = 0; i < buffered.count && status == SCN_OK; i++)
        status = delete_if_not_in_copy(txn, copy, buffered.items[i]);
    sdb_array_free(&buffered);
    SDB_TRY(status);

    for (sdb_key from = sdb_key_make(SDB_TABLE_FORMAT + 1, 0, 0);;) {
        sdb_record record;
        SDB_TRY(sdb_view_seek(txn->store.view, from, &record, &txn->error));
        if (!record.payload.data || !is_of_the_scene(record.key)) return SCN_OK;
        SDB_TRY(delete_if_not_in_copy(txn, copy, record.key));
        sdb_store_spill_if_full(&txn->store);
        from = sdb_key_after(record.key);
    }
}

static void take_record(sdb_store *store, sdb_record record) {
    sdb_bytes wanted = record.payload;
    if (!sdb_bytes_equal(sdb_store_get(store, record.key), wanted)) {
        void *payload = sdb_store_edit(store, record.key, wanted.size);
        if (payload) memcpy(payload, wanted.data, wanted.size);
    }
    sdb_store_spill_if_full(store);
}

static void take_head(sdb_head *head, const sdb_head *copy) {
    head->last_pair_node = copy->last_pair_node;
    for (size_t i = 0; i < SDB_USER_COUNTERS; i++) {
        bool never_goes_back = i == SDB_COUNTER_LAST_ID || i == SDB_COUNTER_LAST_TAG_KEY;
        if (!never_goes_back || copy->counters[i] > head->counters[i])
            head->counters[i] = copy->counters[i];
    }
}

static scn_status take_scene(scn_txn *txn, scn_txn *copy, const scn_progress *progress) {
    SDB_TRY(sdb_counters_check_borrowed(txn, &copy->store.head));
    SDB_TRY(delete_extra_records(txn, copy->store.view));
    sdb_scan scan = sdb_scan_start(copy->store.view, progress);
    scn_status status;
    while ((status = sdb_scan_next(&scan, &txn->error)) == SCN_OK) {
        if (is_of_the_scene(scan.record.key)) take_record(&txn->store, scan.record);
        SDB_TRY(sdb_txn_leave(txn, SCN_OK));
    }
    if (status != SCN_DONE) return status;
    take_head(&txn->store.head, &copy->store.head);
    txn->store.new_format = sdb_store_format(&copy->store);
    txn->store.edits++;
    sdb_txn_forget_schema(txn);
    txn->reset = true;
    return SCN_OK;
}

scn_status sdb_restore(scn_txn *txn, scn_txn *copy, const scn_progress *progress) {
    size_t savepoint = sdb_txn_atomic_begin(txn);
    return sdb_txn_atomic_finish(txn, savepoint, take_scene(txn, copy, progress));
}

scn_status scn_txn_restore_from(scn_txn *txn, const scn_source *source) {
    SDB_TRY(sdb_txn_enter_write(txn));
    restoring r;
    SDB_TRY(open_copy(&r, txn->db, source, &txn->progress, &txn->error));
    scn_status status = sdb_restore(txn, r.copy, &r.stage);
    scn_txn_abort(r.copy);
    return sdb_txn_leave_write(txn, status);
}

scn_status scn_txn_restore(scn_txn *txn, const char *path) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, path);
    return scn_txn_restore_from(txn, &(scn_source){sizeof(scn_source), path});
}

static scn_status restore_and_commit(scn_db *db, const restoring *r, uint64_t *out_revision,
                                     scn_error *error) {
    scn_write_options options = {
        .struct_size = sizeof options, .label = "restore", .waiting = &r->stage};
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_write(db, &options, &txn, error));
    scn_status status = sdb_restore(txn, r->copy, &r->stage);
    if (status == SCN_OK) return sdb_txn_migrate_and_commit(txn, out_revision, error);
    if (error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}

scn_status scn_db_restore_from(scn_db *db, const scn_source *source, const scn_progress *progress,
                               uint64_t *out_revision, scn_error *error) {
    SDB_TRY(sdb_db_enter(db, error));
    restoring r;
    SDB_TRY(open_copy(&r, db, source, progress, error));
    scn_status status = restore_and_commit(db, &r, out_revision, error);
    scn_txn_abort(r.copy);
    return status;
}

scn_status scn_db_restore(scn_db *db, const char *path, const scn_progress *progress,
                          uint64_t *out_revision, scn_error *error) {
    if (!path) return sdb_fail(error, SCN_MISUSE, "scn_db_restore: path is NULL");
    return scn_db_restore_from(db, &(scn_source){sizeof(scn_source), path}, progress, out_revision,
                               error);
}
