/* Finding one entity at a time: path and key. */
#include "workloads.h"

enum { LOOKUPS = 200000 };

/* ---- path ---- */

path_list path_list_create(bench_scene *scene, size_t count) {
    path_list list = {scene, allocate(count, sizeof *list.paths), count};
    uint64_t seed = PATH_SEED;
    for (size_t i = 0; i < count; i++) {
        const scene_entity *part = &scene->entities[scene_pick(scene, PART, &seed)];
        const scene_entity *prop = &scene->entities[part->parent];
        const scene_entity *room = &scene->entities[prop->parent];
        snprintf(list.paths[i], sizeof *list.paths, "/%.12s/%.8s/%.8s/%.8s",
                 scene->entities[room->parent].name, room->name, prop->name, part->name);
    }
    return list;
}

uint64_t scenedb_find_paths(scn_db *db, const path_list *list, size_t first, size_t count) {
    uint64_t sum = 0;
    scn_txn *txn = begin_read(db);
    for (size_t i = first; i < first + count; i++) {
        scn_id id;
        scn_status status = scn_entity_find(txn, list->paths[i], &id);
        /* In an aged scene, a namesake with a lower id can hide a step of the path. */
        if (status == SCN_NOT_FOUND && list->scene->fresh)
            id = 0;
        else
            MUST(txn, status);
        sum += mix(id);
    }
    scn_txn_abort(txn);
    return sum;
}

/* One statement is faster than one for each step. The index yields the lowest id first. */
sqlite3_stmt *sqlite_prepare_lookup(sqlite3 *db) {
    return sql_prepare(db, "SELECT id FROM entity WHERE name = ?4 AND parent ="
                           " (SELECT id FROM entity WHERE name = ?3 AND parent ="
                           " (SELECT id FROM entity WHERE name = ?2 AND parent ="
                           " (SELECT id FROM entity WHERE name = ?1 AND parent = 0)))");
}

uint64_t sqlite_find_paths(sqlite3_stmt *lookup, const path_list *list, size_t first,
                           size_t count) {
    uint64_t sum = 0;
    sql_execute(sqlite3_db_handle(lookup), "BEGIN");
    for (size_t i = first; i < first + count; i++) {
        const char *step = list->paths[i];
        for (int depth = 1; *step++ == '/'; depth++) {
            const char *end = strchrnul(step, '/');
            sqlite3_bind_text(lookup, depth, step, (int)(end - step), SQLITE_STATIC);
            step = end;
        }
        sum += mix(sql_run(lookup));
    }
    sql_execute(sqlite3_db_handle(lookup), "COMMIT");
    return sum;
}

typedef struct path_race {
    path_list list;
    sqlite3_stmt *lookup;
} path_race;

static uint64_t path_scenedb(void *context) {
    const path_list *list = &((path_race *)context)->list;
    return scenedb_find_paths(list->scene->db, list, 0, list->count);
}

static uint64_t path_sqlite(void *context) {
    path_race *work = context;
    return sqlite_find_paths(work->lookup, &work->list, 0, work->list.count);
}

void bench_path(bench_scene *scene) {
    scene_open(scene);
    path_race work = {path_list_create(scene, amount(LOOKUPS)),
                      sqlite_prepare_lookup(scene->sqlite)};
    path_race fresh = {0};
    if (scene->fresh) fresh.list = path_list_create(scene->fresh, work.list.count);
    race(&(bench_race){
        .row = query_row(scene, "path", "sqlite", (bench_target){.speedup = 2}, work.list.count),
        .context = &work,
        .fresh = scene->fresh ? &fresh : NULL,
        .scenedb = {path_scenedb},
        .baseline = {path_sqlite},
        .rounds = 5});
    sqlite3_finalize(work.lookup);
    free(work.list.paths);
    free(fresh.list.paths);
}

/* ---- key ---- */

typedef struct key_race {
    bench_scene *scene;
    int64_t *keys;
    size_t count;
    sqlite3_stmt *lookup;
} key_race;

static int64_t key_of(scn_id id) { return (int64_t)mix(id); }

static void give_keys(bench_scene *scene) {
    scn_txn *txn = begin_write(scene->db);
    for (scn_id id = 1; id <= scene->count; id++)
        MUST(txn, scn_entity_set_key(txn, id, &(scn_key){.number = key_of(id)}));
    commit(txn);
    if (!scene->sqlite) return;

    /* A table by row id is SQLite's fastest unique index, and filling it in order packs it. */
    sql_execute(scene->sqlite, "BEGIN; CREATE TEMP TABLE unsorted(key INT, id INT);"
                               "CREATE TABLE key(key INTEGER PRIMARY KEY, id INT)");
    sqlite3_stmt *insert = sql_prepare(scene->sqlite, "INSERT INTO unsorted VALUES (?, ?)");
    for (scn_id id = 1; id <= scene->count; id++) {
        sqlite3_bind_int64(insert, 1, key_of(id));
        sql_bind(insert, 2, id);
        sql_run(insert);
    }
    sqlite3_finalize(insert);
    sql_execute(scene->sqlite, "INSERT INTO key SELECT * FROM unsorted ORDER BY key;"
                               "DROP TABLE unsorted; COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
}

static uint64_t key_scenedb(void *context) {
    key_race *work = context;
    uint64_t sum = 0;
    scn_txn *txn = begin_read(work->scene->db);
    for (size_t i = 0; i < work->count; i++) {
        scn_id id;
        MUST(txn, scn_entity_find_key(txn, &(scn_key){.number = work->keys[i]}, &id));
        sum += mix(id);
    }
    scn_txn_abort(txn);
    return sum;
}

static uint64_t key_sqlite(void *context) {
    key_race *work = context;
    uint64_t sum = 0;
    sql_execute(work->scene->sqlite, "BEGIN");
    for (size_t i = 0; i < work->count; i++) {
        sqlite3_bind_int64(work->lookup, 1, work->keys[i]);
        sum += mix(sql_run(work->lookup));
    }
    sql_execute(work->scene->sqlite, "COMMIT");
    return sum;
}

void bench_key(bench_scene *scene) {
    scene_open(scene);
    give_keys(scene);
    key_race work = {scene, allocate(amount(LOOKUPS), sizeof(int64_t)), amount(LOOKUPS),
                     sql_prepare(scene->sqlite, "SELECT id FROM key WHERE key = ?")};
    uint64_t seed = 2;
    for (size_t i = 0; i < work.count; i++)
        work.keys[i] = key_of(1 + random_below(&seed, scene->count));
    race(&(bench_race){.row = {"key", "sqlite", {.speedup = 1.5}, work.count},
                       .context = &work,
                       .scenedb = {key_scenedb},
                       .baseline = {key_sqlite},
                       .rounds = 5});
    sqlite3_finalize(work.lookup);
    free(work.keys);
}
