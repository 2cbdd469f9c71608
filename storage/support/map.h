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

#endif
