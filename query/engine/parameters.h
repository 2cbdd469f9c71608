/* A query, as the engine runs it: a shared program, and its own values for the parameters. */
#ifndef SDB_PARAMETERS_H
#define SDB_PARAMETERS_H

#include "query/parse/syntax.h"
#include "storage/support/buffer.h"

typedef struct sdb_argument {
    scn_named_value named; /* the name is NULL while there is no value */
    sdb_arena arena;
} sdb_argument;

struct scn_query {
    sdb_program *program;
    SDB_ARRAY(sdb_argument) arguments; /* for each parameter; for SQL, for each name bound */
};

/* SCN_INVALID unless each parameter has a value. */
scn_status sdb_query_require_bound(const scn_query *query, scn_error *error);

/* SCN_MISUSE for NULL, SCN_INVALID for a statement or for a parameter without a value. */
scn_status sdb_query_require_selector(const scn_query *query, scn_error *error);

#endif
