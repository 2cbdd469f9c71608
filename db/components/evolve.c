#include "db/components/evolve.h"

#include "db/components/draft.h"
#include "db/core/text_checks.h"

#include <string.h>

/* ---- Types ---- */

static const sdb_datatype *longer(const sdb_datatype *a, const sdb_datatype *b) {
    return a->count >= b->count ? a : b;
}

/* The narrowest type that holds the values of two that convert. The first is the draft's. */
static scn_status widen(sdb_draft *draft, const sdb_datatype *stored, const sdb_datatype *wanted,
                        const sdb_datatype **out) {
    sdb_relation relation = sdb_relation_of(stored, wanted);
    const sdb_datatype *outer = relation == SDB_WRAPS ? wanted : stored;
    *out = stored;
    switch (relation) {
    case SDB_NUMBERS: *out = &sdb_simple_types[sdb_type_widen(stored->kind, wanted->kind)]; break;
    case SDB_TEXTS:
        if (stored->kind == SCN_CHARS)
            *out = wanted->kind == SCN_STRING ? wanted : longer(stored, wanted);
        break;
    case SDB_INTEGER_AND_ENUM:
    case SDB_VECTOR_AND_STRUCT:
        return wanted->holds & SDB_HOLDS_NAMED ? sdb_draft_adopt(draft, wanted, out) : SCN_OK;
    case SDB_SEQUENCES: *out = outer = longer(stored, wanted); break;
    default: break;
    }
    if (!outer->element || sdb_is_vector(outer->kind)) return SCN_OK;
    sdb_datatype parts = {outer->kind, outer->count};
    if (outer->key) SDB_TRY(widen(draft, stored->key, wanted->key, &parts.key));
    SDB_TRY(widen(draft, relation == SDB_WRAPS ? stored : stored->element,
                  relation == SDB_UNWRAPS ? wanted : wanted->element, &parts.element));
    return sdb_type_set_add(&draft->types, parts, out, &draft->txn->error);
}

/* ---- Names and fields ---- */

/* A program that knows the stored name as a former one is newer than the file, and renames it. */
static void merge_names(sdb_draft *draft, const char *wanted, const char *const *wanted_former,
                        const char **present, const char *const **former_names) {
    const char *const also[] = {wanted, NULL};
    bool is_new = !*present;
    if (is_new) *present = wanted;
    if (!*wanted_former && (is_new || !strcmp(wanted, *present))) return;
    bool newer = sdb_names_contain(wanted_former, *present);
    sdb_draft_rename(draft, newer ? wanted : *present, wanted_former, present, former_names);
    sdb_draft_rename(draft, *present, also, present, former_names);
}

/* The program's value if that is free, or else one past the highest. */
static int32_t free_number(const sdb_field *enumerators, size_t count, int32_t preferred) {
    const sdb_datatype taken = {.fields = (sdb_field *)enumerators, .field_count = count};
    int32_t number = 0;
    if (!sdb_enumerator_of(&taken, preferred)) return preferred;
    for (size_t at = 0; at < count; at++) {
        if (enumerators[at].number > number &&
            enumerators[at].number < INT32_MAX - SCN_MAX_ENUMERATORS * 2)
            number = enumerators[at].number;
    }
    while (sdb_enumerator_of(&taken, number)) number++;
    return number;
}

static scn_status merge_field(sdb_draft *draft, const char *owner, sdb_field *field,
                              const sdb_field *wanted) {
    const sdb_datatype *type;
    sdb_conversions plans;
    merge_names(draft, wanted->name, wanted->former_names, &field->name, &field->former_names);
    if (draft->renames_only) return SCN_OK;
    field->wanted = wanted;
    if (!wanted->datatype) return SCN_OK;
    if (field->previous) {
        SDB_TRY(sdb_conversions_plan(&draft->planner, owner, field->previous, wanted, &plans));
        SDB_TRY(widen(draft, field->datatype, wanted->datatype, &type));
    } else {
        SDB_TRY(sdb_draft_adopt(draft, wanted->datatype, &type));
    }
    sdb_field_set_datatype(field, type);
    return SCN_OK;
}

