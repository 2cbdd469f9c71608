/* These programs define the C library's allocating, writing and syncing functions themselves, so
 * they also see the calls that LMDB and the other libraries make. */
#ifndef INTERCEPT_H
#define INTERCEPT_H

#include "tests/support/test.h"

#include <sys/types.h>

typedef enum disk_call_kind { DISK_WRITE, DISK_SYNC, DISK_RESIZE, DISK_RENAME } disk_call_kind;

typedef struct disk_call {
    disk_call_kind kind;
    int descriptor; /* not of a rename */
    const void *data;
    size_t size;
    off_t offset; /* of a resize, the new size */
} disk_call;

/* `before` returns 0, or an error number to fail the call with.
 * `after` hears of what succeeded. Either may be NULL. They are told only of regular files and
 * folders, and not of their own calls. */
void watch_disk(int (*before)(disk_call *call), void (*after)(const disk_call *call));

/* Makes the nth allocation from now fail, counting from 1, and with `and_later` all after it. */
void fail_allocation(uint64_t nth, bool and_later);

/* True if one did fail. */
bool stop_failing_allocations(void);

#endif
