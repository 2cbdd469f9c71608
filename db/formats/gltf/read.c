/* glTF 2.0. The members of the top-level object come in any order, so
 * indexes are checked once all of it is read. */
#include "db/formats/gltf/model.h"

#include "db/formats/input/json.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>

/* The arrays that matter. A node refers to each of the first four by an index. */
typedef enum section { MESHES, CAMERAS, SKINS, LIGHTS, NODES, SCENES, SECTIONS } section;
enum { REFERENCES = NODES };
static const char *const section_names[] = {"meshes", "cameras", "skins",
                                            "lights", "nodes",   "scenes"};
static const char *const reference_names[] = {"mesh", "camera", "skin", "light"};

#define NONE SDB_GLTF_NONE

typedef sdb_gltf_resource resource;
typedef sdb_gltf_extras extras;
typedef sdb_gltf_list index_list;
typedef sdb_gltf_node node;

/* What the file has that an import leaves out, and that the user should know of. */
typedef struct omissions {
    uint64_t non_finite_line; /* of the first NaN or Infinity, or 0 */
    size_t nulls;             /* properties with null for a number */
    size_t hidden_nodes, instanced_nodes;
} omissions;

typedef struct reader {
    sdb_builder *builder;
    sdb_gltf *file;
    SDB_ARRAY(index_list) scenes; /* the roots of each */
    section entered;
    bool has_asset;
    uint32_t default_scene;
    omissions omitted;
    sdb_buffer text;
} reader;

#define refuse(self, ...) sdb_txn_fail((self)->builder->txn, SCN_BAD_INPUT, __VA_ARGS__)

static size_t count_of(const reader *self, section kind) {
    if (kind == NODES) return self->file->nodes.count;
    return kind == SCENES ? self->scenes.count : self->file->resources[kind].count;
}

static scn_status check_memory(const reader *self, bool has_failed) {
    return has_failed ? sdb_no_memory(&self->builder->txn->error) : SCN_OK;
}

/* ---- Members. An absent one leaves the output as it is. ---- */

static scn_status read_index(reader *self, const sdb_json *item, const char *what,
                             uint32_t *out_index) {
    uint64_t index = 0;
    if (!item) return SCN_OK;
    if (item->kind != SDB_JSON_NUMBER || !sdb_json_unsigned(item, &index) || index >= NONE)
        return refuse(self, "%s is not an index, or is out of range", what);
    *out_index = (uint32_t)index;
    return SCN_OK;
}

static scn_status read_indexes(reader *self, const sdb_json *array, index_list *out_list) {
    if (!array) return SCN_OK;
    if (array->kind != SDB_JSON_ARRAY) return refuse(self, "\"%s\" must be an array", array->key);
    *out_list = (index_list){self->file->indexes.count, array->size};
    SDB_EACH_MEMBER(member, array) {
        uint32_t index = 0;
        SDB_TRY(read_index(self, member, "a listed node", &index));
        sdb_ids_push(&self->file->indexes, index);
    }
    return check_memory(self, self->file->indexes.failed);
}

static bool read_number(const sdb_json *item, float *out_number) {
    double real = 0;
    if (!sdb_json_is(item, SDB_JSON_NUMBER) || !sdb_json_real(item, &real)) return false;
    *out_number = (float)real;
    return isfinite(*out_number);
}

/* JavaScript writes NaN and infinities as null, and our reader gives them as that too. */
static bool omits_numbers(reader *self, const sdb_json *array) {
    if (!array) return true;
    SDB_EACH_MEMBER(member, array) {
        if (member->kind != SDB_JSON_NULL) continue;
        self->omitted.nulls++;
        return true;
    }
    return false;
}

static scn_status read_numbers(reader *self, const sdb_json *array, float *out, size_t count) {
    if (omits_numbers(self, array)) return SCN_OK;
    bool is_valid = array->kind == SDB_JSON_ARRAY && array->size == count;
    for (size_t at = 0; is_valid && at < count; at++)
        is_valid = read_number(array + 1 + at, out + at);
    return is_valid ? SCN_OK : refuse(self, "\"%s\" must be %zu finite numbers", array->key, count);
}

static scn_status read_text(reader *self, const sdb_json *item, size_t limit,
                            const char **out_text) {
    if (!item) return SCN_OK;
    if (item->kind != SDB_JSON_STRING) return refuse(self, "\"%s\" must be a string", item->key);
    SDB_TRY(sdb_builder_check(self->builder, "a name", item->text, item->size, limit));
    *out_text = sdb_builder_keep(self->builder, item->text, item->size);
    return SCN_OK;
}

