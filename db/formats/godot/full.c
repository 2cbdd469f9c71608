/* The full import: an object for each node and each resource, with a component for each class. */
#include "db/formats/godot/merged.h"

#include "db/formats/godot/engine.h"
#include "db/formats/godot/values.h"
#include "db/formats/project/objects.h"
#include "storage/support/text.h"

#include <inttypes.h>

/* A value, and the class that has it; NULL for the script. */
typedef struct field {
    const sdb_godot_class *class;
    sdb_datum value;
} field;

typedef struct maker {
    sdb_godot_merged node; /* first, because it is the source's context */
    sdb_project *project;
    sdb_asset *asset;
    bool is_old, are_paths_unique;
    sdb_class *signals;
    uint32_t *slots; /* by node */
    sdb_godot_facts *last_facts;
    /* Of the current object. */
    uint32_t index; /* of its node, or SDB_GODOT_NONE for a resource */
    const char *type, *assumed_base;
    const sdb_godot_class *class;
    const sdb_asset *script;
    SDB_ARRAY(field) fields;
    sdb_texts lost_paths;
} maker;

static const char *text_of(const maker *self, uint64_t name) {
    return sdb_pool_text(&self->project->pool, name);
}

/* ---- Node paths ---- */

static sdb_datum node_datum(uint32_t node) {
    return node == SDB_GODOT_NONE ? (sdb_datum){SDB_DATUM_PART} : sdb_datum_slot(node);
}

/* A path that a reference cannot stand for is kept as an entry of GodotNode.properties. */
static void keep_path(maker *self, uint32_t property, const sdb_datum *path) {
    sdb_buffer *text = &self->project->text;
    text->size = 0;
    sdb_buffer_printf(text, "%s=%s", text_of(self, property), path->text);
    if (!sdb_txn_check_memory(sdb_project_txn(self->project), text->failed)) return;
    const char *kept = sdb_builder_keep(self->project->builder, text->data, text->size);
    sdb_array_push(&self->lost_paths, sdb_slice_of(kept));
}

static void follow_paths(maker *self, uint32_t property, sdb_datum *value) {
    if (!value->holds_path) return;
    if (sdb_datum_nests(value)) {
        if (!sdb_datum_resize(&self->project->pool, value, value->size)) return;
        for (size_t at = 0; at < value->size; at++) follow_paths(self, property, &value->items[at]);
        return;
    }
    size_t size = strcspn(value->text, ":");
    uint32_t name = value->name, node = SDB_GODOT_NONE;
    if (value->size) node = sdb_godot_find_node(self->node.godot, self->index, value->text, size);
    if (value->size && (node == SDB_GODOT_NONE || size < value->size))
        keep_path(self, property, value);
    *value = node_datum(node);
    value->name = name;
}

/* ---- Components ---- */

static void add_field(maker *self, const sdb_godot_class *class, uint32_t name, sdb_datum value) {
    value.name = name;
    sdb_array_push(&self->fields, (field){class, value});
}

static void add_defaults(maker *self, const sdb_godot_class *class) {
    if (class->base) add_defaults(self, class->base);
    for (size_t at = 0; at < class->defaults.size; at++) {
        sdb_datum value = class->defaults.items[at];
        add_field(self, sdb_godot_declarer(self->node.godot, class, value.name), value.name, value);
    }
}

static bool begin_fields(maker *self, const char *type, const char *assumed_base,
                         const sdb_godot_property *script) {
    if (type != self->type || assumed_base != self->assumed_base)
        self->class = sdb_godot_class_named(self->node.godot, self->is_old, type, assumed_base);
    self->type = type;
    self->assumed_base = assumed_base;
    bool has_script =
        script && script->value && script->value->kind == SDB_DATUM_PART && script->value->part;
    self->script = has_script ? script->value->part->asset : NULL;
    self->fields.count = self->lost_paths.count = 0;
    if (self->class) add_defaults(self, self->class);
    return self->class != NULL;
}

/* The engine writes a script's variables after the script, and its own properties before. Of those
 * that its table lacks, the ones that it makes up for each object have a slash. */
