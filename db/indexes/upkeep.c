#include "db/indexes/upkeep.h"

#include <inttypes.h>

static void put_entry(scn_txn *txn, const sdb_field_index *index, sdb_pair entry, bool member) {
    if (!(member ? sdb_pairs_insert : sdb_pairs_remove)(sdb_index_entries(txn, index), entry))
        sdb_store_damaged(&txn->store, "@%" PRIu64 " and index %" PRIu64 " disagree", entry.value,
                          index->number);
}

static void put_word(scn_txn *txn, const sdb_field_index *index, scn_id id, uint64_t bits,
                     bool member) {
    sdb_pair_list keys = {0};
    sdb_index_path_keys(txn, &index->path, id, bits, &keys);
    for (size_t at = 0; at < keys.count; at++) put_entry(txn, index, keys.items[at], member);
    sdb_array_free(&keys);
}

void sdb_indexes_add_names(scn_txn *txn, scn_id first, uint64_t count) {
    const sdb_field_index *index = sdb_indexes_of(txn, SDB_NAMES_TYPE);
    for (uint64_t span; index && count; first += span, count -= span) {
        span = sdb_span_in_word(first, count);
        put_word(txn, index, first, sdb_bit_span(first, span), true);
    }
}

void sdb_indexes_remove(scn_txn *txn, uint64_t type, sdb_id_word ids) {
    for (const sdb_field_index *index = sdb_indexes_of(txn, type); index; index = index->next)
        put_word(txn, index, ids.first, ids.bits, false);
}

/* ---- Overwriting ---- */

/* The first from `index` on whose values lie in that column. */
static const sdb_field_index *first_in(const sdb_field_index *index, uint64_t column) {
    while (index && index->path.field && index->path.field->column != column) index = index->next;
    return index;
}

static void list_keys(scn_txn *txn, const sdb_reindexing *work, sdb_pair_list *out) {
    for (const sdb_field_index *index = work->indexes; index;
         index = first_in(index->next, work->column)) {
        sdb_index_path_keys(txn, &index->path, work->id, work->bits, out);
        sdb_array_push(out, (sdb_pair){0});
    }
    sdb_txn_check_memory(txn, out->failed);
}

void sdb_reindex_note_keys(scn_txn *txn, sdb_reindexing *work, uint64_t type, uint64_t column,
                           scn_id id, uint64_t bits) {
    *work = (sdb_reindexing){first_in(sdb_indexes_of(txn, type), column), column, id, bits};
    list_keys(txn, work, &work->before);
}

/* By id and then key, with a pair that has no id last. */
static bool comes_first(const sdb_pair *a, const sdb_pair *b) {
    return a->value != b->value ? a->value - 1 < b->value - 1 : a->key < b->key;
}

void sdb_reindex_apply(scn_txn *txn, sdb_reindexing *work) {
    sdb_pair_list after = {0};
    list_keys(txn, work, &after);
    const sdb_pair *old = work->before.items, *fresh = after.items;
    for (const sdb_field_index *index = work->indexes; index && !sdb_store_failed(&txn->store);) {
        if (comes_first(old, fresh)) {
            put_entry(txn, index, *old++, false);
        } else if (comes_first(fresh, old)) {
            put_entry(txn, index, *fresh++, true);
        } else {
            if (!old->value) index = first_in(index->next, work->column);
            old++;
            fresh++;
        }
    }
    sdb_array_free(&after);
    sdb_array_free(&work->before);
}
