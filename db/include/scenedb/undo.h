/* Undo and redo. See docs/history.md. The rules in base.h apply throughout. */
#ifndef SCENEDB_UNDO_H
#define SCENEDB_UNDO_H

#include "scenedb/changeset.h"

SCN_BEGIN_DECLS

/** While it is open, each commit through its database handle becomes a step, whether it comes from
 *  a transaction, a session or a committer. Other handles and processes go on writing, and
 *  are never undone. Many threads may use it at once; its calls wait while a commit is being
 *  recorded. */
typedef struct scn_undo_stack scn_undo_stack;

typedef struct scn_undo_options {
    size_t struct_size;
    const char *origin; /* only commits with this origin, which undoing has too; default: all */
    /* The oldest steps go when all take more; default 64 MiB. A commit that is larger by itself
     * empties the stack, with a warning. */
    uint64_t max_bytes;
    /* Go on from this origin's steps in the stored history, if the file keeps one. Without an
     * origin, those are the commits that had none. */
    bool resume;
} scn_undo_options;

/** End with scn_undo_stack_close. SCN_EXISTS if another stack would record the same commits. */
SCN_API scn_status scn_undo_stack_open(scn_db *db, const scn_undo_options *options,
                                       scn_undo_stack **out_stack, scn_error *error);
SCN_API void scn_undo_stack_close(scn_undo_stack *stack);

/** The commits between these two become one step, as those of a drag should. Pairs may nest, and
 *  the outermost counts. Without a `label`, which may be NULL, a step has that of its first commit.
 */
SCN_API scn_status scn_undo_stack_begin_step(scn_undo_stack *stack, const char *label,
                                             scn_error *error);
SCN_API scn_status scn_undo_stack_end_step(scn_undo_stack *stack, scn_error *error);

/** Take back the last `count` steps, or do undone ones again, in one new commit or not at all. Any
 *  other commit of the stack's forgets the undone steps. `progress` and `out_revision` may be NULL.
 *  Fail as a write transaction does, with SCN_NOT_FOUND if there are fewer steps, or with
 *  SCN_CONFLICT, whose message says who has changed what since. */
SCN_API scn_status scn_undo_stack_undo(scn_undo_stack *stack, size_t count,
                                       const scn_apply_options *options,
                                       const scn_progress *progress, uint64_t *out_revision,
                                       scn_error *error);
SCN_API scn_status scn_undo_stack_redo(scn_undo_stack *stack, size_t count,
                                       const scn_apply_options *options,
                                       const scn_progress *progress, uint64_t *out_revision,
                                       scn_error *error);

typedef struct scn_undo_step {
    uint64_t revision; /* of its first commit */
    uint64_t bytes;
    char label[256];
} scn_undo_step;

/** Lists the steps that can be undone, or with `undone` redone, starting with the next. */
SCN_API scn_status scn_undo_stack_list(scn_undo_stack *stack, bool undone, scn_undo_step *out_steps,
                                       size_t capacity, size_t *out_count, scn_error *error);

/** Forgets every step, as after loading another level. */
SCN_API scn_status scn_undo_stack_clear(scn_undo_stack *stack, scn_error *error);

SCN_END_DECLS
#endif
