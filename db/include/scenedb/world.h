/* World space in bulk: a cache of every world matrix, and searches by position. The rules in base.h
 * apply throughout. */
#ifndef SCENEDB_WORLD_H
#define SCENEDB_WORLD_H

#include "scenedb/database.h"
#include "scenedb/maths.h"

SCN_BEGIN_DECLS

/** The world matrices of all entities, in the scene and on the shelf, as of its last update. It
 *  holds no snapshot. Any number of threads may call its const functions between updates. */
typedef struct scn_world scn_world;

typedef struct scn_world_options {
    size_t struct_size;
    uint32_t threads; /* for a large update, the caller's included; default: one per processor */
} scn_world_options;

/** Makes an empty cache. End with scn_world_destroy. */
SCN_API scn_status scn_world_create(const scn_world_options *options, scn_world **out_world,
                                    scn_error *error);
SCN_API void scn_world_destroy(scn_world *world);

/** Makes the cache equal to what `txn` sees, uncommitted writes included, by recomputing the
 *  subtrees that moved since the last update. It reports to the transaction's progress function.
 *  After a failure, which is in scn_txn_error(), the cache is empty. */
SCN_API scn_status scn_world_update(scn_world *world, scn_txn *txn);

/** Makes the next update recompute everything, in the memory that the cache already has. */
SCN_API void scn_world_invalidate(scn_world *world);

/** Copies the matrices of `count` entities. SCN_NOT_FOUND for one that the cache lacks. */
SCN_API scn_status scn_world_get(const scn_world *world, const scn_id *entities, size_t count,
                                 scn_mat4 *out_matrices, scn_error *error);

/** The matrices of the `count` entities from `first` up, borrowed until the next update. */
typedef struct scn_world_span {
    scn_id first;
    size_t count;
    const scn_mat4 *matrices;
} scn_world_span;

/** Steps through the whole cache in id order: start with a zeroed span. SCN_DONE after the last. */
SCN_API scn_status scn_world_next(const scn_world *world, scn_world_span *span, scn_error *error);

/** Lists, by id, the entities whose matrices the last update computed. */
SCN_API scn_status scn_world_moved(const scn_world *world, scn_id *out_ids, size_t capacity,
                                   size_t *out_count, scn_error *error);

/* ---- Searches ----
 * Both list, by id, the entities in the scene whose world position is in the shape or on its edge.
 * They use the index behind distance() and inside(), which the database builds at the first search
 * and keeps until it closes. */

SCN_API scn_status scn_entity_find_near(scn_txn *txn, const scn_vec3 *center, double radius,
                                        scn_id *out_ids, size_t capacity, size_t *out_count);
SCN_API scn_status scn_entity_find_inside(scn_txn *txn, const scn_vec3 *min, const scn_vec3 *max,
                                          scn_id *out_ids, size_t capacity, size_t *out_count);

SCN_END_DECLS
#endif
