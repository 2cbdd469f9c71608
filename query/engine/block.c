#include "query/engine/block.h"

#include "db/indexes/path.h"
#include "query/engine/functions.h"
#include "query/engine/lazy.h"

#include <string.h>

/* Each level holds a block while it works out the next. */
enum { DEEPEST = 8 };

sdb_block *sdb_block_borrow(sdb_exec *exec) {
    sdb_block *block = exec->spare_blocks;
    if (block) exec->spare_blocks = block->next_spare;
    if (!block) block = sdb_malloc(sizeof *block);
    if (!block) sdb_exec_no_memory(exec);
    return block;
}

void sdb_block_give_back(sdb_exec *exec, sdb_block *block) {
    if (!block) return;
    block->next_spare = exec->spare_blocks;
    exec->spare_blocks = block;
}

static sdb_block *new_block(sdb_exec *exec, scn_kind kind, size_t count) {
    sdb_block *block = sdb_exec_work(exec, 1 + count / 8) ? sdb_block_borrow(exec) : NULL;
    if (!block) return NULL;
    block->kind = kind;
    block->bits = 0;
    block->count = count;
    return block;
}

/* The block, or NULL with it given back. */
static sdb_block *keep_if(sdb_exec *exec, sdb_block *block, bool is_regular) {
    if (is_regular && sdb_exec_ok(exec)) return block;
    sdb_block_give_back(exec, block);
    return NULL;
}

static unsigned bits_of(const int64_t *integers, size_t count) {
    uint64_t all = 1;
    for (size_t at = 0; at < count; at++)
        all |= (uint64_t)(integers[at] < 0 ? ~integers[at] : integers[at]);
    return sdb_highest_bit(all) + 1;
}

void sdb_block_make_real(sdb_block *block) {
    for (size_t at = 0, count = sdb_block_is_real(block) ? 0 : block->count; at < count; at++)
        block->reals[at] = (double)block->integers[at];
    block->kind = SCN_KIND_FLOAT;
}

/* ---- Leaves ---- */

sdb_block *sdb_block_repeat(sdb_exec *exec, scn_value value, size_t count) {
    bool is_text = value.kind == SCN_KIND_STRING;
    if (!is_text && (!sdb_value_is_number(&value) || value.kind == SCN_KIND_UINT)) return NULL;
    sdb_block *block = new_block(exec, value.kind, count);
    if (!block) return NULL;
    if (is_text) {
        block->texts[0] = (sdb_bytes){value.data, value.size};
    } else if (sdb_value_is_float(&value)) {
        block->reals[0] = value.real;
    } else {
        block->integers[0] = value.integer;
        block->bits = bits_of(&value.integer, 1);
    }
    char *bytes = (char *)block->texts;
    size_t done = is_text ? sizeof(sdb_bytes) : sizeof(int64_t), all = count * done;
    for (; done < all; done *= 2)
        memcpy(bytes + done, bytes, done < all - done ? done : all - done);
    return keep_if(exec, block, block->bits <= SDB_MOST_BLOCK_BITS);
}

sdb_text_column sdb_text_column_of(sdb_exec *exec, const sdb_expr *expr) {
    if (sdb_is_own_property(expr, "name")) return SDB_NAMES_COLUMN;
    const sdb_field *field =
        expr->kind == SDB_EXPR_FIELD ? sdb_symbol_of(exec, expr->reference)->field : NULL;
    return (sdb_text_column){field && field->type == SCN_STRING ? field->column : 0};
}

sdb_block *sdb_block_of_texts(sdb_exec *exec, sdb_text_column column, const sdb_chunk *chunk) {
    sdb_block *block = new_block(exec, SCN_KIND_STRING, sdb_chunk_count(chunk));
    if (!block) return NULL;
    sdb_blobs_gather(&exec->txn->store, column.number, chunk, block->texts);
    for (size_t at = 0; column.is_terminated && at < block->count; at++)
        block->texts[at].size -= block->texts[at].size != 0;
    return keep_if(exec, block, true);
}

/* `stored` has the numbers side by side. */
#define WIDEN(type, member)                                                                        \
    for (size_t at = 0, count = block->count; at < count; at++) {                                  \
        type number;                                                                               \
        memcpy(&number, (const char *)stored + at * sizeof number, sizeof number);                 \
        block->member[at] = number;                                                                \
    }

