/* The nodes that Godot's importer makes of a glTF file, as the sections of a scene. */
#include "db/formats/godot/godot.h"

#include "db/formats/gltf/model.h"
#include "storage/support/number.h"
#include "storage/support/text.h"

#include <math.h>
#include <stdio.h>

enum { MAX_SETTINGS_SIZE = 16 << 20, LONGEST_NAME = 1024 };

#define NONE SDB_GLTF_NONE
#define DEGREES_PER_RADIAN (180 / 3.14159265358979323846)

/* What becomes of a node of the file. Sections count from the root's, and 0 is also none. */
typedef struct fate {
    uint32_t name, parent;
    uint32_t section;  /* its own, or that of a joint's attachment */
    uint32_t skeleton; /* that a joint is in, or that holds the joints below another node */
    bool is_joint, is_below_joint, is_dropped;
    sdb_matrix rest; /* of a joint, in its skeleton */
} fate;

typedef struct converter {
    sdb_godot *godot;
    sdb_asset *asset;
    const sdb_gltf *file;
    sdb_godot_scene *scene;
    fate *fates, top;
    sdb_map taken; /* names plus one -> how many have asked for it */
    sdb_ids skinned, order;
    double scale; /* that is applied to every position */
    bool uses_suffixes;
    bool has_old_names; /* as before Godot 4.2 */
} converter;

/* ---- Names ---- */

static uint32_t valid_name(converter *self, const char *wanted) {
    char name[LONGEST_NAME];
    size_t size = 0;
    sdb_text_copy_out(wanted, strlen(wanted), name, sizeof name);
    for (const char *at = name; *at; at++) {
        bool is_valid = !strchr(".:@/\"%", *at);
        if (is_valid || !self->scene->is_old) name[size++] = (char)(is_valid ? *at : '_');
    }
    return sdb_godot_intern(self->godot, name, size);
}

static uint32_t unique_name(converter *self, const char *wanted) {
    char text[LONGEST_NAME + 32];
    uint32_t first = valid_name(self, wanted), name = first;
    const char *stem = sdb_godot_name_text(self->godot, first).data;
    for (uint64_t *asked = sdb_map_find(&self->taken, (uint64_t)first + 1);
         asked && sdb_map_find(&self->taken, (uint64_t)name + 1) &&
         !sdb_store_failed(&self->godot->builder->txn->store);) {
        int size = snprintf(text, sizeof text, "%.1024s%zu", stem, (size_t)++ * asked);
        name = sdb_godot_intern(self->godot, text, (size_t)size);
    }
    sdb_txn_check_memory(self->godot->builder->txn,
                         !sdb_map_put(&self->taken, (uint64_t)name + 1, 1));
    return name;
}

/* Takes a hint such as "-col" off the name. Digits may follow it. */
static bool take_suffix(converter *self, uint32_t *name, const char *suffix) {
    char text[LONGEST_NAME + 32];
    scn_slice whole = sdb_godot_name_text(self->godot, *name);
    size_t end = sdb_text_copy_out(whole.data, whole.count, text, sizeof text),
           size = strlen(suffix);
    if (!self->uses_suffixes || end >= sizeof text) return false;
    while (end && strchr("0123456789_ ", text[end - 1])) end--;
    if (end <= size || !strchr("-_$", text[end - size - 1])) return false;
    for (size_t at = 0; at < size; at++) {
        if (sdb_fold(text[end - size + at]) != suffix[at]) return false;
    }
    memmove(text + end - size - 1, text + end, whole.count - end);
    *name = sdb_godot_intern(self->godot, text, whole.count - size - 1);
    return true;
}

/* ---- Sections ---- */

static sdb_godot_section *last_section(const converter *self) {
    return self->godot->sections.failed ? NULL : sdb_array_last(&self->godot->sections);
}

