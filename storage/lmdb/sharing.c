/* The side files, and joining and leaving those who use them. */
#include "storage/lmdb/sharing.h"

#include "storage/pages/pages.h"
#include "storage/pages/unsynced.h"

#include <inttypes.h>
#include <string.h>

/* ---- Side files ---- */

typedef struct side_file {
    const char *suffix;
    sdb_bytes magic;
    uint64_t size;
} side_file;

static const char SIGNALS_MAGIC[16] = "scenedb signals";

/* LMDB fills the lock file with as many reader slots as fit. */
static const side_file LOCK_FILE = {"-lock", {"\xDE\xC0\xEF\xBE", 4}, 132 << 10};
static const side_file SIGNAL_FILE = {
    "-shm", {SIGNALS_MAGIC, sizeof SIGNALS_MAGIC}, sizeof(sdb_signals)};

/* A crash or a power cut can leave a side file empty or blank. */
static scn_status require_ours(const sdb_sharing *sharing, const side_file *kind,
                               const sdb_handle *file, scn_error *error) {
    static const char blank[512];
    char start[sizeof blank] = {0};
    SDB_TRY(sdb_handle_read(file, 0, start, sizeof start, &(size_t){0}, error));
    if (memcmp(start, kind->magic.data, kind->magic.size) == 0) return SCN_OK;
    if (memcmp(start, blank, sizeof blank) == 0 && sdb_handle_size(file) <= kind->size)
        return SCN_OK;
    return sdb_fail(error, SCN_EXISTS,
                    "cannot open %s: it needs the name %s for a lock file, and another kind of "
                    "file is there; rename one of them",
                    sharing->path, sdb_handle_path(file));
}

/* A side file that is there already is stale, or serves a database that this one has replaced.
 * SCN_DONE if its user is replacing the database just now. */
static scn_status remove_leftover(const sdb_sharing *sharing, const side_file *kind,
                                  const char *path, scn_error *error) {
    sdb_handle *file;
    SDB_TRY(sdb_handle_open(path, SDB_ACCESS_READ, &file, error));
    scn_status status = require_ours(sharing, kind, file, error);
    if (status == SCN_OK && sdb_handle_is_blocked(file, SDB_REPLACING, SDB_SHARED))
        status = SCN_DONE;
    sdb_handle_close(file);
    return status == SCN_OK ? sdb_path_remove(path, error) : status;
}

static scn_status open_side_file(const sdb_sharing *sharing, const side_file *kind,
                                 sdb_access access, sdb_handle **out_file, scn_error *error) {
    char *path = sdb_path_with_suffix(sharing->path, kind->suffix);
    if (!path) return sdb_no_memory(error);
    scn_status status = sdb_handle_open(path, access, out_file, error);
    if (status == SCN_EXISTS) {
        status = remove_leftover(sharing, kind, path, error);
        if (status == SCN_OK || status == SCN_NO_FILE)
            status = sdb_handle_open(path, access, out_file, error);
    }
    sdb_free(path);
    if (status == SCN_OK) sdb_handle_lock(*out_file, SDB_SIDE_FILE_IN_USE, SDB_SHARED);
    return status;
}

static scn_status create_side_file(const sdb_sharing *sharing, const side_file *kind,
                                   sdb_handle **out_file, scn_error *error) {
    SDB_TRY(open_side_file(sharing, kind, SDB_ACCESS_CREATE, out_file, error));
    sdb_handle_copy_permissions(*out_file, sharing->database);
    return SCN_OK;
}

static void close_side_file(const sdb_sharing *sharing, const side_file *kind, sdb_handle **file,
                            bool remove) {
    if (*file && remove && require_ours(sharing, kind, *file, NULL) == SCN_OK)
        sdb_handle_close_and_remove(*file);
    else
        sdb_handle_close(*file);
    *file = NULL;
}

