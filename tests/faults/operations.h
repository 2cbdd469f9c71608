/* The work that faults interrupt, and the oracle for what may be found afterwards.
 *
 * An operation is a few steps, each of which takes one file from a known state to the next. A run
 * with no faults records a fingerprint of all the file's contents after each step. */
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include "scenedb/save.h"
#include "tests/support/test.h"

enum { MOST_STEPS = 3, PATH_SIZE = 1024 };

/* One run of an operation, in a folder of its own. */
typedef struct trial {
    const struct operation *operation;
    const char *folder;
    char path[PATH_SIZE]; /* of the file that the operation changes */
    bool relaxed, unsynced;
    uint64_t max_file_size;
    scn_db *db; /* opened by the first step that needs it */
    scn_error error;
} trial;

typedef struct operation {
    const char *name;
    scn_status (*step)(trial *run, unsigned number); /* from 1 */
    unsigned steps;
    bool renames; /* the file is replaced rather than committed to */
    bool also_commits;
    bool reads_only;
    bool left_out; /* of this build */
    uint64_t fingerprints[MOST_STEPS + 1];
} operation;

/* Starts from NULL and ends with it. SCENEDB_OPERATIONS may list the names to keep to. */
const operation *next_operation(const operation *after);
const operation *operation_named(const char *name);

/* Empties the folder, and puts the starting files there. */
trial trial_begin(const operation *what, const char *folder);
scn_status trial_open(trial *run);
void trial_end(trial *run);

/* The game's own file, after a few commits that left it with free pages and a log. */
const char *aged_game(void);

/* Of the revision and all that the scene holds. 0 if there is no file. With the status of opening
 * and checking, if that fails. */
scn_status fingerprint(const char *path, uint64_t *out_fingerprint, scn_error *error);

enum { NOT_WHOLE = -1 };

/* How many steps the file at `path` has had, or NOT_WHOLE with the reason in `error`. */
int steps_done(const operation *what, const char *path, scn_error *error);

/* SCENEDB_FAULTS=1 asks for the full counts. */
uint64_t trial_count(uint64_t quick, uint64_t full);

#endif
