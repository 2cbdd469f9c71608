/* World positions by region, right for whatever the transaction sees. A position is the
 * translation of scn_entity_world's matrix. */
#ifndef SDB_SPATIAL_H
#define SDB_SPATIAL_H

#include "db/space/world_solver.h"

#include <math.h>
#include <string.h>

typedef struct sdb_point {
    scn_id id;
    scn_vec3 position;
} sdb_point;

typedef SDB_ARRAY(sdb_point) sdb_point_list;

/* The one definition of distance, so that the index and a scan agree on the edge. */
static inline double sdb_distance(scn_vec3 position, const double center[3]) {
    double x = position.x - center[0], y = position.y - center[1], z = position.z - center[2];
    return sqrt(x * x + y * y + z * z);
}

/* They sort as distances do. */
static inline uint64_t sdb_distance_bits(double distance) {
    uint64_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return bits;
}

/* A box with its faces; with `round`, the points whose distance from `center` is at most `radius`.
 */
typedef struct sdb_region {
    bool round;
    double min[3], max[3];
    double center[3], radius;
} sdb_region;

/* Appends, by id, an sdb_point for exactly the entities in the region: those in the scene, and with
 * `shelved_too` those on the shelf. The first search of a database costs a pass over the scene, and
 * may be cancelled. */
scn_status sdb_spatial_search(scn_txn *txn, const sdb_region *region, bool shelved_too,
                              sdb_point_list *out_points);

/* The same, in no order, for the `count` entities of both forests that are nearest to a finite
 * point, and all that are as near as the last. */
scn_status sdb_spatial_nearest(scn_txn *txn, const double center[3], size_t count,
                               sdb_point_list *out_points);

/* Whether a search would find the index built. Until then, testing a few entities is cheaper. */
bool sdb_spatial_is_warm(scn_txn *txn);

#endif
