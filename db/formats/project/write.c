/* Makes or revises an entity for each object: first the folders and files, then what is in them. */
#include "db/formats/project/update.h"

#include "db/components/component.h"
#include "db/entities/hierarchy.h"

enum { PROGRESS_STEP = 1024 };

typedef struct writer {
    sdb_project *project;
    sdb_builder *builder;
    scn_txn *txn;
    sdb_asset *resources; /* the folder for those of scenes, which are not among their nodes */
    scn_id next_id, last_root;
    uint64_t new_count, steps, total;
    sdb_idset written;
    sdb_ids left; /* the parents that entities were moved out of */
    sdb_valuer valuer;
} writer;

typedef scn_status object_visitor(writer *self, sdb_asset *asset, sdb_object *object);

static bool is_folder(const sdb_asset *asset) {
    return asset->path[strlen(asset->path) - 1] == '/';
}

static const char *last_step(const char *path) {
    return path + sdb_folder_size(path, strlen(path));
}

static scn_status visit_all(writer *self, object_visitor *visit) {
    const sdb_assets *assets = &self->project->shown;
    for (size_t at = 0; at < assets->count; at++)
        SDB_TRY(visit(self, assets->items[at], sdb_object_at(assets->items[at], 0)));
    for (size_t at = 0; at < assets->count; at++) {
        sdb_asset *asset = assets->items[at];
        if (self->resources) sdb_object_at(self->resources, 0)->last_child = SCN_NO_ID;
        for (uint32_t index = 1; index < asset->objects.count; index++)
            SDB_TRY(visit(self, asset, sdb_object_at(asset, index)));
    }
    return sdb_txn_leave(self->txn, SCN_OK);
}

/* ---- Where each goes ---- */

static bool is_file(const sdb_asset *asset, const sdb_object *object) {
    return object == asset->objects.items;
}

static bool is_held_apart(const writer *self, const sdb_asset *asset, const sdb_object *object) {
    return self->project->wanted && asset->type->has_nodes && object->is_resource &&
           !is_file(asset, object);
}

/* The import of one file keeps all else on the shelf, where other such imports share it. */
static bool is_shared(const writer *self, const sdb_asset *asset, const sdb_object *object) {
    return self->project->main &&
           (asset != self->project->main || is_file(asset, object) || object->is_resource);
}

/* NULL for a root of the import or of the shelf. */
static sdb_object *parent_of(const writer *self, const sdb_asset *asset, const sdb_object *object) {
    if (is_file(asset, object)) return asset->folder ? sdb_object_at(asset->folder, 0) : NULL;
    if (is_held_apart(self, asset, object)) return sdb_object_at(self->resources, 0);
    if (!object->parent && self->project->main && !is_shared(self, asset, object)) return NULL;
    return sdb_object_at(asset, object->parent);
}

static scn_id parent_id(const writer *self, const sdb_asset *asset, const sdb_object *object) {
    const sdb_object *parent = parent_of(self, asset, object);
    if (parent) return parent->entity;
    return is_shared(self, asset, object) ? SCN_SHELF : self->builder->options.parent;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp((*(sdb_asset *const *)left)->path, (*(sdb_asset *const *)right)->path);
}

static void prepare_asset(writer *self, sdb_asset *asset) {
    sdb_project *project = self->project;
    if (sdb_asset_is_kept(asset)) asset->objects.count = 0;
    if (!asset->objects.count) sdb_object_add(project, asset, &(sdb_object){""});
    if (!asset->objects.count) return;
    const char *name = last_step(asset->path);
    sdb_object_at(asset, 0)->name =
        sdb_builder_keep(self->builder, name, strlen(name) - is_folder(asset));
    if (!is_folder(asset)) sdb_update_describe(project, asset);
    for (uint32_t at = 1; at < asset->objects.count; at++) {
        sdb_object *object = sdb_object_at(asset, at);
        if (!is_held_apart(self, asset, object)) continue;
        project->text.size = 0;
        sdb_buffer_printf(&project->text, "%s::%.*s", name, sdb_excerpt_size(object->name),
                          object->name);
        sdb_txn_check_memory(self->txn, project->text.failed);
        object->name = sdb_builder_keep(self->builder, project->text.data, project->text.size);
        sdb_project_show(project, self->resources);
    }
    self->total += asset->objects.count;
}

