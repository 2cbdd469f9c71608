/* The differences between two scenes, found one entity at a time. */
#ifndef SDB_COMPARE_H
#define SDB_COMPARE_H

#include "db/diff/pairing.h"
#include "db/entities/tag.h"

typedef struct sdb_differ {
    sdb_pairing pairing;
    bool is_source; /* the old scene came from a source file, which knows no metadata */
    bool id_locators;
    sdb_idset reordered;
    SDB_ARRAY(scn_difference) found;
    sdb_arena arena; /* what those point to */
    scn_id ids[2];   /* the entity in hand, by side */
    const char *locator;
    sdb_buffer text;
    sdb_tag_instances tags[2];
    sdb_ids lists[2];
} sdb_differ;

/* Each replaces what was found before. */
scn_status sdb_compare_metadata(sdb_differ *self);

/* For an entity or a forest of one side. Call it for a new parent before its children. An old
 * entity can differ only by being destroyed. */
scn_status sdb_compare_entity(sdb_differ *self, sdb_side side, scn_id id);

void sdb_differ_free(sdb_differ *self);

#endif
