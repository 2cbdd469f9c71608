/* Writing definitions. A changeset may narrow, reorder or drop where a program can only add, so
 * each type that it reaches is made anew: its values are lifted out as cells, the type is replaced,
 * and they are written back by name. Its indexes are then built again. */
#include "db/changesets/applier.h"
#include "db/components/evolve.h"
#include "db/indexes/indexes.h"
#include "db/schema/field_path.h"

/* A type as it is to be. */
typedef struct remake {
    sdb_cell *cell; /* NULL for one that only has to follow the others */
    const char *name;
    uint64_t number;                /* that it should have */
    sdb_bytes definition;           /* no value drops it */
    const sdb_field_index *indexes; /* that it had */
} remake;

typedef SDB_ARRAY(remake) remakes;

typedef struct attempt {
    sdb_applier *applier;
    scn_txn *txn;
    sdb_scene_reader reader;
    remakes named, components;
    bool alters_named; /* more than by adding one */
    sdb_cells lifted;
    const sdb_cell *culprit;
} attempt;

/* ---- From a definition to a description. A malformed one is refused when it is built. ---- */

static const scn_value *part_of(const scn_value *whole, const char *name, scn_kind kind) {
    static const scn_value nothing;
    scn_value step = sdb_text_value(name);
    const scn_value *part = whole->kind == SCN_KIND_STRUCT ? sdb_value_step(whole, &step) : NULL;
    return part && (!kind || part->kind == kind) ? part : &nothing;
}

static void *allocate(attempt *self, size_t count, size_t size) {
    return sdb_txn_alloc(self->txn, &self->reader.arena, count, size);
}

static const char *const *former_names_of(attempt *self, const scn_value *whole) {
    const scn_value *list = part_of(whole, "was", SCN_KIND_LIST), *items = list->data;
    const char **names = allocate(self, list->size + 1, sizeof *names);
    for (size_t at = 0; names && at < list->size; at++)
        names[at] = items[at].kind == SCN_KIND_STRING ? items[at].data : "";
    return names;
}

static scn_struct_desc describe_struct(attempt *self, const char *name,
                                       const scn_value *definition) {
    const scn_value *fields = part_of(definition, "fields", SCN_KIND_STRUCT);
    scn_member *members = allocate(self, fields->size, sizeof *members);
    for (size_t at = 0; members && at < fields->size; at++) {
        const scn_entry *field = (const scn_entry *)fields->data + at;
        const char *type = part_of(&field->value, "type", SCN_KIND_STRING)->data;
        members[at] =
            (scn_member){field->key.data, type ? type : "", 0, former_names_of(self, &field->value),
                         part_of(&field->value, "default", SCN_KIND_NULL)};
    }
    return (scn_struct_desc){name,         0,    members,
                             fields->size, NULL, former_names_of(self, definition)};
}

/* Two sides may each have given a new member the same number. */
static scn_enum_desc describe_enum(attempt *self, const char *name, const scn_value *definition) {
    const scn_value *members = part_of(definition, "members", SCN_KIND_STRUCT);
    scn_enumerator *all = allocate(self, members->size, sizeof *all);
    sdb_map taken = {0};
    for (size_t at = 0; all && at < members->size && at <= SCN_MAX_ENUMERATORS; at++) {
        const scn_entry *member = (const scn_entry *)members->data + at;
        uint32_t number = (uint32_t)part_of(&member->value, "number", SCN_KIND_INT)->integer;
        while (sdb_map_find(&taken, number + (uint64_t)1)) number++;
        sdb_txn_check_memory(self->txn, !sdb_map_put(&taken, number + (uint64_t)1, 0));
        all[at] = (scn_enumerator){member->key.data, (int32_t)number,
                                   former_names_of(self, &member->value)};
    }
    sdb_map_free(&taken);
    return (scn_enum_desc){name, 0, all, members->size, former_names_of(self, definition)};
}

static scn_value definition_of(attempt *self, const remake *type) {
    scn_value definition;
    sdb_txn_check_memory(self->txn,
                         !sdb_value_unpack(type->definition, &self->reader.arena, &definition));
    return definition;
}

/* ---- What is to be made ---- */

static int by_number(const void *left, const void *right) {
    const remake *a = left, *b = right;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return !a->cell != !b->cell ? (a->cell ? -1 : 1) : strcmp(a->name, b->name);
}

