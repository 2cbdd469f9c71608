#include "db/formats/export.h"

#include "db/components/component.h"
#include "db/entities/tag.h"
#include "db/formats/dump/dump.h"
#include "db/formats/lists.h"
#include "db/indexes/indexes.h"

#include <inttypes.h>

static sdb_field_writer field_writer(sdb_exporter *exporter) {
    return (sdb_field_writer){exporter->txn, &exporter->text, &exporter->arena, NULL};
}

static bool holds_map(const scn_value *value) {
    for (size_t at = 0; value->kind == SCN_KIND_LIST && at < value->size; at++) {
        if (holds_map((const scn_value *)value->data + at)) return true;
    }
    return value->kind == SCN_KIND_MAP;
}

static scn_status find_version(sdb_exporter *exporter, int *out_version) {
    scn_txn *txn = exporter->txn;
    const sdb_type_set *named = sdb_named_types(txn);
    const scn_named_value *values = NULL;
    size_t count = 0;
    bool is_nested = (named && named->count) || (!exporter->is_part && sdb_has_indexes(txn));
    for (uint64_t number = 1; number <= sdb_type_count(txn); number++) {
        const sdb_type *type = sdb_type_get(txn, number);
        if (!type) break;
        is_nested = is_nested || (!type->dropped && sdb_type_is_nested(type));
    }
    if (!exporter->is_part) SDB_TRY(sdb_meta_values(txn, &exporter->arena, &values, &count));
    for (size_t at = 0; at < count; at++) is_nested = is_nested || holds_map(&values[at].value);
    *out_version = is_nested ? SDB_NESTED_DUMP_VERSION : SDB_FIRST_DUMP_VERSION;
    return SCN_OK;
}

static void write_header(sdb_exporter *exporter, int version) {
    uint64_t user_version = sdb_counter_get(exporter->txn, SDB_COUNTER_USER_VERSION);
    const char *quote = user_version > SDB_SAFE_INTEGER ? "\"" : "";
    sdb_buffer_printf(&exporter->text,
                      "{\"scenedb\":\"dump\",\"version\":%d,\"user_version\":%s%" PRIu64
                      "%s,\"last_id\":%" PRIu64 ",\"last_tag_key\":%" PRIu64 "}\n",
                      version, quote, user_version, quote,
                      sdb_counter_get(exporter->txn, SDB_COUNTER_LAST_ID),
                      sdb_counter_get(exporter->txn, SDB_COUNTER_LAST_TAG_KEY));
}

static void write_former_names(sdb_buffer *out, const char *const *names) {
    if (!*names) return;
    sdb_put(out, ",\"former_names\":[");
    for (; *names; names++) {
        sdb_put_separator(out);
        sdb_put_string(out, *names);
    }
    sdb_put(out, "]");
}

/* `kind` is "component", "struct" or "enum". */
static scn_status write_type(sdb_exporter *exporter, const char *kind, const sdb_datatype *type) {
    sdb_buffer *out = &exporter->text;
    sdb_field_writer writer = field_writer(exporter);
    sdb_buffer_printf(out, "{\"%s\":", kind);
    sdb_put_string(out, type->name);
    write_former_names(out, type->former_names);
    sdb_put(out, type->kind == SCN_ENUM ? ",\"members\":[" : ",\"fields\":[");
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        sdb_put_separator(out);
        sdb_put(out, "{\"name\":");
        sdb_put_string(out, field->name);
        write_former_names(out, field->former_names);
        if (type->kind == SCN_ENUM) {
            sdb_buffer_printf(out, ",\"value\":%" PRId32 "}", field->number);
            continue;
        }
        const char *spelled = sdb_datatype_spelled(field->datatype, &exporter->arena);
        if (!spelled) return sdb_no_memory(&exporter->txn->error);
        sdb_put(out, ",\"type\":");
        sdb_put_string(out, spelled);
        sdb_put(out, ",\"default\":");
        sdb_put_field(&writer, field, field->initial);
        sdb_put(out, "}");
    }
    sdb_put(out, "]}\n");
    return sdb_export_drain(exporter);
}

static scn_status write_named_types(sdb_exporter *exporter, scn_type kind) {
    const sdb_type_set *types = sdb_named_types(exporter->txn);
    for (size_t at = 0; types && at < types->count; at++) {
        if (types->named[at]->kind == kind)
            SDB_TRY(write_type(exporter, scn_type_name(kind), types->named[at]));
    }
    return SCN_OK;
}

static scn_status write_schema(sdb_exporter *exporter) {
    SDB_TRY(write_named_types(exporter, SCN_ENUM));
    SDB_TRY(write_named_types(exporter, SCN_STRUCT));
    for (uint64_t number = SDB_BUILT_IN_TYPES + 1; number <= sdb_type_count(exporter->txn);
         number++) {
        const sdb_type *type = sdb_type_get(exporter->txn, number);
        if (!type) break;
        sdb_datatype fields = sdb_fields_as_struct(type);
        if (!type->dropped) SDB_TRY(write_type(exporter, "component", &fields));
    }
    return SCN_OK;
}