static scn_status prepare(writer *self) {
    static const char resources[] = ".resources/";
    sdb_project *project = self->project;
    self->resources = sdb_project_asset(project, resources, strlen(resources));
    scn_key key = {sdb_entity_key(project, resources, "")};
    if (project->is_update && project->wanted && sdb_key_find(self->txn, &key))
        sdb_project_show(project, self->resources);
    for (size_t at = 0; at < project->shown.count; at++)
        prepare_asset(self, project->shown.items[at]);
    SDB_TRY(sdb_txn_leave(self->txn, SCN_OK));
    if (self->resources && !self->resources->is_shown) self->resources = NULL;
    sdb_array_sort(&project->shown, compare_paths);
    return SCN_OK;
}

/* ---- The passes ---- */

static scn_status infer(writer *self, sdb_asset *asset, sdb_object *object) {
    (void)asset;
    for (const sdb_component *each = object->components; each; each = each->next) {
        if (!each->class) continue;
        each->class->is_used = true;
        sdb_form_take(self->project, &each->class->form, each->fields);
    }
    return SCN_OK;
}

static scn_status find_entity(writer *self, sdb_asset *asset, sdb_object *object) {
    sdb_project *project = self->project;
    const char *path = asset->earlier ? asset->earlier->path : asset->path;
    if (project->is_update || is_shared(self, asset, object))
        object->entity =
            sdb_key_find(self->txn, &(scn_key){sdb_entity_key(project, path, object->key)});
    object->is_new = !object->entity;
    self->new_count += object->is_new;
    if (object->is_new) return SCN_OK;
    if (project->wanted && is_file(asset, object) && !sdb_is_shelved(self->txn, object->entity) &&
        !sdb_import_holds(project, object->entity))
        return sdb_txn_fail(self->txn, SCN_EXISTS,
                            "%s was imported as %s, so update it under the same parent", path,
                            sdb_label_of(self->txn, object->entity).text);
    if (!strcmp(path, asset->path)) return SCN_OK;
    return scn_entity_set_key(self->txn, object->entity,
                              &(scn_key){sdb_entity_key(project, asset->path, object->key)});
}

static scn_status revise(writer *self, const sdb_asset *asset, const sdb_object *object) {
    scn_id id = object->entity;
    SDB_TRY(sdb_builder_revisit(self->builder, id));
    if (strcmp(sdb_name(self->txn, id), object->name) != 0)
        SDB_TRY(scn_entity_set_name(self->txn, id, object->name));
    bool is_whole = !is_file(asset, object) ||
                    (!sdb_asset_is_kept(asset) && (object->file || asset->is_missing));
    if (!is_whole || is_folder(asset)) return SCN_OK;
    sdb_flag_put(self->txn, SDB_SET_DISABLED, id, object->is_disabled);
    sdb_flag_put(self->txn, SDB_SET_STATIC, id, object->is_static);
    for (size_t at = 0; at < object->tag_count; at++)
        SDB_TRY(scn_tag_add(self->txn, object->tags[at].data, &id, 1));
    return sdb_update_strip(self->project, asset, object);
}

static scn_status create(writer *self, const sdb_asset *asset, sdb_object *object) {
    sdb_builder *builder = self->builder;
    object->entity = self->next_id++;
    SDB_TRY(sdb_builder_add(builder, object->entity, parent_id(self, asset, object), object->name));
    const char *key = sdb_entity_key(self->project, asset->path, object->key);
    SDB_TRY(sdb_txn_leave(self->txn, SCN_OK));
    sdb_builder_whole_key(builder, key, self->project->text.size);
    sdb_builder_flags(builder, !object->is_disabled, object->is_static);
    for (size_t at = 0; at < object->tag_count; at++)
        sdb_builder_tag(builder, object->tags[at].data, 0);
    return SCN_OK;
}

