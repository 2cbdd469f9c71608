/* Evaluating fields, and following the steps into a value. */
#include "query/engine/lazy.h"

#include "query/engine/typing.h"

#include <string.h>

/* ---- Places in a row ---- */

/* Takes a constant step into a plain struct, array or vector. */
static sdb_row_place enter_part(sdb_exec *exec, sdb_row_place whole, const sdb_expr *step) {
    if ((step->join != '[' && step->join != '.') || step->varies) return (sdb_row_place){NULL};
    scn_value name = sdb_evaluate(exec, step, SCN_SCENE);
    if (whole.type->element && step->join == '.') name = sdb_signed(sdb_axis_index(&name));
    if (whole.type->element && name.kind != SCN_KIND_INT) return (sdb_row_place){NULL};
    sdb_field part = {
        .datatype = whole.type, .offset = (uint32_t)whole.offset, .size = whole.type->size};
    return sdb_field_place(&part, &name, 1);
}

sdb_row_place sdb_row_place_of(sdb_exec *exec, const sdb_reference *field, const sdb_expr *steps) {
    sdb_symbol *symbol = &exec->symbols[field->slot];
    if (symbol->is_placed) return symbol->place;
    sdb_row_place place = sdb_field_place(symbol->field, NULL, 0);
    for (; steps && place.type; steps = steps->next) place = enter_part(exec, place, steps);
    symbol->is_placed = true;
    return symbol->place = place;
}

sdb_row_place sdb_place_in_row(sdb_exec *exec, const sdb_expr *expr, const sdb_symbol **out_field) {
    const sdb_expr *field = expr->kind == SDB_EXPR_PATH ? expr->first : expr;
    *out_field = field->kind == SDB_EXPR_FIELD ? sdb_symbol_of(exec, field->reference) : NULL;
    if (!*out_field) return (sdb_row_place){NULL};
    return sdb_row_place_of(exec, field->reference, field == expr ? NULL : field->next);
}

static scn_value read_number(sdb_exec *exec, const sdb_symbol *symbol, sdb_row_place place,
                             scn_id id) {
    if (!sdb_has_component(exec->txn, symbol->type, id)) return sdb_null();
    const uint8_t *field = sdb_field_stored(exec->txn, symbol->type, symbol->field, id).data;
    return sdb_number_from_stored(place.type, field + (place.offset - symbol->field->offset));
}

/* ---- Fields and names ---- */

/* Many entities may each want a part of one long value, as in parent()->Path.points[index()]. So
 * one that is read a second time stays decoded, while the run's budget lasts. NULL if it is not. */
static const scn_value *find_decoded(sdb_exec *exec, sdb_symbol *symbol, scn_id id,
                                     sdb_bytes stored) {
    enum {
        LONG_VALUE = 256,           /* bytes */
        MOST_CACHED_BYTES = 4 << 20 /* as stored; decoded they take up to 32 times that */
    };
    if (stored.size < LONG_VALUE) return NULL;
    scn_value *cached = sdb_map_find_pointer(&symbol->long_values, id);
    if (cached) return cached;
    if (sdb_map_find(&symbol->long_values, id) && exec->cached_bytes < MOST_CACHED_BYTES) {
        cached = sdb_exec_allocate(exec, &exec->learned, 1, sizeof *cached);
        exec->cached_bytes += stored.size;
    }
    if (cached) *cached = sdb_field_decode(exec->txn, symbol->field, stored, &exec->learned);
    sdb_exec_check_memory(exec, !sdb_map_put_pointer(&symbol->long_values, id, cached));
    return cached;
}

scn_value sdb_evaluate_field(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    sdb_symbol *symbol = &exec->symbols[expr->reference->slot];
    sdb_row_place place = {symbol->datatype, symbol->field->offset};
    if (sdb_place_is_number(place)) return read_number(exec, symbol, place, id);
    if (!sdb_has_component(exec->txn, symbol->type, id)) return sdb_null();
    sdb_bytes stored = sdb_field_stored(exec->txn, symbol->type, symbol->field, id);
    const scn_value *decoded = find_decoded(exec, symbol, id, stored);
    return decoded ? *decoded
                   : sdb_field_decode(exec->txn, symbol->field, stored, sdb_scratch(exec));
}

static void read_component(sdb_exec *exec, sdb_symbol *symbol, scn_id id, sdb_lazy *out) {
    bool present = sdb_has_component(exec->txn, symbol->type, id);
    if (!symbol->field || !present) {
        *out = (sdb_lazy){symbol->field ? sdb_null() : sdb_bool(present)};
        return;
    }
    *out = sdb_lazy_field(exec, symbol, id);
    const scn_value *decoded = find_decoded(exec, symbol, id, out->stored);
    if (decoded) out->value = *decoded;
    out->is_stored = !decoded;
}

static void step_by_word(sdb_exec *exec, sdb_lazy *value, const sdb_word *word) {
    sdb_lazy_step(exec, value, sdb_string(word->text, strlen(word->text)), true, word->at);
}

static void read_name(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_lazy *out) {
    const sdb_reference *reference = expr->reference;
    const sdb_symbol *symbol = sdb_symbol_of(exec, reference);
    if (symbol->role == SDB_ROLE_COLUMN) {
        sdb_evaluate_lazily(exec, expr->first, id, out);
    } else {
        const sdb_elements *each = exec->element;
        for (uint32_t level = 0; level < symbol->levels_out; level++) each = each->outer;
        *out = symbol->role == SDB_ROLE_KEY ? (sdb_lazy){each->key} : each->element;
    }
    if (symbol->role == SDB_ROLE_PART) step_by_word(exec, out, &reference->name);
    if (reference->field.text) step_by_word(exec, out, &reference->field);
}

