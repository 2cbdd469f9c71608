/* Records in key order, in a tree whose copies share all that they have in common. Copying one is
 * free, and a change costs one path. Different copies may be used from different threads. */
#ifndef SDB_RECORD_TREE_H
#define SDB_RECORD_TREE_H

#include "storage/records/record.h"

/* A zeroed struct is empty. */
typedef struct sdb_record_tree {
    struct sdb_record_node *root;
    uint64_t count;
    uint64_t bytes; /* of memory, if nothing were shared */
} sdb_record_tree;

sdb_record_tree sdb_record_tree_copy(const sdb_record_tree *tree);
void sdb_record_tree_free(sdb_record_tree *tree);

/* The first record at or after `key`, until that one changes; no payload if there is none. */
sdb_record sdb_record_tree_seek(const sdb_record_tree *tree, sdb_key key);

/* {NULL, 0} if there is no such record. */
sdb_bytes sdb_record_tree_get(const sdb_record_tree *tree, sdb_key key);

/* False when out of memory, and the records are then as they were. */
bool sdb_record_tree_put(sdb_record_tree *tree, sdb_record record);
bool sdb_record_tree_remove(sdb_record_tree *tree, sdb_key key);

#endif