static void close_side_files(sdb_sharing *sharing, bool remove) {
    sharing->signals = &sharing->guest_signals;
    close_side_file(sharing, &LOCK_FILE, &sharing->lock_file, remove);
    close_side_file(sharing, &SIGNAL_FILE, &sharing->signal_file, remove);
}

static scn_status map_signals(sdb_sharing *sharing, scn_error *error) {
    void *memory;
    SDB_TRY(sdb_handle_map(sharing->signal_file, sizeof(sdb_signals), &memory, error));
    sharing->signals = memory;
    return SCN_OK;
}

/* ---- Joining ---- */

static sdb_byte_range member_byte(const sdb_sharing *sharing) {
    uint64_t inode = sdb_handle_identity(sharing->signal_file).inode;
    return (sdb_byte_range){SDB_MEMBERS.start + inode % SDB_MEMBERS.size, 1};
}

/* On a full disk, the first write through a map would be a SIGBUS. LMDB writes its magic last, so a
 * kill just before that would leave a file that passes for someone else's. */
static scn_status prepare_lock_file(sdb_sharing *sharing, scn_error *error) {
    SDB_TRY(sdb_handle_allocate(sharing->lock_file, LOCK_FILE.size, error));
    SDB_TRY(sdb_handle_write(sharing->lock_file, 0, LOCK_FILE.magic, error));
    sharing->signals->lock_file = sdb_handle_identity(sharing->lock_file);
    return SCN_OK;
}

static scn_status create_side_files(sdb_sharing *sharing, scn_error *error) {
    SDB_TRY(create_side_file(sharing, &SIGNAL_FILE, &sharing->signal_file, error));
    SDB_TRY(create_side_file(sharing, &LOCK_FILE, &sharing->lock_file, error));
    SDB_TRY(sdb_handle_allocate(sharing->signal_file, SIGNAL_FILE.size, error));
    SDB_TRY(map_signals(sharing, error));
    memcpy(sharing->signals->magic, SIGNALS_MAGIC, sizeof SIGNALS_MAGIC);
    sharing->signals->session = sdb_random();
    return prepare_lock_file(sharing, error);
}

/* SCN_DONE if the last member has died since it was seen. */
static scn_status turn_away(const sdb_sharing *sharing, scn_error *error) {
    if (!sdb_handle_is_blocked(sharing->database, SDB_MEMBERS, SDB_EXCLUSIVE)) return SCN_DONE;
    if (sdb_handle_has_other_names(sharing->database))
        return sdb_fail(error, SCN_BUSY,
                        "another process has %s open through a hard link; use the same name",
                        sharing->path);
    return sdb_fail(error, SCN_FILE_MOVED,
                    "another process has %s open with other lock files: it runs another release "
                    "of scenedb, or the file was renamed or a lock file deleted; it can be opened "
                    "once that process closes it",
                    sharing->path);
}

/* LMDB marks a live reader by locking the byte at its process's id. */
static scn_status require_own_process_id(const sdb_sharing *sharing, scn_error *error) {
    uint64_t id = sdb_process_id();
    if (!sdb_handle_is_blocked(sharing->lock_file, (sdb_byte_range){id, 1}, SDB_SHARED))
        return SCN_OK;
    return sdb_fail(error, SCN_BUSY,
                    "%s is open in another process that also has the id %" PRIu64
                    ", as in another container; give the two one namespace of process ids",
                    sharing->path, id);
}

static scn_status find_side_files(sdb_sharing *sharing, scn_error *error) {
    scn_status status =
        open_side_file(sharing, &SIGNAL_FILE, SDB_ACCESS_WRITE, &sharing->signal_file, error);
    if (status == SCN_OK && sdb_handle_is_blocked(sharing->signal_file, SDB_REPLACING, SDB_SHARED))
        return SCN_DONE;
    if (status == SCN_OK)
        status = open_side_file(sharing, &LOCK_FILE, SDB_ACCESS_WRITE, &sharing->lock_file, error);
    if (status != SCN_OK) return status == SCN_NO_FILE ? turn_away(sharing, error) : status;
    if (!sdb_handle_is_blocked(sharing->database, member_byte(sharing), SDB_EXCLUSIVE) ||
        sdb_handle_size(sharing->signal_file) != sizeof(sdb_signals))
        return turn_away(sharing, error);
    SDB_TRY(map_signals(sharing, error));
    if (!sdb_identity_equal(sharing->signals->lock_file, sdb_handle_identity(sharing->lock_file)))
        return turn_away(sharing, error);
    return require_own_process_id(sharing, error);
}

