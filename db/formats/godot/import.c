/* Makes an entity of each node of the expanded tree. */
#include "db/formats/godot/space.h"

#include "storage/support/text.h"

#include <inttypes.h>

enum { MAX_KEY_SIZE = 1024 };

typedef struct godot_node {
    scn_slice type, script, instance;
    bool placeholder;
    scn_slice properties;
} godot_node;

static const scn_field godot_node_fields[] = {
    SCN_FIELD(godot_node, type, SCN_STRING),
    SCN_FIELD(godot_node, script, SCN_STRING),
    SCN_FIELD(godot_node, instance, SCN_STRING),
    SCN_FIELD(godot_node, placeholder, SCN_BOOL),
    {"properties", SCN_STRING, SCN_LIST, offsetof(godot_node, properties), NULL},
};

/* What the children of a node need to know of it. */
typedef struct level {
    sdb_godot_family family;
    sdb_matrix world; /* of its entity */
    /* A control has no Transform, so the 2D nodes below it take on what it does to them. */
    sdb_matrix control_matrix; /* of it and the controls directly above it */
    bool is_detached;          /* that matrix is in world space */
    size_t key_start, key_end; /* in `importer.keys` */
} level;

typedef struct importer {
    sdb_godot godot;
    sdb_rows *rows;
    SDB_ARRAY(level) levels; /* by depth */
    sdb_buffer keys;
    /* Of the current node. */
    sdb_ids sections;   /* newest first */
    sdb_ids properties; /* one for each name */
    sdb_ids places;     /* by name: where in `properties` it may be */
    const sdb_godot_property *known[SDB_GODOT_KNOWN_NAMES];
    sdb_godot_assignments assignments;
} importer;

static const sdb_godot_property *property_at(const importer *self, uint64_t index) {
    return &self->godot.properties.items[index];
}

static const char *name_of(void *context, size_t node) {
    const sdb_godot *godot = &((importer *)context)->godot;
    return sdb_godot_name_text(godot, godot->nodes.items[node].name).data;
}

static void merge_section(importer *self, const sdb_godot_section *section, godot_node *out) {
    if (section->type) out->type = sdb_slice_of(section->type);
    if (section->instance) out->instance = sdb_slice_of(section->instance);
    for (size_t at = 0; at < section->group_count; at++) {
        uint64_t group = self->godot.groups.items[section->first_group + at];
        sdb_builder_tag(self->godot.builder, sdb_godot_name_text(&self->godot, group).data, 0);
    }
    for (size_t at = 0; at < section->property_count; at++) {
        const sdb_godot_property *property = property_at(self, section->first_property + at);
        uint64_t *place = &self->places.items[property->name];
        if (property->name < SDB_GODOT_KNOWN_NAMES) self->known[property->name] = property;
        if (property->number_count) sdb_array_push(&self->assignments, property);
        if (*place < self->properties.count &&
            property_at(self, self->properties.items[*place])->name == property->name) {
            self->properties.items[*place] = section->first_property + at;
        } else {
            *place = self->properties.count;
            sdb_ids_push(&self->properties, section->first_property + at);
        }
    }
}

static void merge_layers(importer *self, const sdb_godot_node *node, godot_node *out) {
    self->sections.count = self->properties.count = self->assignments.count = 0;
    memset(self->known, 0, sizeof self->known);
    for (uint32_t at = node->newest_layer; at != SDB_GODOT_NONE;) {
        const sdb_godot_layer *layer = &self->godot.layers.items[at];
        sdb_ids_push(&self->sections, layer->section);
        at = layer->older;
    }
    for (size_t at = self->sections.count; at--;)
        merge_section(self, &self->godot.sections.items[self->sections.items[at]], out);
}

/* "" if the node lacks the property, or if it is null. */
static const char *known_value(const importer *self, sdb_godot_name name) {
    if (!self->known[name]) return "";
    const char *value = strchr(self->known[name]->entry.data, '=') + 1;
    return strcmp(value, "null") ? value : "";
}

