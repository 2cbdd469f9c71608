/* Which entities stand elsewhere in one scene than in another. */
#ifndef SDB_MOVES_H
#define SDB_MOVES_H

#include "db/core/txn.h"
#include "storage/support/idset.h"

typedef struct sdb_moves {
    sdb_idset moved;      /* created, destroyed, under another parent, or out of order */
    sdb_idset bystanders; /* the others that have another sibling before them */
} sdb_moves;

/* Fills zeroed `out`. Only `candidates` can have moved, and it blames as few of those as it can. A
 * lack of memory poisons the second transaction. */
void sdb_moves_find(scn_txn *const scenes[2], const sdb_idset *candidates, sdb_moves *out);
void sdb_moves_free(sdb_moves *moves);

#endif
