#include "stage.h"

static scn_live *watch(const char *selector, scn_live_options options) {
    scn_live *live;
    scn_error error;
    options.struct_size = sizeof options;
    if (scn_live_open(stage.db, selector, &options, &live, &error) != SCN_OK)
        fail_msg("%s: %s", selector, error.message);
    return live;
}

static scn_live_difference step(scn_live *live) {
    scn_txn *txn = reading();
    scn_live_difference difference;
    assert_ok(scn_live_step(live, txn, &difference));
    assert_int_equal(difference.revision, scn_txn_revision(txn));
    scn_txn_abort(txn);
    return difference;
}

/* Steps, and spells entered as +id, left as -id and changed as ~id. */
static const char *news(scn_live *live) {
    static char text[256];
    scn_live_difference difference = step(live);
    char *end = text + sprintf(text, "%s", difference.reset ? "reset " : "");
    assert_in_range(difference.entered_count + difference.left_count + difference.changed_count, 0,
                    16);
    for (size_t at = 0; at < difference.entered_count; at++)
        end += sprintf(end, "+%d ", (int)difference.entered[at]);
    for (size_t at = 0; at < difference.left_count; at++)
        end += sprintf(end, "-%d ", (int)difference.left[at]);
    for (size_t at = 0; at < difference.changed_count; at++)
        end += sprintf(end, "~%d ", (int)difference.changed[at]);
    return text;
}

static void entities_enter_change_and_leave(void **state) {
    scene_require_file();
    (void)state;
    commit("create /A #foe Health { hp: 5 }; create /B #foe Health { hp: 50 }");
    scn_live *live = watch("#foe[Health.hp < 10]", (scn_live_options){0});
    assert_status(scn_live_wait(live, 0, NULL), SCN_TIMEOUT);
    commit_elsewhere("set #foe Health.hp = 3");
    assert_ok(scn_live_wait(live, 0, NULL));
    assert_string_equal(news(live), "+2 ~1 ");
    assert_status(scn_live_wait(live, 0, NULL), SCN_TIMEOUT);
    commit("destroy /A; create /C #foe.boss Health");
    assert_string_equal(news(live), "+3 -1 ");
    commit("move /B to ~/");
    assert_string_equal(news(live), "-2 ");
    assert_string_equal(news(live), "");
    scn_live_close(live);
}

static void a_change_at_any_depth_counts(void **state) {
    (void)state;
    commit("enum Stage { active, done }; struct Quest { stage: Stage, foe: entity }\n"
           "component Log { quests: map<string, Quest> }; create /Wolf Health { hp: 9 }\n"
           "create /Hero Log { quests: { hunt: { foe: @1 } } }");
    scn_live *done = watch("[Log.quests[\"hunt\"].stage = \"done\"]", (scn_live_options){0});
    scn_live *won = watch("[0 in Log.quests[*].foe->Health.hp]", (scn_live_options){0});
    commit("set /Wolf Health.hp = 0");
    assert_string_equal(news(done), "");
    assert_string_equal(news(won), "+2 ");
    commit("set /Hero Log.quests[\"hunt\"].stage = \"done\"");
    assert_string_equal(news(done), "+2 ");
    commit("remove /Hero Log.quests[\"hunt\"]");
    assert_string_equal(news(done), "-2 ");
    assert_string_equal(news(won), "-2 ");
    scn_live_close(done);
    scn_live_close(won);
}

static void uses_follows_the_resources_between(void **state) {
    (void)state;
    commit(
        "create /Texture; create /Material #resource Target; create /Crate Target { entity: @2 }");
    scn_live *live = watch("/Crate[uses(/Texture)]", (scn_live_options){0});
    commit("set /Material Target.entity = /Texture");
    assert_string_equal(news(live), "+3 ");
    commit("remove /Material #resource");
    assert_string_equal(news(live), "-3 ");
    scn_live_close(live);
}

static void a_step_gives_the_net_difference(void **state) {
    (void)state;
    commit("create /A #foe");
    scn_live *live = watch("#foe", (scn_live_options){0});
    commit("create /B #foe; remove /A #foe");
    commit("destroy /B; add /A #foe");
    assert_string_equal(news(live), "~1 ");
    scn_live_close(live);
}

static void ancestors_and_references_count(void **state) {
    (void)state;
    commit("create /Level/Room/Lamp; create /Boss Health { hp: 50 }");
    commit("create /Hunter Target { entity: @4 }");
    scn_live *path = watch("/Level//Lamp", (scn_live_options){0});
    scn_live *hunt = watch("[Target.entity->Health.hp < 10]", (scn_live_options){0});
    commit("rename /Level to \"Old\"; set /Boss Health.hp = 1");
    assert_string_equal(news(path), "-3 ");
    assert_string_equal(news(hunt), "+5 ");
    commit("create /Level; move /Old/Room to /Level; destroy /Boss");
    assert_string_equal(news(path), "+3 ");
    assert_string_equal(news(hunt), "-5 ");
    scn_live_close(path);
    scn_live_close(hunt);
}

