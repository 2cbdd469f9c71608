/* What this folder's sources share. It comes first in each, since it selects the system's features.
 * A system code here is one of GetLastError's. */
#ifndef SDB_WIN32_H
#define SDB_WIN32_H

#define WIN32_LEAN_AND_MEAN
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0602 /* Windows 8 */
#include <windows.h>

#include "storage/platform/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* MinGW's headers lack these. */
#ifndef ERROR_DIRECTORY_NOT_SUPPORTED
#define ERROR_DIRECTORY_NOT_SUPPORTED 336
#endif
#ifndef ERROR_DISK_QUOTA_EXCEEDED
#define ERROR_DISK_QUOTA_EXCEEDED 1295
#endif

struct sdb_handle {
    HANDLE file;
    sdb_identity identity;
    void *map;
    size_t map_size;
    struct sdb_handle *next_mapped;
    bool is_in_gate;
    char path[];
};

/* Virus scanners and cloud clients hold a file for a moment. This is how long to try again. */
enum { SDB_SHARING_PATIENCE_MS = 1000 };

#define SDB_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static inline int sdb_last_error(void) { return (int)GetLastError(); }

static inline uint64_t sdb_join_halves(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

static inline int64_t sdb_unix_ms_of(FILETIME time) {
    const int64_t ticks_per_ms = 10000, ms_from_1601_to_1970 = INT64_C(11644473600000);
    return (int64_t)sdb_join_halves(time.dwHighDateTime, time.dwLowDateTime) / ticks_per_ms -
           ms_from_1601_to_1970;
}

/* The absolute form that the system's calls take. It may be as long as a path on Linux, and is not
 * allocated, so that a question about a file cannot run out of memory. */
typedef struct sdb_wide_path {
    wchar_t text[4096];
} sdb_wide_path;

/* False after a failure, whose cause is in GetLastError. */
bool sdb_path_widen(const char *path, sdb_wide_path *out_wide);

bool sdb_path_describe(const char *path, BY_HANDLE_FILE_INFORMATION *out_info);

/* If the address lies in a handle's map, gives the file and the offset there. */
bool sdb_map_locate(const void *address, sdb_identity *out_file, uint64_t *out_offset);

#endif
