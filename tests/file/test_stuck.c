/* Threads that leave a write behind, and snapshots that are forgotten. */
#include "tests/file/games.h"

#include "storage/platform/platform.h"

#include <inttypes.h>

typedef struct job {
    scn_db *db;
    unsigned mebibytes;
    scn_txn *txn;
    scn_status status;
} job;

static void write_much(void *context) {
    job *work = context;
    work->status = scn_txn_begin_write(work->db, NULL, &work->txn, NULL);
    if (work->status == SCN_OK) work->status = game_add_ballast(work->txn, work->mebibytes);
}

static void abort_write(void *context) {
    job *work = context;
    work->status = scn_txn_abort(work->txn);
}

static void on_another_thread(void (*run)(void *context), job *work) {
    sdb_thread *thread;
    assert_ok(sdb_thread_start(run, work, &thread, NULL));
    sdb_thread_join(thread);
    assert_ok(work->status);
}

static void child_writes_at_once(peer parent, const void *path) {
    (void)parent;
    scn_db *db = game_open(path, SCN_NO_WAIT);
    assert_ok(game_add(db, 1));
    scn_db_close(db);
}

static void assert_anyone_can_write(scn_db *db, const char *path) {
    assert_ok(game_add(db, 1));
    child_finish(child_start(child_writes_at_once, path));
    assert_int_equal(game_entities(db), 2);
}

static void any_thread_can_abort_a_write_of_any_size(void **state) {
    (void)state;
    for (unsigned mebibytes = 1; mebibytes <= 40; mebibytes += 39) {
        const char *path = game_file(0);
        job work = {game_open(path, SCN_NO_WAIT), mebibytes};
        write_much(&work);
        assert_ok(work.status);
        on_another_thread(abort_write, &work);
        assert_anyone_can_write(work.db, path);
        scn_db_close(work.db);
        assert_in_range(size_of(path), 0, 1 << 20);
    }
}

static void a_write_ends_with_its_thread(void **state) {
    (void)state;
    for (unsigned mebibytes = 1; mebibytes <= 40; mebibytes += 39) {
        const char *path = game_file(0);
        job work = {game_open(path, SCN_NO_WAIT), mebibytes};
        on_another_thread(write_much, &work);
        assert_anyone_can_write(work.db, path);
        assert_status(scn_txn_commit(work.txn, NULL, NULL), SCN_MISUSE);
        assert_ok(scn_txn_abort(work.txn));
        scn_db_close(work.db);
    }
}

typedef struct warnings {
    unsigned count;
    char last[sizeof refusal.message];
} warnings;

static void collect(void *context, const char *message) {
    warnings *heard = context;
    if (!strstr(message, "snapshot")) return;
    heard->count++;
    snprintf(heard->last, sizeof heard->last, "%s", message);
}

static scn_stats stats_of(scn_db *db) {
    scn_stats stats = {.struct_size = sizeof stats};
    scn_txn *txn = scene_read(db);
    assert_ok(scn_txn_stats(txn, &stats));
    scn_txn_abort(txn);
    return stats;
}

static void child_forgets_a_snapshot(peer parent, const void *path) {
    scene_read(game_open(path, 0));
    peer_send(parent, sdb_process_id());
    peer_receive(parent);
}

static void a_forgotten_snapshot_is_named(void **state) {
    (void)state;
    const char *path = game_file(3);
    warnings heard = {0};
    scn_db_options options = {
        .struct_size = sizeof options, .relaxed = true, .warn = collect, .warn_context = &heard};
    scn_db *db;
    assert_ok(scn_db_open(path, &options, &db, NULL));
    assert_int_equal(stats_of(db).oldest_reader_process, 0);
    peer child = child_start(child_forgets_a_snapshot, path);
    uint64_t id = peer_receive(child);
    for (unsigned commits = 0; commits < 1300; commits++) {
        if (commits == 999) assert_int_equal(heard.count, 0);
        assert_ok(game_add(db, 1));
    }
    assert_int_equal(heard.count, 1);
    char words[128];
    snprintf(words, sizeof words, "process %" PRIu64 " (%s", id, sdb_process_name_of(id).text);
    assert_contains(heard.last, words);
    assert_contains(heard.last, "for 1000 commits");

    scn_txn *own = scene_read(db);
    assert_ok(game_add(db, 1));
    assert_int_equal(stats_of(db).oldest_reader_process, id);
    assert_int_equal(stats_of(db).oldest_reader_revision, 3);
    child_kill(child);
    assert_int_equal(stats_of(db).oldest_reader_process, sdb_process_id());
    assert_int_equal(stats_of(db).oldest_reader_revision, 1303);
    scn_txn_abort(own);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_thread_can_abort_a_write_of_any_size),
        cmocka_unit_test(a_write_ends_with_its_thread),
        cmocka_unit_test(a_forgotten_snapshot_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
