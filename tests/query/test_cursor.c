/* Cursors, and rows that are read while their transaction writes. */
#include "tests/query/statements.h"

#include "scenedb/transform.h"

typedef struct health {
    int64_t hp; /* wider than the stored field */
} health;

static scn_layout *health_layout(void) {
    static const scn_field fields[] = {SCN_FIELD(health, hp, SCN_I64)};
    scn_layout_desc desc = {sizeof desc, "Health", sizeof(health), fields, 1, &(health){-1}};
    scn_layout *layout;
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    return layout;
}

static scn_cursor *open_cursor(scn_txn *txn, const char *selector, const scn_fetch *fetch,
                               size_t count) {
    scn_query *query = prepare(selector);
    scn_cursor *cursor;
    assert_txn_ok(txn,
                  scn_cursor_open(txn, query,
                                  &(scn_cursor_options){sizeof(scn_cursor_options), fetch, count},
                                  &cursor));
    scn_query_destroy(query);
    return cursor;
}

static void batches_hold_required_and_optional_components(void **state) {
    (void)state;
    scn_txn *txn = scene_read(db);
    scn_layout *layout = health_layout();
    scn_fetch fetch[] = {{scn_layout_transform()}, {layout, .optional = true}};
    scn_cursor *cursor = open_cursor(txn, "//*", fetch, 2);
    scn_layout_destroy(layout);
    scn_matches batch;
    assert_ok(scn_cursor_next(cursor, &batch));
    assert_int_equal(batch.count, 3);
    assert_memory_equal(batch.ids, ((scn_id[]){2, 3, 10}), 3 * sizeof(scn_id));
    assert_true(((const scn_transform *)batch.components[0])[0].position.z == 10);
    assert_memory_equal(batch.components[1], ((health[]){{-1}, {30}, {80}}), 3 * sizeof(health));
    assert_null(batch.present[0]);
    assert_memory_equal(batch.present[1], ((bool[]){false, true, true}), 3);
    assert_status(scn_cursor_next(cursor, &batch), SCN_DONE);
    assert_status(scn_cursor_next(cursor, &batch), SCN_DONE);
    scn_txn_abort(txn);
    assert_status(scn_cursor_next(cursor, &batch), SCN_MISUSE);
    scn_cursor_close(cursor);
}

static uint64_t count_checked_transforms(scn_txn *txn, const char *after_first_batch) {
    scn_cursor *cursor = open_cursor(txn, "//x", &(scn_fetch){scn_layout_transform()}, 1);
    uint64_t count = 0;
    for (scn_matches batch; scn_cursor_next(cursor, &batch) == SCN_OK; count += batch.count) {
        const scn_transform *transforms = batch.components[0];
        for (size_t at = 0; at < batch.count; at++)
            assert_int_equal(transforms[at].position.x, batch.ids[at]);
        if (!count && after_first_batch)
            assert_txn_ok(txn, scn_txn_execute(txn, after_first_batch, NULL));
    }
    scn_cursor_close(cursor);
    return count;
}

static void batches_are_right_across_gaps_and_writes(void **state) {
    (void)state;
    create_many("Wide", "x", 10000, false);
    run("add //x[id() < 6000 or id() % 3 = 0] Transform { position: [id(), 0, 0] }");
    scn_txn *txn = scene_read(db);
    assert_int_equal(count_checked_transforms(txn, NULL), 7332);
    scn_txn_abort(txn);
    txn = scene_write(db);
    assert_int_equal(
        count_checked_transforms(
            txn, "destroy [id() >= 6000]; remove @5000 Transform; create /x Transform"),
        5997);
    scn_txn_abort(txn);
}

static void rows_survive_writes_and_schema_changes(void **state) {
    (void)state;
    scn_txn *txn = scene_write(db);
    scn_rows *rows;
    const scn_value *row;
    assert_ok(scn_txn_execute(txn, "find #enemy select name(), Health.max", &rows));
    assert_ok(scn_rows_next(rows, &row, NULL));
    assert_ok(
        scn_txn_execute(txn, "destroy //Ogre; alter Health drop hp; create /New #enemy", NULL));
    assert_string_equal(text_of_rows(rows), "Bones|100");
    scn_txn_abort(txn);
}

static void misuse_gives_a_status(void **state) {
    (void)state;
    scn_txn *txn = scene_read(db);
    scn_cursor *cursor;
    scn_query *query = prepare("destroy //*");
    assert_status(scn_cursor_open(txn, query, NULL, &cursor), SCN_INVALID);
    assert_status(scn_cursor_open(txn, NULL, NULL, &cursor), SCN_MISUSE);
    assert_status(scn_query_run(txn, query, SCN_NO_ID, NULL), SCN_READ_ONLY);
    assert_status(scn_txn_execute(txn, "begin", NULL), SCN_INVALID);
    scn_query_destroy(query);
    scn_txn_abort(txn);
}

static void a_selector_knows_the_new_names_of_a_layout(void **state) {
    (void)state;
    const char *const was_hp[] = {"hp", NULL}, *const was_health[] = {"Health", NULL};
    scn_field field = {"points", SCN_I64, .former_names = was_hp};
    scn_layout_desc desc = {sizeof desc, "Life", sizeof(health), &field, 1, NULL, was_health};
    scn_layout *layout;
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    scn_txn *txn = scene_read(db);
    assert_status(scn_txn_execute(txn, "count [Life]", NULL), SCN_NOT_FOUND);
    scn_cursor *cursor = open_cursor(txn, "[Life.points = 30]", &(scn_fetch){layout}, 1);
    scn_matches batch;
    assert_ok(scn_cursor_next(cursor, &batch));
    assert_int_equal(batch.count, 1);
    assert_int_equal(batch.ids[0], 3);
    scn_cursor_close(cursor);
    scn_layout_destroy(layout);
    assert_txn_ok(txn, scn_txn_execute(txn, "count [Life.points > 0]", NULL));
    assert_status(scn_txn_execute(txn, "count [Transform.points > 0]", NULL), SCN_NOT_FOUND);
    scn_txn_abort(txn);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(batches_hold_required_and_optional_components),
        empty_test(batches_are_right_across_gaps_and_writes),
        level_test(rows_survive_writes_and_schema_changes),
        level_test(a_selector_knows_the_new_names_of_a_layout),
        level_test(misuse_gives_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
