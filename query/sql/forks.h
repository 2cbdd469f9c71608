/* SQLite's mutexes are shared by the whole process. If a thread holds one during a fork, it stays
 * locked in the child for good. So each use of SQLite is counted, and such a child is refused. */
#ifndef SDB_SQL_FORKS_H
#define SDB_SQL_FORKS_H

#include "scenedb/base.h"

/* SCN_MISUSE in such a child. Each success needs its sdb_sqlite_leave. */
scn_status sdb_sqlite_enter(scn_error *error);
void sdb_sqlite_leave(void);

#endif
