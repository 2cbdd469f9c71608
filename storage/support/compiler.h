/* All that depends on the compiler or the processor. Elsewhere the sources are plain C11.
 * It declares no symbol, so the shell and the bindings may include it too. */
#ifndef SDB_COMPILER_H
#define SDB_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Defining SDB_PLAIN_C selects the portable forms with any compiler, so that tests run them. */
#if defined(__GNUC__) && !defined(SDB_PLAIN_C)
#define SDB_GNU_C 1
#else
#define SDB_GNU_C 0
#endif

/* ---- Hints, which change no result ---- */

#if defined(__GNUC__)
#if defined(__MINGW32__) && !defined(__clang__)
#define SDB_FORMAT gnu_printf /* `printf` would mean that of Windows before C99 */
#else
#define SDB_FORMAT printf
#endif
#define SDB_PRINTF(format_index)                                                                   \
    __attribute__((format(SDB_FORMAT, format_index, (format_index) + 1)))
#define SDB_VPRINTF(format_index) __attribute__((format(SDB_FORMAT, format_index, 0)))
#define SDB_NEVER_NULL __attribute__((returns_nonnull))
/* For the rare branch of a hot function, which then needs no stack frame. */
#define SDB_NEVER_INLINE __attribute__((noinline))
#else
#define SDB_PRINTF(format_index)
#define SDB_VPRINTF(format_index)
#define SDB_NEVER_NULL
#define SDB_NEVER_INLINE
#endif

#if SDB_GNU_C
#define SDB_PRAGMA(text) _Pragma(#text)
#define SDB_UNROLL(times) SDB_PRAGMA(GCC unroll times)
#define sdb_prefetch(address) __builtin_prefetch(address)
#define sdb_prefetch_to_write(address) __builtin_prefetch((address), 1)
#else
#define SDB_UNROLL(times)
#define sdb_prefetch(address) ((void)(address))
#define sdb_prefetch_to_write(address) ((void)(address))
#endif

/* Aligned as malloc's blocks are. MSVC has max_align_t only in C++. */
typedef union sdb_most_aligned {
    long double real;
    void *pointer;
    uint64_t integer;
} sdb_most_aligned;

/* ---- Newer x86-64 instructions. A function marked for them may run only after the test. ---- */

#if SDB_GNU_C && defined(__x86_64__)
#define SDB_X86_EXTENSIONS 1
#define SDB_TARGET(features) __attribute__((target(features)))
/* Also compiles all that the function calls with those instructions. */
#define SDB_TARGET_WITH_CALLEES(features) __attribute__((target(features), flatten))
#define sdb_processor_has(feature) __builtin_cpu_supports(feature)
#else
#define SDB_X86_EXTENSIONS 0
#endif

/* ---- Bits and overflow. The lowest and highest bit are those of a word that is not 0. ---- */

#if SDB_GNU_C

static inline unsigned sdb_count_bits(uint64_t word) {
    return (unsigned)__builtin_popcountll(word);
}

static inline unsigned sdb_lowest_bit(uint64_t word) { return (unsigned)__builtin_ctzll(word); }

static inline unsigned sdb_highest_bit(uint64_t word) {
    return 63 - (unsigned)__builtin_clzll(word);
}

static inline uint64_t sdb_swap_bytes(uint64_t word) { return __builtin_bswap64(word); }

static inline bool sdb_multiply_overflows(uint64_t a, uint64_t b, uint64_t *out_product) {
    return __builtin_mul_overflow(a, b, out_product);
}

#else

static inline unsigned sdb_count_bits(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return (unsigned)(((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56);
}

static inline unsigned sdb_lowest_bit(uint64_t word) { return sdb_count_bits((word - 1) & ~word); }

static inline unsigned sdb_highest_bit(uint64_t word) {
    for (unsigned shift = 1; shift < 64; shift *= 2) word |= word >> shift;
    return sdb_count_bits(word) - 1;
}

static inline uint64_t sdb_swap_bytes(uint64_t word) {
    word = (word & 0x00FF00FF00FF00FFU) << 8 | (word >> 8 & 0x00FF00FF00FF00FFU);
    word = (word & 0x0000FFFF0000FFFFU) << 16 | (word >> 16 & 0x0000FFFF0000FFFFU);
    return word << 32 | word >> 32;
}

static inline bool sdb_multiply_overflows(uint64_t a, uint64_t b, uint64_t *out_product) {
    *out_product = a * b;
    return a && b > UINT64_MAX / a;
}

#endif

static inline bool sdb_add_overflows(uint64_t a, uint64_t b, uint64_t *out_sum) {
    *out_sum = a + b;
    return *out_sum < a;
}

/* ---- Four numbers at once. Left to themselves, compilers vectorise matrix code badly. A blend is
 * the sum of three such vectors, each times its weight. Both forms round alike. ---- */

#if SDB_GNU_C

typedef double sdb_four_f64 __attribute__((vector_size(32), aligned(8), may_alias));
typedef float sdb_four_f32 __attribute__((vector_size(16), aligned(4), may_alias));

static inline void sdb_four_narrow(const double *four, float *out) {
    *(sdb_four_f32 *)out = __builtin_convertvector(*(const sdb_four_f64 *)four, sdb_four_f32);
}

static inline void sdb_four_blend(const double *vectors, const double *weights, double *out) {
    const sdb_four_f64 *v = (const sdb_four_f64 *)vectors;
    *(sdb_four_f64 *)out = v[0] * weights[0] + v[1] * weights[1] + v[2] * weights[2];
}

static inline void sdb_four_add(const double *four, double *sum) {
    *(sdb_four_f64 *)sum += *(const sdb_four_f64 *)four;
}

#else

static inline void sdb_four_narrow(const double *four, float *out) {
    for (size_t at = 0; at < 4; at++) out[at] = (float)four[at];
}

static inline void sdb_four_blend(const double *vectors, const double *weights, double *out) {
    for (size_t at = 0; at < 4; at++)
        out[at] =
            vectors[at] * weights[0] + vectors[4 + at] * weights[1] + vectors[8 + at] * weights[2];
}

static inline void sdb_four_add(const double *four, double *sum) {
    for (size_t at = 0; at < 4; at++) sum[at] += four[at];
}

#endif

#if defined(__BYTE_ORDER__)
#define SDB_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#else
#define SDB_LITTLE_ENDIAN 1 /* as all of Microsoft's targets are */
#endif

#endif
