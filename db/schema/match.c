/* Which types convert, and which of their fields and enumerators belong together. */
#include "db/schema/convert.h"

#include <string.h>

/* ---- Fields ---- */

/* The ways in which two fields can be the same one, strongest first. */
typedef enum kinship {
    SAME_NAME,
    RENAMED_SINCE,
    RENAMED_IN_FILE,
    SAME_FORMER_NAME,
    KINSHIPS
} kinship;

typedef struct matching {
    const sdb_field *wanted, *stored;
    size_t wanted_count, stored_count;
    bool has_former_names; /* among the wanted */
} matching;

static bool share_a_name(const char *const *a, const char *const *b) {
    while (*a && !sdb_names_contain(b, *a)) a++;
    return *a != NULL;
}

/* A patch may rename a field and give its old name to a new one. */
static bool was_renamed(const matching *both, const char *name) {
    for (size_t at = 0; both->has_former_names && at < both->wanted_count; at++) {
        const sdb_field *wanted = &both->wanted[at];
        if (sdb_names_contain(wanted->former_names, name) &&
            !sdb_fields_find(both->stored, both->stored_count, wanted->name, strlen(wanted->name)))
            return true;
    }
    return false;
}

static bool are_kin(const matching *both, kinship kind, const sdb_field *wanted,
                    const sdb_field *stored) {
    switch (kind) {
    case SAME_NAME: return !strcmp(wanted->name, stored->name) && !was_renamed(both, stored->name);
    case RENAMED_SINCE: return sdb_names_contain(wanted->former_names, stored->name);
    case RENAMED_IN_FILE: return sdb_names_contain(stored->former_names, wanted->name);
    default: return share_a_name(wanted->former_names, stored->former_names);
    }
}

void sdb_fields_match(const sdb_field *wanted, size_t wanted_count, const sdb_field *stored,
                      size_t stored_count, const sdb_field **out_matches) {
    matching both = {wanted, stored, wanted_count, stored_count};
    bool taken[SCN_MAX_ENUMERATORS];
    memset(taken, 0, stored_count);
    for (size_t at = 0; at < wanted_count; at++) {
        out_matches[at] = NULL;
        both.has_former_names |= *wanted[at].former_names != NULL;
    }
    for (kinship kind = SAME_NAME; kind < KINSHIPS; kind++) {
        for (size_t each = 0; each < wanted_count; each++) {
            for (size_t at = 0; at < stored_count && !out_matches[each]; at++) {
                if (taken[at] || !are_kin(&both, kind, &wanted[each], &stored[at])) continue;
                taken[at] = true;
                out_matches[each] = &stored[at];
            }
        }
    }
}

/* ---- Types ---- */

scn_type sdb_type_widen(scn_type stored, scn_type wanted) {
    if (stored == wanted) return stored;
    if (stored == SCN_BOOL && sdb_is_integer(wanted)) return wanted;
    if (wanted == SCN_BOOL && sdb_is_integer(stored)) return stored;
    if (sdb_is_float(stored) && sdb_is_float(wanted)) return SCN_F64;
    if (sdb_is_float(stored) || sdb_is_float(wanted)) {
        scn_type real = sdb_is_float(stored) ? stored : wanted;
        scn_type whole = sdb_is_float(stored) ? wanted : stored;
        if (!sdb_is_integer(whole) || sdb_type_size(whole) == 8) return 0;
        return sdb_type_size(whole) == 4 ? SCN_F64 : real;
    }
    if (!sdb_is_integer(stored) || !sdb_is_integer(wanted)) return 0;
    if (sdb_is_unsigned(stored) == sdb_is_unsigned(wanted))
        return stored > wanted ? stored : wanted;
    scn_type with_sign = sdb_is_unsigned(stored) ? wanted : stored;
    scn_type without = sdb_is_unsigned(stored) ? stored : wanted;
    if (without == SCN_U64) return stored;
    scn_type enough = (scn_type)(SCN_I16 + (without - SCN_U8));
    return with_sign > enough ? with_sign : enough;
}

static bool are_namesakes(const sdb_datatype *a, const sdb_datatype *b) {
    return !strcmp(a->name, b->name) || sdb_names_contain(a->former_names, b->name) ||
           sdb_names_contain(b->former_names, a->name) ||
           share_a_name(a->former_names, b->former_names);
}

static bool is_position(scn_type type) { return type >= SCN_VEC2 && type <= SCN_VEC4; }

static bool starts_as_vector(const sdb_datatype *type, scn_type vector) {
    if (type->kind != SCN_STRUCT || !sdb_is_vector(vector)) return false;
    size_t floats = 0;
    while (floats < type->field_count && type->fields[floats].datatype->kind == SCN_F32) floats++;
    return floats >= sdb_type_floats(vector);
}

