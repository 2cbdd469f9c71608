#include "storage/records/thread_queue.h"

#include "storage/support/progress.h"

sdb_writer_wait sdb_writer_wait_start(const char *name, int32_t timeout_ms,
                                      const scn_progress *progress) {
    return (sdb_writer_wait){name, timeout_ms, sdb_deadline_after(timeout_ms), progress};
}

/* Sleeps are short, so that cancelling is quick, and because the system takes a dead process out of
 * a queue but wakes nobody. */
uint64_t sdb_writer_wait_next_waking(sdb_writer_wait *wait) {
    const uint64_t longest_sleep = 10 * SDB_MILLISECOND;
    uint64_t now = sdb_monotonic_ns();
    if (now >= wait->deadline) return 0;
    wait->cancelled = !sdb_progress_report(wait->progress, 0, 0);
    if (wait->cancelled) return 0;
    return wait->deadline - now > longest_sleep ? now + longest_sleep : wait->deadline;
}

scn_status sdb_writer_wait_fail(const sdb_writer_wait *wait, const char *other, scn_error *error) {
    if (wait->cancelled) return sdb_fail(error, SCN_CANCELLED, "cancelled");
    return sdb_fail(error, SCN_BUSY, "%s is busy: another %s is writing it (waited %d ms)",
                    wait->name, other, wait->timeout_ms > 0 ? (int)wait->timeout_ms : 0);
}

static bool is_turn_of(const sdb_thread_queue *queue, const sdb_waiter *self) {
    return !queue->writer && queue->waiters == self;
}

static bool wait_for_turn(sdb_thread_queue *queue, sdb_writer_wait *wait) {
    sdb_waiter self = {NULL}, **link = &queue->waiters;
    while (*link) link = &(*link)->next;
    *link = &self;
    while (!is_turn_of(queue, &self)) {
        sdb_monitor_leave(queue->monitor); /* the caller's function may take any time */
        uint64_t waking = sdb_writer_wait_next_waking(wait);
        sdb_monitor_enter(queue->monitor);
        if (!waking) break;
        if (!is_turn_of(queue, &self)) sdb_monitor_wait(queue->monitor, waking);
    }
    bool first = !wait->cancelled && is_turn_of(queue, &self);
    for (link = &queue->waiters; *link != &self;) link = &(*link)->next;
    *link = self.next;
    if (first)
        queue->writer = sdb_thread_id();
    else
        sdb_monitor_wake_all(queue->monitor);
    return first;
}

scn_status sdb_thread_queue_enter(sdb_thread_queue *queue, sdb_writer_wait *wait,
                                  scn_error *error) {
    sdb_monitor_enter(queue->monitor);
    bool is_writing = queue->writer == sdb_thread_id();
    bool first = !is_writing && wait_for_turn(queue, wait);
    sdb_monitor_leave(queue->monitor);
    if (is_writing)
        return sdb_fail(error, SCN_MISUSE, "this thread already has a write transaction on %s",
                        wait->name);
    return first ? SCN_OK : sdb_writer_wait_fail(wait, "thread", error);
}

void sdb_thread_queue_leave(sdb_thread_queue *queue) {
    sdb_monitor_enter(queue->monitor);
    queue->writer = 0;
    sdb_monitor_wake_all(queue->monitor);
    sdb_monitor_leave(queue->monitor);
}
