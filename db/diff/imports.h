/* What a diff of full imports leaves out, because it is no change to the project's scenes. */
#ifndef SDB_DIFF_IMPORTS_H
#define SDB_DIFF_IMPORTS_H

#include "db/diff/differ.h"
#include "db/schema/schema.h"

/* With a NULL field, it tells whether gaining or losing the component is no news in itself. */
bool sdb_is_bookkeeping(const char *component, const char *field);

/* Of an entity without a partner: whether it only came with an instance or a reference. */
bool sdb_is_brought_along(sdb_differ *differ, sdb_side side, scn_id id);

/* False for a file, a folder and a resource, whose order means nothing. */
bool sdb_is_imported_node(scn_txn *txn, scn_id id);

/* Each import chooses which properties are fields, and puts the others in a map. So this gives a
 * side that lacks a field the map's entry, and takes from the map what the other side has as
 * fields. The arrays are by side, and have NULL for what a side lacks. */
void sdb_align_spilled(sdb_differ *differ, const sdb_type *const types[2],
                       const sdb_field *const fields[2], scn_value values[2]);

#endif
