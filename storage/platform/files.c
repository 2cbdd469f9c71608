/* What is the same on every system, of paths, handles and locks. */
#include "storage/platform/system.h"

#include <stdio.h>
#include <string.h>

char *sdb_path_with_suffix(const char *path, const char *suffix) {
    size_t size = strlen(path) + strlen(suffix) + 1;
    char *joined = sdb_malloc(size);
    if (joined) snprintf(joined, size, "%s%s", path, suffix);
    return joined;
}

bool sdb_handle_is_at(const sdb_handle *handle, const char *path) {
    sdb_identity there;
    return sdb_path_identity(path, &there) &&
           sdb_identity_equal(there, sdb_handle_identity(handle));
}

/* Written bytes are cheaper than allocated ones for a file that is gone before they reach the disk.
 */
scn_status sdb_handle_allocate(sdb_handle *handle, uint64_t size, scn_error *error) {
    static char zeros[1 << 16];
    for (uint64_t done = 0; done < size; done += sizeof zeros) {
        size_t count = size - done < sizeof zeros ? (size_t)(size - done) : sizeof zeros;
        SDB_TRY(sdb_handle_write(handle, done, (sdb_bytes){zeros, count}, error));
    }
    return SCN_OK;
}

bool sdb_back_off(uint64_t deadline_ns) {
    if (sdb_monotonic_ns() >= deadline_ns) return false;
    sdb_sleep_ns(sdb_random() % (2 * SDB_MILLISECOND));
    return true;
}

scn_status sdb_handle_enter_gate(sdb_handle *handle, uint64_t deadline_ns, scn_error *error) {
    do {
        scn_status status = sdb_handle_try_gate(handle, error);
        if (status != SCN_BUSY) return status;
    } while (sdb_back_off(deadline_ns));
    return sdb_fail(error, SCN_BUSY,
                    "%s is busy: another process has stopped while opening or closing it",
                    sdb_handle_path(handle));
}

/* ---- A lock file is a handle under another name. ---- */

scn_status sdb_lock_file_take(const char *path, int32_t timeout_ms, sdb_lock_file **out_lock,
                              scn_error *error) {
    uint64_t deadline = sdb_deadline_after(timeout_ms);
    for (;;) {
        sdb_handle *handle;
        scn_status status = sdb_handle_open(path, SDB_ACCESS_WRITE_OR_CREATE, &handle, error);
        if (!handle) return status;
        /* The last holder may have removed the file since it was opened. */
        if (sdb_handle_lock(handle, SDB_OWNER_LOCK, SDB_EXCLUSIVE) &&
            sdb_handle_is_at(handle, path)) {
            *out_lock = (sdb_lock_file *)handle;
            return SCN_OK;
        }
        sdb_handle_close(handle);
        if (!sdb_back_off(deadline))
            return sdb_fail(error, SCN_BUSY, "another user holds %s", path);
    }
}

void sdb_lock_file_release(sdb_lock_file *lock) { sdb_handle_close((sdb_handle *)lock); }