static const sdb_godot_class *class_for(const maker *self, uint32_t property, int side_of_script) {
    const sdb_godot_class *class = sdb_godot_declarer(self->node.godot, self->class, property);
    if (class) return class;
    const char *name = text_of(self, property);
    size_t size = strlen(name);
    if (property == SDB_GODOT_SCRIPT || sdb_starts_with(name, size, "metadata/") ||
        !strcmp(name, "__meta__"))
        return self->class->root;
    if (sdb_starts_with(name, size, "theme_override_") || sdb_starts_with(name, size, "custom_"))
        class = sdb_godot_declarer(self->node.godot, self->class,
                                   sdb_pool_word(&self->project->pool, "theme"));
    bool is_variable = side_of_script ? side_of_script > 0 : !strchr(name, '/');
    if (self->script && is_variable) return NULL;
    return class ? class : self->class;
}

static const sdb_godot_property *script_in(const maker *self, const sdb_godot_section *section) {
    for (size_t at = 0; at < section->property_count; at++) {
        const sdb_godot_property *property =
            &self->node.godot->properties.items[section->first_property + at];
        if (property->name == SDB_GODOT_SCRIPT) return property;
    }
    return NULL;
}

static void add_section(maker *self, const sdb_godot_section *section) {
    const sdb_godot_property *script = script_in(self, section);
    for (size_t at = 0; at < section->property_count; at++) {
        const sdb_godot_property *property =
            &self->node.godot->properties.items[section->first_property + at];
        bool is_3d = self->node.family == SDB_GODOT_3D;
        if (!property->value || (is_3d && sdb_godot_is_in_pose(SDB_GODOT_3D, property))) continue;
        /* Godot 3 may write the script anywhere. */
        int side = !script || (self->is_old && property < script) ? 0 : property > script ? 1 : -1;
        add_field(self, class_for(self, property->name, side), property->name, *property->value);
    }
}

static void add_component(maker *self, sdb_object *object, const sdb_godot_class *class,
                          sdb_class *component) {
    sdb_data_pool *pool = &self->project->pool;
    size_t start = pool->stack.count;
    for (size_t at = 0; at < self->fields.count; at++) {
        if (self->fields.items[at].class == class)
            sdb_array_push(&pool->stack, self->fields.items[at].value);
    }
    if (class && pool->stack.count == start) {
        sdb_object_fields(self->project, object, component, (sdb_datum *)&class->no_fields, 0);
        return;
    }
    sdb_datum *fields = sdb_object_close_fields(self->project, object, component, start);
    for (size_t at = 0; fields && self->index != SDB_GODOT_NONE && at < fields->size; at++)
        follow_paths(self, fields->items[at].name, &fields->items[at]);
}

static void finish_fields(maker *self, sdb_object *object) {
    for (const sdb_godot_class *class = self->class; class; class = class->base)
        add_component(self, object, class, class->component);
    if (self->script) {
        scn_slice name = sdb_asset_stem(self->script);
        bool is_taken = sdb_godot_is_engine_class(self->node.godot, self->is_old, name);
        sdb_class *class = sdb_project_script_class(self->project, name, is_taken);
        if (class && class == self->class->component)
            class = sdb_project_script_class(self->project, name, true);
        add_component(self, object, NULL, class);
    }
    sdb_txn_check_memory(sdb_project_txn(self->project),
                         self->fields.failed || self->lost_paths.failed);
}

/* ---- Resources ---- */

static void make_resource(maker *self, const sdb_godot_section *section) {
    sdb_object made = {"", NULL, self->asset, section->line, .is_resource = true};
    if (section->internal) {
        const char *id =
            self->is_old && section->type ? section->type : text_of(self, section->name);
        made.name = sdb_builder_keep(self->project->builder, id, (size_t)sdb_excerpt_size(id));
        made.key = section->internal->part.key;
    }
    sdb_object *object =
        sdb_object_at(self->asset, sdb_object_add(self->project, self->asset, &made));
    self->index = SDB_GODOT_NONE;
    if (!begin_fields(self, section->type ? section->type : "Resource", "Resource",
                      script_in(self, section)))
        return;
    add_section(self, section);
    finish_fields(self, object);
}

