#include "db/formats/godot/merged.h"

static const scn_field godot_node_fields[] = {
    SCN_FIELD(sdb_godot_facts, type, SCN_STRING),
    SCN_FIELD(sdb_godot_facts, script, SCN_STRING),
    SCN_FIELD(sdb_godot_facts, instance, SCN_STRING),
    SCN_FIELD(sdb_godot_facts, placeholder, SCN_BOOL),
    {"properties", SCN_STRING, SCN_LIST, offsetof(sdb_godot_facts, properties), NULL},
};

static const sdb_godot_property *property_at(const sdb_godot_merged *self, uint64_t index) {
    return &self->godot->properties.items[index];
}

static const char *name_of(void *context, size_t node) {
    const sdb_godot *godot = ((sdb_godot_merged *)context)->godot;
    return sdb_godot_name_text(godot, godot->nodes.items[node].name).data;
}

static void merge_section(sdb_godot_merged *self, const sdb_godot_section *section,
                          sdb_godot_facts *out) {
    if (section->type) out->type = sdb_slice_of(section->type);
    if (section->instance) out->instance = sdb_slice_of(section->instance);
    for (size_t at = 0; at < section->property_count; at++) {
        const sdb_godot_property *property = property_at(self, section->first_property + at);
        uint32_t *place = &self->places[property->name];
        if (property->name < SDB_GODOT_KNOWN_NAMES) self->known[property->name] = property;
        if (property->number_count) sdb_array_push(&self->assignments, property);
        if (*place < self->properties.count &&
            property_at(self, self->properties.items[*place])->name == property->name) {
            self->properties.items[*place] = section->first_property + at;
        } else {
            *place = (uint32_t)self->properties.count;
            sdb_ids_push(&self->properties, section->first_property + at);
        }
    }
}

static void merge_layers(sdb_godot_merged *self, const sdb_godot_node *node, sdb_godot_facts *out) {
    self->sections.count = self->properties.count = self->assignments.count = 0;
    memset(self->known, 0, sizeof self->known);
    for (uint32_t at = node->newest_layer; at != SDB_GODOT_NONE;) {
        const sdb_godot_layer *layer = &self->godot->layers.items[at];
        sdb_ids_push(&self->sections, layer->section);
        at = layer->older;
    }
    for (size_t at = self->sections.count; at--;)
        merge_section(self, &self->godot->sections.items[self->sections.items[at]], out);
}

/* "" if the node lacks the property, or if it is null. */
static const char *known_value(const sdb_godot_merged *self, sdb_godot_name name) {
    if (!self->known[name]) return "";
    const char *value = strchr(self->known[name]->entry.data, '=') + 1;
    return strcmp(value, "null") ? value : "";
}

static sdb_godot_family family_of(sdb_godot_merged *self, const sdb_godot_node *node,
                                  const char *type, const sdb_godot_level *above) {
    if (type != self->last_type) self->last_family = sdb_godot_class_family(type);
    self->last_type = type;
    sdb_godot_family family = self->last_family;
    if (family == SDB_GODOT_2D || family == SDB_GODOT_3D) return family;
    sdb_godot_family suggested = sdb_godot_property_family(self->known);
    if (suggested != SDB_GODOT_PLAIN) return suggested;
    if (family != SDB_GODOT_PLAIN || !self->facts.placeholder) return family;
    return node->origin == SDB_GODOT_MODEL ? SDB_GODOT_3D : above->family;
}

static bool inherits_transform(const sdb_godot_merged *self, const sdb_godot_level *above,
                               const sdb_godot_level *own) {
    return sdb_godot_inherits(own->family, above->family) &&
           strcmp(known_value(self, SDB_GODOT_TOP_LEVEL), "true") != 0;
}

static void place_control(const sdb_godot_merged *self, const sdb_godot_level *above,
                          sdb_godot_level *own) {
    own->control_matrix = sdb_godot_control_matrix(&self->assignments);
    own->is_detached = !inherits_transform(self, above, own);
    if (own->is_detached || above->family != SDB_GODOT_CONTROL) return;
    own->control_matrix = sdb_matrix_multiply(&above->control_matrix, &own->control_matrix);
    own->is_detached = above->is_detached;
}

static bool has_pose(sdb_godot_family family) {
    return family == SDB_GODOT_2D || family == SDB_GODOT_3D;
}

