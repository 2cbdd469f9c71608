/* The stored schema, for callers to read. */
#include "db/schema/shape.h"

scn_status scn_schema_list(scn_txn *txn, const char **out_names, size_t capacity,
                           size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_count);
    if (capacity) SDB_REQUIRE(txn, out_names);
    *out_count = 0;
    for (uint64_t number = 1; number <= sdb_type_count(txn); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type) break;
        if (type->dropped) continue;
        if (*out_count < capacity) out_names[*out_count] = type->name;
        ++*out_count;
    }
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_schema_get(scn_txn *txn, const char *component, scn_component_info *out_info) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_info);
    SDB_TRY(sdb_type_require(txn, component, &type));
    scn_field_info *fields = sdb_txn_alloc(txn, &txn->loans, type->field_count, sizeof *fields);
    sdb_codec codec = sdb_codec_for(txn, type->name, &txn->loans);
    for (size_t at = 0; fields && at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        fields[at] = (scn_field_info){field->name, field->type, field->count,
                                      .former_names = field->former_names};
        SDB_TRY(sdb_codec_status(
            txn, sdb_value_from_stored(&codec, field, field->initial, &fields[at].default_value)));
    }
    *out_info = (scn_component_info){type->name, fields, type->field_count, type->former_names};
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_schema_count(scn_txn *txn, const char *component, uint64_t *out_count) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_count);
    SDB_TRY(sdb_type_require(txn, component, &type));
    *out_count = sdb_bitmap_count(&txn->store, sdb_component_set(type->number));
    return sdb_txn_leave(txn, SCN_OK);
}

static scn_status describe_struct(scn_txn *txn, const sdb_datatype *type, scn_struct_desc *out) {
    sdb_codec codec = sdb_codec_for(txn, type->name, &txn->loans);
    *out = (scn_struct_desc){type->name, .member_count = type->field_count,
                             .former_names = type->former_names};
    return sdb_codec_status(
        txn, sdb_members_describe(&codec, type->fields, type->field_count, true, &out->members));
}

static void describe_enum(scn_txn *txn, const sdb_datatype *type, scn_enum_desc *out) {
    scn_enumerator *all = sdb_txn_alloc(txn, &txn->loans, type->field_count, sizeof *all);
    for (size_t at = 0; all && at < type->field_count; at++) {
        const sdb_field *each = &type->fields[at];
        all[at] = (scn_enumerator){each->name, each->number, each->former_names};
    }
    *out = (scn_enum_desc){type->name, 0, all, type->field_count, type->former_names};
}

scn_status scn_schema_describe(scn_txn *txn, const char *component,
                               scn_struct_desc *out_component) {
    const sdb_type *type;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_component);
    SDB_TRY(sdb_type_require(txn, component, &type));
    sdb_datatype fields = sdb_fields_as_struct(type);
    return describe_struct(txn, &fields, out_component);
}

scn_status scn_schema_types(scn_txn *txn, scn_types *out_types) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_types);
    const sdb_type_set *types = sdb_named_types(txn);
    size_t count = types ? types->count : 0;
    scn_struct_desc *structs = sdb_txn_alloc(txn, &txn->loans, count, sizeof *structs);
    scn_enum_desc *enums = sdb_txn_alloc(txn, &txn->loans, count, sizeof *enums);
    *out_types = (scn_types){structs, 0, enums, 0};
    for (size_t at = 0; structs && enums && at < count; at++) {
        if (types->named[at]->kind == SCN_ENUM) {
            describe_enum(txn, types->named[at], &enums[out_types->enum_count++]);
        } else {
            SDB_TRY(describe_struct(txn, types->named[at], &structs[out_types->struct_count++]));
        }
    }
    return sdb_txn_leave(txn, SCN_OK);
}

static scn_status find_stored(void *txn, const char *name, const sdb_datatype **out_type) {
    return sdb_named_type_require(txn, name, out_type);
}

static const char *lend_spelling(scn_txn *txn, const sdb_datatype *type) {
    const char *text = type ? sdb_datatype_spelled(type, &txn->loans) : NULL;
    sdb_txn_check_memory(txn, type && !text);
    return text;
}

scn_status scn_schema_type_info(scn_txn *txn, const char *type, scn_type_info *out_info) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, type);
    SDB_REQUIRE(txn, out_info);
    sdb_type_set made = {&txn->loans};
    const sdb_datatype *parsed;
    SDB_TRY(
        sdb_codec_status(txn, sdb_datatype_parse(&made, type, (sdb_type_resolver){find_stored, txn},
                                                 &parsed, &txn->error)));
    bool is_named = parsed->kind == SCN_STRUCT || parsed->kind == SCN_ENUM;
    *out_info =
        (scn_type_info){parsed->kind, parsed->count, is_named ? parsed->name : NULL,
                        lend_spelling(txn, parsed->key), lend_spelling(txn, parsed->element)};
    return sdb_txn_leave(txn, SCN_OK);
}
