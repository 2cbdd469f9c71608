/* The guard file beside a mirror. Its lock is held to refresh the mirror, to replace it and to
 * start reading it. It holds a seal and the path of the database.
 *
 * SQLite has no checksums. The seal records how the mirror's files stood after the last refresh, so
 * that one which was overwritten, cut short, edited by another tool or left by a killed refresh is
 * built anew instead of being believed. */
#ifndef SDB_SQL_GUARD_H
#define SDB_SQL_GUARD_H

#include "storage/platform/handle.h"

typedef struct sdb_seal {
    uint64_t stamp;
    uint64_t revision;
    uint64_t token;
} sdb_seal;

typedef struct sdb_guard {
    const char *mirror; /* its path, borrowed */
    sdb_lock_file *lock;
    sdb_handle *file;
    sdb_seal seal;
    bool intact; /* the files are as the seal says */
} sdb_guard;

/* SCN_BUSY after the timeout. */
scn_status sdb_guard_take(const char *mirror, int32_t timeout_ms, sdb_guard *out_guard,
                          scn_error *error);
void sdb_guard_release(sdb_guard *guard);

/* Records that the mirror, as it stands, holds that revision of the database at `source`. */
scn_status sdb_guard_seal(sdb_guard *guard, const char *source, uint64_t revision, uint64_t token,
                          scn_error *error);

/* Records that the mirror is about to be replaced by one of `source`. With `only_if_ours`, a file
 * that is not a mirror gives SCN_EXISTS. */
scn_status sdb_guard_unseal(sdb_guard *guard, const char *source, bool only_if_ours,
                            scn_error *error);

/* SCN_EXISTS if the file is a database or a packed save, which a slip of the name must not cost. */
scn_status sdb_spare_save(const char *path, scn_error *error);

/* Makes the next refresh build the mirror anew. It needs no lock. */
void sdb_guard_break_seal(const char *mirror);

/* Removes the mirrors in the folder whose databases are gone, as far as it can. */
void sdb_guard_sweep(const char *folder);

/* Removes the logs of a SQLite file, which SQLite would apply to another of that name. */
scn_status sdb_sqlite_logs_remove(const char *path, scn_error *error);

/* Removes the file and its logs. */
scn_status sdb_sqlite_file_remove(const char *path, scn_error *error);

#endif
