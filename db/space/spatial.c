/* The spatial index. A database has one, which each search first brings to its own transaction's
 * view, under a lock; that costs what differs from the view of the search before. */
#include "db/space/spatial.h"

#include "db/space/motion.h"
#include "db/space/points.h"
#include "scenedb/world.h"

/* Static entities are kept apart, so that moving ones never cause them to be sorted again. */
enum { STATIC_POINTS, DYNAMIC_POINTS, SHELVED_POINTS, POINT_SETS };

typedef struct sdb_spatial {
    sdb_extension extension;
    sdb_monitor *lock;
    sdb_motion motion;
    sdb_points sets[POINT_SETS];
    atomic_bool warm;
} sdb_spatial;

static void empty(sdb_spatial *spatial) {
    for (size_t set = 0; set < POINT_SETS; set++) sdb_points_free(&spatial->sets[set]);
}

static void destroy(sdb_extension *extension) {
    sdb_spatial *spatial = (sdb_spatial *)extension;
    empty(spatial);
    sdb_motion_free(&spatial->motion);
    sdb_monitor_destroy(spatial->lock);
    sdb_free(spatial);
}

/* NULL when out of memory. */
static sdb_spatial *index_of(scn_db *db) {
    sdb_extension *present = db->spatial;
    if (present) return (sdb_spatial *)present;
    sdb_spatial *made = sdb_calloc(1, sizeof *made);
    if (!made) return NULL;
    made->extension.destroy = destroy;
    made->motion.with_flags = true;
    made->lock = sdb_monitor_create();
    if (made->lock && atomic_compare_exchange_strong(&db->spatial, &present, &made->extension))
        return made;
    destroy(&made->extension);
    return (sdb_spatial *)present;
}

bool sdb_spatial_is_warm(scn_txn *txn) {
    const sdb_spatial *spatial = (const sdb_spatial *)txn->db->spatial;
    return spatial && atomic_load(&spatial->warm);
}

static void locate_chunk(scn_txn *txn, sdb_world_solver *solver, const sdb_chunk *chunk,
                         sdb_point_list points[POINT_SETS]) {
    sdb_chunk fixed, shelved;
    sdb_bitmap_read(&txn->store, SDB_SET_STATIC, chunk->number, &fixed);
    sdb_bitmap_read(&txn->store, SDB_SET_SHELVED, chunk->number, &shelved);
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        scn_id ids[64];
        scn_vec3 positions[64];
        size_t count = 0;
        for (uint64_t bits = chunk->words[word]; bits; bits &= bits - 1)
            ids[count++] = sdb_chunk_word_id(chunk, word) + sdb_lowest_bit(bits);
        if (count) sdb_world_solver_positions(solver, ids, count, positions);
        for (size_t at = 0; at < count; at++) {
            sdb_point point = {ids[at], positions[at]};
            /* No region holds such a point. */
            if (isnan(point.position.x) || isnan(point.position.y) || isnan(point.position.z))
                continue;
            size_t set = shelved.words[word] & sdb_bit(point.id) ? SHELVED_POINTS
                         : fixed.words[word] & sdb_bit(point.id) ? STATIC_POINTS
                                                                 : DYNAMIC_POINTS;
            sdb_array_push(&points[set], point);
        }
    }
}

static scn_status insert(sdb_spatial *spatial, scn_txn *txn, const sdb_idset *ids) {
    sdb_world_solver *solver = sdb_world_solver_create(txn);
    if (!solver) return sdb_no_memory(&txn->error);
    sdb_point_list points[POINT_SETS] = {{0}};
    scn_status status = SCN_OK;
    for (size_t at = 0; status == SCN_OK && at < ids->chunk_count; at++) {
        locate_chunk(txn, solver, ids->chunks[at], points);
        status = sdb_txn_progress(txn, at, ids->chunk_count);
    }
    for (size_t set = 0; set < POINT_SETS; set++) {
        if (status == SCN_OK && !sdb_points_add(&spatial->sets[set], &points[set]))
            status = sdb_no_memory(&txn->error);
        sdb_array_free(&points[set]);
    }
    sdb_world_solver_destroy(solver);
    return status;
}

