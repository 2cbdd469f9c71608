/* Parsing a file, and finding and parsing what it instances. */
#include "db/formats/godot/godot.h"

#include "db/formats/gltf/gltf.h"

scn_status sdb_godot_begin(sdb_godot *godot, sdb_project *project) {
#define NAME(constant, name, count_2d, count_3d) name,
    static const char *const known_names[] = {SDB_GODOT_PROPERTIES(NAME)};
#undef NAME
    *godot = (sdb_godot){project, project->builder};
    for (size_t at = 0; at < SDB_COUNT(known_names); at++)
        sdb_pool_word(&project->pool, known_names[at]);
    return sdb_txn_leave(godot->builder->txn, SCN_OK);
}

void sdb_godot_end(sdb_godot *godot) {
    sdb_array_free(&godot->sections);
    sdb_array_free(&godot->resources);
    sdb_array_free(&godot->properties);
    sdb_array_free(&godot->connections);
    sdb_array_free(&godot->groups);
    sdb_array_free(&godot->nodes);
    sdb_array_free(&godot->layers);
    sdb_array_free(&godot->wires);
    sdb_array_free(&godot->links);
    sdb_map_free(&godot->models);
    sdb_map_free(&godot->classes);
    sdb_map_free(&godot->declarers);
    sdb_map_free(&godot->children);
    sdb_idset_free(&godot->warned);
}

static scn_status parse(void *context, sdb_asset *asset) {
    sdb_godot *godot = context;
    return asset->type->format == SCN_FORMAT_GODOT ? sdb_godot_load(godot, asset)
                                                   : sdb_gltf_load(godot->project, asset);
}

static void warn_of_absence(sdb_godot *godot, sdb_asset *source, const char *written) {
    const char *reason = source->is_foreign ? "lies outside the project folder" : "is missing";
    if (!*godot->project->root) reason = "cannot be read from a scene that is not in a file";
    if (!source->is_reported)
        sdb_builder_warn(godot->builder, "the sub-scene %s %s, so a placeholder stands for it",
                         written, reason);
    source->is_reported = true;
}

/* Sets the section's source and scene. */
static scn_status load_instance(sdb_godot *godot, bool is_old, sdb_godot_section *section) {
    sdb_project *project = godot->project;
    bool is_text = sdb_godot_is_text_scene(section->instance);
    bool is_gltf = sdb_path_has_extension(section->instance, ".glb") ||
                   sdb_path_has_extension(section->instance, ".gltf");
    if (!*section->instance) return SCN_OK;
    if (!project->is_full && (section->is_deferred || !(is_text || is_gltf))) return SCN_OK;
    sdb_asset *source = section->source = sdb_project_find(
        project, section->file, section->is_deferred ? SDB_LOOKUP_REFERENCE : SDB_LOOKUP_CONTENT,
        section->instance_uid ? section->instance_uid : "", section->instance);
    if (!source) return sdb_txn_no_memory(godot->builder->txn);
    if (section->is_deferred) return SCN_OK;
    if (!sdb_asset_is_readable(source)) {
        if (is_text) warn_of_absence(godot, source, section->instance);
        return SCN_OK;
    }
    scn_format format = source->type->has_nodes ? source->type->format : SCN_FORMAT_AUTO;
    bool is_model = format == SCN_FORMAT_GLTF;
    godot->builder->unexpanded += is_model && !project->is_full;
    if (format != SCN_FORMAT_GODOT && !(is_model && project->is_full)) return SCN_OK;
    SDB_TRY(sdb_project_instance(
        project, &(sdb_instancing){section->file, source, section->instance, parse, godot}));
    if (is_model && source->parsed) return sdb_godot_model(godot, source, is_old, &section->scene);
    const sdb_godot_scene *scene = source->parsed;
    if (scene && scene->section_count) section->scene = scene;
    return SCN_OK;
}

scn_status sdb_godot_load(sdb_godot *godot, sdb_asset *asset) {
    sdb_godot_scene *scene = sdb_pool_alloc(&godot->project->pool, 1, sizeof *scene);
    if (!scene) return sdb_txn_no_memory(godot->builder->txn);
    SDB_TRY(sdb_godot_parse(godot, asset, scene));
    for (size_t at = scene->first_section; at < scene->first_section + scene->section_count; at++) {
        if (!godot->sections.items[at].instance) continue;
        sdb_godot_section section = godot->sections.items[at];
        SDB_TRY(load_instance(godot, scene->is_old, &section));
        godot->sections.items[at] = section;
    }
    asset->parsed = scene;
    return SCN_OK;
}
