/* One database handle used from many threads. `./dev races` runs this under ThreadSanitizer. */
#include "space.h"

#include <pthread.h>

enum { MOST_THREADS = 8 };

typedef void *(*thread_body)(void *seed);

static void run_together(const thread_body *bodies, size_t count) {
    pthread_t threads[MOST_THREADS];
    static uint64_t seeds[MOST_THREADS];
    /* cmocka cannot jump out of another thread. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    for (size_t at = 0; at < count; at++) {
        seeds[at] = setting("SCENEDB_SEED", 6) + at;
        assert_int_equal(pthread_create(&threads[at], NULL, bodies[at], &seeds[at]), 0);
    }
    for (size_t at = 0; at < count; at++) pthread_join(threads[at], NULL);
    unsetenv("CMOCKA_TEST_ABORT");
}

static void a_single_root_is_split_over_threads(void **state) {
    (void)state;
    scn_txn *txn = writing(NULL);
    create_many(txn, 40000, 12);
    execute(txn, "add //* Transform { rotation: [0.1, 0.2, 0.3, 0.9] };"
                 "set //* Transform.position = [id() % 7, id() % 11, 0.5]");
    scn_world *world = world_on(3);
    assert_ok(scn_world_update(world, txn));
    execute(txn, "set /* Transform.scale = 2; destroy [id() > 9000 and id() % 5 = 0]");
    finish(txn);
    txn = reading();
    assert_world_follows(world, txn);
    scn_txn_abort(txn);
    scn_world_destroy(world);
}

enum { INCREMENTS = 40, COUNTING_THREADS = 4 };

static int32_t counter_in(scn_txn *txn) {
    health counter;
    assert_ok(scn_component_get(txn, stage.health, &(scn_id){1}, 1, &counter, NULL));
    return counter.hp;
}

static void *count_up(void *seed) {
    (void)seed;
    for (int round = 0; round < INCREMENTS; round++) commit("set @1 Health.hp = Health.hp + 1");
    return NULL;
}

/* Reads first, and writes only if nothing was committed since. */
static void *count_up_optimistically(void *seed) {
    (void)seed;
    for (int done = 0; done < INCREMENTS;) {
        scn_txn *txn = reading();
        health next = {counter_in(txn) + 1};
        scn_write_options options = {sizeof options, .expect_revision = true,
                                     .expected_revision = scn_txn_revision(txn)};
        scn_txn_abort(txn);
        scn_status status = scn_txn_begin_write(stage.db, &options, &txn, NULL);
        if (status == SCN_CONFLICT) continue;
        assert_ok(status);
        assert_ok(scn_component_set(txn, stage.health, &(scn_id){1}, 1, &next));
        finish(txn);
        done++;
    }
    return NULL;
}

static void *hear_every_commit(void *seed) {
    (void)seed;
    scn_subscription *subscription;
    scn_subscription_options options = {sizeof options, .since = true, .revision = 2};
    assert_ok(scn_subscription_open(stage.db, &options, &subscription, NULL));
    int64_t descriptor;
    assert_ok(scn_subscription_descriptor(subscription, &descriptor, NULL));
    for (uint64_t expected = 3; expected < 3 + COUNTING_THREADS * INCREMENTS;) {
        scn_commit heard;
        assert_true(is_readable(descriptor, 60000));
        if (scn_subscription_next(subscription, 0, &heard, NULL) == SCN_OK)
            assert_int_equal(heard.revision, expected++);
    }
    scn_subscription_close(subscription);
    return NULL;
}

static void *await_the_total(void *seed) {
    (void)seed;
    scn_live *live;
    scn_named_value total = {"total", {SCN_KIND_INT, COUNTING_THREADS * INCREMENTS}};
    scn_live_options options = {sizeof options, true, .parameters = &total, .parameter_count = 1};
    assert_ok(scn_live_open(stage.db, "[Health.hp = $total]", &options, &live, NULL));
    for (scn_live_difference difference = {0}; !difference.entered_count;) {
        assert_ok(scn_live_wait(live, 60000, NULL));
        scn_txn *txn = reading();
        assert_ok(scn_live_step(live, txn, &difference));
        assert_int_equal(counter_in(txn), difference.revision - 2);
        scn_txn_abort(txn);
    }
    scn_live_close(live);
    return NULL;
}

static void writers_lose_no_update_and_followers_no_commit(void **state) {
    (void)state;
    commit("create /Counter Health");
    const thread_body bodies[] = {
        hear_every_commit, await_the_total,         count_up,
        count_up,          count_up_optimistically, count_up_optimistically};
    run_together(bodies, COUNT_OF(bodies));
    scn_txn *txn = reading();
    assert_int_equal(counter_in(txn), COUNTING_THREADS * INCREMENTS);
    scn_txn_abort(txn);
}

static void *search_while_writing(void *seed) {
    for (int round = 0; round < 30; round++) {
        scn_txn *txn = writing(NULL);
        for (int changes = 0; changes < 4; changes++) change_at_random(txn, seed);
        assert_searches_agree(txn, seed);
        finish(txn);
    }
    return NULL;
}

static void *search_snapshots(void *seed) {
    for (int round = 0; round < 10; round++) {
        scn_txn *txn = reading();
        for (int searches = 0; searches < 6; searches++) assert_searches_agree(txn, seed);
        scn_txn_abort(txn);
    }
    return NULL;
}

static void threads_share_the_index_across_their_snapshots(void **state) {
    (void)state;
    change_and_commit(NULL, 200, &(uint64_t){6});
    const thread_body bodies[] = {search_while_writing, search_while_writing, search_snapshots,
                                  search_snapshots};
    run_together(bodies, COUNT_OF(bodies));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(a_single_root_is_split_over_threads),
        stage_test(writers_lose_no_update_and_followers_no_commit),
        stage_test(threads_share_the_index_across_their_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
