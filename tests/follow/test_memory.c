/* Fails the first allocation of a call, then the second, and so on. Each time, trying again must
 * give the right answer. */
#include "space.h"

#include "tests/support/starve.h"

static bool fired;

/* True if the call failed. */
static bool disarm(scn_status status) {
    fired = starve_disarm();
    if (status != SCN_OK) assert_status(status, fired ? SCN_NO_MEMORY : SCN_OK);
    return status != SCN_OK;
}

#define FOR_EACH_NTH() for (unsigned nth = (fired = true); fired; nth++)

static const char *const BEFORE = "destroy tree //*; create /A #x Health Transform { scale: 2 };"
                                  "create /A/B #x Health; create /C Health; create /A/D #x";
static const char *const AFTER = "move /C to /A/B; set /A Health.hp = 1, Transform.scale = 3;"
                                 "remove /A/B Health; destroy /A/D; create /A/B/C/E #x Health";

static void a_subscription_gives_the_commit_later(void **state) {
    (void)state;
    uint64_t revision = commit(BEFORE);
    scn_subscription_options options = {sizeof options, true, revision - 1, .skip_origin = "me"};
    FOR_EACH_NTH() {
        scn_subscription *subscription;
        scn_commit heard;
        starve_arm(nth);
        scn_status status = scn_subscription_open(stage.db, &options, &subscription, NULL);
        if (status == SCN_OK) status = scn_subscription_next(subscription, 0, &heard, NULL);
        if (disarm(status) && subscription)
            assert_ok(scn_subscription_next(subscription, 0, &heard, NULL));
        if (subscription) assert_true(heard.revision == revision && heard.change_count == 5);
        scn_subscription_close(subscription);
    }
}

static void a_live_query_keeps_its_difference(void **state) {
    (void)state;
    FOR_EACH_NTH() {
        scn_live *live;
        scn_live_difference news;
        commit(BEFORE);
        assert_ok(scn_live_open(stage.db, "/A//*[#x]", NULL, &live, NULL));
        commit(AFTER);
        scn_txn *txn = reading(), *again = reading();
        starve_arm(nth);
        if (disarm(scn_live_step(live, txn, &news))) assert_ok(scn_live_step(live, again, &news));
        assert_true(news.entered_count == 1 && news.left_count == 1 && news.changed_count == 1);
        scn_txn_abort(txn);
        scn_txn_abort(again);
        scn_live_close(live);
    }
}

static void world_space_is_never_stale(void **state) {
    (void)state;
    uint64_t seed = 6;
    scn_world *world = world_on(1);
    FOR_EACH_NTH() {
        for (int half = 0; half < 2; half++) {
            commit(half ? AFTER : BEFORE);
            size_t count;
            scn_txn *txn = reading();
            starve_arm(half ? nth : 0);
            scn_status status = scn_world_update(world, txn);
            if (status == SCN_OK)
                status = scn_entity_find_near(txn, &(scn_vec3){0}, 1, NULL, 0, &count);
            if (!disarm(status)) assert_int_equal(count, 4);
            scn_txn_abort(txn);
            assert_world_follows(world, txn = reading());
            assert_searches_agree(txn, &seed);
            scn_txn_abort(txn);
        }
    }
    scn_world_destroy(world);
}

/* Each hook adds its own power of ten. */
#define COUNT_CALLS(name, amount)                                                                  \
    static void name(void *sum, const scn_hook_call *call) { (void)call, *(int *)sum += (amount); }
COUNT_CALLS(added, 10000)
COUNT_CALLS(begun, 1000)
COUNT_CALLS(changed, 100)
COUNT_CALLS(ended, 10)
COUNT_CALLS(removing, 1)

static void every_hook_still_fires_once(void **state) {
    (void)state;
    FOR_EACH_NTH() {
        int sum = 0;
        scn_runtime *runtime;
        scn_hooks hooks = {sizeof hooks, &sum, added, begun, changed, ended, removing};
        commit(BEFORE);
        assert_ok(scn_runtime_create(stage.db, &runtime, NULL));
        assert_ok(scn_runtime_register(runtime, stage.health, &hooks, NULL));
        assert_ok(scn_runtime_start_simulation(runtime, NULL));
        commit(AFTER);
        starve_arm(nth);
        if (disarm(scn_runtime_update(runtime, NULL))) assert_ok(scn_runtime_update(runtime, NULL));
        assert_int_equal(sum, 44111);
        scn_runtime_destroy(runtime);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(a_subscription_gives_the_commit_later),
        stage_test(a_live_query_keeps_its_difference),
        stage_test(world_space_is_never_stale),
        stage_test(every_hook_still_fires_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