/* Godot 3 has the same classes without "3D". */
static const char *class_name(converter *self, const char *name) {
    size_t size = strlen(name);
    if (!self->scene->is_old || size < 2 || strcmp(name + size - 2, "3D") != 0) return name;
    return strcmp(name, "Node3D") ? sdb_builder_keep(self->godot->builder, name, size - 2)
                                  : "Spatial";
}

/* With NONE for a name, it is named after its class. */
static uint32_t add_section(converter *self, uint32_t parent, uint32_t name, const char *type) {
    sdb_godot *godot = self->godot;
    type = class_name(self, type);
    if (name == NONE) name = sdb_godot_intern(godot, type, strlen(type));
    sdb_array_push(&godot->sections,
                   (sdb_godot_section){name, SDB_GODOT_NONE, .model_parent = parent, .type = type,
                                       .file = self->asset,
                                       .first_property = godot->properties.count});
    return (uint32_t)self->scene->section_count++;
}

static void add_property(converter *self, sdb_godot_property property) {
    sdb_array_push(&self->godot->properties, property);
    if (last_section(self)) last_section(self)->property_count++;
}

static void add_value(converter *self, const char *name, sdb_datum value) {
    sdb_data_pool *pool = &self->godot->project->pool;
    sdb_datum *kept = sdb_pool_alloc(pool, 1, sizeof *kept);
    if (kept) *kept = value;
    add_property(self, (sdb_godot_property){sdb_pool_word(pool, name), .value = kept});
}

static void add_number(converter *self, const char *name, double number) {
    add_value(self, name, sdb_datum_real((float)number));
}

static void add_transform(converter *self, const sdb_matrix *matrix) {
    float *numbers = sdb_pool_alloc(&self->godot->project->pool, 12, sizeof *numbers);
    if (!numbers) return;
    for (size_t at = 0; at < 9; at++) numbers[at] = (float)matrix->m[at % 3 * 4 + at / 3];
    for (size_t at = 0; at < 3; at++) numbers[9 + at] = (float)(matrix->m[12 + at] * self->scale);
    add_property(self, (sdb_godot_property){SDB_GODOT_TRANSFORM, 12, numbers});
}

static void describe_light(converter *self, const sdb_gltf_resource *light, bool is_spot) {
    const float farthest = 4096;
    sdb_data_pool *pool = &self->godot->project->pool;
    size_t start = pool->stack.count;
    for (size_t at = 0; at < 4; at++) {
        double linear = at < 3 ? light->color[at] : 1;
        double shown = linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
        sdb_pool_push(pool, sdb_pool_name(pool, &"rgba"[at], 1), sdb_datum_real((float)shown));
    }
    add_value(self, "light_color", sdb_pool_close(pool, SDB_DATUM_RECORD, start));
    add_number(self, "light_energy", light->intensity);
    if (!strcmp(light->type.data, "directional")) return;
    add_number(self, is_spot ? "spot_range" : "omni_range",
               light->reach > 0 && light->reach < farthest ? light->reach : farthest);
    if (is_spot)
        add_number(self, "spot_angle", light->angle > 0 ? light->angle * DEGREES_PER_RADIAN : 45);
}

static void describe_camera(converter *self, const sdb_gltf_resource *camera) {
    add_value(self, "projection", sdb_datum_integer(!strcmp(camera->type.data, "orthographic")));
    if (camera->angle > 0) add_number(self, "fov", camera->angle * DEGREES_PER_RADIAN);
    if (camera->nearest > 0) add_number(self, "near", camera->nearest);
    if (camera->reach > 0) add_number(self, "far", camera->reach);
}

/* ---- Nodes ---- */

static const char *class_of(const converter *self, const sdb_gltf_node *node) {
    static const char *const bodies[] = {NULL,          "StaticBody3D", "AnimatableBody3D",
                                         "RigidBody3D", "Area3D",       "CollisionShape3D"};
    const sdb_gltf_resource *light = sdb_gltf_resource_of(self->file, node, SDB_GLTF_LIGHT);
    if (node->physics && !self->scene->is_old) return bodies[node->physics];
    if (node->references[SDB_GLTF_MESH] != NONE) return "MeshInstance3D";
    if (node->references[SDB_GLTF_CAMERA] != NONE) return "Camera3D";
    if (!light) return "Node3D";
    if (!strcmp(light->type.data, "directional")) return "DirectionalLight3D";
    return strcmp(light->type.data, "spot") ? "OmniLight3D" : "SpotLight3D";
}

