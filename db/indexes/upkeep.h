/* Keeping indexes right. Whatever writes rows, another field or names does so between a begin and
 * an end, which compare the keys before and after. */
#ifndef SDB_UPKEEP_H
#define SDB_UPKEEP_H

#include "db/indexes/indexes.h"

typedef struct sdb_reindexing {
    const sdb_field_index *indexes; /* NULL if there is nothing to do */
    uint64_t column;
    scn_id id;
    uint64_t bits;
    sdb_pair_list before; /* for each index in turn, and after each a pair with no id */
} sdb_reindexing;

void sdb_reindex_note_keys(scn_txn *txn, sdb_reindexing *work, uint64_t type, uint64_t column,
                           scn_id id, uint64_t bits);
void sdb_reindex_apply(scn_txn *txn, sdb_reindexing *work);

/* For `bits` of the word that holds `id`. `column` is the field's, or 0 for rows and names. */
static inline void sdb_reindex_begin(scn_txn *txn, sdb_reindexing *work, uint64_t type,
                                     uint64_t column, scn_id id, uint64_t bits) {
    work->indexes = NULL;
    if (sdb_has_indexes(txn)) sdb_reindex_note_keys(txn, work, type, column, id, bits);
}

static inline void sdb_reindex_end(scn_txn *txn, sdb_reindexing *work) {
    if (work->indexes) sdb_reindex_apply(txn, work);
}

/* The short ways: for new entities whose names were just stored, and for entities that are about
 * to lose a component or, with SDB_NAMES_TYPE, their names. */
void sdb_indexes_add_names(scn_txn *txn, scn_id first, uint64_t count);
void sdb_indexes_remove(scn_txn *txn, uint64_t type, sdb_id_word ids);

#endif
