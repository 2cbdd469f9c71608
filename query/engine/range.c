/* Comparing one number in each of many rows with a constant. */
#include "query/engine/plan.h"

#include "query/engine/lazy.h"
#include "query/engine/typing.h"
#include "storage/support/bits.h"

#include <string.h>

typedef struct stored_number {
    const sdb_symbol *symbol;
    sdb_row_place place;
} stored_number;

static bool find_number(sdb_exec *exec, const sdb_expr *expr, stored_number *out) {
    const sdb_expr *field = expr->kind == SDB_EXPR_PATH ? expr->first : expr;
    if (field->kind != SDB_EXPR_FIELD) return false;
    out->symbol = sdb_symbol_of(exec, field->reference);
    out->place = sdb_row_place_of(exec, field->reference, field == expr ? NULL : field->next);
    const sdb_datatype *type = out->place.type;
    return type && (type->kind <= SCN_F64 || type->kind == SCN_ENTITY || type->kind == SCN_ENUM);
}

/* Enumerators are ordered by name, so only equality can go by their numbers. Null if it cannot. */
static scn_value number_of_enumerator(const sdb_datatype *type, int operation, scn_value name) {
    if (name.kind != SCN_KIND_STRING || (operation != '=' && operation != SDB_TOKEN_NOT_EQUAL))
        return sdb_null();
    const sdb_field *member =
        sdb_fields_find(type->fields, type->field_count, name.data, name.size);
    bool is_present_name =
        member && strlen(member->name) == name.size && !memcmp(member->name, name.data, name.size);
    return is_present_name ? sdb_signed(member->number) : sdb_null();
}

static inline uint64_t key_of(const sdb_number_range *range, uint64_t bits) {
    return bits ^ range->sign ^ (bits & range->sign ? range->magnitude : 0);
}

static scn_value value_of(const sdb_number_range *range, uint64_t key) {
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
    const sdb_number_range *range;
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

static void set_bounds(sdb_number_range *range, const search *keys, int operation) {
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

bool sdb_range_make(sdb_exec *exec, const sdb_expr *condition, bool wanted, sdb_number_range *out) {
    sdb_comparison compared;
    if (!sdb_as_comparison(condition, &compared))
        compared = (sdb_comparison){condition, NULL, SDB_TOKEN_NOT_EQUAL};
    stored_number number;
    if (!find_number(exec, compared.varying, &number)) return false;
    search keys = {out, .constant = sdb_signed(0)};
    if (compared.constant) {
        keys.constant = sdb_evaluate_operand(exec, condition, compared.constant, SCN_SCENE);
        keys.literal = compared.constant->literal;
    }
    scn_type type = number.place.type->kind;
    if (type == SCN_ENUM)
        keys.constant = number_of_enumerator(number.place.type, compared.operation, keys.constant);
    if (!sdb_value_is_number(&keys.constant) || sdb_value_has_nan(&keys.constant)) return false;

    size_t size = number.place.type->size;
    uint64_t top_bit = (uint64_t)1 << (8 * size - 1);
    *out = (sdb_number_range){number.symbol->type->rows, number.place.offset, size,
                              .least = type == SCN_ENTITY, .outside = !wanted};
    keys.last = top_bit | (top_bit - 1);
    if ((type >= SCN_I8 && type <= SCN_I64) || type == SCN_ENUM) out->sign = top_bit;
    if (type == SCN_F32 || type == SCN_F64) {
        uint64_t infinity = type == SCN_F32 ? 0x7F800000 : 0x7FF0000000000000;
        out->sign = top_bit;
        out->magnitude = top_bit - 1;
        keys.first = key_of(out, infinity | top_bit);
        keys.last = key_of(out, infinity);
    }
    set_bounds(out, &keys, compared.operation);
    return true;
}

/* Sets a bit for each number that passes. Inlined for each size, so that a read is one move. */
static inline void test_numbers(sdb_number_range range, size_t size, const uint8_t *numbers,
                                size_t count, uint64_t *out_passes) {
    for (size_t first = 0; first < count; first += 64) {
        uint64_t inside = 0, known = UINT64_MAX;
        for (size_t at = (size_t)sdb_span_in_word(0, count - first); at--;) {
            uint64_t stored = 0;
            memcpy(&stored, numbers + (first + at) * size, size); /* hosts are little-endian */
            uint64_t key = key_of(&range, stored);
            inside = inside << 1 | (key - range.low <= range.span);
            if (size == sizeof(scn_id)) known = known << 1 | (key >= range.least);
        }
        out_passes[first / 64] = (range.outside ? ~inside : inside) & known;
    }
}

void sdb_range_filter(sdb_exec *exec, const sdb_number_range *range, sdb_chunk *chunk) {
    if (!exec->numbers) exec->numbers = sdb_malloc(SDB_CHUNK_IDS * sizeof(uint64_t));
    size_t count = sdb_chunk_count(chunk);
    uint64_t passes[SDB_CHUNK_WORDS + 2] = {0};
    if (sdb_exec_check_memory(exec, !exec->numbers))
        sdb_column_gather(&exec->txn->store, range->column, chunk, range->offset, range->size,
                          exec->numbers, range->size);
    switch (sdb_exec_work(exec, count / 8) ? range->size : 0) {
    case 1: test_numbers(*range, 1, exec->numbers, count, passes); break;
    case 2: test_numbers(*range, 2, exec->numbers, count, passes); break;
    case 4: test_numbers(*range, 4, exec->numbers, count, passes); break;
    case 8: test_numbers(*range, 8, exec->numbers, count, passes); break;
    default: break;
    }
    sdb_chunk_keep_nth(chunk, passes);
}
