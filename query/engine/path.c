/* Paths, both ways: walking down a step at a time with a set of entities, and climbing up from one
 * candidate to that set. Either way an entity is visited once for each step. */
#include "query/engine/plan.h"

#include <string.h>

/* Climbing recurses by step. */
enum { MOST_STEPS_CLIMBED = 16 };

bool sdb_step_is_indexed(sdb_exec *exec, const sdb_step *step) {
    return step->axis == SDB_AXIS_CHILD && !step->wild && !step->pinned &&
           *sdb_exec_word(exec, &step->name);
}

bool sdb_step_names(sdb_exec *exec, const sdb_step *step, scn_id id) {
    if (step->pinned && step->pin != id) return false;
    if (!sdb_word_is_given(&step->name)) return true;
    const char *wanted = sdb_exec_word(exec, &step->name), *name = sdb_name(exec->txn, id);
    return step->wild ? sdb_glob(wanted, strlen(wanted), name, strlen(name))
                      : !strcmp(wanted, name);
}

bool sdb_step_admits(sdb_exec *exec, const sdb_step *step, scn_id id) {
    if (sdb_is_forest(id)) return step->axis >= SDB_AXIS_PARENT && !step->filter;
    return sdb_step_names(exec, step, id) &&
           (!step->filter || sdb_holds(exec, step->filter, id, true));
}

/* ---- Walking down ---- */

typedef struct walker {
    sdb_plan *plan;
    sdb_exec *exec;
    const sdb_idset *from;
    sdb_idset to;
    uint64_t budget;
    uint64_t among; /* as for sdb_descendants_add_within */
} walker;

static bool spend(walker *walk, uint64_t entities) {
    if (entities > walk->budget) return false;
    walk->budget -= entities;
    return sdb_exec_work(walk->exec, entities);
}

static void add_if_alive(sdb_exec *exec, const scn_value *value, sdb_extent at, sdb_idset *set) {
    scn_id id = sdb_entity_of(exec, value, at);
    if (id) sdb_idset_add(set, id);
}

static void start(sdb_plan *plan, sdb_path *path) {
    sdb_exec *exec = plan->exec;
    const sdb_selector *selector = path->selector;
    path->reached = sdb_plan_new_set(plan);
    if (!path->reached) return;
    if (selector->origin == SDB_ORIGIN_TERMS) {
        sdb_optimise(plan, path->origin, UINT64_MAX);
        if (sdb_exec_ok(exec)) sdb_node_collect(plan, path->origin, path->reached);
    } else if (sdb_starts_in_both_forests(exec, selector)) {
        sdb_idset_add(path->reached, SCN_SCENE);
        sdb_idset_add(path->reached, SCN_SHELF);
    } else if (selector->origin == SDB_ORIGIN_PARAMETER) {
        const scn_value *value = &exec->parameters[selector->parameter.parameter - 1];
        scn_value list = value->kind == SCN_KIND_LIST ? *value : sdb_list(value, 1);
        for (size_t at = 0; at < list.size; at++)
            add_if_alive(exec, (const scn_value *)list.data + at, selector->parameter.at,
                         path->reached);
    } else {
        scn_id id = selector->origin == SDB_ORIGIN_ID ? selector->id : plan->options.current;
        if (sdb_is_forest(id) || sdb_is_alive(exec->txn, id)) sdb_idset_add(path->reached, id);
    }
    sdb_exec_check_memory(exec, path->reached->failed);
}

static bool go_to_pin(walker *walk, const sdb_step *step) {
    scn_txn *txn = walk->exec->txn;
    if (!sdb_is_alive(txn, step->pin) || !sdb_step_names(walk->exec, step, step->pin)) return true;
    uint64_t steps = 0;
    scn_id above = sdb_climb(txn, step->pin, &steps);
    while (step->axis == SDB_AXIS_DESCENDANT && !sdb_is_forest(above) &&
           !sdb_idset_has(walk->from, above))
        above = sdb_climb(txn, above, &steps);
    if (sdb_idset_has(walk->from, above)) sdb_idset_add(&walk->to, step->pin);
    return sdb_exec_work(walk->exec, steps);
}