sdb_relation sdb_relation_of(const sdb_datatype *from, const sdb_datatype *to) {
    scn_type a = from->kind, b = to->kind;
    if (a == b && (a == SCN_OPTIONAL || a == SCN_ARRAY)) return SDB_SEQUENCES;
    if (b == SCN_OPTIONAL) return SDB_WRAPS;
    if (a == SCN_OPTIONAL) return SDB_UNWRAPS;
    if (sdb_is_list(to)) return SDB_WRAPS;
    if (sdb_is_list(from)) return SDB_UNWRAPS;
    if (a == b && a == SCN_MAP) return SDB_MAPS;
    if (a == b && a == SCN_STRUCT) return are_namesakes(from, to) ? SDB_STRUCTS : SDB_UNRELATED;
    if (a == b && a == SCN_ENUM) return are_namesakes(from, to) ? SDB_ENUMS : SDB_UNRELATED;
    if (a == b && from->count == to->count) return SDB_EQUAL_LEAVES;
    if (sdb_is_text(a) && sdb_is_text(b)) return SDB_TEXTS;
    if (is_position(a) && is_position(b)) return SDB_SEQUENCES;
    if (starts_as_vector(from, b) || starts_as_vector(to, a)) return SDB_VECTOR_AND_STRUCT;
    if ((sdb_is_integer(a) && b == SCN_ENUM) || (a == SCN_ENUM && sdb_is_integer(b)))
        return SDB_INTEGER_AND_ENUM;
    return sdb_type_widen(a, b) ? SDB_NUMBERS : SDB_UNRELATED;
}

/* ---- Plans. Each is made from stored to wanted, together with its way back. ---- */

/* Gives the plan, which is filled in when its turn comes. `like` has the names for messages. */
static scn_status request(sdb_planner *planner, const sdb_datatype *stored,
                          const sdb_datatype *wanted, const sdb_conversion *like,
                          sdb_conversion **out_plan) {
    bool is_named = stored->kind == SCN_STRUCT || stored->kind == SCN_ENUM;
    for (*out_plan = is_named ? planner->first : NULL; *out_plan; *out_plan = (*out_plan)->next) {
        if ((*out_plan)->from == stored && (*out_plan)->to == wanted) return SCN_OK;
    }
    sdb_relation relation = sdb_relation_of(stored, wanted);
    if (relation == SDB_UNRELATED)
        return sdb_fail(planner->error, SCN_WRONG_TYPE,
                        "%s.%s is stored as %s, which does not convert to %s", like->owner,
                        like->wanted->name, sdb_datatype_text(like->stored->datatype).text,
                        sdb_datatype_text(like->wanted->datatype).text);
    sdb_conversion *pair = sdb_arena_alloc(planner->arena, 2, sizeof *pair);
    if (!pair) return sdb_no_memory(planner->error);
    pair[0] = (sdb_conversion){stored,
                               wanted,
                               relation,
                               .back = &pair[1],
                               .owner = like->owner,
                               .stored = like->stored,
                               .wanted = like->wanted};
    pair[1] = (sdb_conversion){wanted, stored, sdb_relation_of(wanted, stored), .back = pair};
    *(planner->last ? &planner->last->next : &planner->first) = pair;
    *out_plan = planner->last = pair;
    return SCN_OK;
}

/* For each of the wanted type's fields or enumerators, the stored one or NULL. */
static const sdb_field **match(sdb_planner *planner, const sdb_conversion *plan) {
    const sdb_datatype *stored = plan->from, *wanted = plan->to;
    const sdb_field **matches =
        sdb_arena_alloc(planner->arena, wanted->field_count, sizeof(void *));
    if (matches && wanted->previous == stored) {
        for (size_t at = 0; at < wanted->field_count; at++)
            matches[at] = wanted->fields[at].previous;
    } else if (matches) {
        sdb_fields_match(wanted->fields, wanted->field_count, stored->fields, stored->field_count,
                         matches);
    }
    return matches;
}

static bool make_room_for_fields(sdb_planner *planner, sdb_conversion *plan) {
    plan->fields = sdb_arena_alloc(planner->arena, plan->to->field_count, sizeof(void *));
    plan->sources = sdb_arena_alloc(planner->arena, plan->to->field_count, sizeof *plan->sources);
    return plan->fields && plan->sources;
}

static scn_status plan_structs(sdb_planner *planner, sdb_conversion *plan) {
    const sdb_datatype *stored = plan->from, *wanted = plan->to;
    const sdb_field **matches = match(planner, plan);
    if (!matches || !make_room_for_fields(planner, plan) ||
        !make_room_for_fields(planner, plan->back))
        return sdb_no_memory(planner->error);
    size_t matched = 0;
    plan->is_same = stored->field_count == wanted->field_count;
    for (size_t at = 0; at < wanted->field_count; at++) {
        plan->is_same = plan->is_same && matches[at] == &stored->fields[at];
        if (!matches[at]) continue;
        size_t source = (size_t)(matches[at] - stored->fields);
        sdb_conversion like = {
            .owner = wanted->name, .stored = matches[at], .wanted = &wanted->fields[at]};
        SDB_TRY(request(planner, like.stored->datatype, like.wanted->datatype, &like,
                        &plan->fields[at]));
        plan->sources[at] = (uint16_t)source;
        plan->back->fields[source] = plan->fields[at]->back;
        plan->back->sources[source] = (uint16_t)at;
        matched++;
    }
    plan->back->is_partial = matched < stored->field_count;
    return SCN_OK;
}

