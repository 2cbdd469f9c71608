#include "storage/support/array.h"

#include "storage/support/compiler.h"

#include <stdlib.h>

void *sdb_array_grow(void *items, size_t item_size, size_t count, size_t more, size_t *capacity,
                     bool *failed) {
    enum { FEWEST = 32, LARGE_ITEM = 16 };
    size_t wanted = count + (more > count ? more : count);
    size_t fewest = item_size < LARGE_ITEM ? FEWEST : FEWEST / 8;
    if (wanted < fewest) wanted = fewest;
    bool overflows = more > SIZE_MAX / 2 / item_size - count;
    void *grown = overflows ? NULL : sdb_realloc(items, wanted * item_size);
    if (!grown) {
        *failed = true;
        return items;
    }
    *capacity = wanted;
    return grown;
}

void sdb_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *left, const void *right)) {
    if (count > 1) qsort(items, count, item_size, compare);
}

uint64_t *sdb_ids_extend(sdb_ids *ids, size_t count) { return sdb_array_extend(ids, count); }

static void sort_by_inserting(uint64_t *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        uint64_t item = items[next];
        size_t at = next;
        for (; at && items[at - 1] > item; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

/* In place, by the highest six bits that differ, and then each bucket likewise. It takes a fraction
 * of qsort's time. */
static void sort_by_bits(uint64_t *items, size_t count) {
    enum { FEW = 24, BUCKETS = 64 };
    if (count <= FEW) {
        sort_by_inserting(items, count);
        return;
    }
    uint64_t differing = BUCKETS - 1;
    bool is_sorted = true;
    for (size_t at = 1; at < count; at++) {
        differing |= items[at] ^ items[0];
        is_sorted &= items[at - 1] <= items[at];
    }
    if (is_sorted) return;
    unsigned shift = sdb_highest_bit(differing) - sdb_highest_bit(BUCKETS - 1);
    size_t next[BUCKETS], ends[BUCKETS] = {0};
    for (size_t at = 0; at < count; at++) ends[(items[at] >> shift) % BUCKETS]++;
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++]) {
        next[bucket] = start;
        ends[bucket] += start;
    }
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++]) {
        while (next[bucket] < ends[bucket]) {
            uint64_t item = items[next[bucket]];
            size_t home = next[(item >> shift) % BUCKETS]++;
            if (home >= ends[bucket]) items[next[bucket]] = items[home];
            items[home] = item;
        }
        sort_by_bits(items + start, ends[bucket] - start);
    }
}

void sdb_ids_sort(sdb_ids *ids) { sort_by_bits(ids->items, ids->count); }

void sdb_ids_sort_once_each(sdb_ids *ids) {
    sdb_ids_sort(ids);
    size_t kept = 0;
    for (size_t at = 0; at < ids->count; at++) {
        if (!kept || ids->items[at] != ids->items[kept - 1]) ids->items[kept++] = ids->items[at];
    }
    ids->count = kept;
}

void sdb_ids_free(sdb_ids *ids) { sdb_array_free(ids); }
