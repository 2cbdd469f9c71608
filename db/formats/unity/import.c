/* The plain import: an entity for each GameObject and each prefab instance. */
#include "db/formats/unity/unity.h"

#define NONE SIZE_MAX

/* There is one for each object, and those that are no node stay unused. */
typedef struct node {
    const sdb_unity_object *object;
    const sdb_unity_object *placement; /* its transform, or the instance itself; or NULL */
    size_t parent;
    size_t rank; /* in the list that orders it and its siblings, or NONE */
    /* A list of the components that the file adds to an instance. */
    const struct node *first_added, *next_added;
} node;

typedef struct importer {
    const sdb_unity *unity;
    const sdb_unity_object *objects;
    size_t count;
    node *nodes;
    const node **sorted;
    scn_node_links *links;
    sdb_rows *rows;
    sdb_texts classes, scripts; /* of the current node */
} importer;

static bool is_node(const sdb_unity_object *object) {
    return object->kind == SDB_UNITY_IS_GAME_OBJECT || object->kind == SDB_UNITY_IS_INSTANCE;
}

/* The node that an object is, or that it belongs to; or NONE. */
static size_t node_of(const importer *self, uint64_t id) {
    const sdb_unity_object *object = sdb_unity_find(self->unity, id);
    if (object && !is_node(object)) object = sdb_unity_find(self->unity, object->owner);
    return object && is_node(object) ? (size_t)(object - self->objects) : NONE;
}

/* ---- The hierarchy ---- */

static void join_parts(importer *self) {
    for (size_t at = 0; at < self->count; at++)
        self->nodes[at] = (node){&self->objects[at], .parent = NONE, .rank = NONE};
    for (size_t at = self->count; at--;) {
        const sdb_unity_object *object = &self->objects[at];
        size_t owner =
            node_of(self, object->kind == SDB_UNITY_IS_INSTANCE ? object->id : object->owner);
        if (owner == NONE || object->kind == SDB_UNITY_IS_STRIPPED) continue;
        node *whole = &self->nodes[owner];
        if (object->kind == SDB_UNITY_IS_INSTANCE ||
            (object->kind == SDB_UNITY_IS_TRANSFORM &&
             whole->object->kind == SDB_UNITY_IS_GAME_OBJECT)) {
            whole->placement = object;
            whole->parent = node_of(self, object->father);
        } else if (whole->object->kind == SDB_UNITY_IS_INSTANCE) {
            self->nodes[at].next_added = whole->first_added;
            whole->first_added = &self->nodes[at];
        }
    }
}

static void rank_children(importer *self, size_t parent, sdb_unity_list list) {
    for (size_t at = list.count; at--;) {
        size_t child = node_of(self, self->unity->references.items[list.first + at]);
        if (child != NONE && self->nodes[child].parent == parent) self->nodes[child].rank = at;
    }
}

static int compare_nodes(const void *left, const void *right) {
    const node *a = *(const node *const *)left, *b = *(const node *const *)right;
    int64_t a_order = a->placement ? a->placement->root_order : 0;
    int64_t b_order = b->placement ? b->placement->root_order : 0;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a_order != b_order) return a_order < b_order ? -1 : 1;
    return (a > b) - (a < b);
}

/* Sanitizing keeps siblings in the order of its input. Links name a node by its index plus one. */
static size_t link_nodes(importer *self) {
    size_t count = 0;
    rank_children(self, NONE, self->unity->roots);
    for (size_t at = 0; at < self->count; at++) {
        const node *each = &self->nodes[at];
        if (is_node(each->object)) self->sorted[count++] = each;
        if (each->placement) rank_children(self, at, each->placement->list);
    }
    sdb_sort(self->sorted, count, sizeof(const node *), compare_nodes);
    for (size_t at = 0; at < count; at++) {
        const node *each = self->sorted[at];
        bool is_lost = each->parent == NONE && each->placement && each->placement->father;
        self->links[at] = (scn_node_links){(uint64_t)(each - self->nodes) + 1,
                                           is_lost ? UINT64_MAX : (size_t)(each->parent + 1)};
    }
    return count;
}

