/* From what one file says of another to that file. A lookup is kept as one text: its kind, the id,
 * a newline and the path. */
#include "db/formats/project/update.h"

#include "storage/support/text.h"

const char *sdb_project_join(sdb_project *project, const sdb_asset *from, const char *written) {
    sdb_buffer *path = &project->text;
    bool is_rooted = sdb_starts_with(written, strlen(written), "res://");
    if (!is_rooted && (*written == '/' || strstr(written, "://"))) return "";
    path->size = 0;
    if (from)
        sdb_buffer_append(path, from->path,
                          is_rooted ? from->scope
                                    : sdb_folder_size(from->path, strlen(from->path)));
    for (const char *step = written + (is_rooted ? strlen("res://") : 0); *step;) {
        size_t size = strcspn(step, "/");
        if (size == 2 && sdb_starts_with(step, size, "..")) {
            if (path->size <= (from ? from->scope : 0)) return "";
            path->size = sdb_folder_size(path->data, path->size);
        } else if (size > 1 || (size && *step != '.')) {
            sdb_buffer_append(path, step, size + (step[size] == '/'));
        }
        step += size + (step[size] == '/');
    }
    const char *joined = sdb_buffer_text(path);
    sdb_txn_check_memory(sdb_project_txn(project), path->failed);
    return path->size <= SDB_MAX_ASSET_PATH ? joined : "";
}

/* Stands for what has no path in the project. Neither engine has a folder that starts with a dot.
 */
static sdb_asset *stand_in(sdb_project *project, const char *folder, const char *name,
                           const char *id) {
    char path[SDB_MAX_ASSET_PATH] = "";
    size_t start = sdb_text_copy_out(folder, strlen(folder), path, sizeof path);
    sdb_text_copy_out(name, strlen(name), path + start, sizeof path - start);
    for (char *slash = path + start; (slash = strchr(slash, '/'));) *slash = '\\';
    if (!*name) path[start] = '?';
    sdb_asset *asset = sdb_project_asset(project, path, strlen(path));
    if (asset && !asset->id) asset->id = sdb_builder_keep(project->builder, id, strlen(id));
    return asset;
}

/* ---- Unity ---- */

/* What the editor itself puts in scenes: the default materials of URP and HDRP, and the Input
 * System's default actions. */
static bool is_in_known_package(const char *guid) {
    return strlen(guid) == 32 && strstr("31321ba15b8f8eb4c954353edc038b1d"
                                        " a97c105638bdf8b4a8650670310a4cd3"
                                        " 9dfc825aed78fcd4ba02077103263b40"
                                        " 73c176f402d2c2f4d929aa5da7585d17"
                                        " ca9f5fa95ffab41fb9a615ab714db018",
                                        guid);
}

/* Without the cache, nothing tells a GUID in a package from one that is gone. Code is then taken
 * to be in a package, and all else to be missing. */
static sdb_asset *find_packaged(sdb_project *project, const sdb_asset *from, sdb_lookup_kind kind,
                                const char *guid) {
    static const sdb_file_type built_in = {"", "builtin"}, packaged = {"", "package"};
    bool is_built_in = sdb_starts_with(guid, strlen(guid), SDB_BUILT_IN);
    sdb_packages packages =
        !is_built_in && project->is_full ? sdb_project_packages(project, from) : SDB_PACKAGES_NONE;
    sdb_asset *asset = sdb_map_find_pointer(&project->by_id, sdb_id_key(from, guid));
    /* A repository may keep its own packages beside the projects that use them. */
    if (!asset) asset = sdb_map_find_pointer(&project->by_id, sdb_id_key(&(sdb_asset){""}, guid));
    if (asset) return asset;
    bool is_packaged = (packages == SDB_PACKAGES_UNKNOWN && kind == SDB_LOOKUP_CODE) ||
                       (packages != SDB_PACKAGES_CACHED && is_in_known_package(guid));
    asset = is_built_in ? stand_in(project, ".builtin/", guid + strlen(SDB_BUILT_IN), "")
                        : stand_in(project, ".unknown/", guid, guid);
    if (!asset) return NULL;
    asset->is_foreign = true;
    if (is_built_in || is_packaged) {
        asset->is_missing = false;
        asset->type = is_built_in ? &built_in : &packaged;
    }
    return asset;
}

/* ---- Either engine ---- */

