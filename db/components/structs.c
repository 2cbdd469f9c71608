/* Whole components, as the C structs of a layout or as its encoded bytes. Bytes of a struct that no
 * field covers are never touched. */
#include "db/components/layout.h"
#include "db/entities/entity.h"

#include <string.h>

/* One call's way between structs and the file. */
typedef struct transfer {
    scn_txn *txn;
    const scn_layout *layout;
    const sdb_binding *binding;
    sdb_codec codec;
    sdb_buffer staged, scratch, rows;
} transfer;

static transfer begin_transfer(scn_txn *txn, const scn_layout *layout, sdb_arena *arena) {
    return (transfer){txn, layout, NULL, sdb_codec_for(txn, layout->desc.name, arena)};
}

static scn_status end_transfer(transfer *work, scn_status status) {
    sdb_buffer_free(&work->staged);
    sdb_buffer_free(&work->scratch);
    sdb_buffer_free(&work->rows);
    return sdb_codec_status(work->txn, status);
}

/* Readies the codec for one of the layout's fields. */
static const sdb_field *enter_field(transfer *work, size_t index) {
    work->codec.open_enums = work->binding->fields[index].plans.to_wanted != NULL;
    return work->codec.field = &work->layout->shape->fields[index];
}

/* The stored value of an entity that has the component, checked. */
static scn_status read_verified(transfer *work, const sdb_field *stored, scn_id id,
                                sdb_bytes *out_value) {
    sdb_codec codec = sdb_codec_at(&work->codec, work->binding->type->name, stored);
    codec.open_enums = false;
    *out_value = sdb_field_stored(work->txn, work->binding->type, stored, id);
    if (!out_value->data) out_value->data = "";
    return sdb_stored_verify(&codec, (sdb_part){stored->datatype, *out_value});
}

/* ---- Reading ---- */

/* Appends a stored field that has been entered, in the layout's type. */
static scn_status append_field(transfer *work, const sdb_bound_field *bound, scn_id id,
                               sdb_buffer *out) {
    sdb_bytes value;
    SDB_TRY(read_verified(work, bound->stored, id, &value));
    return sdb_stored_convert(&work->codec, bound->plans.to_wanted, value,
                              (sdb_fallback){work->codec.field->initial}, out);
}

static scn_status read_member(transfer *work, size_t index, scn_id id, bool found, uint8_t *out) {
    const sdb_bound_field *bound = &work->binding->fields[index];
    const sdb_field *member = enter_field(work, index);
    sdb_part value = {member->datatype, member->initial};
    if (found && bound->stored && !bound->plans.to_wanted) {
        value.stored = sdb_field_stored(work->txn, work->binding->type, bound->stored, id);
        return sdb_member_from_stored(&work->codec, value, out);
    }
    if (found && bound->stored) {
        work->scratch.size = 0;
        SDB_TRY(append_field(work, bound, id, &work->scratch));
        value.stored = sdb_appended(&work->scratch, 0);
    }
    sdb_codec copying = work->codec;
    copying.copy = true;
    return sdb_member_from_stored(&copying, value, out);
}

static scn_status read_struct(transfer *work, scn_id id, bool found, const uint8_t *row,
                              uint8_t *out) {
    const sdb_type *shape = work->layout->shape;
    for (size_t at = 0; at < shape->field_count; at++) {
        const sdb_bound_field *bound = &work->binding->fields[at];
        uint8_t *place = out + shape->fields[at].c_offset;
        if (row && bound->reads_as_is) {
            memcpy(place, row + bound->stored->offset, bound->stored->size);
        } else {
            SDB_TRY(read_member(work, at, id, found, place));
        }
    }
    return SCN_OK;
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
        const sdb_field *stored = work->binding->fields[at].stored;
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
        size && type && type->rows.width && !work->binding->identical && work->binding->reads_as_is;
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
                               size_t *count, void *scratch) {
    const sdb_binding *binding;
    if (sdb_layout_bind(txn, layout, &binding) != SCN_OK || !binding->identical) return NULL;
    return sdb_column_view(&txn->store, binding->type->rows, ids, count, scratch);
}

/* The binding, if the transaction has made it and a struct is a row. A game's calls for one entity
 * then need no transfer. */
static const sdb_binding *bound_as_row(const scn_txn *txn, const scn_layout *layout) {
    const sdb_binding *binding = sdb_map_find_pointer(&txn->bindings, layout->serial);
    return binding && binding->identical ? binding : NULL;
}

