/* A packed save's summary: the records that a peek reads, which lie in a part of their own. */
#ifndef SDB_SUMMARY_H
#define SDB_SUMMARY_H

#include "db/core/txn.h"
#include "storage/platform/streams.h"

/* Adds them to an empty tree, with a head whose log is only its newest entry. */
scn_status sdb_summary_collect(scn_txn *txn, sdb_record_tree *summary);

/* Reads a packed save's summary, and begins a transaction that can read nothing else. */
scn_status sdb_summary_begin(const scn_source *source, sdb_reader *reader, scn_txn **out_txn,
                             scn_error *error);

#endif
