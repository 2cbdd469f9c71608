/* Choosing the keys that order siblings. */
#ifndef SDB_SORT_KEYS_H
#define SDB_SORT_KEYS_H

#include "db/entities/hierarchy.h"

/* The gap between siblings while there is room. */
#define SDB_SORT_STEP ((uint64_t)1 << 24)

/* Evenly spaced keys for the new children and for the present ones at positions `start` to `end`
 * around them, which must be renumbered to make room. Usually there are none of those. */
typedef struct sdb_sort_keys {
    uint64_t start, end;
    uint64_t first;
    uint64_t step;
} sdb_sort_keys;

/* For `count` new children at `position` among `present` ones. */
sdb_sort_keys sdb_sort_keys_for(scn_txn *txn, scn_id parent, uint64_t present, uint64_t position,
                                size_t count);

static inline uint64_t sdb_sort_key(sdb_sort_keys keys, uint64_t nth) {
    return keys.first + nth * keys.step;
}

/* Zeroes the ids in a longest run, not necessarily adjacent, whose `sorts` rise. `work` has room
 * for twice `count`. */
void sdb_clear_longest_rise(const uint64_t *sorts, scn_id *ids, size_t count, uint64_t *work);

#endif
