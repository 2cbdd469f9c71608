/* Gives each source file of an import to its engine's importer. */
#include "db/formats/dispatch/import.h"

#include "db/formats/gltf/gltf.h"
#include "db/formats/godot/godot.h"
#include "db/formats/project/update.h"
#include "db/formats/unity/unity.h"

enum { MAX_ADDED_NODES = 20000000, MAX_ADDED_MEBIBYTES = 8192 };

typedef struct importer {
    sdb_project project;
    sdb_godot godot;
} importer;

static scn_status parse(void *context, sdb_asset *asset) {
    importer *self = context;
    switch (asset->type->format) {
    case SCN_FORMAT_GODOT: return sdb_godot_load(&self->godot, asset);
    case SCN_FORMAT_UNITY: return sdb_unity_load(&self->project, asset);
    default: return sdb_gltf_load(&self->project, asset);
    }
}

static scn_status make_objects(void *context, sdb_asset *asset) {
    importer *self = context;
    switch (asset->type->format) {
    case SCN_FORMAT_GODOT: return sdb_godot_make_objects(&self->godot, asset);
    case SCN_FORMAT_UNITY: return sdb_unity_make_objects(&self->project, asset);
    default: return sdb_gltf_make_objects(&self->project, asset);
    }
}

static scn_status import_plainly(importer *self) {
    sdb_asset *file = self->project.main;
    SDB_TRY(sdb_project_load(&self->project, file, parse, self));
    switch (file->type->format) {
    case SCN_FORMAT_GODOT: return sdb_godot_import(&self->godot, file);
    case SCN_FORMAT_UNITY: return sdb_unity_import(&self->project, file);
    default: return sdb_gltf_import(&self->project, file);
    }
}

static bool is_wanted(const sdb_project *project, const sdb_asset *asset) {
    return project->wanted ? sdb_starts_with(asset->path, strlen(asset->path), project->wanted)
                           : asset == project->main;
}

/* Of a scene that is only referred to, the instances may need the resources. */
static sdb_coverage coverage_for(const sdb_project *project, const sdb_asset *asset) {
    scn_format format = asset->type->format;
    if (format == SCN_FORMAT_AUTO || !sdb_asset_is_readable(asset)) return SDB_COVERS_NOTHING;
    if (is_wanted(project, asset) || !asset->type->has_nodes) return SDB_COVERS_ALL;
    return format == SCN_FORMAT_GODOT ? SDB_COVERS_RESOURCES : SDB_COVERS_NOTHING;
}

static void show_wanted(sdb_project *project) {
    if (project->main) {
        /* This finds its id. */
        sdb_project_probe(project, project->main->path, 0, &(bool){false});
        sdb_project_show(project, project->main);
        return;
    }
    sdb_project_list(project, project->wanted);
    for (size_t at = 0; at < project->assets.count; at++) {
        sdb_asset *asset = project->assets.items[at];
        if (sdb_asset_is_readable(asset) && *asset->type->extensions && is_wanted(project, asset))
            sdb_project_show(project, asset);
    }
    if (!project->shown.count)
        sdb_builder_warn(project->builder, "the folder holds no file of Unity, Godot or glTF");
}

/* Parsing a file shows those that it refers to, so the list grows meanwhile. */
static scn_status parse_shown(importer *self) {
    sdb_project *project = &self->project;
    sdb_bulk added = {0};
    for (size_t at = 0; at < project->shown.count; at++) {
        sdb_asset *asset = project->shown.items[at];
        asset->coverage = coverage_for(project, asset);
        if (sdb_update_spares(project, asset, asset->coverage) || !asset->coverage) continue;
        SDB_TRY(
            sdb_project_tolerate(project, asset, sdb_project_load(project, asset, parse, self)));
        if (asset->failure || asset->coverage != SDB_COVERS_ALL) continue;
        added.objects += asset->added.objects;
        added.bytes += asset->added.bytes;
    }
    if (added.objects <= MAX_ADDED_NODES && added.bytes >> 20 < MAX_ADDED_MEBIBYTES) return SCN_OK;
    sdb_input_error(project->main_input, SCN_LIMIT, 0,
                    "the instances of all its files expand past the limit of %d nodes or %d MiB",
                    MAX_ADDED_NODES, MAX_ADDED_MEBIBYTES);
    return SCN_LIMIT;
}

static scn_status import_fully(importer *self) {
    sdb_project *project = &self->project;
    project->main_input->progress_total = 0;
    SDB_TRY(sdb_update_begin(project));
    show_wanted(project);
    SDB_TRY(parse_shown(self));
    for (size_t at = 0; at < project->shown.count; at++) {
        sdb_asset *asset = project->shown.items[at];
        if (!asset->coverage || !asset->parsed || sdb_asset_is_kept(asset)) continue;
        SDB_TRY(sdb_project_tolerate(project, asset,
                                     sdb_project_work_on(project, asset, make_objects, self)));
    }
    sdb_godot_end(&self->godot); /* writing can reuse its memory */
    return sdb_project_write(project);
}

scn_status sdb_import_sources(sdb_builder *builder, scn_format format) {
    importer self = {0};
    scn_status status = sdb_project_open(&self.project, builder, format);
    if (status == SCN_OK) status = sdb_godot_begin(&self.godot, &self.project);
    if (status == SCN_OK)
        status = self.project.is_full ? import_fully(&self) : import_plainly(&self);
    sdb_godot_end(&self.godot);
    sdb_project_close(&self.project);
    return status;
}
