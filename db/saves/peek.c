#include "scenedb/save.h"

#include "db/core/catalog.h"
#include "db/saves/sources.h"
#include "db/saves/summary.h"
#include "scenedb/value.h"
#include "storage/packed/unpack.h"
#include "storage/pages/peek.h"

/* Listing reads all the metadata, which the view then keeps whatever happens to the file. It ends
 * the transaction if that fails. */
static scn_status read_metadata(scn_txn *txn, scn_error *error) {
    sdb_counters_check(txn);
    scn_status status = scn_meta_list(txn, NULL, 0, &(size_t){0});
    if (status == SCN_OK) return SCN_OK;
    if (error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}

static scn_status begin_on_file(const scn_source *source, bool with_metadata, scn_txn **out_txn,
                                scn_error *error) {
    enum { ATTEMPTS = 1000 };
    sdb_reader *reader;
    sdb_backend *backend;
    scn_db *db;
    SDB_TRY(sdb_reader_open(source->path, &reader, error));
    SDB_TRY(sdb_peek_open(reader, &backend, error));
    SDB_TRY(sdb_db_start(backend, &(scn_db_options){.trusted = true}, &db, error));
    scn_status status = SCN_BUSY;
    for (int attempt = 0; attempt < ATTEMPTS && status == SCN_BUSY; attempt++) {
        status = scn_txn_begin_read(db, out_txn, error);
        if (status == SCN_OK && with_metadata) status = read_metadata(*out_txn, error);
    }
    scn_db_close(db);
    if (status != SCN_OK) return status;
    status = sdb_source_allow_unsealed(source, error);
    if (status != SCN_OK) scn_txn_abort(*out_txn);
    return status;
}

static scn_status begin(const scn_source *source, sdb_reader *reader, bool with_metadata,
                        scn_txn **out_txn, scn_error *error) {
    bool is_packed;
    SDB_TRY(sdb_is_packed(reader, &is_packed, error));
    if (!is_packed && source->path) return begin_on_file(source, with_metadata, out_txn, error);
    SDB_TRY(is_packed ? sdb_summary_begin(source, reader, out_txn, error)
                      : sdb_source_begin(source, reader, NULL, out_txn, error));
    return with_metadata ? read_metadata(*out_txn, error) : SCN_OK;
}

static void describe(const scn_txn *txn, uint64_t file_size, scn_peek_info *info) {
    scn_peek_info known = {
        .revision = txn->store.head.revision,
        .time_ms = txn->store.head.time_ms,
        .user_version = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION),
        .entities = sdb_counter_get(txn, SDB_COUNTER_ENTITIES),
        .file_size = file_size,
    };
    sdb_result_write(info, &known, sizeof known);
}

scn_status scn_peek_from(const scn_source *source, scn_peek_info *info, scn_txn **out_txn,
                         scn_error *error) {
    scn_source from;
    sdb_reader *reader;
    scn_txn *txn = NULL;
    if (out_txn) *out_txn = NULL;
    SDB_TRY(sdb_struct_size_check(info, error));
    SDB_TRY(sdb_source_check(source, &from, error));
    SDB_TRY(sdb_reader_open_source(&from, &reader, error));
    scn_status status = begin(&from, reader, out_txn != NULL, &txn, error);
    if (status == SCN_OK && info) describe(txn, sdb_reader_size(reader), info);
    sdb_reader_close(reader);
    if (status != SCN_OK) return sdb_advise_salvage(status, error);
    if (out_txn)
        *out_txn = txn;
    else
        scn_txn_abort(txn);
    return SCN_OK;
}

scn_status scn_peek(const char *path, scn_peek_info *info, scn_txn **out_txn, scn_error *error) {
    if (out_txn) *out_txn = NULL;
    if (!path) return sdb_fail(error, SCN_MISUSE, "scn_peek: path is NULL");
    return scn_peek_from(&(scn_source){sizeof(scn_source), path}, info, out_txn, error);
}
