/* undo and redo, on the commits of this run, or of any while the file keeps a history. */
#include "shell/commands/commands.h"

#include <inttypes.h>

enum { MOST_NAMED = 20 };

static scn_resolution chosen_policy(const argument *conflicts) {
    if (!conflicts->given) return SCN_RESOLUTION_REFUSE;
    return strcmp(conflicts->word.data, "keep") == 0 ? SCN_RESOLUTION_KEEP : SCN_RESOLUTION_REPLACE;
}

/* A transaction has no label, so the log tells what it did. */
static void name_step(call *c, const char *verb, const scn_undo_step *step) {
    text what = {0};
    scn_commit commit;
    text_add(&what, step->label);
    if (!what.size && scn_log_read(c->txn, step->revision, &commit) == SCN_OK)
        text_add_changes(&what, &commit);
    say("%s revision %" PRIu64 "%s%s", verb, step->revision, what.size ? ": " : "",
        text_string(&what));
    text_free(&what);
}

static bool name_steps(call *c, const char *verb, const scn_undo_step *steps, size_t count) {
    if (!call_begin(c, NEEDS_SNAPSHOT)) return false;
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) name_step(c, verb, &steps[i]);
    if (count > MOST_NAMED) say("and %zu more", count - MOST_NAMED);
    return true;
}

static bool refuse_empty(call *c, const char *verb) {
    scn_history_info history = {.struct_size = sizeof history};
    if (!call_begin(c, NEEDS_SNAPSHOT) || !ok(c, scn_history_get_info(c->txn, &history)))
        return false;
    return fail(c, "there is nothing to %s%s", verb,
                history.is_on ? "" : " in this run; with `history on`, later runs can too");
}

static bool travel(call *c, bool forward) {
    const char *verb = forward ? "redo" : "undo";
    const argument *wanted = &c->arguments[0];
    scn_undo_stack *stack = c->shell->undo;
    scn_undo_step steps[MOST_NAMED];
    size_t count = 0;
    if (open_transaction(c->shell))
        return fail(c, "%s works on commits, and a transaction is open; commit or rollback first",
                    verb);
    if (scn_undo_stack_list(stack, forward, steps, MOST_NAMED, &count, &c->error) != SCN_OK)
        return false;
    if (!count) return refuse_empty(c, verb);
    if (!wanted->given || wanted->number != UINT64_MAX) count = wanted->given ? wanted->number : 1;
    scn_apply_options options = {.struct_size = sizeof options,
                                 .policy = chosen_policy(&c->arguments[1])};
    scn_status status = (forward ? scn_undo_stack_redo : scn_undo_stack_undo)(
        stack, count, &options, &shell_progress, NULL, &c->error);
    if (status == SCN_CONFLICT)
        text_printf(&c->hint,
                    "`%s conflicts keep` leaves the newer change alone, and `%s conflicts replace` "
                    "overrides it",
                    verb, verb);
    return status == SCN_OK && name_steps(c, forward ? "redid" : "undid", steps, count);
}

bool command_undo(call *c) { return travel(c, false); }
bool command_redo(call *c) { return travel(c, true); }
