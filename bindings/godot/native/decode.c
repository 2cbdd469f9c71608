/* A value may come from anyone's file, so nothing about its form is taken on trust. */
#include "values.h"

#include <string.h>

bool is_text(const scn_value *value, const char *text) {
    return value && value->kind == SCN_KIND_STRING && value->size == strlen(text) &&
           memcmp(value->data, text, value->size) == 0;
}

static const scn_value *entry_named(const scn_value *map, const char *name) {
    const scn_entry *entries = map->data;
    for (size_t i = 0; i < map->size; i++)
        if (is_text(&entries[i].key, name)) return &entries[i].value;
    return NULL;
}

static variant decode_or_null(const decoder *with, const scn_value *value, variant_type type) {
    variant decoded = {0};
    if (value) decode(with, value, (declared){type}, &decoded);
    return decoded;
}

static variant decode_list(const decoder *with, const scn_value *value, variant_type element) {
    variant *slots, array = array_of_size(value->size, &slots);
    const scn_value *values = value->data;
    for (size_t i = 0; slots && i < value->size; i++)
        slots[i] = decode_or_null(with, &values[i], element);
    return array;
}

static bool decode_numbers(const scn_value *value, variant_type type, variant *out) {
    union {
        float floats[MOST_NUMBERS];
        int32_t integers[MOST_NUMBERS];
    } raw;
    const shape *its = shape_of(type);
    const scn_value *numbers = value->data;
    if (value->size != (size_t)its->floats + its->integers) return false;
    for (size_t i = 0; i < value->size; i++) {
        bool is_real = numbers[i].kind == SCN_KIND_FLOAT || numbers[i].kind == SCN_KIND_FLOAT32;
        double number = is_real ? numbers[i].real : (double)numbers[i].integer;
        if (!is_real && numbers[i].kind != SCN_KIND_INT) return false;
        if (its->floats)
            raw.floats[i] = (float)number;
        else if (number >= INT32_MIN && number <= INT32_MAX)
            raw.integers[i] = (int32_t)number;
        else
            return false;
    }
    *out = wrap(type, &raw);
    return true;
}

static bool decode_shaped(const decoder *with, const scn_value *value, variant_type type,
                          variant *out) {
    const shape *its = shape_of(type);
    bool has_numbers = its->floats || its->integers;
    if (value->kind != (has_numbers || its->element ? SCN_KIND_LIST : SCN_KIND_STRING))
        return false;
    if (has_numbers) return decode_numbers(value, type, out);
    variant plain =
        its->element ? decode_list(with, value, its->element) : from_text(value->data, value->size);
    *out = construct(type, &plain);
    drop(&plain);
    return true;
}

/* ---- Maps ---- */

/* Listed keys come first, in their order. The shell may have removed some, and added others. */
static variant in_order(variant unordered, const variant *order) {
    variant dictionary = construct(TYPE(DICTIONARY), NULL);
    items keys = items_of(order);
    for (size_t i = 0; i < keys.count; i++)
        if (discard(CALL(&unordered, has, &keys.at[i])))
            dictionary_put(&dictionary, copy_of(&keys.at[i]), CALL(&unordered, get, &keys.at[i]));
    discard(CALL(&dictionary, merge, &unordered));
    drop(&unordered);
    return dictionary;
}

/* In an object's description, what cannot be brought back is left out. */
static variant decode_entries(const decoder *with, const scn_value *map, bool is_description) {
    variant dictionary = construct(TYPE(DICTIONARY), NULL), order = {0};
    const scn_entry *entries = map->data;
    for (size_t i = 0; i < map->size; i++) {
        variant value;
        if (!decode(with, &entries[i].value, (declared){0}, &value) && is_description) continue;
        if (is_text(&entries[i].key, ORDER_KEY))
            order = value;
        else
            dictionary_put(&dictionary, decode_or_null(with, &entries[i].key, 0), value);
    }
    if (type_of(&order) != TYPE(NIL)) dictionary = in_order(dictionary, &order);
    drop(&order);
    return dictionary;
}

static variant decode_pairs(const decoder *with, const scn_value *map) {
    variant key_array = decode_or_null(with, entry_named(map, "keys"), 0);
    variant value_array = decode_or_null(with, entry_named(map, "values"), 0);
    variant dictionary = construct(TYPE(DICTIONARY), NULL);
    items keys = items_of(&key_array), values = items_of(&value_array);
    for (size_t i = 0; i < keys.count && i < values.count; i++)
        dictionary_put(&dictionary, copy_of(&keys.at[i]), copy_of(&values.at[i]));
    drop(&key_array);
    drop(&value_array);
    return dictionary;
}

static bool decode_map(const decoder *with, const scn_value *map, variant *out) {
    const scn_value *tag = entry_named(map, TYPE_KEY);
    if (!tag || is_text(tag, "Dictionary")) {
        *out = tag ? decode_pairs(with, map) : decode_entries(with, map, false);
        return true;
    }
    if (is_text(tag, "Nil") || is_text(tag, "Unsaved")) return is_text(tag, "Nil");
    const scn_value *inner = entry_named(map, "value");
    for (variant_type type = TYPE(VECTOR2); inner && type < TYPE(VARIANT_MAX); type++)
        if (shape_of(type) && is_text(tag, shape_of(type)->name))
            return decode_shaped(with, inner, type, out);
    variant description = decode_entries(with, map, true);
    *out = is_text(tag, "Typed") ? CALL(with->hooks, typed_from, &description)
                                 : CALL(with->hooks, object_from, &description);
    drop(&description);
    return type_of(out) != TYPE(NIL);
}

bool decode(const decoder *with, const scn_value *value, declared as, variant *out) {
    *out = (variant){0};
    if (shape_of(as.type) && decode_shaped(with, value, as.type, out)) return true;
    switch (value->kind) {
    case SCN_KIND_BOOL: *out = from_bool(value->integer); break;
    case SCN_KIND_INT:
    case SCN_KIND_UINT: *out = from_int(value->integer); break;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: *out = wrap(TYPE(FLOAT), &value->real); break;
    case SCN_KIND_STRING: *out = from_text(value->data, value->size); break;
    case SCN_KIND_BYTES: *out = from_bytes(value->data, value->size); break;
    case SCN_KIND_ENTITY:
        *out = with->find_node ? from_object(with->find_node(with->context, (scn_id)value->integer))
                               : from_int(value->integer);
        return type_of(out) != TYPE(NIL);
    case SCN_KIND_LIST: *out = decode_list(with, value, as.element); break;
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT: return decode_map(with, value, out);
    case SCN_KIND_NULL: break;
    }
    return true;
}