/* Moves `self->text` to lasting memory. */
static scn_status keep_text(reader *self, scn_slice *out_text) {
    sdb_buffer *text = &self->text;
    *out_text = (scn_slice){sdb_arena_copy(&self->builder->import_arena, text->data, text->size),
                            text->size};
    text->size = 0;
    if (text->failed || !out_text->data) return sdb_no_memory(&self->builder->txn->error);
    if (sdb_utf8_is_valid(out_text->data, out_text->count)) return SCN_OK;
    return refuse(self, "\"extras\" is not valid UTF-8");
}

static scn_status read_extras(reader *self, const sdb_json *item, const extras **out_extras) {
    if (!item) return SCN_OK;
    size_t count = item->kind == SDB_JSON_OBJECT ? item->size : 0;
    extras *made = sdb_arena_alloc(&self->builder->import_arena, 1, sizeof *made);
    scn_slice *property = sdb_arena_alloc(&self->builder->import_arena, count, sizeof *property);
    if (!made || !property) return sdb_no_memory(&self->builder->txn->error);
    *out_extras = made;
    made->properties = (scn_slice){property, count};
    sdb_json_append_json(item, &self->text);
    SDB_TRY(keep_text(self, &made->json));
    if (!count) return SCN_OK;
    SDB_EACH_MEMBER(member, item) {
        sdb_buffer_append(&self->text, member->key, member->key_size);
        sdb_buffer_append_byte(&self->text, '=');
        if (member->kind == SDB_JSON_STRING) {
            sdb_buffer_append(&self->text, member->text, member->size);
        } else {
            sdb_json_append_json(member, &self->text);
        }
        SDB_TRY(keep_text(self, property++));
    }
    return SCN_OK;
}

static scn_status read_matrix(reader *self, const sdb_json *array, const sdb_pose **out_pose) {
    if (omits_numbers(self, array)) return SCN_OK;
    scn_mat4 numbers = {0};
    SDB_TRY(read_numbers(self, array, numbers.m, SDB_COUNT(numbers.m)));
    sdb_matrix matrix = sdb_matrix_from_mat4(&numbers);
    sdb_pose pose = sdb_pose_from_matrix(&matrix);
    *out_pose = sdb_arena_copy(&self->builder->import_arena, &pose, sizeof pose);
    return *out_pose ? SCN_OK : sdb_no_memory(&self->builder->txn->error);
}

/* ---- Elements of the arrays ---- */

static const sdb_json *lights_extension(const sdb_json *extensions) {
    return sdb_json_get(extensions, "KHR_lights_punctual");
}

static void note_extensions(reader *self, const sdb_json *extensions) {
    const sdb_json *visible =
        sdb_json_get(sdb_json_get(extensions, "KHR_node_visibility"), "visible");
    if (visible && !strcmp(visible->text, "false")) self->omitted.hidden_nodes++;
    if (sdb_json_get(extensions, "EXT_mesh_gpu_instancing")) self->omitted.instanced_nodes++;
}

static sdb_gltf_physics physics_of(const sdb_json *body) {
    const sdb_json *motion = sdb_json_get(body, "motion"), *trigger = sdb_json_get(body, "trigger");
    const sdb_json *type = sdb_json_get(motion, "type");
    if (type && !strcmp(type->text, "static")) return SDB_GLTF_STATIC;
    if (motion)
        return type && !strcmp(type->text, "kinematic") ? SDB_GLTF_KINEMATIC : SDB_GLTF_DYNAMIC;
    if (sdb_json_get(sdb_json_get(body, "collider"), "shape") || sdb_json_get(trigger, "shape"))
        return SDB_GLTF_SHAPE;
    return trigger ? SDB_GLTF_TRIGGER : SDB_GLTF_NO_PHYSICS;
}