scn_status scn_component_get(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                             size_t count, void *out_structs, bool *out_found) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, layout);
    if (count && layout->desc.size) SDB_REQUIRE(txn, out_structs);
    const sdb_binding *binding = count == 1 && entities ? bound_as_row(txn, layout) : NULL;
    const void *row = binding ? sdb_column_get(&txn->store, binding->type->rows, *entities) : NULL;
    if (row) {
        memcpy(out_structs, row, layout->desc.size);
        if (out_found) *out_found = true;
        return sdb_txn_leave(txn, SCN_OK);
    }
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    return sdb_component_read(txn, layout, entities, count, out_structs, out_found, &txn->loans);
}

static scn_status read_encoded(transfer *work, scn_id id, sdb_buffer *out, bool *out_found) {
    const sdb_type *type = work->binding->type;
    bool found = type && sdb_has_component(work->txn, type, id);
    if (out_found) *out_found = found;
    if (!found && !out_found) return sdb_refuse_absent(work->txn, id, work->layout->desc.name);
    for (size_t at = 0; at < work->layout->shape->field_count; at++) {
        const sdb_field *member = enter_field(work, at);
        size_t start = sdb_part_begin(member->datatype, out);
        if (found && work->binding->fields[at].stored) {
            SDB_TRY(append_field(work, &work->binding->fields[at], id, out));
        } else {
            sdb_buffer_append(out, member->initial.data, member->initial.size);
        }
        sdb_part_end(member->datatype, out, start);
    }
    return out->failed ? sdb_no_memory(&work->txn->error) : SCN_OK;
}

scn_status sdb_component_read_encoded(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                                      size_t count, sdb_buffer *out, bool *out_found) {
    transfer work = begin_transfer(txn, layout, NULL);
    scn_status status = sdb_layout_bind(txn, layout, &work.binding);
    for (size_t at = 0; at < count && status == SCN_OK; at++)
        status = read_encoded(&work, ids[at], out, out_found ? out_found + at : NULL);
    return end_transfer(&work, status);
}

scn_status scn_component_get_encoded(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                                     size_t count, scn_slice *out_encoded, bool *out_found) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, layout);
    SDB_REQUIRE(txn, out_encoded);
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    sdb_buffer encoded = {0};
    sdb_buffer_extend(&encoded, 1000); /* most components then fit without growing it */
    encoded.size = 0;
    scn_status status =
        sdb_component_read_encoded(txn, layout, entities, count, &encoded, out_found);
    if (status == SCN_OK) {
        *out_encoded =
            (scn_slice){sdb_arena_copy(&txn->loans, encoded.data, encoded.size), encoded.size};
        sdb_txn_check_memory(txn, !out_encoded->data);
    }
    sdb_buffer_free(&encoded);
    return sdb_txn_leave(txn, status);
}

/* ---- Writing. All that can be refused is first staged, in the stored types. ---- */

static bool is_staged(const sdb_bound_field *bound, const sdb_component_values *values) {
    return values->is_encoded || !bound->writes_as_is;
}

/* Stages the value that is in `scratch`. What the layout does not know comes from the entity. */
static scn_status stage_converted(transfer *work, const sdb_bound_field *bound, scn_id id) {
    const sdb_conversion *plan = bound->plans.to_stored;
    sdb_fallback old = {bound->stored->initial, false, work->codec.field->initial};
    if (plan->is_partial && sdb_has_component(work->txn, work->binding->type, id)) {
        SDB_TRY(read_verified(work, bound->stored, id, &old.value));
        old.is_overwritten = true;
    }
    sdb_codec codec = sdb_codec_at(&work->codec, work->codec.component, bound->stored);
    codec.open_enums = false;
    return sdb_stored_convert(&codec, plan, sdb_appended(&work->scratch, 0), old, &work->staged);
}

/* `from` is the member's encoded bytes, or the member. */
static scn_status stage_field(transfer *work, const sdb_bound_field *bound, scn_id id,
                              sdb_bytes from, const sdb_component_values *values) {
    const sdb_datatype *type = work->codec.field->datatype;
    size_t part = sdb_part_begin(bound->stored->datatype, &work->staged);
    sdb_buffer *into = bound->plans.to_stored ? &work->scratch : &work->staged;
    work->scratch.size = 0;
    size_t start = into->size;
    if (values->is_encoded) {
        sdb_buffer_append(into, from.data, from.size);
    } else {
        SDB_TRY(sdb_member_to_stored(&work->codec, type, from.data, into));
    }
    scn_status status = sdb_stored_normalise(&work->codec, type, into, start, values->resolver);
    if (status == SCN_DAMAGED)
        return work->txn->error.status = SCN_INVALID; /* not the file's fault */
    SDB_TRY(status);
    if (bound->plans.to_stored) SDB_TRY(stage_converted(work, bound, id));
    sdb_part_end(bound->stored->datatype, &work->staged, part);
    return SCN_OK;
}

