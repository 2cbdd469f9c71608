#include "query/sql/forks.h"

#include "storage/platform/platform.h"

#include <stdatomic.h>

/* The process's generation in the upper half, and in the lower how many of its threads are inside.
 */
static _Atomic uint64_t users;

scn_status sdb_sqlite_enter(scn_error *error) {
    uint32_t generation = (uint32_t)sdb_process_generation(), inside;
    uint64_t seen = atomic_load(&users);
    do {
        inside = (uint32_t)seen;
        if (inside && seen >> 32 != generation)
            return sdb_fail(error, SCN_MISUSE,
                            "sql cannot run in this process: it was forked while a thread of its "
                            "parent was running sql, which can leave SQLite locked. Fork between "
                            "queries, or start a new process");
    } while (
        !atomic_compare_exchange_weak(&users, &seen, (uint64_t)generation << 32 | (inside + 1)));
    return SCN_OK;
}

void sdb_sqlite_leave(void) { atomic_fetch_sub(&users, 1); }
