/* Following a small change costs what the change costs. The measure is records read. */
#include "space.h"

#include "storage/records/backend.h"

static size_t records_read;

scn_status __real_sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out, scn_error *error);
scn_status __wrap_sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out, scn_error *error);

scn_status __wrap_sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out, scn_error *error) {
    records_read++;
    return __real_sdb_view_get(view, key, out, error);
}

/* A scan of one tag alone reads a record for each 4,096 entities. */
enum { ENTITIES = 60 * 4096, FEW_RECORDS = 45 };

static int build_scene(void **state) {
    stage_open(state);
    scn_txn *txn = writing(NULL);
    create_many(txn, ENTITIES, 20);
    execute(txn, "add //* #foe Health { hp: 50 }; add /*/* Transform { position: [99, 0, 0] };"
                 "rename @1 to \"Level\"; rename @2 to \"Room\"");
    finish(txn);
    return 0;
}

/* Commits, and starts counting. */
static scn_txn *after(const char *statements) {
    commit(statements);
    records_read = 0;
    return reading();
}

static void assert_was_cheap(const char *what) {
    if (!records_read) fail_msg("%s read no record that was counted", what);
    if (records_read > FEW_RECORDS) fail_msg("%s read %zu records", what, records_read);
}

static void a_live_query_tests_only_what_changed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[#foe and not #dead]", "add @200000 #dead"},
        {"#foe[Health.hp > 10]", "set @1 Health.hp = 1"},
        {"/Level//*[Health.hp > 10]", "set @1 Health.hp = 2; set @2 Health.hp = 2"},
        {"/Level/Room//*", "move @9000 to /Level"},
        {"//Lamp", "rename @200001 to \"Lamp\""},
        {"#foe except /Level/Room//*", "destroy @100000"}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        scn_live *live;
        scn_live_difference difference;
        assert_ok(scn_live_open(stage.db, cases[at][0], NULL, &live, NULL));
        scn_txn *txn = after(cases[at][1]);
        assert_ok(scn_live_step(live, txn, &difference));
        assert_was_cheap(cases[at][0]);
        assert_in_range(difference.entered_count + difference.left_count, 1, 21);
        scn_txn_abort(txn);
        scn_live_close(live);
    }
}

static size_t count_at_height(scn_txn *txn) {
    size_t count;
    assert_ok(scn_entity_find_near(txn, &(scn_vec3){99, 7, 0}, 1, NULL, 0, &count));
    return count;
}

static void world_space_follows_only_what_moved(void **state) {
    (void)state;
    scn_world *world = world_on(1);
    scn_txn *old = reading();
    assert_ok(scn_world_update(world, old));
    assert_int_equal(count_at_height(old), 0);

    scn_txn *txn = after("add @200003 Transform { position: [0, 7, 0] }");
    assert_ok(scn_world_update(world, txn));
    assert_was_cheap("the world cache");
    assert_int_equal(count_at_height(txn), 1);
    assert_int_equal(count_at_height(old), 0);
    assert_was_cheap("the index");
    scn_txn_abort(txn);
    scn_txn_abort(old);
    scn_world_destroy(world);
}

static void a_runtime_reads_only_what_changed(void **state) {
    (void)state;
    scn_runtime *runtime;
    assert_ok(scn_runtime_create(stage.db, &runtime, NULL));
    assert_ok(scn_runtime_register(runtime, stage.health, NULL, NULL));
    assert_ok(scn_runtime_update(runtime, NULL));
    scn_txn_abort(after("set @200004 Health.hp = 3; move @3 to @4; destroy @200005"));
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_was_cheap("the runtime");
    const void *value;
    assert_ok(scn_runtime_get(runtime, 200004, "Health", &value, NULL));
    assert_int_equal(((const health *)value)->hp, 3);
    scn_runtime_destroy(runtime);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_query_tests_only_what_changed),
        cmocka_unit_test(world_space_follows_only_what_moved),
        cmocka_unit_test(a_runtime_reads_only_what_changed),
    };
    return cmocka_run_group_tests(tests, build_scene, stage_close);
}
