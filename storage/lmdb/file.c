/* Openings of a file. */
#include "storage/lmdb/opening.h"

static scn_status check(sdb_file *file, scn_error *error) {
    sdb_view *view;
    SDB_TRY(sdb_view_begin_read(&file->backend, &view, error));
    scn_status status = sdb_view_check(view, NULL, error);
    sdb_view_end(view);
    return status;
}

/* The first write would do this, but the lock file may be gone by then. */
static scn_status apply_limit(const sdb_file *file, scn_error *error) {
    sdb_environment *environment = file->environment;
    uint64_t limit = file->options.max_size;
    if (file->options.read_only || sdb_sharing_is_guest(&environment->sharing)) return SCN_OK;
    scn_status status = SCN_OK;
    sdb_monitor_enter(environment->monitor);
    if (environment->mappings && environment->mappings->size > limit)
        status = sdb_mappings_limited(environment, limit, &(MDB_env *){NULL}, error);
    sdb_monitor_leave(environment->monitor);
    return status;
}

static uint64_t file_size(const sdb_backend *backend) {
    sdb_environment *environment = ((const sdb_file *)backend)->environment;
    sdb_monitor_enter(environment->monitor);
    const sdb_handle *database = environment->sharing.database;
    uint64_t size = database ? sdb_handle_size(database) : 0;
    sdb_monitor_leave(environment->monitor);
    return size;
}

static scn_status acquire(const sdb_file *file, sdb_environment **out_environment,
                          scn_error *error) {
    return sdb_environment_acquire(file->path, file->options.max_size, file->options.timeout_ms,
                                   out_environment, error);
}

static uint64_t default_limit(sdb_environment *environment) {
    sdb_monitor_enter(environment->monitor);
    uint64_t size = environment->mappings ? environment->mappings->size : 0;
    sdb_monitor_leave(environment->monitor);
    return size > SDB_DEFAULT_MAX_SIZE ? size : SDB_DEFAULT_MAX_SIZE;
}

static scn_status start(sdb_file *file, const char *path, scn_error *error) {
    enum { DEFAULT_TIMEOUT_MS = 5000 };
    const uint64_t largest_map = UINT64_C(1) << 42;
    sdb_file_options *options = &file->options;
    SDB_TRY(sdb_path_resolve(path, &file->path, error));
    file->backend.name = file->path;
    if (!options->timeout_ms) options->timeout_ms = DEFAULT_TIMEOUT_MS;
    if (options->max_size > largest_map) options->max_size = largest_map;
    sdb_environment *environment;
    SDB_TRY(acquire(file, &environment, error));
    file->environment = environment;
    if (!options->max_size) options->max_size = default_limit(environment);
    if (!options->trusted) SDB_TRY(check(file, error));
    return apply_limit(file, error);
}

scn_status sdb_file_require_in_place(const sdb_file *file, scn_error *error) {
    if (sdb_handle_is_at(file->environment->sharing.database, file->path)) return SCN_OK;
    return sdb_fail(error, SCN_FILE_MOVED,
                    "%s was replaced, moved or deleted while it was open; open it again",
                    file->path);
}

static scn_status stop_being_a_guest(sdb_file *file, scn_error *error) {
    sdb_environment *joined;
    SDB_TRY(acquire(file, &joined, error));
    const scn_error *why_guest = &joined->sharing.why_guest;
    scn_status status = sdb_file_require_in_place(file, error);
    if (status == SCN_OK && sdb_sharing_is_guest(&joined->sharing))
        status = sdb_fail(error, why_guest->status, "%s", why_guest->message);
    if (status != SCN_OK) {
        sdb_environment_release(joined);
        return status;
    }
    file->former = atomic_exchange(&file->environment, joined);
    sdb_environment_hand_over(file->former, joined);
    return SCN_OK;
}

scn_status sdb_file_prepare_to_write(sdb_file *file, scn_error *error) {
    if (file->options.read_only)
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only", file->path);
    sdb_environment *environment = file->environment;
    if (!sdb_sharing_is_guest(&environment->sharing)) return SCN_OK;
    if (environment->sharing.why_guest.status != SCN_DISK_FULL)
        return sdb_fail(error, SCN_READ_ONLY, "%s is open read-only: %s", file->path,
                        environment->sharing.why_guest.message);
    sdb_monitor_enter(environment->sharing.monitor);
    scn_status status = file->former ? SCN_OK : stop_being_a_guest(file, error);
    sdb_monitor_leave(environment->sharing.monitor);
    return status;
}

static void close_file(sdb_backend *backend) {
    sdb_file *file = (sdb_file *)backend;
    if (backend->process == sdb_process_generation()) {
        if (file->former) sdb_environment_release(file->former);
        if (file->environment) sdb_environment_release(file->environment);
    }
    sdb_free(file->path);
    sdb_free(file);
}

static sdb_environment *environment_of(const sdb_backend *backend) {
    return ((const sdb_file *)backend)->environment;
}

static bool is_read_only(const sdb_backend *backend) {
    if (((const sdb_file *)backend)->options.read_only) return true;
    const sdb_sharing *sharing = &environment_of(backend)->sharing;
    return sdb_sharing_is_guest(sharing) && sharing->why_guest.status != SCN_DISK_FULL;
}

static uint64_t *high_water_marks(sdb_backend *backend) {
    return environment_of(backend)->high_water_marks;
}

static sdb_notifier *notifier(sdb_backend *backend) { return &environment_of(backend)->notifier; }

scn_status sdb_file_open(const char *path, const sdb_file_options *options,
                         sdb_backend **out_backend, scn_error *error) {
    static const sdb_backend_ops ops = {.close = close_file,
                                        .size = file_size,
                                        .begin_read = sdb_file_begin_read,
                                        .is_read_only = is_read_only,
                                        .begin_write = sdb_file_begin_write,
                                        .high_water_marks = high_water_marks,
                                        .notifier = notifier,
                                        .compact = sdb_file_compact};
    *out_backend = NULL;
    sdb_file *file = sdb_calloc(1, sizeof *file);
    if (!file) return sdb_no_memory(error);
    file->backend = (sdb_backend){.ops = &ops, .process = sdb_process_generation()};
    if (options) file->options = *options;
    scn_status status = start(file, path, error);
    if (status == SCN_OK)
        *out_backend = &file->backend;
    else
        close_file(&file->backend);
    return status;
}
