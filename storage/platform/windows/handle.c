#include "storage/platform/windows/win32.h"

enum { LARGEST_TRANSFER = 1 << 30 };

static SRWLOCK mapped_lock = SRWLOCK_INIT;
static sdb_handle *mapped;

static scn_status fail(const sdb_handle *handle, const char *action, scn_error *error) {
    return sdb_system_fail(error, sdb_last_error(), action, handle->path);
}

static sdb_identity identity_of(const BY_HANDLE_FILE_INFORMATION *info) {
    return (sdb_identity){info->dwVolumeSerialNumber,
                          sdb_join_halves(info->nFileIndexHigh, info->nFileIndexLow)};
}

static bool identify(HANDLE file, sdb_identity *out_identity) {
    BY_HANDLE_FILE_INFORMATION info;
    if (!GetFileInformationByHandle(file, &info)) return false;
    *out_identity = identity_of(&info);
    return true;
}

/* A file that was deleted keeps its name while it is open, and refuses even to be asked about. */
static bool will_pass(DWORD code, const wchar_t *path) {
    if (code != ERROR_ACCESS_DENIED) return code == ERROR_SHARING_VIOLATION;
    return GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES &&
           GetLastError() == ERROR_ACCESS_DENIED;
}

static DWORD open_file(sdb_handle *handle, const wchar_t *path, sdb_access access) {
    static const DWORD dispositions[] = {[SDB_ACCESS_READ] = OPEN_EXISTING,
                                         [SDB_ACCESS_WRITE] = OPEN_EXISTING,
                                         [SDB_ACCESS_WRITE_OR_CREATE] = OPEN_ALWAYS,
                                         [SDB_ACCESS_CREATE] = CREATE_NEW};
    DWORD rights = access == SDB_ACCESS_READ ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE, code;
    uint64_t deadline = sdb_deadline_after(SDB_SHARING_PATIENCE_MS);
    do {
        handle->file = CreateFileW(path, rights, SDB_SHARE_ALL, NULL, dispositions[access],
                                   FILE_ATTRIBUTE_NORMAL, NULL);
        if (handle->file != INVALID_HANDLE_VALUE) return 0;
        code = GetLastError();
    } while (will_pass(code, path) && sdb_back_off(deadline));
    DWORD attributes = GetFileAttributesW(path);
    bool is_folder = attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
    return is_folder && code == ERROR_ACCESS_DENIED ? ERROR_DIRECTORY_NOT_SUPPORTED : code;
}

static scn_status start(sdb_handle *handle, sdb_access access, scn_error *error) {
    const char *action = access == SDB_ACCESS_CREATE ? "create" : "open";
    sdb_wide_path path;
    if (!sdb_path_widen(handle->path, &path)) return fail(handle, action, error);
    DWORD code = open_file(handle, path.text, access);
    if (code) return sdb_system_fail(error, (int)code, action, handle->path);
    if (GetFileType(handle->file) != FILE_TYPE_DISK)
        return sdb_fail(error, SCN_IO, "cannot open %s: it is not a regular file", handle->path);
    return identify(handle->file, &handle->identity) ? SCN_OK : fail(handle, action, error);
}

scn_status sdb_handle_open(const char *path, sdb_access access, sdb_handle **out_handle,
                           scn_error *error) {
    *out_handle = NULL;
    size_t path_size = strlen(path) + 1;
    sdb_handle *handle = sdb_calloc(1, sizeof *handle + path_size);
    if (!handle) return sdb_no_memory(error);
    handle->file = INVALID_HANDLE_VALUE;
    memcpy(handle->path, path, path_size);
    scn_status status = start(handle, access, error);
    if (status == SCN_OK)
        *out_handle = handle;
    else
        sdb_handle_close(handle);
    return status;
}

