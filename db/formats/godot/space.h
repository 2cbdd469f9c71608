/* Which of Godot's nodes have a place in space, and what it is. */
#ifndef SDB_GODOT_SPACE_H
#define SDB_GODOT_SPACE_H

#include "db/formats/godot/godot.h"

/* A transform passes between 3D nodes, and among 2D nodes and controls. */
typedef enum sdb_godot_family {
    SDB_GODOT_PLAIN,
    SDB_GODOT_CONTROL,
    SDB_GODOT_2D,
    SDB_GODOT_3D
} sdb_godot_family;

static inline bool sdb_godot_inherits(sdb_godot_family child, sdb_godot_family parent) {
    if (child == SDB_GODOT_PLAIN || parent == SDB_GODOT_PLAIN) return false;
    return (child == SDB_GODOT_3D) == (parent == SDB_GODOT_3D);
}

/* SDB_GODOT_PLAIN also for a class that is not the engine's own. */
sdb_godot_family sdb_godot_class_family(const char *type);

/* The family that a node's properties suggest. `known` has them by sdb_godot_name, with NULL for
 * those that it lacks. */
sdb_godot_family sdb_godot_property_family(const sdb_godot_property *const *known);

/* Every assignment to a node's transform, in the order in which the engine makes them. */
typedef SDB_ARRAY(const sdb_godot_property *) sdb_godot_assignments;

/* Of a 2D or 3D node. */
sdb_pose sdb_godot_pose(sdb_godot_family family, const sdb_godot_assignments *assignments);

/* What a control's offsets, rotation and scale do to its children. Anchors count as zero. */
sdb_matrix sdb_godot_control_matrix(const sdb_godot_assignments *assignments);

/* How many numbers the property has as a part of that family's transform; 0 if it is none. */
uint32_t sdb_godot_part_size(sdb_godot_family family, uint32_t name);

/* True if the pose of a node of that family holds the property. */
bool sdb_godot_is_in_pose(sdb_godot_family family, const sdb_godot_property *property);

/* Puts `matrix` before the pose. */
void sdb_godot_move_pose(sdb_pose *pose, const sdb_matrix *matrix);

/* Changes a pose that is meant in world space, so that it keeps that place under `parent_world`.
 * False if there is no way. */
bool sdb_godot_cancel_parent(sdb_pose *pose, const sdb_matrix *parent_world);

#endif
