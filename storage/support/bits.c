#include "storage/support/bits.h"

typedef uint16_t eight_offsets __attribute__((vector_size(16), aligned(2), may_alias));
__extension__ typedef unsigned __int128 packed_offsets;

/* For each value of a byte, the offsets of its set bits, the lowest first. */
#define PUSH(list, value, bit) ((list) << 16 * ((value) >> (bit)&1) | ((value) >> (bit)&1) * (bit))
#define PUSH_PAIR(list, value, bit) PUSH(PUSH(list, value, (bit) + 1), value, bit)
#define PUSH_NIBBLE(list, value, bit) PUSH_PAIR(PUSH_PAIR(list, value, (bit) + 2), value, bit)
#define ROW(value) PUSH_NIBBLE(PUSH_NIBBLE((packed_offsets)0, value, 4), value, 0)
#define ROWS_4(from) ROW(from), ROW((from) + 1), ROW((from) + 2), ROW((from) + 3)
#define ROWS_16(from) ROWS_4(from), ROWS_4((from) + 4), ROWS_4((from) + 8), ROWS_4((from) + 12)
#define ROWS_64(from)                                                                              \
    ROWS_16(from), ROWS_16((from) + 16), ROWS_16((from) + 32), ROWS_16((from) + 48)
static const packed_offsets SET_BITS[256] = {ROWS_64(0U), ROWS_64(64U), ROWS_64(128U),
                                             ROWS_64(192U)};

static bool is_full(const sdb_chunk *chunk) {
    uint64_t common = UINT64_MAX;
    for (size_t word = 0; word < SDB_CHUNK_WORDS && common == UINT64_MAX; word++)
        common &= chunk->words[word];
    return common == UINT64_MAX;
}

/* Writing eight offsets for each byte, however many bits it has, spares a branch that cannot be
 * predicted. */
static size_t list_offsets(const sdb_chunk *chunk, uint16_t out[SDB_CHUNK_IDS]) {
    size_t count = 0;
    eight_offsets first = {0};
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++, first += 64) {
        if (!chunk->words[word]) continue;
        const uint8_t *bytes = (const uint8_t *)&chunk->words[word];
#pragma GCC unroll 8
        for (size_t at = 0; at < 8; at++) {
            uint8_t byte = bytes[at];
            *(eight_offsets *)(out + count) =
                first + (uint16_t)(8 * at) + *(const eight_offsets *)&SET_BITS[byte];
            count += sdb_count_bits(byte);
        }
    }
    return count;
}

size_t sdb_chunk_ids_portably(const sdb_chunk *chunk, uint64_t *out) {
    uint64_t first = sdb_chunk_word_id(chunk, 0);
    if (is_full(chunk)) {
        for (size_t at = 0; at < SDB_CHUNK_IDS; at++) out[at] = first + at;
        return SDB_CHUNK_IDS;
    }
    uint16_t offsets[SDB_CHUNK_IDS];
    size_t count = list_offsets(chunk, offsets);
    for (size_t at = 0; at < count; at++) out[at] = first + offsets[at];
    return count;
}

/* The 64 bits from number `first` on. */
static inline uint64_t bits_from(const uint64_t *words, size_t first) {
    return words[first / 64] >> first % 64 | words[first / 64 + 1] << 1 << (63 - first % 64);
}

void sdb_chunk_keep_nth_portably(sdb_chunk *chunk, const uint64_t *passes) {
    for (size_t word = 0, first = 0; word < SDB_CHUNK_WORDS; word++) {
        uint64_t bits = chunk->words[word], count = sdb_count_bits(bits), kept = 0;
        uint64_t own = bits_from(passes, first) & sdb_bit_span(0, count);
        for (; own; own >>= 1, bits &= bits - 1) kept |= bits & (0 - bits) & (0 - (own & 1));
        chunk->words[word] = kept;
        first += count;
    }
}

#if defined(__x86_64__)
#include <immintrin.h>

__attribute__((target("avx2"), flatten)) static size_t ids_with_avx2(const sdb_chunk *chunk,
                                                                     uint64_t *out) {
    return sdb_chunk_ids_portably(chunk, out);
}

/* One instruction packs the positions of a word's bits; they are written sixteen at a time. */
__attribute__((target("avx512f,avx512bw,avx512vbmi2,popcnt"))) static size_t
ids_by_compressing(const sdb_chunk *chunk, uint64_t *out) {
    const __m512i positions = _mm512_set_epi64(
        0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
        0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    uint64_t *next = out, nonzero = 0;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word += 8) {
        __m512i words = _mm512_loadu_si512(chunk->words + word);
        nonzero |= (uint64_t)_mm512_test_epi64_mask(words, words) << word;
    }
    for (; nonzero; nonzero &= nonzero - 1) {
        size_t word = sdb_lowest_bit(nonzero);
        __m512i first = _mm512_set1_epi64((int64_t)sdb_chunk_word_id(chunk, word));
        __m512i packed = _mm512_mask_compress_epi8(positions, chunk->words[word], positions);
        size_t count = sdb_count_bits(chunk->words[word]), done = 0;
        do {
            for (int half = 0; half < 2; half++, done += 8) {
                __m512i offsets = _mm512_cvtepu8_epi64(_mm512_castsi512_si128(packed));
                _mm512_storeu_si512(next + done, _mm512_add_epi64(first, offsets));
                packed = _mm512_alignr_epi64(packed, packed, 1);
            }
        } while (done < count);
        next += count;
    }
    return (size_t)(next - out);
}

__attribute__((target("bmi2,popcnt"))) static void keep_by_depositing(sdb_chunk *chunk,
                                                                      const uint64_t *passes) {
    for (size_t word = 0, first = 0; word < SDB_CHUNK_WORDS; word++) {
        uint64_t bits = chunk->words[word];
        chunk->words[word] = _pdep_u64(bits_from(passes, first), bits);
        first += sdb_count_bits(bits);
    }
}
#endif

size_t sdb_chunk_ids(const sdb_chunk *chunk, uint64_t *out) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vbmi2")) return ids_by_compressing(chunk, out);
    if (__builtin_cpu_supports("avx2")) return ids_with_avx2(chunk, out);
#endif
    return sdb_chunk_ids_portably(chunk, out);
}

void sdb_chunk_keep_nth(sdb_chunk *chunk, const uint64_t *passes) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("bmi2")) {
        keep_by_depositing(chunk, passes);
        return;
    }
#endif
    sdb_chunk_keep_nth_portably(chunk, passes);
}
