/* Components as the C structs of a layout. Bytes of a struct that no field covers are never
 * touched. */
#include "db/components/layout.h"
#include "db/entities/entity.h"
#include "db/schema/shape.h"

#include <string.h>

/* One call's way between structs and the file. */
typedef struct transfer {
    scn_txn *txn;
    const scn_layout *layout;
    const sdb_binding *binding;
    sdb_codec codec;
    sdb_buffer packed, converted, rows;
} transfer;

static transfer begin_transfer(scn_txn *txn, const scn_layout *layout, sdb_arena *arena) {
    return (transfer){txn, layout, NULL, sdb_codec_for(txn, layout->desc.name, arena)};
}

static scn_status end_transfer(transfer *work, scn_status status) {
    sdb_buffer_free(&work->packed);
    sdb_buffer_free(&work->converted);
    sdb_buffer_free(&work->rows);
    return sdb_codec_status(work->txn, status);
}

/* Gives `*value` the type of the field `to`. */
static scn_status convert(transfer *work, const sdb_field *from, const sdb_field *to,
                          sdb_bytes *value) {
    if (from->type == to->type) return SCN_OK;
    work->converted.size = 0;
    SDB_TRY(sdb_stored_convert(&work->codec, from, *value, to, &work->converted));
    *value = (sdb_bytes){work->converted.data, work->converted.size};
    return SCN_OK;
}

/* ---- Reading ---- */

static scn_status read_struct(transfer *work, scn_id id, bool found, const uint8_t *row,
                              uint8_t *out) {
    const scn_layout *layout = work->layout;
    for (size_t at = 0; at < layout->desc.field_count; at++) {
        const sdb_field *member = &layout->shape->fields[at];
        const sdb_field *stored = found ? work->binding->fields[at] : NULL;
        uint8_t *place = out + layout->desc.fields[at].offset;
        bool same = stored && stored->type == member->type;
        if (same && row && stored->size && stored->type != SCN_BOOL) {
            memcpy(place, row + stored->offset, stored->size);
            continue;
        }
        sdb_bytes value = member->initial;
        if (stored) {
            value = sdb_field_stored(work->txn, work->binding->type, stored, id);
            SDB_TRY(convert(work, stored, member, &value));
        }
        sdb_codec codec = work->codec;
        codec.copy |= !same;
        SDB_TRY(sdb_member_from_stored(&codec, member, value, place));
    }
    return SCN_OK;
}

/* Whether every member is a copy of bytes in the row, as for a struct with just the position. */
static bool is_slice_of_row(const transfer *work) {
    for (size_t at = 0; at < work->layout->desc.field_count; at++) {
        const sdb_field *stored = work->binding->fields[at];
        if (!stored || !stored->size || stored->type == SCN_BOOL ||
            stored->type != work->layout->shape->fields[at].type)
            return false;
    }
    return true;
}

static inline void copy_strided(uint8_t *to, size_t to_stride, const uint8_t *from,
                                size_t from_stride, size_t size, size_t count) {
    for (size_t at = 0; at < count; at++)
        memcpy(to + at * to_stride, from + at * from_stride, size);
}

/* Reads as many of the first ids as count up and have their rows side by side. */
static size_t read_neighbours(transfer *work, const scn_id *ids, size_t count, uint8_t *out) {
    enum { FEWEST = 8 };
    if (count < FEWEST || ids[FEWEST - 1] != ids[0] + FEWEST - 1) return 0;
    sdb_column column = work->binding->type->rows;
    sdb_run run = sdb_column_run(&work->txn->store, column, ids[0]);
    const uint8_t *rows = sdb_run_stretch(&run, column, ids[0], &count);
    size_t taken = 0, stride = work->layout->desc.size;
    while (rows && taken < count && ids[taken] == ids[0] + taken) taken++;
    for (size_t at = 0; taken && at < work->layout->desc.field_count; at++) {
        const sdb_field *stored = work->binding->fields[at];
        uint8_t *to = out + work->layout->desc.fields[at].offset;
        const uint8_t *from = rows + stored->offset;
        switch (stored->size) { /* a constant size compiles to moves */
        case 4: copy_strided(to, stride, from, column.width, 4, taken); break;
        case 12: copy_strided(to, stride, from, column.width, 12, taken); break;
        default: copy_strided(to, stride, from, column.width, stored->size, taken);
        }
    }
    return taken;
}

