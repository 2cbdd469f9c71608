/* The file's structs and enums, and which of them a field's type is made of. */
#ifndef SHELL_NAMED_TYPES_H
#define SHELL_NAMED_TYPES_H

#include "shell/state/shell.h"

/* A set of the file's types, which always holds all that its structs are made of. */
typedef struct type_set {
    scn_types all;
    bool *has_enum, *has_struct; /* by position in `all` */
    size_t *order;               /* the structs in the set, each after those that it uses */
    bool *is_used_early; /* but for these: they are in a circle, which has to start somewhere */
    bool *is_ordered;
    size_t struct_count;
    bool can_refer; /* something that was added can hold a reference */
} type_set;

/* It starts empty. End it with type_set_free, also after a failure. */
bool type_set_open(call *c, type_set *set);
void type_set_free(type_set *set);

/* Adds all that a type, as a statement spells it, is made of. */
bool type_set_add(call *c, type_set *set, const char *type);
bool type_set_add_struct(call *c, type_set *set, size_t position);

#endif
