/* A node's transform, as the engine has it and as the scene model has it. */
#ifndef GODOT_POSE_H
#define GODOT_POSE_H

#include "engine.h"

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

/* False if the entity has no Transform. */
bool read_placement(scn_txn *txn, scn_id entity, placement *out);

void set_pose(object *node, space in, const pose *to);

/* Uses `exact` if it agrees with the placement, which a statement may have changed. */
void set_placement(object *node, space in, const placement *to, const turn *exact);

#endif