static scn_status bring_to(sdb_spatial *spatial, scn_txn *txn) {
    sdb_idset moved = {0}, gone = {0};
    if (sdb_motion_advance(&spatial->motion, txn, &moved, &gone)) empty(spatial);
    scn_status status = sdb_txn_leave(txn, SCN_OK);
    if (status == SCN_OK && (moved.chunk_count || gone.chunk_count)) {
        for (size_t set = 0; set < POINT_SETS; set++) {
            sdb_points_remove(&spatial->sets[set], &gone);
            sdb_points_remove(&spatial->sets[set], &moved);
        }
        status = insert(spatial, txn, &moved);
    }
    sdb_idset_free(&moved);
    sdb_idset_free(&gone);
    return status;
}

static int by_id(const void *left, const void *right) {
    scn_id a = ((const sdb_point *)left)->id, b = ((const sdb_point *)right)->id;
    return (a > b) - (a < b);
}

/* With `nearest`, it first sets the region's radius by them. */
static scn_status search(scn_txn *txn, sdb_region region, size_t sets, sdb_lowest *nearest,
                         sdb_point_list *out_points) {
    sdb_spatial *spatial = index_of(txn->db);
    if (!spatial) return sdb_no_memory(&txn->error);

    sdb_monitor_enter(spatial->lock);
    scn_status status = bring_to(spatial, txn);
    for (size_t set = 0; nearest && status == SCN_OK && set < sets; set++) {
        if (!sdb_points_offer_nearest(&spatial->sets[set], region.center, nearest))
            status = sdb_no_memory(&txn->error);
        region.radius = sdb_nearest_radius(nearest);
    }
    for (size_t set = 0; status == SCN_OK && set < sets; set++) {
        if (!sdb_points_search(&spatial->sets[set], &region, out_points))
            status = sdb_no_memory(&txn->error);
    }
    if (status != SCN_OK) {
        empty(spatial);
        spatial->motion.known = false;
    }
    atomic_store(&spatial->warm, spatial->motion.known);
    sdb_monitor_leave(spatial->lock);

    SDB_TRY(status);
    return out_points->failed ? sdb_no_memory(&txn->error) : SCN_OK;
}

scn_status sdb_spatial_nearest(scn_txn *txn, const double center[3], size_t count,
                               sdb_point_list *out_points) {
    sdb_lowest nearest = {count};
    sdb_region ball = {.round = true, .center = {center[0], center[1], center[2]}};
    scn_status status = search(txn, ball, POINT_SETS, &nearest, out_points);
    sdb_ids_free(&nearest.heap);
    return status;
}

scn_status sdb_spatial_search(scn_txn *txn, const sdb_region *region, bool shelved_too,
                              sdb_point_list *out_points) {
    size_t start = out_points->count;
    SDB_TRY(search(txn, *region, shelved_too ? POINT_SETS : SHELVED_POINTS, NULL, out_points));
    if (out_points->count > start)
        sdb_sort(out_points->items + start, out_points->count - start, sizeof(sdb_point), by_id);
    return SCN_OK;
}

static scn_status find_in(scn_txn *txn, const sdb_region *region, scn_id *out_ids, size_t capacity,
                          size_t *out_count) {
    sdb_point_list found = {0};
    scn_status status = sdb_spatial_search(txn, region, false, &found);
    const sdb_point *points = found.items;
    *out_count = status == SCN_OK ? found.count : 0;
    for (size_t at = 0; at < *out_count && at < capacity; at++) out_ids[at] = points[at].id;
    sdb_array_free(&found);
    return sdb_txn_leave(txn, status);
}

scn_status scn_entity_find_near(scn_txn *txn, const scn_vec3 *center, double radius,
                                scn_id *out_ids, size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, center);
    SDB_REQUIRE(txn, out_count);
    if (capacity) SDB_REQUIRE(txn, out_ids);
    sdb_region ball = {
        .round = true, .center = {center->x, center->y, center->z}, .radius = radius};
    return find_in(txn, &ball, out_ids, capacity, out_count);
}

scn_status scn_entity_find_inside(scn_txn *txn, const scn_vec3 *min, const scn_vec3 *max,
                                  scn_id *out_ids, size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, min);
    SDB_REQUIRE(txn, max);
    SDB_REQUIRE(txn, out_count);
    if (capacity) SDB_REQUIRE(txn, out_ids);
    sdb_region box = {.min = {min->x, min->y, min->z}, .max = {max->x, max->y, max->z}};
    return find_in(txn, &box, out_ids, capacity, out_count);
}