/* Leaves out those that other fields and the transform hold. */
static scn_slice list_properties(importer *self, sdb_godot_family family) {
    scn_slice *entries =
        sdb_builder_alloc(self->godot.builder, self->properties.count, sizeof *entries);
    size_t count = 0;
    for (size_t at = 0; entries && at < self->properties.count; at++) {
        const sdb_godot_property *property = property_at(self, self->properties.items[at]);
        bool is_held = property->name == SDB_GODOT_SCRIPT || sdb_godot_is_in_pose(family, property);
        if (!is_held && property->entry.count) entries[count++] = property->entry;
    }
    return (scn_slice){entries, count};
}

static sdb_godot_family family_of(const importer *self, const sdb_godot_node *node,
                                  const char *type, const level *above) {
    sdb_godot_family family = sdb_godot_class_family(type);
    if (family == SDB_GODOT_2D || family == SDB_GODOT_3D) return family;
    sdb_godot_family suggested = sdb_godot_property_family(self->known);
    if (suggested != SDB_GODOT_PLAIN) return suggested;
    if (family != SDB_GODOT_PLAIN || node->origin == SDB_GODOT_DECLARED) return family;
    return node->origin == SDB_GODOT_MODEL ? SDB_GODOT_3D : above->family;
}

static bool inherits_transform(const importer *self, const level *above, const level *own) {
    return sdb_godot_inherits(own->family, above->family) &&
           strcmp(known_value(self, SDB_GODOT_TOP_LEVEL), "true") != 0;
}

static void place_control(const importer *self, const level *above, level *own) {
    own->control_matrix = sdb_godot_control_matrix(&self->assignments);
    own->is_detached = !inherits_transform(self, above, own);
    if (own->is_detached || above->family != SDB_GODOT_CONTROL) return;
    own->control_matrix = sdb_matrix_multiply(&above->control_matrix, &own->control_matrix);
    own->is_detached = above->is_detached;
}

/* Entities always inherit their parent's transform, so where Godot does not, it is cancelled. */
static void add_pose(importer *self, const char *name, const level *above, level *own) {
    for (uint32_t at = 0; at < SDB_GODOT_KNOWN_NAMES; at++) {
        if (self->known[at] && sdb_godot_part_size(own->family, at) &&
            !sdb_godot_is_in_pose(own->family, self->known[at]))
            sdb_builder_warn(self->godot.builder,
                             "the %s of the node \"%s\" is of the wrong type, so it is not applied",
                             (const char *)sdb_godot_name_text(&self->godot, at).data, name);
    }
    sdb_pose pose = sdb_godot_pose(own->family, &self->assignments);
    bool inherits = inherits_transform(self, above, own);
    if (inherits && above->family == SDB_GODOT_CONTROL) {
        sdb_godot_move_pose(&pose, &above->control_matrix);
        inherits = !above->is_detached;
    }
    if (!inherits && !sdb_godot_cancel_parent(&pose, &above->world))
        sdb_builder_warn(self->godot.builder,
                         "the node \"%s\" cannot keep its place under a parent whose scale is zero",
                         name);
    sdb_builder_pose(self->godot.builder, &pose);
    sdb_matrix local = sdb_pose_matrix(&pose);
    own->world = sdb_matrix_multiply(&above->world, &local);
}

/* The key is the node's path from the root. A very long one is replaced by its hash. */
static void add_key(importer *self, const char *name, size_t depth, const level *above,
                    level *own) {
    sdb_buffer *keys = &self->keys;
    own->key_start = above->key_start;
    keys->size = above->key_end;
    if (depth != 1) sdb_buffer_append_text(keys, depth ? "/" : "godot:");
    own->key_end = keys->size;
    sdb_buffer_append_text(keys, depth ? name : ".");
    if (keys->size - own->key_start > MAX_KEY_SIZE && !keys->failed) {
        uint64_t hash = sdb_hash((char *)keys->data + own->key_start, keys->size - own->key_start);
        own->key_start = keys->size;
        sdb_buffer_printf(keys, "godot:%016" PRIx64, hash);
    }
    if (depth) own->key_end = keys->size;
    const char *text = sdb_buffer_text(keys);
    if (!keys->failed)
        sdb_builder_key(self->godot.builder, (scn_key){.text = text + own->key_start});
}

