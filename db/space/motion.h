/* Tells a cache of world transforms what to recompute as it passes from one transaction's view to
 * another's: a newer one, an older one, or one with uncommitted writes.
 *
 * Two views differ only in what the commits between them and the uncommitted writes of either one
 * list; two views of one transaction, only in what it noted between them. A world matrix can differ
 * only if the entity or, in the new view, an ancestor is listed. */
#ifndef SDB_MOTION_H
#define SDB_MOTION_H

#include "db/follow/history.h"

/* The view that a cache reflects. A zeroed struct stands for an empty cache. */
typedef struct sdb_motion {
    bool known;
    bool with_flags; /* the cache also sorts entities by being static or shelved */
    sdb_place place;
    sdb_log_ranges uncommitted;
    uint64_t txn_serial, txn_edits, txn_mark;
} sdb_motion;

/* Moves on to the transaction's view. Fills the empty sets with the live entities to recompute and
 * with the ids to forget. Returns true if `out_moved` is every live entity: then all else is to be
 * forgotten. A failure is left in the store. If the cache is not brought along, clear `known`. */
bool sdb_motion_advance(sdb_motion *motion, scn_txn *txn, sdb_idset *out_moved,
                        sdb_idset *out_gone);
void sdb_motion_free(sdb_motion *motion);

#endif
