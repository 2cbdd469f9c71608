/* Transform values. Angles are radians; right, up and forward are +X, +Y and +Z.
 *
 * These functions take and return values, need no database and may be called from any thread. A
 * rotation is normalised before it is used, and a zero one counts as the identity. A zero scale has
 * no inverse: the inverse functions multiply by zero where they would divide by it. */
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

/** Scales, then rotates, then moves. */
typedef struct scn_transform {
    scn_vec3 position;
    float scale;
    scn_quat rotation;
} scn_transform;

/* ---- Rotations and matrices ---- */

SCN_API scn_quat scn_quat_identity(void);

/** A quarter turn about +Z takes +X to +Y. The axis may have any length; a zero one gives the
 *  identity. */
SCN_API scn_quat scn_quat_from_axis_angle(scn_vec3 axis, float angle);

/** Both products apply `right` first. */
SCN_API scn_quat scn_quat_multiply(scn_quat left, scn_quat right);
SCN_API scn_mat4 scn_mat4_multiply(scn_mat4 left, scn_mat4 right);
SCN_API scn_vec3 scn_mat4_point(scn_mat4 matrix, scn_vec3 point);

/* ---- Making a transform ---- */

SCN_API scn_transform scn_transform_identity(void);
SCN_API scn_transform scn_transform_from_position(scn_vec3 position);
SCN_API scn_transform scn_transform_from_rotation(scn_quat rotation);
SCN_API scn_transform scn_transform_from_scale(float scale);
SCN_API scn_transform scn_transform_from_position_rotation(scn_vec3 position, scn_quat rotation);
SCN_API scn_transform scn_transform_from_position_scale(scn_vec3 position, float scale);
SCN_API scn_transform scn_transform_from_rotation_scale(scn_quat rotation, float scale);
SCN_API scn_transform scn_transform_from_position_rotation_scale(scn_vec3 position,
                                                                 scn_quat rotation, float scale);

/** Drops shear and takes the longest axis as the scale, which is negative if the matrix mirrors. */
SCN_API scn_transform scn_transform_from_matrix(scn_mat4 matrix);

/** The same, but SCN_INVALID if that would lose more than rounding does: the matrix has non-uniform
 *  scale, shear or perspective, or is not finite. */
SCN_API scn_status scn_transform_from_matrix_exact(scn_mat4 matrix, scn_transform *out_transform,
                                                   scn_error *error);

/* ---- Changed copies ---- */

SCN_API scn_transform scn_transform_with_position(scn_transform transform, scn_vec3 position);
SCN_API scn_transform scn_transform_with_rotation(scn_transform transform, scn_quat rotation);
SCN_API scn_transform scn_transform_with_scale(scn_transform transform, float scale);

/** Moves along the parent's axes. */
SCN_API scn_transform scn_transform_translate(scn_transform transform, scn_vec3 offset);

/** Turn about the transform's own axes. */
SCN_API scn_transform scn_transform_rotate(scn_transform transform, scn_quat rotation);
SCN_API scn_transform scn_transform_rotate_x(scn_transform transform, float angle);
SCN_API scn_transform scn_transform_rotate_y(scn_transform transform, float angle);
SCN_API scn_transform scn_transform_rotate_z(scn_transform transform, float angle);

/** Multiplies the scale. */
SCN_API scn_transform scn_transform_apply_scale(scn_transform transform, float factor);

/* ---- The transform's axes in its parent's space, of length 1 ---- */

SCN_API scn_vec3 scn_transform_right(scn_transform transform);
SCN_API scn_vec3 scn_transform_up(scn_transform transform);
SCN_API scn_vec3 scn_transform_forward(scn_transform transform);

/* ---- From the transform's space to its parent's. A direction is only rotated. ---- */

SCN_API scn_vec3 scn_transform_point(scn_transform transform, scn_vec3 point);
SCN_API scn_vec3 scn_transform_direction(scn_transform transform, scn_vec3 direction);
SCN_API scn_quat scn_transform_rotation(scn_transform transform, scn_quat rotation);
SCN_API float scn_transform_scale(scn_transform transform, float scale);
SCN_API scn_transform scn_transform_transform(scn_transform transform, scn_transform child);
SCN_API scn_mat4 scn_transform_to_matrix(scn_transform transform);

/* ---- And back ---- */

SCN_API scn_vec3 scn_transform_inverse_point(scn_transform transform, scn_vec3 point);
SCN_API scn_vec3 scn_transform_inverse_direction(scn_transform transform, scn_vec3 direction);
SCN_API scn_quat scn_transform_inverse_rotation(scn_transform transform, scn_quat rotation);
SCN_API float scn_transform_inverse_scale(scn_transform transform, float scale);
SCN_API scn_transform scn_transform_inverse_transform(scn_transform transform, scn_transform other);
SCN_API scn_mat4 scn_transform_to_inverse_matrix(scn_transform transform);
SCN_API scn_transform scn_transform_inverse(scn_transform transform);

SCN_END_DECLS
#endif
