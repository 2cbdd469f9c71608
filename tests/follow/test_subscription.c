#include "stage.h"

#include "tests/support/scene.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static scn_subscription *subscribe(scn_subscription_options options) {
    scn_subscription *subscription;
    options.struct_size = sizeof options;
    assert_ok(scn_subscription_open(stage.db, &options, &subscription, NULL));
    return subscription;
}

static scn_commit next(scn_subscription *subscription) {
    scn_commit heard;
    assert_ok(scn_subscription_next(subscription, 60000, &heard, NULL));
    return heard;
}

static void assert_quiet(scn_subscription *subscription) {
    scn_commit heard;
    assert_status(scn_subscription_next(subscription, 0, &heard, NULL), SCN_TIMEOUT);
}

static const char *spell(const scn_commit *heard) {
    static char text[1024];
    char *end = text;
    *end = '\0';
    assert_in_range(heard->change_count, 0, 16);
    for (const scn_change *change = heard->changes; change < heard->changes + heard->change_count;
         change++) {
        end += sprintf(end, "%s%s%.20s", scn_change_kind_name(change->kind),
                       *change->name ? ":" : "", change->name);
        if (change->count) end += sprintf(end, " %d+%d", (int)change->first, (int)change->count);
        end += sprintf(end, "; ");
    }
    return text;
}

static void each_kind_of_change_is_listed_as_ranges(void **state) {
    (void)state;
    static const char *const script[][2] = {
        {"create /A/B/C; create /D", "created 1+4; "},
        {"add /A//* #foe Health", "tag:foe 2+2; component:Health 2+2; "},
        {"add /A #foe; add /D #foe", "tag:foe 1+1; tag:foe 4+1; "},
        {"rename /D to \"E\"", "renamed 4+1; "},
        {"move /E to /A", "moved 4+1; "},
        {"move /A/E to /A at 0", "reordered 4+1; "},
        {"move /A/B to ~/", "moved 2+1; shelved 2+2; "},
        {"disable /A; static /A/E", "enabled 1+1; static 4+1; "},
        {"link /A/E to /A", "group 1+1; "},
        {"alter Health add armor: f32 = 0", "schema:Health; "},
        {"meta level = 3", "meta; "},
        {"destroy ~/B/C", "destroyed 3+1; shelved 3+1; tag:foe 3+1; component:Health 3+1; "}};
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    for (size_t at = 0; at < COUNT_OF(script); at++) commit(script[at][0]);
    scn_txn *txn = reading();
    for (size_t at = 0; at < COUNT_OF(script); at++) {
        scn_commit heard = next(subscription), logged;
        assert_int_equal(heard.revision, at + 2);
        assert_string_equal(spell(&heard), script[at][1]);
        assert_ok(scn_log_read(txn, heard.revision, &logged));
        assert_string_equal(spell(&logged), script[at][1]);
        assert_int_equal(logged.token, heard.token);
    }
    assert_quiet(subscription);
    scn_commit missing;
    assert_status(scn_log_read(txn, 0, &missing), SCN_NOT_FOUND);
    assert_status(scn_log_read(txn, scn_txn_revision(txn) + 1, &missing), SCN_NOT_FOUND);
    scn_txn_abort(txn);
    scn_subscription_close(subscription);
}

static void a_commit_carries_its_origin_label_and_time(void **state) {
    (void)state;
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    scn_txn *txn;
    scn_write_options options = {sizeof options, .origin = "editor", .label = "Add a door"};
    assert_ok(scn_txn_begin_write(stage.db, &options, &txn, NULL));
    execute(txn, "create /Door");
    int64_t before = time(NULL);
    finish(txn);
    scn_commit heard = next(subscription);
    assert_string_equal(heard.origin, "editor");
    assert_string_equal(heard.label, "Add a door");
    assert_in_range(heard.time_ms / 1000, before, time(NULL) + 1);
    assert_false(heard.reset);
    scn_subscription_close(subscription);
}

static void work_that_is_rolled_back_or_empty_is_not_heard(void **state) {
    (void)state;
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    scn_txn *txn = writing(NULL);
    execute(txn, "create /Ghost");
    scn_txn_abort(txn);
    finish(writing(NULL));
    assert_quiet(subscription);
    scn_subscription_close(subscription);
}

static void play(void *context) {
    (void)context;
    commit_as("game", "create /Goblin");
}

