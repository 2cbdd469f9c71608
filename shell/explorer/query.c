/* Statements from the page, which is also how it edits. They go straight to the library, which has
 * none that names a file; the shell's commands are out of reach. */
#include "shell/commands/commands.h"
#include "shell/explorer/routes.h"

#include <inttypes.h>
#include <stdlib.h>

enum { USUAL_ROWS = 10000, LARGEST_TABLE = 256 << 20 };

static const char SELECTION[] = "selection";

/* After any blanks and comments. */
static size_t first_word_at(const char *statement) {
    scn_statement_span span;
    return scn_statement_split(statement, &span) ? span.start : 0;
}

/* A query need not have the parameter. */
static bool bind_selection(request *r, scn_query *query) {
    ids selected = {0};
    places_parameter(r, SELECTION, &selected);
    scn_value *entities = allocate(selected.count, sizeof *entities);
    for (size_t i = 0; i < selected.count; i++) entities[i] = entity_value(selected.items[i]);
    scn_value list = list_value(entities, selected.count);
    scn_status status = scn_query_bind(query, SELECTION, &list, &r->call.error);
    free(entities);
    free(selected.items);
    return status == SCN_OK || status == SCN_NOT_FOUND;
}

static bool put_table(request *r, scn_rows *rows) {
    text *t = &r->json;
    size_t columns = scn_rows_column_count(rows);
    begin_member(t, "columns", "[");
    for (size_t i = 0; i < columns; i++) {
        const char *name = scn_rows_column_name(rows, i);
        begin_element(t, "");
        text_add_quoted(t, name, strlen(name));
    }
    text_add(t, "]");
    begin_member(t, "rows", "[");
    const scn_value *values;
    scn_status status;
    for (uint64_t left = number_parameter(r, "limit", USUAL_ROWS);; left--) {
        status = scn_rows_next(rows, &values, &r->call.error);
        if (status != SCN_OK || !left || t->size > LARGEST_TABLE) break;
        begin_element(t, "[");
        for (size_t i = 0; i < columns; i++) {
            begin_element(t, "");
            add_literal(r, &values[i]);
        }
        text_add(t, "]");
    }
    text_add(t, "]");
    put_flag(t, "more", status == SCN_OK);
    return status == SCN_OK || status == SCN_DONE;
}

/* ---- Reading ---- */

static void add_run(text *t, scn_id first, scn_id end) {
    if (first == end) return;
    begin_element(t, "");
    text_printf(t, "%" PRIu64 ",%" PRIu64, first, end - first);
}

/* As runs of ids: a first one, and then a count. */
static bool put_matches(request *r, const scn_query *selector) {
    call *c = &r->call;
    scn_cursor_options options = {sizeof options, .current = current_entity(c->shell)};
    scn_cursor *cursor = NULL;
    scn_matches batch;
    scn_id first = SCN_NO_ID, end = SCN_NO_ID;
    scn_status status = scn_cursor_open(c->txn, selector, &options, &cursor);
    begin_member(&r->json, "matches", "[");
    while (status == SCN_OK && (status = scn_cursor_next(cursor, &batch)) == SCN_OK)
        for (size_t i = 0; i < batch.count; end = batch.ids[i++] + 1) {
            if (batch.ids[i] == end) continue;
            add_run(&r->json, first, end);
            first = batch.ids[i];
        }
    add_run(&r->json, first, end);
    text_add(&r->json, "]");
    bool read = status == SCN_DONE || ok(c, status);
    scn_cursor_close(cursor);
    return read;
}

/* The selector of `find` or `count`, or the one that stands alone. NULL for other statements. */
static scn_query *selector_of(const char *statement, scn_query_kind kind) {
    const char *at = statement + first_word_at(statement);
    if (kind != SCN_QUERY_SELECTOR) {
        if (!starts_with(at, "find") && !starts_with(at, "count")) return NULL;
        at += first_word_length(at);
    }
    scn_query *selector = NULL;
    size_t consumed;
    scn_query_prepare_selector(at, &selector, &consumed, NULL);
    return selector;
}

static bool run_reading(request *r, const scn_query *query) {
    call *c = &r->call;
    scn_rows *rows = NULL;
    scn_query *selector = selector_of(c->statement, scn_query_get_kind(query));
    bool done = begin_reading(r) &&
                ok(c, scn_query_run(c->txn, query, current_entity(c->shell), &rows)) &&
                put_table(r, rows) &&
                (!selector || (bind_selection(r, selector) && put_matches(r, selector)));
    scn_query_destroy(selector);
    scn_rows_close(rows);
    return done;
}

/* The SQL starts `offset` bytes into the statement. */
static bool run_sql(request *r, size_t offset) {
    call *c = &r->call;
    scn_mirror *mirror = atomic_exchange(&r->explorer->spare_mirror, NULL);
    if (!mirror && scn_mirror_open(c->shell->db, NULL, &mirror, &c->error) != SCN_OK) return false;
    scn_mirror_set_progress(mirror, c->progress);
    scn_rows *rows = NULL;
    bool done =
        scn_mirror_query(mirror, c->statement + offset, NULL, 0, &rows, &c->error) == SCN_OK &&
        put_table(r, rows);
    if (!done && c->error.offset >= 0) c->error.offset += (int32_t)offset;
    scn_rows_close(rows);
    scn_mirror_set_progress(mirror, NULL);
    scn_mirror_close(atomic_exchange(&r->explorer->spare_mirror, mirror));
    return done;
}

