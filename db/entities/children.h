/* Changing a parent's list of children, and their links to it. */
#ifndef SDB_CHILDREN_H
#define SDB_CHILDREN_H

#include "db/entities/hierarchy.h"

/* Links entities that are in no list into `parent`'s, from `position` on or at its end. `names` are
 * as stored, but not in the store; NULL reads them. */
void sdb_children_insert(scn_txn *txn, scn_id parent, uint64_t position, const scn_id *ids,
                         const sdb_bytes *names, size_t count);

enum { SDB_MOST_FOUNDED = 64 };

/* Links in one go those of the new entities from `first` on whose parents are among them. The
 * others still need sdb_children_insert. */
void sdb_children_found(scn_txn *txn, scn_id first, const scn_id *parents, const sdb_bytes *names,
                        size_t count);

/* Takes the entity out of its parent's list. Its link stays as it was. */
void sdb_children_remove(scn_txn *txn, scn_id id);

/* Empties the lists of these parents. */
void sdb_children_clear(scn_txn *txn, sdb_id_word ids);

/* Stores the entity's new name, and keeps its parent's index of names right. */
void sdb_children_rename(scn_txn *txn, scn_id id, sdb_bytes name);

/* Warns, once for each name and handle, if several roots of `forest` have this one. */
void sdb_warn_if_roots_collide(scn_txn *txn, scn_id forest, const char *name, size_t size);

/* Reports damage unless the list, its index of names and its children's links agree. */
void sdb_children_validate(scn_txn *txn, scn_id parent);

#endif
