/* Where a project is, and what kinds of files it has. */
#include "db/formats/project/project.h"

#include "db/formats/project/objects.h"
#include "storage/support/text.h"

static const sdb_file_type file_types[] = {
    {".tscn.escn.", "scene", SCN_FORMAT_GODOT, true},
    {".tres.", "resource", SCN_FORMAT_GODOT},
    {".unity.", "scene", SCN_FORMAT_UNITY, true},
    {".prefab.", "prefab", SCN_FORMAT_UNITY, true},
    {".mat.", "material", SCN_FORMAT_UNITY},
    {".anim.controller.overridecontroller.mask.playable.", "animation", SCN_FORMAT_UNITY},
    {".asset.physicmaterial.physicsmaterial.physicsmaterial2d.mixer.rendertexture.lighting.preset"
     ".spriteatlas.terrainlayer.signal.guiskin.flare.fontsettings.shadervariants.",
     "resource", SCN_FORMAT_UNITY},
    {".gltf.glb.", "model", SCN_FORMAT_GLTF, true},
    {".fbx.blend.obj.dae.3ds.max.ma.mb.", "model"},
    {".scn.", "scene"},
    {".res.mesh.material.shape.theme.", "resource"},
    {".gd.cs.dll.js.gdns.", "script"},
    {".gdshader.gdshaderinc.shader.shadergraph.shadersubgraph.compute.cginc.hlsl.glsl.", "shader"},
    {".png.jpg.jpeg.webp.svg.tga.psd.bmp.exr.hdr.dds.ktx.tif.tiff.gif.cubemap.", "texture"},
    {".wav.ogg.mp3.aif.aiff.flac.", "audio"},
    {".ttf.otf.woff.woff2.fnt.", "font"},
    {"", "other"},
};

static const sdb_file_type *type_of(const char *path) {
    const sdb_file_type *type = file_types, *other = file_types + SDB_COUNT(file_types) - 1;
    const char *dot = strrchr(path, '.');
    char extension[24] = "";
    size_t size = dot ? strlen(dot) : 0;
    if (!size || size + 1 >= sizeof extension) return other;
    for (size_t at = 0; at < size; at++) extension[at] = (char)sdb_fold(dot[at]);
    extension[size] = '.';
    while (type < other && !strstr(type->extensions, extension)) type++;
    return type;
}

uint64_t sdb_text_key(const char *text, size_t size, uint64_t salt) {
    return (sdb_hash(text, size) + (salt ? sdb_hash(&salt, sizeof salt) : 0)) | 1;
}

uint64_t sdb_folded_key(const char *text, size_t size) {
    char folded[SDB_MAX_ASSET_PATH];
    if (size > sizeof folded) size = sizeof folded;
    for (size_t at = 0; at < size; at++) folded[at] = (char)sdb_fold(text[at]);
    return size ? sdb_text_key(folded, size, 0) : 1;
}

/* Projects may lie side by side, and copies in them have the same ids. */
uint64_t sdb_id_key(const sdb_asset *scope, const char *id) {
    return sdb_text_key(id, strlen(id), sdb_hash(scope->path, scope->scope));
}

void sdb_project_put(sdb_project *project, sdb_map *map, uint64_t key, void *value) {
    sdb_txn_check_memory(sdb_project_txn(project), !sdb_map_put_pointer(map, key, value));
}

sdb_asset *sdb_project_asset(sdb_project *project, const char *path, size_t size) {
    uint64_t key = sdb_text_key(path, size, 0);
    sdb_asset *asset = sdb_map_find_pointer(&project->by_path, key);
    if (asset) return asset;
    asset = sdb_pool_alloc(&project->pool, 1, sizeof *asset);
    if (!asset) return NULL;
    asset->path = sdb_builder_keep(project->builder, path, size);
    if (size && !*asset->path) return NULL;
    asset->type = type_of(asset->path);
    asset->is_missing = true;
    sdb_array_push(&project->assets, asset);
    if (!sdb_txn_check_memory(sdb_project_txn(project), project->assets.failed)) return NULL;
    sdb_project_put(project, &project->by_path, key, asset);
    return asset;
}

const char *sdb_project_full_path(sdb_project *project, const char *path, const char *suffix) {
    sdb_buffer *out = &project->full_path;
    out->size = 0;
    sdb_buffer_append_text(out, project->root);
    sdb_buffer_append_text(out, path);
    sdb_buffer_append_text(out, suffix);
    const char *text = sdb_buffer_text(out);
    sdb_txn_check_memory(sdb_project_txn(project), out->failed);
    return text;
}

