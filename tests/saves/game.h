/* A database whose roots are named in a string, one letter each. */
#ifndef GAME_H
#define GAME_H

#include "scenedb.h"
#include "tests/support/child.h"
#include "tests/support/folder.h"
#include "tests/support/scene.h"

scn_db *new_game(const char *roots);
scn_db *open_game(const char *path, const scn_db_options *options);

/* These give the last one's id. The second commits, with the metadata value "roots" too. */
scn_id add_roots(scn_txn *txn, const char *roots);
scn_id commit_roots(scn_db *db, const char *roots);

/* A closed database. */
const char *saved_game(const char *roots);

/* Static text. The first also checks the whole database. */
const char *roots_of(scn_db *db);
const char *roots_in(scn_txn *txn);
const char *roots_of_file(const char *path);

/* Flips a bit in each place where the file has that text. */
void damage_text(const char *path, const char *text);

/* Counts reports, checks that they only go forward, and cancels at the one asked for. */
typedef struct reports {
    uint64_t count, cancel_at, done;
} reports;

scn_progress progress_into(reports *seen);

#endif
