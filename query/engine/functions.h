/* The language's functions, in one table for the parser, the evaluator, live queries and
 * completion.
 */
#ifndef SDB_FUNCTIONS_H
#define SDB_FUNCTIONS_H

#include "db/space/spatial.h"
#include "query/engine/exec.h"

enum {
    SDB_NEEDS_SELECTOR = 1,
    SDB_TAKES_SELECTOR = 2,
    SDB_READS_POSITION = 4,  /* the entity's world position, besides its arguments */
    SDB_READS_ANCESTORS = 8, /* what `changes` lists matters for them too */
    SDB_READS_OTHERS = 16,
    SDB_READS_TRANSFORMS = 32,
    SDB_READS_TAGS = 64,
    SDB_ANY_NUMBER = 255
};

typedef enum sdb_aggregate {
    SDB_AGGREGATE_NONE,
    SDB_AGGREGATE_COUNT,
    SDB_AGGREGATE_SUM,
    SDB_AGGREGATE_AVG,
    SDB_AGGREGATE_MIN,
    SDB_AGGREGATE_MAX
} sdb_aggregate;

/* A call whose arguments are known, and none of them null. */
typedef struct sdb_call {
    sdb_exec *exec;
    const sdb_expr *expr;
    const scn_value *arguments;
    size_t count;
} sdb_call;

/* One of `property`, `lazy` and `strict` is set, unless the function only aggregates. */
typedef struct sdb_function {
    const char *name;
    uint8_t least, most; /* arguments */
    unsigned traits;
    unsigned changes; /* a bit for each scn_change_kind that can alter the result */
    sdb_aggregate aggregate;
    scn_value (*property)(sdb_exec *exec, scn_id id); /* of the entity, or of one given */
    scn_value (*lazy)(sdb_exec *exec, const sdb_expr *call, scn_id id);
    scn_value (*strict)(const sdb_call *call);
    double (*maths)(double); /* for a `strict` that several share */
} sdb_function;

/* NULL past the last. */
const sdb_function *sdb_function_at(size_t index);
const sdb_function *sdb_function_find(const char *name);
const char *sdb_function_nearest(const char *name);

scn_value sdb_function_call(sdb_exec *exec, const sdb_expr *call, scn_id id);

/* The functions that need no scene (plain_functions.c); the name of the last is NULL. */
const sdb_function *sdb_plain_functions(void);

/* The functions of space (position.c). */
scn_value sdb_call_world(sdb_exec *exec, scn_id id);
scn_value sdb_call_distance(sdb_exec *exec, const sdb_expr *call, scn_id id);
scn_value sdb_call_inside(sdb_exec *exec, const sdb_expr *call, scn_id id);

/* Where a condition that is the same for all entities holds: inside(), or distance() from one point
 * being at most some number. False if the condition is of no such form. */
bool sdb_region_of(sdb_exec *exec, const sdb_expr *condition, sdb_region *out_region);

#endif
