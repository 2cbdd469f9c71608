/* Which files a project has, and their ids. */
#include "db/formats/project/update.h"

#include "storage/support/text.h"

enum { HEAD_SIZE = 2048, MAX_ID_SIZE = 64 };

static const char *const sidecars[] = {".meta", ".import", ".uid"};

/* ---- Reading a little ---- */

static const char *read_head(sdb_project *project, const char *path, const char *suffix,
                             size_t limit) {
    sdb_input input;
    sdb_bytes piece = {"", 0};
    scn_txn *txn = sdb_project_txn(project);
    scn_status status = sdb_input_open(txn, sdb_project_full_path(project, path, suffix), &input);
    if (status == SCN_OK && !input.is_save && !input.is_folder)
        status = sdb_input_next(&input, limit, &piece);
    project->text.size = 0;
    sdb_buffer_append(&project->text, piece.data, piece.size);
    sdb_input_close(&input);
    const char *text = sdb_buffer_text(&project->text);
    sdb_txn_check_memory(txn, status == SCN_NO_MEMORY || project->text.failed);
    return text;
}

const char *sdb_project_read_sidecar(sdb_project *project, const sdb_asset *asset, size_t limit) {
    return asset->sidecar ? read_head(project, asset->path, asset->sidecar, limit) : "";
}

static const char *keep_id(sdb_project *project, const char *text, size_t skipped) {
    static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEF";
    size_t size = text ? strspn(text + skipped, letters) : 0;
    return size && size <= MAX_ID_SIZE ? sdb_builder_keep(project->builder, text, skipped + size)
                                       : "";
}

static const char *guid_in(sdb_project *project, const char *meta) {
    const char *line =
        sdb_starts_with(meta, strlen(meta), "guid:") ? meta : strstr(meta, "\nguid:");
    if (line) line = strchr(line, ':') + 1;
    return keep_id(project, line ? line + strspn(line, " \"'") : NULL, 0);
}

/* A text scene or resource has its uid in its header, before those of the files that it uses. */
static const char *read_id(sdb_project *project, const sdb_asset *asset) {
    bool has_header = asset->type->format == SCN_FORMAT_GODOT && !asset->is_missing;
    const char *text = has_header ? read_head(project, asset->path, "", HEAD_SIZE)
                                  : sdb_project_read_sidecar(project, asset, HEAD_SIZE);
    if (!has_header && asset->sidecar == sidecars[0]) return guid_in(project, text);
    const char *uid = strstr(text, "uid://"), *header = strstr(text, "[gd_");
    if (has_header && uid && (!header || header + strcspn(header, "]") < uid)) uid = NULL;
    return keep_id(project, uid, strlen("uid://"));
}

uint64_t sdb_asset_stamp(sdb_project *project, sdb_asset *asset) {
    if (asset->stamp || asset->is_foreign || !*project->root) return asset->stamp;
    const char *path = asset == project->main ? project->main_input->source.path
                                              : sdb_project_full_path(project, asset->path, "");
    uint64_t stamps[] = {path ? sdb_path_stamp(path) : sdb_random(), asset->is_missing, 0};
    if (asset->sidecar)
        stamps[2] = sdb_path_stamp(sdb_project_full_path(project, asset->path, asset->sidecar));
    return asset->stamp = sdb_hash(stamps, sizeof stamps) | 1;
}

static void index_id(sdb_project *project, sdb_asset *asset) {
    if (!*asset->id) return;
    uint64_t key = sdb_id_key(asset, asset->id);
    const sdb_asset *holder = sdb_map_find_pointer(&project->by_id, key);
    if (!holder || (holder->is_missing && !asset->is_missing))
        sdb_project_put(project, &project->by_id, key, asset);
}

static void identify(sdb_project *project, sdb_asset *asset) {
    if (asset->id) return;
    const sdb_earlier *earlier = sdb_earlier_at(project, asset->path);
    bool is_same = earlier && earlier->stamp == sdb_asset_stamp(project, asset);
    asset->id = is_same ? earlier->id : read_id(project, asset);
    index_id(project, asset);
}

