/* What the sources of this folder share: a process's one hold on a file, and its openings. */
#ifndef SDB_ENVIRONMENT_H
#define SDB_ENVIRONMENT_H

#include "storage/lmdb/file.h"
#include "storage/lmdb/sharing.h"
#include "storage/pages/pages.h"

#include <lmdb.h>

typedef struct sdb_environment {
    struct sdb_environment *next; /* this and `openings` are under the process lock */
    size_t openings;
    uint64_t process;
    sdb_sharing sharing;
    MDB_env *lmdb;
    MDB_dbi records;
    uint64_t map_size;
    /* Under the writer lock. */
    uint64_t high_water_marks[SDB_HIGH_WATER_MARKS];
    uint64_t next_reader_check_ns;
    sdb_notifier notifier;
} sdb_environment;

/* One opening of a file. */
typedef struct sdb_file {
    sdb_backend backend;
    _Atomic(sdb_environment *) environment;
    sdb_environment *former; /* where it was a guest while the disk was full */
    MDB_env *limited_map;    /* NULL unless its limit is below the environment's */
    sdb_file_options options;
    char *path;
} sdb_file;

/* The environment of the file at a resolved path, which is opened unless the process has it.
 * A guest's is never shared: it has no lock file to harm, and a later opening may fare better. */
scn_status sdb_environment_acquire(const char *path, uint64_t max_size,
                                   sdb_environment **out_environment, scn_error *error);
void sdb_environment_release(sdb_environment *environment);

/* A map to write through so that the file stays within `max_size`. The caller closes it before
 * releasing the environment. */
scn_status sdb_environment_map_limited(const sdb_environment *environment, uint64_t max_size,
                                       MDB_env **out_lmdb, scn_error *error);

/* Begins a read transaction, and gives LMDB's code. */
int sdb_environment_snapshot(const sdb_environment *environment, MDB_txn **out_txn);

/* Fills in the error for LMDB's code, and gives its status. */
scn_status sdb_lmdb_fail(int code, const char *path, scn_error *error);

/* LMDB opens a file by name. This makes sure that it got the handle's, and keeps it from programs
 * that the host runs. */
scn_status sdb_lmdb_require_same_file(MDB_env *lmdb, const sdb_handle *handle, scn_error *error);

/* These give LMDB's code. An environment that fails to open is closed, and left NULL. */
int sdb_lmdb_open(const char *path, unsigned flags, uint64_t map_size, MDB_env **out_lmdb);
int sdb_lmdb_open_records(MDB_txn *txn, MDB_dbi *out_records);
int sdb_lmdb_put(MDB_cursor *cursor, sdb_record record, unsigned flags);

/* Refuses a file that is read-only. One that was opened on a full disk gets its lock file now. */
scn_status sdb_file_prepare_to_write(sdb_file *file, scn_error *error);
scn_status sdb_file_require_in_place(const sdb_file *file, scn_error *error);

/* view.c. A writing view holds the writer lock, but starts LMDB's own write transaction only at its
 * first put or delete: until then, any thread can end it. */
scn_status sdb_file_begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error);
scn_status sdb_file_begin_write(sdb_backend *backend, int32_t timeout_ms,
                                const scn_progress *waiting, sdb_view **out_view, scn_error *error);

#endif
