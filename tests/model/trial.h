/* One seeded run of the random test: a database, and the oracle that it must agree with. */
#ifndef TRIAL_H
#define TRIAL_H

#include "tests/model/oracle.h"

/* What a run is like. */
typedef struct climate {
    size_t steps;
    size_t population;  /* past this many entities, destroying outweighs creating */
    size_t bulk;        /* a call on many entities takes up to this many */
    size_t long_text;   /* an occasional name or value is up to this many bytes */
    size_t id_gap;      /* an occasional rolled-back creation uses up to this many ids */
    size_t compare_gap; /* steps between comparisons of the whole state, on average */
    size_t spills;      /* times that the write buffer is made to overflow */
    bool is_chronicled; /* see chronicle.h */
} climate;

typedef struct trial {
    climate climate;
    uint64_t random;
    scn_txn *txn;
    scene scene;
    scn_id highest_id; /* seen since the file was opened, rolled back or not */
    scn_tag_key highest_tag_key;
} trial;

typedef struct action {
    const char *name;
    void (*run)(trial *t);
    unsigned weight;
} action;

#define ACTION(function, weight)                                                                   \
    { #function, function, weight }

/* Each list ends with a zeroed action. */
extern const action entity_actions[], tag_actions[], component_actions[];

/* Makes a parent of `bulk` children, which are also its group. */
void start_family(trial *t);

/* ---- Choices ---- */

size_t below(trial *t, size_t bound);
bool one_in(trial *t, size_t n);

/* By weight, from the three lists and `more`, which may be NULL. */
const action *pick_action(trial *t, const action *more);

/* Now and then these give an id that is not alive, and add that refusal. */
scn_id pick_entity(trial *t, refusals *expected);
scn_id pick_parent(trial *t, refusals *expected);

/* Distinct ones: a few from anywhere, or many neighbours. */
id_list pick_entities(trial *t, refusals *expected);
const char *pick_tag(trial *t);

/* UTF-8 of at most `limit` bytes. */
const char *pick_text(trial *t, size_t limit);
size_t population(const scene *s);

/* ---- Checks ---- */

/* Fails the test unless the status is as expected. True if it is SCN_OK. */
#define succeeds(t, call, expected) check_outcome((t), (call), (expected), __FILE__, __LINE__)
bool check_outcome(trial *t, scn_status status, refusals expected, const char *file, int line);

#define assert_ids(actual, expected) check_ids((actual), (expected), __FILE__, __LINE__)
void check_ids(id_list actual, id_list expected, const char *file, int line);

#define assert_value(actual, expected) check_value((actual), (expected), __FILE__, __LINE__)
void check_value(scn_value actual, scn_value expected, const char *file, int line);

void assert_same_place(scn_mat4 actual, scn_mat4 expected);

/* A call that lists ids: scn_group_members or scn_group_owners. */
typedef scn_status lister(scn_txn *txn, scn_id id, scn_id *out, size_t capacity, size_t *count);
id_list read_list(scn_txn *txn, lister *list, scn_id id);
id_list read_children(scn_txn *txn, scn_id parent);

/* A copy that lasts. */
scn_value value_copy(scn_value value);

/* Where the rules leave the result to the library, these check it and tell the oracle. */
void adopt_transforms(trial *t, scn_id id);
void adopt_tag_key(trial *t, scn_tag_key key, scn_tag_key above);

void compare_scene(scn_txn *txn, const scene *s);

/* Checks that the log names all that differs between two snapshots, at most one revision apart. */
void compare_log(scn_txn *old_txn, scn_txn *txn, const scene *before, const scene *after);

#endif