/* ---- Entities ---- */

static const char *name_of(void *context, size_t link) {
    return ((const importer *)context)->sorted[link]->object->identity.name;
}

static void list_component(importer *self, const sdb_unity_object *component) {
    if (!component) return;
    sdb_array_push(&self->classes, sdb_slice_of(component->class_name));
    if (*component->guid) sdb_array_push(&self->scripts, sdb_slice_of(component->guid));
}

/* Moves the strings to the value of a list field. */
static scn_slice take_list(sdb_builder *builder, sdb_texts *strings) {
    size_t count = strings->count;
    scn_slice *list = count ? sdb_builder_alloc(builder, count, sizeof *list) : NULL;
    strings->count = 0;
    if (!list) return (scn_slice){0};
    return (scn_slice){memcpy(list, strings->items, count * sizeof *list), count};
}

static scn_status describe(void *context, size_t link, size_t depth) {
    (void)depth;
    importer *self = context;
    sdb_builder *builder = self->unity->builder;
    const node *source = self->sorted[link];
    const sdb_unity_object *object = source->object;
    sdb_builder_numbered_key(builder, "unity:", (int64_t)object->id);
    sdb_builder_flags(builder, !object->identity.is_inactive, object->identity.is_static);
    if (sdb_unity_is_tagged(&object->identity)) sdb_builder_tag(builder, object->identity.tag, 0);
    if (source->placement) {
        sdb_pose pose = sdb_pose_from_parts(&source->placement->parts);
        sdb_builder_pose(builder, &pose);
    }
    for (size_t at = 0; at < object->list.count; at++)
        list_component(
            self,
            sdb_unity_find(self->unity, self->unity->references.items[object->list.first + at]));
    for (const node *added = source->first_added; added; added = added->next_added)
        list_component(self, added->object);
    sdb_unity_facts value = {object->identity.layer, .prefab = sdb_slice_of(object->guid)};
    value.components = take_list(builder, &self->classes);
    value.scripts = take_list(builder, &self->scripts);
    sdb_builder_component(builder, self->rows, &value);
    return self->classes.failed || self->scripts.failed ? sdb_no_memory(&builder->txn->error)
                                                        : SCN_OK;
}

scn_status sdb_unity_facts_rows(sdb_project *project, sdb_rows **out_rows) {
    static const scn_field fields[] = {
        SCN_FIELD(sdb_unity_facts, layer, SCN_I32),
        {"components", SCN_STRING, SCN_LIST, offsetof(sdb_unity_facts, components), NULL},
        {"scripts", SCN_STRING, SCN_LIST, offsetof(sdb_unity_facts, scripts), NULL},
        SCN_FIELD(sdb_unity_facts, prefab, SCN_STRING),
    };
    scn_layout_desc desc = {sizeof desc, "UnityObject", sizeof(sdb_unity_facts), fields,
                            SDB_COUNT(fields)};
    return sdb_project_rows(project, &desc, out_rows);
}

static scn_status import(importer *self) {
    sdb_builder *builder = self->unity->builder;
    self->nodes = sdb_arena_alloc(&builder->import_arena, self->count, sizeof *self->nodes);
    self->sorted = sdb_arena_alloc(&builder->import_arena, self->count, sizeof(const node *));
    self->links = sdb_arena_alloc(&builder->import_arena, self->count, sizeof *self->links);
    if (!self->nodes || !self->sorted || !self->links) return sdb_no_memory(&builder->txn->error);
    join_parts(self);
    sdb_source source = {self->links, link_nodes(self), self, name_of, describe};
    SDB_TRY(sdb_unity_facts_rows(self->unity->project, &self->rows));
    return sdb_builder_add_source(builder, &source);
}

scn_status sdb_unity_import(sdb_project *project, sdb_asset *asset) {
    (void)project;
    const sdb_unity *unity = asset->parsed;
    importer self = {unity, unity->objects.items, unity->objects.count};
    scn_status status = import(&self);
    sdb_array_free(&self.classes);
    sdb_array_free(&self.scripts);
    return status;
}
