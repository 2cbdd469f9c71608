#include "storage/platform/posix/posix.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

static scn_status fail(const sdb_handle *handle, int code, const char *action, scn_error *error) {
    return sdb_system_fail(error, code, action, handle->path);
}

static scn_status require_regular(sdb_handle *handle, scn_error *error) {
    if (fstat(handle->descriptor, &handle->opened) != 0) return fail(handle, errno, "open", error);
    if (S_ISREG(handle->opened.st_mode)) return SCN_OK;
    if (S_ISDIR(handle->opened.st_mode)) return fail(handle, EISDIR, "open", error);
    return sdb_fail(error, SCN_IO, "cannot open %s: it is not a regular file", handle->path);
}

scn_status sdb_handle_open(const char *path, sdb_access access, sdb_handle **out_handle,
                           scn_error *error) {
    static const int flags[] = {
        [SDB_ACCESS_READ] = O_RDONLY,
        [SDB_ACCESS_WRITE] = O_RDWR | O_NOFOLLOW,
        [SDB_ACCESS_WRITE_OR_CREATE] = O_RDWR | O_NOFOLLOW | O_CREAT,
        [SDB_ACCESS_CREATE] = O_RDWR | O_CREAT | O_EXCL,
    };
    *out_handle = NULL;
    size_t path_size = strlen(path) + 1;
    sdb_handle *handle = sdb_calloc(1, sizeof *handle + path_size);
    if (!handle) return sdb_no_memory(error);
    memcpy(handle->path, path, path_size);
    if (!sdb_handle_open_listed(handle, flags[access])) {
        int code = errno;
        sdb_free(handle);
        return sdb_system_fail(error, code, access == SDB_ACCESS_CREATE ? "create" : "open", path);
    }
    scn_status status = require_regular(handle, error);
    if (status == SCN_OK)
        *out_handle = handle;
    else
        sdb_handle_close(handle);
    return status;
}

void sdb_handle_close(sdb_handle *handle) {
    if (!handle) return;
    /* Closing is not enough while a child that is just starting still has the descriptor. */
    if (handle->descriptor >= 0 && handle->locked)
        sdb_handle_unlock(handle, (sdb_byte_range){0, INT64_MAX});
    sdb_handle_close_listed(handle);
    sdb_free(handle);
}

void sdb_handle_close_and_remove(sdb_handle *handle) {
    if (handle && handle->descriptor >= 0 && sdb_handle_is_at(handle, handle->path))
        unlink(handle->path);
    sdb_handle_close(handle);
}

const char *sdb_handle_path(const sdb_handle *handle) { return handle->path; }

static sdb_identity identity_of(const struct stat *info) {
    return (sdb_identity){(uint64_t)info->st_dev, (uint64_t)info->st_ino};
}

sdb_identity sdb_handle_identity(const sdb_handle *handle) { return identity_of(&handle->opened); }

bool sdb_path_identity(const char *path, sdb_identity *out_identity) {
    struct stat info;
    if (stat(path, &info) != 0) return false;
    *out_identity = identity_of(&info);
    return true;
}

uint64_t sdb_handle_size(const sdb_handle *handle) {
    off_t end = lseek(handle->descriptor, 0, SEEK_END);
    return end > 0 ? (uint64_t)end : 0;
}

bool sdb_handle_has_other_names(const sdb_handle *handle) {
    struct stat info;
    return fstat(handle->descriptor, &info) == 0 && info.st_nlink > 1;
}

bool sdb_handle_matches_descriptor(const sdb_handle *handle, intptr_t descriptor) {
    struct stat info;
    return fcntl((int)descriptor, F_SETFD, FD_CLOEXEC) == 0 && fstat((int)descriptor, &info) == 0 &&
           sdb_identity_equal(identity_of(&info), sdb_handle_identity(handle));
}

scn_status sdb_handle_read(const sdb_handle *handle, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error) {
    size_t done = 0;
    while (done < size) {
        ssize_t count =
            pread(handle->descriptor, (char *)out + done, size - done, (off_t)(offset + done));
        if (count == 0) break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return fail(handle, errno, "read", error);
    }
    *out_size = done;
    return SCN_OK;
}

scn_status sdb_handle_write(sdb_handle *handle, uint64_t offset, sdb_bytes bytes,
                            scn_error *error) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(handle->descriptor, (const char *)bytes.data + done,
                               bytes.size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return fail(handle, count == 0 ? ENOSPC : errno, "write", error);
    }
    return SCN_OK;
}

scn_status sdb_handle_sync(sdb_handle *handle, scn_error *error) {
    return sdb_descriptor_sync(handle->descriptor) == 0 ? SCN_OK
                                                        : fail(handle, errno, "write", error);
}

