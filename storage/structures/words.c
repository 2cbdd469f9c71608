#include "storage/structures/words.h"

#include <string.h>

void sdb_words_expand(sdb_words record, uint64_t out[SDB_CHUNK_WORDS]) {
    enum { FEW_GAPS = 8 };
    if (sdb_count_bits(~record.mask) <= FEW_GAPS) {
        size_t done = 0;
        for (uint64_t gaps = ~record.mask; gaps; gaps &= gaps - 1) {
            size_t gap = sdb_lowest_bit(gaps);
            memcpy(out + done, record.words, (gap - done) * sizeof *out);
            record.words += gap - done;
            out[gap] = 0;
            done = gap + 1;
        }
        memcpy(out + done, record.words, (SDB_CHUNK_WORDS - done) * sizeof *out);
        return;
    }
    memset(out, 0, SDB_CHUNK_WORDS * sizeof *out);
    for (uint64_t mask = record.mask; mask; mask &= mask - 1)
        out[sdb_lowest_bit(mask)] = *record.words++;
}

void sdb_words_reshape(sdb_store *store, sdb_key key, sdb_words record, uint64_t id,
                       uint64_t word) {
    uint64_t place = sdb_bit(id / 64);
    uint64_t mask = word ? record.mask | place : record.mask & ~place;
    if (!mask) {
        sdb_store_delete(store, key);
        return;
    }
    uint64_t *stored = sdb_store_edit(store, key, sdb_words_size(record.mask | place));
    if (!stored) return;
    stored[0] = mask;
    uint64_t *slot = stored + 1 + sdb_count_bits(mask & (place - 1));
    size_t later = sdb_count_bits(mask & ~(place | (place - 1))) * sizeof word;
    if (!word) {
        if (record.mask & place) memmove(slot, slot + 1, later);
        sdb_store_edit(store, key, sdb_words_size(mask));
        return;
    }
    memmove(slot + 1, slot, later);
    *slot = word;
}
