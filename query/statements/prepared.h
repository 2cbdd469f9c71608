/* Preparing the statements of a script one by one. */
#ifndef SDB_PREPARED_H
#define SDB_PREPARED_H

#include "query/engine/parameters.h"

/* Runs one statement of a script. */
typedef scn_status sdb_script_step(void *context, const scn_query *query, scn_rows **out_rows);

/* Prepares and runs each statement. `step` leaves its failures in `error`. */
scn_status sdb_script_run(const char *text, sdb_script_step *step, void *context,
                          scn_rows **out_rows, scn_error *error);

#endif
