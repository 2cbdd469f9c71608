/* `order by` with a small limit: finding the few matches that can come first by the first key. Only
 * those need their other keys, and only ties need the order of the tree. */
#ifndef SDB_SHORTLIST_H
#define SDB_SHORTLIST_H

#include "db/indexes/indexes.h"
#include "query/engine/plan.h"

static inline bool sdb_suits_shortlist(uint64_t wanted) { return wanted && wanted <= 4096; }

/* Pairs of a rank and an id, in order. Of two entities, that with the lower rank comes first. */
typedef struct sdb_shortlist {
    sdb_pair_list entries;
    bool is_exact; /* equal ranks stand for equal values */
    bool descends;
    const sdb_field_index *index; /* that they came from, or NULL */
    bool is_spatial;              /* they came from the spatial index */
} sdb_shortlist;

/* The first `wanted` matches, and all of the same rank as the last.
 * The caller frees the entries. */
void sdb_shortlist_make(sdb_plan *plan, const sdb_output *key, size_t wanted, sdb_shortlist *out);

/* The same, or false unless an index pays. */
bool sdb_shortlist_look_up(sdb_plan *plan, const sdb_output *key, size_t wanted,
                           sdb_shortlist *out);

/* Whether all that have this rank have equal values. */
bool sdb_rank_is_exact(const sdb_shortlist *list, uint64_t rank);

#endif
