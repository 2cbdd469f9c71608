/* The order of applying, and the writes of plain values. */
#include "db/changesets/applier.h"
#include "db/entities/entity.h"
#include "db/entities/tag.h"

#include <inttypes.h>

enum { PROGRESS_STEP = 4096 };

bool sdb_applier_step(sdb_applier *applier) {
    scn_txn *txn = applier->txn;
    sdb_arena_reset(&applier->reader.arena);
    sdb_store_spill_if_full(&txn->store);
    if (++applier->steps % PROGRESS_STEP == 0 && sdb_txn_progress(txn, applier->steps, 0) != SCN_OK)
        applier->is_cancelled = true;
    return sdb_txn_check_memory(txn, applier->missing.failed) && !applier->is_cancelled;
}

sdb_bytes sdb_applier_keep(sdb_applier *applier, const sdb_buffer *value, sdb_bytes otherwise) {
    sdb_bytes kept = {sdb_arena_copy(&applier->arena, value->data, value->size), value->size};
    return sdb_txn_check_memory(applier->txn, value->failed || !kept.data) ? kept : otherwise;
}

sdb_cell *sdb_entity_end(const sdb_cells *cells, sdb_cell *first) {
    sdb_cell *end = first;
    while (end < cells->items + cells->count && end->id == first->id) end++;
    return end;
}

sdb_cell *sdb_component_end(const sdb_cells *cells, sdb_cell *first) {
    sdb_cell *end = first + 1;
    while (end < cells->items + cells->count && end->id == first->id && *end->field &&
           !strcmp(end->subject, first->subject))
        end++;
    return end;
}

bool sdb_applier_alters(const sdb_applier *applier, const char *component) {
    return sdb_cells_find(&applier->cells, (sdb_cell){0, SDB_ASPECT_COMPONENT_TYPE,
                                                      .subject = component, .field = ""});
}

const sdb_type *sdb_applier_type(sdb_applier *applier, const char *component) {
    const sdb_type *type = sdb_type_find(applier->txn, component);
    return type && strcmp(type->name, component) != 0 && sdb_applier_alters(applier, component)
               ? NULL
               : type;
}

const sdb_field *sdb_applier_field(sdb_applier *applier, const sdb_type *type,
                                   const sdb_cell *cell) {
    const sdb_field *field = sdb_field_find(type, cell->field);
    return field && strcmp(field->name, cell->field) != 0 &&
                   sdb_applier_alters(applier, cell->subject)
               ? NULL
               : field;
}

/* ---- Values other than a component's ---- */

static bool has_value_due(const sdb_cell *first, const sdb_cell *end) {
    while (first < end && !(first->is_due && !sdb_cell_removes(first))) first++;
    return first < end;
}

static scn_status set_key(scn_txn *txn, scn_id id, const scn_value *value, scn_id *out_holder) {
    scn_key key = {value->kind == SCN_KIND_STRING ? value->data : NULL, value->integer};
    *out_holder = sdb_key_find(txn, &key);
    return *out_holder ? SCN_OK : scn_entity_set_key(txn, id, &key);
}

/* The entity's old key has gone already, so that two can swap theirs. */
static scn_status write_key(sdb_applier *applier, const sdb_cell *cell, scn_value value) {
    scn_txn *txn = applier->txn;
    sdb_clash clash = sdb_clash_of(SCN_CONFLICT_KEY, cell, cell->values[SDB_BEFORE]);
    SDB_TRY(set_key(txn, cell->id, &value, &clash.other));
    if (!clash.other) return SCN_OK;
    if (sdb_settle(applier, clash)) {
        SDB_TRY(scn_entity_set_key(txn, clash.other, NULL));
    } else if (!sdb_value_unpack(cell->values[SDB_BEFORE], &applier->reader.arena, &value)) {
        return sdb_txn_no_memory(txn);
    }
    return value.kind ? set_key(txn, cell->id, &value, &clash.other) : SCN_OK;
}

/* A null value takes away what is there. */
static scn_status write_value(sdb_applier *applier, const sdb_cell *cell, scn_value value) {
    scn_txn *txn = applier->txn;
    bool is_present = value.kind != SCN_KIND_NULL;
    switch (cell->aspect) {
    case SDB_ASPECT_USER_VERSION: return scn_user_version_set(txn, (uint64_t)value.integer);
    case SDB_ASPECT_META: return scn_meta_set(txn, cell->subject, &value);
    case SDB_ASPECT_NAME: return scn_entity_set_name(txn, cell->id, value.data);
    case SDB_ASPECT_KEY:
        return is_present ? write_key(applier, cell, value)
                          : scn_entity_set_key(txn, cell->id, NULL);
    case SDB_ASPECT_DISABLED: sdb_flag_put(txn, SDB_SET_DISABLED, cell->id, is_present); break;
    case SDB_ASPECT_STATIC: sdb_flag_put(txn, SDB_SET_STATIC, cell->id, is_present); break;
    case SDB_ASPECT_TAG:
        if (is_present) return sdb_tag_add_as(txn, cell->id, cell->subject, cell->number);
        sdb_tag_remove_instance(txn, cell->id, cell->subject, cell->number);
        break;
    case SDB_ASPECT_COMPONENT:
        return *cell->field ? SCN_OK : scn_component_remove(txn, cell->id, cell->subject);
    default: break;
    }
    return SCN_OK;
}

