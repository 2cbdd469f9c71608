/* A merge applies the changeset from the base to theirs, once that has been put in our terms. */
#ifndef SDB_MERGER_H
#define SDB_MERGER_H

#include "db/changesets/applier.h"

typedef struct sdb_merger {
    scn_txn *ours, *theirs, *base;
    sdb_applier applier;
    /* Their ids and tag keys above the base's last are new, and ours are that plus a shift. */
    uint64_t base_last[2], their_last[2], shifts[2]; /* by sdb_counter */
    sdb_map twins; /* their new entity -> our new one with the same key */
} sdb_merger;

/* The failure of any of the three scenes, as ours. */
scn_status sdb_merger_check(const sdb_merger *merger);

/* Gives all three scenes what either side has added to types, widened or renamed. What is left of
 * their changes is then what they have dropped, and the values that they really set. The base and
 * theirs are replaced by copies if they have to change. */
scn_status sdb_merger_evolve(sdb_merger *merger);

/* Settles a conflict for each id that has come to mean another entity on one side, and that the
 * other side uses. */
scn_status sdb_merger_check_identities(sdb_merger *merger);

/* Takes fresh ids and tag keys, and finds the twins. */
scn_status sdb_merger_number(sdb_merger *merger);
scn_id sdb_merger_our_id(const sdb_merger *merger, scn_id their_id);

/* These rewrite the applier's cells. The first gives each entity that they placed a sibling to
 * follow that we have left where it was, and the second gives all our ids. */
scn_status sdb_merger_anchor(sdb_merger *merger);
void sdb_merger_renumber(sdb_merger *merger);

#endif
