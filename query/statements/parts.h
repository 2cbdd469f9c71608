/* Setting and removing the parts of a field. */
#ifndef SDB_PARTS_H
#define SDB_PARTS_H

#include "query/engine/exec.h"

/* What an item does to one entity, or to one of the many parts that it takes there. */
typedef struct sdb_write {
    const sdb_edit_item *item; /* NULL once it is done */
    scn_value value;
    const scn_value *path; /* a name, index or key for each of the item's steps */
    scn_id id;
} sdb_write;

typedef SDB_ARRAY(sdb_write) sdb_writes;

/* Adds the item's writes for the entity, with their values in the arena. There is just one unless a
 * step takes many parts, and then the entity must have the component. */
void sdb_writes_plan(sdb_exec *exec, const sdb_edit_item *item, scn_id id, sdb_arena *arena,
                     sdb_writes *out);

/* Does the first of the writes, whose item has steps, and those after it that belong with it.
 * Returns whether it removed something. */
bool sdb_write_parts(sdb_exec *exec, sdb_write *writes, size_t count);

#endif
