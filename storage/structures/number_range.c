#include "storage/structures/number_range.h"

#include "storage/support/bits.h"

#include <string.h>

/* Sets a bit for each number that passes. Inlined for each size, so that a read is one move. */
static inline void test_numbers(sdb_number_range range, size_t size, const uint8_t *numbers,
                                size_t count, uint64_t *out_passes) {
    for (size_t first = 0; first < count; first += 64) {
        uint64_t passes = 0, outside = range.outside, span = sdb_span_in_word(0, count - first);
        for (uint64_t at = 0; at < span; at++) {
            uint64_t stored = 0;
            memcpy(&stored, numbers + (first + at) * size, size); /* hosts are little-endian */
            uint64_t key = sdb_number_key(&range.coding, stored);
            uint64_t is_known = size < sizeof key || key >= range.coding.least;
            passes |= (((key - range.low <= range.span) ^ outside) & is_known) << at;
        }
        out_passes[first / 64] = passes;
    }
}

void sdb_column_keep_range_portably(sdb_store *store, const sdb_column_range *test, void *room,
                                    sdb_chunk *chunk) {
    size_t count = sdb_chunk_count(chunk), size = test->range.coding.size;
    uint64_t passes[SDB_CHUNK_WORDS + 2] = {0};
    sdb_column_gather(store, test->column, chunk, test->offset, size, room, size);
    switch (size) {
    case 1: test_numbers(test->range, 1, room, count, passes); break;
    case 2: test_numbers(test->range, 2, room, count, passes); break;
    case 4: test_numbers(test->range, 4, room, count, passes); break;
    default: test_numbers(test->range, 8, room, count, passes);
    }
    sdb_chunk_keep_nth(chunk, passes);
}

#if SDB_X86_EXTENSIONS
#include <immintrin.h>

/* Narrow rows are tested where they lie: every four bytes of a run as if they were the number, and
 * then the bits of those that are. That beats picking out all but the sparsest choice of rows. */
enum { LANE = 4, LANES = 8, WIDEST_ROW = 16, LANES_PER_PICKED_ROW = 48 };

/* AVX2 compares only signed numbers, so both sides have their top bit flipped. */
typedef struct lane_test {
    __m256i shift, span;
    bool is_float;
} lane_test;

SDB_TARGET("avx2") static inline __m256i lanes_outside(const lane_test *test, __m256i bits) {
    if (test->is_float)
        bits = _mm256_xor_si256(bits, _mm256_srli_epi32(_mm256_srai_epi32(bits, 31), 1));
    return _mm256_cmpgt_epi32(_mm256_sub_epi32(bits, test->shift), test->span);
}

SDB_TARGET("avx2") static inline uint64_t outside_of_32(const lane_test *test, const void *lanes) {
    __m256i outside[4];
    for (size_t at = 0; at < 4; at++)
        outside[at] = lanes_outside(test, _mm256_loadu_si256((const __m256i *)lanes + at));
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(outside[0], outside[1]),
                                       _mm256_packs_epi32(outside[2], outside[3]));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

/* A bit for each slot whose row is outside the range. A run's rows follow 64 bytes of its record.
 */
SDB_TARGET("avx2,bmi2")
static inline void test_rows(const lane_test *test, const sdb_column_range *place,
                             const sdb_packed_rows *rows, uint64_t out[SDB_RUN_WORDS]) {
    size_t step = place->column.width / LANE, lanes = rows->count * step, done = 0, ranked = 0;
    uint32_t own = (uint32_t)(UINT32_MAX / (sdb_bit(step) - 1)) << place->offset / LANE;
    size_t bytes_a_turn = 4 / step;
    uint8_t by_rank[SDB_MAX_RUN / 8 + 16] = {0};
    for (; done + 32 <= lanes; done += 32, ranked += bytes_a_turn) {
        uint32_t bits = _pext_u32((uint32_t)outside_of_32(test, rows->rows + done * LANE), own);
        memcpy(by_rank + ranked, &bits, sizeof bits);
    }
    uint32_t rest = 0;
    for (size_t end = lanes; end > done; end -= end < LANES ? end : LANES) {
        const void *last = rows->rows + end * LANE - sizeof(__m256i);
        uint64_t bits = (uint32_t)_mm256_movemask_ps(
            _mm256_castsi256_ps(lanes_outside(test, _mm256_loadu_si256(last))));
        rest |= (uint32_t)(bits << (end - done) >> LANES);
    }
    rest = _pext_u32(rest, own);
    memcpy(by_rank + ranked, &rest, sizeof rest);
    for (size_t word = 0, rank = 0; word < SDB_RUN_WORDS; word++) {
        uint64_t low, high = by_rank[rank / 8 + 8];
        memcpy(&low, by_rank + rank / 8, sizeof low);
        out[word] = _pdep_u64(low >> rank % 8 | high << 1 << (63 - rank % 8), rows->present[word]);
        rank += sdb_count_bits(rows->present[word]);
    }
}

