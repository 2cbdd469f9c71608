#include "engine.h"

#include <stdlib.h>
#include <string.h>

struct engine gd;

/* The types of Godot 4.3. Later ones are not stored. */
enum { TYPE_COUNT = TYPE(PACKED_VECTOR4_ARRAY) + 1 };

static GDExtensionVariantFromTypeConstructorFunc wrappers[TYPE_COUNT];
static GDExtensionTypeFromVariantConstructorFunc unwrappers[TYPE_COUNT];
static GDExtensionPtrDestructor destructors[TYPE_COUNT];
static GDExtensionPtrConstructor string_from_name;
static GDExtensionPtrBuiltInMethod array_size;
static GDExtensionPtrUtilityFunction is_instance_valid;
static object *time_singleton;

bool engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) {
    bool complete = true;
    gd.library = library;
#define FIND_FUNCTION(name, type)                                                                  \
    gd.name = (GDExtensionInterface##type)(void (*)(void))find(#name);                             \
    complete = complete && gd.name;
    INTERFACE(FIND_FUNCTION)
    return complete;
}

static GDExtensionMethodBindPtr find_method(const char *class, const char *method, int64_t hash) {
    handle class_name = name_from(class), method_name = name_from(method);
    GDExtensionMethodBindPtr found = gd.classdb_get_method_bind(&class_name, &method_name, hash);
    drop_raw(TYPE(STRING_NAME), &class_name);
    drop_raw(TYPE(STRING_NAME), &method_name);
    return found;
}

static void *find_by_name(void *(*find)(GDExtensionConstStringNamePtr), const char *text) {
    handle name = name_from(text);
    void *found = find(&name);
    drop_raw(TYPE(STRING_NAME), &name);
    return found;
}

bool engine_start(void) {
    for (variant_type type = TYPE(BOOL); (int)type < TYPE_COUNT; type++) {
        wrappers[type] = gd.get_variant_from_type_constructor(type);
        unwrappers[type] = gd.get_variant_to_type_constructor(type);
        destructors[type] = gd.variant_get_ptr_destructor(type);
    }
#define MAKE_NAME(name) gd.names.name = name_from(#name);
    NAMES(MAKE_NAME)
    handle validity = name_from("is_instance_valid");
    is_instance_valid = gd.variant_get_ptr_utility_function(&validity, 996128841);
    drop_raw(TYPE(STRING_NAME), &validity);
    array_size = gd.variant_get_ptr_builtin_method(TYPE(ARRAY), &gd.names.size, 3173160232);
    string_from_name = gd.variant_get_ptr_constructor(TYPE(STRING), 2);
    gd.node_class = find_by_name(gd.classdb_get_class_tag, "Node");
    gd.node_2d_class = find_by_name(gd.classdb_get_class_tag, "Node2D");
    gd.node_3d_class = find_by_name(gd.classdb_get_class_tag, "Node3D");
    gd.container_class = find_by_name(gd.classdb_get_class_tag, "Container");
    time_singleton = find_by_name(gd.global_get_singleton, "Time");
    bool complete = is_instance_valid && array_size && string_from_name && time_singleton;
#define FIND_METHOD(class, name, hash)                                                             \
    gd.class##_##name = find_method(#class, #name, hash);                                          \
    complete = complete && gd.class##_##name;
    METHODS(FIND_METHOD)
    return complete;
}

void engine_stop(void) {
#define DROP_NAME(name) drop_raw(TYPE(STRING_NAME), &gd.names.name);
    NAMES(DROP_NAME)
}

uint64_t engine_microseconds(void) {
    uint64_t now = 0;
    GET(time_singleton, Time_get_ticks_usec, &now);
    return now;
}

/* ---- Variants ---- */

variant_type type_of(const variant *value) { return gd.variant_get_type(value); }

variant copy_of(const variant *value) {
    variant copy;
    gd.variant_new_copy(&copy, value);
    return copy;
}

void drop(variant *value) {
    gd.variant_destroy(value);
    *value = (variant){0};
}

variant wrap(variant_type type, const void *raw) {
    variant value;
    wrappers[type](&value, (void *)raw);
    return value;
}

void unwrap(const variant *value, void *out_raw) {
    unwrappers[type_of(value)](out_raw, (void *)value);
}

void drop_raw(variant_type type, void *raw) { destructors[type](raw); }

variant from_bool(bool value) { return wrap(TYPE(BOOL), &value); }
variant from_int(int64_t value) { return wrap(TYPE(INT), &value); }
variant from_string(const char *text) { return from_text(text, strlen(text)); }
variant from_object(object *value) { return value ? wrap(TYPE(OBJECT), &value) : (variant){0}; }

static handle string_from(const char *text, size_t size) {
    /* The engine drops a leading byte-order mark, so it is given a second one. */
    enum { MARK = 3 };
    char *marked = size >= MARK && !memcmp(text, "\xEF\xBB\xBF", MARK) ? malloc(MARK + size) : NULL;
    if (marked) {
        memcpy(marked, text, MARK);
        text = (char *)memcpy(marked + MARK, text, size) - MARK;
        size += MARK;
    }
    handle string;
    gd.string_new_with_utf8_chars_and_len(&string, size ? text : "", (int64_t)size);
    free(marked);
    return string;
}

variant from_text(const char *text, size_t size) {
    handle string = string_from(text, size);
    variant value = wrap(TYPE(STRING), &string);
    drop_raw(TYPE(STRING), &string);
    return value;
}

static bool resize(variant *array, size_t count) {
    variant size = from_int((int64_t)count), outcome = CALL(array, resize, &size);
    return as_int(&outcome) == 0;
}

typedef struct packed_array {
    void *opaque[2];
} packed_array;

variant from_bytes(const void *data, size_t size) {
    variant bytes = construct(TYPE(PACKED_BYTE_ARRAY), NULL);
    if (!size || !resize(&bytes, size)) return bytes;
    packed_array raw = {0};
    unwrap(&bytes, &raw);
    drop(&bytes);
    memcpy(gd.packed_byte_array_operator_index(&raw, 0), data, size);
    bytes = wrap(TYPE(PACKED_BYTE_ARRAY), &raw);
    drop_raw(TYPE(PACKED_BYTE_ARRAY), &raw);
    return bytes;
}

scn_slice as_bytes(const variant *value) {
    variant size = ASK(value, size);
    scn_slice bytes = {"", (size_t)as_int(&size)};
    packed_array raw = {0};
    unwrap(value, &raw);
    if (bytes.count) bytes.data = gd.packed_byte_array_operator_index_const(&raw, 0);
    drop_raw(TYPE(PACKED_BYTE_ARRAY), &raw);
    return bytes;
}

bool as_bool(const variant *value) {
    bool raw = false;
    if (type_of(value) == TYPE(BOOL)) unwrap(value, &raw);
    return raw;
}

int64_t as_int(const variant *value) {
    int64_t raw = 0;
    if (type_of(value) == TYPE(INT)) unwrap(value, &raw);
    return raw;
}

object *as_object(const variant *value) {
    object *raw = NULL;
    bool is_valid = false;
    if (type_of(value) == TYPE(OBJECT)) is_instance_valid(&is_valid, (const void *[]){value}, 1);
    if (is_valid) unwrap(value, &raw);
    return raw;
}

variant construct(variant_type type, const variant *from) {
    variant value = {0};
    GDExtensionCallError error;
    gd.variant_construct(type, &value, (const void *[]){from}, from ? 1 : 0, &error);
    return value;
}

variant call(const variant *self, const handle *method, const variant *const *arguments,
             size_t count) {
    variant result = {0};
    GDExtensionCallError error;
    gd.variant_call((void *)self, method, (const void *const *)arguments, (int64_t)count, &result,
                    &error);
    return result;
}

bool discard(variant result) {
    bool was_true = as_bool(&result);
    drop(&result);
    return was_true;
}

/* ---- Arrays and dictionaries ---- */

items items_of_raw(const handle *array) {
    int64_t count = 0;
    array_size((void *)array, NULL, &count, 0);
    return (items){count ? gd.array_operator_index_const(array, 0) : NULL, (size_t)count};
}

items items_of(const variant *array) {
    if (type_of(array) != TYPE(ARRAY)) return (items){0};
    handle raw = {0};
    unwrap(array, &raw);
    items found = items_of_raw(&raw);
    drop_raw(TYPE(ARRAY), &raw);
    return found;
}

static variant *writable_item(const variant *array, size_t index) {
    handle raw = {0};
    unwrap(array, &raw);
    variant *item = gd.array_operator_index(&raw, (int64_t)index);
    drop_raw(TYPE(ARRAY), &raw);
    return item;
}

variant array_of_size(size_t count, variant **out_items) {
    variant array = construct(TYPE(ARRAY), NULL);
    *out_items = count && resize(&array, count) ? writable_item(&array, 0) : NULL;
    return array;
}

variant array_of(variant *values, size_t count) {
    variant *slots, array = array_of_size(count, &slots);
    for (size_t i = 0; i < count; i++) {
        if (slots)
            slots[i] = values[i];
        else
            drop(&values[i]);
    }
    return array;
}

void array_append(variant *array, variant value) {
    size_t count = items_of(array).count;
    if (resize(array, count + 1))
        *writable_item(array, count) = value;
    else
        drop(&value);
}

void dictionary_put(variant *dictionary, variant key, variant value) {
    gd.variant_set_keyed(dictionary, &key, &value, &(GDExtensionBool){0});
    drop(&key);
    drop(&value);
}

/* ---- Names and objects ---- */

handle name_from(const char *text) {
    handle name;
    gd.string_name_new_with_utf8_chars(&name, text);
    return name;
}

handle string_of_name(const handle *name) {
    handle string;
    string_from_name(&string, (const void *[]){name});
    return string;
}

object *parent_of(object *node) {
    object *parent = NULL;
    GET(node, Node_get_parent, &parent);
    return parent;
}

int64_t child_count(object *node) {
    int64_t count = 0;
    INVOKE(node, Node_get_child_count, &count, &(bool){false});
    return count;
}

object *child_at(object *node, int64_t index) {
    object *child = NULL;
    INVOKE(node, Node_get_child, &child, &index, &(bool){false});
    return child;
}

int64_t index_of(object *node) {
    int64_t index = 0;
    INVOKE(node, Node_get_index, &index, &(bool){true});
    return index;
}

void set_name(object *node, const char *name) {
    handle string = string_from(name, strlen(name));
    INVOKE(node, Node_set_name, NULL, &string);
    drop_raw(TYPE(STRING), &string);
}

bool is_inside_tree(object *node) {
    bool is_inside = false;
    GET(node, Node_is_inside_tree, &is_inside);
    return is_inside;
}

bool is_in_group(object *node, const handle *group) {
    bool is_member = false;
    INVOKE(node, Node_is_in_group, &is_member, group);
    return is_member;
}

bool is_queued_for_deletion(object *node) {
    bool is_queued = false;
    GET(node, Object_is_queued_for_deletion, &is_queued);
    return is_queued;
}
