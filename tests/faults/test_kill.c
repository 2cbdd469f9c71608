/* SIGKILL in the middle of each operation leaves one whole revision, no older than the last that
 * was acknowledged, and blocks nobody. */
#include "tests/faults/intercept.h"
#include "tests/faults/operations.h"

#include "storage/platform/platform.h"
#include "tests/support/child.h"
#include "tests/support/folder.h"

#include <signal.h>

/* Each call to the disk has a moment before it and one after. */
static uint64_t moments, fatal_moment;

static void pass_moment(const disk_call *call) {
    (void)call;
    if (++moments == fatal_moment) raise(SIGKILL);
}

static int pass_moment_before(disk_call *call) {
    pass_moment(call);
    return 0;
}

static void child_runs(peer parent, const void *context) {
    trial run = *(const trial *)context;
    watch_disk(pass_moment_before, pass_moment);
    peer_send(parent, 0);
    for (unsigned number = 1; number <= run.operation->steps; number++) {
        assert_ok(run.operation->step(&run, number));
        peer_send(parent, number);
    }
    trial_end(&run);
}

typedef struct extent {
    uint64_t moments;
    uint64_t duration_ns;
} extent;

static extent measure(const operation *what, const char *folder) {
    trial run = trial_begin(what, folder);
    moments = fatal_moment = 0;
    watch_disk(pass_moment_before, pass_moment);
    uint64_t start = sdb_monotonic_ns();
    for (unsigned number = 1; number <= what->steps; number++) assert_ok(what->step(&run, number));
    trial_end(&run);
    watch_disk(NULL, NULL);
    return (extent){moments, sdb_monotonic_ns() - start};
}

/* Dies at a call to the disk or at a random time, and gives the last acknowledged step. */
static uint64_t run_until_killed(const trial *run, extent whole, uint64_t *seed) {
    moments = 0;
    fatal_moment = random_below(seed, 3) ? 1 + random_below(seed, whole.moments) : 0;
    peer child = child_start(child_runs, run);
    uint64_t acknowledged = peer_receive(child);
    if (!fatal_moment) {
        sdb_sleep_ns(random_below(seed, whole.duration_ns));
        kill(child.id, SIGKILL);
    }
    for (uint64_t number; peer_try_receive(child, &number);) acknowledged = number;
    child_kill(child);
    return acknowledged;
}

static int assert_whole(trial *run, uint64_t least) {
    int done = steps_done(run->operation, run->path, &run->error);
    if (done == NOT_WHOLE) fail_msg("%s: %s", run->operation->name, run->error.message);
    assert_in_range(done, least, least + 1);
    return done;
}

/* True if the operation was cut short. */
static bool kill_once(const operation *what, const char *folder, extent whole, uint64_t *seed) {
    trial run = trial_begin(what, folder);
    run.relaxed = random_below(seed, 4) == 0;
    run.unsynced = random_below(seed, 4) == 0;
    /* With the file open here too, the dead process's locks have to be recovered, not made anew. */
    scn_db *bystander = NULL;
    if (HAS_ROBUST_MUTEX && !what->renames && random_below(seed, 2))
        assert_ok(scn_db_open(run.path, NULL, &bystander, NULL));
    uint64_t acknowledged = run_until_killed(&run, whole, seed);
    assert_whole(&run, acknowledged);
    if (bystander) {
        scn_txn *txn;
        assert_ok(scn_txn_begin_write(bystander, NULL, &txn, NULL));
        scn_txn_abort(txn);
    }
    /* The rest of the operation now ends where it would have. */
    unsigned done = (unsigned)assert_whole(&run, acknowledged);
    while (done < what->steps) assert_ok(what->step(&run, ++done));
    trial_end(&run);
    scn_db_close(bystander);
    assert_whole(&run, what->steps);
    assert_int_equal(count_files(folder), 1);
    return acknowledged < what->steps;
}

static void a_killed_process_leaves_a_whole_revision(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 1), each = trial_count(5, 250), kills = 0;
    const char *folder = fresh_folder();
    for (const operation *what = NULL; (what = next_operation(what));) {
        if (what->reads_only) continue;
        extent whole = measure(what, folder);
        for (uint64_t cut_short = 0; cut_short < each;)
            cut_short += kill_once(what, folder, whole, &seed);
        kills += each;
    }
    print_message("%lu kills before the last acknowledgement: none lost or mixed\n", kills);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_killed_process_leaves_a_whole_revision)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
