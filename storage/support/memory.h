/* The library's one allocator: the C library's, or the host's. These behave as their namesakes. */
#ifndef SDB_MEMORY_H
#define SDB_MEMORY_H

#include <stddef.h>

void *sdb_malloc(size_t size);
void *sdb_calloc(size_t count, size_t size);
void *sdb_realloc(void *block, size_t size);
void sdb_free(void *block);
char *sdb_strdup(const char *text);
char *sdb_strndup(const char *text, size_t most);

/* For types that need more than the standard alignment, up to 128. The two go together. */
void *sdb_aligned_alloc(size_t alignment, size_t size);
void sdb_aligned_free(void *block);

#endif
