/* From expressions to the indexes that hold their values. */
#ifndef SDB_ADDRESSES_H
#define SDB_ADDRESSES_H

#include "db/indexes/indexes.h"
#include "query/engine/exec.h"

/* False unless the expression is name(), or a field with steps that are the same for all entities.
 * `out` points into `room`. */
bool sdb_address_of(sdb_exec *exec, const sdb_expr *expr, scn_value room[SDB_LONGEST_ADDRESS],
                    sdb_address *out);

/* The index of the expression's values, or of their elements if those are lists; or NULL. */
const sdb_field_index *sdb_index_for(sdb_exec *exec, const sdb_expr *expr, sdb_arena *arena);

#endif
