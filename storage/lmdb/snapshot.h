/* LMDB's read transactions, and what tells that the file under one is still the file that was
 * opened. A copy that is written over it keeps its name and its inode, so only the contents can. */
#ifndef SDB_SNAPSHOT_H
#define SDB_SNAPSHOT_H

#include "storage/lmdb/environment.h"

typedef struct sdb_snapshot {
    sdb_environment *environment;
    sdb_mapping *mapping;
    MDB_txn *txn; /* NULL when there is none */
    uint64_t commit, epoch;
    uint64_t expected_stamp;
    bool is_verified;
    /* While its commit is the newest, these stay as they are. */
    uint64_t last_page;
    const uint64_t *head; /* the head record's checksum, in the map; NULL if there is none */
    uint64_t head_checksum;
} sdb_snapshot;

/* Claims the first mapping's first reader slots. */
scn_status sdb_snapshot_prepare_slots(sdb_environment *environment, scn_error *error);

/* Set `environment` first. It follows no pointer in the file, which may be unchecked yet. */
scn_status sdb_snapshot_take(sdb_snapshot *snapshot, int32_t timeout_ms, scn_error *error);
void sdb_snapshot_drop(sdb_snapshot *snapshot);

/* SCN_FILE_MOVED if the file was overwritten. Cheap enough to come before each read and write. */
scn_status sdb_snapshot_verify(sdb_snapshot *snapshot, scn_error *error);

/* Around the commit of a write transaction that began from the snapshot. */
int sdb_snapshot_begin_successor(const sdb_snapshot *snapshot, MDB_txn *changes);
void sdb_snapshot_finish_successor(const sdb_snapshot *snapshot);

/* ---- readers.c ---- */

/* A dead reader's snapshot would keep the file from ever reusing a page. Needs the writer lock. */
void sdb_snapshot_clear_dead_readers(const sdb_snapshot *snapshot);

/* The oldest of all others on the file. */
sdb_oldest_reader sdb_snapshot_oldest_other(const sdb_snapshot *snapshot);

#endif
