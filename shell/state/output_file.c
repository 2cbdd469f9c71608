#include "shell/state/output_file.h"

#include "shell/state/saves.h"

#include <errno.h>
#include <stdlib.h>

static bool cannot_write(call *c, const char *path, int error) {
    return fail(c, "cannot write %s: %s", path, strerror(error));
}

/* These are known by their names, because opening one would drop this process's locks on it. */
static bool is_beside_database(const char *path) {
    const char *dash = strrchr(path, '-');
    if (!dash || (strcmp(dash, "-lock") != 0 && strcmp(dash, "-shm") != 0)) return false;
    text owner = {0};
    text_add_bytes(&owner, path, (size_t)(dash - path));
    bool beside = is_save(text_string(&owner));
    text_free(&owner);
    return beside;
}

scn_format format_by_extension(const char *path) {
    static const struct {
        const char *extension;
        scn_format format;
    } known[] = {{".gltf", SCN_FORMAT_GLTF},   {".glb", SCN_FORMAT_GLTF},
                 {".tscn", SCN_FORMAT_GODOT},  {".escn", SCN_FORMAT_GODOT},
                 {".unity", SCN_FORMAT_UNITY}, {".prefab", SCN_FORMAT_UNITY},
                 {".jsonl", SCN_FORMAT_DUMP}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(known); i++)
        if (equal_in_any_case(extension, known[i].extension)) return known[i].format;
    return SCN_FORMAT_AUTO;
}

/* What `import` would read the file as, or SCN_FORMAT_AUTO. A file that it would not read, such as
 * a Git LFS pointer, may still stand for a scene, so then the name decides. Not for a dump, though:
 * rows for programs go into .jsonl files too. */
static scn_format scene_format(shell *sh, const char *path) {
    call probe = {.shell = sh};
    scn_format format = SCN_FORMAT_AUTO;
    bool known = sh->db && call_begin(&probe, NEEDS_SNAPSHOT) &&
                 scn_file_format(probe.txn, path, &format) == SCN_OK;
    call_end(&probe, false);
    if (known) return format;
    format = format_by_extension(path);
    return format == SCN_FORMAT_DUMP ? SCN_FORMAT_AUTO : format;
}

static bool check_resolved(call *c, const char *typed, const char *path, file_content content) {
    if (is_beside_database(path))
        return fail(c, "%s is part of a scene database, so it is not overwritten", typed);
    if (is_save(path))
        return content == CONTENT_DATABASE ||
               fail(c, "%s is a %s, so it is not overwritten", typed,
                    is_packed_save(path) ? "packed save" : "scene database");

    scn_format format = scene_format(c->shell, path);
    if (format == SCN_FORMAT_AUTO) return true;
    if (content == CONTENT_EXPORT && (format == SCN_FORMAT_DUMP || format == SCN_FORMAT_GLTF))
        return true;
    /* Any JSON object passes for glTF, and so do the rows of an earlier `.once`. */
    if (content == CONTENT_RESULTS && format == SCN_FORMAT_GLTF &&
        format_by_extension(path) != format)
        return true;
    return fail(c, "%s holds a scene (%s), so it is not overwritten; %s", typed,
                scn_format_name(format),
                content == CONTENT_DATABASE ? "`save` writes a database, such as slot1.scndb, and "
                                              "`export` writes glTF or a dump"
                                            : "delete it first if you mean to");
}

static bool is_key_file(const shell *sh, const file_facts *file) {
    file_facts key = sh->key_file ? file_describe(sh->key_file) : (file_facts){KIND_MISSING};
    return key.kind != KIND_MISSING && key.volume == file->volume && key.number == file->number;
}

bool may_replace(call *c, const char *path, file_content content) {
    file_facts present = file_describe(path);
    if (present.kind != KIND_REGULAR || !present.size) return true;
    if (is_key_file(c->shell, &present))
        return fail(c, "%s holds the key, so it is not overwritten", path);
    char *resolved = path_resolve(path);
    bool allowed = check_resolved(c, path, resolved ? resolved : path, content);
    free(resolved);
    return allowed;
}

bool output_file_open(call *c, const char *path, output_file *file) {
    file_kind kind = file_describe(path).kind;
    /* These may lead to a regular file that already holds earlier output. */
    bool is_stream = starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/");
    bool is_special = kind != KIND_MISSING && (is_stream || kind != KIND_REGULAR);
    if (!is_special && !may_replace(c, path, CONTENT_RESULTS)) return false;
    char *resolved = is_special ? NULL : path_resolve(path);
    *file = (output_file){0};
    text_add(&file->path, resolved ? resolved : path);
    free(resolved);

    int fd = is_special ? stream_open_to_append(path)
                        : stream_create_beside(file->path.data, &file->temporary);
    if (fd >= 0) {
        file->out = output_open(fd);
        return true;
    }
    int error = errno;
    text_free(&file->path);
    text_free(&file->temporary);
    return cannot_write(c, path, error);
}

bool output_file_close(call *c, output_file *file, bool succeeded) {
    output *out = &file->out;
    output_drain(out);
    if (succeeded && out->cut_short) succeeded = fail(c, "cancelled");
    if (succeeded && !out->error && file->temporary.size && !stream_sync(out->fd))
        out->error = errno;
    output_close(out);
    if (succeeded && !out->error && file->temporary.size &&
        !file_replace(file->temporary.data, file->path.data))
        out->error = errno;
    if (succeeded && out->error) succeeded = cannot_write(c, file->path.data, out->error);
    if (!succeeded && file->temporary.size) file_remove(file->temporary.data);
    text_free(&file->path);
    text_free(&file->temporary);
    return succeeded;
}
