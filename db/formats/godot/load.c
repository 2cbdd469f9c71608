/* Finding and parsing the scenes that a scene instances, inside its project's folder. */
#include "db/formats/godot/godot.h"

#include "db/formats/import/detect.h"

enum { MAX_NESTING = 100, MAX_ADDED_NODES = 2000000, MAX_ADDED_MEBIBYTES = 1024 };

typedef struct loader {
    sdb_godot *godot;
    scn_txn *txn;
    sdb_bytes project; /* the folder of res://, with its last '/'; none outside a file */
    sdb_map by_path;   /* a path as a name, plus one -> its scene or SDB_GODOT_NONE */
    sdb_buffer path;
} loader;

static sdb_godot_scene *scene_at(const loader *self, uint64_t index) {
    return &self->godot->scenes.items[index];
}

/* The length of the folder that holds the first `size` bytes of an absolute path. */
static size_t folder_size(const char *path, size_t size) {
    if (size) size--;
    while (size && path[size - 1] != '/') size--;
    return size;
}

/* Without a project.godot above the scene, its own folder is the project. */
static void find_project(loader *self, const char *scene) {
    self->project = (sdb_bytes){scene, folder_size(scene, strlen(scene))};
    for (size_t size = self->project.size; size; size = folder_size(scene, size)) {
        self->path.size = 0;
        sdb_buffer_append(&self->path, scene, size);
        sdb_buffer_append_text(&self->path, "project.godot");
        if (!sdb_path_exists(sdb_buffer_text(&self->path))) continue;
        self->project.size = size;
        return;
    }
}

static bool is_in_project(const loader *self, const char *path) {
    return self->project.size && !strncmp(path, self->project.data, self->project.size);
}

/* Puts in `self->path` where `written` leads from the scene at `from`, without ".." steps. An
 * absolute path or another scheme than res:// gives "". */
static const char *join(loader *self, const char *from, const char *written) {
    sdb_buffer *path = &self->path;
    bool is_rooted = sdb_starts_with(written, strlen(written), "res://");
    path->size = 0;
    if (!self->project.size) return sdb_buffer_text(path);
    if (!is_rooted && (*written == '/' || strstr(written, "://"))) return sdb_buffer_text(path);
    if (is_rooted) {
        sdb_buffer_append(path, self->project.data, self->project.size);
    } else {
        sdb_buffer_append(path, from, folder_size(from, strlen(from)));
    }
    for (const char *step = written + (is_rooted ? strlen("res://") : 0); *step;) {
        size_t size = strcspn(step, "/");
        if (size == 2 && sdb_starts_with(step, size, "..")) {
            path->size = folder_size(path->data, path->size);
        } else if (size > 1 || (size && *step != '.')) {
            sdb_buffer_append(path, step, size + (step[size] == '/'));
        }
        step += size + (step[size] == '/');
    }
    return sdb_buffer_text(path);
}

static uint64_t path_key(loader *self, const char *path) {
    return (uint64_t)sdb_godot_intern(self->godot, path, strlen(path)) + 1;
}

static scn_status remember(loader *self, uint64_t key, uint32_t scene) {
    if (!sdb_map_put(&self->by_path, key, scene)) return sdb_no_memory(&self->txn->error);
    return sdb_txn_leave(self->txn, SCN_OK);
}

static scn_status load_scene(loader *self, sdb_input *input, uint64_t key, size_t depth,
                             uint32_t *out_scene);

/* `key` is of a path with its links resolved, so each file is one scene. */
static scn_status load_file(loader *self, uint64_t key, size_t depth, uint32_t *out_scene) {
    const uint64_t *known = sdb_map_find(&self->by_path, key);
    if (known) {
        *out_scene = (uint32_t)*known;
        return SCN_OK;
    }
    sdb_input input;
    scn_format format = SCN_FORMAT_AUTO;
    scn_status status =
        sdb_input_open(self->txn, sdb_godot_name_text(self->godot, key - 1).data, &input);
    if (status == SCN_OK) status = sdb_input_format(&input, &format);
    if (status == SCN_OK && format != SCN_FORMAT_GODOT)
        status = sdb_input_fail(&input, 1, "not a Godot scene");
    if (status == SCN_OK) status = load_scene(self, &input, key, depth, out_scene);
    sdb_input_close(&input);
    return status;
}

