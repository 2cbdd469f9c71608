#include "space.h"

#include <math.h>

static size_t moved_by(scn_world *world, const char *statements, scn_id moved[4]) {
    commit(statements);
    scn_txn *txn = reading();
    assert_world_follows(world, txn);
    scn_txn_abort(txn);
    size_t count;
    assert_ok(scn_world_moved(world, moved, 4, &count, NULL));
    return count;
}

static void only_subtrees_that_moved_are_recomputed(void **state) {
    (void)state;
    scn_world *world = world_on(1);
    scn_id moved[4];
    assert_int_equal(moved_by(world, "create /A/B/C; create /D/E; create ~/F", moved), 6);
    assert_int_equal(moved_by(world, "add /A/B Transform { position: [1, 2, 3] }", moved), 2);
    assert_memory_equal(moved, ((scn_id[]){2, 3}), 2 * sizeof *moved);
    assert_int_equal(moved_by(world, "rename /A to \"G\"; static //*; add /D Health", moved), 0);
    assert_int_equal(moved_by(world, "move /D to /G/B; destroy ~/F", moved), 2);
    assert_memory_equal(moved, ((scn_id[]){4, 5}), 2 * sizeof *moved);
    assert_int_equal(moved_by(world, "set /G/B Transform.scale = 2", moved), 4);

    scn_mat4 matrix;
    scn_error error;
    assert_ok(scn_world_get(world, &(scn_id){5}, 1, &matrix, NULL));
    assert_true(matrix.m[0] == 2 && matrix.m[13] == 2);
    assert_status(scn_world_get(world, &(scn_id){6}, 1, &matrix, &error), SCN_NOT_FOUND);
    assert_contains(error.message, "@6");
    assert_status(scn_world_get(world, &(scn_id){UINT64_MAX}, 1, &matrix, NULL), SCN_NOT_FOUND);
    scn_world_invalidate(world);
    assert_int_equal(moved_by(world, "meta a = 1", moved), 5);
    scn_world_destroy(world);
}

static void check_both(scn_world *world, scn_txn *txn, uint64_t *seed, size_t *hits) {
    assert_world_follows(world, txn);
    *hits += assert_searches_agree(txn, seed);
}

/* Views of every sort in turn: uncommitted, rolled back, aborted, older, restored. */
static void random_changes_agree_with_plain_composition_and_a_scan(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 6);
    const char *copy = fresh_path("scndb");
    scn_world *world = world_on(1);
    change_and_commit(NULL, 300, &seed);
    assert_ok(scn_db_save(stage.db, copy, NULL, NULL, NULL));
    scn_txn *old = reading();
    size_t hits = 0;
    for (uint64_t round = setting("SCENEDB_ROUNDS", 120); round; round--) {
        scn_txn *txn = writing(NULL);
        scn_savepoint savepoint;
        assert_ok(scn_savepoint_begin(txn, &savepoint));
        if (round % 40 == 20) assert_ok(scn_txn_restore(txn, copy));
        for (uint64_t changes = 1 + random_below(&seed, 8); changes; changes--) {
            change_at_random(txn, &seed);
            if (!random_below(&seed, 6)) check_both(world, txn, &seed, &hits);
            if (!random_below(&seed, 12)) check_both(world, old, &seed, &hits);
            if (!random_below(&seed, 12)) assert_ok(scn_savepoint_rollback(txn, savepoint));
        }
        if (random_below(&seed, 5)) {
            finish(txn);
        } else {
            scn_txn_abort(txn);
        }
        txn = reading();
        if (random_below(&seed, 3)) check_both(world, txn, &seed, &hits);
        bool keep = !random_below(&seed, 8);
        scn_txn_abort(keep ? old : txn);
        if (keep) old = txn;
    }
    assert_true(hits > 1000);
    scn_txn_abort(old);
    scn_world_destroy(world);
}

static void a_cache_passes_to_another_file(void **state) {
    scn_world *world = world_on(1);
    scn_id moved[4];
    assert_int_equal(moved_by(world, "create /A Transform { scale: 2 }; create /B", moved), 2);
    stage_close(state);
    stage_open(state);
    assert_int_equal(moved_by(world, "create /A Transform { scale: 3 }", moved), 1);
    scn_world_destroy(world);
}

/* A chain whose ids run against it, so that no parent is at hand when its child is reached. */
static void depth_costs_no_more_than_width(void **state) {
    (void)state;
    enum { DEPTH = 40000 };
    scn_txn *txn = writing(NULL);
    create_many(txn, DEPTH, 0);
    execute(txn, "add //* Transform { position: [1, 0, 0] }");
    for (scn_id id = 1; id < DEPTH; id++) assert_ok(scn_entity_attach(txn, id + 1, &id, 1, NULL));
    scn_world *world = world_on(2);
    assert_ok(scn_world_update(world, txn));
    for (scn_world_span span = {0}; scn_world_next(world, &span, NULL) == SCN_OK;) {
        for (size_t at = 0; at < span.count; at++)
            assert_true(span.matrices[at].m[12] == (float)(DEPTH + 1 - span.first - at));
    }
    scn_id tip;
    size_t count;
    assert_ok(scn_entity_find_near(txn, &(scn_vec3){DEPTH + 1, 0, 0}, 1, &tip, 1, &count));
    assert_true(count == 1 && tip == 1);
    scn_txn_abort(txn);
    scn_world_destroy(world);
}

