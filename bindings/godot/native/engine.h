/* The engine as this extension uses it: variants, and the few methods of nodes that are called too
 * often to be called by name. All of it is in Godot 4.3, built with single precision.
 *
 * A function that returns a variant gives it to the caller, who ends it with drop(). */
#ifndef GODOT_ENGINE_H
#define GODOT_ENGINE_H

#include <gdextension_interface.h>
#include <scenedb.h>

typedef struct variant {
    uint64_t opaque[3]; /* all zero is null */
} variant;

/* A String, a StringName or an Array. Equal StringNames have equal pointers. */
typedef struct handle {
    void *pointer;
} handle;

typedef struct object object;
typedef GDExtensionVariantType variant_type;
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define INTERFACE(X)                                                                               \
    X(variant_new_copy, VariantNewCopy)                                                            \
    X(variant_destroy, VariantDestroy)                                                             \
    X(variant_call, VariantCall)                                                                   \
    X(variant_construct, VariantConstruct)                                                         \
    X(variant_get_type, VariantGetType)                                                            \
    X(variant_get_named, VariantGetNamed)                                                          \
    X(variant_set_named, VariantSetNamed)                                                          \
    X(variant_set_keyed, VariantSetKeyed)                                                          \
    X(variant_hash, VariantHash)                                                                   \
    X(variant_get_ptr_constructor, VariantGetPtrConstructor)                                       \
    X(variant_get_ptr_destructor, VariantGetPtrDestructor)                                         \
    X(variant_get_ptr_builtin_method, VariantGetPtrBuiltinMethod)                                  \
    X(variant_get_ptr_utility_function, VariantGetPtrUtilityFunction)                              \
    X(get_variant_from_type_constructor, GetVariantFromTypeConstructor)                            \
    X(get_variant_to_type_constructor, GetVariantToTypeConstructor)                                \
    X(string_new_with_utf8_chars_and_len, StringNewWithUtf8CharsAndLen)                            \
    X(string_to_utf8_chars, StringToUtf8Chars)                                                     \
    X(string_name_new_with_utf8_chars, StringNameNewWithUtf8Chars)                                 \
    X(array_operator_index, ArrayOperatorIndex)                                                    \
    X(array_operator_index_const, ArrayOperatorIndexConst)                                         \
    X(packed_byte_array_operator_index, PackedByteArrayOperatorIndex)                              \
    X(packed_byte_array_operator_index_const, PackedByteArrayOperatorIndexConst)                   \
    X(global_get_singleton, GlobalGetSingleton)                                                    \
    X(object_method_bind_ptrcall, ObjectMethodBindPtrcall)                                         \
    X(object_cast_to, ObjectCastTo)                                                                \
    X(object_get_class_name, ObjectGetClassName)                                                   \
    X(object_get_instance_id, ObjectGetInstanceId)                                                 \
    X(object_get_instance_from_id, ObjectGetInstanceFromId)                                        \
    X(object_set_instance, ObjectSetInstance)                                                      \
    X(object_get_instance_binding, ObjectGetInstanceBinding)                                       \
    X(object_set_instance_binding, ObjectSetInstanceBinding)                                       \
    X(classdb_construct_object, ClassdbConstructObject)                                            \
    X(classdb_get_class_tag, ClassdbGetClassTag)                                                   \
    X(classdb_get_method_bind, ClassdbGetMethodBind)                                               \
    X(classdb_register_extension_class3, ClassdbRegisterExtensionClass3)                           \
    X(classdb_register_extension_class_method, ClassdbRegisterExtensionClassMethod)                \
    X(classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)

/* The number stands for the method's signature. Later engines go on accepting it. */
#define METHODS(X)                                                                                 \
    X(Object, get_script, 1214101251)                                                              \
    X(Object, has_meta, 2619796661)                                                                \
    X(Object, is_queued_for_deletion, 36873697)                                                    \
    X(Node, add_child, 3863233950)                                                                 \
    X(Node, is_inside_tree, 36873697)                                                              \
    X(Node, get_name, 2002593661)                                                                  \
    X(Node, set_name, 83702148)                                                                    \
    X(Node, get_child_count, 894402480)                                                            \
    X(Node, get_child, 541253412)                                                                  \
    X(Node, get_parent, 3160264692)                                                                \
    X(Node, get_owner, 3160264692)                                                                 \
    X(Node, get_index, 894402480)                                                                  \
    X(Node, get_groups, 3995934104)                                                                \
    X(Node, is_in_group, 2619796661)                                                               \
    X(Node, get_scene_file_path, 201670096)                                                        \
    X(CanvasItem, get_global_transform, 3814499831)                                                \
    X(Node2D, get_position, 3341600327)                                                            \
    X(Node2D, get_rotation, 1740695150)                                                            \
    X(Node2D, get_scale, 3341600327)                                                               \
    X(Node2D, get_skew, 1740695150)                                                                \
    X(Node2D, set_position, 743155724)                                                             \
    X(Node2D, set_rotation, 373806689)                                                             \
    X(Node2D, set_scale, 743155724)                                                                \
    X(Node2D, set_skew, 373806689)                                                                 \
    X(Node2D, set_transform, 2761652528)                                                           \
    X(Node3D, get_transform, 3229777777)                                                           \
    X(Node3D, set_transform, 2952846383)                                                           \
    X(Time, get_ticks_usec, 3905245786)

