/* Graphviz: solid edges to children, dashed ones to group members, dotted ones for references. */
#include "db/formats/dot/dot.h"

#include "db/components/component.h"
#include "db/core/value.h"
#include "db/entities/tag.h"
#include "db/formats/lists.h"
#include "storage/support/text.h"

#include <inttypes.h>

/* Graphviz refuses a string of more than 16 KiB, and nobody reads a box that large. */
enum { MAX_TEXT_SIZE = 120, MAX_TAGS = 16 };

static void put_label_text(sdb_buffer *out, const char *text) {
    char cut[MAX_TEXT_SIZE + 1];
    size_t size = sdb_text_copy_out(text, strlen(text), cut, sizeof cut);
    for (const char *c = cut; *c; c++) {
        if (*c == '"' || *c == '\\') sdb_put(out, "\\");
        sdb_buffer_append_byte(out, (uint8_t)*c < ' ' || *c == 0x7F ? ' ' : (uint8_t)*c);
        if (*c == '&') sdb_put(out, "amp;");
    }
    if (size > MAX_TEXT_SIZE) sdb_put(out, "...");
}

static void write_box(sdb_exporter *exporter, scn_id id) {
    sdb_buffer *out = &exporter->text;
    const char *name = sdb_name(exporter->txn, id);
    sdb_buffer_printf(out, "  e%" PRIu64 " [label=\"", id);
    if (*name) {
        put_label_text(out, name);
    } else {
        sdb_buffer_printf(out, "@%" PRIu64, id);
    }
    sdb_tags_of(exporter->txn, id, &exporter->tags);
    const scn_tag_instance *tags = exporter->tags.items;
    size_t count = exporter->tags.count;
    for (size_t at = 0; at < count && at < MAX_TAGS; at++) {
        sdb_put(out, at ? " #" : "\\n#");
        put_label_text(out, tags[at].tag);
    }
    if (count > MAX_TAGS) sdb_put(out, " ...");
    bool is_disabled = sdb_bitmap_has(&exporter->txn->store, SDB_SET_DISABLED, id);
    sdb_put(out, is_disabled ? "\", color=gray, fontcolor=gray];\n" : "\"];\n");
}

/* Starts an edge, unless it would lead to an entity that is not drawn. */
static bool begin_link(sdb_exporter *exporter, scn_id from, scn_id to) {
    bool is_drawn = exporter->is_part
                        ? sdb_idset_has(&exporter->included, to)
                        : sdb_is_alive(exporter->txn, to) && !sdb_is_shelved(exporter->txn, to);
    if (is_drawn)
        sdb_buffer_printf(&exporter->text, "  e%" PRIu64 " -> e%" PRIu64 " [constraint=false, ",
                          from, to);
    return is_drawn;
}

static void write_references(sdb_exporter *exporter, const sdb_type *type, const sdb_field *field,
                             scn_id id, const scn_value *value) {
    for (size_t at = 0; at < sdb_value_child_count(value); at++)
        write_references(exporter, type, field, id, (const scn_value *)value->data + at);
    if (value->kind != SCN_KIND_ENTITY || !begin_link(exporter, id, (scn_id)value->integer)) return;
    sdb_put(&exporter->text, "style=dotted, color=darkorange, label=\"");
    put_label_text(&exporter->text, type->name);
    sdb_put(&exporter->text, ".");
    put_label_text(&exporter->text, field->name);
    sdb_put(&exporter->text, "\"];\n");
}

static scn_status write_entity(void *context, scn_id id, scn_id parent, uint64_t depth) {
    sdb_exporter *exporter = context;
    sdb_ids *ids = &exporter->ids;
    write_box(exporter, id);
    if (depth) sdb_buffer_printf(&exporter->text, "  e%" PRIu64 " -> e%" PRIu64 ";\n", parent, id);
    sdb_components_of(exporter->txn, id, ids);
    for (size_t at = 0; at < ids->count; at++) {
        const sdb_type *type = sdb_type_get(exporter->txn, ids->items[at]);
        for (size_t nth = 0; type && nth < type->field_count; nth++) {
            const sdb_field *field = &type->fields[nth];
            if (!(field->datatype->holds & SDB_HOLDS_REFERENCE)) continue;
            scn_value value = sdb_field_read(exporter->txn, type, field, id, &exporter->arena);
            write_references(exporter, type, field, id, &value);
        }
    }
    SDB_TRY(sdb_owned_group(exporter->txn, id, ids));
    for (size_t at = 1; at < ids->count; at++) {
        if (begin_link(exporter, id, ids->items[at]))
            sdb_put(&exporter->text, "style=dashed, color=blue, label=\"group\"];\n");
    }
    return SCN_OK;
}

scn_status sdb_dot_export(sdb_exporter *exporter) {
    sdb_put(&exporter->text, "digraph scene {\n  rankdir=LR;\n  node [shape=box];\n");
    SDB_TRY(sdb_export_walk(exporter, false, write_entity, exporter));
    sdb_put(&exporter->text, "}\n");
    return SCN_OK;
}
