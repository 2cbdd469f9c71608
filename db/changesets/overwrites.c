#include "db/changesets/overwrites.h"

typedef struct known_field {
    sdb_field field;
    sdb_cell_names names;
} known_field;

struct sdb_overwritten {
    const sdb_type *type;
    sdb_overwritten *next;
    uint64_t bits;
    scn_id announced;     /* the end of the last run that memory was asked for */
    sdb_run runs[2];      /* that were last read */
    known_field fields[]; /* by name */
};

static int compare_names(const void *left, const void *right) {
    const known_field *a = left, *b = right;
    return strcmp(a->field.name, b->field.name);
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
        known->fields[at] = (known_field){type->fields[at], {type->name, type->fields[at].name}};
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

/* ---- Reaching the rows ---- */

/* On each side the rows lie one after another, or are all absent. */
typedef struct stretch {
    const uint8_t *rows[2];
    size_t count;
} stretch;

static void announce_runs(sdb_overwrites *self, sdb_overwritten *known, scn_id id) {
    sdb_column column = known->type->rows;
    if (id < known->announced || !column.width) return;
    known->announced = id - id % column.run + column.run;
    for (int side = SDB_BEFORE; side <= SDB_AFTER; side++)
        sdb_column_prefetch(&self->readers[side].txn->store, column, id);
}

static stretch first_stretch(sdb_overwrites *self, sdb_overwrite some) {
    sdb_column column = some.known->type->rows;
    stretch found = {.count = some.count};
    for (int side = SDB_BEFORE; column.width && side <= SDB_AFTER; side++) {
        sdb_run *run = &some.known->runs[side];
        if (!run->base.present || some.first - run->first >= column.run)
            *run = sdb_column_run(&self->readers[side].txn->store, column, some.first);
        const uint8_t *row = sdb_run_stretch(run, column, some.first, &found.count);
        found.rows[side] = row;
        if (row) sdb_prefetch(row), sdb_prefetch(row + column.width - 1);
    }
    return found;
}

/* ---- Comparing them ---- */

/* Most fields are a few floats, for which calling memcmp costs more than all the rest. */
static bool is_same(const uint8_t *a, const uint8_t *b, size_t size) {
    if (size >= 8 && size <= 16) return !memcmp(a, b, 8) && !memcmp(a + size - 8, b + size - 8, 8);
    return size == 4 ? !memcmp(a, b, 4) : !memcmp(a, b, size);
}

static void record_numbers(sdb_cell_writer *writer, known_field *known, scn_id id,
                           const uint8_t *old, const uint8_t *now) {
    const sdb_datatype *type = known->field.datatype;
    uint8_t *out = sdb_cell_begin(writer, id, &known->names, (size_t)2 * (1 + SDB_LONGEST_NUMBERS));
    if (!out) return;
    size_t size = sdb_numbers_pack(type, old, out + 1);
    *out = (uint8_t)size;
    out += 1 + size;
    size = sdb_numbers_pack(type, now, out + 1);
    *out = (uint8_t)size;
    sdb_cell_end(writer, out + 1 + size);
}

SDB_NEVER_INLINE static void record_value(sdb_overwrites *self, const sdb_type *type,
                                          const sdb_field *field, scn_id id) {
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

static void record_stretch(sdb_overwrites *self, sdb_overwritten *known, scn_id id, stretch some) {
    const sdb_type *type = known->type;
    const uint8_t *old = some.rows[SDB_BEFORE], *now = some.rows[SDB_AFTER];
    const known_field *end = known->fields + type->field_count;
    for (size_t row = 0; some.count--; id++, row += type->rows.width) {
        for (known_field *each = known->fields; each < end; each++) {
            size_t size = old && now ? each->field.size : 0, at = row + each->field.offset;
            if (size && is_same(old + at, now + at, size)) continue;
            if (size && sdb_is_numbers(each->field.datatype)) {
                record_numbers(self->writer, each, id, old + at, now + at);
            } else {
                record_value(self, type, &each->field, id);
            }
        }
    }
}

void sdb_overwrites_flush(sdb_overwrites *self) {
    stretch firsts[SDB_MOST_WAITING];
    size_t count = self->waiting_count;
    for (size_t at = 0; at < count; at++) firsts[at] = first_stretch(self, self->waiting[at]);
    for (size_t at = 0; at < count; at++) {
        sdb_overwrite left = self->waiting[at];
        for (stretch next = firsts[at];; next = first_stretch(self, left)) {
            record_stretch(self, left.known, left.first, next);
            left.first += next.count;
            left.count -= next.count;
            if (!left.count) break;
        }
    }
    self->waiting_count = 0;
}

/* Cells come entity by entity, so neighbours can go together only with a single component. */
void sdb_overwrites_record(sdb_overwrites *self, scn_id first, uint64_t bits) {
    for (uint64_t some; bits; bits ^= some) {
        scn_id id = first + sdb_lowest_bit(bits);
        some = self->in_word->next ? sdb_bit(id) : bits & ~(bits + sdb_bit(id));
        for (sdb_overwritten *known = self->in_word; known; known = known->next) {
            if (!(known->bits & some)) continue;
            if (self->waiting_count == SDB_MOST_WAITING) sdb_overwrites_flush(self);
            self->waiting[self->waiting_count++] = (sdb_overwrite){known, id, sdb_count_bits(some)};
            announce_runs(self, known, id);
        }
    }
}

void sdb_overwrites_end_word(sdb_overwrites *self) {
    for (; self->in_word; self->in_word = self->in_word->next) self->in_word->bits = 0;
}

void sdb_overwrites_free(sdb_overwrites *self) {
    sdb_arena_free(&self->arena);
    sdb_map_free(&self->known);
}
