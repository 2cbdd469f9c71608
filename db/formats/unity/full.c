/* The full import: an object for each GameObject of the expanded file, and for each resource. */
#include "db/formats/unity/expand.h"

#include "db/formats/output.h"
#include "db/formats/project/objects.h"
#include "db/formats/unity/values.h"
#include "storage/support/text.h"

#define NONE SDB_UNITY_NO_ITEM

/* A script may have the name of one of these. */
static const char engine_classes[] =
    " animation animator audiolistener audiosource boxcollider camera canvas canvasgroup"
    " capsulecollider charactercontroller cloth flare font gameobject grid halo light linerenderer"
    " lodgroup material mesh meshcollider meshfilter meshrenderer navmeshagent particlesystem"
    " preset projector recttransform rigidbody rigidbody2d skybox spherecollider sprite spritemask"
    " spriterenderer terrain textmesh tilemap trailrenderer tree videoplayer windzone ";

/* A GameObject, by its transform, or a component. */
typedef struct entry {
    uint32_t item, above;
    int64_t rank;
} entry;

typedef SDB_ARRAY(entry) entries;

/* What belongs to a GameObject. */
typedef struct parts {
    uint32_t transform, first_component; /* each plus one */
} parts;

typedef struct maker {
    sdb_project *project;
    sdb_asset *asset;
    const sdb_unity *unity;
    const sdb_unity_item *items;
    uint32_t *slots;
    parts *parts; /* by item */
    entries nodes, components;
    sdb_rows *rows;
    size_t removed_depth; /* of the GameObject whose descendants are being left out */
    sdb_texts classes, scripts;
} maker;

static const char *number_key(uint64_t id, char text[SDB_INTEGER_TEXT_SIZE]) {
    text[sdb_format_signed((int64_t)id, text)] = 0;
    return text;
}

/* ---- Components ---- */

static const sdb_datum *field_of(maker *self, const sdb_unity_item *item, const char *name) {
    return sdb_datum_member(item->fields, sdb_pool_word(&self->project->pool, name));
}

static bool is_engine_class(scn_slice name) {
    char spaced[32] = " ";
    if (name.count + 3 > sizeof spaced) return false;
    for (size_t at = 0; at < name.count; at++)
        spaced[at + 1] = (char)sdb_fold(((const char *)name.data)[at]);
    spaced[name.count + 1] = ' ';
    return strstr(engine_classes, spaced);
}

/* A library holds many scripts, so it names none. */
static sdb_class *class_of(maker *self, const sdb_unity_item *item) {
    const sdb_datum *script =
        sdb_unity_is_script(item->object) ? field_of(self, item, "m_Script") : NULL;
    const sdb_asset *file =
        script && script->kind == SDB_DATUM_PART && script->part ? script->part->asset : NULL;
    if (!file || *file->path == '.' || sdb_path_has_extension(file->path, ".dll"))
        return sdb_project_class(self->project, sdb_slice_of(item->object->class_name));
    scn_slice name = sdb_asset_stem(file);
    return sdb_project_script_class(self->project, name, is_engine_class(name));
}

static void add_fields(maker *self, uint32_t object, const sdb_unity_item *item, sdb_class *class) {
    sdb_object_fields(self->project, sdb_object_at(self->asset, object), class, item->fields,
                      item->base);
}

/* An entity has one component of a type, so a second is a child at the same place. */
static void add_component(maker *self, uint32_t owner, uint32_t index) {
    const sdb_unity_item *item = &self->items[index];
    sdb_class *class = class_of(self, item);
    if (!class) return;
    const char *holder = sdb_object_at(self->asset, owner)->key;
    if (class->last_holder == holder) {
        char key[SDB_INTEGER_TEXT_SIZE];
        sdb_object made = {class->name, number_key(item->id, key), item->file,
                           (uint32_t)item->object->line, owner};
        owner = sdb_object_add(self->project, self->asset, &made);
        sdb_object_own_tag(self->project, sdb_object_at(self->asset, owner), "unity.component");
        sdb_object_pose(self->project, sdb_object_at(self->asset, owner),
                        &(sdb_pose){{.scale = 1, .rotation.w = 1}});
    }
    class->last_holder = holder;
    self->slots[index] = owner;
    add_fields(self, owner, item, class);
    sdb_array_push(&self->classes, sdb_slice_of(class->name));
    if (*item->object->guid) sdb_array_push(&self->scripts, sdb_slice_of(item->object->guid));
}

