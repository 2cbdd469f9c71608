/* Which of a load's nodes have the wrong parent, name or order. The hooks put them right. */
#include "load.h"

#include <string.h>

static void check_name(load *self, const row *of, object *node) {
    bool is_right = strcmp(name_of(&self->mirror->scratch, node), of->name) == 0;
    arena_reset(&self->mirror->scratch);
    if (is_right || !is_named(of)) return;
    variant renamed = from_object(node), name = from_string(of->name);
    discard(CALL(&self->hooks, rename, &renamed, &name));
    self->may_be_disordered = true;
    drop(&name);
}

static void check_place(load *self, row *of) {
    object *node = node_of(of->record), *parent = node_of_row(self, of->parent);
    if (!node || !parent || (!of->origin.saved && !of->is_placed && is_inside_tree(node))) return;
    if (parent_of(node) != parent) {
        variant moved = from_object(node), to = from_object(parent);
        discard(CALL(&self->hooks, move, &moved, &to));
        self->may_be_disordered = of->is_placed = true;
        node = node_of(of->record);
    }
    /* The engine names and orders the autoloads and the current scene. */
    if (!node || of->parent == &self->top) return;
    if (index_of(node) != of->origin.index) self->may_be_disordered = true;
    check_name(self, of, node);
    of->previous = of->parent->last_child;
    of->parent->last_child = of;
}

static object *node_under(object *parent, const row *of) {
    object *node = node_of(of->record);
    return node && parent_of(node) == parent ? node : NULL;
}

static bool is_in_order(object *parent, const row *of) {
    for (const row *each = of->last_child; each; each = each->previous) {
        object *child = node_under(parent, each);
        if (child && index_of(child) != each->origin.index) return false;
    }
    return true;
}

/* A container must lay its children out again, so it always goes to the hook. */
static void check_order(const load *self, const row *of) {
    object *parent = of->last_child ? node_of(of->record) : NULL;
    if (!parent) return;
    bool is_right = !self->may_be_disordered || is_in_order(parent, of);
    if (is_right && !gd.object_cast_to(parent, gd.container_class)) return;
    variant children = construct(TYPE(ARRAY), NULL);
    for (const row *each = of->last_child; each; each = each->previous)
        if (node_under(parent, each))
            array_append(&children,
                         ARRAY(from_object(node_of(each->record)), from_int(each->origin.index),
                               from_bool(each->is_placed)));
    variant ordered = from_object(parent), count = from_int(of->origin.children);
    if (items_of(&children).count) discard(CALL(&self->hooks, order, &ordered, &children, &count));
    drop(&children);
}

void arrange(load *self) {
    FOR_ROWS(each, self) check_place(self, each);
    FOR_ROWS(each, self) check_order(self, each);
}
