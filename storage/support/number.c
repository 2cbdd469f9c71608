#include "storage/support/number.h"

#include "storage/support/compiler.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* ---- Exact scaling ---- */

/* Wide enough for 2^63 times 5^1095, the most that the longest text of the smallest f64 needs. */
typedef struct wide {
    uint32_t limbs[84]; /* lowest first */
    int count;
    bool inexact; /* a division left a remainder */
} wide;

enum { FIVES_PER_LIMB = 13, TWOS_PER_LIMB = 31 };

static uint32_t power_of_five(int exponent) {
    static const uint32_t powers[FIVES_PER_LIMB + 1] = {
        1,     5,      25,      125,     625,      3125,      15625,
        78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125};
    return powers[exponent < FIVES_PER_LIMB ? exponent : FIVES_PER_LIMB];
}

static void wide_multiply_add(wide *number, uint32_t factor, uint64_t carry) {
    for (int i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry) number->limbs[number->count++] = (uint32_t)carry;
}

static void wide_divide(wide *number, uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = number->count - 1; i >= 0; i--) {
        rest = rest << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    number->inexact |= rest != 0;
}

static uint64_t wide_limb(const wide *number, int index) {
    return index < number->count ? number->limbs[index] : 0;
}

/* The 64 bits from bit `shift` up. */
static uint64_t wide_shift_down(wide *number, int shift) {
    int first = shift / 32, bits = shift % 32;
    for (int i = 0; i < first; i++) number->inexact |= wide_limb(number, i) != 0;
    uint64_t low = wide_limb(number, first) | wide_limb(number, first + 1) << 32;
    if (!bits) return low;
    number->inexact |= low << (64 - bits) != 0;
    return low >> bits | wide_limb(number, first + 2) << (64 - bits);
}

typedef struct scaled {
    uint64_t floor;
    bool inexact;
} scaled;

/* number x 2^twos x 10^tens, which must be below 2^64. */
static scaled wide_scale(wide *number, int twos, int tens) {
    twos += tens;
    for (int left = tens; left > 0; left -= FIVES_PER_LIMB)
        wide_multiply_add(number, power_of_five(left), 0);
    for (int left = twos; left > 0; left -= TWOS_PER_LIMB)
        wide_multiply_add(number, 1U << (left < TWOS_PER_LIMB ? left : TWOS_PER_LIMB), 0);
    for (int left = -tens; left > 0; left -= FIVES_PER_LIMB)
        wide_divide(number, power_of_five(left));
    uint64_t floor = wide_shift_down(number, twos < 0 ? -twos : 0);
    return (scaled){floor, number->inexact};
}

static scaled scale(uint64_t value, int twos, int tens) {
    wide number;
    number.limbs[0] = (uint32_t)value;
    number.limbs[1] = (uint32_t)(value >> 32);
    number.count = 2;
    number.inexact = false;
    return wide_scale(&number, twos, tens);
}

/* ---- Formatting ---- */

/* A positive float and the numbers that round to it, in units of 2^exponent. */
typedef struct interval {
    uint64_t low, value, high;
    int exponent;
    bool closed; /* the ends round to it too */
} interval;

typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* `bits` has no sign. Whatever the format, the units are at most a quarter of an f64's step. */
static interval interval_of(uint64_t bits, int fraction_bits, int bias) {
    uint64_t fraction = bits & (((uint64_t)1 << fraction_bits) - 1);
    int biased = (int)(bits >> fraction_bits);
    int spare_bits = DBL_MANT_DIG + 1 - fraction_bits;
    uint64_t value = (fraction | (uint64_t)(biased != 0) << fraction_bits) << spare_bits;
    uint64_t half_step = (uint64_t)1 << (spare_bits - 1);
    bool steps_shrink_below = fraction == 0 && biased > 1;
    return (interval){.low = value - (steps_shrink_below ? half_step / 2 : half_step),
                      .value = value,
                      .high = value + half_step,
                      .exponent = (biased ? biased : 1) - bias - fraction_bits - spare_bits,
                      .closed = fraction % 2 == 0};
}

static int floor_log10_of_power_of_two(int exponent) {
    int product = exponent * 315653; /* log10(2) x 2^20 */
    return (product < 0 ? product - ((1 << 20) - 1) : product) / (1 << 20);
}