static bool go_to_named(walker *walk, scn_id parent, const char *name) {
    size_t size = strlen(name);
    for (scn_id id = 0; (id = sdb_child_named(walk->exec->txn, parent, name, size, id));) {
        if (!spend(walk, 1)) return false;
        sdb_idset_add(&walk->to, id);
    }
    return true;
}

static bool go_to_children(walker *walk, scn_id parent, sdb_ids *children) {
    if (!spend(walk, sdb_child_count(walk->exec->txn, parent))) return false;
    children->count = 0;
    sdb_children_append_to(walk->exec->txn, parent, children);
    for (size_t at = 0; at < children->count; at++) sdb_idset_add(&walk->to, children->items[at]);
    return sdb_exec_check_memory(walk->exec, children->failed);
}

static bool go_to_descendants(walker *walk, scn_id top) {
    if (sdb_idset_has(&walk->to, top)) return true;
    uint64_t left = walk->budget;
    return sdb_descendants_add_within(walk->exec->txn, top, walk->among, &walk->to, &left) &&
           spend(walk, walk->budget - left);
}

/* Takes the step along its axis. */
static bool go(walker *walk, const sdb_step *step) {
    if (step->pinned) return go_to_pin(walk, step);
    bool indexed = sdb_step_is_indexed(walk->exec, step), going = true;
    sdb_ids children = {0};
    for (scn_id id = 0;
         going && (id = sdb_idset_next(walk->from, id)) && (going = spend(walk, 1));) {
        if (indexed) {
            going = go_to_named(walk, id, sdb_exec_word(walk->exec, &step->name));
        } else if (step->axis == SDB_AXIS_CHILD) {
            going = go_to_children(walk, id, &children);
        } else if (step->axis == SDB_AXIS_DESCENDANT) {
            going = go_to_descendants(walk, id);
        } else {
            bool stays = step->axis == SDB_AXIS_SELF || sdb_is_forest(id);
            sdb_idset_add(&walk->to, stays ? id : sdb_link_get(walk->exec->txn, id).parent);
        }
    }
    sdb_ids_free(&children);
    return going;
}

static void drop_forests(sdb_idset *set) {
    sdb_idset_remove(set, SCN_SCENE);
    sdb_idset_remove(set, SCN_SHELF);
}

/* All that lies below a forest is a bitmap already. */
static bool scan_forest(walker *walk, const sdb_step *step, scn_id forest) {
    enum { CHUNK_COST = 16 };
    sdb_plan_node *source = sdb_plan_step(walk->plan, step, NULL, forest);
    if (!sdb_exec_ok(walk->exec)) return false;
    if (walk->budget != UINT64_MAX && (source->chunks > walk->budget / CHUNK_COST ||
                                       !spend(walk, sdb_node_size(walk->plan, source))))
        return false;
    sdb_node_collect(walk->plan, source, &walk->to);
    return true;
}

static bool take_step(walker *walk, const sdb_step *step, bool last) {
    scn_id first = sdb_idset_next(walk->from, 0);
    if (!last && step->axis == SDB_AXIS_DESCENDANT && !step->pinned && sdb_is_forest(first) &&
        !sdb_idset_next(walk->from, first))
        return scan_forest(walk, step, first);
    if (!go(walk, step) || !sdb_exec_check_memory(walk->exec, walk->to.failed)) return false;
    if (step->filter) drop_forests(&walk->to);
    if (last || (!step->filter && sdb_step_finds_name(walk->exec, step))) return true;

    sdb_idset unfiltered = walk->to;
    walk->to = (sdb_idset){0};
    sdb_plan_node *source = sdb_plan_step(walk->plan, step, &unfiltered, SCN_NO_ID);
    if (sdb_exec_ok(walk->exec)) sdb_node_collect(walk->plan, source, &walk->to);
    sdb_idset_free(&unfiltered);
    return true;
}

/* A climb cannot undo `..`. */
static size_t first_climbable(const sdb_selector *selector) {
    size_t first = selector->step_count;
    while (first && selector->step_count - first < MOST_STEPS_CLIMBED &&
           selector->steps[first - 1].axis <= SDB_AXIS_DESCENDANT)
        first--;
    return first;
}

