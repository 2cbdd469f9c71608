#include "storage/support/bits.h"

#include <string.h>

/* Ids are listed in two steps: as one-byte offsets within groups of words, and then in full. Each
 * step writes a fixed number at a time, whether or not there are that many, which spares a branch
 * that cannot be predicted. What is too much stays within the group's share of the room. */
enum { GROUP_WORDS = 4, GROUP_IDS = 64 * GROUP_WORDS, GROUPS = SDB_CHUNK_IDS / GROUP_IDS };

/* Writes the offsets of a group's bits, and returns how many. */
typedef size_t group_lister(const uint64_t words[GROUP_WORDS], uint8_t out[GROUP_IDS]);

enum { WIDENED = 32 };
typedef void widener(const uint8_t offsets[WIDENED], uint64_t first, uint64_t out[WIDENED]);

/* For each value of a byte, the offsets of its set bits: one to a byte, the lowest first. */
#define PUSH(list, value, bit) ((list) << 8 * ((value) >> (bit)&1) | ((value) >> (bit)&1) * (bit))
#define PUSH_PAIR(list, value, bit) PUSH(PUSH(list, value, (bit) + 1), value, bit)
#define PUSH_NIBBLE(list, value, bit) PUSH_PAIR(PUSH_PAIR(list, value, (bit) + 2), value, bit)
#define ROW(value) PUSH_NIBBLE(PUSH_NIBBLE(UINT64_C(0), value, 4), value, 0)
#define ROWS_4(from) ROW(from), ROW((from) + 1), ROW((from) + 2), ROW((from) + 3)
#define ROWS_16(from) ROWS_4(from), ROWS_4((from) + 4), ROWS_4((from) + 8), ROWS_4((from) + 12)
#define ROWS_64(from)                                                                              \
    ROWS_16(from), ROWS_16((from) + 16), ROWS_16((from) + 32), ROWS_16((from) + 48)
static const uint64_t SET_BITS[256] = {ROWS_64(0U), ROWS_64(64U), ROWS_64(128U), ROWS_64(192U)};

static bool is_full(const sdb_chunk *chunk) {
    uint64_t common = UINT64_MAX;
    for (size_t word = 0; word < SDB_CHUNK_WORDS && common == UINT64_MAX; word++)
        common &= chunk->words[word];
    return common == UINT64_MAX;
}

static size_t list_by_table(const uint64_t words[GROUP_WORDS], uint8_t out[GROUP_IDS]) {
    const uint8_t *bytes = (const uint8_t *)words;
    size_t count = 0;
    SDB_UNROLL(8)
    for (size_t at = 0; at < GROUP_IDS / 8; at++) {
        uint8_t byte = bytes[at];
        uint64_t offsets = SET_BITS[byte] + at * 0x0808080808080808U;
        memcpy(out + count, &offsets, sizeof offsets);
        count += sdb_count_bits(byte);
    }
    return count;
}

static void widen_plainly(const uint8_t *restrict offsets, uint64_t first, uint64_t *out) {
    for (size_t at = 0; at < WIDENED; at++) out[at] = first + offsets[at];
}

static inline size_t list_ids(const sdb_chunk *chunk, group_lister *list, widener *widen,
                              uint64_t *out) {
    uint64_t first = sdb_chunk_word_id(chunk, 0);
    if (is_full(chunk)) {
        for (size_t at = 0; at < SDB_CHUNK_IDS; at++) out[at] = first + at;
        return SDB_CHUNK_IDS;
    }
    uint8_t offsets[SDB_CHUNK_IDS];
    size_t starts[GROUPS + 1] = {0};
    for (size_t group = 0, count = 0; group < GROUPS; starts[++group] = count) {
        const uint64_t *words = chunk->words + group * GROUP_WORDS;
        if (words[0] | words[1] | words[2] | words[3]) count += list(words, offsets + count);
    }
    for (size_t group = 0; group < GROUPS; group++, first += GROUP_IDS) {
        for (size_t done = starts[group]; done < starts[group + 1]; done += WIDENED)
            widen(offsets + done, first, out + done);
    }
    return starts[GROUPS];
}

