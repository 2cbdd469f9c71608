/* What a diff of full imports leaves out, because it is no change to the project's scenes. */
#ifndef SDB_DIFF_IMPORTS_H
#define SDB_DIFF_IMPORTS_H

#include "db/diff/differ.h"

/* With a NULL field, it tells whether gaining or losing the component is no news in itself. */
bool sdb_is_bookkeeping(const char *component, const char *field);

/* Of an entity without a partner: whether it only came with an instance or a reference. */
bool sdb_is_brought_along(sdb_differ *differ, sdb_side side, scn_id id);

#endif
