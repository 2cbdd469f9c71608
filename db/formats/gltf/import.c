/* Makes an entity, or an object of a full import, of each node of a glTF file. */
#include "db/formats/gltf/model.h"

#include "db/formats/project/objects.h"

static const scn_field resource_fields[] = {
    SCN_FIELD(sdb_gltf_resource, index, SCN_U32),
    SCN_FIELD(sdb_gltf_resource, name, SCN_STRING),
    SCN_FIELD(sdb_gltf_resource, type, SCN_STRING),
    SCN_FIELD(sdb_gltf_resource, color, SCN_VEC3),
    SCN_FIELD(sdb_gltf_resource, intensity, SCN_F32),
};

static const struct {
    const char *name;
    size_t field_count;
} resource_components[] = {{"GltfMesh", 2}, {"GltfCamera", 3}, {"GltfSkin", 2}, {"GltfLight", 5}};

static const scn_field extras_fields[] = {
    {"properties", SCN_STRING, SCN_LIST, offsetof(sdb_gltf_extras, properties), NULL},
    SCN_FIELD(sdb_gltf_extras, json, SCN_STRING),
};

typedef struct importer {
    sdb_project *project;
    sdb_asset *asset;
    const sdb_gltf *file;
    sdb_rows *resource_rows[SDB_GLTF_RESOURCE_KINDS], *extras_rows;
} importer;

static const sdb_gltf_node *node_of(const importer *self, size_t link) {
    return &self->file->nodes.items[self->file->links.items[link].id - 1];
}

static const char *name_of(void *context, size_t link) { return node_of(context, link)->name; }

static scn_status describe_entity(void *context, size_t link, size_t depth) {
    (void)depth;
    importer *self = context;
    sdb_builder *builder = self->project->builder;
    const sdb_gltf_node *node = node_of(self, link);
    sdb_pose pose = sdb_gltf_pose(node);
    sdb_builder_numbered_key(builder, "gltf:", node - self->file->nodes.items);
    sdb_builder_pose(builder, &pose);
    for (size_t kind = 0; kind < SDB_GLTF_RESOURCE_KINDS; kind++) {
        const sdb_gltf_resource *resource = sdb_gltf_resource_of(self->file, node, kind);
        if (resource) sdb_builder_component(builder, self->resource_rows[kind], resource);
    }
    if (node->extras) sdb_builder_component(builder, self->extras_rows, node->extras);
    return SCN_OK;
}

/* The key comes from names, because exporters number the nodes anew each time. */
static scn_status describe_object(void *context, size_t link, size_t depth) {
    importer *self = context;
    sdb_project *project = self->project;
    const sdb_gltf_node *node = node_of(self, link);
    sdb_object made = {node->name, sdb_object_key_by_name(project, self->asset, node->name, depth),
                       self->asset};
    sdb_object *object =
        sdb_object_at(self->asset, sdb_object_add_node(project, self->asset, made, depth));
    sdb_pose pose = sdb_gltf_pose(node);
    sdb_object_pose(project, object, &pose);
    for (size_t kind = 0; kind < SDB_GLTF_RESOURCE_KINDS; kind++) {
        const sdb_gltf_resource *resource = sdb_gltf_resource_of(self->file, node, kind);
        if (resource) sdb_object_struct(project, object, self->resource_rows[kind], resource);
    }
    if (node->extras) sdb_object_struct(project, object, self->extras_rows, node->extras);
    return sdb_txn_leave(sdb_project_txn(project), SCN_OK);
}

static scn_status prepare(importer *self) {
    for (size_t kind = 0; kind < SDB_GLTF_RESOURCE_KINDS; kind++) {
        scn_layout_desc desc = {sizeof desc, resource_components[kind].name,
                                sizeof(sdb_gltf_resource), resource_fields,
                                resource_components[kind].field_count};
        SDB_TRY(sdb_project_rows(self->project, &desc, &self->resource_rows[kind]));
    }
    scn_layout_desc desc = {sizeof desc, "GltfExtras", sizeof(sdb_gltf_extras), extras_fields,
                            SDB_COUNT(extras_fields)};
    return sdb_project_rows(self->project, &desc, &self->extras_rows);
}

scn_status sdb_gltf_import(sdb_project *project, sdb_asset *asset) {
    importer self = {project, asset, asset->parsed};
    SDB_TRY(prepare(&self));
    sdb_source source = {self.file->links.items, self.file->links.count, &self, name_of,
                         describe_entity};
    return sdb_builder_add_source(project->builder, &source);
}

scn_status sdb_gltf_make_objects(sdb_project *project, sdb_asset *asset) {
    importer self = {project, asset, asset->parsed};
    SDB_TRY(prepare(&self));
    sdb_source source = {self.file->links.items, self.file->links.count, &self, name_of,
                         describe_object};
    return sdb_builder_walk_source(project->builder, &source);
}
