/* A local transform as it is stored: a Transform, and a PostTransform where that is not enough. */
#ifndef SDB_POSE_H
#define SDB_POSE_H

#include "db/maths/matrix.h"

typedef struct sdb_pose {
    scn_transform transform;
    scn_mat4 post; /* the identity unless has_post */
    bool has_post;
} sdb_pose;

/* A transform as glTF and Unity give it. */
typedef struct sdb_parts {
    float position[3];
    float rotation[4];
    float scale[3];
} sdb_parts;

static inline sdb_parts sdb_parts_identity(void) {
    return (sdb_parts){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
}

/* Keeps every number exactly. */
sdb_pose sdb_pose_from_parts(const sdb_parts *parts);
sdb_pose sdb_pose_from_matrix(const sdb_matrix *matrix);
sdb_matrix sdb_pose_matrix(const sdb_pose *pose);

#endif
