/* Comparisons, `in` and `like` on blocks. */
#include "query/engine/block.h"

#include "query/engine/typing.h"
#include "storage/support/bits.h"

#include <string.h>

/* A flag for each value of a block, with room for a word more. */
typedef struct flags {
    uint8_t of[SDB_CHUNK_IDS + 64];
} flags;

/* The flags lie in a block that is borrowed for them. */
static flags *borrow_flags(sdb_exec *exec, size_t count, sdb_block **out_room) {
    *out_room = sdb_block_borrow(exec);
    return *out_room ? memset((*out_room)->integers, 0, count + 64) : NULL;
}

static void keep_flagged(sdb_chunk *chunk, const flags *passes, size_t count, bool wanted) {
    uint64_t words[SDB_CHUNK_WORDS + 2] = {0};
    for (size_t first = 0; first < count; first += 8) {
        uint64_t eight;
        memcpy(&eight, passes->of + first, sizeof eight); /* hosts are little-endian */
        /* The product has the lowest bit of each byte in its top byte. */
        ((uint8_t *)words)[first / 8] =
            (uint8_t)(eight * 0x0102040810204080U >> 56 ^ (wanted - 1U));
    }
    sdb_chunk_keep_nth(chunk, words);
}

/* ---- Comparing ---- */

#define FLAG_EACH(condition)                                                                       \
    for (size_t at = 0; at < count; at++) out[at] |= (condition);                                  \
    break

#define FLAG_BY(operation, a, b)                                                                   \
    switch (operation) {                                                                           \
    case '=': FLAG_EACH((a) == (b));                                                               \
    case '<': FLAG_EACH((a) < (b));                                                                \
    case '>': FLAG_EACH((a) > (b));                                                                \
    case SDB_TOKEN_AT_MOST: FLAG_EACH((a) <= (b));                                                 \
    case SDB_TOKEN_AT_LEAST: FLAG_EACH((a) >= (b));                                                \
    default: FLAG_EACH((a) != (b));                                                                \
    }

static void flag_integers(int operation, const int64_t *a, const int64_t *b, size_t count,
                          uint8_t *restrict out) {
    FLAG_BY(operation, a[at], b[at])
}

static void flag_reals(int operation, const double *a, const double *b, size_t count,
                       uint8_t *restrict out) {
    FLAG_BY(operation, a[at], b[at])
}

static void flag_numbers(int operation, const sdb_block *a, const sdb_block *b, uint8_t *out) {
    if (sdb_block_is_real(a)) flag_reals(operation, a->reals, b->reals, a->count, out);
    if (!sdb_block_is_real(a)) flag_integers(operation, a->integers, b->integers, a->count, out);
}

#if SDB_X86_EXTENSIONS
/* Before AVX2 there is little to compare 64-bit integers with. */
SDB_TARGET_WITH_CALLEES("avx2")
static void flag_by_fours(int operation, const sdb_block *a, const sdb_block *b, uint8_t *out) {
    flag_numbers(operation, a, b, out);
}
#endif

static int order_texts(sdb_bytes a, sdb_bytes b) {
    scn_value left = sdb_string(a.data, a.size), right = sdb_string(b.data, b.size);
    return sdb_value_order(&left, &right, false);
}

static void flag_texts(int operation, const sdb_bytes *a, const sdb_bytes *b, size_t count,
                       uint8_t *restrict out) {
    switch (operation) {
    case '=': FLAG_EACH(sdb_bytes_equal(a[at], b[at]));
    default: FLAG_BY(operation, order_texts(a[at], b[at]), 0)
    }
}

