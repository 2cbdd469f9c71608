#include "db/changesets/overwrites.h"

typedef struct known_field {
    const sdb_field *field;
    sdb_cell_names names;
} known_field;

struct sdb_overwritten {
    const sdb_type *type;
    sdb_overwritten *next;
    uint64_t bits;
    sdb_run runs[2];      /* that were last read */
    known_field fields[]; /* by name */
};

static int compare_names(const void *left, const void *right) {
    const known_field *a = left, *b = right;
    return strcmp(a->field->name, b->field->name);
}

static sdb_overwritten *look_up(sdb_overwrites *self, uint64_t component) {
    sdb_overwritten *known = sdb_map_find_pointer(&self->known, component);
    const sdb_type *type = known ? NULL : sdb_type_get(self->readers[SDB_AFTER].txn, component);
    if (!type) return known;
    known =
        sdb_arena_alloc(&self->arena, 1, sizeof *known + type->field_count * sizeof(known_field));
    if (!known || !sdb_map_put_pointer(&self->known, component, known)) {
        self->writer->cells.failed = true;
        return NULL;
    }
    *known = (sdb_overwritten){type};
    for (size_t at = 0; at < type->field_count; at++)
        known->fields[at] = (known_field){&type->fields[at], {type->name, type->fields[at].name}};
    sdb_sort(known->fields, type->field_count, sizeof(known_field), compare_names);
    return known;
}

uint64_t sdb_overwrites_add(sdb_overwrites *self, uint64_t component, scn_id first, uint64_t bits) {
    sdb_overwritten *known = look_up(self, component), **link = &self->in_word;
    if (!known) return bits;
    if (!known->bits) {
        while (*link && strcmp((*link)->type->name, known->type->name) < 0) link = &(*link)->next;
        known->next = *link;
        *link = known;
    }
    known->bits |= bits;
    uint64_t set = sdb_component_set(component);
    return bits & ~(sdb_bitmap_word(&self->readers[SDB_BEFORE].txn->store, set, first) &
                    sdb_bitmap_word(&self->readers[SDB_AFTER].txn->store, set, first));
}

static const uint8_t *row_of(sdb_store *store, sdb_column column, sdb_run *run, scn_id id) {
    if (!run->base.present || id - run->first >= column.run)
        *run = sdb_column_run(store, column, id);
    return sdb_run_row(run, column, id);
}

/* Most fields are a few floats, for which calling memcmp costs more than all the rest. */
static bool is_same(const uint8_t *a, const uint8_t *b, size_t size) {
    for (; size >= sizeof(float); a += sizeof(float), b += sizeof(float), size -= sizeof(float)) {
        if (memcmp(a, b, sizeof(float)) != 0) return false;
    }
    return !size || !memcmp(a, b, size);
}

static void record_numbers(sdb_cell_writer *writer, known_field *known, scn_id id,
                           const uint8_t *const rows[2]) {
    const sdb_field *field = known->field;
    uint8_t *out = sdb_cell_begin(writer, id, &known->names, (size_t)2 * (1 + SDB_LONGEST_NUMBERS));
    if (!out) return;
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
        *out = (uint8_t)sdb_numbers_pack(field->datatype, rows[side] + field->offset, out + 1);
        out += 1 + *out;
    }
    sdb_cell_end(writer, out);
}

static void record_value(sdb_overwrites *self, const sdb_type *type, const sdb_field *field,
                         scn_id id) {
    sdb_cell cell = {id, SDB_ASPECT_COMPONENT, .subject = type->name, .field = field->name};
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++)
        cell.values[side] = sdb_field_stored(self->readers[side].txn, type, field, id);
    if (sdb_bytes_equal(cell.values[SDB_BEFORE], cell.values[SDB_AFTER])) return;
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++) {
        sdb_arena_reset(&self->readers[side].arena);
        cell.values[side] = sdb_read_stored(&self->readers[side], field, cell.values[side]);
    }
    sdb_cell_write(self->writer, &cell);
}

static void record_component(sdb_overwrites *self, sdb_overwritten *known, scn_id id) {
    const sdb_type *type = known->type;
    const uint8_t *rows[2] = {NULL, NULL};
    for (int side = SDB_BEFORE; type->rows.width && side <= SDB_AFTER; side++)
        rows[side] = row_of(&self->readers[side].txn->store, type->rows, &known->runs[side], id);
    for (known_field *each = known->fields; each < known->fields + type->field_count; each++) {
        const sdb_field *field = each->field;
        bool is_in_rows = field->size && rows[SDB_BEFORE] && rows[SDB_AFTER];
        if (is_in_rows &&
            is_same(rows[SDB_BEFORE] + field->offset, rows[SDB_AFTER] + field->offset, field->size))
            continue;
        if (is_in_rows && sdb_is_numbers(field->datatype)) {
            record_numbers(self->writer, each, id, rows);
        } else {
            record_value(self, type, field, id);
        }
    }
}

void sdb_overwrites_record(sdb_overwrites *self, scn_id id) {
    for (sdb_overwritten *known = self->in_word; known; known = known->next) {
        if (known->bits & sdb_bit(id)) record_component(self, known, id);
    }
}

void sdb_overwrites_end_word(sdb_overwrites *self) {
    for (; self->in_word; self->in_word = self->in_word->next) self->in_word->bits = 0;
}

void sdb_overwrites_free(sdb_overwrites *self) {
    sdb_arena_free(&self->arena);
    sdb_map_free(&self->known);
}
