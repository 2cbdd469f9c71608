/* Writing a component's cells. */
#include "db/changesets/applier.h"
#include "db/schema/field_path.h"

/* ---- The changeset may have dropped a member of a struct that a value still has. ---- */

static bool had_its_default(sdb_applier *applier, const sdb_datatype *type,
                            const scn_entry *member) {
    const sdb_cell *cell = sdb_cells_find(
        &applier->cells, (sdb_cell){0, SDB_ASPECT_NAMED_TYPE, .subject = type->name, .field = ""});
    const scn_value path[] = {sdb_text_value("fields"), member->key, sdb_text_value("default")};
    sdb_scene_reader *reader = &applier->reader;
    scn_value definition;
    const scn_value *found = cell ? &definition : NULL;
    if (cell)
        sdb_txn_check_memory(
            applier->txn, !sdb_value_unpack(cell->values[SDB_BEFORE], &reader->arena, &definition));
    for (size_t at = 0; found && at < SDB_COUNT(path); at++)
        found = sdb_value_step(found, &path[at]);
    if (!found) return false;
    sdb_value_pack(found, &reader->packed);
    sdb_bytes initial = sdb_scene_reader_keep(reader);
    sdb_value_pack(&member->value, &reader->packed);
    return sdb_bytes_equal(initial, sdb_scene_reader_keep(reader));
}

/* Takes out such members if they have their defaults, or if the cell is forced. */
static void prune(sdb_applier *applier, const sdb_cell *cell, const sdb_datatype *type,
                  scn_value *value) {
    if (type->kind == SCN_OPTIONAL) type = type->element;
    if (!(type->holds & SDB_HOLDS_NAMED) || !sdb_value_nests(value)) return;
    if (type->kind != SCN_STRUCT) {
        for (size_t at = 0; type->element && at < sdb_value_child_count(value); at++)
            prune(applier, cell, type->element, (scn_value *)value->data + at);
        return;
    }
    scn_entry *members = (scn_entry *)value->data;
    size_t kept = 0;
    for (size_t at = 0; value->kind == SCN_KIND_STRUCT && at < value->size; at++) {
        const sdb_field *field = sdb_fields_find(type->fields, type->field_count,
                                                 members[at].key.data, members[at].key.size);
        if (field) prune(applier, cell, field->datatype, &members[at].value);
        if (field || !(cell->is_forced || had_its_default(applier, type, &members[at])))
            members[kept++] = members[at];
    }
    if (value->kind == SCN_KIND_STRUCT) value->size = kept;
}

/* ---- Writing ---- */

static scn_status write_fields(sdb_applier *applier, const sdb_type *type, const sdb_cell *first,
                               const sdb_cell *end) {
    scn_txn *txn = applier->txn;
    sdb_arena *arena = &applier->reader.arena;
    sdb_assignment *assignments =
                       sdb_arena_alloc(arena, (size_t)(end - first), sizeof *assignments),
                   *next = assignments;
    if (!assignments) return sdb_txn_no_memory(txn);
    for (const sdb_cell *cell = first; cell < end; cell++) {
        if (!cell->is_due || !*cell->field || sdb_cell_removes(cell)) continue;
        SDB_TRY(sdb_field_require(txn, type, cell->field, &next->field));
        if (!sdb_value_unpack(cell->values[SDB_AFTER], arena, &next->value))
            return sdb_txn_no_memory(txn);
        prune(applier, cell, next->field->datatype, &next->value);
        next++;
    }
    return sdb_fields_write(txn, type, first->id, assignments, (size_t)(next - assignments));
}

/* False if the cell does not fit, and is not to be lost. */
static bool write_alone(sdb_applier *applier, const sdb_type *type, sdb_cell *cell) {
    scn_status status = write_fields(applier, type, cell, cell + 1);
    if (status == SCN_OK || cell->is_forced) return true;
    cell->is_forced = sdb_settle_write(applier, cell, status);
    if (cell->is_forced) write_fields(applier, type, cell, cell + 1);
    return cell->is_forced;
}

bool sdb_write_component(sdb_applier *applier, sdb_cell *first, sdb_cell *end) {
    const sdb_type *type;
    scn_status status = sdb_type_require(applier->txn, first->subject, &type);
    if (status != SCN_OK) return sdb_settle_write(applier, first, status);
    if (write_fields(applier, type, first, end) == SCN_OK) return true;
    bool is_whole = true;
    for (sdb_cell *cell = first; cell < end; cell++) is_whole &= write_alone(applier, type, cell);
    return is_whole;
}