/* Raises the flags where the comparison holds. False if the two cannot be compared as blocks. */
static bool compare(int operation, sdb_block *a, sdb_block *b, flags *out) {
    enum { EXACT_IN_A_DOUBLE = 53 };
    if (!a || !b || (a->kind == SCN_KIND_STRING) != (b->kind == SCN_KIND_STRING)) return false;
    if (a->kind == SCN_KIND_STRING) {
        flag_texts(operation, a->texts, b->texts, a->count, out->of);
        return true;
    }
    if (sdb_block_is_real(a) != sdb_block_is_real(b)) {
        sdb_block *integers = sdb_block_is_real(a) ? b : a;
        if (integers->bits > EXACT_IN_A_DOUBLE) return false;
        sdb_block_make_real(integers);
    }
#if SDB_X86_EXTENSIONS
    if (sdb_processor_has("avx2")) {
        flag_by_fours(operation, a, b, out->of);
        return true;
    }
#endif
    flag_numbers(operation, a, b, out->of);
    return true;
}

static bool compare_with_value(sdb_exec *exec, int operation, sdb_block *block, scn_value value,
                               bool is_literal, flags *out) {
    if (block->kind == SCN_KIND_FLOAT32 && is_literal && sdb_value_is_number(&value))
        value = sdb_float(sdb_round_to_f32(&value));
    sdb_block *other = sdb_block_repeat(exec, value, block->count);
    bool compared = compare(operation, block, other, out);
    sdb_block_give_back(exec, other);
    return compared;
}

/* ---- Patterns ---- */

/* It has no branch to mispredict, which is most of what matching a short text costs. */
static bool has_pair(sdb_bytes text, const char pair[2]) {
    const char *bytes = text.data;
    bool found = false;
    for (size_t at = 1; at < text.size; at++) found |= memcmp(bytes + at - 1, pair, 2) == 0;
    return found;
}

static void flag_matches(const sdb_block *texts, sdb_bytes pattern, bool wild, flags *out) {
    const char *start = pattern.data;
    bool is_search =
        wild && pattern.size && *start == '*' && sdb_glob_prefix(start + 1, pattern.size - 1) >= 2;
    for (size_t at = 0; at < texts->count; at++) {
        sdb_bytes text = texts->texts[at];
        if (is_search && !has_pair(text, start + 1))
            out->of[at] = false;
        else
            out->of[at] = wild ? sdb_glob(pattern.data, pattern.size, text.data, text.size)
                               : sdb_bytes_equal(pattern, text);
    }
}

void sdb_text_filter(sdb_exec *exec, sdb_text_column column, sdb_bytes pattern, bool wild,
                     sdb_chunk *chunk) {
    sdb_bytes start = {pattern.data,
                       wild ? sdb_glob_prefix(pattern.data, pattern.size) : pattern.size};
    size_t rest = pattern.size - start.size, least = start.size + column.is_terminated;
    if (start.size && sdb_exec_work(exec, sdb_chunk_count(chunk) / 8)) {
        sdb_blobs_keep_prefix(&exec->txn->store, column.number, start, least,
                              rest ? SIZE_MAX : least, chunk);
        if (!rest || (rest == 1 && ((const char *)pattern.data)[start.size] == '*')) return;
    }
    sdb_block *texts = sdb_block_of_texts(exec, column, chunk), *room = NULL;
    flags *passes = texts ? borrow_flags(exec, texts->count, &room) : NULL;
    if (passes && sdb_exec_work(exec, texts->count)) {
        flag_matches(texts, pattern, wild, passes);
        keep_flagged(chunk, passes, texts->count, true);
    }
    sdb_block_give_back(exec, room);
    sdb_block_give_back(exec, texts);
}

/* ---- Conditions ---- */

/* A condition of two sides, of which the first varies. */
typedef struct test {
    const sdb_expr *whole, *left, *right;
    int operation;
    scn_value constant; /* the right side, unless it varies */
} test;