/* ---- GameObjects ---- */

static const char *name_of(void *context, size_t link) {
    const maker *self = context;
    return self->items[self->nodes.items[link].item].identity.name;
}

static void add_transform(maker *self, uint32_t object, uint32_t index) {
    const sdb_unity_item *item = &self->items[index];
    sdb_pose pose = sdb_pose_from_parts(&item->parts);
    self->slots[index] = object;
    sdb_object_pose(self->project, sdb_object_at(self->asset, object), &pose);
    if (!item->fields) return;
    sdb_array_push(&self->classes, sdb_slice_of(item->object->class_name));
    if (strcmp(item->object->class_name, "Transform") != 0)
        add_fields(self, object, item, class_of(self, item));
}

static void add_instance(maker *self, sdb_object *object, const sdb_unity_item *item) {
    enum { MOST = 128 }; /* more than prefabs may be nested */
    sdb_asset *sources[MOST];
    size_t count = 0;
    for (const sdb_unity_origin *each = item->origin; each && count < MOST; each = each->inner)
        sources[count++] = each->object->instance->source;
    if (count) sdb_object_instance(self->project, object, sources, count, !item->object->instance);
}

static scn_status describe(void *context, size_t link, size_t depth) {
    maker *self = context;
    uint32_t index = self->nodes.items[link].item;
    const sdb_unity_item *item = &self->items[index];
    if (depth > self->removed_depth) return SCN_OK;
    self->removed_depth = item->is_removed ? depth : SIZE_MAX;
    if (item->is_removed) return SCN_OK;
    char key[SDB_INTEGER_TEXT_SIZE];
    const sdb_unity_object *declared = item->origin ? item->origin->object : item->object;
    sdb_object made = {item->identity.name,
                       number_key(item->id, key),
                       item->origin ? item->origin->file : item->file,
                       (uint32_t)declared->line,
                       .is_disabled = item->identity.is_inactive,
                       .is_static = item->identity.is_static};
    uint32_t own = self->slots[index] =
        sdb_object_add_node(self->project, self->asset, made, depth);
    if (own == SDB_NO_OBJECT) return sdb_txn_no_memory(sdb_project_txn(self->project));
    self->classes.count = self->scripts.count = 0;
    if (self->parts[index].transform) add_transform(self, own, self->parts[index].transform - 1);
    for (size_t at = self->parts[index].first_component;
         at && at <= self->components.count && self->components.items[at - 1].above == index; at++)
        add_component(self, own, self->components.items[at - 1].item);
    if (item->fields)
        add_fields(self, own, item,
                   sdb_project_class(
                       self->project,
                       sdb_slice_of(item->object->instance ? "PrefabInstance" : "GameObject")));
    sdb_object *object = sdb_object_at(self->asset, own);
    if (sdb_unity_is_tagged(&item->identity))
        sdb_object_tag(self->project, object, item->identity.tag);
    add_instance(self, object, item);
    sdb_unity_facts facts = {
        item->identity.layer, sdb_pool_keep_texts(&self->project->pool, &self->classes),
        sdb_pool_keep_texts(&self->project->pool, &self->scripts), sdb_slice_of(declared->guid)};
    sdb_object_struct(self->project, object, self->rows, &facts);
    return sdb_txn_leave(sdb_project_txn(self->project), SCN_OK);
}

/* ---- Resources ---- */

