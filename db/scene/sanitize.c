/* Sanitizing takes four linear passes: resolve the parents, cut the cycles, order the children and
 * write the forest out. Nodes go by their input index, and one more, `top`, is the parent of the
 * roots. */
#include "scenedb/sanitize.h"

#include "storage/support/error.h"
#include "storage/support/map.h"
#include "storage/support/memory.h"

#define NONE SIZE_MAX

typedef struct node {
    size_t parent;
    size_t first_child, last_child, next_sibling;
    size_t climb;    /* the node whose climb first came through here */
    size_t position; /* in the result */
    bool placed;     /* among its siblings */
} node;

typedef struct sanitizer {
    const scn_node_links *links;
    size_t top;
    uint64_t first_root;
    node *nodes;
    size_t numbered; /* so many nodes from the first have the ids 1, 2, 3... */
    sdb_map by_id;   /* the rest */
    scn_repair *repairs;
    size_t repair_capacity, repair_count;
} sanitizer;

static void report(sanitizer *s, scn_repair_kind kind, size_t at, uint64_t link) {
    if (s->repair_count < s->repair_capacity)
        s->repairs[s->repair_count] = (scn_repair){kind, at == s->top ? SCN_NO_PARENT : at, link};
    s->repair_count++;
}

static size_t node_with_id(const sanitizer *s, uint64_t id) {
    if (id - 1 < s->numbered) return (size_t)id - 1;
    const uint64_t *index = id ? sdb_map_find(&s->by_id, id) : NULL;
    return index ? (size_t)*index : NONE;
}

static bool index_ids(sanitizer *s) {
    while (s->numbered < s->top && s->links[s->numbered].id == s->numbered + 1) s->numbered++;
    for (size_t at = s->numbered; at < s->top; at++) {
        uint64_t id = s->links[at].id;
        if (node_with_id(s, id) != NONE)
            report(s, SCN_REPAIR_DUPLICATE_ID, at, id);
        else if (id && !sdb_map_put(&s->by_id, id, at))
            return false;
    }
    return true;
}

static size_t resolve_parent(sanitizer *s, size_t at) {
    uint64_t id = s->links[at].parent;
    size_t parent = node_with_id(s, id);
    if (parent != NONE && parent != at) return parent;
    if (id) report(s, parent == at ? SCN_REPAIR_OWN_PARENT : SCN_REPAIR_MISSING_PARENT, at, id);
    return s->top;
}

/* Were the links made in input order, the last one would close the cycle. */
static void cut_cycle(sanitizer *s, size_t member) {
    size_t last = member;
    for (size_t at = s->nodes[member].parent; at != member; at = s->nodes[at].parent)
        if (at > last) last = at;
    s->nodes[last].parent = s->top;
    report(s, SCN_REPAIR_CYCLE, last, s->links[last].parent);
}

/* A climb stops at the first node that any climb has seen, so each is visited once. */
static void cut_cycles(sanitizer *s) {
    for (size_t start = 0; start < s->top; start++) {
        size_t at = start;
        for (; at != s->top && s->nodes[at].climb == NONE; at = s->nodes[at].parent)
            s->nodes[at].climb = start;
        if (s->nodes[at].climb == start) cut_cycle(s, at);
    }
}

static void place_last(sanitizer *s, size_t child) {
    node *parent = &s->nodes[s->nodes[child].parent];
    if (parent->last_child == NONE)
        parent->first_child = child;
    else
        s->nodes[parent->last_child].next_sibling = child;
    parent->last_child = child;
    s->nodes[child].placed = true;
}

static uint64_t stored_first_child(const sanitizer *s, size_t parent) {
    return parent == s->top ? s->first_root : s->links[parent].first_child;
}

