/* The differences from a save that the page sends. Other formats are refused, because they can name
 * further files. */
#include "shell/explorer/routes.h"
#include "shell/state/saves.h"

enum { MOST_DIFFERENCES = 20000 };

static void add_difference(request *r, const scn_difference *d) {
    text *t = &r->json;
    begin_element(t, "{");
    put_value(t, "id", entity_value(d->entity));
    put_string(t, "locator", d->locator);
    put_difference(r, d);
    text_add(t, "}");
}

static bool put_differences(request *r, const scn_source *save) {
    call *c = &r->call;
    scn_diff *diff = NULL;
    const scn_difference *d;
    size_t count = 0;
    scn_status status = scn_diff_open_from(c->txn, save, NULL, &diff);
    begin_member(&r->json, "differences", "[");
    while (status == SCN_OK && (status = scn_diff_next(diff, &d)) == SCN_OK &&
           count++ < MOST_DIFFERENCES)
        add_difference(r, d);
    text_add(&r->json, "]");
    put_flag(&r->json, "more", status == SCN_OK);
    bool read = status == SCN_DONE || ok(c, status);
    scn_diff_close(diff);
    return read;
}

bool route_compare(request *r) {
    scn_source save = save_source(r->call.shell, NULL);
    save.data = text_string(&r->body);
    save.size = r->body.size;
    save.name = "the chosen file";
    scn_peek_info info = {.struct_size = sizeof info};
    scn_txn *peeked = NULL;
    if (scn_peek_from(&save, &info, &peeked, &r->call.error) != SCN_OK) return false;
    begin_member(&r->json, "save", "{");
    put_count(&r->json, "revision", info.revision);
    put_count(&r->json, "entities", info.entities);
    put_value(&r->json, "time", (scn_value){.kind = SCN_KIND_INT, .integer = info.time_ms});
    bool described = put_meta(r, peeked);
    text_add(&r->json, "}");
    scn_txn_abort(peeked);
    return described && put_differences(r, &save);
}