static scn_status read_node(reader *self, const sdb_json *object) {
    node made = {"", .parts = sdb_parts_identity(), .references = {NONE, NONE, NONE, NONE}};
    const sdb_json *extensions = sdb_json_get(object, "extensions");
    const sdb_json *references[REFERENCES] = {
        sdb_json_get(object, "mesh"), sdb_json_get(object, "camera"), sdb_json_get(object, "skin"),
        sdb_json_get(lights_extension(extensions), "light")};
    for (size_t at = 0; at < REFERENCES; at++)
        SDB_TRY(read_index(self, references[at], reference_names[at], &made.references[at]));
    SDB_TRY(read_text(self, sdb_json_get(object, "name"), SCN_MAX_ENTITY_NAME, &made.name));
    SDB_TRY(read_indexes(self, sdb_json_get(object, "children"), &made.children));
    SDB_TRY(read_numbers(self, sdb_json_get(object, "translation"), made.parts.position, 3));
    SDB_TRY(read_numbers(self, sdb_json_get(object, "rotation"), made.parts.rotation, 4));
    SDB_TRY(read_numbers(self, sdb_json_get(object, "scale"), made.parts.scale, 3));
    SDB_TRY(read_matrix(self, sdb_json_get(object, "matrix"), &made.matrix));
    SDB_TRY(read_extras(self, sdb_json_get(object, "extras"), &made.extras));
    note_extensions(self, extensions);
    made.physics = (uint8_t)physics_of(sdb_json_get(extensions, "OMI_physics_body"));
    sdb_array_push(&self->file->nodes, made);
    return check_memory(self, self->file->nodes.failed);
}

static scn_status read_scene(reader *self, const sdb_json *object) {
    index_list roots = {0};
    SDB_TRY(read_indexes(self, sdb_json_get(object, "nodes"), &roots));
    const sdb_json *name = sdb_json_get(object, "name");
    if (sdb_json_is(name, SDB_JSON_STRING) &&
        (!self->scenes.count || self->scenes.count == self->default_scene))
        self->file->scene_name = sdb_builder_keep(self->builder, name->text, name->size);
    sdb_array_push(&self->scenes, roots);
    return check_memory(self, self->scenes.failed);
}

/* Only an engine's view of the model uses these, so a fault in them refuses nothing. */
static void read_details(reader *self, const sdb_json *object, resource *made) {
    const sdb_json *lens = sdb_json_get(object, made->type.data);
    (void)read_number(sdb_json_get(object, "range"), &made->reach);
    (void)read_number(sdb_json_get(lens, "zfar"), &made->reach);
    (void)read_number(sdb_json_get(lens, "znear"), &made->nearest);
    (void)read_number(sdb_json_get(lens, "yfov"), &made->angle);
    (void)read_number(sdb_json_get(lens, "outerConeAngle"), &made->angle);
    if (read_indexes(self, sdb_json_get(object, "joints"), &made->joints) != SCN_OK)
        made->joints.count = 0;
}

static scn_status read_resource(reader *self, section kind, const sdb_json *object) {
    resource made = {(uint32_t)count_of(self, kind), .color = {1, 1, 1}, .intensity = 1};
    const char *name = "", *type = "";
    SDB_TRY(read_text(self, sdb_json_get(object, "name"), SCN_MAX_ENTITY_NAME, &name));
    SDB_TRY(read_text(self, sdb_json_get(object, "type"), SCN_MAX_NAME, &type));
    made.name = sdb_slice_of(name);
    made.type = sdb_slice_of(type);
    read_details(self, object, &made);
    if (kind == LIGHTS) {
        const sdb_json *intensity = sdb_json_get(object, "intensity");
        SDB_TRY(read_numbers(self, sdb_json_get(object, "color"), made.color, 3));
        if (intensity && !read_number(intensity, &made.intensity))
            return refuse(self, "\"intensity\" must be a finite number");
    }
    sdb_array_push(&self->file->resources[kind], made);
    return check_memory(self, self->file->resources[kind].failed);
}

static scn_status read_element(reader *self, section kind, const sdb_json *item) {
    scn_error *error = &self->builder->txn->error;
    if (item->kind != SDB_JSON_OBJECT)
        return refuse(self, "%s[%zu] must be an object", section_names[kind], count_of(self, kind));
    scn_status status = kind == NODES    ? read_node(self, item)
                        : kind == SCENES ? read_scene(self, item)
                                         : read_resource(self, kind, item);
    if (status == SCN_OK) return SCN_OK;
    return sdb_fail(error, status, "%s[%zu]: %s", section_names[kind], count_of(self, kind),
                    error->message);
}

/* ---- The top-level object ---- */

static scn_status read_asset(reader *self, const sdb_json *asset) {
    const sdb_json *version = sdb_json_get(asset, "version");
    self->has_asset = true;
    if (!version || (version->text[0] == '2' && (!version->text[1] || version->text[1] == '.')))
        return SCN_OK;
    return refuse(self, "this is glTF %.20s, and only version 2 can be imported", version->text);
}

