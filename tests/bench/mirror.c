/* SQL through the mirror: mirror_build and mirror_update. The arrays give the expected answer. */
#include "workloads.h"

#include "scenedb/sql.h"

enum { CHANGES = 100 };

typedef struct mirroring {
    bench_scene *scene;
    file_path path;
    scn_mirror *mirror;
    uint64_t seed;
    uint32_t asked; /* the slot of the entity that the query is about */
    uint64_t answer;
} mirroring;

static mirroring mirroring_create(bench_scene *scene) {
    mirroring work = {.scene = scene, .path = scratch_path("mirror.sqlite")};
    scn_mirror_options options = {sizeof options, work.path.text};
    scene_open_scenedb(scene);
    MUST_DO(scn_mirror_open(scene->db, &options, &work.mirror, &failure));
    return work;
}

static void remove_mirror(void *work) { remove_database(((mirroring *)work)->path.text); }

/* Runs a query of one number, in eighths. */
static uint64_t ask(mirroring *work, const char *sql) {
    scn_id id = work->scene->entities[work->asked].id;
    scn_named_value entity = {"id", {SCN_KIND_ENTITY, (int64_t)id}};
    scn_rows *rows;
    const scn_value *values;
    MUST_DO(scn_mirror_query(work->mirror, sql, &entity, 1, &rows, &failure));
    MUST_DO(scn_rows_next(rows, &values, &failure));
    int64_t eighths = (int64_t)(values[0].real * 8);
    scn_rows_close(rows);
    return (uint64_t)eighths;
}

static uint64_t query_one_entity(void *context) {
    mirroring *work = context;
    work->answer = ask(work, "SELECT position_x FROM entities JOIN c_Transform ON _entity = id"
                             " WHERE id = $id");
    return 0;
}

static uint64_t check_answers(void *context) {
    mirroring *work = context;
    const bench_scene *scene = work->scene;
    int64_t sum = 0;
    for (size_t slot = 0; slot < scene->count; slot++) {
        const scene_entity *entity = &scene->entities[slot];
        sum += (int64_t)(scene->transforms[slot].position.x * 8);
        sum += 8 * ((int64_t)scene_parent_id(scene, entity) + __builtin_popcount(entity->tags) +
                    (entity->has_health ? entity->health.hp : 0));
    }
    require_agreement("the mirror", work->answer,
                      (uint64_t)(int64_t)(scene->transforms[work->asked].position.x * 8));
    require_agreement("the mirror",
                      ask(work, "SELECT (SELECT total(position_x) FROM c_Transform) +"
                                " (SELECT total(parent) FROM entities) + (SELECT count() FROM tags)"
                                " + (SELECT total(hp) FROM c_Health)"),
                      (uint64_t)sum);
    return 0;
}

static double time_build(mirroring *work) {
    bench_side build = {query_one_entity, remove_mirror, check_answers};
    return time_side(build, work, run_count(3), 0);
}

void bench_mirror_build(bench_scene *scene) {
    mirroring work = mirroring_create(scene);
    bench_row row = {"mirror_build", "sqlite", {.within = 1.5}, scene->count};
    row.scenedb_ms = time_build(&work);
    row.baseline_ms = sqlite_build_ms(scene);
    report_row(row);
    report_figure("mirror_size", "MB", file_megabytes(work.path.text), NULL, 0, (bench_target){0});
    scn_mirror_close(work.mirror);
    remove_mirror(&work);
}

static void change_entities(void *context) {
    mirroring *work = context;
    bench_scene *scene = work->scene;
    scn_txn *txn = begin_write(scene->db);
    for (int i = 0; i < CHANGES; i++) {
        work->asked = (uint32_t)random_below(&work->seed, scene->count);
        scene->transforms[work->asked].position.x += 0.125F;
        MUST(txn, scn_component_set(txn, scn_layout_transform(), &scene->entities[work->asked].id,
                                    1, &scene->transforms[work->asked]));
    }
    commit(txn);
}

void bench_mirror_update(bench_scene *scene) {
    mirroring work = mirroring_create(scene);
    const bench_row *build = row_named("mirror_build");
    bench_row row = {"mirror_update", "mirror_build", {.within = 0.01}};
    row.baseline_ms = build ? build->scenedb_ms : time_build(&work);
    MUST_DO(scn_mirror_refresh(work.mirror, NULL, &failure));
    bench_side update = {query_one_entity, change_entities, check_answers};
    row.scenedb_ms = time_side(update, &work, run_count(9), 0);
    report_row(row);
    scn_mirror_close(work.mirror);
    remove_mirror(&work);
}
