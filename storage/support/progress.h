#ifndef SDB_PROGRESS_H
#define SDB_PROGRESS_H

#include "scenedb/base.h"

/* False if the caller cancels. `progress`, or its function, may be NULL. */
static inline bool sdb_progress_report(const scn_progress *progress, uint64_t done,
                                       uint64_t total) {
    return !progress || !progress->report || progress->report(progress->context, done, total);
}

#endif
