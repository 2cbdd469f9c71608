/* Asking the spatial index: near and nearest. The baseline tests an array of world positions. */
#include "workloads.h"

#include "scenedb/world.h"

#include <math.h>

enum { FEWEST_HITS = 90, MOST_HITS = 110 };

typedef struct near_race {
    bench_scene *scene;
    scn_vec3 *positions;
    uint64_t seed;
    scn_vec3 center;
    float radius;
    scn_id hits[MOST_HITS];
    size_t hit_count;
    scn_query *nearest;
    size_t wanted;
    uint8_t tags; /* that the nearest must have */
} near_race;

static void locate(near_race *work, scn_txn *txn, size_t slot) {
    scn_mat4 world;
    MUST(txn, scn_entity_world(txn, slot + 1, &world));
    memcpy(&work->positions[slot], &world.m[12], sizeof(scn_vec3));
}

static near_race near_begin(bench_scene *scene) {
    scene_open_scenedb(scene);
    near_race work = {scene, allocate(scene->count, sizeof(scn_vec3))};
    scn_txn *txn = begin_read(scene->db);
    for (size_t slot = 0; slot < scene->count; slot++) locate(&work, txn, slot);
    scn_txn_abort(txn);
    return work;
}

static float squared_distance(scn_vec3 a, scn_vec3 b) {
    float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z;
}

static uint64_t near_scenedb(void *context) {
    near_race *work = context;
    scn_txn *txn = begin_read(work->scene->db);
    MUST(txn, scn_entity_find_near(txn, &work->center, work->radius, work->hits, MOST_HITS,
                                   &work->hit_count));
    scn_txn_abort(txn);
    return 0;
}

static uint64_t near_array(void *context) {
    near_race *work = context;
    scn_vec3 center = work->center;
    float limit = work->radius * work->radius;
    size_t count = 0;
    for (size_t slot = 0, end = work->scene->count; slot < end; slot++)
        if (squared_distance(work->positions[slot], center) <= limit && count < MOST_HITS)
            work->hits[count++] = slot + 1;
    work->hit_count = count;
    return 0;
}

static uint64_t hits_found(void *context) {
    near_race *work = context;
    if (work->hit_count > MOST_HITS) die("near found %zu entities", work->hit_count);
    return digest_ids(work->hits, work->hit_count);
}

/* Puts the sphere's edge in the widest gap near the hundredth neighbour, where rounding is moot. */
static void choose_sphere(void *context) {
    near_race *work = context;
    work->center = work->positions[scene_pick(work->scene, PART, &work->seed)];
    float nearest[MOST_HITS + 1];
    for (size_t i = 0; i <= MOST_HITS; i++) nearest[i] = INFINITY;
    for (size_t slot = 0; slot < work->scene->count; slot++) {
        float distance = squared_distance(work->positions[slot], work->center);
        if (distance >= nearest[MOST_HITS]) continue;
        size_t at = MOST_HITS;
        for (; at > 0 && nearest[at - 1] > distance; at--) nearest[at] = nearest[at - 1];
        nearest[at] = distance;
    }
    size_t hits = FEWEST_HITS;
    for (size_t i = FEWEST_HITS; i <= MOST_HITS; i++)
        if (nearest[i] - nearest[i - 1] > nearest[hits] - nearest[hits - 1]) hits = i;
    work->radius = sqrtf((nearest[hits] + nearest[hits - 1]) / 2);
}

static void choose_known_sphere(void *work) {
    choose_sphere(work);
    near_scenedb(work);
}

/* The index learns of the moves in the timed search. */
static void move_parts(void *context) {
    near_race *work = context;
    scn_txn *txn = begin_write(work->scene->db);
    for (size_t left = amount(1000); left--;) {
        uint32_t slot = scene_pick(work->scene, PART, &work->seed);
        work->scene->transforms[slot].position.x += 0.125F;
        MUST(txn, scn_component_set(txn, scn_layout_transform(), &work->scene->entities[slot].id, 1,
                                    &work->scene->transforms[slot]));
        locate(work, txn, slot);
    }
    commit(txn);
    choose_sphere(work);
}

