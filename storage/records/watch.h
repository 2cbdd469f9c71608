/* Hearing of commits to a store, from any process, without polling and without a snapshot.
 *
 * A watch is *pending* from the moment that a commit is visible to new readers until it is next
 * drained. So a follower drains, reads what is new, and only then waits. One thread at a time may
 * use a watch; any thread may raise it. */
#ifndef SDB_WATCH_H
#define SDB_WATCH_H

#include "storage/platform/handle.h"
#include "storage/records/backend.h"

typedef struct sdb_watch sdb_watch;

/* It starts drained. Close it before the backend. */
scn_status sdb_watch_open(sdb_backend *backend, sdb_watch **out_watch, scn_error *error);

/* Accepts NULL, and may be called in a forked child. */
void sdb_watch_close(sdb_watch *watch);

/* The watch's own descriptor, readable while it is pending. A store's first starts a thread. */
scn_status sdb_watch_descriptor(sdb_watch *watch, int *out_descriptor, scn_error *error);

/* True as soon as the watch is pending, false at the deadline (sdb_deadline_after). */
bool sdb_watch_wait(sdb_watch *watch, uint64_t deadline_ns);
void sdb_watch_drain(sdb_watch *watch);

/* Makes the watch pending with no commit: to end a wait, or because there is more to read. */
void sdb_watch_raise(sdb_watch *watch);

/* ---- A backend's side ---- */

/* All who use a store share one, so it may lie in memory that processes share. */
typedef struct sdb_commit_signal {
    sdb_pulse look_again; /* what watchers sleep on */
    _Atomic uint64_t count;
} sdb_commit_signal;

/* Serves one process's watches of a store. Set the first members, and zero the rest. */
typedef struct sdb_notifier {
    sdb_commit_signal *signal;
    sdb_monitor *monitor;
    /* Where writers cannot reach the signal, this counts their commits, and is asked now and then.
     */
    uint64_t (*poll)(void *context);
    void *context;
    /* Under the monitor. */
    sdb_watch *flagged_watches;
    sdb_thread *relay;
    atomic_bool relay_stopping;
} sdb_notifier;

/* Tells the watchers in every process of a commit. */
void sdb_notifier_announce(sdb_notifier *notifier);

/* Its watches must have closed. */
void sdb_notifier_stop(sdb_notifier *notifier);

#endif
