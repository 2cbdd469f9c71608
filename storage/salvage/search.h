/* Searching a damaged save, of either kind, for its records. The file is only read. */
#ifndef SDB_SEARCH_H
#define SDB_SEARCH_H

#include "storage/platform/streams.h"
#include "storage/salvage/remains.h"

/* The source is checked. SCN_NOT_A_DATABASE if nothing is found. A wrong key and a newer format are
 * refused as by any reader. The caller frees the remains, also after a failure. */
scn_status sdb_search_save(const scn_source *source, sdb_reader *reader,
                           const scn_progress *progress, sdb_remains *remains, scn_error *error);

#endif
