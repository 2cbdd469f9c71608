/* Lets a process's threads become a store's one writer, in the order in which they asked. */
#ifndef SDB_THREAD_QUEUE_H
#define SDB_THREAD_QUEUE_H

#include "storage/platform/platform.h"

/* One writer's wait for its turn, which a timeout or the caller can end. */
typedef struct sdb_writer_wait {
    const char *name; /* of the store */
    int32_t timeout_ms;
    uint64_t deadline;
    const scn_progress *progress; /* may be NULL */
    bool cancelled;
} sdb_writer_wait;

sdb_writer_wait sdb_writer_wait_start(const char *name, int32_t timeout_ms,
                                      const scn_progress *progress);

/* When the next sleep ends, or 0 to give up. */
uint64_t sdb_writer_wait_next_waking(sdb_writer_wait *wait);

/* Says why the wait was given up. `other` is what was in the way: "thread" or "process". */
scn_status sdb_writer_wait_fail(const sdb_writer_wait *wait, const char *other, scn_error *error);

typedef struct sdb_waiter {
    struct sdb_waiter *next;
} sdb_waiter;

/* Set `monitor`, which guards the rest, and zero the rest. */
typedef struct sdb_thread_queue {
    sdb_monitor *monitor;
    sdb_waiter *waiters;
    uint64_t writer; /* the thread whose turn it is, or 0 */
} sdb_thread_queue;

/* SCN_MISUSE if it is this thread's turn already. */
scn_status sdb_thread_queue_enter(sdb_thread_queue *queue, sdb_writer_wait *wait, scn_error *error);

/* Any thread may end the turn. */
void sdb_thread_queue_leave(sdb_thread_queue *queue);

#endif