static scn_status read_lights(reader *self, const sdb_json *extensions) {
    const sdb_json *lights = sdb_json_get(lights_extension(extensions), "lights");
    if (!sdb_json_is(lights, SDB_JSON_ARRAY)) return SCN_OK;
    SDB_EACH_MEMBER(light, lights) { SDB_TRY(read_element(self, LIGHTS, light)); }
    return SCN_OK;
}

static sdb_json_choice choose(void *context, size_t depth, const char *key, sdb_json_kind kind) {
    reader *self = context;
    if (depth != 1) return depth ? SDB_JSON_TAKE : SDB_JSON_ENTER;
    self->entered = SECTIONS;
    if (kind == SDB_JSON_NULL) return SDB_JSON_SKIP;
    for (section at = 0; at < SECTIONS; at++) {
        if (at == LIGHTS || strcmp(key, section_names[at]) != 0) continue;
        if (kind != SDB_JSON_ARRAY) return SDB_JSON_TAKE;
        self->entered = at;
        return SDB_JSON_ENTER;
    }
    self->file->has_animations |= !strcmp(key, "animations");
    bool is_wanted = !strcmp(key, "extensionsUsed") || !strcmp(key, "asset") ||
                     !strcmp(key, "scene") || !strcmp(key, "extensions");
    return is_wanted ? SDB_JSON_TAKE : SDB_JSON_SKIP;
}

static scn_status take(void *context, const sdb_json *item) {
    reader *self = context;
    if (self->entered != SECTIONS) return read_element(self, self->entered, item);
    if (sdb_json_has_key(item, "asset")) return read_asset(self, item);
    if (sdb_json_has_key(item, "extensions")) return read_lights(self, item);
    if (sdb_json_has_key(item, "extensionsUsed")) {
        SDB_EACH_MEMBER(name, item) {
            self->file->has_single_root |= !strcmp(name->text, "GODOT_single_root");
        }
        return SCN_OK;
    }
    if (sdb_json_has_key(item, "scene"))
        return read_index(self, item, "\"scene\"", &self->default_scene);
    return refuse(self, "\"%s\" must be an array, as it is in glTF 2", item->key);
}

static void free_file(void *parsed) {
    sdb_gltf *file = parsed;
    for (size_t at = 0; at < REFERENCES; at++) sdb_array_free(&file->resources[at]);
    sdb_array_free(&file->nodes);
    sdb_ids_free(&file->indexes);
    sdb_array_free(&file->links);
}

static void free_reader(reader *self) {
    sdb_array_free(&self->scenes);
    sdb_buffer_free(&self->text);
}

static void restart(void *context, uint64_t non_finite_line) {
    reader *self = context;
    free_reader(self);
    free_file(self->file);
    *self =
        (reader){self->builder, self->file, .default_scene = NONE, .omitted = {non_finite_line}};
}

/* ---- Checking indexes ---- */

static scn_status check_index(const reader *self, section owner, size_t position, section target,
                              uint64_t index) {
    if (index < count_of(self, target)) return SCN_OK;
    return sdb_input_fail(
        self->builder->input, 0,
        "%s[%zu] refers to %s[%" PRIu64 "], which is out of range: the file has %zu",
        section_names[owner], position, section_names[target], index, count_of(self, target));
}

static scn_status check_list(const reader *self, section owner, size_t position, index_list list) {
    for (size_t at = 0; at < list.count; at++)
        SDB_TRY(
            check_index(self, owner, position, NODES, self->file->indexes.items[list.first + at]));
    return SCN_OK;
}

static scn_status check(const reader *self) {
    const node *nodes = self->file->nodes.items;
    const index_list *scenes = self->scenes.items;
    if (!self->has_asset && !self->file->nodes.count)
        return sdb_input_fail(self->builder->input, 1,
                              "this is JSON, but neither glTF (it has no \"asset\") nor a dump");
    if (self->default_scene != NONE && self->default_scene >= self->scenes.count)
        return sdb_input_fail(self->builder->input, 0,
                              "\"scene\" refers to scenes[%" PRIu32
                              "], which is out of range: the file has %zu",
                              self->default_scene, self->scenes.count);
    for (size_t at = 0; at < self->scenes.count; at++)
        SDB_TRY(check_list(self, SCENES, at, scenes[at]));
    for (size_t at = 0; at < self->file->nodes.count; at++) {
        SDB_TRY(check_list(self, NODES, at, nodes[at].children));
        for (section kind = 0; kind < NODES; kind++) {
            uint32_t index = nodes[at].references[kind];
            if (index != NONE) SDB_TRY(check_index(self, NODES, at, kind, index));
        }
    }
    return SCN_OK;
}