int sdb_handle_write_failure_cause(sdb_handle *handle, int code) {
    enum { NEARLY_FULL = 4 << 20 };
    static const char probe[4096];
    if (code != EIO) return code;
    uint64_t size = sdb_handle_size(handle);
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size + sizeof probe > limit.rlim_cur) return EFBIG;
    struct statvfs disk;
    if (fstatvfs(handle->descriptor, &disk) == 0 && disk.f_blocks > 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize < NEARLY_FULL)
        return ENOSPC;
    /* Only trying again shows a quota. */
    if (sdb_handle_write(handle, size, (sdb_bytes){probe, sizeof probe}, NULL) != SCN_OK)
        code = errno;
    sdb_handle_shorten(handle, size);
    return code;
}

void sdb_handle_shorten(sdb_handle *handle, uint64_t size) {
    if (sdb_handle_size(handle) <= size) return;
    while (ftruncate(handle->descriptor, (off_t)size) != 0 && errno == EINTR) continue;
}

void sdb_handle_copy_permissions(sdb_handle *handle, const sdb_handle *model) {
    const struct stat *has = &handle->opened, *wanted = &model->opened;
    mode_t mode = (wanted->st_mode & 0777) | S_IRUSR | S_IWUSR;
    if ((has->st_mode & 0777) != mode) fchmod(handle->descriptor, mode);
    if (has->st_uid == wanted->st_uid && has->st_gid == wanted->st_gid) return;
    /* Only root may give a file away, but its owner may choose among their own groups. */
    uid_t owner = geteuid() == 0 ? wanted->st_uid : has->st_uid;
    while (fchown(handle->descriptor, owner, wanted->st_gid) != 0 && errno == EINTR) continue;
}

scn_status sdb_handle_map(sdb_handle *handle, size_t size, void **out_memory, scn_error *error) {
    if (!sdb_handle_map_listed(handle, size)) return fail(handle, errno, "map", error);
    *out_memory = handle->map;
    return SCN_OK;
}

bool sdb_maps_extend_files(void) { return false; }

bool sdb_maps_are_free(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY;
}

int sdb_handle_prepare_map(sdb_handle *handle, uint64_t size, uint64_t new_size) {
    void *trial = mmap(NULL, new_size - size, PROT_READ, MAP_SHARED, handle->descriptor, 0);
    if (trial == MAP_FAILED) return errno;
    munmap(trial, new_size - size);
    return 0;
}

static struct flock describe_lock(sdb_byte_range range, short type) {
    return (struct flock){.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)range.start,
                          .l_len = (off_t)range.size};
}

static short type_of(sdb_lock_kind kind) { return kind == SDB_SHARED ? F_RDLCK : F_WRLCK; }

bool sdb_handle_lock(sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind) {
    struct flock lock = describe_lock(range, type_of(kind));
    if (!handle->locked) handle->locked = true;
    return fcntl(handle->descriptor, F_OFD_SETLK, &lock) == 0;
}

void sdb_handle_unlock(sdb_handle *handle, sdb_byte_range range) {
    struct flock lock = describe_lock(range, F_UNLCK);
    fcntl(handle->descriptor, F_OFD_SETLK, &lock);
}

bool sdb_handle_is_blocked(const sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind) {
    struct flock lock = describe_lock(range, type_of(kind));
    return range.size > 0 && fcntl(handle->descriptor, F_OFD_GETLK, &lock) == 0 &&
           lock.l_type != F_UNLCK;
}

bool sdb_handle_adopt_lock(sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind) {
    struct flock unlock = describe_lock(range, F_UNLCK);
    if (kind == SDB_EXCLUSIVE) fcntl(handle->descriptor, F_SETLK, &unlock);
    return sdb_handle_lock(handle, range, kind);
}

/* Whoever finds no shared lock beside its own is alone. Two who meet both step back. */
scn_status sdb_handle_try_gate(sdb_handle *handle, scn_error *error) {
    if (!sdb_handle_lock(handle, SDB_GATE_LOCK, SDB_SHARED))
        return errno == EAGAIN || errno == EACCES ? SCN_BUSY : fail(handle, errno, "lock", error);
    if (!sdb_handle_is_blocked(handle, SDB_GATE_LOCK, SDB_EXCLUSIVE)) return SCN_OK;
    sdb_handle_leave_gate(handle);
    return SCN_BUSY;
}

void sdb_handle_leave_gate(sdb_handle *handle) { sdb_handle_unlock(handle, SDB_GATE_LOCK); }