/* ---- Nodes ---- */

/* They are in what the engine saves: it gives siblings different names, without these marks. */
static bool are_paths_unique(const maker *self) {
    const sdb_godot_node *nodes = self->node.godot->nodes.items;
    uint32_t *met_under = sdb_calloc(self->project->pool.names.count, sizeof *met_under);
    bool are_unique = sdb_txn_check_memory(sdb_project_txn(self->project), !met_under) && met_under;
    for (uint32_t parent = 0; are_unique && parent < self->node.godot->nodes.count; parent++) {
        for (uint32_t child = nodes[parent].newest_child; are_unique && child != SDB_GODOT_NONE;
             child = nodes[child].older_sibling) {
            uint32_t *met = &met_under[nodes[child].name];
            are_unique =
                *met ? *met != parent + 1 : !strpbrk(text_of(self, nodes[child].name), "/:");
            *met = parent + 1;
        }
    }
    sdb_free(met_under);
    return are_unique;
}

/* A unique id outlasts a rename and a move. It is unique in the scene that declares the node. */
static const char *key_of(maker *self, const sdb_godot_node *node, size_t depth) {
    sdb_buffer *key = &self->project->text;
    if (!depth) return ".";
    const sdb_object *owner =
        node->unique_id ? sdb_object_at(self->asset, self->slots[node->owner]) : NULL;
    if (!owner)
        return sdb_object_key_by_name(self->project, self->asset, text_of(self, node->name), depth);
    key->size = 0;
    sdb_buffer_printf(key, "%s%s%" PRId32, node->owner ? owner->key : "", node->owner ? ":" : "",
                      node->unique_id);
    const char *text = sdb_buffer_text(key);
    sdb_txn_check_memory(sdb_project_txn(self->project), key->failed);
    return text;
}

static void add_instance(maker *self, sdb_object *object) {
    enum { MOST = 128 }; /* more than scenes may be nested */
    sdb_asset *sources[MOST];
    size_t count = 0;
    for (size_t at = self->node.sections.count; at-- && count < MOST;) {
        sdb_asset *source = sdb_godot_merged_section(&self->node, at)->source;
        if (source) sources[count++] = source;
    }
    if (count)
        sdb_object_instance(self->project, object, sources, count, !self->node.facts.placeholder);
}

static void add_signals(maker *self, sdb_object *object, const sdb_godot_node *node) {
    const sdb_godot *godot = self->node.godot;
    sdb_data_pool *pool = &self->project->pool;
    size_t start = pool->stack.count;
    for (uint32_t at = node->newest_wire; at != SDB_GODOT_NONE; at = godot->wires.items[at].older) {
        const sdb_godot_wire *wire = &godot->wires.items[at];
        const sdb_godot_connection *connection = &godot->connections.items[wire->connection];
        size_t members = pool->stack.count;
        sdb_pool_add(pool, "signal",
                     sdb_datum_text(pool, connection->signal, strlen(connection->signal)));
        sdb_pool_add(pool, "to", node_datum(wire->to));
        sdb_pool_add(pool, "method",
                     sdb_datum_text(pool, connection->method, strlen(connection->method)));
        sdb_pool_push(pool, 0, sdb_pool_close(pool, SDB_DATUM_RECORD, members));
    }
    if (pool->stack.count == start) return;
    sdb_datum list = sdb_pool_close(pool, SDB_DATUM_LIST, start);
    for (size_t low = 0, high = list.size; low + 1 < high--; low++) {
        sdb_datum newer = list.items[low];
        list.items[low] = list.items[high];
        list.items[high] = newer;
    }
    sdb_pool_add(pool, "connections", list);
    sdb_object_close_fields(self->project, object, self->signals, start);
}

