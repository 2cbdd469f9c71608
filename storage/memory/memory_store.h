/* The record store in one process's memory. A commit does no I/O, and a snapshot holds on to its
 * own records alone. */
#ifndef SDB_MEMORY_STORE_H
#define SDB_MEMORY_STORE_H

#include "storage/memory/record_tree.h"
#include "storage/records/backend.h"

typedef struct sdb_memory_options {
    const char *name;
    bool read_only;
    uint64_t max_size; /* that a write may make it grow to; 0 for no limit */
} sdb_memory_options;

/* Takes over `records`, also when it fails. They include the format record. */
scn_status sdb_memory_open(sdb_record_tree *records, const sdb_memory_options *options,
                           sdb_backend **out_backend, scn_error *error);

#endif
