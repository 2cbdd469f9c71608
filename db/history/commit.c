/* A commit, and the changeset that the stored history or an undo stack may want of it. */
#include "db/changesets/record.h"
#include "db/history/stack.h"
#include "storage/platform/platform.h"

#include <inttypes.h>

/* NULL if it is too large. Any other failure poisons the transaction. */
static scn_changeset *record(scn_txn *txn, size_t room) {
    scn_changeset *changeset = NULL;
    txn->progress = (scn_progress){0}; /* a commit does not report */
    scn_status status = sdb_changeset_record(txn, room, &changeset);
    if (status != SCN_OK && status != SCN_LIMIT && !sdb_store_failed(&txn->store))
        txn->store.failure = txn->error;
    return changeset;
}

/* Stores the logged revision if the file keeps a history. Gives its changeset if `room` asks for
 * one. */
static scn_changeset *archive_and_record(scn_txn *txn, sdb_purpose purpose, size_t room) {
    sdb_archive archive;
    if (!sdb_archive_get(txn, &archive)) return room ? record(txn, room) : NULL;
    scn_changeset *changeset =
        record(txn, room > sdb_archive_room(&archive) ? room : sdb_archive_room(&archive));
    sdb_archive_append(txn, archive, purpose, changeset);
    if (changeset && changeset->size <= room) return changeset;
    scn_changeset_destroy(changeset);
    return NULL;
}

scn_status sdb_commit_for(scn_txn *txn, sdb_purpose purpose, uint64_t *out_revision,
                          scn_error *error) {
    bool has_changed = sdb_txn_log_changes(txn);
    if (has_changed) archive_and_record(txn, purpose, 0);
    return sdb_txn_commit_logged(txn, has_changed, out_revision, error);
}

static scn_status commit_step(scn_txn *txn, scn_undo_stack *stack, uint64_t *out_revision,
                              scn_error *error) {
    sdb_step_list *done = &stack->steps.lists[SDB_DONE];
    if (*stack->label && !*txn->label) memcpy(txn->label, stack->label, sizeof txn->label);
    if (!sdb_txn_log_changes(txn)) return sdb_txn_commit_logged(txn, false, out_revision, error);

    uint64_t revision = txn->store.head.revision;
    char label[sizeof txn->label];
    memcpy(label, *stack->label ? stack->label : txn->label, sizeof label);
    uint8_t step[SDB_LONGEST_VARINT];
    bool joins = sdb_step_count(done) && sdb_step_at(done, 0)->info.revision == stack->open_step;
    sdb_purpose purpose = {joins ? SDB_ROLE_MORE_OF_STEP : SDB_ROLE_STEP,
                           {step, joins ? sdb_varint_write(step, stack->open_step) : 0}};
    scn_changeset *changeset = archive_and_record(txn, purpose, stack->steps.max_bytes),
                  *own = changeset;
    bool is_nothing = own && scn_changeset_is_empty(own);
    if (own && joins) {
        const scn_changeset *both[] = {sdb_step_at(done, 0)->changeset, own};
        sdb_txn_check_memory(txn, scn_changeset_combine(both, 2, &changeset, NULL) != SCN_OK);
        scn_changeset_destroy(own);
    }
    sdb_txn_check_memory(txn, !sdb_step_list_reserve(done, 1));

    scn_status status = sdb_txn_commit_logged(txn, true, out_revision, error);
    if (status != SCN_OK || is_nothing) {
        scn_changeset_destroy(changeset);
        return status;
    }
    sdb_idset_add(&stack->revisions, revision);
    if (stack->depth && !joins) stack->open_step = revision;
    if (changeset) sdb_steps_add(&stack->steps, revision, label, changeset, joins);
    if (changeset && sdb_step_count(done)) return SCN_OK;
    sdb_steps_clear(&stack->steps);
    sdb_db_warn(stack->db,
                "revision %" PRIu64 " is too large to undo, so no earlier one can be undone either",
                revision);
    return SCN_OK;
}

scn_status scn_txn_commit(scn_txn *txn, uint64_t *out_revision, scn_error *error) {
    SDB_TRY(sdb_txn_enter_commit(txn, error));
    sdb_undo_stacks *stacks = txn->store.writable ? (sdb_undo_stacks *)txn->db->undo_stacks : NULL;
    scn_undo_stack *stack = NULL;
    if (stacks) {
        sdb_monitor_enter(stacks->monitor);
        for (stack = stacks->first;
             stack && stack->origin && strcmp(stack->origin, txn->origin) != 0;)
            stack = stack->next;
        if (!stack) sdb_monitor_leave(stacks->monitor);
    }
    if (!stack) return sdb_commit_for(txn, (sdb_purpose){SDB_ROLE_STEP}, out_revision, error);
    scn_status status = commit_step(txn, stack, out_revision, error);
    sdb_monitor_leave(stacks->monitor);
    return status;
}
