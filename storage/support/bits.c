#include "storage/support/bits.h"

size_t sdb_chunk_ids_portably(const sdb_chunk *chunk, uint64_t *out) {
    size_t count = 0;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        uint64_t first = chunk->number * SDB_CHUNK_IDS + word * 64;
        uint64_t bits = chunk->words[word];
        if (bits == UINT64_MAX) {
            for (size_t bit = 0; bit < 64; bit++) out[count + bit] = first + bit;
            count += 64;
            continue;
        }
        /* Writing eight at a time, whether or not there are that many, spares a branch that
         * cannot be predicted. What is too much stays within the word's share of `out`. */
        uint64_t *next = out + count;
        for (count += sdb_count_bits(bits); bits; next += 8) {
            for (size_t at = 0; at < 8; at++, bits &= bits - 1)
                next[at] = first + sdb_lowest_bit(bits | sdb_bit(63));
        }
    }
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
