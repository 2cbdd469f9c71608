#include "query/sql/guard.h"

#include "db/saves/sources.h"
#include "query/sql/tables.h"
#include "storage/support/text.h"

#include <string.h>

static const char GUARD_SUFFIX[] = "-guard";

static scn_status remove_beside(const char *path, const char *suffix, scn_error *error) {
    char *beside = sdb_path_with_suffix(path, suffix);
    if (!beside) return sdb_no_memory(error);
    scn_status status = sdb_path_remove(beside, error);
    sdb_free(beside);
    return status;
}

scn_status sdb_sqlite_logs_remove(const char *path, scn_error *error) {
    SDB_TRY(remove_beside(path, "-wal", error));
    SDB_TRY(remove_beside(path, "-shm", error));
    return remove_beside(path, "-journal", error);
}

scn_status sdb_sqlite_file_remove(const char *path, scn_error *error) {
    SDB_TRY(sdb_path_remove(path, error));
    return sdb_sqlite_logs_remove(path, error);
}

/* Covers the rest of the seal too, so that a damaged guard is not believed either. */
static scn_status stamp_of(const char *mirror, sdb_seal seal, uint64_t *out_stamp,
                           scn_error *error) {
    char *log = sdb_path_with_suffix(mirror, "-wal");
    if (!log) return sdb_no_memory(error);
    const uint64_t facts[] = {SDB_MIRROR_LAYOUT, sdb_path_stamp(mirror), sdb_path_stamp(log),
                              seal.revision, seal.token};
    sdb_free(log);
    *out_stamp = sdb_hash(facts, sizeof facts);
    return SCN_OK;
}

static scn_status open_guard(sdb_guard *guard, const char *path, int32_t timeout_ms,
                             scn_error *error) {
    size_t size;
    uint64_t stamp;
    SDB_TRY(sdb_lock_file_take(path, timeout_ms, &guard->lock, error));
    SDB_TRY(sdb_handle_open(path, SDB_ACCESS_WRITE_OR_CREATE, &guard->file, error));
    SDB_TRY(sdb_handle_read(guard->file, 0, &guard->seal, sizeof guard->seal, &size, error));
    SDB_TRY(stamp_of(guard->mirror, guard->seal, &stamp, error));
    guard->intact = size == sizeof guard->seal && stamp == guard->seal.stamp;
    return SCN_OK;
}

scn_status sdb_guard_take(const char *mirror, int32_t timeout_ms, sdb_guard *out_guard,
                          scn_error *error) {
    *out_guard = (sdb_guard){mirror};
    char *path = sdb_path_with_suffix(mirror, GUARD_SUFFIX);
    if (!path) return sdb_no_memory(error);
    scn_status status = open_guard(out_guard, path, timeout_ms, error);
    sdb_free(path);
    if (status != SCN_OK) sdb_guard_release(out_guard);
    return status;
}

void sdb_guard_release(sdb_guard *guard) {
    sdb_handle_close(guard->file);
    sdb_lock_file_release(guard->lock);
    *guard = (sdb_guard){0};
}

static scn_status write_guard(sdb_guard *guard, const char *source, scn_error *error) {
    sdb_bytes seal = {&guard->seal, sizeof guard->seal};
    SDB_TRY(
        sdb_handle_write(guard->file, seal.size, (sdb_bytes){source, strlen(source) + 1}, error));
    return sdb_handle_write(guard->file, 0, seal, error);
}

scn_status sdb_guard_seal(sdb_guard *guard, const char *source, uint64_t revision, uint64_t token,
                          scn_error *error) {
    guard->seal = (sdb_seal){0, revision, token};
    SDB_TRY(stamp_of(guard->mirror, guard->seal, &guard->seal.stamp, error));
    guard->intact = true;
    return write_guard(guard, source, error);
}

void sdb_guard_break_seal(const char *mirror) {
    char *path = sdb_path_with_suffix(mirror, GUARD_SUFFIX);
    sdb_handle *file = NULL;
    if (path && sdb_handle_open(path, SDB_ACCESS_WRITE, &file, NULL) == SCN_OK)
        sdb_handle_write(file, 0, (sdb_bytes){&(sdb_seal){0}, sizeof(sdb_seal)}, NULL);
    sdb_handle_close(file);
    sdb_free(path);
}

