/* Transform values. Angles are radians; right, up and forward are +X, +Y and +Z. */
#ifndef SCENEDB_MATHS_H
#define SCENEDB_MATHS_H

#include "scenedb/base.h"

SCN_BEGIN_DECLS

typedef struct scn_vec3 {
    float x, y, z;
} scn_vec3;

typedef struct scn_quat {
    float x, y, z, w;
} scn_quat;

/** Column-major: m[12], m[13] and m[14] are the translation. */
typedef struct scn_mat4 {
    float m[16];
} scn_mat4;

typedef struct scn_transform {
    scn_vec3 position;
    float scale;
    scn_quat rotation;
} scn_transform;

SCN_END_DECLS
#endif
