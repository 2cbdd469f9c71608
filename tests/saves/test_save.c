#include "tests/saves/game.h"

static void a_save_is_one_compact_file(void **state) {
    (void)state;
    static const char picture[1 << 20];
    scn_db *db = new_game("ab");
    scn_txn *txn = scene_write(db);
    assert_ok(scn_meta_set(txn, "picture",
                           &(scn_value){SCN_KIND_BYTES, .data = picture, .size = sizeof picture}));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    txn = scene_write(db);
    assert_ok(scn_meta_set(txn, "picture", &(scn_value){SCN_KIND_NULL}));
    assert_ok(scn_txn_commit(txn, NULL, NULL));

    const char *folder = fresh_folder();
    char slot[1024];
    snprintf(slot, sizeof slot, "%s/slot é 1.scndb", folder);
    uint64_t revision;
    assert_ok(scn_db_save(db, slot, NULL, &revision, NULL));
    assert_int_equal(revision, 3);
    assert_int_equal(count_files(folder), 1);
    assert_true(size_of(slot) < size_of(scn_db_path(db)) / 10);
    assert_string_equal(roots_of_file(slot), "ab");

    commit_roots(db, "c");
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    assert_string_equal(roots_of_file(slot), "abc");
    assert_int_equal(count_files(folder), 1);
    scn_db_close(db);
}

static void a_save_holds_one_committed_revision(void **state) {
    (void)state;
    const char *slot = fresh_path(".scndb");
    scn_db *db = new_game("a");
    scn_txn *earlier;
    assert_ok(scn_txn_begin_read(db, &earlier, NULL));
    for (int i = 0; i < 4; i++) commit_roots(db, "b");
    assert_ok(scn_txn_save(earlier, slot));
    assert_string_equal(roots_of_file(slot), "a");
    assert_string_equal(roots_in(earlier), "a");
    scn_txn_abort(earlier);

    scn_txn *writing = scene_write(db);
    add_roots(writing, "c");
    assert_status(scn_txn_save(writing, slot), SCN_MISUSE);
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    assert_string_equal(roots_of_file(slot), "abbbb");
    scn_txn_abort(writing);
    scn_db_close(db);
}

static void child_holds_it_open(peer parent, const void *path) {
    scn_db *db = open_game(path, &(scn_db_options){sizeof(scn_db_options), .read_only = true});
    peer_send(parent, 0);
    peer_receive(parent);
    scn_db_close(db);
}

static void a_save_never_replaces_an_open_database(void **state) {
    (void)state;
    const char *slot = saved_game("old");
    scn_db *db = new_game("new");
    scn_error error;
    assert_status(scn_db_save(db, scn_db_path(db), NULL, NULL, &error), SCN_BUSY);
    peer viewer = child_start(child_holds_it_open, slot);
    peer_receive(viewer);
    assert_status(scn_db_save(db, slot, NULL, NULL, &error), SCN_BUSY);
    assert_contains(error.message, "someone has it open");
    peer_send(viewer, 0);
    child_finish(viewer);
    assert_string_equal(roots_of_file(slot), "old");
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    scn_db_close(db);
}

static void a_refused_or_cancelled_save_changes_nothing(void **state) {
    (void)state;
    const char *slot = saved_game("old");
    scn_db *db = new_game("new");
    size_t files = count_files(scratch_path("."));
    scn_progress progress = progress_into(&(reports){.cancel_at = 1});
    assert_status(scn_db_save(db, slot, &progress, NULL, NULL), SCN_CANCELLED);
    assert_status(scn_db_save(db, scratch_path("missing/slot"), NULL, NULL, NULL), SCN_NO_FILE);
    assert_status(scn_db_save(db, NULL, NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_db_save(NULL, slot, NULL, NULL, NULL), SCN_MISUSE);
    assert_int_equal(count_files(scratch_path(".")), files);
    assert_string_equal(roots_of_file(slot), "old");
    scn_db_close(db);
}

/* Large enough that the copy is written in several parts and the restore spills its buffer. */
static void a_large_scene_saves_and_restores(void **state) {
    (void)state;
    enum { SIZE = 12 << 20 };
    const char *slot = fresh_path(".scndb");
    scn_named_value field = {"data", {SCN_KIND_BYTES, .data = calloc(1, SIZE), .size = SIZE}};
    scn_db *db = new_game("abc"), *other = new_game("z");
    scn_txn *txn = scene_write(db);
    scn_field_info data = {"data", SCN_BYTES};
    assert_ok(scn_schema_define(txn, &(scn_component_info){"Mesh", &data, 1}));
    for (scn_id id = 1; id <= 3; id++) assert_ok(scn_field_set(txn, id, "Mesh", &field, 1));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    assert_ok(scn_db_restore(other, slot, NULL, NULL, NULL));
    assert_string_equal(roots_of(other), "abc");
    scn_value value;
    assert_ok(scn_txn_begin_read(other, &txn, NULL));
    assert_ok(scn_field_get(txn, 3, "Mesh", "data", &value));
    assert_int_equal(value.size, SIZE);
    scn_txn_abort(txn);
    free((void *)field.value.data);
    scn_db_close(other);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_is_one_compact_file),
        cmocka_unit_test(a_save_holds_one_committed_revision),
        cmocka_unit_test(a_save_never_replaces_an_open_database),
        cmocka_unit_test(a_refused_or_cancelled_save_changes_nothing),
        cmocka_unit_test(a_large_scene_saves_and_restores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
