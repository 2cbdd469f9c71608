/* A node's transform, as the engine has it and as the scene model has it. */
#ifndef GODOT_POSE_H
#define GODOT_POSE_H

#include "support.h"

typedef enum space { NO_SPACE, SPACE_2D, SPACE_3D } space;

/* The engine's own numbers, which a quaternion would not give back exactly. In 3D they are the rows
 * of the basis; in 2D the rotation, the scale and the skew. */
typedef struct turn {
    float exact[9];
} turn;

typedef struct pose {
    scn_vec3 position;
    turn turn;
} pose;

typedef struct placement {
    scn_transform transform;
    scn_mat4 post;
    bool has_post;
} placement;

space space_of(object *node);
pose pose_of(object *node, space in);
turn no_turn(space in);
bool is_turned(const turn *of, space in);
placement placement_of(const pose *of, space in);
uint64_t hash_turn_of(const placement *of); /* of all but its position */

/* False if the entity has no Transform. */
bool read_placement(scn_txn *txn, scn_id entity, placement *out);

/* Uses `exact` if it agrees with the placement, which a statement may have changed. */
pose pose_from(const placement *stored, const turn *exact, space in);

void set_pose(object *node, space in, const pose *to);

#endif
