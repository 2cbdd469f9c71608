/* Local and world matrices. Composition runs in double precision. */
#ifndef SDB_TRANSFORM_H
#define SDB_TRANSFORM_H

#include "db/entities/hierarchy.h"
#include "db/maths/matrix.h"
#include "scenedb/transform.h"

/* translate x rotate x scale x post. */
sdb_matrix sdb_local_matrix(scn_txn *txn, scn_id id);

/* One step down the hierarchy; NULL stands for a missing component. Every world matrix is made of
 * these steps, so all agree bit for bit. */
static inline void sdb_world_step(const sdb_matrix *restrict parent, const scn_transform *transform,
                                  const scn_mat4 *post, sdb_matrix *restrict out) {
    if (transform) {
        sdb_matrix local = sdb_matrix_from_transform(transform);
        sdb_matrix_multiply_affine(parent, &local, out);
    } else {
        *out = *parent;
    }
    if (!post) return;
    sdb_matrix after = sdb_matrix_from_mat4(post);
    *out = sdb_matrix_multiply(out, &after);
}

/* Of an entity or a forest. The cost follows the depth. */
sdb_matrix sdb_world_matrix(scn_txn *txn, scn_id id);

/* scn_entity_set_local_matrix for a live id. */
scn_status sdb_local_matrix_put(scn_txn *txn, scn_id id, const sdb_matrix *local);

#endif
