/* What is particular to the mirror of a database in memory. */
#include "tests/sql/mirrored.h"

#include "query/sql/image.h"
#include "tests/support/folder.h"
#include "tests/support/starve.h"

#include <pthread.h>
#include <sqlite3.h>
#include <unistd.h>

static int set_up(void **state) {
    setenv("SCENEDB_IN_MEMORY", "1", 1);
    return mirrored_set_up(state);
}

#define memory_test(test) cmocka_unit_test_setup_teardown(test, set_up, mirrored_tear_down)

static int (*real_open)(sqlite3_vfs *, const char *, sqlite3_file *, int, int *);
static unsigned files_opened;

static int counting_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                         int *out_flags) {
    files_opened++;
    return real_open(vfs, path, file, flags, out_flags);
}

/* SQLite unlinks a temporary file at once, so no folder would show it. */
static unsigned files_opened_to_sort(mirrored *scene) {
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    real_open = vfs->xOpen;
    files_opened = 0;
    vfs->xOpen = counting_open;
    assert_answer(scene,
                  "SELECT count() FROM (SELECT DISTINCT randomblob(5000) AS x FROM entities "
                  "ORDER BY x LIMIT -1)",
                  "10000");
    vfs->xOpen = real_open;
    return files_opened;
}

static void nothing_goes_to_disk_unless_there_is_a_path(void **state) {
    mirrored *scene = *state;
    add_roots(scene, 10000);
    assert_int_equal(files_opened_to_sort(scene), 0);
    assert_string_equal(mirror_path(scene), "");
    assert_int_equal(access(scene->cache, F_OK), -1);

    scn_mirror_options options = {sizeof options, fresh_path(".sqlite")};
    scn_mirror_close(scene->mirror);
    assert_ok(scn_mirror_open(scene->db, &options, &scene->mirror, NULL));
    assert_true(files_opened_to_sort(scene) > 0);
    assert_true(size_of(options.path) > 0);
    change(scene, "create /A");
    assert_false(refresh_rebuilds(scene));
    assert_equals_rebuilt(scene);
}

static const char *save_to(mirrored *scene, const char *path, scn_target target) {
    target.struct_size = sizeof target;
    target.path = path;
    assert_ok(scn_db_save_to(scene->db, &target, NULL, NULL, NULL));
    return path;
}

static void a_packed_save_has_its_mirror_in_memory(void **state) {
    mirrored *scene = *state;
    if (!WITH_PACKED) return;
    change(scene, "create /A");
    mirrored packed = {save_to(scene, fresh_path(".save"), (scn_target){.packed = true})};
    mirrored_open(&packed);
    assert_answer(&packed, "SELECT name FROM entities", "\"A\"");
    mirrored_close(&packed);
    assert_int_equal(access(scene->cache, F_OK), -1);
}

static void no_mirror_replaces_a_save(void **state) {
    static const uint8_t key[SCN_SEAL_KEY_SIZE] = {1};
    const scn_target kinds[] = {
        {0}, {.packed = WITH_PACKED}, {.seal_key = WITH_SEALED ? key : NULL}};
    mirrored *scene = *state;
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        scn_mirror *mirror;
        scn_mirror_options options = {sizeof options, fresh_path(".save")};
        assert_ok(scn_mirror_open(scene->db, &options, &mirror, NULL));
        assert_ok(scn_mirror_refresh(mirror, NULL, NULL));
        assert_int_equal(unlink(options.path), 0);
        uint64_t size = size_of(save_to(scene, options.path, kinds[at]));
        assert_status(scn_mirror_refresh(mirror, NULL, NULL), SCN_EXISTS);
        assert_status(scn_mirror_copy(scene->mirror, options.path, NULL, NULL), SCN_EXISTS);
        assert_int_equal(size_of(options.path), size);
        scn_mirror_close(mirror);
    }
}

static void handles_share_one_mirror_and_rows_outlive_it(void **state) {
    mirrored *scene = *state, other = {.db = scene->db};
    scn_rows *first, *second;
    change(scene, "create /A; create /B");
    assert_ok(scn_mirror_query(scene->mirror, "SELECT name FROM entities", NULL, 0, &first, NULL));
    change(scene, "destroy /B; create /C");
    assert_ok(scn_mirror_open(scene->db, NULL, &other.mirror, NULL));
    assert_false(refresh_rebuilds(&other));
    assert_ok(scn_mirror_query(other.mirror, "SELECT name FROM entities", NULL, 0, &second, NULL));
    scn_mirror_close(other.mirror);

    const char *save = save_to(scene, fresh_path(".save"), (scn_target){0});
    change(scene, "destroy /C");
    assert_ok(scn_db_restore(scene->db, save, NULL, NULL, NULL));
    assert_true(refresh_rebuilds(scene));
    mirrored_close(scene);
    assert_string_equal(text_of_rows(first), "\"A\"\n\"B\"");
    assert_string_equal(text_of_rows(second), "\"A\"\n\"C\"");
}