/* If the file cannot be read, writing it says whether it can be replaced. */
scn_status sdb_spare_save(const char *path, scn_error *error) {
    sdb_reader *reader;
    bool is_save = false;
    scn_status status = sdb_reader_open(path, &reader, NULL);
    if (status == SCN_OK) status = sdb_source_is_save(reader, &is_save, NULL);
    sdb_reader_close(reader);
    if (status == SCN_NO_MEMORY) return sdb_no_memory(error);
    if (!is_save) return SCN_OK;
    return sdb_fail(error, SCN_EXISTS, "%s is a scene database, so a mirror does not replace it",
                    path);
}

/* A file that is not SQLite's at all is a damaged mirror only if there has been a mirror here. */
static scn_status require_ours(const sdb_guard *guard, scn_error *error) {
    enum { APPLICATION_ID_AT = 68 };
    static const char magic[] = "SQLite format 3";
    if (!sdb_path_exists(guard->mirror)) return SCN_OK;
    sdb_reader *reader;
    uint8_t header[APPLICATION_ID_AT + 4] = {0};
    size_t size = 0;
    SDB_TRY(sdb_reader_open(guard->mirror, &reader, error));
    scn_status status = sdb_reader_read(reader, 0, header, sizeof header, &size, error);
    sdb_reader_close(reader);
    if (status != SCN_OK || size == 0) return status;

    uint32_t application = 0;
    for (size_t i = APPLICATION_ID_AT; i < sizeof header; i++)
        application = application << 8 | header[i];
    bool is_sqlite = size == sizeof header && memcmp(header, magic, sizeof magic) == 0;
    if (is_sqlite && application == SDB_MIRROR_APPLICATION_ID) return SCN_OK;
    if (!is_sqlite && sdb_handle_size(guard->file) > 0) return sdb_spare_save(guard->mirror, error);
    return sdb_fail(error, SCN_EXISTS, "%s is not a mirror, so it is not replaced by one",
                    guard->mirror);
}

scn_status sdb_guard_unseal(sdb_guard *guard, const char *source, bool only_if_ours,
                            scn_error *error) {
    scn_status status = only_if_ours && !guard->intact ? require_ours(guard, error) : SCN_OK;
    if (status != SCN_OK) {
        if (!sdb_handle_size(guard->file)) sdb_path_remove(sdb_handle_path(guard->file), NULL);
        return status;
    }
    guard->seal = (sdb_seal){0};
    guard->intact = false;
    return write_guard(guard, source, error);
}

/* ---- Sweeping ---- */

static bool is_orphan(const sdb_guard *guard) {
    char source[4096 + 1] = "";
    size_t size;
    return sdb_handle_read(guard->file, sizeof(sdb_seal), source, sizeof source - 1, &size, NULL) ==
               SCN_OK &&
           !sdb_path_exists(source);
}

static void sweep_entry(void *folder, const sdb_folder_entry *entry) {
    size_t length = strlen(entry->name), suffix = strlen(GUARD_SUFFIX);
    if (length <= suffix || strcmp(entry->name + length - suffix, GUARD_SUFFIX) != 0) return;
    sdb_buffer path = {0};
    sdb_buffer_printf(&path, "%s/%.*s", (const char *)folder, (int)(length - suffix), entry->name);
    const char *mirror = sdb_buffer_text(&path);
    sdb_guard guard;
    if (!path.failed && sdb_guard_take(mirror, SCN_NO_WAIT, &guard, NULL) == SCN_OK) {
        if (is_orphan(&guard) && sdb_sqlite_file_remove(mirror, NULL) == SCN_OK)
            sdb_path_remove(sdb_handle_path(guard.file), NULL);
        sdb_guard_release(&guard);
    }
    sdb_buffer_free(&path);
}

void sdb_guard_sweep(const char *folder) {
    sdb_folder_list(folder, sweep_entry, (void *)folder, NULL);
}
