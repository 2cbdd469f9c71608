/* SQL in the child of a fork. */
#include "tests/sql/mirrored.h"

#include "tests/support/child.h"

#include <pthread.h>

static void count_in_child(peer parent, const void *path) {
    mirrored scene = {path};
    mirrored_open(&scene);
    scn_status status = try_sql(&scene, "SELECT count() FROM entities");
    if (status == SCN_MISUSE) assert_contains(scene.error.message, "forked while a thread");
    mirrored_close(&scene);
    peer_send(parent, status);
}

static scn_status status_in_child(const mirrored *scene) {
    peer child = child_start(count_in_child, scene->path);
    scn_status status = (scn_status)peer_receive(child);
    child_finish(child);
    return status;
}

static pthread_barrier_t meeting;

static bool wait_for_the_fork(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)done, (void)total;
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return false;
}

static void *run_without_end(void *scene) {
    try_sql(scene,
            "WITH RECURSIVE n(x) AS (VALUES (1) UNION ALL SELECT x FROM n) SELECT max(x) FROM n");
    return NULL;
}

static void a_child_forked_during_a_query_is_told_so(void **state) {
    mirrored *scene = *state;
    assert_true(refresh_rebuilds(scene));
    scn_mirror_set_progress(scene->mirror, &(scn_progress){wait_for_the_fork});
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, run_without_end, scene), 0);
    pthread_barrier_wait(&meeting);
    scn_status during = status_in_child(scene);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&meeting);
    assert_status(during, SCN_MISUSE);
    assert_status(scene->error.status, SCN_CANCELLED);
    assert_ok(status_in_child(scene));
}

static void rows_that_are_only_open_do_not_stop_a_child(void **state) {
    mirrored *scene = *state;
    scn_rows *rows;
    add_roots(scene, 2);
    assert_ok(scn_mirror_query(scene->mirror, "SELECT id FROM entities", NULL, 0, &rows, NULL));
    assert_ok(status_in_child(scene));
    assert_string_equal(text_of_rows(rows), "1\n2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        mirrored_file_test(a_child_forked_during_a_query_is_told_so),
        mirrored_file_test(rows_that_are_only_open_do_not_stop_a_child)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