/* Stages a member that has nothing to check: an empty string or list, or the very string that was
 * staged for the struct before. `earlier` is that struct's member, or NULL. */
static bool stage_unchecked(transfer *work, const sdb_bound_field *bound, const char *member,
                            const char *earlier) {
    const sdb_datatype *type = bound->stored->datatype;
    bool is_list = type->kind == SCN_ARRAY && sdb_is_list(type);
    if (bound->plans.to_stored || (type->kind != SCN_STRING && !is_list)) return false;
    scn_slice slice;
    memcpy(&slice, member, sizeof slice);
    if (slice.count && (is_list || !earlier || memcmp(member, earlier, sizeof slice) != 0))
        return false;
    size_t part = sdb_part_begin(type, &work->staged);
    if (slice.count) sdb_buffer_append(&work->staged, slice.data, slice.count);
    sdb_part_end(type, &work->staged, part);
    return true;
}

static scn_status refuse_encoded(transfer *work, size_t count) {
    return sdb_txn_fail(work->txn, SCN_INVALID, "the encoded bytes are not %zu values of %s", count,
                        work->layout->desc.name);
}

static scn_status stage(transfer *work, const scn_id *ids, size_t count,
                        const sdb_component_values *values) {
    const scn_layout *layout = work->layout;
    sdb_decoder encoded = {values->data, values->encoded_size};
    if (!values->is_encoded && work->binding->writes_as_is) return SCN_OK;
    for (size_t at = 0; at < count; at++) {
        if (values->holder) *values->holder = ids[at];
        for (size_t index = 0; index < layout->shape->field_count; index++) {
            const sdb_bound_field *bound = &work->binding->fields[index];
            if (!is_staged(bound, values)) continue;
            const sdb_field *member = &layout->shape->fields[index];
            sdb_bytes from = {NULL, 0};
            if (values->is_encoded) {
                from = sdb_part_read(member->datatype, &encoded);
                if (encoded.failed) return refuse_encoded(work, count);
            } else if (ids[at]) {
                const char *own =
                    (const char *)values->data + at * layout->desc.size + member->c_offset;
                const char *earlier = at && ids[at - 1] ? own - layout->desc.size : NULL;
                if (stage_unchecked(work, bound, own, earlier)) continue;
                from.data = own;
            }
            enter_field(work, index);
            if (ids[at]) SDB_TRY(stage_field(work, bound, ids[at], from, values));
        }
    }
    if (work->staged.failed) return sdb_no_memory(&work->txn->error);
    return encoded.left ? refuse_encoded(work, count) : SCN_OK;
}

/* Writes the plain members of value number `index` into `row`. Its others go to `blobs`, those of
 * neighbouring fields `stride` apart. */
static void split_members(transfer *work, const sdb_component_values *values, size_t index,
                          sdb_decoder *staged, uint8_t *row, sdb_bytes *blobs, size_t stride) {
    const scn_layout *layout = work->layout;
    for (size_t at = 0; at < layout->shape->field_count; at++) {
        const sdb_bound_field *bound = &work->binding->fields[at];
        const sdb_field *stored = bound->stored;
        sdb_bytes value = {NULL, stored->size};
        if (is_staged(bound, values)) {
            value = sdb_part_read(stored->datatype, staged);
        } else {
            value.data = (const char *)values->data + index * layout->desc.size +
                         layout->shape->fields[at].c_offset;
        }
        if (stored->size) {
            memcpy(row + stored->offset, value.data, value.size);
        } else {
            *blobs = value;
            blobs += stride;
        }
    }
}

