/* Saving transforms: save_one, save_scattered, save_clustered, save_all, frames and autosave. Every
 * round writes new values, and reads them back afterwards. */
#include "saves.h"

static saving saving_create(bench_scene *scene, size_t count, bool scattered) {
    return (saving){.scene = scene,
                    .db = scene->db,
                    .count = count,
                    .scattered = scattered,
                    .seed = mix(count + scattered),
                    .ids = allocate(count, sizeof(scn_id)),
                    .values = allocate(count, sizeof(scn_transform))};
}

void move_entities(void *context) {
    saving *work = context;
    bench_scene *scene = work->scene;
    size_t slot = work->scattered ? 0 : random_below(&work->seed, scene->count - work->count + 1);
    for (size_t taken = 0; taken < work->count; slot++) {
        if (work->scattered &&
            random_below(&work->seed, scene->count - slot) >= work->count - taken)
            continue;
        scene->transforms[slot].position.x += 0.125F;
        work->ids[taken] = scene->entities[slot].id;
        work->values[taken++] = scene->transforms[slot];
    }
}

uint64_t digest_transforms(const scn_id *ids, const scn_transform *values, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += digest(ids[i], &values[i], sizeof values[i]);
    return sum;
}

static uint64_t save_scenedb(void *context) {
    saving *work = context;
    scn_txn *txn = begin_write(work->db);
    MUST(txn, scn_component_set(txn, scn_layout_transform(), work->ids, work->count, work->values));
    commit(txn);
    return 0;
}

uint64_t read_scenedb(void *context) {
    saving *work = context;
    scn_transform *stored = allocate(work->count, sizeof *stored);
    scn_txn *txn = begin_read(work->db);
    MUST(txn, scn_component_get(txn, scn_layout_transform(), work->ids, work->count, stored, NULL));
    scn_txn_abort(txn);
    uint64_t sum = digest_transforms(work->ids, stored, work->count);
    free(stored);
    return sum;
}

uint64_t save_sqlite(void *context) {
    saving *work = context;
    sql_run(work->begin);
    for (size_t i = 0; i < work->count; i++) {
        sql_bind(work->update, 1, work->ids[i]);
        sqlite3_bind_blob(work->update, 2, &work->values[i], sizeof(scn_transform), SQLITE_STATIC);
        sql_run(work->update);
    }
    sql_run(work->commit);
    return 0;
}

/* Leaves SQL aside and overwrites the stored bytes through SQLite's incremental blob calls. */
static uint64_t save_sqlite_blobs(void *context) {
    saving *work = context;
    sqlite3 *db = work->scene->sqlite;
    sqlite3_blob *blob;
    sql_run(work->begin);
    int code = sqlite3_blob_open(db, "main", sqlite_transforms(work->scene), "blob",
                                 (int64_t)work->ids[0], 1, &blob);
    for (size_t i = 0; i < work->count && code == SQLITE_OK; i++) {
        code = sqlite3_blob_reopen(blob, (int64_t)work->ids[i]);
        if (code == SQLITE_OK)
            code = sqlite3_blob_write(blob, &work->values[i], sizeof(scn_transform), 0);
    }
    if (code != SQLITE_OK) die("writing a blob: %s", sqlite3_errmsg(db));
    sqlite3_blob_close(blob);
    sql_run(work->commit);
    return 0;
}

uint64_t read_sqlite(void *context) {
    saving *work = context;
    uint64_t sum = 0;
    sqlite3_stmt *row = sql_prepare(work->scene->sqlite, "SELECT blob FROM transform WHERE id = ?");
    sql_run(work->begin);
    for (size_t i = 0; i < work->count; i++) {
        sql_bind(row, 1, work->ids[i]);
        while (sql_step(row))
            sum += digest(work->ids[i], sqlite3_column_blob(row, 0), sizeof(scn_transform));
    }
    sql_run(work->commit);
    sqlite3_finalize(row);
    return sum;
}

saving saving_begin(bench_scene *scene, size_t count, bool scattered) {
    scene_open(scene);
    saving work = saving_create(scene, count, scattered);
    work.begin = sql_prepare(scene->sqlite, "BEGIN");
    work.update = sql_prepare(scene->sqlite, scene->one_table
                                                 ? "UPDATE entity SET blob = ?2 WHERE id = ?1"
                                                 : "UPDATE transform SET blob = ?2 WHERE id = ?1");
    work.commit = sql_prepare(scene->sqlite, "COMMIT");
    return work;
}

void saving_end(saving *work) {
    sqlite3_finalize(work->begin);
    sqlite3_finalize(work->update);
    sqlite3_finalize(work->commit);
    free(work->ids);
    free(work->values);
}

static bench_race against_sqlite(saving *work, bench_row row, unsigned rounds) {
    return (bench_race){.row = row,
                        .context = work,
                        .scenedb = {save_scenedb, .after = read_scenedb},
                        .baseline = {save_sqlite, .after = read_sqlite},
                        .next_round = move_entities,
                        .rounds = rounds};
}

/* Early saves only write patches. Later ones also fold them, and that is what a game pays. */
static void reach_steady_state(saving *work, size_t saves) {
    for (size_t done = 0; done < amount(saves); done++) {
        move_entities(work);
        save_scenedb(work);
        if (work->scene->sqlite) save_sqlite(work);
    }
}

