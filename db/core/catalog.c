#include "db/core/catalog.h"

static uint64_t topic_of(uint64_t set) {
    static const scn_change_kind kinds[] = {
        [SDB_SET_ALIVE] = SCN_CHANGE_CREATED,      [SDB_SET_SHELVED] = SCN_CHANGE_SHELVED,
        [SDB_SET_DISABLED] = SCN_CHANGE_ENABLED,   [SDB_SET_STATIC] = SCN_CHANGE_STATIC,
        [SDB_SET_GROUP_OWNERS] = SCN_CHANGE_GROUP,
    };
    return set < SDB_COUNT(kinds) ? sdb_topic(kinds[set], 0) : set;
}

uint64_t sdb_set_put(scn_txn *txn, uint64_t set, scn_id id, uint64_t bits, bool member) {
    uint64_t changed = sdb_bitmap_put(&txn->store, set, id, bits, member);
    bool destroyed = set == SDB_SET_ALIVE && !member;
    sdb_log_note(&txn->store, destroyed ? sdb_topic(SCN_CHANGE_DESTROYED, 0) : topic_of(set), id,
                 changed);
    return changed;
}

void sdb_set_add_range(scn_txn *txn, uint64_t set, scn_id first, uint64_t count) {
    for (uint64_t span; count; first += span, count -= span) {
        span = sdb_span_in_word(first, count);
        sdb_set_put(txn, set, first, sdb_bit_span(first, span), true);
    }
}

void sdb_set_put_chunk(scn_txn *txn, uint64_t set, const sdb_chunk *chunk, bool member) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        if (chunk->words[word])
            sdb_set_put(txn, set, sdb_chunk_word_id(chunk, word), chunk->words[word], member);
    }
}

void sdb_subjects_of(scn_txn *txn, scn_id id, scn_change_kind kind, sdb_ids *out) {
    size_t kept = out->count;
    sdb_bitmap_sets_near(&txn->store, id, out);
    for (size_t at = kept; at < out->count; at++) {
        uint64_t set = out->items[at];
        if (sdb_topic_kind(set) == kind && sdb_bitmap_has(&txn->store, set, id))
            out->items[kept++] = sdb_topic_subject(set);
    }
    out->count = kept;
}

/* An entity takes its link, and a tag or a type more than a byte. */
void sdb_counters_check(scn_txn *txn) {
    if (sdb_store_failed(&txn->store)) return;
    uint64_t size = sdb_view_size(txn->store.view);
    if (sdb_counter_get(txn, SDB_COUNTER_ENTITIES) > size / sizeof(sdb_link) ||
        sdb_counter_get(txn, SDB_COUNTER_TAGS) > size ||
        sdb_counter_get(txn, SDB_COUNTER_DEFINED_TYPES) > size ||
        sdb_counter_get(txn, SDB_COUNTER_DEFINED_COLUMNS) > UINT32_MAX ||
        sdb_counter_get(txn, SDB_COUNTER_LAST_ID) >= SCN_SCENE ||
        sdb_counter_get(txn, SDB_COUNTER_LAST_TAG_KEY) >= SCN_SCENE)
        sdb_store_damaged(&txn->store, "it counts more than it can hold");
}

static scn_status refuse_past_limit(scn_txn *txn, sdb_counter counter) {
    return sdb_txn_fail(txn, SCN_LIMIT, "%s stay below the limit of 2^53",
                        counter == SDB_COUNTER_LAST_ID ? "ids" : "tag keys");
}

scn_status sdb_counter_take(scn_txn *txn, sdb_counter counter, uint64_t count,
                            uint64_t *out_first) {
    uint64_t *mark = &sdb_backend_high_water_marks(txn->db->backend)[counter];
    uint64_t last = sdb_counter_get(txn, counter) > *mark ? sdb_counter_get(txn, counter) : *mark;
    if (last >= SCN_SCENE || count >= SCN_SCENE - last) return refuse_past_limit(txn, counter);
    *out_first = last + 1;
    if (count) *mark = txn->store.head.counters[counter] = last + count;
    return SCN_OK;
}

scn_status sdb_counters_check_borrowed(scn_txn *txn, const sdb_head *other) {
    for (sdb_counter counter = 0; counter <= SDB_COUNTER_LAST_TAG_KEY; counter++) {
        uint64_t last = other->counters[counter];
        if (last > SDB_MOST_BORROWED && last > sdb_counter_get(txn, counter))
            return sdb_txn_fail(txn, SCN_LIMIT,
                                "the file claims to have used more than 2^52 %s, which would leave "
                                "this database too few",
                                counter == SDB_COUNTER_LAST_ID ? "ids" : "tag keys");
    }
    return SCN_OK;
}

scn_status sdb_counter_raise(scn_txn *txn, sdb_counter counter, uint64_t last) {
    if (last >= SCN_SCENE) return refuse_past_limit(txn, counter);
    if (last <= sdb_counter_get(txn, counter)) return SCN_OK;
    txn->store.head.counters[counter] = last;
    sdb_note(txn, SCN_CHANGE_META, 0, 0);
    return SCN_OK;
}
