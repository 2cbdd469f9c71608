#include "query/engine/lazy.h"

#include "db/schema/field_path.h"
#include "query/engine/typing.h"

#include <stdlib.h>

static sdb_codec codec_of(sdb_exec *exec, const sdb_lazy *lazy) {
    sdb_codec codec = {"the value", &exec->txn->error, sdb_scratch(exec)};
    return lazy->field ? sdb_codec_at(&codec, lazy->field->type->name, lazy->field->field) : codec;
}

static bool check_codec(sdb_exec *exec, scn_status status, sdb_extent at) {
    return status == SCN_OK || sdb_exec_check(exec, sdb_codec_status(exec->txn, status), at);
}

static sdb_part part_of(const sdb_lazy *lazy) { return (sdb_part){lazy->type, lazy->stored}; }

static void become_part(sdb_lazy *lazy, sdb_part part) {
    lazy->type = part.type;
    lazy->stored = part.stored;
}

static bool become_null(sdb_lazy *lazy) {
    *lazy = (sdb_lazy){0};
    return false;
}

sdb_lazy sdb_lazy_field(sdb_exec *exec, const sdb_symbol *symbol, scn_id id) {
    return (sdb_lazy){.type = symbol->field->datatype,
                      .is_stored = true,
                      .is_sorted = true,
                      .stored = sdb_field_stored(exec->txn, symbol->type, symbol->field, id),
                      .field = symbol};
}

scn_value sdb_lazy_value(sdb_exec *exec, const sdb_lazy *lazy) {
    if (!lazy->is_stored) return lazy->value;
    if (!sdb_exec_ok(exec)) return sdb_null();
    sdb_codec codec = codec_of(exec, lazy);
    scn_value value;
    scn_status status = sdb_value_from_part(&codec, part_of(lazy), &value);
    return check_codec(exec, status, (sdb_extent){0}) ? value : sdb_null();
}

static void decode(sdb_exec *exec, sdb_lazy *lazy) {
    lazy->value = sdb_lazy_value(exec, lazy);
    lazy->is_stored = false;
}

static scn_value head_of_any(const sdb_lazy *lazy) {
    sdb_decoder in = sdb_decoder_of(lazy->stored);
    return sdb_any_read_head(&in);
}

scn_kind sdb_lazy_kind(sdb_exec *exec, sdb_lazy *lazy) {
    if (lazy->is_stored && lazy->type->kind == SCN_OPTIONAL) {
        sdb_part_reader parts = sdb_parts_of(part_of(lazy));
        sdb_part inside;
        if (sdb_parts_next(&parts, &inside)) become_part(lazy, inside);
    }
    const sdb_datatype *type = lazy->type;
    if (lazy->is_stored) {
        scn_kind kind = sdb_is_any(type) ? head_of_any(lazy).kind : SCN_KIND_NULL;
        if (kind == SCN_KIND_LIST || kind == SCN_KIND_MAP) return kind;
        if (type->kind == SCN_STRUCT) return SCN_KIND_STRUCT;
        if (type->element && type->kind != SCN_OPTIONAL)
            return type->key ? SCN_KIND_MAP : SCN_KIND_LIST;
        decode(exec, lazy);
    }
    lazy->type = sdb_without_option(type);
    return lazy->value.kind;
}

size_t sdb_lazy_size(sdb_exec *exec, const sdb_lazy *lazy) {
    if (!lazy->is_stored) return lazy->value.size;
    if (sdb_is_any(lazy->type)) return head_of_any(lazy).size;
    sdb_codec codec = codec_of(exec, lazy);
    size_t count = 0;
    check_codec(exec, sdb_parts_count(&codec, part_of(lazy), &count), (sdb_extent){0});
    return lazy->type->key ? count / 2 : count;
}

/* ---- One part ---- */

/* In `any` one entity's list is another's number, so a step that does not apply finds nothing. */
static bool refuse(sdb_exec *exec, sdb_lazy *lazy, const char *rule, const scn_value *given,
                   sdb_extent at) {
    if (!sdb_is_any(lazy->type) && !sdb_value_is_null(given))
        sdb_exec_fail(exec, SCN_WRONG_TYPE, at, "%s, not %s%s", rule, sdb_kind_phrase(given),
                      given == &lazy->value && given->kind == SCN_KIND_ENTITY
                          ? "; -> follows an entity"
                          : "");
    return become_null(lazy);
}

static bool refuse_whole(sdb_exec *exec, sdb_lazy *lazy, sdb_extent at) {
    return refuse(exec, lazy, "only a list, a vector, a map or a struct has parts", &lazy->value,
                  at);
}

static int order_key_and_entry(const void *key, const void *entry) {
    return sdb_key_order(key, &((const scn_entry *)entry)->key);
}

