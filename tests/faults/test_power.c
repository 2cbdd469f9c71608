/* Power cuts, simulated from a recording of each operation's writes and syncs. */
#include "tests/faults/recorder.h"

#include "tests/support/folder.h"

typedef struct outcome {
    uint64_t images, broken, lost_one, lost_more;
} outcome;

static void cut(const operation *what, bool relaxed, dishonesty disk, uint64_t images,
                outcome *totals) {
    uint64_t seed = setting("SCENEDB_SEED", 1);
    const char *image = fresh_path(".scndb");
    trial run = trial_begin(what, fresh_folder());
    run.relaxed = relaxed;
    recording *tape = record_trial(&run);
    trial_end(&run);
    for (; images > 0; images--, totals->images++) {
        int acknowledged = (int)cut_power(tape, disk, &seed, image);
        int done = steps_done(what, image, &run.error);
        assert_true(done <= acknowledged + 1);
        if (done == NOT_WHOLE && disk == HONEST) fail_msg("%s: %s", what->name, run.error.message);
        totals->broken += done == NOT_WHOLE;
        totals->lost_one += done != NOT_WHOLE && done == acknowledged - 1;
        totals->lost_more += done != NOT_WHOLE && done < acknowledged - 1;
    }
    recording_free(tape);
}

static outcome cut_each(const char *title, bool relaxed, dishonesty disk, uint64_t images_each) {
    outcome totals = {0};
    for (const operation *what = NULL; (what = next_operation(what));) {
        bool applies = what->renames ? !relaxed : disk != IGNORES_FOLDER_SYNCS;
        if (applies && !what->reads_only) cut(what, relaxed, disk, images_each, &totals);
    }
    print_message("%s: %lu images, %lu broken, %lu lost one commit, %lu lost more\n", title,
                  totals.images, totals.broken, totals.lost_one, totals.lost_more);
    return totals;
}

/* One of the operations overwrites a slot: the slot is the old save or the new one, whole. */
static void nothing_acknowledged_is_lost(void **state) {
    (void)state;
    outcome totals = cut_each("durable", false, HONEST, trial_count(25, 625));
    assert_int_equal(totals.lost_one + totals.lost_more, 0);
}

static void the_relaxed_mode_loses_at_most_the_last_commit(void **state) {
    (void)state;
    outcome totals = cut_each("relaxed", true, HONEST, trial_count(20, 500));
    assert_true(totals.lost_one > 0);
    assert_int_equal(totals.lost_more, 0);
}

static void a_disk_that_ignores_syncs_breaks_files(void **state) {
    (void)state;
    assert_true(cut_each("syncs ignored", false, IGNORES_FILE_SYNCS, trial_count(5, 125)).broken >
                0);
}

static void a_disk_that_ignores_folder_syncs_loses_saves(void **state) {
    (void)state;
    outcome totals =
        cut_each("folder syncs ignored", false, IGNORES_FOLDER_SYNCS, trial_count(20, 250));
    assert_true(totals.lost_one > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_acknowledged_is_lost),
        cmocka_unit_test(the_relaxed_mode_loses_at_most_the_last_commit),
        cmocka_unit_test(a_disk_that_ignores_syncs_breaks_files),
        cmocka_unit_test(a_disk_that_ignores_folder_syncs_loses_saves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
