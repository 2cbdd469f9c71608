#include "db/components/draft.h"

#include "db/indexes/indexes.h"

#include <string.h>

/* ---- Drafting ---- */

void sdb_draft_begin(sdb_draft *draft, scn_txn *txn) {
    *draft = (sdb_draft){txn};
    draft->codec = sdb_codec_for(txn, "", &draft->arena);
    draft->planner = (sdb_planner){&draft->arena, &txn->error};
    draft->types.arena = &draft->arena;
}

scn_status sdb_draft_grow(sdb_draft *draft, sdb_field **fields, size_t count, size_t more) {
    sdb_field *moved = sdb_arena_alloc(&draft->arena, count + more, sizeof *moved);
    if (!moved) return sdb_no_memory(&draft->txn->error);
    if (count) memcpy(moved, *fields, count * sizeof *moved);
    *fields = moved;
    return SCN_OK;
}

scn_status sdb_draft_adopt(sdb_draft *draft, const sdb_datatype *type, const sdb_datatype **out) {
    *out = type;
    if (!(type->holds & SDB_HOLDS_NAMED) || !draft->old_types) return SCN_OK;
    if (type->kind == SCN_STRUCT || type->kind == SCN_ENUM) {
        bool is_stored =
            type->index < draft->old_types->count && draft->old_types->named[type->index] == type;
        *out = is_stored ? draft->types.named[type->index]
                         : sdb_type_set_find(&draft->types, type->name);
        return *out ? SCN_OK : sdb_no_memory(&draft->txn->error); /* renaming it failed */
    }
    sdb_datatype parts = {type->kind, type->count};
    if (type->key) SDB_TRY(sdb_draft_adopt(draft, type->key, &parts.key));
    SDB_TRY(sdb_draft_adopt(draft, type->element, &parts.element));
    return sdb_type_set_add(&draft->types, parts, out, &draft->txn->error);
}

static scn_status copy_fields(sdb_draft *draft, const sdb_field *old, size_t count,
                              sdb_field **out_fields) {
    SDB_TRY(sdb_draft_grow(draft, out_fields, 0, count));
    for (size_t at = 0; at < count; at++) {
        sdb_field *field = &(*out_fields)[at];
        const sdb_datatype *type;
        *field = (sdb_field){old[at].name, old[at].former_names, .number = old[at].number,
                             .previous = &old[at]};
        if (!old[at].datatype) continue;
        SDB_TRY(sdb_draft_adopt(draft, old[at].datatype, &type));
        sdb_field_set_datatype(field, type);
    }
    return SCN_OK;
}

scn_status sdb_draft_open_types(sdb_draft *draft) {
    const sdb_type_set *old = draft->old_types = sdb_named_types(draft->txn);
    if (!old) return sdb_txn_leave(draft->txn, SCN_DAMAGED);
    for (size_t at = 0; at < old->count; at++) {
        const sdb_datatype *type = old->named[at];
        sdb_datatype *copy;
        SDB_TRY(sdb_type_set_add_named(&draft->types, type->kind, type->name, type->former_names,
                                       &copy, &draft->txn->error));
        copy->previous = type;
        copy->field_count = type->field_count;
    }
    for (size_t at = 0; at < old->count; at++)
        SDB_TRY(copy_fields(draft, old->named[at]->fields, old->named[at]->field_count,
                            &draft->types.named[at]->fields));
    return SCN_OK;
}

scn_status sdb_draft_component(sdb_draft *draft, const sdb_type *old, sdb_component_draft **out) {
    static const char *const no_names[] = {NULL};
    sdb_component_draft *added = *out = sdb_arena_alloc(&draft->arena, 1, sizeof *added);
    if (!added) return sdb_no_memory(&draft->txn->error);
    *added = (sdb_component_draft){old, old ? *old : (sdb_type){.former_names = no_names},
                                   .next = draft->components};
    draft->components = added;
    return copy_fields(draft, added->type.fields, added->type.field_count, &added->fields);
}

void sdb_draft_rename(sdb_draft *draft, const char *name, const char *const *more,
                      const char **present, const char *const **former_names) {
    const char *const own[] = {*present, NULL};
    const char *const *lists[] = {*former_names, more, own};
    size_t room = 1, count = 0;
    for (size_t list = 0; list < SDB_COUNT(lists); list++) {
        for (const char *const *each = lists[list]; *each; each++) room++;
    }
    const char **names = sdb_txn_alloc(draft->txn, &draft->arena, room, sizeof *names);
    if (!names) return;
    for (size_t list = 0; list < SDB_COUNT(lists); list++) {
        for (const char *const *each = lists[list]; *each; each++) {
            if (strcmp(*each, name) != 0 && !sdb_names_contain(names, *each))
                names[count++] = *each;
        }
    }
    *present = name;
    *former_names = names;
}

