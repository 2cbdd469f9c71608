#include "db/formats/godot/space.h"

#include <math.h>

#define RADIANS_PER_DEGREE (3.14159265358979323846 / 180)

static bool has_numbers(const sdb_godot_property *property, uint32_t count) {
    return property && property->number_count == count;
}

sdb_godot_family sdb_godot_property_family(const sdb_godot_property *const *known) {
    if (has_numbers(known[SDB_GODOT_TRANSFORM], 12)) return SDB_GODOT_3D;
    if (has_numbers(known[SDB_GODOT_POSITION], 2)) return SDB_GODOT_2D;
    return SDB_GODOT_PLAIN;
}

uint32_t sdb_godot_part_size(sdb_godot_family family, uint32_t name) {
#define COUNTS(constant, name, count_2d, count_3d)                                                 \
    {[SDB_GODOT_2D] = (count_2d), [SDB_GODOT_3D] = (count_3d)},
    static const uint8_t counts[][SDB_GODOT_3D + 1] = {SDB_GODOT_PROPERTIES(COUNTS)};
#undef COUNTS
    return name < SDB_GODOT_KNOWN_NAMES ? counts[name][family] : 0;
}

bool sdb_godot_is_in_pose(sdb_godot_family family, const sdb_godot_property *property) {
    return property->number_count &&
           property->number_count == sdb_godot_part_size(family, property->name);
}

/* ---- Rotations ---- */

/* Turns a rotation further, about one of its own axes. */
static void rotate_about(double rotation[4], size_t axis, double angle) {
    size_t next = (axis + 1) % 3, last = (axis + 2) % 3;
    double sine = sin(angle / 2), cosine = cos(angle / 2), old[4];
    memcpy(old, rotation, sizeof old);
    rotation[axis] = old[axis] * cosine + old[3] * sine;
    rotation[next] = old[next] * cosine + old[last] * sine;
    rotation[last] = old[last] * cosine - old[next] * sine;
    rotation[3] = old[3] * cosine - old[axis] * sine;
}

static void set_angle(sdb_parts *parts, double angle) {
    parts->rotation[0] = parts->rotation[1] = 0;
    parts->rotation[2] = (float)sin(angle / 2);
    parts->rotation[3] = (float)cos(angle / 2);
}

/* `order` is like "YXZ", and `unit` is in radians. */
static void set_euler_angles(sdb_parts *parts, const float *angles, double unit,
                             const char *order) {
    double rotation[4] = {0, 0, 0, 1};
    for (; *order; order++) {
        size_t axis = (size_t)(*order - 'X');
        rotate_about(rotation, axis, angles[axis] * unit);
    }
    for (size_t at = 0; at < 4; at++) parts->rotation[at] = (float)rotation[at];
}

/* ---- A node's transform, while its properties are assigned ---- */

/* It stays in the form that the file last gave, so that the file's numbers are kept exactly. */
typedef struct transform {
    bool is_3d;
    bool is_matrix; /* `matrix` holds it; else `parts` and `skew` do */
    sdb_matrix matrix;
    sdb_parts parts;
    double skew;
    const char *euler_order;
} transform;

static double length_of(const double *axis) {
    return sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
}

/* The engine gives a mirror image in 2D a negative height. */
static void decompose_2d(transform *self) {
    const double *x = self->matrix.m, *y = self->matrix.m + 4;
    double sign = x[0] * y[1] < x[1] * y[0] ? -1 : 1, angle = atan2(x[1], x[0]);
    self->parts.scale[0] = (float)length_of(x);
    self->parts.scale[1] = (float)(sign * length_of(y));
    self->skew = atan2(-sign * (x[0] * y[0] + x[1] * y[1]), sign * (x[0] * y[1] - x[1] * y[0]));
    set_angle(&self->parts, angle);
}

