/* The built-in components Transform and PostTransform, and world transforms.
 *
 * world = parent's world x translate x rotate x scale x post. A missing component is the identity.
 * The rules in base.h apply throughout. */
#ifndef SCENEDB_TRANSFORM_H
#define SCENEDB_TRANSFORM_H

#include "scenedb/component.h"
#include "scenedb/maths.h"

SCN_BEGIN_DECLS

/** The layouts of Transform (an scn_transform) and PostTransform (an scn_mat4). They last for
 *  ever, and need no scn_layout_destroy. */
SCN_API const scn_layout *scn_layout_transform(void);
SCN_API const scn_layout *scn_layout_post_transform(void);

/** Composes the entity's world matrix from its ancestors, so it is never stale. */
SCN_API scn_status scn_entity_world(scn_txn *txn, scn_id entity, scn_mat4 *out_world);

/** Stores a matrix as the entity's local transform: a Transform, and a PostTransform only if the
 *  matrix has non-uniform or mirrored scale or shear. */
SCN_API scn_status scn_entity_set_local_matrix(scn_txn *txn, scn_id entity, const scn_mat4 *local);

SCN_END_DECLS
#endif
