#include "storage/support/array.h"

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

static int compare_ids(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void sdb_ids_sort(sdb_ids *ids) { sdb_array_sort(ids, compare_ids); }
void sdb_ids_free(sdb_ids *ids) { sdb_array_free(ids); }