static const scn_value *find_part(const sdb_lazy *lazy, const scn_value *step) {
    const scn_value *whole = &lazy->value;
    bool by_enumerator = lazy->type && lazy->type->key && lazy->type->key->kind == SCN_ENUM;
    if (whole->kind != SCN_KIND_MAP || !whole->size || !lazy->is_sorted || by_enumerator)
        return sdb_value_step(whole, step);
    const scn_entry *entry =
        bsearch(step, whole->data, whole->size, sizeof *entry, order_key_and_entry);
    return entry ? &entry->value : NULL;
}

/* A type that came through a function, as of coalesce(A.list, {}), may not be the value's. */
static bool has_its_type(const sdb_lazy *lazy) {
    const sdb_datatype *type = lazy->type;
    if (!type || sdb_is_any(type)) return type != NULL;
    if (type->key || type->kind == SCN_STRUCT) return sdb_value_is_keyed(&lazy->value);
    return type->element && lazy->value.kind == SCN_KIND_LIST;
}

static bool step_in_value(sdb_exec *exec, sdb_lazy *lazy, scn_value step, sdb_extent at) {
    sdb_codec codec = codec_of(exec, lazy);
    const sdb_datatype *type = NULL;
    if (has_its_type(lazy) &&
        !check_codec(exec, sdb_datatype_step_key(&codec, lazy->type, &step, &type), at))
        return become_null(lazy);
    lazy->home = find_part(lazy, &step);
    if (!lazy->home) return become_null(lazy);
    lazy->value = *lazy->home;
    lazy->type = type;
    return true;
}

bool sdb_lazy_step(sdb_exec *exec, sdb_lazy *lazy, scn_value step, bool is_dotted, sdb_extent at) {
    scn_kind kind = sdb_lazy_kind(exec, lazy);
    if (sdb_value_is_null(&step) || !sdb_exec_ok(exec)) return become_null(lazy);
    if (kind == SCN_KIND_LIST) {
        if (is_dotted && sdb_axis_index(&step) >= 0) step = sdb_signed(sdb_axis_index(&step));
        if (!sdb_value_is_integer(&step))
            return refuse(exec, lazy, "an index is an integer", &step, at);
        step = sdb_signed(step.integer);
    } else if (kind != SCN_KIND_MAP && kind != SCN_KIND_STRUCT) {
        return refuse_whole(exec, lazy, at);
    } else if (!sdb_value_can_be_key(&step)) {
        return refuse(exec, lazy, "a key is a string, an integer or an entity", &step, at);
    }
    if (!lazy->is_stored) return step_in_value(exec, lazy, step, at);
    sdb_codec codec = codec_of(exec, lazy);
    sdb_part part;
    if (!check_codec(exec, sdb_part_step(&codec, part_of(lazy), &step, &part), at) || !part.type)
        return become_null(lazy);
    become_part(lazy, part);
    return true;
}

/* ---- Each part ---- */

bool sdb_elements_begin(sdb_exec *exec, sdb_elements *each, const sdb_lazy *whole, sdb_extent at) {
    *each = (sdb_elements){*whole, .outer = exec->element};
    sdb_lazy *own = &each->whole;
    own->value.kind = sdb_lazy_kind(exec, own);
    if (!sdb_value_nests(&own->value)) return refuse_whole(exec, own, at);
    if (own->is_stored && !own->type->element) decode(exec, own);
    if (own->is_stored) each->parts = sdb_parts_of(part_of(own));
    each->element = *own;
    if (own->is_stored || (has_its_type(own) && sdb_is_any(own->type))) return true;
    each->element.type = has_its_type(own) ? own->type->element : NULL;
    each->element.is_sorted &= each->element.type != NULL;
    return true;
}

static bool next_stored(sdb_exec *exec, sdb_elements *each) {
    sdb_part part;
    bool found = sdb_parts_next(&each->parts, &part);
    if (found && each->whole.type->key) {
        become_part(&each->element, part);
        each->key = sdb_lazy_value(exec, &each->element);
        found = sdb_parts_next(&each->parts, &part);
    }
    if (found) become_part(&each->element, part);
    if (!found && !sdb_parts_are_whole(&each->parts)) {
        sdb_codec codec = codec_of(exec, &each->whole);
        check_codec(exec, sdb_refuse_malformed(&codec), (sdb_extent){0});
    }
    return found;
}

static bool next_element(sdb_exec *exec, sdb_elements *each) {
    const scn_value *whole = &each->whole.value, *children = whole->data;
    size_t at = each->count++;
    each->key = sdb_unsigned(at);
    if (!sdb_exec_work(exec, 1)) return false;
    if (each->whole.is_stored) return next_stored(exec, each);
    if (at >= whole->size) return false;
    if (sdb_value_is_keyed(whole)) each->key = children[2 * at];
    each->element.value = children[sdb_value_is_keyed(whole) ? 2 * at + 1 : at];
    return true;
}

bool sdb_elements_next(sdb_exec *exec, sdb_elements *each, const sdb_expr *condition, scn_id id) {
    bool found = false;
    exec->element = each;
    while (!found && next_element(exec, each))
        found = !condition || sdb_holds(exec, condition, id, true);
    exec->element = each->outer;
    return found;
}