static void add_properties(maker *self, sdb_object *object) {
    static const char *const bases[] = {"Node", "Control", "Node2D", "Node3D"};
    sdb_godot_merged *node = &self->node;
    const char *base =
        self->is_old && node->family == SDB_GODOT_3D ? "Spatial" : bases[node->family];
    if (!begin_fields(self, node->facts.type.count ? node->facts.type.data : "Placeholder", base,
                      node->known[SDB_GODOT_SCRIPT]))
        return;
    for (size_t at = 0; at < node->sections.count; at++) {
        const sdb_godot_section *section = sdb_godot_merged_section(node, at);
        add_section(self, section);
        for (size_t group = 0; group < section->group_count; group++)
            sdb_object_tag(self->project, object,
                           text_of(self, node->godot->groups.items[section->first_group + group]));
    }
    finish_fields(self, object);
}

/* Neighbours often have the same, and then share one copy. */
static void add_facts(maker *self, sdb_object *object) {
    const sdb_godot_facts *own = &self->node.facts;
    sdb_godot_facts *kept = self->last_facts;
    if (!kept || kept->type.data != own->type.data || kept->script.data != own->script.data ||
        kept->instance.data != own->instance.data || kept->placeholder != own->placeholder ||
        kept->properties.count || self->lost_paths.count) {
        kept = self->last_facts = sdb_pool_alloc(&self->project->pool, 1, sizeof *kept);
        if (!kept) return;
        *kept = *own;
        kept->properties = sdb_pool_keep_texts(&self->project->pool, &self->lost_paths);
    }
    sdb_object_lasting_struct(self->project, object, self->node.rows, kept);
}

static scn_status describe(void *context, size_t index, size_t depth) {
    maker *self = context;
    sdb_godot_merged *merged = &self->node;
    const sdb_godot_node *node = &merged->godot->nodes.items[index];
    SDB_TRY(sdb_godot_merge(merged, index, depth));
    sdb_object made = {text_of(self, node->name), key_of(self, node, depth), self->asset};
    made.is_key_unique = depth && self->are_paths_unique && !node->unique_id;
    for (size_t at = 0; at < merged->sections.count; at++) {
        const sdb_godot_section *section = sdb_godot_merged_section(merged, at);
        if (at && !section->type && !section->instance) continue;
        made.file = section->file;
        made.line = section->line;
    }
    self->index = (uint32_t)index;
    self->slots[index] = sdb_object_add_node(self->project, self->asset, made, depth);
    sdb_object *object = sdb_object_at(self->asset, self->slots[index]);
    add_properties(self, object);
    add_instance(self, object);
    add_signals(self, object, node);
    if (merged->pose) sdb_object_pose(self->project, object, merged->pose);
    add_facts(self, object);
    return sdb_txn_leave(sdb_project_txn(self->project), SCN_OK);
}

static scn_status make(maker *self, const sdb_godot_scene *scene) {
    sdb_godot *godot = self->node.godot;
    for (size_t at = 0; at < scene->resource_count; at++)
        make_resource(self, &godot->resources.items[scene->first_resource + at]);
    if (self->asset->coverage != SDB_COVERS_ALL || !scene->section_count) return SCN_OK;
    sdb_source source = {0};
    SDB_TRY(sdb_godot_merged_begin(&self->node, scene, &source));
    self->slots = sdb_asset_make_slots(self->project, self->asset, source.count);
    (void)sdb_array_reserve(&self->asset->objects, source.count + 1);
    self->are_paths_unique = are_paths_unique(self);
    self->signals = sdb_project_signals_class(self->project);
    source.describe = describe;
    return self->slots ? sdb_builder_walk_source(godot->builder, &source) : SCN_OK;
}

scn_status sdb_godot_make_objects(sdb_godot *godot, sdb_asset *asset) {
    const sdb_godot_scene *scene = asset->parsed;
    maker self = {{godot}, godot->project, asset, scene->is_old};
    scn_status status = make(&self, scene);
    sdb_godot_merged_free(&self.node);
    sdb_array_free(&self.fields);
    sdb_array_free(&self.lost_paths);
    return status;
}
