/* What every follower does with the change log: keep a place, read on from it, and wait. */
#ifndef SDB_HISTORY_H
#define SDB_HISTORY_H

#include "db/core/catalog.h"
#include "storage/records/watch.h"

typedef struct sdb_place {
    uint64_t revision;
    uint64_t token;
} sdb_place;

static inline sdb_place sdb_place_of(const scn_txn *txn) {
    return (sdb_place){txn->store.head.revision, txn->store.head.token};
}

static inline bool sdb_place_equal(sdb_place a, sdb_place b) {
    return a.revision == b.revision && a.token == b.token;
}

/* True if the log tells all that changed between the place and the transaction's revision. */
static inline bool sdb_place_leads_to(sdb_place place, scn_txn *txn) {
    return sdb_log_continues(&txn->store, place.revision, place.token);
}

/* The place of a revision in the transaction's history. If the log does not reach back to it, or
 * there is no such revision, it is a place that leads nowhere. */
sdb_place sdb_place_at(scn_txn *txn, uint64_t revision);

/* Reads the ranges of the commits after one revision, up to and including another. */
typedef struct sdb_history {
    sdb_store *store;
    uint64_t revision, last;
    bool in_commit;
    sdb_log_entry commit; /* the one that the latest range belongs to */
} sdb_history;

static inline sdb_history sdb_history_between(scn_txn *txn, uint64_t after, uint64_t last) {
    return (sdb_history){.store = &txn->store, .revision = after, .last = last};
}

bool sdb_history_next(sdb_history *history, sdb_log_range *out_range);

/* False for the kinds of change that list no entity. */
static inline bool sdb_topic_lists_entities(uint64_t topic) {
    return sdb_topic_kind(topic) != SCN_CHANGE_SCHEMA && sdb_topic_kind(topic) != SCN_CHANGE_META;
}

/* Someone who waits for commits. */
typedef struct sdb_follower {
    scn_db *db;
    sdb_watch *watch;
    sdb_place place;
    char *skip_origin; /* NULL if every commit counts */
    bool behind, has_descriptor;
} sdb_follower;

/* Starts watching, and then begins a snapshot, whose place it takes: no commit falls in between.
 * End a zeroed follower too, and one that failed to start. */
scn_status sdb_follower_start(sdb_follower *follower, scn_db *db, const char *skip_origin,
                              scn_txn **out_txn, scn_error *error);
void sdb_follower_end(sdb_follower *follower);

/* Sleeps until the newest revision is not the follower's place, and begins a snapshot of it. */
scn_status sdb_follower_await(sdb_follower *follower, uint64_t deadline_ns, scn_txn **out_txn,
                              scn_error *error);

/* Keeps the descriptor readable, because there is more to read without another commit. */
void sdb_follower_note_backlog(sdb_follower *follower);
scn_status sdb_follower_descriptor(sdb_follower *follower, int64_t *out_descriptor,
                                   scn_error *error);
bool sdb_follower_skips(const sdb_follower *follower, const sdb_log_entry *commit);

#define sdb_nothing_came(error) sdb_fail((error), SCN_TIMEOUT, "nothing was committed in time")

/* Ends a snapshot of the library's own. Gives `status` or the store's failure, with the detail in
 * `error`. */
scn_status sdb_snapshot_finish(scn_txn *txn, scn_status status, scn_error *error);

#endif