bool sdb_path_walk(sdb_plan *plan, sdb_path *path, uint64_t budget) {
    const sdb_selector *selector = path->selector;
    if (!path->reached) start(plan, path);
    size_t climbable = first_climbable(selector);
    for (; path->walked < selector->step_count && sdb_exec_ok(plan->exec); path->walked++) {
        walker walk = {plan, plan->exec, path->reached,
                       .budget = path->walked < climbable ? UINT64_MAX : budget};
        bool last = path->walked + 1 == selector->step_count;
        /* A subtree that is scattered over the ids takes a chunk for every few entities, so it pays
         * to leave some out early. With several tops, the set must tell where the walk has been. */
        if (last && !sdb_idset_next(walk.from, sdb_idset_next(walk.from, 0)))
            walk.among = path->among;
        if (!take_step(&walk, &selector->steps[path->walked], last)) {
            sdb_idset_free(&walk.to);
            return false;
        }
        sdb_idset_free(path->reached);
        *path->reached = walk.to;
    }
    if (path->reached && !plan->options.forests) drop_forests(path->reached);
    return true;
}

/* ---- Climbing up ---- */

/* What is known about the entities from which one step may be taken. */
typedef struct sdb_climb_memo {
    scn_id last_parent;
    bool last_answer;
    sdb_idset *open, *closed; /* for `//`: ancestors from which it does and does not lead down */
} climb_memo;

static bool is_reached(sdb_plan *plan, sdb_path *path, size_t steps, scn_id id);

/* Whether the entity or one of its ancestors is reached in `steps` steps. */
static bool lies_under_reached(sdb_plan *plan, sdb_path *path, size_t steps, scn_id id) {
    scn_txn *txn = plan->exec->txn;
    climb_memo *memo = &path->climbs[steps - path->walked];
    if (!memo->open) memo->open = sdb_plan_new_set(plan);
    if (!memo->closed) memo->closed = sdb_plan_new_set(plan);
    uint64_t climbed = 0;
    bool found = false;
    scn_id top = id;
    for (; sdb_exec_work(plan->exec, 1); top = sdb_climb(txn, top, &climbed)) {
        if (sdb_idset_has(memo->closed, top)) break;
        found = sdb_idset_has(memo->open, top) || is_reached(plan, path, steps, top);
        if (found || sdb_is_forest(top)) break;
    }
    if (!sdb_exec_ok(plan->exec)) return false;
    sdb_idset *known = found ? memo->open : memo->closed;
    for (; sdb_idset_add(known, id) && id != top; id = sdb_link_get(txn, id).parent) continue;
    return sdb_exec_check_memory(plan->exec, known->failed) && found;
}

static bool is_reached(sdb_plan *plan, sdb_path *path, size_t steps, scn_id id) {
    if (steps == path->walked) return sdb_idset_has(path->reached, id);
    sdb_exec *exec = plan->exec;
    const sdb_step *step = &path->selector->steps[steps - 1];
    bool last = steps == path->selector->step_count;
    if (sdb_is_forest(id)) return false;
    if ((!last || sdb_step_finds_name(exec, step)) && !sdb_step_names(exec, step, id)) return false;

    climb_memo *memo = &path->climbs[steps - 1 - path->walked];
    scn_id parent = sdb_link_get(exec->txn, id).parent;
    if (parent != memo->last_parent) {
        memo->last_parent = parent;
        memo->last_answer = step->axis == SDB_AXIS_CHILD
                                ? is_reached(plan, path, steps - 1, parent)
                                : lies_under_reached(plan, path, steps - 1, parent);
    }
    return memo->last_answer && (last || !step->filter || sdb_holds(exec, step->filter, id, true));
}

bool sdb_path_leads_to(sdb_plan *plan, sdb_path *path, scn_id id) {
    size_t steps = path->selector->step_count;
    if (!path->climbs)
        path->climbs =
            sdb_exec_allocate(plan->exec, &plan->arena, steps - path->walked, sizeof(climb_memo));
    return path->climbs && is_reached(plan, path, steps, id);
}
