#include "storage/salvage/remains.h"

typedef struct range {
    sdb_key first;
    uint64_t trust;
} range;

static bool is_before(sdb_key a, sdb_key b) { return sdb_key_compare(a, b) < 0; }

/* The range that holds the key, or else the next one; NULL if there is none. */
static const range *range_from(const sdb_remains *remains, sdb_key key, sdb_key *out_last) {
    sdb_record found = sdb_record_tree_seek(&remains->ranges, key);
    *out_last = found.key;
    return found.payload.data;
}

static const range *range_of(const sdb_remains *remains, sdb_key key) {
    const range *found = range_from(remains, key, &(sdb_key){0});
    return found && !is_before(key, found->first) ? found : NULL;
}

sdb_trust sdb_remains_trust(const sdb_remains *remains, sdb_key key) {
    const range *found = range_of(remains, key);
    bool is_missing = sdb_record_tree_get(&remains->damaged, key).data &&
                      !sdb_record_tree_get(&remains->records, key).data;
    if (!found || is_missing) return SDB_TRUST_LOST;
    return (sdb_trust)found->trust > remains->best ? (sdb_trust)found->trust : remains->best;
}

bool sdb_remains_next_gap(const sdb_remains *remains, sdb_key *first, sdb_key *out_last) {
    const range *next;
    while ((next = range_from(remains, *first, out_last)) && !is_before(*first, next->first)) {
        if (!is_before(*out_last, SDB_LAST_KEY)) return false;
        *first = sdb_key_after(*out_last);
    }
    *out_last = next ? sdb_key_before(next->first) : SDB_LAST_KEY;
    return true;
}

static void put(sdb_remains *remains, sdb_record_tree *tree, sdb_record record) {
    if (!sdb_record_tree_put(tree, record)) remains->failed = true;
}

void sdb_remains_cover(sdb_remains *remains, sdb_key first, sdb_key last, sdb_trust trust) {
    sdb_key end;
    while (!remains->failed && sdb_remains_next_gap(remains, &first, &end) &&
           !is_before(last, first)) {
        range gap = {first, trust};
        bool is_done = !is_before(end, last);
        put(remains, &remains->ranges, (sdb_record){is_done ? last : end, {&gap, sizeof gap}});
        if (is_done) return;
    }
}

void sdb_remains_offer(sdb_remains *remains, sdb_record record, sdb_trust trust) {
    if (range_of(remains, record.key)) {
        sdb_bytes taken = sdb_record_tree_get(&remains->records, record.key);
        remains->has_versions |= taken.data && !sdb_bytes_equal(taken, record.payload);
        return;
    }
    put(remains, &remains->records, record);
    sdb_remains_cover(remains, record.key, record.key, trust);
}

void sdb_remains_note_damaged(sdb_remains *remains, sdb_key key) {
    put(remains, &remains->damaged, (sdb_record){key, {&key, sizeof key}});
}

void sdb_remains_free(sdb_remains *remains) {
    sdb_record_tree_free(&remains->records);
    sdb_record_tree_free(&remains->ranges);
    sdb_record_tree_free(&remains->damaged);
}
