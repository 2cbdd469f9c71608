/* v1.scndb was saved by release 0.1, and v1.jsonl is its dump. Neither is ever made again. */
#include "tests/support/scene.h"

#include "scenedb.h"

#define SAVE SOURCE_DIR "/tests/frozen/v1.scndb"
#define DUMP SOURCE_DIR "/tests/frozen/v1.jsonl"

enum { REVISION = 9, USER_VERSION = 3, PLAYER = 12 };

static scn_db *open_copy(void) {
    size_t size;
    char *bytes = read_file(SAVE, &size);
    const char *path = fresh_path(".scndb");
    write_file(path, bytes, size);
    free(bytes);
    return scene_open(path);
}

static void assert_sound(scn_db *db) {
    scn_error error;
    if (scn_db_check(db, NULL, &error) != SCN_OK) fail_msg("%s", error.message);
}

static void assert_same_text(const char *path, const char *expected_path) {
    char *text = read_file(path, NULL), *expected = read_file(expected_path, NULL);
    size_t at = 0;
    while (text[at] && text[at] == expected[at]) at++;
    if (text[at] != expected[at])
        fail_msg("byte %zu starts \"%.60s\", not \"%.60s\"", at, text + at, expected + at);
    free(text);
    free(expected);
}

/* Closes the database. Skips the test in a build that cannot export. */
static void assert_dumps_as_released(scn_db *db) {
    const char *path = fresh_path(".jsonl");
    scn_txn *txn = scene_read(db);
    scn_status status = scn_file_export(txn, path, NULL, NULL);
    scn_txn_abort(txn);
    scn_db_close(db);
    if (status == SCN_UNSUPPORTED) skip();
    assert_ok(status);
    assert_same_text(path, DUMP);
}

/* The first value of the statement's first row, as a literal. */
static void assert_gives(scn_txn *txn, const char *statement, const char *expected) {
    scn_rows *rows;
    const scn_value *values;
    char text[100];
    assert_txn_ok(txn, scn_txn_execute(txn, statement, &rows));
    assert_ok(scn_rows_next(rows, &values, NULL));
    scn_value_format(&values[0], text, sizeof text);
    assert_string_equal(text, expected);
    scn_rows_close(rows);
}

static void it_is_sound_and_holds_its_dump(void **state) {
    (void)state;
    scn_db *db = open_copy();
    assert_sound(db);
    assert_dumps_as_released(db);
}

static void it_restores_into_a_new_file(void **state) {
    (void)state;
    scn_db *copy = open_copy(), *db = scene_create();
    assert_ok(scn_db_restore(db, scn_db_path(copy), NULL, NULL, NULL));
    scn_db_close(copy);
    assert_sound(db);
    assert_dumps_as_released(db);
}

static void its_dump_imports_whole(void **state) {
    (void)state;
    scn_db *db = scene_create();
    scn_txn *txn = scene_write(db);
    scn_status status = scn_file_import(txn, DUMP, NULL, NULL);
    if (status != SCN_UNSUPPORTED) assert_txn_ok(txn, status);
    scene_commit(txn);
    assert_dumps_as_released(db);
}

static void a_load_screen_can_peek(void **state) {
    (void)state;
    scn_peek_info info = {.struct_size = sizeof info};
    scn_txn *txn;
    assert_ok(scn_peek(SAVE, &info, &txn, NULL));
    assert_int_equal(info.revision, REVISION);
    assert_int_equal(info.user_version, USER_VERSION);
    scn_value time;
    assert_txn_ok(txn, scn_meta_get(txn, "play_time", &time));
    assert_true(time.real == 3600.5);
    scn_txn_abort(txn);
}

static void its_indexes_former_names_and_log_answer(void **state) {
    (void)state;
    scn_db *db = open_copy();
    scn_txn *txn = scene_read(db);
    assert_gives(txn, "find [key() = \"hero\"] select name()", "\"Player\"");
    assert_gives(txn, "find [key() = -42] select locator()", "\"/Level/Hall/Goblin\"");
    assert_gives(txn, "find /Level/Forest/Tree200 select index()", "0");
    assert_gives(txn, "find /Level/Forest/Tree250 select Transform.scale", "3.0");
    assert_gives(txn, "find /Player select Life.life", "80");
    assert_gives(txn, "find /Player select alive(Target.entity)", "false");
    assert_gives(txn, "find #enemy.boss select name()", "\"Ogre\"");

    scn_commit commit;
    assert_txn_ok(txn, scn_log_read(txn, 3, &commit));
    assert_true(commit.reset);
    assert_txn_ok(txn, scn_log_read(txn, REVISION, &commit));
    assert_string_equal(commit.origin, "game");
    assert_string_equal(commit.label, "patch");
    assert_int_equal(commit.change_count, 4);
    assert_int_equal(commit.changes[0].kind, SCN_CHANGE_COMPONENT);
    assert_string_equal(commit.changes[0].name, "Transform");
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void each_of_its_structures_takes_a_write(void **state) {
    (void)state;
    scn_db *db = open_copy();
    scn_txn *txn = scene_write(db);
    assert_int_equal(scene_entity(txn, SCN_SCENE, "New"), 4254);
    scn_tag_key key;
    assert_txn_ok(txn, scn_tag_add_keyed(txn, PLAYER, "buff.fire.blue", &key));
    assert_int_equal(key, 23);
    assert_txn_ok(txn, scn_txn_execute(txn,
                                       "set /Level/Forest/* Transform.position.z = 7\n"
                                       "destroy /Level/Forest/Tree1* unlink\n"
                                       "move /New to /Level/Forest at 5\n"
                                       "link //New to /Level/Forest\n"
                                       "set //New key() = 7\n"
                                       "set /Values/* Label.text = Label.text + \"!\"\n"
                                       "alter Health add armour: u8 = 2\n"
                                       "instantiate ~/Prefabs/Goblin under /Camp\n"
                                       "meta thumbnail = x\"00\"",
                                       NULL));
    assert_int_equal(scene_commit(txn), REVISION + 1);

    db = scene_reopen(db);
    assert_sound(db);
    txn = scene_read(db);
    assert_gives(txn, "find //Tree250 select [Transform.position.z, Transform.scale]",
                 "[7.0, 3.0]");
    assert_gives(txn, "find [key() = 7] select index()", "5");
    assert_gives(txn, "find //Edge256 select len(Label.text)", "257");
    assert_gives(txn, "find /Camp/* select sum(Health.hp + Health.armour)", "96");
    scn_txn_abort(txn);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_sound_and_holds_its_dump),
        cmocka_unit_test(it_restores_into_a_new_file),
        cmocka_unit_test(its_dump_imports_whole),
        cmocka_unit_test(a_load_screen_can_peek),
        cmocka_unit_test(its_indexes_former_names_and_log_answer),
        cmocka_unit_test(each_of_its_structures_takes_a_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
