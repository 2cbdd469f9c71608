/* Live queries: which entities entered, left or changed within a selector's matches. The rules in
 * base.h apply throughout.
 *
 *     while (scn_live_wait(live, SCN_WAIT_FOREVER, &error) == SCN_OK) {
 *         scn_txn_begin_read(db, &txn, &error);
 *         scn_live_step(live, txn, &difference);
 *         ... read the entities through txn ...
 *         scn_txn_abort(txn);
 *     }
 */
#ifndef SCENEDB_LIVE_H
#define SCENEDB_LIVE_H

#include "scenedb/value.h"

SCN_BEGIN_DECLS

/** It holds no snapshot between calls. */
typedef struct scn_live scn_live;

typedef struct scn_live_options {
    size_t struct_size;
    bool enter_all;    /* the first step reports every match as entered */
    bool since;        /* else, it also reports as changed the matches touched after ... */
    uint64_t revision; /* ... this revision */
    /* Keep quiet about what only commits with this origin can have caused. */
    const char *skip_origin;
    scn_id current;                    /* where a relative selector starts; default SCN_SCENE */
    const scn_named_value *parameters; /* named without the '$' */
    size_t parameter_count;
} scn_live_options;

/** The net difference between two steps. Each list is in id order, and no id is in two. */
typedef struct scn_live_difference {
    uint64_t revision;
    const scn_id *entered;
    size_t entered_count;
    const scn_id *left; /* they may have been destroyed */
    size_t left_count;
    const scn_id *changed; /* matched before and after, and a commit in between lists them */
    size_t changed_count;
    bool reset; /* the log could not say what changed, so every match that stayed is listed */
} scn_live_difference;

/** Finds the selector's matches in the newest revision. End with scn_live_close. Fails as preparing
 *  and running the selector does. */
SCN_API scn_status scn_live_open(scn_db *db, const char *selector, const scn_live_options *options,
                                 scn_live **out_live, scn_error *error);
SCN_API void scn_live_close(scn_live *live);

/** Sleeps until a step is due, which may still find no difference; 0 does not wait. SCN_TIMEOUT if
 *  nothing was committed in time. */
SCN_API scn_status scn_live_wait(scn_live *live, int32_t timeout_ms, scn_error *error);

/** Moves to the snapshot of `txn`, a read transaction on the same file, so the difference and what
 *  the caller reads agree. The lists last until the next step. After a failure, which is in
 *  scn_txn_error(), the next step covers this one too. */
SCN_API scn_status scn_live_step(scn_live *live, scn_txn *txn, scn_live_difference *out_difference);

/** Lists, by id, the matches at the last step, or at opening. */
SCN_API scn_status scn_live_matches(const scn_live *live, scn_id *out_ids, size_t capacity,
                                    size_t *out_count, scn_error *error);

/** A file descriptor for poll() or an event loop. It is readable while a step is due, and stays so
 *  until scn_live_wait gives SCN_TIMEOUT. Do not read or close it. The first one for a file starts
 *  a thread. */
SCN_API scn_status scn_live_descriptor(scn_live *live, int64_t *out_descriptor, scn_error *error);

SCN_END_DECLS
#endif
