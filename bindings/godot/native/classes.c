/* The entry point, and giving the classes to the engine. */
#include "classes.h"

#include <stdlib.h>
#include <string.h>

static const native_class *const CLASSES[] = {&DATABASE_CLASS, &WATCH_CLASS, &UNDO_CLASS,
                                              &MIRROR_CLASS,   &LOAD_CLASS,  NULL};
static bool is_registered;

variant failure(scn_status status, const char *message) {
    variant result = construct(TYPE(DICTIONARY), NULL);
    dictionary_put(&result, from_string("status"), from_string(scn_status_name(status)));
    dictionary_put(&result, from_string("message"), from_string(message));
    return result;
}

variant outcome(scn_status status, const scn_error *error) {
    return status == SCN_OK ? (variant){0} : failure(status, error->message);
}

/* ---- Instances ---- */

void *instance_of(const native_class *class, const variant *value) {
    object *owner = as_object(value);
    return owner ? gd.object_get_instance_binding(owner, (void *)class, NULL) : NULL;
}

static GDExtensionObjectPtr create_instance(void *context) {
    static const GDExtensionInstanceBindingCallbacks no_callbacks;
    const native_class *class = context;
    void *self = calloc(1, class->size);
    if (!self) return NULL;
    handle base = name_from("RefCounted"), name = name_from(class->name);
    object *owner = gd.classdb_construct_object(&base);
    gd.object_set_instance(owner, &name, self);
    gd.object_set_instance_binding(owner, context, self, &no_callbacks);
    drop_raw(TYPE(STRING_NAME), &base);
    drop_raw(TYPE(STRING_NAME), &name);
    return owner;
}

static void free_instance(void *context, GDExtensionClassInstancePtr self) {
    ((const native_class *)context)->end(self);
    free(self);
}

/* ---- Methods ---- */

static variant_type type_of_letter(char letter) {
    switch (letter) {
    case 'b': return TYPE(BOOL);
    case 'i': return TYPE(INT);
    case 's': return TYPE(STRING);
    case 'y': return TYPE(PACKED_BYTE_ARRAY);
    case 'a': return TYPE(ARRAY);
    case 'd': return TYPE(DICTIONARY);
    default: return TYPE(OBJECT);
    }
}

static bool fits(char letter, const variant *argument) {
    if (letter != 'n') return letter == 'v' || type_of(argument) == type_of_letter(letter);
    object *node = as_object(argument);
    return node && gd.object_cast_to(node, gd.node_class);
}

static void call_method(void *context, GDExtensionClassInstancePtr self,
                        const GDExtensionConstVariantPtr *arguments, GDExtensionInt count,
                        GDExtensionVariantPtr out_result, GDExtensionCallError *error) {
    const method *called = context;
    int32_t expected = (int32_t)strlen(called->signature);
    if (count != expected) {
        *error =
            (GDExtensionCallError){count < expected ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                                    : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                   0, expected};
        return;
    }
    for (int32_t i = 0; i < expected; i++) {
        if (fits(called->signature[i], arguments[i])) continue;
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i,
                                        (int32_t)type_of_letter(called->signature[i])};
        return;
    }
    error->error = GDEXTENSION_CALL_OK;
    *(variant *)out_result = called->run(self, (const variant *const *)arguments);
}

/* A method with any number of arguments is always called with variants. */
static void register_method(const handle *class_name, const method *added) {
    enum { NIL_IS_VARIANT = 1 << 17 };
    handle name = name_from(added->name), empty = {0};
    GDExtensionPropertyInfo result = {TYPE(NIL), &empty, &empty, 0, &empty, NIL_IS_VARIANT};
    GDExtensionClassMethodInfo info = {.name = &name,
                                       .method_userdata = (void *)added,
                                       .call_func = call_method,
                                       .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL |
                                                       GDEXTENSION_METHOD_FLAG_VARARG,
                                       .has_return_value = true,
                                       .return_value_info = &result};
    gd.classdb_register_extension_class_method(gd.library, class_name, &info);
    drop_raw(TYPE(STRING_NAME), &name);
}

static void register_class(const native_class *class) {
    handle base = name_from("RefCounted"), name = name_from(class->name);
    GDExtensionClassCreationInfo3 info = {.is_exposed = true,
                                          .create_instance_func = create_instance,
                                          .free_instance_func = free_instance,
                                          .class_userdata = (void *)class};
    gd.classdb_register_extension_class3(gd.library, &name, &base, &info);
    for (const method *each = class->methods; each->name; each++) register_method(&name, each);
    drop_raw(TYPE(STRING_NAME), &base);
    drop_raw(TYPE(STRING_NAME), &name);
}

/* ---- Loading and unloading ---- */

static void initialize(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    is_registered = engine_start();
    for (size_t i = 0; is_registered && CLASSES[i]; i++) register_class(CLASSES[i]);
}

static void deinitialize(void *context, GDExtensionInitializationLevel level) {
    (void)context;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    for (size_t i = 0; is_registered && CLASSES[i]; i++) {
        handle name = name_from(CLASSES[i]->name);
        gd.classdb_unregister_extension_class(gd.library, &name);
        drop_raw(TYPE(STRING_NAME), &name);
    }
    engine_stop();
}

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED SCN_API
#endif

EXPORTED GDExtensionBool scenedb_godot_init(GDExtensionInterfaceGetProcAddress find,
                                            GDExtensionClassLibraryPtr library,
                                            GDExtensionInitialization *out_initialization);

GDExtensionBool scenedb_godot_init(GDExtensionInterfaceGetProcAddress find,
                                   GDExtensionClassLibraryPtr library,
                                   GDExtensionInitialization *out_initialization) {
    *out_initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL,
                                                      initialize, deinitialize};
    return engine_connect(find, library);
}
