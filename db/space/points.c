#include "db/space/points.h"

#include <float.h>
#include <string.h>

enum { LEAF_POINTS = 24 };

/* In place of a node's children: not tried yet, or all its points are in one spot. */
#define UNSPLIT ((size_t)0)
#define UNSPLITTABLE SIZE_MAX

typedef struct node {
    float min[3], max[3];
    size_t first, count;
    size_t children; /* the first of two */
} node;

typedef struct sdb_tier {
    sdb_point_list points;
    SDB_ARRAY(node) nodes; /* empty until the first search */
    sdb_idset ids;         /* a point whose id is not here was removed */
    size_t live;
} tier;

static void free_tier(tier *in) {
    sdb_array_free(&in->points);
    sdb_array_free(&in->nodes);
    sdb_idset_free(&in->ids);
}

void sdb_points_free(sdb_points *set) {
    for (size_t at = 0; at < set->tiers.count; at++) free_tier(set->tiers.items + at);
    sdb_array_free(&set->tiers);
    sdb_ids_free(&set->unvisited);
}

/* Drops the removed points, and with them the tree. */
static void compact(tier *in) {
    sdb_point *points = in->points.items;
    size_t kept = 0;
    for (size_t at = 0; at < in->points.count; at++) {
        if (sdb_idset_has(&in->ids, points[at].id)) points[kept++] = points[at];
    }
    in->points.count = kept;
    sdb_array_free(&in->nodes);
}

bool sdb_points_add(sdb_points *set, sdb_point_list *points) {
    tier made = {.points = *points, .live = points->count};
    *points = (sdb_point_list){0};
    for (size_t at = 0; at < made.live; at++) sdb_idset_add(&made.ids, made.points.items[at].id);

    while (made.live && set->tiers.count) {
        tier *last = sdb_array_last(&set->tiers);
        if (last->live > 2 * made.live) break;
        compact(last);
        for (size_t at = 0; at < last->points.count; at++)
            sdb_array_push(&made.points, last->points.items[at]);
        sdb_idset_unite(&made.ids, &last->ids);
        made.live += last->live;
        free_tier(last);
        set->tiers.count--;
    }
    bool whole = !made.points.failed && !made.ids.failed;
    tier *slot = whole && made.live ? sdb_array_extend(&set->tiers, 1) : NULL;
    if (slot) {
        *slot = made;
    } else {
        free_tier(&made);
    }
    return whole && !set->tiers.failed;
}

void sdb_points_remove(sdb_points *set, const sdb_idset *ids) {
    tier *tiers = set->tiers.items;
    size_t kept = 0;
    for (size_t at = 0; at < set->tiers.count; at++) {
        tier *in = &tiers[at];
        in->live -= (size_t)sdb_idset_subtract(&in->ids, ids);
        if (!in->live) {
            free_tier(in);
            continue;
        }
        if (in->live < in->points.count / 2) compact(in);
        tiers[kept++] = *in;
    }
    set->tiers.count = kept;
}

/* ---- The tree ---- */

static float coordinate(const sdb_point *point, size_t axis) {
    return axis == 0 ? point->position.x : axis == 1 ? point->position.y : point->position.z;
}

static node node_around(const sdb_point *points, size_t first, size_t count) {
    node made = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, first, count};
    for (size_t at = first; at < first + count; at++) {
        for (size_t axis = 0; axis < 3; axis++) {
            float value = coordinate(&points[at], axis);
            made.min[axis] = value < made.min[axis] ? value : made.min[axis];
            made.max[axis] = value > made.max[axis] ? value : made.max[axis];
        }
    }
    return made;
}

static double extent(const node *box, size_t axis) {
    return box->min[axis] < box->max[axis] ? (double)box->max[axis] - box->min[axis] : 0;
}

/* Moves the points at or below `plane` to the front, and returns how many they are. It has no
 * branch to mispredict. */
static size_t partition(sdb_point *points, size_t count, size_t axis, double plane) {
    size_t low = 0;
    for (size_t at = 0; at < count; at++) {
        sdb_point point = points[at];
        points[at] = points[low];
        points[low] = point;
        low += coordinate(&point, axis) <= plane;
    }
    return low;
}

