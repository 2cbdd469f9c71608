/* Openings of a file. */
#include "storage/lmdb/environment.h"

static scn_status check(sdb_file *file, scn_error *error) {
    sdb_view *view;
    SDB_TRY(sdb_view_begin_read(file, &view, error));
    scn_status status = sdb_view_check(view, NULL, error);
    sdb_view_end(view);
    return status;
}

static scn_status apply_limit(sdb_file *file, const sdb_environment *environment,
                              scn_error *error) {
    uint64_t limit = file->options.max_size;
    if (file->options.read_only || sdb_sharing_is_guest(&environment->sharing) || limit == 0 ||
        limit >= environment->map_size)
        return SCN_OK;
    return sdb_environment_map_limited(environment, limit, &file->limited_map, error);
}

static scn_status start(sdb_file *file, const char *path, scn_error *error) {
    const uint64_t largest_map = UINT64_C(1) << 42;
    SDB_TRY(sdb_path_resolve(path, &file->path, error));
    if (file->options.peek)
        return sdb_handle_open(file->path, SDB_ACCESS_READ, &file->peeked, error);
    if (file->options.max_size > largest_map) file->options.max_size = largest_map;
    sdb_environment *environment;
    SDB_TRY(sdb_environment_acquire(file->path, file->options.max_size, &environment, error));
    file->environment = environment;
    if (!file->options.trusted) SDB_TRY(check(file, error));
    return apply_limit(file, environment, error);
}

scn_status sdb_file_open(const char *path, const sdb_file_options *options, sdb_file **out_file,
                         scn_error *error) {
    *out_file = NULL;
    sdb_file *file = sdb_calloc(1, sizeof *file);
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
        if (file->former) sdb_environment_release(file->former);
    }
    sdb_handle_close(file->peeked);
    sdb_free(file->path);
    sdb_free(file);
}

scn_status sdb_file_enter(const sdb_file *file, scn_error *error) {
    if (file->process == sdb_process_generation()) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "%s was opened before a fork; open it again", file->path);
}

scn_status sdb_file_require_in_place(const sdb_file *file, scn_error *error) {
    if (sdb_handle_is_at(file->environment->sharing.database, file->path)) return SCN_OK;
    return sdb_fail(error, SCN_FILE_MOVED,
                    "%s was replaced, moved or deleted while it was open; open it again",
                    file->path);
}

static scn_status stop_being_a_guest(sdb_file *file, scn_error *error) {
    sdb_environment *joined;
    SDB_TRY(sdb_environment_acquire(file->path, file->options.max_size, &joined, error));
    const scn_error *why_guest = &joined->sharing.why_guest;
    scn_status status = sdb_file_require_in_place(file, error);
    if (status == SCN_OK && sdb_sharing_is_guest(&joined->sharing))
        status = sdb_fail(error, why_guest->status, "%s", why_guest->message);
    if (status == SCN_OK) status = apply_limit(file, joined, error);
    if (status == SCN_OK)
        file->former = atomic_exchange(&file->environment, joined);
    else
        sdb_environment_release(joined);
    return status;
}

scn_status sdb_file_prepare_to_write(sdb_file *file, scn_error *error) {
    if (file->options.read_only || file->peeked)
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only", file->path);
    sdb_environment *environment = file->environment;
    if (!sdb_sharing_is_guest(&environment->sharing)) return SCN_OK;
    if (sdb_file_is_read_only(file))
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only: %s", file->path,
                        environment->sharing.why_guest.message);
    sdb_monitor_enter(environment->sharing.monitor);
    scn_status status = file->former ? SCN_OK : stop_being_a_guest(file, error);
    sdb_monitor_leave(environment->sharing.monitor);
    return status;
}

const char *sdb_file_path(const sdb_file *file) { return file->path; }

bool sdb_file_is_read_only(const sdb_file *file) {
    if (file->options.read_only || file->peeked) return true;
    const sdb_sharing *sharing = &file->environment->sharing;
    return sdb_sharing_is_guest(sharing) && sharing->why_guest.status != SCN_DISK_FULL;
}

uint64_t sdb_file_size(const sdb_file *file) {
    return sdb_handle_size(file->peeked ? file->peeked : file->environment->sharing.database);
}

uint64_t *sdb_file_high_water_marks(sdb_file *file) {
    return file->environment ? file->environment->high_water_marks : NULL;
}
