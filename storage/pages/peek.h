/* The record store that reads a database file's pages itself. It takes no lock and leaves no trace,
 * and it checks each record that it reads.
 *
 * Nothing keeps a writer from reusing the pages of a view. So a record that is first asked for too
 * late gives SCN_BUSY, and those read before stay. */
#ifndef SDB_PEEK_H
#define SDB_PEEK_H

#include "storage/platform/streams.h"
#include "storage/records/backend.h"

/* Takes over the reader, also when it fails. */
scn_status sdb_peek_open(sdb_reader *reader, sdb_backend **out_backend, scn_error *error);

#endif