/* A stored enumerator that the program lacks gets a spare value. The file only ever appends them,
 * so it gets the same one each time. */
static scn_status plan_enums(sdb_planner *planner, sdb_conversion *plan) {
    const sdb_datatype *stored = plan->from, *wanted = plan->to;
    size_t count = stored->field_count;
    const sdb_field **matches = match(planner, plan);
    const sdb_field **partners = sdb_arena_alloc(planner->arena, count, sizeof(void *));
    sdb_renumbering *numbers = sdb_arena_alloc(planner->arena, 2 * count, sizeof *numbers);
    if (!matches || !partners || !numbers) return sdb_no_memory(planner->error);
    for (size_t at = 0; at < wanted->field_count; at++) {
        if (matches[at]) partners[matches[at] - stored->fields] = &wanted->fields[at];
    }
    plan->is_same = count == wanted->field_count || wanted->previous == stored;
    int32_t spare = (int32_t)wanted->field_count;
    for (size_t at = 0; at < count; at++) {
        while (!partners[at] && sdb_enumerator_of(wanted, spare)) spare++;
        int32_t from = stored->fields[at].number,
                to = partners[at] ? partners[at]->number : spare++;
        numbers[at] = (sdb_renumbering){from, to};
        numbers[count + at] = (sdb_renumbering){to, from};
        plan->is_same = plan->is_same && partners[at] && from == to;
    }
    plan->numbers = numbers;
    plan->back->numbers = numbers + count;
    plan->number_count = plan->back->number_count = count;
    return SCN_OK;
}

static scn_status plan_elements(sdb_planner *planner, sdb_conversion *plan) {
    const sdb_datatype *stored = plan->from, *wanted = plan->to;
    plan->is_same = stored->kind == wanted->kind && stored->count == wanted->count;
    plan->back->is_partial = !plan->is_same;
    if (plan->relation == SDB_MAPS) {
        SDB_TRY(request(planner, stored->key, wanted->key, plan, &plan->key));
        plan->back->key = plan->key->back;
    }
    SDB_TRY(request(planner, plan->relation == SDB_WRAPS ? stored : stored->element,
                    plan->relation == SDB_UNWRAPS ? wanted : wanted->element, plan,
                    &plan->element));
    plan->back->element = plan->element->back;
    return SCN_OK;
}

static scn_status fill_in(sdb_planner *planner, sdb_conversion *plan) {
    switch (plan->relation) {
    case SDB_STRUCTS: return plan_structs(planner, plan);
    case SDB_ENUMS: return plan_enums(planner, plan);
    case SDB_MAPS:
    case SDB_SEQUENCES:
    case SDB_WRAPS:
    case SDB_UNWRAPS: return plan_elements(planner, plan);
    case SDB_VECTOR_AND_STRUCT:
        plan->back->is_partial = plan->from->kind == SCN_STRUCT;
        return SCN_OK;
    default:
        plan->is_same = plan->relation == SDB_EQUAL_LEAVES;
        plan->back->is_partial =
            !plan->is_same && (plan->to->kind == SCN_BOOL || plan->to->kind == SCN_CHARS);
        return SCN_OK;
    }
}

/* True if that told the plan something new. */
static bool learn_from(sdb_conversion *plan, const sdb_conversion *part) {
    bool differs = part && plan->is_same && !part->is_same;
    bool is_partial = part && !plan->back->is_partial && part->back->is_partial;
    if (differs) plan->is_same = false;
    if (is_partial) plan->back->is_partial = true;
    return differs || is_partial;
}

scn_status sdb_conversions_plan(sdb_planner *planner, const char *owner, const sdb_field *stored,
                                const sdb_field *wanted, sdb_conversions *out) {
    *out = (sdb_conversions){NULL, NULL};
    if (stored->datatype == wanted->datatype) return SCN_OK;
    sdb_conversion like = {.owner = owner, .stored = stored, .wanted = wanted};
    sdb_conversion *known = planner->last, *whole;
    SDB_TRY(request(planner, stored->datatype, wanted->datatype, &like, &whole));
    sdb_conversion *fresh = known ? known->next : planner->first;
    for (sdb_conversion *plan = fresh; plan; plan = plan->next) SDB_TRY(fill_in(planner, plan));
    for (bool learned = true; learned;) {
        learned = false;
        for (sdb_conversion *plan = fresh; plan; plan = plan->next) {
            learned |= learn_from(plan, plan->element);
            learned |= learn_from(plan, plan->key);
            for (size_t at = 0; plan->fields && at < plan->to->field_count; at++)
                learned |= learn_from(plan, plan->fields[at]);
            plan->back->is_same = plan->is_same;
        }
    }
    if (!whole->is_same) *out = (sdb_conversions){whole, whole->back};
    return SCN_OK;
}
