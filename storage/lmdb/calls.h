/* LMDB's own calls, as this folder makes them. An int is LMDB's code: 0, one of its own errors, or
 * the system's. */
#ifndef SDB_CALLS_H
#define SDB_CALLS_H

#include "storage/platform/handle.h"
#include "storage/records/checksum.h"

#include <lmdb.h>

enum { SDB_READER_SLOTS = 2045 };

/* Fills in the error for LMDB's code, and gives its status. */
scn_status sdb_lmdb_fail(int code, const char *path, scn_error *error);

/* The same for a failure to write the handle's file, which messages call `path`. */
scn_status sdb_lmdb_write_fail(int code, sdb_handle *file, const char *path, scn_error *error);

/* Opens the handle's file. LMDB goes by the name, so this makes sure that it got the same file.
 * `*out_lmdb` is NULL after a failure. */
scn_status sdb_lmdb_open(const sdb_handle *file, unsigned flags, uint64_t map_size,
                         MDB_env **out_lmdb, scn_error *error);
int sdb_lmdb_open_records(MDB_txn *txn, MDB_dbi *out_records);
int sdb_lmdb_put(MDB_cursor *cursor, sdb_record record);

/* What the file's header says of the newest commit. */
MDB_envinfo sdb_lmdb_newest(MDB_env *lmdb);

/* The bytes up to the newest commit's last page. */
uint64_t sdb_lmdb_used_size(MDB_env *lmdb);

#endif
