/* Result rows, whatever produces them. */
#ifndef SDB_ROWS_H
#define SDB_ROWS_H

#include "scenedb/query.h"
#include "storage/support/arena.h"
#include "storage/support/buffer.h"

typedef struct sdb_row_source {
    /* Fills in a value for each column, valid until the next call. `error` is never NULL. After any
     * status but SCN_OK the source is closed at once. */
    scn_status (*next)(void *context, scn_value *values, scn_error *error);
    void (*close)(void *context);
    void *context;
} sdb_row_source;

struct scn_rows {
    sdb_row_source source; /* zeroed once it is closed */
    scn_error outcome;     /* what scn_rows_next gives from then on */
    scn_txn *owned_txn;    /* a snapshot that ends with the source */
    sdb_arena arena;
    const char **names;
    scn_value *values;
    size_t column_count;
    uint64_t changed;
    sdb_ids created;
};

/* Copies the names. Takes over the source, also when it fails. A zeroed source gives no rows. */
scn_status sdb_rows_create(sdb_row_source source, const char *const *names, size_t column_count,
                           scn_rows **out_rows, scn_error *error);

/* Gives the rows to a caller. If it wants none, they are read to the end, so that a failure shows.
 */
scn_status sdb_rows_hand_over(scn_rows *rows, scn_rows **out_rows, scn_error *error);

/* Values of its own, row after row. Start with {.width = n}. */
typedef struct sdb_grid {
    size_t width;
    SDB_ARRAY(scn_value) cells; /* failed, too, if the arena ran out */
    sdb_arena arena;
} sdb_grid;

void sdb_grid_add(sdb_grid *grid, scn_value value);
void sdb_grid_free(sdb_grid *grid);

/* Takes over the grid, also when it fails. */
scn_status sdb_rows_of_grid(sdb_grid *grid, const char *const *names, scn_rows **out_rows,
                            scn_error *error);

#endif
