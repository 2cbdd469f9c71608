/* Reading a dump's types. Each component gets a layout, so that its values go in as structs. */
#include "db/formats/dump/dump.h"

#include "storage/support/text.h"

/* The map has no key 0. */
static uint64_t name_hash(const char *name, size_t size) { return sdb_hash(name, size) | 1; }

sdb_rows *sdb_dump_find_type(const sdb_dump_reader *reader, const char *name, size_t size) {
    const uint64_t *found = sdb_map_find(&reader->types, name_hash(name, size));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds numbers */
    sdb_rows *rows = found ? (sdb_rows *)(uintptr_t)*found : NULL;
    return rows && !strcmp(rows->desc->name, name) ? rows : NULL;
}

scn_status sdb_dump_add_type(sdb_dump_reader *reader, sdb_rows *rows) {
    const char *name = rows->desc->name;
    if (sdb_map_find(&reader->types, name_hash(name, strlen(name))))
        return sdb_dump_refuse(reader, "the component %s is already defined", name);
    if (sdb_map_put(&reader->types, name_hash(name, strlen(name)), (uintptr_t)rows)) return SCN_OK;
    return sdb_no_memory(&reader->builder->txn->error);
}

/* ---- Descriptions, which outlive their lines ---- */

static void *allocate(sdb_dump_reader *reader, size_t count, size_t size) {
    return sdb_txn_alloc(reader->builder->txn, &reader->builder->import_arena, count, size);
}

/* NULL when out of memory. */
static const sdb_json *keep_line(sdb_dump_reader *reader, const sdb_json *line) {
    sdb_json *items = allocate(reader, line->span, sizeof *items);
    for (size_t at = 0; items && at < line->span; at++) {
        sdb_json item = line[at];
        bool is_scalar = item.kind != SDB_JSON_ARRAY && item.kind != SDB_JSON_OBJECT;
        item.key = sdb_builder_keep(reader->builder, item.key, item.key_size);
        item.text = is_scalar ? sdb_builder_keep(reader->builder, item.text, item.size) : "";
        items[at] = item;
    }
    return sdb_txn_check_memory(reader->builder->txn, !items) ? items : NULL;
}

static scn_status read_names(sdb_dump_reader *reader, const sdb_json *name, const sdb_json *array,
                             const char *what, const char **out_name,
                             const char *const **out_former_names) {
    SDB_TRY(sdb_dump_read_name(reader, name, what, out_name));
    if (!array) return SCN_OK;
    if (array->kind != SDB_JSON_ARRAY)
        return sdb_dump_refuse(reader, "\"former_names\" must be an array");
    const char **next = allocate(reader, array->size + 1, sizeof *next);
    if (!next) return sdb_no_memory(&reader->builder->txn->error);
    *out_former_names = next;
    SDB_EACH_MEMBER(member, array) {
        SDB_TRY(sdb_dump_read_name(reader, member, "a former name", next++));
    }
    return SCN_OK;
}

static scn_status read_member(sdb_dump_reader *reader, const sdb_json *object, scn_member *out) {
    enum { NAME, FORMER_NAMES, TYPE, DEFAULT, MEMBERS };
    static const char *const keys[] = {"name", "former_names", "type", "default", NULL};
    const sdb_json *members[MEMBERS];
    SDB_TRY(sdb_dump_read_members(reader, object, keys, members));
    SDB_TRY(read_names(reader, members[NAME], members[FORMER_NAMES], "a field name", &out->name,
                       &out->former_names));
    const sdb_json *type = members[TYPE];
    if (!sdb_json_is(type, SDB_JSON_STRING) || !type->size)
        return sdb_dump_refuse(reader, "a field's type must be a string that is not empty");
    out->type = type->text;
    out->default_value = (const void *)members[DEFAULT];
    return sdb_builder_check(reader->builder, "a field's type", type->text, type->size, SIZE_MAX);
}

/* `kind` is the key that holds the name: "component" or "struct". */
static scn_status read_struct(sdb_dump_reader *reader, const sdb_json *line, const char *kind,
                              const char *what, scn_struct_desc *out) {
    enum { NAME, FORMER_NAMES, FIELDS, MEMBERS };
    const char *const keys[] = {kind, "former_names", "fields", NULL};
    const sdb_json *members[MEMBERS];
    SDB_TRY(sdb_dump_read_members(reader, line, keys, members));
    SDB_TRY(read_names(reader, members[NAME], members[FORMER_NAMES], what, &out->name,
                       &out->former_names));
    if (!sdb_json_is(members[FIELDS], SDB_JSON_ARRAY))
        return sdb_dump_refuse(reader, "\"fields\" must be an array");
    scn_member *fields = allocate(reader, members[FIELDS]->size, sizeof *fields);
    if (!fields) return sdb_no_memory(&reader->builder->txn->error);
    out->members = fields;
    SDB_EACH_MEMBER(member, members[FIELDS]) {
        SDB_TRY(read_member(reader, member, &fields[out->member_count++]));
    }
    return SCN_OK;
}

