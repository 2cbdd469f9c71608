/* Having components, and their fields one at a time. */
#include "db/components/component.h"

#include "db/entities/hierarchy.h"
#include "db/indexes/upkeep.h"
#include "db/schema/codec.h"

#include <inttypes.h>
#include <string.h>

/* ---- Reading ---- */

void sdb_components_of(scn_txn *txn, scn_id id, sdb_ids *out_types) {
    sdb_subjects_of(txn, id, SCN_CHANGE_COMPONENT, out_types);
}

void sdb_row_read(scn_txn *txn, const sdb_type *type, scn_id id, void *out_row) {
    if (!type->rows.width) return;
    const void *row = sdb_column_get(&txn->store, type->rows, id);
    memcpy(out_row, row ? row : type->initial_row, type->rows.width);
}

scn_value sdb_field_decode(scn_txn *txn, const sdb_field *field, sdb_bytes stored,
                           sdb_arena *arena) {
    sdb_codec codec = {"a component", &txn->error, arena};
    scn_value value;
    scn_status status = sdb_value_from_stored(&codec, field, stored, &value);
    return sdb_codec_status(txn, status) == SCN_OK ? value : (scn_value){SCN_KIND_NULL};
}

scn_value sdb_field_read(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                         sdb_arena *arena) {
    return sdb_field_decode(txn, field, sdb_field_stored(txn, type, field, id), arena);
}

scn_status sdb_refuse_absent(scn_txn *txn, scn_id id, const char *component) {
    return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_NOT_FOUND, "%s has no %s",
                                           sdb_label_of(txn, id).text, component));
}

scn_status scn_field_get(scn_txn *txn, scn_id entity, const char *component, const char *field,
                         scn_value *out_value) {
    const sdb_type *type;
    const sdb_field *found;
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_value);
    SDB_TRY(sdb_type_require(txn, component, &type));
    SDB_TRY(sdb_field_require(txn, type, field, &found));
    if (!sdb_has_component(txn, type, entity)) return sdb_refuse_absent(txn, entity, type->name);
    sdb_codec codec = sdb_codec_for(txn, type->name, &txn->loans);
    sdb_bytes stored = sdb_field_stored(txn, type, found, entity);
    return sdb_codec_status(txn, sdb_value_from_stored(&codec, found, stored, out_value));
}

scn_status scn_component_has(scn_txn *txn, scn_id entity, const char *component, bool *out_has) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, component);
    SDB_REQUIRE(txn, out_has);
    const sdb_type *type = sdb_type_find(txn, component);
    *out_has = type && sdb_has_component(txn, type, entity);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_component_list(scn_txn *txn, scn_id entity, const char **out_names, size_t capacity,
                              size_t *out_count) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_count);
    if (capacity) SDB_REQUIRE(txn, out_names);
    sdb_ids types = {0};
    sdb_components_of(txn, entity, &types);
    for (size_t at = 0; at < types.count && at < capacity; at++) {
        const sdb_type *type = sdb_type_get(txn, types.items[at]);
        out_names[at] = type ? type->name : "";
    }
    *out_count = types.count;
    sdb_ids_free(&types);
    return sdb_txn_leave(txn, SCN_OK);
}

/* ---- Writing ---- */

/* Which of the ids get another row than they have. */
static uint64_t changed_rows(scn_txn *txn, sdb_column column, scn_id word_id, uint64_t bits,
                             const uint8_t *rows) {
    uint64_t changed = 0;
    sdb_run run = sdb_column_run(&txn->store, column, word_id + sdb_lowest_bit(bits));
    for (; bits; bits &= bits - 1, rows += column.width) {
        scn_id id = word_id + sdb_lowest_bit(bits);
        if (id - run.first >= column.run) run = sdb_column_run(&txn->store, column, id);
        const void *old = sdb_run_row(&run, column, id);
        if (!old || memcmp(old, rows, column.width) != 0) changed |= sdb_bit(id);
    }
    return changed;
}

