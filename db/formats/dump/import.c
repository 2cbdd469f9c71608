/* Reading a dump, a line at a time. */
#include "db/formats/dump/dump.h"

#include "db/components/component.h"
#include "db/entities/entity.h"
#include "db/formats/input/json.h"
#include "db/indexes/indexes.h"

#include <inttypes.h>

static scn_status read_counter(sdb_dump_reader *reader, const sdb_json *item,
                               uint64_t *out_number) {
    if (!item || sdb_json_unsigned(item, out_number)) return SCN_OK;
    return sdb_dump_refuse(reader, "\"%s\" must be a whole number", item->key);
}

static scn_status read_header(sdb_dump_reader *reader, const sdb_json *line) {
    enum { MARK, VERSION, USER_VERSION, LAST_ID, LAST_TAG_KEY, MEMBERS };
    static const char *const keys[] = {"scenedb", "version",      "user_version",
                                       "last_id", "last_tag_key", NULL};
    const sdb_json *members[MEMBERS];
    uint64_t version = 0, user_version = 0;
    SDB_TRY(read_counter(reader, sdb_json_get(line, keys[VERSION]), &version));
    if (version < SDB_FIRST_DUMP_VERSION || version > SDB_NESTED_DUMP_VERSION)
        return sdb_dump_refuse(
            reader, "this is a dump of version %" PRIu64 ", and scenedb %s reads versions up to %d",
            version, SCN_VERSION, SDB_NESTED_DUMP_VERSION);
    SDB_TRY(sdb_dump_read_members(reader, line, keys, members));
    SDB_TRY(read_counter(reader, members[USER_VERSION], &user_version));
    SDB_TRY(read_counter(reader, members[LAST_ID], &reader->merge.last_id));
    SDB_TRY(read_counter(reader, members[LAST_TAG_KEY], &reader->merge.last_tag_key));
    if (reader->merge.last_id >= SCN_SCENE || reader->merge.last_tag_key >= SCN_SCENE)
        return sdb_dump_refuse(reader, "ids and tag keys must stay under 2^53");
    reader->has_begun = true;
    SDB_TRY(sdb_merge_begin(&reader->merge, user_version, reader->builder->input->end));
    SDB_TRY(sdb_dump_add_type(reader, reader->builder->transforms));
    return sdb_dump_add_type(reader, reader->builder->post_transforms);
}

static scn_status read_meta(sdb_dump_reader *reader, const sdb_json *line) {
    enum { NAME, VALUE, MEMBERS };
    static const char *const keys[] = {"meta", "value", NULL};
    const sdb_json *members[MEMBERS];
    const char *name = NULL;
    scn_value value = {0};
    bool takes;
    SDB_TRY(sdb_dump_read_members(reader, line, keys, members));
    SDB_TRY(sdb_dump_read_name(reader, members[NAME], "a metadata name", &name));
    SDB_TRY(sdb_merge_takes_meta(&reader->merge, name, &takes));
    if (!takes) return SCN_OK;
    if (members[VALUE]) SDB_TRY(sdb_dump_read_value(reader, members[VALUE], &value));
    return scn_meta_set(reader->builder->txn, name, &value);
}

/* ---- Entities ---- */

static scn_status read_earlier_id(sdb_dump_reader *reader, const sdb_json *item, const char *what,
                                  scn_id *out_id) {
    uint64_t dumped = 0;
    SDB_TRY(sdb_dump_read_id(reader, item, &dumped, out_id));
    if (sdb_idset_has(&reader->seen, dumped)) return SCN_OK;
    return sdb_dump_refuse(reader, "%s, %" PRIu64 ", is not on an earlier line", what, dumped);
}

static scn_status read_parent(sdb_dump_reader *reader, const sdb_json *item, scn_id *out_parent) {
    if (sdb_json_is(item, SDB_JSON_NUMBER))
        return read_earlier_id(reader, item, "the parent", out_parent);
    bool is_in_scene = !item || !strcmp(item->text, "/");
    *out_parent = is_in_scene ? reader->builder->options.parent : SCN_SHELF;
    if (is_in_scene || !strcmp(item->text, "~/")) return SCN_OK;
    return sdb_dump_refuse(reader, "\"parent\" must be an id, \"/\" or \"~/\"");
}

static scn_status check_text(sdb_dump_reader *reader, const sdb_json *item, const char *what) {
    if (item->kind != SDB_JSON_STRING) return sdb_dump_refuse(reader, "%s must be a string", what);
    return sdb_builder_check(reader->builder, what, item->text, item->size, SCN_MAX_ENTITY_NAME);
}

