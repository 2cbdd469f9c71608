/* Stored sets of ids, each named by a number below 2^56. A record holds the nonzero words of one
 * chunk. Two indexes go with them: a set's chunks, and the sets that occur near an id. */
#ifndef SDB_BITMAP_H
#define SDB_BITMAP_H

#include "storage/structures/store.h"
#include "storage/support/idset.h"

/* Fewer would make the second index larger than a dense set; more, its answers vaguer. */
enum { SDB_NEAR_IDS = 256 };

static inline sdb_key sdb_bitmap_key(uint64_t set, uint64_t chunk_number) {
    return sdb_key_make(SDB_TABLE_BITMAP, set, chunk_number);
}

/* The word that holds the id's bit. */
uint64_t sdb_bitmap_word(sdb_store *store, uint64_t set, uint64_t id);

static inline bool sdb_bitmap_has(sdb_store *store, uint64_t set, uint64_t id) {
    return (sdb_bitmap_word(store, set, id) & sdb_bit(id)) != 0;
}

/* Reads chunk `number`. False, with all words zero, if the set has no id there. */
bool sdb_bitmap_read(sdb_store *store, uint64_t set, uint64_t number, sdb_chunk *out);

/* The ids of `chunk` that are in the set. False if there are none. */
bool sdb_bitmap_intersect(sdb_store *store, uint64_t set, const sdb_chunk *chunk, sdb_chunk *out);

/* Reads the first chunk with ids whose number is at least `number`. False if there is none. */
bool sdb_bitmap_seek(sdb_store *store, uint64_t set, uint64_t number, sdb_chunk *out);

/* Loops over the set's chunks in order. The body may change the chunk's words and the set. */
#define SDB_EACH_CHUNK(store, set, chunk)                                                          \
    for (uint64_t next_ = 0; sdb_bitmap_seek((store), (set), next_, (chunk));                      \
         next_ = (chunk)->number + 1)

/* How many chunks have ids, in constant time: a measure of what scanning the set costs. */
uint64_t sdb_bitmap_chunk_count(sdb_store *store, uint64_t set);
uint64_t sdb_bitmap_count(sdb_store *store, uint64_t set);

/* Appends, in order, the sets that hold any of the SDB_NEAR_IDS ids around `id`. */
void sdb_bitmap_sets_near(sdb_store *store, uint64_t id, sdb_ids *out_sets);

/* Sets or clears `bits` in the word that holds `id`. Returns the bits that changed. */
uint64_t sdb_bitmap_put(sdb_store *store, uint64_t set, uint64_t id, uint64_t bits, bool member);

/* Reports damage unless both indexes agree with the set's records. */
void sdb_bitmap_validate(sdb_store *store, uint64_t set);

#endif
