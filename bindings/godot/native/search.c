/* A node for each row of a load: one that the game has, or else a new one. */
#include "load.h"

#include <string.h>

/* Of homes that wait for their homes, which only an edited save has many of. */
enum { MOST_DEPTH = 200 };

typedef struct search {
    load *load;
    tracker *tree;
    bool may_make;
} search;

static object *adopt_record(tracker *tree, row *by, record *of) {
    if (!of || of->entity) return NULL;
    set_key(tree, of, by->key);
    set_entity(tree, of, by->entity);
    by->record = of;
    return node_of(of);
}

/* The node need not be in the tree yet. */
static object *adopt(tracker *tree, row *by, object *node) {
    record *of = node ? track(tree, node) : NULL;
    if (node && !of) of = track_as_part(tree, node, NULL, "", "");
    return adopt_record(tree, by, of);
}

static bool is_complete(const load *self) {
    FOR_ROWS(each, self) {
        if (!each->record) return false;
    }
    return true;
}

/* A part is found through its home instead, which may be made anew with a part of its own. */
bool find_by_keys(load *self) {
    FOR_ROWS(each, self) {
        tracker *tree = &self->mirror->tree;
        if (!each->home) adopt(tree, each, node_of(table_get(&tree->by_key, (uint64_t)each->key)));
    }
    return is_complete(self);
}

/* ---- Nodes that the game has ---- */

static object *part_for(const search *in, const row *of, object *home) {
    arena *scratch = &in->load->mirror->scratch;
    char *path = arena_take(scratch, of->origin.part.count + 1, 1);
    if (!path || !of->origin.part.count) return NULL;
    memcpy(path, of->origin.part.data, of->origin.part.count);
    path[of->origin.part.count] = 0;
    object *part = node_of(find_part(in->tree, home, path));
    arena_reset(scratch);
    return part;
}

/* Spare children are those that code made, and that no row has. */
static bool offer_spare(const search *in, object *parent) {
    variant self = from_object(parent), spare = construct(TYPE(ARRAY), NULL);
    for (int64_t i = child_count(parent); i-- > 0;) {
        const record *child = track(in->tree, child_at(parent, i));
        if (node_of(child) && !child->entity && !child->part[0])
            array_append(&spare, from_object(node_of(child)));
    }
    bool has_any = items_of(&spare).count;
    if (has_any) discard(CALL(&in->load->hooks, note_spare, &self, &spare));
    drop(&spare);
    return has_any;
}

static variant kind_of(const row *of) {
    return ARRAY(from_slice(of->kind.instance), from_slice(of->kind.script),
                 from_slice(of->kind.type));
}

static object *take_node(variant result) {
    object *node = as_object(&result);
    drop(&result);
    return node;
}

static object *spare_for(const search *in, const row *of, row *above) {
    object *parent = node_of_row(in->load, above);
    if (above->children == UNCOUNTED)
        above->children = offer_spare(in, parent) ? HAS_SPARE : HAS_NO_SPARE;
    if (above->children == HAS_NO_SPARE) return NULL;
    variant self = from_object(parent), kind = kind_of(of);
    variant name = from_string(is_named(of) ? of->name : "");
    object *spare = take_node(CALL(&in->load->hooks, take_spare, &self, &name, &kind));
    drop(&name);
    drop(&kind);
    return spare;
}

/* ---- New nodes ---- */

/* Of one kind of node. */
typedef struct maker {
    variant function;
    const record *first;
} maker;

static maker *maker_for(load *self, const row *of) {
    const scn_slice texts[] = {of->kind.instance, of->kind.script, of->kind.type};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_bytes(hash, texts[i].data, texts[i].count);
    maker *found = table_get(&self->makers, hash);
    if (found) return found;
    found = arena_take(&self->memory, 1, sizeof *found);
    if (!found || !table_put(&self->makers, hash, found)) return NULL;
    variant kind = kind_of(of);
    *found = (maker){CALL(&self->hooks, maker_of, &kind)};
    drop(&kind);
    return found;
}

void forget_makers(load *self) {
    for (size_t i = 0; i < self->makers.capacity; i++) {
        maker *each = self->makers.slots[i].value;
        if (each) drop(&each->function);
    }
    table_free(&self->makers);
}

static object *spawn(const search *in, row *of) {
    maker *its = maker_for(in->load, of);
    object *node = its ? take_node(ASK(&its->function, call)) : NULL;
    if (!node) return NULL;
    if (its->first && !parent_of(node))
        return adopt_record(in->tree, of, track_twin(in->tree, node, its->first, of->key));
    node = adopt(in->tree, of, node);
    its->first = of->record;
    return node;
}

static object *revive(const load *self, const row *of, object *home) {
    variant from = from_object(home);
    variant scene = from_slice(of->origin.scene), part = from_slice(of->origin.part);
    object *node = take_node(CALL(&self->hooks, revive, &from, &scene, &part));
    drop(&scene);
    drop(&part);
    return node;
}

static void enter(load *self, row *of, object *node, const row *above) {
    if (is_named(of)) set_name(node, of->name);
    restore(self, of, false);
    of->is_placed = true;
    /* Its parts are only found in the tree, to which the parent may have yet to return. */
    object *parent = node_of_row(self, above), *child = node_of(of->record);
    if (!parent || !is_inside_tree(parent)) parent = node_of_row(self, &self->top);
    if (child) INVOKE(parent, Node_add_child, NULL, &child, &(bool){false}, &(int64_t){0});
}

/* ---- The search ---- */

static object *node_for(const search *in, row *of);

/* A node that was moved below one of its own parts waits at the top for that part. */
static row *parent_for(const search *in, const row *of) {
    bool is_out_of_turn = in->may_make && in->load->depth > 1;
    for (const row *above = of->parent; is_out_of_turn && above; above = above->parent)
        if (above->progress == TRYING) return &in->load->top;
    return node_for(in, of->parent) ? of->parent : NULL;
}

static void find_or_make(const search *in, row *of) {
    bool is_part = of->origin.part.count;
    object *home = node_for(in, of->home);
    if (home && adopt(in->tree, of, part_for(in, of, home))) return;
    row *above = parent_for(in, of);
    if (!above || (!is_part && adopt(in->tree, of, spare_for(in, of, above))) || !in->may_make)
        return;
    home = node_of_row(in->load, of->home);
    object *node = is_part ? adopt(in->tree, of, revive(in->load, of, home)) : spawn(in, of);
    if (!node || parent_of(node)) return;
    if (!is_part) LIST_PUSH(in->load->spawned, variant, from_object(node));
    enter(in->load, of, node, above);
}

static object *node_for(const search *in, row *of) {
    load *self = in->load;
    if (of && of != &self->top && !of->record && of->progress == UNTRIED &&
        self->depth < MOST_DEPTH) {
        of->progress = TRYING;
        self->depth++;
        find_or_make(in, of);
        self->depth--;
        of->progress = TRIED;
    }
    return node_of_row(self, of);
}

bool find_nodes(load *self, bool may_make) {
    self->top.children = UNCOUNTED;
    FOR_ROWS(each, self) {
        each->progress = UNTRIED;
        each->children = UNCOUNTED;
    }
    FOR_ROWS(each, self) {
        if (!each->record && (each->origin.saved || !may_make))
            node_for(&(search){self, &self->mirror->tree, may_make}, each);
    }
    return is_complete(self);
}
