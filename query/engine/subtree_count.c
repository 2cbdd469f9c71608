/* Counting the matches of paths that lead down from each of many entities.
 *
 * The paths are run as one automaton: an entity's state has a bit for each step that its children
 * may take next. How many matches lie below an entity depends only on that state, so the counts of
 * subtrees are remembered, and `count(.//x)` on every entity of a chain stays linear. */
#include "query/engine/nested.h"

#include "query/engine/plan.h"

#include <string.h>

enum { MOST_STEPS = 64, STATE_SHIFT = 54, MOST_STATES = 64 };

typedef struct sdb_automaton {
    bool usable;
    const sdb_selector *terms; /* joined by set operators; NULL for a single path */
    const sdb_step *steps[MOST_STEPS];
    size_t step_count;
    uint64_t first_steps, last_steps;
    uint64_t states[MOST_STATES]; /* those met so far; a memo's key has the index of one */
    size_t state_count;
} automaton;

static bool add_path(automaton *machine, const sdb_selector *path, size_t skipped) {
    if (path->origin != SDB_ORIGIN_CURRENT || skipped == path->step_count ||
        path->step_count - skipped > MOST_STEPS - machine->step_count)
        return false;
    machine->first_steps |= sdb_bit(machine->step_count);
    for (size_t at = skipped; at < path->step_count; at++) {
        if (path->steps[at].axis > SDB_AXIS_DESCENDANT) return false;
        machine->steps[machine->step_count++] = &path->steps[at];
    }
    machine->last_steps |= sdb_bit(machine->step_count - 1);
    return true;
}

static bool build(automaton *machine, const sdb_selector *selector, size_t skipped) {
    if (!selector->terms) return add_path(machine, selector, skipped);
    machine->terms = selector->terms;
    bool stays_below = true;
    for (const sdb_selector *term = selector->terms; term; term = term->next) {
        if (term->relative && !add_path(machine, term, 0)) return false;
        if (term->join == SDB_UNION) stays_below = stays_below && term->relative;
        if (term->join == SDB_INTERSECT) stays_below = stays_below || term->relative;
    }
    return stays_below && !selector->step_count;
}

/* `ended` has the last steps that the entity took. */
static bool is_match(sdb_exec *exec, const automaton *machine, uint64_t ended, scn_id id) {
    bool match = !machine->terms && ended;
    uint64_t last_steps = machine->last_steps;
    for (const sdb_selector *term = machine->terms; term; term = term->next) {
        bool member = term->relative ? (ended & last_steps & (0 - last_steps)) != 0
                                     : sdb_nested_includes(exec, term, id, id);
        if (term->relative) last_steps &= last_steps - 1;
        match = term->join == SDB_UNION ? match || member
                                        : match && member == (term->join == SDB_INTERSECT);
    }
    return match;
}

/* The state of a child, from its parent's. */
static uint64_t advance(sdb_exec *exec, const automaton *machine, uint64_t state, scn_id child,
                        bool *out_match) {
    uint64_t kept = 0, taken = 0;
    for (; state; state &= state - 1) {
        unsigned at = sdb_lowest_bit(state);
        if (machine->steps[at]->axis == SDB_AXIS_DESCENDANT) kept |= sdb_bit(at);
        if (sdb_step_admits(exec, machine->steps[at], child)) taken |= sdb_bit(at);
    }
    *out_match = is_match(exec, machine, taken & machine->last_steps, child);
    return kept | (taken & ~machine->last_steps) << 1;
}

/* 0 once there are too many states to tell apart. */
static uint64_t memo_key(automaton *machine, uint64_t state, scn_id id) {
    size_t index = 0;
    while (index < machine->state_count && machine->states[index] != state) index++;
    if (index == SDB_COUNT(machine->states)) return 0;
    if (index == machine->state_count) machine->states[machine->state_count++] = state;
    return (uint64_t)index << STATE_SHIFT | id;
}

/* An entity whose children are being counted. */
typedef struct frame {
    uint64_t key, state, count, effort_before;
    size_t first_child; /* in the counter's `waiting` */
} frame;

typedef struct counter {
    sdb_exec *exec;
    sdb_memo *memo;
    SDB_ARRAY(frame) frames;
    sdb_ids waiting;
} counter;

static void list_children(counter *run, scn_id id, uint64_t state) {
    sdb_exec *exec = run->exec;
    const sdb_step *step = run->memo->automaton->steps[sdb_lowest_bit(state)];
    if (state & (state - 1) || !sdb_step_is_indexed(exec, step)) {
        sdb_children_append_to(exec->txn, id, &run->waiting);
        return;
    }
    const char *name = sdb_exec_word(exec, &step->name);
    for (scn_id child = 0; (child = sdb_child_named(exec->txn, id, name, strlen(name), child));)
        sdb_ids_push(&run->waiting, child);
}

/* The count below the entity if that is known at once; else 0, and the entity gets a frame. */
static uint64_t enter(counter *run, scn_id id, uint64_t state) {
    sdb_exec *exec = run->exec;
    frame opened = {memo_key(run->memo->automaton, state, id), state, 0, exec->effort,
                    run->waiting.count};
    const uint64_t *known = opened.key ? sdb_map_find(&run->memo->results, opened.key) : NULL;
    if (known) return *known;
    list_children(run, id, state);
    if (run->waiting.count > opened.first_child) sdb_array_push(&run->frames, opened);
    sdb_exec_work(exec, run->waiting.count - opened.first_child);
    sdb_exec_check_memory(exec, run->waiting.failed || run->frames.failed);
    if (run->frames.count > sdb_counter_get(exec->txn, SDB_COUNTER_ENTITIES) + 1)
        sdb_store_damaged(&exec->txn->store, "the hierarchy has a cycle");
    return 0;
}

static uint64_t leave(counter *run) {
    frame done = *sdb_array_last(&run->frames);
    run->frames.count--;
    run->waiting.count = done.first_child;
    if (done.key) sdb_memo_keep(run->exec, run->memo, done.key, done.count, done.effort_before);
    return done.count;
}

static uint64_t count_below(counter *run, scn_id start, bool just_one) {
    const automaton *machine = run->memo->automaton;
    uint64_t found = enter(run, start, machine->first_steps);
    while (run->frames.count && sdb_exec_ok(run->exec)) {
        frame *top = sdb_array_last(&run->frames);
        top->count += found;
        if (run->waiting.count == top->first_child || (just_one && top->count)) {
            found = leave(run);
            continue;
        }
        bool match;
        scn_id child = run->waiting.items[--run->waiting.count];
        uint64_t state = advance(run->exec, machine, top->state, child, &match);
        top->count += match;
        found = state && !(just_one && match) ? enter(run, child, state) : 0;
    }
    return found;
}

bool sdb_subtree_count(sdb_exec *exec, const sdb_selector *selector, size_t skipped, scn_id start,
                       bool just_one, uint64_t *out_count) {
    sdb_memo *memo = &exec->memos[selector->slot];
    if (!memo->automaton) {
        memo->automaton = sdb_exec_allocate(exec, &exec->learned, 1, sizeof(automaton));
        if (!memo->automaton) return false;
        memo->automaton->usable = build(memo->automaton, selector, skipped);
    }
    if (!memo->automaton->usable) return false;
    counter run = {exec, memo};
    *out_count = count_below(&run, start, just_one);
    sdb_array_free(&run.frames);
    sdb_ids_free(&run.waiting);
    return true;
}