/* Of the current node's parent. */
static sdb_matrix world_above(sdb_godot_merged *self) {
    sdb_godot_level *levels = self->levels.items;
    sdb_matrix world =
        self->world_count ? levels[self->world_count - 1].world : sdb_matrix_identity();
    for (; self->world_count + 1 < self->levels.count; self->world_count++) {
        sdb_godot_level *level = &levels[self->world_count];
        if (has_pose(level->family)) {
            sdb_matrix local = sdb_pose_matrix(&level->pose);
            world = sdb_matrix_multiply(&world, &local);
        }
        level->world = world;
    }
    return world;
}

/* Entities always inherit their parent's transform, so where Godot does not, it is cancelled. */
static void find_pose(sdb_godot_merged *self, size_t node, const sdb_godot_level *above,
                      sdb_godot_level *own) {
    for (size_t at = 0; at < self->properties.count; at++) {
        const sdb_godot_property *property = property_at(self, self->properties.items[at]);
        if (sdb_godot_part_size(own->family, property->name) &&
            !sdb_godot_is_in_pose(own->family, property))
            sdb_builder_warn(self->godot->builder,
                             "the %s of the node \"%s\" is of the wrong type, so it is not applied",
                             (const char *)sdb_godot_name_text(self->godot, property->name).data,
                             name_of(self, node));
    }
    own->pose = sdb_godot_pose(own->family, &self->assignments);
    bool inherits = inherits_transform(self, above, own);
    if (inherits && above->family == SDB_GODOT_CONTROL) {
        sdb_godot_move_pose(&own->pose, &above->control_matrix);
        inherits = !above->is_detached;
    }
    if (inherits) return;
    sdb_matrix world = world_above(self);
    if (!sdb_godot_cancel_parent(&own->pose, &world))
        sdb_builder_warn(self->godot->builder,
                         "the node \"%s\" cannot keep its place under a parent whose scale is zero",
                         name_of(self, node));
}

scn_status sdb_godot_merge(sdb_godot_merged *merged, size_t index, size_t depth) {
    static const sdb_godot_level top = {SDB_GODOT_PLAIN};
    const sdb_godot_node *node = &merged->godot->nodes.items[index];
    merged->levels.count = depth;
    if (merged->world_count > depth) merged->world_count = depth;
    sdb_godot_level *own = sdb_array_extend(&merged->levels, 1);
    if (!own) return sdb_no_memory(&merged->godot->builder->txn->error);
    const sdb_godot_level *above = depth ? own - 1 : &top;
    merged->facts = (sdb_godot_facts){sdb_slice_of(""), .instance = sdb_slice_of(""),
                                      .placeholder = node->origin >= SDB_GODOT_MODEL};
    merge_layers(merged, node, &merged->facts);
    merged->facts.script = sdb_slice_of(known_value(merged, SDB_GODOT_SCRIPT));
    merged->family = own->family = family_of(merged, node, merged->facts.type.data, above);
    merged->pose = has_pose(own->family) ? &own->pose : NULL;
    if (own->family == SDB_GODOT_CONTROL) place_control(merged, above, own);
    if (merged->pose) find_pose(merged, index, above, own);
    if (merged->sections.failed || merged->properties.failed || merged->assignments.failed)
        return sdb_no_memory(&merged->godot->builder->txn->error);
    return SCN_OK;
}

scn_status sdb_godot_merged_begin(sdb_godot_merged *merged, const sdb_godot_scene *scene,
                                  sdb_source *out_source) {
    sdb_godot *godot = merged->godot;
    SDB_TRY(sdb_godot_expand(godot, scene));
    merged->places = sdb_calloc(godot->project->pool.names.count, sizeof *merged->places);
    if (!merged->places) return sdb_no_memory(&godot->builder->txn->error);
    *out_source = (sdb_source){godot->links.items, godot->links.count, merged, name_of};
    scn_layout_desc desc = {sizeof desc, "GodotNode", sizeof(sdb_godot_facts), godot_node_fields,
                            SDB_COUNT(godot_node_fields)};
    return sdb_project_rows(godot->project, &desc, &merged->rows);
}

void sdb_godot_merged_free(sdb_godot_merged *merged) {
    sdb_array_free(&merged->levels);
    sdb_ids_free(&merged->sections);
    sdb_ids_free(&merged->properties);
    sdb_free(merged->places);
    sdb_array_free(&merged->assignments);
}
