#include "db/formats/project/objects.h"

#include "db/formats/project/update.h"
#include "storage/support/hash.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_KEY_SIZE = 1024 };

static uint64_t object_key(const sdb_asset *asset, const char *key, size_t size) {
    return sdb_text_key(key, size, (uintptr_t)asset);
}

/* The map holds each key's object, and above that how many objects have asked for the key. */
static const char *claim_key(sdb_project *project, const sdb_asset *asset,
                             const sdb_object *object) {
    char text[MAX_KEY_SIZE + 32];
    const char *wanted = object->key;
    size_t size = strlen(wanted);
    if (object->is_key_unique && size <= MAX_KEY_SIZE)
        return sdb_builder_keep(project->builder, wanted, size);
    if (size > MAX_KEY_SIZE) {
        size = (size_t)snprintf(text, sizeof text, "%.*s%016" PRIx64,
                                *wanted == SDB_RESOURCE_KEY_MARK, wanted, sdb_hash(wanted, size));
    } else {
        memcpy(text, *wanted ? wanted : "~", size + 1 + !size);
        size += !size;
    }
    uint64_t key = object_key(asset, text, size), *first = sdb_map_find(&project->by_key, key);
    for (size_t stem = size; first && sdb_map_find(&project->by_key, key);) {
        *first += (uint64_t)1 << 32;
        size = stem + (size_t)snprintf(text + stem, 32, "~%" PRIu64, (*first >> 32) + 1);
        key = object_key(asset, text, size);
    }
    sdb_txn_check_memory(sdb_project_txn(project),
                         !sdb_map_put(&project->by_key, key, asset->objects.count));
    return sdb_builder_keep(project->builder, text, size);
}

uint32_t sdb_object_add(sdb_project *project, sdb_asset *asset, const sdb_object *object) {
    sdb_object added = *object;
    if (!asset->objects.count) sdb_array_push(&asset->objects, (sdb_object){"", ""});
    added.key = object->key ? claim_key(project, asset, object) : "";
    if (object->key) sdb_array_push(&asset->objects, added);
    if (!sdb_txn_check_memory(sdb_project_txn(project), asset->objects.failed))
        return SDB_NO_OBJECT;
    uint32_t index = object->key ? (uint32_t)asset->objects.count - 1 : 0;
    asset->objects.items[index] = added;
    if (added.is_resource) sdb_object_own_tag(project, sdb_object_at(asset, index), "resource");
    return index;
}

uint32_t sdb_object_add_node(sdb_project *project, sdb_asset *asset, sdb_object node,
                             size_t depth) {
    sdb_ids *ancestors = &project->ancestors;
    if (depth > ancestors->count) return SDB_NO_OBJECT;
    node.parent = depth ? (uint32_t)ancestors->items[depth - 1] : 0;
    uint32_t index = sdb_object_add(project, asset, &node);
    ancestors->count = depth;
    if (index != SDB_NO_OBJECT) sdb_ids_push(ancestors, index);
    sdb_txn_check_memory(sdb_project_txn(project), ancestors->failed);
    return index;
}

const char *sdb_object_key_by_name(sdb_project *project, const sdb_asset *asset, const char *name,
                                   size_t depth) {
    const sdb_ids *ancestors = &project->ancestors;
    const char *above = depth && depth <= ancestors->count
                            ? asset->objects.items[ancestors->items[depth - 1]].key
                            : ".";
    project->text.size = 0;
    sdb_buffer_append_text(&project->text, above);
    sdb_buffer_append_byte(&project->text, '/');
    sdb_buffer_append_text(&project->text, name);
    const char *key = sdb_buffer_text(&project->text);
    sdb_txn_check_memory(sdb_project_txn(project), project->text.failed);
    return key;
}

void sdb_object_own_tag(sdb_project *project, sdb_object *object, const char *tag) {
    if (!object) return;
    uint32_t count = object->tag_count;
    if (!(count & (count - 1))) {
        scn_slice *moved = sdb_pool_alloc(&project->pool, count ? 2 * count : 1, sizeof *moved);
        if (!moved) return;
        object->tags = count ? memcpy(moved, object->tags, count * sizeof *moved) : moved;
    }
    object->tags[object->tag_count++] = sdb_slice_of(tag);
}

/* Queries must be able to trust the importer's own tags. */
void sdb_object_tag(sdb_project *project, sdb_object *object, const char *tag) {
    if (!strcmp(tag, "resource")) tag = "group.resource";
    if (!strcmp(tag, "unity.component")) tag = "group.unity.component";
    sdb_object_own_tag(project, object, tag);
}

