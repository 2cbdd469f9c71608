/* Arenas, lists and tables. Each starts as zeros, and remembers a failure to allocate. */
#ifndef GODOT_SUPPORT_H
#define GODOT_SUPPORT_H

#include "engine.h"

typedef struct arena {
    struct chunk *chunks;
    size_t used; /* of the first */
    bool failed;
} arena;

void *arena_take(arena *memory, size_t count, size_t size);
void arena_reset(arena *memory); /* keeps one chunk */
void arena_free(arena *memory);

/* Text as UTF-8 with a NUL; "" when out of memory. */
const char *arena_text(arena *memory, const char *text);
const char *text_of_string(arena *memory, const handle *string);
const char *name_of(arena *memory, object *node);
const char *text_of(arena *memory, const variant *value); /* a String, StringName or NodePath */

typedef struct list {
    void *data;
    size_t count, capacity;
    bool failed;
} list;

/* Makes room for one more item, or gives NULL. */
void *list_grow(list *of, size_t item_size);
void list_free(list *of);
#define LIST_ITEMS(of, type) ((type *)(of).data)
#define LIST_PUSH(of, type, ...)                                                                   \
    do {                                                                                           \
        void *slot = list_grow(&(of), sizeof(type));                                               \
        if (slot) *(type *)slot = __VA_ARGS__;                                                     \
    } while (0)

/* From numbers other than 0 to pointers. */
typedef struct table {
    struct table_slot {
        uint64_t key;
        void *value;
    } * slots;
    size_t count, capacity;
    bool failed;
} table;

void *table_get(const table *in, uint64_t key);
bool table_put(table *in, uint64_t key, void *value);
void table_free(table *in);

/* These never give 0. */
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
uint64_t hash_text(uint64_t seed, const char *text);
uint64_t hash_number(uint64_t seed, uint64_t number);

#endif