/* ---- One file ---- */

/* The path in the project that links lead to. NULL if there is no such file. */
static const char *locate(sdb_project *project, const char *path, const char *suffix,
                          bool *out_is_outside) {
    const char *full = sdb_project_full_path(project, path, suffix), *found = NULL;
    char *resolved = NULL;
    if (!sdb_path_exists(full) || sdb_path_is_folder(full)) return NULL;
    scn_status status = sdb_path_resolve(full, &resolved, NULL);
    sdb_txn_check_memory(sdb_project_txn(project), status == SCN_NO_MEMORY);
    if (status != SCN_OK) return NULL;
    size_t size = strlen(resolved), skipped = strlen(project->root);
    *out_is_outside = !sdb_starts_with(resolved, size, project->root);
    if (!*out_is_outside && size - skipped <= SDB_MAX_ASSET_PATH &&
        sdb_utf8_is_valid(resolved + skipped, size - skipped))
        found = sdb_builder_keep(project->builder, resolved + skipped, size - skipped);
    sdb_free(resolved);
    return found;
}

static bool is_own_folder(sdb_project *project, const char *path) {
    const char *full = sdb_project_full_path(project, path, "");
    char *resolved = NULL;
    scn_status status = sdb_path_resolve(full, &resolved, NULL);
    bool is_own = status == SCN_OK && sdb_starts_with(resolved, strlen(resolved), project->root);
    sdb_txn_check_memory(sdb_project_txn(project), status == SCN_NO_MEMORY);
    sdb_free(resolved);
    return is_own;
}

sdb_asset *sdb_project_probe(sdb_project *project, const char *path, size_t scope,
                             bool *out_is_outside) {
    const char *found = *project->root ? locate(project, path, "", out_is_outside) : NULL;
    sdb_asset *asset = found ? sdb_project_asset(project, found, strlen(found)) : NULL;
    if (!asset || asset->id) return asset;
    asset->is_missing = false;
    asset->scope = strncmp(found, path, scope) ? 0 : scope;
    for (size_t at = 0; at < SDB_COUNT(sidecars) && !asset->sidecar; at++) {
        if (locate(project, found, sidecars[at], &(bool){false})) asset->sidecar = sidecars[at];
    }
    identify(project, asset);
    return asset;
}

/* ---- Folders ---- */

typedef struct entry {
    const char *path; /* a folder's ends in '/' */
    size_t scope;
} entry;

typedef struct lister {
    sdb_project *project;
    entry folder;
    SDB_ARRAY(entry) found, waiting;
    bool is_godot_root, is_ignored, has_assets, has_assets_meta, has_settings;
} lister;

/* Both engines pass over hidden names, and Unity over those that end in a tilde. */
static void note_entry(void *context, const sdb_folder_entry *found) {
    lister *self = context;
    sdb_buffer *path = &self->project->text;
    size_t size = strlen(found->name);
    self->is_godot_root |= !strcmp(found->name, "project.godot");
    self->is_ignored |= !strcmp(found->name, ".gdignore");
    self->has_assets |= !strcmp(found->name, "Assets");
    self->has_assets_meta |= !strcmp(found->name, "Assets.meta");
    self->has_settings |= !strcmp(found->name, "ProjectSettings");
    if (*found->name == '.' || found->name[size - 1] == '~') return;
    path->size = 0;
    sdb_buffer_printf(path, "%s%s%s", self->folder.path, found->name, found->is_folder ? "/" : "");
    if (!sdb_txn_check_memory(sdb_project_txn(self->project), path->failed)) return;
    if (path->size <= SDB_MAX_ASSET_PATH && sdb_utf8_is_valid(path->data, path->size)) {
        const char *kept = sdb_builder_keep(self->project->builder, path->data, path->size);
        sdb_array_push(&self->found, (entry){kept});
    } else if (self->project->is_full) {
        sdb_builder_warn(self->project->builder,
                         "a path in \"%s\" is too long or is not UTF-8, so it is left out",
                         self->folder.path);
    }
}

