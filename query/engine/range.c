/* Comparing one number in each of many rows with a constant. */
#include "query/engine/plan.h"

#include "db/indexes/path.h"
#include "query/engine/block.h"
#include "query/engine/lazy.h"
#include "query/engine/typing.h"

#include <string.h>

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

static scn_value value_of(const sdb_number_coding *coding, uint64_t key) {
    uint64_t bits = key ^ coding->sign ^ (key & coding->sign ? 0 : coding->magnitude);
    if (!coding->magnitude)
        return coding->sign ? sdb_signed((int64_t)(key - coding->sign)) : sdb_unsigned(key);
    uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return coding->size == sizeof narrow ? sdb_float32(narrow) : sdb_float(wide);
}

typedef struct search {
    const sdb_number_coding *coding;
    uint64_t first, last; /* the keys of all numbers but NaN */
    scn_value constant;
    bool literal;
    uint64_t guess; /* a key near the constant's, which only saves time */
} search;

static uint64_t guess_key(const sdb_number_coding *coding, const scn_value *constant) {
    if (!coding->magnitude) return (uint64_t)constant->integer + coding->sign;
    double wide = sdb_real_of(constant);
    float narrow = (float)wide;
    uint64_t bits = 0;
    memcpy(&bits, coding->size == sizeof narrow ? (void *)&narrow : (void *)&wide, coding->size);
    return sdb_number_key(coding, bits);
}

static bool is_below(const search *keys, uint64_t key, int order) {
    scn_value value = value_of(keys->coding, key);
    return sdb_value_order(&value, &keys->constant, keys->literal) < order;
}

/* The first key whose number's order against the constant is at least `order`. Bisecting with the
 * evaluator's own comparison keeps the two in agreement for every mix of types. */
static bool first_key(const search *keys, int order, uint64_t *out_key) {
    uint64_t low = keys->first, high = keys->last;
    if (is_below(keys, high, order)) return false;
    if (keys->guess > low && keys->guess < high) {
        if (is_below(keys, keys->guess - 1, order)) low = keys->guess;
        if (!is_below(keys, keys->guess + 1, order)) high = keys->guess + 1;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (is_below(keys, middle, order)) {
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

bool sdb_range_of(const sdb_datatype *type, int operation, scn_value constant, bool is_literal,
                  sdb_number_range *out) {
    if (type->kind > SCN_F64 && type->kind != SCN_ENTITY && type->kind != SCN_ENUM) return false;
    if (type->kind == SCN_ENUM) constant = number_of_enumerator(type, operation, constant);
    if (!sdb_value_is_number(&constant) || sdb_value_has_nan(&constant)) return false;
    *out = (sdb_number_range){sdb_coding_of(type)};
    search keys = {&out->coding, 0, UINT64_MAX >> (64 - 8 * type->size), constant, is_literal};
    if (out->coding.magnitude) {
        uint64_t infinity = type->kind == SCN_F32 ? 0x7F800000 : 0x7FF0000000000000;
        keys.first = sdb_number_key(&out->coding, infinity | out->coding.sign);
        keys.last = sdb_number_key(&out->coding, infinity);
    }
    keys.guess = guess_key(&out->coding, &constant);
    set_bounds(out, &keys, operation);
    return true;
}

bool sdb_range_make(sdb_exec *exec, const sdb_expr *condition, bool wanted, sdb_column_range *out) {
    sdb_comparison compared;
    if (!sdb_as_comparison(condition, &compared))
        compared = (sdb_comparison){condition, NULL, SDB_TOKEN_NOT_EQUAL};
    const sdb_symbol *field;
    sdb_row_place place = sdb_place_in_row(exec, compared.varying, &field);
    if (!place.type) return false;
    const sdb_expr *bound = compared.constant;
    scn_value constant =
        bound ? sdb_evaluate_operand(exec, condition, bound, SCN_SCENE) : sdb_signed(0);
    *out = (sdb_column_range){field->type->rows, place.offset};
    if (!sdb_range_of(place.type, compared.operation, constant, bound && bound->literal,
                      &out->range))
        return false;
    out->range.outside ^= !wanted;
    return true;
}

void sdb_range_filter(sdb_exec *exec, const sdb_column_range *test, sdb_chunk *chunk) {
    sdb_block *room = sdb_block_borrow(exec);
    if (room && sdb_exec_work(exec, SDB_CHUNK_WORDS))
        sdb_column_keep_range(&exec->txn->store, test, room->integers, chunk);
    sdb_block_give_back(exec, room);
}
