#include "storage/lmdb/environment.h"

#include <errno.h>

#if MDB_VERSION_MAJOR != 0 || MDB_VERSION_MINOR != 9
#error "scenedb's files are those of LMDB 0.9"
#endif

static sdb_environment *environments; /* under the process lock; a child keeps its parent's too */

/* ---- LMDB ---- */

scn_status sdb_lmdb_fail(int code, const char *path, scn_error *error) {
    switch (code) {
    case MDB_MAP_FULL:
        return sdb_fail(error, SCN_FILE_FULL, "%s has reached its size limit (max_file_size)",
                        path);
    case MDB_MAP_RESIZED:
        return sdb_fail(error, SCN_FILE_FULL,
                        "%s has grown past the size limit (max_file_size) that it was opened with; "
                        "close it and open it again",
                        path);
    case MDB_READERS_FULL:
        return sdb_fail(error, SCN_LIMIT, "%s has its limit of %d transactions open", path,
                        SDB_READER_SLOTS);
    case MDB_TXN_FULL: return sdb_fail(error, SCN_LIMIT, "the transaction is too large for LMDB");
    case MDB_VERSION_MISMATCH:
        return sdb_fail(error, SCN_IO,
                        "cannot use %s: every program that opens it needs LMDB 0.9, and this one "
                        "has %s",
                        path, mdb_version(NULL, NULL, NULL));
    case MDB_PANIC:
        return sdb_fail(error, SCN_IO, "a commit to %s failed midway; close it and open it again",
                        path);
    case MDB_CORRUPTED:
    case MDB_PAGE_NOTFOUND:
    case MDB_CURSOR_FULL:
    case MDB_PAGE_FULL:
    case MDB_INVALID:
        return sdb_fail(error, SCN_DAMAGED, "%s is damaged: %s", path, mdb_strerror(code));
    default:
        if (code > 0) return sdb_system_fail(error, code, "use", path);
        return sdb_fail(error, SCN_IO, "cannot use %s: %s", path, mdb_strerror(code));
    }
}

int sdb_lmdb_open(const char *path, unsigned flags, uint64_t map_size, MDB_env **out_lmdb) {
    int major, minor;
    mdb_version(&major, &minor, NULL);
    *out_lmdb = NULL;
    if (major != MDB_VERSION_MAJOR || minor != MDB_VERSION_MINOR) return MDB_VERSION_MISMATCH;
    MDB_env *lmdb;
    int code = mdb_env_create(&lmdb);
    if (code) return code;
    code = mdb_env_set_mapsize(lmdb, map_size);
    if (!code) code = mdb_env_set_maxreaders(lmdb, SDB_READER_SLOTS);
    if (!code) code = mdb_env_open(lmdb, path, flags | MDB_NOSUBDIR | MDB_NOTLS, 0666);
    if (code)
        mdb_env_close(lmdb);
    else
        *out_lmdb = lmdb;
    return code;
}

int sdb_lmdb_put(MDB_cursor *cursor, sdb_record record, unsigned flags) {
    uint64_t checksum = sdb_record_checksum(record.key, record.payload);
    sdb_stored_key stored = sdb_key_encode(record.key);
    MDB_val key = {sizeof stored, &stored}, value = {sizeof checksum + record.payload.size, NULL};
    int code = mdb_cursor_put(cursor, &key, &value, flags | MDB_RESERVE);
    if (code) return code;
    memcpy(value.mv_data, &checksum, sizeof checksum);
    memcpy((char *)value.mv_data + sizeof checksum, record.payload.data, record.payload.size);
    return 0;
}

/* The order of memcmp, in two steps. */
static int compare_keys(const MDB_val *a, const MDB_val *b) {
    return sdb_key_compare(sdb_key_decode(a->mv_data), sdb_key_decode(b->mv_data));
}

int sdb_lmdb_open_records(MDB_txn *txn, MDB_dbi *out_records) {
    int code = mdb_dbi_open(txn, NULL, 0, out_records);
    return code ? code : mdb_set_compare(txn, *out_records, compare_keys);
}

static scn_status was_replaced(const char *path, scn_error *error) {
    return sdb_fail(error, SCN_FILE_MOVED, "%s or its lock file was replaced or deleted", path);
}

scn_status sdb_lmdb_require_same_file(MDB_env *lmdb, const sdb_handle *handle, scn_error *error) {
    mdb_filehandle_t descriptor;
    if (mdb_env_get_fd(lmdb, &descriptor) == 0 && sdb_handle_matches_descriptor(handle, descriptor))
        return SCN_OK;
    return was_replaced(sdb_handle_path(handle), error);
}

int sdb_environment_snapshot(const sdb_environment *environment, MDB_txn **out_txn) {
    int code = mdb_txn_begin(environment->lmdb, NULL, MDB_RDONLY, out_txn);
    if (code == MDB_READERS_FULL && mdb_reader_check(environment->lmdb, NULL) == 0)
        code = mdb_txn_begin(environment->lmdb, NULL, MDB_RDONLY, out_txn);
    return code;
}

static int open_records(sdb_environment *environment) {
    MDB_txn *txn;
    int code = sdb_environment_snapshot(environment, &txn);
    if (code) return code;
    code = sdb_lmdb_open_records(txn, &environment->records);
    mdb_txn_abort(txn);
    return code;
}

/* The map is never resized, so it leaves room for what others may write, whatever the caller's own
 * limit. Where address space is short it settles for less. */
