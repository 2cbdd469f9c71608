/* Running a batch's operations in a transaction. */
#ifndef SDB_REPLAY_H
#define SDB_REPLAY_H

#include "query/batch/recording.h"
#include "query/batch/ticket.h"

/* All or nothing, in an entered write transaction. A failure is left both in the outcome and in
 * the transaction. */
scn_status sdb_recording_replay(scn_txn *txn, const sdb_recording *recording, sdb_outcome *outcome);

#endif