static scn_status read_key(sdb_dump_reader *reader, const sdb_json *item) {
    scn_value value = {SCN_KIND_STRING};
    SDB_TRY(item->kind == SDB_JSON_STRING ? check_text(reader, item, "a key")
                                          : sdb_dump_read_value(reader, item, &value));
    if (value.kind != SCN_KIND_STRING && value.kind != SCN_KIND_INT)
        return sdb_dump_refuse(reader, "a key must be a string or an integer");
    scn_key key = {value.kind == SCN_KIND_STRING ? item->text : NULL, value.integer};
    return sdb_merge_key(&reader->merge, key);
}

static scn_status read_flag(sdb_dump_reader *reader, const sdb_json *item, bool *out_flag) {
    if (!item) return SCN_OK;
    *out_flag = item->text[0] == 't';
    if (item->kind == SDB_JSON_BOOL) return SCN_OK;
    return sdb_dump_refuse(reader, "\"%s\" must be true or false", item->key);
}

static scn_status add_once(sdb_dump_reader *reader, sdb_idset *set, const char *what,
                           uint64_t number) {
    if (sdb_idset_add(set, number)) return SCN_OK;
    if (set->failed) return sdb_no_memory(&reader->builder->txn->error);
    return sdb_dump_refuse(reader, "the %s %" PRIu64 " is used twice", what, number);
}

static scn_status read_tag_key(sdb_dump_reader *reader, const sdb_json *item,
                               scn_tag_key *out_key) {
    if (!sdb_json_unsigned(item, out_key) || !*out_key || *out_key > reader->merge.last_tag_key)
        return sdb_dump_refuse(reader,
                               "a tag's key must be from 1 to the first line's \"last_tag_key\"");
    if (reader->merge.is_exact)
        SDB_TRY(add_once(reader, &reader->seen_tag_keys, "tag key", *out_key));
    return sdb_merge_tag_key(&reader->merge, out_key);
}

static scn_status read_tag(sdb_dump_reader *reader, const sdb_json *item) {
    enum { NAME, KEY, MEMBERS };
    static const char *const keys[] = {"tag", "key", NULL};
    const sdb_json *members[MEMBERS] = {item};
    const char *name = NULL;
    scn_tag_key key = 0;
    if (item->kind == SDB_JSON_OBJECT) {
        SDB_TRY(sdb_dump_read_members(reader, item, keys, members));
        SDB_TRY(read_tag_key(reader, members[KEY], &key));
    }
    SDB_TRY(sdb_dump_read_name(reader, members[NAME], "a tag name", &name));
    sdb_builder_tag(reader->builder, name, key);
    return SCN_OK;
}

/* Fields usually come in their order, so the search starts at `likely`. */
static const sdb_field *find_field(const sdb_type *shape, const sdb_json *member, size_t likely) {
    for (size_t step = 0; step < shape->field_count; step++) {
        const sdb_field *field = &shape->fields[(likely + step) % shape->field_count];
        if (sdb_json_has_key(member, field->name)) return field;
    }
    return NULL;
}

static scn_status read_component(sdb_dump_reader *reader, const sdb_json *object) {
    scn_error *error = &reader->builder->txn->error;
    sdb_rows *rows = sdb_dump_find_type(reader, object->key, object->key_size);
    if (!rows)
        return sdb_dump_refuse(reader, "no earlier line defines the component \"%.255s\"",
                               object->key);
    if (object->kind != SDB_JSON_OBJECT)
        return sdb_dump_refuse(reader, "%s must be an object of fields", object->key);
    void *value = sdb_builder_component(reader->builder, rows, rows->desc->defaults);
    if (!value) return sdb_no_memory(error);
    size_t position = 0;
    SDB_EACH_MEMBER(member, object) {
        const sdb_field *field = find_field(sdb_layout_shape(rows->layout), member, position++);
        if (!field)
            return sdb_dump_refuse(reader, "%s has no field \"%.255s\"", object->key, member->key);
        scn_status status = sdb_dump_read_field(reader, rows, field, member, value);
        if (status != SCN_OK)
            return sdb_fail(error, status, "%s.%s: %s", object->key, field->name, error->message);
    }
    return SCN_OK;
}

static scn_status read_each(sdb_dump_reader *reader, const sdb_json *container, sdb_json_kind kind,
                            scn_status (*read)(sdb_dump_reader *, const sdb_json *)) {
    if (!container) return SCN_OK;
    if (container->kind != kind)
        return sdb_dump_refuse(reader, "\"%s\" must be an %s", container->key,
                               kind == SDB_JSON_ARRAY ? "array" : "object");
    SDB_EACH_MEMBER(member, container) { SDB_TRY(read(reader, member)); }
    return SCN_OK;
}

