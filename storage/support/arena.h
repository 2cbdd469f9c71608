/* Memory that is freed all at once. A zeroed struct is an empty arena. */
#ifndef SDB_ARENA_H
#define SDB_ARENA_H

#include "storage/support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct sdb_arena {
    struct sdb_arena_block *newest;
    char *next; /* in that block */
    size_t room;
} sdb_arena;

/* Starts a block that has room for `size` bytes. False when out of memory. */
bool sdb_arena_grow(sdb_arena *arena, size_t size);

/* Uninitialised, and aligned for any type; NULL when out of memory. */
static inline void *sdb_arena_take(sdb_arena *arena, size_t size) {
    enum { ALIGNMENT = _Alignof(sdb_most_aligned) };
    if (size > SIZE_MAX / 2) return NULL;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if ((!arena->next || size > arena->room) && !sdb_arena_grow(arena, size)) return NULL;
    arena->room -= size;
    arena->next += size;
    return arena->next - size;
}

/* The same, zeroed; also NULL when the size overflows. */
static inline void *sdb_arena_alloc(sdb_arena *arena, size_t count, size_t size) {
    void *memory = size && count > SIZE_MAX / size ? NULL : sdb_arena_take(arena, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

/* A copy with a NUL after it, or NULL. */
void *sdb_arena_copy(sdb_arena *arena, const void *data, size_t size);
char *sdb_arena_copy_text(sdb_arena *arena, const char *text);

/* Forgets every allocation and keeps one block for the next ones. */
void sdb_arena_reset(sdb_arena *arena);
void sdb_arena_free(sdb_arena *arena);

#endif
