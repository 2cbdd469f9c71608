/* The functions on lists and maps. */
#include "query/engine/functions.h"

#include "query/engine/typing.h"

static scn_value refuse(const sdb_call *call, const char *wanted, const scn_value *given) {
    return sdb_refuse_argument(call->exec, call->expr, wanted, given);
}

/* In `any` a value of another sort is no mistake. */
static scn_value refuse_first(sdb_exec *exec, const sdb_expr *call, const char *wanted,
                              scn_kind given) {
    if (sdb_is_any(sdb_type_of(exec, call->first))) return sdb_null();
    return sdb_refuse_argument(exec, call, wanted, &(scn_value){given});
}

static scn_value *room_for(sdb_exec *exec, size_t count) {
    return sdb_exec_allocate(exec, sdb_scratch(exec), count, sizeof(scn_value));
}

/* A list's element, or the value of an entry. */
static const scn_value *element_at(const scn_value *whole, size_t at) {
    return (const scn_value *)whole->data + (sdb_value_is_keyed(whole) ? 2 * at + 1 : at);
}

/* ---- Taking apart ---- */

static scn_value call_len(sdb_exec *exec, const sdb_expr *call, sdb_lazy *whole) {
    scn_kind kind = sdb_lazy_kind(exec, whole);
    if (sdb_value_is_number(&(scn_value){kind}))
        return refuse_first(exec, call, "a string, bytes, a list or a map", kind);
    if (kind != SCN_KIND_STRING) return sdb_unsigned(sdb_lazy_size(exec, whole));
    const uint8_t *text = whole->value.data;
    uint64_t characters = 0;
    for (size_t at = 0; at < whole->value.size; at++) characters += (text[at] & 0xC0) != 0x80;
    return sdb_unsigned(characters);
}

scn_value sdb_call_keys(sdb_exec *exec, const sdb_expr *call, sdb_lazy *keyed) {
    scn_kind kind = sdb_lazy_kind(exec, keyed);
    if (kind != SCN_KIND_MAP && kind != SCN_KIND_STRUCT)
        return refuse_first(exec, call, "a map or a struct", kind);
    size_t size = sdb_lazy_size(exec, keyed), count = 0;
    sdb_elements each;
    scn_value *keys =
        sdb_elements_begin(exec, &each, keyed, call->at) ? room_for(exec, size) : NULL;
    while (keys && count < size && sdb_elements_next(exec, &each, NULL, SCN_NO_ID))
        keys[count++] = each.key;
    return sdb_list(keys, count);
}

static scn_value call_values(const sdb_call *call) {
    const scn_value *keyed = call->arguments;
    if (!sdb_value_is_keyed(keyed))
        return refuse_first(call->exec, call->expr, "a map or a struct", keyed->kind);
    scn_value *values = room_for(call->exec, keyed->size);
    if (!values) return sdb_null();
    for (size_t at = 0; at < keyed->size; at++) values[at] = *element_at(keyed, at);
    return sdb_list(values, keyed->size);
}

/* ---- Summing up. Like the aggregates, these skip nulls. ---- */

static bool takes_elements(const sdb_call *call) {
    if (sdb_value_nests(call->arguments)) return true;
    refuse_first(call->exec, call->expr, "a list or a map", call->arguments->kind);
    return false;
}

static scn_value add_up(const sdb_call *call, scn_value sum, uint64_t *out_count) {
    *out_count = 0;
    if (!takes_elements(call)) return sdb_null();
    for (size_t at = 0; at < call->arguments->size && sdb_exec_work(call->exec, 1); at++) {
        const scn_value *element = element_at(call->arguments, at);
        if (sdb_value_is_null(element)) continue;
        if (!sdb_value_is_number(element) && element->kind != SCN_KIND_LIST)
            return refuse(call, "numbers or vectors", element);
        sum = sdb_operate(call->exec, '+', &sum, element, call->expr->at);
        ++*out_count;
    }
    return sum;
}

static scn_value call_total(const sdb_call *call) {
    uint64_t count;
    return add_up(call, sdb_signed(0), &count);
}

static scn_value call_average(const sdb_call *call) {
    uint64_t count;
    scn_value sum = add_up(call, sdb_float(0), &count), divisor = sdb_unsigned(count);
    return sdb_operate(call->exec, '/', &sum, &divisor, call->expr->at);
}

static scn_value find_extreme(const sdb_call *call, int beyond) {
    scn_value best = sdb_null();
    for (size_t at = 0; takes_elements(call) && at < call->arguments->size; at++) {
        const scn_value *element = element_at(call->arguments, at);
        if (sdb_value_is_null(element)) continue;
        if (sdb_value_is_null(&best) || sdb_value_order(element, &best, false) == beyond)
            best = *element;
    }
    return best;
}

static scn_value call_smallest(const sdb_call *call) { return find_extreme(call, -1); }
static scn_value call_largest(const sdb_call *call) { return find_extreme(call, 1); }

/* ---- Making another ---- */

static scn_value call_append(const sdb_call *call) {
    const scn_value *list = call->arguments;
    if (list->kind != SCN_KIND_LIST) return refuse(call, "a list first", list);
    scn_value *longer = room_for(call->exec, list->size + call->count);
    if (!longer) return sdb_null();
    size_t size = 0;
    for (size_t at = 0; at < list->size; at++) longer[size++] = *element_at(list, at);
    for (size_t at = 1; at < call->count; at++) longer[size++] = call->arguments[at];
    return sdb_list(longer, size);
}

static scn_value call_without(const sdb_call *call) {
    const scn_value *whole = call->arguments, *children = whole->data, *unwanted = whole + 1;
    if (!sdb_value_nests(whole)) return refuse(call, "a list or a map first", whole);
    size_t count = sdb_value_child_count(whole), width = sdb_value_is_keyed(whole) ? 2 : 1,
           size = 0;
    scn_value *kept = room_for(call->exec, count);
    if (!kept) return sdb_null();
    bool is_literal = call->expr->first->next->literal;
    for (size_t at = 0; at < count; at += width) {
        if (!sdb_value_order(&children[at], unwanted, is_literal)) continue;
        for (size_t part = 0; part < width; part++) kept[size++] = children[at + part];
    }
    return (scn_value){whole->kind, .data = kept, .size = size / width};
}

const sdb_function sdb_collection_functions[SDB_COLLECTION_FUNCTIONS] = {
    {{"len", 1, 1}, .shallow = call_len},
    {{"keys", 1, 1}, .shallow = sdb_call_keys, .gives = SDB_GIVES_KEYS},
    {{"values", 1, 1}, .strict = call_values, .gives = SDB_GIVES_ELEMENTS},
    {{"total", 1, 1}, .strict = call_total},
    {{"average", 1, 1}, .strict = call_average},
    {{"smallest", 1, 1}, .strict = call_smallest, .gives = SDB_GIVES_ELEMENT},
    {{"largest", 1, 1}, .strict = call_largest, .gives = SDB_GIVES_ELEMENT},
    {{"append", 2, SDB_ANY_NUMBER, SDB_TAKES_ELEMENTS},
     .strict = call_append,
     .gives = SDB_GIVES_FIRST},
    {{"without", 2, 2, SDB_TAKES_ELEMENTS}, .strict = call_without, .gives = SDB_GIVES_FIRST},
};
