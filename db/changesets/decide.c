/* The first half of applying: which cells are due, and with what value. */
#include "db/changesets/applier.h"
#include "db/entities/hierarchy.h"

/* ---- What the scene has at a cell's address ---- */

typedef struct finding {
    sdb_bytes value;
    const sdb_field *field; /* if the cell is one's */
} finding;

static finding look_up(sdb_applier *applier, const sdb_cell *cell) {
    scn_txn *txn = applier->txn;
    if (cell->aspect != SDB_ASPECT_COMPONENT)
        return (finding){sdb_read_cell(&applier->reader, cell)};
    const sdb_type *type = sdb_applier_type(applier, cell->subject);
    bool has = type && sdb_has_component(txn, type, cell->id);
    if (!has || !*cell->field) return (finding){sdb_presence(has)};
    const sdb_field *field = sdb_applier_field(applier, type, cell);
    if (!field) return (finding){{0}};
    return (finding){
        sdb_read_stored(&applier->reader, field, sdb_field_stored(txn, type, field, cell->id)),
        field};
}

/* The value as the field would give it back, which may have widened or gained members since. */
static sdb_bytes as_field_has_it(sdb_applier *applier, const sdb_field *field, sdb_bytes packed) {
    sdb_arena *arena = &applier->reader.arena;
    sdb_codec codec = {"", NULL, arena, .last_id = UINT64_MAX};
    sdb_buffer stored = {0};
    scn_value value;
    if (!field || !packed.size) return packed;
    scn_status status = sdb_value_unpack(packed, arena, &value)
                            ? sdb_value_to_stored(&codec, field, &value, &stored)
                            : SCN_NO_MEMORY;
    if (sdb_txn_check_memory(applier->txn, status == SCN_NO_MEMORY) && status == SCN_OK)
        packed = sdb_read_stored(&applier->reader, field, sdb_appended(&stored, 0));
    sdb_buffer_free(&stored);
    return packed;
}

static bool is_expected(sdb_applier *applier, const sdb_cell *cell, finding found) {
    sdb_bytes expected = cell->values[SDB_BEFORE];
    if (cell->aspect == SDB_ASPECT_PLACE)
        return sdb_position_unpack(found.value).parent == sdb_position_unpack(expected).parent;
    return sdb_bytes_equal(found.value, expected) ||
           sdb_bytes_equal(found.value, as_field_has_it(applier, found.field, expected));
}

static bool is_default(sdb_applier *applier, finding found) {
    return found.field &&
           sdb_bytes_equal(found.value,
                           sdb_read_stored(&applier->reader, found.field, found.field->initial));
}

/* Then the cell's second value is for a type that the scene does not have yet. */
static bool is_being_altered(const sdb_applier *applier, const sdb_cell *cell,
                             const sdb_field *field) {
    return sdb_applier_alters(applier, cell->subject) ||
           (field->datatype->holds & SDB_HOLDS_NAMED &&
            applier->cells.items->aspect == SDB_ASPECT_NAMED_TYPE);
}

static void decide_value(sdb_applier *applier, sdb_cell *cell) {
    finding found = look_up(applier, cell);
    cell->is_due = is_expected(applier, cell, found);
    if (cell->is_due) return;
    sdb_cell adapted = *cell;
    if (found.field && is_being_altered(applier, cell, found.field)) found.field = NULL;
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++)
        adapted.values[side] = as_field_has_it(applier, found.field, cell->values[side]);
    sdb_bytes blended = sdb_blend(applier, &adapted, found.value);
    cell->is_due = !sdb_bytes_equal(blended, found.value);
    if (cell->is_due) cell->values[SDB_AFTER] = blended;
}

/* ---- Taking away an entity or a component, which must hold nothing that the cells do not ---- */

/* Finds a value other than a default that has no cell. `known` of them have one, under some name.
 */
static bool settle_additions(sdb_applier *applier, const sdb_cell *whole, size_t known) {
    sdb_cells present = {0};
    const sdb_cell *unknown = NULL;
    size_t count = 0;
    if (whole->aspect == SDB_ASPECT_COMPONENT)
        sdb_read_component(&applier->reader, whole->id, sdb_applier_type(applier, whole->subject),
                           &present);
    for (sdb_aspect aspect = SDB_ASPECT_PLACE;
         whole->aspect == SDB_ASPECT_PLACE && aspect <= SDB_ASPECT_GROUP; aspect++)
        sdb_read_aspect(&applier->reader, whole->id, aspect, &present);
    for (size_t at = 0; at < present.count; at++) {
        const sdb_cell *cell = &present.items[at];
        const sdb_type *type = *cell->field ? sdb_type_find(applier->txn, cell->subject) : NULL;
        if (type &&
            is_default(applier, (finding){cell->values[0], sdb_field_find(type, cell->field)}))
            continue;
        count++;
        if (!unknown && !sdb_cells_find(&applier->cells, *cell)) unknown = cell;
    }
    bool may_go = sdb_txn_check_memory(applier->txn, present.failed);
    if (count > known && unknown) {
        sdb_cell added = *unknown;
        sdb_cell_invert(&added);
        may_go = sdb_settle(
            applier, (sdb_clash){SCN_CONFLICT_VALUE, &added, .ours = added.values[SDB_AFTER]});
    }
    sdb_array_free(&present);
    return may_go;
}

