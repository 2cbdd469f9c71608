/* A change to the schema is drafted, and then applied. Values are rewritten at once, so that all in
 * the file have the present types.
 *
 * A drafted field points at the stored one whose values it takes (`previous`) and at the program's
 * that asked for it (`wanted`). Its default is worked out from theirs. */
#ifndef SDB_DRAFT_H
#define SDB_DRAFT_H

#include "db/components/component.h"
#include "db/schema/shape.h"

typedef struct sdb_component_draft {
    const sdb_type *old; /* NULL for a new component */
    sdb_type type;
    sdb_field *fields;
    const sdb_conversion **plans; /* for each field, from its previous one */
    bool was_rewritten;
    struct sdb_component_draft *next;
} sdb_component_draft;

typedef struct sdb_draft {
    scn_txn *txn;
    sdb_arena arena;
    sdb_codec codec;
    sdb_planner planner;
    bool takes_defaults;           /* a wanted field's default replaces the stored one */
    bool renames_only;             /* nothing is added or widened */
    sdb_type_set types;            /* with copies of the file's named types, once they are opened */
    const sdb_type_set *old_types; /* NULL until then */
    sdb_component_draft *components;
} sdb_draft;

void sdb_draft_begin(sdb_draft *draft, scn_txn *txn);

/* Applies the draft if `status` is SCN_OK, all or nothing, and frees it. */
scn_status sdb_draft_end(sdb_draft *draft, scn_status status);

/* Makes the structs and enums changeable. Do it before drafting any component. */
scn_status sdb_draft_open_types(sdb_draft *draft);

/* `old` may be NULL. Its fields are copied. */
scn_status sdb_draft_component(sdb_draft *draft, const sdb_type *old, sdb_component_draft **out);

/* Moves the fields to where there is room for more. */
scn_status sdb_draft_grow(sdb_draft *draft, sdb_field **fields, size_t count, size_t more);

/* The draft's version of a type of the file's or the program's. */
scn_status sdb_draft_adopt(sdb_draft *draft, const sdb_datatype *type, const sdb_datatype **out);

/* Gives a thing the name `name`, and remembers its other names and `more`. */
void sdb_draft_rename(sdb_draft *draft, const char *name, const char *const *more,
                      const char **present, const char *const **former_names);

scn_status sdb_refuse_built_in(scn_txn *txn, const sdb_type *type);

#endif
