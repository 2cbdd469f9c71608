/* Comparing one number in each of many rows with a constant. */
#include "query/plan.h"

#include <string.h>

enum { PIECE_WORDS = 16 };

typedef struct stored_number {
    const sdb_symbol *symbol;
    scn_type type;
    size_t offset;
} stored_number;

/* Steps into a constant part of an array or a vector. */
static bool enter_part(sdb_exec *exec, const sdb_expr *index, stored_number *number,
                       size_t *count) {
    if (index->join != '[' || index->varies) return false;
    if (!*count) {
        *count = sdb_type_floats(number->type);
        number->type = SCN_F32;
    }
    scn_value position = sdb_evaluate(exec, index, SCN_SCENE);
    if (position.kind != SCN_KIND_INT || (uint64_t)position.integer >= *count) return false;
    number->offset += (size_t)position.integer * sdb_type_size(number->type);
    *count = 0;
    return true;
}

static bool find_number(sdb_exec *exec, const sdb_expr *expr, stored_number *out) {
    const sdb_expr *field = expr->kind == SDB_EXPR_CHAIN ? expr->first : expr;
    if (field->kind != SDB_EXPR_FIELD) return false;
    const sdb_symbol *symbol = sdb_symbol_of(exec, field->reference);
    *out = (stored_number){symbol, symbol->field->type, symbol->field->offset};
    size_t count = symbol->field->count;
    if (!symbol->field->size) return false;
    for (const sdb_expr *index = field == expr ? NULL : field->next; index; index = index->next) {
        if (!count && (out->type < SCN_VEC2 || out->type > SCN_MAT4)) return false;
        if (!enter_part(exec, index, out, &count)) return false;
    }
    return !count && (out->type <= SCN_F64 || out->type == SCN_ENTITY);
}

static inline uint64_t key_of(const sdb_range *range, uint64_t bits) {
    return bits ^ range->sign ^ (bits & range->sign ? range->magnitude : 0);
}

static scn_value value_of(const sdb_range *range, uint64_t key) {
    uint64_t bits = key ^ range->sign ^ (key & range->sign ? 0 : range->magnitude);
    if (!range->magnitude)
        return range->sign ? sdb_signed((int64_t)(key - range->sign)) : sdb_unsigned(key);
    uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return range->size == sizeof narrow ? sdb_float32(narrow) : sdb_float(wide);
}

typedef struct search {
    const sdb_range *range;
    uint64_t first, last; /* the keys of all numbers but NaN */
    scn_value constant;
    bool literal;
} search;

/* The first key whose number's order against the constant is at least `order`. Bisecting with the
 * evaluator's own comparison keeps the two in agreement for every mix of types. */
static bool first_key(const search *keys, int order, uint64_t *out_key) {
    uint64_t low = keys->first, high = keys->last;
    scn_value value = value_of(keys->range, high);
    if (sdb_value_order(&value, &keys->constant, keys->literal) < order) return false;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        value = value_of(keys->range, middle);
        if (sdb_value_order(&value, &keys->constant, keys->literal) < order) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *out_key = low;
    return true;
}

static void set_bounds(sdb_range *range, const search *keys, int operation) {
    int lowest = operation == '>' ? 1 : operation == '<' || operation == SDB_TOKEN_AT_MOST ? -1 : 0;
    int highest = operation == '<'                                      ? -1
                  : operation == '>' || operation == SDB_TOKEN_AT_LEAST ? 1
                                                                        : 0;
    uint64_t low = keys->first, beyond = 0;
    bool starts = lowest < 0 || first_key(keys, lowest, &low);
    bool ends = highest < 1 && first_key(keys, highest + 1, &beyond);
    range->outside ^= operation == SDB_TOKEN_NOT_EQUAL;
    if (starts && (!ends || beyond > low)) {
        range->low = low;
        range->span = (ends ? beyond - 1 : keys->last) - low;
    } else {
        /* No key is in the range, which is to say that all are outside the widest. */
        range->span = UINT64_MAX;
        range->outside = !range->outside;
    }
}

bool sdb_range_make(sdb_exec *exec, const sdb_expr *condition, bool wanted, sdb_range *out) {
    sdb_comparison compared;
    if (!sdb_as_comparison(condition, &compared))
        compared = (sdb_comparison){condition, NULL, SDB_TOKEN_NOT_EQUAL};
    stored_number number;
    if (!find_number(exec, compared.varying, &number)) return false;
    search keys = {out, .constant = sdb_signed(0)};
    if (compared.constant) {
        keys.constant = sdb_evaluate(exec, compared.constant, SCN_SCENE);
        keys.literal = compared.constant->literal;
    }
    if (!sdb_value_is_number(&keys.constant) || sdb_value_has_nan(&keys.constant)) return false;

    size_t size = sdb_type_size(number.type);
    uint64_t top_bit = (uint64_t)1 << (8 * size - 1);
    *out = (sdb_range){number.symbol->type->rows, number.offset, size,
                       .least = number.type == SCN_ENTITY, .outside = !wanted};
    keys.last = top_bit | (top_bit - 1);
    if (number.type >= SCN_I8 && number.type <= SCN_I64) out->sign = top_bit;
    if (number.type == SCN_F32 || number.type == SCN_F64) {
        uint64_t infinity = number.type == SCN_F32 ? 0x7F800000 : 0x7FF0000000000000;
        out->sign = top_bit;
        out->magnitude = top_bit - 1;
        keys.first = key_of(out, infinity | top_bit);
        keys.last = key_of(out, infinity);
    }
    set_bounds(out, &keys, compared.operation);
    return true;
}

/* Inlined for each size, so that reading a number is one move. */
static inline void filter_words(sdb_range range, size_t size, const uint8_t *numbers,
                                uint64_t *words) {
    for (size_t word = 0; word < PIECE_WORDS; word++) {
        uint64_t kept = 0;
        for (uint64_t bits = words[word]; bits; bits &= bits - 1, numbers += size) {
            uint64_t stored = 0;
            memcpy(&stored, numbers, size); /* files are little-endian, as are their hosts */
            uint64_t key = key_of(&range, stored);
            bool passes = ((key - range.low <= range.span) != range.outside) & (key >= range.least);
            kept |= bits & (0 - bits) & (0 - (uint64_t)passes);
        }
        words[word] = kept;
    }
}

void sdb_range_filter(sdb_exec *exec, const sdb_range *range, sdb_chunk *chunk) {
    uint8_t numbers[PIECE_WORDS * 64 * sizeof(uint64_t)];
    sdb_exec_work(exec, sdb_chunk_count(chunk) / 8);
    for (size_t first = 0; first < SDB_CHUNK_WORDS; first += PIECE_WORDS) {
        uint64_t *words = chunk->words + first;
        sdb_chunk piece = {.number = chunk->number};
        memcpy(piece.words + first, words, PIECE_WORDS * sizeof *words);
        sdb_column_gather(&exec->txn->store, range->column, &piece, range->offset, range->size,
                          numbers, range->size);
        switch (range->size) {
        case 1: filter_words(*range, 1, numbers, words); break;
        case 2: filter_words(*range, 2, numbers, words); break;
        case 4: filter_words(*range, 4, numbers, words); break;
        default: filter_words(*range, 8, numbers, words); break;
        }
    }
}
