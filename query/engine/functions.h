/* The language's functions, in one table for the parser, the evaluator, live queries and
 * completion. */
#ifndef SDB_FUNCTIONS_H
#define SDB_FUNCTIONS_H

#include "db/space/spatial.h"
#include "query/engine/lazy.h"

/* What a function reads, besides the entity and its arguments. */
enum {
    SDB_READS_ANCESTORS = 1, /* what `changes` lists matters for them too */
    SDB_READS_OTHERS = 2,
    SDB_READS_TRANSFORMS = 4,
    SDB_READS_TAGS = 8,
    SDB_READS_COMPONENTS = 16 /* of any type */
};

/* A call whose arguments are known, and none of them null. */
typedef struct sdb_call {
    sdb_exec *exec;
    const sdb_expr *expr;
    const scn_value *arguments;
    size_t count;
} sdb_call;

/* The type of a result, by that of the first argument. */
typedef enum sdb_gives {
    SDB_GIVES_UNDECLARED,
    SDB_GIVES_FIRST,
    SDB_GIVES_KEYS,
    SDB_GIVES_ELEMENTS,
    SDB_GIVES_ELEMENT
} sdb_gives;

/* One of `property`, `lazy`, `shallow` and `strict` is set, unless the function only aggregates. */
typedef struct sdb_function {
    sdb_signature signature; /* first, since the syntax tree points to it */
    unsigned reads;
    unsigned changes; /* a bit for each scn_change_kind that can alter the result */
    scn_value (*property)(sdb_exec *exec, scn_id id); /* of the entity, or of one given */
    scn_value (*lazy)(sdb_exec *exec, const sdb_expr *call, scn_id id);
    /* Of one argument that is not null, and that it need not decode. */
    scn_value (*shallow)(sdb_exec *exec, const sdb_expr *call, sdb_lazy *argument);
    scn_value (*strict)(const sdb_call *call);
    double (*maths)(double); /* what a `strict` does with one float */
    bool keeps_integers;     /* it gives an integer for one */
    sdb_gives gives;
} sdb_function;

/* The list that parsers are given. */
const sdb_signature *sdb_function_at(size_t index);

static inline const sdb_function *sdb_function_of(const sdb_expr *call) {
    return (const sdb_function *)call->function;
}

/* Whether it is a call such as name(), without an argument. */
bool sdb_is_own_property(const sdb_expr *expr, const char *name);

scn_value sdb_function_call(sdb_exec *exec, const sdb_expr *call, scn_id id);

/* The functions that need no scene (plain_functions.c); the name of the last is NULL. */
const sdb_function *sdb_plain_functions(void);

/* Those on lists and maps (collections.c), and how many they are. */
enum { SDB_COLLECTION_FUNCTIONS = 9 };
extern const sdb_function sdb_collection_functions[SDB_COLLECTION_FUNCTIONS];
scn_value sdb_call_keys(sdb_exec *exec, const sdb_expr *call, sdb_lazy *keyed);

/* Fails the run: "f() takes `wanted`, not" the kind that was given. */
scn_value sdb_refuse_argument(sdb_exec *exec, const sdb_expr *call, const char *wanted,
                              const scn_value *given);

/* uses.c */
scn_value sdb_call_uses(sdb_exec *exec, const sdb_expr *call, scn_id id);

/* The functions of space (position.c). */
scn_value sdb_call_world(sdb_exec *exec, scn_id id);
scn_value sdb_call_world_scale(sdb_exec *exec, scn_id id);
scn_value sdb_call_world_rotation(sdb_exec *exec, scn_id id);
scn_value sdb_call_distance(sdb_exec *exec, const sdb_expr *call, scn_id id);
scn_value sdb_call_inside(sdb_exec *exec, const sdb_expr *call, scn_id id);

/* False unless the expression is distance() from one point, the same for all entities. */
bool sdb_center_of(sdb_exec *exec, const sdb_expr *expr, double out_center[3]);
void sdb_distances(sdb_exec *exec, const double center[3], const scn_id *ids, size_t count,
                   double *out);

/* Where a condition that is the same for all entities holds: inside(), or distance() from one point
 * being at most some number. False if the condition is of no such form. */
bool sdb_region_of(sdb_exec *exec, const sdb_expr *condition, sdb_region *out_region);

#endif