static scn_status read_entity(sdb_dump_reader *reader, const sdb_json *line) {
    enum { ID, PARENT, NAME, KEY, ENABLED, STATIC, TAGS, COMPONENTS, MEMBERS };
    static const char *const keys[] = {"id",     "parent", "name",       "key", "enabled",
                                       "static", "tags",   "components", NULL};
    const sdb_json *members[MEMBERS];
    uint64_t dumped = 0;
    scn_id id = SCN_NO_ID, parent = SCN_NO_ID;
    bool enabled = true, is_static = false;
    SDB_TRY(sdb_dump_read_members(reader, line, keys, members));
    SDB_TRY(sdb_dump_read_id(reader, members[ID], &dumped, &id));
    SDB_TRY(read_parent(reader, members[PARENT], &parent));
    SDB_TRY(add_once(reader, &reader->seen, "id", dumped));
    if (members[NAME]) SDB_TRY(check_text(reader, members[NAME], "a name"));
    SDB_TRY(sdb_builder_add(reader->builder, id, parent, members[NAME] ? members[NAME]->text : ""));
    if (members[KEY]) SDB_TRY(read_key(reader, members[KEY]));
    SDB_TRY(read_flag(reader, members[ENABLED], &enabled));
    SDB_TRY(read_flag(reader, members[STATIC], &is_static));
    sdb_builder_flags(reader->builder, enabled, is_static);
    SDB_TRY(read_each(reader, members[TAGS], SDB_JSON_ARRAY, read_tag));
    return read_each(reader, members[COMPONENTS], SDB_JSON_OBJECT, read_component);
}

/* ---- Groups and lines ---- */

static scn_status read_group_member(sdb_dump_reader *reader, const sdb_json *item) {
    scn_id member = SCN_NO_ID;
    SDB_TRY(read_earlier_id(reader, item, "a member of the group", &member));
    sdb_ids_push(&reader->members, member);
    return reader->members.failed ? sdb_no_memory(&reader->builder->txn->error) : SCN_OK;
}

static scn_status read_group(sdb_dump_reader *reader, const sdb_json *line) {
    static const char *const keys[] = {"group", NULL};
    const sdb_json *array = NULL;
    sdb_ids *members = &reader->members;
    members->count = 0;
    SDB_TRY(sdb_dump_read_members(reader, line, keys, &array));
    SDB_TRY(read_each(reader, array, SDB_JSON_ARRAY, read_group_member));
    if (!members->count) return sdb_dump_refuse(reader, "a group must start with its owner");
    return sdb_merge_group(&reader->merge, members);
}

static scn_status read_index(sdb_dump_reader *reader, const sdb_json *line) {
    static const char *const keys[] = {"index", NULL};
    const sdb_json *array = NULL;
    scn_value address = {0};
    SDB_TRY(sdb_dump_read_members(reader, line, keys, &array));
    if (array) SDB_TRY(sdb_dump_read_value(reader, array, &address));
    if (address.kind != SCN_KIND_LIST) return sdb_dump_refuse(reader, "\"index\" must be an array");
    SDB_TRY(sdb_builder_flush(reader->builder));
    return sdb_dump_blame(
        reader, sdb_index_create(reader->builder->txn, (sdb_address){address.data, address.size}));
}

static scn_status read_line(void *context, const sdb_json *line) {
    sdb_dump_reader *reader = context;
    if (reader->has_ended) return sdb_dump_refuse(reader, "there is more after the dump's end");
    if (!reader->has_begun) return read_header(reader, line);
    bool is_entity = sdb_json_get(line, "id") != NULL;
    if (!is_entity && sdb_json_get(line, "struct")) return sdb_dump_read_struct(reader, line);
    if (!is_entity && sdb_json_get(line, "enum")) return sdb_dump_read_enum(reader, line);
    SDB_TRY(sdb_dump_declare_types(reader));
    if (is_entity) return read_entity(reader, line);
    if (sdb_json_get(line, "group")) return read_group(reader, line);
    if (sdb_json_get(line, "component")) return sdb_dump_read_schema(reader, line);
    if (sdb_json_get(line, "meta")) return read_meta(reader, line);
    if (sdb_json_get(line, "index")) return read_index(reader, line);
    reader->has_ended = sdb_json_get(line, "end") != NULL;
    if (reader->has_ended) return sdb_builder_flush(reader->builder);
    return sdb_dump_refuse(reader, "expected an object with \"id\", \"group\", \"component\", "
                                   "\"meta\" or \"end\"");
}

scn_status sdb_dump_import(sdb_builder *builder) {
    sdb_dump_reader reader = {builder, {builder, "dump", {sdb_dump_read_default, &reader}}};
    scn_status status = sdb_json_read(builder->input, (sdb_json_visitor){NULL, read_line, &reader});
    if (status == SCN_OK && !reader.has_ended) {
        status =
            sdb_dump_refuse(&reader, "the dump is truncated: it lacks the line {\"end\":true}");
        status = sdb_input_locate(builder->input, UINT64_MAX, status);
    }
    sdb_merge_end(&reader.merge);
    sdb_map_free(&reader.types);
    sdb_idset_free(&reader.seen);
    sdb_idset_free(&reader.seen_tag_keys);
    sdb_ids_free(&reader.members);
    sdb_array_free(&reader.structs);
    sdb_array_free(&reader.enums);
    return status;
}
