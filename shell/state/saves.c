#include "shell/state/saves.h"

/* A pipe can be read only once. */
static bool is_regular_file(const char *path) { return file_describe(path).kind == KIND_REGULAR; }

bool is_packed_save(const char *path) {
    static const char signature[] = "\x89SCNPAK\n"; /* from docs/format.md */
    char start[sizeof signature - 1];
    FILE *file = is_regular_file(path) ? file_open(path) : NULL;
    if (!file) return false;
    bool is_packed = fread(start, sizeof start, 1, file) && !memcmp(start, signature, sizeof start);
    fclose(file);
    return is_packed;
}

bool is_save(const char *path) {
    if (is_packed_save(path)) return true;
    scn_status status = scn_peek(path, NULL, NULL, NULL);
    return status == SCN_OK || status == SCN_DAMAGED || status == SCN_NEWER_FORMAT;
}

scn_source save_source(const shell *sh, const char *path) {
    return (scn_source){.struct_size = sizeof(scn_source),
                        .path = path,
                        .seal_key = seal_key(sh),
                        .allow_unsealed = sh->allow_unsealed,
                        .max_size = sh->unpack_limit};
}

scn_source scene_source(const shell *sh, const char *path) {
    scn_source source = save_source(sh, path);
    bool is_text = is_regular_file(path) && source.seal_key && !is_save(path);
    if (is_text || file_describe(path).kind == KIND_FOLDER) source.seal_key = NULL;
    return source;
}

/* Damage in the database itself would have poisoned the transaction. */
bool ok_reading(call *c, scn_status status) {
    if (ok(c, status)) return true;
    uint64_t version;
    if (scn_user_version_get(c->txn, &version) == SCN_OK)
        text_add(&c->refused_file, c->arguments[0].word.data);
    return false;
}
