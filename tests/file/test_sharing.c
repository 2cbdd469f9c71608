/* The ways in which a shared LMDB file loses a commit or changes under a reader. */
#include "tests/file/records.h"

#include "storage/lmdb/calls.h"

#include <signal.h>
#include <unistd.h>

/* Takes a snapshot, lets `disturb` happen, and has another process overwrite all that it may. */
static void assert_snapshot_survives(const char *opened_as, const char *written_as,
                                     void (*disturb)(const char *path)) {
    sdb_backend *file = open_file(opened_as);
    commit_value(file, 1, 1);
    sdb_view *view = begin_read(file);
    disturb(written_as);
    child_finish(child_start(child_churns, written_as));
    assert_int_equal(get_value(view, 1), 1);
    sdb_view_end(view);
    assert_int_equal(read_value(file, 1), 1010);
    sdb_backend_close(file);
}

static void open_and_close(const char *path) { assert_ok(try_open(path)); }

static void copy_both_files(const char *path) {
    free(read_file(path, NULL));
    free(read_file(lock_path(path), NULL));
}

static void a_second_opening_shares_the_first(void **state) {
    (void)state;
    const char *path = new_file();
    assert_snapshot_survives(path, path, open_and_close);
}

static void the_host_may_read_the_lock_file(void **state) {
    (void)state;
    const char *path = new_file();
    assert_snapshot_survives(path, path, copy_both_files);
}

static void a_symlink_leads_to_the_same_lock_file(void **state) {
    (void)state;
    const char *path = new_file(), *alias = fresh_path(".scndb");
    assert_int_equal(symlink(path, alias), 0);
    assert_snapshot_survives(alias, path, open_and_close);
    assert_snapshot_survives(path, alias, open_and_close);
}

static void a_hard_link_is_shared_here_and_refused_elsewhere(void **state) {
    (void)state;
    const char *path = new_file(), *alias = fresh_path(".scndb");
    assert_int_equal(link(path, alias), 0);
    sdb_backend *file = open_file(path), *same = open_file(alias);
    commit_value(same, 1, 5);
    assert_int_equal(read_value(file, 1), 5);
    assert_status(try_open_elsewhere(alias), SCN_BUSY);
    assert_false(sdb_path_exists(lock_path(alias)));
    sdb_backend_close(same);
    sdb_backend_close(file);
    assert_ok(try_open_elsewhere(alias));
}

static void skip_if_open_files_stay(void) {
    assert_false(CAN_FORK);
    skip();
}

static void a_deleted_lock_file_keeps_newcomers_out(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    if (unlink(lock_path(path)) != 0) skip_if_open_files_stay();
    assert_status(try_open_elsewhere(path), SCN_FILE_MOVED);
    write_file(lock_path(path), "", 0);
    assert_status(try_open_elsewhere(path), SCN_FILE_MOVED);
    commit_value(file, 1, 5);
    sdb_backend_close(file);
    file = open_file(path);
    assert_int_equal(read_value(file, 1), 5);
    sdb_backend_close(file);
}

static void a_file_renamed_over_takes_no_more_commits(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *old = open_file(path);
    commit_value(old, 1, 5);
    sdb_view *view = begin_write(old);
    assert_ok(put_words(view, 1, 6, 1));
    if (rename(new_file(), path) != 0) skip_if_open_files_stay();
    assert_status(sdb_view_commit(view, NULL), SCN_FILE_MOVED);
    assert_status(sdb_view_begin_write(old, 0, NULL, &view, NULL), SCN_FILE_MOVED);

    sdb_backend *replacement = open_file(path);
    churn(replacement, 3);
    assert_int_equal(read_value(old, 1), 5);
    sdb_backend_close(old);
    child_finish(child_start(child_commits, path));
    assert_int_equal(read_value(replacement, 2), 7);
    sdb_backend_close(replacement);
}

typedef struct inheritance {
    sdb_backend *file;
    sdb_view *reading, *writing;
} inheritance;

static void child_ends_what_it_inherited(peer parent, const void *context) {
    (void)parent;
    const inheritance *inherited = context;
    sdb_view *view;
    assert_status(sdb_view_begin_read(inherited->file, &view, NULL), SCN_MISUSE);
    assert_status(sdb_view_commit(inherited->writing, NULL), SCN_MISUSE);
    sdb_view_end(inherited->reading);
    sdb_backend *own = open_file(inherited->file->name);
    sdb_backend_close(inherited->file);
    assert_status(sdb_view_begin_write(own, SCN_NO_WAIT, NULL, &view, NULL), SCN_BUSY);
    assert_int_equal(read_value(own, 1), 1);
    sdb_backend_close(own);
}

static void a_forked_child_cannot_end_its_parents_views(void **state) {
    (void)state;
    sdb_backend *file = open_file(new_file());
    commit_value(file, 1, 1);
    inheritance views = {file, begin_read(file), begin_write(file)};
    assert_ok(put_words(views.writing, 1, 2, 1));
    child_finish(child_start(child_ends_what_it_inherited, &views));
    assert_ok(sdb_view_commit(views.writing, NULL));
    assert_int_equal(read_value(file, 1), 2);
    churn(file, 10);
    assert_int_equal(get_value(views.reading, 1), 1);
    sdb_view_end(views.reading);
    sdb_backend_close(file);
}

