/* Reading a dump's component types. Each gets a layout, so that its values go in as structs. */
#include "db/formats/dump/dump.h"

#include "db/components/component.h"
#include "storage/support/text.h"

enum { MEMBER_ALIGNMENT = 8 };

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

static scn_status read_former_names(sdb_dump_reader *reader, const sdb_json *array,
                                    const char *const **out_names) {
    if (!array) return SCN_OK;
    if (array->kind != SDB_JSON_ARRAY)
        return sdb_dump_refuse(reader, "\"former_names\" must be an array");
    const char **name = sdb_builder_alloc(reader->builder, array->size + 1, sizeof *name);
    if (!name) return sdb_no_memory(&reader->builder->txn->error);
    *out_names = name;
    SDB_EACH_MEMBER(member, array) {
        SDB_TRY(sdb_dump_read_name(reader, member, "a former name", name++));
    }
    return SCN_OK;
}

/* Reads "", "[]" or "[n]". */
static bool read_count(const char *text, uint32_t *out_count) {
    size_t size = strlen(text);
    uint64_t count = SCN_LIST;
    if (!size) return true;
    if (size < 2 || text[size - 1] != ']') return false;
    sdb_json digits = {SDB_JSON_NUMBER, .text = text + 1, .size = size - 2};
    if (digits.size && (!sdb_json_unsigned(&digits, &count) || !count || count >= SCN_LIST))
        return false;
    *out_count = (uint32_t)count;
    return true;
}

static scn_status read_type(sdb_dump_reader *reader, const sdb_json *item, scn_field *field) {
    const char *text = NULL;
    SDB_TRY(sdb_dump_read_name(reader, item, "a field's type", &text));
    size_t size = strcspn(text, "[");
    for (field->type = SCN_BOOL; field->type <= SCN_ENTITY; field->type++) {
        const char *name = scn_type_name(field->type);
        if (strlen(name) == size && !memcmp(name, text, size) &&
            read_count(text + size, &field->count))
            return SCN_OK;
    }
    return sdb_dump_refuse(reader, "unknown type \"%s\"", text);
}

/* Gives the field the next place in a struct of `*size` bytes. */
static scn_status read_field(sdb_dump_reader *reader, const sdb_json *object, scn_field *field,
                             size_t *size) {
    enum { NAME, FORMER_NAMES, TYPE, DEFAULT, MEMBERS };
    static const char *const keys[] = {"name", "former_names", "type", "default", NULL};
    const sdb_json *members[MEMBERS];
    SDB_TRY(sdb_dump_read_members(reader, object, keys, members));
    SDB_TRY(sdb_dump_read_name(reader, members[NAME], "a field name", &field->name));
    SDB_TRY(read_former_names(reader, members[FORMER_NAMES], &field->former_names));
    SDB_TRY(read_type(reader, members[TYPE], field));
    uint64_t bytes = field->count == SCN_LIST
                         ? sizeof(scn_slice)
                         : (uint64_t)sdb_type_size(field->type) * (field->count + !field->count);
    if (bytes > SCN_MAX_VALUE_SIZE - *size)
        return sdb_txn_fail(reader->builder->txn, SCN_LIMIT, "the field %s is too large",
                            field->name);
    field->offset = *size;
    *size += (size_t)(bytes + MEMBER_ALIGNMENT - 1) / MEMBER_ALIGNMENT * MEMBER_ALIGNMENT;
    return SCN_OK;
}

static scn_status read_default(sdb_dump_reader *reader, const scn_field *field,
                               const sdb_json *item, char *defaults) {
    scn_error *error = &reader->builder->txn->error;
    if (item) {
        scn_status status = sdb_dump_read_field(reader, field, item, defaults);
        if (status == SCN_OK) return SCN_OK;
        return sdb_fail(error, status, "the default of %s: %s", field->name, error->message);
    }
    if (field->type != SCN_QUAT || field->count == SCN_LIST) return SCN_OK;
    for (size_t at = 0; at < field->count + !field->count; at++)
        memcpy(defaults + field->offset + at * sizeof(scn_quat), &(scn_quat){.w = 1},
               sizeof(scn_quat));
    return SCN_OK;
}

static scn_status read_fields(sdb_dump_reader *reader, const sdb_json *array,
                              scn_layout_desc *desc) {
    if (!sdb_json_is(array, SDB_JSON_ARRAY))
        return sdb_dump_refuse(reader, "\"fields\" must be an array");
    scn_field *fields = sdb_builder_alloc(reader->builder, array->size, sizeof *fields);
    if (!fields) return sdb_no_memory(&reader->builder->txn->error);
    desc->fields = fields;
    SDB_EACH_MEMBER(member, array) {
        SDB_TRY(read_field(reader, member, &fields[desc->field_count++], &desc->size));
    }
    if (!desc->size) desc->size = MEMBER_ALIGNMENT; /* a marker has no fields */
    char *defaults = sdb_builder_alloc(reader->builder, 1, desc->size);
    if (!defaults) return sdb_no_memory(&reader->builder->txn->error);
    desc->defaults = defaults;
    SDB_EACH_MEMBER(member, array) {
        SDB_TRY(read_default(reader, fields++, sdb_json_get(member, "default"), defaults));
    }
    return SCN_OK;
}

scn_status sdb_dump_read_schema(sdb_dump_reader *reader, const sdb_json *line) {
    enum { NAME, FORMER_NAMES, FIELDS, MEMBERS };
    static const char *const keys[] = {"component", "former_names", "fields", NULL};
    const sdb_json *members[MEMBERS];
    scn_txn *txn = reader->builder->txn;
    scn_layout_desc desc = {sizeof desc};
    sdb_rows *rows = NULL;
    const sdb_type *stored = NULL;
    SDB_TRY(sdb_builder_flush(reader->builder));
    SDB_TRY(sdb_dump_read_members(reader, line, keys, members));
    SDB_TRY(sdb_dump_read_name(reader, members[NAME], "a component name", &desc.name));
    SDB_TRY(read_former_names(reader, members[FORMER_NAMES], &desc.former_names));
    SDB_TRY(read_fields(reader, members[FIELDS], &desc));
    SDB_TRY(sdb_builder_rows(reader->builder, &desc, &rows));
    SDB_TRY(sdb_dump_add_type(reader, rows));
    /* A type that the file has keeps its defaults, and gains fields when a value is written. */
    SDB_TRY(sdb_layout_type(txn, rows->layout, &stored));
    return stored ? SCN_OK : scn_component_define(txn, rows->layout);
}