/* False unless it is an equality or a pattern for a column of strings. */
static bool filter_stored_text(sdb_exec *exec, const test *asked, bool wanted, sdb_chunk *chunk) {
    sdb_text_column column = sdb_text_column_of(exec, asked->left);
    bool wild = asked->whole->kind == SDB_EXPR_LIKE;
    if (!column.number || asked->constant.kind != SCN_KIND_STRING ||
        (!wild && (asked->whole->kind != SDB_EXPR_COMPARE ||
                   (asked->operation != '=' && asked->operation != SDB_TOKEN_NOT_EQUAL))))
        return false;
    sdb_chunk *matches = sdb_chunk_borrow(exec);
    if (!matches) return false;
    *matches = *chunk;
    sdb_text_filter(exec, column, (sdb_bytes){asked->constant.data, asked->constant.size}, wild,
                    matches);
    sdb_chunk_intersect(chunk, matches, wanted == (asked->operation == SDB_TOKEN_NOT_EQUAL));
    sdb_chunk_give_back(exec, matches);
    return true;
}

static bool flag_choices(sdb_exec *exec, const test *asked, sdb_block *left, flags *out) {
    enum { MOST_CHOICES = 64 }; /* for more, a search for each entity is faster */
    const scn_value *choices = asked->constant.data;
    bool compared = asked->constant.kind == SCN_KIND_LIST && asked->constant.size <= MOST_CHOICES;
    for (size_t at = 0; compared && at < asked->constant.size; at++)
        compared = compare_with_value(exec, '=', left, choices[at], asked->right->literal, out);
    return compared;
}

static bool flag_passes(sdb_exec *exec, const test *asked, sdb_block *left, const sdb_chunk *chunk,
                        flags *out) {
    scn_value constant = asked->constant;
    if (asked->whole->kind == SDB_EXPR_IN) return flag_choices(exec, asked, left, out);
    if (asked->whole->kind == SDB_EXPR_LIKE) {
        if (left->kind != SCN_KIND_STRING || constant.kind != SCN_KIND_STRING) return false;
        flag_matches(left, (sdb_bytes){constant.data, constant.size}, true, out);
        return true;
    }
    if (!asked->right->varies)
        return compare_with_value(exec, asked->operation, left, constant, asked->right->literal,
                                  out);
    sdb_block *right = sdb_block_evaluate(exec, asked->right, chunk);
    bool compared = compare(asked->operation, left, right, out);
    sdb_block_give_back(exec, right);
    return compared;
}

static bool read_test(sdb_exec *exec, const sdb_expr *condition, test *out) {
    sdb_comparison turned;
    if (condition->kind != SDB_EXPR_COMPARE && condition->kind != SDB_EXPR_IN &&
        condition->kind != SDB_EXPR_LIKE)
        return false;
    const sdb_expr *right = condition->first->next;
    *out = (test){condition, condition->first, right, right->join};
    if (sdb_as_comparison(condition, &turned))
        *out = (test){condition, turned.varying, turned.constant, turned.operation};
    if (!out->left->varies) return false;
    if (out->right->varies) return condition->kind == SDB_EXPR_COMPARE;
    if (condition->kind == SDB_EXPR_IN && right->kind == SDB_EXPR_SELECTOR) return false;
    out->constant = sdb_evaluate_operand(exec, condition, out->right, SCN_SCENE);
    /* Even null is not in an empty list. */
    return condition->kind != SDB_EXPR_IN ||
           (out->constant.kind == SCN_KIND_LIST && out->constant.size);
}

bool sdb_block_filter(sdb_exec *exec, const sdb_expr *condition, bool wanted, sdb_chunk *chunk) {
    test asked;
    if (!read_test(exec, condition, &asked) || !sdb_block_narrow(exec, asked.left, chunk) ||
        !sdb_block_narrow(exec, asked.right, chunk))
        return false;
    if (filter_stored_text(exec, &asked, wanted, chunk)) return true;
    sdb_block *left = sdb_block_evaluate(exec, asked.left, chunk), *room = NULL;
    flags *passes = left ? borrow_flags(exec, left->count, &room) : NULL;
    bool is_done = passes && flag_passes(exec, &asked, left, chunk, passes);
    if (is_done) keep_flagged(chunk, passes, left->count, wanted);
    sdb_block_give_back(exec, room);
    sdb_block_give_back(exec, left);
    return is_done;
}
