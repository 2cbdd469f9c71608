/* The lowest few of many numbers, in a heap with the highest of them on top. */
#ifndef SDB_LOWEST_H
#define SDB_LOWEST_H

#include "storage/support/array.h"

/* Start with `wanted` set, to 1 or more. Running out of memory sets `heap.failed`. */
typedef struct sdb_lowest {
    size_t wanted;
    sdb_ids heap;
} sdb_lowest;

/* No number above this can be among them. */
static inline uint64_t sdb_lowest_bar(const sdb_lowest *lowest) {
    return lowest->heap.count < lowest->wanted ? UINT64_MAX : lowest->heap.items[0];
}

void sdb_lowest_offer(sdb_lowest *lowest, uint64_t number);

#endif
