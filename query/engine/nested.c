#include "query/engine/nested.h"

#include "query/engine/plan.h"

/* Less is done again rather than remembered, which bounds both the time and the memory. */
enum { EFFORT_WORTH_KEEPING = 48 };

void sdb_memo_keep(sdb_exec *exec, sdb_memo *memo, uint64_t key, uint64_t value,
                   uint64_t effort_before) {
    if (exec->effort - effort_before < EFFORT_WORTH_KEEPING) return;
    sdb_exec_check_memory(exec, !sdb_map_put(&memo->results, key, value));
    exec->effort = effort_before;
}

const sdb_idset *sdb_nested_matches(sdb_exec *exec, const sdb_selector *selector, scn_id id,
                                    sdb_idset *own) {
    sdb_memo *memo = &exec->memos[selector->slot];
    if (selector->relative) {
        sdb_collect(exec, selector, &(sdb_plan_options){.current = id}, own);
        return own;
    }
    if (!memo->matched) {
        sdb_collect(exec, selector, &(sdb_plan_options){0}, &memo->matches);
        memo->count = sdb_idset_count(&memo->matches);
        memo->matched = true;
    }
    return &memo->matches;
}

/* Takes the `.` and `..` that a relative path starts with. All starts that this leads to the same
 * anchor have the same matches. SCN_NO_ID if a filter stops it. */
static scn_id find_anchor(sdb_exec *exec, const sdb_selector *selector, scn_id id,
                          size_t *out_taken) {
    size_t count = selector->origin == SDB_ORIGIN_CURRENT ? selector->step_count : 0;
    if (!sdb_is_forest(id) && !sdb_is_alive(exec->txn, id)) return SCN_NO_ID;
    for (*out_taken = 0; *out_taken < count; ++*out_taken) {
        const sdb_step *step = &selector->steps[*out_taken];
        if (step->axis < SDB_AXIS_PARENT) break;
        if (step->axis == SDB_AXIS_PARENT && !sdb_is_forest(id))
            id = sdb_link_get(exec->txn, id).parent;
        if (!sdb_step_admits(exec, step, id)) return SCN_NO_ID;
    }
    return id;
}

typedef enum question { ANY, COUNT, ONLY } question;

/* A selector is only ever asked one question, so its memo can hold the answers. */
static uint64_t ask(sdb_exec *exec, const sdb_selector *selector, scn_id id, question asked) {
    sdb_memo *memo = &exec->memos[selector->slot];
    if (!selector->relative) {
        const sdb_idset *matches = sdb_nested_matches(exec, selector, id, NULL);
        if (asked != ONLY) return memo->count;
        return memo->count == 1 ? sdb_idset_next(matches, 0)
                                : sdb_only_match(exec, matches, selector->at, true);
    }
    size_t taken;
    uint64_t answer, effort = exec->effort;
    scn_id anchor = find_anchor(exec, selector, id, &taken);
    if (!anchor) return 0;
    if (!selector->terms && taken == selector->step_count)
        return sdb_is_forest(anchor) ? 0 : asked == ONLY ? anchor : 1;
    if (asked != ONLY && sdb_subtree_count(exec, selector, taken, anchor, asked == ANY, &answer))
        return answer;

    const uint64_t *known = sdb_map_find(&memo->results, anchor);
    if (known) return *known;
    sdb_idset matches = {0};
    sdb_nested_matches(exec, selector, id, &matches);
    answer = asked == ONLY ? sdb_only_match(exec, &matches, selector->at, true)
                           : sdb_idset_count(&matches);
    sdb_idset_free(&matches);
    if (anchor != id || sdb_is_forest(id) || exec->level > 1)
        sdb_memo_keep(exec, memo, anchor, answer, effort);
    return answer;
}

static bool is_union(const sdb_selector *selector) {
    const sdb_selector *term = selector->terms;
    while (term && term->join == SDB_UNION) term = term->next;
    return selector->terms && !term && !selector->step_count;
}

/* The others of its kind, as in `../x except .`, are all of them less one. */
static bool leaves_out_self(const sdb_selector *selector) {
    const sdb_selector *second = selector->terms ? selector->terms->next : NULL;
    return second && !second->next && !selector->step_count && second->join == SDB_EXCEPT &&
           second->origin == SDB_ORIGIN_CURRENT && !second->step_count;
}

bool sdb_nested_any(sdb_exec *exec, const sdb_selector *selector, scn_id id) {
    if (leaves_out_self(selector)) return sdb_nested_count(exec, selector, id) != 0;
    if (!selector->relative || !is_union(selector)) return ask(exec, selector, id, ANY) != 0;
    for (const sdb_selector *term = selector->terms; term; term = term->next) {
        if (sdb_nested_any(exec, term, id)) return true;
    }
    return false;
}

uint64_t sdb_nested_count(sdb_exec *exec, const sdb_selector *selector, scn_id id) {
    while (selector->terms && !selector->terms->next && !selector->step_count)
        selector = selector->terms;
    if (!leaves_out_self(selector)) return ask(exec, selector, id, COUNT);
    return sdb_nested_count(exec, selector->terms, id) -
           sdb_nested_includes(exec, selector->terms, id, id);
}

scn_id sdb_nested_only(sdb_exec *exec, const sdb_selector *selector, scn_id id) {
    return ask(exec, selector, id, ONLY);
}

bool sdb_nested_includes(sdb_exec *exec, const sdb_selector *selector, scn_id id, scn_id member) {
    if (!selector->relative)
        return sdb_idset_has(sdb_nested_matches(exec, selector, id, NULL), member);
    sdb_idset candidate = {0}, matches = {0};
    if (sdb_exec_check_memory(exec, !sdb_idset_add(&candidate, member)))
        sdb_collect(exec, selector, &(sdb_plan_options){id, &candidate}, &matches);
    bool included = sdb_idset_has(&matches, member);
    sdb_idset_free(&candidate);
    sdb_idset_free(&matches);
    return included;
}

/* ---- Where one entity is needed ---- */

scn_id sdb_only_match(sdb_exec *exec, const sdb_idset *matches, sdb_extent at, bool optional) {
    enum { LISTED = 5 };
    scn_id ids[LISTED];
    size_t count = sdb_idset_list(matches, ids, LISTED);
    if (count == 1) return ids[0];
    if (!count && !optional)
        sdb_exec_fail(exec, SCN_NOT_FOUND, at, "%.*s matches nothing, and one entity is needed",
                      SDB_SHOWN(exec->program, at));
    if (!count) return SCN_NO_ID;
    sdb_buffer list = {0};
    for (size_t next = 0; next < count && next < LISTED; next++)
        sdb_buffer_printf(&list, "%s%s", next ? ", " : "", sdb_label_of(exec->txn, ids[next]).text);
    if (count > LISTED) sdb_buffer_printf(&list, " and %zu more", count - LISTED);
    sdb_exec_fail(exec, SCN_AMBIGUOUS, at, "%.*s matches %zu entities, and one is needed: %s",
                  SDB_SHOWN(exec->program, at), count, sdb_buffer_text(&list));
    sdb_buffer_free(&list);
    return SCN_NO_ID;
}

scn_id sdb_find_place(sdb_exec *exec, const sdb_selector *selector) {
    sdb_idset matches = {0};
    sdb_collect(exec, selector, &(sdb_plan_options){exec->current, .forests = true}, &matches);
    scn_id place = sdb_only_match(exec, &matches, selector->at, false);
    sdb_idset_free(&matches);
    return place;
}