scn_slice sdb_asset_stem(const sdb_asset *asset) {
    const char *slash = strrchr(asset->path, '/'), *name = slash ? slash + 1 : asset->path;
    const char *dot = strrchr(name, '.');
    return (scn_slice){name, dot && dot > name ? (size_t)(dot - name) : strlen(name)};
}

void sdb_project_show(sdb_project *project, sdb_asset *asset) {
    for (; asset && !asset->is_shown; asset = asset->folder) {
        size_t size = sdb_folder_size(asset->path, strlen(asset->path));
        asset->is_shown = true;
        asset->folder = size ? sdb_project_asset(project, asset->path, size) : NULL;
        sdb_array_push(&project->shown, asset);
    }
    sdb_txn_check_memory(sdb_project_txn(project), project->shown.failed);
}

sdb_datum sdb_project_reference(sdb_project *project, sdb_asset *asset, const char *key) {
    sdb_asset_part *part = asset ? sdb_pool_alloc(&project->pool, 1, sizeof *part) : NULL;
    if (part) *part = (sdb_asset_part){asset, key};
    return (sdb_datum){SDB_DATUM_PART, .part = part};
}

scn_status sdb_project_rows(sdb_project *project, const scn_layout_desc *desc,
                            sdb_rows **out_rows) {
    for (*out_rows = project->builder->newest_rows; *out_rows; *out_rows = (*out_rows)->older) {
        if (!strcmp((*out_rows)->desc->name, desc->name)) return SCN_OK;
    }
    return sdb_builder_rows(project->builder, desc, out_rows);
}

/* ---- The root ---- */

/* Whether the folder that is the first `size` bytes of the path has that in it. */
static bool holds(sdb_project *project, const char *path, size_t size, const char *name) {
    project->text.size = 0;
    sdb_buffer_append(&project->text, path, size);
    sdb_buffer_append_text(&project->text, name);
    return sdb_path_exists(sdb_buffer_text(&project->text));
}

/* A folder named Assets deeper in a project has a .meta file. */
static bool is_unity_root(sdb_project *project, const char *path, size_t size) {
    const char *rest = path + size;
    bool leads_in = !*rest || sdb_starts_with(rest, strlen(rest), "Assets/") ||
                    sdb_starts_with(rest, strlen(rest), "Packages/") ||
                    sdb_starts_with(rest, strlen(rest), "ProjectSettings/");
    return leads_in && holds(project, path, size, "Assets") &&
           !holds(project, path, size, "Assets.meta");
}

/* How much of an absolute path is the project's folder. `size` is of the path's own folder. */
static size_t find_root(sdb_project *project, const char *path, size_t size, scn_format format) {
    for (size_t above = size; above; above = sdb_folder_size(path, above)) {
        bool is_godot = format != SCN_FORMAT_UNITY && holds(project, path, above, "project.godot");
        project->is_unity =
            !is_godot && format != SCN_FORMAT_GODOT && is_unity_root(project, path, above);
        project->is_marked = is_godot || project->is_unity;
        if (project->is_marked) return above;
    }
    /* A Unity package on its own reaches as far up as folders have .meta files. */
    while (format != SCN_FORMAT_GODOT && size > 1 && holds(project, path, size - 1, ".meta")) {
        size = sdb_folder_size(path, size);
        project->is_marked = true;
    }
    return size;
}

/* A folder's gets a last '/'. */
static scn_status resolve(sdb_project *project, const char *path, const char **out_path) {
    char *resolved = NULL;
    SDB_TRY(sdb_path_resolve(path, &resolved, &sdb_project_txn(project)->error));
    bool lacks_slash = sdb_path_is_folder(resolved) && resolved[strlen(resolved) - 1] != '/';
    project->text.size = 0;
    sdb_buffer_append_text(&project->text, resolved);
    sdb_buffer_append_text(&project->text, lacks_slash ? "/" : "");
    sdb_free(resolved);
    sdb_txn_check_memory(sdb_project_txn(project), project->text.failed);
    *out_path = sdb_builder_keep(project->builder, project->text.data, project->text.size);
    return sdb_txn_leave(sdb_project_txn(project), SCN_OK);
}

