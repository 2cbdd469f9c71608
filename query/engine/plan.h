/* How a selector's matches are found: a tree of nodes, each of which narrows a chunk of ids.
 *
 * plan.c builds the tree from the syntax. optimise.c looks at the scene, picks each node's source
 * and puts cheap tests first, and lookup.c tries the indexes. scan.c and path.c run it, and
 * explain.c prints it. */
#ifndef SDB_PLAN_H
#define SDB_PLAN_H

#include "db/space/spatial.h"
#include "query/engine/exec.h"
#include "storage/structures/number_range.h"

typedef enum sdb_node_kind {
    SDB_NODE_STORED, /* a bitmap in the file */
    SDB_NODE_IDS,    /* a set in memory */
    SDB_NODE_LIST,   /* ascending ids that an index gave */
    SDB_NODE_FIELD,  /* a number in a component's rows; only after that component's bitmap */
    SDB_NODE_NAME,
    SDB_NODE_PATH,   /* becomes SDB_NODE_IDS, unless climbing from each candidate is cheaper */
    SDB_NODE_REGION, /* becomes SDB_NODE_IDS or SDB_NODE_TEST */
    SDB_NODE_TEST,   /* an expression, for each candidate */
    SDB_NODE_ALL,    /* of its children; the first is the source if the node has one */
    SDB_NODE_FOLD    /* its children, joined left to right */
} sdb_node_kind;

typedef enum sdb_cost {
    SDB_COST_BITMAP,
    SDB_COST_FIELD,
    SDB_COST_NAME,
    SDB_COST_CLIMB,
    SDB_COST_TEST,
    SDB_COST_COUNT
} sdb_cost;

typedef struct sdb_path {
    const sdb_selector *selector;
    struct sdb_plan_node *origin; /* the plan of a selector in parentheses */
    sdb_idset *reached; /* after `walked` steps; NULL before the start. It may hold a forest. */
    size_t walked;
    uint64_t among;                /* a stored set outside which no match matters, or 0 */
    struct sdb_climb_memo *climbs; /* one for each step left */
} sdb_path;

typedef struct sdb_plan_node {
    sdb_node_kind kind;
    bool negated;
    bool wanted;   /* the truth that a test keeps */
    bool adaptive; /* a path or a region lies within, so the number of candidates matters */
    bool whole;    /* it stands for a selector, and so must have a source */
    bool in_scene; /* all its candidates are */
    sdb_set_operator join;
    struct sdb_plan_node *first, *last, *next;

    bool is_source; /* it can list its matches, and keeps no id that is not alive */
    sdb_cost cost;
    uint64_t chunks; /* at most this many hold a source's matches */

    const char *label, *name; /* for explain, as is `at` */
    sdb_extent at;

    uint64_t set;
    uint64_t gap_start, gap_end; /* chunks in which the set is known to be empty */
    const sdb_idset *ids;
    sdb_idset *own_ids; /* the same, if the plan owns them */
    const struct sdb_field_index *index;
    const scn_id *list;
    size_t list_count;
    const sdb_expr *expr;
    const sdb_step *step;
    const sdb_column_range *range;
    const sdb_region *region;
    sdb_path *path;
} sdb_plan_node;

typedef struct sdb_plan_options {
    scn_id current;
    const sdb_idset *candidates;     /* NULL for all */
    const sdb_type *const *required; /* components; a NULL one matches nothing */
    size_t required_count;
    bool forests; /* they may be among the matches */
} sdb_plan_options;

typedef struct sdb_plan {
    sdb_exec *exec;
    sdb_plan_options options;
    bool relative;
    sdb_arena arena;
    struct sdb_owned_set *sets;
    sdb_plan_node *root; /* a source; valid while the run has not failed */
    sdb_plan_node spare; /* stands in for a node that could not be allocated */
} sdb_plan;

/* End it with sdb_plan_free, also when this fails. It must stay where it is. */
bool sdb_plan_make(sdb_plan *plan, sdb_exec *exec, const sdb_selector *selector,
                   const sdb_plan_options *options);
void sdb_plan_free(sdb_plan *plan);

/* An empty set that ends with the plan; NULL on failure. */
sdb_idset *sdb_plan_new_set(sdb_plan *plan);
sdb_plan_node *sdb_plan_stored(sdb_plan *plan, uint64_t set, const char *label, const char *name);