static scn_status write_metadata(sdb_exporter *exporter) {
    const scn_named_value *values = NULL;
    size_t count = 0;
    SDB_TRY(sdb_meta_values(exporter->txn, &exporter->arena, &values, &count));
    for (size_t at = 0; at < count; at++) {
        sdb_put(&exporter->text, "{\"meta\":");
        sdb_put_string(&exporter->text, values[at].name);
        sdb_put(&exporter->text, ",\"value\":");
        sdb_put_value(&exporter->text, &values[at].value);
        sdb_put(&exporter->text, "}\n");
    }
    return SCN_OK;
}

static void write_key(sdb_exporter *exporter, scn_id id) {
    scn_key key;
    if (!sdb_key_get(exporter->txn, id, &key)) return;
    sdb_put(&exporter->text, ",\"key\":");
    key.text ? sdb_put_string(&exporter->text, key.text)
             : sdb_put_value(&exporter->text, &(scn_value){SCN_KIND_INT, key.number});
}

static void write_tags(sdb_exporter *exporter, scn_id id) {
    sdb_buffer *out = &exporter->text;
    sdb_tags_of(exporter->txn, id, &exporter->tags);
    const scn_tag_instance *tags = exporter->tags.items;
    size_t count = exporter->tags.count;
    for (size_t at = 0; at < count; at++) {
        sdb_put(out, at ? "," : ",\"tags\":[");
        if (tags[at].key) sdb_put(out, "{\"tag\":");
        sdb_put_string(out, tags[at].tag);
        if (tags[at].key) sdb_buffer_printf(out, ",\"key\":%" PRIu64 "}", tags[at].key);
    }
    if (count) sdb_put(out, "]");
}

static void write_components(sdb_exporter *exporter, scn_id id) {
    sdb_field_writer writer = field_writer(exporter);
    sdb_components_of(exporter->txn, id, &exporter->ids);
    if (!exporter->ids.count) return;
    sdb_put(writer.out, ",\"components\":{");
    for (size_t at = 0; at < exporter->ids.count; at++) {
        const sdb_type *type = sdb_type_get(exporter->txn, exporter->ids.items[at]);
        if (type) sdb_put_component(&writer, type, id);
    }
    sdb_put(writer.out, "}");
}

static scn_status write_entity(void *context, scn_id id, scn_id parent, uint64_t depth) {
    sdb_exporter *exporter = context;
    sdb_buffer *out = &exporter->text;
    const char *name = sdb_name(exporter->txn, id);
    sdb_put(out, "{\"id\":");
    sdb_put_unsigned(out, id);
    sdb_put(out, ",\"parent\":");
    depth ? sdb_put_unsigned(out, parent) : sdb_put_string(out, parent == SCN_SCENE ? "/" : "~/");
    if (*name) {
        sdb_put(out, ",\"name\":");
        sdb_put_string(out, name);
    }
    write_key(exporter, id);
    sdb_export_flags(exporter, id);
    write_tags(exporter, id);
    write_components(exporter, id);
    sdb_put(out, "}\n");
    return SCN_OK;
}

static bool is_included(const sdb_exporter *exporter, scn_id id) {
    return !exporter->is_part || sdb_idset_has(&exporter->included, id);
}

static scn_status write_group(sdb_exporter *exporter, scn_id owner) {
    SDB_TRY(sdb_owned_group(exporter->txn, owner, &exporter->ids));
    sdb_put(&exporter->text, "{\"group\":[");
    for (size_t at = 0; at < exporter->ids.count; at++) {
        if (!is_included(exporter, exporter->ids.items[at])) continue;
        sdb_put_separator(&exporter->text);
        sdb_put_unsigned(&exporter->text, exporter->ids.items[at]);
    }
    sdb_put(&exporter->text, "]}\n");
    return sdb_export_drain(exporter);
}

static scn_status write_groups(sdb_exporter *exporter) {
    sdb_chunk owners;
    SDB_EACH_CHUNK(&exporter->txn->store, SDB_SET_GROUP_OWNERS, &owners) {
        SDB_EACH_ID(owner, &owners) {
            if (is_included(exporter, owner)) SDB_TRY(write_group(exporter, owner));
        }
    }
    return SCN_OK;
}

/* They come last, since one is quicker to build than to keep up. */
static void write_indexes(sdb_exporter *exporter) {
    for (const sdb_field_index *index = NULL; (index = sdb_index_after(exporter->txn, index));) {
        sdb_address address = index->path.address;
        sdb_put(&exporter->text, "{\"index\":");
        sdb_put_value(&exporter->text,
                      &(scn_value){SCN_KIND_LIST, .data = address.steps, .size = address.count});
        sdb_put(&exporter->text, "}\n");
    }
}

scn_status sdb_dump_export(sdb_exporter *exporter) {
    int version;
    SDB_TRY(find_version(exporter, &version));
    write_header(exporter, version);
    SDB_TRY(write_schema(exporter));
    if (!exporter->is_part) SDB_TRY(write_metadata(exporter));
    SDB_TRY(sdb_export_walk(exporter, true, write_entity, exporter));
    SDB_TRY(write_groups(exporter));
    if (!exporter->is_part) write_indexes(exporter);
    sdb_put(&exporter->text, "{\"end\":true}\n");
    return SCN_OK;
}