/* Leaves `why_guest` filled in, and succeeds, if it is only that they cannot be written. */
static scn_status open_side_files(sdb_sharing *sharing, scn_error *error) {
    scn_error failure;
    sharing->is_first = !sdb_handle_is_blocked(sharing->database, SDB_MEMBERS, SDB_EXCLUSIVE);
    scn_status status = sharing->is_first ? create_side_files(sharing, &failure)
                                          : find_side_files(sharing, &failure);
    if (status == SCN_OK) {
        sharing->session = sharing->signals->session;
        return SCN_OK;
    }
    bool has_both = sharing->signal_file && sharing->lock_file;
    close_side_files(sharing, sharing->is_first);
    if (status == SCN_DONE) return status;
    if (status != SCN_DISK_FULL && (status != SCN_IO || has_both))
        return sdb_fail(error, status, "%s", failure.message);
    sharing->why_guest = failure;
    return SCN_OK;
}

scn_status sdb_sharing_start(sdb_sharing *sharing, const char *path, scn_error *error) {
    *sharing = (sdb_sharing){.path = sdb_strdup(path),
                             .signals = &sharing->guest_signals,
                             .monitor = sdb_monitor_create()};
    sharing->threads.monitor = sharing->monitor;
    return sharing->path && sharing->monitor ? SCN_OK : sdb_no_memory(error);
}

scn_status sdb_sharing_enter(sdb_sharing *sharing, uint64_t deadline_ns, scn_error *error) {
    bool may_be_guest = !sharing->signal_file;
    scn_status status = sdb_handle_open(sharing->path, SDB_ACCESS_WRITE, &sharing->database,
                                        may_be_guest ? &sharing->why_guest : error);
    if (status == SCN_NO_MEMORY) return sdb_no_memory(error);
    if (status != SCN_OK && may_be_guest)
        status = sdb_handle_open(sharing->path, SDB_ACCESS_READ, &sharing->database, error);
    return status == SCN_OK ? sdb_handle_enter_gate(sharing->database, deadline_ns, error) : status;
}

scn_status sdb_sharing_join(sdb_sharing *sharing, scn_error *error) {
    if (sharing->signal_file) {
        sharing->is_first = true;
        SDB_TRY(create_side_file(sharing, &LOCK_FILE, &sharing->lock_file, error));
        SDB_TRY(prepare_lock_file(sharing, error));
    } else if (sharing->why_guest.status == SCN_OK) {
        SDB_TRY(open_side_files(sharing, error));
    }
    bool is_guest = sdb_sharing_is_guest(sharing);
    sdb_byte_range byte = is_guest ? SDB_GUESTS : member_byte(sharing);
    uint64_t deadline = sdb_brief_lock_deadline(SCN_NO_WAIT);
    while (!sdb_handle_lock(sharing->database, byte, SDB_SHARED)) {
        if (!sdb_back_off(deadline))
            return sdb_fail(error, SCN_BUSY, "another program keeps %s locked", sharing->path);
    }
    sharing->is_member = !is_guest;
    return SCN_OK;
}

bool sdb_sharing_is_in_place(const sdb_sharing *sharing) {
    return sdb_handle_is_at(sharing->database, sharing->path) &&
           (!sharing->lock_file ||
            sdb_handle_is_at(sharing->lock_file, sdb_handle_path(sharing->lock_file)));
}

/* ---- Leaving ---- */

