/* Parsing and checking a file, and finding and parsing the prefabs that it instances. */
#include "db/formats/unity/expand.h"

#include "db/formats/unity/documents.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEEPEST_VARIANT = 32 };

/* ---- References to objects that are not there ---- */

/* Unity opens a scene with such a reference, which a bad merge leaves behind, but it is also the
 * only sign of a file that was cut between objects. A scene's ids rise, so there it can be told. */
static bool may_be_cut_off(const sdb_unity *unity, uint64_t id) {
    return !unity->ends_in_newline || unity->is_unsorted ||
           (int64_t)id > (int64_t)sdb_array_last(&unity->objects)->id;
}

static scn_status check_reference(sdb_unity *unity, uint64_t line, uint64_t id) {
    if (!id || sdb_unity_find(unity, id)) return SCN_OK;
    if (!may_be_cut_off(unity, id)) {
        sdb_builder_warn(unity->builder,
                         "line %" PRIu64 ": the reference to the missing object %" PRId64
                         " is dropped",
                         line, (int64_t)id);
        return SCN_OK;
    }
    return sdb_input_fail(unity->builder->input, line,
                          "this object refers to the object %" PRId64
                          ", which is missing: the file is truncated, or was badly merged",
                          (int64_t)id);
}

static scn_status check_list(sdb_unity *unity, uint64_t line, sdb_unity_list list) {
    for (size_t at = 0; at < list.count; at++)
        SDB_TRY(check_reference(unity, line, unity->references.items[list.first + at]));
    return SCN_OK;
}

static scn_status check_references(sdb_unity *unity) {
    if (!unity->objects.count) return SCN_OK;
    for (size_t at = 0; at < unity->objects.count; at++) {
        const sdb_unity_object *object = &unity->objects.items[at];
        SDB_TRY(check_list(unity, object->line, object->list));
        if (object->kind != SDB_UNITY_IS_OTHER)
            SDB_TRY(check_reference(unity, object->line, object->owner));
        /* Where this is no sign of truncation, sanitizing repairs it. */
        if (unity->is_from_editor && may_be_cut_off(unity, object->father))
            SDB_TRY(check_reference(unity, object->line, object->father));
    }
    return check_list(unity, unity->roots_line, unity->roots);
}

/* ---- Prefabs ---- */

static scn_status parse(void *context, sdb_asset *asset) { return sdb_unity_load(context, asset); }

/* A plain import needs only the prefab's root, and does without it if the prefab has a fault. */
static scn_status load_if_sound(sdb_project *project, sdb_asset *prefab) {
    if (project->depth > DEEPEST_VARIANT) return SCN_OK;
    scn_status status = sdb_project_load(project, prefab, parse, project);
    return prefab->failure ? SCN_OK : status;
}

/* The .meta file of an older model lists its parts' ids, each just before its name. */
static sdb_unity_root root_of_model(sdb_project *project, sdb_asset *model) {
    sdb_unity_root *root = model->parsed;
    if (root) return *root;
    root = model->parsed = sdb_pool_alloc(&project->pool, 1, sizeof *root);
    if (!root) return (sdb_unity_root){0};
    const char *meta = sdb_project_read_sidecar(project, model, SDB_INPUT_PIECE);
    for (const char *name = meta; (name = strstr(name, ": //RootNode")); name++) {
        const char *digits = name;
        while (digits > meta && strchr(" \ncdenos", digits[-1])) digits--; /* past "second" */
        while (digits > meta && digits[-1] >= '0' && digits[-1] <= '9') digits--;
        uint64_t id = strtoull(digits, NULL, 10);
        if (id / SDB_UNITY_IDS_PER_CLASS == SDB_UNITY_GAME_OBJECT) root->object = id;
        if (id / SDB_UNITY_IDS_PER_CLASS == SDB_UNITY_TRANSFORM) root->transform = id;
    }
    return *root;
}

static scn_status load_prefab(sdb_unity *unity, const sdb_unity_object *object) {
    sdb_project *project = unity->project;
    sdb_unity_instance *instance = object->instance;
    bool is_main = unity->asset == project->main;
    if (!*object->guid || (!project->is_full && !is_main && object->father)) return SCN_OK;
    sdb_asset *source = instance->source =
        sdb_project_find(project, unity->asset, SDB_LOOKUP_CONTENT, object->guid, "");
    if (!source) return sdb_txn_no_memory(unity->builder->txn);
    if (source->type->format == SCN_FORMAT_AUTO) instance->root = root_of_model(project, source);
    if (instance->is_copied || !sdb_asset_is_readable(source) ||
        source->type->format != SCN_FORMAT_UNITY || !source->type->has_nodes)
        return SCN_OK;
    SDB_TRY(project->is_full
                ? sdb_project_instance(project, &(sdb_instancing){unity->asset, source,
                                                                  source->path, parse, project})
                : load_if_sound(project, source));
    sdb_unity *prefab = source->state == SDB_LOADED ? source->parsed : NULL;
    if (prefab && prefab->top) instance->prefab = prefab;
    unity->builder->unexpanded += instance->prefab && is_main && !project->is_full;
    return SCN_OK;
}

/* ---- The file ---- */

static scn_status check_nodes(const sdb_unity *unity) {
    const sdb_unity_object *last = unity->objects.count ? sdb_array_last(&unity->objects) : NULL;
    if (unity->asset->own.objects || (unity->project->is_full && !unity->asset->type->has_nodes))
        return SCN_OK;
    if (!unity->ends_in_newline)
        return sdb_input_fail(unity->builder->input, last ? last->line : 0,
                              "the file is truncated before its first GameObject");
    if (!unity->project->is_full)
        sdb_builder_warn(unity->builder, "the file holds no GameObject and no prefab instance");
    return SCN_OK;
}

static void free_file(void *parsed) {
    sdb_unity *unity = parsed;
    sdb_array_free(&unity->objects);
    sdb_map_free(&unity->by_id);
    sdb_ids_free(&unity->references);
    sdb_array_free(&unity->targets);
    sdb_ids_free(&unity->added_children);
    sdb_array_free(&unity->changes);
    sdb_ids_free(&unity->copied);
    sdb_map_free(&unity->slots);
    sdb_free(unity->items);
    sdb_map_free(&unity->items_by_id);
}

scn_status sdb_unity_load(sdb_project *project, sdb_asset *asset) {
    sdb_unity *unity = asset->parsed = sdb_pool_alloc(&project->pool, 1, sizeof *unity);
    if (!unity) return sdb_txn_no_memory(sdb_project_txn(project));
    *unity = (sdb_unity){project->builder, project, asset};
    asset->free_parsed = free_file;
    SDB_TRY(sdb_unity_read_objects(unity));
    SDB_TRY(check_references(unity));
    for (size_t at = 0; at < unity->copied.count; at++) {
        const sdb_unity_object *owner = sdb_unity_find(unity, unity->copied.items[at]);
        if (owner && owner->instance) owner->instance->is_copied = true;
    }
    for (size_t at = 0; at < unity->objects.count; at++) {
        const sdb_unity_object *object = &unity->objects.items[at];
        asset->own.objects += object->kind == SDB_UNITY_IS_GAME_OBJECT || object->instance;
        if (object->instance) SDB_TRY(load_prefab(unity, object));
    }
    asset->own.bytes += (unity->slots.count + 2 * asset->own.objects) * sizeof(sdb_unity_item);
    sdb_unity_resolve_instances(unity);
    return check_nodes(unity);
}