static void warn_of_omissions(sdb_builder *builder, const omissions *omitted) {
    if (omitted->non_finite_line)
        sdb_builder_warn(builder,
                         "line %" PRIu64
                         ": NaN and Infinity are not JSON numbers, so each is read as null",
                         omitted->non_finite_line);
    if (omitted->nulls)
        sdb_builder_warn(
            builder,
            "a transform or colour that holds NaN, Infinity or null is left out (%zu in the file)",
            omitted->nulls);
    if (omitted->hidden_nodes)
        sdb_builder_warn(builder,
                         "a node that KHR_node_visibility hides is imported as an enabled entity "
                         "(%zu in the file)",
                         omitted->hidden_nodes);
    if (omitted->instanced_nodes)
        sdb_builder_warn(builder,
                         "a node with EXT_mesh_gpu_instancing is one entity, without its instances "
                         "(%zu in the file)",
                         omitted->instanced_nodes);
}

/* ---- The hierarchy ---- */

/* Links name a node by its index plus one, so NONE becomes 0. */
static void place(reader *self, uint32_t index, uint32_t parent) {
    node *placed = &self->file->nodes.items[index];
    if (!placed->is_placed) {
        placed->is_placed = true;
        sdb_array_push(&self->file->links, (scn_node_links){index + 1, (uint32_t)(parent + 1)});
    } else if (parent == NONE) {
        sdb_builder_warn(self->builder,
                         "the scene lists nodes[%" PRIu32 "] twice, so it is imported once", index);
    } else {
        sdb_builder_warn(self->builder,
                         "nodes[%" PRIu32 "] lists the child nodes[%" PRIu32
                         "], which already has a place; that link "
                         "would make a cycle or a second parent, so it is dropped",
                         parent, index);
    }
}

static void place_all(reader *self, index_list list, uint32_t parent) {
    for (size_t at = 0; at < list.count; at++)
        place(self, (uint32_t)self->file->indexes.items[list.first + at], parent);
}

/* Breadth first, so a node that is listed twice keeps the place nearest to the roots. */
static void link_scene(reader *self, index_list roots) {
    const node *nodes = self->file->nodes.items;
    place_all(self, roots, NONE);
    for (size_t at = 0; at < self->file->links.count; at++) {
        uint32_t index = (uint32_t)(self->file->links.items[at].id - 1);
        place_all(self, nodes[index].children, index);
    }
}

/* A file without scenes is a library of nodes. */
static void link_library(reader *self) {
    const node *nodes = self->file->nodes.items;
    sdb_builder_warn(self->builder, "the file has no scene, so all of its nodes are imported");
    for (uint32_t at = 0; at < self->file->nodes.count; at++)
        place_all(self, nodes[at].children, at);
    for (uint32_t at = 0; at < self->file->nodes.count; at++) {
        if (!nodes[at].is_placed) place(self, at, NONE);
    }
}

static scn_status read_file(reader *self) {
    SDB_TRY(sdb_glb_select_json(self->builder->input));
    SDB_TRY(sdb_json_read(self->builder->input, (sdb_json_visitor){choose, take, self, restart}));
    SDB_TRY(check(self));
    warn_of_omissions(self->builder, &self->omitted);
    if (self->scenes.count) {
        const index_list *scenes = self->scenes.items;
        link_scene(self, scenes[self->default_scene == NONE ? 0 : self->default_scene]);
    } else if (self->file->nodes.count) {
        link_library(self);
    }
    return check_memory(self, self->file->links.failed || self->file->indexes.failed);
}

scn_status sdb_gltf_load(sdb_project *project, sdb_asset *asset) {
    reader self = {project->builder, sdb_pool_alloc(&project->pool, 1, sizeof *self.file),
                   .default_scene = NONE};
    if (!self.file) return sdb_txn_no_memory(sdb_project_txn(project));
    asset->parsed = self.file;
    asset->free_parsed = free_file;
    scn_status status = read_file(&self);
    asset->own.objects = self.file->links.count;
    free_reader(&self);
    return status;
}
