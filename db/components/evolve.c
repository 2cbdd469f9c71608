/* Changing the stored schema. Each change drafts the type's next version, then applies it: values
 * are rewritten at once, so that every row in the file has the present shape. */
#include "db/components/component.h"
#include "db/entities/entity.h"
#include "db/schema/shape.h"

#include <string.h>

typedef struct draft {
    scn_txn *txn;
    sdb_arena arena;
    sdb_codec codec;
    const sdb_type *old; /* NULL for a new type */
    sdb_type type;
    sdb_field *fields;
    const sdb_field **sources; /* for each field, the old one whose values it takes, or NULL */
} draft;

static scn_status begin_draft(draft *next, scn_txn *txn, const sdb_type *old, size_t more_fields) {
    static const char *const no_names[] = {NULL};
    *next =
        (draft){.txn = txn, .old = old, .type = old ? *old : (sdb_type){.former_names = no_names}};
    next->codec = sdb_codec_for(txn, next->type.name, &next->arena);
    size_t count = next->type.field_count;
    next->fields = sdb_txn_alloc(txn, &next->arena, count + more_fields, sizeof(sdb_field));
    next->sources = sdb_txn_alloc(txn, &next->arena, count + more_fields, sizeof(sdb_field *));
    if (!next->fields || !next->sources) return sdb_no_memory(&txn->error);
    for (size_t at = 0; old && at < count; at++) {
        next->fields[at] = old->fields[at];
        next->sources[at] = &old->fields[at];
    }
    return SCN_OK;
}

static scn_status end_draft(draft *next, scn_status status) {
    sdb_arena_free(&next->arena);
    return sdb_codec_status(next->txn, status);
}

/* ---- Rewriting values ---- */

static uint64_t new_column(scn_txn *txn) {
    return SDB_COLUMN_FIRST_DEFINED + sdb_counter_add(txn, SDB_COUNTER_DEFINED_COLUMNS, 1) - 1;
}

static bool rows_differ(const draft *next) {
    size_t unmoved = 0, before = 0;
    for (size_t at = 0; at < next->type.field_count; at++) {
        const sdb_field *field = &next->fields[at], *source = next->sources[at];
        if (!field->size) continue;
        if (!source || source->type != field->type || source->offset != field->offset) return true;
        unmoved++;
    }
    for (size_t at = 0; at < next->old->field_count; at++)
        before += next->old->fields[at].size != 0;
    return unmoved != before;
}

static bool blob_differs(const draft *next, size_t at) {
    const sdb_field *field = &next->fields[at], *source = next->sources[at];
    return field->column && (source ? source->type != field->type : field->initial.size != 0);
}

/* Leaves the entity's value of a drafted field in `value`. */
static scn_status carry_over(const draft *next, size_t at, scn_id id, sdb_buffer *value) {
    const sdb_field *field = &next->fields[at], *source = next->sources[at];
    value->size = 0;
    sdb_bytes stored = source ? sdb_field_stored(next->txn, next->old, source, id) : field->initial;
    return sdb_stored_convert(&next->codec, source ? source : field, stored, field, value);
}

