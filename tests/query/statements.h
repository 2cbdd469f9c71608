/* One session on a fresh database for each test, and assertions on what statements give. */
#ifndef TEST_STATEMENTS_H
#define TEST_STATEMENTS_H

#include "tests/support/scene.h"

#include "scenedb/query.h"

extern scn_db *db;
extern scn_session *session;

int open_empty(void **state);

/* The same with this scene, in which ids count up from 1 in the order shown:
 *
 *     /Level
 *         Room1  (0, 0, 10)
 *             Goblin  #enemy.melee        hp 30  (1, 0, 0)
 *             Chest   Locked
 *                 Key  #loot
 *         Room2
 *             Ogre    #enemy.boss         hp 200, Target: Player
 *             Bones   #enemy #dead        hp 0
 *             Chest
 *     /Player  hp 80  (0, 0, 0)
 *     ~/Goblin  #enemy.melee  hp 5 */
int open_level(void **state);
int close_session(void **state);

#define empty_test(name) cmocka_unit_test_setup_teardown(name, open_empty, close_session)
#define level_test(name) cmocka_unit_test_setup_teardown(name, open_level, close_session)

/* Closes the rows and gives their cells joined by '|' and the rows by ' ', with strings unquoted.
 * The text lasts until the next call. */
const char *text_of_rows(scn_rows *rows);

/* The same for the last statement of a script, which must succeed. */
const char *run(const char *script);
uint64_t changed_by(const char *statement);

/* The names of a selector's matches, in tree order. */
const char *names_of(const char *selector);

/* The value of an expression that needs no entity, as a literal. */
const char *value_of(const char *expression);

/* "STATUS <the text under the caret> message", for a script that must fail. */
const char *failure_of(const char *script);

#define assert_rows(script, expected) assert_string_equal(run(script), expected)
#define assert_names(selector, expected) assert_string_equal(names_of(selector), expected)
#define assert_value(expression, expected) assert_string_equal(value_of(expression), expected)
#define assert_changed(statement, count) assert_int_equal(changed_by(statement), count)
#define assert_failure(script, expected) assert_string_equal(failure_of(script), expected)

scn_query *prepare(const char *text);

/* `count` entities named `name` under a new root, side by side or each under the one before. */
void create_many(const char *root, const char *name, size_t count, bool chain);

#endif