static scn_status describe(void *context, size_t index, size_t depth) {
    importer *self = context;
    const sdb_godot_node *node = &self->godot.nodes.items[index];
    const char *name = name_of(self, index);
    level above =
        depth ? self->levels.items[depth - 1] : (level){SDB_GODOT_PLAIN, sdb_matrix_identity()};
    godot_node value = {sdb_slice_of(""), .instance = sdb_slice_of(""),
                        .placeholder = node->origin != SDB_GODOT_DECLARED};
    merge_layers(self, node, &value);
    level own = {family_of(self, node, value.type.data, &above), above.world};
    if (own.family == SDB_GODOT_CONTROL) {
        place_control(self, &above, &own);
    } else if (own.family != SDB_GODOT_PLAIN) {
        add_pose(self, name, &above, &own);
    }
    add_key(self, name, depth, &above, &own);
    value.script = sdb_slice_of(known_value(self, SDB_GODOT_SCRIPT));
    value.properties = list_properties(self, own.family);
    sdb_builder_component(self->godot.builder, self->rows, &value);
    self->levels.count = depth;
    sdb_array_push(&self->levels, own);
    if (self->levels.failed || self->keys.failed || self->sections.failed ||
        self->properties.failed || self->assignments.failed)
        return sdb_no_memory(&self->godot.builder->txn->error);
    return SCN_OK;
}

static scn_status import(importer *self) {
#define NAME(constant, name, count_2d, count_3d) name,
    static const char *const known_names[] = {SDB_GODOT_PROPERTIES(NAME)};
#undef NAME
    sdb_godot *godot = &self->godot;
    for (size_t at = 0; at < SDB_COUNT(known_names); at++)
        sdb_godot_intern(godot, known_names[at], strlen(known_names[at]));
    SDB_TRY(sdb_txn_leave(godot->builder->txn, SCN_OK));
    SDB_TRY(sdb_godot_load(godot));
    SDB_TRY(sdb_godot_expand(godot));

    size_t name_count = godot->names.count;
    if (!sdb_ids_extend(&self->places, name_count))
        return sdb_no_memory(&godot->builder->txn->error);
    memset(self->places.items, 0, name_count * sizeof *self->places.items);
    scn_layout_desc desc = {sizeof desc, "GodotNode", sizeof(godot_node), godot_node_fields,
                            SDB_COUNT(godot_node_fields)};
    SDB_TRY(sdb_builder_rows(godot->builder, &desc, &self->rows));
    sdb_source source = {godot->links.items, godot->links.count, self, name_of, describe};
    return sdb_builder_add_source(godot->builder, &source);
}

static void free_godot(sdb_godot *godot) {
    sdb_array_free(&godot->names);
    sdb_array_free(&godot->scenes);
    sdb_array_free(&godot->sections);
    sdb_array_free(&godot->properties);
    sdb_array_free(&godot->groups);
    sdb_array_free(&godot->nodes);
    sdb_array_free(&godot->layers);
    sdb_array_free(&godot->links);
    sdb_map_free(&godot->name_numbers);
}

scn_status sdb_godot_import(sdb_builder *builder) {
    importer self = {{builder}};
    scn_status status = import(&self);
    free_godot(&self.godot);
    sdb_array_free(&self.levels);
    sdb_buffer_free(&self.keys);
    sdb_ids_free(&self.sections);
    sdb_ids_free(&self.properties);
    sdb_ids_free(&self.places);
    sdb_array_free(&self.assignments);
    return status;
}
