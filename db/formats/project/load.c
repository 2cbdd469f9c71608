/* Parsing each file once, and bounding what its instances add. */
#include "db/formats/project/project.h"

#include "db/formats/import/detect.h"

enum { MAX_NESTING = 100, MAX_ADDED_NODES = 2000000, MAX_ADDED_MEBIBYTES = 1024 };

/* For messages. A file in the folder that the user named is named as they would. */
static const char *name_of(sdb_project *project, const sdb_asset *asset) {
    const char *folder = project->main_input->source.name, *path = asset->path;
    sdb_buffer *name = &project->text;
    name->size = 0;
    if (project->wanted && sdb_starts_with(path, strlen(path), project->wanted)) {
        bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
        sdb_buffer_printf(name, "%s%s%s", folder, has_slash ? "" : "/",
                          path + strlen(project->wanted));
    } else {
        sdb_buffer_printf(name, "%s%s", project->root, path);
    }
    const char *text = sdb_buffer_text(name);
    sdb_txn_check_memory(sdb_project_txn(project), name->failed);
    return sdb_builder_keep(project->builder, text, strlen(text));
}

static scn_status run_on(sdb_project *project, sdb_input *input, sdb_asset *asset,
                         sdb_asset_task *task, void *context) {
    sdb_input *outer = project->builder->input;
    project->builder->input = input;
    scn_status status = task(context, asset);
    project->builder->input = outer;
    return sdb_txn_leave(input->txn, status);
}

scn_status sdb_project_work_on(sdb_project *project, sdb_asset *asset, sdb_asset_task *task,
                               void *context) {
    if (asset == project->main) return run_on(project, project->main_input, asset, task, context);
    sdb_input named = {sdb_project_txn(project), .source.name = name_of(project, asset)};
    return run_on(project, &named, asset, task, context);
}

/* Even in a project of text, Unity keeps terrains and baked lighting in binary, and some settings
 * in JSON. */
static bool is_rightly_unread(sdb_input *input, const sdb_asset *asset) {
    char head[16];
    return sdb_path_has_extension(asset->path, ".asset") && input->reader &&
           input->end >= sizeof head && input->encoding == SDB_UTF8 &&
           sdb_input_bytes(input, input->start, head, sizeof head) == SCN_OK &&
           (*head == '{' || memchr(head, 0, sizeof head));
}

static scn_status parse_file(sdb_project *project, sdb_asset *asset, sdb_asset_task *parse,
                             void *context) {
    if (asset == project->main) return run_on(project, project->main_input, asset, parse, context);
    sdb_input input;
    scn_format found = SCN_FORMAT_AUTO, format = asset->type->format;
    scn_source source = {sizeof source, .name = name_of(project, asset)};
    source.path = sdb_project_full_path(project, asset->path, "");
    scn_status status = sdb_input_open_source(sdb_project_txn(project), &source, &input);
    input.source.name = source.name;
    if (status == SCN_OK && !is_rightly_unread(&input, asset)) {
        status = sdb_input_format(&input, &found);
        if (status == SCN_OK && found != format)
            status = sdb_input_fail(&input, 1, "not a %s %s", scn_format_name(format),
                                    asset->type->has_nodes ? "scene" : "resource");
        if (status == SCN_OK) status = run_on(project, &input, asset, parse, context);
    }
    sdb_input_close(&input);
    return status;
}

void sdb_asset_unload(sdb_asset *asset) {
    if (asset->parsed && asset->free_parsed) asset->free_parsed(asset->parsed);
    asset->parsed = NULL;
}

static bool is_fault_of_file(scn_txn *txn, scn_status status) {
    return status != SCN_OK && status != SCN_NO_MEMORY && status != SCN_CANCELLED &&
           !sdb_store_failed(&txn->store);
}

scn_status sdb_project_load(sdb_project *project, sdb_asset *asset, sdb_asset_task *parse,
                            void *context) {
    scn_txn *txn = sdb_project_txn(project);
    if (asset->state != SDB_UNLOADED)
        return asset->failure ? sdb_txn_fail(txn, asset->failure, "%s", asset->error) : SCN_OK;
    if (project->is_full) SDB_TRY(sdb_txn_progress(txn, 0, 0));
    /* A change while the file is read must show in the next update. */
    if (project->is_full) sdb_asset_stamp(project, asset);
    asset->state = SDB_LOADING;
    project->depth++;
    project->builder->files++;
    scn_status status = sdb_txn_leave(txn, parse_file(project, asset, parse, context));
    project->depth--;
    asset->state = SDB_LOADED;
    if (!is_fault_of_file(txn, status)) return status;
    sdb_asset_unload(asset);
    asset->failure = status;
    asset->error =
        sdb_builder_keep(project->builder, txn->error.message, strlen(txn->error.message));
    return sdb_txn_leave(txn, status);
}

scn_status sdb_project_tolerate(sdb_project *project, sdb_asset *asset, scn_status status) {
    scn_txn *txn = sdb_project_txn(project);
    if (!is_fault_of_file(txn, status) || (asset == project->main && project->depth == 0))
        return status;
    if (asset->is_reported) return SCN_OK;
    asset->is_reported = true;
    asset->failure = status;
    asset->error =
        sdb_builder_keep(project->builder, txn->error.message, strlen(txn->error.message));
    sdb_db_warn(txn->db, "%s", asset->error);
    project->builder->warnings++;
    return sdb_txn_leave(txn, SCN_OK);
}

#define refuse_size(project, ...)                                                                  \
    (sdb_input_error((project)->builder->input, SCN_LIMIT, 0, __VA_ARGS__), SCN_LIMIT)

scn_status sdb_project_add_bulk(sdb_project *project, sdb_asset *asset, sdb_bulk more) {
    asset->added.objects += more.objects;
    asset->added.bytes += more.bytes;
    if (asset->added.objects <= MAX_ADDED_NODES && asset->added.bytes >> 20 < MAX_ADDED_MEBIBYTES)
        return SCN_OK;
    return refuse_size(project, "its instances expand past the limit of %d nodes or %d MiB of text",
                       MAX_ADDED_NODES, MAX_ADDED_MEBIBYTES);
}

scn_status sdb_project_instance(sdb_project *project, const sdb_instancing *instancing) {
    sdb_asset *outer = instancing->outer, *inner = instancing->inner;
    if (inner->state == SDB_LOADING)
        return sdb_input_fail(project->builder->input, 0,
                              "the scene includes itself, by way of its instance of %s",
                              instancing->written);
    scn_status status = SCN_OK;
    if (project->depth <= MAX_NESTING)
        status = sdb_project_load(project, inner, instancing->parse, instancing->context);
    if (project->is_full && status != SCN_LIMIT)
        status = sdb_project_tolerate(project, inner, status);
    SDB_TRY(status);
    if (project->depth > MAX_NESTING || inner->height >= MAX_NESTING)
        return refuse_size(project, "scenes are instanced more than %d deep", MAX_NESTING);
    if (!inner->parsed) return SCN_OK;
    if (inner->height >= outer->height) outer->height = inner->height + 1;
    return sdb_project_add_bulk(project, outer,
                                (sdb_bulk){inner->own.objects + inner->added.objects,
                                           inner->own.bytes + inner->added.bytes});
}
