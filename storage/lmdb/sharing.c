#include "storage/lmdb/sharing.h"

/* LMDB's table is a header of two cache lines and one for each reader. It takes as many slots as
 * fit in the lock file, and leaves alone a remainder that is too small for another. */
enum { CACHE_LINE = 64, LMDB_TABLE_SIZE = (2 + SDB_READER_SLOTS) * CACHE_LINE };
enum { LOCK_FILE_SIZE = LMDB_TABLE_SIZE + sizeof(sdb_signals) };
_Static_assert(sizeof(sdb_signals) < CACHE_LINE, "LMDB would take the signals for a reader slot");
_Static_assert(LMDB_TABLE_SIZE % 4096 != 0, "LMDB unmaps only the pages that its table reaches");

static const char *path_of(const sdb_sharing *sharing) {
    return sdb_handle_path(sharing->database);
}

/* ---- Joining and leaving ---- */

scn_status sdb_sharing_open(sdb_sharing *sharing, const char *path, scn_error *error) {
    *sharing = (sdb_sharing){.signals = &sharing->guest_signals, .monitor = sdb_monitor_create()};
    if (!sharing->monitor) return sdb_no_memory(error);
    sharing->threads.monitor = sharing->monitor;
    scn_status status =
        sdb_handle_open(path, SDB_ACCESS_WRITE, &sharing->database, &sharing->why_guest);
    if (status == SCN_NO_MEMORY) return sdb_no_memory(error);
    if (status == SCN_OK) return SCN_OK;
    return sdb_handle_open(path, SDB_ACCESS_READ, &sharing->database, error);
}

/* A lock file that is there already is stale, or serves a database that this one has replaced. */
static scn_status create_lock_file(sdb_sharing *sharing, const char *path, scn_error *error) {
    scn_status status = sdb_handle_open(path, SDB_ACCESS_CREATE, &sharing->lock_file, error);
    if (status == SCN_EXISTS) {
        SDB_TRY(sdb_path_remove(path, error));
        status = sdb_handle_open(path, SDB_ACCESS_CREATE, &sharing->lock_file, error);
    }
    if (status != SCN_OK) return status;
    sdb_handle_copy_permissions(sharing->lock_file, sharing->database);
    /* On a full disk, LMDB's first write through its map would be a SIGBUS. */
    status = sdb_handle_allocate(sharing->lock_file, LOCK_FILE_SIZE, error);
    if (status == SCN_OK) return SCN_OK;
    sdb_handle_close(sharing->lock_file);
    sharing->lock_file = NULL;
    sdb_path_remove(path, NULL);
    return status;
}

static sdb_byte_range member_byte(const sdb_sharing *sharing) {
    uint64_t inode = sdb_handle_identity(sharing->lock_file).inode;
    return (sdb_byte_range){SDB_MEMBERS.start + inode % SDB_MEMBERS.size, 1};
}

static scn_status turn_away(const sdb_sharing *sharing, scn_error *error) {
    if (sdb_handle_has_other_names(sharing->database))
        return sdb_fail(error, SCN_BUSY,
                        "another process has %s open through a hard link; use the same name",
                        path_of(sharing));
    return sdb_fail(error, SCN_FILE_MOVED,
                    "%s was renamed, or its lock file deleted, while another process has it open; "
                    "it can be opened once that process closes it",
                    path_of(sharing));
}

static scn_status find_lock_file(sdb_sharing *sharing, const char *path, scn_error *error) {
    scn_status status = sdb_handle_open(path, SDB_ACCESS_WRITE, &sharing->lock_file, error);
    if (status == SCN_NO_FILE) return turn_away(sharing, error);
    if (status != SCN_OK) return status;
    if (sdb_handle_others_lock(sharing->database, member_byte(sharing)) &&
        sdb_handle_size(sharing->lock_file) == LOCK_FILE_SIZE)
        return SCN_OK;
    sdb_handle_close(sharing->lock_file);
    sharing->lock_file = NULL;
    return turn_away(sharing, error);
}

/* Leaves `why_guest` filled in, and succeeds, if it is only that the lock file cannot be had. */
static scn_status open_lock_file(sdb_sharing *sharing, scn_error *error) {
    char *path = sdb_path_with_suffix(path_of(sharing), "-lock");
    if (!path) return sdb_no_memory(error);
    scn_error failure;
    scn_status status = sdb_handle_others_lock(sharing->database, SDB_MEMBERS)
                            ? find_lock_file(sharing, path, &failure)
                            : create_lock_file(sharing, path, &failure);
    sdb_free(path);
    if (status == SCN_OK) return SCN_OK;
    if (status != SCN_IO && status != SCN_DISK_FULL)
        return sdb_fail(error, status, "%s", failure.message);
    sharing->why_guest = failure;
    return SCN_OK;
}

static scn_status cannot_lock(const sdb_sharing *sharing, scn_error *error) {
    return sdb_fail(error, SCN_BUSY, "another program keeps %s locked", path_of(sharing));
}

