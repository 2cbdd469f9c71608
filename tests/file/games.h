/* Small scenes for the tests that go through the public calls. */
#ifndef GAMES_H
#define GAMES_H

#include "scenedb/save.h"
#include "tests/support/child.h"
#include "tests/support/folder.h"
#include "tests/support/scene.h"

/* Of the last of these calls that failed. */
extern scn_error refusal;

/* A closed file that has had `commits` commits of one entity each. */
const char *game_file(unsigned commits);

/* Relaxed, and with `timeout_ms`. */
scn_db *game_open(const char *path, int32_t timeout_ms);

/* Each in a transaction of its own. */
scn_status game_add(scn_db *db, size_t entities);
scn_status game_count(scn_db *db, uint64_t *out_entities);
uint64_t game_entities(scn_db *db);

/* Adds /Ballast, with a child for each mebibyte. */
scn_status game_add_ballast(scn_txn *txn, unsigned mebibytes);

/* As cp does it: into the file that is there. Skips the test where that cannot happen. */
void copy_over(const char *from, const char *to);
void assert_same_bytes(const char *path, const char *other);

/* Valid until the program ends. */
const char *beside(const char *path, const char *suffix);

#endif
