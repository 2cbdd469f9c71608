/* Applies the sections of a scene and of its instances, in order, to one tree of nodes. */
#include "db/formats/godot/godot.h"

enum { PROGRESS_STEP = 4096, MAX_NODES = 20000000 };

typedef struct expander {
    sdb_godot *godot;
    scn_txn *txn;
    sdb_map by_id; /* an owner and a unique id -> the node, for the first `id_count` nodes */
    uint32_t id_count;
    uint64_t steps;
    sdb_ids order, free_places;
} expander;

static sdb_godot_node *node_at(const expander *self, uint32_t index) {
    return &self->godot->nodes.items[index];
}

static const sdb_godot_section *section_at(const expander *self, size_t index) {
    return &self->godot->sections.items[index];
}

static uint64_t child_key(uint32_t parent, uint32_t name) {
    return ((uint64_t)parent + 1) << 32 | name;
}

static scn_status add_node(expander *self, uint32_t parent, uint32_t name, uint32_t position,
                           uint32_t *out_node) {
    sdb_godot_node node = {
        name,           parent,         SDB_GODOT_NONE, 0,
        SDB_GODOT_NONE, SDB_GODOT_NONE, SDB_GODOT_NONE, .origin = SDB_GODOT_UNREAD};
    *out_node = (uint32_t)(self->godot->nodes.count);
    if (*out_node == MAX_NODES) {
        sdb_input_error(self->godot->builder->input, SCN_LIMIT, 0,
                        "the scene has more than %d nodes", MAX_NODES);
        return SCN_LIMIT;
    }
    if (parent != SDB_GODOT_NONE) {
        sdb_godot_node *above = node_at(self, parent);
        above->is_reordered |= position < above->child_count;
        node.position = position < above->child_count ? position : above->child_count;
        node.older_sibling = above->newest_child;
        above->newest_child = *out_node;
        above->child_count++;
        if (above->is_indexed &&
            !sdb_map_put(&self->godot->children, child_key(parent, name), *out_node))
            return sdb_no_memory(&self->txn->error);
    }
    sdb_array_push(&self->godot->nodes, node);
    return self->godot->nodes.failed ? sdb_no_memory(&self->txn->error) : SCN_OK;
}

static void warn_once(expander *self, size_t section, const char *fault) {
    const sdb_godot_section *source = section_at(self, section);
    if (!sdb_idset_add(&self->godot->warned, section)) return;
    sdb_builder_warn(self->godot->builder, "the node \"%s\" under \"%s\" %s",
                     (const char *)sdb_godot_name_text(self->godot, source->name).data,
                     source->parent.names, fault);
}

/* Nodes are saved depth first, so a path mostly leads through the newest children. Only a parent
 * where it does not has its children indexed. */
static scn_status find_child(expander *self, uint32_t parent, scn_slice name, uint32_t *out_child) {
    sdb_godot_node *above = node_at(self, parent);
    *out_child = above->newest_child;
    if (*out_child == SDB_GODOT_NONE) return SCN_OK;
    scn_slice newest = sdb_godot_name_text(self->godot, node_at(self, *out_child)->name);
    if (newest.count == name.count && !memcmp(newest.data, name.data, name.count)) return SCN_OK;
    for (uint32_t child = above->newest_child; !above->is_indexed && child != SDB_GODOT_NONE;
         child = node_at(self, child)->older_sibling) {
        uint64_t key = child_key(parent, node_at(self, child)->name);
        if (!sdb_map_find(&self->godot->children, key) &&
            !sdb_map_put(&self->godot->children, key, child))
            return sdb_no_memory(&self->txn->error);
    }
    above->is_indexed = true;
    const uint64_t *found =
        sdb_map_find(&self->godot->children,
                     child_key(parent, sdb_godot_intern(self->godot, name.data, name.count)));
    *out_child = found ? (uint32_t)*found : SDB_GODOT_NONE;
    return SCN_OK;
}