/* Merges a program's fields or enumerators into the copies of the stored ones. */
static scn_status merge_fields(sdb_draft *draft, const char *owner, const sdb_field *wanted,
                               size_t wanted_count, sdb_field **fields, size_t *count) {
    const sdb_field **matches = sdb_arena_alloc(&draft->arena, wanted_count, sizeof(void *));
    if (!matches) return sdb_no_memory(&draft->txn->error);
    SDB_TRY(sdb_draft_grow(draft, fields, *count, wanted_count));
    sdb_fields_match(wanted, wanted_count, *fields, *count, matches);
    for (size_t at = 0; at < wanted_count; at++) {
        if (!matches[at] && draft->renames_only) continue;
        sdb_field *field = *fields + (matches[at] ? (size_t)(matches[at] - *fields) : *count);
        if (!matches[at]) {
            *field = (sdb_field){wanted[at].name, wanted[at].former_names};
            if (!wanted[at].datatype)
                field->number = free_number(*fields, *count, wanted[at].number);
            ++*count;
        }
        SDB_TRY(merge_field(draft, owner, field, &wanted[at]));
    }
    return SCN_OK;
}

/* ---- Structs and enums ---- */

static const char *kind_phrase(const sdb_datatype *type) {
    return type->kind == SCN_ENUM ? "an enum" : "a struct";
}

static scn_status find_or_add(sdb_draft *draft, const sdb_datatype *wanted, sdb_datatype **out) {
    scn_txn *txn = draft->txn;
    const sdb_datatype *old = sdb_type_set_find(draft->old_types, wanted->name);
    for (const char *const *name = wanted->former_names; *name && !old; name++)
        old = sdb_type_set_find(draft->old_types, *name);
    if (draft->renames_only && (!old || old->kind != wanted->kind)) return SCN_OK;
    if (!old)
        return sdb_type_set_add_named(&draft->types, wanted->kind, wanted->name,
                                      wanted->former_names, out, &txn->error);
    if (old->kind != wanted->kind)
        return sdb_txn_fail(txn, SCN_WRONG_TYPE, "%s is stored as %s, which does not convert to %s",
                            wanted->name, kind_phrase(old), kind_phrase(wanted));
    *out = draft->types.named[old->index];
    merge_names(draft, wanted->name, wanted->former_names, &(*out)->name, &(*out)->former_names);
    return SCN_OK;
}

static scn_status merge_types(sdb_draft *draft, const sdb_type_set *wanted) {
    sdb_datatype **targets = sdb_arena_alloc(&draft->arena, wanted->count, sizeof(void *));
    if (!targets) return sdb_no_memory(&draft->txn->error);
    SDB_TRY(sdb_draft_open_types(draft));
    for (size_t at = 0; at < wanted->count; at++) {
        SDB_TRY(find_or_add(draft, wanted->named[at], &targets[at]));
        for (size_t earlier = 0; targets[at] && earlier < at; earlier++) {
            if (targets[earlier] == targets[at])
                return sdb_txn_fail(
                    draft->txn, SCN_EXISTS, "%s and %s both mean the stored type %s",
                    wanted->named[earlier]->name, wanted->named[at]->name, targets[at]->name);
        }
    }
    for (size_t at = 0; at < wanted->count; at++) {
        const sdb_datatype *type = wanted->named[at];
        if (!targets[at]) continue;
        SDB_TRY(merge_fields(draft, type->name, type->fields, type->field_count,
                             &targets[at]->fields, &targets[at]->field_count));
    }
    return SCN_OK;
}

/* ---- Components ---- */

/* A layout may cover part of a built-in component, in types that fit into its own. */
static scn_status check_built_in(sdb_draft *draft, const sdb_type *type, const sdb_type *wanted,
                                 const sdb_field *const *matches) {
    for (size_t at = 0; at < wanted->field_count; at++) {
        const sdb_datatype *widened;
        sdb_conversions plans;
        if (!matches[at]) return sdb_refuse_built_in(draft->txn, type);
        SDB_TRY(sdb_conversions_plan(&draft->planner, wanted->name, matches[at],
                                     &wanted->fields[at], &plans));
        SDB_TRY(widen(draft, matches[at]->datatype, wanted->fields[at].datatype, &widened));
        if (widened != matches[at]->datatype) return sdb_refuse_built_in(draft->txn, type);
    }
    return SCN_OK;
}

