#include "db/history/stack.h"

#include "db/changesets/applier.h"
#include "db/core/text_checks.h"
#include "storage/platform/platform.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEFAULT_BYTES = 64 << 20 };

/* ---- Opening and closing ---- */

static void destroy_stacks(sdb_extension *extension) {
    sdb_undo_stacks *stacks = (sdb_undo_stacks *)extension;
    if (stacks->monitor) sdb_monitor_destroy(stacks->monitor);
    sdb_free(stacks);
}

/* NULL when out of memory. */
static sdb_undo_stacks *stacks_of(scn_db *db) {
    sdb_undo_stacks *made = db->undo_stacks ? NULL : sdb_malloc(sizeof *made);
    if (made) {
        *made = (sdb_undo_stacks){{destroy_stacks}, sdb_monitor_create()};
        if (!made->monitor || !atomic_compare_exchange_strong(
                                  &db->undo_stacks, &(sdb_extension *){NULL}, &made->extension))
            destroy_stacks(&made->extension);
    }
    return (sdb_undo_stacks *)db->undo_stacks;
}

static scn_status newest_revision(scn_db *db, uint64_t *out_revision, scn_error *error) {
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    *out_revision = scn_txn_revision(txn);
    return scn_txn_abort(txn);
}

static scn_status enlist(scn_undo_stack *stack, bool resumes, scn_error *error) {
    for (const scn_undo_stack *other = stack->all->first; other; other = other->next) {
        if (!other->origin || !stack->origin || !strcmp(other->origin, stack->origin))
            return sdb_fail(error, SCN_EXISTS,
                            "another undo stack records those commits; give each its own origin");
    }
    if (resumes) SDB_TRY(newest_revision(stack->db, &stack->resumes_at, error));
    stack->next = stack->all->first;
    stack->all->first = stack;
    return SCN_OK;
}

scn_status scn_undo_stack_open(scn_db *db, const scn_undo_options *options,
                               scn_undo_stack **out_stack, scn_error *error) {
    scn_undo_options chosen;
    if (!out_stack) return sdb_fail(error, SCN_MISUSE, "scn_undo_stack_open: out_stack is NULL");
    *out_stack = NULL;
    SDB_TRY(sdb_db_enter(db, error));
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    if (chosen.origin) SDB_TRY(sdb_check_text(error, "an origin", chosen.origin, SDB_MAX_LOG_TEXT));
    sdb_undo_stacks *all = stacks_of(db);
    scn_undo_stack *stack = all ? sdb_malloc(sizeof *stack) : NULL;
    if (!stack) return sdb_no_memory(error);
    *stack = (scn_undo_stack){
        db, all, .steps.max_bytes = chosen.max_bytes ? chosen.max_bytes : DEFAULT_BYTES};
    if (chosen.origin)
        stack->origin = memcpy(stack->own_origin, chosen.origin, strlen(chosen.origin) + 1);
    sdb_monitor_enter(all->monitor);
    scn_status status = enlist(stack, chosen.resume, error);
    sdb_monitor_leave(all->monitor);
    if (status != SCN_OK) {
        sdb_free(stack);
        return status;
    }
    sdb_db_retain(db);
    *out_stack = stack;
    return SCN_OK;
}

/* In a forked child, a thread that no longer exists may have been halfway through the steps. */
void scn_undo_stack_close(scn_undo_stack *stack) {
    if (!stack) return;
    if (sdb_db_enter(stack->db, NULL) == SCN_OK) {
        sdb_monitor_enter(stack->all->monitor);
        scn_undo_stack **link = &stack->all->first;
        while (*link != stack) link = &(*link)->next;
        *link = stack->next;
        sdb_monitor_leave(stack->all->monitor);
        sdb_steps_clear(&stack->steps);
        sdb_idset_free(&stack->revisions);
    }
    sdb_db_release(stack->db);
    sdb_free(stack);
}

/* ---- The steps ---- */

