#include "db/changesets/reading.h"

#include "db/entities/group.h"
#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"
#include "db/scene/meta.h"

void sdb_scene_reader_free(sdb_scene_reader *reader) {
    sdb_arena_free(&reader->arena);
    sdb_buffer_free(&reader->packed);
}

sdb_bytes sdb_scene_reader_keep(sdb_scene_reader *reader) {
    sdb_buffer *packed = &reader->packed;
    sdb_bytes kept = {packed->size ? sdb_arena_copy(&reader->arena, packed->data, packed->size)
                                   : "",
                      packed->size};
    packed->size = 0;
    return sdb_txn_check_memory(reader->txn, packed->failed || !kept.data) ? kept : (sdb_bytes){0};
}

sdb_bytes sdb_presence(bool is_present) {
    static const uint8_t packed_true[] = {SCN_KIND_BOOL, 1};
    return (sdb_bytes){packed_true, is_present ? sizeof packed_true : 0};
}

sdb_position sdb_position_of(scn_txn *txn, scn_id id) {
    scn_id parent = sdb_link_get(txn, id).parent, around[3] = {SCN_NO_ID};
    uint64_t index = sdb_child_index(txn, id);
    size_t skipped = index == 0;
    sdb_children_read(txn, parent, index + skipped - 1, around + skipped, 3 - skipped);
    return (sdb_position){parent, around[0], around[2], index};
}

static void pack_stored(sdb_scene_reader *reader, const sdb_field *field, sdb_bytes stored) {
    if (sdb_is_numbers(field->datatype) && stored.size == field->datatype->size) {
        uint8_t packed[SDB_LONGEST_NUMBERS];
        sdb_buffer_append(&reader->packed, packed,
                          sdb_numbers_pack(field->datatype, stored.data, packed));
        return;
    }
    sdb_codec codec = {"a component", &reader->txn->error, &reader->arena};
    scn_value value;
    if (sdb_codec_status(reader->txn, sdb_value_from_stored(&codec, field, stored, &value)) ==
        SCN_OK)
        sdb_value_pack(&value, &reader->packed);
}

sdb_bytes sdb_read_stored(sdb_scene_reader *reader, const sdb_field *field, sdb_bytes stored) {
    pack_stored(reader, field, stored);
    return sdb_scene_reader_keep(reader);
}

/* ---- Definitions are values too, so that two changes to one type combine like any others. ---- */

static void pack_text(sdb_scene_reader *reader, const char *text) {
    if (sdb_txn_check_memory(reader->txn, !text) && text)
        sdb_head_pack(sdb_text_value(text), &reader->packed);
}

static void pack_start(sdb_scene_reader *reader, scn_kind kind, size_t size) {
    sdb_head_pack((scn_value){kind, .size = size}, &reader->packed);
}

static void pack_former_names(sdb_scene_reader *reader, const char *const *names) {
    size_t count = 0;
    while (names[count]) count++;
    pack_text(reader, "was");
    pack_start(reader, SCN_KIND_LIST, count);
    while (*names) pack_text(reader, *names++);
}

static sdb_bytes read_definition(sdb_scene_reader *reader, const sdb_datatype *type) {
    pack_start(reader, SCN_KIND_STRUCT, 2);
    pack_text(reader, type->kind == SCN_ENUM ? "members" : "fields");
    pack_start(reader, SCN_KIND_STRUCT, type->field_count);
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        pack_text(reader, field->name);
        pack_start(reader, SCN_KIND_STRUCT, field->datatype ? 3 : 2);
        if (field->datatype) {
            pack_text(reader, "type");
            pack_text(reader, sdb_datatype_spelled(field->datatype, &reader->arena));
            pack_text(reader, "default");
            pack_stored(reader, field, field->initial);
        } else {
            pack_text(reader, "number");
            sdb_head_pack((scn_value){SCN_KIND_INT, field->number}, &reader->packed);
        }
        pack_former_names(reader, field->former_names);
    }
    pack_former_names(reader, type->former_names);
    return sdb_scene_reader_keep(reader);
}

static sdb_bytes read_component_type(sdb_scene_reader *reader, const sdb_type *type) {
    sdb_datatype fields = sdb_fields_as_struct(type);
    return read_definition(reader, &fields);
}

static sdb_bytes read_type_named(sdb_scene_reader *reader, sdb_aspect aspect, const char *name) {
    if (aspect == SDB_ASPECT_COMPONENT_TYPE) {
        const sdb_type *type = sdb_type_find(reader->txn, name);
        return type && !strcmp(type->name, name) ? read_component_type(reader, type)
                                                 : (sdb_bytes){0};
    }
    const sdb_type_set *types = sdb_named_types(reader->txn);
    const sdb_datatype *type = types ? sdb_type_set_find(types, name) : NULL;
    return type && !strcmp(type->name, name) ? read_definition(reader, type) : (sdb_bytes){0};
}

/* ---- One cell ---- */

static void pack_group(scn_txn *txn, scn_id owner, sdb_buffer *out) {
    sdb_ids members = {0};
    sdb_group_members(txn, owner, &members);
    if (members.count) sdb_head_pack((scn_value){SCN_KIND_LIST, .size = members.count}, out);
    for (size_t at = 0; at < members.count; at++)
        sdb_head_pack(sdb_entity_value(members.items[at]), out);
    sdb_ids_free(&members);
}

