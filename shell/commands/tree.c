/* tree. For people it first measures, a bounded number of lines at a time, how deep and how wide it
 * can go, so that its cost follows what it prints. */
#include "shell/commands/commands.h"
#include "shell/commands/summary.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LINES_ON_TERMINAL = 100, LINES_ELSEWHERE = 1000, NARROWEST = 20, DEEPEST = 32 };

/* Levels below the roots, and children of each entity. */
typedef struct limits {
    size_t depth, width;
} limits;

typedef struct level {
    scn_id parent;
    size_t next, shown, total; /* of its children */
} level;

typedef struct traversal {
    call *call;
    limits limits;
    level *levels;
    size_t depth, capacity;
} traversal;

typedef enum step_kind { STEP_FAILED, STEP_END, STEP_CHILD, STEP_REST } step_kind;

/* Makes the entity's children come next, unless they are too deep. */
static bool descend(traversal *t, scn_id parent) {
    if (t->depth >= t->limits.depth) return true;
    level l = {.parent = parent};
    if (!count_children(t->call, parent, &l.total)) return false;
    /* A line that says "1 more" might as well show it. */
    l.shown = l.total && l.total - 1 > t->limits.width ? t->limits.width : l.total;
    t->levels = reserve(t->levels, &t->capacity, t->depth + 1, sizeof l);
    t->levels[t->depth++] = l;
    return true;
}

/* Gives the next child of the innermost level, or stands for its children that are left out. */
static step_kind step(traversal *t, scn_id *out_child) {
    while (t->depth && t->levels[t->depth - 1].next == t->levels[t->depth - 1].total) t->depth--;
    if (!t->depth) return STEP_END;
    level *l = &t->levels[t->depth - 1];
    if (l->next == l->shown) {
        l->next = l->total;
        return STEP_REST;
    }
    size_t rest;
    scn_status status =
        scn_entity_children(t->call->txn, l->parent, l->next++, out_child, 1, &rest);
    return ok(t->call, status) ? STEP_CHILD : STEP_FAILED;
}

/* A failure counts as too many lines; printing then meets it again. */
static bool fits(call *c, const ids *roots, limits tried, size_t budget) {
    traversal t = {.call = c, .limits = tried};
    size_t lines = 0;
    for (size_t i = 0; i < smaller(roots->count, tried.width) && lines <= budget; i++) {
        scn_id entity = roots->items[i];
        for (step_kind kind = STEP_CHILD; kind != STEP_END && ++lines <= budget;
             kind = step(&t, &entity))
            if (kind == STEP_FAILED || (kind == STEP_CHILD && !descend(&t, entity))) lines = budget;
    }
    free(t.levels);
    return lines <= budget;
}

static limits choose_limits(call *c, const ids *roots, const argument *depth,
                            const argument *width) {
    limits chosen = {depth->given ? (size_t)depth->number : SIZE_MAX,
                     width->given ? (size_t)width->number : SIZE_MAX};
    size_t budget =
        row_limit(c, depth->given ? LINES_ELSEWHERE : LINES_ON_TERMINAL, LINES_ELSEWHERE);
    if (budget == SIZE_MAX) return chosen;

    if (!depth->given) chosen.depth = DEEPEST;
    if (fits(c, roots, chosen, budget)) return chosen;
    if (!width->given) chosen.width = NARROWEST;
    if (!depth->given) {
        chosen.depth = 1;
        while (chosen.depth < DEEPEST &&
               fits(c, roots, (limits){chosen.depth + 1, chosen.width}, budget))
            chosen.depth++;
    }
    while (!width->given && chosen.width < budget &&
           fits(c, roots, (limits){chosen.depth, chosen.width * 2}, budget))
        chosen.width *= 2;
    return chosen;
}

typedef struct printer {
    traversal traversal;
    table rows; /* for programs */
    summary summary;
    text part;
    size_t room; /* columns left in the line */
    bool left_out, hinted;
} printer;

/* Prints and clears p->part, as far as there is room. */
static void print_part(printer *p, const char *gap, style chosen) {
    output *out = p->traversal.call->out;
    if (p->part.size && p->room > strlen(gap) + 1) {
        text fitted = {0};
        p->room -= strlen(gap);
        p->room -= text_add_fitted(&fitted, p->part.data, p->part.size, p->room);
        text_add(&out->pending, gap);
        output_styled(out, chosen, text_string(&fitted));
        text_free(&fitted);
    }
    text_truncate(&p->part, 0);
}

static void print_branches(printer *p) {
    const traversal *t = &p->traversal;
    for (size_t i = 0; i < t->depth; i++) {
        bool last = t->levels[i].next == t->levels[i].total;
        text_add(&p->part, i + 1 < t->depth ? (last ? "   " : "│  ") : (last ? "└─ " : "├─ "));
    }
    output_styled(t->call->out, STYLE_DIM, text_string(&p->part));
    text_truncate(&p->part, 0);
    size_t width = output_width(t->call->out);
    p->room = width - smaller(width, 3 * t->depth);
}

