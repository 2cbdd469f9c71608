/* The stored history: keeping it, asking it, and going back in it. */
#include "shell/commands/commands.h"
#include "shell/state/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MEGABYTE = 1 << 20 };

static bool describe_history(call *c, scn_history_info *out_info) {
    *out_info = (scn_history_info){.struct_size = sizeof *out_info};
    if (!ok(c, scn_history_get_info(c->txn, out_info))) return false;
    if (!out_info->is_on) return fail(c, "the file keeps no history; `history on` starts one");
    text_printf(&c->note, "the history goes back to revision %" PRIu64 ", and keeps ",
                out_info->since);
    if (out_info->max_commits) text_add_count(&c->note, out_info->max_commits, "commit", "commits");
    if (out_info->max_commits && out_info->max_bytes) text_add(&c->note, " within ");
    if (out_info->max_bytes)
        text_printf(&c->note, "%g MiB", (double)out_info->max_bytes / MEGABYTE);
    return true;
}

bool command_history_on(call *c) {
    const argument *megabytes = &c->arguments[1], *commits = &c->arguments[2];
    for (const argument *limit = megabytes; limit <= commits; limit++)
        if (limit->given && (!limit->number || limit->number > UINT32_MAX))
            return fail_at(c, limit->offset, limit->length, "expected a limit from 1 to %" PRIu32,
                           UINT32_MAX);
    scn_history_options options = {.struct_size = sizeof options,
                                   .max_bytes = megabytes->number * MEGABYTE,
                                   .max_commits = commits->number};
    return ok(c, scn_history_start(c->txn, &options)) &&
           describe_history(c, &(scn_history_info){0});
}

bool command_history_off(call *c) {
    text_add(&c->note, "the file keeps no history now");
    return ok(c, scn_history_stop(c->txn));
}

bool command_revert(call *c) {
    text_printf(&c->note, "the scene is as it was at revision %" PRIu64, c->arguments[1].number);
    return ok(c, scn_history_revert(c->txn, c->arguments[1].number));
}

/* ---- Who changed what ---- */

typedef struct inquiry {
    call *call;
    ids wanted; /* sorted; with no selector, everything is */
    table rows;
    bool is_full;
} inquiry;

/* An id by itself also stands for an entity that has been destroyed. */
static bool find_wanted(call *c, const argument *selector, ids *wanted) {
    const char *word = selector->word.data;
    size_t total = 0;
    if (word[0] == '@' && !word[1 + strspn(word + 1, "0123456789")]) {
        ids_push(wanted, strtoull(word + 1, NULL, 10));
    } else if (!find_matches(c, selector->selector, SIZE_MAX, wanted, &total)) {
        return fail_in(c, selector);
    }
    c->maybe_unmatched = !wanted->count;
    ids_sort(wanted);
    return true;
}

static void add_change(inquiry *q, const scn_history_entry *commit, const char *time,
                       const scn_difference *d) {
    if (q->wanted.count &&
        !bsearch(&d->entity, q->wanted.items, q->wanted.count, sizeof(scn_id), compare_ids))
        return;
    scn_value values[] = {count_value(commit->revision),
                          string_or_null(time),
                          string_value(commit->origin),
                          string_value(commit->label),
                          entity_value(d->entity),
                          string_value(scn_difference_kind_name(d->kind)),
                          string_or_null(d->subject),
                          string_or_null(d->field),
                          d->old_value,
                          d->new_value};
    q->is_full = !table_add(&q->rows, values);
}

static bool add_commit(inquiry *q, uint64_t revision) {
    call *c = q->call;
    scn_history_entry commit;
    scn_changeset *changeset;
    scn_listing *listing = NULL;
    text time = {0};
    if (interrupted()) return fail(c, "cancelled");
    if (!ok(c, scn_history_read(c->txn, revision, &commit, &changeset))) return false;
    text_add_time(&time, commit.time_ms, for_people(c));
    scn_status status = scn_listing_open(changeset, &listing, &c->error);
    for (const scn_difference *change; status == SCN_OK && !q->is_full;)
        if ((status = scn_listing_next(listing, &change, &c->error)) == SCN_OK)
            add_change(q, &commit, time.data, change);
    scn_listing_close(listing);
    scn_changeset_destroy(changeset);
    text_free(&time);
    return status == SCN_OK || status == SCN_DONE;
}

bool command_history(call *c) {
    static const column columns[] = {{"revision"}, {"time"},    {"origin"}, {"label"}, {"id"},
                                     {"change"},   {"subject"}, {"field"},  {"old"},   {"new"}};
    const argument *selector = &c->arguments[0], *since = &c->arguments[1];
    scn_history_info history;
    inquiry q = {.call = c};
    bool read =
        describe_history(c, &history) && (!selector->given || find_wanted(c, selector, &q.wanted));
    if (read) {
        uint64_t oldest = since->number > history.since ? since->number : history.since;
        q.rows = call_table(c, columns, COUNT_OF(columns));
        q.is_full = c->maybe_unmatched;
        for (uint64_t revision = scn_txn_revision(c->txn); read && !q.is_full && revision > oldest;
             revision--)
            read = add_commit(&q, revision);
        table_end(&q.rows);
    }
    free(q.wanted.items);
    return read;
}
