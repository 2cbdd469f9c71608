/* The functions that need no scene: maths, text and choosing. */
#include "query/engine/functions.h"

#include "storage/support/number.h"

#include <math.h>
#include <string.h>

static const double PI = 3.14159265358979323846;

static scn_value refuse(const sdb_call *call, const char *wanted, const scn_value *given) {
    return sdb_refuse_argument(call->exec, call->expr, wanted, given);
}

static bool all_numbers(const sdb_call *call, const scn_value *values, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (sdb_value_is_number(&values[at])) continue;
        refuse(call, "numbers", &values[at]);
        return false;
    }
    return true;
}

static bool takes_numbers(const sdb_call *call) {
    return all_numbers(call, call->arguments, call->count);
}

static double real_at(const sdb_call *call, size_t index) {
    return sdb_real_of(&call->arguments[index]);
}

/* Outside a function's domain the result is null, as in SQLite. */
static scn_value result_of(const sdb_call *call, double result) {
    scn_value arguments = sdb_list(call->arguments, call->count);
    return isnan(result) && !sdb_value_has_nan(&arguments) ? sdb_null() : sdb_float(result);
}

/* ---- Numbers ---- */

static scn_value call_maths(const sdb_call *call) {
    if (!takes_numbers(call)) return sdb_null();
    return result_of(call, sdb_function_of(call->expr)->maths(real_at(call, 0)));
}

static scn_value call_logarithm(const sdb_call *call) {
    return takes_numbers(call) && real_at(call, 0) != 0 ? call_maths(call) : sdb_null();
}

/* An integer is whole already, and stays exact. */
static scn_value call_rounding(const sdb_call *call) {
    return sdb_value_is_integer(call->arguments) && call->count == 1 ? call->arguments[0]
                                                                     : call_maths(call);
}

static scn_value call_round(const sdb_call *call) {
    if (call->count == 1 || !takes_numbers(call)) return call_rounding(call);
    double value = real_at(call, 0), scale = pow(10, trunc(real_at(call, 1)));
    if (scale == 0) return sdb_float(0);
    return result_of(call, fabs(value * scale) < 0x1p52 ? round(value * scale) / scale : value);
}

static scn_value call_abs(const sdb_call *call) {
    scn_value value = call->arguments[0], minus_one = sdb_signed(-1);
    if (!takes_numbers(call)) return sdb_null();
    if (sdb_value_is_float(&value)) return (scn_value){value.kind, .real = fabs(value.real)};
    if (value.kind != SCN_KIND_INT || value.integer >= 0) return value;
    return sdb_operate(call->exec, '*', &value, &minus_one, call->expr->at);
}

static scn_value call_sign(const sdb_call *call) {
    if (!takes_numbers(call) || isnan(real_at(call, 0))) return sdb_null();
    return sdb_signed((real_at(call, 0) > 0) - (real_at(call, 0) < 0));
}

static scn_value call_pow(const sdb_call *call) {
    return takes_numbers(call) ? result_of(call, pow(real_at(call, 0), real_at(call, 1)))
                               : sdb_null();
}

static scn_value call_atan2(const sdb_call *call) {
    return takes_numbers(call) ? result_of(call, atan2(real_at(call, 0), real_at(call, 1)))
                               : sdb_null();
}

static scn_value call_pi(const sdb_call *call) { return result_of(call, PI); }
static double to_radians(double degrees) { return degrees * (PI / 180); }
static double to_degrees(double radians) { return radians * (180 / PI); }

static scn_value call_extreme(const sdb_call *call) {
    int beyond = call->expr->function->aggregate == SDB_AGGREGATE_MIN ? -1 : 1;
    const scn_value *best = call->arguments;
    for (size_t at = 1; at < call->count; at++) {
        if (sdb_value_order(&call->arguments[at], best, false) == beyond)
            best = &call->arguments[at];
    }
    return *best;
}

static scn_value call_clamp(const sdb_call *call) {
    const scn_value *value = call->arguments, *low = value + 1, *high = value + 2;
    if (!takes_numbers(call)) return sdb_null();
    if (sdb_value_has_nan(value)) return *value;
    if (sdb_value_order(value, low, false) < 0) return *low;
    return sdb_value_order(value, high, false) > 0 ? *high : *value;
}