/* Of the decimals in the interval with the fewest digits, the one nearest to the value. */
static decimal shortest_decimal(interval range) {
    /* A unit becomes 10 to 100, so the interval spans 30 or more and a digit is always dropped. */
    int tens = 1 - floor_log10_of_power_of_two(range.exponent);
    scaled low = scale(range.low, range.exponent, tens);
    scaled value = scale(range.value, range.exponent, tens);
    scaled high = scale(range.high, range.exponent, tens);
    uint64_t below = low.floor - (range.closed && !low.inexact);
    uint64_t last = high.floor - (!range.closed && !high.inexact);

    uint64_t dropped = 1;
    for (; last / 10000 > below / 10000; tens -= 4) last /= 10000, below /= 10000, dropped *= 10000;
    for (; last / 10 > below / 10; tens--) last /= 10, below /= 10, dropped *= 10;

    uint64_t digits = value.floor / dropped, rest = value.floor % dropped;
    digits += rest > dropped / 2 || (rest == dropped / 2 && (value.inexact || digits % 2));
    return (decimal){digits <= below ? below + 1 : digits > last ? last : digits, -tens};
}

static char *put_text(char *out, const char *text, int count) {
    memcpy(out, text, (size_t)count);
    return out + count;
}

static char *put_zeros(char *out, int count) {
    memset(out, '0', (size_t)count);
    return out + count;
}

/* Writes backwards from `end` and returns the first digit. */
static char *digits_before(char *end, uint64_t number) {
    do *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static char *put_exponent(char *out, int exponent) {
    char text[16], *end = text + sizeof text;
    const char *first = digits_before(end, (uint64_t)abs(exponent));
    return put_text(put_text(out, exponent < 0 ? "e-" : "e+", 2), first, (int)(end - first));
}

/* Plain from 0.000001 up to 1e+21, as in JavaScript. */
static char *put_decimal(char *out, decimal number) {
    char text[20];
    const char *digits = digits_before(text + sizeof text, number.digits);
    int count = (int)(text + sizeof text - digits);
    int point = count + number.exponent;
    if (point > 21 || point < -5) {
        *out++ = digits[0];
        if (count > 1) out = put_text(put_text(out, ".", 1), digits + 1, count - 1);
        return put_exponent(out, point - 1);
    }
    if (point <= 0) return put_text(put_zeros(put_text(out, "0.", 2), -point), digits, count);
    if (point >= count)
        return put_text(put_zeros(put_text(out, digits, count), point - count), ".0", 2);
    return put_text(put_text(put_text(out, digits, point), ".", 1), digits + point, count - point);
}

static size_t format(double value, interval range, char *out) {
    char *end = out;
    if (signbit(value) && !isnan(value)) *end++ = '-';
    if (isfinite(value) && value != 0)
        end = put_decimal(end, shortest_decimal(range));
    else
        end = put_text(end, isnan(value) ? "nan" : isinf(value) ? "inf" : "0.0", 3);
    *end = '\0';
    return (size_t)(end - out);
}

size_t sdb_format_f64(double value, char out[SDB_NUMBER_TEXT_SIZE]) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format(value, interval_of(bits & INT64_MAX, DBL_MANT_DIG - 1, DBL_MAX_EXP - 1), out);
}

size_t sdb_format_f32(float value, char out[SDB_NUMBER_TEXT_SIZE]) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    interval range = interval_of(bits & INT32_MAX, FLT_MANT_DIG - 1, FLT_MAX_EXP - 1);
    /* Text within half an f64 step of an open end would round onto it, and from there away. */
    if (!range.closed) range.low += 2, range.high -= 2;
    return format(value, range, out);
}

/* ---- Parsing ---- */

/* No more digits than this can matter, save for whether any later one is nonzero. */
enum { DECISIVE_DIGITS = 768, DIGITS_OF_NUMBER = 19 };

typedef struct significand {
    char digits[DECISIVE_DIGITS + 1]; /* without leading zeros */
    int count;
    uint64_t number; /* the digits' value, while it fits */
    int64_t exponent;
} significand;