scn_status sdb_dump_read_struct(sdb_dump_reader *reader, const sdb_json *line) {
    scn_struct_desc desc = {NULL};
    line = keep_line(reader, line);
    if (line) SDB_TRY(read_struct(reader, line, "struct", "a struct's name", &desc));
    sdb_array_push(&reader->structs, desc);
    return line && !reader->structs.failed ? SCN_OK : sdb_no_memory(&reader->builder->txn->error);
}

static scn_status read_enumerator(sdb_dump_reader *reader, const sdb_json *object, int64_t position,
                                  scn_enumerator *out) {
    enum { NAME, FORMER_NAMES, VALUE, MEMBERS };
    static const char *const keys[] = {"name", "former_names", "value", NULL};
    const sdb_json *members[MEMBERS];
    int64_t value = position;
    SDB_TRY(sdb_dump_read_members(reader, object, keys, members));
    if ((members[VALUE] && !sdb_json_signed(members[VALUE], &value)) || value < INT32_MIN ||
        value > INT32_MAX)
        return sdb_dump_refuse(reader, "a member's \"value\" must be an i32");
    out->value = (int32_t)value;
    return read_names(reader, members[NAME], members[FORMER_NAMES], "a member's name", &out->name,
                      &out->former_names);
}

scn_status sdb_dump_read_enum(sdb_dump_reader *reader, const sdb_json *line) {
    enum { NAME, FORMER_NAMES, ENUMERATORS, MEMBERS };
    static const char *const keys[] = {"enum", "former_names", "members", NULL};
    const sdb_json *members[MEMBERS];
    scn_error *error = &reader->builder->txn->error;
    scn_enum_desc desc = {NULL};
    line = keep_line(reader, line);
    if (!line) return sdb_no_memory(error);
    SDB_TRY(sdb_dump_read_members(reader, line, keys, members));
    SDB_TRY(read_names(reader, members[NAME], members[FORMER_NAMES], "an enum's name", &desc.name,
                       &desc.former_names));
    if (!sdb_json_is(members[ENUMERATORS], SDB_JSON_ARRAY))
        return sdb_dump_refuse(reader, "\"members\" must be an array");
    scn_enumerator *all = allocate(reader, members[ENUMERATORS]->size, sizeof *all);
    if (!all) return sdb_no_memory(error);
    desc.enumerators = all;
    SDB_EACH_MEMBER(member, members[ENUMERATORS]) {
        SDB_TRY(read_enumerator(reader, member, (int64_t)desc.enumerator_count++, all++));
    }
    sdb_array_push(&reader->enums, desc);
    return reader->enums.failed ? sdb_no_memory(error) : SCN_OK;
}

/* ---- Storing them ---- */

scn_status sdb_dump_read_default(void *reader, const sdb_codec *codec, const void *item,
                                 sdb_buffer *out) {
    scn_status status = sdb_dump_read_typed(reader, codec->field->datatype, item, out);
    if (status == SCN_OK || status == SDB_DEFAULT_PENDING) return status;
    return sdb_fail(codec->error, status, "the default of %s: %s", codec->field->name,
                    codec->error->message);
}

static scn_types types_of(const sdb_dump_reader *reader) {
    return (scn_types){reader->structs.items, reader->structs.count, reader->enums.items,
                       reader->enums.count};
}

scn_status sdb_dump_blame(sdb_dump_reader *reader, scn_status status) {
    if (status != SCN_INVALID) return status;
    return reader->builder->txn->error.status = SCN_BAD_INPUT;
}

scn_status sdb_dump_declare_types(sdb_dump_reader *reader) {
    scn_types types = types_of(reader);
    if (reader->declared == types.struct_count + types.enum_count) return SCN_OK;
    reader->declared = types.struct_count + types.enum_count;
    scn_error *error = &reader->builder->txn->error;
    scn_status status = sdb_dump_blame(reader, sdb_merge_types(&reader->merge, &types));
    if (status == SCN_OK || status == SCN_NO_MEMORY) return status;
    return sdb_fail(error, status, "in the structs and enums above this line: %s", error->message);
}

scn_status sdb_dump_read_schema(sdb_dump_reader *reader, const sdb_json *line) {
    scn_struct_desc given = {NULL};
    scn_types types = types_of(reader);
    sdb_rows *rows = NULL;
    SDB_TRY(read_struct(reader, line, "component", "a component name", &given));
    SDB_TRY(sdb_dump_blame(reader, sdb_merge_component(&reader->merge, &given, &types, &rows)));
    return sdb_dump_add_type(reader, rows);
}
