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

sdb_words sdb_words_read(sdb_store *store, sdb_key key);

/* The word that holds the id's bit. */
static inline uint64_t sdb_words_at(sdb_words record, uint64_t id) {
    uint64_t place = sdb_bit(id / 64);
    return record.mask & place ? record.words[sdb_count_bits(record.mask & (place - 1))] : 0;
}

void sdb_words_expand(sdb_words record, uint64_t out[SDB_CHUNK_WORDS]);

/* Gives that word another value. `record` is what sdb_words_read last gave for the key. */
void sdb_words_put(sdb_store *store, sdb_key key, sdb_words record, uint64_t id, uint64_t word);

#endif
