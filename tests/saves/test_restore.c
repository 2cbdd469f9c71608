#include "tests/saves/game.h"

#include "db/core/catalog.h"

static void ids_are_kept_and_never_given_again(void **state) {
    (void)state;
    const char *slot = fresh_path(".scndb");
    scn_db *db = new_game("ab");
    assert_ok(scn_db_save(db, slot, NULL, NULL, NULL));
    scn_txn *txn = scene_write(db);
    scn_tag_key before, after;
    scn_id later = add_roots(txn, "cd"), found;
    assert_ok(scn_tag_add_keyed(txn, later, "burning", &before));
    assert_ok(scn_entity_destroy(txn, 1));
    assert_ok(scn_txn_commit(txn, NULL, NULL));

    uint64_t revision;
    assert_ok(scn_db_restore(db, slot, NULL, &revision, NULL));
    assert_int_equal(revision, 3);
    assert_string_equal(roots_of(db), "ab");
    const char *path = fresh_path(".scndb");
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    scn_db_close(db);

    db = open_game(path, NULL);
    txn = scene_write(db);
    assert_ok(scn_entity_find(txn, "/a", &found));
    assert_int_equal(found, 1);
    assert_int_equal(add_roots(txn, "e"), later + 1);
    assert_ok(scn_tag_add_keyed(txn, found, "burning", &after));
    assert_true(after > before);
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void a_crafted_save_cannot_use_up_the_ids(void **state) {
    (void)state;
    for (sdb_counter counter = 0; counter <= SDB_COUNTER_LAST_TAG_KEY; counter++) {
        scn_db *crafted = new_game("x"), *db = new_game("ab");
        scn_txn *txn = scene_write(crafted);
        add_roots(txn, "y");
        txn->store.head.counters[counter] = SCN_SCENE - 2;
        assert_ok(scn_txn_commit(txn, NULL, NULL));
        scn_error error;
        assert_status(scn_db_restore(db, scn_db_path(crafted), NULL, NULL, &error), SCN_LIMIT);
        assert_contains(error.message, "more than 2^52");
        assert_string_equal(roots_of(db), "ab");
        txn = scene_write(db);
        assert_int_equal(add_roots(txn, "c"), 3);
        scn_txn_abort(txn);
        /* A database that has come that far itself still loads its own saves. */
        const char *slot = fresh_path(".scndb");
        assert_ok(scn_db_save(crafted, slot, NULL, NULL, NULL));
        assert_ok(scn_db_restore(crafted, slot, NULL, NULL, NULL));
        scn_db_close(crafted);
        scn_db_close(db);
    }
}

static void followers_get_a_reset_and_snapshots_stay(void **state) {
    (void)state;
    scn_db *db = new_game("a");
    scn_txn *before, *after;
    assert_ok(scn_txn_begin_read(db, &before, NULL));
    assert_ok(scn_db_restore(db, saved_game("xyz"), NULL, NULL, NULL));
    assert_int_equal(commit_roots(db, "w"), 4);
    assert_string_equal(roots_in(before), "a");
    assert_ok(scn_txn_begin_read(db, &after, NULL));
    sdb_log_entry entry;
    assert_true(sdb_log_read(&after->store, 2, &entry));
    assert_true(entry.reset);
    assert_string_equal(entry.label, "restore");
    assert_false(sdb_log_continues(&after->store, 1, before->store.head.token));
    assert_true(sdb_log_continues(&after->store, 2, entry.token));
    scn_txn_abort(before);
    scn_txn_abort(after);
    scn_db_close(db);
}

static void a_restore_is_a_step_of_a_transaction(void **state) {
    (void)state;
    const char *slot = saved_game("xy");
    scn_db *db = new_game("a");
    scn_txn *txn = scene_write(db);
    scn_id uncommitted = add_roots(txn, "bcd");
    assert_ok(scn_tag_add(txn, "uncommitted", &uncommitted, 1));
    scn_savepoint savepoint;
    assert_ok(scn_savepoint_begin(txn, &savepoint));
    assert_ok(scn_txn_restore(txn, slot));
    assert_string_equal(roots_in(txn), "xy");
    assert_ok(scn_savepoint_rollback(txn, savepoint));
    assert_string_equal(roots_in(txn), "abcd");
    assert_status(scn_txn_restore(txn, fresh_path(".scndb")), SCN_NO_FILE);
    assert_ok(scn_txn_restore(txn, slot));
    add_roots(txn, "z");
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    assert_string_equal(roots_of(db), "xyz");
    scn_db_close(db);
}

static void a_bad_copy_or_a_cancel_changes_nothing(void **state) {
    (void)state;
    const char *slot = saved_game("qwerty");
    scn_db *db = new_game("a");
    scn_status status = SCN_CANCELLED;
    for (uint64_t at = 1; status == SCN_CANCELLED; at++) {
        assert_string_equal(roots_of(db), "a");
        scn_progress progress = progress_into(&(reports){.cancel_at = at});
        status = scn_db_restore(db, slot, &progress, NULL, NULL);
        assert_true(at > 2 || status == SCN_CANCELLED);
    }
    assert_ok(status);
    commit_roots(db, "u");

    damage_text(slot, "qwerty");
    scn_error error;
    assert_status(scn_db_restore(db, slot, NULL, NULL, &error), SCN_DAMAGED);
    assert_contains(error.message, slot);
    write_file(slot, "", 0);
    assert_status(scn_db_restore(db, slot, NULL, NULL, NULL), SCN_NOT_A_DATABASE);
    assert_status(scn_db_restore(db, NULL, NULL, NULL, NULL), SCN_MISUSE);
    assert_ok(scn_db_restore(db, scn_db_path(db), NULL, NULL, NULL));
    assert_string_equal(roots_of(db), "qwertyu");
    scn_db_close(db);
}

static scn_status add_root_m(void *verdict, scn_txn *txn) {
    add_roots(txn, "m");
    return *(scn_status *)verdict;
}

static void an_older_save_is_migrated_in_the_same_commit(void **state) {
    (void)state;
    scn_status verdict = SCN_INVALID;
    scn_migration migration = {add_root_m, &verdict};
    scn_db_options options = {sizeof options, .migrations = &migration, .migration_count = 1};
    scn_db *db;
    assert_ok(scn_db_create(fresh_path(".scndb"), &options, &db, NULL));
    const char *slot = saved_game("old");
    assert_status(scn_db_restore(db, slot, NULL, NULL, NULL), SCN_INVALID);
    assert_string_equal(roots_of(db), "");

    verdict = SCN_OK;
    assert_ok(scn_db_restore(db, slot, NULL, NULL, NULL));
    assert_string_equal(roots_of(db), "oldm");
    scn_peek_info info = {.struct_size = sizeof info};
    assert_ok(scn_peek(scn_db_path(db), &info, NULL, NULL));
    assert_int_equal(info.user_version, 1);
    assert_int_equal(info.revision, 1);
    assert_string_equal(roots_of_file(slot), "old");
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_kept_and_never_given_again),
        cmocka_unit_test(a_crafted_save_cannot_use_up_the_ids),
        cmocka_unit_test(followers_get_a_reset_and_snapshots_stay),
        cmocka_unit_test(a_restore_is_a_step_of_a_transaction),
        cmocka_unit_test(a_bad_copy_or_a_cancel_changes_nothing),
        cmocka_unit_test(an_older_save_is_migrated_in_the_same_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
