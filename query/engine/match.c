/* Matching for the library's own use, and what a match depends on. */
#include "query/engine/match.h"

#include "query/engine/functions.h"
#include "query/engine/plan.h"

scn_status sdb_query_match(scn_txn *txn, const scn_query *selector, scn_id current,
                           const sdb_idset *candidates, sdb_idset *out) {
    sdb_exec exec;
    if (sdb_exec_begin(&exec, txn, selector, current))
        sdb_collect(&exec, exec.program->statement.subject,
                    &(sdb_plan_options){exec.current, candidates}, out);
    return sdb_exec_end(&exec);
}

typedef struct survey {
    sdb_exec *exec;
    sdb_dependencies found;
    sdb_reach all_tags_reach;
    bool all_tags;
} survey;

static sdb_reach farther(sdb_reach a, sdb_reach b) { return a > b ? a : b; }

/* `whose` says which entities, seen from the one that is matched, the expression is asked about. */
static void depend(survey *walk, sdb_reach whose, uint64_t topic) {
    walk->found.reach = farther(walk->found.reach, whose);
    sdb_ids_push(&walk->found.topics, topic);
    if (whose != SDB_REACH_SELF) sdb_ids_push(&walk->found.inherited, topic);
}

static void survey_selector(survey *walk, const sdb_selector *selector, sdb_reach whose);

static bool is_vector(const sdb_exec *exec, const sdb_expr *expr) {
    if (expr->kind == SDB_EXPR_PARAMETER)
        return exec->parameters[expr->slot - 1].kind == SCN_KIND_LIST;
    return expr->kind == SDB_EXPR_LIST;
}

static void survey_call(survey *walk, const sdb_expr *call, sdb_reach whose) {
    const sdb_function *function = sdb_function_of(call);
    if (function->reads & SDB_READS_ANCESTORS) whose = farther(whose, SDB_REACH_ANCESTORS);
    if (function->reads & SDB_READS_OTHERS || (function->property && call->first))
        whose = SDB_REACH_ANY;
    for (const sdb_expr *point = call->first; point && call->function->traits & SDB_READS_POSITION;
         point = point->next) {
        if (!is_vector(walk->exec, point)) whose = SDB_REACH_ANY;
    }
    walk->found.reach = farther(walk->found.reach, whose);
    for (unsigned changes = function->changes; changes; changes &= changes - 1)
        depend(walk, whose, sdb_topic((scn_change_kind)sdb_lowest_bit(changes), 0));
    if (function->reads & SDB_READS_TRANSFORMS) {
        depend(walk, whose, sdb_component_set(SDB_TYPE_TRANSFORM));
        depend(walk, whose, sdb_component_set(SDB_TYPE_POST_TRANSFORM));
    }
    uint64_t types = function->reads & SDB_READS_COMPONENTS ? sdb_type_count(walk->exec->txn) : 0;
    for (uint64_t type = 1; type <= types && !walk->found.topics.failed; type++)
        depend(walk, whose, sdb_component_set(type));
    if (function->reads & SDB_READS_TAGS) {
        walk->all_tags = true;
        walk->all_tags_reach = farther(walk->all_tags_reach, whose);
    }
}

static void survey_expr(survey *walk, const sdb_expr *expr, sdb_reach whose) {
    if (expr->join == SDB_TOKEN_ARROW) walk->found.reach = whose = SDB_REACH_ANY;
    if (expr->kind == SDB_EXPR_SELECTOR) {
        walk->found.reach = SDB_REACH_ANY;
        survey_selector(walk, expr->selector, SDB_REACH_ANY);
    } else if (expr->kind == SDB_EXPR_CALL) {
        survey_call(walk, expr, whose);
    } else if (expr->kind == SDB_EXPR_TAG) {
        const sdb_symbol *tag = sdb_symbol_of(walk->exec, expr->reference);
        for (size_t at = 0; at < tag->tag_count; at++)
            depend(walk, whose, sdb_tag_set(tag->tags[at]));
    } else if (expr->kind == SDB_EXPR_COMPONENT || expr->kind == SDB_EXPR_FIELD ||
               expr->kind == SDB_EXPR_NAME) {
        const sdb_type *type = sdb_symbol_of(walk->exec, expr->reference)->type;
        if (type) depend(walk, whose, sdb_component_set(type->number));
    }
    for (const sdb_expr *operand = expr->first; operand; operand = operand->next)
        survey_expr(walk, operand, whose);
}

static void survey_selector(survey *walk, const sdb_selector *selector, sdb_reach whose) {
    size_t count = selector->step_count;
    bool moves = count > 1 || (count && selector->steps[0].axis != SDB_AXIS_SELF);
    if (selector->terms && moves) whose = SDB_REACH_ANY;
    for (size_t at = 0; at < count; at++) {
        if (selector->steps[at].axis == SDB_AXIS_PARENT) whose = SDB_REACH_ANY;
    }
    for (const sdb_selector *term = selector->terms; term; term = term->next)
        survey_selector(walk, term, whose);

    bool from_forest = selector->origin == SDB_ORIGIN_BOTH_FORESTS ||
                       (selector->origin == SDB_ORIGIN_ID && sdb_is_forest(selector->id));
    bool whole_forest = from_forest && count == 1 && selector->steps[0].axis == SDB_AXIS_DESCENDANT;
    sdb_reach above = farther(whose, SDB_REACH_ANCESTORS);
    if (moves && !whole_forest) depend(walk, above, sdb_topic(SCN_CHANGE_MOVED, 0));
    for (size_t at = 0; at < count; at++) {
        const sdb_step *step = &selector->steps[at];
        sdb_reach tested = at + 1 < count ? above : whose;
        if (sdb_word_is_given(&step->name)) depend(walk, tested, sdb_topic(SCN_CHANGE_RENAMED, 0));
        if (step->filter) survey_expr(walk, step->filter, tested);
    }
}

scn_status sdb_query_dependencies(scn_txn *txn, const scn_query *selector, sdb_dependencies *out) {
    sdb_exec exec;
    survey walk = {&exec};
    if (sdb_exec_begin(&exec, txn, selector, SCN_SCENE))
        survey_selector(&walk, exec.program->statement.subject, SDB_REACH_SELF);
    depend(&walk, SDB_REACH_SELF, sdb_topic(SCN_CHANGE_CREATED, 0));
    depend(&walk, SDB_REACH_SELF, sdb_topic(SCN_CHANGE_DESTROYED, 0));
    depend(&walk, SDB_REACH_SELF, sdb_topic(SCN_CHANGE_SHELVED, 0));
    for (uint64_t tag = 1; walk.all_tags && tag <= sdb_counter_get(txn, SDB_COUNTER_TAGS) &&
                           !walk.found.topics.failed;
         tag++)
        depend(&walk, walk.all_tags_reach, sdb_tag_set(tag));
    sdb_ids_sort_once_each(&walk.found.topics);
    sdb_ids_sort_once_each(&walk.found.inherited);
    sdb_exec_check_memory(&exec, walk.found.topics.failed || walk.found.inherited.failed);
    *out = walk.found;
    return sdb_exec_end(&exec);
}

bool sdb_reads_only_itself(sdb_exec *exec, const sdb_expr *expr) {
    survey walk = {exec};
    survey_expr(&walk, expr, SDB_REACH_SELF);
    sdb_ids_free(&walk.found.topics);
    sdb_ids_free(&walk.found.inherited);
    return walk.found.reach == SDB_REACH_SELF;
}
