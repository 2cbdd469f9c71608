/* The extension's classes. They are the add-on's own: games use the scripts that wrap them.
 *
 * A method that fails returns a Dictionary, { status, message }, and none returns one otherwise. */
#ifndef GODOT_CLASSES_H
#define GODOT_CLASSES_H

#include "values.h"

typedef struct method {
    const char *name;
    /* A letter for each argument: bool, int, String, PackedByteArray (y), Array, Dictionary, Node,
     * another Object, or any Variant. */
    const char *signature;
    variant (*run)(void *self, const variant *const *arguments);
} method;

/* An instance starts as zeros. */
typedef struct native_class {
    const char *name;
    size_t size;
    void (*end)(void *self);
    const method *methods; /* up to one without a name */
} native_class;

extern const native_class DATABASE_CLASS, WATCH_CLASS, UNDO_CLASS, MIRROR_CLASS, LOAD_CLASS;

/* NULL unless the variant is an instance of that class. */
void *instance_of(const native_class *class, const variant *value);

variant failure(scn_status status, const char *message);
variant outcome(scn_status status, const scn_error *error); /* null for SCN_OK */

/* ---- What the other classes need of a database ---- */

/* NULL unless the variant is an open database. */
scn_db *db_of(const variant *value);

/* Takes a path, whether to pack, and a key or no bytes. */
scn_target target_from(arena *memory, const variant *const *arguments);

typedef struct parameters {
    const scn_named_value *values;
    size_t count;
} parameters;

/* Gives null, or a failure. */
variant parameters_from(arena *memory, const variant *hooks, const variant *dictionary,
                        parameters *out);

variant ids_to_variant(const scn_id *ids, size_t count);

#endif