uint32_t sdb_godot_find_node(sdb_godot *godot, uint32_t from, const char *path, size_t size) {
    expander self = {godot, godot->builder->txn};
    if (size && *path == '/') return SDB_GODOT_NONE;
    for (const char *end = path + size, *stop; path < end && from != SDB_GODOT_NONE;
         path = stop + 1) {
        stop = memchr(path, '/', (size_t)(end - path));
        if (!stop) stop = end;
        scn_slice step = {path, (size_t)(stop - path)};
        if (step.count == 2 && sdb_starts_with(path, 2, "..")) {
            from = node_at(&self, from)->parent;
        } else if (step.count > 1 || (step.count && *path != '.')) {
            if (!sdb_txn_check_memory(self.txn, find_child(&self, from, step, &from) != SCN_OK))
                return SDB_GODOT_NONE;
        }
    }
    return from;
}

/* Ids are needed only after a rename, so they are indexed only then. */
static uint32_t find_by_id(expander *self, uint32_t owner, int32_t id) {
    if (!id || owner == SDB_GODOT_NONE) return SDB_GODOT_NONE;
    for (; self->id_count < self->godot->nodes.count; self->id_count++) {
        const sdb_godot_node *node = node_at(self, self->id_count);
        if (!node->unique_id) continue;
        uint64_t key = child_key(node->owner, (uint32_t)node->unique_id);
        sdb_txn_check_memory(self->txn, !sdb_map_put(&self->by_id, key, self->id_count));
    }
    const uint64_t *found = sdb_map_find(&self->by_id, child_key(owner, (uint32_t)id));
    return found ? (uint32_t)*found : SDB_GODOT_NONE;
}

/* As the engine does: by the names, and by the ids if those lead nowhere. */
static uint32_t find_by_path(expander *self, uint32_t root, const sdb_godot_path *path) {
    uint32_t node = sdb_godot_find_node(self->godot, root, path->names, strlen(path->names));
    if (node != SDB_GODOT_NONE || !path->ids.count) return node;
    for (size_t at = 0; at < path->ids.count; at++)
        root = find_by_id(self, root, ((const int32_t *)path->ids.data)[at]);
    return root;
}

/* The node of an instance that an override means, if it has been renamed or moved there. */
static uint32_t find_renamed(expander *self, const sdb_godot_section *source, uint32_t parent) {
    scn_slice name = sdb_godot_name_text(self->godot, source->name);
    uint32_t node = sdb_godot_find_node(self->godot, parent, name.data, name.count);
    if (node == SDB_GODOT_NONE) node = find_by_id(self, parent, source->unique_id);
    return node == SDB_GODOT_NONE
               ? find_by_id(self, node_at(self, parent)->owner, source->unique_id)
               : node;
}

/* Goes from `*node` to its child of that name. A node in a file that was not read is assumed to
 * exist. Otherwise a missing child gives SCN_NOT_FOUND, unless it `is_needed`. */
static scn_status step_down(expander *self, size_t section, scn_slice name, bool is_needed,
                            uint32_t *node) {
    uint32_t child = SDB_GODOT_NONE;
    SDB_TRY(find_child(self, *node, name, &child));
    if (child != SDB_GODOT_NONE) {
        *node = child;
        return SCN_OK;
    }
    if (node_at(self, *node)->origin == SDB_GODOT_DECLARED) {
        warn_once(self, section,
                  is_needed ? "has no such parent, so a placeholder stands for that"
                            : "overrides a node that does not exist, so it is left out");
        if (!is_needed) return SCN_NOT_FOUND;
    }
    return add_node(self, *node, sdb_godot_intern(self->godot, name.data, name.count),
                    SDB_GODOT_NONE, node);
}

static scn_status follow_parent(expander *self, size_t section, bool is_needed, uint32_t *node) {
    for (const char *step = section_at(self, section)->parent.names; *step;) {
        size_t size = strcspn(step, "/");
        if (size > SCN_MAX_ENTITY_NAME)
            return sdb_input_fail(self->godot->builder->input, 0,
                                  "a name in the path \"%.40s...\" is too long", step);
        if (size > 1 || (size && *step != '.'))
            SDB_TRY(step_down(self, section, (scn_slice){step, size}, is_needed, node));
        step += size + (step[size] == '/');
    }
    return SCN_OK;
}

