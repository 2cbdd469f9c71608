/* Paths, folders, and the words for what the system refuses. */
#include "storage/platform/posix/posix.h"

#include "storage/support/text.h"

#include <dirent.h>
#include <limits.h>

static scn_status status_of(int code) {
    switch (code) {
    case ENOENT:
    case ENOTDIR: return SCN_NO_FILE;
    case EEXIST: return SCN_EXISTS;
    case ENOMEM: return SCN_NO_MEMORY;
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return SCN_DISK_FULL;
    default: return SCN_IO;
    }
}

scn_status sdb_system_fail(scn_error *error, int code, const char *action, const char *path) {
    scn_status status = status_of(code);
    errno = code;
    if (!error) return status;
    char cause[128];
    if (code == ENOSPC || !sdb_describe_error(code, cause, sizeof cause))
        snprintf(cause, sizeof cause, "%s", scn_status_text(status));
    sdb_error_set(error, status, "cannot %s %s: %s", action, path, cause);
    errno = code;
    return status;
}

scn_status sdb_path_resolve(const char *path, char **out_path, scn_error *error) {
    char resolved[PATH_MAX];
    *out_path = NULL;
    if (!realpath(path, resolved)) return sdb_system_fail(error, errno, "open", path);
    *out_path = sdb_strdup(resolved);
    return *out_path ? SCN_OK : sdb_no_memory(error);
}

scn_status sdb_path_for_system(const char *path, char **out_path, scn_error *error) {
    return (*out_path = sdb_strdup(path)) ? SCN_OK : sdb_no_memory(error);
}

bool sdb_path_exists(const char *path) { return access(path, F_OK) == 0; }

bool sdb_path_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

uint64_t sdb_path_stamp(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0 || info.st_size == 0) return 0;
    struct timespec modified = sdb_time_modified(&info);
    int64_t facts[] = {(int64_t)info.st_ino, info.st_size, modified.tv_sec, modified.tv_nsec};
    return sdb_hash(facts, sizeof facts) | 1;
}

char *sdb_path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? sdb_strndup(path, (size_t)(slash + 1 - path)) : sdb_strdup("./");
}

int sdb_path_is_taken(const char *path, bool *out_is_taken) {
    struct stat info;
    *out_is_taken = lstat(path, &info) == 0;
    return *out_is_taken || (errno == ENOENT && *path) ? 0 : errno;
}

scn_status sdb_path_move_to_free_name(const char *from, const char *to, scn_error *error) {
    if (sdb_rename_exclusively(from, to) == 0) return SCN_OK;
    bool unsupported = errno == EINVAL || errno == ENOSYS || errno == ENOTSUP;
    if (!unsupported || link(from, to) != 0) return sdb_system_fail(error, errno, "create", to);
    unlink(from);
    return SCN_OK;
}

scn_status sdb_path_move_over(const char *from, sdb_handle *old, const char *to, scn_error *error) {
    int code = rename(from, to) == 0 ? 0 : errno;
    sdb_handle_close(old);
    return code ? sdb_system_fail(error, code, "replace", to) : SCN_OK;
}

int sdb_folder_sync(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int code = folder < 0 || sdb_descriptor_sync(folder) != 0 ? errno : 0;
    if (folder >= 0) close(folder);
    /* A folder may be unreadable, and some file systems have no such sync. */
    return code == EACCES || code == EINVAL ? 0 : code;
}

scn_status sdb_path_remove(const char *path, scn_error *error) {
    if (remove(path) == 0 || errno == ENOENT) return SCN_OK;
    return sdb_system_fail(error, errno, "remove", path);
}

scn_status sdb_folder_make(const char *path, scn_error *error) {
    char *partial = sdb_path_with_suffix(path, "/");
    if (!partial) return sdb_no_memory(error);
    scn_status status = SCN_OK;
    for (char *slash = partial; status == SCN_OK && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!sdb_path_exists(partial) && mkdir(partial, 0700) != 0 && errno != EEXIST)
            status = sdb_system_fail(error, errno, "create", partial);
        *slash = '/';
    }
    sdb_free(partial);
    return status;
}

scn_status sdb_folder_search(const char *path, const char *prefix, bool with_folders,
                             sdb_folder_visitor *visit, void *context, scn_error *error) {
    DIR *folder = opendir(path);
    if (!folder) return sdb_system_fail(error, errno, "list", path);
    for (const struct dirent *found; (found = readdir(folder));) {
        if (strncmp(found->d_name, prefix, strlen(prefix)) != 0) continue;
        struct stat info;
        if (fstatat(dirfd(folder), found->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0) continue;
        sdb_folder_entry entry = {found->d_name, (uint64_t)info.st_size,
                                  (int64_t)info.st_mtime * 1000, S_ISDIR(info.st_mode)};
        if (entry.is_folder ? with_folders : S_ISREG(info.st_mode)) visit(context, &entry);
    }
    closedir(folder);
    return SCN_OK;
}

/* Another user could have made the folder first, to read or plant what goes into it. */
static scn_status make_own_folder(const char *base, const char *name, char **out_path,
                                  scn_error *error) {
    char *path = sdb_path_with_suffix(base, name);
    if (!path) return sdb_no_memory(error);
    struct stat info;
    scn_status status = sdb_folder_make(path, error);
    if (status == SCN_OK &&
        (lstat(path, &info) != 0 || info.st_uid != geteuid() || access(path, W_OK | X_OK) != 0))
        status = sdb_fail(error, SCN_IO, "%s is not this user's own writable folder", path);
    if (status == SCN_OK)
        *out_path = path;
    else
        sdb_free(path);
    return status;
}

scn_status sdb_cache_folder(char **out_path, scn_error *error) {
    char private_name[32];
    snprintf(private_name, sizeof private_name, "/scenedb-%lu", (unsigned long)geteuid());
    const struct {
        const char *base, *name;
    } places[] = {{getenv("XDG_CACHE_HOME"), "/scenedb"},
                  {getenv("HOME"), sdb_cache_in_home()},
                  {getenv("TMPDIR"), private_name},
                  {"/tmp", private_name}};
    scn_status status = SCN_IO;
    for (size_t i = 0; i < SDB_COUNT(places) && status != SCN_OK && status != SCN_NO_MEMORY; i++) {
        if (places[i].base && places[i].base[0] == '/')
            status = make_own_folder(places[i].base, places[i].name, out_path, error);
    }
    return status;
}
