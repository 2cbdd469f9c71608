/* Every world matrix. */
#include "workloads.h"

#include "scenedb/world.h"

#include <math.h>

/* The same pass over plain arrays, in which parents come before their children. */
typedef struct plain_world {
    const bench_scene *scene;
    uint32_t *parents;
    scn_mat4 *matrices;
} plain_world;

/* parent x local, by columns, which the compiler turns into vector code. */
static void compose(const float *restrict parent, const scn_transform *local, float *restrict out) {
    float x = local->rotation.x, y = local->rotation.y, z = local->rotation.z;
    float w = local->rotation.w, scale = local->scale, twice = 2 * scale;
    const float columns[4][3] = {
        {scale - twice * (y * y + z * z), twice * (x * y + z * w), twice * (x * z - y * w)},
        {twice * (x * y - z * w), scale - twice * (x * x + z * z), twice * (y * z + x * w)},
        {twice * (x * z + y * w), twice * (y * z - x * w), scale - twice * (x * x + y * y)},
        {local->position.x, local->position.y, local->position.z}};
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            out[4 * column + row] = parent[row] * columns[column][0] +
                                    parent[4 + row] * columns[column][1] +
                                    parent[8 + row] * columns[column][2];
    for (int row = 0; row < 4; row++) out[12 + row] += parent[12 + row];
}

static void plain_world_update(plain_world *world) {
    static const scn_mat4 identity = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    for (size_t slot = 0; slot < world->scene->count; slot++) {
        uint32_t parent = world->parents[slot];
        compose(parent == NO_SLOT ? identity.m : world->matrices[parent].m,
                &world->scene->transforms[slot], world->matrices[slot].m);
    }
}

static plain_world plain_world_create(const bench_scene *scene) {
    plain_world world = {scene, allocate(scene->count, sizeof(uint32_t)),
                         allocate(scene->count, sizeof(scn_mat4))};
    for (size_t slot = 0; slot < scene->count; slot++)
        world.parents[slot] = scene->entities[slot].parent;
    plain_world_update(&world);
    return world;
}

static void plain_world_destroy(plain_world *world) {
    free(world->parents);
    free(world->matrices);
}

typedef struct world_race {
    plain_world plain;
    scn_world *caches[2]; /* on one thread and on two */
    const scn_world *updated;
} world_race;

static uint64_t update_cache(world_race *work, scn_world *cache) {
    scn_txn *txn = begin_read(work->plain.scene->db);
    scn_world_invalidate(cache);
    MUST(txn, scn_world_update(cache, txn));
    scn_txn_abort(txn);
    work->updated = cache;
    return 0;
}

static uint64_t on_one_thread(void *work) {
    return update_cache(work, ((world_race *)work)->caches[0]);
}
static uint64_t on_two_threads(void *work) {
    return update_cache(work, ((world_race *)work)->caches[1]);
}

static uint64_t on_arrays(void *context) {
    world_race *work = context;
    plain_world_update(&work->plain);
    return work->plain.scene->count;
}

static bool nearly_equal(const scn_mat4 *a, const scn_mat4 *b) {
    bool equal = true;
    for (int i = 0; i < 16; i++) equal &= fabsf(a->m[i] - b->m[i]) <= (i < 12 ? 1e-5F : 2e-3F);
    return equal;
}

/* Rounding differs with the order of operations, so the answer is how many matrices agree. */
static uint64_t count_agreeing(void *context) {
    world_race *work = context;
    uint64_t agreeing = 0;
    scn_world_span span = {0};
    while (scn_world_next(work->updated, &span, &failure) == SCN_OK)
        for (size_t i = 0; i < span.count; i++)
            agreeing += nearly_equal(&span.matrices[i], &work->plain.matrices[span.first + i - 1]);
    return agreeing;
}

void bench_world(bench_scene *scene) {
    scene_open_scenedb(scene);
    world_race work = {plain_world_create(scene)};
    for (uint32_t i = 0; i < 2; i++) {
        scn_world_options options = {sizeof options, .threads = i + 1};
        MUST_DO(scn_world_create(&options, &work.caches[i], &failure));
    }
    bench_side one_thread = {on_one_thread, .after = count_agreeing};
    race(&(bench_race){.row = {"world", "array", {.within = 2}, scene->count},
                       .context = &work,
                       .scenedb = one_thread,
                       .baseline = {on_arrays},
                       .rounds = 11});
    race(&(bench_race){.row = {"world_two_threads", "one_thread", {.speedup = 1.5}, scene->count},
                       .context = &work,
                       .scenedb = {on_two_threads, .after = count_agreeing},
                       .baseline = one_thread,
                       .rounds = 11});
    scn_world_destroy(work.caches[0]);
    scn_world_destroy(work.caches[1]);
    plain_world_destroy(&work.plain);
}
