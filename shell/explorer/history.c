/* Undo and redo of the page's own commits, and what the stored history says of an entity. */
#include "shell/explorer/routes.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_COMMITS_READ = 1000, MOST_CHANGES = 100 };

static bool put_next_step(request *r, const char *key, bool undone) {
    scn_undo_step step;
    size_t count;
    if (scn_undo_stack_list(r->explorer->undo, undone, &step, 1, &count, &r->call.error) != SCN_OK)
        return false;
    put_value(&r->json, key, count ? string_value(step.label) : null_value());
    return true;
}

bool put_next_steps(request *r) {
    return put_next_step(r, "undo", false) && put_next_step(r, "redo", true);
}

/* Without a way past a conflict, one refused step would bar all the earlier ones. */
static scn_apply_options on_conflict(request *r) {
    const char *way = text_parameter(r, "conflicts");
    return (scn_apply_options){sizeof(scn_apply_options),
                               .policy = !strcmp(way, "keep")      ? SCN_RESOLUTION_KEEP
                                         : !strcmp(way, "replace") ? SCN_RESOLUTION_REPLACE
                                                                   : SCN_RESOLUTION_REFUSE};
}

bool route_undo(request *r) {
    scn_apply_options options = on_conflict(r);
    return scn_undo_stack_undo(r->explorer->undo, 1, &options, &r->progress, NULL,
                               &r->call.error) == SCN_OK;
}

bool route_redo(request *r) {
    scn_apply_options options = on_conflict(r);
    return scn_undo_stack_redo(r->explorer->undo, 1, &options, &r->progress, NULL,
                               &r->call.error) == SCN_OK;
}

static void add_change(request *r, const scn_history_entry *commit, const scn_difference *d) {
    text *t = &r->json;
    begin_element(t, "{");
    text_printf(t, "\"time\":%" PRId64, commit->time_ms);
    put_count(t, "revision", commit->revision);
    put_string(t, "origin", commit->origin);
    put_string(t, "label", commit->label);
    put_difference(r, d);
    text_add(t, "}");
}

static bool add_commit(request *r, uint64_t revision, scn_id entity, size_t *count) {
    call *c = &r->call;
    scn_history_entry commit;
    scn_changeset *changeset;
    if (!r->progress.report(r, 0, 0)) return fail_as(c, SCN_CANCELLED, "cancelled");
    if (!ok(c, scn_history_read(c->txn, revision, &commit, &changeset))) return false;
    scn_listing *listing = NULL;
    const scn_difference *d;
    scn_status status = scn_listing_open(changeset, &listing, &c->error);
    while (status == SCN_OK && (status = scn_listing_next(listing, &d, &c->error)) == SCN_OK &&
           d->entity <= entity) {
        if (d->entity != entity) continue;
        add_change(r, &commit, d);
        ++*count;
        /* All that it holds would follow. */
        if (d->kind == SCN_DIFFERENCE_CREATED || d->kind == SCN_DIFFERENCE_DESTROYED) break;
    }
    scn_listing_close(listing);
    scn_changeset_destroy(changeset);
    return status == SCN_OK || status == SCN_DONE;
}

bool route_history(request *r) {
    call *c = &r->call;
    scn_history_info history = {.struct_size = sizeof history};
    if (!ok(c, scn_history_get_info(c->txn, &history))) return false;
    put_flag(&r->json, "kept", history.is_on);
    scn_id entity = place_parameter(r, "id");
    uint64_t newest = scn_txn_revision(c->txn), oldest = history.is_on ? history.since : newest;
    uint64_t revision = number_parameter(r, "from", newest);
    size_t count = 0;
    begin_member(&r->json, "changes", "[");
    for (size_t read = 0; revision > oldest && read < MOST_COMMITS_READ && count < MOST_CHANGES;
         read++)
        if (!add_commit(r, revision--, entity, &count)) return false;
    text_add(&r->json, "]");
    put_count(&r->json, "older", revision > oldest ? revision : 0);
    return true;
}