static sdb_cell *due_cell(const attempt *self, sdb_cell address) {
    sdb_cell *cell = sdb_cells_find(&self->applier->cells, address);
    return cell && cell->is_due ? cell : NULL;
}

static bool holds_named(const sdb_type *type) {
    for (size_t at = 0; type && at < type->field_count; at++) {
        if (type->fields[at].datatype->holds & SDB_HOLDS_NAMED) return true;
    }
    return false;
}

static void plan(attempt *self, sdb_aspect aspect, remakes *out) {
    const sdb_cells *cells = &self->applier->cells;
    sdb_cells present = {0};
    for (sdb_cell *cell = cells->items;
         cell < cells->items + cells->count && cell->aspect <= aspect; cell++) {
        if (cell->is_due && cell->aspect == aspect)
            sdb_array_push(out, (remake){cell, cell->subject, (uint32_t)cell->number,
                                         cell->values[SDB_AFTER]});
    }
    bool is_named = aspect == SDB_ASPECT_NAMED_TYPE;
    if (is_named ? out->count : self->alters_named)
        sdb_read_aspect(&self->reader, 0, aspect, &present);
    for (size_t at = 0; at < present.count; at++) {
        const sdb_cell *type = &present.items[at];
        if (due_cell(self, *type)) {
            self->alters_named |= is_named;
        } else if (is_named || holds_named(sdb_type_get(self->txn, type->number))) {
            sdb_array_push(out, (remake){NULL, type->subject, type->number, type->values[0]});
        }
    }
    /* Components refer to structs and enums by their positions. */
    for (size_t at = 0; is_named && at < out->count; at++)
        self->alters_named |= out->items[at].cell && out->items[at].definition.size &&
                              out->items[at].number < present.count;
    sdb_array_free(&present);
    sdb_array_sort(out, by_number);
    sdb_txn_check_memory(self->txn, out->failed);
}

/* ---- The steps ---- */

/* A default is no loss, nor is a value that a due cell replaces. */
static void lift_holder(attempt *self, const sdb_type *type, scn_id id) {
    size_t first = self->lifted.count;
    sdb_read_component(&self->reader, id, type, &self->lifted);
    for (size_t at = first; at < self->lifted.count; at++) {
        sdb_cell *cell = &self->lifted.items[at];
        cell->values[SDB_AFTER] = cell->values[SDB_BEFORE];
        cell->is_due = true;
        if (at == first) continue;
        const sdb_field *field = &type->fields[at - first - 1];
        cell->is_forced =
            due_cell(self, *cell) ||
            sdb_bytes_equal(sdb_field_stored(self->txn, type, field, id), field->initial);
    }
}

/* Dropping raises the format version, which is not to last if the type comes back. */
static scn_status lift(attempt *self, remake *component) {
    sdb_store *store = &self->txn->store;
    const sdb_type *type = sdb_type_find(self->txn, component->name);
    if (!type || strcmp(type->name, component->name) != 0) return SCN_OK;
    sdb_chunk holders;
    SDB_EACH_CHUNK(store, sdb_component_set(type->number), &holders) {
        SDB_EACH_ID(id, &holders) lift_holder(self, type, id);
    }
    component->indexes = sdb_indexes_of(self->txn, type->number);
    uint64_t format = store->new_format;
    SDB_TRY(scn_schema_drop(self->txn, component->name));
    for (size_t at = 0; at < self->components.count; at++) {
        const remake *other = &self->components.items[at];
        if (other->definition.size && other->number == type->number) store->new_format = format;
    }
    return SCN_OK;
}

static scn_status store_named_types(attempt *self) {
    size_t count = self->named.count, kept = 0;
    scn_struct_desc *structs = allocate(self, count, sizeof *structs);
    scn_enum_desc *enums = allocate(self, count, sizeof *enums);
    const char **order = allocate(self, count + 1, sizeof *order);
    scn_types types = {structs, 0, enums, 0};
    for (size_t at = 0; structs && enums && order && at < count; at++) {
        const remake *type = &self->named.items[at];
        if (type->cell) self->culprit = type->cell;
        if (!type->definition.size) continue;
        scn_value definition = definition_of(self, type);
        order[kept++] = type->name;
        if (part_of(&definition, "members", SCN_KIND_STRUCT)->kind) {
            enums[types.enum_count++] = describe_enum(self, type->name, &definition);
        } else {
            structs[types.struct_count++] = describe_struct(self, type->name, &definition);
        }
    }
    SDB_TRY(sdb_txn_leave(self->txn, SCN_OK));
    sdb_shape *shape;
    SDB_TRY(sdb_shape_build(&(sdb_shape_source){.types = &types, .first_types = order},
                            &self->reader.arena, &shape, &self->txn->error));
    sdb_named_types_store(self->txn, &shape->types);
    return SCN_OK;
}