static bool is_digit(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static bool read_sign(const char **at, const char *end) {
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

/* Returns how many digits it read. */
static int64_t read_digits(const char **at, const char *end, significand *into) {
    const char *start = *at, *next = start;
    for (; is_digit(next, end); next++) {
        if (into->count > DECISIVE_DIGITS) {
            if (*next != '0') into->digits[DECISIVE_DIGITS] = '1';
            into->exponent++;
        } else if (into->count || *next != '0') {
            into->digits[into->count++] = *next;
            into->number = into->number * 10 + (uint64_t)(*next - '0');
        }
    }
    *at = next;
    return next - start;
}

static bool read_exponent(const char **at, const char *end, significand *into) {
    bool negative = read_sign(at, end);
    if (!is_digit(*at, end)) return false;
    int64_t exponent = 0;
    for (; is_digit(*at, end); ++*at)
        if (exponent < INT64_MAX / 100) exponent = exponent * 10 + (**at - '0');
    into->exponent += negative ? -exponent : exponent;
    return true;
}

static scaled scale_digits(const significand *read, int twos) {
    if (read->count <= DIGITS_OF_NUMBER) return scale(read->number, twos, (int)read->exponent);
    wide number = {0};
    for (int i = 0; i < read->count; i++)
        wide_multiply_add(&number, 10, (uint64_t)(read->digits[i] - '0'));
    return wide_scale(&number, twos, (int)read->exponent);
}

/* The C library will not do: MinGW's strtod is a bit off beside some powers of two. The value is
 * below 10^magnitude, and at least a tenth of that. */
static double round_exactly(const significand *read, int magnitude) {
    enum { LEAST_TWOS = DBL_MIN_EXP - DBL_MANT_DIG };
    int twos = 61 - magnitude * 3402 / 1024; /* by log2(10), which leaves 57 to 63 bits */
    scaled value = scale_digits(read, twos);
    int dropped = (int)sdb_highest_bit(value.floor) + 1 - DBL_MANT_DIG;
    if (dropped - twos < LEAST_TWOS) dropped = twos + LEAST_TWOS;
    if (dropped > 63) return 0;
    uint64_t half = UINT64_C(1) << (dropped - 1);
    uint64_t kept = value.floor >> dropped, rest = value.floor & (2 * half - 1);
    kept += rest > half || (rest == half && (value.inexact || kept % 2));
    uint64_t bits = ((uint64_t)(dropped - twos - LEAST_TWOS) << (DBL_MANT_DIG - 1)) + kept;
    double nearest;
    memcpy(&nearest, &bits, sizeof nearest);
    return bits >> (DBL_MANT_DIG - 1) >= 2 * DBL_MAX_EXP - 1 ? INFINITY : nearest;
}

static double nearest_f64(const significand *read) {
    enum { LEAST_MAGNITUDE = -326, MOST_MAGNITUDE = 310 };
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int64_t magnitude = read->count + read->exponent;
    if (!read->count || magnitude < LEAST_MAGNITUDE) return 0;
    if (magnitude > MOST_MAGNITUDE) return INFINITY;
    int exponent = (int)read->exponent;

    /* Both operands are exact, so the one operation rounds correctly. */
    if (FLT_EVAL_METHOD == 0 && read->count <= DIGITS_OF_NUMBER &&
        read->number >> DBL_MANT_DIG == 0 && abs(exponent) <= 22)
        return exponent < 0 ? (double)read->number / exact_powers[-exponent]
                            : (double)read->number * exact_powers[exponent];
    return round_exactly(read, (int)magnitude);
}

bool sdb_parse_f64(const char *text, size_t size, double *out) {
    if (!size) return false;
    const char *at = text, *end = text + size;
    significand read;
    read.count = 0, read.number = 0, read.exponent = 0;
    bool negative = read_sign(&at, end);
    int64_t whole = read_digits(&at, end, &read), fraction = 0;
    if (at < end && *at == '.') {
        at++;
        fraction = read_digits(&at, end, &read);
        read.exponent -= fraction;
    }
    if (!whole && !fraction) return false;
    if (at < end && (*at == 'e' || *at == 'E')) {
        at++;
        if (!read_exponent(&at, end, &read)) return false;
    }
    if (at != end) return false;
    *out = negative ? -nearest_f64(&read) : nearest_f64(&read);
    return true;
}
