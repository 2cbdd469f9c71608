/* How statements behave in a migration that has the program's layouts: see db/scene/migration.h. */
#ifndef SDB_MIGRATING_H
#define SDB_MIGRATING_H

#include "query/engine/exec.h"

/* Gives the file the components and fields that the program names and only the layouts have. */
void sdb_supply_names(sdb_exec *exec);

/* Whether a statement that was refused has nothing to convert, since it is about a component that
 * no entity has. The file then need not have the fields that it names. */
bool sdb_has_nothing_to_migrate(scn_txn *txn, const sdb_program *program);

#endif