static void unmap(sdb_handle *handle) {
    if (!handle->map) return;
    AcquireSRWLockExclusive(&mapped_lock);
    sdb_handle **link = &mapped;
    while (*link != handle) link = &(*link)->next_mapped;
    *link = handle->next_mapped;
    ReleaseSRWLockExclusive(&mapped_lock);
    UnmapViewOfFile(handle->map);
    handle->map = NULL;
}

void sdb_handle_close(sdb_handle *handle) {
    if (!handle) return;
    unmap(handle);
    if (handle->file != INVALID_HANDLE_VALUE) CloseHandle(handle->file);
    sdb_free(handle);
}

/* A file that is mapped cannot be deleted. */
void sdb_handle_close_and_remove(sdb_handle *handle) {
    if (!handle) return;
    unmap(handle);
    if (sdb_handle_is_at(handle, handle->path)) sdb_path_remove(handle->path, NULL);
    sdb_handle_close(handle);
}

const char *sdb_handle_path(const sdb_handle *handle) { return handle->path; }
sdb_identity sdb_handle_identity(const sdb_handle *handle) { return handle->identity; }

bool sdb_path_identity(const char *path, sdb_identity *out_identity) {
    BY_HANDLE_FILE_INFORMATION info;
    if (!sdb_path_describe(path, &info)) return false;
    *out_identity = identity_of(&info);
    return true;
}

uint64_t sdb_handle_size(const sdb_handle *handle) {
    LARGE_INTEGER size;
    return GetFileSizeEx(handle->file, &size) ? (uint64_t)size.QuadPart : 0;
}

bool sdb_handle_has_other_names(const sdb_handle *handle) {
    BY_HANDLE_FILE_INFORMATION info;
    return GetFileInformationByHandle(handle->file, &info) && info.nNumberOfLinks > 1;
}

bool sdb_handle_matches_descriptor(const sdb_handle *handle, intptr_t descriptor) {
    sdb_identity other;
    return identify((HANDLE)descriptor, &other) && sdb_identity_equal(other, handle->identity);
}

static OVERLAPPED at(uint64_t offset) {
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    return place;
}

static DWORD transfer_size(size_t left) {
    return left < LARGEST_TRANSFER ? (DWORD)left : LARGEST_TRANSFER;
}

scn_status sdb_handle_read(const sdb_handle *handle, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error) {
    size_t done = 0;
    for (DWORD count = 1; done < size && count > 0; done += count) {
        OVERLAPPED place = at(offset + done);
        if (ReadFile(handle->file, (char *)out + done, transfer_size(size - done), &count, &place))
            continue;
        if (GetLastError() != ERROR_HANDLE_EOF) return fail(handle, "read", error);
        count = 0;
    }
    *out_size = done;
    return SCN_OK;
}

scn_status sdb_handle_write(sdb_handle *handle, uint64_t offset, sdb_bytes bytes,
                            scn_error *error) {
    DWORD count;
    for (size_t done = 0; done < bytes.size; done += count) {
        OVERLAPPED place = at(offset + done);
        if (!WriteFile(handle->file, (const char *)bytes.data + done,
                       transfer_size(bytes.size - done), &count, &place))
            return fail(handle, "write", error);
        if (count == 0) return sdb_system_fail(error, ERROR_DISK_FULL, "write", handle->path);
    }
    return SCN_OK;
}

scn_status sdb_handle_sync(sdb_handle *handle, scn_error *error) {
    return FlushFileBuffers(handle->file) ? SCN_OK : fail(handle, "write", error);
}

bool sdb_syncs_stop_at_the_drive(void) { return false; }

void sdb_handle_start_sync(const sdb_handle *handle) { (void)handle; }

/* LMDB passes the system's own cause on. */
int sdb_handle_write_failure_cause(sdb_handle *handle, int code) {
    (void)handle;
    return code;
}

static bool set_length(sdb_handle *handle, uint64_t size) {
    FILE_END_OF_FILE_INFO end;
    end.EndOfFile.QuadPart = (LONGLONG)size;
    return SetFileInformationByHandle(handle->file, FileEndOfFileInfo, &end, sizeof end);
}

