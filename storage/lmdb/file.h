/* The record store on an LMDB file, which processes can share. Every record lives in LMDB's main
 * tree, as checksum.h describes. */
#ifndef SDB_FILE_H
#define SDB_FILE_H

#include "storage/records/backend.h"

typedef struct sdb_file_options {
    bool read_only;
    bool trusted;
    bool relaxed;
    bool unsynced;
    /* 0 for the defaults. */
    uint64_t max_size;
    int32_t timeout_ms; /* for a process that is stuck, and for compacting */
} sdb_file_options;

/* `options` may be NULL. All openings of a file in a process share one LMDB environment. */
scn_status sdb_file_open(const char *path, const sdb_file_options *options,
                         sdb_backend **out_backend, scn_error *error);

/* Makes a file of the format record and `records`, whole or not at all. Never overwrites. */
scn_status sdb_file_create(const char *path, const sdb_record *records, size_t count,
                           scn_error *error);

/* Writes a compact copy of a reading view, of any backend, that replaces `path` whole and durably,
 * or not at all. */
scn_status sdb_file_save(sdb_view *view, const char *path, const scn_progress *progress,
                         scn_error *error);

#endif
