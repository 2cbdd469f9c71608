/* The plain import: an entity for each node, with its properties as text. */
#include "db/formats/godot/merged.h"

#include "storage/support/text.h"

#include <inttypes.h>

enum { MAX_KEY_SIZE = 1024 };

/* A node's key, in `importer.keys`. */
typedef struct span {
    size_t start, end;
} span;

typedef struct importer {
    sdb_godot_merged node; /* first, because it is the source's context */
    sdb_buffer keys;
    SDB_ARRAY(span) spans; /* by depth */
} importer;

/* Leaves out those that other fields and the transform hold. */
static scn_slice list_properties(const sdb_godot_merged *node) {
    scn_slice *entries =
        sdb_builder_alloc(node->godot->builder, node->properties.count, sizeof *entries);
    size_t count = 0;
    for (size_t at = 0; entries && at < node->properties.count; at++) {
        const sdb_godot_property *property =
            &node->godot->properties.items[node->properties.items[at]];
        bool is_held =
            property->name == SDB_GODOT_SCRIPT || sdb_godot_is_in_pose(node->family, property);
        if (!is_held && property->entry.count) entries[count++] = property->entry;
    }
    return (scn_slice){entries, count};
}

/* The key is the node's path from the root. A very long one is replaced by its hash. */
static void add_key(importer *self, const char *name, size_t depth) {
    sdb_buffer *keys = &self->keys;
    span own = depth ? self->spans.items[depth - 1] : (span){0};
    keys->size = own.end;
    if (depth != 1) sdb_buffer_append_text(keys, depth ? "/" : "godot:");
    own.end = keys->size;
    sdb_buffer_append_text(keys, depth ? name : ".");
    if (keys->size - own.start > MAX_KEY_SIZE && !keys->failed) {
        uint64_t hash = sdb_hash((char *)keys->data + own.start, keys->size - own.start);
        own.start = keys->size;
        sdb_buffer_printf(keys, "godot:%016" PRIx64, hash);
    }
    if (depth) own.end = keys->size;
    const char *text = sdb_buffer_text(keys);
    if (!keys->failed)
        sdb_builder_key(self->node.godot->builder, (scn_key){.text = text + own.start});
    self->spans.count = depth;
    sdb_array_push(&self->spans, own);
}

static scn_status describe(void *context, size_t index, size_t depth) {
    importer *self = context;
    sdb_godot_merged *node = &self->node;
    const sdb_godot *godot = node->godot;
    SDB_TRY(sdb_godot_merge(node, index, depth));
    for (size_t at = 0; at < node->sections.count; at++) {
        const sdb_godot_section *section = sdb_godot_merged_section(node, at);
        for (size_t group = 0; group < section->group_count; group++) {
            uint64_t name = godot->groups.items[section->first_group + group];
            sdb_builder_tag(godot->builder, sdb_godot_name_text(godot, name).data, 0);
        }
    }
    if (node->pose) sdb_builder_pose(godot->builder, node->pose);
    add_key(self, sdb_godot_name_text(godot, godot->nodes.items[index].name).data, depth);
    node->facts.properties = list_properties(node);
    sdb_builder_component(godot->builder, node->rows, &node->facts);
    return self->keys.failed || self->spans.failed ? sdb_no_memory(&godot->builder->txn->error)
                                                   : SCN_OK;
}

scn_status sdb_godot_import(sdb_godot *godot, sdb_asset *asset) {
    importer self = {{godot}};
    sdb_source source = {0};
    scn_status status = sdb_godot_merged_begin(&self.node, asset->parsed, &source);
    source.describe = describe;
    if (status == SCN_OK) status = sdb_builder_add_source(godot->builder, &source);
    sdb_godot_merged_free(&self.node);
    sdb_buffer_free(&self.keys);
    sdb_array_free(&self.spans);
    return status;
}
