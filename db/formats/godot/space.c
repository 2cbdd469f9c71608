/* Which nodes have a place in space, and what it is. */
#include "db/formats/godot/godot.h"

#include <math.h>

/* Classes whose names do not end in their family's "2D" or "3D", between spaces. */
static const char classes_2d[] =
    " AnimatedSprite BackBufferCopy CanvasGroup CanvasModulate NavigationPolygonInstance"
    " ParallaxLayer Sprite TileMap TileMapLayer TouchScreenButton YSort ";

static const char classes_3d[] =
    /* Godot 4 */
    " Decal FogVolume GridMap LightmapGI LightmapProbe ReflectionProbe RootMotionView VoxelGI"
    /* Godot 3 */
    " Area BakedLightmap BoneAttachment Camera ClippedCamera CollisionPolygon CollisionShape"
    " ConeTwistJoint CPUParticles DirectionalLight Generic6DOFJoint GIProbe HingeJoint"
    " ImmediateGeometry InterpolatedCamera KinematicBody Listener LOD MergeGroup MeshInstance"
    " MultiMeshInstance Navigation NavigationMeshInstance Occluder OmniLight Particles Path"
    " PathFollow PhysicalBone PinJoint Portal ProximityGroup RayCast RemoteTransform RigidBody Room"
    " RoomGroup RoomManager ShapeCast Skeleton SliderJoint SoftBody Spatial SpotLight SpringArm"
    " StaticBody VehicleBody VehicleWheel VisibilityEnabler VisibilityNotifier VisualInstance ";

static bool is_listed(const char *list, const char *type, size_t size) {
    for (const char *at = list; (at = strstr(at + 1, type));) {
        if (at[-1] == ' ' && at[size] == ' ') return true;
    }
    return false;
}

sdb_godot_family sdb_godot_class_family(const char *type) {
    size_t size = strlen(type);
    if (size < 2 || sdb_starts_with(type, size, "NavigationAgent")) return SDB_GODOT_PLAIN;
    if (!strcmp(type + size - 2, "2D")) return SDB_GODOT_2D;
    if (!strcmp(type + size - 2, "3D") || sdb_starts_with(type, size, "CSG") ||
        sdb_starts_with(type, size, "ARVR") || sdb_starts_with(type, size, "OpenXR") ||
        is_listed(classes_3d, type, size))
        return SDB_GODOT_3D;
    return is_listed(classes_2d, type, size) ? SDB_GODOT_2D : SDB_GODOT_PLAIN;
}

/* NULL unless the node has the property, with that many numbers. */
static const float *numbers_of(const sdb_godot_property *const *known, sdb_godot_name name,
                               uint32_t count) {
    return known[name] && known[name]->number_count == count ? known[name]->numbers : NULL;
}

sdb_godot_family sdb_godot_property_family(const sdb_godot_property *const *known) {
    if (numbers_of(known, SDB_GODOT_TRANSFORM, 12)) return SDB_GODOT_3D;
    return numbers_of(known, SDB_GODOT_POSITION, 2) ? SDB_GODOT_2D : SDB_GODOT_PLAIN;
}

static void copy_if_given(const float *numbers, size_t count, float *out) {
    if (numbers) memcpy(out, numbers, count * sizeof *out);
}

static void narrow(const double *numbers, size_t count, float *out) {
    for (size_t at = 0; at < count; at++) out[at] = (float)numbers[at];
}

static sdb_pose pose_2d(const sdb_godot_property *const *known) {
    const float *matrix = numbers_of(known, SDB_GODOT_TRANSFORM, 6);
    const float *angle = numbers_of(known, SDB_GODOT_ROTATION, 1);
    const float *skew = numbers_of(known, SDB_GODOT_SKEW, 1);
    if (matrix)
        return sdb_pose_from_matrix(&(sdb_matrix){{matrix[0], matrix[1], 0, 0, matrix[2], matrix[3],
                                                   0, 0, 0, 0, 1, 0, matrix[4], matrix[5], 0, 1}});
    sdb_parts parts = sdb_parts_identity();
    copy_if_given(numbers_of(known, SDB_GODOT_POSITION, 2), 2, parts.position);
    copy_if_given(numbers_of(known, SDB_GODOT_SCALE, 2), 2, parts.scale);
    if (angle) narrow((double[]){sin(*angle / 2.0), cos(*angle / 2.0)}, 2, parts.rotation + 2);
    /* Depth means nothing in 2D, so an even scale needs no PostTransform. */
    if (parts.scale[0] == parts.scale[1] && parts.scale[0] > 0) parts.scale[2] = parts.scale[0];
    sdb_pose pose = sdb_pose_from_parts(&parts);
    if (skew && *skew != 0) {
        double height = pose.post.m[5], lean = *skew;
        narrow((double[]){-sin(lean) * height, cos(lean) * height}, 2, pose.post.m + 4);
        pose.has_post = true;
    }
    return pose;
}

/* The editor saves only `transform`, but the engine also reads its parts. */
static sdb_pose pose_3d_from_parts(const sdb_godot_property *const *known) {
    const float *angles = numbers_of(known, SDB_GODOT_ROTATION, 3);
    sdb_parts parts = sdb_parts_identity();
    copy_if_given(numbers_of(known, SDB_GODOT_SCALE, 3), 3, parts.scale);
    if (angles) {
        /* About Z, then X, then Y. */
        double sx = sin(angles[0] / 2.0), sy = sin(angles[1] / 2.0), sz = sin(angles[2] / 2.0);
        double cx = cos(angles[0] / 2.0), cy = cos(angles[1] / 2.0), cz = cos(angles[2] / 2.0);
        narrow((double[]){cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz,
                          cy * cx * sz - sy * sx * cz, cy * cx * cz + sy * sx * sz},
               4, parts.rotation);
    }
    return sdb_pose_from_parts(&parts);
}

static sdb_pose pose_3d(const sdb_godot_property *const *known) {
    const float *rows = numbers_of(known, SDB_GODOT_TRANSFORM, 12);
    const float *at = numbers_of(known, SDB_GODOT_POSITION, 3);
    if (!at) at = numbers_of(known, SDB_GODOT_TRANSLATION, 3);
    sdb_matrix matrix = sdb_matrix_identity();
    for (size_t row = 0; rows && row < 3; row++) {
        for (size_t column = 0; column < 3; column++)
            matrix.m[4 * column + row] = rows[3 * row + column];
        matrix.m[12 + row] = rows[9 + row];
    }
    sdb_pose pose = rows ? sdb_pose_from_matrix(&matrix) : pose_3d_from_parts(known);
    if (at) pose.transform.position = (scn_vec3){at[0], at[1], at[2]};
    return pose;
}

sdb_pose sdb_godot_pose(sdb_godot_family family, const sdb_godot_property *const *known) {
    return family == SDB_GODOT_2D ? pose_2d(known) : pose_3d(known);
}

bool sdb_godot_is_in_pose(sdb_godot_family family, const sdb_godot_property *property) {
    static const uint32_t counts[][SDB_GODOT_TOP_LEVEL] = {
        [SDB_GODOT_2D] = {6, 2, 0, 1, 2, 1},
        [SDB_GODOT_3D] = {12, 3, 3, 3, 3, 0},
    };
    return property->number_count && property->number_count == counts[family][property->name];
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
    sdb_matrix inverse, wanted = sdb_pose_matrix(pose), identity = sdb_matrix_identity();
    size_t same = 0;
    while (same < SDB_COUNT(identity.m) && parent_world->m[same] == identity.m[same]) same++;
    if (same == SDB_COUNT(identity.m)) return true;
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
