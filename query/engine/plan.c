/* From a selector to the nodes that find its matches. */
#include "query/engine/plan.h"

#include "query/engine/functions.h"
#include "query/engine/nested.h"

#include <string.h>

typedef struct sdb_owned_set {
    sdb_idset ids;
    struct sdb_owned_set *next;
} owned_set;

static const sdb_idset NOBODY;

sdb_idset *sdb_plan_new_set(sdb_plan *plan) {
    owned_set *set = sdb_exec_allocate(plan->exec, &plan->arena, 1, sizeof *set);
    if (!set) return NULL;
    set->next = plan->sets;
    plan->sets = set;
    return &set->ids;
}

static void *keep(sdb_plan *plan, const void *data, size_t size) {
    void *copy = sdb_arena_copy(&plan->arena, data, size);
    sdb_exec_check_memory(plan->exec, !copy);
    return copy;
}

static sdb_plan_node *new_node(sdb_plan *plan, sdb_node_kind kind) {
    sdb_plan_node *node = sdb_exec_allocate(plan->exec, &plan->arena, 1, sizeof *node);
    if (!node) node = &plan->spare;
    node->kind = kind;
    node->adaptive = kind == SDB_NODE_PATH || kind == SDB_NODE_REGION;
    return node;
}

static sdb_plan_node *add_child(sdb_plan_node *parent, sdb_plan_node *child) {
    if (parent->last) {
        parent->last->next = child;
    } else {
        parent->first = child;
    }
    parent->last = child;
    parent->adaptive |= child->adaptive;
    return child;
}

sdb_plan_node *sdb_plan_stored(sdb_plan *plan, uint64_t set, const char *label, const char *name) {
    sdb_plan_node *node = new_node(plan, SDB_NODE_STORED);
    node->set = set;
    node->label = label;
    node->name = name;
    return node;
}

static sdb_plan_node *ids_node(sdb_plan *plan, const sdb_idset *ids, const char *label,
                               sdb_extent at) {
    sdb_plan_node *node = new_node(plan, SDB_NODE_IDS);
    node->ids = ids;
    node->label = label;
    node->at = at;
    return node;
}

static sdb_plan_node *all_node(sdb_plan *plan, bool in_scene) {
    sdb_plan_node *node = new_node(plan, SDB_NODE_ALL);
    node->in_scene = in_scene;
    return node;
}

/* ---- Conditions ---- */

static void add_stored(sdb_plan *plan, sdb_plan_node *all, uint64_t set, const char *label,
                       const char *name, bool wanted) {
    enum { LOOKED_AT = 16 };
    const sdb_plan_node *child = all->first;
    for (int seen = 0; child && seen < LOOKED_AT; seen++, child = child->next) {
        if (child->kind == SDB_NODE_STORED && child->set == set && child->negated != wanted) return;
    }
    add_child(all, sdb_plan_stored(plan, set, label, name))->negated = !wanted;
}

static void add_component(sdb_plan *plan, sdb_plan_node *all, const sdb_type *type, bool wanted) {
    add_stored(plan, all, sdb_component_set(type->number), "component", type->name, wanted);
}

static void add_tag(sdb_plan *plan, sdb_plan_node *all, const sdb_expr *expr, bool wanted) {
    const sdb_symbol *tag = sdb_symbol_of(plan->exec, expr->reference);
    if (tag->tag_count == 1) {
        add_stored(plan, all, sdb_tag_set(tag->tags[0]), "tag", NULL, wanted);
        return;
    }
    sdb_plan_node *family = new_node(plan, SDB_NODE_FOLD);
    for (size_t at = 0; at < tag->tag_count; at++) {
        uint64_t set = sdb_tag_set(tag->tags[at]);
        if (sdb_bitmap_chunk_count(&plan->exec->txn->store, set))
            add_child(family, sdb_plan_stored(plan, set, "tag", NULL));
    }
    if (!family->first) family = ids_node(plan, &NOBODY, "unused tag", expr->at);
    add_child(all, family)->negated = !wanted;
}

static bool add_flag(sdb_plan *plan, sdb_plan_node *all, const sdb_expr *expr, bool wanted) {
    if (sdb_is_own_property(expr, "enabled")) {
        add_stored(plan, all, SDB_SET_DISABLED, "disabled", NULL, !wanted);
    } else if (sdb_is_own_property(expr, "static")) {
        add_stored(plan, all, SDB_SET_STATIC, "static", NULL, wanted);
    } else {
        return false;
    }
    return true;
}

