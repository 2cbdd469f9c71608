/* Memory that is freed all at once. A zeroed struct is an empty arena. */
#ifndef SDB_ARENA_H
#define SDB_ARENA_H

#include <stddef.h>

typedef struct sdb_arena {
    struct sdb_arena_block *newest;
    size_t used; /* bytes of the newest block */
} sdb_arena;

/* Zeroed, aligned for any type; NULL when out of memory or when the size overflows. */
void *sdb_arena_alloc(sdb_arena *arena, size_t count, size_t size);

/* A copy with a NUL after it, or NULL. */
void *sdb_arena_copy(sdb_arena *arena, const void *data, size_t size);
char *sdb_arena_copy_text(sdb_arena *arena, const char *text);

/* Forgets every allocation and keeps one block for the next ones. */
void sdb_arena_reset(sdb_arena *arena);
void sdb_arena_free(sdb_arena *arena);

#endif