/* A chunk with a run's worth of words on each side, so that any run that touches it fits. What a
 * shift carries into the next word is kept apart, which lets the shifts be vector ones. */
typedef struct wide_chunk {
    uint64_t own[SDB_RUN_WORDS + SDB_CHUNK_WORDS + SDB_RUN_WORDS];
    uint64_t carried[SDB_RUN_WORDS + SDB_CHUNK_WORDS + SDB_RUN_WORDS];
} wide_chunk;

SDB_TARGET("avx2") static inline void add_four(uint64_t *words, __m256i bits) {
    _mm256_storeu_si256((void *)words, _mm256_or_si256(_mm256_loadu_si256((void *)words), bits));
}

SDB_TARGET("avx2")
static inline void add_slots(wide_chunk *all, uint64_t position, const uint64_t *slots) {
    __m128i up = _mm_cvtsi32_si128((int)(position % 64));
    __m128i down = _mm_cvtsi32_si128((int)(64 - position % 64));
    for (size_t word = 0; word < SDB_RUN_WORDS; word += 4) {
        __m256i bits = _mm256_loadu_si256((const void *)(slots + word));
        add_four(all->own + position / 64 + word, _mm256_sll_epi64(bits, up));
        add_four(all->carried + position / 64 + word, _mm256_srl_epi64(bits, down));
    }
}

static inline uint64_t word_of(const wide_chunk *all, size_t word) {
    return all->own[SDB_RUN_WORDS + word] | all->carried[SDB_RUN_WORDS + word - 1];
}

/* The start of a run. Asking for all of it was slower than leaving the rest to the processor. */
static inline void read_ahead(sdb_store *store, sdb_column column, uint64_t id) {
    enum { LINE = 64, MOST_BYTES = 2 * LINE };
    sdb_bytes record = sdb_store_get(store, sdb_column_key(column, id));
    for (size_t at = 0; at < record.size && at < MOST_BYTES; at += LINE)
        sdb_prefetch((const char *)record.data + at);
}

/* False, with nothing done, if picking is faster or a row is missing. */
SDB_TARGET_WITH_CALLEES("avx2,bmi2")
static bool keep_in_place(sdb_store *store, const sdb_column_range *place, sdb_chunk *chunk) {
    const sdb_number_range *range = &place->range;
    sdb_column column = place->column;
    uint64_t id = sdb_chunk_next(chunk, 0), first = sdb_chunk_word_id(chunk, 0);
    sdb_run run = sdb_column_run(store, column, id);
    if (sdb_chunk_count(chunk) * LANES_PER_PICKED_ROW * column.run <
        (uint64_t)run.base.count * column.width / LANE * SDB_CHUNK_IDS)
        return false;
    uint32_t top = (uint32_t)1 << 31;
    lane_test test = {_mm256_set1_epi32((int32_t)(range->low ^ range->coding.sign ^ top)),
                      _mm256_set1_epi32((int32_t)((uint32_t)range->span ^ top)),
                      range->coding.magnitude != 0};
    wide_chunk present = {0}, outside = {0};
    for (;;) {
        read_ahead(store, column, run.first + 2 * (uint64_t)column.run);
        id = sdb_chunk_next(chunk, run.first + column.run - 1);
        uint64_t slots[SDB_RUN_WORDS], patched[SDB_RUN_WORDS];
        test_rows(&test, place, &run.base, slots);
        if (run.patch.count) {
            test_rows(&test, place, &run.patch, patched);
            for (size_t word = 0; word < SDB_RUN_WORDS; word++)
                slots[word] = (slots[word] & ~run.patch.present[word]) | patched[word];
        }
        add_slots(&present, run.first + SDB_MAX_RUN - first, run.base.present);
        add_slots(&outside, run.first + SDB_MAX_RUN - first, slots);
        if (!id) break;
        run = sdb_column_run(store, column, id);
    }
    uint64_t missing = 0, flip = range->outside ? 0 : UINT64_MAX;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
        missing |= chunk->words[word] & ~word_of(&present, word);
    if (missing) return false;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
        chunk->words[word] &= word_of(&outside, word) ^ flip;
    return true;
}

SDB_TARGET_WITH_CALLEES("avx2,bmi2")
static void keep_picked(sdb_store *store, const sdb_column_range *test, void *room,
                        sdb_chunk *chunk) {
    sdb_column_keep_range_portably(store, test, room, chunk);
}
#endif

void sdb_column_keep_range(sdb_store *store, const sdb_column_range *test, void *room,
                           sdb_chunk *chunk) {
#if SDB_X86_EXTENSIONS
    if (sdb_processor_has("avx2") && sdb_processor_has("bmi2")) {
        bool has_lanes = test->range.coding.size == LANE && test->offset % LANE == 0 &&
                         WIDEST_ROW % test->column.width == 0;
        if (!has_lanes || !keep_in_place(store, test, chunk)) keep_picked(store, test, room, chunk);
        return;
    }
#endif
    sdb_column_keep_range_portably(store, test, room, chunk);
}
