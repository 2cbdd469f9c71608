#include "storage/support/map.h"

#include "storage/support/memory.h"

static size_t home(const sdb_map *map, uint64_t key) {
    uint64_t mixed = (key ^ key >> 32) * 0x9E3779B97F4A7C15U;
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

/* The key's slot, or the free one where it would go. */
static sdb_map_slot *probe(const sdb_map *map, uint64_t key) {
    size_t at = home(map, key);
    while (map->slots[at].key && map->slots[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

uint64_t *sdb_map_find(const sdb_map *map, uint64_t key) {
    if (!map->count) return NULL;
    sdb_map_slot *slot = probe(map, key);
    return slot->key ? &slot->value : NULL;
}

void *sdb_map_find_pointer(const sdb_map *map, uint64_t key) {
    return map->count ? sdb_map_pointer_at(map, (size_t)(probe(map, key) - map->slots)) : NULL;
}

static bool grow(sdb_map *map) {
    sdb_map grown = {.capacity = map->capacity ? 2 * map->capacity : 16, .count = map->count};
    grown.slots = sdb_calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots) return false;
    for (size_t at = 0; at < map->capacity; at++) {
        if (map->slots[at].key) *probe(&grown, map->slots[at].key) = map->slots[at];
    }
    sdb_free(map->slots);
    *map = grown;
    return true;
}

bool sdb_map_put(sdb_map *map, uint64_t key, uint64_t value) {
    if (2 * map->count >= map->capacity && !grow(map)) return false;
    sdb_map_slot *slot = probe(map, key);
    map->count += !slot->key;
    *slot = (sdb_map_slot){key, value};
    return true;
}

void sdb_map_remove(sdb_map *map, uint64_t key) {
    if (!sdb_map_find(map, key)) return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(probe(map, key) - map->slots);
    /* Pull back each follower that the hole would cut off from its home slot. */
    for (size_t at = (hole + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        if (((at - home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].key = 0;
    map->count--;
}

void sdb_map_free(sdb_map *map) {
    sdb_free(map->slots);
    *map = (sdb_map){0};
}
