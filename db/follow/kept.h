/* A layout's struct, kept beyond its transaction in one block with all that it points to. */
#ifndef SDB_KEPT_H
#define SDB_KEPT_H

#include "scenedb/component.h"

#include <stdalign.h>

typedef struct sdb_kept {
    struct sdb_kept *next_retired;
    alignas(max_align_t) unsigned char value[];
} sdb_kept;

/* NULL when out of memory. The caller frees it. */
sdb_kept *sdb_kept_create(const scn_layout_desc *desc, const void *value);

/* Compares the fields bit for bit, and nothing between them. */
bool sdb_kept_equals(const scn_layout_desc *desc, const sdb_kept *kept, const void *value);

#endif