/* id() or key() equal to a constant. */
static bool add_lookup(sdb_plan *plan, sdb_plan_node *all, const sdb_expr *expr) {
    sdb_exec *exec = plan->exec;
    sdb_comparison compared;
    if (!sdb_as_comparison(expr, &compared) || compared.operation != '=') return false;
    bool by_key = sdb_is_own_property(compared.varying, "key");
    if (!by_key && !sdb_is_own_property(compared.varying, "id")) return false;
    scn_value value = sdb_evaluate(exec, compared.constant, SCN_SCENE);
    scn_key key = {.number = value.integer};
    if (by_key && value.kind == SCN_KIND_STRING) {
        key.text = keep(plan, value.data, value.size);
        if (!key.text || strlen(key.text) != value.size) return false;
    } else if (value.kind != SCN_KIND_INT && value.kind != SCN_KIND_ENTITY) {
        return false;
    }
    scn_id id = by_key ? sdb_key_find(exec->txn, &key) : sdb_entity_of(exec, &value, expr->at);
    sdb_idset *found = sdb_plan_new_set(plan);
    if (found && id) sdb_exec_check_memory(exec, !sdb_idset_add(found, id));
    add_child(all, ids_node(plan, found, "look up", expr->at))->own_ids = found;
    return true;
}

/* A component without which the expression is null, or NULL. */
static const sdb_type *needed_component(const sdb_exec *exec, const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_FIELD) return sdb_symbol_of(exec, expr->reference)->type;
    bool passes_null_on = expr->kind == SDB_EXPR_CHAIN || expr->kind == SDB_EXPR_PATH ||
                          expr->kind == SDB_EXPR_NEGATE || expr->kind == SDB_EXPR_COMPARE ||
                          expr->kind == SDB_EXPR_LIKE || expr->kind == SDB_EXPR_ILIKE ||
                          (expr->kind == SDB_EXPR_CALL && !sdb_function_of(expr)->lazy);
    const sdb_type *type = NULL;
    for (const sdb_expr *operand = expr->first; passes_null_on && operand && !type;
         operand = operand->next) {
        if (sdb_step_takes_many(operand)) break;
        if (operand->join != SDB_TOKEN_ARROW) type = needed_component(exec, operand);
    }
    return type;
}

static void add_test(sdb_plan *plan, sdb_plan_node *all, const sdb_expr *expr, bool wanted) {
    sdb_exec *exec = plan->exec;
    const sdb_type *needed = needed_component(exec, expr);
    /* Null is not in an empty list, so only a true `in` needs its left side. */
    if (expr->kind == SDB_EXPR_IN) needed = needed_component(exec, expr->first->next);
    if (expr->kind == SDB_EXPR_IN && !needed && wanted)
        needed = needed_component(exec, expr->first);
    if (needed) add_component(plan, all, needed, true);

    sdb_column_range range;
    sdb_region region;
    sdb_plan_node *node;
    if (sdb_range_make(exec, expr, wanted, &range)) {
        node = new_node(plan, SDB_NODE_FIELD);
        node->range = keep(plan, &range, sizeof range);
    } else if (wanted && sdb_region_of(exec, expr, &region)) {
        node = new_node(plan, SDB_NODE_REGION);
        node->region = keep(plan, &region, sizeof region);
        node->in_scene = all->in_scene;
    } else {
        node = new_node(plan, SDB_NODE_TEST);
    }
    node->expr = expr;
    node->wanted = wanted;
    node->at = expr->at;
    add_child(all, node);
}

/* Null is neither true nor false, so `not` cannot take a complement. It moves down to the leaves
 * instead, as the truth that is `wanted` there. */
static void add_condition(sdb_plan *plan, sdb_plan_node *all, const sdb_expr *expr, bool wanted) {
    if (!sdb_exec_ok(plan->exec)) return;
    if (expr->kind == SDB_EXPR_NOT) {
        add_condition(plan, all, expr->first, !wanted);
    } else if (expr->kind == (wanted ? SDB_EXPR_AND : SDB_EXPR_OR)) {
        for (const sdb_expr *operand = expr->first; operand; operand = operand->next)
            add_condition(plan, all, operand, wanted);
    } else if (expr->kind == SDB_EXPR_AND || expr->kind == SDB_EXPR_OR) {
        sdb_plan_node *any = new_node(plan, SDB_NODE_FOLD);
        for (const sdb_expr *operand = expr->first; operand; operand = operand->next) {
            sdb_plan_node *choice = all_node(plan, all->in_scene);
            add_condition(plan, choice, operand, wanted);
            add_child(any, choice);
        }
        add_child(all, any);
    } else if (expr->kind == SDB_EXPR_TAG) {
        add_tag(plan, all, expr, wanted);
    } else if (expr->kind == SDB_EXPR_COMPONENT) {
        add_component(plan, all, sdb_symbol_of(plan->exec, expr->reference)->type, wanted);
    } else if (!add_flag(plan, all, expr, wanted) && !(wanted && add_lookup(plan, all, expr))) {
        add_test(plan, all, expr, wanted);
    }
}

/* ---- Selectors ---- */

static void add_step(sdb_plan *plan, sdb_plan_node *all, const sdb_step *step) {
    if (step->filter) add_condition(plan, all, step->filter, true);
    if (sdb_step_finds_name(plan->exec, step)) return;
    sdb_plan_node *name = add_child(all, new_node(plan, SDB_NODE_NAME));
    name->step = step;
    name->at = step->name.at;
}

