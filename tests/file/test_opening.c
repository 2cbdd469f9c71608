/* Creating and opening: what is refused, in which words, and that nothing is left behind. */
#include "tests/file/records.h"

#include "storage/platform/handle.h"

#include <lmdb.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_refused(const char *path, scn_status status, const char *words) {
    size_t size, size_after;
    char *before = read_file(path, &size);
    assert_status(try_open(path), status);
    assert_contains(failure.message, path);
    assert_contains(failure.message, words);
    char *after = read_file(path, &size_after);
    assert_int_equal(size_after, size);
    assert_memory_equal(after, before, size + 1);
    assert_false(sdb_path_exists(lock_path(path)));
    free(before);
    free(after);
}

static void assert_bytes_refused(const void *bytes, size_t size, const char *words) {
    const char *path = fresh_path(".scndb");
    write_file(path, bytes, size);
    assert_refused(path, SCN_NOT_A_DATABASE, words);
}

static void foreign_files_are_refused_by_name(void **state) {
    (void)state;
    assert_bytes_refused("", 0, "it is empty");
    assert_bytes_refused("{\"asset\": {}}", 13, "does not start like one");
    const char *pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    assert_bytes_refused(pointer, strlen(pointer), "a Git LFS pointer");
    assert_bytes_refused("SQLite format 3", 16, "a SQLite database");
    assert_bytes_refused((uint32_t[64]){[3] = 0xBEEFC0DE, 1}, 256, "32-bit");
    assert_bytes_refused((uint32_t[64]){[4] = 0xDEC0EFBE}, 256, "big-endian");
    assert_bytes_refused((uint32_t[64]){[4] = 0xBEEFC0DE, 3}, 256, "another version of LMDB");
}

static const char *foreign_lmdb_file(unsigned records, size_t key_size) {
    const char *path = fresh_path(".mdb");
    MDB_env *lmdb;
    MDB_txn *txn;
    MDB_dbi tree;
    assert_int_equal(mdb_env_create(&lmdb), 0);
    assert_int_equal(mdb_env_open(lmdb, path, MDB_NOSUBDIR | MDB_NOLOCK, 0600), 0);
    assert_int_equal(mdb_txn_begin(lmdb, NULL, 0, &txn), 0);
    assert_int_equal(mdb_dbi_open(txn, NULL, 0, &tree), 0);
    for (unsigned i = 0; i < records; i++) {
        char text[32] = {0};
        snprintf(text, sizeof text, "%u", i);
        assert_int_equal(mdb_put(txn, tree, &(MDB_val){key_size, text}, &(MDB_val){24, text}, 0),
                         0);
    }
    assert_int_equal(mdb_txn_commit(txn), 0);
    mdb_env_close(lmdb);
    return path;
}

static void other_programs_lmdb_files_are_refused(void **state) {
    (void)state;
    assert_refused(foreign_lmdb_file(0, 5), SCN_NOT_A_DATABASE, "an empty LMDB file");
    assert_refused(foreign_lmdb_file(1, 5), SCN_NOT_A_DATABASE, "another program's");
    assert_refused(foreign_lmdb_file(2000, 5), SCN_NOT_A_DATABASE, "another program's");
    assert_refused(foreign_lmdb_file(2000, 16), SCN_NOT_A_DATABASE, "another program's");
}

static void a_newer_format_is_refused_by_its_number(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    sdb_view *view = begin_write(file);
    uint64_t format[] = {0, 9, 0};
    memcpy(format, "scenedb", 8);
    assert_ok(sdb_view_put(view, (sdb_key){0, 0}, (sdb_bytes){format, sizeof format}, NULL));
    assert_ok(sdb_view_commit(view, NULL));
    sdb_backend_close(file);
    assert_refused(path, SCN_NEWER_FORMAT, "format version 9");
}

