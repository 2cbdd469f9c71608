/* What a running batch has touched, so that a whole-world save can take away the rest. */
#ifndef SDB_UNTOUCHED_H
#define SDB_UNTOUCHED_H

#include "db/core/catalog.h"
#include "query/batch/recording.h"

/* It notes only what the batch's operations will ask for. Lack of memory poisons the transaction.
 */
typedef struct sdb_touches {
    scn_txn *txn;
    scn_id last_old_id; /* the batch made all above it */
    bool notes_entities, notes_writes;
    sdb_idset entities;
    sdb_map writes; /* a component's or tag's set -> the sdb_idset of those that were given it */
    sdb_idset tag_keys;                        /* that were added */
    sdb_idset complete, complete_in_mentioned; /* the entities that lose what was not written */
} sdb_touches;

sdb_touches sdb_touches_begin(scn_txn *txn, const sdb_recording *recording);
void sdb_touches_end(sdb_touches *touches);

void sdb_touch(sdb_touches *touches, scn_id id);

/* Notes an operation that has succeeded, with resolved entities. `made` is what it made. */
scn_status sdb_touches_note(sdb_touches *touches, const sdb_operation *op, const scn_id *made);

/* Carries out all that the operations of that name asked for. */
void sdb_remove_untouched(sdb_touches *touches);

/* Appends the old entities that match the selector and were not touched. */
scn_status sdb_list_untouched(sdb_touches *touches, const char *selector, sdb_ids *out_ids);

#endif
