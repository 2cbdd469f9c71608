/* The rows of the tree that are in view. The page says which entities are open, and the cost
 * follows their number and that of the rows asked for, never the number of children. */
#include "shell/explorer/routes.h"

#include <stdlib.h>

enum { MOST_ROWS = 1000 };

/* The two forests are rows too, as the children of no entity. */
static const scn_id TOP = SCN_NO_ID;

typedef struct position {
    scn_id id, parent;
    size_t index;
} position;

/* Siblings whose rows follow each other. */
typedef struct stretch {
    scn_id parent;
    size_t first, count;
    size_t depth, row;
} stretch;

typedef struct outline {
    position *open; /* by parent, and then by index */
    size_t open_count;
    stretch *stretches; /* by row */
    size_t count, capacity;
    size_t rows;
} outline;

/* What is not alive is its own parent, and so is never reached. */
static bool find_position(call *c, scn_id id, position *out) {
    *out = (position){id, TOP, id == SCN_SHELF};
    if (!is_entity(id)) return true;
    bool alive;
    out->parent = id;
    return ok(c, scn_entity_is_alive(c->txn, id, &alive)) &&
           (!alive ||
            (parent_of(c, id, &out->parent) && ok(c, scn_entity_index(c->txn, id, &out->index))));
}

static int compare_positions(const void *a, const void *b) {
    const position *left = a, *right = b;
    if (left->parent != right->parent) return left->parent < right->parent ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static bool place_open(call *c, ids *open, outline *o) {
    ids_sort(open);
    o->open = allocate(open->count, sizeof *o->open);
    for (; o->open_count < open->count; o->open_count++)
        if (!find_position(c, open->items[o->open_count], &o->open[o->open_count])) return false;
    qsort(o->open, o->open_count, sizeof *o->open, compare_positions);
    return true;
}

/* The first open child of `parent` from that index on, or NULL. */
static const position *next_open(const outline *o, scn_id parent, size_t index) {
    position wanted = {.parent = parent, .index = index};
    size_t low = 0, high = o->open_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_positions(&o->open[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < o->open_count && o->open[low].parent == parent ? &o->open[low] : NULL;
}

/* `left` is a stack that holds, for each level, the children that have no row yet. */
static bool lay_out(call *c, outline *o) {
    stretch *left = allocate(o->open_count + 1, sizeof *left);
    size_t levels = 0;
    left[levels++] = (stretch){.parent = TOP, .count = 2};
    bool done = true;
    while (done && levels) {
        stretch *level = &left[levels - 1];
        const position *open = next_open(o, level->parent, level->first);
        size_t taken = open ? open->index + 1 - level->first : level->count;
        o->stretches = reserve(o->stretches, &o->capacity, o->count + 1, sizeof *o->stretches);
        o->stretches[o->count++] =
            (stretch){level->parent, level->first, taken, levels - 1, o->rows};
        o->rows += taken;
        level->first += taken;
        level->count -= taken;
        if (!open) {
            levels--;
            continue;
        }
        left[levels] = (stretch){.parent = open->id};
        done = count_children(c, open->id, &left[levels++].count);
    }
    free(left);
    return done;
}

/* SIZE_MAX if it has no row. */
static bool find_row(call *c, const outline *o, scn_id id, size_t *out_row) {
    position at;
    *out_row = SIZE_MAX;
    if (id == SCN_NO_ID) return true;
    if (!find_position(c, id, &at)) return false;
    for (const stretch *s = o->stretches; s < o->stretches + o->count; s++)
        if (s->parent == at.parent && at.index >= s->first && at.index - s->first < s->count)
            *out_row = s->row + at.index - s->first;
    return true;
}

static bool open_ancestors(request *r, const ids *revealed, ids *open) {
    begin_member(&r->json, "opened", "[");
    for (size_t i = 0; i < smaller(revealed->count, MOST_ROWS); i++)
        for (position at = {.parent = revealed->items[i]}; is_entity(at.parent);) {
            if (!find_position(&r->call, at.parent, &at)) return false;
            if (at.parent == at.id) break;
            ids_push(open, at.parent);
            scn_value parent = place_value(at.parent);
            begin_element(&r->json, "");
            text_add_json(&r->json, &parent);
        }
    text_add(&r->json, "]");
    return true;
}

static bool add_row(request *r, const stretch *s, size_t index, summary *f) {
    call *c = &r->call;
    text *t = &r->json;
    scn_id id = index ? SCN_SHELF : SCN_SCENE;
    size_t count;
    begin_element(t, "{");
    if (s->parent == TOP) {
        if (!count_children(c, id, &count)) return false;
        put_value(t, "id", place_value(id));
        put_count(t, "children", count);
    } else {
        if (!ok(c, scn_entity_children(c->txn, s->parent, index, &id, 1, &count)) ||
            !summary_read(c, id, f))
            return false;
        put_summary(r, f);
    }
    put_value(t, "parent", place_value(s->parent));
    put_count(t, "index", index);
    put_count(t, "depth", s->depth);
    text_add(t, "}");
    return true;
}

static bool put_rows(request *r, const outline *o, size_t first, size_t count) {
    summary f = {.id_as_locator = true};
    bool added = true;
    put_count(&r->json, "total", o->rows);
    put_count(&r->json, "first", first);
    begin_member(&r->json, "rows", "[");
    for (const stretch *s = o->stretches; s < o->stretches + o->count; s++) {
        size_t end = smaller(first + count, s->row + s->count);
        for (size_t row = larger(first, s->row); added && row < end; row++)
            added = add_row(r, s, s->first + row - s->row, &f);
    }
    text_add(&r->json, "]");
    summary_free(&f);
    return added;
}

/* The rows lie round the anchor if that has one, so the view stays put when rows come and go. */
static bool put_window(request *r, const outline *o, scn_id anchor) {
    size_t count = smaller(number_parameter(r, "count", 100), MOST_ROWS), row;
    size_t first = number_parameter(r, "first", 0);
    if (!find_row(&r->call, o, anchor, &row)) return false;
    if (row != SIZE_MAX) {
        first = row - smaller(row, count / 2);
        put_count(&r->json, "anchor", row);
    }
    return put_rows(r, o, smaller(first, o->rows - smaller(o->rows, count)), count);
}

bool route_tree(request *r) {
    ids open = {0}, revealed = {0};
    outline o = {0};
    places_parameter(r, "open", &open);
    places_parameter(r, "reveal", &revealed);
    bool done = open_ancestors(r, &revealed, &open) && place_open(&r->call, &open, &o) &&
                lay_out(&r->call, &o) && put_window(r, &o, place_parameter(r, "anchor"));
    free(open.items);
    free(revealed.items);
    free(o.open);
    free(o.stretches);
    return done;
}

bool route_entities(request *r) {
    call *c = &r->call;
    ids wanted = {0};
    places_parameter(r, "ids", &wanted);
    summary f = {.id_as_locator = !number_parameter(r, "paths", 0)};
    bool read = wanted.count <= MOST_ROWS ||
                fail_as(c, SCN_LIMIT, "ask for at most %d entities at once", MOST_ROWS);
    begin_member(&r->json, "rows", "[");
    for (size_t i = 0; read && i < wanted.count; i++) {
        bool alive = false;
        read = ok(c, scn_entity_is_alive(c->txn, wanted.items[i], &alive)) &&
               (!alive || summary_read(c, wanted.items[i], &f));
        if (!read || !alive) continue;
        begin_element(&r->json, "{");
        put_summary(r, &f);
        put_string(&r->json, "locator", f.locator.data);
        text_add(&r->json, "}");
    }
    text_add(&r->json, "]");
    summary_free(&f);
    free(wanted.items);
    return read;
}
