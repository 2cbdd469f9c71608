#include "storage/support/arena.h"

#include "storage/support/memory.h"

/* Allocators are quickest up to 1 KiB, and a small query makes several arenas. */
enum { FIRST_BLOCK = 1008, LARGEST_BLOCK = 1 << 20 };

typedef struct sdb_arena_block {
    struct sdb_arena_block *older;
    size_t size;
    sdb_most_aligned data[];
} block;

static sdb_arena at_start_of(block *newest) {
    return (sdb_arena){newest, (char *)newest->data, newest->size};
}

bool sdb_arena_grow(sdb_arena *arena, size_t size) {
    size_t room = arena->newest ? 2 * arena->newest->size : FIRST_BLOCK;
    if (room > LARGEST_BLOCK) room = LARGEST_BLOCK;
    if (room < size) room = size;
    block *fresh = sdb_malloc(sizeof *fresh + room);
    if (!fresh) return false;
    fresh->older = arena->newest;
    fresh->size = room;
    *arena = at_start_of(fresh);
    return true;
}

void *sdb_arena_copy(sdb_arena *arena, const void *data, size_t size) {
    char *copy = size < SIZE_MAX ? sdb_arena_take(arena, size + 1) : NULL;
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
    *arena = at_start_of(arena->newest);
}

void sdb_arena_free(sdb_arena *arena) {
    free_blocks(arena->newest);
    *arena = (sdb_arena){0};
}