scn_status sdb_sharing_join(sdb_sharing *sharing, scn_error *error) {
    if (sharing->why_guest.status == SCN_OK) SDB_TRY(open_lock_file(sharing, error));
    bool is_guest = sdb_sharing_is_guest(sharing);
    if (!sdb_handle_lock(sharing->database, is_guest ? SDB_GUESTS : member_byte(sharing),
                         SDB_SHARED))
        return cannot_lock(sharing, error);
    if (is_guest) return SCN_OK;
    void *memory;
    SDB_TRY(sdb_handle_map(sharing->lock_file, LOCK_FILE_SIZE, &memory, error));
    sharing->signals = (void *)((char *)memory + LMDB_TABLE_SIZE);
    return SCN_OK;
}

/* LMDB locks byte 0 to say that the table is in use, and the byte at its process's id to say that
 * its readers are alive. The host would drop both by so much as copying the lock file. */
scn_status sdb_sharing_secure_lmdb_locks(sdb_sharing *sharing, scn_error *error) {
    if (sdb_sharing_is_guest(sharing)) return SCN_OK;
    if (sdb_handle_adopt_lock(sharing->lock_file, (sdb_byte_range){0, 1}, SDB_SHARED) &&
        sdb_handle_adopt_lock(sharing->lock_file, (sdb_byte_range){sdb_process_id(), 1},
                              SDB_EXCLUSIVE))
        return SCN_OK;
    return cannot_lock(sharing, error);
}

void sdb_sharing_leave(sdb_sharing *sharing) {
    if (sharing->lock_file && sdb_handle_enter_gate(sharing->database, NULL) == SCN_OK) {
        const char *path = sdb_handle_path(sharing->lock_file);
        if (!sdb_handle_others_lock(sharing->database, SDB_MEMBERS) &&
            sdb_handle_is_at(sharing->lock_file, path))
            sdb_path_remove(path, NULL);
    }
    sdb_handle_close(sharing->lock_file);
    sdb_handle_close(sharing->database);
    sdb_monitor_destroy(sharing->monitor);
}

/* ---- The writer lock: a queue of this process's threads, then a queue of processes ---- */

/* A process's ticket is the time at which it came. A waiter locks the byte at its ticket, and the
 * writer all bytes up to its own, which it can do only once everyone earlier has gone. */
static bool wait_behind_processes(sdb_sharing *sharing, sdb_writer_wait *wait) {
    sdb_pulse *writer_left = &sharing->signals->writer_left;
    uint64_t ticket = 0;
    for (bool queued = false;;) {
        uint32_t seen = *writer_left;
        if (!queued) ticket = sdb_monotonic_ns() % SDB_WRITER_QUEUE.size;
        if (sdb_handle_lock(sharing->database, (sdb_byte_range){SDB_WRITER_QUEUE.start, ticket + 1},
                            SDB_EXCLUSIVE))
            return true;
        uint64_t waking = sdb_writer_wait_next_waking(wait);
        if (!waking) return false;
        queued = queued || sdb_handle_lock(sharing->database,
                                           (sdb_byte_range){SDB_WRITER_QUEUE.start + ticket, 1},
                                           SDB_EXCLUSIVE);
        sdb_pulse_wait(writer_left, seen, waking);
    }
}

scn_status sdb_sharing_lock_writer(sdb_sharing *sharing, int32_t timeout_ms,
                                   const scn_progress *waiting, scn_error *error) {
    sdb_writer_wait wait = sdb_writer_wait_start(path_of(sharing), timeout_ms, waiting);
    SDB_TRY(sdb_thread_queue_enter(&sharing->threads, &wait, error));
    if (wait_behind_processes(sharing, &wait)) return SCN_OK;
    sdb_sharing_unlock_writer(sharing);
    return sdb_writer_wait_fail(&wait, "process", error);
}

void sdb_sharing_unlock_writer(sdb_sharing *sharing) {
    sdb_handle_lock(sharing->database, SDB_WRITER_QUEUE, SDB_UNLOCKED);
    sdb_pulse_send(&sharing->signals->writer_left);
    sdb_thread_queue_leave(&sharing->threads);
}

/* ---- Guests ---- */

scn_status sdb_sharing_begin_read(sdb_sharing *sharing, scn_error *error) {
    enum { PATIENCE_MS = 5000 };
    if (!sdb_sharing_is_guest(sharing)) return SCN_OK;
    uint64_t deadline = sdb_deadline_after(PATIENCE_MS);
    sdb_monitor_enter(sharing->monitor);
    bool locked;
    while (!(locked = sdb_handle_lock(sharing->database, SDB_QUEUE_FRONT, SDB_SHARED)) &&
           sdb_monotonic_ns() < deadline)
        sdb_monitor_wait(sharing->monitor, sdb_deadline_after(1));
    sharing->guest_readers += locked;
    sdb_monitor_leave(sharing->monitor);
    if (locked) return SCN_OK;
    return sdb_fail(error, SCN_BUSY,
                    "%s is being written, and reading it meanwhile needs its lock "
                    "file: %s",
                    path_of(sharing), sharing->why_guest.message);
}

void sdb_sharing_end_read(sdb_sharing *sharing) {
    if (!sdb_sharing_is_guest(sharing)) return;
    sdb_monitor_enter(sharing->monitor);
    if (--sharing->guest_readers == 0)
        sdb_handle_lock(sharing->database, SDB_QUEUE_FRONT, SDB_UNLOCKED);
    sdb_monitor_leave(sharing->monitor);
}
