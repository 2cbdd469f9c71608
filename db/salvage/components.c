/* Component types keep their columns, so values are copied as they are stored. */
#include "db/salvage/rescue.h"

#include "db/components/component.h"
#include "db/indexes/indexes.h"
#include "db/scene/validate.h"

static scn_status reserve_reference(void *rescue, scn_id *id) {
    return sdb_rescue_reserve(rescue, SDB_COUNTER_LAST_ID, *id) ? SCN_OK : SCN_DAMAGED;
}

/* False for what no write would have stored. */
static bool admit_value(sdb_rescue *rescue, const sdb_field *field, sdb_bytes stored) {
    if (!field->datatype->holds) return true;
    sdb_codec codec = sdb_codec_for(rescue->from, "", NULL);
    sdb_part value = {field->datatype, stored};
    return sdb_rescue_wrote(rescue, sdb_stored_verify(&codec, value)) &&
           sdb_rescue_wrote(
               rescue, sdb_stored_visit_references(
                           &codec, value, &(sdb_reference_visitor){reserve_reference, rescue}));
}

/* ---- Definitions ---- */

static void admit_defaults(sdb_rescue *rescue, const sdb_field *fields, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (fields[at].datatype) admit_value(rescue, &fields[at], fields[at].initial);
    }
}

/* Ends a savepoint around a definition that was stored and validated. False if it is taken back. */
static bool keep_if_sound(sdb_rescue *rescue, size_t savepoint) {
    scn_status *status = &rescue->to->store.failure.status;
    bool is_damaged = *status == SCN_DAMAGED;
    if (is_damaged) *status = SCN_OK;
    return sdb_txn_atomic_finish(rescue->to, savepoint, is_damaged ? SCN_DAMAGED : SCN_OK) ==
           SCN_OK;
}

static bool rescue_named_types(sdb_rescue *rescue) {
    const sdb_type_set *types = sdb_named_types(rescue->from);
    if (sdb_rescue_settle(rescue, SDB_TRUST_PROVEN) == SDB_TRUST_LOST || !types) return false;
    if (!types->count) return true;
    for (size_t at = 0; at < types->count; at++)
        admit_defaults(rescue, types->named[at]->fields, types->named[at]->field_count);
    size_t savepoint = sdb_txn_atomic_begin(rescue->to);
    sdb_named_types_store(rescue->to, types);
    sdb_validate_named_types(rescue->to);
    return keep_if_sound(rescue, savepoint);
}

/* Its number in the new scene, where lost and dropped types leave no gap; 0 if it is not sound. */
static uint64_t rescue_definition(sdb_rescue *rescue, sdb_type type, sdb_idset *columns) {
    scn_txn *to = rescue->to;
    if (sdb_type_find_folded(to, type.name)) return 0;
    admit_defaults(rescue, type.fields, type.field_count);
    size_t savepoint = sdb_txn_atomic_begin(to);
    uint64_t *column_count = &to->store.head.counters[SDB_COUNTER_DEFINED_COLUMNS];
    for (size_t at = 0; at <= type.field_count; at++) {
        uint64_t column = at < type.field_count ? type.fields[at].column : type.rows.number;
        if (column >= SDB_COLUMN_FIRST_DEFINED + *column_count)
            *column_count = column - SDB_COLUMN_FIRST_DEFINED + 1;
    }
    type.number = SDB_BUILT_IN_TYPES + sdb_counter_add(to, SDB_COUNTER_DEFINED_TYPES, 1);
    sdb_type_store(to, &type);
    const sdb_type *stored = sdb_type_get(to, type.number);
    if (stored) sdb_validate_definition(to, stored, columns);
    return keep_if_sound(rescue, savepoint) ? type.number : 0;
}

/* ---- Values ---- */

typedef struct component {
    const sdb_type *from, *to;
    sdb_trust definition;
} component;

/* An empty value may only mean that the entity came later or went earlier. So it counts only in a
 * record of the same commit as the evidence of its `presence`. */
static sdb_trust read_blob(sdb_rescue *rescue, const sdb_field *field, scn_id id,
                           sdb_trust presence, sdb_bytes *out) {
    *out = sdb_blobs_get(&rescue->from->store, field->column, id);
    sdb_trust trust = sdb_rescue_blob_trust(rescue, field->column, id);
    bool is_of_another_time = trust == SDB_TRUST_OUTDATED || trust < presence ||
                              (trust == SDB_TRUST_UNPROVEN && rescue->remains->has_versions);
    return is_of_another_time && !out->size ? SDB_TRUST_LOST : trust;
}

static sdb_trust copy_values(sdb_rescue *rescue, const component *c, scn_id id, sdb_trust presence,
                             const uint8_t *row) {
    const sdb_type *type = c->from;
    size_t count = type->field_count;
    sdb_bytes values[SCN_MAX_FIELDS];
    sdb_trust trust = c->definition;
    if (type->rows.width && !row) return SDB_TRUST_LOST;
    for (size_t at = 0; at < count; at++) {
        const sdb_field *field = &type->fields[at];
        if (field->column)
            trust = sdb_worse(trust, read_blob(rescue, field, id, presence, &values[at]));
        else
            values[at] = (sdb_bytes){row + field->offset, field->size};
        if (trust == SDB_TRUST_LOST || !admit_value(rescue, field, values[at]))
            return SDB_TRUST_LOST;
    }
    sdb_rows_put(rescue->to, c->to, id, 1, row);
    for (size_t at = 0; at < count; at++) {
        if (type->fields[at].column)
            sdb_blob_put(rescue->to, c->to, &c->to->fields[at], id, values[at]);
    }
    return trust;
}

