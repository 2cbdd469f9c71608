/* How the processes that have one file open keep out of each other's way.
 *
 * Two *side files* lie beside an open database. NAME-lock is LMDB's, and NAME-shm holds our own
 * signals. The first user makes them and the last removes them, both inside the database's gate.
 *
 * Sharing is only safe among users of the same side files. So each *member* locks a byte of the
 * database that stands for them, and a newcomer who finds any other such byte locked is turned
 * away: it came by a hard link, or after a side file was deleted.
 *
 * A user who cannot write the database or the side files is a *guest*. LMDB's writers cannot see a
 * guest's snapshots, so a guest keeps writers out while it reads.
 *
 * LMDB waits for its two mutexes without a timeout. So a lock of ours, which has one, is taken
 * before each: the writer lock, and the lock of the reader table. */
#ifndef SDB_SHARING_H
#define SDB_SHARING_H

#include "storage/records/thread_queue.h"
#include "storage/records/watch.h"

/* The bytes that are locked in the database. The queue has one for each moment of arrival. */
#define SDB_GUESTS ((sdb_byte_range){SDB_USE_LOCKS_END / 4 - 1, 1})
#define SDB_WRITER ((sdb_byte_range){SDB_USE_LOCKS_END / 4, 1})
#define SDB_WRITER_QUEUE ((sdb_byte_range){SDB_USE_LOCKS_END / 4 + 1, SDB_USE_LOCKS_END / 4 - 1})
#define SDB_MEMBERS ((sdb_byte_range){SDB_USE_LOCKS_END / 2, SDB_USE_LOCKS_END / 2})

/* One in both side files, and those in NAME-shm. */
#define SDB_SIDE_FILE_IN_USE ((sdb_byte_range){SDB_USE_LOCKS_END / 2, 1})
#define SDB_READER_TABLE ((sdb_byte_range){SDB_USE_LOCKS_END / 2 + 1, 1})
#define SDB_REPLACING ((sdb_byte_range){SDB_USE_LOCKS_END / 2 + 2, 1})
#define SDB_FILE_LENGTH ((sdb_byte_range){SDB_USE_LOCKS_END / 2 + 3, 1})

/* What members have made of the file, so that they notice when another is copied over it. The
 * numbers are LMDB's. */
typedef struct sdb_lineage {
    uint64_t first, first_size; /* the commit and the file's length that the first member found */
    _Atomic uint64_t begun;     /* the last commit that a writer set about */
    _Atomic uint64_t finished;  /* the last that it saw through */
    _Atomic uint64_t stamps[2]; /* of the contents of commit n, at n % 2; 0 until someone looks */
} sdb_lineage;

/* The contents of NAME-shm. */
typedef struct sdb_signals {
    char magic[16];
    uint64_t session; /* random */
    sdb_identity lock_file;
    sdb_pulse writer_left;
    sdb_commit_signal commits;
    sdb_lineage lineage;
    _Atomic uint32_t is_mutex_held; /* LMDB's, by a write transaction */
} sdb_signals;

typedef struct sdb_sharing {
    char *path;
    sdb_handle *database;
    sdb_handle *lock_file, *signal_file; /* NULL for a guest */
    scn_error why_guest;
    bool is_member, is_first; /* the first made the lock file */
    uint64_t session;
    sdb_signals *signals;
    sdb_signals guest_signals;
    sdb_monitor *monitor; /* guards the rest */
    sdb_thread_queue threads;
    size_t guest_readers;
} sdb_sharing;

/* Whatever the status, end with sdb_sharing_end, once LMDB has closed the file. The last member
 * syncs a file that is unsynced, and where maps extend files, gives it its own length back. */
scn_status sdb_sharing_start(sdb_sharing *sharing, const char *path, scn_error *error);
void sdb_sharing_end(sdb_sharing *sharing);

/* Opens the database and enters its gate. Leave that once LMDB has opened the file too. */
scn_status sdb_sharing_enter(sdb_sharing *sharing, uint64_t deadline_ns, scn_error *error);

/* Inside the gate, becomes a member or a guest. SCN_DONE if it should be tried again soon. */
scn_status sdb_sharing_join(sdb_sharing *sharing, scn_error *error);

static inline bool sdb_sharing_is_guest(const sdb_sharing *sharing) {
    return !sharing->signal_file;
}

/* False if the database or the lock file is no longer at its path. */
bool sdb_sharing_is_in_place(const sdb_sharing *sharing);

/* ---- Replacing the database while staying its user. These need the writer lock. ---- */

/* SCN_BUSY if another process has the file open. */
scn_status sdb_sharing_require_alone(sdb_sharing *sharing, scn_error *error);

/* Keeps newcomers waiting from now on, unless it fails because the process is not alone. */
scn_status sdb_sharing_begin_replacing(sdb_sharing *sharing, scn_error *error);

/* Lets go of all but the signals. Entering and joining again follow, and then the end. */
void sdb_sharing_close_database(sdb_sharing *sharing);
void sdb_sharing_end_replacing(sdb_sharing *sharing);

/* ---- Turns (turns.c) ---- */

/* The writer lock among processes, for the thread whose turn it is in `threads`. It is given in the
 * order of asking. Any thread may release it. */
scn_status sdb_sharing_lock_writer(sdb_sharing *sharing, sdb_writer_wait *wait, scn_error *error);
void sdb_sharing_unlock_writer(sdb_sharing *sharing);

/* Around each snapshot. They do nothing except for a guest. */
scn_status sdb_sharing_begin_read(sdb_sharing *sharing, int32_t timeout_ms, scn_error *error);
void sdb_sharing_end_read(sdb_sharing *sharing);

/* A deadline for a lock that others hold only for a moment. Even a caller who will not wait gives
 * that moment. */
uint64_t sdb_brief_lock_deadline(int32_t timeout_ms);

#endif
