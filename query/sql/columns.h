/* Which columns a component's table has. A plain struct is flattened into those of its fields,
 * unless they would take another column's name or pass SQLite's limit: then it is JSON. */
#ifndef SDB_SQL_COLUMNS_H
#define SDB_SQL_COLUMNS_H

#include "db/schema/schema.h"

/* A field at any depth that is not flattened. */
typedef struct sdb_leaf {
    const char *name;       /* those of the fields on the way to it, joined by '_' */
    const sdb_field *outer; /* the component's field that is it, or holds it */
    const sdb_field *field;
    size_t offset; /* in the bytes of `outer` */
    size_t floats; /* a vector or matrix has a column for each; 0 for a leaf with one column */
} sdb_leaf;

typedef struct sdb_columns {
    SDB_ARRAY(sdb_leaf) leaves;
    size_t width; /* with the entity's own column */
    sdb_arena names;
} sdb_columns;

/* False when out of memory. Free them also then. */
bool sdb_columns_plan(const sdb_type *type, sdb_columns *out);
void sdb_columns_free(sdb_columns *columns);

static inline size_t sdb_leaf_width(const sdb_leaf *leaf) {
    return leaf->floats ? leaf->floats : 1;
}

/* Replaces `out` by the name of the leaf's nth column, and returns it. */
const char *sdb_leaf_column_name(const sdb_leaf *leaf, size_t nth, sdb_buffer *out);

/* The type of the leaf's values that are not null. */
scn_type sdb_leaf_type(const sdb_leaf *leaf);

/* Whether its one column holds JSON. */
bool sdb_leaf_is_json(const sdb_leaf *leaf);

#endif
