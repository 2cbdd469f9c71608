/* Layouts, and how each is bound to the stored type within a transaction. */
#ifndef SDB_LAYOUT_H
#define SDB_LAYOUT_H

#include "db/components/component.h"
#include "db/schema/shape.h"

struct scn_layout {
    atomic_uint references; /* 0 for a built-in layout, which is not counted */
    uint64_t serial;
    scn_layout_desc desc;
    scn_struct_desc described;
    const sdb_type *shape;     /* its fields are the description's, in order */
    const sdb_type_set *types; /* that they use; NULL for a built-in layout */
    sdb_arena arena;
};

/* scn_layout_create, with another way to give defaults. */
scn_status sdb_layout_create(const scn_layout_desc *desc, const sdb_default_reader *reader,
                             scn_layout **out_layout, scn_error *error);

typedef struct sdb_bound_field {
    const sdb_field *stored; /* NULL if the file lacks it */
    const char *new_name;    /* the layout's, if the file has another */
    sdb_conversions plans;
    bool reads_as_is;  /* the member is a copy of bytes in the row */
    bool writes_as_is; /* and any bytes will do */
} sdb_bound_field;

typedef struct sdb_binding {
    const sdb_type *type; /* NULL if the file has none */
    const char *new_name; /* the layout's, if the file has another */
    size_t field_count;
    bool defined;             /* the stored type is known to be up to the layout */
    bool reads_as_is;         /* every field does */
    bool writes_as_is;        /* the same */
    bool identical;           /* a struct is a row, byte for byte */
    bool covers_row;          /* the layout has every plain field */
    sdb_bound_field fields[]; /* for each of the layout's */
} sdb_binding;

/* The binding lasts as sdb_type does. */
scn_status sdb_layout_bind(scn_txn *txn, const scn_layout *layout, const sdb_binding **out_binding);

/* The same after bringing the stored type up to the layout, so that it has every field. Unless the
 * binding was `defined` already, call it inside a savepoint. */
scn_status sdb_layout_bind_to_write(scn_txn *txn, const scn_layout *layout,
                                    const sdb_binding **out_binding);

/* What a layout that is bound in the transaction calls `name`, although the file does not yet; or
 * NULL. It lets a patched game query an old save without writing to it first. */
const sdb_type *sdb_renamed_type_find(const scn_txn *txn, const char *name);
const sdb_field *sdb_renamed_field_find(const scn_txn *txn, const sdb_type *type, const char *name);

#endif
