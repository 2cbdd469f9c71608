/* SceneDBLoad gives each entity of a save a node, and finds where the tree differs from the save.
 * internal/loader.gd runs its stages, and has the hooks that then make, move and order nodes.
 *
 * An entity that is not *saved* is only there as the ancestor, the home or the target of one that
 * is. Its node is left as it is. A node is *adopted* once its record has an entity. */
#ifndef GODOT_LOAD_H
#define GODOT_LOAD_H

#include "mirror.h"

typedef struct row {
    scn_id entity;
    int64_t key;
    const char *name;
    stored_node kind;
    stored_origin origin;
    struct row *parent, *home; /* NULL if the save lacks it */
    record *record;
    struct state *state; /* what the save has for a node of its plan, once that is read */
    bool is_placed;      /* by this load, in its parent */

    /* Of the search that is running. */
    enum { UNTRIED, TRYING, TRIED } progress;
    enum { UNCOUNTED, HAS_NO_SPARE, HAS_SPARE } children;

    /* Those whose order is to be restored, last first. */
    struct row *last_child, *previous;
} row;

typedef struct load {
    scn_txn *txn;
    list rows; /* in tree order */
    row top;   /* the parent of the roots */
    mirror *mirror;
    variant keeps_mirror, hooks;
    table makers; /* by the hash of a kind */
    list spawned; /* of variant: the new nodes that code once made */
    size_t depth;
    bool may_be_disordered; /* a node has had the wrong parent, name or index */
    arena memory;
} load;

#define FOR_ROWS(each, self)                                                                       \
    for (row * (each) = (self)->rows.data;                                                         \
         (each) && (each) < LIST_ITEMS((self)->rows, row) + (self)->rows.count; (each)++)

/* NULL if it has none, or game code has freed it. */
static inline object *node_of_row(const load *self, const row *of) {
    if (of == &self->top) return gd.object_get_instance_from_id(self->mirror->tree.base);
    return of ? node_of(of->record) : NULL;
}

/* The engine gives names with an @, which differ from run to run. */
static inline bool is_named(const row *of) { return of->name[0] && of->name[0] != '@'; }

static inline variant from_slice(scn_slice text) { return from_text(text.data, text.count); }

/* state.c. A node that is not ready gets what its scene file could have given it. */
void restore(load *self, row *of, bool is_ready);

/* search.c. Both tell whether every row has a node now. */
bool find_by_keys(load *self);
bool find_nodes(load *self, bool may_make);
void forget_makers(load *self);

/* arrange.c */
void arrange(load *self);

#endif
