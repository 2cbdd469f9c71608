/* Making and destroying entities: build, instantiate and destroy. */
#include "workloads.h"

#include "scenedb/group.h"
#include "scenedb/tag.h"

/* ---- build ---- */

static void empty_scenedb(void *scene) { scenedb_reset(scene); }
static void empty_sqlite(void *scene) { sqlite_reset(scene); }

static uint64_t build_scenedb(void *scene) {
    scenedb_load(scene);
    return 0;
}

static uint64_t build_sqlite(void *scene) {
    sqlite_load(scene);
    return 0;
}

static uint64_t read_scenedb(void *scene) {
    return settings.no_baseline ? 0 : scenedb_digest(scene, 1);
}

static uint64_t read_sqlite(void *scene) { return sqlite_digest(scene, 1); }

void bench_build(bench_scene *scene) {
    race(&(bench_race){.row = {"build", "sqlite", {.speedup = 5}, scene->count},
                       .context = scene,
                       .scenedb = {build_scenedb, empty_scenedb, read_scenedb},
                       .baseline = {build_sqlite, empty_sqlite, read_sqlite},
                       .rounds = 5});
    scene_close(scene); /* which moves SQLite's log into its file */
    report_figure("file_size", "MB", file_megabytes(scene->path.text), "sqlite",
                  settings.no_baseline ? 0 : file_megabytes(scene->sqlite_path.text),
                  (bench_target){.within = 0.9});
}

double sqlite_build_ms(bench_scene *scene) {
    const bench_row *row = row_named("build");
    if (row || settings.no_baseline) return row ? row->baseline_ms : 0;
    return time_side((bench_side){build_sqlite, empty_sqlite}, scene, run_count(3), 0);
}

/* ---- instantiate ---- */

enum { FIRST_PROP = 3, FIRST_ROOM = 2 }; /* ids */

typedef struct copying {
    bench_scene *scene;
    scn_id prefab;
    scn_id first_copy;
    size_t copies;
} copying;

static void reserve_copies(void *context) {
    copying *work = context;
    work->first_copy = work->scene->last_id + 1;
    work->scene->last_id += work->copies * PROP_SIZE;
}

static uint64_t instantiate_scenedb(void *context) {
    copying *work = context;
    scn_txn *txn = begin_write(work->scene->db);
    MUST(txn, scn_prefab_instantiate(txn, work->prefab, FIRST_ROOM, work->copies, NULL));
    commit(txn);
    return 0;
}

/* SQLite copies the first prop itself, and is spared the linked group of each copy. ?1 to ?2 are
 * the prefab, ?3 to ?4 the roots of the copies, and `shift` is what a copy adds to each id. */
static uint64_t instantiate_sqlite(void *context) {
#define COPY(table, columns, filter)                                                               \
    "WITH RECURSIVE copy(shift) AS (SELECT ?3 - ?1 UNION ALL"                                      \
    " SELECT shift + ?2 - ?1 + 1 FROM copy WHERE shift + ?1 < ?4),"                                \
    " prefab AS MATERIALIZED (SELECT * FROM " table " WHERE " filter " id BETWEEN ?1 AND ?2)"      \
    " INSERT OR FAIL INTO " table " SELECT " columns " FROM copy CROSS JOIN prefab"
#define ENTITY                                                                                     \
    "id + shift, iif(id = ?1, parent, parent + shift), iif(id = ?1, id + shift, position), name"
    static const char *const one_table[] = {COPY("entity", ENTITY ", tags, hp, max, blob", ""),
                                            NULL};
    static const char *const four_tables[] = {
        COPY("entity", ENTITY, ""), COPY("transform", "id + shift, blob", ""),
        COPY("health", "id + shift, hp, max", ""),
        COPY("tag", "tag, id + shift", "tag IN (0, 1, 2) AND"), NULL};
#undef ENTITY
#undef COPY
    copying *work = context;
    sql_execute(work->scene->sqlite, "BEGIN");
    for (const char *const *sql = work->scene->one_table ? one_table : four_tables; *sql; sql++) {
        sqlite3_stmt *insert = sql_prepare(work->scene->sqlite, *sql);
        sql_bind(insert, 1, FIRST_PROP);
        sql_bind(insert, 2, FIRST_PROP + PARTS);
        sql_bind(insert, 3, work->first_copy);
        sql_bind(insert, 4, work->scene->last_id - PARTS);
        sql_run(insert);
        sqlite3_finalize(insert);
    }
    sql_execute(work->scene->sqlite, "COMMIT");
    return 0;
}

