/* What is particular to a database in memory. The model, query and follower tests run on one too.
 */
#include "tests/saves/game.h"

#include "scenedb.h"
#include "storage/platform/platform.h"

static scn_db *in_memory(const scn_db_options *options, const char *roots) {
    scn_db *db;
    assert_ok(scn_db_create_in_memory(options, &db, NULL));
    commit_roots(db, roots);
    return db;
}

static void snapshots_stay_and_outlive_the_handle(void **state) {
    (void)state;
    scn_db *db = in_memory(NULL, "ab");
    assert_string_equal(scn_db_path(db), "");
    scn_txn *before = scene_read(db), *txn = scene_write(db);
    assert_status(scn_txn_begin_write(db, NULL, &(scn_txn *){0}, NULL), SCN_MISUSE);
    add_roots(txn, "x");
    assert_ok(scn_txn_abort(txn));
    assert_int_equal(commit_roots(db, "c"), 4);
    assert_string_equal(roots_of(db), "abc");
    scn_db_close(db);
    assert_string_equal(roots_in(before), "ab");
    scn_txn_abort(before);
}

static void a_loaded_save_is_a_copy(void **state) {
    (void)state;
    const char *slot = saved_game("ab"), *other = fresh_path(".scndb");
    size_t size;
    char *bytes = read_file(slot, &size);
    const scn_source sources[] = {{sizeof(scn_source), slot},
                                  {sizeof(scn_source), .data = bytes, .size = size}};
    for (size_t at = 0; at < COUNT_OF(sources); at++) {
        scn_db *db;
        assert_ok(scn_db_open_from(&sources[at], NULL, &db, NULL));
        commit_roots(db, "c");
        assert_ok(scn_db_save(db, other, NULL, NULL, NULL));
        assert_string_equal(roots_of_file(other), "abc");
        assert_string_equal(roots_of_file(slot), "ab");
        assert_ok(scn_db_restore_from(db, &sources[at], NULL, NULL, NULL));
        assert_string_equal(roots_of(db), "ab");
        scn_db_close(db);

        scn_peek_info info = {sizeof info};
        assert_ok(scn_peek_from(&sources[at], &info, NULL, NULL));
        assert_true(info.entities == 2 && info.file_size == size);
    }
    free(bytes);
}

static void damaged_bytes_are_refused(void **state) {
    (void)state;
    const char *slot = saved_game("needle");
    damage_text(slot, "needle");
    scn_source source = {sizeof source, .name = "slot 3"};
    char *bytes = read_file(slot, &source.size);
    source.data = bytes;
    scn_db *db;
    scn_error error;
    assert_status(scn_db_open_from(&source, NULL, &db, &error), SCN_DAMAGED);
    assert_contains(error.message, "slot 3 is damaged");
    assert_contains(error.message, "salvage");
    source.size = 0;
    assert_status(scn_db_open_from(&source, NULL, &db, &error), SCN_NOT_A_DATABASE);
    assert_contains(error.message, "it is empty");
    source.path = slot;
    assert_status(scn_db_open_from(&source, NULL, &db, NULL), SCN_MISUSE);
    assert_status(scn_db_open_from(NULL, NULL, &db, NULL), SCN_MISUSE);
    free(bytes);
}

static scn_status add_a_root(void *context, scn_txn *txn) {
    add_roots(txn, context);
    return SCN_OK;
}

static void options_apply(void **state) {
    (void)state;
    scn_migration step = {add_a_root, "m"};
    scn_db_options options = {sizeof options, .migrations = &step, .migration_count = 1};
    scn_source source = {sizeof source, saved_game("a")};
    scn_db *db = in_memory(&options, "n");
    assert_string_equal(roots_of(db), "n");
    scn_db_close(db);
    assert_ok(scn_db_open_from(&source, &options, &db, NULL));
    assert_string_equal(roots_of(db), "am");
    scn_db_close(db);

    options = (scn_db_options){sizeof options, .read_only = true};
    assert_status(scn_db_create_in_memory(&options, &db, NULL), SCN_MISUSE);
    assert_ok(scn_db_open_from(&source, &options, &db, NULL));
    assert_status(scn_txn_begin_write(db, NULL, &(scn_txn *){0}, NULL), SCN_READ_ONLY);
    scn_db_close(db);

    static const char picture[200000];
    db = in_memory(&(scn_db_options){sizeof options, .max_file_size = sizeof picture}, "a");
    scn_txn *txn = scene_write(db);
    scn_value value = {SCN_KIND_BYTES, .data = picture, .size = sizeof picture};
    assert_ok(scn_meta_set(txn, "picture", &value));
    assert_status(scn_txn_commit(txn, NULL, NULL), SCN_FILE_FULL);
    commit_roots(db, "b");
    assert_string_equal(roots_of(db), "ab");
    scn_db_close(db);
}

enum { THREADS = 4, ROUNDS = 300 };

/* The count in the metadata and the number of entities change together. */
static void count_up(void *db) {
    for (int round = 0; round < ROUNDS; round++) {
        scn_txn *txn = scene_write(db);
        scn_value count = {SCN_KIND_INT, (int64_t)scene_entity(txn, SCN_SCENE, NULL)};
        assert_ok(scn_meta_set(txn, "count", &count));
        assert_ok(scn_txn_commit(txn, NULL, NULL));
        scn_stats stats = {sizeof stats};
        txn = scene_read(db);
        assert_ok(scn_meta_get(txn, "count", &count));
        assert_ok(scn_txn_stats(txn, &stats));
        assert_int_equal(count.integer, stats.entities);
        scn_txn_abort(txn);
    }
}

static void threads_take_turns(void **state) {
    (void)state;
    scn_db *db = in_memory(&(scn_db_options){sizeof(scn_db_options), .timeout_ms = 60000}, "");
    sdb_thread *threads[THREADS];
    for (size_t at = 0; at < THREADS; at++)
        assert_ok(sdb_thread_start(count_up, db, &threads[at], NULL));
    for (size_t at = 0; at < THREADS; at++) sdb_thread_join(threads[at]);
    assert_int_equal(commit_roots(db, "z"), THREADS * ROUNDS + 1);
    assert_ok(scn_db_check(db, NULL, NULL));
    scn_db_close(db);
}

static scn_txn *abandoned;

static void begin_and_end_the_thread(void *db) { add_roots(abandoned = scene_write(db), "x"); }

static void a_write_whose_thread_ended_blocks_no_one(void **state) {
    (void)state;
    scn_db *db =
        in_memory(&(scn_db_options){sizeof(scn_db_options), .timeout_ms = SCN_NO_WAIT}, "a");
    sdb_thread *thread;
    assert_ok(sdb_thread_start(begin_and_end_the_thread, db, &thread, NULL));
    sdb_thread_join(thread);
    commit_roots(db, "b");
    assert_ok(scn_txn_abort(abandoned));
    assert_string_equal(roots_of(db), "ab");
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(snapshots_stay_and_outlive_the_handle),
                                       cmocka_unit_test(a_loaded_save_is_a_copy),
                                       cmocka_unit_test(damaged_bytes_are_refused),
                                       cmocka_unit_test(options_apply),
                                       cmocka_unit_test(threads_take_turns),
                                       cmocka_unit_test(a_write_whose_thread_ended_blocks_no_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
