/* Composes many world matrices, bit for bit as sdb_world_matrix does. It remembers ancestors, so an
 * entity costs about one multiplication whatever its depth, and least in id order. Solvers share
 * no results, so several can split any set of ids between them, under a single root too. */
#ifndef SDB_WORLD_SOLVER_H
#define SDB_WORLD_SOLVER_H

#include "db/core/txn.h"
#include "scenedb/maths.h"
#include "storage/platform/platform.h"
#include "storage/support/idset.h"

typedef struct sdb_world_solver sdb_world_solver;

/* NULL when out of memory. The transaction may write between calls. */
sdb_world_solver *sdb_world_solver_create(scn_txn *txn);
void sdb_world_solver_destroy(sdb_world_solver *solver);

/* From now on the solver touches its transaction only inside `lock`, so that other threads can
 * use the transaction the same way. Nobody may write meanwhile. */
void sdb_world_solver_share(sdb_world_solver *solver, sdb_monitor *lock);

/* Looks up the records of these entities ahead of time. Call it inside the lock. */
void sdb_world_solver_prefetch(sdb_world_solver *solver, const sdb_chunk *chunk);

/* The entities are alive. A failure is left in the store. */
void sdb_world_solver_positions(sdb_world_solver *solver, const scn_id *ids, size_t count,
                                scn_vec3 *out_positions);
void sdb_world_solver_matrices(sdb_world_solver *solver, scn_id first, size_t count,
                               scn_mat4 *out_matrices);

#endif
