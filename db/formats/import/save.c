/* A save is read in the order of its dump, and gives what that dump would. */
#include "db/formats/import/save.h"

#include "db/components/component.h"
#include "db/core/value.h"
#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"
#include "db/formats/import/merge.h"
#include "db/formats/lists.h"
#include "db/indexes/indexes.h"
#include "db/scene/validate.h"
#include "storage/support/progress.h"

enum { PROGRESS_STEP = 1024, BYTES_OF_AN_ENTITY = 64 };

typedef struct importer {
    sdb_merge merge;
    scn_txn *save;
    sdb_rows **rows; /* by the number of the type in the save */
    sdb_ids numbers;
    sdb_tag_instances tags;
} importer;

/* Moves a failure of the save's transaction to the caller's, saying whose it is. */
static scn_status from_save(const importer *self, scn_status status) {
    status = sdb_txn_leave(self->save, status);
    if (status != SCN_OK)
        sdb_input_error(self->merge.builder->input, status, 0, "%s", self->save->error.message);
    return status;
}

static void *allocate(importer *self, size_t count, size_t size) {
    sdb_builder *builder = self->merge.builder;
    return sdb_txn_alloc(builder->txn, &builder->import_arena, count, size);
}

static scn_status no_memory(const importer *self) {
    return sdb_no_memory(&self->merge.builder->txn->error);
}

/* ---- Types. A member's `default_value` here is its stored bytes, which keep a NaN's bits. ---- */

static scn_status read_default(void *context, const sdb_codec *codec, const void *given,
                               sdb_buffer *out) {
    (void)context, (void)codec;
    const sdb_bytes *stored = given;
    sdb_buffer_append(out, stored->data, stored->size);
    return SCN_OK;
}

static scn_status use_stored_defaults(importer *self, const sdb_field *fields,
                                      scn_struct_desc *desc) {
    scn_member *members = allocate(self, desc->member_count, sizeof *members);
    if (!members) return no_memory(self);
    for (size_t at = 0; at < desc->member_count; at++) {
        members[at] = desc->members[at];
        members[at].default_value = (const void *)&fields[at].initial;
    }
    desc->members = members;
    return SCN_OK;
}

static scn_status import_named_types(importer *self, scn_types *out_types) {
    SDB_TRY(from_save(self, scn_schema_types(self->save, out_types)));
    if (!out_types->struct_count && !out_types->enum_count) return SCN_OK;
    const sdb_type_set *named = sdb_named_types(self->save);
    scn_struct_desc *structs = allocate(self, out_types->struct_count, sizeof *structs);
    if (!structs) return no_memory(self);
    for (size_t at = 0, count = 0; at < named->count; at++) {
        if (named->named[at]->kind != SCN_STRUCT) continue;
        structs[count] = out_types->structs[count];
        SDB_TRY(use_stored_defaults(self, named->named[at]->fields, &structs[count++]));
    }
    out_types->structs = structs;
    return sdb_merge_types(&self->merge, out_types);
}

static scn_status import_schema(importer *self) {
    scn_types types;
    SDB_TRY(import_named_types(self, &types));
    self->rows = allocate(self, sdb_type_count(self->save) + 1, sizeof(sdb_rows *));
    if (!self->rows) return no_memory(self);
    self->rows[SDB_TYPE_TRANSFORM] = self->merge.builder->transforms;
    self->rows[SDB_TYPE_POST_TRANSFORM] = self->merge.builder->post_transforms;
    for (uint64_t number = SDB_BUILT_IN_TYPES + 1; number <= sdb_type_count(self->save); number++) {
        const sdb_type *type = sdb_type_get(self->save, number);
        if (!type) return from_save(self, SCN_OK);
        if (type->dropped) continue;
        scn_struct_desc desc;
        SDB_TRY(from_save(self, scn_schema_describe(self->save, type->name, &desc)));
        SDB_TRY(use_stored_defaults(self, type->fields, &desc));
        SDB_TRY(sdb_merge_component(&self->merge, &desc, &types, &self->rows[number]));
    }
    return SCN_OK;
}

