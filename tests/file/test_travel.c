/* Files that were written on one platform open on the others. Each run leaves a database, a packed
 * save and a dump of the frozen scene in the folder SCENEDB_TRAVEL, and reads all that is there. */
#include "tests/file/games.h"

#include "scenedb/formats.h"
#include "storage/platform/platform.h"

#define FROZEN SOURCE_DIR "/tests/frozen/"

static const char *folder;

static const char *path_in_folder(const char *name, const char *extension) {
    static char path[2048];
    snprintf(path, sizeof path, "%s/%s%s", folder, name, extension);
    return path;
}

static void export_dump(scn_db *db, const char *path) {
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, scn_file_export(txn, path, NULL, NULL));
    scn_txn_abort(txn);
}

static scn_db *import_dump(const char *path) {
    scn_db *db = game_open(game_file(0), 0);
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_file_import(txn, path, NULL, NULL));
    scene_commit(txn);
    return db;
}

static void write_own_files(const char *name) {
    scn_db *db = import_dump(FROZEN "v1.jsonl");
    export_dump(db, path_in_folder(name, ".jsonl"));
    scn_target packed = {sizeof packed, path_in_folder(name, ".save"), .packed = true};
    if (WITH_PACKED) assert_ok(scn_db_save_to(db, &packed, NULL, NULL, NULL));
    char *working_file = strdup(scn_db_path(db));
    scn_db_close(db);
    copy_over(working_file, path_in_folder(name, ".scndb"));
    free(working_file);
}

static void read_file_from_anywhere(void *count, const sdb_folder_entry *entry) {
    const char *copy = fresh_path(strrchr(entry->name, '.')), *dump = fresh_path(".jsonl");
    if (strstr(entry->name, ".save") && !WITH_PACKED) return;
    print_message("%s\n", entry->name);
    copy_over(path_in_folder(entry->name, ""), copy);
    scn_db *db = strstr(entry->name, ".jsonl") ? import_dump(copy) : game_open(copy, 0);
    export_dump(db, dump);
    assert_same_bytes(dump, FROZEN "v1.jsonl");
    if (!scn_db_is_read_only(db)) assert_ok(game_add(db, 1));
    assert_ok(scn_db_check(db, NULL, NULL));
    scn_db_close(db);
    ++*(size_t *)count;
}

static void every_platform_reads_the_same_scene(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    folder = getenv("SCENEDB_TRAVEL") ? getenv("SCENEDB_TRAVEL") : fresh_folder();
    assert_int_equal(size_of(game_file(0)), 3 * 4096); /* whatever the system's pages are */
    write_own_files(PLATFORM);
    size_t count = 0;
    assert_ok(sdb_folder_list(folder, read_file_from_anywhere, &count, NULL));
    assert_true(count >= 2 + WITH_PACKED);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_platform_reads_the_same_scene)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