/* The first cell is the whole's own. */
static void decide_removal(sdb_applier *applier, sdb_cell *first, const sdb_cell *end) {
    size_t known = 0;
    for (const sdb_cell *cell = first; cell < end; cell++) {
        finding found = look_up(applier, cell);
        if (!found.value.size) continue;
        known += !is_default(applier, found);
        if (is_expected(applier, cell, found)) continue;
        first->is_due = sdb_settle(applier, sdb_clash_of(SCN_CONFLICT_VALUE, cell, found.value));
        return;
    }
    first->is_due = settle_additions(applier, first, known);
}

/* ---- Components and places ---- */

/* The first cell that is more than the effect of another's move, or of a change to a type. It is no
 * loss if the rest find their entity or component gone. */
static const sdb_cell *first_edit(const sdb_cell *first, const sdb_cell *end) {
    for (const sdb_cell *cell = first; cell < end; cell++) {
        bool is_part = cell->aspect == SDB_ASPECT_COMPONENT && *cell->field;
        if (!sdb_cell_is_bystander(cell) &&
            !(is_part && (sdb_cell_adds(cell) || sdb_cell_removes(cell))))
            return cell;
    }
    return NULL;
}

static void make_due(sdb_cell *first, const sdb_cell *end) {
    for (sdb_cell *cell = first; cell < end; cell++) cell->is_due = !sdb_cell_removes(cell);
}

static bool has_component(sdb_applier *applier, const sdb_cell *cell) {
    const sdb_type *type = sdb_applier_type(applier, cell->subject);
    return type && sdb_has_component(applier->txn, type, cell->id);
}

static void decide_component(sdb_applier *applier, sdb_cell *first, const sdb_cell *end) {
    bool is_whole = !*first->field;
    if (is_whole && sdb_cell_removes(first)) {
        if (has_component(applier, first)) decide_removal(applier, first, end);
        return;
    }
    if (!is_whole && !has_component(applier, first)) {
        const sdb_cell *edit = first_edit(first, end);
        if (!edit || !sdb_settle(applier, sdb_clash_of(SCN_CONFLICT_MISSING, edit, (sdb_bytes){0})))
            return;
        if (applier->reviver)
            applier->reviver->revive(applier->reviver->context, first->id, first->subject);
    }
    if (!has_component(applier, first)) {
        make_due(first, end);
        return;
    }
    for (sdb_cell *cell = first + is_whole; cell < end; cell++) decide_value(applier, cell);
}

/* Others come and go beside an entity, so only new siblings on both sides show that it has moved.
 */
static void decide_move(sdb_applier *applier, sdb_cell *cell) {
    sdb_position ours = sdb_position_of(applier->txn, cell->id);
    sdb_position base = sdb_position_unpack(cell->values[SDB_BEFORE]),
                 theirs = sdb_position_unpack(cell->values[SDB_AFTER]);
    bool is_reordered = !applier->reviver && theirs.parent == base.parent &&
                        ours.previous != base.previous && ours.next != base.next &&
                        ours.previous != theirs.previous && ours.index != base.index;
    if (ours.parent == base.parent && !is_reordered) {
        cell->is_due = true;
    } else if (ours.parent == base.parent ||
               (ours.parent != theirs.parent &&
                !(applier->reviver && theirs.parent == base.parent))) {
        cell->is_due = sdb_settle(
            applier, sdb_clash_of(SCN_CONFLICT_VALUE, cell, look_up(applier, cell).value));
    }
}

/* False if that settles all of the entity's cells. */
static bool decide_existence(sdb_applier *applier, sdb_cell *first, const sdb_cell *end) {
    bool is_alive = sdb_is_alive(applier->txn, first->id),
         has_place = first->aspect == SDB_ASPECT_PLACE;
    if (has_place && sdb_cell_removes(first)) {
        if (is_alive) decide_removal(applier, first, end);
        return false;
    }
    if (!has_place || !sdb_cell_adds(first)) {
        const sdb_cell *edit = is_alive ? NULL : first_edit(first, end);
        return is_alive || (edit && sdb_settle_missing(applier, edit, first->id));
    }
    if (!is_alive) make_due(first, end);
    if (!is_alive || applier->reviver) return is_alive;
    first->is_due =
        sdb_settle(applier, sdb_clash_of(SCN_CONFLICT_ID, first, look_up(applier, first).value));
    if (first->is_due) make_due(first, end);
    return false;
}

void sdb_decide(sdb_applier *applier) {
    sdb_cells *cells = &applier->cells;
    sdb_cell *next = cells->items, *last = next + cells->count;
    while (next < last && sdb_applier_step(applier)) {
        sdb_cell *end = sdb_entity_end(cells, next);
        if (next->id && !decide_existence(applier, next, end)) next = end;
        while (next < end) {
            sdb_cell *cell = next++;
            if (cell->aspect == SDB_ASPECT_COMPONENT) {
                decide_component(applier, cell, next = sdb_component_end(cells, cell));
            } else if (cell->aspect != SDB_ASPECT_PLACE) {
                decide_value(applier, cell);
            } else if (!sdb_cell_is_bystander(cell)) {
                decide_move(applier, cell);
            }
        }
    }
}