static bool is_unity_cache(const char *name) {
    return !strcmp(name, "Library/") || !strcmp(name, "Temp/") || !strcmp(name, "Logs/") ||
           !strcmp(name, "obj/") || !strcmp(name, "UserSettings/");
}

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const entry *)left)->path, ((const entry *)right)->path);
}

static void list_folder(lister *self) {
    sdb_project *project = self->project;
    scn_error error;
    self->found.count = 0;
    self->is_godot_root = self->is_ignored = self->has_assets = self->has_assets_meta = false;
    self->has_settings = false;
    scn_status status = sdb_folder_search(sdb_project_full_path(project, self->folder.path, ""), "",
                                          true, note_entry, self, &error);
    sdb_txn_check_memory(sdb_project_txn(project), status == SCN_NO_MEMORY || self->found.failed);
    if (status != SCN_OK && status != SCN_NO_FILE && status != SCN_NO_MEMORY)
        sdb_builder_warn(project->builder, "%s", error.message);
    sdb_array_sort(&self->found, compare_entries);
    bool is_root =
        self->is_godot_root || (self->has_assets && !self->has_assets_meta && self->has_settings);
    for (size_t at = 0; at < self->found.count; at++)
        self->found.items[at].scope = is_root ? strlen(self->folder.path) : self->folder.scope;
}

typedef void file_visitor(sdb_project *project, entry file);

static void walk(sdb_project *project, const char *start, bool is_deep, file_visitor *visit) {
    lister self = {project};
    sdb_array_push(&self.waiting, (entry){start});
    for (size_t next = 0; next < self.waiting.count; next++) {
        self.folder = self.waiting.items[next];
        list_folder(&self);
        if (sdb_txn_leave(sdb_project_txn(project), SCN_OK) != SCN_OK) break;
        bool has_caches = self.has_assets && !self.has_assets_meta && !self.is_godot_root;
        for (size_t at = 0; at < self.found.count && !(self.is_ignored && next); at++) {
            entry found = self.found.items[at];
            const char *name = found.path + strlen(self.folder.path);
            if (!strchr(name, '/')) {
                visit(project, found);
            } else if (is_deep && !(has_caches && is_unity_cache(name))) {
                sdb_array_push(&self.waiting, found);
            }
        }
    }
    sdb_txn_check_memory(sdb_project_txn(project), self.waiting.failed);
    sdb_array_free(&self.found);
    sdb_array_free(&self.waiting);
}

static void add_file(sdb_project *project, entry file) {
    const char *sidecar = NULL;
    for (size_t at = 0; at < SDB_COUNT(sidecars); at++) {
        if (sdb_path_has_extension(file.path, sidecars[at])) sidecar = sidecars[at];
    }
    size_t size = strlen(file.path) - (sidecar ? strlen(sidecar) : 0);
    sdb_asset *asset = sdb_project_asset(project, file.path, size);
    if (!asset) return;
    asset->scope = file.scope;
    if (sidecar) {
        if (!asset->sidecar) asset->sidecar = sidecar;
        return;
    }
    asset->is_missing = false;
    uint64_t key = sdb_folded_key(file.path, size);
    if (!sdb_map_find(&project->by_folded_path, key))
        sdb_project_put(project, &project->by_folded_path, key, asset);
}

/* A folder has a sidecar too, so that settings can refer to it. */
static void identify_listed(sdb_project *project) {
    for (size_t at = 0; at < project->assets.count; at++) {
        sdb_asset *asset = project->assets.items[at];
        if (asset->id || (asset->is_missing && !asset->sidecar)) continue;
        if (asset->is_missing &&
            sdb_path_is_folder(sdb_project_full_path(project, asset->path, "")))
            asset->is_foreign = true;
        asset->is_missing &= !asset->is_foreign;
        identify(project, asset);
    }
}

