/* The stored history: its limits, its place in the format, and what leaves the file with a save. */
#include "db/core/txn.h"
#include "tests/changesets/edits.h"

static uint64_t keep_history(scn_db *db, uint64_t bytes, uint64_t commits) {
    scn_txn *txn = scene_write(db);
    assert_ok(scn_history_start(
        txn, &(scn_history_options){sizeof(scn_history_options), bytes, commits}));
    return scene_commit(txn);
}

static scn_history_info info_of(scn_db *db) {
    scn_history_info info = {sizeof info};
    scn_txn *txn = scene_read(db);
    assert_ok(scn_history_get_info(txn, &info));
    scn_txn_abort(txn);
    assert_ok(scn_db_check(db, NULL, NULL));
    return info;
}

static uint64_t format_of(scn_db *db) {
    scn_stats stats = {sizeof stats};
    scn_txn *txn = scene_read(db);
    assert_ok(scn_txn_stats(txn, &stats));
    scn_txn_abort(txn);
    return stats.format_version;
}

static void every_writer_keeps_it(void **state) {
    (void)state;
    scn_db *db = open_level(), *game = scene_open(scn_db_path(db));
    scn_history_entry entry;
    scn_changeset *changeset;
    keep_history(db, 0, 0);
    assert_int_equal(info_of(game).max_bytes, 64 << 20);
    uint64_t revision = edit_as(game, "game", "set //Troll Health.hp = 1");
    edit(db, "set //Troll Health.hp = 2");
    scn_txn *txn = scene_write(db);
    assert_ok(scn_history_read(txn, revision, &entry, &changeset));
    assert_string_equal(entry.origin, "game");
    assert_string_equal(entry.label, "set //Troll Health.hp = 1");
    assert_string_equal(listed(changeset), "@4|field|Health|hp|100|1\n");
    scn_changeset_destroy(changeset);
    assert_status(scn_history_read(txn, 1, &entry, NULL), SCN_NOT_FOUND);
    assert_status(scn_history_revert(txn, 0), SCN_NOT_FOUND);
    assert_status(scn_history_revert(txn, 99), SCN_NOT_FOUND);

    run(txn, "set //Troll Health.hp = 3");
    assert_ok(scn_history_since(txn, 1, &changeset));
    assert_string_equal(listed(changeset), "@4|field|Health|hp|100|3\n");
    scn_changeset_destroy(changeset);
    assert_ok(scn_history_revert(txn, revision));
    scene_commit(txn);
    assert_rows(db, "find //Troll select Health.hp", "1");
    scn_db_close(db);
    scn_db_close(game);
}

static void it_stays_within_its_limits(void **state) {
    (void)state;
    scn_db *db = open_level();
    uint64_t revision = keep_history(db, 0, 5);
    for (int i = 0; i < 40; i++) revision = edit(db, "set //Troll Health.hp = Health.hp - 1");
    assert_int_equal(info_of(db).since, revision - 5);
    keep_history(db, 1000, 0);
    for (int i = 0; i < 40; i++) edit(db, "set //Troll Health.hp = Health.hp - 1");
    assert_in_range(info_of(db).bytes, 850, 1000);
    revision = edit(db, "instantiate //Goblin under / times 50");
    assert_true(info_of(db).since == revision && info_of(db).bytes == 0);
    edit(db, "disable //Troll");
    assert_int_equal(info_of(db).since, revision);
    scn_db_close(db);
}

static void only_it_raises_the_format_version(void **state) {
    (void)state;
    scn_db *db = scene_create();
    scn_undo_stack *stack;
    assert_ok(scn_undo_stack_open(db, NULL, &stack, NULL));
    edit(db, "component Health { hp: i32 }; create /A Health");
    edit(db, "alter Health add max: i32; alter Health rename to Life");
    assert_ok(scn_undo_stack_undo(stack, 1, NULL, NULL, NULL, NULL));
    scn_undo_stack_close(stack);
    assert_int_equal(format_of(db), 1);
    for (uint64_t without = 1; without <= 2; without++) {
        keep_history(db, 0, 0);
        edit(db, without == 1 ? "meta a = [1]" : "meta a = [{ b: 1 }]");
        assert_int_equal(format_of(db), 2);
        scn_db *copy = copy_of(db);
        assert_int_equal(format_of(copy), without);
        scn_db_close(copy);
        scn_txn *txn = scene_write(db);
        assert_ok(scn_history_stop(txn));
        scene_commit(txn);
        assert_false(info_of(db).is_on);
        assert_int_equal(format_of(db), without);
    }
    scn_db_close(db);
}

static void a_save_has_it_only_on_request(void **state) {
    (void)state;
    scn_db *db = open_level(), *copy;
    keep_history(db, 0, 0);
    edit(db, "rename //Troll to 'Secret'");
    edit(db, "rename //Secret to 'Ogre'");
    for (int kind = 0; kind < (WITH_PACKED ? 4 : 2); kind++) {
        scn_target target = {sizeof target, fresh_path(".save"), .packed = kind / 2,
                             .with_history = kind % 2};
        assert_ok(scn_db_save_to(db, &target, NULL, NULL, NULL));
        assert_ok(
            scn_db_open_from(&(scn_source){sizeof(scn_source), target.path}, NULL, &copy, NULL));
        assert_int_equal(info_of(copy).bytes, target.with_history ? info_of(db).bytes : 0);
        assert_contents(copy, scene_contents(db));
        scn_db_close(copy);
    }
    uint64_t bytes = info_of(db).bytes;
    assert_ok(scn_db_compact(db, NULL, NULL));
    assert_int_equal(info_of(db).bytes, bytes);
    scn_db_close(db);
}