static scn_status read_structs(transfer *work, const scn_id *ids, size_t count, uint8_t *out,
                               bool *out_found) {
    scn_txn *txn = work->txn;
    SDB_TRY(sdb_layout_bind(txn, work->layout, &work->binding));
    const sdb_type *type = work->binding->type;
    size_t size = work->layout->desc.size;
    sdb_run run = {0};
    bool sliced =
        size && type && type->rows.width && !work->binding->identical && is_slice_of_row(work);
    for (size_t at = 0; at < count; at++) {
        size_t taken =
            sliced && at ? read_neighbours(work, ids + at, count - at, out + at * size) : 0;
        if (taken) {
            if (out_found) memset(out_found + at, true, taken);
            at += taken - 1;
            continue;
        }
        const void *row = NULL;
        if (type && type->rows.width) {
            if (!at || ids[at] - run.first >= type->rows.run)
                run = sdb_column_run(&txn->store, type->rows, ids[at]);
            row = sdb_run_row(&run, type->rows, ids[at]);
        }
        bool found = row || (type && !type->rows.width && sdb_has_component(txn, type, ids[at]));
        if (out_found) out_found[at] = found;
        if (!found && !out_found) return sdb_refuse_absent(txn, ids[at], work->layout->desc.name);
        if (row && work->binding->identical) {
            memcpy(out + at * size, row, size);
        } else if (size) {
            SDB_TRY(read_struct(work, ids[at], found, row, out + at * size));
        }
    }
    return SCN_OK;
}

scn_status sdb_component_read(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                              size_t count, void *out_structs, bool *out_found, sdb_arena *arena) {
    transfer work = begin_transfer(txn, layout, arena);
    return end_transfer(&work, read_structs(&work, ids, count, out_structs, out_found));
}

const void *sdb_component_view(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                               size_t *count) {
    const sdb_binding *binding;
    if (sdb_layout_bind(txn, layout, &binding) != SCN_OK || !binding->identical) return NULL;
    return sdb_column_view(&txn->store, binding->type->rows, ids, count);
}

scn_status scn_component_get(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                             size_t count, void *out_structs, bool *out_found) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, layout);
    if (count && layout->desc.size) SDB_REQUIRE(txn, out_structs);
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    return sdb_component_read(txn, layout, entities, count, out_structs, out_found, &txn->loans);
}

/* ---- Writing ---- */

/* The stored form of a struct's member, in the layout's own type. */
static scn_status pack(transfer *work, size_t field, const uint8_t *source, sdb_bytes *out_value) {
    work->packed.size = 0;
    SDB_TRY(sdb_member_to_stored(&work->codec, &work->layout->shape->fields[field],
                                 source + work->layout->desc.fields[field].offset, &work->packed));
    *out_value = (sdb_bytes){work->packed.data, work->packed.size};
    return SCN_OK;
}

/* Finds any refusal before the first write. Plain numbers and vectors have none. */
static scn_status check_structs(transfer *work, const uint8_t *structs, size_t count) {
    const scn_layout *layout = work->layout;
    for (size_t field = 0; field < layout->desc.field_count; field++) {
        const sdb_field *member = &layout->shape->fields[field];
        const sdb_field *stored = work->binding->fields[field];
        bool same = !stored || stored->type == member->type;
        if (same && member->size && member->type != SCN_ENTITY) continue;
        sdb_field widened = *member;
        if (stored) widened.type = sdb_type_widen(stored->type, member->type);
        for (size_t at = 0; at < count; at++) {
            sdb_bytes value;
            SDB_TRY(pack(work, field, structs + at * layout->desc.size, &value));
            SDB_TRY(convert(work, member, &widened, &value));
        }
    }
    return SCN_OK;
}