void sdb_handle_shorten(sdb_handle *handle, uint64_t size) {
    if (sdb_handle_size(handle) > size) set_length(handle, size);
}

/* A new file inherits its folder's permissions, as the model will have done. */
void sdb_handle_copy_permissions(sdb_handle *handle, const sdb_handle *model) {
    (void)handle, (void)model;
}

/* ---- Maps ---- */

scn_status sdb_handle_map(sdb_handle *handle, size_t size, void **out_memory, scn_error *error) {
    HANDLE section = CreateFileMappingW(handle->file, NULL, PAGE_READWRITE, 0, 0, NULL);
    if (!section) return fail(handle, "map", error);
    handle->map = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, size);
    scn_status status = handle->map ? SCN_OK : fail(handle, "map", error);
    CloseHandle(section);
    if (status != SCN_OK) return status;
    handle->map_size = size;
    AcquireSRWLockExclusive(&mapped_lock);
    handle->next_mapped = mapped;
    mapped = handle;
    ReleaseSRWLockExclusive(&mapped_lock);
    *out_memory = handle->map;
    return SCN_OK;
}

bool sdb_map_locate(const void *address, sdb_identity *out_file, uint64_t *out_offset) {
    AcquireSRWLockShared(&mapped_lock);
    const sdb_handle *found = mapped;
    while (found && (uintptr_t)address - (uintptr_t)found->map >= found->map_size)
        found = found->next_mapped;
    if (found) {
        *out_file = found->identity;
        *out_offset = (uintptr_t)address - (uintptr_t)found->map;
    }
    ReleaseSRWLockShared(&mapped_lock);
    return found != NULL;
}

bool sdb_maps_extend_files(void) { return true; }
bool sdb_maps_are_free(void) { return false; }

int sdb_handle_prepare_map(sdb_handle *handle, uint64_t size, uint64_t new_size) {
    (void)size;
    if (sdb_handle_size(handle) >= new_size || set_length(handle, new_size)) return 0;
    return sdb_last_error();
}

/* ---- Locks ---- */

bool sdb_mutexes_are_robust(void) { return true; }

static bool lock(HANDLE file, sdb_byte_range range, sdb_lock_kind kind) {
    OVERLAPPED place = at(range.start);
    DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (kind == SDB_SHARED ? 0 : LOCKFILE_EXCLUSIVE_LOCK);
    return LockFileEx(file, flags, 0, (DWORD)range.size, (DWORD)(range.size >> 32), &place);
}

static void unlock(HANDLE file, sdb_byte_range range) {
    OVERLAPPED place = at(range.start);
    UnlockFileEx(file, 0, (DWORD)range.size, (DWORD)(range.size >> 32), &place);
}

bool sdb_handle_lock(sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind) {
    return lock(handle->file, range, kind);
}

void sdb_handle_unlock(sdb_handle *handle, sdb_byte_range range) { unlock(handle->file, range); }

bool sdb_handle_is_blocked(const sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind) {
    if (range.size == 0) return false;
    if (!lock(handle->file, range, kind)) return true;
    unlock(handle->file, range);
    return false;
}

bool sdb_handle_adopt_lock(sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind) {
    (void)handle, (void)range, (void)kind;
    return true;
}

scn_status sdb_handle_try_gate(sdb_handle *handle, scn_error *error) {
    if (!handle->is_in_gate) handle->is_in_gate = lock(handle->file, SDB_GATE_LOCK, SDB_EXCLUSIVE);
    if (handle->is_in_gate) return SCN_OK;
    return GetLastError() == ERROR_LOCK_VIOLATION ? SCN_BUSY : fail(handle, "lock", error);
}

void sdb_handle_leave_gate(sdb_handle *handle) {
    unlock(handle->file, SDB_GATE_LOCK);
    handle->is_in_gate = false;
}
