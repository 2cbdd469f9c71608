/* Composes many world matrices, bit for bit as sdb_world_matrix does. It remembers ancestors, so an
 * entity costs about one multiplication whatever its depth, and least in id order. Composers share
 * no results, so several can split any set of ids between them, under a single root too. */
#ifndef SDB_COMPOSER_H
#define SDB_COMPOSER_H

#include "db/txn.h"
#include "scenedb/maths.h"
#include "storage/platform/platform.h"
#include "storage/support/idset.h"

typedef struct sdb_composer sdb_composer;

/* NULL when out of memory. The transaction may write between calls. */
sdb_composer *sdb_composer_create(scn_txn *txn);
void sdb_composer_destroy(sdb_composer *composer);

/* From now on the composer touches its transaction only inside `lock`, so that other threads can
 * use the transaction the same way. Nobody may write meanwhile. */
void sdb_composer_share(sdb_composer *composer, sdb_monitor *lock);

/* Looks up the records of these entities ahead of time. Call it inside the lock. */
void sdb_composer_prefetch(sdb_composer *composer, const sdb_chunk *chunk);

/* The entities are alive. A failure is left in the store. */
void sdb_composer_positions(sdb_composer *composer, const scn_id *ids, size_t count,
                            scn_vec3 *out_positions);
void sdb_composer_matrices(sdb_composer *composer, scn_id first, size_t count,
                           scn_mat4 *out_matrices);

#endif
