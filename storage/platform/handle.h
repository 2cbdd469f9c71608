/* Open files with the locks and shared memory that let processes work on one database. */
#ifndef SDB_HANDLE_H
#define SDB_HANDLE_H

#include "storage/platform/platform.h"

#include <stdatomic.h>

/* Fills in the error for a system error number: "cannot ACTION PATH: cause". It leaves the number
 * in errno, so that a caller can put the failure in other words. */
scn_status sdb_system_fail(scn_error *error, int code, const char *action, const char *path);

typedef struct sdb_identity {
    uint64_t device;
    uint64_t inode;
} sdb_identity;

static inline bool sdb_identity_equal(sdb_identity a, sdb_identity b) {
    return a.device == b.device && a.inode == b.inode;
}

/* False if there is no such file. */
bool sdb_path_identity(const char *path, sdb_identity *out_identity);

/* A regular file. Neither a forked child nor a program that it runs keeps it open. */
typedef struct sdb_handle sdb_handle;

typedef enum sdb_access {
    SDB_ACCESS_READ,
    SDB_ACCESS_WRITE,
    SDB_ACCESS_WRITE_OR_CREATE,
    SDB_ACCESS_CREATE /* SCN_EXISTS if it is there */
} sdb_access;

scn_status sdb_handle_open(const char *path, sdb_access access, sdb_handle **out_handle,
                           scn_error *error);

/* Both accept NULL. The second also removes the file, if it is still where it was opened. */
void sdb_handle_close(sdb_handle *handle);
void sdb_handle_close_and_remove(sdb_handle *handle);

const char *sdb_handle_path(const sdb_handle *handle);
sdb_identity sdb_handle_identity(const sdb_handle *handle);
uint64_t sdb_handle_size(const sdb_handle *handle);
bool sdb_handle_has_other_names(const sdb_handle *handle);

/* True while `path` leads to this very file. */
bool sdb_handle_is_at(const sdb_handle *handle, const char *path);

/* Makes a library's own descriptor close on exec. False if it is not of the handle's file. */
bool sdb_handle_matches_descriptor(const sdb_handle *handle, intptr_t descriptor);

/* Reads fewer than `size` bytes only at the end of the file. */
scn_status sdb_handle_read(const sdb_handle *handle, uint64_t offset, void *out, size_t size,
                           size_t *out_size, scn_error *error);
scn_status sdb_handle_write(sdb_handle *handle, uint64_t offset, sdb_bytes bytes, scn_error *error);
scn_status sdb_handle_sync(sdb_handle *handle, scn_error *error);

/* Sends to the disk what anyone has written to the file, without waiting. It promises nothing, and
 * leaves failures for a sync to report. */
void sdb_handle_start_sync(const sdb_handle *handle);

/* A library may report a short write as EIO. This gives the cause instead, if it can be found. It
 * writes past the end of the file, so nobody else may be writing. */
int sdb_handle_write_failure_cause(sdb_handle *handle, int code);

/* Fills a new file with zeros, so that writing through a map cannot fail later. */
scn_status sdb_handle_allocate(sdb_handle *handle, uint64_t size, scn_error *error);

/* Both do what they can, and keep quiet about the rest. */
void sdb_handle_shorten(sdb_handle *handle, uint64_t size);
void sdb_handle_copy_permissions(sdb_handle *handle, const sdb_handle *model);

sdb_handle *sdb_draft_handle(const sdb_draft *draft);

/* Maps the start of the file for writing, until the handle closes. At most once. */
scn_status sdb_handle_map(sdb_handle *handle, size_t size, void **out_memory, scn_error *error);

/* ---- What a library's map of a file costs ---- */

/* True where a file becomes as long as its longest map. */
bool sdb_maps_extend_files(void);

/* True if a map may be far longer than its file at no cost to the host. */
bool sdb_maps_are_free(void);

/* Makes sure that a map of the file can grow from one size to the other. Gives a system code. */
int sdb_handle_prepare_map(sdb_handle *handle, uint64_t size, uint64_t new_size);

/* ---- What a library's own calls leave undone ---- */

/* True where fsync and O_DSYNC stop at the drive's cache. sdb_handle_sync goes further. */
bool sdb_syncs_stop_at_the_drive(void);

/* False where a mutex that processes share stays locked when its holder is killed. */
bool sdb_mutexes_are_robust(void);

/* ---- Locks on ranges of bytes. They belong to the handle rather than to a thread, and go when it
 * closes or its process dies.
 *
 * Some systems enforce them, so they lie past the end of the file. Some cannot widen, upgrade or
 * merge them, so a handle locks or asks about only bytes that it does not hold, and unlocks the
 * very range that it locked. Some ask by locking for a moment, so a refusal may be brief. ---- */

typedef struct sdb_byte_range {
    uint64_t start;
    uint64_t size;
} sdb_byte_range;

typedef enum sdb_lock_kind { SDB_SHARED, SDB_EXCLUSIVE } sdb_lock_kind;

/* Never waits: false if another handle is in the way. SDB_EXCLUSIVE needs write access. */
bool sdb_handle_lock(sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind);
void sdb_handle_unlock(sdb_handle *handle, sdb_byte_range range);

/* True if another handle is in the way of such a lock. It needs no write access. */
bool sdb_handle_is_blocked(const sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind);

/* Takes over a library's lock that belongs to the whole process, which would lose it on closing any
 * of its descriptors of the file. An exclusive lock is let go for a moment. Where no lock belongs
 * to a process, this does nothing. */
bool sdb_handle_adopt_lock(sdb_handle *handle, sdb_byte_range range, sdb_lock_kind kind);

/* A lock on any of these bytes means that the file is in use and must not be replaced. */
#define SDB_USE_LOCKS_END (UINT64_C(1) << 62)
#define SDB_USE_LOCKS ((sdb_byte_range){SDB_USE_LOCKS_END / 8, SDB_USE_LOCKS_END / 8 * 7})

/* The gate is held for a moment by whoever starts or stops using a file, or replaces it. It needs
 * no write access. SCN_BUSY if another still holds it at the deadline. */
scn_status sdb_handle_enter_gate(sdb_handle *handle, uint64_t deadline_ns, scn_error *error);
void sdb_handle_leave_gate(sdb_handle *handle);

/* Sleeps between two tries of a lock, for a time that differs between those who try. False, at
 * once, if the deadline has passed. */
bool sdb_back_off(uint64_t deadline_ns);

/* ---- Waking ---- */

/* A counter to sleep on, also in memory that processes share. */
typedef _Atomic uint32_t sdb_pulse;

/* Sleeps while the pulse is at `seen`, up to the deadline. It may also wake for no reason. */
void sdb_pulse_wait(sdb_pulse *pulse, uint32_t seen, uint64_t deadline_ns);
void sdb_pulse_send(sdb_pulse *pulse);

/* A descriptor for an event loop, readable while the flag is raised. On Windows it is an event's
 * handle. One thread at a time. */
typedef struct sdb_flag sdb_flag;
scn_status sdb_flag_create(sdb_flag **out_flag, scn_error *error);
void sdb_flag_destroy(sdb_flag *flag);
int sdb_flag_descriptor(const sdb_flag *flag);
void sdb_flag_set(sdb_flag *flag, bool raised);

#endif
