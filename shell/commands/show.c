/* show: all that is known of an entity. */
#include "shell/commands/commands.h"
#include "shell/commands/details.h"
#include "shell/commands/field_value.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHOWN_ENTITIES = 10, SHOWN_IN_LIST = 10, LABEL_WIDTH = 12 };

static size_t list_limit(const call *c) { return row_limit(c, SHOWN_IN_LIST, SHOWN_IN_LIST); }

/* ---- For people ---- */

/* Starts a line and returns the text to finish it in. */
static text *begin_line(call *c, const char *label) {
    text_add(&c->out->pending, "\n  ");
    output_styled(c->out, STYLE_DIM, label);
    text_repeat(&c->out->pending, " ", LABEL_WIDTH - strlen(label));
    return &c->out->pending;
}

static void print_rest(call *c, size_t total) {
    if (total > list_limit(c)) text_printf(begin_line(c, ""), "… %zu more", total - list_limit(c));
}

static bool print_entities(call *c, const char *label, const ids *list) {
    for (size_t i = 0; i < smaller(list->count, list_limit(c)); i++)
        if (!add_locator(c, begin_line(c, i ? "" : label), list->items[i])) return false;
    print_rest(c, list->count);
    return true;
}

static bool print_referrers(call *c, const details *s) {
    for (size_t i = 0; i < smaller(s->referrer_count, list_limit(c)); i++) {
        text *line = begin_line(c, i ? "" : "referrers");
        if (!add_locator(c, line, s->referrers[i].from)) return false;
        text_add(line, "  by ");
        text_add_identifier(line, s->referrers[i].component);
        text_add(line, ".");
        text_add_identifier(line, s->referrers[i].field);
        text_add(line, text_string(&s->referrers[i].steps));
    }
    print_rest(c, s->referrer_count);
    return true;
}

static bool print_component(call *c, const char *name, const scn_value *fields) {
    text *line = &c->out->pending;
    text_add(line, "\n  ");
    text_add_style(line, c->out->colour, STYLE_CYAN);
    text_add_identifier(line, name);
    text_add_style(line, c->out->colour, STYLE_PLAIN);
    return print_fields(c, fields, 4, LABEL_WIDTH - 2);
}

static bool print_details(call *c, const details *s) {
    const summary *f = &s->summary;
    scn_value world = list_value(s->world, 3);
    output_styled(c->out, STYLE_BOLD, f->locator.data);
    text_printf(begin_line(c, "id"), "@%" PRIu64, f->id);
    if (s->key.kind != SCN_KIND_NULL) text_add_literal(begin_line(c, "key"), &s->key);
    text_printf(begin_line(c, "flags"), "%s%s%s", f->enabled ? "enabled" : "disabled",
                s->is_static ? ", static" : "", s->shelved ? ", shelved" : "");
    if (f->tags.size) text_add_tags(begin_line(c, "tags"), &f->tags);
    text_add_literal(begin_line(c, "world"), &world);
    if (f->children) text_printf(begin_line(c, "children"), "%zu", f->children);
    bool printed = print_entities(c, "owns group", &s->members) &&
                   print_entities(c, "in group of", &s->owners) && print_referrers(c, s);
    for (size_t i = 0; printed && i < f->components.size; i++) {
        scn_entry room[SCN_MAX_FIELDS];
        scn_value fields;
        printed = details_read_component(c, s, i, room, &fields) &&
                  print_component(c, details_component_name(s, i), &fields);
    }
    text_add(&c->out->pending, "\n");
    return printed;
}

/* ---- For programs ---- */

static bool add_components_json(call *c, const details *s, text *json) {
    text_add(json, "{");
    for (size_t i = 0; i < s->summary.components.size; i++) {
        scn_entry room[SCN_MAX_FIELDS];
        scn_value fields;
        if (!details_read_component(c, s, i, room, &fields)) return false;
        text_add_json_key(json, details_component_name(s, i));
        text_add_json(json, &fields);
    }
    text_add(json, "}");
    return true;
}

static void add_referrers_json(const details *s, text *json) {
    text_add(json, "[");
    for (size_t i = 0; i < s->referrer_count; i++) {
        const reference *through = &s->referrers[i];
        text_printf(json, "%s{\"id\":%" PRIu64, i ? "," : "", s->referrers[i].from);
        text_add_json_key(json, "component");
        text_add_quoted(json, through->component, strlen(through->component));
        text_add_json_key(json, "field");
        text_add_quoted(json, through->field, strlen(through->field));
        text_add(json, "}");
    }
    text_add(json, "]");
}

static scn_value *entity_values(const ids *list) {
    scn_value *values = allocate(list->count, sizeof *values);
    for (size_t i = 0; i < list->count; i++) values[i] = entity_value(list->items[i]);
    return values;
}

static const column detail_columns[] = {{"id"},
                                        {"locator"},
                                        {"name"},
                                        {"key"},
                                        {"parent"},
                                        {"index"},
                                        {"enabled"},
                                        {"static"},
                                        {"shelved"},
                                        {"children"},
                                        {"tags"},
                                        {"world"},
                                        {"members"},
                                        {"owners"},
                                        {"referrers", true},
                                        {"components", true}};

static bool add_details_row(call *c, table *rows, const details *s) {
    const summary *f = &s->summary;
    text components = {0}, referrers = {0};
    scn_value *members = entity_values(&s->members), *owners = entity_values(&s->owners);
    add_referrers_json(s, &referrers);
    bool read = add_components_json(c, s, &components);
    scn_value values[] = {entity_value(f->id),
                          string_value(f->locator.data),
                          string_value(f->name),
                          s->key,
                          entity_value(s->parent),
                          count_value(s->index),
                          bool_value(f->enabled),
                          bool_value(s->is_static),
                          bool_value(s->shelved),
                          count_value(f->children),
                          f->tags,
                          list_value(s->world, 3),
                          list_value(members, s->members.count),
                          list_value(owners, s->owners.count),
                          string_value(referrers.data),
                          string_value(components.data)};
    if (read) table_add(rows, values);
    text_free(&components);
    text_free(&referrers);
    free(members);
    free(owners);
    return read;
}

static bool show_all(call *c, const ids *entities, const references *all) {
    details s = {0};
    table rows = {0};
    if (!for_people(c)) rows = call_table(c, detail_columns, COUNT_OF(detail_columns));
    bool shown = true;
    for (size_t i = 0; shown && i < entities->count && output_step(c->out); i++) {
        if (i && for_people(c)) text_add(&c->out->pending, "\n");
        shown = details_read(c, entities->items[i], &s, all) &&
                (for_people(c) ? print_details(c, &s) : add_details_row(c, &rows, &s));
    }
    if (!for_people(c)) table_end(&rows);
    details_free(&s);
    return shown;
}

bool command_show(call *c) {
    ids entities = {0};
    references all = {0};
    size_t total, limit = row_limit(c, SHOWN_ENTITIES, SHOWN_ENTITIES);
    bool shown = find_places(c, &c->arguments[0], limit, &entities, &total);
    if (shown && !is_entity(entities.items[0]))
        shown = fail(c, "%s is not an entity; `ls` and `tree` show what is in it",
                     entities.items[0] == SCN_SHELF ? "the shelf" : "the scene");
    shown = shown && references_find(c, &entities, &all) && show_all(c, &entities, &all);
    if (shown && entities.count < total)
        text_printf(&c->out->pending, "\n… %zu more; `.maxrows all` shows them\n",
                    total - entities.count);
    references_free(&all);
    free(entities.items);
    return shown;
}
