/* Compacting a working file: what shrinks, what goes on, and when it is refused. */
#include "tests/file/games.h"

#include "scenedb/follow.h"
#include "scenedb/live.h"
#include "scenedb/sql.h"
#include "storage/platform/platform.h"

#include <stdatomic.h>

enum { ENTITIES = 3000, BALLAST = 4 };

/* A file that is mostly free pages. */
static const char *bloated_file(void) {
    const char *path = game_file(0);
    scn_db *db = game_open(path, 0);
    assert_ok(game_add(db, ENTITIES));
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, game_add_ballast(txn, BALLAST));
    scene_commit(txn);
    txn = scene_write(db);
    assert_txn_ok(txn, scn_entity_destroy_tree(txn, ENTITIES + 1));
    scene_commit(txn);
    scn_db_close(db);
    return path;
}

static void assert_names(scn_db *db) {
    scn_txn *txn = scene_read(db);
    const char *name;
    for (scn_id id = 1; id <= ENTITIES; id += 97) {
        assert_txn_ok(txn, scn_entity_get_name(txn, id, &name));
        assert_string_equal(name, "Thing");
    }
    scn_txn_abort(txn);
}

static void child_adds_one(peer parent, const void *path) {
    (void)parent;
    scn_db *db = game_open(path, 60000);
    assert_ok(game_add(db, 1));
    scn_db_close(db);
}

static void it_shrinks_to_the_size_of_a_save_and_changes_nothing(void **state) {
    (void)state;
    const char *path = bloated_file(), *copy = fresh_path(".scndb");
    scn_db *db = game_open(path, 0), *other = game_open(path, 0);
    uint64_t revision, before = size_of(path);
    assert_ok(scn_db_save(db, copy, NULL, &revision, NULL));
    assert_names(other);
    assert_ok(scn_db_compact(db, NULL, NULL));
    assert_in_range(size_of(path), 0, size_of(copy) * 11 / 10);
    assert_in_range(size_of(path), 0, before / 4);
    assert_names(other);

    scn_txn *txn = scene_write(other);
    assert_int_equal(scn_txn_revision(txn), revision);
    assert_int_equal(scene_entity(txn, SCN_SCENE, "Next"), ENTITIES + 1 + BALLAST + 1);
    scene_commit(txn);
    child_finish(child_start(child_adds_one, path));
    scn_db_close(other);
    assert_ok(scn_db_check(db, NULL, NULL));
    db = scene_reopen(db);
    assert_int_equal(game_entities(db), ENTITIES + 2);
    scn_db_close(db);
}

static void followers_keep_their_places(void **state) {
    (void)state;
    const char *path = bloated_file();
    scn_db *db = game_open(path, 0);
    scn_subscription *subscription;
    scn_live *live;
    assert_ok(scn_subscription_open(db, NULL, &subscription, NULL));
    assert_ok(scn_live_open(db, "/*", NULL, &live, NULL));
    scn_mirror *mirror = NULL;
    scn_mirror_options options = {.struct_size = sizeof options, .path = fresh_path(".sqlite")};
    uint64_t revision = 0;
    if (WITH_SQL) assert_ok(scn_mirror_open(db, &options, &mirror, NULL));
    if (WITH_SQL) assert_ok(scn_mirror_refresh(mirror, &revision, NULL));

    assert_ok(game_add(db, 1));
    assert_ok(scn_db_compact(db, NULL, NULL));
    peer child = child_start(child_adds_one, path);
    scn_commit commit;
    for (uint64_t expected = 4; expected <= 5; expected++) {
        assert_ok(scn_subscription_next(subscription, 60000, &commit, NULL));
        assert_int_equal(commit.revision, expected);
        assert_false(commit.reset);
    }
    child_finish(child);
    scn_live_difference news;
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, scn_live_step(live, txn, &news));
    assert_int_equal(news.entered_count, 2);
    assert_false(news.reset);
    scn_txn_abort(txn);
    if (WITH_SQL) assert_ok(scn_mirror_refresh(mirror, &revision, NULL));
    if (WITH_SQL) assert_int_equal(revision, 5);
    scn_mirror_close(mirror);
    scn_live_close(live);
    scn_subscription_close(subscription);
    scn_db_close(db);
}

static void child_keeps_it_open(peer parent, const void *path) {
    scn_db *db = game_open(path, 0);
    peer_send(parent, 0);
    peer_receive(parent);
    assert_ok(game_add(db, 1));
    scn_db_close(db);
}

static bool cancel(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)done, (void)total;
    return false;
}

static void a_refusal_leaves_the_file_as_it_was(void **state) {
    (void)state;
    const char *path = bloated_file();
    scn_db *db = game_open(path, 20), *reading;
    uint64_t size = size_of(path);
    size_t files = count_files(scratch_path("."));
    assert_status(scn_db_compact(NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_db_compact(db, &(scn_progress){cancel}, NULL), SCN_CANCELLED);

    scn_txn *txn = scene_read(db);
    assert_status(scn_db_compact(db, NULL, &refusal), SCN_BUSY);
    assert_contains(refusal.message, "this process has a transaction open");
    scn_txn_abort(txn);
    txn = scene_write(db);
    assert_status(scn_db_compact(db, NULL, NULL), SCN_MISUSE);
    scn_txn_abort(txn);

    scn_db_options options = {.struct_size = sizeof options, .read_only = true};
    assert_ok(scn_db_open(path, &options, &reading, NULL));
    assert_status(scn_db_compact(reading, NULL, NULL), SCN_READ_ONLY);
    scn_db_close(reading);

    peer child = child_start(child_keeps_it_open, path);
    peer_receive(child);
    assert_status(scn_db_compact(db, NULL, &refusal), SCN_BUSY);
    assert_contains(refusal.message, "another process has it open");
    assert_int_equal(size_of(path), size);
    assert_int_equal(count_files(scratch_path(".")), files);
    peer_send(child, 0);
    child_finish(child);
    assert_ok(scn_db_compact(db, NULL, NULL));
    assert_int_equal(game_entities(db), ENTITIES + 1);
    scn_db_close(db);
}

enum { VISITS = 40 };

static void child_comes_and_goes(peer parent, const void *path) {
    for (int i = 0; i < VISITS; i++) {
        child_adds_one(parent, path);
        sdb_sleep_ns(sdb_random() % (8 * SDB_MILLISECOND));
    }
}

typedef struct visitor {
    const char *path;
    atomic_bool is_done;
} visitor;

static void thread_comes_and_goes(void *context) {
    visitor *self = context;
    child_comes_and_goes((peer){0}, self->path);
    self->is_done = true;
}

static void no_commit_is_lost_to_a_compaction(void **state) {
    (void)state;
    visitor guest = {game_file(0)};
    scn_db *db = game_open(guest.path, 60000);
    peer child = child_start(child_comes_and_goes, guest.path);
    sdb_thread *thread;
    assert_ok(sdb_thread_start(thread_comes_and_goes, &guest, &thread, NULL));
    for (unsigned done = 0; !guest.is_done || done == 0;) {
        scn_status status = scn_db_compact(db, NULL, NULL);
        if (status != SCN_OK) assert_status(status, SCN_BUSY);
        done += status == SCN_OK;
    }
    sdb_thread_join(thread);
    child_finish(child);
    assert_int_equal(game_entities(db), 2 * VISITS);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_shrinks_to_the_size_of_a_save_and_changes_nothing),
        cmocka_unit_test(followers_keep_their_places),
        cmocka_unit_test(a_refusal_leaves_the_file_as_it_was),
        cmocka_unit_test(no_commit_is_lost_to_a_compaction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
