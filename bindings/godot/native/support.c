#include "support.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* ---- Arenas ---- */

typedef struct chunk {
    struct chunk *next;
    size_t size;
    uint64_t words[];
} chunk;

enum { CHUNK_SIZE = 32 << 10 };

static bool add_chunk(arena *memory, size_t least) {
    size_t size = least > CHUNK_SIZE ? least : CHUNK_SIZE;
    chunk *added = malloc(sizeof *added + size);
    if (!added) return false;
    *added = (chunk){memory->chunks, size};
    memory->chunks = added;
    memory->used = 0;
    return true;
}

void *arena_take(arena *memory, size_t count, size_t size) {
    size_t bytes = (count * size + 7) & ~(size_t)7;
    bool fits = memory->chunks && bytes <= memory->chunks->size - memory->used;
    if (count > SIZE_MAX / 2 / size || (!fits && !add_chunk(memory, bytes))) {
        memory->failed = true;
        return NULL;
    }
    memory->used += bytes;
    return (char *)memory->chunks->words + memory->used - bytes;
}

void arena_reset(arena *memory) {
    while (memory->chunks && memory->chunks->next) {
        chunk *first = memory->chunks;
        memory->chunks = first->next;
        free(first);
    }
    *memory = (arena){memory->chunks};
}

void arena_free(arena *memory) {
    arena_reset(memory);
    free(memory->chunks);
    memory->chunks = NULL;
}

const char *arena_text(arena *memory, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = arena_take(memory, size, 1);
    return copy ? memcpy(copy, text, size) : "";
}

const char *text_of_string(arena *memory, const handle *string) {
    char start[256];
    if (!string->pointer) return "";
    int64_t size = gd.string_to_utf8_chars(string, start, sizeof start);
    char *text = arena_take(memory, (size_t)size + 1, 1);
    if (!text) return "";
    if ((size_t)size <= sizeof start)
        memcpy(text, start, (size_t)size);
    else
        gd.string_to_utf8_chars(string, text, size);
    text[size] = 0;
    return text;
}

static const char *text_of_own_string(arena *memory, handle string) {
    const char *text = text_of_string(memory, &string);
    drop_raw(TYPE(STRING), &string);
    return text;
}

const char *name_of(arena *memory, object *node) {
    handle name = {0};
    GET(node, Node_get_name, &name);
    const char *text = text_of_own_string(memory, string_of_name(&name));
    drop_raw(TYPE(STRING_NAME), &name);
    return text;
}

const char *text_of(arena *memory, const variant *value) {
    variant text = type_of(value) == TYPE(STRING) ? copy_of(value) : construct(TYPE(STRING), value);
    handle string = {0};
    if (type_of(&text) == TYPE(STRING)) unwrap(&text, &string);
    drop(&text);
    return text_of_own_string(memory, string);
}

/* ---- Lists ---- */

void *list_grow(list *of, size_t item_size) {
    if (of->count == of->capacity) {
        size_t capacity = 2 * of->capacity + 64;
        void *data = realloc(of->data, capacity * item_size);
        if (!data) {
            of->failed = true;
            return NULL;
        }
        of->data = data;
        of->capacity = capacity;
    }
    return (char *)of->data + of->count++ * item_size;
}

void list_free(list *of) {
    free(of->data);
    *of = (list){0};
}

/* ---- Tables ---- */

static struct table_slot *slot_for(const table *in, uint64_t key) {
    size_t mask = in->capacity - 1, at = (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & mask;
    while (in->slots[at].key && in->slots[at].key != key) at = (at + 1) & mask;
    return &in->slots[at];
}

void *table_get(const table *in, uint64_t key) {
    return in->count ? slot_for(in, key)->value : NULL;
}

static bool make_room(table *in) {
    if (2 * in->count < in->capacity) return true;
    table grown = {NULL, in->count, in->capacity ? 2 * in->capacity : 16, in->failed};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots) return false;
    for (size_t i = 0; i < in->capacity; i++)
        if (in->slots[i].key) *slot_for(&grown, in->slots[i].key) = in->slots[i];
    free(in->slots);
    *in = grown;
    return true;
}

bool table_put(table *in, uint64_t key, void *value) {
    if (!key || !make_room(in)) {
        in->failed = in->failed || key;
        return false;
    }
    struct table_slot *slot = slot_for(in, key);
    in->count += !slot->key;
    *slot = (struct table_slot){key, value};
    return true;
}

void table_free(table *in) {
    free(in->slots);
    *in = (table){0};
}

/* ---- Hashes ---- */

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    return XXH3_64bits_withSeed(data, size, seed) | 1;
}

uint64_t hash_text(uint64_t seed, const char *text) { return hash_bytes(seed, text, strlen(text)); }

uint64_t hash_number(uint64_t seed, uint64_t number) {
    return XXH3_64bits_withSeed(&number, sizeof number, seed) | 1;
}
