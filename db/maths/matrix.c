#include "db/maths/matrix.h"

#include <math.h>

/* The relative error that a short chain of f32 products leaves in a matrix. */
#define F32_NOISE 4e-6

/* What is left of a vector, relative to its length, when it has cancelled out in doubles. */
#define F64_NOISE 1e-12

typedef struct vector {
    double x, y, z;
} vector;

static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double length(vector v) { return sqrt(dot(v, v)); }
static vector scaled(vector v, double by) { return (vector){v.x * by, v.y * by, v.z * by}; }

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector axis_of(const sdb_matrix *matrix, size_t axis) {
    const double *column = &matrix->m[axis * 4];
    return (vector){column[0], column[1], column[2]};
}

sdb_rotation sdb_rotation_from_quat(scn_quat quat) {
    double x = quat.x, y = quat.y, z = quat.z, w = quat.w;
    double norm = sqrt(x * x + y * y + z * z + w * w);
    if (norm == 0) return (sdb_rotation){0, 0, 0, 1};
    return (sdb_rotation){x / norm, y / norm, z / norm, w / norm};
}

sdb_matrix sdb_matrix_identity(void) {
    return (sdb_matrix){{[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
}

static bool is_finite(const sdb_matrix *matrix) {
    for (size_t i = 0; i < 16; i++)
        if (!isfinite(matrix->m[i])) return false;
    return true;
}

/* ---- Inverting, by Gauss-Jordan elimination ---- */

/* Each row holds a row of the matrix, then one of what becomes its inverse. */
typedef struct tableau {
    struct tableau_row {
        double at[8];
    } rows[4];
} tableau;

static bool eliminate(tableau *table, size_t column, double smallest_pivot) {
    size_t best = column;
    for (size_t row = column + 1; row < 4; row++)
        if (fabs(table->rows[row].at[column]) > fabs(table->rows[best].at[column])) best = row;
    struct tableau_row pivot = table->rows[best];
    double divisor = pivot.at[column];
    if (fabs(divisor) <= smallest_pivot) return false;

    for (size_t i = 0; i < 8; i++) pivot.at[i] /= divisor;
    table->rows[best] = table->rows[column];
    for (size_t row = 0; row < 4; row++) {
        double factor = table->rows[row].at[column];
        for (size_t i = 0; i < 8; i++) table->rows[row].at[i] -= factor * pivot.at[i];
    }
    table->rows[column] = pivot;
    return true;
}

bool sdb_matrix_invert(const sdb_matrix *matrix, sdb_matrix *out_inverse) {
    if (!is_finite(matrix)) return false;
    tableau table = {0};
    for (size_t i = 0; i < 16; i++) table.rows[i % 4].at[i / 4] = matrix->m[i];
    for (size_t row = 0; row < 4; row++) table.rows[row].at[4 + row] = 1;
    for (size_t column = 0; column < 4; column++) {
        /* Each axis is judged by its own length, so a tiny scale is not taken for a flat one. */
        double size = column < 3 ? length(axis_of(matrix, column)) : fabs(matrix->m[15]);
        if (!eliminate(&table, column, size * F64_NOISE)) return false;
    }
    for (size_t i = 0; i < 16; i++) out_inverse->m[i] = table.rows[i % 4].at[4 + i / 4];
    return is_finite(out_inverse);
}

/* ---- Taking a matrix apart ---- */

/* Three axes of length 1 at right angles; or zero, while one is not yet chosen. */
typedef struct frame {
    vector axes[3];
} frame;

/* Sets the axis to the part of `wish` that the chosen axes leave, if that is more than `least` of
 * it. */
static void choose_axis(frame *f, size_t axis, vector wish, double least) {
    vector rest = wish;
    for (size_t other = 0; other < 3; other++) {
        vector along = scaled(f->axes[other], dot(rest, f->axes[other]));
        rest = (vector){rest.x - along.x, rest.y - along.y, rest.z - along.z};
    }
    if (length(rest) > least * length(wish)) f->axes[axis] = scaled(rest, 1 / length(rest));
}

/* Gram-Schmidt on the matrix's axes. One that is flat borrows from the identity. */
static frame frame_of(const sdb_matrix *matrix) {
    const sdb_matrix identity = sdb_matrix_identity();
    frame f = {0};
    for (size_t axis = 0; axis < 3; axis++) choose_axis(&f, axis, axis_of(matrix, axis), F32_NOISE);
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t tried = 0; length(f.axes[axis]) == 0 && tried < 3; tried++)
            choose_axis(&f, axis, axis_of(&identity, (axis + tried) % 3), 0.5);
    return f;
}

static bool mirrors(const frame *f) { return dot(cross(f->axes[0], f->axes[1]), f->axes[2]) < 0; }

/* Reverses the axis that leaves the smallest rotation: a scale of (1, -1, 1) then has none. */
static void unmirror(frame *f) {
    const double diagonal[3] = {f->axes[0].x, f->axes[1].y, f->axes[2].z};
    size_t lowest = 0;
    for (size_t axis = 1; axis < 3; axis++)
        if (diagonal[axis] < diagonal[lowest]) lowest = axis;
    f->axes[lowest] = scaled(f->axes[lowest], -1);
}

/* Row n is the quaternion times four times its nth part; the largest is the best conditioned. */
static scn_quat quat_of(const frame *f) {
    vector a = f->axes[0], b = f->axes[1], c = f->axes[2];
    const double multiples[4][4] = {
        {1 + a.x - b.y - c.z, a.y + b.x, c.x + a.z, b.z - c.y},
        {a.y + b.x, 1 - a.x + b.y - c.z, b.z + c.y, c.x - a.z},
        {c.x + a.z, b.z + c.y, 1 - a.x - b.y + c.z, a.y - b.x},
        {b.z - c.y, c.x - a.z, a.y - b.x, 1 + a.x + b.y + c.z},
    };
    size_t best = 3;
    for (size_t n = 0; n < 3; n++)
        if (multiples[n][n] > multiples[best][best]) best = n;
    const double *q = multiples[best];
    double k = (q[3] < 0 ? -0.5 : 0.5) / sqrt(q[best]);
    /* Adding zero turns -0 into 0, which prints better. */
    return (scn_quat){(float)(q[0] * k + 0), (float)(q[1] * k + 0), (float)(q[2] * k + 0),
                      (float)(q[3] * k + 0)};
}

static scn_vec3 position_of(const sdb_matrix *matrix) {
    return (scn_vec3){(float)matrix->m[12], (float)matrix->m[13], (float)matrix->m[14]};
}

static bool matches(const sdb_matrix *matrix, const scn_transform *transform) {
    sdb_matrix rebuilt = sdb_matrix_from_transform(transform);
    if (!is_finite(matrix) || !is_finite(&rebuilt)) return false;
    for (size_t i = 0; i < 16; i++) {
        bool is_translation = i >= 12 && i < 15;
        double size = i % 4 == 3 ? 1 : fabsf(transform->scale);
        if (!is_translation && fabs(matrix->m[i] - rebuilt.m[i]) > size * F32_NOISE) return false;
    }
    return true;
}

static bool only_moves(const sdb_matrix *matrix) {
    for (size_t i = 0; i < 16; i++) {
        bool is_translation = i >= 12 && i < 15;
        if (is_translation ? !isfinite((float)matrix->m[i]) : matrix->m[i] != (i % 5 == 0))
            return false;
    }
    return true;
}

bool sdb_matrix_fit(const sdb_matrix *matrix, scn_transform *out_transform) {
    if (only_moves(matrix)) { /* as many do, and the rest is slow */
        *out_transform = (scn_transform){position_of(matrix), 1, {0, 0, 0, 1}};
        return true;
    }
    double scale = 0;
    for (size_t axis = 0; axis < 3; axis++) scale = fmax(scale, length(axis_of(matrix, axis)));
    frame f = frame_of(matrix);
    if (mirrors(&f)) {
        scale = -scale;
        for (size_t axis = 0; axis < 3; axis++) f.axes[axis] = scaled(f.axes[axis], -1);
    }
    *out_transform = (scn_transform){position_of(matrix), (float)scale, quat_of(&f)};
    return matches(matrix, out_transform);
}

/* What is left of the matrix once its translation and the frame's rotation are taken out. */
static scn_mat4 remainder_of(const sdb_matrix *matrix, const frame *f) {
    vector at = axis_of(matrix, 3);
    scn_mat4 post;
    for (size_t column = 0; column < 4; column++) {
        double w = matrix->m[column * 4 + 3];
        vector v = axis_of(matrix, column);
        v = (vector){v.x - at.x * w, v.y - at.y * w, v.z - at.z * w};
        for (size_t row = 0; row < 3; row++) {
            /* Dropping what an f32 could not have held keeps a plain scale diagonal. */
            double part = dot(f->axes[row], v);
            post.m[column * 4 + row] = fabs(part) > length(v) * F32_NOISE / 16 ? (float)part : 0;
        }
        post.m[column * 4 + 3] = (float)w;
    }
    return post;
}

bool sdb_matrix_split(const sdb_matrix *matrix, scn_transform *out_transform, scn_mat4 *out_post) {
    if (!is_finite(matrix)) {
        *out_transform = scn_transform_identity();
        *out_post = sdb_matrix_to_mat4(matrix);
        return true;
    }
    if (sdb_matrix_fit(matrix, out_transform) && out_transform->scale >= 0) {
        sdb_matrix identity = sdb_matrix_identity();
        *out_post = sdb_matrix_to_mat4(&identity);
        return false;
    }
    frame f = frame_of(matrix);
    if (mirrors(&f)) unmirror(&f);
    *out_transform = (scn_transform){position_of(matrix), 1, quat_of(&f)};
    *out_post = remainder_of(matrix, &f);
    return true;
}
