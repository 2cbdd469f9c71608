/* A fresh database with an open write transaction for each test, and short ways to look at it.
 * Texts last until the next call that gives one. */
#ifndef STAGE_H
#define STAGE_H

#include "scenedb.h"
#include "tests/support/test.h"

extern const char *db_path;
extern scn_db *db;
extern scn_txn *txn; /* a test that ends it sets it to NULL */

/* Striking the stage also checks every invariant. */
int set_stage(void **state);
int strike_stage(void **state);
#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_stage, strike_stage)

/* Defines a test that has no use for cmocka's state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

void begin(void);
uint64_t commit(void);

/* Commits if need be, closes, opens and begins. */
void reopen(void);

#define assert_refused(call, status, part)                                                         \
    (assert_status(call, status), assert_contains(scn_txn_error(txn)->message, part))

/* A list and its count, as two arguments. */
#define LIST(type, ...) (type[]){__VA_ARGS__}, COUNT_OF(((type[]){__VA_ARGS__}))
#define IDS(...) LIST(scn_id, __VA_ARGS__)
#define NAMES(...) LIST(const char *, __VA_ARGS__)

#define INT(number) ((scn_value){SCN_KIND_INT, .integer = (number)})
#define REAL(number) ((scn_value){SCN_KIND_FLOAT, .real = (number)})
#define TEXT(literal) ((scn_value){SCN_KIND_STRING, .data = (literal), .size = sizeof(literal) - 1})
#define ENTITY(id) ((scn_value){SCN_KIND_ENTITY, .integer = (int64_t)(id)})

scn_id make(scn_id parent, const char *name);

/* `count` unnamed entities: children of `parent`, or a chain that hangs from it. */
scn_id make_many(scn_id parent, size_t count, bool chain);

/* Makes the trees of an outline such as "A(B C(D)) E", whose names are single letters. */
void plant(scn_id parent, const char *trees);

/* The entity that was last planted under that letter. */
scn_id the(char letter);
const char *outline(scn_id parent);

scn_id find(const char *path);
scn_id child(scn_id parent, size_t index);
bool is_alive(scn_id id);
uint64_t entity_count(void);
void attach_at(scn_id parent, scn_id id, size_t position);

/* The names, with spaces between. */
const char *names_of(const scn_id *ids, size_t count);
const char *group_of(scn_id owner);

/* A keyed instance has a '*' after it. */
const char *tags_of(scn_id id);

const char *literal(scn_value value);
const char *field_of(scn_id id, const char *component, const char *field);
scn_status put(scn_id id, const char *component, const char *field, scn_value value);

/* A component with one field. */
void define(const char *component, const char *field, scn_type type, uint32_t count);

/* It lasts until the stage is struck. */
const scn_layout *layout_of(scn_layout_desc desc);
#define LAYOUT(component, type, initial, ...)                                                      \
    layout_of(                                                                                     \
        (scn_layout_desc){0, (component), sizeof(type), LIST(scn_field, __VA_ARGS__), (initial)})

/* `count` times the letter; it lasts until the stage is struck. */
char *repeated(char letter, size_t count);

#endif