static void an_editor_hears_the_game_and_not_itself(void **state) {
    scene_require_file();
    (void)state;
    scn_subscription *editor = subscribe((scn_subscription_options){.skip_origin = "editor"});
    commit_as("editor", "create /Wall");
    assert_quiet(editor);
    commit_as("editor", "create /Door");
    child_finish(spawn(play, NULL));
    uint64_t last = commit_as("editor", "create /Lamp");
    scn_commit heard = next(editor);
    assert_string_equal(heard.origin, "game");
    assert_int_equal(heard.changes[0].first, id_at("/Goblin"));
    assert_quiet(editor);
    assert_int_equal(scn_subscription_revision(editor), last);
    scn_subscription_close(editor);
}

static void a_subscription_starts_after_a_revision(void **state) {
    (void)state;
    uint64_t first = commit("create /A");
    commit("create /B");
    scn_subscription *later =
        subscribe((scn_subscription_options){.since = true, .revision = first});
    assert_int_equal(next(later).revision, first + 1);
    assert_quiet(later);
    scn_subscription *all = subscribe((scn_subscription_options){.since = true});
    scn_commit heard = next(all);
    assert_int_equal(heard.revision, 1);
    assert_false(heard.reset);
    scn_subscription_close(later);
    scn_subscription_close(all);
}

static void assert_starts_again(scn_subscription *subscription) {
    scn_commit heard = next(subscription);
    assert_true(heard.reset);
    assert_int_equal(heard.change_count, 0);
    assert_quiet(subscription);
    assert_int_equal(commit("create /After"), heard.revision + 1);
    assert_false(next(subscription).reset);
    scn_subscription_close(subscription);
}

static void a_trimmed_place_gives_a_reset(void **state) {
    (void)state;
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    overflow_log();
    assert_starts_again(subscription);
    assert_starts_again(subscribe((scn_subscription_options){.since = true, .revision = 1}));
}

static void a_restore_gives_a_reset(void **state) {
    (void)state;
    const char *copy = fresh_path("scndb");
    assert_ok(scn_db_save(stage.db, copy, NULL, NULL, NULL));
    commit("create /Lost");
    scn_subscription *subscription = subscribe((scn_subscription_options){.skip_origin = "me"});
    scn_txn *txn = writing("me");
    assert_ok(scn_txn_restore(txn, copy));
    finish(txn);
    assert_starts_again(subscription);
}

static void a_restore_forgets_the_commits_of_the_lost_schema(void **state) {
    (void)state;
    const char *copy = fresh_path("scndb");
    assert_ok(scn_db_save(stage.db, copy, NULL, NULL, NULL));
    scn_subscription *behind = subscribe((scn_subscription_options){0});
    uint64_t lost = commit("component Lost { a: i32 }; create /A Lost #lost");
    scn_commit logged;
    scn_txn *txn = writing(NULL);
    assert_ok(scn_txn_restore(txn, copy));
    assert_status(scn_log_read(txn, lost, &logged), SCN_NOT_FOUND);
    finish(txn);
    txn = reading();
    assert_status(scn_log_read(txn, lost, &logged), SCN_NOT_FOUND);
    assert_ok(scn_log_read(txn, lost + 1, &logged));
    assert_true(logged.reset);
    scn_txn_abort(txn);
    assert_starts_again(behind);
}

static void a_place_in_another_history_gives_a_reset(void **state) {
    (void)state;
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    commit("create /A");
    scn_commit heard = next(subscription);
    scn_subscription_close(subscription);
    scn_subscription_options resume = {.since = true, heard.revision, heard.token};
    subscription = subscribe(resume);
    assert_quiet(subscription);
    scn_subscription_close(subscription);

    resume.token ^= 2;
    assert_starts_again(subscribe(resume));
    assert_starts_again(subscribe(resume));
    assert_starts_again(subscribe((scn_subscription_options){.since = true, .revision = 99}));
}

static void commit_after_a_while(void *context) {
    (void)context;
    usleep(50000);
    commit("create /Late");
}

static void a_wait_ends_at_the_commit_of_another_process(void **state) {
    scene_require_file();
    (void)state;
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    peer writer = spawn(commit_after_a_while, NULL);
    scn_commit heard;
    assert_ok(scn_subscription_next(subscription, SCN_WAIT_FOREVER, &heard, NULL));
    assert_string_equal(spell(&heard), "created 1+1; ");
    child_finish(writer);
    scn_subscription_close(subscription);
}