static uint64_t read_scenedb_copies(void *context) {
    copying *work = context;
    return settings.no_baseline ? 0 : scenedb_digest(work->scene, work->first_copy);
}

static uint64_t read_sqlite_copies(void *context) {
    copying *work = context;
    return sqlite_digest(work->scene, work->first_copy);
}

void bench_instantiate(bench_scene *scene) {
    scene_open(scene);
    copying work = {.scene = scene, .copies = amount(10000)};
    scn_txn *txn = begin_write(scene->db);
    MUST(txn, scn_prefab_create(txn, FIRST_PROP, SCN_SHELF, NULL, &work.prefab));
    commit(txn);
    scene->last_id += PROP_SIZE;
    race(&(bench_race){.row = {"instantiate", "sqlite", {.speedup = 4}, work.copies * PROP_SIZE},
                       .context = &work,
                       .scenedb = {instantiate_scenedb, .after = read_scenedb_copies},
                       .baseline = {instantiate_sqlite, .after = read_sqlite_copies},
                       .next_round = reserve_copies,
                       .rounds = 5});
}

/* ---- destroy ---- */

typedef struct unloading {
    bench_scene *scene;
    size_t zones; /* in each round */
    size_t round;
} unloading;

/* Tags every tenth zone, other ones in each round. A small scene is built anew when it runs out. */
static void mark_zones(void *context) {
    unloading *work = context;
    bench_scene *scene = work->scene;
    size_t stride = settings.zones / work->zones, offset = work->round++ % stride;
    if (offset == 0 && work->round > 1) {
        scene_close(scene);
        remove_database(scene->path.text);
        remove_database(scene->sqlite_path.text);
    }
    scene_open(scene);
    scn_txn *txn = begin_write(scene->db);
    if (scene->one_table)
        sql_execute(scene->sqlite,
                    "CREATE INDEX IF NOT EXISTS unload ON entity(id) WHERE tags & 8");
    sqlite3_stmt *insert = sql_prepare(
        scene->sqlite, scene->one_table ? "UPDATE entity SET tags = tags | 8 WHERE id = ?"
                                        : "INSERT INTO tag VALUES (3, ?)");
    for (size_t i = 0; i < work->zones; i++) {
        scn_id zone = scene->entities[(i * stride + offset) * ZONE_SIZE].id;
        MUST(txn, scn_tag_add(txn, "unload", &zone, 1));
        if (insert) sql_bind(insert, 1, zone), sql_run(insert);
    }
    sqlite3_finalize(insert);
    commit(txn);
}

static uint64_t destroy_scenedb(void *context) {
    scn_txn *txn = begin_write(((unloading *)context)->scene->db);
    MUST(txn, scn_txn_execute(txn, "destroy tree #unload", NULL));
    commit(txn);
    return 0;
}

static uint64_t destroy_sqlite(void *context) {
#define DOOM(tops)                                                                                 \
    "BEGIN; CREATE TEMP TABLE doomed(id INTEGER PRIMARY KEY);"                                     \
    "WITH RECURSIVE below(id) AS (SELECT id FROM " tops " UNION ALL"                               \
    " SELECT entity.id FROM below JOIN entity ON parent = below.id)"                               \
    " INSERT INTO doomed SELECT id FROM below"
    bench_scene *scene = ((unloading *)context)->scene;
    sql_execute(scene->sqlite,
                scene->one_table ? DOOM("entity WHERE tags & 8") : DOOM("tag WHERE tag = 3"));
#undef DOOM
    sqlite_delete_doomed(scene);
    sql_execute(scene->sqlite, "COMMIT");
    return 0;
}

static uint64_t read_scenedb_rest(void *work) { return read_scenedb(((unloading *)work)->scene); }
static uint64_t read_sqlite_rest(void *work) { return read_sqlite(((unloading *)work)->scene); }

void bench_destroy(bench_scene *scene) {
    unloading work = {.scene = scene, .zones = (settings.zones + 9) / 10};
    race(&(bench_race){.row = {"destroy", "sqlite", {.speedup = 5}, work.zones * ZONE_SIZE},
                       .context = &work,
                       .scenedb = {destroy_scenedb, .after = read_scenedb_rest},
                       .baseline = {destroy_sqlite, .after = read_sqlite_rest},
                       .next_round = mark_zones,
                       .rounds = 3});
}
