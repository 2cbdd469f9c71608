/* The rules of a salvage. tests/faults/test_salvage.c measures what damage costs. */
#include "tests/saves/game.h"

#include "db/entities/hierarchy.h"
#include "scenedb.h"

static scn_salvage_report *report;

/* The same path, salvaged into a new database. */
static scn_db *salvaged(const char *path) {
    scn_db *db = new_game("");
    scn_txn *txn = scene_write(db);
    scn_salvage_report_destroy(report);
    assert_txn_ok(txn, scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), path}, &report));
    scene_commit(txn);
    return db;
}

static const char *losses(void) {
    static char text[500];
    text[0] = '\0';
    for (const scn_loss *loss = report->losses; loss < report->losses + report->loss_count; loss++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s %s %s %lu %lu-%lu; ",
                 loss->is_stale ? "stale" : "lost", loss->what, loss->subject, loss->count,
                 loss->first, loss->last);
    return text;
}

static const char *saved(const char *statements) {
    const char *path = fresh_path(".scndb");
    scn_db *db = new_game("");
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_txn_execute(txn, statements, NULL));
    scene_commit(txn);
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    scn_db_close(db);
    return path;
}

/* Closes the database. */
static char *dump_of(scn_db *db) {
    const char *path = fresh_path(".jsonl");
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, scn_file_export(txn, path, NULL, NULL));
    scn_txn_abort(txn);
    scn_db_close(db);
    return read_file(path, NULL);
}

static void a_healthy_file_comes_through_whole(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    char *dump = dump_of(salvaged(SOURCE_DIR "/tests/frozen/v1.scndb"));
    char *expected = read_file(SOURCE_DIR "/tests/frozen/v1.jsonl", NULL);
    assert_string_equal(losses(), "");
    assert_string_equal(dump, expected);
    free(dump);
    free(expected);
}

static const char nested_scene[] =
    "enum Stage { idle, done }; struct Item { id: string, stage: Stage, maker: entity }\n"
    "component Old { x: i32 }; component Bag { items: Item[], extra: any }; drop component Old\n"
    "component Health { hp: i32 }; meta seen = { cave: true }\n"
    "create /a Bag { items: [{ id: \"axe\", stage: \"done\", maker: @1 }], extra: { b: [1] } }\n"
    "add /a Health { hp: 3 }; index name(); index Bag.items[*].maker";

static void nested_values_come_through_whole(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    const char *path = saved(nested_scene);
    char *dump = dump_of(salvaged(path)), *expected = dump_of(scene_open(path));
    assert_string_equal(losses(), "");
    assert_string_equal(dump, expected);
    free(dump);
    free(expected);
}

static void values_without_their_structs_are_not_guessed(void **state) {
    (void)state;
    const char *path = saved(nested_scene);
    damage_text(path, "Stage");
    scn_db *db = salvaged(path);
    assert_string_equal(roots_of(db), "a");
    assert_non_null(strstr(losses(), "lost "));
    scn_txn *txn = scene_read(db);
    size_t count;
    assert_ok(scn_component_list(txn, 1, NULL, 0, &count));
    assert_int_equal(count, 0);
    scn_txn_abort(txn);
    assert_ok(scn_db_check(db, NULL, NULL));
    scn_db_close(db);
}

static void a_component_that_lacks_a_field_is_left_out(void **state) {
    (void)state;
    const char *path = saved("component Bag { gold: i32 = 5, note: string = \"none\" }\n"
                             "create /a Bag { gold: 9, note: \"needle\" } Transform; create /b");
    damage_text(path, "needle");
    size_t size, size_after;
    char *before = read_file(path, &size);
    scn_db *db = salvaged(path);
    assert_string_equal(roots_of(db), "ab");
    assert_string_equal(losses(), "lost component Bag 1 1-1; ");
    scn_txn *txn = scene_read(db);
    const char *name;
    size_t count;
    assert_ok(scn_component_list(txn, 1, &name, 1, &count));
    assert_true(count == 1 && strcmp(name, "Transform") == 0);
    scn_txn_abort(txn);
    scn_db_close(db);

    char *after = read_file(path, &size_after);
    assert_int_equal(size, size_after);
    assert_memory_equal(before, after, size);
    free(before);
    free(after);
}

/* Both are made in a file whose checksums hold. */
static void orphans_and_cycles_go_to_lost_and_found(void **state) {
    (void)state;
    scn_db *broken = scene_open(saved("create /a/b/c; create /d/e; create /f"));
    scn_txn *txn = scene_write(broken);
    sdb_column_put(&txn->store, sdb_links(), 2, 1, &(sdb_link){99, 1});
    sdb_column_put(&txn->store, sdb_links(), 4, 1, &(sdb_link){5, 1});
    sdb_note(txn, SCN_CHANGE_MOVED, 0, 2);
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    scn_db *db = salvaged(scn_db_path(broken));
    assert_string_equal(roots_of(db), "afl");
    assert_string_equal(losses(), "lost parent  2 2-5; ");
    txn = scene_read(db);
    scn_id id;
    assert_txn_ok(txn, scn_entity_find(txn, "/lost+found/b/c", &id));
    assert_int_equal(id, 3);
    assert_txn_ok(txn, scn_entity_find(txn, "/lost+found/e/d", &id));
    scn_txn_abort(txn);
    scn_db_close(db);
    scn_db_close(broken);
}

static void refusals_change_nothing(void **state) {
    (void)state;
    const char *path = saved("create /x"), *text = fresh_path(".txt");
    scn_db *db = new_game("a");
    scn_txn *txn = scene_write(db);
    assert_status(scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), path}, NULL), SCN_EXISTS);
    assert_string_equal(roots_in(txn), "a");
    scn_txn_abort(txn);
    scn_db_close(db);

    txn = scene_write(db = new_game(""));
    write_file(text, "not a save", 10);
    const uint8_t key[SCN_SEAL_KEY_SIZE] = {0};
    assert_status(scn_txn_salvage(txn, NULL, NULL), SCN_MISUSE);
    assert_status(scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), text}, NULL),
                  SCN_NOT_A_DATABASE);
    assert_status(
        scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), path, .seal_key = key}, NULL),
        SCN_NOT_SEALED);
    for (reports seen = {.cancel_at = 1}; seen.cancel_at < 12;
         seen = (reports){.cancel_at = seen.cancel_at + 1}) {
        scn_progress progress = progress_into(&seen);
        scn_txn_set_progress(txn, &progress);
        assert_status(scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), path}, NULL),
                      SCN_CANCELLED);
        assert_string_equal(roots_in(txn), "");
    }
    scn_txn_abort(txn);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_file_comes_through_whole),
        cmocka_unit_test(nested_values_come_through_whole),
        cmocka_unit_test(values_without_their_structs_are_not_guessed),
        cmocka_unit_test(a_component_that_lacks_a_field_is_left_out),
        cmocka_unit_test(orphans_and_cycles_go_to_lost_and_found),
        cmocka_unit_test(refusals_change_nothing)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scn_salvage_report_destroy(report);
    return failures;
}
