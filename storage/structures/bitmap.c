#include "storage/structures/bitmap.h"

#include "storage/structures/pairs.h"
#include "storage/structures/words.h"

#include <inttypes.h>

enum { CHUNKS_COLUMN = 1, SETS_COLUMN = 2 };

/* Ids stay below 2^53. */
static const uint64_t CHUNK_LIMIT = ((uint64_t)1 << 53) / SDB_CHUNK_IDS;

/* (chunk number, 0) */
static sdb_pairs chunks_of(sdb_store *store, uint64_t set) {
    return (sdb_pairs){store, CHUNKS_COLUMN, set};
}

/* (set, 0) */
static sdb_pairs sets_near(sdb_store *store, uint64_t id) {
    return (sdb_pairs){store, SETS_COLUMN, id / SDB_NEAR_IDS};
}

static void report_damage(sdb_store *store, uint64_t set, uint64_t number) {
    sdb_store_damaged(store, "set %" PRIx64 " and its indexes disagree near id %" PRIu64, set,
                      number * SDB_CHUNK_IDS);
}

uint64_t sdb_bitmap_word(sdb_store *store, uint64_t set, uint64_t id) {
    return sdb_words_at(sdb_words_read(store, sdb_bitmap_key(set, id / SDB_CHUNK_IDS)), id);
}

bool sdb_bitmap_read(sdb_store *store, uint64_t set, uint64_t number, sdb_chunk *out) {
    sdb_words record = sdb_words_read(store, sdb_bitmap_key(set, number));
    if (record.mask && (number >= CHUNK_LIMIT || (!number && (sdb_words_at(record, 0) & 1)))) {
        sdb_store_malformed(store, sdb_bitmap_key(set, number));
        record.mask = 0;
    }
    out->number = number;
    sdb_words_expand(record, out->words);
    return record.mask != 0;
}

bool sdb_bitmap_intersect(sdb_store *store, uint64_t set, const sdb_chunk *chunk, sdb_chunk *out) {
    sdb_bitmap_read(store, set, chunk->number, out);
    uint64_t any = 0;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
        any |= out->words[word] &= chunk->words[word];
    return any != 0;
}

bool sdb_bitmap_seek(sdb_store *store, uint64_t set, uint64_t number, sdb_chunk *out) {
    if (sdb_bitmap_read(store, set, number, out)) return true;
    sdb_pair_span later = sdb_pairs_seek(chunks_of(store, set), (sdb_pair){number, 0});
    if (!later.count) return false;
    if (sdb_bitmap_read(store, set, later.pairs[0].key, out)) return true;
    report_damage(store, set, out->number);
    return false;
}

uint64_t sdb_bitmap_chunk_count(sdb_store *store, uint64_t set) {
    return sdb_pairs_count(chunks_of(store, set));
}

uint64_t sdb_bitmap_count(sdb_store *store, uint64_t set) {
    uint64_t count = 0;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(store, set, &chunk) count += sdb_chunk_count(&chunk);
    return count;
}

void sdb_bitmap_sets_near(sdb_store *store, uint64_t id, sdb_ids *out_sets) {
    size_t first = out_sets->count;
    sdb_pairs_keys(sets_near(store, id), out_sets);
    for (size_t at = first; at < out_sets->count; at++) {
        if (out_sets->items[at] >> 56) report_damage(store, 0, id / SDB_CHUNK_IDS);
    }
}

static void index_put(sdb_pairs index, uint64_t key, bool member) {
    (member ? sdb_pairs_insert : sdb_pairs_remove)(index, (sdb_pair){key, 0});
}

uint64_t sdb_bitmap_put(sdb_store *store, uint64_t set, uint64_t id, uint64_t bits, bool member) {
    sdb_key key = sdb_bitmap_key(set, id / SDB_CHUNK_IDS);
    sdb_words record = sdb_words_read(store, key);
    uint64_t old = sdb_words_at(record, id), word = member ? old | bits : old & ~bits;
    if (word == old) return 0;
    sdb_words_put(store, key, record, id, word);
    if (!old || !word) {
        uint64_t others = record.mask & ~sdb_bit(id / 64);
        uint64_t near = sdb_bit_span(id / SDB_NEAR_IDS * (SDB_NEAR_IDS / 64), SDB_NEAR_IDS / 64);
        if (!(others & near)) index_put(sets_near(store, id), set, member);
        if (!others) index_put(chunks_of(store, set), key.index, member);
    }
    return word ^ old;
}

void sdb_bitmap_validate(sdb_store *store, uint64_t set) {
    sdb_pairs_validate(chunks_of(store, set));
    uint64_t chunks = 0, unused;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(store, set, &chunk) {
        bool listed = sdb_pairs_find(chunks_of(store, set), chunk.number, 0, &unused);
        uint64_t mask = sdb_words_read(store, sdb_bitmap_key(set, chunk.number)).mask;
        for (; mask; mask &= mask - 1) {
            size_t word = sdb_lowest_bit(mask);
            sdb_pairs near = sets_near(store, sdb_chunk_word_id(&chunk, word));
            listed = listed && chunk.words[word] && sdb_pairs_find(near, set, 0, &unused);
        }
        if (!listed) report_damage(store, set, chunk.number);
        chunks++;
    }
    if (chunks != sdb_bitmap_chunk_count(store, set)) report_damage(store, set, 0);
}