/* ---- Writing ---- */

/* `check` reads the value that is being edited. It is left empty if its entity is gone. */
static bool read_checked(call *c, const char *check, text *out_literal) {
    scn_rows *rows = NULL;
    const scn_value *value = NULL;
    scn_status status = scn_txn_execute(c->txn, check, &rows);
    if (ok(c, status)) status = scn_rows_next(rows, &value, &c->error);
    if (status == SCN_OK) text_add_literal(out_literal, value);
    c->error.offset = -1;
    scn_rows_close(rows);
    return status == SCN_OK || status == SCN_DONE;
}

static bool is_unchanged(request *r, const char *check) {
    call *c = &r->call;
    text now = {0};
    bool same = read_checked(c, check, &now) &&
                (now.size || fail_as(c, SCN_CONFLICT, "someone else has destroyed this entity")) &&
                (strcmp(text_string(&now), text_parameter(r, "was")) == 0 ||
                 fail_as(c, SCN_CONFLICT, "someone else has changed this to %s", now.data));
    text_free(&now);
    return same;
}

/* What the next edit of that value starts from. */
static bool put_checked(request *r, const char *check) {
    text now = {0};
    bool read = read_checked(&r->call, check, &now);
    put_string(&r->json, "now", text_string(&now));
    text_free(&now);
    return read;
}

static bool run_change(request *r, const scn_query *query) {
    call *c = &r->call;
    scn_write_options options = {.struct_size = sizeof options,
                                 .origin = EXPLORER_ORIGIN,
                                 .label = text_parameter(r, "label"),
                                 .waiting = c->progress};
    if (scn_txn_begin_write(c->shell->db, &options, &c->txn, &c->error) != SCN_OK) return false;
    scn_txn_set_progress(c->txn, c->progress);
    scn_rows *rows = NULL;
    const char *check = text_parameter(r, "check");
    if ((*check && !is_unchanged(r, check)) ||
        !ok(c, scn_query_run(c->txn, query, current_entity(c->shell), &rows)))
        return false;
    scn_id created = SCN_NO_ID;
    scn_rows_created(rows, &created, 1);
    put_value(&r->json, "created", entity_value(created));
    put_count(&r->json, "changed", scn_rows_changed(rows));
    scn_rows_close(rows);
    if (*check && !put_checked(r, check)) return false;

    uint64_t revision = 0;
    scn_status status = scn_txn_commit(c->txn, &revision, &c->error);
    c->txn = NULL;
    put_count(&r->json, "revision", revision);
    return status == SCN_OK;
}

/* ---- The routes ---- */

static bool run(request *r, const scn_query *query) {
    bool may_write = !number_parameter(r, "read_only", 0);
    switch (scn_query_get_kind(query)) {
    case SCN_QUERY_SELECTOR:
    case SCN_QUERY_READ: return run_reading(r, query);
    case SCN_QUERY_SQL: return run_sql(r, first_word_at(r->call.statement) + strlen("sql"));
    case SCN_QUERY_CHANGE:
    case SCN_QUERY_DEFINE:
        return may_write
                   ? run_change(r, query)
                   : fail_as(&r->call, SCN_READ_ONLY, "this changes the scene; run it by hand");
    default: return fail(&r->call, "here each statement is a transaction of its own");
    }
}

static bool explain_command(call *c) {
    size_t start = first_word_at(c->statement);
    const topic *command = find_command(c->statement + start);
    return command && fail_at(c, start, first_word_length(c->statement + start),
                              "`%s` is a command of the shell, which the explorer does not run",
                              command->name);
}

bool route_query(request *r) {
    call *c = &r->call;
    c->statement = text_parameter(r, "text");
    if (number_parameter(r, "sql", 0)) return run_sql(r, 0);
    scn_query *query = NULL;
    /* A dot command would pass for a relative path. */
    bool is_dotted = c->statement[0] == '.' && find_command(c->statement);
    if (is_dotted || scn_query_prepare(c->statement, &query, NULL, &c->error) != SCN_OK) {
        explain_command(c);
        return false;
    }
    bool done = bind_selection(r, query) && run(r, query);
    scn_query_destroy(query);
    return done;
}

bool route_complete(request *r) {
    static const char *const kinds[] = {"keyword",   "entity", "tag",
                                        "component", "field",  "function"};
    call *c = &r->call;
    scn_complete_options options = {sizeof options, current_entity(c->shell)};
    scn_completions *found = NULL;
    if (scn_complete(c->txn, text_parameter(r, "text"), &options, &found, &c->error) != SCN_OK)
        return false;
    put_count(&r->json, "start", found->start);
    begin_member(&r->json, "items", "[");
    for (const scn_completion *item = found->items; item < found->items + found->count; item++) {
        begin_element(&r->json, "{");
        put_string(&r->json, "text", item->text);
        put_string(&r->json, "kind", (size_t)item->kind < COUNT_OF(kinds) ? kinds[item->kind] : "");
        text_add(&r->json, "}");
    }
    text_add(&r->json, "]");
    scn_completions_destroy(found);
    return true;
}