/* Halves the node's longest side. Infinite ends are cut off first. */
static void split(tier *in, size_t index) {
    node *parent = in->nodes.items + index;
    size_t axis = extent(parent, 1) > extent(parent, 0);
    if (extent(parent, 2) > extent(parent, axis)) axis = 2;
    parent->children = UNSPLITTABLE;
    if (extent(parent, axis) == 0) return;
    double plane =
        isinf(parent->max[axis]) ? FLT_MAX : ((double)parent->min[axis] + parent->max[axis]) / 2;
    sdb_point *points = in->points.items;
    size_t low = partition(points + parent->first, parent->count, axis, plane);
    node halves[] = {node_around(points, parent->first, low),
                     node_around(points, parent->first + low, parent->count - low)};
    size_t children = in->nodes.count;
    sdb_array_push(&in->nodes, halves[0]);
    sdb_array_push(&in->nodes, halves[1]);
    if (!in->nodes.failed) in->nodes.items[index].children = children;
}

static bool contains(const sdb_region *region, scn_vec3 at) {
    if (region->round) return sdb_distance(at, region->center) <= region->radius;
    return at.x >= region->min[0] && at.x <= region->max[0] && at.y >= region->min[1] &&
           at.y <= region->max[1] && at.z >= region->min[2] && at.z <= region->max[2];
}

/* Rounding is monotonic, so no point of the box is computed to be nearer. */
static double distance_to_box(const node *box, const double center[3]) {
    double squares = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double below = box->min[axis] - center[axis], above = center[axis] - box->max[axis];
        double gap = below > 0 ? below : above > 0 ? above : 0;
        squares += gap * gap;
    }
    return sqrt(squares);
}

static bool may_touch(const sdb_region *region, const node *box) {
    if (region->round) return distance_to_box(box, region->center) <= region->radius;
    for (size_t axis = 0; axis < 3; axis++) {
        if (!(box->max[axis] >= region->min[axis] && box->min[axis] <= region->max[axis]))
            return false;
    }
    return true;
}

/* It lists the points in the region, or else shrinks a round one until it holds only the nearest.
 */
typedef struct search {
    sdb_region region;
    sdb_point_list *found;
    sdb_lowest *nearest;
} search;

static void take(search *wanted, sdb_point point) {
    if (wanted->found) {
        sdb_array_push(wanted->found, point);
        return;
    }
    sdb_lowest_offer(wanted->nearest,
                     sdb_distance_bits(sdb_distance(point.position, wanted->region.center)));
    wanted->region.radius = sdb_nearest_radius(wanted->nearest);
}

static void scan(const tier *in, const node *leaf, search *wanted) {
    const sdb_point *points = in->points.items + leaf->first;
    bool all_live = in->live == in->points.count;
    for (size_t at = 0; at < leaf->count; at++) {
        if (contains(&wanted->region, points[at].position) &&
            (all_live || sdb_idset_has(&in->ids, points[at].id)))
            take(wanted, points[at]);
    }
}

static bool search_tier(tier *in, search *wanted, sdb_ids *unvisited) {
    const double *center = wanted->region.center;
    if (!in->nodes.count) {
        node root = node_around(in->points.items, 0, in->points.count);
        sdb_array_push(&in->nodes, root);
    }
    sdb_ids_push(unvisited, 0);
    while (unvisited->count && !in->nodes.failed) {
        size_t index = (size_t)unvisited->items[--unvisited->count];
        const node *box = in->nodes.items + index;
        if (!may_touch(&wanted->region, box)) continue;
        if (box->children == UNSPLIT && box->count > LEAF_POINTS) {
            split(in, index);
            box = in->nodes.items + index;
        }
        if (box->children == UNSPLIT || box->children == UNSPLITTABLE) {
            scan(in, box, wanted);
        } else {
            const node *halves = in->nodes.items + box->children;
            bool nearer = wanted->nearest &&
                          distance_to_box(&halves[1], center) < distance_to_box(&halves[0], center);
            sdb_ids_push(unvisited, box->children + !nearer);
            sdb_ids_push(unvisited, box->children + nearer);
        }
    }
    return !in->nodes.failed && !unvisited->failed;
}

static bool search_tiers(sdb_points *set, search *wanted) {
    for (size_t at = 0; at < set->tiers.count; at++) {
        if (!search_tier(set->tiers.items + at, wanted, &set->unvisited)) return false;
    }
    return true;
}

bool sdb_points_search(sdb_points *set, const sdb_region *region, sdb_point_list *out_points) {
    return search_tiers(set, &(search){*region, out_points});
}

bool sdb_points_offer_nearest(sdb_points *set, const double center[3], sdb_lowest *nearest) {
    search wanted = {{.round = true, .radius = sdb_nearest_radius(nearest)}, .nearest = nearest};
    memcpy(wanted.region.center, center, sizeof wanted.region.center);
    return search_tiers(set, &wanted) && !nearest->heap.failed;
}
