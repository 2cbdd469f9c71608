#include "tests/faults/histories.h"

#include "scenedb.h"
#include "storage/support/error.h"

static scn_status finish(trial *run, scn_txn *txn, scn_status status) {
    if (status == SCN_OK) return scn_txn_commit(txn, NULL, &run->error);
    run->error = *scn_txn_error(txn);
    scn_txn_abort(txn);
    return status;
}

static scn_status edit(trial *run, unsigned number) {
    static const char *const scripts[] = {
        "struct Item { id: string }; component Bag { items: Item[] }; create /Hero #new Bag { "
        "items: [{ id: 'axe' }] }",
        "destroy tree /Room1 with groups unlink; set #enemy Creature.hp = 1; move /Hero to /Room2 "
        "at 3\n"
        "alter Item add count: i32 = 1; meta turn = 9"};
    scn_history_options limits = {sizeof limits, .max_commits = 2};
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_write(run->db, NULL, &txn, &run->error));
    scn_status status = scn_history_start(txn, &limits);
    return finish(run, txn,
                  status == SCN_OK ? scn_txn_execute(txn, scripts[number - 1], NULL) : status);
}

/* The last step undoes the others from what the file has kept, and pushes the first out of it. */
scn_status step_history(trial *run, unsigned number) {
    scn_undo_stack *stack;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_undo_stack_open(run->db,
                                &(scn_undo_options){sizeof(scn_undo_options), .resume = true},
                                &stack, &run->error));
    scn_status status = number < 3 ? edit(run, number)
                                   : scn_undo_stack_undo(stack, 2, NULL, NULL, NULL, &run->error);
    scn_undo_stack_close(stack);
    return status;
}

/* With an empty base all of theirs is new, and its rooms are ours by their keys. */
scn_status step_merge(trial *run, unsigned number) {
    scn_apply_options options = {sizeof options, SCN_RESOLUTION_REPLACE};
    scn_txn *txn;
    (void)number;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_txn_begin_write(run->db, NULL, &txn, &run->error));
    return finish(
        run, txn,
        scn_txn_merge(txn, &(scn_source){sizeof(scn_source), aged_game()}, NULL, &options));
}
