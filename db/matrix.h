/* 4x4 matrices in double precision, so that long chains and inverses lose nothing that an f32 would
 * show. Column-major. */
#ifndef SDB_MATRIX_H
#define SDB_MATRIX_H

#include "scenedb/maths.h"

typedef struct sdb_matrix {
    double m[16];
} sdb_matrix;

typedef struct sdb_rotation {
    double x, y, z, w;
} sdb_rotation;

/* Of length 1; the identity for a zero quaternion. */
sdb_rotation sdb_rotation_from_quat(scn_quat quat);

sdb_matrix sdb_matrix_identity(void);
sdb_matrix sdb_matrix_from_mat4(const scn_mat4 *matrix);
scn_mat4 sdb_matrix_to_mat4(const sdb_matrix *matrix);

/* translate x rotate x scale. The rotation is normalised first; a zero one is the identity. */
sdb_matrix sdb_matrix_from_transform(const scn_transform *transform);
sdb_matrix sdb_matrix_multiply(const sdb_matrix *left, const sdb_matrix *right);

/* False if there is no inverse. */
bool sdb_matrix_invert(const sdb_matrix *matrix, sdb_matrix *out_inverse);

/* The transform nearest to the matrix: the scale is the longest axis, negative if the matrix
 * mirrors. Returns whether it equals the matrix within f32 rounding. */
bool sdb_matrix_fit(const sdb_matrix *matrix, scn_transform *out_transform);

/* Finds a transform and a post matrix whose product is `matrix`, singular or not. The transform has
 * the translation and the rotation. Returns false if the post matrix is the identity, within f32
 * rounding, and need not be stored. */
bool sdb_matrix_split(const sdb_matrix *matrix, scn_transform *out_transform, scn_mat4 *out_post);

#endif