static scn_status count_step(writer *self) {
    if (self->steps++ % PROGRESS_STEP) return SCN_OK;
    return sdb_txn_progress(self->txn, self->steps, 2 * self->total);
}

static scn_status write_entity(writer *self, sdb_asset *asset, sdb_object *object) {
    SDB_TRY(count_step(self));
    SDB_TRY(object->is_new ? create(self, asset, object) : revise(self, asset, object));
    if (object->file) sdb_update_add_source(self->project, object);
    for (const sdb_component *each = object->components; each; each = each->next) {
        if (!each->class) sdb_builder_component(self->builder, each->rows, each->value);
        if (each->class && object->is_new) sdb_ids_push(&each->class->new_holders, object->entity);
    }
    if (self->project->is_update)
        sdb_txn_check_memory(self->txn, !sdb_idset_add(&self->written, object->entity));
    return SCN_OK;
}

/* Each follows its parent and its elder sibling, so none can end up below itself. */
static scn_status arrange(writer *self, sdb_asset *asset, sdb_object *object) {
    if (is_shared(self, asset, object)) return SCN_OK;
    sdb_object *above = parent_of(self, asset, object);
    scn_id *last = above ? &above->last_child : &self->last_root, elder = *last;
    scn_id id = *last = object->entity, parent = parent_id(self, asset, object);
    if (object->is_new && above && above->is_new) return SCN_OK;
    scn_id present = sdb_link_get(self->txn, id).parent;
    uint64_t wanted = elder ? sdb_child_index(self->txn, elder) + 1 : 0;
    if (present == parent) {
        uint64_t index = sdb_child_index(self->txn, id);
        if (index == wanted || (index > wanted && !object->is_new)) return SCN_OK;
        wanted -= index < wanted;
    }
    sdb_ids_push(&self->left, present);
    scn_attach_options options = {sizeof options, true, .position = (size_t)wanted};
    return scn_entity_attach(self->txn, parent, &id, 1, &options);
}

/* ---- Fields ---- */

static scn_status bind(writer *self, sdb_class *class) {
    SDB_TRY(sdb_type_require(self->txn, class->name, &class->type));
    for (sdb_form *member = class->form.first; member; member = member->next) {
        if (member->is_spilled) continue;
        const char *name = sdb_pool_text(&self->project->pool, member->name);
        SDB_TRY(sdb_field_require(self->txn, class->type, name, &member->field));
    }
    return SCN_OK;
}

/* A new component starts with its defaults. One that is there has to be given them. */
static scn_status write_component(writer *self, const sdb_object *object,
                                  const sdb_component *component) {
    static const sdb_datum null = {SDB_DATUM_NULL};
    sdb_data_pool *pool = &self->project->pool;
    sdb_class *class = component->class;
    sdb_assignment assignments[SCN_MAX_FIELDS];
    size_t count = 0, spilled = pool->stack.count;
    if (!class->type) SDB_TRY(bind(self, class));
    sdb_form *member = class->form.first;
    for (size_t at = 0; at < component->fields->size; at++, member = member->next) {
        const sdb_datum *item = &component->fields->items[at];
        member = sdb_form_member(self->project, &class->form, member, item->name);
        member->written = self->steps;
        if (member->is_spilled) {
            sdb_pool_push(pool, item->name, *item);
        } else {
            assignments[count++] =
                (sdb_assignment){member->field, sdb_datum_value(&self->valuer, member, item)};
        }
    }
    for (member = class->form.first; member && !object->is_new && count < SCN_MAX_FIELDS - 1;
         member = member->next) {
        if (member->is_spilled || member->written == self->steps) continue;
        const sdb_datum *initial = member->initial ? member->initial : &null;
        assignments[count++] =
            (sdb_assignment){member->field, sdb_datum_value(&self->valuer, member, initial)};
    }
    if (class->is_spilling) {
        sdb_datum more = sdb_pool_close(pool, SDB_DATUM_MAP, spilled);
        assignments[count++] = (sdb_assignment){sdb_field_find(class->type, SDB_SPILL_FIELD),
                                                sdb_datum_value(&self->valuer, NULL, &more)};
    }
    SDB_TRY(sdb_txn_leave(self->txn, SCN_OK));
    return sdb_fields_write(self->txn, class->type, object->entity, assignments, count);
}