/* What a hint in a name turns a node into, and what it adds below that. */
typedef struct hint {
    const char *suffix, *type, *child, *grandchild;
    bool needs_mesh;
} hint;

static const hint *take_hint(converter *self, const sdb_gltf_node *node, uint32_t *name) {
    static const hint hints[] = {{"colonly", "StaticBody3D", "CollisionShape3D"},
                                 {"convcolonly", "StaticBody3D", "CollisionShape3D"},
                                 {"rigid", "RigidBody3D", "CollisionShape3D", NULL, true},
                                 {"col", NULL, "StaticBody3D", "CollisionShape3D", true},
                                 {"convcol", NULL, "StaticBody3D", "CollisionShape3D", true},
                                 {"navmesh", "NavigationRegion3D", NULL, NULL, true},
                                 {"occ", NULL, NULL, NULL, true},
                                 {"vehicle", "VehicleBody3D"},
                                 {"wheel", "VehicleWheel3D"},
                                 {NULL}};
    const hint *each = hints;
    bool has_mesh = node->references[SDB_GLTF_MESH] != NONE;
    while (each->suffix &&
           ((each->needs_mesh && !has_mesh) || !take_suffix(self, name, each->suffix)))
        each++;
    return each;
}

static uint32_t add_node(converter *self, uint32_t parent, uint32_t index,
                         const sdb_matrix *local) {
    const sdb_gltf_node *node = &self->file->nodes.items[index];
    uint32_t name = self->fates[index].name;
    const hint *hinted = take_hint(self, node, &name);
    const char *type = hinted->type ? hinted->type : class_of(self, node);
    uint32_t section = add_section(self, parent, name, type);
    if (local) add_transform(self, local);
    if (strstr(type, "Light"))
        describe_light(self, sdb_gltf_resource_of(self->file, node, SDB_GLTF_LIGHT), *type == 'S');
    if (!strcmp(type, "Camera3D"))
        describe_camera(self, sdb_gltf_resource_of(self->file, node, SDB_GLTF_CAMERA));
    uint32_t child = hinted->child ? add_section(self, section, NONE, hinted->child) : 0;
    if (hinted->grandchild) add_section(self, child, NONE, hinted->grandchild);
    return section;
}

/* Joints are no nodes. What hangs on one is below an attachment that has the joint's name. */
static uint32_t section_below(converter *self, fate *above) {
    if (!above->is_joint || above->section) return above->section;
    above->section = add_section(self, above->skeleton, above->name, "BoneAttachment3D");
    add_transform(self, &above->rest);
    return above->section;
}

/* Of the skeleton that moves the node's mesh, or NONE. */
static uint32_t first_joint(const converter *self, const sdb_gltf_node *node) {
    const sdb_gltf_resource *skin = sdb_gltf_resource_of(self->file, node, SDB_GLTF_SKIN);
    if (!skin || !skin->joints.count || node->references[SDB_GLTF_MESH] == NONE) return NONE;
    uint64_t joint = self->file->indexes.items[skin->joints.first];
    return joint < self->file->nodes.count ? (uint32_t)joint : NONE;
}

static const char *name_of(void *context, size_t link) {
    const sdb_gltf *file = ((converter *)context)->file;
    return file->nodes.items[file->links.items[link].id - 1].name;
}

static fate *above_of(converter *self, const fate *own) {
    return own->parent == NONE ? &self->top : &self->fates[own->parent];
}

