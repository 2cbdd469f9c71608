/* Waiting for the writer lock, and for commits. */
#include "tests/file/records.h"

#include "storage/lmdb/opening.h"
#include "storage/records/watch.h"

#include <poll.h>

enum { LONG_MS = 60000 };

static sdb_thread *start_thread(void (*run)(void *context), void *context) {
    sdb_thread *thread;
    assert_ok(sdb_thread_start(run, context, &thread, NULL));
    return thread;
}

static void a_second_write_on_one_thread_is_misuse(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path), *again = open_file(path);
    sdb_view *first = begin_write(file), *second;
    assert_status(sdb_view_begin_write(again, SCN_WAIT_FOREVER, NULL, &second, NULL), SCN_MISUSE);
    sdb_view_end(first);
    commit_value(again, 1, 1);
    sdb_backend_close(again);
    sdb_backend_close(file);
}

static void thread_times_out(void *file) {
    sdb_view *view;
    sdb_view_begin_write(file, 30, NULL, &view, &failure);
}

static void thread_ends_view(void *view) { sdb_view_end(view); }

static void another_thread_times_out_or_ends_the_view(void **state) {
    (void)state;
    sdb_backend *file = open_file(new_file());
    sdb_view *view = begin_write(file);
    uint64_t earliest = sdb_deadline_after(30);
    sdb_thread_join(start_thread(thread_times_out, file));
    assert_status(failure.status, SCN_BUSY);
    assert_true(sdb_monotonic_ns() >= earliest);

    assert_ok(put_words(view, 1, 1, 1));
    sdb_thread_join(start_thread(thread_ends_view, view));
    commit_value(file, 1, 2);
    sdb_backend_close(file);
}

/* Record 1 collects a digit from each writer. */
static void append_digit(sdb_backend *file, uint64_t digit) {
    sdb_view *view = begin_write(file);
    assert_ok(put_words(view, 1, 10 * get_value(view, 1) + digit, 1));
    assert_ok(sdb_view_commit(view, NULL));
}

typedef struct digit_writer {
    sdb_backend *file;
    uint64_t digit;
} digit_writer;

static void thread_appends(void *context) {
    const digit_writer *writer = context;
    append_digit(writer->file, writer->digit);
}

static void wait_for_waiters(sdb_sharing *sharing, size_t count) {
    for (size_t found = 0; found < count; sdb_sleep_ns(SDB_MILLISECOND)) {
        found = 0;
        sdb_monitor_enter(sharing->monitor);
        for (const sdb_waiter *waiter = sharing->threads.waiters; waiter; waiter = waiter->next)
            found++;
        sdb_monitor_leave(sharing->monitor);
    }
}

static void threads_write_in_the_order_they_came(void **state) {
    (void)state;
    sdb_backend *file = open_file(new_file());
    sdb_view *view = begin_write(file);
    digit_writer writers[] = {{file, 1}, {file, 2}, {file, 3}};
    sdb_thread *threads[COUNT_OF(writers)];
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        threads[i] = start_thread(thread_appends, &writers[i]);
        wait_for_waiters(&((sdb_file *)file)->environment->sharing, i + 1);
    }
    sdb_view_end(view);
    append_digit(file, 4);
    for (size_t i = 0; i < COUNT_OF(writers); i++) sdb_thread_join(threads[i]);
    assert_int_equal(read_value(file, 1), 1234);
    sdb_backend_close(file);
}

static void child_appends(peer parent, const void *path) {
    append_digit(open_file(path), peer_receive(parent));
}

static peer queue_child(sdb_backend *file, uint64_t digit) {
    sdb_byte_range later_tickets = {SDB_WRITER_QUEUE.start + sdb_monotonic_ns(), UINT64_C(1) << 50};
    peer child = child_start(child_appends, file->name);
    peer_send(child, digit);
    while (!sdb_handle_is_blocked(((sdb_file *)file)->environment->sharing.database, later_tickets,
                                  SDB_SHARED))
        sdb_sleep_ns(SDB_MILLISECOND);
    return child;
}

static void processes_write_in_the_order_they_came(void **state) {
    (void)state;
    sdb_backend *file = open_file(new_file());
    sdb_view *view = begin_write(file);
    peer children[4];
    for (size_t i = 0; i < COUNT_OF(children); i++) children[i] = queue_child(file, i + 1);
    child_kill(children[1]);
    sdb_view_end(view);
    append_digit(file, 5);
    assert_int_equal(read_value(file, 1), 1345);
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        if (i != 1) child_finish(children[i]);
    }
    sdb_backend_close(file);
}

static sdb_watch *open_watch(sdb_backend *file) {
    sdb_watch *watch;
    assert_ok(sdb_watch_open(file, &watch, NULL));
    return watch;
}

static bool is_readable(sdb_watch *watch, int timeout_ms) {
    struct pollfd descriptor = {.events = POLLIN};
    assert_ok(sdb_watch_descriptor(watch, &descriptor.fd, NULL));
    return poll(&descriptor, 1, timeout_ms) == 1;
}

static void a_watch_is_pending_from_a_commit_until_drained(void **state) {
    (void)state;
    sdb_backend *file = open_file(new_file());
    sdb_watch *watch = open_watch(file);
    sdb_view_end(begin_write(file));
    assert_false(is_readable(watch, 0));
    assert_false(sdb_watch_wait(watch, sdb_deadline_after(5)));
    commit_value(file, 1, 1);
    assert_true(is_readable(watch, 0));
    assert_true(sdb_watch_wait(watch, 0));
    sdb_watch_drain(watch);
    assert_false(is_readable(watch, 0));
    assert_false(sdb_watch_wait(watch, 0));
    sdb_watch_raise(watch);
    assert_true(is_readable(watch, 0));
    sdb_watch_close(watch);
    sdb_backend_close(file);
}

static void child_commits_what_it_is_sent(peer parent, const void *path) {
    sdb_backend *file = open_file(path);
    for (uint64_t value; (value = peer_receive(parent));) commit_value(file, 1, value);
}

static void a_watcher_woken_from_elsewhere_sees_the_commit(void **state) {
    (void)state;
    const char *path = new_file();
    peer writer = child_start(child_commits_what_it_is_sent, path);
    sdb_backend *file = open_file(path);
    sdb_watch *watches[200];
    for (size_t i = 0; i < COUNT_OF(watches); i++) {
        watches[i] = open_watch(file);
        assert_false(is_readable(watches[i], 0));
    }
    for (uint64_t value = 1; value <= 20; value++) {
        peer_send(writer, value);
        if (value % 2) assert_true(sdb_watch_wait(watches[0], sdb_deadline_after(LONG_MS)));
        for (size_t i = value % 2; i < COUNT_OF(watches); i++) {
            assert_true(is_readable(watches[i], LONG_MS));
            if (i < 2) assert_int_equal(read_value(file, 1), value);
        }
        for (size_t i = 0; i < COUNT_OF(watches); i++) sdb_watch_drain(watches[i]);
    }
    peer_send(writer, 0);
    child_finish(writer);
    for (size_t i = 0; i < COUNT_OF(watches); i++) sdb_watch_close(watches[i]);
    sdb_backend_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_write_on_one_thread_is_misuse),
        cmocka_unit_test(another_thread_times_out_or_ends_the_view),
        cmocka_unit_test(threads_write_in_the_order_they_came),
        cmocka_unit_test(processes_write_in_the_order_they_came),
        cmocka_unit_test(a_watch_is_pending_from_a_commit_until_drained),
        cmocka_unit_test(a_watcher_woken_from_elsewhere_sees_the_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
