/* Databases for tests. Each helper fails the test unless its calls succeed. */
#ifndef TEST_SCENE_H
#define TEST_SCENE_H

#include "tests/support/test.h"

#include "scenedb/entity.h"

/* Fails with the transaction's message. */
#define assert_txn_ok(txn, call) check_txn_ok((txn), (call), __FILE__, __LINE__)
void check_txn_ok(scn_txn *txn, scn_status status, const char *file, int line);

/* The build runs some programs a second time with SCENEDB_IN_MEMORY=1. */
bool scenes_are_in_memory(void);

/* Skips, in that second run, a test that is about a file or another process. */
void scene_require_file(void);

/* A new database, at a fresh scratch path or in memory, and an existing one. */
scn_db *scene_create(void);
scn_db *scene_open(const char *path);

/* Closes the database and opens its file again. One in memory goes through a save. */
scn_db *scene_reopen(scn_db *db);

scn_txn *scene_read(scn_db *db);
scn_txn *scene_write(scn_db *db);

/* Checks every invariant first. Returns the revision. */
uint64_t scene_commit(scn_txn *txn);

scn_id scene_entity(scn_txn *txn, scn_id parent, const char *name);

/* What changesets keep equal: the dump, less its version, the indexes, and the last id and tag key,
 * which never go back. "" in a build without formats. The caller frees it. */
char *scene_contents(scn_db *db);

#endif
