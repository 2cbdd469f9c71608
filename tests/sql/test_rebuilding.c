/* Each reason to build the mirror anew, where it lives, and the standalone copy. */
#include "tests/sql/mirrored.h"

#include "db/core/catalog.h"
#include "tests/support/child.h"
#include "tests/support/folder.h"

#include <ftw.h>
#include <limits.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 8192 };

static void copy_bytes(const char *from, const char *to) {
    size_t size;
    char *data = read_file(from, &size);
    write_file(to, data, size);
    free(data);
}

/* Overwrites part of a file, and sets its time to `seconds` after what it was. */
static void scribble(const char *path, uint64_t offset, size_t size, int64_t seconds) {
    char junk[PAGE];
    int64_t time_ns = modified_ns(path);
    FILE *file = fopen(path, "r+b");
    assert_int_equal(fseek(file, (long)offset, SEEK_SET), 0);
    assert_int_equal(fwrite(memset(junk, 'Z', size), 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    set_modified_ns(path, time_ns + seconds * 1000000000);
}

static uint64_t last_offset_of(const char *path, const char *text) {
    size_t size, length = strlen(text);
    char *data = read_file(path, &size);
    size_t offset = size - length;
    while (offset > 0 && memcmp(data + offset, text, length) != 0) offset--;
    free(data);
    assert_true(offset > 0);
    return offset;
}

static void commits_leave_the_mirror_alone(void **state) {
    mirrored *scene = *state;
    uint64_t revision;
    add_roots(scene, 1);
    assert_int_equal(access(scene->cache, F_OK), -1);
    assert_true(refresh_rebuilds(scene));
    assert_false(refresh_rebuilds(scene));
    assert_contains(mirror_path(scene), scene->cache);
    add_roots(scene, 1);
    run_in_sqlite(mirror_path(scene), "SELECT iif(count() = 1, 1, json('fails')) FROM entities");
    assert_false(refresh_rebuilds(scene));
    assert_ok(scn_mirror_refresh(scene->mirror, &revision, NULL));
    assert_int_equal(revision, 2);
    run_in_sqlite(mirror_path(scene), "SELECT iif(count() = 2, 1, json('fails')) FROM entities");
    assert_false(refresh_rebuilds(scene));
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path) != 0 && rmdir(path) != 0;
}

static void a_missing_mirror_is_rebuilt(void **state) {
    mirrored *scene = *state;
    add_roots(scene, 3);
    assert_true(refresh_rebuilds(scene));
    assert_int_equal(unlink(mirror_path(scene)), 0);
    assert_answer(scene, "SELECT count() FROM entities", "3");
    assert_int_equal(nftw(scene->cache, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
    assert_answer(scene, "SELECT count() FROM entities", "3");
}

static void a_mirror_that_was_written_to_is_rebuilt(void **state) {
    mirrored *scene = *state;
    const char *path = mirror_path(scene),
               *check = "SELECT count() FROM entities WHERE name = 'bulk'";
    char guard[PATH_MAX];
    snprintf(guard, sizeof guard, "%s-guard", path);
    add_roots(scene, 500);
    assert_answer(scene, check, "500");
    scribble(path, last_offset_of(path, "bulk"), 1, 1); /* which SQLite cannot notice */
    assert_answer(scene, check, "500");
    assert_int_equal(truncate(path, 2 * PAGE), 0);
    assert_answer(scene, check, "500");
    write_file(path, "junk", 4);
    assert_answer(scene, check, "500");
    usleep(20000); /* a file's time moves in steps */
    run_in_sqlite(path, "DELETE FROM entities WHERE id = 1");
    assert_answer(scene, check, "500");
    scribble(guard, 8, 1, 0);
    assert_true(refresh_rebuilds(scene));
}

static void damage_that_leaves_no_trace_is_found_by_sqlite(void **state) {
    mirrored *scene = *state;
    const char *path = mirror_path(scene), *check = "SELECT sum(name = 'bulk') FROM entities";
    add_roots(scene, 500);
    assert_answer(scene, check, "500");
    scribble(path, 0, 100, 0);
    assert_answer(scene, check, "500");
    scribble(path, last_offset_of(path, "bulk") / PAGE * PAGE, PAGE, 0);
    assert_answer(scene, check, "500");

    /* Rows that were given cannot be taken back, so this query fails and the next one mends. */
    scribble(path, last_offset_of(path, "bulk") / PAGE * PAGE, PAGE, 0);
    assert_status(try_sql(scene, "SELECT name FROM entities"), SCN_IO);
    assert_contains(scene->error.message, "run the query again");
    assert_true(refresh_rebuilds(scene));

    scribble(path, last_offset_of(path, "bulk") / PAGE * PAGE, PAGE, 0);
    add_roots(scene, 1);
    assert_true(refresh_rebuilds(scene));
    assert_equals_rebuilt(scene);
}

/* Logs a megabyte that changes no row: filling the log with real commits would take long. */
static void pad_log(scn_txn *txn) {
    for (scn_id id = 64; id < 1000000; id += 64)
        sdb_log_note(&txn->store, sdb_topic(SCN_CHANGE_META, 0), id, 0x5555555555555555U);
}

static void a_mirror_too_far_behind_is_rebuilt(void **state) {
    mirrored *scene = *state;
    scn_stats stats = {sizeof stats};
    add_roots(scene, 1);
    assert_true(refresh_rebuilds(scene));
    while (stats.oldest_logged_revision <= 2) {
        scn_txn *txn = begin_change(scene);
        assert_ok(scn_txn_stats(txn, &stats));
        assert_ok(scn_entity_set_static(txn, 1, true));
        pad_log(txn);
        assert_ok(scn_txn_commit(txn, NULL, NULL));
    }
    assert_true(refresh_rebuilds(scene));
    assert_answer(scene, "SELECT static FROM entities", "1");
}

static void a_change_to_everything_is_quicker_rebuilt(void **state) {
    add_roots(*state, 11000);
    assert_true(refresh_rebuilds(*state));
    change(*state, "destroy /bulk");
    assert_true(refresh_rebuilds(*state));
    assert_answer(*state, "SELECT count() FROM entities", "0");
}

static void another_history_is_noticed(void **state) {
    mirrored *scene = *state;
    const char *fork = fresh_path(".scndb");
    change(scene, "create /Start");
    for (int further = 0; further < 2; further++) {
        mirrored_close(scene);
        copy_bytes(scene->path, fork);
        mirrored_open(scene);
        change(scene, "rename @1 to \"Lost\"");
        assert_answer(scene, "SELECT name FROM entities WHERE id = 1", "\"Lost\"");
        mirrored_close(scene);
        copy_bytes(fork, scene->path);
        mirrored_open(scene);
        for (int i = 0; i <= further; i++) add_roots(scene, 1);
        assert_answer(scene, "SELECT name FROM entities WHERE id = 1", "\"Start\"");
    }
}

static void a_restore_is_noticed(void **state) {
    mirrored *scene = *state;
    const char *save = fresh_path(".scndb");
    change(scene, "create /Kept");
    assert_ok(scn_db_save(scene->db, save, NULL, NULL, NULL));
    change(scene, "component Late { n: i32 }; create /Lost Late {}");
    assert_true(refresh_rebuilds(scene));
    assert_ok(scn_db_restore(scene->db, save, NULL, NULL, NULL));
    assert_answer(scene, "SELECT name FROM entities", "\"Kept\"");
    assert_equals_rebuilt(scene);
}

static int count_in(sqlite3 *other, const char *sql) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(other, sql, -1, &statement, NULL) != SQLITE_OK ||
        sqlite3_step(statement) != SQLITE_ROW)
        fail_msg("%s", sqlite3_errmsg(other));
    int count = sqlite3_column_int(statement, 0);
    sqlite3_finalize(statement);
    return count;
}

typedef struct onlooker {
    const char *path;
    int looks;
} onlooker;

static bool look_at_the_mirror(void *context, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    onlooker *self = context;
    run_in_sqlite(self->path, "SELECT count() FROM entities, c_Early");
    self->looks++;
    return true;
}

static void another_program_finds_every_table_during_a_rebuild(void **state) {
    mirrored *scene = *state;
    change(scene, "component Early { n: i32 }; create /First Early");
    assert_true(refresh_rebuilds(scene));
    onlooker passing = {mirror_path(scene)};
    sqlite3 *staying;
    assert_int_equal(sqlite3_open(passing.path, &staying), SQLITE_OK);
    assert_int_equal(count_in(staying, "SELECT count() FROM entities"), 1);

    change(scene, "component Late { n: i32 }; create /Second Late");
    add_roots(scene, 11000);
    change(scene, "destroy /bulk");
    scn_mirror_set_progress(scene->mirror, &(scn_progress){look_at_the_mirror, &passing});
    assert_true(refresh_rebuilds(scene));
    scn_mirror_set_progress(scene->mirror, NULL);
    assert_true(passing.looks > 3);
    assert_int_equal(count_in(staying, "SELECT count() FROM entities, c_Late"), 2);
    assert_int_equal(count_files(scene->cache), 4); /* the mirror, -guard, -wal and -shm */
    sqlite3_close(staying);
    assert_false(refresh_rebuilds(scene));
    assert_equals_rebuilt(scene);
}

static void many_component_types_all_get_sound_tables(void **state) {
    mirrored *scene = *state;
    assert_true(refresh_rebuilds(scene));
    scn_txn *txn = begin_change(scene);
    for (int number = 0; number < 300; number++) {
        char text[100];
        snprintf(text, sizeof text, "component C%d { e: entity }; create /x C%d", number, number);
        assert_txn_ok(txn, scn_txn_execute(txn, text, NULL));
    }
    scene_commit(txn);
    assert_true(refresh_rebuilds(scene));
    assert_answer(scene, "SELECT * FROM c_C0, c_C70, c_C299", "1|null|71|null|300|null");
    assert_answer(scene, "SELECT count() FROM sqlite_master WHERE tbl_name GLOB 'c_C*'", "600");
    run_in_sqlite(mirror_path(scene), "SELECT iif(integrity_check = 'ok', 1, json('fails'))"
                                      " FROM pragma_integrity_check");
    change(scene, "alter C3 add n: i8 = 4");
    assert_false(refresh_rebuilds(scene));
    assert_equals_rebuilt(scene);
}

static void mirrors_of_deleted_databases_are_removed(void **state) {
    mirrored *kept = *state;
    assert_answer(kept, "SELECT 1", "1");
    size_t files_of_one = count_files(kept->cache);
    for (int i = 0; i < 4; i++) {
        mirrored passing = {fresh_path(".scndb")};
        mirrored_open(&passing);
        assert_answer(&passing, "SELECT 1", "1");
        mirrored_close(&passing);
        assert_int_equal(count_files(kept->cache), 2 * files_of_one);
        assert_int_equal(unlink(passing.path), 0);
    }
    assert_false(refresh_rebuilds(kept));
}

static void use_path(mirrored *scene, const char *path) {
    scn_mirror_close(scene->mirror);
    scn_mirror_options options = {sizeof options, path};
    assert_ok(scn_mirror_open(scene->db, &options, &scene->mirror, NULL));
}

static void a_chosen_path_is_used(void **state) {
    mirrored *scene = *state;
    add_roots(scene, 2);
    assert_int_equal(chdir(fresh_folder()), 0);
#ifdef _WIN32
    use_path(scene, "mirror");
#else
    use_path(scene, "file:mirror?mode=memory");
#endif
    assert_int_equal(chdir("/"), 0);
    assert_answer(scene, "SELECT count() FROM entities", "2");
    assert_true(size_of(mirror_path(scene)) > 0);
    write_file(mirror_path(scene), "junk", 4);
    assert_answer(scene, "SELECT count() FROM entities", "2");
    assert_int_equal(access(scene->cache, F_OK), -1);

    scn_mirror *nowhere;
    scn_mirror_options options = {sizeof options, scratch_path("no such folder/mirror")};
    assert_status(scn_mirror_open(scene->db, &options, &nowhere, NULL), SCN_NO_FILE);
}

static void a_file_that_is_not_a_mirror_is_never_replaced(void **state) {
    mirrored *scene = *state;
    const char *const paths[] = {fresh_path(".txt"), fresh_path(".sqlite"), scene->path};
    write_file(paths[0], "notes", 5);
    run_in_sqlite(paths[1], "CREATE TABLE mine(x)");
    for (size_t i = 0; i < 2 * COUNT_OF(paths); i++) {
        uint64_t size = size_of(paths[i / 2]), files = count_files(scratch_path(""));
        use_path(scene, paths[i / 2]);
        assert_status(try_sql(scene, "SELECT 1"), SCN_EXISTS);
        assert_contains(scene->error.message, "is not a mirror");
        assert_int_equal(size_of(paths[i / 2]), size);
        assert_int_equal(count_files(scratch_path("")), files);
    }
    assert_status(scn_mirror_copy(scene->mirror, scene->path, NULL, NULL), SCN_EXISTS);
}

static void the_sqlite3_program_reads_the_copy(void **state) {
    mirrored *scene = *state;
    const char *folder = fresh_folder(), *output = fresh_path(".txt");
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/copy.sqlite", folder);
    uint64_t revision;
    write_file(copy, "older", 5);
    change(scene, "component Health { hp: i32 }; create /Camp/Orc #enemy Health { hp: 5 }");
    assert_ok(scn_mirror_copy(scene->mirror, copy, &revision, NULL));
    assert_int_equal(revision, 1);

    const char *sql = "PRAGMA journal_mode; PRAGMA integrity_check; SELECT path, tag, hp FROM paths"
                      " JOIN tags USING (entity) JOIN c_Health ON _entity = entity";
    const char *arguments[] = {"sqlite3",   "-init", "/dev/null", "-batch",
                               "-readonly", copy,    sql,         NULL};
    if (!run_tool(arguments, output)) skip();
    char *text = read_file(output, NULL);
    assert_string_equal(text, "delete\nok\n/Camp/Orc|enemy|5\n");
    free(text);
    assert_int_equal(count_files(folder), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        mirrored_file_test(commits_leave_the_mirror_alone),
        mirrored_file_test(a_missing_mirror_is_rebuilt),
        mirrored_file_test(a_mirror_that_was_written_to_is_rebuilt),
        mirrored_file_test(damage_that_leaves_no_trace_is_found_by_sqlite),
        mirrored_file_test(a_mirror_too_far_behind_is_rebuilt),
        mirrored_file_test(a_change_to_everything_is_quicker_rebuilt),
        mirrored_file_test(another_history_is_noticed),
        mirrored_file_test(a_restore_is_noticed),
        mirrored_file_test(another_program_finds_every_table_during_a_rebuild),
        mirrored_file_test(many_component_types_all_get_sound_tables),
        mirrored_file_test(mirrors_of_deleted_databases_are_removed),
        mirrored_file_test(a_chosen_path_is_used),
        mirrored_file_test(a_file_that_is_not_a_mirror_is_never_replaced),
        mirrored_file_test(the_sqlite3_program_reads_the_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
