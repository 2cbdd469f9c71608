#include "db/saves/sources.h"

#include "db/core/txn.h"
#include "storage/packed/unpack.h"
#include "storage/pages/pages.h"

scn_status sdb_source_is_save(sdb_reader *reader, bool *out_is_save, scn_error *error) {
    SDB_TRY(sdb_is_packed(reader, out_is_save, error));
    return *out_is_save ? SCN_OK : sdb_is_lmdb_file(reader, out_is_save, error);
}

/* What is no save at all should be called that, whether or not a seal was asked for. */
static scn_status allow_plain(const scn_source *source, sdb_reader *reader, scn_error *error) {
    bool is_lmdb;
    SDB_TRY(sdb_is_lmdb_file(reader, &is_lmdb, error));
    if (!is_lmdb) return sdb_pages_open(reader, &(sdb_pages){0}, error);
    return sdb_source_allow_unsealed(source, error);
}

static scn_status load_packed(const scn_source *source, sdb_reader *reader,
                              const scn_progress *progress, sdb_record_tree *records,
                              scn_error *error) {
    sdb_unpacker unpacker = {reader, source};
    scn_status status = sdb_unpack_header(&unpacker, error);
    if (status == SCN_OK) status = sdb_unpack(&unpacker, false, progress, records, error);
    sdb_unpacker_free(&unpacker);
    return status;
}

static scn_status load_plain_bytes(sdb_reader *reader, const scn_progress *progress,
                                   sdb_record_tree *records, scn_error *error) {
    sdb_pages pages;
    SDB_TRY(sdb_reader_receive_all(reader, error));
    SDB_TRY(sdb_pages_open(reader, &pages, error));
    return sdb_pages_load(&pages, progress, records, error);
}

/* Someone may be writing a file, so it is read through a snapshot. */
static scn_status begin_on_file(const char *path, const scn_progress *progress, scn_txn **out_txn,
                                scn_error *error) {
    scn_db_options options = {sizeof options, .read_only = true, .trusted = true};
    scn_db *db;
    SDB_TRY(scn_db_open(path, &options, &db, error));
    scn_status status = sdb_txn_begin_checked(db, progress, out_txn, error);
    scn_db_close(db);
    return status;
}

static scn_status load_plain_file(const char *path, const scn_progress *progress,
                                  sdb_record_tree *records, scn_error *error) {
    scn_txn *txn;
    SDB_TRY(begin_on_file(path, progress, &txn, error));
    sdb_scan scan = sdb_scan_start(txn->store.view, NULL);
    scn_status status = SCN_OK;
    while (status == SCN_OK && (status = sdb_scan_next(&scan, error)) == SCN_OK) {
        if (!sdb_record_tree_put(records, scan.record)) status = sdb_no_memory(error);
    }
    scn_txn_abort(txn);
    return status == SCN_DONE ? SCN_OK : status;
}

static scn_status load(const scn_source *source, sdb_reader *reader, const scn_progress *progress,
                       sdb_record_tree *records, scn_error *error) {
    bool is_packed;
    SDB_TRY(sdb_is_packed(reader, &is_packed, error));
    if (is_packed) return load_packed(source, reader, progress, records, error);
    SDB_TRY(allow_plain(source, reader, error));
    if (source->path) return load_plain_file(source->path, progress, records, error);
    return load_plain_bytes(reader, progress, records, error);
}

scn_status sdb_source_load(const scn_source *source, sdb_reader *reader,
                           const scn_progress *progress, sdb_record_tree *records,
                           scn_error *error) {
    scn_status status = load(source, reader, progress, records, error);
    if (status != SCN_OK) sdb_record_tree_free(records);
    return sdb_advise_salvage(status, error);
}

static scn_status begin(const scn_source *source, sdb_reader *reader, const scn_progress *progress,
                        scn_txn **out_txn, scn_error *error) {
    bool is_packed;
    SDB_TRY(sdb_is_packed(reader, &is_packed, error));
    if (source->path && !is_packed) {
        SDB_TRY(allow_plain(source, reader, error));
        return begin_on_file(source->path, progress, out_txn, error);
    }
    sdb_record_tree records = {0};
    scn_db *db;
    SDB_TRY(sdb_source_load(source, reader, progress, &records, error));
    SDB_TRY(sdb_db_open_records(&records, source->name,
                                &(scn_db_options){.read_only = true, .trusted = true}, &db, error));
    scn_status status = sdb_txn_begin_checked(db, NULL, out_txn, error);
    scn_db_close(db);
    return status;
}

scn_status sdb_source_begin(const scn_source *source, sdb_reader *reader,
                            const scn_progress *progress, scn_txn **out_txn, scn_error *error) {
    return sdb_advise_salvage(begin(source, reader, progress, out_txn, error), error);
}
