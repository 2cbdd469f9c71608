/* Editing with statements, and reading the results as text, which lasts until the next such call.
 */
#ifndef TEST_EDITS_H
#define TEST_EDITS_H

#include "scenedb.h"
#include "tests/support/scene.h"

/* A file with this scene, whose ids count up from 1, at revision 1:
 *
 *     /Level
 *         Hall
 *             Goblin  #enemy  Health { hp: 8 }  Bag
 *             Troll   #enemy  Health            key "troll"
 *         Vault       owns a group with the Chest
 *             Chest   Target: Goblin */
scn_db *open_level(void);

/* An equal database in memory. */
scn_db *copy_of(scn_db *db);

void run(scn_txn *txn, const char *script);

/* Commits the script, with itself as the label. `origin` may be NULL. */
uint64_t edit_as(scn_db *db, const char *origin, const char *script);
static inline uint64_t edit(scn_db *db, const char *script) { return edit_as(db, NULL, script); }

/* What the script would do. It is not committed. */
scn_changeset *record(scn_db *db, const char *script);

/* Values are joined by '|', and rows by ' '. Strings are not quoted. */
const char *rows_of(scn_db *db, const char *query);
#define assert_rows(db, query, expected) assert_string_equal(rows_of((db), (query)), (expected))
#define assert_children(db, path, expected)                                                        \
    assert_rows((db), "find " path "/* select name()", (expected))

/* A line for each change. */
const char *listed(const scn_changeset *changeset);

/* Frees `expected`, which came from scene_contents. */
void assert_contents(scn_db *db, char *expected);

/* Options that settle each conflict so, and add a line "KIND: MESSAGE" to conflicts_met(). */
scn_apply_options noting_conflicts(scn_resolution resolution);
const char *conflicts_met(void);

#endif