/* Writes the struct's plain members into `row`, or without one its other members into the file. */
static scn_status write_members(transfer *work, scn_id id, const uint8_t *source, uint8_t *row) {
    const scn_layout *layout = work->layout;
    for (size_t at = 0; at < layout->desc.field_count; at++) {
        const sdb_field *member = &layout->shape->fields[at], *stored = work->binding->fields[at];
        if (!row != !stored->size) continue;
        sdb_bytes value = {source + layout->desc.fields[at].offset, member->size};
        if (!row || member->type == SCN_BOOL) SDB_TRY(pack(work, at, source, &value));
        SDB_TRY(convert(work, member, stored, &value));
        if (row) {
            memcpy(row + stored->offset, value.data, value.size);
        } else {
            sdb_blob_put(work->txn, work->binding->type, stored, id, value);
        }
    }
    return SCN_OK;
}

/* The ids rise within one word, where they are `bits`. */
static scn_status write_neighbours(transfer *work, const scn_id *ids, uint64_t bits,
                                   const uint8_t *structs) {
    const sdb_type *type = work->binding->type;
    if (work->binding->identical) {
        sdb_rows_put_bits(work->txn, type, ids[0], bits, structs);
        return SCN_OK;
    }
    size_t size = work->layout->desc.size, width = type->rows.width, count = sdb_count_bits(bits);
    work->rows.size = 0;
    uint8_t *rows = sdb_buffer_extend(&work->rows, count * width);
    if (!rows) return sdb_txn_no_memory(work->txn);
    for (size_t at = 0; at < count; at++) {
        sdb_row_read(work->txn, type, ids[at], rows + at * width);
        SDB_TRY(write_members(work, ids[at], structs + at * size, rows + at * width));
    }
    sdb_rows_put_bits(work->txn, type, ids[0], bits, rows);
    for (size_t at = 0; at < count; at++)
        SDB_TRY(write_members(work, ids[at], structs + at * size, NULL));
    return SCN_OK;
}

static scn_status write_structs(transfer *work, const scn_id *ids, size_t count,
                                const uint8_t *structs) {
    SDB_TRY(sdb_layout_bind(work->txn, work->layout, &work->binding));
    SDB_TRY(check_structs(work, structs, count));
    if (count) SDB_TRY(sdb_layout_bind_to_write(work->txn, work->layout, &work->binding));
    for (size_t done = 0, end; done < count; done = end) {
        uint64_t bits = sdb_bit(ids[done]);
        for (end = done + 1; end < count && ids[end] > ids[end - 1] && ids[end] <= (ids[done] | 63);
             end++)
            bits |= sdb_bit(ids[end]);
        SDB_TRY(write_neighbours(work, ids + done, bits, structs + done * work->layout->desc.size));
        sdb_store_spill_if_full(&work->txn->store);
    }
    return SCN_OK;
}

/* All or nothing. NULL `structs` are the defaults, for one id or an empty struct. */
static scn_status set_structs(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                              size_t count, const void *structs) {
    transfer work = begin_transfer(txn, layout, NULL);
    return end_transfer(
        &work, write_structs(&work, ids, count, structs ? structs : layout->desc.defaults));
}

scn_status scn_component_set(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                             size_t count, const void *structs) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, layout);
    if (count && layout->desc.size) SDB_REQUIRE(txn, structs);
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    return sdb_txn_leave_write(txn, set_structs(txn, layout, entities, count, structs));
}

static scn_status add_absent(scn_txn *txn, scn_id entity, const scn_component_value *components,
                             size_t count, bool *out_skipped) {
    for (size_t at = 0; at < count; at++) {
        const sdb_type *type;
        SDB_TRY(sdb_layout_type(txn, components[at].layout, &type));
        bool present = type && sdb_has_component(txn, type, entity);
        if (out_skipped) out_skipped[at] = present;
        if (!present)
            SDB_TRY(set_structs(txn, components[at].layout, &entity, 1, components[at].value));
    }
    return SCN_OK;
}

scn_status scn_component_add(scn_txn *txn, scn_id entity, const scn_component_value *components,
                             size_t count, bool *out_skipped) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    if (count) SDB_REQUIRE(txn, components);
    size_t savepoint = count > 1 ? sdb_txn_atomic_begin(txn) : 0;
    scn_status status = add_absent(txn, entity, components, count, out_skipped);
    if (savepoint) status = sdb_txn_atomic_finish(txn, savepoint, status);
    return sdb_txn_leave_write(txn, status);
}
