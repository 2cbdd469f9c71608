/* Snapshots, revisions, savepoints and metadata. */
#include "tests/model/stage.h"

static scn_savepoint savepoint(void) {
    scn_savepoint point;
    assert_ok(scn_savepoint_begin(txn, &point));
    return point;
}

TEST(a_reader_keeps_its_snapshot) {
    plant(SCN_SCENE, "A");
    commit();
    scn_txn *reader;
    assert_ok(scn_txn_begin_read(db, &reader, NULL));
    begin();
    assert_ok(scn_entity_destroy(txn, the('A')));
    commit();
    txn = reader;
    assert_string_equal(outline(SCN_SCENE), "A");
}

TEST(only_a_commit_that_changes_something_gets_a_revision) {
    assert_int_equal(commit(), 0);
    begin();
    plant(SCN_SCENE, "A");
    assert_int_equal(commit(), 1);
    begin();
    assert_status(scn_entity_attach(txn, the('A'), IDS(the('A')), NULL), SCN_CYCLE);
    assert_ok(scn_entity_detach(txn, the('A')));
    scn_savepoint point = savepoint();
    assert_ok(scn_entity_set_name(txn, the('A'), "B"));
    assert_ok(scn_savepoint_rollback(txn, point));
    assert_int_equal(commit(), 1);
}

TEST(a_writer_can_insist_on_a_revision) {
    plant(SCN_SCENE, "A");
    commit();
    scn_write_options options = {sizeof options, .expect_revision = true};
    assert_status(scn_txn_begin_write(db, &options, &txn, NULL), SCN_CONFLICT);
    options.expected_revision = 1;
    assert_ok(scn_txn_begin_write(db, &options, &txn, NULL));
}

TEST(savepoints_nest_and_stay_open_after_a_rollback) {
    plant(SCN_SCENE, "A");
    scn_savepoint outer = savepoint();
    plant(SCN_SCENE, "B");
    scn_savepoint inner = savepoint();
    plant(SCN_SCENE, "C");
    assert_ok(scn_savepoint_rollback(txn, inner));
    plant(SCN_SCENE, "D");
    assert_string_equal(outline(SCN_SCENE), "A B D");
    assert_ok(scn_savepoint_rollback(txn, outer));
    assert_status(scn_savepoint_release(txn, inner), SCN_NOT_FOUND);
    plant(SCN_SCENE, "E");
    assert_ok(scn_savepoint_release(txn, outer));
    assert_status(scn_savepoint_rollback(txn, outer), SCN_NOT_FOUND);
    reopen();
    assert_string_equal(outline(SCN_SCENE), "A E");
}

TEST(a_rollback_undoes_the_schema_too) {
    scn_id id = make(SCN_SCENE, NULL);
    const scn_layout *gold = LAYOUT("Gold", int32_t, NULL, {"n", SCN_I32});
    scn_savepoint point = savepoint();
    assert_ok(scn_component_set(txn, gold, &id, 1, &(int32_t){1}));
    assert_ok(scn_savepoint_rollback(txn, point));
    define("Sign", "text", SCN_STRING, 0);
    assert_ok(scn_component_set(txn, gold, &id, 1, &(int32_t){2}));
    assert_string_equal(field_of(id, "Gold", "n"), "2");
    assert_status(scn_component_remove(txn, id, "Sign"), SCN_NOT_FOUND);
}

TEST(metadata_is_transactional) {
    scn_value value, thumbnail = {SCN_KIND_BYTES, .data = "\x89PNG", .size = 4};
    assert_ok(scn_meta_set(txn, "time", &INT(60)));
    assert_ok(scn_meta_set(txn, "picture", &thumbnail));
    reopen();
    assert_ok(scn_meta_set(txn, "time", &TEXT("late")));
    assert_ok(scn_txn_abort(txn));
    begin();
    scn_named_value all[2];
    size_t count;
    assert_ok(scn_meta_list(txn, all, 2, &count));
    assert_int_equal(count, 2);
    assert_string_equal(literal(all[0].value), "x\"89504e47\"");
    assert_string_equal(literal(all[1].value), "60");
    assert_ok(scn_meta_set(txn, "time", &(scn_value){SCN_KIND_NULL}));
    assert_refused(scn_meta_get(txn, "time", &value), SCN_NOT_FOUND, "time");
}

TEST(a_borrowed_script_runs_to_its_end) {
    scn_value script;
    assert_ok(scn_meta_set(txn, "script", &TEXT("create /A; create /B; create /C")));
    assert_ok(scn_meta_set(
        txn, "large", &(scn_value){SCN_KIND_STRING, .data = repeated('x', 9000), .size = 9000}));
    assert_ok(scn_meta_get(txn, "script", &script));
    assert_ok(scn_meta_get(txn, "large", &(scn_value){0}));
    assert_ok(scn_txn_execute(txn, script.data, NULL));
    assert_string_equal(outline(SCN_SCENE), "A B C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_borrowed_script_runs_to_its_end),
        STAGED(a_reader_keeps_its_snapshot),
        STAGED(only_a_commit_that_changes_something_gets_a_revision),
        STAGED(a_writer_can_insist_on_a_revision),
        STAGED(savepoints_nest_and_stay_open_after_a_rollback),
        STAGED(a_rollback_undoes_the_schema_too),
        STAGED(metadata_is_transactional),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
