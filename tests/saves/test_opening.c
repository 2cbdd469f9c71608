/* Creating a file on demand, and the format version that a file is stamped with. */
#include "tests/saves/game.h"

#include "db/core/txn.h"

#include <unistd.h>

static void a_missing_file_is_created_on_request(void **state) {
    (void)state;
    const char *path = fresh_path(".scndb");
    scn_db_options options = {sizeof options, .read_only = true, .create_if_missing = true};
    scn_db *db;
    assert_status(scn_db_open(path, &options, &db, NULL), SCN_NO_FILE);
    assert_int_not_equal(access(path, F_OK), 0);
    options.read_only = false;
    for (uint64_t run = 1; run <= 2; run++) {
        assert_ok(scn_db_open(path, &options, &db, NULL));
        assert_int_equal(commit_roots(db, "a"), run);
        scn_db_close(db);
    }
}

static void another_file_is_not_replaced(void **state) {
    (void)state;
    const char *path = fresh_path(".scndb");
    scn_db_options options = {sizeof options, .create_if_missing = true};
    scn_db *db;
    write_file(path, "notes", 5);
    assert_status(scn_db_open(path, &options, &db, NULL), SCN_NOT_A_DATABASE);
    char *kept = read_file(path, NULL);
    assert_string_equal(kept, "notes");
    free(kept);
    assert_status(scn_db_open(scratch_path("no/such/folder"), &options, &db, NULL), SCN_NO_FILE);
}

static uint64_t format_of(scn_txn *txn) {
    scn_stats stats = {sizeof stats};
    assert_txn_ok(txn, scn_txn_stats(txn, &stats));
    return stats.format_version;
}

static void the_format_version_rises_with_the_transaction(void **state) {
    (void)state;
    enum { FUTURE = SDB_NEWEST_FORMAT + 1 };
    scn_db *db = new_game("a");
    const char *old_save = saved_game("old"), *new_save = fresh_path(".scndb");
    scn_txn *txn = scene_write(db);
    scn_savepoint before;
    add_roots(txn, "b");
    assert_ok(scn_savepoint_begin(txn, &before));
    sdb_store_require_format(&txn->store, FUTURE);
    sdb_store_require_format(&txn->store, SDB_FIRST_FORMAT);
    assert_int_equal(format_of(txn), FUTURE);
    assert_ok(scn_savepoint_rollback(txn, before));
    assert_int_equal(format_of(txn), SDB_FIRST_FORMAT);
    scene_commit(txn);
    db = scene_reopen(db);

    txn = scene_write(db);
    add_roots(txn, "c");
    sdb_store_require_format(&txn->store, FUTURE);
    scene_commit(txn);
    assert_ok(scn_db_save(db, new_save, NULL, NULL, NULL));
    assert_status(scn_peek(new_save, NULL, NULL, NULL), SCN_NEWER_FORMAT);
    assert_status(scn_peek(scn_db_path(db), NULL, NULL, NULL), SCN_NEWER_FORMAT);

    /* A restore takes the copy's version with its contents. */
    assert_ok(scn_db_restore(db, old_save, NULL, NULL, NULL));
    db = scene_reopen(db);
    txn = scene_read(db);
    assert_int_equal(format_of(txn), SDB_FIRST_FORMAT);
    scn_txn_abort(txn);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_file_is_created_on_request),
        cmocka_unit_test(another_file_is_not_replaced),
        cmocka_unit_test(the_format_version_rises_with_the_transaction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
