/* Inserts rows in bulk. They wait in a virtual table that one INSERT ... SELECT then empties, which
 * is much faster than binding each value. A connection has one inserter at a time. */
#ifndef SDB_SQL_INSERTER_H
#define SDB_SQL_INSERTER_H

#include "query/sql/connection.h"
#include "storage/support/arena.h"

/* Start with the members up to `appends` set. It must not move after its first row. */
typedef struct sdb_inserter {
    sdb_sql *sql;
    const char *table;
    size_t width;
    bool bulky; /* rows may take much memory, so none is kept waiting */
    /* The first column is the row id, ascending, and the table starts empty. */
    bool appends;
    int64_t last_row_id;
    sdb_arena arena; /* for what the next row points to */
    scn_value *waiting;
    size_t waiting_rows;
    sqlite3_stmt *insert;
} sdb_inserter;

/* Takes `width` values. What they point to must last until the inserter finishes, or be in its
 * arena. */
void sdb_inserter_add(sdb_inserter *inserter, const scn_value *row);
void sdb_inserter_finish(sdb_inserter *inserter);

#endif
