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
#include "storage/memory/record_tree.h"
#include "storage/structures/log.h"
#include "storage/support/arena.h"
#include "storage/support/map.h"

#include <stdatomic.h>

/* The first member of what a higher folder keeps with a database, and has freed with it. */
typedef struct sdb_extension {
    void (*destroy)(struct sdb_extension *extension);
} sdb_extension;

struct scn_db {
    atomic_uint references;
    uint64_t process;
    sdb_backend *backend;
    bool has_path;  /* the backend's name is a file's */
    bool in_memory; /* so nothing of it may go to a file unasked */
    int32_t timeout_ms;
    void (*warn)(void *context, const char *message);
    void *warn_context;
    _Atomic(scn_txn *) idle_reader; /* ended, but with what it learnt of its snapshot */
    sdb_extension *migrations; /* the program's steps and layouts; NULL if it has no user version */
    struct sdb_monitor *warned_lock;
    sdb_map warned_roots; /* hashes of the root names whose collision was reported */
    struct {
        uint64_t next_look;        /* a revision */
        uint64_t revision, behind; /* as last reported */
    } forgotten; /* the watch for snapshots that last too long; under the writer lock */
    _Atomic(sdb_extension *) spatial;     /* made by the first spatial query */
    _Atomic(sdb_extension *) mirror;      /* made by the first SQL on a database in memory */
    _Atomic(sdb_extension *) undo_stacks; /* made with the first of them */
};

struct scn_txn {
    atomic_uint references;
    bool ended;
    uint64_t process;
    uint64_t serial; /* nonzero and never reused in the process */
    uint64_t thread; /* of a write transaction; else 0 */
    scn_db *db;
    sdb_store store;
    struct sdb_cache *idle_cache; /* of an idle reader */
    unsigned lives;               /* how many plain readers have had its arena and types */
    scn_error error;
    scn_progress progress;
    sdb_arena arena;    /* lasts as long as the transaction: decoded types and their names */
    sdb_arena loans;    /* what callers borrow; reset when a write returns */
    sdb_map types;      /* type number -> sdb_type */
    sdb_map bindings;   /* layout serial -> sdb_binding */
    uint64_t last_tag;  /* the one that was added last, or 0 */
    sdb_ids savepoints; /* the open ones' serials, outermost first */
    uint64_t savepoint_serial;
    const struct sdb_type *last_type; /* the one that was last found by name, or NULL */
    struct sdb_migration *migration;  /* while a program that lists its layouts migrates the file */
    bool reset;                       /* the commit tells followers to start again */
    char origin[SDB_MAX_LOG_TEXT + 1];
    char label[SDB_MAX_LOG_TEXT + 1];
};

/* A handle that holds a database or a transaction keeps its memory alive with these. */
scn_db *sdb_db_retain(scn_db *db);
void sdb_db_release(scn_db *db);
scn_txn *sdb_txn_retain(scn_txn *txn);
void sdb_txn_release(scn_txn *txn);

/* For one that holds no database. Accepts NULL. */
void sdb_txn_free(scn_txn *txn);

/* These make a database with checked options, less the migrations. They take over the backend or
 * the records, also when they fail. `name` is for messages. */
scn_status sdb_db_start(sdb_backend *backend, const scn_db_options *options, scn_db **out_db,
                        scn_error *error);
scn_status sdb_db_open_records(sdb_record_tree *records, const char *name,
                               const scn_db_options *options, scn_db **out_db, scn_error *error);

/* Begins a transaction on a view of the caller's making, which it takes over. */
scn_status sdb_txn_begin_on(scn_db *db, sdb_view *view, scn_txn **out_txn, scn_error *error);

/* SCN_DAMAGED if the head counts more than the file can hold. */
scn_status sdb_db_check_counters(scn_db *db, scn_error *error);

/* A read transaction on a snapshot whose pages, checksums and counters have just been checked. */
scn_status sdb_txn_begin_checked(scn_db *db, const scn_progress *progress, scn_txn **out_txn,
                                 scn_error *error);

/* Refuses NULL and a handle inherited through fork. */
scn_status sdb_db_enter(const scn_db *db, scn_error *error);
SDB_PRINTF(2) void sdb_db_warn(const scn_db *db, const char *format, ...);

/* Refuse NULL, an ended or poisoned transaction, and the wrong thread or process. */
scn_status sdb_txn_enter(scn_txn *txn);
scn_status sdb_txn_enter_write(scn_txn *txn);

/* The steps of scn_txn_commit, between which db/history does its part. The second makes the next
 * revision's entry in the log, and is false if nothing has changed. The third ends the transaction.
 */
scn_status sdb_txn_enter_commit(const scn_txn *txn, scn_error *error);
bool sdb_txn_log_changes(scn_txn *txn);
scn_status sdb_txn_commit_logged(scn_txn *txn, bool has_changed, uint64_t *out_revision,
                                 scn_error *error);

/* `status`, unless the store has failed: then that failure. */
static inline scn_status sdb_txn_leave(scn_txn *txn, scn_status status) {
    if (!sdb_store_failed(&txn->store)) return status;
    txn->error = txn->store.failure;
    return sdb_advise_salvage(txn->error.status, &txn->error);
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

/* Stored bytes for a caller to borrow. A write transaction lends a copy in `arena`, with a NUL
 * after it, since its next write may move the original while still reading its arguments. */
const void *sdb_txn_lend(scn_txn *txn, sdb_arena *arena, const void *data, size_t size);
const char *sdb_txn_lend_text(scn_txn *txn, const char *text);

/* Poisons the transaction if a container ran out of memory. False after any failure. */
static inline bool sdb_txn_check_memory(scn_txn *txn, bool failed) {
    if (failed) sdb_store_no_memory(&txn->store);
    return !sdb_store_failed(&txn->store);
}

/* Memory from an arena; running out poisons the transaction. */
static inline void *sdb_txn_alloc(scn_txn *txn, sdb_arena *arena, size_t count, size_t size) {
    void *memory = sdb_arena_alloc(arena, count, size);
    sdb_txn_check_memory(txn, !memory);
    return memory;
}

/* Hands `count` items to a caller as base.h says of lists. */
scn_status sdb_txn_list_out(scn_txn *txn, const void *items, size_t count, size_t item_size,
                            void *out, size_t capacity, size_t *out_count);

/* Drops decoded types and bindings, which a change to the schema outdates. */
void sdb_txn_forget_schema(scn_txn *txn);

/* Reports to the caller's progress function: SCN_CANCELLED if it says so, the store's failure if it
 * has one, else SCN_OK. */
scn_status sdb_txn_progress(scn_txn *txn, uint64_t done, uint64_t total);

/* Makes work of several steps atomic: finishing rolls back unless `status` is SCN_OK, and returns
 * it, or the store's failure. A savepoint on a transaction that has no changes yet is free. */
size_t sdb_txn_atomic_begin(scn_txn *txn);
scn_status sdb_txn_atomic_finish(scn_txn *txn, size_t savepoint, scn_status status);

#endif