/* ---- Metadata ---- */

/* Replaces what the value points to by a copy with this database's ids. */
static scn_status remap_value(importer *self, scn_value *value) {
    if (value->kind == SCN_KIND_ENTITY) {
        scn_id id = (scn_id)value->integer;
        if (id && id <= self->merge.last_id) SDB_TRY(sdb_merge_id(&self->merge, &id));
        value->integer = (int64_t)id;
    }
    size_t count = sdb_value_child_count(value);
    if (!count) return SCN_OK;
    scn_value *children = allocate(self, count, sizeof *children);
    if (!children) return no_memory(self);
    value->data = memcpy(children, value->data, count * sizeof *children);
    for (size_t at = 0; at < count; at++) SDB_TRY(remap_value(self, &children[at]));
    return SCN_OK;
}

static scn_status import_metadata(importer *self) {
    sdb_builder *builder = self->merge.builder;
    const scn_named_value *values = NULL;
    size_t count = 0;
    SDB_TRY(from_save(self, sdb_meta_values(self->save, &builder->import_arena, &values, &count)));
    for (size_t at = 0; at < count; at++) {
        scn_value value = values[at].value;
        bool takes;
        SDB_TRY(sdb_merge_takes_meta(&self->merge, values[at].name, &takes));
        if (!takes) continue;
        SDB_TRY(remap_value(self, &value));
        SDB_TRY(scn_meta_set(builder->txn, values[at].name, &value));
    }
    return SCN_OK;
}

/* ---- Entities ---- */

static scn_status import_tags(importer *self, scn_id foreign) {
    self->tags.count = 0;
    sdb_tags_of(self->save, foreign, &self->tags);
    for (size_t at = 0; at < self->tags.count; at++) {
        scn_tag_instance tag = self->tags.items[at];
        if (tag.key) SDB_TRY(sdb_merge_tag_key(&self->merge, &tag.key));
        sdb_builder_tag(self->merge.builder, tag.tag, tag.key);
    }
    return self->tags.failed ? no_memory(self) : SCN_OK;
}

static scn_status remap_reference(void *merge, scn_id *id) { return sdb_merge_id(merge, id); }

static scn_status import_component(importer *self, const sdb_type *type, scn_id foreign) {
    sdb_merge *merge = &self->merge;
    sdb_rows *rows = self->rows[type->number];
    char *value = sdb_builder_component(merge->builder, rows, rows->desc->defaults);
    if (!value) return no_memory(self);
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &sdb_layout_shape(rows->layout)->fields[at];
        sdb_bytes stored = sdb_field_stored(self->save, type, &type->fields[at], foreign);
        SDB_TRY(from_save(self, SCN_OK));
        if (field->datatype->verbatim && !field->datatype->holds) {
            memcpy(value + field->c_offset, stored.data, stored.size);
            continue;
        }
        merge->stored.size = 0;
        sdb_buffer_append(&merge->stored, stored.data, stored.size);
        SDB_TRY(sdb_merge_field(merge, rows, field,
                                &(sdb_reference_visitor){remap_reference, merge}, value));
    }
    return SCN_OK;
}