/* `out_folder` is the given folder's path in the project. */
static scn_status take_root(sdb_project *project, const char *given, scn_format format,
                            const char **out_folder) {
    const char *path = "";
    SDB_TRY(resolve(project, given, &path));
    if (!sdb_path_is_folder(path))
        return sdb_txn_fail(sdb_project_txn(project), SCN_INVALID, "the project %s is not a folder",
                            given);
    size_t size = find_root(project, path, strlen(path), format);
    project->root = sdb_builder_keep(project->builder, path, size);
    project->is_marked = true;
    *out_folder = path + size;
    return SCN_OK;
}

static const char *join_given(sdb_project *project, const char *folder, const char *given) {
    sdb_buffer *whole = &project->full_path;
    whole->size = 0;
    sdb_buffer_printf(whole, "%s%s", *given == '/' || strstr(given, "://") ? "" : folder, given);
    const char *text = sdb_buffer_text(whole);
    sdb_txn_check_memory(sdb_project_txn(project), whole->failed);
    return sdb_project_join(project, NULL, text);
}

static scn_status take_main(sdb_project *project, const char *path, const char *folder,
                            scn_format format) {
    scn_txn *txn = sdb_project_txn(project);
    const char *given = project->builder->options.path_in_project;
    if (given) path = join_given(project, folder, given);
    if (given && (!*path || path[strlen(path) - 1] == '/'))
        return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_INVALID,
                                               "%s is not the path of a file in a project", given));
    if (project->is_full)
        SDB_TRY(sdb_check_text(&txn->error, "the file's path", path, SDB_MAX_ASSET_PATH));
    project->main = sdb_project_asset(project, path, strlen(path));
    if (!project->main) return sdb_txn_no_memory(txn);
    project->main->is_missing = false;
    /* The content tells the format of the file that the user names. */
    for (const sdb_file_type *type = file_types; project->main->type->format != format; type++)
        project->main->type = type;
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status sdb_project_open(sdb_project *project, sdb_builder *builder, scn_format format) {
    const scn_import_options *options = &builder->options;
    const scn_source *source = &builder->input->source;
    *project = (sdb_project){builder, {builder}, .root = "", .main_input = builder->input};
    project->is_update = options->flags & SCN_IMPORT_UPDATE;
    project->is_full = options->flags || format == SCN_FORMAT_FOLDER;
    const char *path = source->name, *named_folder = "";
    if (source->path) SDB_TRY(resolve(project, source->path, &path));
    size_t size = strlen(path), folder = sdb_folder_size(path, size);
    if (format == SCN_FORMAT_FOLDER) folder = size;
    if (options->project) {
        SDB_TRY(take_root(project, options->project, format, &named_folder));
    } else if (source->path) {
        project->root = sdb_builder_keep(builder, path, find_root(project, path, folder, format));
    }
    bool is_inside = source->path && sdb_starts_with(path, size, project->root);
    if (format != SCN_FORMAT_FOLDER)
        return take_main(project, path + (is_inside ? strlen(project->root) : folder), named_folder,
                         format);
    if (!is_inside)
        return sdb_txn_fail(builder->txn, SCN_INVALID, "the folder %s is not in the project %s",
                            source->name, options->project);
    project->wanted = path + strlen(project->root);
    return sdb_txn_leave(builder->txn, SCN_OK);
}

void sdb_project_close(sdb_project *project) {
    for (size_t at = 0; at < project->assets.count; at++) {
        sdb_asset_unload(project->assets.items[at]);
        sdb_array_free(&project->assets.items[at]->lookups);
        sdb_array_free(&project->assets.items[at]->objects);
    }
    sdb_map *maps[] = {&project->by_path,         &project->by_folded_path, &project->by_id,
                       &project->by_lookup,       &project->by_key,         &project->classes,
                       &project->earlier_by_path, &project->earlier_by_id,  &project->members,
                       &project->roles,           &project->imported_types, &project->packages};
    for (size_t at = 0; at < SDB_COUNT(maps); at++) sdb_map_free(maps[at]);
    sdb_array_free(&project->assets);
    sdb_array_free(&project->shown);
    sdb_array_free(&project->class_list);
    sdb_ids_free(&project->ancestors);
    sdb_arena_free(&project->components);
    sdb_buffer_free(&project->text);
    sdb_buffer_free(&project->full_path);
    sdb_pool_free(&project->pool);
}