static void add_forest(sdb_plan *plan, sdb_plan_node *all, scn_id forest) {
    add_stored(plan, all, SDB_SET_SHELVED, "shelved", NULL, forest == SCN_SHELF);
}

static void add_selector(sdb_plan *plan, sdb_plan_node *all, const sdb_selector *selector);

static sdb_plan_node *selector_node(sdb_plan *plan, const sdb_selector *selector) {
    sdb_plan_node *all = all_node(plan, false);
    all->whole = true;
    add_selector(plan, all, selector);
    return all;
}

/* What follows the last union only narrows, so it can be reordered with everything else. */
static void add_terms(sdb_plan *plan, sdb_plan_node *all, const sdb_selector *term) {
    const sdb_selector *last_union = NULL;
    for (const sdb_selector *later = term->next; later; later = later->next) {
        if (later->join == SDB_UNION) last_union = later;
    }
    if (last_union) {
        sdb_plan_node *fold = new_node(plan, SDB_NODE_FOLD);
        for (; term != last_union->next; term = term->next)
            add_child(fold, selector_node(plan, term))->join = term->join;
        add_child(all, fold);
    }
    for (; term; term = term->next) {
        if (term->join == SDB_EXCEPT) {
            add_child(all, selector_node(plan, term))->negated = true;
        } else {
            add_selector(plan, all, term);
        }
    }
}

static void add_path(sdb_plan *plan, sdb_plan_node *all, const sdb_selector *selector) {
    sdb_path path = {.selector = selector};
    if (selector->terms) {
        path.origin = all_node(plan, false);
        path.origin->whole = true;
        add_terms(plan, path.origin, selector->terms);
    }
    sdb_plan_node *node = add_child(all, new_node(plan, SDB_NODE_PATH));
    node->path = keep(plan, &path, sizeof path);
    node->at = selector->at;
    const sdb_step *last = selector->step_count ? &selector->steps[selector->step_count - 1] : NULL;
    if (last && last->filter) node->at.end = last->filter->at.start;
}

static void add_selector(sdb_plan *plan, sdb_plan_node *all, const sdb_selector *selector) {
    if (!sdb_exec_work(plan->exec, 1)) return;
    if (plan->relative && selector->slot && !selector->relative) {
        const sdb_idset *known = sdb_nested_matches(plan->exec, selector, SCN_NO_ID, NULL);
        add_child(all, ids_node(plan, known, "walk", selector->at));
        return;
    }
    const sdb_step *last = selector->step_count ? &selector->steps[selector->step_count - 1] : NULL;
    bool one_step = last && last == selector->steps;
    scn_id start = selector->origin == SDB_ORIGIN_CURRENT ? plan->options.current
                   : selector->origin == SDB_ORIGIN_ID    ? selector->id
                                                          : SCN_NO_ID;
    bool both = sdb_starts_in_both_forests(plan->exec, selector);
    if (selector->terms && (!last || (one_step && last->axis == SDB_AXIS_SELF))) {
        add_terms(plan, all, selector->terms);
    } else if (one_step && last->axis == SDB_AXIS_DESCENDANT && !last->pinned &&
               (both || sdb_is_forest(start))) {
        if (!both) add_forest(plan, all, start);
    } else {
        add_path(plan, all, selector);
    }
    all->in_scene |= start == SCN_SCENE && !both;
    if (last) add_step(plan, all, last);
}

sdb_plan_node *sdb_plan_step(sdb_plan *plan, const sdb_step *step, const sdb_idset *among,
                             scn_id forest) {
    sdb_plan_node *all = all_node(plan, !among && forest == SCN_SCENE);
    all->whole = true;
    if (among) add_child(all, ids_node(plan, among, "candidates", (sdb_extent){0}));
    if (!among) add_forest(plan, all, forest);
    add_step(plan, all, step);
    sdb_optimise(plan, all, UINT64_MAX);
    return all;
}

bool sdb_plan_make(sdb_plan *plan, sdb_exec *exec, const sdb_selector *selector,
                   const sdb_plan_options *options) {
    *plan = (sdb_plan){.exec = exec, .options = *options, .relative = selector->relative};
    plan->root = selector_node(plan, selector);
    for (size_t at = 0; at < options->required_count; at++) {
        if (options->required[at]) {
            add_component(plan, plan->root, options->required[at], true);
        } else {
            add_child(plan->root, ids_node(plan, &NOBODY, "unknown component", (sdb_extent){0}));
        }
    }
    sdb_optimise(plan, plan->root,
                 options->candidates ? sdb_idset_count(options->candidates) : UINT64_MAX);
    return sdb_exec_ok(exec);
}

void sdb_plan_free(sdb_plan *plan) {
    for (owned_set *set = plan->sets; set; set = set->next) sdb_idset_free(&set->ids);
    sdb_arena_free(&plan->arena);
    plan->sets = NULL;
}
