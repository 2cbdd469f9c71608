/* A chunk of bits as a record: a mask of the words that are not zero, then those words. A chunk
 * with no bits has no record. */
#ifndef SDB_WORDS_H
#define SDB_WORDS_H

#include "storage/structures/store.h"
#include "storage/support/idset.h"

typedef struct sdb_words {
    uint64_t mask;
    const uint64_t *words;
} sdb_words;

static inline size_t sdb_words_size(uint64_t mask) {
    return (1 + sdb_count_bits(mask)) * sizeof mask;
}

static inline sdb_words sdb_words_read(sdb_store *store, sdb_key key) {
    sdb_bytes record = sdb_store_get(store, key);
    const uint64_t *mask = record.data;
    if (record.size && *mask && record.size == sdb_words_size(*mask))
        return (sdb_words){*mask, mask + 1};
    if (record.size) sdb_store_malformed(store, key);
    return (sdb_words){0};
}

/* The word that holds the id's bit. */
static inline uint64_t sdb_words_at(sdb_words record, uint64_t id) {
    uint64_t place = sdb_bit(id / 64);
    return record.mask & place ? record.words[sdb_count_bits(record.mask & (place - 1))] : 0;
}

void sdb_words_expand(sdb_words record, uint64_t out[SDB_CHUNK_WORDS]);

/* sdb_words_put for a word that comes or goes. */
void sdb_words_reshape(sdb_store *store, sdb_key key, sdb_words record, uint64_t id, uint64_t word);

/* Gives that word another value. `record` is what sdb_words_read last gave for the key. */
static inline void sdb_words_put(sdb_store *store, sdb_key key, sdb_words record, uint64_t id,
                                 uint64_t word) {
    uint64_t place = sdb_bit(id / 64);
    if (!word || !(record.mask & place)) {
        sdb_words_reshape(store, key, record, id, word);
        return;
    }
    uint64_t *stored = sdb_store_edit(store, key, sdb_words_size(record.mask));
    if (stored) stored[1 + sdb_count_bits(record.mask & (place - 1))] = word;
}

#endif