static void race_saves(bench_scene *scene, bench_row row, bool scattered, unsigned rounds) {
    saving work = saving_begin(scene, row.touched ? row.touched : 1, scattered);
    bench_race saves = against_sqlite(&work, row, rounds);
    if (scattered) reach_steady_state(&work, 70);
    race(&saves);
    if (row.touched && scene->sqlite) {
        char name[32];
        snprintf(name, sizeof name, "%s_blob_io", row.name);
        saves.row = (bench_row){name, "sqlite_blob_io", .touched = row.touched};
        saves.baseline.run = save_sqlite_blobs;
        race(&saves);
    }
    saving_end(&work);
}

void bench_save_one(bench_scene *scene) {
    race_saves(scene, (bench_row){"save_one", "sqlite", {.within = 1.7}}, false, 501);
}

void bench_save_scattered(bench_scene *scene) {
    bench_row row = {"save_scattered", "sqlite", {.speedup = 2}, scene->count / 100};
    race_saves(scene, row, true, 13);
}

void bench_save_clustered(bench_scene *scene) {
    bench_row row = {"save_clustered", "sqlite", {.speedup = 5}, scene->count / 100};
    race_saves(scene, row, false, 21);
}

void bench_save_all(bench_scene *scene) {
    race_saves(scene, (bench_row){"save_all", "sqlite", {.speedup = 7}, scene->count}, false, 5);
}

/* ---- frames: a thousandth of the scene moves in each, and nothing waits for the disk ---- */

typedef struct scans {
    scn_db *worn, *fresh;
    scn_query *everything;
} scans;

static uint64_t scan_worn(void *context) {
    scans *work = context;
    return digest(0, &(double){scenedb_scan(work->worn, work->everything)}, sizeof(double));
}

static uint64_t scan_fresh(void *context) {
    scans *work = context;
    return digest(0, &(double){scenedb_scan(work->fresh, work->everything)}, sizeof(double));
}

static void race_scans(bench_scene *scene) {
    bench_scene twin = *scene;
    twin.db = NULL;
    twin.path = scratch_path("twin.scndb");
    scenedb_reset(&twin);
    scenedb_load(&twin);
    scans work = {scene->db, twin.db};
    MUST_DO(scn_query_prepare_selector("//*", &work.everything, NULL, &failure));
    race(&(bench_race){.row = {"scan_after_frames", "fresh", {.within = 1.3}, scene->count},
                       .context = &work,
                       .scenedb = {scan_worn},
                       .baseline = {scan_fresh},
                       .rounds = 11,
                       .repeats = 5});
    scn_query_destroy(work.everything);
    scn_db_close(twin.db);
    remove_database(twin.path.text);
}

void bench_frames(bench_scene *scene) {
    enum { FRAMES = 150 };
    scene_close(scene);
    scenedb_reset(scene);
    scenedb_load(scene);
    saving work = saving_begin(scene, scene->count / ZONE_SIZE, true);
    if (scene->sqlite) sql_execute(scene->sqlite, "PRAGMA synchronous = OFF");
    scn_db_options unsynced = {sizeof unsynced, .unsynced = true};
    MUST_DO(scn_db_open(scene->path.text, &unsynced, &work.db, &failure));
    bench_race frames = against_sqlite(
        &work, (bench_row){"frame", "sqlite_unsynced", {.speedup = 5}, work.count}, 61);
    reach_steady_state(&work, FRAMES);
    race(&frames);
    scn_db_close(work.db);
    race_scans(scene);

    MUST_DO(scn_db_open_from(&(scn_source){sizeof(scn_source), scene->path.text}, NULL, &work.db,
                             &failure));
    frames.row = (bench_row){"frame_memory", "sqlite_unsynced", {.speedup = 15}, work.count};
    race(&frames);
    scn_db_close(work.db);
    saving_end(&work);
}

/* ---- autosave: what the game's thread pays ---- */

static uint64_t submit_batch(void *context) {
    saving *work = context;
    scn_batch_component_set(work->batch, scn_layout_transform(), work->ids, work->count,
                            work->values);
    MUST_DO(scn_committer_submit(work->committer, work->batch, NULL, &work->ticket, &failure));
    return 0;
}

static uint64_t await_batch(void *context) {
    saving *work = context;
    MUST_DO(scn_ticket_wait(work->ticket, SCN_WAIT_FOREVER, NULL, &failure));
    scn_ticket_close(work->ticket);
    return read_scenedb(work);
}

static uint64_t copy_to_array(void *context) {
    saving *work = context;
    memcpy(work->copied_ids, work->ids, work->count * sizeof *work->ids);
    memcpy(work->copied_values, work->values, work->count * sizeof *work->values);
    return 0;
}

static uint64_t read_array(void *context) {
    saving *work = context;
    return digest_transforms(work->copied_ids, work->copied_values, work->count);
}

void bench_autosave(bench_scene *scene) {
    scene_open_scenedb(scene);
    saving work = saving_create(scene, scene->count < 10000 ? scene->count : 10000, true);
    work.copied_ids = allocate(work.count, sizeof *work.ids);
    work.copied_values = allocate(work.count, sizeof *work.values);
    MUST_DO(scn_batch_create(NULL, &work.batch, &failure));
    MUST_DO(scn_committer_open(scene->db, NULL, &work.committer, &failure));
    race(&(bench_race){.row = {"autosave", "array", {.within = 5}, work.count},
                       .context = &work,
                       .scenedb = {submit_batch, .after = await_batch},
                       .baseline = {copy_to_array, .after = read_array},
                       .next_round = move_entities,
                       .rounds = 21});
    scn_committer_close(work.committer);
    scn_batch_destroy(work.batch);
    free(work.copied_ids);
    free(work.copied_values);
    free(work.ids);
    free(work.values);
}