/* Where it can have one, its own child lives on after it, until the test hangs up. */
static void child_writes_forks_and_hangs(peer parent, const void *path) {
    assert_ok(put_words(begin_write(open_file(path)), 1, 99, 1));
#if CAN_FORK
    if (fork() != 0) child_hang();
#endif
    peer_send(parent, 0);
    peer_try_receive(parent, &(uint64_t){0});
}

static void a_killed_writer_blocks_nobody(void **state) {
    (void)state;
    if (!HAS_ROBUST_MUTEX) skip();
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    peer writer = child_start(child_writes_forks_and_hangs, path);
    peer_receive(writer);
    sdb_view *view;
    assert_status(sdb_view_begin_write(file, 20, NULL, &view, &failure), SCN_BUSY);
    assert_contains(failure.message, "another process");
    kill(writer.id, SIGKILL);
    commit_value(file, 2, 7);
    assert_int_equal(read_value(file, 1), 0);
    child_kill(writer);
    sdb_backend_close(file);
}

static void without_robust_mutexes_a_killed_writer_is_named(void **state) {
    (void)state;
    if (sdb_mutexes_are_robust()) skip();
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    commit_value(file, 1, 1);
    peer writer = child_start(child_writes_forks_and_hangs, path);
    peer_receive(writer);
    child_kill(writer);
    sdb_view *view;
    assert_status(sdb_view_begin_write(file, 5000, NULL, &view, &failure), SCN_IO);
    assert_contains(failure.message, "close the file in every process");
    assert_int_equal(read_value(file, 1), 1);
    sdb_backend_close(file);
    file = open_file(path);
    commit_value(file, 1, 2);
    sdb_backend_close(file);
}

static void child_reads_and_hangs(peer parent, const void *path) {
    sdb_backend *file = open_file(path);
    sdb_view *view;
    uint64_t count = 0;
    while (sdb_view_begin_read(file, &view, &failure) == SCN_OK) count++;
    assert_status(failure.status, SCN_LIMIT);
    peer_send(parent, count);
    child_hang();
}

static void kill_a_reader_in_every_slot(const char *path) {
    peer reader = child_start(child_reads_and_hangs, path);
    assert_true(peer_receive(reader) >= SDB_READER_SLOTS);
    child_kill(reader);
}

static void killed_readers_free_their_slots(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    kill_a_reader_in_every_slot(path);
    assert_int_equal(read_value(file, 1), 0);
    kill_a_reader_in_every_slot(path);
    assert_ok(try_open_elsewhere(path));
    sdb_backend_close(file);
}

static void child_holds_a_snapshot(peer parent, const void *path) {
    peer_send(parent, get_value(begin_read(open_file(path)), 1));
    child_hang();
}

static void a_killed_reader_pins_no_pages(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file_with(path, (sdb_file_options){.relaxed = true});
    peer reader = child_start(child_holds_a_snapshot, path);
    peer_receive(reader);
    child_kill(reader);
    churn(file, 100);
    sdb_backend_close(file);
    assert_in_range(size_of(path), 0, 300 << 10);
}

static void child_churns_for_ever(peer parent, const void *path) {
    sdb_backend *file = open_file_with(path, (sdb_file_options){.relaxed = true});
    churn(file, 1);
    peer_send(parent, 0);
    for (;;) churn(file, 1000);
}

static void checking_works_beside_a_busy_writer(void **state) {
    (void)state;
    const char *path = new_file();
    peer writer = child_start(child_churns_for_ever, path);
    peer_receive(writer);
    for (uint64_t i = setting("SCENEDB_ROUNDS", 200); i > 0; i--)
        sdb_backend_close(open_file(path));
    child_kill(writer);
}

enum { COUNTERS = 4, INCREMENTS = 25 };

static void child_counts(peer parent, const void *path) {
    (void)parent;
    for (int i = 0; i < INCREMENTS; i++) {
        sdb_backend *file = open_file(path);
        sdb_view *view = begin_write(file);
        assert_ok(put_words(view, 1, get_value(view, 1) + 1, 1));
        assert_ok(sdb_view_commit(view, NULL));
        sdb_backend_close(file);
    }
}

static void processes_that_come_and_go_lose_no_update(void **state) {
    (void)state;
    const char *path = new_file();
    peer children[COUNTERS];
    for (int i = 0; i < COUNTERS; i++) children[i] = child_start(child_counts, path);
    for (int i = 0; i < COUNTERS; i++) child_finish(children[i]);
    sdb_backend *file = open_file(path);
    assert_int_equal(read_value(file, 1), COUNTERS * INCREMENTS);
    sdb_backend_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_opening_shares_the_first),
        cmocka_unit_test(the_host_may_read_the_lock_file),
        cmocka_unit_test(a_symlink_leads_to_the_same_lock_file),
        cmocka_unit_test(a_hard_link_is_shared_here_and_refused_elsewhere),
        cmocka_unit_test(a_deleted_lock_file_keeps_newcomers_out),
        cmocka_unit_test(a_file_renamed_over_takes_no_more_commits),
        cmocka_unit_test(a_forked_child_cannot_end_its_parents_views),
        cmocka_unit_test(a_killed_writer_blocks_nobody),
        cmocka_unit_test(without_robust_mutexes_a_killed_writer_is_named),
        cmocka_unit_test(killed_readers_free_their_slots),
        cmocka_unit_test(a_killed_reader_pins_no_pages),
        cmocka_unit_test(checking_works_beside_a_busy_writer),
        cmocka_unit_test(processes_that_come_and_go_lose_no_update),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
