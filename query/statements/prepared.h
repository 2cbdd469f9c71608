/* A prepared query: a shared program, and its own values for the parameters. */
#ifndef SDB_PREPARED_H
#define SDB_PREPARED_H

#include "query/parse/syntax.h"
#include "storage/support/buffer.h"

typedef struct sdb_argument {
    scn_named_value named; /* the name is NULL while there is no value */
    sdb_arena arena;
} sdb_argument;

struct scn_query {
    sdb_program *program;
    sdb_buffer arguments; /* an sdb_argument for each parameter; for SQL, for each name bound */
};

static inline size_t sdb_argument_count(const scn_query *query) {
    return query->arguments.size / sizeof(sdb_argument);
}

static inline sdb_argument *sdb_argument_at(const scn_query *query, size_t index) {
    return (sdb_argument *)query->arguments.data + index;
}

/* SCN_INVALID unless each parameter has a value. */
scn_status sdb_query_require_bound(const scn_query *query, scn_error *error);

/* Runs one statement of a script. */
typedef scn_status sdb_script_step(void *context, const scn_query *query, scn_rows **out_rows);

/* Prepares and runs each statement. `step` leaves its failures in `error`. */
scn_status sdb_script_run(const char *text, sdb_script_step *step, void *context,
                          scn_rows **out_rows, scn_error *error);

#endif
