/* What the importers' fuzz targets check. An input either is refused with a message and changes
 * nothing, or gives a valid scene that survives a dump and imports a second time. */
#ifndef FUZZ_IMPORTING_H
#define FUZZ_IMPORTING_H

#include "fuzz.h"

#include "db/core/catalog.h"
#include "db/scene/validate.h"
#include "scenedb/formats.h"
#include "tests/support/scene.h"

static inline void require(scn_txn *txn, bool holds) {
    if (holds) return;
    fprintf(stderr, "%s\n", scn_txn_error(txn)->message);
    abort();
}

static inline char *dump_of(scn_txn *txn, const char *path) {
    scn_export_options options = {sizeof options, SCN_FORMAT_DUMP};
    require(txn, scn_file_export(txn, path, &options, NULL) == SCN_OK);
    return read_file(path, NULL);
}

static inline void check_exports(scn_txn *txn) {
    static scn_db *db;
    static const char *path;
    if (!db) db = scene_create();
    if (!path) path = fresh_path(".out");
    scn_txn *copy = scene_write(db);
    char *first = dump_of(txn, path);
    require(copy, scn_file_import(copy, path, NULL, NULL) == SCN_OK);
    char *second = dump_of(copy, path);
    require(copy, !strcmp(first, second));
    scn_export_options options = {sizeof options, SCN_FORMAT_GLTF};
    require(txn, scn_file_export(txn, path, &options, NULL) == SCN_OK);
    scn_status status = scn_file_import(copy, path, NULL, NULL);
    /* A dump may have used up the ids, or taken the importer's component names for other things. */
    require(copy, status == SCN_OK || status == SCN_LIMIT || status == SCN_WRONG_TYPE ||
                      status == SCN_EXISTS);
    free(first);
    free(second);
    scn_txn_abort(copy);
}

static inline bool is_small(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return ++*(unsigned *)context < 32;
}

static inline void check_import(const char *path) {
    static scn_db *db;
    /* A dump can use up the ids, and a rollback does not give them back. */
    if (db && sdb_backend_high_water_marks(db->backend)[SDB_COUNTER_LAST_ID] > UINT32_MAX)
        db = scene_reopen(db);
    if (!db) db = scene_create();
    unsigned reports = 0;
    scn_txn *txn = scene_write(db);
    scn_txn_set_progress(txn, &(scn_progress){is_small, &reports});
    scn_status status = scn_file_import(txn, path, NULL, NULL);
    scn_txn_set_progress(txn, NULL);
    if (status == SCN_OK) {
        check_exports(txn);
        status = scn_file_import(txn, path, NULL, NULL);
        require(txn, status == SCN_OK || status == SCN_LIMIT);
    } else {
        require(txn, status == SCN_CANCELLED || strstr(scn_txn_error(txn)->message, ": "));
        /* What starts like a save is refused as one. */
        scn_format format = SCN_FORMAT_AUTO;
        scn_file_format(txn, path, &format);
        require(txn, status == SCN_BAD_INPUT || status == SCN_LIMIT || status == SCN_WRONG_TYPE ||
                         status == SCN_CANCELLED || format == SCN_FORMAT_SAVE);
        require(txn, !sdb_counter_get(txn, SDB_COUNTER_ENTITIES));
    }
    require(txn, sdb_validate(txn) == SCN_OK);
    scn_txn_abort(txn);
}

/* The content chooses the importer, so a target is told from the others by its seeds. */
static inline int fuzz_one_file(const uint8_t *data, size_t size) {
    static const char *path;
    if (!path) path = fresh_path(".in");
    write_file(path, data, size);
    check_import(path);
    return 0;
}

#endif