/* ---- Steps ---- */

typedef SDB_ARRAY(scn_value) values;

typedef struct follower {
    sdb_exec *exec;
    const sdb_expr *path;
    scn_id id;
    values results; /* of [*] */
} follower;

/* Frees the array, and gives its values as a list, or in pairs as a map or struct. */
static scn_value take_values(sdb_exec *exec, values *found, scn_kind kind) {
    scn_value *kept =
        sdb_arena_copy(sdb_scratch(exec), found->items, found->count * sizeof *found->items);
    size_t size = kind == SCN_KIND_LIST ? found->count : found->count / 2;
    bool is_whole = sdb_exec_check_memory(exec, found->failed || !kept);
    sdb_array_free(found);
    return is_whole ? (scn_value){kind, .data = kept, .size = size} : sdb_null();
}

static void keep_where(const follower *walk, sdb_lazy *value, const sdb_expr *condition) {
    sdb_exec *exec = walk->exec;
    sdb_elements each;
    bool has_parts = sdb_elements_begin(exec, &each, value, walk->path->at);
    *value = each.whole;
    if (!has_parts) return;
    values kept = {0};
    while (sdb_elements_next(exec, &each, condition, walk->id)) {
        if (sdb_value_is_keyed(&value->value)) sdb_array_push(&kept, each.key);
        sdb_array_push(&kept, sdb_lazy_value(exec, &each.element));
    }
    value->value = take_values(exec, &kept, value->value.kind);
    value->is_stored = false;
}

static bool follow(follower *walk, sdb_lazy *value, const sdb_expr *step);

/* Adds what the steps give for each part, unless that is null. False if the value has no parts. */
static bool follow_each(follower *walk, sdb_lazy *value, const sdb_expr *condition,
                        const sdb_expr *steps) {
    sdb_exec *exec = walk->exec;
    sdb_elements each;
    bool has_parts = sdb_elements_begin(exec, &each, value, walk->path->at);
    while (has_parts && sdb_elements_next(exec, &each, condition, walk->id)) {
        *value = each.element;
        scn_value result = follow(walk, value, steps) ? sdb_null() : sdb_lazy_value(exec, value);
        if (!sdb_value_is_null(&result)) sdb_array_push(&walk->results, result);
        sdb_exec_check_memory(exec, walk->results.failed);
        if (walk->results.count > SCN_MAX_VALUE_SIZE)
            sdb_exec_fail(exec, SCN_LIMIT, walk->path->at,
                          "the list would pass the limit of %zu elements", SCN_MAX_VALUE_SIZE);
    }
    *value = (sdb_lazy){0};
    return has_parts;
}

/* True if it has added to the results, in place of leaving one in `value`. */
static bool follow(follower *walk, sdb_lazy *value, const sdb_expr *step) {
    sdb_exec *exec = walk->exec;
    sdb_extent so_far = walk->path->first->at;
    for (; step; so_far.end = step->at.end, step = step->next) {
        if (step->join == SDB_TOKEN_EACH) return follow_each(walk, value, NULL, step->next);
        if (step->join == SDB_TOKEN_WHERE && step->next && step->next->join == SDB_TOKEN_EACH)
            return follow_each(walk, value, step, step->next->next);
        if (step->join == SDB_TOKEN_WHERE) {
            keep_where(walk, value, step);
        } else if (step->join == SDB_TOKEN_ARROW) {
            scn_value entity = sdb_lazy_value(exec, value);
            scn_id target = sdb_entity_of(exec, &entity, so_far);
            *value = (sdb_lazy){0};
            if (target) sdb_evaluate_lazily(exec, step, target, value);
        } else {
            sdb_lazy_step(exec, value, sdb_evaluate(exec, step, walk->id), step->join == '.',
                          walk->path->at);
        }
    }
    return false;
}

/* Of a name or a path. */
static void locate(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_lazy *out) {
    if (expr->kind == SDB_EXPR_PATH) {
        follower walk = {exec, expr, id};
        sdb_evaluate_lazily(exec, expr->first, id, out);
        if (!follow(&walk, out, expr->first->next)) return;
        *out = (sdb_lazy){take_values(exec, &walk.results, SCN_KIND_LIST), sdb_type_of(exec, expr)};
        return;
    }
    sdb_symbol *symbol = &exec->symbols[expr->reference->slot];
    if (symbol->type) {
        read_component(exec, symbol, id, out);
    } else {
        read_name(exec, expr, id, out);
    }
}

void sdb_evaluate_lazily(sdb_exec *exec, const sdb_expr *expr, scn_id id, sdb_lazy *out) {
    bool has_place =
        expr->kind == SDB_EXPR_FIELD || expr->kind == SDB_EXPR_NAME || expr->kind == SDB_EXPR_PATH;
    if (has_place && expr->varies && sdb_exec_work(exec, 1)) {
        locate(exec, expr, id, out);
    } else {
        *out = (sdb_lazy){sdb_evaluate(exec, expr, id), sdb_type_of(exec, expr),
                          .is_sorted = expr->literal};
    }
}

scn_value sdb_evaluate_path(sdb_exec *exec, const sdb_expr *expr, scn_id id) {
    const sdb_symbol *field;
    sdb_row_place place = sdb_place_in_row(exec, expr, &field);
    if (sdb_place_is_number(place)) return read_number(exec, field, place, id);
    sdb_lazy found;
    locate(exec, expr, id, &found);
    return sdb_lazy_value(exec, &found);
}
