/* A diff reads two transactions. A dump or a source file gets one by being imported into a
 * throwaway database, so it compares exactly as it would import. */
#include "db/diff/compare.h"
#include "db/formats/import/detect.h"

#include <string.h>

struct scn_diff {
    sdb_differ differ;
    sdb_traversal traversals[2]; /* by side */
    sdb_side side;               /* the new one first */
    size_t given;                /* of the differences found last */
    uint64_t edits;              /* of the caller's transaction, at the start */
    scn_error stop;              /* why there is nothing more, once that is so */
};

/* Its error is the only part of `txn` that this changes. */
static scn_status import_into(scn_txn *txn, scn_db *db, const char *path, scn_format *out_format) {
    scn_txn *import = NULL;
    scn_import_report report = {sizeof report};
    SDB_TRY(scn_txn_begin_write(db, NULL, &import, &txn->error));
    scn_txn_set_progress(import, &txn->progress);
    scn_status status = scn_file_import(import, path, NULL, &report);
    *out_format = report.format;
    if (status == SCN_OK) return scn_txn_commit(import, NULL, &txn->error);
    txn->error = import->error;
    (void)scn_txn_abort(import);
    return status;
}

typedef struct listener {
    const scn_db *db;
    const char *path;
} listener;

/* Passes on what the importer says of the file, and not what is said of the throwaway database. */
static void pass_warning(void *context, const char *message) {
    const listener *self = context;
    if (sdb_starts_with(message, strlen(message), self->path)) sdb_db_warn(self->db, "%s", message);
}

static scn_status read_imported(scn_txn *txn, const char *path, scn_format *out_format,
                                scn_txn **out_old) {
    scn_db_options options = {sizeof options, .trusted = true, .relaxed = true,
                              .warn = pass_warning, .warn_context = &(listener){txn->db, path}};
    scn_db *db = NULL;
    char *folder = NULL;
    SDB_TRY(sdb_scratch_folder_create(&folder, &txn->error));
    char *scratch = sdb_path_with_suffix(folder, "/diff.scndb");
    scn_status status = scratch ? SCN_OK : sdb_no_memory(&txn->error);
    if (status == SCN_OK) status = scn_db_create(scratch, &options, &db, &txn->error);
    if (status == SCN_OK) status = import_into(txn, db, path, out_format);
    if (status == SCN_OK) status = scn_txn_begin_read(db, out_old, &txn->error);
    scn_db_close(db);
    sdb_scratch_folder_remove(folder);
    sdb_free(scratch);
    sdb_free(folder);
    return status;
}

static scn_status read_save(scn_txn *txn, const char *path, scn_txn **out_old) {
    scn_db_options options = {sizeof options, .read_only = true};
    scn_db *db = NULL;
    SDB_TRY(scn_db_open(path, &options, &db, &txn->error));
    scn_status status = scn_txn_begin_read(db, out_old, &txn->error);
    scn_db_close(db);
    return status;
}

static scn_status start(scn_diff *diff, scn_txn *txn, const char *path) {
    sdb_differ *differ = &diff->differ;
    sdb_pairing *pairing = &differ->pairing;
    scn_txn **old = &pairing->txns[SDB_OLD];
    scn_format format = SCN_FORMAT_DUMP;
    bool is_database = false;
    SDB_TRY(sdb_path_is_database(txn, path, &is_database));
    SDB_TRY(is_database ? read_save(txn, path, old) : read_imported(txn, path, &format, old));
    differ->is_source = format != SCN_FORMAT_DUMP;
    if (pairing->match == SCN_DIFF_AUTO && !differ->is_source) pairing->match = SCN_DIFF_BY_ID;
    diff->traversals[SDB_OLD].txn = *old;
    SDB_TRY(sdb_pairing_make(pairing));
    return sdb_compare_metadata(differ);
}

scn_status scn_diff_open(scn_txn *txn, const char *path, const scn_diff_options *options,
                         scn_diff **out_diff) {
    if (out_diff) *out_diff = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    SDB_REQUIRE(txn, out_diff);
    scn_diff_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, &txn->error));
    if ((unsigned)chosen.match > SCN_DIFF_BY_PATH)
        return sdb_txn_fail(txn, SCN_INVALID, "entities are matched by id, key or path");
    if (chosen.flags > SCN_DIFF_ID_LOCATORS)
        return sdb_txn_fail(txn, SCN_INVALID, "the diff's options have an unknown flag");
    scn_diff *diff = sdb_malloc(sizeof *diff);
    if (!diff) return sdb_no_memory(&txn->error);
    *diff = (scn_diff){.side = SDB_NEW, .edits = txn->store.edits};
    diff->differ.pairing.txns[SDB_NEW] = diff->traversals[SDB_NEW].txn = sdb_txn_retain(txn);
    diff->differ.pairing.match = chosen.match;
    diff->differ.id_locators = chosen.flags & SCN_DIFF_ID_LOCATORS;
    scn_status status = sdb_txn_leave(txn, start(diff, txn, path));
    if (status == SCN_OK) {
        *out_diff = diff;
    } else {
        scn_diff_close(diff);
    }
    return status;
}

static scn_status find_more(scn_diff *diff) {
    while (diff->given == diff->differ.found.count) {
        scn_id id = sdb_traversal_next(&diff->traversals[diff->side]);
        if (!id && diff->side == SDB_NEW) {
            diff->side = SDB_OLD;
            id = sdb_traversal_next(&diff->traversals[SDB_OLD]);
        }
        diff->given = 0;
        /* At the end, a last step that finds nothing reports any failure of the traversal. */
        SDB_TRY(sdb_compare_entity(&diff->differ, diff->side, id ? id : SCN_SCENE));
        if (!id)
            return sdb_txn_fail(diff->traversals[SDB_NEW].txn, SCN_DONE, "no more differences");
    }
    return SCN_OK;
}

scn_status scn_diff_next(scn_diff *diff, const scn_difference **out_difference) {
    if (!diff) return SCN_MISUSE;
    scn_txn *txn = diff->traversals[SDB_NEW].txn;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_difference);
    *out_difference = NULL;
    if (txn->store.edits != diff->edits)
        return sdb_txn_fail(txn, SCN_MISUSE, "the transaction has written since the diff began");
    if (diff->stop.status == SCN_OK && sdb_txn_leave(txn, find_more(diff)) != SCN_OK)
        diff->stop = txn->error;
    if (diff->stop.status != SCN_OK) {
        txn->error = diff->stop;
        return diff->stop.status;
    }
    *out_difference = &diff->differ.found.items[diff->given++];
    return SCN_OK;
}

void scn_diff_close(scn_diff *diff) {
    if (!diff) return;
    sdb_traversal_end(&diff->traversals[SDB_OLD]);
    sdb_traversal_end(&diff->traversals[SDB_NEW]);
    (void)scn_txn_abort(diff->differ.pairing.txns[SDB_OLD]);
    sdb_txn_release(diff->differ.pairing.txns[SDB_NEW]);
    sdb_differ_free(&diff->differ);
    sdb_free(diff);
}