/* The last path that was followed from a scene's root. Siblings mostly share its text. */
typedef struct shortcut {
    const char *names;
    uint32_t node;
} shortcut;

/* Goes from the scene's root to the node that the section adds or overrides. */
static scn_status place(expander *self, size_t section, shortcut *last, uint32_t *node) {
    const sdb_godot_section *source = section_at(self, section);
    bool is_new = source->type || source->instance;
    uint32_t root = *node;
    uint32_t found =
        source->parent.ids.count ? find_by_path(self, root, &source->parent) : SDB_GODOT_NONE;
    if (found != SDB_GODOT_NONE) {
        *node = found;
        last->names = NULL;
    } else if (source->parent.names == last->names) {
        *node = last->node;
    } else {
        SDB_TRY(follow_parent(self, section, is_new, node));
        *last = (shortcut){source->parent.names, *node};
    }
    if (is_new) {
        SDB_TRY(add_node(self, *node, source->name, source->index, node));
        node_at(self, *node)->owner = root;
        node_at(self, *node)->unique_id = source->unique_id;
        return SCN_OK;
    }
    found = source->unique_id ? find_renamed(self, source, *node) : SDB_GODOT_NONE;
    if (found == SDB_GODOT_NONE)
        return step_down(self, section, sdb_godot_name_text(self->godot, source->name), false,
                         node);
    *node = found;
    return SCN_OK;
}

static scn_status apply_scene(expander *self, const sdb_godot_scene *scene, uint32_t root);

static scn_status apply_section(expander *self, size_t section, uint32_t node) {
    const sdb_godot_section *source = section_at(self, section);
    if (source->scene) {
        SDB_TRY(apply_scene(self, source->scene, node));
    } else if (source->instance) {
        bool is_text = sdb_godot_is_text_scene(source->instance);
        node_at(self, node)->origin = is_text ? SDB_GODOT_UNREAD : SDB_GODOT_MODEL;
    } else if (source->type) {
        node_at(self, node)->origin =
            source->file->type->format == SCN_FORMAT_GLTF ? SDB_GODOT_IMPORTED : SDB_GODOT_DECLARED;
    }
    sdb_godot_layer layer = {(uint32_t)section, node_at(self, node)->newest_layer};
    node_at(self, node)->newest_layer = (uint32_t)(self->godot->layers.count);
    sdb_array_push(&self->godot->layers, layer);
    if (self->godot->layers.failed) return sdb_no_memory(&self->txn->error);
    uint64_t total = self->godot->builder->input->progress_total;
    if (self->steps++ % PROGRESS_STEP) return SCN_OK;
    return sdb_txn_progress(self->txn, total / 2, total);
}

static scn_status add_wire(expander *self, size_t index, uint32_t root) {
    sdb_godot *godot = self->godot;
    const sdb_godot_connection *connection = &godot->connections.items[index];
    uint32_t from = find_by_path(self, root, &connection->from);
    if (from == SDB_GODOT_NONE) {
        if (!root)
            sdb_builder_warn(
                godot->builder,
                "the signal %s comes from \"%s\", which is not there, so it is left out",
                connection->signal, connection->from.names);
        return SCN_OK;
    }
    sdb_godot_wire wire = {(uint32_t)index, find_by_path(self, root, &connection->to),
                           node_at(self, from)->newest_wire};
    node_at(self, from)->newest_wire = (uint32_t)godot->wires.count;
    sdb_array_push(&godot->wires, wire);
    return godot->wires.failed ? sdb_no_memory(&self->txn->error) : SCN_OK;
}

/* Each section of a model adds one node, so that of a parent can be counted. */
static scn_status place_in_model(expander *self, size_t section, size_t at, uint32_t *node) {
    const sdb_godot_section *source = section_at(self, section);
    if (source->model_parent)
        *node = (uint32_t)(self->godot->nodes.count - at + source->model_parent);
    return add_node(self, *node, source->name, SDB_GODOT_NONE, node);
}

