/* Several processes on one file. */
#include "stage.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

static int64_t now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static size_t count_of(const char *selector) {
    size_t count;
    scn_txn *txn = reading();
    free(matches_of(txn, selector, &count));
    scn_txn_abort(txn);
    return count;
}

static void knock(void *context) {
    (void)context;
    scn_txn *txn;
    scn_write_options options = {sizeof options, SCN_NO_WAIT};
    assert_status(scn_txn_begin_write(stage.db, &options, &txn, NULL), SCN_BUSY);
    options.timeout_ms = 100;
    int64_t start = now_ms();
    assert_status(scn_txn_begin_write(stage.db, &options, &txn, NULL), SCN_BUSY);
    assert_true(now_ms() - start >= 100);
    assert_int_equal(count_of("//*"), 1);
}

static void a_writer_times_out_and_a_reader_does_not_wait(void **state) {
    (void)state;
    commit("create /Committed");
    scn_txn *txn = writing(NULL);
    execute(txn, "create /Pending");
    child_finish(spawn(knock, NULL));
    finish(txn);
}

static bool give_up_at_third(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return ++*(int *)context < 3;
}

static void *wait_and_cancel(void *reports) {
    scn_txn *txn;
    scn_progress waiting = {give_up_at_third, reports};
    scn_write_options options = {sizeof options, SCN_WAIT_FOREVER, .waiting = &waiting};
    return scn_txn_begin_write(stage.db, &options, &txn, NULL) == SCN_CANCELLED ? reports : NULL;
}

static void cancel_in_child(void *context) {
    (void)context;
    assert_non_null(wait_and_cancel(&(int){0}));
}

static void a_cancelled_writer_leaves_the_queue(void **state) {
    (void)state;
    scn_txn *txn = writing(NULL);
    child_finish(spawn(cancel_in_child, NULL));
    pthread_t thread;
    int reports = 0;
    void *cancelled;
    assert_int_equal(pthread_create(&thread, NULL, wait_and_cancel, &reports), 0);
    pthread_join(thread, &cancelled);
    assert_non_null(cancelled);
    assert_int_equal(reports, 3);
    finish(txn);
    commit("create /After");
    assert_int_equal(count_of("/After"), 1);
}

static void add_child(void *context) {
    (void)context;
    commit("create /Next; move /Next to /First");
}

static void writers_queue_behind_an_open_transaction(void **state) {
    (void)state;
    scn_txn *txn = writing(NULL);
    execute(txn, "create /First");
    peer writers[3];
    for (size_t at = 0; at < COUNT_OF(writers); at++) writers[at] = spawn(add_child, NULL);
    usleep(100000);
    finish(txn);
    for (size_t at = 0; at < COUNT_OF(writers); at++) child_finish(writers[at]);
    assert_int_equal(count_of("/First/Next"), COUNT_OF(writers));
}

static void a_write_can_insist_on_a_revision(void **state) {
    (void)state;
    scn_txn *txn;
    scn_write_options options = {sizeof options, .expect_revision = true,
                                 .expected_revision = commit("create /A")};
    commit_elsewhere("create /B");
    assert_status(scn_txn_begin_write(stage.db, &options, &txn, NULL), SCN_CONFLICT);
    commit_elsewhere("create /C"); /* the refusal kept no lock */
    options.expected_revision += 2;
    assert_ok(scn_txn_begin_write(stage.db, &options, &txn, NULL));
    scn_txn_abort(txn);
}

enum { PAIR_APART = 2000 };

/* The two values lie in different records, and each commit sets both to its revision. */
static void assert_whole(scn_txn *txn) {
    health pair[2];
    assert_ok(scn_component_get(txn, stage.health, (scn_id[]){1, PAIR_APART}, 2, pair, NULL));
    assert_int_equal(pair[0].hp, scn_txn_revision(txn));
    assert_int_equal(pair[1].hp, scn_txn_revision(txn));
}

static uint64_t commit_pair(scn_txn *txn) {
    int32_t next = (int32_t)scn_txn_revision(txn) + 1;
    assert_ok(scn_component_set(txn, stage.health, (scn_id[]){1, PAIR_APART}, 2,
                                (health[]){{next}, {next}}));
    return finish(txn);
}

enum { SAVES = 1000 };

static void commit_and_save(void *path) {
    for (int round = 0; round < SAVES; round++) {
        commit_pair(writing(NULL));
        assert_ok(scn_db_save(stage.db, path, NULL, NULL, NULL));
    }
}

static void a_viewer_sees_whole_revisions_while_a_writer_commits_and_saves(void **state) {
    (void)state;
    const char *path = fresh_path("scndb");
    scn_txn *txn = writing(NULL);
    create_many(txn, PAIR_APART, 0);
    uint64_t first = commit_pair(txn);
    scn_subscription *subscription;
    assert_ok(scn_subscription_open(stage.db, NULL, &subscription, NULL));
    peer writer = spawn(commit_and_save, (void *)path);
    for (uint64_t revision = first + 1; revision <= first + SAVES; revision++) {
        scn_commit heard;
        assert_ok(scn_subscription_next(subscription, 60000, &heard, NULL));
        assert_int_equal(heard.revision, revision);
        assert_whole(txn = reading());
        scn_txn_abort(txn);
    }
    child_finish(writer);
    scn_subscription_close(subscription);
    assert_ok(scn_peek(path, NULL, &txn, NULL));
    assert_int_equal(scn_txn_revision(txn), first + SAVES);
    assert_whole(txn);
    scn_txn_abort(txn);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(a_writer_times_out_and_a_reader_does_not_wait),
        stage_test(writers_queue_behind_an_open_transaction),
        stage_test(a_cancelled_writer_leaves_the_queue),
        stage_test(a_write_can_insist_on_a_revision),
        stage_test(a_viewer_sees_whole_revisions_while_a_writer_commits_and_saves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