static size_t count_near(scn_txn *txn, scn_vec3 center, double radius) {
    size_t count;
    assert_ok(scn_entity_find_near(txn, &center, radius, NULL, 0, &count));
    return count;
}

static void odd_positions_are_found_like_any_other(void **state) {
    (void)state;
    const float spots[] = {0, 1e-45F, 3.4028235e38F, -3.4028235e38F, INFINITY, -INFINITY, NAN};
    scn_txn *txn = writing(NULL);
    for (size_t at = 0; at < 50 * COUNT_OF(spots); at++) {
        scn_id id;
        scn_transform value = {{spots[at % COUNT_OF(spots)], 0, 0}, 1, {0, 0, 0, 1}};
        assert_ok(scn_entity_create(txn, SCN_SCENE, NULL, &id));
        assert_ok(scn_component_set(txn, scn_layout_transform(), &id, 1, &value));
    }
    assert_int_equal(count_near(txn, (scn_vec3){0}, 0), 50);
    assert_int_equal(count_near(txn, (scn_vec3){0}, 1e39), 200);
    assert_int_equal(count_near(txn, (scn_vec3){0}, -1), 0);
    assert_int_equal(count_near(txn, (scn_vec3){0}, NAN), 0);
    assert_int_equal(count_near(txn, (scn_vec3){NAN, 0, 0}, 5), 0);
    uint64_t seed = 1;
    for (int round = 0; round < 30; round++) assert_searches_agree(txn, &seed);
    scn_txn_abort(txn);
}

static void the_planner_finds_what_a_scan_does(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"[distance([1, 2, 3]) < 9]", "[distance([1, 2, 3]) + 0 < 9]"},
        {"#x[distance([0, 0, 0]) <= 12]", "#x[distance([0, 0, 0]) + 0 <= 12]"},
        {"~//*[distance([0, 0, 0]) < 12]", "~//*[distance([0, 0, 0]) + 0 < 12]"},
        {"[inside([-9, 0, -99], [9, 99, 99])]",
         "[abs(world().x) <= 9 and world().y >= 0 and world().y <= 99 and abs(world().z) <= 99]"}};
    uint64_t seed = setting("SCENEDB_SEED", 6);
    size_t hits[COUNT_OF(pairs)] = {0};
    for (int round = 0; round < 10; round++) {
        change_and_commit(NULL, 60, &seed);
        scn_txn *txn = reading();
        assert_searches_agree(txn, &seed);
        for (size_t at = 0; at < COUNT_OF(pairs); at++) {
            size_t count, expected;
            scn_id *planned = matches_of(txn, pairs[at][0], &count);
            scn_id *scanned = matches_of(txn, pairs[at][1], &expected);
            assert_int_equal(count, expected);
            assert_memory_equal(planned, scanned, count * sizeof *planned);
            hits[at] += count;
            free(planned);
            free(scanned);
        }
        scn_txn_abort(txn);
    }
    for (size_t at = 0; at < COUNT_OF(pairs); at++) assert_true(hits[at] > 0);
}

static bool give_up(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)done, (void)total;
    return false;
}

static void cancelling_leaves_nothing_stale(void **state) {
    (void)state;
    uint64_t seed = 6;
    size_t hits = 0;
    scn_world *world = world_on(1);
    change_and_commit(NULL, 50, &seed);
    scn_txn *txn = reading();
    scn_txn_set_progress(txn, &(scn_progress){give_up});
    assert_status(scn_world_update(world, txn), SCN_CANCELLED);
    assert_status(scn_world_next(world, &(scn_world_span){0}, NULL), SCN_DONE);
    assert_status(scn_entity_find_near(txn, &(scn_vec3){0}, 1, NULL, 0, &hits), SCN_CANCELLED);
    scn_txn_set_progress(txn, NULL);
    check_both(world, txn, &seed, &hits);
    assert_status(scn_world_update(NULL, txn), SCN_MISUSE);
    assert_status(scn_entity_find_near(txn, NULL, 1, NULL, 0, &hits), SCN_MISUSE);
    scn_txn_abort(txn);
    scn_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(only_subtrees_that_moved_are_recomputed),
        stage_test(random_changes_agree_with_plain_composition_and_a_scan),
        stage_test(a_cache_passes_to_another_file),
        stage_test(depth_costs_no_more_than_width),
        stage_test(odd_positions_are_found_like_any_other),
        stage_test(the_planner_finds_what_a_scan_does),
        stage_test(cancelling_leaves_nothing_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
