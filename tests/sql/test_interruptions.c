/* Refreshes that are cancelled, killed, or run side by side. */
#include "tests/sql/mirrored.h"

#include "tests/support/child.h"
#include "tests/support/folder.h"

#include <unistd.h>

typedef struct watcher {
    unsigned reports, stop_at;
    uint64_t done, total;
    const peer *parent; /* if set, stopping tells it and waits to be killed */
} watcher;

static bool watch(void *context, uint64_t done, uint64_t total) {
    watcher *seen = context;
    if (total) {
        assert_in_range(done, seen->done, total);
        seen->done = done;
        seen->total = total;
    }
    if (++seen->reports != seen->stop_at) return true;
    if (!seen->parent) return false;
    peer_send(*seen->parent, 0);
    return peer_receive(*seen->parent);
}

static void set_watcher(mirrored *scene, watcher *seen) {
    scn_mirror_set_progress(scene->mirror, seen ? &(scn_progress){watch, seen} : NULL);
}

static void make_small_scene(mirrored *scene) {
    change(scene,
           "component Count { n: i64 }; create /A #a Count {}; create /B Count {}; link /B to /A");
}

static const char TOUCH_EVERY_TABLE[] =
    "set /A Count.n = Count.n + 1; set /B Count.n = Count.n - 1\n"
    "destroy /New unlink; create /New #new; link /New to /A";

static void a_build_reports_its_progress(void **state) {
    watcher seen = {0};
    add_roots(*state, 9000);
    set_watcher(*state, &seen);
    assert_true(refresh_rebuilds(*state));
    assert_true(seen.reports >= 5);
    assert_true(seen.total >= 9000);
    assert_int_equal(seen.done, seen.total);
}

static void lose_mirror(mirrored *scene) {
    if (!scenes_are_in_memory()) {
        unlink(mirror_path(scene));
        return;
    }
    scn_mirror_close(scene->mirror);
    scene->db = scene_reopen(scene->db);
    assert_ok(scn_mirror_open(scene->db, NULL, &scene->mirror, NULL));
}

static void cancelling_at_any_report_leaves_it_right(void **state) {
    mirrored *scene = *state;
    make_small_scene(scene);
    for (int building = 1; building >= 0; building--) {
        unsigned stop_at = 0;
        for (scn_status status = SCN_CANCELLED; status == SCN_CANCELLED;) {
            watcher seen = {.stop_at = ++stop_at};
            if (building) lose_mirror(scene);
            change(scene, TOUCH_EVERY_TABLE);
            set_watcher(scene, &seen);
            status = scn_mirror_refresh(scene->mirror, NULL, NULL);
            assert_status(status, seen.reports < stop_at ? SCN_OK : SCN_CANCELLED);
            set_watcher(scene, NULL);
            assert_int_equal(refresh_rebuilds(scene), building && status == SCN_CANCELLED);
            assert_equals_rebuilt(scene);
        }
        assert_true(stop_at > 4);
    }
}

static void a_cancelled_copy_leaves_the_old_file(void **state) {
    mirrored *scene = *state;
    const char *copy = fresh_path(".sqlite");
    watcher seen = {.stop_at = 2};
    make_small_scene(scene);
    write_file(copy, "old", 3);
    size_t files = count_files(scratch_path(""));
    set_watcher(scene, &seen);
    assert_status(scn_mirror_copy(scene->mirror, copy, NULL, NULL), SCN_CANCELLED);
    assert_int_equal(size_of(copy), 3);
    assert_int_equal(count_files(scratch_path("")), files);
}

static void stall_in_a_refresh(peer parent, const void *path) {
    mirrored scene = {path};
    watcher seen = {.stop_at = (unsigned)peer_receive(parent), .parent = &parent};
    mirrored_open(&scene);
    set_watcher(&scene, &seen);
    assert_ok(scn_mirror_refresh(scene.mirror, NULL, NULL));
    fail_msg("the refresh made only %u reports", seen.reports);
}

static void a_stalled_refresh_holds_up_no_commit_and_may_be_killed(void **state) {
    mirrored *scene = *state;
    make_small_scene(scene);
    assert_answer(scene, "SELECT 1", "1");
    size_t files = count_files(scene->cache);
    for (unsigned round = 0; round < 8; round++) {
        change(scene, TOUCH_EVERY_TABLE);
        if (round % 2) unlink(mirror_path(scene));
        peer child = child_start(stall_in_a_refresh, scene->path);
        peer_send(child, 1 + round / 2);
        peer_receive(child);

        change(scene, TOUCH_EVERY_TABLE);
        watcher waiting = {.stop_at = 1};
        set_watcher(scene, &waiting);
        assert_status(try_sql(scene, "SELECT 1"), SCN_CANCELLED);
        set_watcher(scene, NULL);

        child_kill(child);
        assert_equals_rebuilt(scene);
        assert_int_equal(count_files(scene->cache), files);
    }
}

/* Each query must see one whole revision, no older than this process's last commit. */
static void write_and_ask(mirrored *scene) {
    scn_txn *txn = begin_change(scene);
    scn_named_value own = {"own", {SCN_KIND_INT, (int64_t)scn_txn_revision(txn) + 1}};
    assert_ok(scn_txn_execute(txn, TOUCH_EVERY_TABLE, NULL));
    scene_commit(txn);
    scn_rows *rows;
    scn_status status = scn_mirror_query(scene->mirror,
                                         "SELECT revision >= $own, (SELECT max(n) FROM c_Count) - "
                                         "revision, (SELECT sum(n) FROM c_Count),"
                                         " (SELECT count() FROM groups JOIN tags ON entity = "
                                         "member JOIN entities ON id = member) FROM _mirror",
                                         &own, 1, &rows, &scene->error);
    if (status != SCN_OK) fail_msg("%s", scene->error.message);
    assert_string_equal(text_of_rows(rows), "1|-1|0|2");
}

static void keep_writing_and_asking(peer parent, const void *path) {
    mirrored scene = {path};
    mirrored_open(&scene);
    write_and_ask(&scene);
    peer_send(parent, 0);
    for (;;) write_and_ask(&scene);
}

static void processes_share_it_while_some_are_killed(void **state) {
    if (!HAS_ROBUST_MUTEX) skip();
    mirrored *scene = *state;
    uint64_t seed = setting("SCENEDB_SEED", 1);
    make_small_scene(scene);
    for (uint64_t round = setting("SCENEDB_MIRROR_KILLS", 8); round > 0; round--) {
        peer children[2];
        for (size_t i = 0; i < 2; i++)
            children[i] = child_start(keep_writing_and_asking, scene->path);
        for (size_t i = 0; i < 2; i++) peer_receive(children[i]);
        for (size_t i = 0; i < 2; i++) {
            write_and_ask(scene);
            usleep((useconds_t)random_below(&seed, 5000));
            child_kill(children[i]);
        }
        assert_equals_rebuilt(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        mirrored_test(a_build_reports_its_progress),
        mirrored_test(cancelling_at_any_report_leaves_it_right),
        mirrored_test(a_cancelled_copy_leaves_the_old_file),
        mirrored_file_test(a_stalled_refresh_holds_up_no_commit_and_may_be_killed),
        mirrored_file_test(processes_share_it_while_some_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
