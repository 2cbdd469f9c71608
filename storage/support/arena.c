#include "storage/support/arena.h"

#include "storage/support/compiler.h"
#include "storage/support/memory.h"

#include <stdint.h>
#include <string.h>

/* Allocators are quickest up to 1 KiB, and a small query makes several arenas. */
enum { FIRST_BLOCK = 1008, LARGEST_BLOCK = 1 << 20, ALIGNMENT = _Alignof(sdb_most_aligned) };

typedef struct sdb_arena_block {
    struct sdb_arena_block *older;
    size_t size;
    sdb_most_aligned data[];
} block;

static void *take(sdb_arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) return NULL;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || size > arena->newest->size - arena->used) {
        size_t room = arena->newest ? 2 * arena->newest->size : FIRST_BLOCK;
        if (room > LARGEST_BLOCK) room = LARGEST_BLOCK;
        if (room < size) room = size;
        block *fresh = sdb_malloc(sizeof *fresh + room);
        if (!fresh) return NULL;
        fresh->older = arena->newest;
        fresh->size = room;
        *arena = (sdb_arena){fresh, 0};
    }
    arena->used += size;
    return (char *)arena->newest->data + arena->used - size;
}

void *sdb_arena_alloc(sdb_arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / size) return NULL;
    void *memory = take(arena, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *sdb_arena_copy(sdb_arena *arena, const void *data, size_t size) {
    char *copy = size < SIZE_MAX ? take(arena, size + 1) : NULL;
    if (!copy) return NULL;
    if (size) memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

char *sdb_arena_copy_text(sdb_arena *arena, const char *text) {
    return sdb_arena_copy(arena, text, strlen(text));
}

static void free_blocks(block *newest) {
    while (newest) {
        block *older = newest->older;
        sdb_free(newest);
        newest = older;
    }
}

void sdb_arena_reset(sdb_arena *arena) {
    if (!arena->newest) return;
    free_blocks(arena->newest->older);
    arena->newest->older = NULL;
    arena->used = 0;
}

void sdb_arena_free(sdb_arena *arena) {
    free_blocks(arena->newest);
    *arena = (sdb_arena){0};
}