scn_status sdb_refuse_built_in(scn_txn *txn, const sdb_type *type) {
    return sdb_txn_fail(txn, SCN_INVALID, "%s is built in, and its fields cannot change",
                        type->name);
}

/* ---- Completing a draft. Nothing is written yet. ---- */

/* Appends the default of the field's previous or wanted one, as the field's type. */
static scn_status convert_default(sdb_draft *draft, const sdb_codec *codec, const sdb_field *giver,
                                  sdb_bytes fallback, sdb_buffer *out) {
    const sdb_field *field = codec->field;
    bool is_previous = giver == field->previous;
    sdb_conversions plans;
    SDB_TRY(sdb_conversions_plan(&draft->planner, codec->component, is_previous ? giver : field,
                                 is_previous ? field : giver, &plans));
    if (is_previous && plans.to_wanted)
        SDB_TRY(sdb_stored_verify(codec, (sdb_part){giver->datatype, giver->initial}));
    return sdb_stored_convert(codec, is_previous ? plans.to_wanted : plans.to_stored,
                              giver->initial, (sdb_fallback){fallback}, out);
}

/* One of the two defaults is taken, and the other supplies what it lacks. An integer that is no
 * enumerator gives way altogether. */
static scn_status make_default(void *context, const sdb_codec *codec, const sdb_datatype *owner,
                               size_t index, sdb_buffer *out) {
    sdb_draft *draft = context;
    const sdb_field *field = codec->field;
    (void)owner, (void)index;
    if (!field->previous || !field->wanted) {
        const sdb_field *only = field->wanted ? field->wanted : field->previous;
        if (!only) return sdb_stored_zero(codec, field->datatype, out);
        return convert_default(draft, codec, only, (sdb_bytes){NULL, 0}, out);
    }
    const sdb_field *taken = draft->takes_defaults ? field->wanted : field->previous;
    const sdb_field *other = draft->takes_defaults ? field->previous : field->wanted;
    sdb_buffer buffer = {0};
    scn_status status = convert_default(draft, codec, other, (sdb_bytes){NULL, 0}, &buffer);
    sdb_bytes fallback = status == SCN_OK ? sdb_appended(&buffer, 0) : (sdb_bytes){NULL, 0};
    if (status == SCN_OK || status == SCN_OUT_OF_RANGE)
        status = convert_default(draft, codec, taken, fallback, out);
    if (status == SCN_OUT_OF_RANGE && fallback.data) {
        out->size = 0;
        status = sdb_stored_convert(codec, NULL, fallback, (sdb_fallback){0}, out);
    }
    sdb_buffer_free(&buffer);
    return status;
}

static scn_status check_named(sdb_draft *draft, const sdb_datatype *type) {
    scn_error *error = &draft->txn->error;
    if (type->kind == SCN_STRUCT)
        SDB_TRY(sdb_check_field_count(type->name, type->field_count, error));
    if (type->field_count > SCN_MAX_ENUMERATORS)
        return sdb_fail(error, SCN_LIMIT, "the enum %s would be over the limit of %d members",
                        type->name, SCN_MAX_ENUMERATORS);
    return SCN_OK;
}

/* Marks the named types that differ from the stored ones, and all that hold them. */
static scn_status mark_changes(sdb_draft *draft, bool *out_changed) {
    sdb_buffer scratch = {0};
    scn_status status = SCN_OK;
    for (size_t at = 0; at < draft->types.count && status == SCN_OK; at++) {
        sdb_datatype *type = draft->types.named[at];
        if (type->previous && sdb_named_types_equal(type->previous, type, &scratch)) continue;
        type->holds |= SDB_HOLDS_CHANGED;
        *out_changed = true;
        status =
            sdb_fields_check_names(type->name, type->fields, type->field_count, &draft->txn->error);
        if (scratch.failed) status = sdb_no_memory(&draft->txn->error);
    }
    sdb_buffer_free(&scratch);
    return status;
}

static unsigned holds_of(const sdb_field *fields, size_t count) {
    unsigned holds = 0;
    for (size_t at = 0; at < count; at++) holds |= fields[at].datatype->holds;
    return holds;
}

