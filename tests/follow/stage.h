/* What the tests of followers share: a fresh database, and short ways to change it. */
#ifndef STAGE_H
#define STAGE_H

#include "tests/support/child.h"
#include "tests/support/scene.h"

#include "scenedb.h"

typedef struct health {
    int32_t hp, max;
} health;

typedef struct target {
    scn_id entity;
} target;

/* The running test's database, in which Health and Target are defined. */
extern struct stage {
    const char *path;
    scn_db *db;
    scn_layout *health, *target;
} stage;

int stage_open(void **state);
int stage_close(void **state);
#define stage_test(function) cmocka_unit_test_setup_teardown(function, stage_open, stage_close)

scn_db *open_again(void);
scn_txn *reading(void);
scn_txn *writing(const char *origin);
void execute(scn_txn *txn, const char *statements);
uint64_t finish(scn_txn *txn);

/* Each runs the statements as one commit, and gives its revision. */
uint64_t commit(const char *statements);
uint64_t commit_as(const char *origin, const char *statements);
void commit_elsewhere(const char *statements); /* in another process */

scn_id id_at(const char *path);

/* Makes one tree in which parents have `width` children, level by level; with 0, only roots. */
void create_many(scn_txn *txn, size_t count, size_t width);

/* Commits until the log no longer reaches back to the present revision. */
void overflow_log(void);

/* Runs `body` in a child process, on a database handle of its own. Unless CAN_FORK, the context
 * is text or NULL. */
peer spawn(void (*body)(void *context), void *context);

bool is_readable(int64_t descriptor, int timeout_ms);

/* Lists the matches of a selector by id. The caller frees them. */
scn_id *matches_of(scn_txn *txn, const char *selector, size_t *out_count);

/* Makes one random change of any kind. Names are a to d, tags #x, #x.y and #z. */
void change_at_random(scn_txn *txn, uint64_t *seed);
void change_and_commit(const char *origin, unsigned changes, uint64_t *seed);

#endif
