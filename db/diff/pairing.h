/* Which entity of an old scene is which of a new one. */
#ifndef SDB_PAIRING_H
#define SDB_PAIRING_H

#include "db/entities/hierarchy.h"
#include "scenedb/formats.h"

typedef enum sdb_side { SDB_OLD, SDB_NEW } sdb_side;

typedef struct sdb_pairing {
    scn_txn *txns[2]; /* by side */
    scn_diff_match match;
    bool is_project;     /* the scenes are full imports */
    sdb_map partners[2]; /* by the side of the key; unused when matching by id */
    uint64_t steps;
} sdb_pairing;

/* Pairs the entities as `match` says. SCN_DIFF_AUTO is by key, or by path if no key is on both
 * sides; it is replaced by that choice. */
scn_status sdb_pairing_make(sdb_pairing *pairing);
void sdb_pairing_free(sdb_pairing *pairing);

/* The partner of a live entity or a forest on `side`, or SCN_NO_ID. */
scn_id sdb_partner(const sdb_pairing *pairing, sdb_side side, scn_id id);

/* Adds to `out` the fewest children of a paired new parent whose moves explain its new order. */
scn_status sdb_find_reordered(const sdb_pairing *pairing, scn_id parent, sdb_idset *out);

/* Counts one step of work, and now and then reports to the caller's progress function. */
scn_status sdb_pairing_step(sdb_pairing *pairing);

/* Visits the scene and then the shelf, depth first, each after its forest. */
typedef struct sdb_traversal {
    scn_txn *txn;
    scn_id forest; /* SCN_NO_ID at first */
    sdb_descent descent;
} sdb_traversal;

/* SCN_NO_ID after the last. */
scn_id sdb_traversal_next(sdb_traversal *traversal);
void sdb_traversal_end(sdb_traversal *traversal);

#endif
