/* Sets of ids in memory, in the same chunks as the stored bitmaps. */
#ifndef SDB_IDSET_H
#define SDB_IDSET_H

#include "storage/support/arena.h"
#include "storage/support/compiler.h"
#include "storage/support/map.h"

enum { SDB_CHUNK_WORDS = 64, SDB_CHUNK_IDS = 64 * SDB_CHUNK_WORDS };

/* Bit b of words[w] stands for id number * SDB_CHUNK_IDS + w * 64 + b. */
typedef struct sdb_chunk {
    uint64_t number;
    uint64_t words[SDB_CHUNK_WORDS];
} sdb_chunk;

static inline uint64_t sdb_bit(uint64_t id) { return (uint64_t)1 << (id % 64); }

/* How many of `count` ids from `first` share its word, and the bits of that many. */
static inline uint64_t sdb_span_in_word(uint64_t first, uint64_t count) {
    return count < 64 - first % 64 ? count : 64 - first % 64;
}

static inline uint64_t sdb_bit_span(uint64_t first, uint64_t span) {
    return (span < 64 ? sdb_bit(span) - 1 : UINT64_MAX) << (first % 64);
}

/* The id that bit 0 of a chunk's word stands for. */
static inline uint64_t sdb_chunk_word_id(const sdb_chunk *chunk, size_t word) {
    return chunk->number * SDB_CHUNK_IDS + word * 64;
}

/* Some of the 64 ids from `first`, which is a multiple of 64. */
typedef struct sdb_id_word {
    uint64_t first, bits;
} sdb_id_word;

static inline sdb_id_word sdb_word_of(uint64_t id) {
    return (sdb_id_word){id - id % 64, sdb_bit(id)};
}

static inline sdb_id_word sdb_word_within(sdb_id_word word, uint64_t bits) {
    return (sdb_id_word){word.first, word.bits & bits};
}

/* The last word with ids before the one at `position`, which may be SDB_CHUNK_WORDS. It has no bits
 * if there is none. */
static inline sdb_id_word sdb_chunk_word_before(const sdb_chunk *chunk, size_t position) {
    SDB_UNROLL(8)
    while (position--) {
        if (chunk->words[position])
            return (sdb_id_word){sdb_chunk_word_id(chunk, position), chunk->words[position]};
    }
    return (sdb_id_word){0, 0};
}

/* The order for removing: what is last in a record leaves it without moving the rest. */
#define SDB_EACH_WORD_BACKWARDS(word, chunk)                                                       \
    for (sdb_id_word word = sdb_chunk_word_before((chunk), SDB_CHUNK_WORDS); (word).bits;          \
         (word) = sdb_chunk_word_before((chunk), (word).first / 64 % SDB_CHUNK_WORDS))

size_t sdb_chunk_count(const sdb_chunk *chunk);

/* Keeps the ids that are in `other` or, if that is `negated`, are not. True if any is left. */
static inline bool sdb_chunk_intersect(sdb_chunk *restrict chunk, const sdb_chunk *restrict other,
                                       bool negated) {
    uint64_t flip = negated ? UINT64_MAX : 0, any = 0;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
        any |= chunk->words[word] &= other->words[word] ^ flip;
    return any != 0;
}

/* The chunk's lowest id above `after`, or 0. */
uint64_t sdb_chunk_next(const sdb_chunk *chunk, uint64_t after);

#define SDB_EACH_ID(id, chunk)                                                                     \
    for (uint64_t id = sdb_chunk_next((chunk), 0); (id); (id) = sdb_chunk_next((chunk), (id)))

#define SDB_EACH_ID_IN_WORD(id, word)                                                              \
    for (uint64_t left_ = (word).bits, id;                                                         \
         left_ && ((id) = (word).first + sdb_lowest_bit(left_), true); left_ &= left_ - 1)

/* Writes the ids in order and returns how many; `out` has room for SDB_CHUNK_IDS. */
size_t sdb_chunk_ids(const sdb_chunk *chunk, uint64_t *out);

/* A zeroed struct is an empty set. Running out of memory sets `failed`. */
typedef struct sdb_idset {
    sdb_chunk **chunks; /* by number; some may be empty */
    size_t chunk_count;
    size_t capacity;
    sdb_arena memory; /* of the chunks */
    bool failed;
} sdb_idset;

/* True if the id was not there before. */
bool sdb_idset_add(sdb_idset *set, uint64_t id);

/* Adds `bits` of the word that holds `id`, and returns those that were not there before. */
uint64_t sdb_idset_add_bits(sdb_idset *set, uint64_t id, uint64_t bits);
void sdb_idset_add_range(sdb_idset *set, uint64_t first, uint64_t count);
void sdb_idset_add_chunk(sdb_idset *set, const sdb_chunk *chunk);
void sdb_idset_add_keys(sdb_idset *set, const sdb_map *map);
void sdb_idset_remove(sdb_idset *set, uint64_t id);
bool sdb_idset_has(const sdb_idset *set, uint64_t id);
uint64_t sdb_idset_count(const sdb_idset *set);

/* Union and difference in place. Both cost what `other` holds; the second returns how many ids it
 * took out. */
void sdb_idset_unite(sdb_idset *set, const sdb_idset *other);
uint64_t sdb_idset_subtract(sdb_idset *set, const sdb_idset *other);

/* Stores the lowest ids, at most `capacity` of them, and returns how many the set has. */
size_t sdb_idset_list(const sdb_idset *set, uint64_t *out, size_t capacity);

/* The first chunk whose number is at least `number`, or NULL. */
sdb_chunk *sdb_idset_seek(const sdb_idset *set, uint64_t number);

/* The lowest id above `after`, or 0: for (id = next(set, 0); id; id = next(set, id)). */
uint64_t sdb_idset_next(const sdb_idset *set, uint64_t after);
void sdb_idset_free(sdb_idset *set);

#endif