static scn_status draft_merged(sdb_draft *draft, const sdb_type *old, const sdb_type *wanted) {
    sdb_component_draft *next;
    SDB_TRY(sdb_draft_component(draft, old, &next));
    merge_names(draft, wanted->name, wanted->former_names, &next->type.name,
                &next->type.former_names);
    return merge_fields(draft, wanted->name, wanted->fields, wanted->field_count, &next->fields,
                        &next->type.field_count);
}

static scn_status merge_component(sdb_draft *draft, const sdb_type *wanted) {
    const sdb_field *matches[SCN_MAX_FIELDS];
    const sdb_type *old = sdb_shape_match(draft->txn, wanted, matches);
    if (!old && draft->renames_only) return SCN_OK;
    if (old && old->number <= SDB_BUILT_IN_TYPES)
        return check_built_in(draft, old, wanted, matches);
    return draft_merged(draft, old, wanted);
}

static scn_status merge_and_end(sdb_draft *draft, const sdb_type_set *types,
                                const sdb_type *component) {
    scn_status status = types && types->count ? merge_types(draft, types) : SCN_OK;
    if (status == SCN_OK && component) status = merge_component(draft, component);
    return sdb_draft_end(draft, status);
}

scn_status sdb_schema_evolve(scn_txn *txn, const sdb_type_set *types, const sdb_type *component,
                             bool takes_defaults) {
    sdb_draft draft;
    sdb_draft_begin(&draft, txn);
    draft.takes_defaults = takes_defaults;
    return merge_and_end(&draft, types, component);
}

scn_status sdb_schema_take_names(scn_txn *txn, const sdb_type_set *types,
                                 const sdb_type *component) {
    sdb_draft draft;
    sdb_draft_begin(&draft, txn);
    draft.renames_only = true;
    return merge_and_end(&draft, types, component);
}

scn_status sdb_schema_declare(scn_txn *txn, const sdb_shape_source *source, bool takes_defaults) {
    sdb_arena arena = {0};
    sdb_shape *shape;
    scn_status status = sdb_shape_build(source, &arena, &shape, &txn->error);
    if (status == SCN_OK)
        status = sdb_schema_evolve(txn, &shape->types, shape->component, takes_defaults);
    sdb_arena_free(&arena);
    return sdb_txn_leave_write(txn, sdb_codec_status(txn, status));
}

scn_status sdb_schema_define_anew(scn_txn *txn, const scn_struct_desc *component, uint64_t number) {
    sdb_draft draft;
    sdb_shape *shape;
    sdb_draft_begin(&draft, txn);
    const sdb_type *holder =
        number && number <= sdb_type_count(txn) ? sdb_type_get(txn, number) : NULL;
    scn_status status = sdb_shape_build(&(sdb_shape_source){component, .txn = txn}, &draft.arena,
                                        &shape, &txn->error);
    if (status == SCN_OK) status = draft_merged(&draft, NULL, shape->component);
    if (status == SCN_OK && holder && holder->dropped) draft.components->type.number = number;
    return sdb_draft_end(&draft, status);
}

scn_status scn_schema_declare(scn_txn *txn, const scn_types *types,
                              const scn_struct_desc *component) {
    SDB_TRY(sdb_txn_enter_write(txn));
    return sdb_schema_declare(txn, &(sdb_shape_source){component, types, true, txn}, true);
}

scn_status scn_schema_define(scn_txn *txn, const scn_component_info *info) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, info);
    if (info->field_count) SDB_REQUIRE(txn, info->fields);
    SDB_TRY(sdb_check_short_name(&txn->error, "a component name", info->name));
    SDB_TRY(sdb_check_field_count(info->name, info->field_count, &txn->error));
    sdb_codec codec = sdb_codec_for(txn, info->name, &txn->loans);
    scn_member *members = sdb_arena_alloc(&txn->loans, info->field_count, sizeof *members);
    if (!members) return sdb_txn_no_memory(txn);
    for (size_t at = 0; at < info->field_count; at++) {
        const scn_field_info *given = &info->fields[at];
        scn_field field = {given->name, given->type, given->count, 0, given->former_names};
        SDB_TRY(sdb_codec_status(txn, sdb_member_of_field(&codec, &field, &members[at])));
        members[at].default_value = &given->default_value;
    }
    scn_struct_desc component = {info->name,        0,    members,
                                 info->field_count, NULL, info->former_names};
    return scn_schema_declare(txn, NULL, &component);
}
