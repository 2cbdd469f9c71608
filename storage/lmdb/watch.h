/* Hearing of commits to a file, from any process, without polling and without a snapshot.
 *
 * A watch is *pending* from the moment that a commit is visible to new readers until it is next
 * drained. So a follower drains, reads what is new, and only then waits. One thread at a time may
 * use a watch; any thread may raise it. */
#ifndef SDB_WATCH_H
#define SDB_WATCH_H

#include "storage/lmdb/file.h"

typedef struct sdb_watch sdb_watch;

/* It starts drained. Close it before the file. */
scn_status sdb_watch_open(sdb_file *file, sdb_watch **out_watch, scn_error *error);

/* Accepts NULL, and may be called in a forked child. */
void sdb_watch_close(sdb_watch *watch);

/* The watch's own descriptor, readable while it is pending. The file's first one starts a thread.
 */
scn_status sdb_watch_descriptor(sdb_watch *watch, int *out_descriptor, scn_error *error);

/* True as soon as the watch is pending, false at the deadline (sdb_deadline_after). */
bool sdb_watch_wait(sdb_watch *watch, uint64_t deadline_ns);
void sdb_watch_drain(sdb_watch *watch);

/* Makes the watch pending with no commit: to end a wait, or because there is more to read. */
void sdb_watch_raise(sdb_watch *watch);

#endif
