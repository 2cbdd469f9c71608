/* What the backend's sources share: one opening of a file. */
#ifndef SDB_OPENING_H
#define SDB_OPENING_H

#include "storage/lmdb/environment.h"
#include "storage/lmdb/file.h"

typedef struct sdb_file {
    sdb_backend backend;
    _Atomic(sdb_environment *) environment;
    sdb_environment *former;  /* where it was a guest while the disk was full */
    sdb_file_options options; /* with the defaults filled in */
    char *path;
} sdb_file;

/* Refuses a file that is read-only. One that was opened on a full disk gets its lock file now. */
scn_status sdb_file_prepare_to_write(sdb_file *file, scn_error *error);
scn_status sdb_file_require_in_place(const sdb_file *file, scn_error *error);

/* view.c */
scn_status sdb_file_begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error);
scn_status sdb_file_begin_write(sdb_backend *backend, int32_t timeout_ms,
                                const scn_progress *waiting, sdb_view **out_view, scn_error *error);

/* Ends a writing view that has no changes by putting the draft, a copy of it, in the file's place.
 * It ends the draft too. */
scn_status sdb_file_replace(sdb_view *base, sdb_draft *draft, scn_error *error);

/* copy.c */
scn_status sdb_file_compact(sdb_backend *backend, const scn_progress *progress, scn_error *error);

#endif
