/* One transaction's records: a cache over a view, with a write buffer and savepoints.
 *
 * Failure is sticky. After damage, a full disk or a failed allocation, reads find nothing and
 * writes do nothing, so the structures above need no status of their own: a public call checks
 * `failure` once, before it returns.
 *
 * A payload stays where it is until that record is edited or deleted, until a rollback, or until
 * sdb_store_spill_if_full. A read-only store's payloads last as long as the store. */
#ifndef SDB_STORE_H
#define SDB_STORE_H

#include "storage/records/backend.h"

enum { SDB_USER_COUNTERS = 11 };

/* The head record. A file without one has all zeros. */
typedef struct sdb_head {
    uint64_t revision;
    uint64_t token;      /* random for each commit: tells histories apart */
    int64_t time_ms;     /* of that revision, so that a peek need not read its log entry */
    uint64_t log_oldest; /* the first revision still in the log */
    uint64_t log_bytes;
    uint64_t last_pair_node;
    uint64_t counters[SDB_USER_COUNTERS]; /* for the layer above */
} sdb_head;

sdb_key sdb_head_key(void);

/* Rounds a payload's size up. */
static inline size_t sdb_padded(size_t size) { return (size + 7) / 8 * 8; }

typedef struct sdb_recent_note {
    uint64_t topic, id, bits;
} sdb_recent_note;

/* A write transaction's latest notes for the log, in the order they were made. They are kept only
 * after sdb_log_mark. */
typedef struct sdb_recent_notes {
    bool wanted;
    uint64_t first_mark; /* that of the first note in `notes` */
    SDB_ARRAY(sdb_recent_note) notes;
} sdb_recent_notes;

/* Afterwards no earlier mark is valid. */
static inline void sdb_recent_notes_drop(sdb_recent_notes *recent) {
    recent->wanted = false;
    recent->first_mark += recent->notes.count + 1;
    sdb_array_free(&recent->notes);
}

typedef struct sdb_store {
    sdb_view *view;
    sdb_head head;       /* written at commit, restored by a rollback */
    uint64_t new_format; /* the same; 0 while the transaction has not changed the version */
    scn_error failure;
    bool writable;
    uint64_t edits; /* grows whenever what a read would find may have changed */
    struct sdb_cache *cache;
    sdb_recent_notes recent;
} sdb_store;

/* Takes over the view, also when it fails. */
scn_status sdb_store_begin(sdb_store *store, sdb_view *view, bool writable, scn_error *error);

/* Writes the head and the buffer, and commits. End the store afterwards. */
scn_status sdb_store_commit(sdb_store *store, scn_error *error);

/* Drops what was not committed. Calling it twice is harmless. Unless `out_idle` is NULL, a reader
 * may leave its table of record addresses there, to be reused or freed. */
void sdb_store_end(sdb_store *store, struct sdb_cache **out_idle);
void sdb_cache_free(struct sdb_cache *records);

/* Takes over such a table, or NULL, in a read-only store that has just begun. True if it was of the
 * same snapshot, whose records then need not be looked up again. */
bool sdb_store_reuse_cache(sdb_store *store, struct sdb_cache *idle);

static inline bool sdb_store_failed(const sdb_store *store) {
    return store->failure.status != SCN_OK;
}

/* The first failure is kept. */
SDB_PRINTF(2) void sdb_store_damaged(sdb_store *store, const char *format, ...);
void sdb_store_malformed(sdb_store *store, sdb_key key);
void sdb_store_no_memory(sdb_store *store);

/* The format version, as this transaction would commit it. */
uint64_t sdb_store_format(sdb_store *store);

/* Raises the version to at least `version`. Call it before storing anything that needs that one. */
void sdb_store_require_format(sdb_store *store, uint64_t version);

/* {NULL, 0} if there is no such record. */
sdb_bytes sdb_store_get(sdb_store *store, sdb_key key);

/* True if the record is waiting to be written, so that changing it again costs nothing more. */
bool sdb_store_is_buffered(sdb_store *store, sdb_key key);

/* The payload for changing in place, cut or extended to `size`, a nonzero multiple of 8. Added
 * bytes are zero. NULL after a failure. */
void *sdb_store_edit(sdb_store *store, sdb_key key, size_t size);
void sdb_store_delete(sdb_store *store, sdb_key key);

/* Spills the buffer if it is over budget. Call it in long writes, where no payload is held. */
void sdb_store_spill_if_full(sdb_store *store);

/* Appends the keys of SDB_TABLE_PENDING's records, in order. */
void sdb_store_pending_keys(sdb_store *store, sdb_keys *keys);

/* The same for the other records that were changed or deleted since the buffer last spilled. */
void sdb_store_buffered_keys(sdb_store *store, sdb_keys *keys);

/* Savepoints are named by their depth, from 1. Rolling back keeps that savepoint open and ends the
 * deeper ones; releasing ends it too. */
size_t sdb_store_savepoint(sdb_store *store);
void sdb_store_rollback(sdb_store *store, size_t depth);
void sdb_store_release(sdb_store *store, size_t depth);

#endif