static long sleeps_so_far(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

static void an_idle_wait_is_one_sleep(void **state) {
    (void)state;
    if (!HAS_FUTEX) skip();
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    scn_commit heard;
    scn_error error;
    long before = sleeps_so_far();
    assert_status(scn_subscription_next(subscription, 300, &heard, &error), SCN_TIMEOUT);
    assert_in_range(sleeps_so_far() - before, 1, 4);
    assert_contains(error.message, "nothing was committed");
    scn_subscription_close(subscription);
}

static void the_descriptor_is_readable_while_commits_wait(void **state) {
    scene_require_file();
    (void)state;
    scn_subscription *subscription = subscribe((scn_subscription_options){0});
    int64_t descriptor;
    assert_ok(scn_subscription_descriptor(subscription, &descriptor, NULL));
    assert_false(is_readable(descriptor, 0));
    commit_elsewhere("create /A");
    commit("create /B");
    for (int heard = 0; heard < 2; heard++) {
        assert_true(is_readable(descriptor, 60000));
        next(subscription);
    }
    /* A wake-up for a commit that was already read may still be on its way. */
    for (int tries = 0; is_readable(descriptor, 20); tries++) {
        assert_true(tries < 3);
        assert_quiet(subscription);
    }
    scn_subscription_close(subscription);
}

static off_t size_after_commits(void) {
    for (int round = 0; round < 100; round++) commit("set /A Health.hp = Health.hp + 1");
    struct stat file;
    assert_int_equal(stat(stage.path, &file), 0);
    return file.st_size;
}

static void idle_followers_pin_no_pages(void **state) {
    (void)state;
    scene_require_file();
    commit("create /A Health");
    scn_subscription *subscription = subscribe((scn_subscription_options){.since = true});
    scn_live *live;
    scn_runtime *runtime;
    assert_ok(scn_live_open(stage.db, "[Health]", NULL, &live, NULL));
    assert_ok(scn_runtime_create(stage.db, &runtime, NULL));
    assert_ok(scn_runtime_update(runtime, NULL));
    next(subscription);
    off_t settled = size_after_commits(), idle = size_after_commits();
    scn_txn *pin = reading();
    off_t pinned = size_after_commits();
    scn_txn_abort(pin);
    assert_true(10 * (idle - settled) < pinned - idle);
    scn_runtime_destroy(runtime);
    scn_live_close(live);
    scn_subscription_close(subscription);
}

static void use_inherited(void *subscription) {
    scn_commit heard;
    assert_status(scn_subscription_next(subscription, 0, &heard, NULL), SCN_MISUSE);
    scn_subscription_close(subscription);
}

static void a_subscription_outlives_its_handle_and_survives_a_fork(void **state) {
    scene_require_file();
    (void)state;
    if (!CAN_FORK) skip();
    scn_db *other = open_again();
    scn_subscription *subscription;
    assert_ok(scn_subscription_open(other, NULL, &subscription, NULL));
    scn_db_close(other);
    child_finish(spawn(use_inherited, subscription));
    uint64_t revision = commit("create /A");
    assert_int_equal(next(subscription).revision, revision);
    assert_status(scn_subscription_next(subscription, 0, NULL, NULL), SCN_MISUSE);
    scn_subscription_close(subscription);
    assert_status(scn_subscription_open(NULL, NULL, &subscription, NULL), SCN_MISUSE);
    assert_null(subscription);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(each_kind_of_change_is_listed_as_ranges),
        stage_test(a_commit_carries_its_origin_label_and_time),
        stage_test(work_that_is_rolled_back_or_empty_is_not_heard),
        stage_test(an_editor_hears_the_game_and_not_itself),
        stage_test(a_subscription_starts_after_a_revision),
        stage_test(a_trimmed_place_gives_a_reset),
        stage_test(a_restore_gives_a_reset),
        stage_test(a_restore_forgets_the_commits_of_the_lost_schema),
        stage_test(a_place_in_another_history_gives_a_reset),
        stage_test(a_wait_ends_at_the_commit_of_another_process),
        stage_test(an_idle_wait_is_one_sleep),
        stage_test(the_descriptor_is_readable_while_commits_wait),
        stage_test(idle_followers_pin_no_pages),
        stage_test(a_subscription_outlives_its_handle_and_survives_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
