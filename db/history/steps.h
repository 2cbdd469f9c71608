/* An undo stack's steps, and how each commit moves them. A live commit and one that is read back
 * from the stored history take the same path. */
#ifndef SDB_STEPS_H
#define SDB_STEPS_H

#include "db/history/archive.h"
#include "scenedb/undo.h"

typedef struct sdb_step {
    scn_undo_step info;
    scn_changeset *changeset;
} sdb_step;

/* The last is the next to be undone or redone. */
typedef struct sdb_step_list {
    SDB_ARRAY(sdb_step) steps;
    size_t forgotten; /* at the start, which has not been moved up yet */
} sdb_step_list;

enum { SDB_DONE, SDB_UNDONE };

typedef struct sdb_steps {
    sdb_step_list lists[2];
    uint64_t bytes, max_bytes;
    bool has_forgotten; /* so nothing earlier may be put before its steps */
} sdb_steps;

static inline size_t sdb_step_count(const sdb_step_list *list) {
    return list->steps.count - list->forgotten;
}

/* Counting from the next, at 0. */
static inline sdb_step *sdb_step_at(const sdb_step_list *list, size_t nth) {
    return &list->steps.items[list->steps.count - 1 - nth];
}

/* Makes room, so that nothing can fail after a commit. False when out of memory. */
bool sdb_step_list_reserve(sdb_step_list *list, size_t more);

/* Takes over the changeset, and forgets the undone steps. With `replaces_last`, the last step keeps
 * only its revision and its label. */
void sdb_steps_add(sdb_steps *steps, uint64_t revision, const char *label, scn_changeset *changeset,
                   bool replaces_last);

/* Moves the `nth` step of one list to the end of the other. */
void sdb_steps_move(sdb_steps *steps, int from, size_t nth);
void sdb_steps_clear(sdb_steps *steps);

/* Puts before the steps those that `origin` had made by a revision. */
scn_status sdb_steps_resume(sdb_steps *steps, scn_txn *txn, const char *origin, uint64_t revision);

#endif
