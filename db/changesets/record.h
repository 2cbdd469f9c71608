/* Making a changeset, which is always comparing two scenes. To record a transaction, it is compared
 * with the snapshot that it began from, at the places that it noted for the change log. So no write
 * knows of changesets, and a transaction that nobody asks pays nothing. */
#ifndef SDB_RECORD_CHANGES_H
#define SDB_RECORD_CHANGES_H

#include "db/changesets/cells.h"

/* What a write transaction has done. It gives up with SCN_LIMIT past about `most_bytes`. */
scn_status sdb_changeset_record(scn_txn *txn, size_t most_bytes, scn_changeset **out_changeset);

/* From all of one scene to all of another, pairing entities by id. Errors and progress go to
 * `caller`, which may be either of them. */
scn_status sdb_changeset_between(scn_txn *caller, scn_txn *before, scn_txn *after,
                                 scn_changeset **out_changeset);

#endif