sdb_bytes sdb_read_cell(sdb_scene_reader *reader, const sdb_cell *address) {
    scn_txn *txn = reader->txn;
    scn_id id = address->id;
    sdb_buffer *out = &reader->packed;
    scn_value value;
    scn_key key;
    switch (address->aspect) {
    case SDB_ASPECT_USER_VERSION:
        sdb_head_pack(sdb_unsigned(sdb_counter_get(txn, SDB_COUNTER_USER_VERSION)), out);
        break;
    case SDB_ASPECT_META:
        if (scn_meta_get(txn, address->subject, &value) == SCN_OK) sdb_value_pack(&value, out);
        break;
    case SDB_ASPECT_PLACE: sdb_position_pack(sdb_position_of(txn, id), out); break;
    case SDB_ASPECT_NAME:
        value = sdb_text_value(sdb_name(txn, id));
        if (value.size) sdb_head_pack(value, out);
        break;
    case SDB_ASPECT_KEY:
        if (sdb_key_get(txn, id, &key))
            sdb_head_pack(
                key.text ? sdb_text_value(key.text) : (scn_value){SCN_KIND_INT, key.number}, out);
        break;
    case SDB_ASPECT_DISABLED:
        return sdb_presence(sdb_bitmap_has(&txn->store, SDB_SET_DISABLED, id));
    case SDB_ASPECT_STATIC: return sdb_presence(sdb_bitmap_has(&txn->store, SDB_SET_STATIC, id));
    case SDB_ASPECT_TAG:
        return sdb_presence(sdb_has_tag_instance(txn, id, address->subject, address->number));
    case SDB_ASPECT_GROUP: pack_group(txn, id, out); break;
    default: return read_type_named(reader, address->aspect, address->subject);
    }
    return sdb_scene_reader_keep(reader);
}

/* ---- Many cells ---- */

static void add(sdb_cells *out, sdb_cell cell, sdb_bytes value) {
    if (!cell.subject) cell.subject = "";
    if (!cell.field) cell.field = "";
    cell.values[SDB_BEFORE] = value;
    if (value.size) sdb_array_push(out, cell);
}

void sdb_read_component(sdb_scene_reader *reader, scn_id id, const sdb_type *type, sdb_cells *out) {
    if (!type || !sdb_has_component(reader->txn, type, id)) return;
    sdb_cell cell = {id, SDB_ASPECT_COMPONENT, .subject = type->name};
    add(out, cell, sdb_presence(true));
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        cell.field = field->name;
        add(out, cell,
            sdb_read_stored(reader, field, sdb_field_stored(reader->txn, type, field, id)));
    }
}

static void read_components(sdb_scene_reader *reader, scn_id id, sdb_cells *out) {
    sdb_ids numbers = {0};
    sdb_components_of(reader->txn, id, &numbers);
    for (size_t at = 0; at < numbers.count; at++)
        sdb_read_component(reader, id, sdb_type_get(reader->txn, numbers.items[at]), out);
    sdb_ids_free(&numbers);
}

static void read_tags(scn_txn *txn, scn_id id, sdb_cells *out) {
    sdb_tag_instances tags = {0};
    sdb_tags_of(txn, id, &tags);
    for (size_t at = 0; at < tags.count; at++)
        add(out,
            (sdb_cell){id, SDB_ASPECT_TAG, .subject = tags.items[at].tag,
                       .number = tags.items[at].key},
            sdb_presence(true));
    sdb_array_free(&tags);
}

static void read_metadata(sdb_scene_reader *reader, sdb_cells *out) {
    const scn_named_value *values;
    size_t count;
    if (!sdb_txn_check_memory(
            reader->txn, sdb_meta_values(reader->txn, &reader->arena, &values, &count) != SCN_OK))
        return;
    for (size_t at = 0; at < count; at++) {
        sdb_value_pack(&values[at].value, &reader->packed);
        add(out, (sdb_cell){0, SDB_ASPECT_META, .subject = values[at].name},
            sdb_scene_reader_keep(reader));
    }
}

static void read_named_types(sdb_scene_reader *reader, sdb_cells *out) {
    const sdb_type_set *types = sdb_named_types(reader->txn);
    for (size_t at = 0; types && at < types->count; at++)
        add(out,
            (sdb_cell){0, SDB_ASPECT_NAMED_TYPE, .subject = types->named[at]->name, .number = at},
            read_definition(reader, types->named[at]));
}

static void read_component_types(sdb_scene_reader *reader, sdb_cells *out) {
    for (uint64_t number = SDB_BUILT_IN_TYPES + 1; number <= sdb_type_count(reader->txn);
         number++) {
        const sdb_type *type = sdb_type_get(reader->txn, number);
        if (!type) break;
        if (!type->dropped)
            add(out,
                (sdb_cell){0, SDB_ASPECT_COMPONENT_TYPE, .subject = type->name, .number = number},
                read_component_type(reader, type));
    }
}

void sdb_read_aspect(sdb_scene_reader *reader, scn_id id, sdb_aspect aspect, sdb_cells *out) {
    sdb_cell only = {id, aspect, .subject = "", .field = "", .number = aspect == SDB_ASPECT_PLACE};
    if ((aspect < SDB_ASPECT_PLACE) != !id) return;
    switch (aspect) {
    case SDB_ASPECT_NAMED_TYPE: read_named_types(reader, out); break;
    case SDB_ASPECT_COMPONENT_TYPE: read_component_types(reader, out); break;
    case SDB_ASPECT_META: read_metadata(reader, out); break;
    case SDB_ASPECT_TAG: read_tags(reader->txn, id, out); break;
    case SDB_ASPECT_COMPONENT: read_components(reader, id, out); break;
    default: add(out, only, sdb_read_cell(reader, &only));
    }
    sdb_txn_check_memory(reader->txn, out->failed);
}