/* Drafts the other components that a change to a struct or an enum may reach. */
static scn_status draft_users(sdb_draft *draft) {
    uint64_t drafted = draft->components ? draft->components->type.number : 0;
    for (uint64_t number = 1; number <= sdb_type_count(draft->txn); number++) {
        const sdb_type *type = sdb_type_get(draft->txn, number);
        sdb_component_draft *added;
        if (!type) return sdb_txn_leave(draft->txn, SCN_DAMAGED);
        if (number != drafted && holds_of(type->fields, type->field_count) & SDB_HOLDS_NAMED)
            SDB_TRY(sdb_draft_component(draft, type, &added));
    }
    return sdb_type_set_finish(&draft->types, &draft->txn->error);
}

static scn_status complete_component(sdb_draft *draft, sdb_component_draft *next) {
    scn_txn *txn = draft->txn;
    sdb_type *type = &next->type;
    const sdb_type *namesake = sdb_type_find_folded(txn, type->name);
    if (namesake && namesake->number != type->number) {
        if (!strcmp(namesake->name, type->name))
            return sdb_txn_fail(txn, SCN_EXISTS, "there is a component %s already", type->name);
        return sdb_txn_fail(txn, SCN_EXISTS, "%s and the component %s differ only in letter case",
                            type->name, namesake->name);
    }
    SDB_TRY(sdb_component_defaults_make(&draft->codec, type->name, next->fields, type->field_count,
                                        (sdb_default_maker){make_default, draft}));
    SDB_TRY(sdb_type_finish(type, next->fields, &draft->arena, &txn->error));
    next->plans = sdb_arena_alloc(&draft->arena, type->field_count, sizeof(void *));
    if (!next->plans) return sdb_no_memory(&txn->error);
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_field *field = &next->fields[at];
        sdb_conversions plans;
        if (!field->previous) continue;
        SDB_TRY(sdb_conversions_plan(&draft->planner, type->name, field->previous, field, &plans));
        next->plans[at] = plans.to_wanted;
        if (!plans.to_wanted) field->column = field->previous->column;
    }
    return SCN_OK;
}

static scn_status complete(sdb_draft *draft, bool *out_types_changed) {
    for (size_t at = 0; at < draft->types.count; at++)
        SDB_TRY(check_named(draft, draft->types.named[at]));
    SDB_TRY(sdb_type_set_finish(&draft->types, &draft->txn->error));
    SDB_TRY(sdb_struct_defaults_make(&draft->codec, &draft->types,
                                     (sdb_default_maker){make_default, draft}));
    SDB_TRY(mark_changes(draft, out_types_changed));
    if (*out_types_changed) SDB_TRY(draft_users(draft));
    for (sdb_component_draft *next = draft->components; next; next = next->next)
        SDB_TRY(complete_component(draft, next));
    return SCN_OK;
}

/* ---- Rewriting values ---- */

static uint64_t new_column(scn_txn *txn) {
    return SDB_COLUMN_FIRST_DEFINED + sdb_counter_add(txn, SDB_COUNTER_DEFINED_COLUMNS, 1) - 1;
}

static bool rows_differ(const sdb_component_draft *next) {
    size_t unmoved = 0, before = 0;
    for (size_t at = 0; at < next->type.field_count; at++) {
        const sdb_field *field = &next->fields[at];
        if (!field->size) continue;
        if (!field->previous || next->plans[at] || field->previous->offset != field->offset)
            return true;
        unmoved++;
    }
    for (size_t at = 0; at < next->old->field_count; at++)
        before += next->old->fields[at].size != 0;
    return unmoved != before;
}

/* Such a field has a new column. */
static bool blob_differs(const sdb_component_draft *next, size_t at) {
    const sdb_field *field = &next->fields[at];
    return !field->size && (field->previous ? next->plans[at] != NULL : field->initial.size != 0);
}

static bool loses_column(const sdb_component_draft *next, const sdb_field *old) {
    for (size_t at = 0; old->column && at < next->type.field_count; at++) {
        if (next->fields[at].column == old->column) return false;
    }
    return old->column != 0;
}

/* Leaves the entity's value of a drafted field in `value`. */
static scn_status carry_over(const sdb_draft *draft, const sdb_component_draft *next, size_t at,
                             scn_id id, sdb_buffer *value) {
    const sdb_field *field = &next->fields[at], *source = field->previous;
    sdb_codec codec = sdb_codec_at(&draft->codec, next->type.name, field);
    sdb_bytes stored =
        source ? sdb_field_stored(draft->txn, next->old, source, id) : field->initial;
    if (source && next->plans[at])
        SDB_TRY(sdb_stored_verify(&codec, (sdb_part){source->datatype, stored}));
    value->size = 0;
    return sdb_stored_convert(&codec, next->plans[at], stored, (sdb_fallback){field->initial},
                              value);
}

