/* The first allocation, write or sync of each step fails, then the second, until none is left. Each
 * gives a status and all or nothing, works when tried again, and leaks no descriptor.
 * LeakSanitizer watches the memory. */
#include "tests/faults/intercept.h"
#include "tests/faults/readings.h"

#include "tests/support/folder.h"

#include <dirent.h>
#include <errno.h>

typedef struct fault {
    const char *name;
    void (*arm)(uint64_t nth, bool and_later);
    bool (*disarm)(void);
    scn_status status;
    bool and_later;
    uint64_t quick_stride;
} fault;

static uint64_t disk_calls, first_failing, last_failing;
static int disk_error;

/* A full disk still lets a file shrink. */
static int fail_disk_call(disk_call *call) {
    if (++disk_calls < first_failing || disk_calls > last_failing) return 0;
    return call->kind == DISK_RESIZE && disk_error == ENOSPC ? 0 : disk_error;
}

static void fail_disk(int code, uint64_t nth, bool and_later) {
    disk_error = code;
    disk_calls = 0;
    first_failing = nth;
    last_failing = and_later ? UINT64_MAX : nth;
    watch_disk(fail_disk_call, NULL);
}

static void break_disk(uint64_t nth, bool and_later) { fail_disk(EIO, nth, and_later); }
static void fill_disk(uint64_t nth, bool and_later) { fail_disk(ENOSPC, nth, and_later); }

static bool mend_disk(void) {
    watch_disk(NULL, NULL);
    return disk_calls >= first_failing;
}

static size_t count_descriptors(void) {
    DIR *list = opendir("/proc/self/fd");
    size_t count = 0;
    while (readdir(list)) count++;
    closedir(list);
    return count;
}

/* False once the step has fewer than `nth` calls to fail. */
static bool fail_once(const fault *kind, const operation *what, unsigned step, uint64_t nth,
                      const char *folder) {
    size_t descriptors = count_descriptors();
    trial run = trial_begin(what, folder);
    for (unsigned number = 1; number < step; number++) assert_ok(what->step(&run, number));
    kind->arm(nth, kind->and_later);
    scn_status status = what->step(&run, step);
    bool fired = kind->disarm();
    /* SQLite calls any failed sync an I/O error. */
    bool fits = status == kind->status ||
                (what->step == step_sql && kind->status == SCN_DISK_FULL && status == SCN_IO);
    if (status != SCN_OK && (!fired || !fits || run.error.status != status))
        fail_msg("%s %u, %s %lu: %s: %s", what->name, step, kind->name, nth,
                 scn_status_name(status), run.error.message);
    /* After a failed write of its header, a file has to be opened again. */
    if (kind->status != SCN_NO_MEMORY) trial_end(&run);

    int done = steps_done(what, run.path, &run.error);
    int expected = (int)step - (status != SCN_OK || what->reads_only);
    /* A failure after the rename cannot take it back; the new file is whole. */
    if (done != expected && !(what->renames && done == (int)step))
        fail_msg("%s %u, %s %lu: %s with %d steps done (%s)", what->name, step, kind->name, nth,
                 scn_status_name(status), done, run.error.message);
    if (status != SCN_OK && done < (int)step) assert_ok(what->step(&run, step));
    trial_end(&run);
    assert_int_equal(count_files(folder), 1);
    assert_int_equal(count_descriptors(), descriptors);
    return fired;
}

static void sweep(void **state) {
    enum { FEWEST_FAILURES = 3 }; /* with none, the faults no longer reach the library */
    const fault *kind = *state;
    uint64_t seed = setting("SCENEDB_SEED", 1), stride = trial_count(kind->quick_stride, 1);
    uint64_t failures = 0;
    const char *folder = fresh_folder();
    for (const operation *what = NULL; (what = next_operation(what));) {
        for (unsigned step = 1; step <= what->steps; step++) {
            for (uint64_t nth = 1 + random_below(&seed, stride);
                 fail_once(kind, what, step, nth, folder); nth += stride)
                failures++;
        }
    }
    assert_true(failures >= FEWEST_FAILURES);
    print_message("%s: %lu failures, each all or nothing\n", kind->name, failures);
}

int main(void) {
    static fault faults[] = {
        {"one allocation", fail_allocation, stop_failing_allocations, SCN_NO_MEMORY, false, 101},
        {"all later allocations", fail_allocation, stop_failing_allocations, SCN_NO_MEMORY, true,
         211},
        {"one write or sync", break_disk, mend_disk, SCN_IO, false, 11},
        {"all later writes and syncs", fill_disk, mend_disk, SCN_DISK_FULL, true, 11},
    };
    struct CMUnitTest tests[COUNT_OF(faults)];
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        tests[i] = (struct CMUnitTest){faults[i].name, sweep, .initial_state = &faults[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
