/* The choices that depend on the scene: where each node's ids come from, in what order they are
 * tested, and whether a path or a region is worth listing. */
#include "query/engine/plan.h"

#include "db/indexes/indexes.h"

enum {
    CLIMB_COST = 8,     /* climbing from one entity, against walking down to one */
    SHORT_WALK = 4096,  /* so cheap that it is not worth counting another source's entities */
    FEW_FOR_INDEX = 32, /* testing so few positions beats asking the spatial index */
    FEW_FOR_BUILDING = 1024,
    ENTRIES_FOR_A_CHUNK = 64,    /* so many from an index cost what testing a chunk does */
    ENTRIES_BEFORE_A_WALK = 256, /* a path may lead to fewer still */
    DEEPEST_CLIMBING = 4         /* climbs recurse, so deeply nested conditions do without */
};

/* What is known about the ids that a node will be asked about. */
typedef struct bound {
    uint64_t count;
    const sdb_plan_node *other_source; /* a source that they all come from, or NULL */
} bound;

static void optimise(sdb_plan *plan, sdb_plan_node *node, bound candidates);

static uint64_t add_capped(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }
static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

uint64_t sdb_node_size(sdb_plan *plan, const sdb_plan_node *source) {
    if (source->kind == SDB_NODE_STORED)
        return sdb_bitmap_count(&plan->exec->txn->store, source->set);
    if (source->kind == SDB_NODE_IDS) return sdb_idset_count(source->ids);
    if (source->kind == SDB_NODE_LIST) return source->list_count;
    if (source->kind == SDB_NODE_ALL) return sdb_node_size(plan, source->first);
    uint64_t size = 0;
    for (const sdb_plan_node *child = source->first; child; child = child->next) {
        if (child->join == SDB_UNION) size = add_capped(size, sdb_node_size(plan, child));
    }
    return size;
}

static uint64_t count_of(sdb_plan *plan, bound candidates) {
    if (!candidates.other_source || candidates.count <= SHORT_WALK) return candidates.count;
    return least(candidates.count, sdb_node_size(plan, candidates.other_source));
}

static void become_ids(sdb_plan_node *node, sdb_idset *ids, const char *label) {
    node->kind = SDB_NODE_IDS;
    node->ids = node->own_ids = ids;
    node->label = label;
}

static uint64_t walk_budget(uint64_t candidates) {
    return candidates < UINT64_MAX / CLIMB_COST - 1 ? (candidates + 1) * CLIMB_COST : UINT64_MAX;
}

static void choose_for_path(sdb_plan *plan, sdb_plan_node *node, bound candidates) {
    sdb_path *path = node->path;
    if (plan->exec->level >= DEEPEST_CLIMBING) candidates = (bound){UINT64_MAX, NULL};
    if (candidates.other_source && candidates.other_source->kind == SDB_NODE_STORED)
        path->among = candidates.other_source->set;
    uint64_t budget = walk_budget(candidates.count);
    bool walked =
        sdb_path_walk(plan, path, candidates.other_source ? least(budget, SHORT_WALK) : budget);
    if (!walked && candidates.other_source && budget > SHORT_WALK)
        walked = sdb_path_walk(plan, path, walk_budget(count_of(plan, candidates)));
    if (walked && sdb_exec_ok(plan->exec)) become_ids(node, path->reached, "walk");
}

static bool index_pays(sdb_plan *plan, bound candidates) {
    scn_txn *txn = plan->exec->txn;
    if (candidates.count <= FEW_FOR_INDEX) return false;
    if (sdb_spatial_is_warm(txn))
        return !candidates.other_source || candidates.other_source->chunks > 1 ||
               count_of(plan, candidates) > FEW_FOR_INDEX;
    uint64_t entities = sdb_counter_get(txn, SDB_COUNTER_ENTITIES);
    return least(count_of(plan, candidates), entities) > FEW_FOR_BUILDING + entities / 64;
}

bool sdb_spatial_index_pays(sdb_plan *plan) {
    return index_pays(plan, (bound){UINT64_MAX, plan->root});
}

static void choose_for_region(sdb_plan *plan, sdb_plan_node *node, bound candidates) {
    sdb_exec *exec = plan->exec;
    node->kind = SDB_NODE_TEST;
    sdb_idset *found = index_pays(plan, candidates) ? sdb_plan_new_set(plan) : NULL;
    if (!found) return;
    sdb_point_list points = {0};
    sdb_exec_check(exec, sdb_spatial_search(exec->txn, node->region, !node->in_scene, &points),
                   node->at);
    for (size_t at = 0; at < points.count; at++) sdb_idset_add(found, points.items[at].id);
    sdb_exec_check_memory(exec, points.failed || found->failed);
    sdb_array_free(&points);
    become_ids(node, found, "spatial index");
}

/* A node with one child is that child, unless two negations would make a source of what was not
 * planned as one. */
static void collapse(sdb_plan_node *node) {
    if (!node->first || node->first->next || (node->negated && node->first->negated)) return;
    sdb_plan_node only = *node->first;
    only.negated ^= node->negated;
    only.join = node->join;
    only.adaptive = node->adaptive;
    only.next = node->next;
    *node = only;
}

static bool is_better_source(const sdb_plan_node *node, const sdb_plan_node *best) {
    if (!node->is_source || !best) return node->is_source;
    if (node->chunks != best->chunks) return node->chunks < best->chunks;
    return node->cost != best->cost ? node->cost < best->cost
                                    : node->kind == SDB_NODE_IDS || node->kind == SDB_NODE_LIST;
}