/* Leaves `*out_scene` as it is, with one warning a path, if there is no such scene. */
static scn_status find_instance(loader *self, const char *from, const char *written, size_t depth,
                                uint32_t *out_scene) {
    const char *path = join(self, from, written);
    if (self->path.failed) return sdb_no_memory(&self->txn->error);
    uint64_t key = path_key(self, *path ? path : written);
    const uint64_t *known = sdb_map_find(&self->by_path, key);
    if (known) {
        *out_scene = (uint32_t)*known;
        return SCN_OK;
    }
    bool is_inside = is_in_project(self, path), exists = is_inside && sdb_path_exists(path);
    if (exists) {
        char *resolved = NULL;
        SDB_TRY(sdb_path_resolve(path, &resolved, &self->txn->error));
        is_inside = is_in_project(self, resolved);
        uint64_t resolved_key = path_key(self, resolved);
        sdb_free(resolved);
        if (is_inside) SDB_TRY(load_file(self, resolved_key, depth, out_scene));
    }
    const char *reason = is_inside ? "is missing" : "lies outside the project folder";
    if (!self->project.size) reason = "cannot be read from a scene that is not in a file";
    if (!exists || !is_inside)
        sdb_builder_warn(self->godot->builder,
                         "the sub-scene %s %s, so a placeholder stands for it", written, reason);
    return remember(self, key, *out_scene);
}

#define refuse_size(input, ...) (sdb_input_error((input), SCN_LIMIT, 0, __VA_ARGS__), SCN_LIMIT)

/* Adding up the sizes first refuses a scene that would explode before any of it is expanded. */
static scn_status load_instances(loader *self, const sdb_input *input, uint32_t index,
                                 size_t depth) {
    sdb_godot_scene scene = *scene_at(self, index);
    uint64_t added_sections = 0, added_bytes = 0;
    for (size_t at = scene.first_section; at < scene.first_section + scene.section_count; at++) {
        sdb_godot_section section = self->godot->sections.items[at];
        scene.bytes += section.bytes;
        if (!section.instance || section.is_deferred || !sdb_godot_is_text_scene(section.instance))
            continue;
        if (depth < MAX_NESTING)
            SDB_TRY(find_instance(self, scene.path, section.instance, depth + 1, &section.scene));
        const sdb_godot_scene *inner =
            section.scene == SDB_GODOT_NONE ? NULL : scene_at(self, section.scene);
        if (depth + (inner ? inner->height : 0) >= MAX_NESTING)
            return refuse_size(input, "scenes are instanced more than %d deep", MAX_NESTING);
        if (!inner) continue;
        if (inner->is_loading)
            return sdb_input_fail(input, 0,
                                  "the scene includes itself, by way of its instance of %s",
                                  section.instance);
        self->godot->sections.items[at].scene = section.scene;
        if (inner->height >= scene.height) scene.height = inner->height + 1;
        added_sections += inner->sections;
        added_bytes += inner->bytes;
        if (added_sections > MAX_ADDED_NODES || added_bytes >> 20 >= MAX_ADDED_MEBIBYTES)
            return refuse_size(input,
                               "its instances expand past the limit of %d nodes or %d MiB of text",
                               MAX_ADDED_NODES, MAX_ADDED_MEBIBYTES);
    }
    scene.sections = scene.section_count + added_sections;
    scene.bytes += added_bytes;
    scene.is_loading = false;
    *scene_at(self, index) = scene;
    return SCN_OK;
}

static scn_status load_scene(loader *self, sdb_input *input, uint64_t key, size_t depth,
                             uint32_t *out_scene) {
    sdb_godot *godot = self->godot;
    sdb_godot_scene scene = {sdb_godot_name_text(godot, key - 1).data, godot->sections.count,
                             .is_loading = true};
    SDB_TRY(sdb_godot_parse(godot, input));
    scene.section_count = godot->sections.count - scene.first_section;
    *out_scene = (uint32_t)(godot->scenes.count);
    sdb_array_push(&godot->scenes, scene);
    if (godot->scenes.failed) return sdb_no_memory(&self->txn->error);
    SDB_TRY(remember(self, key, *out_scene));
    return load_instances(self, input, *out_scene, depth);
}

scn_status sdb_godot_load(sdb_godot *godot) {
    loader self = {godot, godot->builder->txn};
    char *path = NULL;
    uint32_t scene = 0;
    sdb_input *input = godot->builder->input;
    if (input->source.path) {
        SDB_TRY(sdb_path_resolve(input->source.path, &path, &self.txn->error));
        find_project(&self, path);
    }
    scn_status status = load_scene(&self, input, path_key(&self, path ? path : ""), 0, &scene);
    sdb_free(path);
    sdb_map_free(&self.by_path);
    sdb_buffer_free(&self.path);
    return status;
}