/* What is called by name: the engine's, then those of a game's nodes, then the add-on's hooks. */
/* clang-format off */
#define NAMES(X)                                                                                   \
    X(size) X(resize) X(duplicate) X(keys) X(values) X(is_typed) X(get_meta) X(add_to_group)       \
    X(remove_from_group) X(reparent) X(move_child) X(queue_free) X(is_ancestor_of)     \
    X(has) X(get) X(merge) X(persist_properties) X(_save_state) X(_load_state)                     \
    X(plan_for) X(describe_object) X(object_from) X(describe_typing) X(typed_from) X(conform)      \
    X(convert_to) X(refuse) X(call) X(note_spare) X(take_spare) X(maker_of) X(revive) X(move) X(rename) X(order)
/* clang-format on */

#define DECLARE_FUNCTION(name, type) GDExtensionInterface##type name;
#define DECLARE_METHOD(class, name, hash) GDExtensionMethodBindPtr class##_##name;
#define DECLARE_NAME(name) handle name;

extern struct engine {
    GDExtensionClassLibraryPtr library;
    INTERFACE(DECLARE_FUNCTION)
    METHODS(DECLARE_METHOD)
    struct {
        NAMES(DECLARE_NAME)
    } names;
    void *node_class, *node_2d_class, *node_3d_class, *container_class;
} gd;

/* Both are false if the engine lacks something. Its classes exist only by the second. */
bool engine_connect(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);
bool engine_start(void);
void engine_stop(void);
uint64_t engine_microseconds(void);

/* ---- Variants ---- */

variant_type type_of(const variant *value);
variant copy_of(const variant *value);
void drop(variant *value);

/* Between a variant and the engine's own form of its type. Both copy. */
variant wrap(variant_type type, const void *raw);
void unwrap(const variant *value, void *out_raw);
void drop_raw(variant_type type, void *raw);

variant from_bool(bool value);
variant from_int(int64_t value);
variant from_text(const char *text, size_t size);
variant from_string(const char *text);
variant from_bytes(const void *data, size_t size);
variant from_object(object *value);

/* These give 0 for a variant of another type, and for an object that was freed. */
bool as_bool(const variant *value);
int64_t as_int(const variant *value);
object *as_object(const variant *value);

/* Lasts as long as the variant, which is a PackedByteArray. */
scn_slice as_bytes(const variant *value);

/* As GDScript's `Type(from)`, or `Type()` for NULL. Null if there is no such conversion. */
variant construct(variant_type type, const variant *from);

/* Null if the call could not be made. */
variant call(const variant *self, const handle *method, const variant *const *arguments,
             size_t count);
#define ARGUMENTS(...)                                                                             \
    (const variant *const[]){__VA_ARGS__}, COUNT_OF(((const void *[]){__VA_ARGS__}))
#define CALL(self, method, ...) call(self, &gd.names.method, ARGUMENTS(__VA_ARGS__))
#define ASK(self, method) call(self, &gd.names.method, NULL, 0)

/* Drops a result that is not wanted, and tells whether it was `true`. */
bool discard(variant result);

/* ---- Arrays and dictionaries. Items are borrowed from the array. ---- */

typedef struct items {
    const variant *at;
    size_t count;
} items;

items items_of_raw(const handle *array);
items items_of(const variant *array); /* none, unless it is an Array */

/* An Array of nulls for the caller to overwrite. `*out_items` is NULL if it cannot be that long. */
variant array_of_size(size_t count, variant **out_items);

/* These take over the variants that they are given. */
variant array_of(variant *values, size_t count);
#define ARRAY(...) array_of((variant[]){__VA_ARGS__}, COUNT_OF(((variant[]){__VA_ARGS__})))
void array_append(variant *array, variant value);
void dictionary_put(variant *dictionary, variant key, variant value);

/* ---- Names and objects ---- */

handle name_from(const char *text);
handle string_of_name(const handle *name);

/* Calls one of METHODS. Integers are int64_t there, and floats are doubles. */
#define GET(self, method, out) gd.object_method_bind_ptrcall(gd.method, self, NULL, out)
#define INVOKE(self, method, out, ...)                                                             \
    gd.object_method_bind_ptrcall(gd.method, self, (const void *[]){__VA_ARGS__}, out)

object *parent_of(object *node);
int64_t child_count(object *node);
object *child_at(object *node, int64_t index);
int64_t index_of(object *node); /* internal nodes count */
void set_name(object *node, const char *name);
bool is_inside_tree(object *node);
bool is_in_group(object *node, const handle *group);
bool is_queued_for_deletion(object *node);

#endif
