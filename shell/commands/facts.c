#include "shell/commands/facts.h"

#include <inttypes.h>
#include <stdlib.h>

bool add_locator(call *c, text *t, scn_id entity) {
    char small[512];
    size_t length;
    if (!ok(c, scn_entity_locator(c->txn, entity, small, sizeof small, &length))) return false;
    if (length >= sizeof small)
        return ok(c, scn_entity_locator(c->txn, entity, text_extend(t, length), length + 1, NULL));
    text_add_bytes(t, small, length);
    return true;
}

bool add_any_locator(call *c, text *t, scn_id entity) {
    bool alive;
    if (!ok(c, scn_entity_is_alive(c->txn, entity, &alive))) return false;
    if (alive) return add_locator(c, t, entity);
    text_printf(t, "@%" PRIu64, entity);
    return true;
}

bool parent_of(call *c, scn_id entity, scn_id *out_parent) {
    scn_status status = scn_entity_parent(c->txn, entity, out_parent);
    if (status != SCN_NOT_FOUND) return ok(c, status);
    bool shelved = false;
    status = scn_entity_is_shelved(c->txn, entity, &shelved);
    *out_parent = shelved ? SCN_SHELF : SCN_SCENE;
    return ok(c, status);
}

bool depth_of(call *c, scn_id entity, size_t limit, size_t *out_depth) {
    for (*out_depth = 0; *out_depth < limit; ++*out_depth) {
        if (!parent_of(c, entity, &entity)) return false;
        if (!is_entity(entity)) break;
    }
    return true;
}

bool count_children(call *c, scn_id parent, size_t *out_count) {
    return ok(c, scn_entity_children(c->txn, parent, 0, NULL, 0, out_count));
}

/* Goes on until it has met more than `limit`. Without `matches` it only counts, in the order that
 * is fastest. */
static bool read_matches(call *c, const scn_query *selector, size_t limit, ids *matches,
                         size_t *out_met) {
    scn_cursor_options options = {
        .struct_size = sizeof options, .current = current_entity(c->shell), .tree_order = matches};
    scn_cursor *cursor = NULL;
    scn_matches batch;
    scn_status status = scn_cursor_open(c->txn, selector, &options, &cursor);
    *out_met = 0;
    while (status == SCN_OK && *out_met <= limit &&
           (status = scn_cursor_next(cursor, &batch)) == SCN_OK) {
        for (size_t i = 0; matches && i < batch.count && matches->count < limit; i++)
            ids_push(matches, batch.ids[i]);
        *out_met += batch.count;
    }
    bool read = status == SCN_DONE || ok(c, status);
    scn_cursor_close(cursor);
    return read;
}

bool find_matches(call *c, const scn_query *selector, size_t limit, ids *matches, size_t *total) {
    size_t met;
    bool found = read_matches(c, selector, limit, matches, &met) &&
                 (met <= limit || read_matches(c, selector, SIZE_MAX, NULL, &met));
    *total += met;
    return found;
}

bool find_one(call *c, const argument *given, scn_id *out_id) {
    return ok(c, scn_query_one(c->txn, given->selector, current_entity(c->shell), out_id)) ||
           fail_in(c, given);
}

bool find_places(call *c, const argument *given, size_t limit, ids *places, size_t *total) {
    *total = 0;
    scn_id only = current_entity(c->shell);
    if (given->given) {
        if (!find_matches(c, given->selector, limit, places, total)) return fail_in(c, given);
        if (*total) return true;
        if (!find_one(c, given, &only))
            return c->error.status == SCN_NOT_FOUND &&
                   fail_at(c, given->offset, given->length, "nothing matches %s", given->word.data);
    }
    ids_push(places, only);
    *total = 1;
    return true;
}

static bool read_lists(call *c, facts *f) {
    size_t tag_count, component_count;
    if (!ok(c, scn_tag_list(c->txn, f->id, NULL, 0, &tag_count)) ||
        !ok(c, scn_component_list(c->txn, f->id, NULL, 0, &component_count)))
        return false;
    scn_tag_instance *tags = allocate(tag_count, sizeof *tags);
    const char **components = allocate(component_count, sizeof *components);
    bool read =
        ok(c, scn_tag_list(c->txn, f->id, tags, tag_count, &tag_count)) &&
        ok(c, scn_component_list(c->txn, f->id, components, component_count, &component_count));
    f->items = resize(f->items, tag_count + component_count, sizeof *f->items);
    for (size_t i = 0; read && i < tag_count; i++) f->items[i] = string_value(tags[i].tag);
    for (size_t i = 0; read && i < component_count; i++)
        f->items[tag_count + i] = string_value(components[i]);
    f->tags = list_value(f->items, tag_count);
    f->components = list_value(f->items + tag_count, component_count);
    free(tags);
    free(components);
    return read;
}

bool facts_read(call *c, scn_id entity, facts *f) {
    f->id = entity;
    text_truncate(&f->locator, 0);
    return add_locator(c, &f->locator, entity) &&
           ok(c, scn_entity_get_name(c->txn, entity, &f->name)) &&
           ok(c, scn_entity_get_enabled(c->txn, entity, &f->enabled)) &&
           count_children(c, entity, &f->children) && read_lists(c, f);
}

void facts_free(facts *f) {
    text_free(&f->locator);
    free(f->items);
}

const char *last_step(const char *locator) {
    const char *step = locator;
    bool quoted = false;
    for (const char *at = locator; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (*at == '/' && !quoted)
            step = at + 1;
    }
    return step;
}

static void add_names(text *t, const scn_value *list, void (*add_name)(text *, const char *)) {
    const scn_value *names = list->data;
    for (size_t i = 0; i < list->size; i++) {
        if (i) text_add(t, " ");
        add_name(t, names[i].data);
    }
}

void text_add_tags(text *t, const scn_value *tags) { add_names(t, tags, text_add_tag); }

void text_add_components(text *t, const scn_value *components) {
    add_names(t, components, text_add_identifier);
}

const char **list_schema(call *c, size_t *out_count) {
    if (!ok(c, scn_schema_list(c->txn, NULL, 0, out_count))) return NULL;
    const char **names = allocate(*out_count, sizeof *names);
    if (ok(c, scn_schema_list(c->txn, names, *out_count, out_count))) return names;
    free(names);
    return NULL;
}

scn_tag_info *list_tag_types(call *c, size_t *out_count) {
    if (!ok(c, scn_tag_list_types(c->txn, "", NULL, 0, out_count))) return NULL;
    scn_tag_info *types = allocate(*out_count, sizeof *types);
    if (ok(c, scn_tag_list_types(c->txn, "", types, *out_count, out_count))) return types;
    free(types);
    return NULL;
}

table begin_entity_rows(call *c) {
    static const column columns[] = {{"id"},      {"locator"},  {"name"}, {"parent"},    {"depth"},
                                     {"enabled"}, {"children"}, {"tags"}, {"components"}};
    return call_table(c, columns, COUNT_OF(columns));
}

bool add_entity_row(table *rows, const facts *f, scn_id parent, size_t depth) {
    scn_value values[] = {entity_value(f->id),
                          string_value(f->locator.data),
                          string_value(f->name),
                          entity_value(parent),
                          count_value(depth),
                          bool_value(f->enabled),
                          count_value(f->children),
                          f->tags,
                          f->components};
    return table_add(rows, values);
}
