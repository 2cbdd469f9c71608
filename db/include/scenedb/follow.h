/* Following changes: the change log, and subscriptions that wait for commits from any thread or
 * process. The rules in base.h apply throughout. */
#ifndef SCENEDB_FOLLOW_H
#define SCENEDB_FOLLOW_H

#include "scenedb/change.h"
#include "scenedb/database.h"

SCN_BEGIN_DECLS

/** One kind of change to the `count` entities from `first` up. */
typedef struct scn_change {
    scn_change_kind kind;
    const char *name; /* the tag or component type, for the kinds that have one; else "" */
    scn_id first;
    uint64_t count; /* 0 for a kind that lists no entity */
} scn_change;

typedef struct scn_commit {
    uint64_t revision;
    uint64_t token;     /* random: tells apart two histories that reached the same revision */
    int64_t time_ms;    /* since 1970, UTC */
    const char *origin; /* "" if the writer gave none */
    const char *label;
    const scn_change *changes; /* by kind, then tag or component, then id */
    size_t change_count;
    bool reset; /* anything may have changed: start again from the current state */
} scn_commit;

/** A lower-case word for the kind, such as "created"; NULL if there is none. Static text. */
SCN_API const char *scn_change_kind_name(scn_change_kind kind);

/** Borrows a commit from the log, which runs from scn_stats' oldest_logged_revision to the
 *  transaction's revision. SCN_NOT_FOUND outside that. */
SCN_API scn_status scn_log_read(scn_txn *txn, uint64_t revision, scn_commit *out_commit);

/** A place in the change log. It holds no snapshot between calls. */
typedef struct scn_subscription scn_subscription;

typedef struct scn_subscription_options {
    size_t struct_size;
    bool since;              /* start after `revision`; the default is after the newest commit */
    uint64_t revision;       /* if the log does not lead on from it, a reset comes first */
    uint64_t token;          /* that revision's, to notice a file that was swapped; 0 to trust it */
    const char *skip_origin; /* leave out the commits with this origin, unless they are resets */
} scn_subscription_options;

/** End with scn_subscription_close. */
SCN_API scn_status scn_subscription_open(scn_db *db, const scn_subscription_options *options,
                                         scn_subscription **out_subscription, scn_error *error);
SCN_API void scn_subscription_close(scn_subscription *subscription);

/** Gives the next commit, sleeping up to `timeout_ms` for one; 0 does not wait. SCN_TIMEOUT if none
 *  came. The commit's memory lasts until the next call on the subscription. If the subscription's
 *  place is no longer in the log, it gives a reset with the newest revision and no changes. */
SCN_API scn_status scn_subscription_next(scn_subscription *subscription, int32_t timeout_ms,
                                         scn_commit *out_commit, scn_error *error);

/** The last revision given or skipped. */
SCN_API uint64_t scn_subscription_revision(const scn_subscription *subscription);

/** A file descriptor for poll() or an event loop. It is readable while a commit is waiting, and may
 *  stay so until scn_subscription_next gives SCN_TIMEOUT. Do not read or close it. The first one
 *  for a file starts a thread. On Windows it is an event's handle, for WaitForSingleObject. */
SCN_API scn_status scn_subscription_descriptor(scn_subscription *subscription,
                                               int64_t *out_descriptor, scn_error *error);

SCN_END_DECLS
#endif