static bool name_enumerators(sdb_block *block, const sdb_datatype *type, const void *stored) {
    for (size_t at = 0; at < block->count; at++) {
        scn_value number = sdb_number_from_stored(type, (const char *)stored + at * type->size);
        const sdb_field *member = sdb_enumerator_of(type, number.integer);
        if (!member) return false;
        block->texts[at] = (sdb_bytes){member->name, strlen(member->name)};
    }
    return true;
}

static bool widen(sdb_block *restrict block, const sdb_datatype *type,
                  const void *restrict stored) {
    switch (type->kind) {
    case SCN_ENUM: return name_enumerators(block, type, stored);
    case SCN_F32: WIDEN(float, reals) return true;
    case SCN_F64: WIDEN(double, reals) return true;
    /* NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): it is a number */
    case SCN_I8: WIDEN(int8_t, integers) break;
    case SCN_I16: WIDEN(int16_t, integers) break;
    case SCN_I32: WIDEN(int32_t, integers) break;
    case SCN_BOOL:
    case SCN_U8: WIDEN(uint8_t, integers) break;
    case SCN_U16: WIDEN(uint16_t, integers) break;
    case SCN_U32: WIDEN(uint32_t, integers) break;
    default: WIDEN(int64_t, integers)
    }
    block->bits = type->size < sizeof(int64_t) ? 8 * type->size - !sdb_is_unsigned(type->kind)
                                               : bits_of(block->integers, block->count);
    int64_t all = 0;
    bool is_plain = type->kind != SCN_U64 && type->kind != SCN_ENTITY && type->kind != SCN_BOOL;
    for (size_t at = 0; !is_plain && at < block->count; at++) all |= block->integers[at];
    return all >= 0 && (type->kind != SCN_BOOL || all <= 1) && block->bits <= SDB_MOST_BLOCK_BITS;
}

/* SCN_KIND_NULL for a type that has no blocks. */
static scn_kind kind_of(const sdb_datatype *type) {
    switch (type ? type->kind : SCN_ANY) {
    case SCN_BOOL: return SCN_KIND_BOOL;
    case SCN_F32: return SCN_KIND_FLOAT32;
    case SCN_F64: return SCN_KIND_FLOAT;
    case SCN_ENTITY: return SCN_KIND_ENTITY;
    case SCN_ENUM: return SCN_KIND_STRING;
    default: return type && type->kind <= SCN_F64 ? SCN_KIND_INT : SCN_KIND_NULL;
    }
}

static sdb_block *read_rows(sdb_exec *exec, const sdb_expr *expr, const sdb_chunk *chunk) {
    const sdb_symbol *field;
    sdb_row_place place = sdb_place_in_row(exec, expr, &field);
    sdb_block *stored = sdb_block_borrow(exec);
    sdb_block *block = new_block(exec, kind_of(place.type), sdb_chunk_count(chunk));
    if (block)
        sdb_column_gather(&exec->txn->store, field->type->rows, chunk, place.offset,
                          place.type->size, stored->integers, place.type->size);
    block = keep_if(exec, block, block && widen(block, place.type, stored->integers));
    sdb_block_give_back(exec, stored);
    return block;
}

static sdb_block *list_ids(sdb_exec *exec, const sdb_chunk *chunk) {
    sdb_block *block = new_block(exec, SCN_KIND_INT, sdb_chunk_count(chunk));
    if (!block) return NULL;
    sdb_chunk_ids(chunk, (uint64_t *)block->integers);
    block->bits = sdb_highest_bit(sdb_chunk_word_id(chunk, SDB_CHUNK_WORDS)) + 1;
    return keep_if(exec, block, block->bits <= SDB_MOST_BLOCK_BITS);
}

static sdb_block *measure(sdb_exec *exec, const double center[3], const sdb_chunk *chunk) {
    sdb_block *ids = list_ids(exec, chunk);
    sdb_block *block = ids ? new_block(exec, SCN_KIND_FLOAT, ids->count) : NULL;
    if (block) sdb_distances(exec, center, (const scn_id *)ids->integers, ids->count, block->reals);
    sdb_block_give_back(exec, ids);
    return keep_if(exec, block, true);
}

