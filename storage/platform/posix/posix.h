/* What this folder's sources share. It comes first in each, since it selects the system's features.
 * They keep to POSIX.1-2024, which has locks on open file descriptions. */
#ifndef SDB_POSIX_H
#define SDB_POSIX_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _DARWIN_C_SOURCE
#define _FILE_OFFSET_BITS 64

#include "storage/platform/system.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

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
 * and a fork closes the child's descriptors and maps. The first two set errno. */
bool sdb_handle_open_listed(sdb_handle *handle, int flags);
bool sdb_handle_map_listed(sdb_handle *handle, size_t size);
void sdb_handle_close_listed(sdb_handle *handle);

static inline struct timespec sdb_timespec(uint64_t ns) {
    const uint64_t second = 1000 * SDB_MILLISECOND;
    return (struct timespec){.tv_sec = (time_t)(ns / second), .tv_nsec = (long)(ns % second)};
}

/* ---- Where systems differ. storage/CMakeLists.txt says which files each system takes.
 * Those that give an int set errno as the calls that they stand for do. ---- */

/* A sync that reaches the medium. */
int sdb_descriptor_sync(int descriptor);

/* ENOSYS where only a link can do that. */
int sdb_rename_exclusively(const char *from, const char *to);

/* Both ends close on exec and never block. */
int sdb_pipe_open(int ends[2]);

/* In English, whatever the host's locale. */
bool sdb_describe_error(int code, char *out_text, size_t capacity);
struct timespec sdb_time_modified(const struct stat *info);

/* The library's folder for caches, from the user's home. */
const char *sdb_cache_in_home(void);

/* The deadline is on the monotonic clock. False once it has passed. */
void sdb_condition_init(pthread_cond_t *condition);
bool sdb_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline_ns);

#endif
