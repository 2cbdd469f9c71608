/* Openings of a file. */
#include "storage/file/environment.h"

#include <stdlib.h>

static scn_status check(sdb_file *file, scn_error *error) {
    sdb_view *view;
    SDB_TRY(sdb_view_begin_read(file, &view, error));
    scn_status status = sdb_view_check(view, NULL, error);
    sdb_view_end(view);
    return status;
}

static scn_status start(sdb_file *file, const char *path, scn_error *error) {
    const uint64_t largest_map = UINT64_C(1) << 42;
    SDB_TRY(sdb_path_resolve(path, &file->path, error));
    if (file->options.peek)
        return sdb_handle_open(file->path, SDB_ACCESS_READ, &file->peeked, error);
    uint64_t limit = file->options.max_size < largest_map ? file->options.max_size : largest_map;
    SDB_TRY(sdb_environment_acquire(file->path, limit, &file->environment, error));
    if (!file->options.trusted) SDB_TRY(check(file, error));
    if (sdb_file_is_read_only(file) || limit == 0 || limit >= file->environment->map_size)
        return SCN_OK;
    return sdb_environment_map_limited(file->environment, limit, &file->limited_map, error);
}

scn_status sdb_file_open(const char *path, const sdb_file_options *options, sdb_file **out_file,
                         scn_error *error) {
    *out_file = NULL;
    sdb_file *file = calloc(1, sizeof *file);
    if (!file) return sdb_no_memory(error);
    if (options) file->options = *options;
    file->process = sdb_process_generation();
    scn_status status = start(file, path, error);
    if (status == SCN_OK)
        *out_file = file;
    else
        sdb_file_close(file);
    return status;
}

void sdb_file_close(sdb_file *file) {
    if (!file) return;
    if (sdb_file_enter(file, NULL) == SCN_OK) {
        if (file->limited_map) mdb_env_close(file->limited_map);
        if (file->environment) sdb_environment_release(file->environment);
    }
    sdb_handle_close(file->peeked);
    free(file->path);
    free(file);
}

scn_status sdb_file_enter(const sdb_file *file, scn_error *error) {
    if (file->process == sdb_process_generation()) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "%s was opened before a fork; open it again", file->path);
}

const char *sdb_file_path(const sdb_file *file) { return file->path; }

bool sdb_file_is_read_only(const sdb_file *file) {
    return file->options.read_only || file->peeked ||
           sdb_sharing_is_guest(&file->environment->sharing);
}

uint64_t sdb_file_size(const sdb_file *file) {
    return sdb_handle_size(file->peeked ? file->peeked : file->environment->sharing.database);
}

uint64_t *sdb_file_floors(sdb_file *file) {
    return file->environment ? file->environment->floors : NULL;
}
