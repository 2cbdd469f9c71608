#include "query/values/values.h"

#include "scenedb/component.h"
#include "storage/support/array.h"
#include "storage/support/error.h"
#include "storage/support/text.h"

#include <math.h>
#include <string.h>

static const double TWO_TO_63 = 0x1p63, TWO_TO_64 = 0x1p64;

double sdb_real_of(const scn_value *number) {
    if (sdb_value_is_float(number)) return number->real;
    if (number->kind == SCN_KIND_UINT) return (double)(uint64_t)number->integer;
    return (double)number->integer;
}

bool sdb_truncate(const scn_value *number, scn_value *out_integer) {
    if (!sdb_value_is_float(number)) {
        *out_integer = number->kind == SCN_KIND_UINT ? *number : sdb_signed(number->integer);
        return true;
    }
    double real = number->real;
    if (!(real >= -TWO_TO_63 && real < TWO_TO_64)) return false;
    *out_integer = real < TWO_TO_63 ? sdb_signed((int64_t)real) : sdb_unsigned((uint64_t)real);
    return true;
}

double sdb_round_to_f32(const scn_value *number) {
    double real = sdb_real_of(number), rounded = (float)real;
    return isinf(rounded) ? real : rounded;
}

const char *sdb_kind_phrase(const scn_value *value) {
    static const char *const phrases[] = {
        [SCN_KIND_NULL] = "null",        [SCN_KIND_BOOL] = "a boolean",
        [SCN_KIND_INT] = "an integer",   [SCN_KIND_UINT] = "an integer",
        [SCN_KIND_FLOAT] = "a float",    [SCN_KIND_FLOAT32] = "a float",
        [SCN_KIND_STRING] = "a string",  [SCN_KIND_BYTES] = "bytes",
        [SCN_KIND_ENTITY] = "an entity", [SCN_KIND_LIST] = "a list",
        [SCN_KIND_MAP] = "a map",        [SCN_KIND_STRUCT] = "a struct"};
    return phrases[value->kind];
}

/* ---- Comparing ---- */

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

static scn_kind sort_of(const scn_value *value) {
    if (value->kind == SCN_KIND_STRUCT) return SCN_KIND_MAP;
    return sdb_value_is_number(value) ? SCN_KIND_INT : value->kind;
}

bool sdb_same_sort(const scn_value *a, const scn_value *b) { return sort_of(a) == sort_of(b); }

static int order_floats(double a, double b) {
    return isnan(a) || isnan(b) ? THREE_WAY(isnan(a) != 0, isnan(b) != 0) : THREE_WAY(a, b);
}

static int order_integers(const scn_value *a, const scn_value *b) {
    bool a_is_huge = a->kind == SCN_KIND_UINT, b_is_huge = b->kind == SCN_KIND_UINT;
    return a_is_huge != b_is_huge ? THREE_WAY(a_is_huge, b_is_huge)
                                  : THREE_WAY(a->integer, b->integer);
}

/* Exact, where converting the integer would round it. */
static int order_mixed(const scn_value *integer, const scn_value *real) {
    scn_value whole;
    if (!sdb_truncate(real, &whole)) return real->real < 0 ? 1 : -1;
    int order = order_integers(integer, &whole);
    return order ? order : THREE_WAY(trunc(real->real), real->real);
}

static int order_numbers(const scn_value *a, const scn_value *b, bool b_is_literal) {
    if (a->kind == SCN_KIND_FLOAT32 && b_is_literal)
        return order_floats(a->real, sdb_round_to_f32(b));
    if (sdb_value_is_float(a))
        return sdb_value_is_float(b) ? order_floats(a->real, b->real) : -order_mixed(b, a);
    return sdb_value_is_float(b) ? order_mixed(a, b) : order_integers(a, b);
}

static int order_keys(const void *a, const void *b) {
    return sdb_key_order(&((const scn_entry *)a)->key, &((const scn_entry *)b)->key);
}

static bool is_in_key_order(const scn_value *keyed) {
    const scn_entry *entries = keyed->data;
    for (size_t at = 1; at < keyed->size; at++) {
        if (order_keys(&entries[at - 1], &entries[at]) >= 0) return false;
    }
    return true;
}

static bool have_same_keys(const scn_value *a, const scn_value *b) {
    const scn_entry *left = a->data, *right = b->data;
    for (size_t at = 0; at < a->size && a->size == b->size; at++) {
        if (order_keys(&left[at], &right[at])) return false;
    }
    return a->size == b->size;
}

/* The entry with the next key after that of `previous`, or the first for NULL; NULL at the end.
 * Only a struct and a map by enumerators, which are both small, may be out of order. */
static const scn_entry *next_by_key(const scn_value *keyed, bool is_sorted,
                                    const scn_entry *previous) {
    const scn_entry *entries = keyed->data, *next = NULL;
    if (is_sorted) {
        size_t at = previous ? (size_t)(previous - entries) + 1 : 0;
        return at < keyed->size ? &entries[at] : NULL;
    }
    for (size_t at = 0; at < keyed->size; at++) {
        if ((!previous || order_keys(&entries[at], previous) > 0) &&
            (!next || order_keys(&entries[at], next) < 0))
            next = &entries[at];
    }
    return next;
}