static scn_status check_handle(const scn_undo_stack *stack, scn_error *error) {
    if (!stack) return sdb_fail(error, SCN_MISUSE, "the undo stack is NULL");
    return sdb_db_enter(stack->db, error);
}

static scn_status enter(scn_undo_stack *stack, scn_error *error) {
    SDB_TRY(check_handle(stack, error));
    sdb_monitor_enter(stack->all->monitor);
    return SCN_OK;
}

static scn_status leave(scn_undo_stack *stack, scn_status status) {
    sdb_monitor_leave(stack->all->monitor);
    return status;
}

scn_status scn_undo_stack_begin_step(scn_undo_stack *stack, const char *label, scn_error *error) {
    if (!label) label = "";
    SDB_TRY(sdb_check_text(error, "a label", label, SDB_MAX_LOG_TEXT));
    SDB_TRY(enter(stack, error));
    if (!stack->depth++) memcpy(stack->label, label, strlen(label) + 1);
    return leave(stack, SCN_OK);
}

scn_status scn_undo_stack_end_step(scn_undo_stack *stack, scn_error *error) {
    SDB_TRY(enter(stack, error));
    if (!stack->depth) return leave(stack, sdb_fail(error, SCN_MISUSE, "no undo step was begun"));
    if (!--stack->depth) {
        stack->open_step = 0;
        stack->label[0] = '\0';
    }
    return leave(stack, SCN_OK);
}

scn_status scn_undo_stack_clear(scn_undo_stack *stack, scn_error *error) {
    SDB_TRY(enter(stack, error));
    sdb_steps_clear(&stack->steps);
    return leave(stack, SCN_OK);
}

/* The stored steps are read when they are first needed, which in most runs is never. */
static scn_status resume(scn_undo_stack *stack, scn_error *error) {
    scn_txn *txn;
    if (!stack->resumes_at) return SCN_OK;
    SDB_TRY(scn_txn_begin_read(stack->db, &txn, error));
    scn_status status = sdb_steps_resume(&stack->steps, txn, stack->own_origin, stack->resumes_at);
    if (status == SCN_OK) stack->resumes_at = 0;
    if (status != SCN_OK && error) *error = txn->error;
    scn_txn_abort(txn);
    return status;
}

scn_status scn_undo_stack_list(scn_undo_stack *stack, bool undone, scn_undo_step *out_steps,
                               size_t capacity, size_t *out_count, scn_error *error) {
    if (!out_count || (capacity && !out_steps))
        return sdb_fail(error, SCN_MISUSE, "the list or its count is NULL");
    SDB_TRY(enter(stack, error));
    scn_status status = resume(stack, error);
    const sdb_step_list *list = &stack->steps.lists[undone ? SDB_UNDONE : SDB_DONE];
    *out_count = sdb_step_count(list);
    for (size_t at = 0; at < *out_count && at < capacity; at++)
        out_steps[at] = sdb_step_at(list, at)->info;
    return leave(stack, status);
}

/* ---- Who is in the way ---- */

