/* Release 0.2 stored these files at the end of script.txt. None is ever made again. */
#include "tests/support/scene.h"

#include "scenedb.h"

#define FROZEN(name) SOURCE_DIR "/tests/frozen/0.2/" name

static scn_db *open_copy(const char *frozen) {
    size_t size;
    char *bytes = read_file(frozen, &size);
    const char *path = fresh_path(".scndb");
    write_file(path, bytes, size);
    free(bytes);
    return scene_open(path);
}

static void assert_counts(scn_txn *txn, const char *statement, int64_t expected) {
    scn_rows *rows;
    const scn_value *values;
    assert_txn_ok(txn, scn_txn_execute(txn, statement, &rows));
    assert_ok(scn_rows_next(rows, &values, NULL));
    assert_int_equal(values[0].integer, expected);
    scn_rows_close(rows);
}

/* Closes the database. */
static void assert_as_released(scn_db *db) {
    scn_error error;
    if (scn_db_check(db, NULL, &error) != SCN_OK) fail_msg("%s", error.message);
    scn_txn *txn = scene_read(db);
    assert_counts(txn, "count [Target.entity = /Player]", 41);
    assert_counts(txn, "count [Bag.items[1].count = 19]", 1);
    if (WITH_FORMATS) {
        const char *path = fresh_path(".jsonl");
        assert_txn_ok(txn, scn_file_export(txn, path, NULL, NULL));
        char *text = read_file(path, NULL), *expected = read_file(FROZEN("v2.jsonl"), NULL);
        assert_string_equal(text, expected);
        free(text);
        free(expected);
    }
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void the_file_holds_its_dump(void **state) {
    (void)state;
    assert_as_released(open_copy(FROZEN("v2.scndb")));
}

static void the_packed_save_does(void **state) {
    (void)state;
    if (!WITH_PACKED) skip();
    assert_as_released(open_copy(FROZEN("v2.save")));
}

static void the_sealed_save_does(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    uint8_t key[SCN_SEAL_KEY_SIZE];
    for (size_t at = 0; at < sizeof key; at++) key[at] = (uint8_t)at;
    scn_source source = {sizeof source, FROZEN("v2-sealed.save"), .seal_key = key};
    scn_db *db;
    assert_ok(scn_db_open_from(&source, NULL, &db, NULL));
    assert_as_released(db);
}

static void the_dump_imports_whole(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    scn_db *db = scene_create();
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_file_import(txn, FROZEN("v2.jsonl"), NULL, NULL));
    scene_commit(txn);
    assert_as_released(db);
}

static void the_history_leads_back(void **state) {
    (void)state;
    scn_db *db = open_copy(FROZEN("v2.scndb"));
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_history_revert(txn, scn_txn_revision(txn) - 2));
    assert_counts(txn, "count /Smith/Anvil", 1);
    assert_counts(txn, "count [Bag.quests[\"wolves\"].stage = \"active\"]", 1);
    scene_commit(txn);
    scn_db_close(db);
}

static void the_changeset_applies(void **state) {
    (void)state;
    size_t size;
    char *bytes = read_file(FROZEN("v2.changeset"), &size);
    scn_changeset *changeset;
    assert_ok(scn_changeset_from_bytes(bytes, size, &changeset, NULL));
    free(bytes);
    scn_db *db = open_copy(FROZEN("v2.scndb"));
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_changeset_apply(txn, changeset, NULL));
    assert_counts(txn, "count [key() = \"hero\" and Bag.items[1].amount = 5]", 1);
    assert_counts(txn, "count /Camp/Wolf#enemy.wolf[index() = 0 and Health.max = 100]", 1);
    assert_counts(txn, "count /Ruin[not enabled()]", 1);
    assert_counts(txn, "count //Orc", 40);
    scene_commit(txn);
    assert_ok(scn_db_check(db, NULL, NULL));
    scn_changeset_destroy(changeset);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_holds_its_dump), cmocka_unit_test(the_packed_save_does),
        cmocka_unit_test(the_sealed_save_does),    cmocka_unit_test(the_dump_imports_whole),
        cmocka_unit_test(the_history_leads_back),  cmocka_unit_test(the_changeset_applies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
