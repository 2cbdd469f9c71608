/* scenedb's values as SQLite's. A list becomes JSON, and a u64 from 2^63 up a float. Both calls
 * return SQLite's result code. */
#ifndef SDB_SQL_VALUES_H
#define SDB_SQL_VALUES_H

#include "scenedb/value.h"

#include <sqlite3.h>

/* Copies the value, which must be well formed. */
int sdb_sql_bind(sqlite3_stmt *statement, int parameter, const scn_value *value);

/* Strings and bytes must last until the statement is reset. */
int sdb_sql_result(sqlite3_context *result, const scn_value *value);

#endif
