/* A file system that is really full, and a file at its size limit: a status says so, the earlier
 * contents are intact, no temporary file stays, and the same handle works once there is room. */
#include "tests/faults/operations.h"

#include "scenedb/value.h"
#include "tests/support/child.h"
#include "tests/support/folder.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BLOCK = 4096 };

/* Only this process sees the mount, and it goes when the process does. */
static void mount_small_disk(const char *folder) {
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("scenedb", folder, "tmpfs", 0, "size=2m") != 0)
        child_skip("this user may not mount a small file system");
}

/* A nameless file that takes all but `room` bytes. Closing it gives them back. */
static int fill(const char *folder, off_t room) {
    static const char block[BLOCK];
    int ballast = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    off_t size = 0;
    while (write(ballast, block, sizeof block) == sizeof block) size += BLOCK;
    assert_int_equal(ftruncate(ballast, size - room), 0);
    return ballast;
}

static scn_status run_on_full_disk(const operation *what, const char *folder, off_t room) {
    trial run = trial_begin(what, folder);
    if (!what->renames || what->also_commits) assert_ok(scn_db_open(run.path, NULL, &run.db, NULL));
    size_t files = count_files(folder);
    int ballast = fill(folder, room);
    scn_status status = what->step(&run, 1);
    if (status != SCN_OK) {
        assert_status(status, SCN_DISK_FULL);
        assert_contains(run.error.message, "the disk is full");
        assert_in_range(count_files(folder), 0, files);
        assert_int_equal(steps_done(what, run.path, &run.error), 0);
    }
    close(ballast);
    if (status != SCN_OK) assert_ok(what->step(&run, 1));
    trial_end(&run);
    assert_int_equal(count_files(folder), 1);
    return status;
}

static void child_fills_the_disk(peer parent, const void *folder) {
    (void)parent;
    mount_small_disk(folder);
    uint64_t refusals = 0;
    for (const operation *what = NULL; (what = next_operation(what));) {
        off_t stride = (off_t)trial_count(8, 1) * BLOCK;
        for (off_t room = 0; run_on_full_disk(what, folder, room) != SCN_OK; room += stride)
            refusals++;
    }
    assert_true(refusals > 0);
    print_message("a full disk: %lu refusals, each retried with success\n", refusals);
}

static void a_full_disk_loses_nothing(void **state) {
    (void)state;
    operation_named("calls");
    child_finish(child_start(child_fills_the_disk, fresh_folder()));
}

static void child_loads_from_a_full_disk(peer parent, const void *folder) {
    (void)parent;
    mount_small_disk(folder);
    trial run = trial_begin(operation_named("reads"), folder);
    int ballast = fill(folder, 0);
    assert_ok(run.operation->step(&run, 1));
    scn_txn *txn;
    assert_status(scn_txn_begin_write(run.db, NULL, &txn, &run.error), SCN_DISK_FULL);
    close(ballast);
    assert_ok(operation_named("calls")->step(&run, 1));
    trial_end(&run);
}

static void a_save_on_a_full_disk_still_loads(void **state) {
    (void)state;
    operation_named("reads");
    child_finish(child_start(child_loads_from_a_full_disk, fresh_folder()));
}

static void child_meets_its_resource_limit(peer parent, const void *folder) {
    (void)parent;
    trial run = trial_begin(operation_named("calls"), folder);
    assert_ok(scn_db_open(run.path, NULL, &run.db, NULL));
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit limit = {size_of(run.path) + 100, RLIM_INFINITY};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    scn_txn *txn;
    static const char picture[1 << 20];
    scn_value value = {SCN_KIND_BYTES, .data = picture, .size = sizeof picture};
    assert_ok(scn_txn_begin_write(run.db, NULL, &txn, NULL));
    assert_ok(scn_meta_set(txn, "picture", &value));
    assert_status(scn_txn_commit(txn, NULL, NULL), SCN_DISK_FULL);
    assert_int_equal(steps_done(run.operation, run.path, &run.error), 0);
}

static void the_systems_limit_on_a_file_is_a_full_disk(void **state) {
    (void)state;
    operation_named("calls");
    child_finish(child_start(child_meets_its_resource_limit, fresh_folder()));
}

static scn_status run_within(const operation *what, const char *folder, uint64_t room) {
    trial run = trial_begin(what, folder);
    run.max_file_size = size_of(run.path) + room;
    scn_status status = SCN_OK;
    unsigned done = 0;
    while (done < what->steps && (status = what->step(&run, done + 1)) == SCN_OK) done++;
    if (status != SCN_OK) assert_status(status, SCN_FILE_FULL);
    assert_in_range(size_of(run.path), 0, run.max_file_size);
    assert_int_equal(steps_done(what, run.path, &run.error), done);
    trial_end(&run);
    return status;
}

static void the_size_limit_loses_nothing(void **state) {
    (void)state;
    const char *folder = fresh_folder();
    uint64_t refusals = 0, stride = trial_count(8, 1) * BLOCK;
    for (const operation *what = NULL; (what = next_operation(what));) {
        if (what->renames || what->reads_only) continue;
        for (uint64_t room = 0; run_within(what, folder, room) != SCN_OK; room += stride)
            refusals++;
    }
    assert_true(refusals > 0);
    print_message("the size limit: %lu refusals\n", refusals);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_loses_nothing),
        cmocka_unit_test(a_save_on_a_full_disk_still_loads),
        cmocka_unit_test(the_systems_limit_on_a_file_is_a_full_disk),
        cmocka_unit_test(the_size_limit_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
