/* A layout's struct, copied to outlive its transaction, in one block with all that it points to. */
#ifndef SDB_STRUCT_COPY_H
#define SDB_STRUCT_COPY_H

#include "scenedb/component.h"

#include <stdalign.h>

typedef struct sdb_struct_copy {
    struct sdb_struct_copy *next_retired;
    alignas(max_align_t) unsigned char value[];
} sdb_struct_copy;

/* NULL when out of memory. The caller frees it. */
sdb_struct_copy *sdb_struct_copy_create(const scn_layout_desc *desc, const void *value);

/* Compares the fields bit for bit, and nothing between them. */
bool sdb_struct_copy_equals(const scn_layout_desc *desc, const sdb_struct_copy *copy,
                            const void *value);

#endif
