/* A diff reads two transactions. A dump or a source file gets one by being imported into a
 * database in memory, so it compares exactly as it would import. */
#include "db/diff/compare.h"
#include "db/diff/suspects.h"
#include "db/formats/dispatch/import.h"

#include <string.h>

struct scn_diff {
    sdb_differ differ;
    sdb_traversal traversals[2]; /* by side */
    sdb_idset suspects[2];       /* by side, when pairing by id; no other entity is visited */
    sdb_side side;               /* the new one first */
    size_t given;                /* of the differences found last */
    uint64_t edits;              /* of the caller's transaction, at the start */
    scn_error stop;              /* why there is nothing more, once that is so */
};

/* The error is the only part of the caller's transaction that this changes. */
static scn_status import_into(scn_db *db, sdb_input *input, scn_format *out_format) {
    scn_txn *caller = input->txn, *import = NULL;
    scn_import_options options = {sizeof options, SCN_SCENE, .key_prefix = ""};
    scn_import_report report = {0};
    SDB_TRY(scn_txn_begin_write(db, NULL, &import, &caller->error));
    scn_txn_set_progress(import, &caller->progress);
    input->txn = import;
    scn_status status = sdb_txn_leave_write(import, sdb_import(input, &options, &report));
    input->txn = caller;
    *out_format = report.format;
    if (status == SCN_OK) return scn_txn_commit(import, NULL, &caller->error);
    caller->error = import->error;
    (void)scn_txn_abort(import);
    return status;
}

typedef struct listener {
    const scn_db *db;
    const char *name;
} listener;

/* Passes on what the importer says of the file, and not what is said of the database in memory. */
static void pass_warning(void *context, const char *message) {
    const listener *self = context;
    if (sdb_starts_with(message, strlen(message), self->name)) sdb_db_warn(self->db, "%s", message);
}

static scn_status read_imported(sdb_input *input, scn_format *out_format, scn_txn **out_old) {
    scn_error *error = &input->txn->error;
    scn_db_options options = {sizeof options, .warn = pass_warning,
                              .warn_context = &(listener){input->txn->db, input->source.name}};
    scn_db *db = NULL;
    SDB_TRY(scn_db_create_in_memory(&options, &db, error));
    scn_status status = import_into(db, input, out_format);
    if (status == SCN_OK) status = scn_txn_begin_read(db, out_old, error);
    scn_db_close(db);
    return status;
}

static scn_status read_old(scn_txn *txn, const scn_source *source, scn_format *out_format,
                           scn_txn **out_old) {
    sdb_input input;
    scn_status status = sdb_input_open_source(txn, source, &input);
    *out_format = SCN_FORMAT_SAVE;
    if (status == SCN_OK)
        status = input.is_save ? sdb_input_begin_save(&input, &txn->progress, out_old)
                               : read_imported(&input, out_format, out_old);
    sdb_input_close(&input);
    return status;
}

static scn_status start(scn_diff *diff, scn_txn *txn, const scn_source *source) {
    sdb_differ *differ = &diff->differ;
    sdb_pairing *pairing = &differ->pairing;
    scn_txn **old = &pairing->txns[SDB_OLD];
    scn_format format;
    SDB_TRY(read_old(txn, source, &format, old));
    differ->is_source = format != SCN_FORMAT_DUMP && format != SCN_FORMAT_SAVE;
    if (pairing->match == SCN_DIFF_AUTO && !differ->is_source) pairing->match = SCN_DIFF_BY_ID;
    diff->traversals[SDB_OLD].txn = *old;
    SDB_TRY(sdb_pairing_make(pairing));
    if (pairing->match == SCN_DIFF_BY_ID) SDB_TRY(sdb_find_suspects(pairing, diff->suspects));
    return sdb_compare_metadata(differ);
}

scn_status scn_diff_open_from(scn_txn *txn, const scn_source *source,
                              const scn_diff_options *options, scn_diff **out_diff) {
    if (out_diff) *out_diff = NULL;
    SDB_TRY(sdb_txn_enter(txn));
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
    scn_status status = sdb_txn_leave(txn, start(diff, txn, source));
    if (status == SCN_OK) {
        *out_diff = diff;
    } else {
        scn_diff_close(diff);
    }
    return status;
}

scn_status scn_diff_open(scn_txn *txn, const char *path, const scn_diff_options *options,
                         scn_diff **out_diff) {
    if (out_diff) *out_diff = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    return scn_diff_open_from(txn, &(scn_source){sizeof(scn_source), path}, options, out_diff);
}

static scn_id next_to_compare(scn_diff *diff) {
    sdb_traversal *traversal = &diff->traversals[diff->side];
    for (;; traversal->descent.skip = true) {
        scn_id id = sdb_traversal_next(traversal);
        if (!id || sdb_is_forest(id) || diff->differ.pairing.match != SCN_DIFF_BY_ID ||
            sdb_idset_has(&diff->suspects[diff->side], id) ||
            sdb_idset_has(&diff->differ.reordered, id))
            return id;
    }
}

static scn_status find_more(scn_diff *diff) {
    while (diff->given == diff->differ.found.count) {
        scn_id id = next_to_compare(diff);
        if (!id && diff->side == SDB_NEW) {
            diff->side = SDB_OLD;
            id = next_to_compare(diff);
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
    sdb_idset_free(&diff->suspects[SDB_OLD]);
    sdb_idset_free(&diff->suspects[SDB_NEW]);
    sdb_differ_free(&diff->differ);
    sdb_free(diff);
}
