#include "values.h"

#include <string.h>

static const shape SHAPES[] = {
    [TYPE(STRING_NAME)] = {"StringName"},
    [TYPE(NODE_PATH)] = {"NodePath"},
    [TYPE(VECTOR2)] = {"Vector2", .floats = 2},
    [TYPE(VECTOR3)] = {"Vector3", .floats = 3},
    [TYPE(VECTOR4)] = {"Vector4", .floats = 4},
    [TYPE(VECTOR2I)] = {"Vector2i", .integers = 2},
    [TYPE(VECTOR3I)] = {"Vector3i", .integers = 3},
    [TYPE(VECTOR4I)] = {"Vector4i", .integers = 4},
    [TYPE(RECT2)] = {"Rect2", .floats = 4},
    [TYPE(RECT2I)] = {"Rect2i", .integers = 4},
    [TYPE(PLANE)] = {"Plane", .floats = 4},
    [TYPE(QUATERNION)] = {"Quaternion", .floats = 4},
    [TYPE(COLOR)] = {"Color", .floats = 4},
    [TYPE(AABB)] = {"AABB", .floats = 6},
    [TYPE(TRANSFORM2D)] = {"Transform2D", .floats = 6},
    [TYPE(BASIS)] = {"Basis", .floats = 9},
    [TYPE(TRANSFORM3D)] = {"Transform3D", .floats = 12},
    [TYPE(PROJECTION)] = {"Projection", .floats = 16},
    [TYPE(PACKED_INT32_ARRAY)] = {"PackedInt32Array", .element = TYPE(INT)},
    [TYPE(PACKED_INT64_ARRAY)] = {"PackedInt64Array", .element = TYPE(INT)},
    [TYPE(PACKED_FLOAT32_ARRAY)] = {"PackedFloat32Array", .element = TYPE(FLOAT)},
    [TYPE(PACKED_FLOAT64_ARRAY)] = {"PackedFloat64Array", .element = TYPE(FLOAT)},
    [TYPE(PACKED_STRING_ARRAY)] = {"PackedStringArray", .element = TYPE(STRING)},
    [TYPE(PACKED_VECTOR2_ARRAY)] = {"PackedVector2Array", .element = TYPE(VECTOR2)},
    [TYPE(PACKED_VECTOR3_ARRAY)] = {"PackedVector3Array", .element = TYPE(VECTOR3)},
    [TYPE(PACKED_COLOR_ARRAY)] = {"PackedColorArray", .element = TYPE(COLOR)},
    [TYPE(PACKED_VECTOR4_ARRAY)] = {"PackedVector4Array", .element = TYPE(VECTOR4)},
};

const shape *shape_of(variant_type type) {
    return (size_t)type < COUNT_OF(SHAPES) && SHAPES[type].name ? &SHAPES[type] : NULL;
}

static const scn_value NOTHING = {SCN_KIND_NULL};

