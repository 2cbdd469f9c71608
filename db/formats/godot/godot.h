/* Godot's text scenes. Each file is parsed once, then the instances are expanded into one tree of
 * nodes, and each of those becomes an entity. */
#ifndef SDB_GODOT_H
#define SDB_GODOT_H

#include "db/formats/import/builder.h"

scn_status sdb_godot_import(sdb_builder *builder);

/* ---- What the files of the importer share ---- */

#define SDB_GODOT_NONE UINT32_MAX

/* The properties that the importer acts on: each one's constant and name, and how many numbers it
 * has as a part of the transform of a 2D node and of a 3D node. */
#define SDB_GODOT_PROPERTIES(X)                                                                    \
    X(TRANSFORM, "transform", 6, 12)                                                               \
    X(POSITION, "position", 2, 3)                                                                  \
    X(TRANSLATION, "translation", 0, 3)                                                            \
    X(ROTATION, "rotation", 1, 3)                                                                  \
    X(ROTATION_DEGREES, "rotation_degrees", 1, 3)                                                  \
    X(QUATERNION, "quaternion", 0, 4)                                                              \
    X(BASIS, "basis", 0, 9)                                                                        \
    X(SCALE, "scale", 2, 3)                                                                        \
    X(SKEW, "skew", 1, 0)                                                                          \
    X(ROTATION_ORDER, "rotation_order", 0, 0)                                                      \
    X(OFFSET_LEFT, "offset_left", 0, 0)                                                            \
    X(OFFSET_TOP, "offset_top", 0, 0)                                                              \
    X(PIVOT_OFFSET, "pivot_offset", 0, 0)                                                          \
    X(MARGIN_LEFT, "margin_left", 0, 0)                                                            \
    X(MARGIN_TOP, "margin_top", 0, 0)                                                              \
    X(RECT_POSITION, "rect_position", 0, 0)                                                        \
    X(RECT_ROTATION, "rect_rotation", 0, 0)                                                        \
    X(RECT_SCALE, "rect_scale", 0, 0)                                                              \
    X(RECT_PIVOT_OFFSET, "rect_pivot_offset", 0, 0)                                                \
    X(TOP_LEVEL, "top_level", 0, 0) /* the first whose numbers are not read */                     \
    X(SCRIPT, "script", 0, 0)

/* Names are numbered as they first appear, after those properties. */
typedef enum sdb_godot_name {
#define SDB_GODOT_CONSTANT(constant, name, count_2d, count_3d) SDB_GODOT_##constant,
    SDB_GODOT_PROPERTIES(SDB_GODOT_CONSTANT)
#undef SDB_GODOT_CONSTANT
        SDB_GODOT_KNOWN_NAMES
} sdb_godot_name;

typedef struct sdb_godot_property {
    uint32_t name;
    uint32_t number_count; /* 0 unless the property places the node */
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

static inline bool sdb_godot_is_text_scene(const char *path) {
    return sdb_path_has_extension(path, ".tscn") || sdb_path_has_extension(path, ".escn");
}

/* Appends the sections of one file, which has at least one. */
scn_status sdb_godot_parse(sdb_godot *godot, sdb_input *input);

/* Parses the builder's file and every scene that it instances. */
scn_status sdb_godot_load(sdb_godot *godot);

/* Fills `nodes`, `layers` and `links`. */
scn_status sdb_godot_expand(sdb_godot *godot);

#endif
