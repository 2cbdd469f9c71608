/* assert: a check for scripts and CI, which names each offender by its source file and line. */
#include "shell/commands/commands.h"
#include "shell/commands/references.h"
#include "shell/commands/summary.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SELECTOR = 1, MESSAGE = 2, LISTED_OFF_TERMINAL = 1000 };

typedef struct origin {
    scn_value file, line; /* null where they are not known */
} origin;

static scn_value field_or_null(call *c, scn_id id, const char *component, const char *field,
                               scn_kind wanted) {
    scn_value value;
    bool found = scn_field_get(c->txn, id, component, field, &value) == SCN_OK;
    return found && value.kind == wanted && (value.integer || value.size) ? value : null_value();
}

static origin declaration_of(call *c, scn_id id) {
    origin found = {field_or_null(c, id, "Source", "file", SCN_KIND_STRING),
                    field_or_null(c, id, "Source", "line", SCN_KIND_INT)};
    if (found.file.kind == SCN_KIND_NULL)
        found.file = field_or_null(c, id, "Asset", "path", SCN_KIND_STRING);
    return found;
}

/* A missing file can only be mended where it is used. */
static bool find_uses_of_missing(call *c, const ids *offenders, references *out) {
    ids missing = {0};
    for (size_t i = 0; i < offenders->count; i++) {
        if (field_or_null(c, offenders->items[i], "Asset", "missing", SCN_KIND_BOOL).integer)
            ids_push(&missing, offenders->items[i]);
    }
    bool found = references_find(c, &missing, out);
    free(missing.items);
    return found;
}

static origin origin_of(call *c, scn_id id, const references *uses) {
    size_t count;
    for (const reference *use = references_to(uses, id, &count); count--; use++) {
        origin found = declaration_of(c, use->from);
        if (found.line.kind != SCN_KIND_NULL) return found;
    }
    return declaration_of(c, id);
}

/* As compilers do, so that editors and CI services can follow it. */
static bool print_offender(call *c, const char *message, const char *locator, origin from) {
    text *line = &c->out->pending;
    if (from.file.kind != SCN_KIND_NULL) {
        text_add_display(line, &from.file);
        if (from.line.kind != SCN_KIND_NULL) text_printf(line, ":%" PRId64, from.line.integer);
        text_add(line, ": ");
    }
    text_add_safe_string(line, message);
    text_add(line, ": ");
    text_add_safe_string(line, locator);
    text_add(line, "\n");
    return output_step(c->out);
}

static bool list_offenders(call *c, const char *message, const ids *offenders) {
    static const column columns[] = {{"assertion"}, {"id"}, {"locator"}, {"file"}, {"line"}};
    table rows = for_people(c) ? (table){0} : call_table(c, columns, COUNT_OF(columns));
    text locator = {0};
    references uses = {0};
    bool located = find_uses_of_missing(c, offenders, &uses), more = located;
    for (size_t i = 0; more && i < offenders->count; i++) {
        scn_id id = offenders->items[i];
        text_truncate(&locator, 0);
        located = add_locator(c, &locator, id);
        if (!located) break;
        origin from = origin_of(c, id, &uses);
        scn_value values[] = {string_value(message), entity_value(id), string_value(locator.data),
                              from.file, from.line};
        more = for_people(c) ? print_offender(c, message, locator.data, from)
                             : table_add(&rows, values);
    }
    if (!for_people(c)) table_end(&rows);
    references_free(&uses);
    text_free(&locator);
    return located;
}

bool command_assert(call *c) {
    const argument *selector = &c->arguments[SELECTOR];
    const char *message = c->arguments[c->arguments[MESSAGE].given ? MESSAGE : SELECTOR].word.data;
    ids offenders = {0};
    size_t total = 0, limit = row_limit(c, TERMINAL_ROWS, LISTED_OFF_TERMINAL);
    bool checked =
        (find_matches(c, selector->selector, limit, &offenders, &total) || fail_in(c, selector)) &&
        list_offenders(c, message, &offenders);
    if (checked && total > offenders.count)
        text_printf(&c->out->pending, "… %zu more; `.maxrows all` shows them\n",
                    total - offenders.count);
    text_printf(&c->note, "%s: %s", total ? "failed" : "passed", message);
    if (total) {
        text_add(&c->note, " (");
        text_add_entities(&c->note, total);
        text_add(&c->note, ")");
    }
    c->maybe_unmatched = checked && !total;
    c->shell->has_findings |= checked && total;
    free(offenders.items);
    return checked;
}