/* Past a gate that is stuck, the side files stay, which does no harm. */
static bool leave_as_the_last(sdb_sharing *sharing) {
    if (!sharing->database) return true;
    if (!sharing->is_member) return sharing->is_first;
    if (sdb_handle_enter_gate(sharing->database, sdb_brief_lock_deadline(SCN_NO_WAIT), NULL) !=
        SCN_OK)
        return false;
    sdb_handle_unlock(sharing->database, member_byte(sharing));
    return !sdb_handle_is_blocked(sharing->database, SDB_MEMBERS, SDB_EXCLUSIVE);
}

/* A header is believed only if members wrote it. */
static void trim_database(const sdb_sharing *sharing) {
    const sdb_lineage *lineage = &sharing->signals->lineage;
    sdb_reader reader = sdb_reader_of(sharing->database);
    sdb_pages pages;
    if (sharing->signals->session != sharing->session) return;
    if (lineage->begun == lineage->first) {
        sdb_handle_shorten(sharing->database, lineage->first_size);
    } else if (sdb_pages_open(&reader, &pages, NULL) == SCN_OK) {
        sdb_handle_shorten(sharing->database, (pages.meta.last_page + 1) * pages.page_size);
    }
}

void sdb_sharing_end(sdb_sharing *sharing) {
    bool is_last = leave_as_the_last(sharing);
    if (is_last && sharing->is_member) {
        if (sdb_maps_extend_files()) trim_database(sharing);
        sdb_unsynced_set(sharing->database, false, NULL);
    }
    close_side_files(sharing, is_last);
    sdb_handle_close(sharing->database);
    sdb_monitor_destroy(sharing->monitor);
    sdb_free(sharing->path);
}

/* ---- Replacing ---- */

/* All members lock one byte, so this one steps aside to see the rest. The gate hides that. */
static scn_status require_alone_in_gate(sdb_sharing *sharing, scn_error *error) {
    sdb_handle *database = sharing->database;
    sdb_handle_unlock(database, member_byte(sharing));
    bool is_shared = sdb_handle_is_blocked(database, SDB_MEMBERS, SDB_EXCLUSIVE) ||
                     sdb_handle_is_blocked(database, SDB_GUESTS, SDB_EXCLUSIVE);
    uint64_t deadline = sdb_brief_lock_deadline(SCN_NO_WAIT);
    while (!sdb_handle_lock(database, member_byte(sharing), SDB_SHARED) && sdb_back_off(deadline))
        continue;
    if (is_shared)
        return sdb_fail(error, SCN_BUSY, "%s is busy: another process has it open", sharing->path);
    if (sdb_handle_has_other_names(database))
        return sdb_fail(error, SCN_BUSY, "%s has a hard link, which would keep the old file",
                        sharing->path);
    return SCN_OK;
}

static scn_status check_alone(sdb_sharing *sharing, bool then_replace, scn_error *error) {
    SDB_TRY(sdb_handle_enter_gate(sharing->database, sdb_brief_lock_deadline(SCN_NO_WAIT), error));
    scn_status status = require_alone_in_gate(sharing, error);
    if (status == SCN_OK && then_replace &&
        !sdb_handle_lock(sharing->signal_file, SDB_REPLACING, SDB_EXCLUSIVE))
        status = sdb_fail(error, SCN_BUSY, "another program keeps %s locked", sharing->path);
    sdb_handle_leave_gate(sharing->database);
    return status;
}

scn_status sdb_sharing_require_alone(sdb_sharing *sharing, scn_error *error) {
    return check_alone(sharing, false, error);
}

scn_status sdb_sharing_begin_replacing(sdb_sharing *sharing, scn_error *error) {
    return check_alone(sharing, true, error);
}

void sdb_sharing_close_database(sdb_sharing *sharing) {
    sdb_handle_close(sharing->database);
    sharing->database = NULL;
    sharing->is_member = false;
    close_side_file(sharing, &LOCK_FILE, &sharing->lock_file, true);
}

void sdb_sharing_end_replacing(sdb_sharing *sharing) {
    sdb_handle_unlock(sharing->signal_file, SDB_REPLACING);
}