static void the_first_step_can_look_back_or_enter_all(void **state) {
    (void)state;
    uint64_t early = commit("create /A #foe; create /B #foe; create /C #foe");
    commit("rename /B to \"b\"; destroy /C; create /D #foe");
    scn_live *since = watch("#foe", (scn_live_options){.since = true, .revision = early});
    scn_live *all = watch("#foe", (scn_live_options){.enter_all = true});
    scn_live *future = watch("#foe", (scn_live_options){.since = true, .revision = 99});
    int64_t descriptor;
    assert_ok(scn_live_descriptor(since, &descriptor, NULL));
    assert_true(is_readable(descriptor, 60000));
    assert_ok(scn_live_wait(since, 0, NULL));
    assert_ok(scn_live_wait(all, 0, NULL));
    assert_string_equal(news(since), "~2 ~4 ");
    assert_string_equal(news(future), "reset ~1 ~2 ~4 ");
    commit("destroy /A");
    assert_string_equal(news(all), "+2 +4 ");
    assert_string_equal(news(since), "-1 ");
    scn_live_close(since);
    scn_live_close(all);
    scn_live_close(future);
}

static void an_origin_is_not_echoed(void **state) {
    (void)state;
    commit("create /A #foe");
    scn_live *live = watch("#foe", (scn_live_options){.skip_origin = "editor"});
    commit_as("editor", "create /B #foe; rename /A to \"a\"");
    commit_as("game", "create /C #foe");
    assert_string_equal(news(live), "+3 ");
    commit_as("game", "destroy /B");
    commit_as("editor", "destroy /C");
    assert_string_equal(news(live), "-2 ");
    scn_id first;
    size_t count;
    assert_ok(scn_live_matches(live, &first, 1, &count, NULL));
    assert_int_equal(count, 1);
    assert_int_equal(first, 1);
    scn_live_close(live);
}

static void a_reset_still_tells_who_entered_and_left(void **state) {
    (void)state;
    const char *copy = fresh_path("scndb");
    commit("create /A #foe; create /B #foe");
    assert_ok(scn_db_save(stage.db, copy, NULL, NULL, NULL));
    commit("destroy /A; create /C #foe");
    scn_live *live = watch("#foe", (scn_live_options){0});
    assert_ok(scn_db_restore(stage.db, copy, NULL, NULL, NULL));
    assert_string_equal(news(live), "reset +1 -3 ~2 ");
    scn_live_close(live);
}

static void parameters_and_a_current_entity_are_kept(void **state) {
    (void)state;
    commit("create /Room/A Health { hp: 9 }; create /B Health { hp: 9 }");
    scn_named_value limit = {"limit", {SCN_KIND_INT, 5}};
    scn_live *live =
        watch("./*[Health.hp < $limit]",
              (scn_live_options){.current = 1, .parameters = &limit, .parameter_count = 1});
    limit.value.integer = 0;
    commit("set [Health] Health.hp = 4");
    assert_string_equal(news(live), "+2 ");
    scn_live_close(live);
}

static void mistakes_are_refused_and_a_failed_step_loses_nothing(void **state) {
    (void)state;
    scn_live *live;
    scn_error error;
    assert_status(scn_live_open(stage.db, "[Health.hp <", NULL, &live, NULL), SCN_SYNTAX);
    assert_status(scn_live_open(stage.db, "[Health.hp < $n]", NULL, &live, NULL), SCN_INVALID);
    assert_status(scn_live_open(stage.db, "[Helth]", NULL, &live, &error), SCN_NOT_FOUND);
    assert_contains(error.message, "Health");
    assert_null(live);

    live = watch("[Health.max > 0]", (scn_live_options){0});
    scn_live_difference difference;
    scn_txn *txn = writing(NULL);
    assert_status(scn_live_step(live, txn, &difference), SCN_MISUSE);
    execute(txn, "create /A Health; alter Health drop max");
    finish(txn);
    txn = reading();
    assert_status(scn_live_step(live, txn, &difference), SCN_NOT_FOUND);
    scn_txn_abort(txn);
    commit("alter Health add max: i32 = 7");
    assert_string_equal(news(live), "+1 ");
    scn_live_close(live);
}

/* ---- Against running the selector afresh ---- */

enum { MOST_IDS = 1 << 16 };

typedef struct mirror {
    const char *selector;
    scn_live *live;
    bool member[MOST_IDS]; /* kept up from the differences alone */
    size_t members, turns;
} mirror;

static void mark_touched(scn_txn *txn, uint64_t after, bool *touched) {
    while (after < scn_txn_revision(txn)) {
        scn_commit logged;
        assert_ok(scn_log_read(txn, ++after, &logged));
        for (size_t at = 0; at < logged.change_count; at++)
            memset(touched + logged.changes[at].first, true, logged.changes[at].count);
    }
}

