/* From a caller's source to a record store. A *save* is a database file or a packed save, and its
 * content tells which. Each function takes a checked source and an open reader of it. */
#ifndef SDB_SOURCES_H
#define SDB_SOURCES_H

#include "scenedb/database.h"
#include "storage/memory/record_tree.h"
#include "storage/platform/streams.h"

scn_status sdb_source_is_save(sdb_reader *reader, bool *out_is_save, scn_error *error);

/* Checks the save and adds its records to an empty tree, which is left empty by a failure.
 * `progress` may be NULL. */
scn_status sdb_source_load(const scn_source *source, sdb_reader *reader,
                           const scn_progress *progress, sdb_record_tree *records,
                           scn_error *error);

/* Checks the save and begins a read transaction on it, which keeps it open. A database file is read
 * where it lies. */
scn_status sdb_source_begin(const scn_source *source, sdb_reader *reader,
                            const scn_progress *progress, scn_txn **out_txn, scn_error *error);

#endif