/* Of two with the same keys in the same places, such as structs of one type. */
static int order_alike(const scn_value *a, const scn_value *b, bool b_is_literal) {
    const scn_entry *left = a->data, *right = b->data, *deciding = NULL;
    int order = 0;
    for (size_t at = 0; at < a->size; at++) {
        if (deciding && order_keys(&left[at], deciding) > 0) continue;
        int own = sdb_value_order(&left[at].value, &right[at].value, b_is_literal);
        if (!own) continue;
        order = own;
        deciding = &left[at];
    }
    return order;
}

static int order_entries(const scn_value *a, const scn_value *b, bool b_is_literal) {
    if (have_same_keys(a, b)) return order_alike(a, b, b_is_literal);
    bool a_is_sorted = is_in_key_order(a), b_is_sorted = is_in_key_order(b);
    for (const scn_entry *left = NULL, *right = NULL;;) {
        left = next_by_key(a, a_is_sorted, left);
        right = next_by_key(b, b_is_sorted, right);
        if (!left || !right) return THREE_WAY(left != NULL, right != NULL);
        int order = order_keys(left, right);
        if (!order) order = sdb_value_order(&left->value, &right->value, b_is_literal);
        if (order) return THREE_WAY(order, 0);
    }
}

int sdb_value_order(const scn_value *a, const scn_value *b, bool b_is_literal) {
    if (!sdb_same_sort(a, b)) return THREE_WAY(sort_of(a), sort_of(b));
    if (sdb_value_is_null(a)) return 0;
    if (sdb_value_is_number(a)) return order_numbers(a, b, b_is_literal);
    if (sdb_value_is_keyed(a)) return order_entries(a, b, b_is_literal);
    size_t shared = a->size < b->size ? a->size : b->size;
    int order = 0;
    if (sdb_value_nests(a)) {
        const scn_value *a_items = a->data, *b_items = b->data;
        for (size_t at = 0; at < shared && !order; at++)
            order = sdb_value_order(&a_items[at], &b_items[at], b_is_literal);
    } else if (shared) {
        order = memcmp(a->data, b->data, shared);
    }
    return order ? THREE_WAY(order, 0) : THREE_WAY(a->size, b->size);
}

uint64_t sdb_value_hash(const scn_value *value) {
    if (sdb_value_is_null(value)) return 1;
    if (sdb_value_is_number(value)) {
        scn_value whole;
        if (sdb_truncate(value, &whole) && !sdb_value_order(value, &whole, false))
            return sdb_hash(&whole.integer, sizeof whole.integer);
        return isnan(value->real) ? 2 : sdb_hash(&value->real, sizeof value->real);
    }
    if (!sdb_value_nests(value)) return sdb_hash(value->data, value->size);
    const scn_value *items = value->data;
    uint64_t hash = value->size;
    for (size_t at = 0; at < value->size; at++) {
        if (value->kind == SCN_KIND_LIST) {
            hash = hash * 31 + sdb_value_hash(&items[at]);
        } else {
            /* A sum, so that the order of the entries does not count. */
            uint64_t entry[] = {sdb_value_hash(&items[2 * at]), sdb_value_hash(&items[2 * at + 1])};
            hash += sdb_hash(entry, sizeof entry);
        }
    }
    return hash;
}

bool sdb_value_has_nan(const scn_value *value) {
    if (!sdb_value_nests(value)) return sdb_value_is_float(value) && isnan(value->real);
    const scn_value *items = value->data;
    for (size_t at = 0; at < sdb_value_child_count(value); at++) {
        if (sdb_value_has_nan(&items[at])) return true;
    }
    return false;
}

static scn_status refuse_repeated(const scn_value *key, scn_error *error) {
    char text[80];
    scn_value_format(key, text, sizeof text);
    return sdb_fail(error, SCN_INVALID, "the key %s is given twice", text);
}

scn_status sdb_entries_settle(scn_value *keyed, scn_error *error) {
    scn_entry *entries = (scn_entry *)keyed->data;
    if (keyed->size > SCN_MAX_FIELDS) keyed->kind = SCN_KIND_MAP;
    for (size_t at = 0; at < keyed->size; at++) {
        if (!sdb_value_can_be_key(&entries[at].key))
            return sdb_fail(error, SCN_WRONG_TYPE,
                            "a key is a string, an integer or an entity, not %s",
                            sdb_kind_phrase(&entries[at].key));
        if (entries[at].key.kind != SCN_KIND_STRING) keyed->kind = SCN_KIND_MAP;
    }
    bool is_map = keyed->kind == SCN_KIND_MAP;
    if (is_map) sdb_sort(entries, keyed->size, sizeof *entries, order_keys);
    for (size_t at = 1; at < keyed->size; at++) {
        for (size_t earlier = is_map ? at - 1 : 0; earlier < at; earlier++) {
            if (!order_keys(&entries[earlier], &entries[at]))
                return refuse_repeated(&entries[at].key, error);
        }
    }
    return SCN_OK;
}