static scn_status rewrite_entity(const sdb_draft *draft, const sdb_component_draft *next, scn_id id,
                                 uint8_t *row, sdb_buffer *value) {
    sdb_store *store = &draft->txn->store;
    for (size_t at = 0; at < next->type.field_count; at++) {
        const sdb_field *field = &next->fields[at];
        if (field->size ? !row : !blob_differs(next, at)) continue;
        SDB_TRY(carry_over(draft, next, at, id, value));
        if (field->size) {
            memcpy(row + field->offset, value->data, field->size);
        } else {
            sdb_blobs_put(store, field->column, id, (sdb_bytes){value->data, value->size});
        }
    }
    if (row && next->type.rows.width) sdb_column_put(store, next->type.rows, id, 1, row);
    sdb_store_spill_if_full(store);
    return SCN_OK;
}

static scn_status rewrite_values(sdb_draft *draft, const sdb_component_draft *next, bool new_rows) {
    sdb_store *store = &draft->txn->store;
    const sdb_type *old = next->old;
    uint8_t *row =
        new_rows ? sdb_txn_alloc(draft->txn, &draft->arena, 1, next->type.rows.width) : NULL;
    sdb_buffer value = {0};
    scn_status status = SCN_OK;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(store, sdb_component_set(old->number), &chunk) {
        SDB_EACH_ID(id, &chunk) {
            if (status == SCN_OK) status = rewrite_entity(draft, next, id, row, &value);
        }
        if (status != SCN_OK) break;
        SDB_EACH_WORD_BACKWARDS(ids, &chunk) {
            if (new_rows && old->rows.width) sdb_column_remove(store, old->rows, ids);
            for (size_t at = 0; at < old->field_count; at++) {
                if (loses_column(next, &old->fields[at]))
                    sdb_blobs_remove(store, old->fields[at].column, ids);
            }
        }
    }
    sdb_buffer_free(&value);
    return status;
}

/* ---- Applying. It reads no definition, since the stored ones disagree until it is done. ---- */

static scn_status apply_component(sdb_draft *draft, sdb_component_draft *next) {
    scn_txn *txn = draft->txn;
    sdb_type *type = &next->type;
    bool new_rows = !next->old || rows_differ(next), rewrite = new_rows;
    if (!type->number)
        type->number = SDB_BUILT_IN_TYPES + sdb_counter_add(txn, SDB_COUNTER_DEFINED_TYPES, 1);
    if (new_rows) type->rows.number = new_column(txn);
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_field *field = &next->fields[at];
        if (!field->size && !field->column) field->column = new_column(txn);
        rewrite = rewrite || blob_differs(next, at);
    }
    for (size_t at = 0; next->old && at < next->old->field_count; at++)
        rewrite = rewrite || loses_column(next, &next->old->fields[at]);
    next->was_rewritten = rewrite;
    if (next->old && rewrite) SDB_TRY(rewrite_values(draft, next, new_rows));
    if (!sdb_type_store(txn, type) && holds_of(type->fields, type->field_count) & SDB_HOLDS_CHANGED)
        sdb_note(txn, SCN_CHANGE_SCHEMA, type->number, 0);
    return SCN_OK;
}

static scn_status apply(sdb_draft *draft) {
    scn_txn *txn = draft->txn;
    bool types_changed = false;
    SDB_TRY(sdb_txn_leave(txn, SCN_OK));
    SDB_TRY(complete(draft, &types_changed));
    /* A value that does not convert shows only midway. */
    size_t savepoint = sdb_txn_atomic_begin(txn);
    scn_status status = SCN_OK;
    for (sdb_component_draft *next = draft->components; next && status == SCN_OK; next = next->next)
        status = apply_component(draft, next);
    if (status == SCN_OK && types_changed) sdb_named_types_store(txn, &draft->types);
    for (sdb_component_draft *next = draft->components; next && status == SCN_OK; next = next->next)
        sdb_indexes_follow_type(txn, next->type.number, next->was_rewritten);
    return sdb_txn_atomic_finish(txn, savepoint, sdb_codec_status(txn, status));
}

scn_status sdb_draft_end(sdb_draft *draft, scn_status status) {
    if (status == SCN_OK) status = apply(draft);
    sdb_arena_free(&draft->arena);
    return sdb_codec_status(draft->txn, status);
}
