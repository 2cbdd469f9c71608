/* All that `show` and the explorer tell of an entity. */
#ifndef SHELL_DETAILS_H
#define SHELL_DETAILS_H

#include "shell/commands/references.h"
#include "shell/commands/summary.h"

/* Start from a zeroed struct, and reuse it. */
typedef struct details {
    summary summary;
    scn_id parent;
    size_t index;
    scn_value key;
    bool is_static, shelved;
    scn_value world[3];
    ids members, owners; /* of its own group; of the other groups that it is in */
    const reference *referrers;
    size_t referrer_count;
} details;

/* `all` was found for this entity, perhaps among others, and has to outlast the details. */
bool details_read(call *c, scn_id entity, details *s, const references *all);
void details_free(details *s);

const char *details_component_name(const details *s, size_t index);

/* As a struct value, in `room` for SCN_MAX_FIELDS entries. */
bool details_read_component(call *c, const details *s, size_t index, scn_entry *room,
                            scn_value *out_fields);

#endif