static scn_value call_int(const sdb_call *call) {
    scn_value whole;
    if (!takes_numbers(call)) return sdb_null();
    if (sdb_truncate(call->arguments, &whole)) return whole;
    return sdb_exec_fail(call->exec, SCN_OUT_OF_RANGE, call->expr->at,
                         "this float does not fit in an integer");
}

static double unchanged(double value) { return value; }

/* ---- Vectors ---- */

static scn_value dot_product(const sdb_call *call, const scn_value *a, const scn_value *b) {
    if (a->kind != SCN_KIND_LIST || b->kind != SCN_KIND_LIST)
        return refuse(call, "vectors", a->kind == SCN_KIND_LIST ? b : a);
    if (a->size != b->size)
        return sdb_exec_fail(call->exec, SCN_WRONG_TYPE, call->expr->at,
                             "the lists have %zu and %zu parts", a->size, b->size);
    const scn_value *left = a->data, *right = b->data;
    if (!all_numbers(call, left, a->size) || !all_numbers(call, right, b->size)) return sdb_null();
    double sum = 0;
    for (size_t at = 0; at < a->size; at++) sum += sdb_real_of(&left[at]) * sdb_real_of(&right[at]);
    return result_of(call, sum);
}

static scn_value call_dot(const sdb_call *call) {
    return dot_product(call, &call->arguments[0], &call->arguments[1]);
}

static scn_value call_magnitude(const sdb_call *call) {
    scn_value square = dot_product(call, call->arguments, call->arguments);
    return sdb_value_is_null(&square) ? square : sdb_float(sqrt(square.real));
}

/* ---- Text ---- */

static scn_value shift_letters(const sdb_call *call, char from, char to) {
    scn_value value = call->arguments[0];
    if (value.kind != SCN_KIND_STRING) return refuse(call, "a string", &value);
    if (!sdb_value_keep(&value, sdb_scratch(call->exec))) return sdb_exec_no_memory(call->exec);
    char *text = (char *)value.data;
    for (size_t at = 0; at < value.size; at++) {
        if (text[at] >= from && text[at] < from + 26) text[at] = (char)(text[at] - from + to);
    }
    return value;
}

static scn_value call_lower(const sdb_call *call) { return shift_letters(call, 'A', 'a'); }
static scn_value call_upper(const sdb_call *call) { return shift_letters(call, 'a', 'A'); }

static scn_value call_text(const sdb_call *call) {
    if (call->arguments[0].kind == SCN_KIND_STRING) return call->arguments[0];
    size_t size = scn_value_format(call->arguments, NULL, 0);
    if (!size) return sdb_exec_no_memory(call->exec);
    if (size > SCN_MAX_VALUE_SIZE)
        return sdb_exec_fail(call->exec, SCN_LIMIT, call->expr->at,
                             "the text would pass the limit of %zu MiB", SCN_MAX_VALUE_SIZE >> 20);
    char *text = sdb_exec_allocate(call->exec, sdb_scratch(call->exec), size + 1, 1);
    if (!text || !scn_value_format(call->arguments, text, size + 1))
        return sdb_exec_no_memory(call->exec);
    return sdb_string(text, size);
}

static scn_value read_property(const char *text, size_t size) {
    double real;
    if (size == 4 && !memcmp(text, "true", 4)) return sdb_bool(true);
    if (size == 5 && !memcmp(text, "false", 5)) return sdb_bool(false);
    if (!sdb_parse_f64(text, size, &real)) return sdb_string(text, size);
    bool negative = *text == '-';
    uint64_t magnitude = 0;
    for (size_t at = negative; at < size; at++) {
        unsigned digit = (unsigned)(text[at] - '0');
        if (digit > 9 || magnitude > ((uint64_t)INT64_MAX + negative - digit) / 10)
            return sdb_float(real);
        magnitude = magnitude * 10 + digit;
    }
    return sdb_signed((int64_t)(negative ? 0 - magnitude : magnitude));
}

