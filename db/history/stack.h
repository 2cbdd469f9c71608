/* A database handle's undo stacks. One monitor guards them all. Whoever needs both takes the writer
 * lock first, and a commit holds the monitor until its step is in place. */
#ifndef SDB_STACK_H
#define SDB_STACK_H

#include "db/history/steps.h"
#include "storage/support/idset.h"

typedef struct sdb_undo_stacks {
    sdb_extension extension;
    struct sdb_monitor *monitor;
    scn_undo_stack *first;
} sdb_undo_stacks;

struct scn_undo_stack {
    scn_db *db;
    sdb_undo_stacks *all;
    scn_undo_stack *next;
    const char *origin; /* NULL for any */
    sdb_steps steps;
    sdb_idset revisions; /* of its own commits */
    uint64_t resumes_at; /* the revision up to which stored steps are still to be read, or 0 */
    size_t depth;        /* of calls that began a step */
    uint64_t open_step;  /* the revision of the step that further commits join, or 0 */
    char label[SDB_MAX_LOG_TEXT + 1], own_origin[SDB_MAX_LOG_TEXT + 1];
};

/* Commits an undo or a redo, which no stack records. */
scn_status sdb_commit_for(scn_txn *txn, sdb_purpose purpose, uint64_t *out_revision,
                          scn_error *error);

#endif
