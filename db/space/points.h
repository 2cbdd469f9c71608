/* A changing set of points, searchable by region.
 *
 * Points lie in tiers, each less than half the size of the one before. New points form a tier and
 * merge with the tiers that are not much larger, so moving points stay in small tiers and the
 * others end up in large ones. A tier is a k-d tree whose nodes split when a search first enters
 * them: one search costs a scan or two, and many pay only for the places they look at. */
#ifndef SDB_POINTS_H
#define SDB_POINTS_H

#include "db/space/spatial.h"
#include "storage/support/lowest.h"

/* A zeroed struct is empty. Functions return false when out of memory; the set may then only be
 * freed. */
typedef struct sdb_points {
    SDB_ARRAY(struct sdb_tier) tiers;
    sdb_ids unvisited; /* scratch for searches */
} sdb_points;

/* Takes the list's points, and leaves it empty. None of their ids may be in the set,
 * and no coordinate NaN. */
bool sdb_points_add(sdb_points *set, sdb_point_list *points);
void sdb_points_remove(sdb_points *set, const sdb_idset *ids);

/* Appends the points in the region, in no order. */
bool sdb_points_search(sdb_points *set, const sdb_region *region, sdb_point_list *out_points);

/* The distance within which those lie that were offered so far. */
static inline double sdb_nearest_radius(const sdb_lowest *nearest) {
    uint64_t bits = sdb_lowest_bar(nearest);
    double radius = INFINITY;
    if (bits != UINT64_MAX) memcpy(&radius, &bits, sizeof radius);
    return radius;
}

/* Offers the bits of the distances from a finite `center`, of at least the points that matter. */
bool sdb_points_offer_nearest(sdb_points *set, const double center[3], sdb_lowest *nearest);
void sdb_points_free(sdb_points *set);

#endif
