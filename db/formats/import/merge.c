#include "db/formats/import/merge.h"

#include "db/components/evolve.h"
#include "db/components/layout.h"
#include "scenedb/group.h"

#include <inttypes.h>

enum { ID_BLOCK = 64 };

/* A file can come from anyone, and must not use up the ids or tag keys of the database. */
static scn_status take_counters(sdb_merge *merge) {
    scn_txn *txn = merge->builder->txn;
    if (merge->last_id > SDB_MOST_BORROWED || merge->last_tag_key > SDB_MOST_BORROWED)
        return sdb_txn_fail(
            txn, SCN_LIMIT,
            "\"%s\" is above 2^52, which would leave the database too few of its own; "
            "import the %s into a database that has an entity, where it gets new ones",
            merge->last_id > SDB_MOST_BORROWED ? "last_id" : "last_tag_key", merge->kind);
    SDB_TRY(sdb_counter_raise(txn, SDB_COUNTER_LAST_ID, merge->last_id));
    return sdb_counter_raise(txn, SDB_COUNTER_LAST_TAG_KEY, merge->last_tag_key);
}

/* New ids are the foreign ones plus one shift, which keeps their order and takes no memory. But
 * that uses up as many ids as the other database had, so reloading a part again and again would
 * double the counter each time. A scene with more ids than bytes therefore takes them a block at a
 * time. A file with holes can claim any size, so the size alone does not decide. */
static scn_status reserve_new_ids(sdb_merge *merge, uint64_t size) {
    merge->is_sparse = merge->last_id > size || merge->last_id > UINT32_MAX;
    if (merge->is_sparse || !merge->last_id) return SCN_OK;
    SDB_TRY(
        sdb_counter_take(merge->builder->txn, SDB_COUNTER_LAST_ID, merge->last_id, &merge->shift));
    merge->shift--;
    return SCN_OK;
}

scn_status sdb_merge_begin(sdb_merge *merge, uint64_t user_version, uint64_t size) {
    scn_txn *txn = merge->builder->txn;
    merge->is_exact = !sdb_counter_get(txn, SDB_COUNTER_LAST_ID);
    SDB_TRY(merge->is_exact ? take_counters(merge) : reserve_new_ids(merge, size));
    uint64_t present = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION);
    if (user_version == present) return SCN_OK;
    if (merge->is_exact) return scn_user_version_set(txn, user_version);
    sdb_builder_warn(merge->builder,
                     "the %s has user version %" PRIu64
                     ", and the database keeps its own, %" PRIu64,
                     merge->kind, user_version, present);
    return SCN_OK;
}

void sdb_merge_end(sdb_merge *merge) {
    sdb_map_free(&merge->blocks);
    sdb_buffer_free(&merge->stored);
}

scn_status sdb_merge_id(sdb_merge *merge, scn_id *id) {
    if (!merge->is_sparse) {
        *id += merge->shift;
        return SCN_OK;
    }
    scn_txn *txn = merge->builder->txn;
    uint64_t block = *id / ID_BLOCK + 1;
    const uint64_t *known = sdb_map_find(&merge->blocks, block);
    uint64_t first = known ? *known : 0;
    if (!known) {
        SDB_TRY(sdb_counter_take(txn, SDB_COUNTER_LAST_ID, ID_BLOCK, &first));
        if (!sdb_map_put(&merge->blocks, block, first)) return sdb_no_memory(&txn->error);
    }
    *id = first + *id % ID_BLOCK;
    return SCN_OK;
}

scn_status sdb_merge_tag_key(sdb_merge *merge, scn_tag_key *key) {
    if (merge->is_exact) return SCN_OK;
    return sdb_counter_take(merge->builder->txn, SDB_COUNTER_LAST_TAG_KEY, 1, key);
}

scn_status sdb_merge_key(sdb_merge *merge, scn_key key) {
    sdb_builder *builder = merge->builder;
    if (key.text && strlen(builder->options.key_prefix) + strlen(key.text) > SCN_MAX_ENTITY_NAME)
        return sdb_txn_fail(builder->txn, SCN_LIMIT,
                            "with its prefix, a key is over the limit of %d bytes",
                            SCN_MAX_ENTITY_NAME);
    sdb_builder_key(builder, key);
    return SCN_OK;
}

scn_status sdb_merge_takes_meta(sdb_merge *merge, const char *name, bool *out_takes) {
    scn_value present;
    scn_status status = scn_meta_get(merge->builder->txn, name, &present);
    *out_takes = merge->is_exact || status == SCN_NOT_FOUND;
    return status == SCN_NOT_FOUND ? SCN_OK : status;
}

scn_status sdb_merge_types(sdb_merge *merge, const scn_types *types) {
    sdb_shape_source source = {NULL, types, true, NULL, &merge->defaults};
    SDB_TRY(sdb_builder_flush(merge->builder));
    return sdb_schema_declare(merge->builder->txn, &source, false);
}

scn_status sdb_merge_component(sdb_merge *merge, const scn_struct_desc *component,
                               const scn_types *types, sdb_rows **out_rows) {
    scn_txn *txn = merge->builder->txn;
    scn_layout *layout;
    const sdb_type *stored = NULL;
    scn_layout_desc desc = {sizeof desc,
                            component->name,
                            .former_names = component->former_names,
                            .members = component->members,
                            .member_count = component->member_count,
                            .types = types};
    if (!desc.member_count) desc.size = 1; /* the builder copies a struct also for a marker */
    SDB_TRY(sdb_builder_flush(merge->builder));
    SDB_TRY(sdb_layout_create(&desc, &merge->defaults, &layout, &txn->error));
    SDB_TRY(sdb_builder_layout_rows(merge->builder, layout, out_rows));
    /* A component that the database has gains fields when a value is written. */
    SDB_TRY(sdb_layout_type(txn, layout, &stored));
    return stored ? SCN_OK : sdb_schema_evolve(txn, layout->types, layout->shape, false);
}

static void *allocate_in_batch(void *builder, size_t size) {
    return sdb_builder_alloc(builder, 1, size);
}

scn_status sdb_merge_field(sdb_merge *merge, const sdb_rows *rows, const sdb_field *field,
                           const sdb_reference_visitor *resolver, void *out_struct) {
    sdb_codec codec = {
        rows->desc->name, &merge->builder->txn->error,
        .copy = true,     .last_id = UINT64_MAX,
        .field = field,   .memory = &(scn_memory){allocate_in_batch, merge->builder}};
    SDB_TRY(sdb_stored_normalise(&codec, field->datatype, &merge->stored, 0, resolver));
    sdb_part value = {field->datatype, sdb_appended(&merge->stored, 0)};
    return sdb_member_from_stored(&codec, value, (char *)out_struct + field->c_offset);
}

scn_status sdb_merge_group(sdb_merge *merge, const sdb_ids *members) {
    SDB_TRY(sdb_builder_flush(merge->builder));
    return scn_group_link(merge->builder->txn, members->items[0], members->items, members->count);
}
