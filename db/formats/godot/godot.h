/* Godot's text scenes. Each file is parsed once, then the instances are expanded into one tree of
 * nodes, and each of those becomes an entity. */
#ifndef SDB_GODOT_H
#define SDB_GODOT_H

#include "db/formats/import/builder.h"

scn_status sdb_godot_import(sdb_builder *builder);

/* ---- What the files of the importer share ---- */

#define SDB_GODOT_NONE UINT32_MAX

/* Names are numbered as they first appear, after these properties. */
typedef enum sdb_godot_name {
    SDB_GODOT_TRANSFORM,
    SDB_GODOT_POSITION,
    SDB_GODOT_TRANSLATION,
    SDB_GODOT_ROTATION,
    SDB_GODOT_SCALE,
    SDB_GODOT_SKEW,
    SDB_GODOT_TOP_LEVEL, /* the first that is no part of a transform */
    SDB_GODOT_SCRIPT,
    SDB_GODOT_KNOWN_NAMES
} sdb_godot_name;

typedef struct sdb_godot_property {
    uint32_t name;
    uint32_t number_count; /* of a part of a transform: 1, 2, 3, 6 or 12; else 0 */
    const float *numbers;
    scn_slice entry; /* "name=value"; empty for a 3D transform */
} sdb_godot_property;

/* One [node] section. Its texts end in NUL. */
typedef struct sdb_godot_section {
    uint32_t name;
    uint32_t index;              /* among its siblings, or SDB_GODOT_NONE */
    uint32_t scene;              /* the instance's, or SDB_GODOT_NONE if that is not expanded */
    bool is_deferred;            /* the game loads the instance later, if at all */
    const char *type, *instance; /* or NULL */
    const char *parent;          /* a path; NULL for the root */
    size_t first_group, first_property;
    uint32_t group_count, property_count;
    size_t bytes; /* of its texts */
} sdb_godot_section;

typedef struct sdb_godot_scene {
    const char *path; /* resolved */
    size_t first_section, section_count;
    bool is_loading;
    size_t height;            /* of the instances in it */
    uint64_t sections, bytes; /* with those of its instances */
} sdb_godot_scene;

typedef enum sdb_godot_origin {
    SDB_GODOT_DECLARED, /* by a section with a type */
    SDB_GODOT_MODEL,    /* an instance of something that is no text scene */
    SDB_GODOT_UNREAD    /* a missing scene, or a node inside one or inside a model */
} sdb_godot_origin;

typedef struct sdb_godot_node {
    uint32_t name, parent;
    uint32_t newest_layer;
    uint32_t newest_child, older_sibling, child_count;
    uint32_t position; /* among the siblings that it had when it was added */
    bool is_reordered; /* a child was added before others */
    bool is_indexed;   /* its children can be found by name */
    sdb_godot_origin origin;
} sdb_godot_node;

/* A section that describes a node. Newer layers override older ones. */
typedef struct sdb_godot_layer {
    uint32_t section, older;
} sdb_godot_layer;

typedef struct sdb_godot {
    sdb_builder *builder;
    SDB_ARRAY(scn_slice) names;
    sdb_map name_numbers;
    /* Of all files. The first scene is the one asked for. */
    SDB_ARRAY(sdb_godot_scene) scenes;
    SDB_ARRAY(sdb_godot_section) sections;
    SDB_ARRAY(sdb_godot_property) properties;
    sdb_ids groups; /* names */
    /* The expanded tree. */
    SDB_ARRAY(sdb_godot_node) nodes;
    SDB_ARRAY(sdb_godot_layer) layers;
    SDB_ARRAY(scn_node_links) links;
} sdb_godot;

/* The name's number. After a failure, which poisons the transaction, some other name's. */
uint32_t sdb_godot_intern(sdb_godot *godot, const char *text, size_t size);

static inline scn_slice sdb_godot_name_text(const sdb_godot *godot, uint64_t name) {
    return godot->names.items[name];
}

/* Appends the sections of one file, which has at least one. */
scn_status sdb_godot_parse(sdb_godot *godot, sdb_input *input);

/* Parses the builder's file and every scene that it instances. */
scn_status sdb_godot_load(sdb_godot *godot);

/* Fills `nodes`, `layers` and `links`. */
scn_status sdb_godot_expand(sdb_godot *godot);

/* A transform passes only between nodes of one family. */
typedef enum sdb_godot_family { SDB_GODOT_PLAIN, SDB_GODOT_2D, SDB_GODOT_3D } sdb_godot_family;

/* SDB_GODOT_PLAIN also for a class that is not the engine's own. */
sdb_godot_family sdb_godot_class_family(const char *type);

/* `known` has a node's properties by sdb_godot_name, NULL where it has none. The first of these
 * tells the family of a node whose class does not. */
sdb_godot_family sdb_godot_property_family(const sdb_godot_property *const *known);
sdb_pose sdb_godot_pose(sdb_godot_family family, const sdb_godot_property *const *known);

/* True if the pose of a node of that family holds the property. */
bool sdb_godot_is_in_pose(sdb_godot_family family, const sdb_godot_property *property);

/* Changes a pose that is meant in world space, so that it keeps that place under `parent_world`.
 * False if there is no way. */
bool sdb_godot_cancel_parent(sdb_pose *pose, const sdb_matrix *parent_world);

#endif
