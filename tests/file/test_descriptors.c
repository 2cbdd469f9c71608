/* What POSIX adds to opening a file: descriptors, permissions and limits. */
#include "tests/file/records.h"

#include "storage/platform/platform.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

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

static void child_works_in_little_address_space(peer parent, const void *path) {
    (void)parent;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    child_skip("sanitizers need all of the address space");
#endif
    enum { WORDS = 8000, MEBIBYTE = 1 << 20, SPACE = 600 * MEBIBYTE };
    make_maps_small();
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){SPACE, SPACE}), 0);
    sdb_backend *file = open_file_with(path, (sdb_file_options){.max_size = MEBIBYTE});
    void *volatile hosts_memory = malloc(SPACE - 100 * MEBIBYTE);
    assert_non_null(hosts_memory);
    commit_value(file, 1, 1);
    sdb_view *view = begin_read(file);
    assert_ok(sdb_file_save(view, fresh_path(".scndb"), NULL, NULL));
    sdb_view_end(view);
    sdb_backend_close(file);

    file = open_file(path);
    view = begin_write(file);
    scn_status status = SCN_OK;
    for (uint64_t index = 10; status == SCN_OK; index++) status = put_words(view, index, 1, WORDS);
    assert_status(status, SCN_NO_MEMORY);
    sdb_view_end(view);
    free(hosts_memory);
    churn(file, 100);
    assert_int_equal(read_value(file, 1), 1100);
    sdb_backend_close(file);
}

static void the_host_keeps_its_address_space(void **state) {
    (void)state;
    child_finish(child_start(child_works_in_little_address_space, new_file()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_descriptor_closes_on_exec),
        cmocka_unit_test(closing_unmaps_both_files),
        cmocka_unit_test(a_database_never_becomes_standard_output),
        cmocka_unit_test(a_folder_that_cannot_be_written_opens_read_only),
        cmocka_unit_test(the_host_keeps_its_address_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
