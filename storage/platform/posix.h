/* What this folder's sources share. It comes first in each, since it selects the system's features.
 * Beyond POSIX they use Linux's futexes, locks on open file descriptions and renameat2. */
#ifndef SDB_POSIX_H
#define SDB_POSIX_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _FILE_OFFSET_BITS 64

#include "storage/platform/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Above SDB_USE_LOCKS_END, so that neither counts as use. */
#define SDB_GATE_LOCK ((sdb_byte_range){SDB_USE_LOCKS_END, 1})
#define SDB_OWNER_LOCK ((sdb_byte_range){SDB_USE_LOCKS_END + 1, 1})

struct sdb_handle {
    int descriptor; /* -1 in a forked child */
    struct stat opened;
    void *map;
    size_t map_size;
    atomic_bool locked;
    struct sdb_handle *previous, *next;
    char path[];
};

/* A child would share a handle's locks, and keep them after its parent died. So handles are listed,
 * and a fork closes the child's descriptors. Opening and listing are one step; it sets errno. */
bool sdb_handle_open_listed(sdb_handle *handle, int flags);
void sdb_handle_close_listed(sdb_handle *handle);

/* The folder that holds `path`, for the caller to free; NULL when out of memory. */
char *sdb_path_folder(const char *path);

static inline struct timespec sdb_timespec(uint64_t ns) {
    const uint64_t second = 1000 * SDB_MILLISECOND;
    return (struct timespec){.tv_sec = (time_t)(ns / second), .tv_nsec = (long)(ns % second)};
}

#endif