static void follow_stored_order(sanitizer *s, size_t parent) {
    size_t from = parent;
    for (uint64_t id = stored_first_child(s, parent); id; id = s->links[from].next_sibling) {
        size_t child = node_with_id(s, id);
        if (child == NONE || s->nodes[child].parent != parent || s->nodes[child].placed) {
            report(s, from == parent ? SCN_REPAIR_FIRST_CHILD : SCN_REPAIR_NEXT_SIBLING, from, id);
            return;
        }
        place_last(s, child);
        from = child;
    }
}

static void place_unreached(sanitizer *s, size_t child) {
    size_t parent = s->nodes[child].parent;
    uint64_t stored_parent = s->links[child].parent;
    bool was_made_root = parent == s->top && stored_parent; /* which has been reported */
    if (stored_first_child(s, parent) && !was_made_root)
        report(s, SCN_REPAIR_UNREACHED, child, stored_parent);
    place_last(s, child);
}

static size_t next_depth_first(const sanitizer *s, size_t at) {
    if (s->nodes[at].first_child != NONE) return s->nodes[at].first_child;
    while (at != s->top && s->nodes[at].next_sibling == NONE) at = s->nodes[at].parent;
    return s->nodes[at].next_sibling;
}

static void build_forest(sanitizer *s, scn_forest_node *out_nodes) {
    for (size_t at = 0; at <= s->top; at++) {
        size_t parent = at < s->top ? resolve_parent(s, at) : NONE;
        s->nodes[at] = (node){parent, NONE, NONE, NONE, .climb = NONE, .position = SCN_NO_PARENT};
    }
    cut_cycles(s);
    for (size_t at = 0; at <= s->top; at++) follow_stored_order(s, at);
    for (size_t at = 0; at < s->top; at++)
        if (!s->nodes[at].placed) place_unreached(s, at);

    for (size_t position = 0, at = s->top; position < s->top; position++) {
        at = next_depth_first(s, at);
        s->nodes[at].position = position;
        out_nodes[position] = (scn_forest_node){at, s->nodes[s->nodes[at].parent].position};
    }
}

scn_status scn_hierarchy_sanitize(const scn_node_links *links, size_t count, uint64_t first_root,
                                  scn_forest_node *out_nodes, scn_repair *out_repairs,
                                  size_t repair_capacity, size_t *out_repair_count,
                                  scn_error *error) {
    if ((count && (!links || !out_nodes)) || (repair_capacity && !out_repairs))
        return sdb_fail(error, SCN_MISUSE, "%s: links, out_nodes or out_repairs is NULL", __func__);
    sanitizer s = {.links = links,
                   .top = count,
                   .first_root = first_root,
                   .nodes = count < SIZE_MAX ? sdb_calloc(count + 1, sizeof(node)) : NULL,
                   .repairs = out_repairs,
                   .repair_capacity = repair_capacity};
    bool has_memory = s.nodes && index_ids(&s);
    if (has_memory) build_forest(&s, out_nodes);
    sdb_free(s.nodes);
    sdb_map_free(&s.by_id);
    if (!has_memory) return sdb_no_memory(error);
    if (out_repair_count) *out_repair_count = s.repair_count;
    return SCN_OK;
}

const char *scn_repair_text(scn_repair_kind kind) {
    switch (kind) {
    case SCN_REPAIR_DUPLICATE_ID: return "has the id of an earlier node, so nothing can link to it";
    case SCN_REPAIR_OWN_PARENT: return "is its own parent, so it becomes a root";
    case SCN_REPAIR_MISSING_PARENT: return "has a parent that is missing, so it becomes a root";
    case SCN_REPAIR_CYCLE: return "closes a cycle of parents, so it becomes a root";
    case SCN_REPAIR_FIRST_CHILD:
        return "lists a first child that is not its child, so its children keep input order";
    case SCN_REPAIR_NEXT_SIBLING:
        return "lists a next sibling that cannot follow it, so later siblings keep input order";
    case SCN_REPAIR_UNREACHED: return "is not in the order of its siblings, so it follows them";
    }
    return "was repaired";
}