static bool is_writable(const sdb_applier *applier, const sdb_cell *cell) {
    return !cell->id || sdb_is_alive(applier->txn, cell->id);
}

static void write_removals(sdb_applier *applier) {
    for (size_t at = 0; at < applier->cells.count; at++) {
        const sdb_cell *cell = &applier->cells.items[at];
        if (cell->is_due && (sdb_cell_removes(cell) || cell->aspect == SDB_ASPECT_KEY) &&
            is_writable(applier, cell) && sdb_applier_step(applier))
            sdb_settle_write(applier, cell, write_value(applier, cell, (scn_value){SCN_KIND_NULL}));
    }
}

static void write_values(sdb_applier *applier) {
    sdb_cell *next = applier->cells.items, *last = next + applier->cells.count;
    while (next < last && sdb_applier_step(applier)) {
        sdb_cell *cell = next++;
        scn_value value;
        if (cell->aspect == SDB_ASPECT_COMPONENT) {
            next = sdb_component_end(&applier->cells, cell);
            if (has_value_due(cell, next) && is_writable(applier, cell))
                sdb_write_component(applier, cell, next);
        } else if (has_value_due(cell, next) && cell->aspect != SDB_ASPECT_PLACE &&
                   is_writable(applier, cell) &&
                   sdb_txn_check_memory(applier->txn,
                                        !sdb_value_unpack(cell->values[SDB_AFTER],
                                                          &applier->reader.arena, &value))) {
            sdb_settle_write(applier, cell, write_value(applier, cell, value));
        }
    }
}

/* ---- All of it ---- */

static scn_status run(sdb_applier *applier) {
    scn_txn *txn = applier->txn;
    if (applier->cells.failed) return sdb_txn_no_memory(txn);
    if (!applier->cells.count) return SCN_OK;
    sdb_decide(applier);
    sdb_write_structure(applier);
    write_removals(applier);
    if (!applier->is_cancelled) sdb_write_types(applier);
    write_values(applier);
    if (applier->is_cancelled) return sdb_txn_fail(txn, SCN_CANCELLED, "cancelled");
    if (!applier->refused) return SCN_OK;
    const char *first = applier->first_refusal.message;
    if (applier->refused == 1) return sdb_txn_fail(txn, SCN_CONFLICT, "%s", first);
    return sdb_txn_fail(txn, SCN_CONFLICT, "%" PRIu64 " conflicts; the first is that %s",
                        applier->refused, first);
}

void sdb_applier_free(sdb_applier *applier) {
    sdb_array_free(&applier->cells);
    sdb_scene_reader_free(&applier->reader);
    sdb_arena_free(&applier->arena);
    sdb_idset_free(&applier->missing);
}

scn_status sdb_apply_cells(sdb_applier *applier) {
    scn_txn *txn = applier->reader.txn = applier->txn;
    size_t savepoint = sdb_txn_atomic_begin(txn);
    scn_status status = sdb_txn_atomic_finish(txn, savepoint, run(applier));
    sdb_applier_free(applier);
    return status;
}

scn_status sdb_apply(sdb_applier *applier, const scn_changeset *changeset) {
    scn_txn *txn = applier->txn;
    sdb_head theirs = {.counters = {[SDB_COUNTER_LAST_ID] = changeset->last_id,
                                    [SDB_COUNTER_LAST_TAG_KEY] = changeset->last_tag_key}};
    SDB_TRY(sdb_counters_check_borrowed(txn, &theirs));
    size_t savepoint = sdb_txn_atomic_begin(txn);
    sdb_counter_raise(txn, SDB_COUNTER_LAST_ID, changeset->last_id);
    sdb_counter_raise(txn, SDB_COUNTER_LAST_TAG_KEY, changeset->last_tag_key);
    sdb_changeset_cells(changeset, &applier->cells);
    return sdb_txn_atomic_finish(txn, savepoint, sdb_apply_cells(applier));
}

scn_status sdb_apply_options_read(const scn_apply_options *given, scn_apply_options *out,
                                  scn_error *error) {
    SDB_TRY(sdb_options_read(given, out, sizeof *out, error));
    if ((unsigned)out->policy <= SCN_RESOLUTION_REPLACE) return SCN_OK;
    return sdb_fail(error, SCN_INVALID, "a conflict is refused, kept or replaced");
}

scn_status scn_changeset_apply(scn_txn *txn, const scn_changeset *changeset,
                               const scn_apply_options *options) {
    sdb_applier applier = {txn};
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, changeset);
    SDB_TRY(sdb_apply_options_read(options, &applier.options, &txn->error));
    return sdb_txn_leave_write(txn, sdb_apply(&applier, changeset));
}