static scn_status rewrite_entity(const draft *next, scn_id id, uint8_t *row, sdb_buffer *value) {
    sdb_store *store = &next->txn->store;
    for (size_t at = 0; at < next->type.field_count; at++) {
        const sdb_field *field = &next->fields[at];
        if (field->size ? !row : !blob_differs(next, at)) continue;
        SDB_TRY(carry_over(next, at, id, value));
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

static scn_status rewrite_values(draft *next, bool new_rows, uint64_t dropped_column) {
    sdb_store *store = &next->txn->store;
    uint8_t *row =
        new_rows ? sdb_txn_alloc(next->txn, &next->arena, 1, next->type.rows.width) : NULL;
    sdb_buffer value = {0};
    scn_status status = SCN_OK;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(store, sdb_component_set(next->type.number), &chunk) {
        SDB_EACH_ID(id, &chunk) {
            if (status == SCN_OK) status = rewrite_entity(next, id, row, &value);
        }
        if (status != SCN_OK) break;
        if (new_rows && next->old->rows.width) sdb_column_remove(store, next->old->rows, &chunk);
        if (dropped_column) sdb_blobs_remove(store, dropped_column, &chunk);
    }
    sdb_buffer_free(&value);
    return status;
}

/* ---- Applying ---- */

static scn_status check_draft(draft *next) {
    scn_txn *txn = next->txn;
    const sdb_type *namesake = sdb_type_find_folded(txn, next->type.name);
    if (namesake && namesake->number != next->type.number)
        return sdb_txn_fail(txn, SCN_EXISTS, "%s and the component %s differ only in letter case",
                            next->type.name, namesake->name);
    return sdb_type_finish(&next->type, next->fields, &next->arena, &txn->error);
}

static scn_status apply(draft *next, uint64_t dropped_column) {
    scn_txn *txn = next->txn;
    SDB_TRY(check_draft(next));
    bool new_rows = !next->old || rows_differ(next), rewrite = new_rows || dropped_column;
    /* Widening can take a list past the limit for one value, which shows only midway. */
    size_t savepoint = sdb_txn_atomic_begin(txn);
    if (!next->old)
        next->type.number = SDB_BUILT_IN_TYPES + sdb_counter_add(txn, SDB_COUNTER_DEFINED_TYPES, 1);
    if (new_rows) next->type.rows.number = new_column(txn);
    for (size_t at = 0; at < next->type.field_count; at++) {
        sdb_field *field = &next->fields[at];
        if (!field->size && !field->column) field->column = new_column(txn);
        rewrite = rewrite || blob_differs(next, at);
    }
    scn_status status =
        next->old && rewrite ? rewrite_values(next, new_rows, dropped_column) : SCN_OK;
    if (status == SCN_OK) sdb_type_store(txn, &next->type);
    return sdb_txn_atomic_finish(txn, savepoint, sdb_codec_status(txn, status));
}

static scn_status refuse_built_in(scn_txn *txn, const sdb_type *type) {
    return sdb_txn_fail(txn, SCN_INVALID, "%s is built in, and its fields cannot change",
                        type->name);
}

/* ---- Defining ---- */

/* Gives a stored thing the name `name`, and remembers its other names and `more`. */
static void rename_to(draft *next, const char *name, const char *const *more, const char **present,
                      const char *const **former_names) {
    const char *const own[] = {*present, NULL};
    const char *const *lists[] = {*former_names, more, own};
    size_t room = 1, count = 0;
    for (size_t list = 0; list < SDB_COUNT(lists); list++) {
        for (const char *const *each = lists[list]; *each; each++) room++;
    }
    const char **names = sdb_txn_alloc(next->txn, &next->arena, room, sizeof *names);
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

/* A program that knows the stored name as a former one is newer than the file, and renames it. */
static void merge_names(draft *next, const char *wanted, const char *const *wanted_former,
                        const char **present, const char *const **former_names) {
    const char *const also[] = {wanted, NULL};
    if (!*present) *present = wanted;
    bool newer = sdb_names_contain(wanted_former, *present);
    rename_to(next, newer ? wanted : *present, wanted_former, present, former_names);
    rename_to(next, *present, also, present, former_names);
}

static scn_status merge_field(draft *next, const sdb_field *wanted, const sdb_field *stored,
                              bool take_default) {
    if (!stored) {
        next->fields[next->type.field_count++] = *wanted;
        return SCN_OK;
    }
    sdb_field *field = &next->fields[stored - next->old->fields];
    merge_names(next, wanted->name, wanted->former_names, &field->name, &field->former_names);
    field->type = sdb_type_widen(stored->type, wanted->type);
    const sdb_field *giver = take_default ? wanted : stored;
    sdb_buffer initial = {0};
    scn_status status = sdb_stored_convert(&next->codec, giver, giver->initial, field, &initial);
    return sdb_shape_default(&next->codec, status, &initial, field);
}

static scn_status merge(draft *next, const sdb_type *shape, const sdb_field *const *matches,
                        bool take_defaults) {
    next->codec.component = shape->name;
    merge_names(next, shape->name, shape->former_names, &next->type.name, &next->type.former_names);
    for (size_t at = 0; at < shape->field_count; at++)
        SDB_TRY(merge_field(next, &shape->fields[at], matches[at], take_defaults));
    SDB_TRY(sdb_txn_leave(next->txn, SCN_OK));
    return apply(next, 0);
}

static scn_status check_built_in(scn_txn *txn, const sdb_type *type, const sdb_type *shape,
                                 const sdb_field *const *matches) {
    for (size_t at = 0; at < shape->field_count; at++) {
        if (!matches[at] ||
            sdb_type_widen(matches[at]->type, shape->fields[at].type) != matches[at]->type)
            return refuse_built_in(txn, type);
    }
    return SCN_OK;
}

scn_status sdb_shape_define(scn_txn *txn, const sdb_type *shape, bool take_defaults) {
    const sdb_type *old;
    const sdb_field *matches[SCN_MAX_FIELDS];
    SDB_TRY(sdb_shape_match(txn, shape, &old, matches));
    if (old && old->number <= SDB_BUILT_IN_TYPES) return check_built_in(txn, old, shape, matches);
    draft next;
    scn_status status = begin_draft(&next, txn, old, shape->field_count);
    return end_draft(&next,
                     status == SCN_OK ? merge(&next, shape, matches, take_defaults) : status);
}

static scn_status build_shape(const sdb_codec *codec, const scn_component_info *info,
                              sdb_type *shape) {
    sdb_field *fields;
    SDB_TRY(
        sdb_shape_begin(codec, info->name, info->former_names, info->field_count, shape, &fields));
    for (size_t at = 0; at < info->field_count; at++) {
        const scn_field_info *given = &info->fields[at];
        scn_field field = {given->name, given->type, given->count, 0, given->former_names};
        SDB_TRY(sdb_shape_field(codec, &field, &fields[at]));
        sdb_buffer initial = {0};
        scn_status status = SCN_OK;
        if (given->default_value.kind == SCN_KIND_NULL) {
            sdb_stored_zero(&fields[at], &initial);
        } else {
            status = sdb_value_to_stored(codec, &fields[at], &given->default_value, &initial);
        }
        SDB_TRY(sdb_shape_default(codec, status, &initial, &fields[at]));
    }
    return sdb_type_finish(shape, fields, codec->arena, codec->error);
}

scn_status scn_schema_define(scn_txn *txn, const scn_component_info *info) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, info);
    if (info->field_count) SDB_REQUIRE(txn, info->fields);
    sdb_arena arena = {0};
    sdb_codec codec = {info->name, &txn->error, &arena}; /* a default names no entity */
    sdb_type shape;
    scn_status status = build_shape(&codec, info, &shape);
    if (status == SCN_OK) status = sdb_shape_define(txn, &shape, true);
    sdb_arena_free(&arena);
    return sdb_txn_leave_write(txn, sdb_codec_status(txn, status));
}

/* ---- Altering ---- */

static scn_status find_to_alter(scn_txn *txn, const char *component, const char *name,
                                const sdb_type **out_type, size_t *out_index) {
    const sdb_field *field;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_type_require(txn, component, out_type));
    SDB_TRY(sdb_field_require(txn, *out_type, name, &field));
    *out_index = (size_t)(field - (*out_type)->fields);
    return (*out_type)->number <= SDB_BUILT_IN_TYPES ? refuse_built_in(txn, *out_type) : SCN_OK;
}