/* The source, then the rest from cheap to dear, and otherwise as they were written. */
static void order_children(sdb_plan_node *node, sdb_plan_node *source) {
    sdb_plan_node *heads[SDB_COST_COUNT] = {0}, *tails[SDB_COST_COUNT] = {0};
    for (sdb_plan_node *child = node->first; child; child = child->next) {
        if (child == source) continue;
        if (tails[child->cost]) {
            tails[child->cost]->next = child;
        } else {
            heads[child->cost] = child;
        }
        tails[child->cost] = child;
    }
    node->first = source;
    node->cost = source ? source->cost : SDB_COST_BITMAP;
    sdb_plan_node **end = source ? &source->next : &node->first;
    for (sdb_cost cost = SDB_COST_BITMAP; cost < SDB_COST_COUNT; cost++) {
        if (!heads[cost]) continue;
        *end = heads[cost];
        end = &tails[cost]->next;
        if (cost > node->cost) node->cost = cost;
    }
    *end = NULL;
}

static uint64_t most_entries(sdb_plan *plan, bound candidates, bool before_a_walk) {
    uint64_t chunks = candidates.other_source
                          ? candidates.other_source->chunks
                          : sdb_bitmap_chunk_count(&plan->exec->txn->store, SDB_SET_ALIVE);
    uint64_t most = least(candidates.count, chunks * ENTRIES_FOR_A_CHUNK);
    return before_a_walk ? least(most, ENTRIES_BEFORE_A_WALK) : most;
}

static void optimise_all(sdb_plan *plan, sdb_plan_node *node, bound candidates) {
    bool tries_indexes = sdb_has_indexes(plan->exec->txn);
    for (int adaptive = 0; adaptive <= node->adaptive; adaptive++) {
        for (sdb_plan_node *child = node->first; child; child = child->next) {
            if (child->adaptive != adaptive) continue;
            optimise(plan, child, candidates);
            if (is_better_source(child, candidates.other_source)) candidates.other_source = child;
        }
        if (!tries_indexes || !sdb_exec_ok(plan->exec) ||
            !sdb_use_index(plan, node, most_entries(plan, candidates, adaptive < node->adaptive)))
            continue;
        tries_indexes = false;
        candidates.count = node->first->list_count;
    }
    sdb_plan_node *source = NULL;
    for (int adaptive = 0; adaptive <= node->adaptive; adaptive++) {
        for (sdb_plan_node *child = node->first; child; child = child->next) {
            if (child->adaptive == adaptive && is_better_source(child, source)) source = child;
        }
    }
    if (!source && node->whole) {
        source = sdb_plan_stored(plan, SDB_SET_ALIVE, "all entities", NULL);
        optimise(plan, source, candidates);
    }
    if (!sdb_exec_ok(plan->exec)) return;
    order_children(node, source);
    node->is_source = source != NULL;
    node->chunks = source ? source->chunks : 0;

    collapse(node);
}

static bool is_plain_set(const sdb_plan_node *node) {
    return node->kind == SDB_NODE_IDS && node->own_ids && !node->negated && node->join == SDB_UNION;
}

/* Neighbouring sets become one, so that a long union costs what it holds. */
static bool absorb(sdb_plan *plan, sdb_plan_node *node, sdb_plan_node *next) {
    if (!is_plain_set(node) || !is_plain_set(next)) return false;
    sdb_idset_unite(node->own_ids, next->ids);
    sdb_idset_free(next->own_ids);
    node->chunks = node->ids->chunk_count;
    node->at.end = next->at.end;
    node->next = next->next;
    return sdb_exec_check_memory(plan->exec, node->ids->failed);
}

static void optimise_fold(sdb_plan *plan, sdb_plan_node *node, bound candidates) {
    for (sdb_plan_node *child = node->first, *previous = NULL; child && sdb_exec_ok(plan->exec);
         child = child->next) {
        optimise(plan, child, candidates);
        if (!previous || !absorb(plan, previous, child)) previous = child;
    }
    node->is_source = true;
    for (const sdb_plan_node *child = node->first; child && sdb_exec_ok(plan->exec);
         child = child->next) {
        if (child->cost > node->cost) node->cost = child->cost;
        if (child->join != SDB_UNION) continue;
        node->is_source &= child->is_source;
        node->chunks = add_capped(node->chunks, child->chunks);
    }
    collapse(node);
}

static void describe_leaf(sdb_plan *plan, sdb_plan_node *node) {
    static const sdb_cost costs[] = {[SDB_NODE_FIELD] = SDB_COST_FIELD,
                                     [SDB_NODE_NAME] = SDB_COST_NAME,
                                     [SDB_NODE_PATH] = SDB_COST_CLIMB,
                                     [SDB_NODE_TEST] = SDB_COST_TEST};
    node->cost = costs[node->kind];
    node->is_source = node->cost == SDB_COST_BITMAP;
    if (node->kind == SDB_NODE_IDS) node->chunks = node->ids->chunk_count;
    if (node->kind != SDB_NODE_STORED) return;
    node->chunks = sdb_bitmap_chunk_count(&plan->exec->txn->store, node->set);
    if (!node->chunks) node->gap_end = UINT64_MAX;
}

static void optimise(sdb_plan *plan, sdb_plan_node *node, bound candidates) {
    if (!sdb_exec_work(plan->exec, 1)) return;
    if (node->kind == SDB_NODE_ALL) {
        optimise_all(plan, node, candidates);
    } else if (node->kind == SDB_NODE_FOLD) {
        optimise_fold(plan, node, candidates);
    } else {
        if (node->kind == SDB_NODE_PATH) choose_for_path(plan, node, candidates);
        if (node->kind == SDB_NODE_REGION) choose_for_region(plan, node, candidates);
        describe_leaf(plan, node);
    }
    if (node->negated) node->is_source = false;
}

void sdb_optimise(sdb_plan *plan, sdb_plan_node *node, uint64_t candidates) {
    optimise(plan, node, (bound){candidates, NULL});
}
