/* Layouts, and how each is bound to the stored type within a transaction. */
#ifndef SDB_LAYOUT_H
#define SDB_LAYOUT_H

#include "db/components/component.h"

struct scn_layout {
    atomic_uint references; /* 0 for a built-in layout, which is not counted */
    uint64_t serial;
    scn_layout_desc desc;
    const sdb_type *shape; /* its fields are the description's, in order */
    sdb_arena arena;
};

typedef struct sdb_binding {
    const sdb_type *type;      /* NULL if the file has none */
    bool defined;              /* the stored type is known to be up to the layout */
    bool converts;             /* some field is stored as another type of number */
    bool identical;            /* a struct is a row, byte for byte */
    const sdb_field *fields[]; /* for each of the layout's, the stored one or NULL */
} sdb_binding;

/* The binding lasts as sdb_type does. */
scn_status sdb_layout_bind(scn_txn *txn, const scn_layout *layout, const sdb_binding **out_binding);

/* The same after bringing the stored type up to the layout: then nothing in it is NULL. */
scn_status sdb_layout_bind_to_write(scn_txn *txn, const scn_layout *layout,
                                    const sdb_binding **out_binding);

#endif
