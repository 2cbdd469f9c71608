/* A hash map from nonzero numbers to numbers. A zeroed struct is an empty map. */
#ifndef SDB_MAP_H
#define SDB_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sdb_map_slot {
    uint64_t key; /* 0 in a free slot */
    uint64_t value;
} sdb_map_slot;

typedef struct sdb_map {
    sdb_map_slot *slots;
    size_t capacity;
    size_t count;
} sdb_map;

/* The key's value until the map next changes, or NULL. */
uint64_t *sdb_map_find(const sdb_map *map, uint64_t key);

/* False when out of memory. */
bool sdb_map_put(sdb_map *map, uint64_t key, uint64_t value);
void sdb_map_remove(sdb_map *map, uint64_t key);
void sdb_map_free(sdb_map *map);

/* For a map whose values are pointers. A free slot and a missing key give NULL. */
static inline void *sdb_map_pointer_at(const sdb_map *map, size_t slot) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the number was a pointer */
    return map->slots[slot].key ? (void *)(uintptr_t)map->slots[slot].value : NULL;
}

void *sdb_map_find_pointer(const sdb_map *map, uint64_t key);

static inline bool sdb_map_put_pointer(sdb_map *map, uint64_t key, void *pointer) {
    return sdb_map_put(map, key, (uintptr_t)pointer);
}

#endif