static scn_status import_entity(importer *self, scn_id foreign, scn_id parent) {
    sdb_builder *builder = self->merge.builder;
    sdb_store *store = &self->save->store;
    scn_id id = foreign;
    scn_key key;
    if (builder->entities % PROGRESS_STEP == 0)
        SDB_TRY(sdb_txn_progress(builder->txn, builder->entities, builder->input->progress_total));
    SDB_TRY(sdb_merge_id(&self->merge, &id));
    if (parent == SCN_SCENE) {
        parent = builder->options.parent;
    } else if (parent != SCN_SHELF) {
        SDB_TRY(sdb_merge_id(&self->merge, &parent));
    }
    SDB_TRY(sdb_builder_add(builder, id, parent, sdb_name(self->save, foreign)));
    if (sdb_key_get(self->save, foreign, &key)) SDB_TRY(sdb_merge_key(&self->merge, key));
    sdb_builder_flags(builder, !sdb_bitmap_has(store, SDB_SET_DISABLED, foreign),
                      sdb_bitmap_has(store, SDB_SET_STATIC, foreign));
    SDB_TRY(import_tags(self, foreign));
    self->numbers.count = 0;
    sdb_components_of(self->save, foreign, &self->numbers);
    for (size_t at = 0; at < self->numbers.count; at++) {
        const sdb_type *type = sdb_type_get(self->save, self->numbers.items[at]);
        if (type) SDB_TRY(import_component(self, type, foreign));
    }
    return self->numbers.failed ? no_memory(self) : SCN_OK;
}

static scn_status import_forest(importer *self, scn_id forest) {
    scn_status status = SCN_OK;
    sdb_descent descent = sdb_descent_begin(self->save, forest);
    while (status == SCN_OK && sdb_descent_next(&descent))
        status = import_entity(self, descent.id, descent.parent);
    sdb_descent_end(&descent);
    return status;
}

static scn_status import_groups(importer *self) {
    sdb_ids *members = &self->numbers;
    sdb_chunk owners;
    SDB_EACH_CHUNK(&self->save->store, SDB_SET_GROUP_OWNERS, &owners) {
        SDB_EACH_ID(owner, &owners) {
            SDB_TRY(from_save(self, sdb_owned_group(self->save, owner, members)));
            for (size_t at = 0; at < members->count; at++)
                SDB_TRY(sdb_merge_id(&self->merge, &members->items[at]));
            SDB_TRY(sdb_merge_group(&self->merge, members));
        }
    }
    return SCN_OK;
}

static scn_status import_scene(importer *self) {
    sdb_merge *merge = &self->merge;
    uint64_t entities = sdb_counter_get(self->save, SDB_COUNTER_ENTITIES);
    merge->builder->input->progress_total = entities;
    merge->last_id = sdb_counter_get(self->save, SDB_COUNTER_LAST_ID);
    merge->last_tag_key = sdb_counter_get(self->save, SDB_COUNTER_LAST_TAG_KEY);
    SDB_TRY(sdb_merge_begin(merge, sdb_counter_get(self->save, SDB_COUNTER_USER_VERSION),
                            entities * BYTES_OF_AN_ENTITY));
    SDB_TRY(import_schema(self));
    SDB_TRY(import_metadata(self));
    SDB_TRY(import_forest(self, SCN_SCENE));
    SDB_TRY(import_forest(self, SCN_SHELF));
    SDB_TRY(import_groups(self));
    SDB_TRY(from_save(self, SCN_OK));
    SDB_TRY(sdb_builder_flush(merge->builder));
    for (const sdb_field_index *index = NULL; (index = sdb_index_after(self->save, index));)
        SDB_TRY(sdb_index_create(merge->builder->txn, index->path.address));
    return from_save(self, SCN_OK);
}

/* Opening and checking the save can be cancelled, but do not count as progress. */
static bool keep_going(void *progress, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return sdb_progress_report(progress, 0, 0);
}

scn_status sdb_save_import(sdb_builder *builder) {
    importer self = {{builder, "save", {read_default}}};
    scn_progress checking = {keep_going, &builder->txn->progress};
    SDB_TRY(sdb_input_begin_save(builder->input, &checking, &self.save));
    scn_txn_set_progress(self.save, &checking);
    /* Good checksums do not make a sound scene, and all above relies on one. */
    scn_status status = from_save(&self, sdb_validate(self.save));
    if (status == SCN_OK) status = sdb_input_locate_line(builder->input, 0, import_scene(&self));
    (void)scn_txn_abort(self.save);
    sdb_merge_end(&self.merge);
    sdb_ids_free(&self.numbers);
    sdb_array_free(&self.tags);
    return status;
}