static void damage_is_found_unless_the_file_is_trusted(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    churn(file, 1);
    sdb_backend_close(file);
    size_t size;
    char *bytes = read_file(path, &size);
    char *payload = memmem(bytes, size, (uint64_t[]){1001, 1001}, 16);
    payload[100] ^= 1;
    write_file(path, bytes, size);
    assert_refused(path, SCN_DAMAGED, "record 1000000000000001:1 does not match its checksum");
    assert_contains(failure.message, "at page");

    file = open_file_with(path, (sdb_file_options){.trusted = true});
    sdb_view *view = begin_read(file);
    const char *copy = fresh_path(".scndb");
    assert_status(sdb_file_save(view, copy, NULL, NULL), SCN_DAMAGED);
    assert_false(sdb_path_exists(copy));
    sdb_view_end(view);
    sdb_backend_close(file);

    write_file(path, bytes, 100);
    assert_refused(path, SCN_DAMAGED, "cut short");
    memset(bytes, 0, 512);
    write_file(path, bytes, size);
    assert_refused(path, SCN_DAMAGED, "header is overwritten");
    free(bytes);
}

static void only_regular_files_open(void **state) {
    (void)state;
    const char *path = fresh_path(".scndb");
    assert_status(try_open(path), SCN_NO_FILE);
    assert_false(sdb_path_exists(path));
    assert_status(try_open(scratch_path(".")), SCN_IO);
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_status(try_open(path), SCN_IO);
    assert_contains(failure.message, "not a regular file");
}

static void creating_never_overwrites(void **state) {
    (void)state;
    const char *path = fresh_path(".txt");
    write_file(path, "notes", 5);
    assert_status(sdb_file_create(path, NULL, 0, NULL), SCN_EXISTS);
    assert_int_equal(size_of(path), 5);
    assert_status(sdb_file_create(scratch_path("missing/a.scndb"), NULL, 0, &failure), SCN_NO_FILE);
    assert_contains(failure.message, "missing/a.scndb");
}

static void the_last_to_close_removes_the_lock_file(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend *file = open_file(path);
    assert_ok(try_open_elsewhere(path));
    assert_true(sdb_path_exists(lock_path(path)));
    sdb_backend_close(file);
    assert_false(sdb_path_exists(lock_path(path)));
}

static scn_status grow(sdb_backend *file, uint64_t index) {
    sdb_view *view = begin_write(file);
    scn_status status = put_words(view, index, index, 8000);
    if (status == SCN_OK) return sdb_view_commit(view, NULL);
    sdb_view_end(view);
    return status;
}

static void each_opening_has_its_own_size_limit(void **state) {
    (void)state;
    enum { LIMIT = 1 << 20 };
    const char *path = new_file();
    sdb_backend *limited = open_file_with(path, (sdb_file_options){.max_size = LIMIT});
    sdb_backend *roomy = open_file_with(path, (sdb_file_options){.relaxed = true});
    uint64_t next = 10;
    while (grow(limited, next) == SCN_OK) next++;
    assert_status(grow(limited, next), SCN_FILE_FULL);
    assert_in_range(size_of(path), LIMIT * 9 / 10, LIMIT);
    assert_int_equal(read_value(limited, next - 1), next - 1);
    assert_int_equal(read_value(limited, next), 0);

    sdb_view *held = begin_read(limited);
    for (int i = 0; i < 20; i++) assert_ok(grow(roomy, ++next));
    assert_int_equal(read_value(limited, next), next);
    /* Where a map extends the file, the room that another made is there for all. */
    if (!sdb_maps_extend_files()) assert_status(grow(limited, 5), SCN_FILE_FULL);
    assert_int_equal(get_value(held, 10), 10);
    sdb_view_end(held);

    /* Closing the smaller map must not end the other opening's snapshots. */
    commit_value(roomy, 1, 1);
    held = begin_read(roomy);
    sdb_backend_close(limited);
    child_finish(child_start(child_churns, path));
    assert_int_equal(get_value(held, 1), 1);
    sdb_view_end(held);
    sdb_backend_close(roomy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_files_are_refused_by_name),
        cmocka_unit_test(other_programs_lmdb_files_are_refused),
        cmocka_unit_test(a_newer_format_is_refused_by_its_number),
        cmocka_unit_test(damage_is_found_unless_the_file_is_trusted),
        cmocka_unit_test(only_regular_files_open),
        cmocka_unit_test(creating_never_overwrites),
        cmocka_unit_test(the_last_to_close_removes_the_lock_file),
        cmocka_unit_test(each_opening_has_its_own_size_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