/* The loader has bounded how deep this recurses. */
static scn_status apply_scene(expander *self, const sdb_godot_scene *scene, uint32_t root) {
    shortcut last = {0};
    for (size_t at = 0; at < scene->section_count; at++) {
        size_t section = scene->first_section + at;
        uint32_t node = root;
        scn_status status = !at               ? SCN_OK
                            : scene->is_model ? place_in_model(self, section, at, &node)
                                              : place(self, section, &last, &node);
        if (status == SCN_OK) status = apply_section(self, section, node);
        if (status != SCN_OK && status != SCN_NOT_FOUND) return status;
    }
    for (size_t at = 0; at < scene->connection_count; at++)
        SDB_TRY(add_wire(self, scene->first_connection + at, root));
    return SCN_OK;
}

/* ---- The order of children ---- */

/* Takes the nth free place, from 0, out of a Fenwick tree that counts free places. */
static size_t take_place(uint64_t *tree, size_t size, uint64_t nth) {
    size_t place = 0;
    for (size_t step = size / 2; step; step /= 2) {
        if (tree[place + step] > nth) {
            tree[place + step]--;
        } else {
            place += step;
            nth -= tree[place];
        }
    }
    return place;
}

/* The newest child's position is final, and each older one's counts the places that are left. That
 * avoids the quadratic cost of inserting into a long list. */
static scn_status order_children(expander *self, uint32_t parent, scn_node_links *links) {
    size_t count = node_at(self, parent)->child_count, size = 1;
    while (size < count) size *= 2;
    self->order.count = self->free_places.count = 0;
    uint64_t *order = sdb_ids_extend(&self->order, count);
    uint64_t *tree = sdb_ids_extend(&self->free_places, size);
    if (!order || !tree) return sdb_no_memory(&self->txn->error);
    for (size_t at = 0; at < size; at++) tree[at] = at & (0 - at);
    for (uint32_t child = node_at(self, parent)->newest_child; child != SDB_GODOT_NONE;
         child = node_at(self, child)->older_sibling)
        order[take_place(tree, size, node_at(self, child)->position)] = child;
    links[parent].first_child = order[0] + 1;
    for (size_t at = 1; at < count; at++) links[order[at - 1]].next_sibling = order[at] + 1;
    return SCN_OK;
}

/* Links name a node by its index plus one, so SDB_GODOT_NONE becomes 0. */
static scn_status link_nodes(expander *self) {
    size_t count = self->godot->nodes.count;
    scn_node_links *links = sdb_array_extend(&self->godot->links, count);
    if (!links) return sdb_no_memory(&self->txn->error);
    for (uint32_t at = 0; at < count; at++)
        links[at] = (scn_node_links){at + 1, (uint32_t)(node_at(self, at)->parent + 1)};
    for (uint32_t at = 0; at < count; at++) {
        if (node_at(self, at)->is_reordered) SDB_TRY(order_children(self, at, links));
    }
    return SCN_OK;
}

scn_status sdb_godot_expand(sdb_godot *godot, const sdb_godot_scene *scene) {
    expander self = {godot, godot->builder->txn};
    uint32_t root = 0, name = section_at(&self, scene->first_section)->name;
    godot->nodes.count = godot->layers.count = godot->wires.count = godot->links.count = 0;
    sdb_map_free(&godot->children);
    (void)sdb_array_reserve(&godot->nodes, scene->section_count);
    (void)sdb_array_reserve(&godot->layers, scene->section_count);
    scn_status status = add_node(&self, SDB_GODOT_NONE, name, 0, &root);
    if (status == SCN_OK) status = apply_scene(&self, scene, root);
    if (status == SCN_OK) status = link_nodes(&self);
    sdb_map_free(&self.by_id);
    sdb_ids_free(&self.order);
    sdb_ids_free(&self.free_places);
    return sdb_txn_leave(self.txn, status);
}