static scn_status map_file(sdb_environment *environment, uint64_t needed, uint64_t max_size,
                           scn_error *error) {
    const uint64_t default_size = UINT64_C(32) << 30, least_room = 16 << 20;
    const sdb_sharing *sharing = &environment->sharing;
    const char *path = sdb_handle_path(sharing->database);
    unsigned flags = sdb_sharing_is_guest(sharing) ? MDB_RDONLY | MDB_NOLOCK : 0;
    uint64_t size = max_size > default_size ? max_size : default_size;
    if (size < 2 * needed) size = 2 * needed;
    int code = sdb_lmdb_open(path, flags, size, &environment->lmdb);
    while ((code == ENOMEM || code == EINVAL) && (size /= 2) >= needed + least_room)
        code = sdb_lmdb_open(path, flags, size, &environment->lmdb);
    if (code) return sdb_lmdb_fail(code, path, error);
    environment->map_size = size;
    SDB_TRY(sdb_lmdb_require_same_file(environment->lmdb, sharing->database, error));
    code = open_records(environment);
    return code ? sdb_lmdb_fail(code, path, error) : SCN_OK;
}

/* LMDB's only limit on a file is the size of its map. So an opening with a lower limit writes
 * through a smaller map of its own, as another process might. That is safe because it takes no
 * snapshots there, and because the locks that closing it would drop have been taken over. */
scn_status sdb_environment_map_limited(const sdb_environment *environment, uint64_t max_size,
                                       MDB_env **out_lmdb, scn_error *error) {
    const sdb_sharing *sharing = &environment->sharing;
    const char *path = sdb_handle_path(sharing->database);
    if (!sdb_handle_is_at(sharing->database, path) ||
        !sdb_handle_is_at(sharing->lock_file, sdb_handle_path(sharing->lock_file)))
        return was_replaced(path, error);
    int code = sdb_lmdb_open(path, 0, max_size, out_lmdb);
    if (code) return sdb_lmdb_fail(code, path, error);
    scn_status status = sdb_lmdb_require_same_file(*out_lmdb, sharing->database, error);
    if (status == SCN_OK) return SCN_OK;
    mdb_env_close(*out_lmdb);
    *out_lmdb = NULL;
    return status;
}

/* ---- One environment for each file ---- */

static sdb_environment *find(sdb_identity identity) {
    sdb_environment *found = environments;
    while (found &&
           (found->process != sdb_process_generation() || sdb_sharing_is_guest(&found->sharing) ||
            !sdb_identity_equal(sdb_handle_identity(found->sharing.database), identity)))
        found = found->next;
    return found;
}

static void destroy(sdb_environment *environment) {
    if (!environment) return;
    sdb_notifier_stop(&environment->notifier);
    if (environment->lmdb) mdb_env_close(environment->lmdb);
    sdb_sharing_leave(&environment->sharing);
    sdb_free(environment);
}

/* A guest shares no memory with writers. */
static uint64_t poll_commits(void *environment) {
    MDB_envinfo info = {0};
    mdb_env_info(((sdb_environment *)environment)->lmdb, &info);
    return info.me_last_txnid;
}

/* Our own code reads the header first: LMDB would make a database of an empty file. */
static scn_status start_in_gate(sdb_environment *environment, uint64_t max_size, scn_error *error) {
    sdb_pages pages;
    sdb_sharing *sharing = &environment->sharing;
    sdb_reader reader = sdb_reader_of(sharing->database);
    SDB_TRY(sdb_pages_open(&reader, &pages, error));
    SDB_TRY(sdb_sharing_join(sharing, error));
    environment->notifier =
        (sdb_notifier){&sharing->signals->commits, sharing->monitor,
                       sdb_sharing_is_guest(sharing) ? poll_commits : NULL, environment};
    SDB_TRY(map_file(environment, (pages.meta.last_page + 1) * pages.page_size, max_size, error));
    return sdb_sharing_secure_lmdb_locks(&environment->sharing, error);
}

/* SCN_DONE if a save took the file's place just then. */
static scn_status start(sdb_environment *environment, const char *path, uint64_t max_size,
                        scn_error *error) {
    SDB_TRY(sdb_sharing_open(&environment->sharing, path, error));
    sdb_handle *database = environment->sharing.database;
    SDB_TRY(sdb_handle_enter_gate(database, error));
    bool is_settled = sdb_handle_is_at(database, path) && !find(sdb_handle_identity(database));
    scn_status status = is_settled ? start_in_gate(environment, max_size, error) : SCN_DONE;
    sdb_handle_leave_gate(database);
    return status;
}

static scn_status find_or_start(const char *path, uint64_t max_size,
                                sdb_environment **out_environment, scn_error *error) {
    sdb_identity identity;
    if (environments && sdb_path_identity(path, &identity) && (*out_environment = find(identity)))
        return SCN_OK;
    sdb_environment *environment = sdb_calloc(1, sizeof *environment);
    if (!environment) return sdb_no_memory(error);
    scn_status status = start(environment, path, max_size, error);
    if (status != SCN_OK) {
        destroy(environment);
        return status;
    }
    environment->process = sdb_process_generation();
    environment->next = environments;
    *out_environment = environments = environment;
    return SCN_OK;
}

scn_status sdb_environment_acquire(const char *path, uint64_t max_size,
                                   sdb_environment **out_environment, scn_error *error) {
    enum { ATTEMPTS = 100 };
    sdb_process_lock();
    scn_status status = SCN_DONE;
    for (int attempt = 0; attempt < ATTEMPTS && status == SCN_DONE; attempt++)
        status = find_or_start(path, max_size, out_environment, error);
    if (status == SCN_OK) (*out_environment)->openings++;
    sdb_process_unlock();
    return status == SCN_DONE ? was_replaced(path, error) : status;
}

void sdb_environment_release(sdb_environment *environment) {
    sdb_process_lock();
    if (--environment->openings == 0) {
        sdb_environment **link = &environments;
        while (*link != environment) link = &(*link)->next;
        *link = environment->next;
        destroy(environment);
    }
    sdb_process_unlock();
}
