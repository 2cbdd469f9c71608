/* A node of the expanded tree, with its sections merged and its place worked out. */
#ifndef SDB_GODOT_MERGED_H
#define SDB_GODOT_MERGED_H

#include "db/formats/godot/space.h"

/* The component GodotNode. */
typedef struct sdb_godot_facts {
    scn_slice type, script, instance;
    bool placeholder;
    scn_slice properties;
} sdb_godot_facts;

/* What the children of a node need to know of it. */
typedef struct sdb_godot_level {
    sdb_godot_family family;
    sdb_pose pose;    /* of a 2D or 3D node */
    sdb_matrix world; /* of its entity; worked out only for a node that has to cancel it */
    /* A control has no Transform, so the 2D nodes below it take on what it does to them. */
    sdb_matrix control_matrix; /* of it and the controls directly above it */
    bool is_detached;          /* that matrix is in world space */
} sdb_godot_level;

typedef struct sdb_godot_merged {
    sdb_godot *godot;
    sdb_rows *rows;                    /* of GodotNode */
    SDB_ARRAY(sdb_godot_level) levels; /* by depth */
    size_t world_count;                /* of the levels whose `world` is known */
    uint32_t *places;                  /* by name: where in `properties` it may be */
    const char *last_type;             /* neighbours often have the same */
    sdb_godot_family last_family;
    /* Of the current node. */
    sdb_ids sections;   /* newest first */
    sdb_ids properties; /* one for each name */
    const sdb_godot_property *known[SDB_GODOT_KNOWN_NAMES];
    sdb_godot_assignments assignments;
    sdb_godot_facts facts; /* without properties */
    sdb_godot_family family;
    const sdb_pose *pose; /* or NULL */
} sdb_godot_merged;

/* Expands the scene, and gives a source of its nodes whose context is `merged`. Start with a struct
 * that has only `godot`, and free it also when this fails. */
scn_status sdb_godot_merged_begin(sdb_godot_merged *merged, const sdb_godot_scene *scene,
                                  sdb_source *out_source);
void sdb_godot_merged_free(sdb_godot_merged *merged);

/* Makes a node the current one. They must come depth first. */
scn_status sdb_godot_merge(sdb_godot_merged *merged, size_t index, size_t depth);

/* Counted from the oldest. */
static inline const sdb_godot_section *sdb_godot_merged_section(const sdb_godot_merged *merged,
                                                                size_t at) {
    return &merged->godot->sections.items[merged->sections.items[merged->sections.count - 1 - at]];
}

#endif