size_t sdb_chunk_ids_portably(const sdb_chunk *chunk, uint64_t *out) {
    return list_ids(chunk, list_by_table, widen_plainly, out);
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

#if SDB_X86_EXTENSIONS
#include <immintrin.h>

/* Takes the four lowest bits out of each 32-bit lane, and gives their offsets plus 127 as its
 * bytes. A lone bit as a float is all exponent, and doubling moves that to the top byte. */
SDB_TARGET("avx2") static inline __m256i take_four_bits(__m256i *lanes) {
    __m256i offsets = _mm256_setzero_si256();
    for (int taken = 0; taken < 4; taken++) {
        __m256i rest = _mm256_and_si256(*lanes, _mm256_add_epi32(*lanes, _mm256_set1_epi32(-1)));
        __m256i real = _mm256_castps_si256(_mm256_cvtepi32_ps(_mm256_xor_si256(*lanes, rest)));
        offsets = _mm256_or_si256(_mm256_srli_epi32(offsets, 8), _mm256_add_epi32(real, real));
        *lanes = rest;
    }
    return offsets;
}

/* Works on all lanes at once, unless one has more than eight bits. */
SDB_TARGET("avx2")
static inline size_t list_by_lanes(const uint64_t words[GROUP_WORDS], uint8_t out[GROUP_IDS]) {
    enum { LANES = 8 };
    /* Unpacking swaps the middle words, so they go in swapped. */
    __m256i lanes = _mm256_permute4x64_epi64(_mm256_loadu_si256((const __m256i *)words), 0xD8);
    __m256i early = take_four_bits(&lanes), late = take_four_bits(&lanes);
    if (!_mm256_testz_si256(lanes, lanes)) return list_by_table(words, out);
    const int64_t step = 0x2020202020202020;
    __m256i low =
        _mm256_sub_epi8(_mm256_setr_epi64x(0, step, 2 * step, 3 * step), _mm256_set1_epi8(127));
    __m256i high = _mm256_add_epi8(low, _mm256_set1_epi8(-128));
    __m256i lists[] = {_mm256_add_epi8(_mm256_unpacklo_epi32(early, late), low),
                       _mm256_add_epi8(_mm256_unpackhi_epi32(early, late), high)};
    size_t count = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t bits;
        memcpy(&bits, (const char *)words + lane * sizeof bits, sizeof bits);
        memcpy(out + count, (const char *)lists + lane * 8, 8);
        count += sdb_count_bits(bits);
    }
    return count;
}

SDB_TARGET("avx2")
static inline void widen_by_fours(const uint8_t *offsets, uint64_t first, uint64_t *out) {
    for (size_t at = 0; at < WIDENED; at += 4) {
        int32_t four;
        memcpy(&four, offsets + at, sizeof four);
        _mm256_storeu_si256((__m256i *)(out + at),
                            _mm256_add_epi64(_mm256_set1_epi64x((int64_t)first),
                                             _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(four))));
    }
}

SDB_TARGET_WITH_CALLEES("avx2") static size_t ids_by_lanes(const sdb_chunk *chunk, uint64_t *out) {
    return list_ids(chunk, list_by_lanes, widen_by_fours, out);
}

SDB_TARGET("bmi2,popcnt") static void keep_by_depositing(sdb_chunk *chunk, const uint64_t *passes) {
    for (size_t word = 0, first = 0; word < SDB_CHUNK_WORDS; word++) {
        uint64_t bits = chunk->words[word];
        chunk->words[word] = _pdep_u64(bits_from(passes, first), bits);
        first += sdb_count_bits(bits);
    }
}
#endif

size_t sdb_chunk_ids(const sdb_chunk *chunk, uint64_t *out) {
#if SDB_X86_EXTENSIONS
    if (sdb_processor_has("avx2")) return ids_by_lanes(chunk, out);
#endif
    return sdb_chunk_ids_portably(chunk, out);
}

void sdb_chunk_keep_nth(sdb_chunk *chunk, const uint64_t *passes) {
#if SDB_X86_EXTENSIONS
    if (sdb_processor_has("bmi2")) {
        keep_by_depositing(chunk, passes);
        return;
    }
#endif
    sdb_chunk_keep_nth_portably(chunk, passes);
}