void sdb_project_list(sdb_project *project, const char *folder) {
    project->is_listed = !*folder;
    walk(project, folder, true, add_file);
    identify_listed(project);
}

/* A folder that nothing marks as a project may be a home or the temporary files. */
void sdb_project_list_all(sdb_project *project) {
    if (project->is_listed || !*project->root) return;
    project->is_listed = true;
    if (!project->is_unity) walk(project, "", project->is_marked, add_file);
    if (project->is_unity && is_own_folder(project, "Assets"))
        walk(project, "Assets/", true, add_file);
    if (project->is_unity && is_own_folder(project, "Packages"))
        walk(project, "Packages/", true, add_file);
    identify_listed(project);
}

/* ---- Packages ---- */

static const char package_cache[] = "Library/PackageCache/";

/* Library/PackageCache/NAME@VERSION/a is what Unity shows as Packages/NAME/a. */
static void add_packaged_file(sdb_project *project, entry file) {
    const char *cache = strstr(file.path, package_cache);
    const char *name = cache + strlen(package_cache), *rest = strchr(name, '/');
    if (!rest || !sdb_path_has_extension(rest, ".meta")) return;
    const char *id = guid_in(project, read_head(project, file.path, "", HEAD_SIZE));
    size_t scope = (size_t)(cache - file.path);
    project->text.size = 0;
    sdb_buffer_printf(&project->text, "%.*sPackages/%.*s%.*s", (int)scope, file.path,
                      (int)strcspn(name, "@/"), name, (int)(strlen(rest) - strlen(".meta")), rest);
    const char *path = sdb_buffer_text(&project->text);
    sdb_asset *asset = sdb_project_asset(project, path, strlen(path));
    if (!asset || asset->id) return;
    asset->id = id;
    asset->scope = scope;
    asset->is_missing = false;
    asset->is_foreign = true;
    index_id(project, asset);
}

/* The path of something in the file's own project. */
static const char *beside(sdb_project *project, const sdb_asset *file, const char *name) {
    size_t size = strlen(name) + 1;
    char *path = sdb_pool_alloc(&project->pool, file->scope + size, 1);
    if (!path) return name;
    memcpy(path + file->scope, name, size);
    return memcpy(path, file->path, file->scope);
}

/* The engine's own modules have no assets. Without a manifest, any package may be needed. */
static bool needs_outside_packages(sdb_project *project, const sdb_asset *file) {
    const char *manifest = beside(project, file, "Packages/manifest.json");
    if (!locate(project, manifest, "", &(bool){false}))
        return is_own_folder(project, beside(project, file, "Packages"));
    const char *text =
        strstr(read_head(project, manifest, "", SDB_INPUT_PIECE), "\"dependencies\"");
    const char *start = text ? strchr(text, '{') : NULL, *end = start ? strchr(start, '}') : NULL;
    for (const char *at = start; end && at < end; at += 1 + strcspn(at + 1, ",}")) {
        const char *name = at + strcspn(at, "\"");
        if (name < end && !sdb_starts_with(name, (size_t)(end - name), "\"com.unity.modules."))
            return true;
    }
    return false;
}

sdb_packages sdb_project_packages(sdb_project *project, const sdb_asset *file) {
    if (!*project->root) return SDB_PACKAGES_NONE;
    uint64_t key = sdb_id_key(file, "");
    const uint64_t *known = sdb_map_find(&project->packages, key);
    if (known) return (sdb_packages)*known;
    const char *cache = beside(project, file, package_cache);
    size_t before = project->assets.count;
    if (is_own_folder(project, cache)) walk(project, cache, true, add_packaged_file);
    sdb_packages packages = project->assets.count > before          ? SDB_PACKAGES_CACHED
                            : needs_outside_packages(project, file) ? SDB_PACKAGES_UNKNOWN
                                                                    : SDB_PACKAGES_NONE;
    sdb_txn_check_memory(sdb_project_txn(project), !sdb_map_put(&project->packages, key, packages));
    return packages;
}