/* Returns the limit that there was. */
static int64_t limit_size(mirrored *scene, sqlite3_int64 limit) {
    sdb_image *image;
    sdb_sql sql = {0};
    sqlite3_int64 present = -1;
    assert_ok(sdb_image_take(scene->db, &(scn_progress){0}, &image, NULL));
    sdb_image_connect(image, true, &sql);
    sqlite3_file_control(sql.db, "main", SQLITE_FCNTL_SIZE_LIMIT, &present);
    sqlite3_file_control(sql.db, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit);
    assert_ok(sdb_sql_close(&sql, NULL));
    sdb_image_release(image);
    return present;
}

static void a_mirror_past_the_limit_says_so(void **state) {
    mirrored *scene = *state;
    assert_in_range(limit_size(scene, 0), INT32_MAX - (1 << 20), INT32_MAX);
    add_roots(scene, 9000);
    assert_status(try_sql(scene, "SELECT 1"), SCN_LIMIT);
    assert_contains(scene->error.message, "give it a path");
    assert_answer(scene, "SELECT count() FROM entities", "9000");
}

enum { ROUNDS = 60 };

/* Each commit adds one entity, so rows of one whole revision are as many as its number. */
static void *write_and_count(void *db) {
    scn_mirror *mirror;
    bool is_right = scn_mirror_open(db, NULL, &mirror, NULL) == SCN_OK;
    for (int round = 0; round < ROUNDS && is_right; round++) {
        scn_txn *txn;
        scn_rows *rows = NULL;
        const scn_value *row;
        uint64_t own = 0, revision = 0, count = 0;
        is_right = scn_txn_begin_write(db, NULL, &txn, NULL) == SCN_OK &&
                   scn_entity_create(txn, SCN_SCENE, NULL, &(scn_id){0}) == SCN_OK &&
                   scn_txn_commit(txn, &own, NULL) == SCN_OK &&
                   scn_mirror_query(mirror, "SELECT revision FROM entities, _mirror", NULL, 0,
                                    &rows, NULL) == SCN_OK;
        for (; is_right && scn_rows_next(rows, &row, NULL) == SCN_OK; count++)
            revision = (uint64_t)row->integer;
        scn_rows_close(rows);
        is_right = is_right && count == revision && revision >= own;
    }
    scn_mirror_close(mirror);
    return is_right ? db : NULL;
}

static void threads_share_it(void **state) {
    mirrored *scene = *state;
    pthread_t threads[3];
    for (size_t at = 0; at < COUNT_OF(threads); at++)
        assert_int_equal(pthread_create(&threads[at], NULL, write_and_count, scene->db), 0);
    for (size_t at = 0; at < COUNT_OF(threads); at++) {
        void *result;
        pthread_join(threads[at], &result);
        assert_non_null(result);
    }
    assert_equals_rebuilt(scene);
}

static void any_allocation_may_fail(void **state) {
    mirrored *scene = *state;
    unsigned refusals = 0;
    for (int building = 0; building <= 1; building++) {
        bool has_fired = true;
        for (uint64_t nth = 1; has_fired; nth++) {
            scn_rows *open = NULL, *rows = NULL;
            mirrored_close(scene);
            mirrored_open(scene);
            if (!building)
                assert_ok(scn_mirror_query(scene->mirror, "SELECT 1", NULL, 0, &open, NULL));
            change(scene,
                   "struct P { x: i32 = 1, at: entity }; component C { p: P, a: any, l: P[] }\n"
                   "create /A #t C { a: 2, l: [{}] }");
            starve_arm(nth);
            scn_status status =
                scn_mirror_query(scene->mirror, "SELECT p_x, a FROM c_C", NULL, 0, &rows, NULL);
            has_fired = starve_disarm();
            assert_status(status, has_fired && status != SCN_OK ? SCN_NO_MEMORY : SCN_OK);
            if (rows) assert_string_equal(text_of_rows(rows), "1|\"2\"");
            refusals += !rows;
            assert_answer(scene, "SELECT p_x, a FROM c_C", "1|\"2\"");
            scn_rows_close(open);
        }
    }
    assert_true(refusals > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        memory_test(nothing_goes_to_disk_unless_there_is_a_path),
        memory_test(a_packed_save_has_its_mirror_in_memory),
        memory_test(no_mirror_replaces_a_save),
        memory_test(handles_share_one_mirror_and_rows_outlive_it),
        memory_test(a_mirror_past_the_limit_says_so),
        memory_test(threads_share_it),
        memory_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
