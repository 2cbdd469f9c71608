/* The differences between two scenes, found one entity at a time. */
#ifndef SDB_COMPARE_H
#define SDB_COMPARE_H

#include "db/diff/differ.h"

/* Each replaces what was found before. */
scn_status sdb_compare_metadata(sdb_differ *self);

/* For an entity or a forest of one side. Call it for a new parent before its children. An old
 * entity can differ only by being destroyed. */
scn_status sdb_compare_entity(sdb_differ *self, sdb_side side, scn_id id);

#endif
