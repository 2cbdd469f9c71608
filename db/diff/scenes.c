#include "db/diff/scenes.h"

#include "db/formats/dispatch/import.h"
#include "db/saves/restore.h"
#include "scenedb/history.h"

#include <string.h>

scn_status sdb_scene_status(scn_txn *txn, const scn_txn *scene, scn_status status) {
    if (status != SCN_OK) txn->error = scene->error;
    return status;
}

/* The error is the only part of the caller's transaction that this changes. */
static scn_status import_into(scn_db *db, sdb_input *input, const scn_import_options *options,
                              scn_format *out_format) {
    scn_txn *caller = input->txn, *import = NULL;
    scn_import_report report = {0};
    SDB_TRY(scn_txn_begin_write(db, NULL, &import, &caller->error));
    scn_txn_set_progress(import, &caller->progress);
    input->txn = import;
    scn_status status = sdb_txn_leave_write(import, sdb_import(input, options, &report));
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

static scn_status read_imported(sdb_input *input, scn_import_options how, scn_format *out_format,
                                scn_txn **out_scene) {
    scn_error *error = &input->txn->error;
    scn_db_options options = {sizeof options, .warn = pass_warning,
                              .warn_context = &(listener){input->txn->db, input->source.name}};
    scn_db *db = NULL;
    SDB_TRY(scn_db_create_in_memory(&options, &db, error));
    how.parent = SCN_SCENE;
    how.key_prefix = "";
    if (input->is_folder) how.path_in_project = NULL;
    scn_status status = import_into(db, input, &how, out_format);
    if (status == SCN_OK) status = scn_txn_begin_read(db, out_scene, error);
    scn_db_close(db);
    return status;
}

scn_status sdb_scene_read(scn_txn *txn, const scn_source *source, scn_import_options how,
                          scn_format *out_format, scn_txn **out_scene) {
    sdb_input input;
    scn_status status = sdb_input_open_source(txn, source, &input);
    *out_format = SCN_FORMAT_SAVE;
    if (status == SCN_OK)
        status = input.is_save ? sdb_input_begin_save(&input, &txn->progress, out_scene)
                               : read_imported(&input, how, out_format, out_scene);
    sdb_input_close(&input);
    return status;
}

static scn_status keep_or_end(scn_txn *txn, scn_txn **scene, scn_status status) {
    if (sdb_scene_status(txn, *scene, status) == SCN_OK) return SCN_OK;
    scn_txn_abort(*scene);
    *scene = NULL;
    return status;
}

scn_status sdb_scene_copy(scn_txn *txn, scn_txn *snapshot, scn_txn **out_scene) {
    scn_db *db;
    SDB_TRY(scn_db_create_in_memory(NULL, &db, &txn->error));
    scn_status status = scn_txn_begin_write(db, NULL, out_scene, &txn->error);
    scn_db_close(db);
    if (status != SCN_OK || !snapshot) return status;
    return keep_or_end(txn, out_scene, sdb_restore(*out_scene, snapshot, &txn->progress));
}

static scn_status go_back(scn_txn *txn, scn_txn *snapshot, uint64_t revision, scn_txn **out_scene) {
    scn_changeset *since, *back = NULL;
    SDB_TRY(sdb_scene_status(txn, snapshot, scn_history_since(snapshot, revision, &since)));
    scn_status status = scn_changeset_inverse(since, &back, &txn->error);
    scn_changeset_destroy(since);
    if (status == SCN_OK) status = sdb_scene_copy(txn, snapshot, out_scene);
    if (status == SCN_OK)
        status = keep_or_end(txn, out_scene, scn_changeset_apply(*out_scene, back, NULL));
    scn_changeset_destroy(back);
    return status;
}

/* The copy is committed, so that any thread may read it. */
scn_status sdb_scene_at(scn_txn *txn, uint64_t revision, scn_txn **out_scene) {
    scn_txn *snapshot = txn, *copy = NULL;
    if (txn->store.writable) SDB_TRY(scn_txn_begin_read(txn->db, &snapshot, &txn->error));
    scn_status status = go_back(txn, snapshot, revision, &copy);
    if (snapshot != txn) scn_txn_abort(snapshot);
    if (status != SCN_OK || !copy) return status;
    scn_db *db = sdb_db_retain(copy->db);
    status = scn_txn_commit(copy, NULL, &txn->error);
    if (status == SCN_OK) status = scn_txn_begin_read(db, out_scene, &txn->error);
    scn_db_close(db);
    return status;
}
