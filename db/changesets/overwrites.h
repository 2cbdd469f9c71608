/* Recording the common change, to some fields of components that an entity had before and still
 * has. Their stored bytes show which, and numbers go from there straight into the cells. */
#ifndef SDB_OVERWRITES_H
#define SDB_OVERWRITES_H

#include "db/changesets/reading.h"

typedef struct sdb_overwritten sdb_overwritten;

/* A component of some neighbouring entities that is still to be compared. */
typedef struct sdb_overwrite {
    sdb_overwritten *known;
    scn_id first;
    size_t count;
} sdb_overwrite;

enum { SDB_MOST_WAITING = 64 };

/* Set the first two members, and zero the rest. Both scenes must have the same types. Running out
 * of memory fails the writer. */
typedef struct sdb_overwrites {
    sdb_scene_reader *readers; /* before and after */
    sdb_cell_writer *writer;
    sdb_arena arena;
    sdb_map known;            /* a type's number -> its sdb_overwritten */
    sdb_overwritten *in_word; /* a list, by name */
    /* Scattered rows are slow to reach one by one, so memory is asked for many at a time. */
    sdb_overwrite waiting[SDB_MOST_WAITING];
    size_t waiting_count;
} sdb_overwrites;

/* Says that a component may have changed for some of the 64 entities from `first` on. Gives those
 * of them that lack it on either side, which are not for sdb_overwrites_record. */
uint64_t sdb_overwrites_add(sdb_overwrites *self, uint64_t component, scn_id first, uint64_t bits);

/* Writes the cells of some of those entities, at the latest in the next flush. */
void sdb_overwrites_record(sdb_overwrites *self, scn_id first, uint64_t bits);
void sdb_overwrites_flush(sdb_overwrites *self);

/* Forgets what was added, before other entities are. */
void sdb_overwrites_end_word(sdb_overwrites *self);
void sdb_overwrites_free(sdb_overwrites *self);

#endif
