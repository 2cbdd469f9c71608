/* Between variants and the library's values. docs/godot.md, "What a save holds", gives the forms.
 *
 * A value is *bare* where its type is known from elsewhere: a Vector2 is then a list of two
 * numbers. Otherwise it is *tagged*: { "$type": "Vector2", value: [1.0, 2.0] }. Objects and the
 * types of typed containers are left to the hooks, which are internal/codec.gd. */
#ifndef GODOT_VALUES_H
#define GODOT_VALUES_H

#include "support.h"

#define TYPE_KEY "$type"
#define ORDER_KEY "$keys"

/* What a variable's declaration says. Zeros say nothing. */
typedef struct declared {
    variant_type type;
    variant_type element; /* of an Array */
    bool is_typed;        /* an Array or Dictionary whose variable gives it its types back */
} declared;

/* A type that is stored as text, as a few numbers, or as a list of another type. */
typedef struct shape {
    const char *name;
    uint8_t floats, integers;
    variant_type element;
} shape;

enum { MOST_NUMBERS = 16 };

/* NULL for the other types. */
const shape *shape_of(variant_type type);

typedef struct encoder {
    arena *memory;
    const variant *hooks;
    bool all_bare; /* for a statement's parameters */
    /* Gives the value that refers to a node. Without it, such a reference is null. */
    scn_value (*refer)(void *context, object *node);
    void *context;
    const char *failure; /* static text; it stays until the caller clears it */
    table described;
    size_t depth;
} encoder;

/* The result points into the encoder's memory. */
scn_value encode(encoder *with, const variant *value, declared as);

scn_value text_value(const char *text);
bool is_text(const scn_value *value, const char *text); /* false for NULL */
scn_value tagged(arena *memory, const char *type, scn_value value);

typedef struct decoder {
    const variant *hooks;
    /* Without it, an entity is its id. */
    object *(*find_node)(void *context, scn_id entity);
    void *context;
} decoder;

/* False, with null as the result, for what cannot be brought back, such as a missing resource. */
bool decode(const decoder *with, const scn_value *value, declared as, variant *out);

#endif
