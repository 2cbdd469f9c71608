/* The indexes that users ask for. Each is a pair set of (key, entity), which the writes to its
 * field keep right through upkeep.h. A file that has none pays for one look at a counter. */
#ifndef SDB_INDEXES_H
#define SDB_INDEXES_H

#include "db/indexes/path.h"

enum { SDB_INDEX_FORMAT = 2, SDB_MOST_INDEXES = 64 /* of one component */ };

typedef struct sdb_field_index {
    sdb_index_path path;
    uint64_t number; /* its type's times SDB_MOST_INDEXES, plus a free place among those */
    const struct sdb_field_index *next; /* of the same type */
} sdb_field_index;

static inline bool sdb_has_indexes(const scn_txn *txn) {
    return sdb_counter_get(txn, SDB_COUNTER_INDEXES) != 0;
}

static inline sdb_pairs sdb_index_entries(scn_txn *txn, const sdb_field_index *index) {
    return sdb_pairs_of(txn, SDB_COLUMN_INDEX_ENTRIES, index->number);
}

/* The first of a type's or of SDB_NAMES_TYPE, or NULL. They last as a type does. */
const sdb_field_index *sdb_indexes_of(scn_txn *txn, uint64_t type);

/* The one after `index` among all in the file, or the first for NULL; NULL at the end. */
const sdb_field_index *sdb_index_after(scn_txn *txn, const sdb_field_index *index);

/* The index on a resolved path, or NULL. */
const sdb_field_index *sdb_index_find(scn_txn *txn, const sdb_index_path *path);

/* Making one that exists changes nothing. It may be cancelled, and changes nothing then either. */
scn_status sdb_index_create(scn_txn *txn, sdb_address address);
scn_status sdb_index_drop(scn_txn *txn, sdb_address address);

/* Call it once a type's new definition is stored. Indexes on what is gone go too, and those whose
 * keys may have changed are built again. */
void sdb_indexes_follow_type(scn_txn *txn, uint64_t type, bool values_were_rewritten);

/* For a component that was dropped to be defined anew: makes again those of its indexes, from
 * `first` on, whose fields have come back. */
void sdb_indexes_bring_back(scn_txn *txn, const sdb_field_index *first);

/* Reports damage unless each index holds exactly what its field does. */
void sdb_indexes_validate(scn_txn *txn);

#endif
