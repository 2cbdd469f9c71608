#include "space.h"

#include <math.h>

scn_world *world_on(uint32_t threads) {
    scn_world *world;
    assert_ok(
        scn_world_create(&(scn_world_options){sizeof(scn_world_options), threads}, &world, NULL));
    return world;
}

void assert_world_follows(scn_world *world, scn_txn *txn) {
    assert_ok(scn_world_update(world, txn));
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(txn, &stats));
    uint64_t count = 0;
    for (scn_world_span span = {0}; scn_world_next(world, &span, NULL) == SCN_OK;) {
        for (size_t at = 0; at < span.count; at++, count++) {
            scn_mat4 plain;
            assert_ok(scn_entity_world(txn, span.first + at, &plain));
            assert_memory_equal(&span.matrices[at], &plain, sizeof plain);
        }
    }
    assert_int_equal(count, stats.entities);
}

typedef struct shapes {
    scn_vec3 center, min, max;
    double radius;
} shapes;

static double distance(scn_vec3 a, scn_vec3 b) {
    double x = (double)a.x - b.x, y = (double)a.y - b.y, z = (double)a.z - b.z;
    return sqrt(x * x + y * y + z * z);
}

static bool holds(const shapes *in, bool ball, scn_vec3 at) {
    if (ball) return distance(at, in->center) <= in->radius;
    return at.x >= in->min.x && at.y >= in->min.y && at.z >= in->min.z && at.x <= in->max.x &&
           at.y <= in->max.y && at.z <= in->max.z;
}

static shapes shapes_through(scn_vec3 a, scn_vec3 b) {
    return (shapes){a,
                    {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)},
                    {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)},
                    distance(b, a)};
}

size_t assert_searches_agree(scn_txn *txn, uint64_t *seed) {
    size_t count, total = 0;
    scn_id *ids = matches_of(txn, "//*", &count), *found = calloc(count + 1, sizeof *found);
    scn_vec3 *positions = calloc(count + 1, sizeof *positions);
    for (size_t at = 0; at < count; at++) {
        scn_mat4 world;
        assert_ok(scn_entity_world(txn, ids[at], &world));
        positions[at] = (scn_vec3){world.m[12], world.m[13], world.m[14]};
    }
    scn_vec3 corner = positions[random_below(seed, count + 1)];
    shapes in = shapes_through(corner, positions[random_below(seed, count + 1)]);
    for (int ball = 0; ball < 2; ball++) {
        size_t hits, expected = 0;
        assert_ok(ball ? scn_entity_find_near(txn, &in.center, in.radius, found, count, &hits)
                       : scn_entity_find_inside(txn, &in.min, &in.max, found, count, &hits));
        for (size_t at = 0; at < count; at++) {
            if (holds(&in, ball, positions[at])) assert_int_equal(found[expected++], ids[at]);
        }
        assert_int_equal(hits, expected);
        total += hits;
    }
    free(ids);
    free(found);
    free(positions);
    return total;
}