static bool may_cause(sdb_log_range range, const sdb_applier *applier) {
    static const unsigned kinds[] = {
        [SDB_ASPECT_NAMED_TYPE] = 1 << SCN_CHANGE_SCHEMA,
        [SDB_ASPECT_COMPONENT_TYPE] = 1 << SCN_CHANGE_SCHEMA,
        [SDB_ASPECT_USER_VERSION] = 1 << SCN_CHANGE_META,
        [SDB_ASPECT_META] = 1 << SCN_CHANGE_META,
        [SDB_ASPECT_PLACE] = 1 << SCN_CHANGE_CREATED | 1 << SCN_CHANGE_DESTROYED |
                             1 << SCN_CHANGE_MOVED | 1 << SCN_CHANGE_REORDERED,
        [SDB_ASPECT_NAME] = 1 << SCN_CHANGE_RENAMED,
        [SDB_ASPECT_KEY] = 1 << SCN_CHANGE_KEY,
        [SDB_ASPECT_DISABLED] = 1 << SCN_CHANGE_ENABLED,
        [SDB_ASPECT_STATIC] = 1 << SCN_CHANGE_STATIC,
        [SDB_ASPECT_TAG] = 1 << SCN_CHANGE_TAG,
        [SDB_ASPECT_COMPONENT] = 0,
        [SDB_ASPECT_GROUP] = 1 << SCN_CHANGE_GROUP,
    };
    bool is_listed = applier->cause.id - range.first < range.count;
    if (applier->cause.aspect != SDB_ASPECT_COMPONENT)
        return is_listed && sdb_topic_kind(range.topic) <= SCN_CHANGE_META &&
               kinds[applier->cause.aspect] >> sdb_topic_kind(range.topic) & 1;
    const sdb_type *type = sdb_type_find(applier->txn, applier->cause.subject);
    if (sdb_topic_kind(range.topic) == SCN_CHANGE_SCHEMA)
        return !type || sdb_topic_subject(range.topic) == type->number;
    return is_listed && type && range.topic == sdb_component_set(type->number);
}

/* The newest commit after the step that is not the stack's own, and touched what is in conflict. */
static bool find_cause(const scn_undo_stack *stack, const sdb_applier *applier, uint64_t after,
                       sdb_log_entry *out_commit) {
    sdb_store *store = &applier->txn->store;
    for (uint64_t revision = store->head.revision;
         revision > after && sdb_log_read(store, revision, out_commit); revision--) {
        if (sdb_idset_has(&stack->revisions, revision)) continue;
        for (sdb_log_range range; sdb_log_next(store, out_commit, &range);) {
            if (may_cause(range, applier)) return true;
        }
        if (out_commit->reset) return true;
    }
    return false;
}

static void explain(const scn_undo_stack *stack, const sdb_applier *applier, const char *verb,
                    const scn_undo_step *step) {
    scn_error *error = &applier->txn->error;
    sdb_buffer text = {0};
    sdb_log_entry cause;
    sdb_buffer_printf(&text, "cannot %s ", verb);
    if (*step->label) sdb_text_quote(&text, step->label, strlen(step->label));
    if (!*step->label) sdb_buffer_printf(&text, "revision %" PRIu64, step->revision);
    sdb_buffer_printf(&text, ": %s", error->message);
    if (find_cause(stack, applier, step->revision, &cause)) {
        sdb_buffer_append_text(&text, "; changed by ");
        if (*cause.origin) sdb_text_quote(&text, cause.origin, strlen(cause.origin));
        sdb_buffer_printf(&text, "%s in revision %" PRIu64 "%s",
                          *cause.origin ? "" : "a writer with no origin", cause.revision,
                          *cause.label ? ", " : "");
        if (*cause.label) sdb_text_quote(&text, cause.label, strlen(cause.label));
    }
    if (!text.failed) sdb_error_set(error, SCN_CONFLICT, "%s", sdb_buffer_text(&text));
    sdb_buffer_free(&text);
}

/* ---- Undoing and redoing ---- */

typedef struct request {
    int from; /* the list */
    size_t count;
    scn_apply_options options;
} request;

static const char *verb_of(const request *asked) {
    return asked->from == SDB_DONE ? "undo" : "redo";
}

static scn_status apply_step(const scn_undo_stack *stack, scn_txn *txn, const request *asked,
                             const sdb_step *step) {
    scn_changeset *inverse = NULL;
    sdb_applier applier = {txn, asked->options};
    if (asked->from == SDB_DONE)
        SDB_TRY(scn_changeset_inverse(step->changeset, &inverse, &txn->error));
    scn_status status = sdb_apply(&applier, inverse ? inverse : step->changeset);
    if (status == SCN_CONFLICT) explain(stack, &applier, verb_of(asked), &step->info);
    scn_changeset_destroy(inverse);
    return sdb_txn_leave_write(txn, status);
}