/* Gives the ids whose rows changed. `are_new` if none of them has a row. */
static uint64_t put_rows(scn_txn *txn, sdb_column column, sdb_id_word ids, bool are_new,
                         const void *rows) {
    if (are_new && sdb_count_bits(ids.bits) == 1) {
        sdb_column_put_one(&txn->store, column, ids.first + sdb_lowest_bit(ids.bits), rows);
        return ids.bits;
    }
    uint64_t changed = are_new ? ids.bits : changed_rows(txn, column, ids.first, ids.bits, rows);
    if (changed) sdb_column_put_bits(&txn->store, column, ids.first, ids.bits, rows);
    return changed;
}

static void put_initial_blobs(scn_txn *txn, const sdb_type *type, scn_id word_id, uint64_t added) {
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        if (!field->column || !field->initial.size) continue;
        for (uint64_t bits = added; bits; bits &= bits - 1)
            sdb_blob_put(txn, type, field, word_id + sdb_lowest_bit(bits), field->initial);
    }
}

bool sdb_row_replace(scn_txn *txn, const sdb_type *type, scn_id id, const void *row) {
    if (sdb_has_indexes(txn) && sdb_indexes_of(txn, type->number)) return false;
    sdb_replacement done = sdb_column_replace(&txn->store, type->rows, id, row);
    if (done == SDB_ROW_CHANGED) sdb_note(txn, SCN_CHANGE_COMPONENT, type->number, id);
    return done != SDB_ROW_ABSENT;
}

void sdb_rows_put_bits(scn_txn *txn, const sdb_type *type, scn_id id, uint64_t bits,
                       const void *rows) {
    sdb_reindexing indexes;
    sdb_reindex_begin(txn, &indexes, type->number, 0, id, bits);
    uint64_t set = sdb_component_set(type->number), added = sdb_set_put(txn, set, id, bits, true);
    scn_id word_id = id - id % 64;
    if (added) put_initial_blobs(txn, type, word_id, added);
    if (!type->rows.width) return;
    uint64_t changed = put_rows(txn, type->rows, (sdb_id_word){word_id, bits}, added == bits, rows);
    sdb_log_note(&txn->store, set, id, changed & ~added);
    sdb_reindex_end(txn, &indexes);
}

void sdb_blob_put(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                  sdb_bytes stored) {
    sdb_reindexing indexes;
    sdb_reindex_begin(txn, &indexes, type->number, field->column, id, sdb_bit(id));
    if (sdb_blobs_put(&txn->store, field->column, id, stored))
        sdb_note(txn, SCN_CHANGE_COMPONENT, type->number, id);
    sdb_reindex_end(txn, &indexes);
}

void sdb_blob_put_bits(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                       uint64_t bits, const sdb_bytes *values) {
    scn_id word_id = id - id % 64;
    if (sdb_count_bits(bits) == 1 || sdb_blobs_present(&txn->store, field->column, id) & bits) {
        for (; bits; bits &= bits - 1)
            sdb_blob_put(txn, type, field, word_id + sdb_lowest_bit(bits), *values++);
        return;
    }
    /* None of them has a value, so their record is rewritten only once. */
    sdb_bytes by_id[64] = {{0}};
    uint64_t changed = 0;
    for (; bits; bits &= bits - 1, values++) {
        by_id[sdb_lowest_bit(bits)] = *values;
        if (values->size) changed |= sdb_bit(sdb_lowest_bit(bits));
    }
    if (!changed) return;
    sdb_reindexing indexes;
    sdb_reindex_begin(txn, &indexes, type->number, field->column, id, changed);
    sdb_blobs_append(&txn->store, field->column, word_id, by_id, SDB_COUNT(by_id));
    sdb_log_note(&txn->store, sdb_component_set(type->number), id, changed);
    sdb_reindex_end(txn, &indexes);
}

