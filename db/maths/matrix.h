/* 4x4 matrices in double precision, so that long chains and inverses lose nothing that an f32 would
 * show. Column-major. */
#ifndef SDB_MATRIX_H
#define SDB_MATRIX_H

#include "scenedb/maths.h"
#include "storage/support/compiler.h"

typedef struct sdb_matrix {
    double m[16];
} sdb_matrix;

typedef struct sdb_rotation {
    double x, y, z, w;
} sdb_rotation;

/* Of length 1; the identity for a zero quaternion. */
sdb_rotation sdb_rotation_from_quat(scn_quat quat);

sdb_matrix sdb_matrix_identity(void);

/* These are inline for the world cache, which runs them once an entity. */
static inline sdb_matrix sdb_matrix_from_mat4(const scn_mat4 *matrix) {
    sdb_matrix wide;
    for (size_t i = 0; i < 16; i++) wide.m[i] = matrix->m[i];
    return wide;
}

static inline scn_mat4 sdb_matrix_to_mat4(const sdb_matrix *matrix) {
    scn_mat4 narrow;
    for (size_t at = 0; at < 16; at += 4) sdb_four_narrow(matrix->m + at, narrow.m + at);
    return narrow;
}

/* translate x rotate x scale. The rotation is normalised first; a zero one is the identity. */
static inline sdb_matrix sdb_matrix_from_transform(const scn_transform *transform) {
    double x = transform->rotation.x, y = transform->rotation.y, z = transform->rotation.z;
    double w = transform->rotation.w, s = transform->scale;
    /* Dividing by the squared length normalises the rotation without a square root. The tiny
     * term changes no length but 0, and spares a branch. */
    double squared = x * x + y * y + z * z + w * w;
    double k = 2 * s / (squared + 0x1p-500);
    scn_vec3 at = transform->position;
    /* clang-format off */
    return (sdb_matrix){{
        s - k * (y * y + z * z), k * (x * y + w * z),     k * (x * z - w * y),     0,
        k * (x * y - w * z),     s - k * (x * x + z * z), k * (y * z + w * x),     0,
        k * (x * z + w * y),     k * (y * z - w * x),     s - k * (x * x + y * y), 0,
        at.x,                    at.y,                    at.z,                    1,
    }};
    /* clang-format on */
}

static inline sdb_matrix sdb_matrix_multiply(const sdb_matrix *left, const sdb_matrix *right) {
    sdb_matrix product;
    const double *l = left->m;
    for (size_t column = 0; column < 4; column++) {
        const double *r = &right->m[column * 4];
        for (size_t row = 0; row < 4; row++)
            product.m[column * 4 + row] =
                l[row] * r[0] + l[4 + row] * r[1] + l[8 + row] * r[2] + l[12 + row] * r[3];
    }
    return product;
}

/* The same for a right side whose last row is 0 0 0 1, which is not read. */
static inline void sdb_matrix_multiply_affine(const sdb_matrix *restrict left,
                                              const sdb_matrix *right, sdb_matrix *restrict out) {
    for (size_t at = 0; at < 16; at += 4) sdb_four_blend(left->m, right->m + at, out->m + at);
    sdb_four_add(left->m + 12, out->m + 12);
}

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