/* In 3D it makes all three scales negative, and drops any shear. */
static void decompose_3d(transform *self) {
    sdb_matrix axes = self->matrix;
    const double *x = axes.m, *y = axes.m + 4, *z = axes.m + 8;
    double determinant = x[0] * (y[1] * z[2] - y[2] * z[1]) - x[1] * (y[0] * z[2] - y[2] * z[0]) +
                         x[2] * (y[0] * z[1] - y[1] * z[0]);
    double sign = determinant < 0 ? -1 : 1;
    for (size_t axis = 0; axis < 3; axis++) {
        self->parts.scale[axis] = (float)(sign * length_of(axes.m + 4 * axis));
        for (size_t row = 0; row < 3; row++) axes.m[4 * axis + row] *= sign;
    }
    scn_quat rotation = sdb_pose_from_matrix(&axes).transform.rotation;
    memcpy(self->parts.rotation, &rotation, sizeof self->parts.rotation);
}

/* For an assignment to the rotation, the scale or the skew, which keeps the other two. */
static sdb_parts *parts_of(transform *self) {
    if (self->is_matrix && self->is_3d) decompose_3d(self);
    if (self->is_matrix && !self->is_3d) decompose_2d(self);
    self->is_matrix = false;
    return &self->parts;
}

/* A 3D basis is written by rows, and a 2D one by columns. */
static void set_basis(transform *self, const float *numbers) {
    size_t size = self->is_3d ? 3 : 2;
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++)
            self->matrix.m[4 * column + row] =
                numbers[self->is_3d ? size * row + column : size * column + row];
    }
    self->is_matrix = true;
}

static void set_rotation(transform *self, const float *angles, double unit) {
    if (self->is_3d) {
        set_euler_angles(parts_of(self), angles, unit, self->euler_order);
    } else {
        set_angle(parts_of(self), *angles * unit);
    }
}

static void set_euler_order(transform *self, float number) {
    static const char *const orders[] = {"XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"};
    if (number >= 0 && number <= 5) self->euler_order = orders[(size_t)number];
}

static void assign(transform *self, const sdb_godot_property *property) {
    const float *numbers = property->numbers;
    size_t axes = self->is_3d ? 3 : 2, vector_size = axes * sizeof *numbers;
    switch (property->name) {
    case SDB_GODOT_TRANSFORM:
        set_basis(self, numbers);
        memcpy(self->parts.position, numbers + axes * axes, vector_size);
        break;
    case SDB_GODOT_BASIS: set_basis(self, numbers); break;
    case SDB_GODOT_POSITION:
    case SDB_GODOT_TRANSLATION: memcpy(self->parts.position, numbers, vector_size); break;
    case SDB_GODOT_ROTATION: set_rotation(self, numbers, 1); break;
    case SDB_GODOT_ROTATION_DEGREES: set_rotation(self, numbers, RADIANS_PER_DEGREE); break;
    case SDB_GODOT_QUATERNION:
        memcpy(parts_of(self)->rotation, numbers, sizeof self->parts.rotation);
        break;
    case SDB_GODOT_SCALE: memcpy(parts_of(self)->scale, numbers, vector_size); break;
    case SDB_GODOT_SKEW:
        parts_of(self);
        self->skew = *numbers;
        break;
    default: break;
    }
}

static sdb_pose pose_of(transform *self) {
    float *scale = self->parts.scale;
    if (self->is_matrix) {
        for (size_t axis = 0; axis < 3; axis++)
            self->matrix.m[12 + axis] = self->parts.position[axis];
        return sdb_pose_from_matrix(&self->matrix);
    }
    /* Depth means nothing in 2D, so an even scale needs no PostTransform. */
    if (!self->is_3d && scale[0] == scale[1] && scale[0] > 0) scale[2] = scale[0];
    sdb_pose pose = sdb_pose_from_parts(&self->parts);
    if (self->skew != 0) {
        double height = pose.post.m[5];
        pose.post.m[4] = (float)(-sin(self->skew) * height);
        pose.post.m[5] = (float)(cos(self->skew) * height);
        pose.has_post = true;
    }
    return pose;
}

sdb_pose sdb_godot_pose(sdb_godot_family family, const sdb_godot_assignments *assignments) {
    transform self = {.is_3d = family == SDB_GODOT_3D,
                      .matrix = sdb_matrix_identity(),
                      .parts = sdb_parts_identity(),
                      .euler_order = "YXZ"};
    for (size_t at = 0; at < assignments->count; at++) {
        const sdb_godot_property *property = assignments->items[at];
        if (property->name == SDB_GODOT_ROTATION_ORDER) set_euler_order(&self, *property->numbers);
        if (sdb_godot_is_in_pose(family, property)) assign(&self, property);
    }
    return pose_of(&self);
}

