/* diff: lines to read for people, and a row for each difference for programs. */
#include "shell/commands/commands.h"
#include "shell/commands/summary.h"
#include "shell/state/lookup.h"
#include "shell/state/saves.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LINES_ON_TERMINAL = 200, LONGEST_VALUE = 100 };

typedef struct report {
    call *call;
    table rows;
    text heading; /* the entity that the lines are about */
    uint64_t count, limit;
    bool hinted;
} report;

static void add_value(report *r, const scn_value *value, bool is_locator) {
    output *out = r->call->out;
    text spelled = {0};
    if (is_locator)
        text_add_display(&spelled, value);
    else
        text_add_literal(&spelled, value);
    bool whole = is_locator || !out->is_terminal || r->call->shell->mode == MODE_LINE;
    text_add_fitted(&out->pending, spelled.data, spelled.size, whole ? SIZE_MAX : LONGEST_VALUE);
    text_free(&spelled);
}

static void print_heading(report *r, const char *mark, style chosen, const char *locator) {
    text line = {0};
    text_printf(&line, "%s ", mark);
    text_add_safe_string(&line, locator);
    output_styled(r->call->out, chosen, line.data);
    text_add(&r->call->out->pending, "\n");
    text_free(&line);
    text_truncate(&r->heading, 0);
    text_add(&r->heading, locator);
}

static void add_subject(text *line, const scn_difference *d) {
    switch (d->kind) {
    case SCN_DIFFERENCE_TAG_ADDED:
    case SCN_DIFFERENCE_TAG_REMOVED:
        text_add(line, d->kind == SCN_DIFFERENCE_TAG_ADDED ? "+ " : "- ");
        text_add_tag(line, d->subject);
        break;
    case SCN_DIFFERENCE_COMPONENT_ADDED:
    case SCN_DIFFERENCE_COMPONENT_REMOVED:
        text_add(line, d->kind == SCN_DIFFERENCE_COMPONENT_ADDED ? "+ " : "- ");
        text_add_identifier(line, d->subject);
        break;
    case SCN_DIFFERENCE_FIELD:
        text_add_identifier(line, d->subject);
        text_add(line, ".");
        if (strpbrk(d->field, ".[") ||
            *d->field == '`') /* a path into the field, as a statement spells it */
            text_add_safe_string(line, d->field);
        else
            text_add_identifier(line, d->field);
        break;
    default:
        text_printf(line, "%s%s", scn_difference_kind_name(d->kind), *d->subject ? " " : "");
        text_add_safe_string(line, d->subject);
    }
}

/* The numbers of a tag's instances matter only when there are several. */
static bool has_values(const scn_difference *d) {
    if (d->kind == SCN_DIFFERENCE_TAG_ADDED || d->kind == SCN_DIFFERENCE_TAG_REMOVED)
        return d->old_value.integer > 1 || d->new_value.integer > 1;
    return d->old_value.kind != SCN_KIND_NULL || d->new_value.kind != SCN_KIND_NULL;
}

static void print_difference(report *r, const scn_difference *d) {
    text *line = &r->call->out->pending;
    if (d->kind == SCN_DIFFERENCE_CREATED || d->kind == SCN_DIFFERENCE_DESTROYED) {
        bool created = d->kind == SCN_DIFFERENCE_CREATED;
        print_heading(r, created ? "created  " : "destroyed", created ? STYLE_GREEN : STYLE_RED,
                      d->locator);
        return;
    }
    if (strcmp(text_string(&r->heading), d->locator) != 0)
        print_heading(r, "changed  ", STYLE_YELLOW, d->locator);
    if (*d->locator) text_add(line, "            ");
    add_subject(line, d);
    if (has_values(d)) {
        text_add(line, ": ");
        add_value(r, &d->old_value, d->kind == SCN_DIFFERENCE_MOVED);
        text_add(line, " → ");
        add_value(r, &d->new_value, d->kind == SCN_DIFFERENCE_MOVED);
    }
    text_add(line, "\n");
}

static size_t child_count_of(const scn_value *value) {
    if (value->kind == SCN_KIND_MAP || value->kind == SCN_KIND_STRUCT) return 2 * value->size;
    return value->kind == SCN_KIND_LIST ? value->size : 0;
}

/* A copy with locators for its entities, as the ids of an import in memory mean nothing. */
static scn_value locate(call *c, const scn_value *value) {
    scn_value copy = *value;
    if (value->kind == SCN_KIND_ENTITY) {
        text locator = {0};
        (void)add_any_locator(c, &locator, (scn_id)value->integer);
        return (scn_value){SCN_KIND_STRING, .data = locator.data, .size = locator.size};
    }
    size_t count = child_count_of(value);
    scn_value *items = count ? allocate(count, sizeof *items) : NULL;
    for (size_t i = 0; i < count; i++) items[i] = locate(c, (const scn_value *)value->data + i);
    if (count) copy.data = items;
    return copy;
}

