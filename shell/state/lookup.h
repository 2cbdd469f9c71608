/* Looking up entities, matches and types in the transaction of a call. */
#ifndef SHELL_LOOKUP_H
#define SHELL_LOOKUP_H

#include "shell/state/shell.h"

/* Appends the locator of an entity or forest. */
bool add_locator(call *c, text *t, scn_id entity);

/* The same, but "@id" for an entity that is not alive. */
bool add_any_locator(call *c, text *t, scn_id entity);

/* A root's parent is its forest. */
bool parent_of(call *c, scn_id entity, scn_id *out_parent);

/* Stops counting at `limit`. */
bool depth_of(call *c, scn_id entity, size_t limit, size_t *out_depth);
bool count_children(call *c, scn_id parent, size_t *out_count);

/* Appends the first `limit` matches in tree order, and adds to `total` how many there are. */
bool find_matches(call *c, const scn_query *selector, size_t limit, ids *matches, size_t *total);

/* The same for an argument that may also name a forest, and stands for the current entity when it
 * is left out. It fails if nothing matches. */
bool find_places(call *c, const argument *given, size_t limit, ids *places, size_t *total);

/* The one entity or forest that the argument names. */
bool find_one(call *c, const argument *given, scn_id *out_id);

/* The names of all component types. The caller frees the array. NULL after a failure. */
const char **list_schema(call *c, size_t *out_count);

/* The tag types in use, by name. The caller frees the array. NULL after a failure. */
scn_tag_info *list_tag_types(call *c, size_t *out_count);

#endif