/* Importers keep free-form properties as a list of "name=value". */
static scn_value call_property(const sdb_call *call) {
    const scn_value *list = call->arguments, *name = list + 1, *entries = list->data;
    if (list->kind != SCN_KIND_LIST) return refuse(call, "a list of strings and a name", list);
    if (name->kind != SCN_KIND_STRING) return refuse(call, "a list of strings and a name", name);
    for (size_t at = 0; at < list->size; at++) {
        const char *entry = entries[at].data;
        if (entries[at].kind == SCN_KIND_STRING && entries[at].size > name->size &&
            entry[name->size] == '=' && (!name->size || !memcmp(entry, name->data, name->size)))
            return read_property(entry + name->size + 1, entries[at].size - name->size - 1);
    }
    return sdb_null();
}

/* ---- Choosing ---- */

static scn_value call_coalesce(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    scn_value value = sdb_null();
    for (const sdb_expr *next = call->first; next && sdb_value_is_null(&value); next = next->next)
        value = sdb_evaluate(exec, next, id);
    return value;
}

static scn_value call_if(sdb_exec *exec, const sdb_expr *call, scn_id id) {
    const sdb_expr *condition = call->first, *then = condition->next;
    scn_value value = sdb_evaluate(exec, condition, id);
    return sdb_evaluate(exec, sdb_truth(exec, &value, condition->at).integer ? then : then->next,
                        id);
}

#define MATHS(name, how, function)                                                                 \
    { {name, 1, 1}, .strict = (how), .maths = (function) }

const sdb_function *sdb_plain_functions(void) {
    static const sdb_function functions[] = {
        {{"sum", 1, 1, .aggregate = SDB_AGGREGATE_SUM}},
        {{"avg", 1, 1, .aggregate = SDB_AGGREGATE_AVG}},
        {{"min", 1, SDB_ANY_NUMBER, .aggregate = SDB_AGGREGATE_MIN}, .strict = call_extreme},
        {{"max", 1, SDB_ANY_NUMBER, .aggregate = SDB_AGGREGATE_MAX}, .strict = call_extreme},
        {{"clamp", 3, 3}, .strict = call_clamp},
        {{"abs", 1, 1}, .strict = call_abs, .maths = fabs, .keeps_integers = true},
        {{"sign", 1, 1}, .strict = call_sign},
        {{"round", 1, 2}, .strict = call_round, .maths = round, .keeps_integers = true},
        {{"floor", 1, 1}, .strict = call_rounding, .maths = floor, .keeps_integers = true},
        {{"ceil", 1, 1}, .strict = call_rounding, .maths = ceil, .keeps_integers = true},
        {{"trunc", 1, 1}, .strict = call_rounding, .maths = trunc, .keeps_integers = true},
        MATHS("sqrt", call_maths, sqrt),
        MATHS("exp", call_maths, exp),
        MATHS("ln", call_logarithm, log),
        MATHS("log", call_logarithm, log),
        MATHS("log2", call_logarithm, log2),
        MATHS("log10", call_logarithm, log10),
        MATHS("sin", call_maths, sin),
        MATHS("cos", call_maths, cos),
        MATHS("tan", call_maths, tan),
        MATHS("asin", call_maths, asin),
        MATHS("acos", call_maths, acos),
        MATHS("atan", call_maths, atan),
        MATHS("radians", call_maths, to_radians),
        MATHS("degrees", call_maths, to_degrees),
        MATHS("float", call_maths, unchanged),
        {{"int", 1, 1}, .strict = call_int},
        {{"pow", 2, 2}, .strict = call_pow},
        {{"atan2", 2, 2}, .strict = call_atan2},
        {{"pi", 0, 0}, .strict = call_pi},
        {{"dot", 2, 2}, .strict = call_dot},
        {{"magnitude", 1, 1}, .strict = call_magnitude},
        {{"lower", 1, 1}, .strict = call_lower},
        {{"upper", 1, 1}, .strict = call_upper},
        {{"text", 1, 1}, .strict = call_text},
        {{"property", 2, 2}, .strict = call_property},
        {{"coalesce", 1, SDB_ANY_NUMBER}, .lazy = call_coalesce, .gives = SDB_GIVES_FIRST},
        {{"if", 3, 3}, .lazy = call_if},
        {{NULL}},
    };
    return functions;
}
