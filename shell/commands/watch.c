/* watch: a row for each change as others commit. It holds a snapshot only while it makes rows. */
#include "shell/commands/commands.h"
#include "shell/state/lookup.h"

#include <inttypes.h>

typedef struct watcher {
    call *call;
    scn_subscription *subscription; /* without a selector */
    scn_live *live;                 /* with one */
    int64_t descriptor;
    table rows;
    text locator;
} watcher;

/* A box needs its rows before it can start, so people get plain lines. */
static bool prints_lines(const call *c) { return c->shell->mode == MODE_BOX; }

static void print_line(watcher *w, uint64_t revision, const scn_change *change, const char *what) {
    output *out = w->call->out;
    text id = {0};
    if (change->first) text_printf(&id, "@%" PRIu64, change->first);
    text_printf(&out->pending, "%6" PRIu64 "  %-10s %-8s %s", revision, what, text_string(&id),
                text_string(&w->locator));
    text_free(&id);
    if (*change->name && w->locator.size) text_add(&out->pending, "  ");
    if (change->kind == SCN_CHANGE_TAG)
        text_add_tag(&out->pending, change->name);
    else if (*change->name)
        text_add_identifier(&out->pending, change->name);
    text_add(&out->pending, "\n");
}

/* A row for each entity of the change, or one row if it lists none. */
static bool add_rows(watcher *w, uint64_t revision, scn_change change, const char *what) {
    call *c = w->call;
    if (!change.count) change.first = SCN_NO_ID;
    for (uint64_t left = larger(change.count, 1); left && output_step(c->out); left--) {
        text_truncate(&w->locator, 0);
        if (change.first && !add_any_locator(c, &w->locator, change.first)) return false;
        scn_value values[] = {count_value(revision), string_value(what), entity_value(change.first),
                              string_or_null(w->locator.data), string_or_null(change.name)};
        if (prints_lines(c))
            print_line(w, revision, &change, what);
        else
            table_add(&w->rows, values);
        change.first++;
    }
    return true;
}

static bool add_reset(watcher *w, uint64_t revision) {
    return add_rows(w, revision, (scn_change){.name = ""}, "reset");
}

static bool add_commit(watcher *w, const scn_commit *commit) {
    bool added = !commit->reset || add_reset(w, commit->revision);
    for (size_t i = 0; added && i < commit->change_count; i++) {
        const char *what = scn_change_kind_name(commit->changes[i].kind);
        if (what) added = add_rows(w, commit->revision, commit->changes[i], what);
    }
    return added;
}

static bool add_matches(watcher *w, uint64_t revision, const char *what, const scn_id *entities,
                        size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!add_rows(w, revision, (scn_change){.name = "", .first = entities[i], .count = 1},
                      what))
            return false;
    return true;
}

static bool add_live_step(watcher *w) {
    scn_live_difference d;
    return ok(w->call, scn_live_step(w->live, w->call->txn, &d)) &&
           (!d.reset || add_reset(w, d.revision)) &&
           add_matches(w, d.revision, "entered", d.entered, d.entered_count) &&
           add_matches(w, d.revision, "left", d.left, d.left_count) &&
           add_matches(w, d.revision, "changed", d.changed, d.changed_count);
}

/* Sleeps until a commit or Ctrl-C, and looks now and then whether the reader has gone. */
static void sleep_until_due(watcher *w) {
    wait_for_commit(w->descriptor);
    output_probe(w->call->out);
}

static bool follow(watcher *w) {
    call *c = w->call;
    scn_status status =
        w->live ? scn_live_descriptor(w->live, &w->descriptor, &c->error)
                : scn_subscription_descriptor(w->subscription, &w->descriptor, &c->error);
    if (status != SCN_OK) return false;
    while (output_step(c->out)) {
        scn_commit commit;
        status = w->live ? scn_live_wait(w->live, 0, &c->error)
                         : scn_subscription_next(w->subscription, 0, &commit, &c->error);
        if (status == SCN_TIMEOUT && c->shell->in_memory) break;
        if (status == SCN_TIMEOUT) {
            sleep_until_due(w);
            continue;
        }
        progress_restart();
        bool added = status == SCN_OK && call_begin(c, NEEDS_SNAPSHOT) &&
                     (w->live ? add_live_step(w) : add_commit(w, &commit));
        if (!call_end(c, added)) return interrupted();
        if (!prints_lines(c)) table_flush(&w->rows);
        progress_erase();
        output_drain(c->out);
    }
    return true;
}

static bool start_following(watcher *w) {
    call *c = w->call;
    const argument *selector = &c->arguments[0], *since = &c->arguments[1];
    if (!selector->given) {
        scn_subscription_options options = {sizeof options, since->given, since->number};
        return scn_subscription_open(c->shell->db, &options, &w->subscription, &c->error) == SCN_OK;
    }
    scn_live_options options = {.struct_size = sizeof options,
                                .since = since->given,
                                .revision = since->number,
                                .current = current_entity(c->shell)};
    return scn_live_open(c->shell->db, selector->word.data, &options, &w->live, &c->error) ==
               SCN_OK ||
           fail_in(c, selector);
}

bool command_watch(call *c) {
    static const column columns[] = {{"revision"}, {"change"}, {"id"}, {"locator"}, {"subject"}};
    if (open_transaction(c->shell))
        return fail(c,
                    "watch sees no commits while a transaction is open; commit or rollback first");
    if (c->shell->in_memory && !c->arguments[1].given)
        return fail(c, "nothing else can commit to %s; `watch since REVISION` lists past changes",
                    c->shell->path ? "a packed save" : "a database in memory");
    watcher w = {.call = c};
    if (!start_following(&w)) return false;
    if (!c->shell->in_memory && is_terminal(STANDARD_ERROR))
        say("watching for commits; Ctrl-C stops");
    if (!prints_lines(c)) w.rows = call_table(c, columns, COUNT_OF(columns));
    w.rows.format.max_rows = SIZE_MAX;

    bool followed = follow(&w);
    /* Ctrl-C is how a watch is meant to end. */
    if (interrupted() && c->out->is_terminal) text_add(&c->out->pending, "\r");
    interrupt_clear();
    c->out->cut_short = false;
    if (!prints_lines(c)) table_end(&w.rows);
    scn_subscription_close(w.subscription);
    scn_live_close(w.live);
    text_free(&w.locator);
    return followed;
}