static void add_component(sdb_project *project, sdb_object *object, sdb_component component) {
    sdb_component *added =
        object ? sdb_txn_alloc(sdb_project_txn(project), &project->components, 1, sizeof *added)
               : NULL;
    if (!added) return;
    *added = component;
    added->next = object->components;
    object->components = added;
}

void sdb_object_fields(sdb_project *project, sdb_object *object, sdb_class *class,
                       sdb_datum *fields, int64_t base) {
    if (!object || !class || !fields) return;
    const sdb_component *plain = class->last_plain;
    if (plain && plain->fields == fields && plain->base == base &&
        plain->next == object->components) {
        object->components = plain;
        return;
    }
    const sdb_component *before = object->components;
    add_component(project, object, (sdb_component){.class = class, .fields = fields, .base = base});
    if (!fields->size && object->components != before) class->last_plain = object->components;
}

sdb_datum *sdb_object_close_fields(sdb_project *project, sdb_object *object, sdb_class *class,
                                   size_t start) {
    sdb_datum *fields = sdb_pool_alloc(&project->pool, 1, sizeof *fields);
    sdb_datum record = sdb_pool_close(&project->pool, SDB_DATUM_RECORD, start);
    if (fields) *fields = record;
    sdb_object_fields(project, object, class, fields, 0);
    return fields;
}

void sdb_object_lasting_struct(sdb_project *project, sdb_object *object, sdb_rows *rows,
                               const void *value) {
    add_component(project, object, (sdb_component){.rows = rows, .value = value});
}

void sdb_object_struct(sdb_project *project, sdb_object *object, sdb_rows *rows,
                       const void *value) {
    const void *copy = sdb_arena_copy(&project->builder->import_arena, value, rows->desc->size);
    if (sdb_txn_check_memory(sdb_project_txn(project), !copy))
        sdb_object_lasting_struct(project, object, rows, copy);
}

void sdb_object_pose(sdb_project *project, sdb_object *object, const sdb_pose *pose) {
    sdb_object_struct(project, object, project->builder->transforms, &pose->transform);
    if (pose->has_post)
        sdb_object_struct(project, object, project->builder->post_transforms, &pose->post);
}

void sdb_object_instance(sdb_project *project, sdb_object *object, sdb_asset *const *sources,
                         size_t count, bool is_expanded) {
    sdb_data_pool *pool = &project->pool;
    size_t start = pool->stack.count;
    sdb_pool_add(pool, "source", sdb_project_reference(project, sources[0], NULL));
    sdb_pool_add(pool, "expanded", sdb_datum_bool(is_expanded));
    size_t bases = pool->stack.count;
    for (size_t at = 1; at < count; at++)
        sdb_pool_push(pool, 0, sdb_project_reference(project, sources[at], NULL));
    sdb_pool_add(pool, "bases", sdb_pool_close(pool, SDB_DATUM_LIST, bases));
    sdb_object_close_fields(project, object, sdb_project_instance_class(project), start);
}

uint32_t *sdb_asset_make_slots(sdb_project *project, sdb_asset *asset, size_t count) {
    uint32_t *slots = sdb_pool_alloc(&project->pool, count, sizeof *slots);
    asset->slots = slots;
    return slots ? memset(slots, 0xFF, count * sizeof *slots) : NULL;
}

const char *sdb_entity_key(sdb_project *project, const char *path, const char *key) {
    sdb_buffer *text = &project->text;
    text->size = 0;
    sdb_buffer_append_text(text, project->builder->options.key_prefix);
    sdb_buffer_append_text(text, path);
    sdb_buffer_append_text(text, *key ? "//" : "");
    sdb_buffer_append_text(text, key);
    const char *whole = sdb_buffer_text(text);
    sdb_txn_check_memory(sdb_project_txn(project), text->failed);
    return whole;
}

/* The objects of a file that an update did not read again are only in the database. */
scn_id sdb_part_entity(sdb_project *project, sdb_asset_part *part) {
    if (!part || part->entity) return part ? part->entity : SCN_NO_ID;
    const sdb_asset *asset = part->asset;
    if (part->key && sdb_asset_is_kept(asset)) {
        scn_key key = {sdb_entity_key(project, asset->path, part->key)};
        part->entity = sdb_key_find(sdb_project_txn(project), &key);
    } else if (part->key) {
        const uint64_t *index =
            sdb_map_find(&project->by_key, object_key(asset, part->key, strlen(part->key)));
        const sdb_object *object = index ? sdb_object_at(asset, (uint32_t)*index) : NULL;
        if (object) part->entity = object->entity;
    }
    const sdb_object *file = sdb_object_at(asset, 0);
    if (!part->entity && file) part->entity = file->entity;
    return part->entity;
}
