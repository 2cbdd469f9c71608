/* Godot's text scenes. Each file is parsed once, then the instances are expanded into one tree of
 * nodes, and each of those becomes an entity. */
#ifndef SDB_GODOT_H
#define SDB_GODOT_H

#include "db/formats/project/project.h"

typedef struct sdb_godot sdb_godot;

/* It must be the first to give the project's pool any names. End a zeroed struct also when this
 * fails. Ending it twice is harmless. */
scn_status sdb_godot_begin(sdb_godot *godot, sdb_project *project);
void sdb_godot_end(sdb_godot *godot);

/* Parses the builder's input, and every scene that it instances. The other two then make its
 * entities, or its objects. */
scn_status sdb_godot_load(sdb_godot *godot, sdb_asset *asset);
scn_status sdb_godot_import(sdb_godot *godot, sdb_asset *asset);
scn_status sdb_godot_make_objects(sdb_godot *godot, sdb_asset *asset);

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
    scn_slice entry; /* "name=value"; empty for a 3D transform, and for most in a full import */
    const sdb_datum *value; /* in a full import; NULL for a 3D transform */
} sdb_godot_property;

/* A path from the root of a scene, and the unique ids that lead there if a node was renamed. */
typedef struct sdb_godot_path {
    const char *names;
    scn_slice ids; /* of int32_t */
} sdb_godot_path;

/* One [node], [sub_resource] or [resource] section. Its texts end in NUL. */
typedef struct sdb_godot_section {
    uint32_t name;  /* a sub-resource's id; SDB_GODOT_NONE for [resource] */
    uint32_t index; /* among its siblings, or SDB_GODOT_NONE */
    uint32_t line;  /* in a full import */
    int32_t unique_id;
    uint32_t model_parent; /* in a model: its parent's section, counted from the root's */
    bool is_deferred;      /* the game loads the instance later, if at all */
    const char *type, *instance, *instance_uid; /* or NULL */
    sdb_asset *file, *source;                   /* that it is in; that it instances, or NULL */
    const struct sdb_godot_scene *scene;        /* the instance's, or NULL if it is not expanded */
    struct sdb_godot_internal *internal;        /* of a sub-resource */
    sdb_godot_path parent;                      /* without names for the root */
    size_t first_group, first_property;
    uint32_t group_count, property_count;
} sdb_godot_section;

typedef SDB_ARRAY(sdb_godot_section) sdb_godot_sections;

typedef struct sdb_godot_connection {
    const char *signal, *method;
    sdb_godot_path from, to;
} sdb_godot_connection;

/* A text scene, a text resource or a model. */
typedef struct sdb_godot_scene {
    size_t first_section, section_count;
    size_t first_resource, resource_count;
    size_t first_connection, connection_count;
    bool is_old; /* from Godot 3 */
    bool is_model;
} sdb_godot_scene;

typedef enum sdb_godot_origin {
    SDB_GODOT_DECLARED, /* by a section with a type */
    SDB_GODOT_IMPORTED, /* from a model that was read; the engine may give it more children */
    SDB_GODOT_MODEL,    /* an instance of something that is no text scene, and was not read */
    SDB_GODOT_UNREAD    /* a missing scene, or a node inside one or inside a model */
} sdb_godot_origin;

typedef struct sdb_godot_node {
    uint32_t name, parent;
    uint32_t owner;    /* the root of the scene that declares it */
    int32_t unique_id; /* among the owner's, or 0 */
    uint32_t newest_layer, newest_wire;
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

/* A connection from a node of the expanded tree. */
typedef struct sdb_godot_wire {
    uint32_t connection, to, older;
} sdb_godot_wire;

struct sdb_godot {
    sdb_project *project;
    sdb_builder *builder;
    /* Of all files. */
    sdb_godot_sections sections, resources;
    SDB_ARRAY(sdb_godot_property) properties;
    SDB_ARRAY(sdb_godot_connection) connections;
    sdb_ids groups;             /* names */
    sdb_map models;             /* an asset -> its scene */
    sdb_map classes, declarers; /* see engine.h */
    sdb_idset warned;           /* sections */
    /* The tree that was expanded last. */
    SDB_ARRAY(sdb_godot_node) nodes;
    SDB_ARRAY(sdb_godot_layer) layers;
    SDB_ARRAY(sdb_godot_wire) wires;
    SDB_ARRAY(scn_node_links) links;
    sdb_map children; /* a parent and a name -> the newest such child, where indexed */
};

/* The name's number. After a failure, which poisons the transaction, some other name's. */
static inline uint32_t sdb_godot_intern(sdb_godot *godot, const char *text, size_t size) {
    return sdb_pool_name(&godot->project->pool, text, size);
}

static inline scn_slice sdb_godot_name_text(const sdb_godot *godot, uint64_t name) {
    return sdb_pool_slice(&godot->project->pool, name);
}

static inline bool sdb_godot_is_text_scene(const char *path) {
    return sdb_path_has_extension(path, ".tscn") || sdb_path_has_extension(path, ".escn");
}

/* Appends the sections of the builder's input. Only a resource has no node. */
scn_status sdb_godot_parse(sdb_godot *godot, sdb_asset *asset, sdb_godot_scene *scene);

/* The nodes that the engine's importer makes of a glTF file that is loaded. */
scn_status sdb_godot_model(sdb_godot *godot, sdb_asset *asset, bool is_old,
                           const sdb_godot_scene **out_scene);

/* Replaces the tree with that of a scene that has nodes. */
scn_status sdb_godot_expand(sdb_godot *godot, const sdb_godot_scene *scene);

/* Where a path such as "../Door" leads from a node, or SDB_GODOT_NONE. */
uint32_t sdb_godot_find_node(sdb_godot *godot, uint32_t from, const char *path, size_t size);

#endif
