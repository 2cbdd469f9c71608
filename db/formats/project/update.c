#include "db/formats/project/update.h"

#include "db/components/component.h"
#include "db/entities/hierarchy.h"
#include "storage/support/text.h"

typedef struct source_struct {
    scn_slice file;
    int32_t line;
    scn_slice tags;
} source_struct;

typedef struct asset_struct {
    scn_slice path, id, kind;
    bool missing;
    scn_slice error;
} asset_struct;

typedef struct state_struct {
    uint64_t stamp, signature;
    uint8_t coverage;
    bool named;
    scn_slice lookups, components;
} state_struct;

#define TEXTS(type, member)                                                                        \
    { #member, SCN_STRING, SCN_LIST, offsetof(type, member), NULL }

static const scn_field source_fields[] = {SCN_FIELD(source_struct, file, SCN_STRING),
                                          SCN_FIELD(source_struct, line, SCN_I32),
                                          TEXTS(source_struct, tags)};

static const scn_field asset_fields[] = {
    SCN_FIELD(asset_struct, path, SCN_STRING), SCN_FIELD(asset_struct, id, SCN_STRING),
    SCN_FIELD(asset_struct, kind, SCN_STRING), SCN_FIELD(asset_struct, missing, SCN_BOOL),
    SCN_FIELD(asset_struct, error, SCN_STRING)};

static const scn_field state_fields[] = {SCN_FIELD(state_struct, stamp, SCN_U64),
                                         SCN_FIELD(state_struct, signature, SCN_U64),
                                         SCN_FIELD(state_struct, coverage, SCN_U8),
                                         SCN_FIELD(state_struct, named, SCN_BOOL),
                                         TEXTS(state_struct, lookups),
                                         TEXTS(state_struct, components)};

/* ---- What the database has ---- */

static scn_status define(sdb_project *project, const char *name, size_t size,
                         const scn_field *fields, size_t count, sdb_rows **out_rows) {
    scn_layout_desc desc = {sizeof desc, name, size, fields, count};
    SDB_TRY(sdb_builder_rows(project->builder, &desc, out_rows));
    return scn_component_define(sdb_project_txn(project), (*out_rows)->layout);
}

static scn_status list_holders(sdb_project *project, const sdb_rows *rows, sdb_ids *out) {
    scn_txn *txn = sdb_project_txn(project);
    const sdb_type *type = NULL;
    SDB_TRY(sdb_type_require(txn, rows->desc->name, &type));
    sdb_chunk chunk;
    SDB_EACH_CHUNK(&txn->store, sdb_component_set(type->number), &chunk) {
        SDB_EACH_ID(id, &chunk) {
            sdb_ids_push(out, id);
        }
    }
    sdb_txn_check_memory(txn, out->failed);
    return sdb_txn_leave(txn, SCN_OK);
}

/* What it points to lasts until the import ends. An entity that lacks it gives the defaults. */
static scn_status read_struct(sdb_project *project, const sdb_rows *rows, scn_id id, void *out) {
    return sdb_component_read(sdb_project_txn(project), rows->layout, &id, 1, out, &(bool){false},
                              &project->builder->import_arena);
}

static const char *keep(sdb_project *project, scn_slice text) {
    return sdb_builder_keep(project->builder, text.data, text.count);
}

static scn_slice keep_all(sdb_project *project, scn_slice list) {
    scn_slice *texts = sdb_pool_alloc(&project->pool, list.count, sizeof *texts);
    for (size_t at = 0; texts && at < list.count; at++)
        texts[at] = sdb_slice_of(keep(project, ((const scn_slice *)list.data)[at]));
    return (scn_slice){texts, texts ? list.count : 0};
}

static scn_status read_earlier(sdb_project *project, scn_id id) {
    asset_struct asset;
    state_struct state;
    SDB_TRY(read_struct(project, project->asset_rows, id, &asset));
    SDB_TRY(read_struct(project, project->state_rows, id, &state));
    sdb_earlier *earlier = sdb_pool_alloc(&project->pool, 1, sizeof *earlier);
    if (!earlier) return sdb_txn_no_memory(sdb_project_txn(project));
    *earlier = (sdb_earlier){id,
                             keep(project, asset.path),
                             keep(project, asset.id),
                             state.stamp,
                             state.signature,
                             (sdb_coverage)state.coverage,
                             asset.error.count != 0,
                             keep_all(project, state.lookups),
                             keep_all(project, state.components)};
    const scn_slice *names = earlier->components.data;
    for (size_t at = 0; at < earlier->components.count; at++)
        sdb_project_put(project, &project->imported_types,
                        sdb_text_key(names[at].data, names[at].count, 0), earlier);
    scn_key key;
    if (!sdb_key_get(sdb_project_txn(project), id, &key) || !key.text ||
        strcmp(key.text, sdb_entity_key(project, earlier->path, "")) != 0)
        return SCN_OK;
    sdb_project_put(project, &project->earlier_by_path,
                    sdb_text_key(earlier->path, strlen(earlier->path), 0), earlier);
    if (*earlier->id && !asset.missing)
        sdb_project_put(project, &project->earlier_by_id,
                        sdb_text_key(earlier->id, strlen(earlier->id), 0), earlier);
    return SCN_OK;
}

scn_status sdb_update_begin(sdb_project *project) {
    SDB_TRY(define(project, "Asset", sizeof(asset_struct), asset_fields, SDB_COUNT(asset_fields),
                   &project->asset_rows));
    SDB_TRY(define(project, "Source", sizeof(source_struct), source_fields,
                   SDB_COUNT(source_fields), &project->source_rows));
    SDB_TRY(define(project, "ImportState", sizeof(state_struct), state_fields,
                   SDB_COUNT(state_fields), &project->state_rows));
    sdb_ids files = {0};
    scn_status status = list_holders(project, project->state_rows, &files);
    for (size_t at = 0; at < files.count && status == SCN_OK; at++)
        status = read_earlier(project, files.items[at]);
    sdb_ids_free(&files);
    return sdb_txn_leave(sdb_project_txn(project), status);
}

static const sdb_earlier *stored_at(const sdb_project *project, const char *path, size_t size) {
    return sdb_map_find_pointer(&project->earlier_by_path, sdb_text_key(path, size, 0));
}

const sdb_earlier *sdb_earlier_at(const sdb_project *project, const char *path) {
    return project->is_update ? stored_at(project, path, strlen(path)) : NULL;
}

bool sdb_is_imported_type(const sdb_project *project, const char *name) {
    return sdb_map_find(&project->imported_types, sdb_text_key(name, strlen(name), 0));
}

/* ---- Signatures ---- */

typedef enum round_of_signing { BEFORE_READING = 1, AFTER_READING } round_of_signing;

static scn_slice lookups_of(sdb_project *project, sdb_asset *asset, round_of_signing round) {
    if (round == AFTER_READING && asset->state != SDB_UNLOADED)
        return (scn_slice){asset->lookups.items, asset->lookups.count};
    const sdb_earlier *earlier = sdb_earlier_at(project, asset->path);
    bool hold =
        earlier && (round == AFTER_READING ? asset->is_unchanged
                                           : earlier->stamp == sdb_asset_stamp(project, asset));
    return hold ? earlier->lookups : (scn_slice){0};
}

static uint64_t sign(sdb_project *project, sdb_asset *asset, round_of_signing round, size_t depth) {
    enum { DEEPER_THAN_INSTANCES = 256 };
    if (asset->signed_in == round) return asset->signature;
    asset->signed_in = (uint8_t)round;
    asset->signature = sdb_asset_stamp(project, asset) + asset->is_missing;
    uint64_t signature = asset->signature;
    scn_slice lookups = lookups_of(project, asset, round);
    for (size_t at = 0; at < lookups.count && depth < DEEPER_THAN_INSTANCES; at++) {
        const char *lookup = ((const scn_slice *)lookups.data)[at].data;
        sdb_asset *found = sdb_project_repeat(project, asset, lookup);
        if (!found) continue;
        if (*lookup == SDB_LOOKUP_CONTENT) signature += sign(project, found, round, depth + 1);
        signature = sdb_text_key(found->path, strlen(found->path), signature + found->is_missing);
    }
    return asset->signature = signature;
}

bool sdb_update_spares(sdb_project *project, sdb_asset *asset, sdb_coverage needed) {
    const sdb_earlier *earlier = asset->earlier = sdb_earlier_at(project, asset->path);
    asset->is_unchanged = earlier && !earlier->has_error &&
                          earlier->signature == sign(project, asset, BEFORE_READING, 0);
    if (!asset->is_unchanged) return false;
    const scn_slice *lookups = earlier->lookups.data;
    for (size_t at = 0; at < earlier->lookups.count; at++)
        sdb_project_show(project, sdb_project_repeat(project, asset, lookups[at].data));
    return earlier->coverage >= needed;
}

/* ---- Describing files and objects ---- */

static const char *name_of(const sdb_component *component) {
    return component->class ? component->class->name : component->rows->desc->name;
}

static uint64_t listing_key(const sdb_asset *asset, const char *name) {
    return sdb_text_key(name, strlen(name), (uintptr_t)&asset->earlier);
}

static void list_once(sdb_project *project, const sdb_asset *asset, const char *name,
                      sdb_texts *names) {
    uint64_t key = listing_key(asset, name);
    if (sdb_map_find(&project->imported_types, key)) return;
    sdb_project_put(project, &project->imported_types, key, NULL);
    sdb_array_push(names, sdb_slice_of(name));
}

/* With those that it had before, so that sdb_update_strip can tell them from the user's own. */
static scn_slice list_components(sdb_project *project, const sdb_asset *asset) {
    sdb_texts names = {0};
    const sdb_earlier *earlier =
        asset->earlier ? asset->earlier : stored_at(project, asset->path, strlen(asset->path));
    for (size_t at = 0; earlier && at < earlier->components.count; at++)
        list_once(project, asset, ((const scn_slice *)earlier->components.data)[at].data, &names);
    for (size_t at = 0; at < asset->objects.count; at++) {
        /* Neighbours mostly have the same. */
        const sdb_component *before = at ? asset->objects.items[at - 1].components : NULL;
        for (const sdb_component *each = asset->objects.items[at].components; each;
             each = each->next) {
            if (!before || name_of(before) != name_of(each))
                list_once(project, asset, name_of(each), &names);
            if (before) before = before->next;
        }
    }
    sdb_txn_check_memory(sdb_project_txn(project), names.failed);
    scn_slice kept = keep_all(project, (scn_slice){names.items, names.count});
    sdb_array_free(&names);
    return kept;
}

/* A file that has moved keeps its entities, if its id tells where it was. */
static void follow_move(sdb_project *project, sdb_asset *asset) {
    uint64_t key = sdb_text_key(asset->id, strlen(asset->id), 0);
    const sdb_earlier *earlier = sdb_map_find_pointer(&project->earlier_by_id, key);
    const sdb_asset *there =
        earlier ? sdb_project_asset(project, earlier->path, strlen(earlier->path)) : NULL;
    if (!there || there->is_shown || !there->is_missing) return;
    asset->earlier = earlier;
    sdb_map_remove(&project->earlier_by_id, key);
}

void sdb_update_describe(sdb_project *project, sdb_asset *asset) {
    if (!asset->id) asset->id = "";
    if (project->is_update && project->is_listed && !asset->earlier && !asset->is_missing)
        follow_move(project, asset);
    if (sdb_asset_is_kept(asset) && !asset->failure) return;
    /* The message starts with the file's name, which depends on where the project is. */
    const char *error = asset->failure ? asset->error : "", *name = strstr(error, asset->path);
    if (name && sdb_starts_with(name + strlen(asset->path), 2, ": "))
        error = name + strlen(asset->path) + 2;
    asset_struct described = {sdb_slice_of(asset->path),
                              sdb_slice_of(asset->id),
                              sdb_slice_of(asset->type->kind),
                              asset->is_missing,
                              {error, sdb_utf8_prefix(error, strlen(error))}};
    state_struct state = {sdb_asset_stamp(project, asset),
                          sign(project, asset, AFTER_READING, 0),
                          (uint8_t)asset->coverage,
                          asset == project->main,
                          lookups_of(project, asset, AFTER_READING),
                          list_components(project, asset)};
    sdb_object_struct(project, sdb_object_at(asset, 0), project->asset_rows, &described);
    sdb_object_struct(project, sdb_object_at(asset, 0), project->state_rows, &state);
}

void sdb_update_add_source(sdb_project *project, const sdb_object *object) {
    source_struct source = {sdb_slice_of(object->file->path),
                            (int32_t)(object->line & INT32_MAX),
                            {object->tags, object->tag_count}};
    sdb_builder_component(project->builder, project->source_rows, &source);
}

/* ---- Removing ---- */

static scn_status strip_tags(sdb_project *project, const sdb_object *object) {
    source_struct source;
    SDB_TRY(read_struct(project, project->source_rows, object->entity, &source));
    scn_slice old = keep_all(project, source.tags);
    for (const scn_slice *tag = old.data; old.count--; tag++) {
        size_t at = 0;
        while (at < object->tag_count && strcmp(object->tags[at].data, tag->data) != 0) at++;
        if (at < object->tag_count) continue;
        scn_status status =
            scn_tag_remove(sdb_project_txn(project), object->entity, tag->data, SCN_TAG_EXACT);
        if (status != SCN_NOT_FOUND) SDB_TRY(status);
    }
    return SCN_OK;
}

scn_status sdb_update_strip(sdb_project *project, const sdb_asset *asset,
                            const sdb_object *object) {
    scn_txn *txn = sdb_project_txn(project);
    SDB_TRY(strip_tags(project, object));
    sdb_ids types = {0};
    sdb_components_of(txn, object->entity, &types);
    for (size_t at = 0; at < types.count; at++) {
        const sdb_type *type = sdb_type_get(txn, types.items[at]);
        if (!type) break;
        const sdb_component *each = object->components;
        while (each && strcmp(name_of(each), type->name) != 0) each = each->next;
        bool is_gone =
            !each && sdb_map_find(&project->imported_types, listing_key(asset, type->name));
        if (is_gone || (!object->file && !strcmp(type->name, project->source_rows->desc->name)))
            sdb_component_remove_word(txn, type, sdb_word_of(object->entity));
    }
    sdb_txn_check_memory(txn, types.failed);
    sdb_ids_free(&types);
    return sdb_txn_leave_write(txn, SCN_OK);
}

/* Without the prefix; NULL if the entity is not of this import's making. */
static const char *key_of(sdb_project *project, scn_id id) {
    const char *prefix = project->builder->options.key_prefix;
    scn_key key;
    if (!sdb_key_get(sdb_project_txn(project), id, &key) || !key.text) return NULL;
    return sdb_starts_with(key.text, strlen(key.text), prefix) ? key.text + strlen(prefix) : NULL;
}

static bool is_stale(sdb_project *project, scn_id id) {
    const char *key = key_of(project, id), *inner = key ? strstr(key, "//") : NULL;
    if (!key) return false;
    size_t size = inner ? (size_t)(inner - key) : strlen(key);
    const sdb_asset *asset = sdb_map_find_pointer(&project->by_path, sdb_text_key(key, size, 0));
    if (asset && asset->is_shown) {
        bool is_resource = inner && inner[2] == SDB_RESOURCE_KEY_MARK;
        return !sdb_asset_is_kept(asset) &&
               (asset->is_missing ||
                asset->coverage >= (is_resource ? SDB_COVERS_RESOURCES : SDB_COVERS_ALL));
    }
    const sdb_earlier *file = stored_at(project, key, size);
    return file && project->wanted && sdb_starts_with(key, size, project->wanted) &&
           sdb_import_holds(project, file->entity);
}

bool sdb_import_holds(sdb_project *project, scn_id id) {
    uint64_t steps = 0;
    scn_id top = project->builder->options.parent;
    while (id != top && !sdb_is_forest(id)) id = sdb_climb(sdb_project_txn(project), id, &steps);
    return id == top;
}

/* The user's own children become roots. */
static scn_status destroy(sdb_project *project, const scn_id *ids, size_t count) {
    project->builder->destroyed += count;
    return scn_entity_destroy_many(sdb_project_txn(project), ids, count,
                                   SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN, NULL);
}

static scn_status destroy_empty_folders(sdb_project *project, scn_id id) {
    scn_txn *txn = sdb_project_txn(project);
    while (sdb_is_alive(txn, id) && id != project->builder->options.parent &&
           !sdb_child_count(txn, id)) {
        const char *key = key_of(project, id);
        if (!key || !*key || key[strlen(key) - 1] != '/' || strstr(key, "//")) break;
        scn_id parent = sdb_link_get(txn, id).parent;
        SDB_TRY(destroy(project, &id, 1));
        id = parent;
    }
    return SCN_OK;
}

static scn_status sweep(sdb_project *project, const sdb_idset *written, sdb_ids *ids,
                        sdb_ids *parents) {
    SDB_TRY(list_holders(project, project->source_rows, ids));
    SDB_TRY(list_holders(project, project->asset_rows, ids));
    sdb_ids_sort(ids);
    size_t count = 0;
    for (size_t at = 0; at < ids->count; at++) {
        scn_id id = ids->items[at];
        if ((count && ids->items[count - 1] == id) || sdb_idset_has(written, id) ||
            !is_stale(project, id))
            continue;
        ids->items[count++] = id;
        sdb_ids_push(parents, sdb_link_get(sdb_project_txn(project), id).parent);
    }
    sdb_txn_check_memory(sdb_project_txn(project), parents->failed);
    SDB_TRY(destroy(project, ids->items, count));
    for (size_t at = 0; at < parents->count; at++)
        SDB_TRY(destroy_empty_folders(project, parents->items[at]));
    return SCN_OK;
}

scn_status sdb_update_sweep(sdb_project *project, const sdb_idset *written, sdb_ids *parents) {
    sdb_ids ids = {0};
    scn_status status = sweep(project, written, &ids, parents);
    sdb_ids_free(&ids);
    return status;
}

/* ---- For a diff ---- */

bool sdb_has_full_import(scn_txn *txn, sdb_arena *arena, const char **out_path) {
    const sdb_type *state = sdb_type_find(txn, "ImportState"), *asset = sdb_type_find(txn, "Asset");
    const sdb_field *named = state ? sdb_field_find(state, "named") : NULL;
    const sdb_field *path = asset ? sdb_field_find(asset, "path") : NULL;
    size_t files = 0, named_files = 0;
    *out_path = NULL;
    if (!named || !path) return false;
    sdb_chunk chunk;
    SDB_EACH_CHUNK(&txn->store, sdb_component_set(state->number), &chunk) {
        SDB_EACH_ID(id, &chunk) {
            files++;
            if (!sdb_field_read(txn, state, named, id, arena).integer ||
                !sdb_has_component(txn, asset, id))
                continue;
            scn_value text = sdb_field_read(txn, asset, path, id, arena);
            bool is_only = !named_files++ && text.kind == SCN_KIND_STRING;
            *out_path = is_only ? sdb_arena_copy(arena, text.data, text.size) : NULL;
            sdb_txn_check_memory(txn, is_only && !*out_path);
        }
    }
    return files != 0;
}
