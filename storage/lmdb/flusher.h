/* LMDB writes all of a commit's pages before it syncs any, and the disk is idle meanwhile. A
 * flusher is a thread that starts the disk on the pages written so far. That saves a quarter or
 * more of a commit of 20 MB, and nothing at 5 MB. Durability still rests on LMDB's own sync alone.
 */
#ifndef SDB_FLUSHER_H
#define SDB_FLUSHER_H

#include "storage/platform/handle.h"

typedef struct sdb_flusher {
    const sdb_handle *file;
    sdb_thread *thread;
    sdb_pulse stopped;
} sdb_flusher;

/* Does nothing if `bytes`, the size of the commit, is small, or if no thread can be had. */
void sdb_flusher_start(sdb_flusher *flusher, const sdb_handle *file, uint64_t bytes);
void sdb_flusher_stop(sdb_flusher *flusher);

#endif
