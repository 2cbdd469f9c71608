/* The state of a comparison, and the differences that it has found. */
#ifndef SDB_DIFFER_H
#define SDB_DIFFER_H

#include "db/core/value.h"
#include "db/diff/pairing.h"
#include "db/entities/tag.h"

#include <string.h>

typedef struct sdb_differ {
    sdb_pairing pairing;
    bool is_source; /* the old scene came from a source file, which knows no metadata */
    bool id_locators;
    sdb_idset reordered;
    SDB_ARRAY(scn_difference) found; /* its `failed` stands for any lack of memory */
    sdb_arena arena;                 /* what those point to */
    scn_id ids[2];                   /* the entity in hand, by side */
    const char *locator;
    sdb_buffer text;
    sdb_buffer path; /* from a component to the part of a field in hand */
    sdb_tag_instances tags[2];
    sdb_ids lists[2];
} sdb_differ;

/* These last as long as what was found. After a failure they give NULL or "". */
void *sdb_differ_alloc(sdb_differ *self, size_t count, size_t size);
const char *sdb_differ_keep(sdb_differ *self, const sdb_buffer *text);
const char *sdb_differ_locate(sdb_differ *self, sdb_side side, scn_id id);

/* An old value with the new side's ids. An entity without a partner becomes its old locator. */
scn_value sdb_differ_translate(sdb_differ *self, scn_value value);

/* Adds a difference of the entity in hand. It translates the old value. */
void sdb_differ_report(sdb_differ *self, scn_difference_kind kind, const char *subject,
                       const char *field, scn_value old_value, scn_value new_value);

void sdb_differ_free(sdb_differ *self);

#endif
