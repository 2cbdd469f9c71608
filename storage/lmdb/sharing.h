/* How the processes that have one file open keep out of each other's way.
 *
 * LMDB is only safe among users of one lock file. So each user locks a byte of the *database* that
 * stands for its lock file, and a newcomer who finds any other such byte locked is turned away: it
 * came by a hard link, or after the lock file was deleted. The first user makes a new lock file and
 * the last removes it, both inside the database's gate.
 *
 * A user who cannot write the database or its lock file is a *guest*. LMDB's writers cannot see a
 * guest's snapshots, so a guest keeps writers out while it reads. */
#ifndef SDB_SHARING_H
#define SDB_SHARING_H

#include "storage/records/thread_queue.h"
#include "storage/records/watch.h"

enum { SDB_READER_SLOTS = 2045 };

/* The bytes that are locked in the database. Members have one for each possible lock file. */
#define SDB_GUESTS ((sdb_byte_range){SDB_USE_LOCKS_END / 4 - 1, 1})
#define SDB_WRITER_QUEUE ((sdb_byte_range){SDB_USE_LOCKS_END / 4, SDB_USE_LOCKS_END / 4})
#define SDB_QUEUE_FRONT ((sdb_byte_range){SDB_WRITER_QUEUE.start, 1})
#define SDB_MEMBERS ((sdb_byte_range){SDB_USE_LOCKS_END / 2, SDB_USE_LOCKS_END / 2})

/* In the lock file, after LMDB's last reader slot. */
typedef struct sdb_signals {
    sdb_pulse writer_left;
    sdb_commit_signal commits;
} sdb_signals;

typedef struct sdb_sharing {
    sdb_handle *database;
    sdb_handle *lock_file; /* NULL for a guest */
    scn_error why_guest;
    sdb_signals *signals;
    sdb_signals guest_signals;
    sdb_monitor *monitor; /* guards the rest */
    sdb_thread_queue threads;
    size_t guest_readers;
} sdb_sharing;

/* Opens the database. Whatever the status, end with sdb_sharing_leave. */
scn_status sdb_sharing_open(sdb_sharing *sharing, const char *path, scn_error *error);

/* Call these inside the gate: the first before LMDB opens the file, the second after its first
 * snapshot has ended. */
scn_status sdb_sharing_join(sdb_sharing *sharing, scn_error *error);
scn_status sdb_sharing_secure_lmdb_locks(sdb_sharing *sharing, scn_error *error);

/* LMDB must have closed the file. */
void sdb_sharing_leave(sdb_sharing *sharing);

static inline bool sdb_sharing_is_guest(const sdb_sharing *sharing) { return !sharing->lock_file; }

/* The writer lock is given in the order of asking. Any thread may release it. */
scn_status sdb_sharing_lock_writer(sdb_sharing *sharing, int32_t timeout_ms,
                                   const scn_progress *waiting, scn_error *error);
void sdb_sharing_unlock_writer(sdb_sharing *sharing);

/* Around each snapshot. They do nothing except for a guest. */
scn_status sdb_sharing_begin_read(sdb_sharing *sharing, scn_error *error);
void sdb_sharing_end_read(sdb_sharing *sharing);

#endif