bool sdb_value_keep(scn_value *value, sdb_arena *arena) {
    if (sdb_value_is_null(value) || sdb_value_is_number(value)) return true;
    size_t count = sdb_value_child_count(value);
    void *copy = sdb_arena_copy(arena, value->data, count ? count * sizeof *value : value->size);
    if (!copy) return false;
    value->data = copy;
    for (size_t at = 0; at < count; at++) {
        if (!sdb_value_keep((scn_value *)copy + at, arena)) return false;
    }
    return true;
}

/* ---- Arithmetic ---- */

/* Holds every i64 and every u64. */
typedef struct wide {
    bool negative;
    uint64_t size;
} wide;

static wide widen(const scn_value *integer) {
    bool negative = integer->kind != SCN_KIND_UINT && integer->integer < 0;
    return (wide){negative, negative ? 0 - (uint64_t)integer->integer : (uint64_t)integer->integer};
}

static bool add_wide(wide a, wide b, wide *out) {
    *out = a.size >= b.size ? a : b;
    if (a.negative == b.negative) return !sdb_add_overflows(a.size, b.size, &out->size);
    out->size -= a.size >= b.size ? b.size : a.size;
    return true;
}

static bool calculate_integers(int operation, const scn_value *left, const scn_value *right,
                               scn_value *out) {
    wide a = widen(left), b = widen(right), result = {a.negative != b.negative, 0};
    *out = sdb_null();
    switch (operation) {
    case '-': b.negative = !b.negative; /* fall through */
    case '+':
        if (!add_wide(a, b, &result)) return false;
        break;
    case '*':
        if (sdb_multiply_overflows(a.size, b.size, &result.size)) return false;
        break;
    default:
        if (!b.size) return true;
        result.size = operation == '/' ? a.size / b.size : a.size % b.size;
        if (operation == '%') result.negative = a.negative;
    }
    if (result.negative) {
        *out = sdb_signed((int64_t)(0 - result.size));
        return result.size <= (uint64_t)INT64_MAX + 1;
    }
    *out = sdb_unsigned(result.size);
    return out->kind == SCN_KIND_INT || left->kind == SCN_KIND_UINT || right->kind == SCN_KIND_UINT;
}

double sdb_calculate_floats(int operation, double a, double b) {
    switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return b == 0 ? NAN : a / b;
    default: return fmod(trunc(a), trunc(b)) + 0.0;
    }
}

bool sdb_calculate(int operation, const scn_value *a, const scn_value *b, scn_value *out) {
    if (!sdb_value_is_float(a) && !sdb_value_is_float(b))
        return calculate_integers(operation, a, b, out);
    double left = sdb_real_of(a), right = sdb_real_of(b);
    double result = sdb_calculate_floats(operation, left, right);
    *out = isnan(result) && !isnan(left) && !isnan(right) ? sdb_null() : sdb_float(result);
    return true;
}

/* ---- Patterns ---- */

static size_t after_character(const char *text, size_t size, size_t at) {
    do {
        at++;
    } while (at < size && (text[at] & 0xC0) == 0x80);
    return at;
}

size_t sdb_glob_prefix(const char *pattern, size_t size) {
    size_t plain = 0;
    while (plain < size && pattern[plain] != '*' && pattern[plain] != '?') plain++;
    return plain;
}

/* The first place from `at` on where what follows a `*` can start, by its first byte. */
static size_t next_start(char wanted, const char *text, size_t size, size_t at) {
    if (wanted == '?' || wanted == '*') return at;
    while (at < size && text[at] != wanted) at++;
    return at;
}

/* Only the latest `*` is ever stretched, since an earlier one could gain nothing by it. */
bool sdb_glob(const char *pattern, size_t pattern_size, const char *text, size_t text_size) {
    size_t in_pattern = 0, in_text = 0, after_star = 0, stretched_to = 0;
    while (in_text < text_size) {
        bool more = in_pattern < pattern_size;
        if (more && pattern[in_pattern] == '*') {
            after_star = ++in_pattern;
            if (after_star == pattern_size) return true;
            in_text = stretched_to = next_start(pattern[after_star], text, text_size, in_text);
        } else if (more && pattern[in_pattern] == '?') {
            in_pattern++;
            in_text = after_character(text, text_size, in_text);
        } else if (more && pattern[in_pattern] == text[in_text]) {
            in_pattern++;
            in_text++;
        } else if (after_star) {
            in_pattern = after_star;
            in_text = stretched_to = next_start(pattern[after_star], text, text_size,
                                                after_character(text, text_size, stretched_to));
        } else {
            return false;
        }
    }
    while (in_pattern < pattern_size && pattern[in_pattern] == '*') in_pattern++;
    return in_pattern == pattern_size;
}
