/* The parts of fields: by path, and the references among them. */
#include "db/components/component.h"
#include "db/entities/entity.h"
#include "db/schema/field_path.h"

static scn_status find_field(scn_txn *txn, const char *component, const char *field,
                             const scn_value *path, size_t depth, const sdb_type **out_type,
                             const sdb_field **out_field) {
    if (depth && !path) return sdb_txn_fail(txn, SCN_MISUSE, "the path is NULL");
    SDB_TRY(sdb_type_require(txn, component, out_type));
    return sdb_field_require(txn, *out_type, field, out_field);
}

scn_status scn_field_get_at(scn_txn *txn, scn_id entity, const char *component, const char *field,
                            const scn_value *path, size_t depth, scn_value *out_value) {
    const sdb_type *type;
    const sdb_field *found;
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_value);
    SDB_TRY(find_field(txn, component, field, path, depth, &type, &found));
    if (!sdb_has_component(txn, type, entity)) return sdb_refuse_absent(txn, entity, type->name);
    sdb_codec codec = sdb_codec_for(txn, type->name, &txn->loans);
    codec.field = found;
    sdb_part whole = {found->datatype, sdb_field_stored(txn, type, found, entity)};
    return sdb_codec_status(txn, sdb_path_read(&codec, whole, path, depth, out_value));
}

/* scn_field_set_at without the lookups, or scn_field_remove_at if `value` is NULL. */
static scn_status field_edit(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                             const scn_value *path, size_t depth, const scn_value *value) {
    bool present = sdb_has_component(txn, type, id);
    if (!present && !value) return sdb_refuse_absent(txn, id, type->name);
    sdb_arena arena = {0};
    sdb_codec codec = sdb_codec_for(txn, type->name, &arena);
    codec.field = field;
    sdb_assignment edited = {field};
    sdb_bytes stored = present ? sdb_field_stored(txn, type, field, id) : field->initial;
    scn_status status = sdb_value_from_stored(&codec, field, stored, &edited.value);
    if (status == SCN_OK)
        status = sdb_path_edit(&codec, field->datatype, &edited.value, path, depth, value);
    status = sdb_codec_status(txn, status);
    if (status == SCN_OK) status = sdb_fields_write(txn, type, id, &edited, 1);
    sdb_arena_free(&arena);
    return status;
}

static scn_status edit(scn_txn *txn, scn_id entity, const char *component, const char *field,
                       const scn_value *path, size_t depth, const scn_value *value) {
    const sdb_type *type;
    const sdb_field *found;
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_TRY(find_field(txn, component, field, path, depth, &type, &found));
    return field_edit(txn, type, found, entity, path, depth, value);
}

scn_status scn_field_set_at(scn_txn *txn, scn_id entity, const char *component, const char *field,
                            const scn_value *path, size_t depth, const scn_value *value) {
    return edit(txn, entity, component, field, path, depth,
                value ? value : &(scn_value){SCN_KIND_NULL});
}

scn_status scn_field_remove_at(scn_txn *txn, scn_id entity, const char *component,
                               const char *field, const scn_value *path, size_t depth) {
    return edit(txn, entity, component, field, path, depth, NULL);
}

/* ---- Referrers ---- */

typedef SDB_ARRAY(scn_referrer) referrers;

/* NOLINTNEXTLINE(readability-non-const-parameter): other visitors change the id */
static scn_status stop_at_target(void *target, scn_id *id) {
    return *id == *(const scn_id *)target ? SCN_DONE : SCN_OK;
}

static void list_referrers(scn_txn *txn, const sdb_type *type, const sdb_field *field,
                           scn_id target, referrers *out) {
    sdb_codec codec = {type->name, &txn->error, .last_id = UINT64_MAX, .field = field};
    sdb_reference_visitor visitor = {stop_at_target, &target};
    sdb_chunk holders;
    SDB_EACH_CHUNK(&txn->store, sdb_component_set(type->number), &holders) {
        SDB_EACH_ID(id, &holders) {
            sdb_part value = {field->datatype, sdb_field_stored(txn, type, field, id)};
            scn_status status = sdb_stored_visit_references(&codec, value, &visitor);
            if (status == SCN_DONE) {
                sdb_array_push(out, (scn_referrer){id, type->name, field->name});
            } else if (status != SCN_OK) {
                sdb_codec_status(txn, status == SCN_NO_MEMORY ? status : SCN_DAMAGED);
            }
        }
    }
}

scn_status scn_entity_referrers(scn_txn *txn, scn_id entity, scn_referrer *out_referrers,
                                size_t capacity, size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    referrers found = {0};
    for (uint64_t number = 1; number <= sdb_type_count(txn); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type) break;
        for (size_t at = 0; at < type->field_count; at++) {
            if (type->fields[at].datatype->holds & SDB_HOLDS_REFERENCE)
                list_referrers(txn, type, &type->fields[at], entity, &found);
        }
    }
    sdb_txn_check_memory(txn, found.failed);
    scn_status status = sdb_txn_list_out(txn, found.items, found.count, sizeof *found.items,
                                         out_referrers, capacity, out_count);
    sdb_array_free(&found);
    return sdb_txn_leave(txn, status);
}
