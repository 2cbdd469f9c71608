/* LMDB's write transaction, from a writer's first put or delete to its commit.
 *
 * LMDB ties a write transaction to the thread that began it. One that outlasts the caller's call is
 * therefore begun and ended by a *keeper* thread, and any thread can drop it.
 *
 * LMDB cannot grow a map during a transaction. While the map is below the limit, the changes are
 * also listed, to be made again in a longer map. */
#ifndef SDB_CHANGES_H
#define SDB_CHANGES_H

#include "storage/lmdb/snapshot.h"
#include "storage/support/arena.h"

typedef struct sdb_changes {
    /* Set these, and zero the rest. A change may take the snapshot again, in another mapping. */
    sdb_snapshot *snapshot;
    uint64_t max_size;
    int32_t timeout_ms;
    unsigned skipped_syncs; /* 0, MDB_NOMETASYNC or MDB_NOSYNC */
    bool ends_here;         /* this thread will commit or drop them before it does anything else */

    MDB_txn *txn; /* NULL before the first change */
    MDB_cursor *cursor;
    MDB_env *lmdb;
    uint64_t bytes;
    struct {
        sdb_thread *thread; /* the last one, until it is joined */
        bool is_keeping;
        sdb_pulse begun, released, ended;
        bool commits;
        int code;
    } keeper;
    bool can_grow;
    SDB_ARRAY(sdb_record) redo;
    sdb_arena redo_payloads;
} sdb_changes;

/* A record with no payload is deleted. After a failure, the changes can only be dropped. */
scn_status sdb_changes_apply(sdb_changes *changes, sdb_record record, scn_error *error);

/* A cursor that sees the changes, if there are any; else NULL. A change moves or ends it. */
int sdb_changes_cursor(sdb_changes *changes, MDB_cursor **out_cursor);

/* Both leave no changes. */
scn_status sdb_changes_commit(sdb_changes *changes, scn_error *error);
void sdb_changes_drop(sdb_changes *changes);

/* Comes last. Dropping does not wait for the keeper's thread itself, because a thread that is
 * ending may drop, and on Windows no other can end meanwhile. */
void sdb_changes_join_keeper(sdb_changes *changes);

#endif