/* `staged` holds the row, then each assignment's stored form after its size. */
static void put_staged(scn_txn *txn, const sdb_type *type, scn_id id,
                       const sdb_assignment *assignments, size_t count, uint8_t *staged) {
    sdb_row_read(txn, type, id, staged);
    for (int pass = 0; pass < 2; pass++) {
        const uint8_t *next = staged + type->rows.width;
        for (size_t at = 0, size; at < count; at++, next += sizeof size + size) {
            const sdb_field *field = assignments[at].field;
            memcpy(&size, next, sizeof size);
            if (!pass && field->size) memcpy(staged + field->offset, next + sizeof size, size);
            if (pass && field->column)
                sdb_blob_put(txn, type, field, id, (sdb_bytes){next + sizeof size, size});
        }
        if (!pass) sdb_rows_put(txn, type, id, 1, staged);
    }
}

scn_status sdb_fields_write(scn_txn *txn, const sdb_type *type, scn_id id,
                            const sdb_assignment *assignments, size_t count) {
    sdb_codec codec = sdb_codec_for(txn, type->name, NULL);
    sdb_buffer staged = {0};
    scn_status status = SCN_OK;
    sdb_buffer_extend(&staged, type->rows.width);
    for (size_t at = 0; at < count && status == SCN_OK; at++) {
        size_t start = staged.size, size;
        sdb_buffer_extend(&staged, sizeof size);
        status =
            sdb_value_to_stored(&codec, assignments[at].field, &assignments[at].value, &staged);
        size = staged.size - start - sizeof size;
        if (!staged.failed) memcpy((char *)staged.data + start, &size, sizeof size);
    }
    if (sdb_txn_check_memory(txn, staged.failed) && status == SCN_OK)
        put_staged(txn, type, id, assignments, count, staged.data);
    sdb_buffer_free(&staged);
    return sdb_txn_leave_write(txn, sdb_codec_status(txn, status));
}

scn_status scn_field_set(scn_txn *txn, scn_id entity, const char *component,
                         const scn_named_value *fields, size_t count) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    if (count) SDB_REQUIRE(txn, fields);
    SDB_TRY(sdb_type_require(txn, component, &type));
    sdb_assignment *assignments = sdb_arena_alloc(&txn->loans, count, sizeof *assignments);
    if (!assignments) return sdb_txn_no_memory(txn);
    for (size_t at = 0; at < count; at++) {
        SDB_TRY(sdb_field_require(txn, type, fields[at].name, &assignments[at].field));
        assignments[at].value = fields[at].value;
    }
    return sdb_fields_write(txn, type, entity, assignments, count);
}

/* ---- Removing ---- */

size_t sdb_component_remove_word(scn_txn *txn, const sdb_type *type, sdb_id_word ids) {
    uint64_t set = sdb_component_set(type->number);
    ids.bits &= sdb_bitmap_word(&txn->store, set, ids.first);
    if (!ids.bits) return 0;
    sdb_indexes_remove(txn, type->number, ids);
    sdb_set_put(txn, set, ids.first, ids.bits, false);
    if (type->rows.width) sdb_column_remove(&txn->store, type->rows, ids);
    for (size_t at = 0; at < type->field_count; at++) {
        if (type->fields[at].column) sdb_blobs_remove(&txn->store, type->fields[at].column, ids);
    }
    return sdb_count_bits(ids.bits);
}

size_t sdb_component_remove(scn_txn *txn, const sdb_type *type, const sdb_chunk *chunk) {
    size_t removed = 0;
    SDB_EACH_WORD_BACKWARDS(ids, chunk) removed += sdb_component_remove_word(txn, type, ids);
    return removed;
}

scn_status scn_component_remove(scn_txn *txn, scn_id entity, const char *component) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_TRY(sdb_type_require(txn, component, &type));
    if (!sdb_component_remove_word(txn, type, sdb_word_of(entity)))
        return sdb_refuse_absent(txn, entity, type->name);
    return sdb_txn_leave_write(txn, SCN_OK);
}