static void make_resource(maker *self, uint32_t index) {
    const sdb_unity_item *item = &self->items[index];
    const sdb_datum *name = field_of(self, item, "m_Name");
    bool is_main = !self->asset->type->has_nodes && item->id == self->unity->main_id;
    sdb_object made = {item->object->class_name,
                       is_main ? NULL : sdb_unity_resource_key(self->project, item->id), item->file,
                       (uint32_t)item->object->line, .is_resource = true};
    if (name && name->kind == SDB_DATUM_TEXT && *name->text && name->size <= SCN_MAX_ENTITY_NAME)
        made.name = name->text;
    self->slots[index] = sdb_object_add(self->project, self->asset, &made);
    add_fields(self, self->slots[index], item, class_of(self, item));
}

/* ---- The file ---- */

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->above != b->above) return a->above < b->above ? -1 : 1;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

static void gather_components(maker *self) {
    for (uint32_t at = 0; at < self->unity->item_count; at++) {
        const sdb_unity_item *item = &self->items[at];
        if (item->kind == SDB_UNITY_IS_TRANSFORM && item->owner != NONE)
            self->parts[item->owner].transform = at + 1;
        if (item->kind != SDB_UNITY_IS_OTHER || item->is_removed) continue;
        if (item->owner == NONE) make_resource(self, at);
        if (item->owner != NONE)
            sdb_array_push(&self->components, (entry){at, item->owner, item->rank});
    }
    sdb_array_sort(&self->components, compare_entries);
    for (size_t at = self->components.count; at; at--)
        self->parts[self->components.items[at - 1].above].first_component = (uint32_t)at;
}

static void gather_nodes(maker *self) {
    for (uint32_t at = 0; at < self->unity->item_count; at++) {
        if (self->items[at].kind != SDB_UNITY_IS_GAME_OBJECT) continue;
        entry node = {at, NONE, INT64_MAX};
        const sdb_unity_item *transform =
            self->parts[at].transform ? &self->items[self->parts[at].transform - 1] : NULL;
        if (transform) node.rank = transform->rank;
        if (transform && transform->father != NONE)
            node.above = self->items[transform->father].owner;
        sdb_array_push(&self->nodes, node);
    }
    sdb_array_sort(&self->nodes, compare_entries);
}

static scn_status make(maker *self) {
    scn_txn *txn = sdb_project_txn(self->project);
    gather_components(self);
    gather_nodes(self);
    scn_node_links *links = sdb_pool_alloc(&self->project->pool, self->nodes.count, sizeof *links);
    if (!links || self->nodes.failed || self->components.failed) return sdb_txn_no_memory(txn);
    /* Links name an item by its index plus one, so NONE becomes 0. */
    for (size_t at = 0; at < self->nodes.count; at++)
        links[at] = (scn_node_links){self->nodes.items[at].item + 1,
                                     (uint32_t)(self->nodes.items[at].above + 1U)};
    SDB_TRY(sdb_unity_facts_rows(self->project, &self->rows));
    SDB_TRY(sdb_builder_walk_source(
        self->project->builder, &(sdb_source){links, self->nodes.count, self, name_of, describe}));
    for (size_t at = 0; at < self->unity->item_count; at++) {
        if (self->items[at].alias != NONE) self->slots[at] = self->slots[self->items[at].alias];
    }
    return SCN_OK;
}

scn_status sdb_unity_make_objects(sdb_project *project, sdb_asset *asset) {
    sdb_unity *unity = asset->parsed;
    SDB_TRY(sdb_unity_expand(unity));
    maker self = {project,
                  asset,
                  unity,
                  unity->items,
                  sdb_asset_make_slots(project, asset, unity->item_count),
                  sdb_calloc(unity->item_count + 1, sizeof *self.parts),
                  .removed_depth = SIZE_MAX};
    bool has_room = sdb_txn_check_memory(sdb_project_txn(project), !self.slots || !self.parts);
    scn_status status = has_room && self.parts ? make(&self) : SCN_NO_MEMORY;
    sdb_free(self.parts);
    sdb_array_free(&self.nodes);
    sdb_array_free(&self.components);
    sdb_array_free(&self.classes);
    sdb_array_free(&self.scripts);
    return status;
}
