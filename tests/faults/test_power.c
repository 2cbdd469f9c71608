/* Power cuts, simulated from a recording of each operation's writes and syncs. */
#include "tests/faults/recorder.h"

#include "storage/pages/unsynced.h"
#include "tests/support/folder.h"

typedef struct outcome {
    uint64_t images, broken, refused, lost_one, lost_more;
} outcome;

typedef enum mode { DURABLE, RELAXED, UNSYNCED } mode;

/* Makes a mark that the image has stand for an earlier boot. */
static void restart_machine(const char *image) {
    if (!sdb_path_exists(image)) return;
    size_t size, boot_at = SDB_UNSYNCED_MARK_AT + offsetof(sdb_unsynced_mark, boot);
    char *bytes = read_file(image, &size);
    if (size > boot_at) bytes[boot_at] ^= 1;
    write_file(image, bytes, size);
    free(bytes);
}

static void cut(const operation *what, mode syncs, dishonesty disk, uint64_t images,
                outcome *totals) {
    uint64_t seed = setting("SCENEDB_SEED", 1);
    const char *image = fresh_path(".scndb");
    trial run = trial_begin(what, fresh_folder());
    run.relaxed = syncs == RELAXED;
    run.unsynced = syncs == UNSYNCED;
    recording *tape = record_trial(&run);
    trial_end(&run);
    for (; images > 0; images--, totals->images++) {
        int acknowledged = (int)cut_power(tape, disk, &seed, image);
        if (run.unsynced) restart_machine(image);
        int done = steps_done(what, image, &run.error);
        if (done == NOT_WHOLE && run.unsynced &&
            strstr(run.error.message, "was open as unsynced")) {
            totals->refused++;
            continue;
        }
        assert_true(done <= acknowledged + 1);
        if (done == NOT_WHOLE && disk == HONEST) fail_msg("%s: %s", what->name, run.error.message);
        totals->broken += done == NOT_WHOLE;
        totals->lost_one += done != NOT_WHOLE && done == acknowledged - 1;
        totals->lost_more += done != NOT_WHOLE && done < acknowledged - 1;
    }
    recording_free(tape);
}

static outcome cut_each(const char *title, mode syncs, dishonesty disk, uint64_t images_each) {
    outcome totals = {0};
    for (const operation *what = NULL; (what = next_operation(what));) {
        bool applies = what->renames ? syncs == DURABLE : disk != IGNORES_FOLDER_SYNCS;
        if (applies && !what->reads_only) cut(what, syncs, disk, images_each, &totals);
    }
    print_message("%s: %lu images, %lu broken, %lu refused, %lu lost one commit, %lu lost more\n",
                  title, totals.images, totals.broken, totals.refused, totals.lost_one,
                  totals.lost_more);
    return totals;
}

/* One of the operations overwrites a slot: the slot is the old save or the new one, whole. */
static void nothing_acknowledged_is_lost(void **state) {
    (void)state;
    outcome totals = cut_each("durable", DURABLE, HONEST, trial_count(25, 625));
    assert_int_equal(totals.lost_one + totals.lost_more, 0);
}

static void the_relaxed_mode_loses_at_most_the_last_commit(void **state) {
    (void)state;
    outcome totals = cut_each("relaxed", RELAXED, HONEST, trial_count(20, 500));
    assert_true(totals.lost_one > 0);
    assert_int_equal(totals.lost_more, 0);
}

/* A system with no boot id syncs as in the relaxed mode. */
static void an_unsynced_file_is_whole_or_refused_by_name(void **state) {
    (void)state;
    outcome totals = cut_each("unsynced", UNSYNCED, HONEST, trial_count(20, 500));
    assert_int_equal(totals.refused > 0, sdb_boot_id() != 0);
    assert_true(totals.refused < totals.images);
    assert_int_equal(totals.lost_more + (sdb_boot_id() ? totals.lost_one : 0), 0);
}

static void a_disk_that_ignores_syncs_breaks_files(void **state) {
    (void)state;
    assert_true(cut_each("syncs ignored", DURABLE, IGNORES_FILE_SYNCS, trial_count(5, 125)).broken >
                0);
}

static void a_disk_that_ignores_folder_syncs_loses_saves(void **state) {
    (void)state;
    outcome totals =
        cut_each("folder syncs ignored", DURABLE, IGNORES_FOLDER_SYNCS, trial_count(20, 250));
    assert_true(totals.lost_one > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_acknowledged_is_lost),
        cmocka_unit_test(the_relaxed_mode_loses_at_most_the_last_commit),
        cmocka_unit_test(an_unsynced_file_is_whole_or_refused_by_name),
        cmocka_unit_test(a_disk_that_ignores_syncs_breaks_files),
        cmocka_unit_test(a_disk_that_ignores_folder_syncs_loses_saves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
