/* A glTF file as it was read. Its indexes are in range, but for those of joints. */
#ifndef SDB_GLTF_MODEL_H
#define SDB_GLTF_MODEL_H

#include "db/formats/gltf/gltf.h"

#define SDB_GLTF_NONE UINT32_MAX

/* What a node may refer to. */
enum { SDB_GLTF_MESH, SDB_GLTF_CAMERA, SDB_GLTF_SKIN, SDB_GLTF_LIGHT, SDB_GLTF_RESOURCE_KINDS };

/* Part of the file's `indexes`. */
typedef struct sdb_gltf_list {
    size_t first, count;
} sdb_gltf_list;

/* One struct serves GltfMesh, GltfCamera, GltfSkin and GltfLight. */
typedef struct sdb_gltf_resource {
    uint32_t index;
    scn_slice name, type;
    float color[3], intensity;
    float nearest, reach, angle; /* of a camera or a light; 0 unless the file gives them */
    sdb_gltf_list joints;
} sdb_gltf_resource;

typedef struct sdb_gltf_extras {
    scn_slice properties, json;
} sdb_gltf_extras;

/* From OMI_physics_body. */
typedef enum sdb_gltf_physics {
    SDB_GLTF_NO_PHYSICS,
    SDB_GLTF_STATIC,
    SDB_GLTF_KINEMATIC,
    SDB_GLTF_DYNAMIC,
    SDB_GLTF_TRIGGER,
    SDB_GLTF_SHAPE
} sdb_gltf_physics;

typedef struct sdb_gltf_node {
    const char *name;
    const sdb_gltf_extras *extras;
    const sdb_pose *matrix; /* if there is none, `parts` holds */
    sdb_parts parts;
    uint32_t references[SDB_GLTF_RESOURCE_KINDS];
    sdb_gltf_list children;
    uint8_t physics;
    bool is_placed;
} sdb_gltf_node;

typedef struct sdb_gltf {
    SDB_ARRAY(sdb_gltf_resource) resources[SDB_GLTF_RESOURCE_KINDS];
    SDB_ARRAY(sdb_gltf_node) nodes;
    sdb_ids indexes;
    SDB_ARRAY(scn_node_links) links; /* of the scene; they name a node by its index plus one */
    const char *scene_name;          /* or NULL */
    bool has_animations;
    bool has_single_root; /* which stands for the whole model in Godot */
} sdb_gltf;

static inline sdb_pose sdb_gltf_pose(const sdb_gltf_node *node) {
    return node->matrix ? *node->matrix : sdb_pose_from_parts(&node->parts);
}

/* NULL if the node has none. */
static inline const sdb_gltf_resource *
sdb_gltf_resource_of(const sdb_gltf *file, const sdb_gltf_node *node, size_t kind) {
    uint32_t index = node->references[kind];
    return index == SDB_GLTF_NONE ? NULL : &file->resources[kind].items[index];
}

#endif
