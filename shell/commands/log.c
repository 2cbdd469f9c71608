/* log: the recent commits, newest first. */
#include "shell/commands/commands.h"

#include <inttypes.h>

enum { RECENT = 20 };

/* Joins the ranges of one kind and subject, and moves `at` past them. */
static uint64_t count_entities(const scn_commit *commit, size_t *at) {
    const scn_change *first = &commit->changes[*at];
    uint64_t count = 0;
    for (; *at < commit->change_count; ++*at) {
        const scn_change *change = &commit->changes[*at];
        if (change->kind != first->kind || strcmp(change->name, first->name) != 0) break;
        count += change->count;
    }
    return count;
}

static void add_change_summary(text *t, const scn_change *change, uint64_t count) {
    if (t->size) text_add(t, ", ");
    if (count) text_printf(t, "%" PRIu64 " ", count);
    if (change->kind == SCN_CHANGE_TAG) {
        text_add_tag(t, change->name);
        return;
    }
    if (change->kind != SCN_CHANGE_COMPONENT)
        text_printf(t, "%s%s", scn_change_kind_name(change->kind), *change->name ? " " : "");
    if (*change->name) text_add_identifier(t, change->name);
}

static void add_change_json(text *t, const scn_change *change, uint64_t count) {
    scn_value subject = string_or_null(change->name);
    text_printf(t, "%s{\"change\":\"%s\"", t->size > 1 ? "," : "",
                scn_change_kind_name(change->kind));
    text_add_json_key(t, "subject");
    text_add_json(t, &subject);
    text_printf(t, ",\"entities\":%" PRIu64 "}", count);
}

static void add_changes(text *t, const scn_commit *commit, bool as_json) {
    if (as_json) text_add(t, "[");
    if (!as_json && commit->reset) text_add(t, "reset");
    for (size_t at = 0; at < commit->change_count;) {
        const scn_change *change = &commit->changes[at];
        uint64_t count = count_entities(commit, &at);
        if (scn_change_kind_name(change->kind))
            (as_json ? add_change_json : add_change_summary)(t, change, count);
    }
    if (as_json) text_add(t, "]");
}

void text_add_changes(text *t, const scn_commit *commit) { add_changes(t, commit, false); }

static bool add_commit(table *rows, const scn_commit *commit, bool for_people) {
    text time = {0}, changes = {0};
    text_add_time(&time, commit->time_ms, for_people);
    add_changes(&changes, commit, !for_people);
    scn_value values[] = {count_value(commit->revision),       string_or_null(time.data),
                          string_value(commit->origin),        string_value(commit->label),
                          string_value(text_string(&changes)), bool_value(commit->reset)};
    bool more = table_add(rows, values);
    text_free(&time);
    text_free(&changes);
    return more;
}

bool command_log(call *c) {
    /* People find a reset among the changes. */
    static const column columns[] = {{"revision"}, {"time"},          {"origin"},
                                     {"label"},    {"changes", true}, {"reset"}};
    const argument *limit = &c->arguments[0];
    scn_stats stats = {.struct_size = sizeof stats};
    if (!ok(c, scn_txn_stats(c->txn, &stats))) return false;
    uint64_t newest = scn_txn_revision(c->txn), oldest = stats.oldest_logged_revision;
    uint64_t count = oldest ? newest - oldest + 1 : 0,
             wanted = limit->given ? limit->number : RECENT;

    table rows = call_table(c, columns, COUNT_OF(columns) - for_people(c));
    if (limit->given) rows.format.max_rows = SIZE_MAX;
    bool read = true;
    for (uint64_t back = 0; back < count && back < wanted; back++) {
        scn_commit commit;
        read = ok(c, scn_log_read(c->txn, newest - back, &commit));
        if (!read || !add_commit(&rows, &commit, for_people(c))) break;
    }
    table_end(&rows);
    return read;
}
