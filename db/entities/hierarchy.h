/* Parents and ordered children. A `parent` is an entity or a forest. */
#ifndef SDB_HIERARCHY_H
#define SDB_HIERARCHY_H

#include "db/entities/entity.h"
#include "storage/structures/column.h"

/* Sort keys lie between 0 and 2^53, and a first child gets the middle. */
#define SDB_FIRST_SORT ((uint64_t)1 << 52)

/* The column of sdb_link rows, for passes over many entities. */
sdb_column sdb_links(void);

/* After a failure the parent is SCN_SCENE, so that a climb ends. */
sdb_link sdb_link_get(scn_txn *txn, scn_id id);

/* The next id of a climb that has taken `*steps` steps, 0 at first. A crafted file can hold a
 * cycle: that is reported as damage, and the climb ends. */
scn_id sdb_climb(scn_txn *txn, scn_id id, uint64_t *steps);

/* Appends the entity and its ancestors, nearest first and at most `most` of them. Returns the next.
 */
scn_id sdb_ancestry(scn_txn *txn, scn_id id, size_t most, sdb_ids *lineage);

uint64_t sdb_child_count(scn_txn *txn, scn_id parent);

/* Stores up to `capacity` children from position `first` on, and returns how many it stored. */
size_t sdb_children_read(scn_txn *txn, scn_id parent, uint64_t first, scn_id *out, size_t capacity);
void sdb_children_append_to(scn_txn *txn, scn_id parent, sdb_ids *out);

/* The entity's position among its siblings. Logarithmic. */
uint64_t sdb_child_index(scn_txn *txn, scn_id id);

/* The lowest id above `after` among the children of that nonempty name, or SCN_NO_ID. */
scn_id sdb_child_named(scn_txn *txn, scn_id parent, const char *name, size_t size, scn_id after);

/* Adds every descendant of `start` to the set. A child that is already there is not entered. */
void sdb_descendants_add_to(scn_txn *txn, scn_id start, sdb_idset *set);

/* The same, counting each entity against `*budget`. False, with the set incomplete, once that runs
 * out. Unless `among` is 0, only the members of that stored set are added, and every child is
 * entered. */
bool sdb_descendants_add_within(scn_txn *txn, scn_id start, uint64_t among, sdb_idset *set,
                                uint64_t *budget);

/* An entity to visit or, with no id, a place from which to read more of a parent's children. */
typedef struct sdb_descent_entry {
    scn_id id;
    scn_id parent;
    uint64_t depth;
    uint64_t position;
} sdb_descent_entry;

/* Yields the descendants of `start` depth first, parents before children, in memory that follows
 * the depth. The hierarchy must not change meanwhile. */
typedef struct sdb_descent {
    scn_txn *txn;
    SDB_ARRAY(sdb_descent_entry) stack;
    scn_id id;      /* the entity that sdb_descent_next reached */
    scn_id parent;  /* its parent */
    uint64_t depth; /* 0 for a child of `start` */
    bool skip;      /* set it to pass over that entity's descendants */
    uint64_t steps;
} sdb_descent;

sdb_descent sdb_descent_begin(scn_txn *txn, scn_id start);
bool sdb_descent_next(sdb_descent *descent);
void sdb_descent_end(sdb_descent *descent);

/* Appends the locator of an entity or a forest; "@id" for an id that is not alive. */
void sdb_locator_append(scn_txn *txn, scn_id id, sdb_buffer *out);

/* A locator short enough for a message. */
typedef struct sdb_label {
    char text[120];
} sdb_label;

sdb_label sdb_label_of(scn_txn *txn, scn_id id);

/* Makes live entities children of `parent` from `position` on. The caller has ruled out cycles. */
void sdb_move(scn_txn *txn, scn_id parent, uint64_t position, const scn_id *ids, size_t count);

/* scn_entity_destroy_many for a set of live ids, to which it adds what the flags bring in. */
scn_status sdb_destroy(scn_txn *txn, sdb_idset *set, uint32_t flags, uint64_t *out_destroyed);

#endif