static void convert_node(converter *self, uint32_t index) {
    const sdb_gltf_node *node = &self->file->nodes.items[index];
    fate *own = &self->fates[index], *above = above_of(self, own);
    sdb_pose pose = sdb_gltf_pose(node);
    sdb_matrix local = sdb_pose_matrix(&pose);
    own->is_dropped = above->is_dropped || take_suffix(self, &own->name, "noimp");
    if (own->is_dropped) return;
    if (own->is_joint) {
        if (!above->skeleton)
            above->skeleton = add_section(self, above->section, NONE, "Skeleton3D");
        own->skeleton = above->skeleton;
        own->rest = above->is_joint ? sdb_matrix_multiply(&above->rest, &local) : local;
    }
    bool is_skinned = first_joint(self, node) != NONE;
    if (is_skinned) sdb_ids_push(&self->skinned, index);
    if (own->is_joint) {
        if (!is_skinned && strcmp(class_of(self, node), "Node3D") != 0)
            add_node(self, section_below(self, own), index, NULL);
    } else if (!is_skinned) {
        own->section = add_node(self, section_below(self, above), index, &local);
    } else if (node->children.count) {
        own->section = add_section(self, section_below(self, above), own->name, "Node3D");
        add_transform(self, &local);
    }
}

static scn_status note_node(void *context, size_t link, size_t depth) {
    converter *self = context;
    const scn_node_links *links = &self->file->links.items[link];
    self->fates[links->id - 1].parent = depth ? (uint32_t)(links->parent - 1) : NONE;
    sdb_ids_push(&self->order, links->id - 1);
    return SCN_OK;
}

/* A node between two joints is one too. */
static void find_joints(converter *self) {
    const sdb_gltf *file = self->file;
    for (size_t skin = 0; skin < file->resources[SDB_GLTF_SKIN].count; skin++) {
        sdb_gltf_list joints = file->resources[SDB_GLTF_SKIN].items[skin].joints;
        for (size_t at = joints.first; at < joints.first + joints.count; at++) {
            if (file->indexes.items[at] < file->nodes.count)
                self->fates[file->indexes.items[at]].is_joint = true;
        }
    }
    for (size_t at = 0; at < self->order.count; at++) {
        fate *own = &self->fates[self->order.items[at]], *above = above_of(self, own);
        own->is_below_joint = above->is_joint || above->is_below_joint;
    }
    for (size_t at = self->order.count; at--;) {
        fate *own = &self->fates[self->order.items[at]], *above = above_of(self, own);
        above->is_joint |= own->is_joint && above->is_below_joint;
    }
}

static void reserve_name_of_scene(converter *self) {
    const char *name = self->file->scene_name;
    scn_slice stem = sdb_asset_stem(self->asset);
    if (!name || !*name || sdb_starts_with(name, strlen(name), "Scene"))
        name = sdb_builder_keep(self->godot->builder, stem.data, stem.count);
    unique_name(self, name);
}

static void name_nodes(converter *self) {
    if (self->has_old_names) reserve_name_of_scene(self);
    unique_name(self, class_name(self, "Skeleton3D"));
    for (size_t at = 0; at < self->file->nodes.count; at++) {
        const sdb_gltf_node *node = &self->file->nodes.items[at];
        const char *name = *node->name                                 ? node->name
                           : node->references[SDB_GLTF_MESH] != NONE   ? "Mesh"
                           : node->references[SDB_GLTF_CAMERA] != NONE ? "Camera"
                                                                       : "Node";
        if (self->has_old_names && !*node->name)
            name = sdb_godot_name_text(self->godot, unique_name(self, name)).data;
        self->fates[at].name =
            self->fates[at].is_joint ? valid_name(self, name) : unique_name(self, name);
    }
}

/* ---- The file ---- */

/* The text after "NAME=" in the .import file, or "". */
static const char *setting(const char *settings, const char *name) {
    const char *found = strstr(settings, name);
    return found ? found + strlen(name) : "";
}

