#include "shell/commands/summary.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_lists(call *c, summary *f) {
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

/* The strings of a field have a size, and no NUL at their end. */
static bool is_string(const scn_value *value, const char *name) {
    return value->kind == SCN_KIND_STRING && value->size == strlen(name) &&
           memcmp(value->data, name, value->size) == 0;
}

static bool is_among(const scn_value *list, const char *name) {
    const scn_value *items = list->data;
    for (size_t i = 0; list->kind == SCN_KIND_LIST && i < list->size; i++)
        if (is_string(&items[i], name)) return true;
    return false;
}

static scn_value field_of(call *c, scn_id id, const char *component, const char *field) {
    scn_value value;
    return scn_field_get(c->txn, id, component, field, &value) == SCN_OK ? value : null_value();
}

static void read_class(call *c, summary *f) {
    scn_value type = null_value();
    if (is_among(&f->components, "GodotNode")) type = field_of(c, f->id, "GodotNode", "type");
    if (is_among(&f->components, "ImportState")) type = field_of(c, f->id, "Asset", "kind");
    f->class_name = type.kind == SCN_KIND_STRING ? type : string_value("");
}

bool summary_read(call *c, scn_id entity, summary *f) {
    f->id = entity;
    text_truncate(&f->locator, 0);
    if (f->id_as_locator)
        text_printf(&f->locator, "@%" PRIu64, entity);
    else if (!add_locator(c, &f->locator, entity))
        return false;
    bool read = ok(c, scn_entity_get_name(c->txn, entity, &f->name)) &&
                ok(c, scn_entity_get_enabled(c->txn, entity, &f->enabled)) &&
                count_children(c, entity, &f->children) && read_lists(c, f);
    if (read) read_class(c, f);
    return read;
}

void summary_free(summary *f) {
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

/* The components that a full import gave to the nodes of this one's file; else null. */
static scn_value imported_components(call *c, const summary *f) {
    scn_key key = {0};
    scn_id file = SCN_NO_ID;
    if (!is_among(&f->components, "Source") || scn_entity_get_key(c->txn, f->id, &key) != SCN_OK ||
        !key.text || !strstr(key.text, "//"))
        return null_value();
    text path = {0};
    text_add_bytes(&path, key.text, (size_t)(strstr(key.text, "//") - key.text));
    scn_entity_find_key(c->txn, &(scn_key){.text = text_string(&path)}, &file);
    text_free(&path);
    return file ? field_of(c, file, "ImportState", "components") : null_value();
}

static bool is_on_every_import(const scn_value *component) {
    static const char *const names[] = {"Transform",  "PostTransform", "GodotNode", "UnityObject",
                                        "GameObject", "Source",        "Asset",     "ImportState"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_string(component, names[i])) return true;
    return false;
}

static void add_listed(text *t, size_t start, const scn_value *name) {
    text ended = {0};
    text_add_bytes(&ended, name->data, name->size);
    if (t->size > start) text_add(t, " ");
    text_add_identifier(t, text_string(&ended));
    text_free(&ended);
}

void text_add_makeup(call *c, text *t, const summary *f) {
    bool is_unity = is_among(&f->components, "UnityObject");
    bool is_full = is_among(&f->components, "Source") &&
                   (is_unity || f->class_name.size || is_among(&f->tags, "resource") ||
                    is_among(&f->tags, "unity.component"));
    if (!f->class_name.size && !is_unity && !is_full) {
        add_names(t, &f->components, text_add_identifier);
        return;
    }
    size_t start = t->size;
    /* A Godot node's class stands for its bases and its script. */
    scn_value implied =
        is_among(&f->components, "GodotNode") ? imported_components(c, f) : null_value();
    scn_value listed =
        is_unity && !is_full ? field_of(c, f->id, "UnityObject", "components") : null_value();
    const scn_value *names = listed.data;
    if (f->class_name.size) add_listed(t, start, &f->class_name);
    for (size_t i = 0; listed.kind == SCN_KIND_LIST && i < listed.size; i++)
        if (names[i].kind == SCN_KIND_STRING && !is_on_every_import(&names[i]))
            add_listed(t, start, &names[i]);
    names = f->components.data;
    for (size_t i = 0; i < f->components.size; i++)
        if (!is_on_every_import(&names[i]) && !is_among(&implied, names[i].data))
            add_listed(t, start, &names[i]);
}

bool wants_id_locators(const argument *locators) {
    return locators->given && strcmp(locators->word.data, "id") == 0;
}

void hint_if_long(const char *locator, bool *hinted) {
    enum { LONG_LOCATOR = 4096 };
    if (*hinted || strnlen(locator, LONG_LOCATOR) < LONG_LOCATOR) return;
    say_hint("each path repeats all its ancestors, so the output grows with the square of the "
             "depth; add `locators id` to get ids in their place");
    *hinted = true;
}

table begin_entity_rows(call *c) {
    static const column columns[] = {{"id"},      {"locator"},  {"name"}, {"parent"},    {"depth"},
                                     {"enabled"}, {"children"}, {"tags"}, {"components"}};
    return call_table(c, columns, COUNT_OF(columns));
}

bool add_entity_row(table *rows, const summary *f, scn_id parent, size_t depth) {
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
