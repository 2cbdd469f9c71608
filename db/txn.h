/* The database and transaction handles, and the frame around every public call:
 *
 *     SDB_TRY(sdb_txn_enter(txn));
 *     return sdb_txn_leave(txn, do_the_work(txn));
 *
 * Internal functions take live ids and an entered transaction. Those that return no status cannot
 * be refused, and leave a failure in the store, where sdb_txn_leave finds it. */
#ifndef SDB_TXN_H
#define SDB_TXN_H

#include "scenedb/database.h"
#include "storage/log.h"
#include "storage/support/arena.h"
#include "storage/support/map.h"

#include <stdatomic.h>

struct scn_db {
    atomic_uint references;
    uint64_t process;
    sdb_file *file;
    int32_t timeout_ms;
    void (*warn)(void *context, const char *message);
    void *warn_context;
    struct sdb_monitor *warned_lock;
    sdb_map warned_roots; /* hashes of the root names whose collision was reported */
};

struct scn_txn {
    atomic_uint references;
    bool ended;
    uint64_t process;
    uint64_t thread; /* of a write transaction; else 0 */
    scn_db *db;
    sdb_store store;
    scn_error error;
    scn_progress progress;
    sdb_arena arena;    /* what callers borrow, and decoded types */
    sdb_map types;      /* type number -> sdb_type */
    sdb_map bindings;   /* layout serial -> sdb_binding */
    sdb_ids savepoints; /* the open ones' serials, outermost first */
    uint64_t savepoint_serial;
    bool reset; /* the commit tells followers to start again */
    char origin[SDB_MAX_LOG_TEXT + 1];
    char label[SDB_MAX_LOG_TEXT + 1];
};

/* A handle that holds a database or a transaction keeps its memory alive with these. */
scn_db *sdb_db_retain(scn_db *db);
void sdb_db_release(scn_db *db);
scn_txn *sdb_txn_retain(scn_txn *txn);
void sdb_txn_release(scn_txn *txn);

/* Refuses NULL and a handle inherited through fork. */
scn_status sdb_db_enter(const scn_db *db, scn_error *error);
SDB_PRINTF(2) void sdb_db_warn(const scn_db *db, const char *format, ...);

/* Refuse NULL, an ended or poisoned transaction, and the wrong thread or process. */
scn_status sdb_txn_enter(scn_txn *txn);
scn_status sdb_txn_enter_write(scn_txn *txn);

/* `status`, unless the store has failed: then that failure. */
static inline scn_status sdb_txn_leave(scn_txn *txn, scn_status status) {
    if (!sdb_store_failed(&txn->store)) return status;
    txn->error = txn->store.failure;
    return txn->error.status;
}

/* Leaves a call that wrote, spilling the write buffer if it is due. */
scn_status sdb_txn_leave_write(scn_txn *txn, scn_status status);

#define sdb_txn_fail(txn, status, ...) sdb_fail(&(txn)->error, (status), __VA_ARGS__)

/* Poisons the transaction. */
#define sdb_txn_no_memory(txn) (sdb_store_no_memory(&(txn)->store), sdb_no_memory(&(txn)->error))

/* Returns SCN_MISUSE from a public call if a pointer argument is NULL. */
#define SDB_REQUIRE(txn, pointer)                                                                  \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return sdb_txn_fail((txn), SCN_MISUSE, "%s: %s is NULL", __func__, #pointer);          \
    } while (0)

/* Reports to the caller's progress function: SCN_CANCELLED if it says so, the store's failure if it
 * has one, else SCN_OK. */
scn_status sdb_txn_progress(scn_txn *txn, uint64_t done, uint64_t total);

/* Makes work of several steps atomic: finishing rolls back unless `status` is SCN_OK, and returns
 * it, or the store's failure. A savepoint on a transaction that has no changes yet is free. */
size_t sdb_txn_atomic_begin(scn_txn *txn);
scn_status sdb_txn_atomic_finish(scn_txn *txn, size_t savepoint, scn_status status);

#endif
