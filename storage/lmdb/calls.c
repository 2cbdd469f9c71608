#include "storage/lmdb/calls.h"

#if MDB_VERSION_MAJOR != 0 || MDB_VERSION_MINOR != 9
#error "scenedb's files are those of LMDB 0.9"
#endif

scn_status sdb_lmdb_fail(int code, const char *path, scn_error *error) {
    switch (code) {
    case MDB_MAP_FULL:
    case MDB_MAP_RESIZED:
        return sdb_fail(error, SCN_FILE_FULL, "%s has reached its size limit (max_file_size)",
                        path);
    case MDB_READERS_FULL:
        return sdb_fail(error, SCN_LIMIT, "%s has too many transactions open", path);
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

scn_status sdb_lmdb_write_fail(int code, sdb_handle *file, const char *path, scn_error *error) {
    if (code < 0) return sdb_lmdb_fail(code, path, error);
    return sdb_system_fail(error, sdb_handle_write_failure_cause(file, code), "write", path);
}

static int open_by_name(const char *path, unsigned flags, uint64_t map_size, MDB_env **lmdb) {
    int major, minor;
    mdb_version(&major, &minor, NULL);
    if (major != MDB_VERSION_MAJOR || minor != MDB_VERSION_MINOR) return MDB_VERSION_MISMATCH;
    int code = mdb_env_create(lmdb);
    if (!code) code = mdb_env_set_mapsize(*lmdb, map_size);
    if (!code) code = mdb_env_set_maxreaders(*lmdb, SDB_READER_SLOTS);
    return code ? code : mdb_env_open(*lmdb, path, flags | MDB_NOSUBDIR | MDB_NOTLS, 0666);
}

scn_status sdb_lmdb_open(const sdb_handle *file, unsigned flags, uint64_t map_size,
                         MDB_env **out_lmdb, scn_error *error) {
    const char *path = sdb_handle_path(file);
    mdb_filehandle_t descriptor;
    *out_lmdb = NULL;
    char *system_path;
    SDB_TRY(sdb_path_for_system(path, &system_path, error));
    int code = open_by_name(system_path, flags, map_size, out_lmdb);
    sdb_free(system_path);
    if (!code) code = mdb_env_get_fd(*out_lmdb, &descriptor);
    if (!code && sdb_handle_matches_descriptor(file, (intptr_t)descriptor)) return SCN_OK;
    if (*out_lmdb) mdb_env_close(*out_lmdb);
    *out_lmdb = NULL;
    if (code) return sdb_lmdb_fail(code, path, error);
    return sdb_fail(error, SCN_FILE_MOVED, "%s was replaced or deleted", path);
}

int sdb_lmdb_put(MDB_cursor *cursor, sdb_record record) {
    uint64_t checksum = sdb_record_checksum(record.key, record.payload);
    sdb_stored_key stored = sdb_key_encode(record.key);
    MDB_val key = {sizeof stored, &stored}, value = {sizeof checksum + record.payload.size, NULL};
    int code = mdb_cursor_put(cursor, &key, &value, MDB_RESERVE);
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

MDB_envinfo sdb_lmdb_newest(MDB_env *lmdb) {
    MDB_envinfo info = {0};
    mdb_env_info(lmdb, &info);
    return info;
}

uint64_t sdb_lmdb_used_size(MDB_env *lmdb) {
    MDB_stat stat = {0};
    mdb_env_stat(lmdb, &stat);
    return (sdb_lmdb_newest(lmdb).me_last_pgno + 1) * stat.ms_psize;
}