scn_value text_value(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

static scn_value map_of(arena *memory, const scn_entry *entries, size_t count) {
    scn_entry *copy = arena_take(memory, count, sizeof *copy);
    if (!copy) return NOTHING;
    return (scn_value){SCN_KIND_MAP, .data = memcpy(copy, entries, count * sizeof *copy), count};
}

scn_value tagged(arena *memory, const char *type, scn_value value) {
    scn_entry entries[] = {{text_value(TYPE_KEY), text_value(type)}, {text_value("value"), value}};
    return map_of(memory, entries, value.kind == SCN_KIND_NULL ? 1 : 2);
}

static scn_value encode_any(encoder *with, const variant *value, declared as);

static scn_value encode_numbers(encoder *with, const variant *value, const shape *its) {
    union {
        float floats[MOST_NUMBERS];
        int32_t integers[MOST_NUMBERS];
    } raw = {0};
    size_t count = (size_t)its->floats + its->integers;
    scn_value *numbers = arena_take(with->memory, count, sizeof *numbers);
    if (!numbers) return NOTHING;
    unwrap(value, &raw);
    for (size_t i = 0; i < count; i++)
        numbers[i] = its->floats ? (scn_value){SCN_KIND_FLOAT32, .real = raw.floats[i]}
                                 : (scn_value){SCN_KIND_INT, raw.integers[i]};
    return (scn_value){SCN_KIND_LIST, .data = numbers, count};
}

/* Takes over the array. It is a copy, since a getter might change the game's meanwhile. */
static scn_value encode_list(encoder *with, variant array, variant_type element) {
    items all = items_of(&array);
    size_t count = all.count;
    scn_value *values = arena_take(with->memory, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = encode_any(with, &all.at[i], (declared){element});
    drop(&array);
    return values ? (scn_value){SCN_KIND_LIST, .data = values, count} : NOTHING;
}

static scn_value encode_shaped(encoder *with, const variant *value, const shape *its) {
    if (its->element) return encode_list(with, construct(TYPE(ARRAY), value), its->element);
    if (its->floats || its->integers) return encode_numbers(with, value, its);
    return text_value(text_of(with->memory, value));
}

static scn_value encode_bytes(encoder *with, const variant *value) {
    scn_slice bytes = as_bytes(value);
    void *copy = arena_take(with->memory, bytes.count, 1);
    if (!copy) return NOTHING;
    return (scn_value){SCN_KIND_BYTES, .data = memcpy(copy, bytes.data, bytes.count), bytes.count};
}

/* ---- Dictionaries ---- */

/* As a map's key; null if it cannot be one. */
static scn_value encode_key(encoder *with, const variant *key, bool may_be_tag) {
    variant_type type = type_of(key);
    if (type == TYPE(INT)) return (scn_value){SCN_KIND_INT, as_int(key)};
    if (type != TYPE(STRING) && type != TYPE(STRING_NAME)) return NOTHING;
    const char *text = text_of(with->memory, key);
    return text[0] != '$' || may_be_tag ? text_value(text) : NOTHING;
}

static bool is_before(const scn_value *left, const scn_value *right) {
    if (left->kind != right->kind) return left->kind == SCN_KIND_INT;
    if (left->kind == SCN_KIND_INT) return left->integer < right->integer;
    return strcmp(left->data, right->data) < 0;
}

static scn_value encode_pairs(encoder *with, const variant *keys, const variant *values) {
    scn_entry entries[] = {{text_value(TYPE_KEY), text_value("Dictionary")},
                           {text_value("keys"), encode_any(with, keys, (declared){0})},
                           {text_value("values"), encode_any(with, values, (declared){0})}};
    return map_of(with->memory, entries, COUNT_OF(entries));
}

/* A map is read in the order of its keys, so any other order is listed beside them. */
static scn_value encode_entries(encoder *with, const variant *key_array, const variant *value_array,
                                bool is_description) {
    items keys = items_of(key_array), values = items_of(value_array);
    scn_entry *entries = arena_take(with->memory, keys.count + 1, sizeof *entries);
    if (!entries) return NOTHING;
    bool lists_keys = false, keys_say_all = is_description || with->all_bare;
    for (size_t i = 0; i < keys.count; i++) {
        entries[i].key = encode_key(with, &keys.at[i], keys_say_all);
        if (entries[i].key.kind == SCN_KIND_NULL) return encode_pairs(with, key_array, value_array);
        if (type_of(&keys.at[i]) == TYPE(STRING_NAME)) lists_keys = true;
        if (i && !is_before(&entries[i - 1].key, &entries[i].key)) lists_keys = true;
    }
    size_t count = keys.count;
    for (size_t i = 0; i < count; i++)
        entries[i].value = encode_any(with, &values.at[i], (declared){0});
    if (lists_keys && !keys_say_all)
        entries[count++] =
            (scn_entry){text_value(ORDER_KEY), encode_any(with, key_array, (declared){0})};
    return (scn_value){SCN_KIND_MAP, .data = entries, count};
}

static scn_value encode_dictionary(encoder *with, const variant *dictionary, bool is_description) {
    variant keys = ASK(dictionary, keys), values = ASK(dictionary, values);
    scn_value map = encode_entries(with, &keys, &values, is_description);
    drop(&keys);
    drop(&values);
    return map;
}

/* ---- Containers and objects ---- */

static scn_value encode_container(encoder *with, const variant *value, declared as) {
    bool is_declared = as.type == type_of(value);
    scn_value bare = type_of(value) == TYPE(ARRAY)
                         ? encode_list(with, ASK(value, duplicate), is_declared ? as.element : 0)
                         : encode_dictionary(with, value, false);
    if (with->all_bare || (is_declared && as.is_typed) || !discard(ASK(value, is_typed)))
        return bare;
    variant typing = CALL(with->hooks, describe_typing, value);
    scn_entry entries[] = {{text_value(TYPE_KEY), text_value("Typed")},
                           {text_value("of"), encode_any(with, &typing, (declared){0})},
                           {text_value("value"), bare}};
    drop(&typing);
    return map_of(with->memory, entries, COUNT_OF(entries));
}

/* Within one value, only the first mention of an object has its contents. That ends cycles. */
static scn_value encode_object(encoder *with, const variant *value) {
    object *target = as_object(value);
    if (!target) return NOTHING;
    if (gd.object_cast_to(target, gd.node_class))
        return with->refer ? with->refer(with->context, target) : NOTHING;
    uint64_t id = gd.object_get_instance_id(target);
    variant is_first = from_bool(!table_get(&with->described, id));
    if (!table_put(&with->described, id, target)) with->memory->failed = true;
    variant description = CALL(with->hooks, describe_object, value, &is_first);
    scn_value map = encode_dictionary(with, &description, true);
    drop(&description);
    return map;
}

static scn_value encode_by_type(encoder *with, const variant *value, declared as) {
    variant_type type = type_of(value);
    scn_value real = {SCN_KIND_FLOAT};
    switch (type) {
    case TYPE(NIL): return NOTHING;
    case TYPE(BOOL): return (scn_value){SCN_KIND_BOOL, as_bool(value)};
    case TYPE(INT): return (scn_value){SCN_KIND_INT, as_int(value)};
    case TYPE(FLOAT): unwrap(value, &real.real); return real;
    case TYPE(STRING): return text_value(text_of(with->memory, value));
    case TYPE(PACKED_BYTE_ARRAY): return encode_bytes(with, value);
    case TYPE(ARRAY):
    case TYPE(DICTIONARY): return encode_container(with, value, as);
    case TYPE(OBJECT): return encode_object(with, value);
    default: break;
    }
    const shape *its = shape_of(type);
    if (!its) return tagged(with->memory, "Unsaved", NOTHING);
    scn_value bare = encode_shaped(with, value, its);
    return as.type == type || with->all_bare ? bare : tagged(with->memory, its->name, bare);
}

/* The library has the last word on depth, since tags add levels. This one ends a cycle. */
static scn_value encode_any(encoder *with, const variant *value, declared as) {
    if (with->depth == SCN_MAX_VALUE_DEPTH) with->failure = "it contains itself, or nests too deep";
    if (with->failure) return NOTHING;
    with->depth++;
    scn_value encoded = encode_by_type(with, value, as);
    with->depth--;
    return encoded;
}

scn_value encode(encoder *with, const variant *value, declared as) {
    scn_value encoded = encode_any(with, value, as);
    if (with->described.slots) table_free(&with->described);
    if (with->memory->failed) with->failure = "there is not enough memory";
    return encoded;
}
