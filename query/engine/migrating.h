/* How statements behave in a migration that has the program's layouts: see db/scene/migration.h. */
#ifndef SDB_MIGRATING_H
#define SDB_MIGRATING_H

#include "query/engine/exec.h"

/* Gives the file the components and fields that the program names and only the layouts have. */
void sdb_supply_names(sdb_exec *exec);

typedef scn_status sdb_statement_runner(scn_txn *txn, const scn_query *query, scn_id current,
                                        scn_rows **out_rows);

/* Runs a statement on a file that may lack what it names. It succeeds with no rows if the file has
 * nothing for it to convert. Otherwise the layouts supply the missing members of structs. */
scn_status sdb_run_in_migration(sdb_statement_runner *run, scn_txn *txn, const scn_query *query,
                                scn_id current, scn_rows **out_rows);

#endif
