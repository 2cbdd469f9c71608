/* The queries again, after half of the entities were destroyed and made anew and a tenth were given
 * another parent. Both are chosen one by one at random, which scatters every subtree over the ids.
 */
#include "workloads.h"

enum { GENERATIONS = 5 }; /* commits that the churn is spread over */

/* Of the entities at `least_depth` or deeper, `count` different ones in random order. */
static uint32_t *choose_slots(const bench_scene *scene, unsigned least_depth, size_t count,
                              uint64_t *seed) {
    uint32_t *slots = allocate(scene->count, sizeof *slots);
    size_t candidates = 0;
    for (uint32_t slot = 0; slot < scene->count; slot++)
        if (scene->entities[slot].depth >= least_depth) slots[candidates++] = slot;
    for (size_t i = 0; i < count && i < candidates; i++) {
        size_t other = i + random_below(seed, candidates - i);
        uint32_t slot = slots[other];
        slots[other] = slots[i];
        slots[i] = slot;
    }
    return slots;
}

static void delete_from_sqlite(bench_scene *scene, const scn_id *ids, size_t count) {
    sqlite3 *db = scene->sqlite;
    sql_execute(db, "CREATE TEMP TABLE doomed(id INTEGER PRIMARY KEY)");
    sqlite3_stmt *insert = sql_prepare(db, "INSERT INTO doomed VALUES (?)");
    for (size_t i = 0; i < count; i++) sql_bind(insert, 1, ids[i]), sql_run(insert);
    sqlite3_finalize(insert);
    sqlite_delete_doomed(scene);
}

static void recreate(bench_scene *scene, const uint32_t *slots, size_t count) {
    scn_id *old_ids = allocate(count, sizeof *old_ids);
    for (size_t i = 0; i < count; i++) {
        scene_entity *entity = &scene->entities[slots[i]];
        old_ids[i] = entity->id;
        entity->id = ++scene->last_id;
        entity->position = (uint32_t)entity->id;
    }
    scn_txn *txn = begin_write(scene->db);
    MUST(txn, scn_entity_destroy_many(txn, old_ids, count, 0, NULL));
    scenedb_insert(scene, txn, slots, count);
    commit(txn);
    if (scene->sqlite) {
        sql_execute(scene->sqlite, "BEGIN");
        delete_from_sqlite(scene, old_ids, count);
        sqlite_insert(scene, slots, count);
        sql_execute(scene->sqlite, "COMMIT");
    }
    free(old_ids);
}

/* Each keeps its depth, so that paths stay four steps long. */
static void reparent(bench_scene *scene, const uint32_t *slots, size_t count, uint64_t *seed) {
    scn_txn *txn = begin_write(scene->db);
    sqlite3_stmt *update =
        sql_prepare(scene->sqlite, "UPDATE entity SET parent = ?2, position = ?3 WHERE id = ?1");
    if (update) sql_execute(scene->sqlite, "BEGIN");
    for (size_t i = 0; i < count; i++) {
        scene_entity *entity = &scene->entities[slots[i]];
        entity->parent = scene_pick(scene, entity->depth - 1U, seed);
        entity->position = (uint32_t)(scene->last_id + 1 + i);
        MUST(txn, scn_entity_attach(txn, scene_parent_id(scene, entity), &entity->id, 1, NULL));
        if (!update) continue;
        sql_bind(update, 1, entity->id);
        sql_bind(update, 2, scene_parent_id(scene, entity));
        sql_bind(update, 3, entity->position);
        sql_run(update);
    }
    if (update) sql_execute(scene->sqlite, "COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
    sqlite3_finalize(update);
    commit(txn);
}

static void age(bench_scene *scene) {
    uint64_t seed = 4;
    size_t share = scene->count / 2 / GENERATIONS;
    scene_open(scene);
    uint32_t *slots = choose_slots(scene, PART, share * GENERATIONS, &seed);
    for (size_t i = 0; i < GENERATIONS; i++) recreate(scene, slots + i * share, share);
    free(slots);
    slots = choose_slots(scene, ROOM, scene->count / 10, &seed);
    reparent(scene, slots, scene->count / 10, &seed);
    free(slots);
    if (scene->sqlite)
        require_agreement("aging", scenedb_digest(scene, 1), sqlite_digest(scene, 1));
}

void bench_aged(bench_scene *scene) {
    age(scene);
    scene->fresh = scene_create("fresh", settings.zones);
    scene_open_scenedb(scene->fresh);
    bench_path(scene);
    bench_tags(scene);
    bench_subtree(scene);
    bench_scan(scene);
    bench_field(scene);
    scene_destroy(scene->fresh);
    report_figure("aged_file_size", "MB", file_megabytes(scene->path.text), "sqlite",
                  scene->sqlite ? file_megabytes(scene->sqlite_path.text) : 0, (bench_target){0});
}

/* A file under steady churn stops growing. It takes many commits, so it has a small scene of its
 * own.
 */
void bench_churn(bench_scene *scene) {
    enum { MOST_ZONES = 10 };
    size_t zones = scene->count / ZONE_SIZE, rounds = amount(1000);
    bench_scene *small = scene_create("small", zones < MOST_ZONES ? zones : MOST_ZONES);
    scene_open_scenedb(small);
    uint64_t seed = 5;
    for (size_t round = 0; round <= rounds; round++) {
        if (round % (rounds / 5) == 0) {
            char name[48];
            snprintf(name, sizeof name, "churn_size_after_%zu", round);
            report_figure(name, "MB", file_megabytes(small->path.text), NULL, 0, (bench_target){0});
        }
        uint32_t *slots = choose_slots(small, PART, small->count / 10, &seed);
        recreate(small, slots, small->count / 10);
        free(slots);
    }
    scene_destroy(small);
}