/* Reads the import settings, and adds the root. Returns whether animations are imported. */
static bool add_root(converter *self, const sdb_gltf_node *single) {
    const char *settings =
        sdb_project_read_sidecar(self->godot->project, self->asset, MAX_SETTINGS_SIZE);
    const char *scale = setting(settings, "\nnodes/root_scale="),
               *type = setting(settings, "\nnodes/root_type=\"");
    if (!sdb_parse_f64(scale, strcspn(scale, "\n"), &self->scale)) self->scale = 1;
    self->uses_suffixes = *setting(settings, "\nnodes/use_name_suffixes=") != 'f' &&
                          *setting(settings, "\nnodes/use_node_type_suffixes=") != 'f';
    char naming = *setting(settings, "\ngltf/naming_version=");
    self->has_old_names = self->scene->is_old || naming == '0' || (!naming && *settings);
    bool scales_root =
        self->scene->is_old || *setting(settings, "\nnodes/apply_root_scale=") == 'f';
    bool has_player =
        self->file->has_animations && *setting(settings, "\nanimation/import=") != 'f';
    size_t size = strspn(type, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_");
    add_section(self, 0, NONE,
                size     ? sdb_builder_keep(self->godot->builder, type, size)
                : single ? class_of(self, single)
                         : "Node3D");
    sdb_pose pose = single ? sdb_gltf_pose(single) : (sdb_pose){{.scale = 1, .rotation.w = 1}};
    if (scales_root) {
        pose.transform.scale *= (float)self->scale;
        self->scale = 1;
    }
    sdb_matrix matrix = sdb_pose_matrix(&pose);
    if (!size || single || pose.transform.scale != 1) add_transform(self, &matrix);
    return has_player;
}

static scn_status convert(converter *self) {
    const sdb_gltf *file = self->file;
    sdb_source source = {file->links.items, file->links.count, self, name_of, note_node};
    SDB_TRY(sdb_builder_walk_source(self->godot->builder, &source));
    find_joints(self);
    bool is_single = file->has_single_root && !self->scene->is_old && self->order.count &&
                     !self->fates[self->order.items[0]].is_joint;
    bool has_player = add_root(self, is_single ? &file->nodes.items[self->order.items[0]] : NULL);
    name_nodes(self);
    for (size_t at = is_single; at < self->order.count; at++)
        convert_node(self, (uint32_t)self->order.items[at]);
    /* A mesh with a skin goes below its skeleton, wherever the file has it. */
    for (size_t at = 0; at < self->skinned.count; at++) {
        uint32_t index = (uint32_t)self->skinned.items[at];
        add_node(self, self->fates[first_joint(self, &file->nodes.items[index])].skeleton, index,
                 NULL);
    }
    if (has_player) add_section(self, 0, NONE, "AnimationPlayer");
    return SCN_OK;
}

scn_status sdb_godot_model(sdb_godot *godot, sdb_asset *asset, bool is_old,
                           const sdb_godot_scene **out_scene) {
    scn_txn *txn = godot->builder->txn;
    uint64_t key = (uintptr_t)asset + is_old;
    *out_scene = sdb_map_find_pointer(&godot->models, key);
    if (*out_scene) return SCN_OK;
    converter self = {godot, asset, asset->parsed};
    *out_scene = self.scene = sdb_pool_alloc(&godot->project->pool, 1, sizeof *self.scene);
    self.fates = sdb_calloc(self.file->nodes.count + 1, sizeof *self.fates);
    scn_status status = SCN_OK;
    if (self.scene && self.fates) {
        *self.scene = (sdb_godot_scene){godot->sections.count, .is_old = is_old, .is_model = true};
        status = convert(&self);
    }
    sdb_txn_check_memory(txn, !self.fates || self.order.failed || self.skinned.failed ||
                                  godot->sections.failed || godot->properties.failed);
    sdb_project_put(godot->project, &godot->models, key, self.scene);
    sdb_free(self.fates);
    sdb_map_free(&self.taken);
    sdb_ids_free(&self.skinned);
    sdb_ids_free(&self.order);
    return sdb_txn_leave(txn, status);
}
