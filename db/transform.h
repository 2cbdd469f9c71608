/* Local and world matrices. Composition runs in double precision. */
#ifndef SDB_TRANSFORM_H
#define SDB_TRANSFORM_H

#include "db/hierarchy.h"
#include "db/matrix.h"
#include "scenedb/transform.h"

/* translate x rotate x scale x post. */
sdb_matrix sdb_local_matrix(scn_txn *txn, scn_id id);

/* Of an entity or a forest. The cost follows the depth. */
sdb_matrix sdb_world_matrix(scn_txn *txn, scn_id id);

/* scn_entity_set_local_matrix for a live id. */
scn_status sdb_local_matrix_put(scn_txn *txn, scn_id id, const sdb_matrix *local);

#endif
