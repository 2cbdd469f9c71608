/* A process's one hold on a file, and the maps through which it reads and writes.
 *
 * A *mapping* is one of LMDB's environments. Where a long map costs nothing, the first is long
 * enough for good. Elsewhere it starts small and grows. Growing moves a map, so one that snapshots
 * still use stays as it is, and another takes over. Closing any of them would drop all of the
 * process's reader slots, so they are reused, and close together. */
#ifndef SDB_ENVIRONMENT_H
#define SDB_ENVIRONMENT_H

#include "storage/lmdb/calls.h"
#include "storage/lmdb/sharing.h"

#define SDB_DEFAULT_MAX_SIZE (UINT64_C(32) << 30)

enum { SDB_SPARE_SLOTS = 16 };

typedef struct sdb_mapping {
    struct sdb_mapping *next;
    MDB_env *lmdb;
    MDB_dbi records;
    uint64_t size; /* 0 after a failure to grow, which LMDB does not survive */
    size_t users;
    bool has_read;
    /* Ended transactions that keep their reader slots. Renewing one takes no lock. */
    MDB_txn *spare[SDB_SPARE_SLOTS];
    size_t spare_count;
} sdb_mapping;

typedef struct sdb_environment {
    /* Under the process lock. */
    struct sdb_environment *next;
    size_t openings;
    sdb_identity identity;
    bool is_detached;

    uint64_t process;
    uint64_t max_size; /* of its first opening */
    sdb_sharing sharing;
    sdb_notifier notifier;
    atomic_bool is_overwritten;

    /* Under the monitor, which also keeps the database's handle open. */
    sdb_monitor *monitor;
    sdb_mapping *mappings; /* the one in use comes first; NULL while detached */
    sdb_mapping *limited;  /* those that only write */
    size_t snapshots;
    bool wants_quiet;
    struct sdb_environment *successor; /* of a guest */
    uint64_t epoch;                    /* how often the file was rewritten */

    /* Under the writer lock. */
    uint64_t high_water_marks[SDB_HIGH_WATER_MARKS];
    uint64_t next_reader_check_ns;
} sdb_environment;

/* The environment of the file at a resolved path, which is opened unless the process has it.
 * A guest's is never shared: it has no lock file to harm, and a later opening may fare better. */
scn_status sdb_environment_acquire(const char *path, uint64_t max_size, int32_t timeout_ms,
                                   sdb_environment **out_environment, scn_error *error);
void sdb_environment_release(sdb_environment *environment);

/* A guest whose opening has become a member serves only the watches that it has. Release it before
 * the member. */
void sdb_environment_hand_over(sdb_environment *guest, sdb_environment *member);

/* Puts a draft with the same records in the file's place, and ends the draft. The caller has the
 * thread's turn to write and the writer lock, and the call releases the lock. SCN_BUSY unless the
 * process is alone with the file, and has no snapshot at some moment before the deadline. */
scn_status sdb_environment_replace(sdb_environment *environment, sdb_draft *draft,
                                   uint64_t deadline_ns, scn_error *error);

/* If the file could not be opened again after that, the environment is *detached*, and this tries
 * once more. The caller holds the monitor. */
scn_status sdb_environment_attach(sdb_environment *environment, scn_error *error);

/* Gives SCN_FILE_MOVED, now and for as long as the process has the file open. */
scn_status sdb_environment_overwritten(sdb_environment *environment, scn_error *error);

/* ---- mappings.c. The caller holds the monitor, or is the only one who has the environment. ----
 */

/* Opens the first mapping of a file that has `used_size` bytes. Call it inside the gate. */
scn_status sdb_mappings_open(sdb_environment *environment, uint64_t used_size, scn_error *error);
void sdb_mappings_close(sdb_environment *environment);

/* Makes the mapping in use at least this long. */
scn_status sdb_mappings_grow(sdb_environment *environment, uint64_t size, scn_error *error);

/* The same for a file that another process has grown. */
scn_status sdb_mappings_catch_up(sdb_environment *environment, scn_error *error);

/* A mapping to write through so that the file stays within `max_size`. */
scn_status sdb_mappings_limited(sdb_environment *environment, uint64_t max_size, MDB_env **out_lmdb,
                                scn_error *error);

#endif
