/* The transform value functions. They work in doubles and round once, at the end. */
#include "db/maths/matrix.h"
#include "storage/support/error.h"

#include <math.h>

static const scn_vec3 origin = {0, 0, 0};
static const scn_vec3 right_axis = {1, 0, 0}, up_axis = {0, 1, 0}, forward_axis = {0, 0, 1};

static scn_quat conjugate(scn_quat q) { return (scn_quat){-q.x, -q.y, -q.z, q.w}; }
static double reciprocal(float scale) { return scale == 0 ? 0 : 1.0 / scale; }

static scn_vec3 multiply_point(const sdb_matrix *matrix, double x, double y, double z) {
    const double *m = matrix->m;
    return (scn_vec3){(float)(m[0] * x + m[4] * y + m[8] * z + m[12]),
                      (float)(m[1] * x + m[5] * y + m[9] * z + m[13]),
                      (float)(m[2] * x + m[6] * y + m[10] * z + m[14])};
}

static scn_vec3 rotate_vector(scn_quat rotation, double x, double y, double z) {
    sdb_matrix matrix = sdb_matrix_from_transform(&(scn_transform){origin, 1, rotation});
    return multiply_point(&matrix, x, y, z);
}

/* ---- Rotations and matrices ---- */

scn_quat scn_quat_identity(void) { return (scn_quat){0, 0, 0, 1}; }

scn_quat scn_quat_from_axis_angle(scn_vec3 axis, float angle) {
    double x = axis.x, y = axis.y, z = axis.z, half = angle / 2.0;
    double length = sqrt(x * x + y * y + z * z);
    if (length == 0) return scn_quat_identity();
    double k = sin(half) / length;
    return (scn_quat){(float)(x * k), (float)(y * k), (float)(z * k), (float)cos(half)};
}

scn_quat scn_quat_multiply(scn_quat left, scn_quat right) {
    sdb_rotation a = sdb_rotation_from_quat(left), b = sdb_rotation_from_quat(right);
    return (scn_quat){(float)(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y),
                      (float)(a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x),
                      (float)(a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w),
                      (float)(a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z)};
}

scn_mat4 scn_mat4_multiply(scn_mat4 left, scn_mat4 right) {
    sdb_matrix a = sdb_matrix_from_mat4(&left), b = sdb_matrix_from_mat4(&right);
    sdb_matrix product = sdb_matrix_multiply(&a, &b);
    return sdb_matrix_to_mat4(&product);
}

scn_vec3 scn_mat4_point(scn_mat4 matrix, scn_vec3 point) {
    sdb_matrix wide = sdb_matrix_from_mat4(&matrix);
    return multiply_point(&wide, point.x, point.y, point.z);
}

/* ---- Making a transform ---- */

scn_transform scn_transform_identity(void) { return scn_transform_from_scale(1); }

scn_transform scn_transform_from_position(scn_vec3 position) {
    return (scn_transform){position, 1, scn_quat_identity()};
}

scn_transform scn_transform_from_rotation(scn_quat rotation) {
    return (scn_transform){origin, 1, rotation};
}

scn_transform scn_transform_from_scale(float scale) {
    return (scn_transform){origin, scale, scn_quat_identity()};
}

scn_transform scn_transform_from_position_rotation(scn_vec3 position, scn_quat rotation) {
    return (scn_transform){position, 1, rotation};
}

scn_transform scn_transform_from_position_scale(scn_vec3 position, float scale) {
    return (scn_transform){position, scale, scn_quat_identity()};
}

scn_transform scn_transform_from_rotation_scale(scn_quat rotation, float scale) {
    return (scn_transform){origin, scale, rotation};
}

scn_transform scn_transform_from_position_rotation_scale(scn_vec3 position, scn_quat rotation,
                                                         float scale) {
    return (scn_transform){position, scale, rotation};
}

scn_transform scn_transform_from_matrix(scn_mat4 matrix) {
    sdb_matrix wide = sdb_matrix_from_mat4(&matrix);
    scn_transform nearest;
    sdb_matrix_fit(&wide, &nearest);
    return nearest;
}

scn_status scn_transform_from_matrix_exact(scn_mat4 matrix, scn_transform *out_transform,
                                           scn_error *error) {
    if (!out_transform) return sdb_fail(error, SCN_MISUSE, "%s: out_transform is NULL", __func__);
    sdb_matrix wide = sdb_matrix_from_mat4(&matrix);
    scn_transform nearest;
    if (!sdb_matrix_fit(&wide, &nearest))
        return sdb_fail(error, SCN_INVALID,
                        "a transform cannot hold this matrix: it has non-uniform scale, shear or "
                        "perspective, or is not finite");
    *out_transform = nearest;
    return SCN_OK;
}