static void turn(mirror *copy, const scn_id *ids, size_t count, bool member) {
    for (size_t at = 0; at < count; at++) {
        assert_true(ids[at] < MOST_IDS && copy->member[ids[at]] != member);
        copy->member[ids[at]] = member;
    }
    copy->members += member ? count : -count;
    copy->turns += count;
}

static void compare(mirror *copy, scn_txn *txn, const bool *touched) {
    scn_live_difference difference;
    assert_ok(scn_live_step(copy->live, txn, &difference));
    assert_false(difference.reset);
    size_t count, changed = 0;
    scn_id *expected = matches_of(txn, copy->selector, &count);
    for (size_t at = 0; at < count; at++) {
        if (!copy->member[expected[at]] || !touched[expected[at]]) continue;
        assert_true(changed < difference.changed_count);
        assert_int_equal(difference.changed[changed++], expected[at]);
    }
    assert_int_equal(changed, difference.changed_count);
    turn(copy, difference.entered, difference.entered_count, true);
    turn(copy, difference.left, difference.left_count, false);
    bool same = copy->members == count;
    for (size_t at = 0; at < count; at++) same &= copy->member[expected[at]];
    if (!same) fail_msg("%s is wrong at revision %d", copy->selector, (int)difference.revision);
    free(expected);
}

static void random_changes_agree_with_running_the_selector(void **state) {
    (void)state;
    static const char *const selectors[] = {"#x",
                                            "#=x",
                                            "[#x and not #z]",
                                            "[Health.hp < 10]",
                                            "/*",
                                            "/a/*",
                                            "/*/b//*",
                                            "/*//c[Health]",
                                            "~//*",
                                            "//a/..",
                                            "//*[#z]/*",
                                            "//*[Health.hp < 10]//*[#x]",
                                            "(#x union #z) except /a//*",
                                            "//b//* intersect [Transform]",
                                            "[name() like 'a*' or static()]",
                                            WITH_UNICODE ? "[name() ilike 'B*']"
                                                         : "[name() like 'b*']",
                                            "[not enabled()]",
                                            "[depth() = 2]",
                                            "[index() = 1]",
                                            "[len(tags()) = 2]",
                                            "[locator() like '*b/*']",
                                            "[parent()->Health.hp > 5]",
                                            "[has(./a)]",
                                            "[count(.//*) > 2]",
                                            "[has(../*[#z])]",
                                            "[Target.entity->Health.hp < 10]",
                                            "[Target and not alive(Target.entity)]",
                                            "[world().y > 0]",
                                            "[distance(/*[index() = 0]) < 9]",
                                            "(/* union ~/*)/b",
                                            "~/*//*[#x] union /*/*/*",
                                            "[distance([0, 0, 0]) < 9]",
                                            "[inside([-5, -20, -20], [5, 20, 20])]"};
    uint64_t seed = setting("SCENEDB_SEED", 6), rounds = setting("SCENEDB_ROUNDS", 150);
    mirror *copies = calloc(COUNT_OF(selectors), sizeof *copies);
    static bool touched[MOST_IDS];
    for (size_t at = 0; at < COUNT_OF(selectors); at++) {
        copies[at].selector = selectors[at];
        copies[at].live = watch(selectors[at], (scn_live_options){0});
    }
    for (uint64_t revision = 1, round = 0; round < rounds; round++) {
        for (uint64_t commits = 1 + random_below(&seed, 2); commits; commits--)
            change_and_commit(NULL, 1 + (unsigned)random_below(&seed, round % 8 ? 2 : 30), &seed);
        scn_txn *txn = reading();
        memset(touched, false, sizeof touched);
        mark_touched(txn, revision, touched);
        for (size_t at = 0; at < COUNT_OF(selectors); at++) compare(&copies[at], txn, touched);
        revision = scn_txn_revision(txn);
        scn_txn_abort(txn);
    }
    for (size_t at = 0; at < COUNT_OF(selectors); at++) {
        if (!copies[at].turns) fail_msg("%s never matched", selectors[at]);
        scn_live_close(copies[at].live);
    }
    free(copies);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(entities_enter_change_and_leave),
        stage_test(a_change_at_any_depth_counts),
        stage_test(uses_follows_the_resources_between),
        stage_test(a_step_gives_the_net_difference),
        stage_test(ancestors_and_references_count),
        stage_test(the_first_step_can_look_back_or_enter_all),
        stage_test(an_origin_is_not_echoed),
        stage_test(a_reset_still_tells_who_entered_and_left),
        stage_test(parameters_and_a_current_entity_are_kept),
        stage_test(mistakes_are_refused_and_a_failed_step_loses_nothing),
        stage_test(random_changes_agree_with_running_the_selector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
