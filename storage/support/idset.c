#include "storage/support/idset.h"

#include "storage/support/memory.h"

#include <string.h>

size_t sdb_chunk_count(const sdb_chunk *chunk) {
    size_t count = 0;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
        count += sdb_count_bits(chunk->words[word]);
    return count;
}

/* The position of the first chunk whose number is at least `number`. */
static size_t position_of(const sdb_idset *set, uint64_t number) {
    if (!set->chunk_count || number <= set->chunks[0]->number) return 0;
    /* Chunks often have no gaps, and then the position follows from the number. */
    uint64_t guess = number - set->chunks[0]->number;
    if (guess < set->chunk_count && set->chunks[guess]->number == number) return (size_t)guess;
    size_t low = 0, high = set->chunk_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->chunks[middle]->number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sdb_chunk *sdb_idset_seek(const sdb_idset *set, uint64_t number) {
    size_t at = position_of(set, number);
    return at < set->chunk_count ? set->chunks[at] : NULL;
}

static sdb_chunk *insert_chunk(sdb_idset *set, size_t at, uint64_t number) {
    if (set->chunk_count == set->capacity) {
        size_t capacity = set->capacity ? 2 * set->capacity : 8;
        sdb_chunk **chunks = sdb_realloc(set->chunks, capacity * sizeof(sdb_chunk *));
        if (!chunks) return NULL;
        set->chunks = chunks;
        set->capacity = capacity;
    }
    sdb_chunk *chunk = sdb_arena_alloc(&set->memory, 1, sizeof *chunk);
    if (!chunk) return NULL;
    chunk->number = number;
    memmove(set->chunks + at + 1, set->chunks + at, (set->chunk_count - at) * sizeof(sdb_chunk *));
    set->chunk_count++;
    return set->chunks[at] = chunk;
}

static sdb_chunk *chunk_to_write(sdb_idset *set, uint64_t number) {
    size_t at = position_of(set, number);
    if (at < set->chunk_count && set->chunks[at]->number == number) return set->chunks[at];
    sdb_chunk *chunk = insert_chunk(set, at, number);
    if (!chunk) set->failed = true;
    return chunk;
}

static uint64_t *word_of(sdb_chunk *chunk, uint64_t id) {
    if (!chunk || chunk->number != id / SDB_CHUNK_IDS) return NULL;
    return &chunk->words[id % SDB_CHUNK_IDS / 64];
}

uint64_t sdb_idset_add_bits(sdb_idset *set, uint64_t id, uint64_t bits) {
    uint64_t *word = word_of(chunk_to_write(set, id / SDB_CHUNK_IDS), id);
    if (!word) return 0;
    bits &= ~*word;
    *word |= bits;
    return bits;
}

bool sdb_idset_add(sdb_idset *set, uint64_t id) {
    return sdb_idset_add_bits(set, id, sdb_bit(id)) != 0;
}

void sdb_idset_add_range(sdb_idset *set, uint64_t first, uint64_t count) {
    for (uint64_t span; count && !set->failed; first += span, count -= span) {
        span = sdb_span_in_word(first, count);
        sdb_idset_add_bits(set, first, sdb_bit_span(first, span));
    }
}

void sdb_idset_add_chunk(sdb_idset *set, const sdb_chunk *chunk) {
    sdb_chunk *own = chunk_to_write(set, chunk->number);
    if (!own) return;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) own->words[word] |= chunk->words[word];
}

void sdb_idset_add_keys(sdb_idset *set, const sdb_map *map) {
    for (size_t slot = 0; slot < map->capacity; slot++) {
        if (map->slots[slot].key) sdb_idset_add(set, map->slots[slot].key);
    }
}

void sdb_idset_remove(sdb_idset *set, uint64_t id) {
    uint64_t *word = word_of(sdb_idset_seek(set, id / SDB_CHUNK_IDS), id);
    if (word) *word &= ~sdb_bit(id);
}

bool sdb_idset_has(const sdb_idset *set, uint64_t id) {
    const uint64_t *word = word_of(sdb_idset_seek(set, id / SDB_CHUNK_IDS), id);
    return word && (*word & sdb_bit(id));
}

uint64_t sdb_idset_count(const sdb_idset *set) {
    uint64_t count = 0;
    for (size_t at = 0; at < set->chunk_count; at++) count += sdb_chunk_count(set->chunks[at]);
    return count;
}

void sdb_idset_unite(sdb_idset *set, const sdb_idset *other) {
    for (size_t at = 0; at < other->chunk_count; at++) sdb_idset_add_chunk(set, other->chunks[at]);
    set->failed |= other->failed;
}

uint64_t sdb_idset_subtract(sdb_idset *set, const sdb_idset *other) {
    uint64_t removed = 0;
    for (size_t at = 0; at < other->chunk_count; at++) {
        const sdb_chunk *taken = other->chunks[at];
        sdb_chunk *own = sdb_idset_seek(set, taken->number);
        if (!own || own->number != taken->number) continue;
        for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
            removed += sdb_count_bits(own->words[word] & taken->words[word]);
            own->words[word] &= ~taken->words[word];
        }
    }
    set->failed |= other->failed;
    return removed;
}

size_t sdb_idset_list(const sdb_idset *set, uint64_t *out, size_t capacity) {
    size_t count = 0;
    for (size_t at = 0; at < set->chunk_count && count < capacity; at++) {
        SDB_EACH_ID(id, set->chunks[at]) {
            if (count < capacity) out[count++] = id;
        }
    }
    return (size_t)sdb_idset_count(set);
}

uint64_t sdb_chunk_next(const sdb_chunk *chunk, uint64_t after) {
    uint64_t first = chunk->number * SDB_CHUNK_IDS;
    uint64_t from = after < first ? 0 : after - first + 1;
    for (; from < SDB_CHUNK_IDS; from = (from | 63) + 1) {
        uint64_t bits = chunk->words[from / 64] & ~(sdb_bit(from) - 1);
        if (bits) return first + from / 64 * 64 + sdb_lowest_bit(bits);
    }
    return 0;
}

uint64_t sdb_idset_next(const sdb_idset *set, uint64_t after) {
    for (size_t at = position_of(set, after / SDB_CHUNK_IDS); at < set->chunk_count; at++) {
        uint64_t id = sdb_chunk_next(set->chunks[at], after);
        if (id) return id;
    }
    return 0;
}

void sdb_idset_free(sdb_idset *set) {
    sdb_arena_free(&set->memory);
    sdb_free(set->chunks);
    *set = (sdb_idset){0};
}