/* The type's set and its rows both say who has it. The better witness wins. */
static sdb_trust rescue_component(sdb_rescue *rescue, const component *c, scn_id id, bool is_in_set,
                                  sdb_trust by_set) {
    sdb_trust by_row = SDB_TRUST_LOST, of_values = SDB_TRUST_PROVEN;
    const void *row =
        c->from->rows.width ? sdb_rescue_row(rescue, c->from->rows, id, &by_row, &of_values) : NULL;
    bool has = by_set <= by_row ? is_in_set : row != NULL;
    sdb_trust trust = by_set <= by_row ? by_set : by_row;
    if (has) return sdb_worse(sdb_worse(trust, of_values), copy_values(rescue, c, id, trust, row));
    if (trust != SDB_TRUST_LOST || c->from->rows.width) return trust;
    /* With no rows and no set, a value that is not empty still shows that the entity had it. */
    for (size_t at = 0; at < c->from->field_count; at++) {
        sdb_bytes value;
        sdb_trust by_value = read_blob(rescue, &c->from->fields[at], id, trust, &value);
        if (by_value != SDB_TRUST_LOST) return copy_values(rescue, c, id, by_value, NULL);
    }
    return SDB_TRUST_LOST;
}

static void rescue_values(sdb_rescue *rescue, const component *c) {
    uint64_t set = sdb_component_set(c->from->number);
    for (size_t at = 0; at < rescue->alive.chunk_count && sdb_rescue_goes_on(rescue); at++) {
        const sdb_chunk *alive = rescue->alive.chunks[at];
        sdb_chunk members;
        sdb_bitmap_intersect(&rescue->from->store, set, alive, &members);
        sdb_trust by_set = sdb_rescue_set_trust(rescue, set, sdb_chunk_word_id(alive, 0));
        SDB_EACH_ID(id, by_set == SDB_TRUST_PROVEN ? &members : alive) {
            bool is_in_set = members.words[id % SDB_CHUNK_IDS / 64] & sdb_bit(id);
            sdb_rescue_note(rescue, rescue_component(rescue, c, id, is_in_set, by_set), "component",
                            c->from->name, id);
        }
    }
}

/* False if its definition cannot be read. */
static bool rescue_type(sdb_rescue *rescue, uint64_t number, sdb_idset *columns) {
    component c = {sdb_type_get(rescue->from, number)};
    c.definition = sdb_rescue_blob_trust(rescue, SDB_COLUMN_TYPES, number);
    if (!c.from || c.definition == SDB_TRUST_LOST) return false;
    if (c.from->dropped) return true;
    uint64_t new_number = rescue_definition(rescue, *c.from, columns);
    c.to = new_number ? sdb_type_get(rescue->to, new_number) : NULL;
    sdb_report_loss(rescue->report, c.to ? c.definition : SDB_TRUST_LOST, "component type",
                    c.from->name, SCN_NO_ID, 1);
    if (c.to) rescue_values(rescue, &c);
    return true;
}

void sdb_rescue_components(sdb_rescue *rescue) {
    for (const sdb_type *type = sdb_built_in_types; type < sdb_built_in_types + SDB_BUILT_IN_TYPES;
         type++)
        rescue_values(rescue, &(component){type, type});
    if (!rescue_named_types(rescue))
        sdb_report_loss(rescue->report, SDB_TRUST_LOST, "component type", "structs and enums",
                        SCN_NO_ID, 0);
    sdb_idset numbers = {0}, columns = {0};
    uint64_t found = 0;
    sdb_rescue_blob_ids(rescue, SDB_COLUMN_TYPES, &numbers);
    for (uint64_t number = sdb_idset_next(&numbers, SDB_BUILT_IN_TYPES);
         number && number == sdb_topic_subject(number); number = sdb_idset_next(&numbers, number))
        found += rescue_type(rescue, number, &columns);
    sdb_rescue_count_missing(rescue, "component type", SDB_COUNTER_DEFINED_TYPES, found);
    sdb_rescue_free_ids(rescue, &numbers);
    sdb_rescue_free_ids(rescue, &columns);
}

/* Only their definitions are read. */
void sdb_rescue_indexes(sdb_rescue *rescue) {
    sdb_idset numbers = {0};
    uint64_t found = 0;
    sdb_rescue_blob_ids(rescue, SDB_COLUMN_INDEX_DEFINITIONS, &numbers);
    for (uint64_t type = SDB_NAMES_TYPE, next = 1; next; type = next / SDB_MOST_INDEXES) {
        const sdb_field_index *index = sdb_indexes_of(rescue->from, type);
        sdb_rescue_settle(rescue, SDB_TRUST_PROVEN);
        for (; index; index = index->next)
            found += sdb_rescue_wrote(rescue, sdb_index_create(rescue->to, index->path.address));
        next = sdb_idset_next(&numbers, (type + 1) * SDB_MOST_INDEXES - 1);
    }
    if (rescue->head.counters[SDB_COUNTER_INDEXES])
        sdb_rescue_count_missing(rescue, "index", SDB_COUNTER_INDEXES, found);
    sdb_rescue_free_ids(rescue, &numbers);
}
