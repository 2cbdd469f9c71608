/* Creating and opening: what is refused, in which words, and that nothing is left behind. */
#include "tests/file/records.h"

#include "storage/platform/platform.h"

#include <fcntl.h>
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

static void every_descriptor_closes_on_exec(void **state) {
    (void)state;
    enum { MOST = 64 };
    bool was_open[MOST];
    for (int i = 0; i < MOST; i++) was_open[i] = fcntl(i, F_GETFD) >= 0;
    sdb_backend *file = open_file_with(new_file(), (sdb_file_options){.max_size = 1 << 20});
    for (int i = 0; i < MOST; i++) assert_true(was_open[i] || (fcntl(i, F_GETFD) & FD_CLOEXEC));
    sdb_backend_close(file);
    for (int i = 0; i < MOST; i++) assert_int_equal(fcntl(i, F_GETFD) >= 0, was_open[i]);
}

static void closing_unmaps_both_files(void **state) {
    (void)state;
    const char *path = new_file();
    sdb_backend_close(open_file_with(path, (sdb_file_options){.max_size = 1 << 20}));
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[1024]; fgets(line, sizeof line, maps);) assert_null(strstr(line, path));
    fclose(maps);
}

static void child_prints_with_no_output(peer parent, const void *path) {
    (void)parent;
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    sdb_backend *file = open_file(path);
    assert_int_equal(write(STDOUT_FILENO, "printed", 7), -1);
    sdb_backend_close(file);
}

static void a_database_never_becomes_standard_output(void **state) {
    (void)state;
    const char *path = new_file();
    child_finish(child_start(child_prints_with_no_output, path));
    assert_ok(try_open(path));
}

static void child_reads_as_a_guest(peer parent, const void *path) {
    enum { NOBODY = 65534 };
    if (geteuid() == 0 && setuid(NOBODY) != 0) child_skip("cannot give up being root");
    if (access(path, R_OK) != 0) child_skip("the folder for temporary files is private");
    sdb_backend *file = open_file(path);
    assert_true(sdb_backend_is_read_only(file));
    sdb_view *view;
    assert_status(sdb_view_begin_write(file, 0, NULL, &view, &failure), SCN_READ_ONLY);
    assert_contains(failure.message, "Permission denied");
    view = begin_read(file);
    peer_send(parent, get_value(view, 2));
    peer_receive(parent);
    sdb_view_end(view);
    sdb_backend_close(file);
}

static void a_folder_that_cannot_be_written_opens_read_only(void **state) {
    (void)state;
    const char *folder = scratch_path("shipped"), *path = scratch_path("shipped/level.scndb");
    assert_ok(sdb_folder_make(folder, NULL));
    assert_ok(sdb_file_create(path, NULL, 0, NULL));
    child_finish(child_start(child_commits, path));
    assert_int_equal(chmod(scratch_path("."), 0755) | chmod(path, 0666) | chmod(folder, 0555), 0);
    peer guest = child_start(child_reads_as_a_guest, path);
    uint64_t value = 0;
    bool is_reading = peer_try_receive(guest, &value);
    assert_int_equal(chmod(folder, 0755), 0);
    if (!is_reading) child_finish(guest);
    assert_int_equal(value, 7);
    assert_false(sdb_path_exists(lock_path(path)));

    /* The guest's snapshot is in no reader table, so it has to hold writers off. */
    sdb_backend *file = open_file(path);
    sdb_view *view;
    assert_status(sdb_view_begin_write(file, SCN_NO_WAIT, NULL, &view, NULL), SCN_BUSY);
    peer_send(guest, 0);
    commit_value(file, 2, 8);
    child_finish(guest);
    sdb_backend_close(file);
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
    assert_status(grow(limited, 5), SCN_FILE_FULL);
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
        cmocka_unit_test(every_descriptor_closes_on_exec),
        cmocka_unit_test(closing_unmaps_both_files),
        cmocka_unit_test(a_database_never_becomes_standard_output),
        cmocka_unit_test(a_folder_that_cannot_be_written_opens_read_only),
        cmocka_unit_test(each_opening_has_its_own_size_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
