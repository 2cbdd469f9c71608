/* cd, pwd and ls. */
#include "shell/commands/commands.h"
#include "shell/commands/summary.h"

#include <stdlib.h>

enum {
    LISTED_OFF_TERMINAL = 1000 /* by `ls`, for people */
};

bool command_cd(call *c) {
    const argument *where = &c->arguments[0];
    place *here = &c->shell->place;
    scn_id target = SCN_SCENE;
    if (strcmp(text_string(&where->word), "-") == 0) {
        target = here->previous;
        if (!target || !place_exists(c, target))
            return fail(c, "there is no earlier place to go back to");
    } else if (where->given && !find_one(c, where, &target)) {
        return false;
    }
    here->previous = current_entity(c->shell);
    return place_set(c, target);
}

bool command_pwd(call *c) {
    static const column columns[] = {{"id"}, {"locator"}};
    const char *locator = current_locator(c->shell);
    scn_value values[] = {entity_value(current_entity(c->shell)), string_value(locator)};
    print_answer(c, locator, columns, values, COUNT_OF(columns));
    return true;
}

typedef struct listing {
    table rows;
    summary child;
    bool short_names; /* the children are the current entity's, so a name finds them */
    bool stopped;
} listing;

/* A name that would pass for a keyword or a comment where a selector starts gets "./". */
static void text_add_relative(text *t, const char *step) {
    text statement = {0};
    scn_query *query = NULL;
    text_printf(&statement, "destroy %s", step);
    if (scn_query_prepare(text_string(&statement), &query, NULL, NULL) != SCN_OK) text_add(t, "./");
    text_add(t, step);
    scn_query_destroy(query);
    text_free(&statement);
}

static bool add_short_row(call *c, listing *l) {
    const summary *f = &l->child;
    text name = {0}, tags = {0}, components = {0};
    if (l->short_names) text_add_relative(&name, last_step(f->locator.data));
    text_add_tags(&tags, &f->tags);
    if (!f->enabled) text_add(&tags, tags.size ? " (disabled)" : "(disabled)");
    text_add_makeup(c, &components, f);
    scn_value values[] = {entity_value(f->id),
                          string_value(l->short_names ? text_string(&name) : f->locator.data),
                          count_value(f->children), string_value(text_string(&tags)),
                          string_value(text_string(&components))};
    bool more = table_add(&l->rows, values);
    text_free(&name);
    text_free(&tags);
    text_free(&components);
    return more;
}

static bool list_children(call *c, listing *l, scn_id parent) {
    size_t count, depth = 0;
    if (!count_children(c, parent, &count)) return false;
    if (count && is_entity(parent) && !for_people(c)) {
        if (!depth_of(c, parent, SIZE_MAX, &depth)) return false;
        depth++;
    }
    size_t shown = smaller(count, l->rows.format.max_rows - l->rows.shown);
    l->rows.hidden += count - shown;
    for (size_t i = 0; i < shown && !l->stopped; i++) {
        scn_id child;
        if (!ok(c, scn_entity_children(c->txn, parent, i, &child, 1, &count)) ||
            !summary_read(c, child, &l->child))
            return false;
        l->stopped = !(for_people(c) ? add_short_row(c, l)
                                     : add_entity_row(&l->rows, &l->child, parent, depth));
    }
    return true;
}

bool command_ls(call *c) {
    ids parents = {0};
    size_t total;
    bool listed = find_places(c, &c->arguments[0], SIZE_MAX, &parents, &total);
    if (listed) {
        listing l = {.short_names = total == 1 && parents.items[0] == current_entity(c->shell)};
        const column columns[] = {
            {"id"}, {l.short_names ? "name" : "locator"}, {"children"}, {"tags"}, {"components"}};
        l.rows = for_people(c) ? call_table(c, columns, COUNT_OF(columns)) : begin_entity_rows(c);
        l.rows.format.max_rows = row_limit(c, TERMINAL_ROWS, LISTED_OFF_TERMINAL);
        for (size_t i = 0; listed && !l.stopped && i < parents.count; i++)
            listed = list_children(c, &l, parents.items[i]);
        if (for_people(c) && c->arguments[0].given && !l.rows.shown)
            text_add(&c->note, "no children; `find` lists the matches themselves");
        table_end(&l.rows);
        summary_free(&l.child);
    }
    free(parents.items);
    return listed;
}