/* ---- Changed copies ---- */

scn_transform scn_transform_with_position(scn_transform transform, scn_vec3 position) {
    transform.position = position;
    return transform;
}

scn_transform scn_transform_with_rotation(scn_transform transform, scn_quat rotation) {
    transform.rotation = rotation;
    return transform;
}

scn_transform scn_transform_with_scale(scn_transform transform, float scale) {
    transform.scale = scale;
    return transform;
}

scn_transform scn_transform_translate(scn_transform transform, scn_vec3 offset) {
    scn_vec3 at = transform.position;
    transform.position = (scn_vec3){at.x + offset.x, at.y + offset.y, at.z + offset.z};
    return transform;
}

scn_transform scn_transform_rotate(scn_transform transform, scn_quat rotation) {
    return scn_transform_with_rotation(transform, scn_transform_rotation(transform, rotation));
}

scn_transform scn_transform_rotate_x(scn_transform transform, float angle) {
    return scn_transform_rotate(transform, scn_quat_from_axis_angle(right_axis, angle));
}

scn_transform scn_transform_rotate_y(scn_transform transform, float angle) {
    return scn_transform_rotate(transform, scn_quat_from_axis_angle(up_axis, angle));
}

scn_transform scn_transform_rotate_z(scn_transform transform, float angle) {
    return scn_transform_rotate(transform, scn_quat_from_axis_angle(forward_axis, angle));
}

scn_transform scn_transform_apply_scale(scn_transform transform, float factor) {
    return scn_transform_with_scale(transform, transform.scale * factor);
}

/* ---- Axes ---- */

scn_vec3 scn_transform_right(scn_transform transform) {
    return scn_transform_direction(transform, right_axis);
}

scn_vec3 scn_transform_up(scn_transform transform) {
    return scn_transform_direction(transform, up_axis);
}

scn_vec3 scn_transform_forward(scn_transform transform) {
    return scn_transform_direction(transform, forward_axis);
}

/* ---- To the parent's space ---- */

scn_vec3 scn_transform_point(scn_transform transform, scn_vec3 point) {
    sdb_matrix matrix = sdb_matrix_from_transform(&transform);
    return multiply_point(&matrix, point.x, point.y, point.z);
}

scn_vec3 scn_transform_direction(scn_transform transform, scn_vec3 direction) {
    return rotate_vector(transform.rotation, direction.x, direction.y, direction.z);
}

scn_quat scn_transform_rotation(scn_transform transform, scn_quat rotation) {
    return scn_quat_multiply(transform.rotation, rotation);
}

float scn_transform_scale(scn_transform transform, float scale) { return transform.scale * scale; }

scn_transform scn_transform_transform(scn_transform transform, scn_transform child) {
    return (scn_transform){scn_transform_point(transform, child.position),
                           scn_transform_scale(transform, child.scale),
                           scn_transform_rotation(transform, child.rotation)};
}

scn_mat4 scn_transform_to_matrix(scn_transform transform) {
    sdb_matrix matrix = sdb_matrix_from_transform(&transform);
    return sdb_matrix_to_mat4(&matrix);
}

/* ---- And back ---- */

scn_vec3 scn_transform_inverse_point(scn_transform transform, scn_vec3 point) {
    double k = reciprocal(transform.scale);
    scn_vec3 at = transform.position;
    return rotate_vector(conjugate(transform.rotation), ((double)point.x - at.x) * k,
                         ((double)point.y - at.y) * k, ((double)point.z - at.z) * k);
}

scn_vec3 scn_transform_inverse_direction(scn_transform transform, scn_vec3 direction) {
    return rotate_vector(conjugate(transform.rotation), direction.x, direction.y, direction.z);
}

scn_quat scn_transform_inverse_rotation(scn_transform transform, scn_quat rotation) {
    return scn_quat_multiply(conjugate(transform.rotation), rotation);
}

float scn_transform_inverse_scale(scn_transform transform, float scale) {
    return (float)(scale * reciprocal(transform.scale));
}

scn_transform scn_transform_inverse_transform(scn_transform transform, scn_transform other) {
    return (scn_transform){scn_transform_inverse_point(transform, other.position),
                           scn_transform_inverse_scale(transform, other.scale),
                           scn_transform_inverse_rotation(transform, other.rotation)};
}

scn_mat4 scn_transform_to_inverse_matrix(scn_transform transform) {
    return scn_transform_to_matrix(scn_transform_inverse(transform));
}

scn_transform scn_transform_inverse(scn_transform transform) {
    return scn_transform_inverse_transform(transform, scn_transform_identity());
}
