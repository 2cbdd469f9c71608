#include "tests/support/scene.h"

#include "db/scene/validate.h"
#include "scenedb/formats.h"
#include "scenedb/save.h"

void check_txn_ok(scn_txn *txn, scn_status status, const char *file, int line) {
    if (status == SCN_OK) return;
    print_error("%s: %s\n", scn_status_name(status), scn_txn_error(txn)->message);
    _fail(file, line);
}

static void expect_ok(scn_status status, const scn_error *error) {
    if (status != SCN_OK) fail_msg("%s: %s", scn_status_name(status), error->message);
}

bool scenes_are_in_memory(void) { return setting("SCENEDB_IN_MEMORY", 0) != 0; }

void scene_require_file(void) {
    if (scenes_are_in_memory()) skip();
}

scn_db *scene_create(void) {
    scn_db *db;
    scn_error error;
    if (scenes_are_in_memory())
        expect_ok(scn_db_create_in_memory(NULL, &db, &error), &error);
    else
        expect_ok(scn_db_create(fresh_path(".scndb"), NULL, &db, &error), &error);
    return db;
}

scn_db *scene_open(const char *path) {
    scn_db *db;
    scn_error error;
    expect_ok(scn_db_open(path, NULL, &db, &error), &error);
    return db;
}

static scn_db *save_and_load(scn_db *db) {
    scn_error error;
    const char *path = scratch_path("reopened.scndb");
    expect_ok(scn_db_save(db, path, NULL, NULL, &error), &error);
    scn_db_close(db);
    expect_ok(scn_db_open_from(&(scn_source){sizeof(scn_source), path}, NULL, &db, &error), &error);
    return db;
}

scn_db *scene_reopen(scn_db *db) {
    if (!*scn_db_path(db)) return save_and_load(db);
    char *path = strdup(scn_db_path(db));
    scn_db_close(db);
    db = scene_open(path);
    free(path);
    return db;
}

scn_txn *scene_read(scn_db *db) {
    scn_txn *txn;
    scn_error error;
    expect_ok(scn_txn_begin_read(db, &txn, &error), &error);
    return txn;
}

scn_txn *scene_write(scn_db *db) {
    scn_txn *txn;
    scn_error error;
    expect_ok(scn_txn_begin_write(db, NULL, &txn, &error), &error);
    return txn;
}

uint64_t scene_commit(scn_txn *txn) {
    uint64_t revision = 0;
    scn_error error;
    assert_txn_ok(txn, sdb_validate(txn));
    expect_ok(scn_txn_commit(txn, &revision, &error), &error);
    return revision;
}

scn_id scene_entity(scn_txn *txn, scn_id parent, const char *name) {
    scn_id id = SCN_NO_ID;
    assert_txn_ok(txn, scn_entity_create(txn, parent, name, &id));
    return id;
}

char *scene_contents(scn_db *db) {
    if (!WITH_FORMATS) return strdup("");
    const char *path = scratch_path("contents.jsonl");
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, scn_file_export(txn, path, NULL, NULL));
    scn_txn_abort(txn);
    char *dump = read_file(path, NULL), *counters = strstr(dump, ",\"last_id\""),
         *rest = strchr(dump, '\n');
    char *indexes = strstr(dump, "\n{\"index\":"), *end = strstr(dump, "\n{\"end\":");
    if (indexes) memmove(indexes, end, strlen(end) + 1);
    memmove(counters, rest, strlen(rest) + 1);
    *strpbrk(dump, "12") = 'N';
    return dump;
}