/* The name and the id are never cut, so that either can be pasted. */
static void print_entity(printer *p) {
    const summary *f = &p->summary;
    output *out = p->traversal.call->out;
    const char *name = p->traversal.depth ? last_step(f->locator.data) : f->locator.data;
    print_branches(p);
    output_styled(out, f->children ? STYLE_BOLD : STYLE_PLAIN, name);
    if (f->locator.data[f->locator.size - 1] == '"' || !strchr(last_step(name), '@'))
        text_printf(&p->part, " @%" PRIu64, f->id);
    output_styled(out, STYLE_DIM, text_string(&p->part));
    p->room -= smaller(p->room, display_width(name, strlen(name)) + p->part.size);
    text_truncate(&p->part, 0);

    if (f->children && p->traversal.depth >= p->traversal.limits.depth) {
        text_add(&p->part, "(");
        text_add_count(&p->part, f->children, "child)", "children)");
        print_part(p, " ", STYLE_DIM);
        p->left_out = true;
    }
    if (!f->enabled) text_add(&p->part, "(disabled)");
    print_part(p, " ", STYLE_RED);
    text_add_tags(&p->part, &f->tags);
    print_part(p, "  ", STYLE_YELLOW);
    text_add_makeup(p->traversal.call, &p->part, f);
    print_part(p, "  ", STYLE_CYAN);
    text_add(&out->pending, "\n");
}

static void print_rest(printer *p, size_t count) {
    output *out = p->traversal.call->out;
    print_branches(p);
    text_printf(&p->part, "… %zu more", count);
    print_part(p, "", STYLE_DIM);
    text_add(&out->pending, "\n");
    p->left_out = true;
}

/* `depth` is that of the root's children. */
static bool visit(printer *p, scn_id entity, size_t depth) {
    traversal *t = &p->traversal;
    call *c = t->call;
    if (!is_entity(entity)) {
        if (for_people(c)) text_add(&c->out->pending, entity == SCN_SHELF ? "~/\n" : "/\n");
        return descend(t, entity);
    }
    scn_id parent;
    if (!summary_read(c, entity, &p->summary) || !parent_of(c, entity, &parent)) return false;
    if (for_people(c)) {
        print_entity(p);
    } else {
        hint_if_long(p->summary.locator.data, &p->hinted);
        add_entity_row(&p->rows, &p->summary, parent, depth + t->depth - 1);
    }
    return descend(t, entity);
}

static bool print_tree(printer *p, scn_id root) {
    traversal *t = &p->traversal;
    size_t depth = 0;
    if (is_entity(root) && !depth_of(t->call, root, SIZE_MAX, &depth)) return false;
    depth += is_entity(root);
    scn_id entity = root;
    for (step_kind kind = STEP_CHILD; kind != STEP_END && output_step(t->call->out);
         kind = step(t, &entity)) {
        if (kind == STEP_FAILED || (kind == STEP_CHILD && !visit(p, entity, depth))) return false;
        if (kind == STEP_REST && for_people(t->call))
            print_rest(p, t->levels[t->depth - 1].total - t->levels[t->depth - 1].shown);
    }
    t->depth = 0;
    return true;
}

static bool print_trees(call *c, const ids *roots, size_t total) {
    const argument *depth = &c->arguments[1], *width = &c->arguments[2];
    printer p = {.traversal = {.call = c, .limits = choose_limits(c, roots, depth, width)}};
    size_t shown = smaller(roots->count, larger(p.traversal.limits.width, 1));
    p.summary.id_as_locator = !for_people(c) && wants_id_locators(&c->arguments[3]);
    if (!for_people(c)) p.rows = begin_entity_rows(c);
    bool printed = true;
    for (size_t i = 0; printed && i < shown && output_step(c->out); i++)
        printed = print_tree(&p, roots->items[i]);

    if (!for_people(c))
        table_end(&p.rows);
    else if (printed && shown < total)
        print_rest(&p, total - shown);
    if (p.left_out && !depth->given && !width->given)
        output_styled(c->out, STYLE_DIM, "`depth N` and `width N` show more; N may be `all`\n");
    free(p.traversal.levels);
    summary_free(&p.summary);
    text_free(&p.part);
    return printed;
}

bool command_tree(call *c) {
    ids roots = {0};
    size_t total, limit = row_limit(c, LINES_ELSEWHERE, LINES_ELSEWHERE);
    if (c->arguments[2].given) limit = larger((size_t)c->arguments[2].number, 1);
    bool printed =
        find_places(c, &c->arguments[0], limit, &roots, &total) && print_trees(c, &roots, total);
    free(roots.items);
    return printed;
}