/* ---- Arithmetic, as sdb_calculate has it ---- */

#define EACH(block) for (size_t at = 0, count = (block)->count; at < count; at++)

static bool calculate_integers(int operation, sdb_block *restrict left,
                               const sdb_block *restrict right) {
    int64_t *a = left->integers;
    const int64_t *b = right->integers;
    unsigned larger = left->bits > right->bits ? left->bits : right->bits;
    bool divides = operation == '/' || operation == '%', has_zero = false;
    if (operation == '*' && left->bits + right->bits > SDB_MOST_BLOCK_BITS)
        left->bits = bits_of(a, left->count);
    if (!divides) left->bits = operation == '*' ? left->bits + right->bits : larger + 1;
    if (divides) EACH(left) has_zero |= !b[at];
    if (has_zero || left->bits > SDB_MOST_BLOCK_BITS) return false;
    left->kind = SCN_KIND_INT;
    switch (operation) {
    case '+': EACH(left) a[at] += b[at]; break;
    case '-': EACH(left) a[at] -= b[at]; break;
    case '*': EACH(left) a[at] *= b[at]; break;
    case '/': EACH(left) a[at] /= b[at]; break;
    default: EACH(left) a[at] %= b[at];
    }
    return true;
}

static bool has_nan(const sdb_block *block) {
    bool found = false;
    EACH(block) found |= isnan(block->reals[at]) != 0;
    return found;
}

static bool calculate_portably(int operation, sdb_block *restrict left, sdb_block *restrict right) {
    if (left->kind == SCN_KIND_STRING || right->kind == SCN_KIND_STRING) return false;
    if (!sdb_block_is_real(left) && !sdb_block_is_real(right))
        return calculate_integers(operation, left, right);
    sdb_block_make_real(left);
    sdb_block_make_real(right);
    double *a = left->reals;
    const double *b = right->reals;
    switch (operation) {
    case '+': EACH(left) a[at] += b[at]; break;
    case '-': EACH(left) a[at] -= b[at]; break;
    case '*': EACH(left) a[at] *= b[at]; break;
    default: EACH(left) a[at] = sdb_calculate_floats(operation, a[at], b[at]);
    }
    return !has_nan(left);
}

#if SDB_X86_EXTENSIONS
SDB_TARGET_WITH_CALLEES("avx2")
static bool calculate_by_fours(int operation, sdb_block *left, sdb_block *right) {
    return calculate_portably(operation, left, right);
}
#endif

static bool calculate(int operation, sdb_block *left, sdb_block *right) {
#if SDB_X86_EXTENSIONS
    if (sdb_processor_has("avx2")) return calculate_by_fours(operation, left, right);
#endif
    return calculate_portably(operation, left, right);
}

static sdb_block *evaluate_chain(sdb_exec *exec, const sdb_expr *expr, const sdb_chunk *chunk) {
    sdb_block *result = sdb_block_evaluate(exec, expr->first, chunk);
    for (const sdb_expr *operand = expr->first->next; operand && result; operand = operand->next) {
        sdb_block *other = sdb_block_evaluate(exec, operand, chunk);
        result = keep_if(exec, result, other && calculate(operand->join, result, other));
        sdb_block_give_back(exec, other);
    }
    return result;
}

/* A minus sign, abs(), or a function of one float. */
static bool apply(const sdb_expr *expr, sdb_block *block) {
    if (block->kind == SCN_KIND_STRING) return false;
    double (*maths)(double) = expr->kind == SDB_EXPR_CALL ? sdb_function_of(expr)->maths : NULL;
    bool is_real = sdb_block_is_real(block);
    if (expr->kind == SDB_EXPR_NEGATE) {
        if (is_real) EACH(block) block->reals[at] = -block->reals[at];
        if (!is_real) EACH(block) block->integers[at] = -block->integers[at];
        if (!is_real) block->kind = SCN_KIND_INT;
    } else if (maths == fabs) {
        if (is_real) EACH(block) block->reals[at] = fabs(block->reals[at]);
        if (!is_real) EACH(block) block->integers[at] *= block->integers[at] < 0 ? -1 : 1;
    } else if (maths && (is_real || !sdb_function_of(expr)->keeps_integers)) {
        sdb_block_make_real(block);
        bool is_finite = true;
        EACH(block) is_finite &= isfinite(block->reals[at] = maths(block->reals[at])) != 0;
        return is_finite;
    }
    return true;
}