static void it_leads_back_through_a_restore(void **state) {
    (void)state;
    scn_db *db = scene_create();
    const char *path = fresh_path(".scndb");
    edit(db, "component A { x: i32 }; create /One #a A");
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    keep_history(db, 0, 0);
    uint64_t revision =
        edit(db, "component B { y: string }; create /Two #b B { y: 'kept' }; destroy /One");
    char *before = scene_contents(db);
    assert_ok(scn_db_restore(db, path, NULL, NULL, NULL));
    assert_int_equal(format_of(db), 2);
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_history_revert(txn, revision));
    scene_commit(txn);
    assert_contents(db, before);
    scn_db_close(db);
}

static scn_undo_stack *resume(scn_db *db) {
    scn_undo_stack *stack;
    assert_ok(scn_undo_stack_open(
        db, &(scn_undo_options){sizeof(scn_undo_options), "editor", .resume = true}, &stack, NULL));
    return stack;
}

static void a_later_run_goes_on_with_the_same_steps(void **state) {
    (void)state;
    scn_db *db = open_level();
    keep_history(db, 0, 0);
    scn_undo_stack *stack = resume(db);
    assert_ok(scn_undo_stack_begin_step(stack, NULL, NULL));
    edit_as(db, "editor", "set //Troll Health.hp = 1");
    edit_as(db, "game", "disable //Troll");
    edit_as(db, "editor", "set //Troll Health.hp = 2");
    assert_ok(scn_undo_stack_end_step(stack, NULL));
    edit_as(db, "editor", "set //Troll Health.hp = 3");
    assert_ok(scn_undo_stack_undo(stack, 1, NULL, NULL, NULL, NULL));
    scn_undo_stack_close(stack);

    scn_undo_options no_origin = {sizeof no_origin, .resume = true};
    size_t count;
    assert_ok(scn_undo_stack_open(db, &no_origin, &stack, NULL));
    assert_ok(scn_undo_stack_list(stack, true, NULL, 0, &count, NULL));
    assert_int_equal(count, 0);
    scn_undo_stack_close(stack);

    stack = resume(db = scene_reopen(db));
    assert_ok(scn_undo_stack_redo(stack, 1, NULL, NULL, NULL, NULL));
    assert_rows(db, "find //Troll select Health.hp", "3");
    scn_undo_stack_close(stack);
    stack = resume(db);
    edit_as(db, "editor", "set //Troll Health.hp = 4");
    assert_status(scn_undo_stack_undo(stack, 4, NULL, NULL, NULL, NULL), SCN_NOT_FOUND);
    assert_ok(scn_undo_stack_undo(stack, 3, NULL, NULL, NULL, NULL));
    assert_rows(db, "find //Troll select Health.hp, enabled()", "100|false");
    scn_undo_stack_close(stack);
    scn_db_close(db);
}

static void a_crafted_entry_is_damage(void **state) {
    (void)state;
    scn_db *db = open_level();
    scn_changeset *changeset;
    keep_history(db, 0, 0);
    sdb_key key = sdb_key_make(SDB_TABLE_HISTORY, 0, edit(db, "disable //Troll"));
    scn_txn *txn = scene_write(db);
    size_t size = sdb_store_get(&txn->store, key).size;
    ((uint8_t *)sdb_store_edit(&txn->store, key, size))[size - 9] ^= 1;
    run(txn, "enable //Troll");
    scene_commit(txn);
    assert_status(scn_db_check(db, NULL, NULL), SCN_DAMAGED);
    txn = scene_read(db);
    assert_status(scn_history_read(txn, key.index, NULL, &changeset), SCN_DAMAGED);
    scn_txn_abort(txn);
    scn_db_close(db);
}

static void salvage_takes_the_scene_without_it(void **state) {
    (void)state;
    scn_db *db = open_level(), *rescued = scene_create();
    scn_salvage_report *report;
    keep_history(db, 0, 0);
    edit(db, "disable //Troll");
    scn_txn *txn = scene_write(rescued);
    assert_txn_ok(
        txn, scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), scn_db_path(db)}, &report));
    assert_int_equal(report->loss_count, 0);
    scn_salvage_report_destroy(report);
    scene_commit(txn);
    assert_false(info_of(rescued).is_on);
    assert_contents(rescued, scene_contents(db));
    scn_db_close(db);
    scn_db_close(rescued);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_writer_keeps_it),
        cmocka_unit_test(it_stays_within_its_limits),
        cmocka_unit_test(only_it_raises_the_format_version),
        cmocka_unit_test(a_save_has_it_only_on_request),
        cmocka_unit_test(it_leads_back_through_a_restore),
        cmocka_unit_test(a_later_run_goes_on_with_the_same_steps),
        cmocka_unit_test(a_crafted_entry_is_damage),
        cmocka_unit_test(salvage_takes_the_scene_without_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