/* ---- Controls ---- */

typedef struct control {
    double position[2], pivot[2], scale[2], angle;
} control;

static void assign_to_control(control *self, const sdb_godot_property *property) {
    const float *numbers = property->numbers;
    double *vector = NULL;
    switch (property->name) {
    case SDB_GODOT_OFFSET_LEFT:
    case SDB_GODOT_MARGIN_LEFT: self->position[0] = *numbers; break;
    case SDB_GODOT_OFFSET_TOP:
    case SDB_GODOT_MARGIN_TOP: self->position[1] = *numbers; break;
    case SDB_GODOT_ROTATION: self->angle = *numbers; break;
    case SDB_GODOT_ROTATION_DEGREES:
    case SDB_GODOT_RECT_ROTATION: self->angle = *numbers * RADIANS_PER_DEGREE; break;
    case SDB_GODOT_RECT_POSITION: vector = self->position; break;
    case SDB_GODOT_PIVOT_OFFSET:
    case SDB_GODOT_RECT_PIVOT_OFFSET: vector = self->pivot; break;
    case SDB_GODOT_SCALE:
    case SDB_GODOT_RECT_SCALE: vector = self->scale; break;
    default: break;
    }
    if (!vector || property->number_count != 2) return;
    vector[0] = numbers[0];
    vector[1] = numbers[1];
}

sdb_matrix sdb_godot_control_matrix(const sdb_godot_assignments *assignments) {
    control self = {.scale = {1, 1}};
    for (size_t at = 0; at < assignments->count; at++)
        assign_to_control(&self, assignments->items[at]);
    sdb_matrix matrix = sdb_matrix_identity();
    double *x = matrix.m, *y = matrix.m + 4, *origin = matrix.m + 12;
    x[0] = cos(self.angle) * self.scale[0];
    x[1] = sin(self.angle) * self.scale[0];
    y[0] = -sin(self.angle) * self.scale[1];
    y[1] = cos(self.angle) * self.scale[1];
    for (size_t axis = 0; axis < 2; axis++)
        origin[axis] = self.position[axis] + self.pivot[axis] - x[axis] * self.pivot[0] -
                       y[axis] * self.pivot[1];
    return matrix;
}

/* ---- Where entities inherit otherwise than nodes ---- */

static bool is_identity(const sdb_matrix *matrix) {
    sdb_matrix identity = sdb_matrix_identity();
    for (size_t at = 0; at < SDB_COUNT(identity.m); at++) {
        if (matrix->m[at] != identity.m[at]) return false;
    }
    return true;
}

void sdb_godot_move_pose(sdb_pose *pose, const sdb_matrix *matrix) {
    if (is_identity(matrix)) return;
    sdb_matrix local = sdb_pose_matrix(pose), moved = sdb_matrix_multiply(matrix, &local);
    *pose = sdb_pose_from_matrix(&moved);
}

static bool is_near(const double *position, const double *wanted) {
    double size = 1, error = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        size = fmax(size, fabs(wanted[axis]));
        error = fmax(error, fabs(position[axis] - wanted[axis]));
    }
    return error <= 1e-5 * size;
}

bool sdb_godot_cancel_parent(sdb_pose *pose, const sdb_matrix *parent_world) {
    if (is_identity(parent_world)) return true;
    sdb_matrix inverse, wanted = sdb_pose_matrix(pose);
    if (!sdb_matrix_invert(parent_world, &inverse)) return false;
    sdb_matrix local = sdb_matrix_multiply(&inverse, &wanted);
    *pose = sdb_pose_from_matrix(&local);

    /* Far from its parent, an f32 position is too coarse. The PostTransform takes the rest. */
    sdb_matrix stored = sdb_pose_matrix(pose), world = sdb_matrix_multiply(parent_world, &stored);
    sdb_matrix coarse = sdb_matrix_from_transform(&pose->transform);
    if (is_near(world.m + 12, wanted.m + 12) || !sdb_matrix_invert(&coarse, &inverse)) return true;
    sdb_matrix rest = sdb_matrix_multiply(&inverse, &local);
    pose->post = sdb_matrix_to_mat4(&rest);
    pose->has_post = true;
    return true;
}