/* An optimised source of those that pass the step's name and filter, among a set or, if that is
 * NULL, in a forest. */
sdb_plan_node *sdb_plan_step(sdb_plan *plan, const sdb_step *step, const sdb_idset *among,
                             scn_id forest);

/* `candidates` is at most how many ids the node will be asked about. */
void sdb_optimise(sdb_plan *plan, sdb_plan_node *node, uint64_t candidates);

/* Gives an SDB_NODE_ALL a first child that lists what an index has for one of its tests, and takes
 * out the children that this makes needless. False if no index gives `most` ids or fewer. */
bool sdb_use_index(sdb_plan *plan, sdb_plan_node *all, uint64_t most);

/* Whether to ask the spatial index, in place of working out where each match is. */
bool sdb_spatial_index_pays(sdb_plan *plan);

/* At least as many as a source's matches. The cost follows its chunks. */
uint64_t sdb_node_size(sdb_plan *plan, const sdb_plan_node *source);

/* Appends lines of text. */
void sdb_explain(const sdb_plan *plan, sdb_buffer *out);

/* ---- Running ---- */

/* The source's first chunk with matches whose number is at least `number`. */
bool sdb_node_next(sdb_plan *plan, sdb_plan_node *source, uint64_t number, sdb_chunk *out);

/* Keeps the ids that match, and says whether any is left. Unless the node is a source, they must
 * be alive. */
bool sdb_node_filter(sdb_plan *plan, sdb_plan_node *node, sdb_chunk *chunk);

/* The same for one live entity. */
bool sdb_node_admits(sdb_plan *plan, sdb_plan_node *node, scn_id id);
void sdb_node_collect(sdb_plan *plan, sdb_plan_node *source, sdb_idset *out);

/* Plans a selector and adds its matches to `out`. */
void sdb_collect(sdb_exec *exec, const sdb_selector *selector, const sdb_plan_options *options,
                 sdb_idset *out);

/* The set's only id; SCN_NO_ID, with the run failed, if it has several or, unless it is
 * `optional`, none. */
scn_id sdb_only_match(sdb_exec *exec, const sdb_idset *matches, sdb_extent at, bool optional);

/* The one entity or forest that a selector leads to from the current entity. */
scn_id sdb_find_place(sdb_exec *exec, const sdb_selector *selector);

/* The keys of the type's values for which a comparison with a constant holds. False if they make no
 * range: text does not, nor does the order of an enum's names. */
bool sdb_range_of(const sdb_datatype *type, int operation, scn_value constant, bool is_literal,
                  sdb_number_range *out);

/* False unless the condition compares a field's number with a constant, or is such a number. */
bool sdb_range_make(sdb_exec *exec, const sdb_expr *condition, bool wanted, sdb_column_range *out);
void sdb_range_filter(sdb_exec *exec, const sdb_column_range *test, sdb_chunk *chunk);

/* Walks the path's steps from the top until the next would touch more than `budget` entities. True
 * if it walked them all. It may be called again with more. The last step's filter is left to the
 * caller, and so is its name unless sdb_step_finds_name. */
bool sdb_path_walk(sdb_plan *plan, sdb_path *path, uint64_t budget);

/* Whether the steps that were not walked lead to a live entity. */
bool sdb_path_leads_to(sdb_plan *plan, sdb_path *path, scn_id id);

/* A migration is about all that a file holds, so there a bare filter covers the shelf too. */
static inline bool sdb_starts_in_both_forests(const sdb_exec *exec, const sdb_selector *selector) {
    return selector->origin == SDB_ORIGIN_BOTH_FORESTS ||
           (selector->unrooted && exec->txn->migration);
}

/* Whether the step goes by the index of names. */
bool sdb_step_is_indexed(sdb_exec *exec, const sdb_step *step);

static inline bool sdb_step_finds_name(sdb_exec *exec, const sdb_step *step) {
    return !sdb_word_is_given(&step->name) || step->pinned || sdb_step_is_indexed(exec, step);
}

/* Whether a live entity fits the step's name and pin; for the second, its filter too. */
bool sdb_step_names(sdb_exec *exec, const sdb_step *step, scn_id id);
bool sdb_step_admits(sdb_exec *exec, const sdb_step *step, scn_id id);

#endif