static scn_status store_component(attempt *self, const remake *component) {
    scn_value definition = definition_of(self, component);
    scn_struct_desc description = describe_struct(self, component->name, &definition);
    SDB_TRY(sdb_txn_leave(self->txn, SCN_OK));
    return sdb_schema_define_anew(self->txn, &description, component->number);
}

/* Blames the cell of that component's type, or else one of a struct or an enum. */
static void blame(attempt *self, const char *component) {
    const sdb_cell *cell =
        due_cell(self, (sdb_cell){0, SDB_ASPECT_COMPONENT_TYPE, .subject = component, .field = ""});
    for (size_t at = 0; !cell && at < self->named.count; at++) cell = self->named.items[at].cell;
    self->culprit = cell;
}

/* False if the types are to give way to a value. */
static bool put_back(attempt *self, sdb_cell *first, sdb_cell *end) {
    const sdb_type *type = sdb_type_find(self->txn, first->subject);
    for (sdb_cell *cell = first + 1; cell < end; cell++) {
        if (cell->is_forced && type && !sdb_field_find(type, cell->field)) cell->is_due = false;
    }
    if (sdb_write_component(self->applier, first, end)) return true;
    blame(self, first->subject);
    return false;
}

static bool refuse_definition(attempt *self, scn_status status) {
    if (self->culprit) sdb_settle_write(self->applier, self->culprit, status);
    return false;
}

/* False if `culprit` has to be left out. */
static bool try_to_write(attempt *self) {
    scn_status status = SCN_OK;
    remake *components;
    plan(self, SDB_ASPECT_NAMED_TYPE, &self->named);
    plan(self, SDB_ASPECT_COMPONENT_TYPE, &self->components);
    components = self->components.items;
    for (size_t at = 0; at < self->components.count && status == SCN_OK; at++) {
        blame(self, components[at].name);
        status = lift(self, &components[at]);
    }
    if (status == SCN_OK && self->named.count) status = store_named_types(self);
    for (size_t at = 0; at < self->components.count && status == SCN_OK; at++) {
        blame(self, components[at].name);
        if (components[at].definition.size) status = store_component(self, &components[at]);
    }
    if (!sdb_txn_check_memory(self->txn, self->lifted.failed) || status != SCN_OK)
        return refuse_definition(self, status);
    for (size_t at = 0; at < self->lifted.count && sdb_applier_step(self->applier);) {
        sdb_cell *first = &self->lifted.items[at], *end = sdb_component_end(&self->lifted, first);
        if (!put_back(self, first, end)) return false;
        at += (size_t)(end - first);
    }
    for (size_t at = 0; at < self->components.count; at++) {
        if (components[at].indexes) sdb_indexes_bring_back(self->txn, components[at].indexes);
    }
    return true;
}

void sdb_write_types(sdb_applier *applier) {
    scn_txn *txn = applier->txn;
    sdb_cell *cells = applier->cells.items;
    for (bool is_done = !applier->cells.count || cells->aspect > SDB_ASPECT_COMPONENT_TYPE;
         !is_done;) {
        attempt self = {applier, txn, {txn}};
        size_t savepoint = sdb_txn_atomic_begin(txn);
        is_done = try_to_write(&self);
        sdb_txn_atomic_finish(txn, savepoint, is_done ? SCN_OK : SCN_CONFLICT);
        if (!is_done && self.culprit) cells[self.culprit - cells].is_due = false;
        is_done |= !self.culprit || sdb_store_failed(&txn->store);
        sdb_scene_reader_free(&self.reader);
        sdb_array_free(&self.named);
        sdb_array_free(&self.components);
        sdb_array_free(&self.lifted);
    }
}
