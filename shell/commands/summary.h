/* What `ls`, `tree`, `show` and `map` all tell of an entity. */
#ifndef SHELL_SUMMARY_H
#define SHELL_SUMMARY_H

#include "shell/state/lookup.h"

/* Start from a zeroed struct, and reuse it. The strings belong to the transaction. */
typedef struct summary {
    bool id_as_locator; /* set by the caller: a path costs as much as the entity is deep */
    scn_id id;
    const char *name;
    scn_value class_name; /* of an imported object, such as OmniLight3D; else "" */
    text locator;
    bool enabled;
    size_t children;
    scn_value tags;       /* a list of strings, one for each instance */
    scn_value components; /* a list of strings */
    scn_value *items;     /* of both lists */
} summary;

bool summary_read(call *c, scn_id entity, summary *f);
void summary_free(summary *f);

/* The last step of a locator: the name as a path has to spell it. */
const char *last_step(const char *locator);

/* Names with a space between them; tags get their '#'. */
void text_add_tags(text *t, const scn_value *tags);

/* Its components, but an imported object's class in place of those that all such objects have. */
void text_add_makeup(call *c, text *t, const summary *f);

/* For the commands that take `locators path|id`. The hint at that is given once. */
bool wants_id_locators(const argument *locators);
void hint_if_long(const char *locator, bool *hinted);

/* The rows that `ls` and `tree` give to programs. */
table begin_entity_rows(call *c);
bool add_entity_row(table *rows, const summary *f, scn_id parent, size_t depth);

#endif
