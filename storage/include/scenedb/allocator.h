/* Giving the library an engine's own allocator. The rules in base.h apply. */
#ifndef SCENEDB_ALLOCATOR_H
#define SCENEDB_ALLOCATOR_H

#include "scenedb/base.h"

SCN_BEGIN_DECLS

/** Three functions that behave as malloc, realloc and free do, on any thread. Blocks are aligned
 *  for any standard type. They never get a size of 0 or a NULL block, and must not call the
 *  library. Returning NULL makes the library's call give SCN_NO_MEMORY. */
typedef struct scn_allocator {
    size_t struct_size;
    void *(*allocate)(void *context, size_t size);
    void *(*reallocate)(void *context, void *block, size_t size);
    void (*release)(void *context, void *block);
    void *context;
} scn_allocator;

/** Sends all of the library's own allocations in this process to `allocator`. Call it first, while
 *  no other thread is in the library: once anything was allocated it gives SCN_MISUSE.
 *  LMDB, SQLite and libyaml still use the C library's; docs/install.md says for what. */
SCN_API scn_status scn_allocator_set(const scn_allocator *allocator, scn_error *error);

SCN_END_DECLS
#endif