/* Appends the steps' revisions to `steps`, and labels the transaction. */
static scn_status apply_steps(scn_undo_stack *stack, scn_txn *txn, const request *asked,
                              sdb_buffer *steps) {
    const sdb_step_list *list = &stack->steps.lists[asked->from];
    if (asked->count > sdb_step_count(list)) SDB_TRY(resume(stack, &txn->error));
    if (!sdb_step_count(list))
        return sdb_txn_fail(txn, SCN_NOT_FOUND, "there is nothing to %s", verb_of(asked));
    if (asked->count > sdb_step_count(list))
        return sdb_txn_fail(txn, SCN_NOT_FOUND, "there are not %zu steps to %s, only %zu",
                            asked->count, verb_of(asked), sdb_step_count(list));
    for (size_t at = 0; at < asked->count; at++) {
        SDB_TRY(apply_step(stack, txn, asked, sdb_step_at(list, at)));
        sdb_varint_append(steps, sdb_step_at(list, at)->info.revision);
    }
    char label[2 * sizeof txn->label];
    const char *first = sdb_step_at(list, 0)->info.label;
    int size =
        asked->count > 1
            ? snprintf(label, sizeof label, "%s %zu steps", verb_of(asked), asked->count)
            : snprintf(label, sizeof label, "%s%s%s", verb_of(asked), *first ? ": " : "", first);
    sdb_text_copy_out(label, (size_t)size, txn->label, sizeof txn->label);
    if (steps->failed || !sdb_step_list_reserve(&stack->steps.lists[!asked->from], asked->count))
        return sdb_no_memory(&txn->error);
    return SCN_OK;
}

static scn_status travel(scn_undo_stack *stack, request asked, const scn_apply_options *options,
                         const scn_progress *progress, uint64_t *out_revision, scn_error *error) {
    scn_txn *txn;
    SDB_TRY(check_handle(stack, error));
    SDB_TRY(sdb_apply_options_read(options, &asked.options, error));
    if (!asked.count)
        return sdb_fail(error, SCN_INVALID, "the number of steps to %s is 0", verb_of(&asked));
    scn_write_options writing = {sizeof writing, .origin = stack->origin, .waiting = progress};
    SDB_TRY(scn_txn_begin_write(stack->db, &writing, &txn, error));
    scn_txn_set_progress(txn, progress);
    sdb_monitor_enter(stack->all->monitor);
    sdb_buffer steps = {0};
    uint64_t before = scn_txn_revision(txn), revision = before;
    scn_status status = apply_steps(stack, txn, &asked, &steps);
    if (status == SCN_OK) {
        sdb_purpose purpose = {asked.from == SDB_DONE ? SDB_ROLE_UNDO : SDB_ROLE_REDO,
                               {steps.data, steps.size}};
        status = sdb_commit_for(txn, purpose, &revision, error);
    } else {
        if (error) *error = txn->error;
        scn_txn_abort(txn);
    }
    sdb_buffer_free(&steps);
    if (status != SCN_OK) return leave(stack, status);
    while (asked.count--) sdb_steps_move(&stack->steps, asked.from, 0);
    if (revision != before) sdb_idset_add(&stack->revisions, revision);
    if (out_revision) *out_revision = revision;
    return leave(stack, SCN_OK);
}

scn_status scn_undo_stack_undo(scn_undo_stack *stack, size_t count,
                               const scn_apply_options *options, const scn_progress *progress,
                               uint64_t *out_revision, scn_error *error) {
    return travel(stack, (request){SDB_DONE, count}, options, progress, out_revision, error);
}

scn_status scn_undo_stack_redo(scn_undo_stack *stack, size_t count,
                               const scn_apply_options *options, const scn_progress *progress,
                               uint64_t *out_revision, scn_error *error) {
    return travel(stack, (request){SDB_UNDONE, count}, options, progress, out_revision, error);
}
