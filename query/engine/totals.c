#include "query/engine/totals.h"

#include <math.h>
#include <string.h>

static bool is_vector(const scn_value *value) {
    const scn_value *parts = value->data;
    if (value->kind != SCN_KIND_LIST) return false;
    for (size_t at = 0; at < value->size; at++) {
        if (!sdb_value_is_number(&parts[at])) return false;
    }
    return true;
}

/* A running vector reuses its memory. */
static void store(const sdb_tally *tally, sdb_total *running, scn_value value) {
    if (value.data && running->value.size == value.size && is_vector(&running->value) &&
        is_vector(&value)) {
        memcpy((void *)running->value.data, value.data, value.size * sizeof value);
    } else if (sdb_exec_check_memory(tally->exec, !sdb_value_keep(&value, tally->arena))) {
        running->value = value;
    }
}

void sdb_total_add(const sdb_tally *tally, sdb_total *running, scn_value value) {
    sdb_exec *exec = tally->exec;
    const sdb_expr *call = tally->call;
    sdb_aggregate kind = call->function->aggregate;
    if (sdb_value_is_null(&value)) return;
    bool first = !running->count++;
    if (kind == SDB_AGGREGATE_MIN || kind == SDB_AGGREGATE_MAX) {
        int order = sdb_value_order(&value, &running->value, false);
        if (first || order == (kind == SDB_AGGREGATE_MIN ? -1 : 1)) store(tally, running, value);
    } else if (kind != SDB_AGGREGATE_COUNT) {
        if (!sdb_value_is_number(&value) && !is_vector(&value))
            sdb_exec_fail(exec, SCN_WRONG_TYPE, call->at, "%s() takes numbers or vectors, not %s",
                          call->function->name, sdb_kind_phrase(&value));
        if (first) running->value = kind == SDB_AGGREGATE_AVG ? sdb_float(0) : sdb_signed(0);
        store(tally, running, sdb_operate(exec, '+', &running->value, &value, call->at));
    }
}

/* The position of the first least or greatest number. NaN is the greatest. */
static size_t find_extreme(const sdb_block *block, size_t first, size_t end, bool greatest) {
    size_t best = first;
    if (sdb_block_is_real(block)) {
        double held = block->reals[first];
        for (size_t at = first + 1; at < end; at++) {
            double real = block->reals[at];
            if (greatest ? !(real <= held) && !isnan(held) : !(real >= held) && !isnan(real))
                held = block->reals[best = at];
        }
        return best;
    }
    int64_t flip = greatest ? -1 : 0, held = block->integers[first] ^ flip;
    for (size_t at = first + 1; at < end; at++) {
        if ((block->integers[at] ^ flip) < held) held = block->integers[best = at] ^ flip;
    }
    return best;
}

/* False, with nothing done, if the sum may overflow or become null. */
static bool add_numbers(scn_value *sum, const sdb_block *block, size_t first, size_t end) {
    enum { BITS_OF_A_COUNT = 12 };
    const int64_t far = (int64_t)1 << SDB_MOST_BLOCK_BITS;
    if (sum->kind == SCN_KIND_FLOAT) {
        double real = sum->real;
        if (sdb_block_is_real(block)) {
            for (size_t at = first; at < end; at++) real += block->reals[at];
        } else {
            for (size_t at = first; at < end; at++) real += (double)block->integers[at];
        }
        if (!isnan(real)) sum->real = real;
        return !isnan(real);
    }
    if (sum->kind != SCN_KIND_INT || sdb_block_is_real(block) || sum->integer <= -far ||
        sum->integer >= far || block->bits + BITS_OF_A_COUNT > SDB_MOST_BLOCK_BITS)
        return false;
    int64_t integer = sum->integer;
    for (size_t at = first; at < end; at++) integer += block->integers[at];
    sum->integer = integer;
    return true;
}

void sdb_total_add_block(const sdb_tally *tally, sdb_total *running, const sdb_block *block,
                         size_t first, size_t end) {
    sdb_aggregate kind = tally->call->function->aggregate;
    bool are_numbers = block->kind != SCN_KIND_STRING;
    if (are_numbers && (kind == SDB_AGGREGATE_MIN || kind == SDB_AGGREGATE_MAX)) {
        size_t best = find_extreme(block, first, end, kind == SDB_AGGREGATE_MAX);
        sdb_total_add(tally, running, sdb_block_value(block, best));
        running->count += end - first - 1;
        return;
    }
    if (!running->count) sdb_total_add(tally, running, sdb_block_value(block, first++));
    if (kind == SDB_AGGREGATE_COUNT ||
        (are_numbers && add_numbers(&running->value, block, first, end))) {
        running->count += end - first;
        return;
    }
    for (; first < end; first++) sdb_total_add(tally, running, sdb_block_value(block, first));
}

scn_value sdb_total_result(sdb_exec *exec, const sdb_expr *call, const sdb_total *running) {
    scn_value count = sdb_unsigned(running->count);
    if (call->function->aggregate == SDB_AGGREGATE_COUNT) return count;
    if (call->function->aggregate != SDB_AGGREGATE_AVG) return running->value;
    return sdb_operate(exec, '/', &running->value, &count, call->at);
}
