/* What the unsynced mode asks of the disk, and who takes its mark away. test_power.c cuts it off.
 */
#include "tests/faults/intercept.h"

#include "scenedb.h"
#include "storage/pages/unsynced.h"
#include "tests/faults/operations.h"
#include "tests/support/folder.h"
#include "tests/support/scene.h"

static unsigned syncs;

static void count_syncs(const disk_call *call) { syncs += call->kind == DISK_SYNC; }

static scn_db *open_unsynced(const char *path) {
    if (!sdb_boot_id()) skip();
    scn_db *db;
    scn_db_options options = {sizeof options, .create_if_missing = true, .unsynced = true};
    assert_ok(scn_db_open(path, &options, &db, NULL));
    return db;
}

static void commit_one(scn_db *db) {
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_txn_execute(txn, "create /Thing", NULL));
    scene_commit(txn);
}

/* A copy of the file as it is now, seen from a later boot. */
static const char *after_restart(const char *path) {
    const char *image = fresh_path(".scndb");
    size_t size;
    char *bytes = read_file(path, &size);
    bytes[SDB_UNSYNCED_MARK_AT + offsetof(sdb_unsynced_mark, boot)] ^= 1;
    write_file(image, bytes, size);
    free(bytes);
    return image;
}

static scn_status status_after_restart(const char *path) {
    scn_db *db = NULL;
    scn_status status = scn_db_open(after_restart(path), NULL, &db, NULL);
    scn_db_close(db);
    return status;
}

static void only_the_first_commit_syncs(void **state) {
    (void)state;
    scn_db *db = open_unsynced(fresh_path(".scndb"));
    watch_disk(NULL, count_syncs);
    for (int frame = 0; frame < 50; frame++) commit_one(db);
    watch_disk(NULL, NULL);
    assert_int_equal(syncs, 1);
    scn_db_close(db);
}

static void a_durable_commit_or_the_last_close_makes_the_file_safe(void **state) {
    (void)state;
    const char *path = fresh_path(".scndb");
    scn_db *game = open_unsynced(path), *editor;
    assert_ok(scn_db_open(path, NULL, &editor, NULL));
    commit_one(game);
    assert_status(status_after_restart(path), SCN_DAMAGED);
    commit_one(editor);
    assert_ok(status_after_restart(path));
    commit_one(game);
    scn_db_close(game);
    assert_status(status_after_restart(path), SCN_DAMAGED);
    scn_db_close(editor);
    assert_ok(status_after_restart(path));
}

static void copies_are_safe_and_a_compacted_file_is_marked_again(void **state) {
    (void)state;
    const char *path = fresh_path(".scndb"), *slot = fresh_path(".scndb");
    scn_db *db = open_unsynced(path);
    commit_one(db);
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    assert_ok(status_after_restart(slot));
    assert_ok(scn_db_compact(db, NULL, NULL));
    assert_ok(status_after_restart(path));
    commit_one(db);
    assert_status(status_after_restart(path), SCN_DAMAGED);
    scn_db_close(db);
}

static void no_way_in_passes_a_cut_file_off_as_sound(void **state) {
    (void)state;
    const char *path = fresh_path(".scndb");
    scn_db *db = open_unsynced(path), *other;
    commit_one(db);
    scn_source cut = {sizeof cut, after_restart(path)};
    scn_db_close(db);

    scn_error error;
    scn_db_options trusted = {sizeof trusted, .trusted = true};
    assert_status(scn_db_open(cut.path, &trusted, &other, &error), SCN_DAMAGED);
    assert_contains(error.message, "was open as unsynced when its machine stopped");
    assert_status(scn_db_open_from(&cut, NULL, &other, NULL), SCN_DAMAGED);

    scn_salvage_report *report;
    assert_ok(scn_db_create_in_memory(NULL, &other, NULL));
    scn_txn *txn = scene_write(other);
    assert_txn_ok(txn, scn_txn_salvage(txn, &cut, &report));
    assert_int_equal(report->entities, 1);
    assert_true(report->loss_count > 0 && report->losses[0].is_stale);
    scn_salvage_report_destroy(report);
    scn_txn_abort(txn);
    scn_db_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_first_commit_syncs),
        cmocka_unit_test(a_durable_commit_or_the_last_close_makes_the_file_safe),
        cmocka_unit_test(copies_are_safe_and_a_compacted_file_is_marked_again),
        cmocka_unit_test(no_way_in_passes_a_cut_file_off_as_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
