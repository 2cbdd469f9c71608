/* Who refers to the entities that `show` shows. Each field that can refer is read once, however
 * many entities there are. */
#ifndef SHELL_REFERENCES_H
#define SHELL_REFERENCES_H

#include "shell/state/shell.h"

/* The names belong to the transaction. */
typedef struct reference {
    scn_id to, from;
    const char *component, *field;
    text steps;   /* from a nested field to its first reference, such as "[1].maker" */
    size_t order; /* by field, and then in tree order */
} reference;

/* Starts zeroed. */
typedef struct references {
    reference *items;
    size_t count, capacity;
} references;

bool references_find(call *c, const ids *targets, references *found);
void references_free(references *found);

/* Those of `found` that lead to one target, in order. */
const reference *references_to(const references *found, scn_id target, size_t *out_count);

#endif