static void free_located(const scn_value *copy, const scn_value *value) {
    size_t count = child_count_of(value);
    for (size_t i = 0; i < count; i++)
        free_located((const scn_value *)copy->data + i, (const scn_value *)value->data + i);
    if (count || value->kind == SCN_KIND_ENTITY) free((void *)copy->data);
}

static bool add_as_given(report *r, const scn_difference *d) {
    r->count++;
    hint_if_long(d->locator, &r->hinted);
    if (for_people(r->call)) {
        if (r->count <= r->limit) print_difference(r, d);
        return output_step(r->call->out);
    }
    scn_value values[] = {string_value(scn_difference_kind_name(d->kind)),
                          entity_value(d->entity),
                          string_or_null(d->locator),
                          string_or_null(d->subject),
                          string_or_null(d->field),
                          d->old_value,
                          d->new_value};
    return table_add(&r->rows, values);
}

static bool add_difference(report *r, const scn_difference *d) {
    if (!r->call->shell->has_made_up_ids) return add_as_given(r, d);
    scn_difference located = *d;
    located.old_value = locate(r->call, &d->old_value);
    located.new_value = locate(r->call, &d->new_value);
    bool more = add_as_given(r, &located);
    free_located(&located.old_value, &d->old_value);
    free_located(&located.new_value, &d->new_value);
    return more;
}

static report begin_report(call *c) {
    static const column columns[] = {{"change"}, {"id"},  {"locator"}, {"subject"},
                                     {"field"},  {"old"}, {"new"}};
    report r = {.call = c,
                .limit = row_limit(c, c->shell->diffs ? SIZE_MAX : LINES_ON_TERMINAL, SIZE_MAX)};
    if (!for_people(c)) r.rows = call_table(c, columns, COUNT_OF(columns));
    return r;
}

static void end_report(report *r) {
    if (!for_people(r->call)) table_end(&r->rows);
    r->call->shell->has_findings |= r->count && r->call->shell->wants_exit_code;
    text_free(&r->heading);
}

void diff_whole_file(call *c, const char *path, bool is_created) {
    report r = begin_report(c);
    add_as_given(&r,
                 &(scn_difference){is_created ? SCN_DIFFERENCE_CREATED : SCN_DIFFERENCE_DESTROYED,
                                   SCN_NO_ID, path, "", ""});
    end_report(&r);
}

static scn_diff_match chosen_match(const argument *by) {
    if (!by->given) return SCN_DIFF_AUTO;
    if (strcmp(by->word.data, "id") == 0) return SCN_DIFF_BY_ID;
    return strcmp(by->word.data, "key") == 0 ? SCN_DIFF_BY_KEY : SCN_DIFF_BY_PATH;
}

static scn_diff_options options_for(scn_diff_match match, const argument *locators) {
    return (scn_diff_options){.struct_size = sizeof(scn_diff_options),
                              .match = match,
                              .flags = wants_id_locators(locators) ? SCN_DIFF_ID_LOCATORS : 0};
}

static bool print_and_close(call *c, scn_diff *diff) {
    report r = begin_report(c);
    const scn_difference *difference;
    scn_status status;
    while ((status = scn_diff_next(diff, &difference)) == SCN_OK && add_difference(&r, difference))
        continue;
    bool compared = status == SCN_DONE || ok(c, status);
    end_report(&r);
    if (r.count > r.limit)
        text_printf(&c->out->pending, "… %" PRIu64 " more; `.maxrows all` shows them\n",
                    r.count - r.limit);
    if (status == SCN_DONE && !r.count) text_add(&c->note, "no differences");
    if (status == SCN_DONE && r.count)
        text_add_count(&c->note, r.count, "difference", "differences");
    scn_diff_close(diff);
    return compared;
}

bool diff_with_file(call *c, const char *path, scn_diff_options options) {
    scn_source source = scene_source(c->shell, path);
    scn_diff *diff = NULL;
    options.project = c->shell->root;
    scn_status status = scn_diff_open_from(c->txn, &source, &options, &diff);
    return (c->shell->diffs ? ok(c, status) : ok_reading(c, status)) && print_and_close(c, diff);
}

bool command_diff(call *c) {
    return diff_with_file(c, c->arguments[0].word.data,
                          options_for(chosen_match(&c->arguments[1]), &c->arguments[2]));
}

bool command_diff_revision(call *c) {
    scn_diff_options options = options_for(SCN_DIFF_BY_ID, &c->arguments[2]);
    scn_diff *diff = NULL;
    return ok(c, scn_diff_open_revision(c->txn, c->arguments[1].number, &options, &diff)) &&
           print_and_close(c, diff);
}
