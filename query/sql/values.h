/* scenedb's values as SQLite's. A list, map or struct becomes JSON, and a u64 from 2^63 up a
 * float. The first two calls return SQLite's result code. */
#ifndef SDB_SQL_VALUES_H
#define SDB_SQL_VALUES_H

#include "scenedb/value.h"
#include "storage/support/arena.h"

#include <sqlite3.h>

/* Copies the value, which must be well formed. */
int sdb_sql_bind(sqlite3_stmt *statement, int parameter, const scn_value *value);

/* Strings and bytes must last until the statement is reset. */
int sdb_sql_result(sqlite3_context *result, const scn_value *value);

/* Makes any value but null one that those calls give as JSON. False when out of memory. */
bool sdb_sql_make_json(scn_value *value, sdb_arena *arena);

#endif
