/* Processes that are stopped, as in a debugger, or that cannot be told apart. */
#include "tests/file/games.h"

#include "storage/lmdb/sharing.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHORT_MS = 20, HUNG_SECONDS = 4 };

static void stop(peer child) {
    assert_int_equal(kill(child.id, SIGSTOP), 0);
    assert_int_equal(waitpid(child.id, NULL, WUNTRACED), child.id);
}

static void child_reads_for_ever(peer parent, const void *path) {
    scn_db *db = game_open(path, 0);
    peer_send(parent, 0);
    for (;;) scn_txn_abort(scene_read(db));
}

static void a_stopped_reader_holds_up_nobody(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 1);
    const char *path = game_file(1);
    scn_db *db = game_open(path, SCN_NO_WAIT);
    peer reader = child_start(child_reads_for_ever, path);
    peer_receive(reader);
    for (uint64_t round = setting("SCENEDB_ROUNDS", 500); round > 0; round--) {
        sdb_sleep_ns(random_below(&seed, SDB_MILLISECOND / 5));
        stop(reader);
        alarm(HUNG_SECONDS);
        scn_txn_abort(scene_write(db));
        scn_txn_abort(scene_read(db));
        alarm(0);
        kill(reader.id, SIGCONT);
    }
    child_kill(reader);
    scn_db_close(db);
}

static void child_opens_for_ever(peer parent, const void *path) {
    peer_send(parent, 0);
    for (;;) scn_db_close(game_open(path, SCN_WAIT_FOREVER));
}

static void a_process_stopped_in_open_or_close_costs_only_the_timeout(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 1);
    const char *path = game_file(1);
    peer other = child_start(child_opens_for_ever, path);
    peer_receive(other);
    for (unsigned refusals = 0; refusals < 3;) {
        sdb_sleep_ns(random_below(&seed, SDB_MILLISECOND));
        stop(other);
        alarm(HUNG_SECONDS);
        scn_db *db;
        scn_db_options options = {.struct_size = sizeof options, .timeout_ms = SHORT_MS};
        scn_status status = scn_db_open(path, &options, &db, &refusal);
        if (status == SCN_OK) status = game_add(db, 1);
        if (status != SCN_OK) {
            assert_status(status, SCN_BUSY);
            assert_contains(refusal.message, "another process has stopped");
            refusals++;
        }
        scn_db_close(db);
        alarm(0);
        kill(other.id, SIGCONT);
    }
    child_kill(other);
}

static void a_stuck_table_of_readers_spares_those_who_have_slots(void **state) {
    (void)state;
    const char *path = game_file(1);
    scn_db *db = game_open(path, SHORT_MS);
    sdb_handle *signals;
    assert_ok(sdb_handle_open(beside(path, "-shm"), SDB_ACCESS_WRITE, &signals, NULL));
    assert_true(sdb_handle_lock(signals, SDB_READER_TABLE, SDB_EXCLUSIVE));
    assert_ok(game_add(db, 1));
    scn_txn *txns[5];
    for (size_t i = 0; i < 4; i++) txns[i] = scene_read(db);
    assert_status(scn_txn_begin_read(db, &txns[4], &refusal), SCN_BUSY);
    assert_contains(refusal.message, "table of readers");
    sdb_handle_close(signals);
    txns[4] = scene_read(db);
    for (size_t i = 0; i < COUNT_OF(txns); i++) scn_txn_abort(txns[i]);
    scn_db_close(db);
}

static void a_waiter_who_does_not_take_its_turn_is_overtaken(void **state) {
    (void)state;
    const char *path = game_file(1);
    scn_db *db = game_open(path, 60000);
    sdb_handle *waiter;
    assert_ok(sdb_handle_open(path, SDB_ACCESS_WRITE, &waiter, NULL));
    assert_true(
        sdb_handle_lock(waiter, (sdb_byte_range){SDB_WRITER_QUEUE.start, 1}, SDB_EXCLUSIVE));
    assert_ok(game_add(db, 1));
    sdb_handle_close(waiter);
    scn_db_close(db);
}

/* The grandchild is process 1 of a namespace of its own. */
static void child_opens_in_a_container(peer parent, const void *path) {
    if (unshare(CLONE_NEWPID) != 0) child_skip("this user may not make a namespace");
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    scn_db *db;
    scn_status status = scn_db_open(path, NULL, &db, &refusal);
    peer_send(parent, status);
    peer_send(parent, status == SCN_OK || strstr(refusal.message, "also has the id 1,"));
    peer_receive(parent);
    if (db) peer_send(parent, game_add(db, 1));
}

static void two_processes_with_one_id_are_told_why(void **state) {
    (void)state;
    const char *path = game_file(1);
    peer first = child_start(child_opens_in_a_container, path);
    uint64_t status = 0;
    if (!peer_try_receive(first, &status)) child_finish(first);
    assert_ok((scn_status)status);
    peer_receive(first);
    peer second = child_start(child_opens_in_a_container, path);
    assert_status((scn_status)peer_receive(second), SCN_BUSY);
    assert_true(peer_receive(second));
    peer_send(second, 0);
    child_finish(second);
    peer_send(first, 0);
    assert_ok((scn_status)peer_receive(first));
    child_finish(first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stopped_reader_holds_up_nobody),
        cmocka_unit_test(a_process_stopped_in_open_or_close_costs_only_the_timeout),
        cmocka_unit_test(a_stuck_table_of_readers_spares_those_who_have_slots),
        cmocka_unit_test(a_waiter_who_does_not_take_its_turn_is_overtaken),
        cmocka_unit_test(two_processes_with_one_id_are_told_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