/* The ids from number `first` on rise within one word, where they are `bits`. */
static void write_neighbours(transfer *work, const scn_id *ids, size_t first, uint64_t bits,
                             const sdb_component_values *values, sdb_decoder *staged) {
    const sdb_binding *binding = work->binding;
    const sdb_type *type = binding->type;
    size_t width = type->rows.width, count = sdb_count_bits(bits), blob_count = 0;
    if (binding->identical && binding->writes_as_is && !values->is_encoded) {
        const char *as_is = (const char *)values->data + first * width;
        if (count > 1 || !sdb_row_replace(work->txn, type, ids[first], as_is))
            sdb_rows_put_bits(work->txn, type, ids[first], bits, as_is);
        return;
    }
    for (size_t at = 0; at < binding->field_count; at++)
        blob_count += binding->fields[at].stored->size ? 0 : count;
    work->rows.size = 0;
    sdb_bytes *blobs = sdb_buffer_extend(&work->rows, blob_count * sizeof *blobs + count * width);
    if (!sdb_txn_check_memory(work->txn, !blobs) || !blobs) return;
    uint8_t *rows = (uint8_t *)(blobs + blob_count);
    for (size_t at = 0; at < count; at++) {
        uint8_t *row = rows + at * width;
        if (binding->covers_row) {
            memset(row, 0, width);
        } else {
            sdb_row_read(work->txn, type, ids[first + at], row);
        }
        split_members(work, values, first + at, staged, row, blobs + at, count);
    }
    sdb_rows_put_bits(work->txn, type, ids[first], bits, rows);
    for (size_t at = 0; at < binding->field_count; at++) {
        if (binding->fields[at].stored->size) continue;
        sdb_blob_put_bits(work->txn, type, binding->fields[at].stored, ids[first], bits, blobs);
        blobs += count;
    }
}

static scn_status write_values(transfer *work, const scn_id *ids, size_t count,
                               const sdb_component_values *values) {
    scn_txn *txn = work->txn;
    size_t first = 0;
    SDB_TRY(sdb_layout_bind(txn, work->layout, &work->binding));
    while (first < count && !ids[first]) first++;
    if (first == count) return SCN_OK;
    size_t savepoint = work->binding->defined ? 0 : sdb_txn_atomic_begin(txn);
    scn_status status = SCN_OK;
    if (!work->binding->defined)
        status = sdb_layout_bind_to_write(txn, work->layout, &work->binding);
    if (status == SCN_OK) status = stage(work, ids, count, values);
    if (savepoint) status = sdb_txn_atomic_finish(txn, savepoint, sdb_codec_status(txn, status));
    SDB_TRY(status);
    sdb_decoder staged = sdb_decoder_of(sdb_appended(&work->staged, 0));
    for (size_t end; first < count; first = end) {
        uint64_t bits = sdb_bit(ids[first]);
        end = first + 1;
        if (!ids[first]) continue;
        for (; end < count && ids[end] > ids[end - 1] && ids[end] <= (ids[first] | 63); end++)
            bits |= sdb_bit(ids[end]);
        write_neighbours(work, ids, first, bits, values, &staged);
        sdb_store_spill_if_full(&txn->store);
    }
    return SCN_OK;
}

scn_status sdb_component_write(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                               size_t count, sdb_component_values values) {
    transfer work = begin_transfer(txn, layout, NULL);
    return end_transfer(&work, write_values(&work, ids, count, &values));
}

scn_status sdb_layout_store(scn_txn *txn, const scn_layout *layout) {
    const sdb_binding *binding;
    return sdb_layout_bind_to_write(txn, layout, &binding);
}

/* NULL `structs` are the defaults, for one id or an empty struct. */
static scn_status set_structs(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                              size_t count, const void *structs) {
    return sdb_component_write(txn, layout, ids, count,
                               (sdb_component_values){structs ? structs : layout->desc.defaults});
}

scn_status scn_component_set_encoded(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                                     size_t count, const void *encoded, size_t size) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, layout);
    if (size) SDB_REQUIRE(txn, encoded);
    SDB_TRY(sdb_require_all_alive(txn, entities, count));
    sdb_component_values values = {encoded, size, true};
    return sdb_txn_leave_write(txn, sdb_component_write(txn, layout, entities, count, values));
}

scn_status scn_component_set(scn_txn *txn, const scn_layout *layout, const scn_id *entities,
                             size_t count, const void *structs) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, layout);
    if (count && layout->desc.size) SDB_REQUIRE(txn, structs);
    const sdb_binding *binding = count == 1 && entities ? bound_as_row(txn, layout) : NULL;
    if (!binding || !binding->defined || !binding->writes_as_is) {
        SDB_TRY(sdb_require_all_alive(txn, entities, count));
        return sdb_txn_leave_write(txn, set_structs(txn, layout, entities, count, structs));
    }
    if (!sdb_row_replace(txn, binding->type, *entities, structs)) {
        SDB_TRY(sdb_require_alive(txn, *entities));
        sdb_rows_put(txn, binding->type, *entities, 1, structs);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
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