static void race_near(near_race *work, bench_row row, void (*prepare)(void *), unsigned repeats) {
    race(&(bench_race){.row = row,
                       .context = work,
                       .scenedb = {near_scenedb, .after = hits_found},
                       .baseline = {near_array, .after = hits_found},
                       .next_round = prepare,
                       .rounds = 21,
                       .repeats = repeats});
}

void bench_near(bench_scene *scene) {
    near_race work = near_begin(scene);
    race_near(&work, (bench_row){"near", "array", {.speedup = 50}}, choose_known_sphere, 3);
    race_near(&work, (bench_row){"near_new_sphere", "array"}, choose_sphere, 1);
    race_near(&work, (bench_row){"near_after_moves", "array"}, move_parts, 1);
    free(work.positions);
}

/* ---- nearest ---- */

static uint64_t nearest_scenedb(void *context) {
    near_race *work = context;
    scn_value axes[] = {{SCN_KIND_FLOAT, .real = work->center.x},
                        {SCN_KIND_FLOAT, .real = work->center.y},
                        {SCN_KIND_FLOAT, .real = work->center.z}};
    MUST_DO(scn_query_bind(work->nearest, "point",
                           &(scn_value){SCN_KIND_LIST, .data = axes, .size = 3}, &failure));
    scn_txn *txn = begin_read(work->scene->db);
    scn_rows *rows;
    MUST(txn, scn_query_run(txn, work->nearest, SCN_SCENE, &rows));
    work->hit_count = 0;
    for (const scn_value *row; scn_rows_next(rows, &row, NULL) == SCN_OK;)
        work->hits[work->hit_count++] = (scn_id)row->integer;
    scn_rows_close(rows);
    scn_txn_abort(txn);
    return 0;
}

/* It looks at the tags only of what is near enough. */
static uint64_t nearest_array(void *context) {
    near_race *work = context;
    scn_vec3 center = work->center;
    float distances[MOST_HITS] = {0}, bar = INFINITY;
    size_t count = 0;
    for (size_t slot = 0, end = work->scene->count; slot < end; slot++) {
        float distance = squared_distance(work->positions[slot], center);
        if (distance >= bar || work->tags & ~work->scene->entities[slot].tags) continue;
        size_t at = count;
        count += count < work->wanted;
        for (; at && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            work->hits[at] = work->hits[at - 1];
        }
        distances[at] = distance;
        work->hits[at] = slot + 1;
        if (count == work->wanted) bar = distances[count - 1];
    }
    work->hit_count = count;
    return 0;
}

/* Beside a random part, at a place that the index has been asked about. */
static void choose_point(void *context) {
    near_race *work = context;
    work->center = work->positions[scene_pick(work->scene, PART, &work->seed)];
    work->center.y += 1.3F;
    nearest_scenedb(work);
}

void bench_nearest(bench_scene *scene) {
    static const struct {
        const char *name, *text;
        size_t wanted;
        uint8_t tags;
    } rows[] = {{"nearest", "find //* select id() order by distance($point) limit 1", 1},
                {"nearest_enemy", "find #enemy select id() order by distance($point) limit 1", 1,
                 1 << ENEMY},
                {"nearest_ten", "find //* select id() order by distance($point) limit 10", 10}};
    near_race work = near_begin(scene);
    for (size_t at = 0; at < COUNT_OF(rows); at++) {
        MUST_DO(scn_query_prepare(rows[at].text, &work.nearest, NULL, &failure));
        work.wanted = rows[at].wanted;
        work.tags = rows[at].tags;
        race(&(bench_race){.row = {rows[at].name, "array", {.speedup = 20}},
                           .context = &work,
                           .scenedb = {nearest_scenedb, .after = hits_found},
                           .baseline = {nearest_array, .after = hits_found},
                           .next_round = choose_point,
                           .rounds = 21,
                           .repeats = 3});
        scn_query_destroy(work.nearest);
    }
    free(work.positions);
}
