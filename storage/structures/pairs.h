/* Sorted sets of number pairs, one for each owner id. A small set is an array in a blob column; a
 * large one is a B+ tree with counts, so that finding, inserting, removing and going to a position
 * are all logarithmic. */
#ifndef SDB_PAIRS_H
#define SDB_PAIRS_H

#include "storage/structures/store.h"
#include "storage/support/idset.h"

/* Ordered by key, then value. */
typedef struct sdb_pair {
    uint64_t key;
    uint64_t value;
} sdb_pair;

/* For qsort. */
static inline int sdb_pair_order(const void *left, const void *right) {
    const sdb_pair *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

typedef struct sdb_pairs {
    sdb_store *store;
    uint64_t column;
    uint64_t owner;
} sdb_pairs;

/* Neighbouring pairs of a set, until the set next changes. */
typedef struct sdb_pair_span {
    const sdb_pair *pairs;
    size_t count;
} sdb_pair_span;

uint64_t sdb_pairs_count(sdb_pairs set);
bool sdb_pairs_is_tree(sdb_pairs set);

/* How many pairs sort before `pair`. */
uint64_t sdb_pairs_rank(sdb_pairs set, sdb_pair pair);

/* Some of the pairs from a position on; none only past the end. */
sdb_pair_span sdb_pairs_at(sdb_pairs set, uint64_t position);

/* Some of the pairs that do not sort before `pair`; none only if there are none. */
sdb_pair_span sdb_pairs_seek(sdb_pairs set, sdb_pair pair);

/* Gives the count, and unless that is 0, the last pair. */
uint64_t sdb_pairs_last(sdb_pairs set, sdb_pair *out_pair);

bool sdb_pairs_has(sdb_pairs set, sdb_pair pair);

/* The lowest value from `from` up that is paired with `key`. False if there is none. */
bool sdb_pairs_find(sdb_pairs set, uint64_t key, uint64_t from, uint64_t *out_value);

/* Append every key, or every value, in order. */
void sdb_pairs_keys(sdb_pairs set, sdb_ids *out);
void sdb_pairs_values(sdb_pairs set, sdb_ids *out);

/* Both return whether the set changed. */
bool sdb_pairs_insert(sdb_pairs set, sdb_pair pair);
bool sdb_pairs_remove(sdb_pairs set, sdb_pair pair);

/* Gives an empty set its sorted pairs. */
void sdb_pairs_fill(sdb_pairs set, const sdb_pair *pairs, size_t count);
void sdb_pairs_clear(sdb_pairs set);

/* Clears the set of each of these owners. */
void sdb_pairs_clear_all(sdb_store *store, uint64_t column, sdb_id_word ids);

/* Reports damage unless order and counts are right throughout. */
void sdb_pairs_validate(sdb_pairs set);

#endif
