/* A user's SQL on a connection of its own that can only read. */
#ifndef SDB_SQL_READING_H
#define SDB_SQL_READING_H

#include "query/sql/image.h"
#include "scenedb/query.h"

typedef struct sdb_reading sdb_reading;

/* Reads an image, which it takes over, or else the file at `mirror`. This fixes the revision that
 * the statement will see, so call it under that file's guard. NULL when out of memory; any other
 * failure is kept for sdb_reading_start. */
sdb_reading *sdb_reading_begin(sdb_image *image, const char *mirror, const scn_progress *progress);

/* Runs the statement up to its first row, and takes over the reading, also when it fails.
 * `*out_unusable` says whether the fault lies with the mirror's file. */
scn_status sdb_reading_start(sdb_reading *reading, const char *text,
                             const scn_named_value *parameters, size_t parameter_count,
                             scn_rows **out_rows, bool *out_unusable, scn_error *error);

#endif
