/* The routes about the file as a whole: its counts and types, its metadata, and its commits. */
#include "shell/commands/commands.h"
#include "shell/explorer/routes.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_COMMITS = 50, MOST_CHANGES = 500, NAMED_IN_COMMIT = 3, WAIT_MS = 500 };

static bool put_components(request *r) {
    size_t count;
    const char **names = list_schema(&r->call, &count);
    if (!names) return false;
    begin_member(&r->json, "components", "[");
    for (size_t i = 0; i < count; i++) {
        begin_element(&r->json, "");
        text_add_quoted(&r->json, names[i], strlen(names[i]));
    }
    text_add(&r->json, "]");
    free(names);
    return true;
}

static bool put_tags(request *r) {
    size_t count;
    scn_tag_info *types = list_tag_types(&r->call, &count);
    if (!types) return false;
    begin_member(&r->json, "tags", "[");
    for (size_t i = 0; i < count; i++) {
        begin_element(&r->json, "{");
        put_string(&r->json, "name", types[i].tag);
        put_count(&r->json, "entities", types[i].entities);
        text_add(&r->json, "}");
    }
    text_add(&r->json, "]");
    free(types);
    return true;
}

bool route_scene(request *r) {
    const shell *sh = r->call.shell;
    scn_stats stats = {.struct_size = sizeof stats};
    if (!ok(&r->call, scn_txn_stats(r->call.txn, &stats))) return false;
    const char *name = sh->path ? path_last_name(sh->path) : "in memory";
    put_string(&r->json, "file", *name ? name : sh->path);
    put_flag(&r->json, "read_only", scn_db_is_read_only(sh->db));
    put_flag(&r->json, "in_memory", sh->in_memory);
    put_count(&r->json, "entities", stats.entities);
    put_count(&r->json, "shelved", stats.shelved);
    return put_next_steps(r) && put_components(r) && put_tags(r);
}

bool put_meta(request *r, scn_txn *txn) {
    size_t count = 0;
    uint64_t version = 0;
    scn_status status = scn_meta_list(txn, NULL, 0, &count);
    scn_named_value *values = allocate(count, sizeof *values);
    if (status == SCN_OK) status = scn_meta_list(txn, values, count, &count);
    if (status == SCN_OK) status = scn_user_version_get(txn, &version);
    put_count(&r->json, "user_version", version);
    begin_member(&r->json, "meta", "[");
    for (size_t i = 0; status == SCN_OK && i < count; i++) {
        begin_element(&r->json, "{");
        put_string(&r->json, "name", values[i].name);
        put_literal(r, "value", &values[i].value);
        text_add(&r->json, "}");
    }
    text_add(&r->json, "]");
    free(values);
    if (status != SCN_OK) r->call.error = *scn_txn_error(txn);
    return status == SCN_OK;
}

bool route_meta(request *r) { return put_meta(r, r->call.txn); }

/* ---- Commits ---- */

static void add_changes(request *r, const scn_commit *commit) {
    text *t = &r->json;
    begin_member(t, "changes", "[");
    for (size_t i = 0; i < smaller(commit->change_count, MOST_CHANGES); i++) {
        const scn_change *change = &commit->changes[i];
        if (!scn_change_kind_name(change->kind)) continue;
        begin_element(t, "{");
        put_string(t, "kind", scn_change_kind_name(change->kind));
        put_string(t, "subject", change->name);
        put_count(t, "first", change->first);
        put_count(t, "count", change->count);
        text_add(t, "}");
        for (size_t n = 0; i < NAMED_IN_COMMIT && n < smaller(change->count, NAMED_IN_COMMIT); n++)
            mention(r, change->first + n);
    }
    text_add(t, "]");
    put_flag(t, "partial", commit->reset || commit->change_count > MOST_CHANGES);
}

static bool add_commit(request *r, uint64_t revision) {
    scn_commit commit;
    if (!ok(&r->call, scn_log_read(r->call.txn, revision, &commit))) return false;
    text *t = &r->json, said = {0};
    text_add_changes(&said, &commit);
    begin_element(t, "{");
    text_printf(t, "\"token\":\"%" PRIu64 "\",\"time\":%" PRId64, commit.token, commit.time_ms);
    put_count(t, "revision", revision);
    put_string(t, "origin", commit.origin);
    put_string(t, "label", commit.label);
    put_string(t, "summary", text_string(&said));
    add_changes(r, &commit);
    text_add(t, "}");
    text_free(&said);
    return true;
}

static bool wait_for_news(request *r, uint64_t since, bool *out_reset) {
    call *c = &r->call;
    scn_subscription_options options = {sizeof options, true, since,
                                        number_parameter(r, "token", 0)};
    scn_subscription *subscription = NULL;
    if (scn_subscription_open(c->shell->db, &options, &subscription, &c->error) != SCN_OK)
        return false;
    scn_commit commit;
    scn_status status;
    do status = scn_subscription_next(subscription, WAIT_MS, &commit, &c->error);
    while (status == SCN_TIMEOUT && r->progress.report(r, 0, 0));
    *out_reset = status == SCN_OK && commit.reset;
    scn_subscription_close(subscription);
    return status == SCN_TIMEOUT ? fail_as(c, SCN_CANCELLED, "cancelled") : status == SCN_OK;
}

bool route_commits(request *r) {
    call *c = &r->call;
    uint64_t since = number_parameter(r, "since", UINT64_MAX);
    bool reset = since == UINT64_MAX;
    scn_stats stats = {.struct_size = sizeof stats};
    if ((!reset && !wait_for_news(r, since, &reset)) || !begin_reading(r) ||
        !ok(c, scn_txn_stats(c->txn, &stats)))
        return false;
    uint64_t newest = scn_txn_revision(c->txn), oldest = stats.oldest_logged_revision;
    size_t count = smaller(oldest ? newest - oldest + 1 : 0, MOST_COMMITS);
    reset |= newest - since > count;
    if (!reset) count = newest - since;
    put_flag(&r->json, "reset", reset);
    begin_member(&r->json, "commits", "[");
    for (size_t back = 0; back < count; back++)
        if (!add_commit(r, newest - back)) return false;
    text_add(&r->json, "]");
    return true;
}