/* ---- All kinds ---- */

static bool is_arithmetic(const sdb_expr *expr) {
    return expr->kind == SDB_EXPR_CHAIN || expr->kind == SDB_EXPR_NEGATE ||
           (expr->kind == SDB_EXPR_CALL && sdb_function_of(expr)->maths && !expr->first->next);
}

static bool narrow_to_field(sdb_exec *exec, const sdb_expr *expr, sdb_chunk *chunk) {
    const sdb_symbol *field;
    sdb_row_place place = sdb_place_in_row(exec, expr, &field);
    if (kind_of(place.type) == SCN_KIND_NULL && !sdb_text_column_of(exec, expr).number)
        return false;
    sdb_store *store = &exec->txn->store;
    sdb_chunk holders;
    bool any = sdb_bitmap_intersect(store, sdb_component_set(field->type->number), chunk, &holders);
    *chunk = holders;
    if (!any || kind_of(place.type) != SCN_KIND_ENTITY) return true;
    sdb_column_range not_null = {
        field->type->rows, place.offset, {sdb_coding_of(place.type), 0, UINT64_MAX}};
    sdb_block *room = sdb_block_borrow(exec);
    if (room) sdb_column_keep_range(store, &not_null, room->integers, chunk);
    sdb_block_give_back(exec, room);
    return room != NULL;
}

static bool narrow(sdb_exec *exec, const sdb_expr *expr, unsigned depth, sdb_chunk *chunk) {
    double center[3];
    if (!expr->varies) return true;
    if (depth == DEEPEST || !sdb_exec_ok(exec)) return false;
    if (expr->kind == SDB_EXPR_ALIAS) return narrow(exec, expr->first, depth + 1, chunk);
    if (!is_arithmetic(expr))
        return sdb_is_own_property(expr, "id") || sdb_is_own_property(expr, "name") ||
               sdb_center_of(exec, expr, center) || narrow_to_field(exec, expr, chunk);
    for (const sdb_expr *operand = expr->first; operand; operand = operand->next) {
        if (!narrow(exec, operand, depth + 1, chunk)) return false;
    }
    return true;
}

bool sdb_block_narrow(sdb_exec *exec, const sdb_expr *expr, sdb_chunk *chunk) {
    return narrow(exec, expr, 0, chunk);
}

sdb_block *sdb_block_evaluate(sdb_exec *exec, const sdb_expr *expr, const sdb_chunk *chunk) {
    if (!expr->varies)
        return sdb_block_repeat(exec, sdb_evaluate(exec, expr, SCN_SCENE), sdb_chunk_count(chunk));
    if (expr->kind == SDB_EXPR_ALIAS) return sdb_block_evaluate(exec, expr->first, chunk);
    if (expr->kind == SDB_EXPR_CHAIN) return evaluate_chain(exec, expr, chunk);
    if (is_arithmetic(expr)) {
        sdb_block *block = sdb_block_evaluate(exec, expr->first, chunk);
        return keep_if(exec, block, block && apply(expr, block));
    }
    sdb_text_column texts = sdb_text_column_of(exec, expr);
    double center[3];
    if (texts.number) return sdb_block_of_texts(exec, texts, chunk);
    if (expr->kind != SDB_EXPR_CALL) return read_rows(exec, expr, chunk);
    return sdb_center_of(exec, expr, center) ? measure(exec, center, chunk) : list_ids(exec, chunk);
}

sdb_block *sdb_block_of(sdb_exec *exec, const sdb_expr *expr, const sdb_chunk *chunk,
                        sdb_chunk *out_known) {
    *out_known = *chunk;
    sdb_block *block =
        sdb_block_narrow(exec, expr, out_known) ? sdb_block_evaluate(exec, expr, out_known) : NULL;
    if (!block) *out_known = (sdb_chunk){chunk->number};
    return block;
}
