/* Opening a closed file whose pages are cached: open_trusted, open_checked and peek. */
#include "workloads.h"

#include "scenedb/save.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct opening {
    path_list lookup;
    scn_db_options options;
    uint64_t answer;
} opening;

static opening opening_create(bench_scene *scene, bool trusted) {
    opening work = {path_list_create(scene, 1), {sizeof work.options, .trusted = trusted}};
    scene_open(scene);
    work.answer = scenedb_find_paths(scene->db, &work.lookup, 0, 1);
    scene_close(scene);
    return work;
}

static uint64_t open_scenedb(void *context) {
    opening *work = context;
    bench_scene *scene = work->lookup.scene;
    MUST_DO(scn_db_open(scene->path.text, &work->options, &scene->db, &failure));
    return work->answer = scenedb_find_paths(scene->db, &work->lookup, 0, 1);
}

static uint64_t open_sqlite(void *context) {
    opening *work = context;
    bench_scene *scene = work->lookup.scene;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    sqlite3_open_v2(scene->sqlite_path.text, &scene->sqlite, flags, NULL);
    sqlite3_stmt *lookup = sqlite_prepare_lookup(scene->sqlite);
    work->answer = sqlite_find_paths(lookup, &work->lookup, 0, 1);
    sqlite3_finalize(lookup);
    return work->answer;
}

static uint64_t close_again(void *context) {
    opening *work = context;
    scene_close(work->lookup.scene);
    return work->answer;
}

void bench_open_trusted(bench_scene *scene) {
    opening work = opening_create(scene, true);
    race(&(bench_race){.row = {"open_trusted", "sqlite", {.within = 2}},
                       .context = &work,
                       .scenedb = {open_scenedb, .after = close_again},
                       .baseline = {open_sqlite, .after = close_again},
                       .rounds = 11,
                       .repeats = 9});
    free(work.lookup.paths);
}

/* Reading finds no entity, so its answer is the id that the arrays have at that path. */
static uint64_t read_whole_file(void *context) {
    static char block[256 << 10];
    const bench_scene *scene = ((opening *)context)->lookup.scene;
    int file = open(scene->path.text, O_RDONLY);
    ssize_t size;
    while ((size = read(file, block, sizeof block)) > 0) continue;
    if (size < 0) die("cannot read %s", scene->path.text);
    close(file);
    uint64_t seed = PATH_SEED;
    return mix(scene->entities[scene_pick(scene, PART, &seed)].id);
}

void bench_open_checked(bench_scene *scene) {
    opening work = opening_create(scene, false);
    race(&(bench_race){.row = {"open_checked", "read", {.within = 5}, scene->count},
                       .context = &work,
                       .scenedb = {open_scenedb, .after = close_again},
                       .baseline = {read_whole_file},
                       .rounds = 9});
    free(work.lookup.paths);
}

/* ---- peek: a load screen's look at the scene, against the same at one zone ---- */

typedef struct peeking {
    bench_scene *large, *small;
} peeking;

static void describe_save(bench_scene *scene) {
    static const char thumbnail[16 << 10];
    scene_open_scenedb(scene);
    scn_txn *txn = begin_write(scene->db);
    MUST(txn, scn_meta_set(txn, "play_time", &(scn_value){SCN_KIND_INT, 3600}));
    MUST(txn,
         scn_meta_set(txn, "thumbnail",
                      &(scn_value){SCN_KIND_BYTES, .data = thumbnail, .size = sizeof thumbnail}));
    commit(txn);
    scene_close(scene);
}

static uint64_t peek(const bench_scene *scene) {
    scn_peek_info info = {sizeof info};
    scn_txn *txn;
    scn_value play_time, thumbnail;
    MUST_DO(scn_peek(scene->path.text, &info, &txn, &failure));
    MUST(txn, scn_meta_get(txn, "play_time", &play_time));
    MUST(txn, scn_meta_get(txn, "thumbnail", &thumbnail));
    scn_txn_abort(txn);
    require_agreement("peek", info.entities, scene->count);
    return (uint64_t)play_time.integer + thumbnail.size;
}

static uint64_t peek_large(void *work) { return peek(((peeking *)work)->large); }
static uint64_t peek_small(void *work) { return peek(((peeking *)work)->small); }

void bench_peek(bench_scene *scene) {
    peeking work = {scene, scene_create("small", 1)};
    describe_save(work.large);
    describe_save(work.small);
    race(&(bench_race){.row = {"peek", "1011_entities", {.within = 2}},
                       .context = &work,
                       .scenedb = {peek_large},
                       .baseline = {peek_small},
                       .rounds = 11,
                       .repeats = 9});
    scene_destroy(work.small);
}
