#include "tests/faults/readings.h"

#include "scenedb.h"
#include "storage/platform/platform.h"

/* Of the aged game: two rooms, each with 40 enemies and a copy of one. */
enum { ENEMIES = 82 };

static scn_status in_txn(trial *run, const scn_txn *txn, scn_status status) {
    if (status != SCN_OK) run->error = *scn_txn_error(txn);
    return status;
}

static scn_status expect_rows(trial *run, scn_rows *rows, size_t expected) {
    const scn_value *values;
    size_t count = 0;
    scn_status status;
    while ((status = scn_rows_next(rows, &values, &run->error)) == SCN_OK) count++;
    scn_rows_close(rows);
    if (status != SCN_DONE) return status;
    assert_int_equal(count, expected);
    return SCN_OK;
}

static scn_status expect_two_rows(trial *run, scn_txn *txn, const char *statement) {
    scn_rows *rows;
    SDB_TRY(in_txn(run, txn, scn_txn_execute(txn, statement, &rows)));
    return expect_rows(run, rows, 2);
}

static scn_status read_with(trial *run, scn_status (*work)(trial *run, scn_txn *txn)) {
    scn_txn *txn;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_txn_begin_read(run->db, &txn, &run->error));
    scn_status status = work(run, txn);
    scn_txn_abort(txn);
    return status;
}

static scn_status query(trial *run, scn_txn *txn) {
    return expect_two_rows(run, txn,
                           "find //*[#enemy and Creature.hp > 2] select name(), tags(), world(), "
                           "Creature.notes, Creature.hp as hp order by hp desc limit 2");
}

scn_status step_reads(trial *run, unsigned number) {
    (void)number;
    scn_txn *peek;
    SDB_TRY(scn_peek(run->path, NULL, &peek, &run->error));
    scn_status status = expect_two_rows(run, peek, "meta");
    scn_txn_abort(peek);
    if (status == SCN_OK) status = read_with(run, query);
    return status == SCN_OK ? scn_db_check(run->db, NULL, &run->error) : status;
}

static scn_status follow_live(trial *run, scn_txn *txn) {
    scn_live *live;
    scn_live_difference difference;
    scn_live_options options = {sizeof options, .enter_all = true};
    SDB_TRY(scn_live_open(run->db, "#enemy", &options, &live, &run->error));
    scn_status status = in_txn(run, txn, scn_live_step(live, txn, &difference));
    if (status == SCN_OK) assert_int_equal(difference.entered_count, ENEMIES);
    scn_live_close(live);
    return status;
}

static scn_status place_in_world(trial *run, scn_txn *txn) {
    scn_world *world;
    SDB_TRY(scn_world_create(NULL, &world, &run->error));
    scn_status status = in_txn(run, txn, scn_world_update(world, txn));
    scn_world_destroy(world);
    SDB_TRY(status);
    size_t count;
    SDB_TRY(
        in_txn(run, txn, scn_entity_find_near(txn, &(scn_vec3){50, 1, 0}, 0.1, NULL, 0, &count)));
    assert_int_equal(count, 1);
    return SCN_OK;
}

scn_status step_following(trial *run, unsigned number) {
    (void)number;
    SDB_TRY(read_with(run, follow_live));
    SDB_TRY(read_with(run, place_in_world));
    scn_subscription *subscription;
    scn_subscription_options options = {sizeof options, .since = true, .revision = 1};
    scn_commit commit;
    SDB_TRY(scn_subscription_open(run->db, &options, &subscription, &run->error));
    scn_status status = scn_subscription_descriptor(subscription, &(int64_t){0}, &run->error);
    if (status == SCN_OK)
        status = scn_subscription_next(subscription, SCN_NO_WAIT, &commit, &run->error);
    if (status == SCN_OK) assert_int_equal(commit.revision, 2);
    scn_subscription_close(subscription);
    return status;
}

/* The first call, in the run with no faults, is the only one that allocates. */
static const char *kept_path(const char **path, const char *extension) {
    if (!*path) *path = fresh_path(extension);
    return *path;
}

static scn_status export_and_compare(trial *run, scn_txn *txn) {
    static const char *gltf, *dump;
    SDB_TRY(in_txn(run, txn, scn_file_export(txn, kept_path(&gltf, ".gltf"), NULL, NULL)));
    SDB_TRY(in_txn(run, txn, scn_file_export(txn, kept_path(&dump, ".jsonl"), NULL, NULL)));
    scn_diff *diff;
    const scn_difference *difference;
    SDB_TRY(in_txn(run, txn, scn_diff_open(txn, aged_game(), NULL, &diff)));
    scn_status status = scn_diff_next(diff, &difference);
    scn_diff_close(diff);
    assert_int_not_equal(status, SCN_OK);
    return status == SCN_DONE ? SCN_OK : in_txn(run, txn, status);
}

scn_status step_export(trial *run, unsigned number) {
    (void)number;
    return read_with(run, export_and_compare);
}

scn_status step_sql(trial *run, unsigned number) {
    (void)number;
    static const char *path;
    scn_mirror_options options = {sizeof options, kept_path(&path, ".sqlite")};
    sdb_path_remove(options.path, NULL);
    scn_mirror *mirror;
    scn_rows *rows;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_mirror_open(run->db, &options, &mirror, &run->error));
    scn_status status = scn_mirror_query(mirror, "SELECT id FROM entities WHERE key LIKE 'Room%'",
                                         NULL, 0, &rows, &run->error);
    if (status == SCN_OK) status = expect_rows(run, rows, 2);
    scn_mirror_close(mirror);
    return status;
}