scn_status scn_schema_rename_field(scn_txn *txn, const char *component, const char *field,
                                   const char *new_name) {
    const sdb_type *type;
    size_t index;
    SDB_TRY(find_to_alter(txn, component, field, &type, &index));
    SDB_TRY(sdb_check_short_name(&txn->error, "a field name", new_name));
    draft next;
    scn_status status = begin_draft(&next, txn, type, 0);
    if (status == SCN_OK) {
        sdb_field *renamed = &next.fields[index];
        rename_to(&next, new_name, renamed->former_names, &renamed->name, &renamed->former_names);
        status = apply(&next, 0);
    }
    return sdb_txn_leave_write(txn, end_draft(&next, status));
}

scn_status scn_schema_drop_field(scn_txn *txn, const char *component, const char *field) {
    const sdb_type *type;
    size_t index;
    SDB_TRY(find_to_alter(txn, component, field, &type, &index));
    draft next;
    scn_status status = begin_draft(&next, txn, type, 0);
    if (status == SCN_OK) {
        for (size_t at = index; at + 1 < type->field_count; at++) {
            next.fields[at] = next.fields[at + 1];
            next.sources[at] = next.sources[at + 1];
        }
        next.type.field_count--;
        status = apply(&next, type->fields[index].column);
    }
    return sdb_txn_leave_write(txn, end_draft(&next, status));
}
