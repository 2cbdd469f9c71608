/* A layout's struct, copied to outlive its transaction, in one block with all that it points to. */
#ifndef SDB_STRUCT_COPY_H
#define SDB_STRUCT_COPY_H

#include "scenedb/component.h"
#include "storage/support/buffer.h"
#include "storage/support/compiler.h"

#include <stdalign.h>

typedef struct sdb_struct_copy {
    struct sdb_struct_copy *next_retired;
    sdb_bytes encoded; /* what it was made from */
    alignas(sdb_most_aligned) unsigned char value[];
} sdb_struct_copy;

/* From what sdb_component_read_encoded gave. NULL when out of memory. The caller frees it. */
sdb_struct_copy *sdb_struct_copy_create(const scn_layout *layout, sdb_bytes encoded);

bool sdb_struct_copy_equals(const sdb_struct_copy *copy, sdb_bytes encoded);

#endif