static scn_status write_fields(writer *self, sdb_asset *asset, sdb_object *object) {
    SDB_TRY(count_step(self));
    self->valuer.asset = asset;
    for (const sdb_component *each = object->components; each; each = each->next) {
        if (!each->class || (object->is_new && !each->fields->size)) continue;
        self->valuer.base = each->base;
        scn_status status = write_component(self, object, each);
        sdb_arena_reset(&self->valuer.arena);
        if (status == SCN_OK) continue;
        sdb_input named = {self->txn, .source.name = (object->file ? object->file : asset)->path};
        return sdb_input_locate_line(&named, object->line, status);
    }
    return SCN_OK;
}

/* Components start as their defaults, which are added a word of ids at a time, and are all that
 * most of a Godot node's have. The ids rise, because new entities get theirs in the order of the
 * visit. */
static scn_status add_new_holders(writer *self, sdb_class *class) {
    const sdb_ids *ids = &class->new_holders;
    if (ids->failed) return sdb_txn_no_memory(self->txn);
    if (!ids->count) return SCN_OK;
    if (!class->type) SDB_TRY(bind(self, class));
    size_t width = class->type->rows.width;
    uint8_t *rows = sdb_txn_alloc(self->txn, &self->valuer.arena, 64, width);
    if (!rows) return sdb_txn_no_memory(self->txn);
    sdb_row_read(self->txn, class->type, ids->items[0], rows);
    for (size_t at = 1; at < 64; at++) memcpy(rows + at * width, rows, width);
    for (size_t at = 0; at < ids->count;) {
        scn_id first = ids->items[at];
        uint64_t bits = 0;
        while (at < ids->count && ids->items[at] / 64 == first / 64)
            bits |= sdb_bit(ids->items[at++]);
        sdb_rows_put_bits(self->txn, class->type, first, bits, rows);
        sdb_store_spill_if_full(&self->txn->store);
    }
    sdb_arena_reset(&self->valuer.arena);
    return sdb_txn_leave_write(self->txn, SCN_OK);
}

static scn_status write_all(writer *self) {
    sdb_project *project = self->project;
    SDB_TRY(prepare(self));
    SDB_TRY(visit_all(self, infer));
    SDB_TRY(sdb_project_store_classes(project));
    SDB_TRY(visit_all(self, find_entity));
    if (self->new_count)
        SDB_TRY(sdb_counter_take(self->txn, SDB_COUNTER_LAST_ID, self->new_count, &self->next_id));
    SDB_TRY(visit_all(self, write_entity));
    SDB_TRY(sdb_builder_finish(self->builder));
    for (size_t at = 0; at < project->class_list.count; at++)
        SDB_TRY(add_new_holders(self, project->class_list.items[at]));
    SDB_TRY(visit_all(self, write_fields));
    project->main_input->progress_total = 2 * self->total;
    if (!project->is_update) return SCN_OK;
    self->builder->roots = 0;
    SDB_TRY(visit_all(self, arrange));
    if (self->resources) sdb_ids_push(&self->left, sdb_object_at(self->resources, 0)->entity);
    return sdb_update_sweep(project, &self->written, &self->left);
}

scn_status sdb_project_write(sdb_project *project) {
    writer self = {project, project->builder, sdb_project_txn(project), .valuer = {project}};
    scn_status status = write_all(&self);
    for (size_t at = 0; at < project->class_list.count; at++)
        sdb_ids_free(&project->class_list.items[at]->new_holders);
    sdb_idset_free(&self.written);
    sdb_ids_free(&self.left);
    sdb_arena_free(&self.valuer.arena);
    return status;
}