static sdb_asset *find_by_id(sdb_project *project, const sdb_asset *from, const char *id) {
    if (!*id || sdb_starts_with(id, strlen(id), SDB_BUILT_IN)) return NULL;
    sdb_asset *known = sdb_map_find_pointer(&project->by_id, sdb_id_key(from, id));
    if (known) return known;
    sdb_project_list_all(project); /* which may give `from` its scope, and so another key */
    return sdb_map_find_pointer(&project->by_id, sdb_id_key(from, id));
}

static sdb_asset *find_by_path(sdb_project *project, const sdb_asset *from, const char *path,
                               bool *out_is_outside) {
    sdb_asset *asset = sdb_map_find_pointer(&project->by_path, sdb_text_key(path, strlen(path), 0));
    if (asset && sdb_asset_is_readable(asset) && (asset->id || asset == project->main))
        return asset;
    return sdb_project_probe(project, path, from->scope, out_is_outside);
}

/* The id goes before the path, but a path that agrees with it spares listing the project. */
static sdb_asset *find(sdb_project *project, const sdb_asset *from, sdb_lookup_kind kind,
                       const char *id, const char *written, bool *out_is_miscased) {
    const char *path = *written ? sdb_project_join(project, from, written) : "";
    size_t size = strlen(path);
    path = sdb_builder_keep(project->builder, path, size);
    bool is_outside = !*path || path[size - 1] == '/';
    sdb_asset *at_path = is_outside ? NULL : find_by_path(project, from, path, &is_outside);
    bool agrees = at_path && (!*id || !at_path->id || !*at_path->id || !strcmp(at_path->id, id));
    sdb_asset *by_id = agrees ? NULL : find_by_id(project, from, id);
    if (by_id && !(at_path && by_id->is_missing)) return by_id;
    if (!at_path && !is_outside) {
        sdb_project_list_all(project);
        at_path = sdb_map_find_pointer(&project->by_folded_path, sdb_folded_key(path, size));
    }
    *out_is_miscased =
        at_path && strcmp(at_path->path, path) != 0 && sdb_text_equal_folded(at_path->path, path);
    if (at_path) return at_path;
    if (!*written && *id && !strchr(id, ':')) return find_packaged(project, from, kind, id);
    sdb_asset *absent = is_outside ? stand_in(project, ".unknown/", *written ? written : id, id)
                                   : sdb_project_asset(project, path, strlen(path));
    if (!absent) return NULL;
    absent->is_foreign |= is_outside && *written;
    if (!absent->id) absent->id = sdb_builder_keep(project->builder, id, strlen(id));
    return absent;
}

sdb_asset *sdb_project_repeat(sdb_project *project, sdb_asset *from, const char *lookup) {
    const char *newline = *lookup ? strchr(lookup + 1, '\n') : NULL;
    if (!newline) return NULL;
    const char *id = sdb_builder_keep(project->builder, lookup + 1, (size_t)(newline - lookup - 1));
    return find(project, from, (sdb_lookup_kind)*lookup, id, newline + 1, &(bool){false});
}

sdb_asset *sdb_project_find(sdb_project *project, sdb_asset *from, sdb_lookup_kind kind,
                            const char *id, const char *path) {
    uint64_t salt = sdb_text_key(path, strlen(path), (uintptr_t)from + kind);
    uint64_t key = sdb_text_key(id, strlen(id), salt);
    sdb_asset *found = sdb_map_find_pointer(&project->by_lookup, key);
    if (found) return found;
    if (strchr(id, '\n') || strlen(id) > SCN_MAX_NAME) id = "";
    project->text.size = 0;
    sdb_buffer_printf(&project->text, "%c%s\n%s", kind, id, path);
    const char *lookup = sdb_buffer_text(&project->text);
    lookup = sdb_builder_keep(project->builder, lookup, strlen(lookup));
    sdb_array_push(&from->lookups, sdb_slice_of(lookup));
    bool is_miscased = false;
    found = find(project, from, kind, id, path, &is_miscased);
    if (!sdb_txn_check_memory(sdb_project_txn(project),
                              !found || project->text.failed || from->lookups.failed))
        return NULL;
    uint64_t warned = sdb_text_key(path, strlen(path), (uintptr_t)from);
    if (is_miscased && !sdb_map_find(&project->by_lookup, warned)) {
        sdb_builder_warn(project->builder,
                         "%s is in the wrong letter case, which fails on Linux and in an exported "
                         "game: the file is %s",
                         path, found->path);
        sdb_project_put(project, &project->by_lookup, warned, found);
    }
    sdb_project_put(project, &project->by_lookup, key, found);
    if (project->is_full) sdb_project_show(project, found);
    return found;
}
