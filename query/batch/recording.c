#include "query/batch/recording.h"

#include "db/components/component.h"
#include "query/batch/arguments.h"
#include "storage/platform/platform.h"

const char *sdb_operation_name(sdb_operation_kind kind) {
#define OPERATION_NAME(kind, function) #function,
    static const char *const names[] = {SDB_OPERATION_LIST(OPERATION_NAME)};
    return names[kind];
}

void sdb_recording_clear(sdb_recording *recording) {
    const sdb_operation *operations = recording->operations.items;
    for (size_t i = 0; i < sdb_recording_count(recording); i++)
        if (operations[i].layout) sdb_layout_release(operations[i].layout);
    recording->operations.count = recording->encoded.size = 0;
    recording->operations.failed = recording->encoded.failed = false;
    recording->placeholder_count = 0;
    sdb_arena_reset(&recording->arena);
}

void sdb_recording_free(sdb_recording *recording) {
    sdb_recording_clear(recording);
    sdb_array_free(&recording->operations);
    sdb_buffer_free(&recording->encoded);
    sdb_arena_free(&recording->arena);
}

/* ---- The handle ---- */

/* A placeholder is one high bit, 30 bits that tell batches apart and 32 that count. */
static scn_id placeholders_numbered(uint64_t number) {
    return SDB_LOWEST_PLACEHOLDER | (number << 32 & (SDB_LOWEST_PLACEHOLDER - 1));
}

static scn_id placeholders_after(const sdb_recording *recording) {
    return placeholders_numbered((recording->first_placeholder >> 32) + 1);
}

scn_status scn_batch_create(const scn_batch_options *options, scn_batch **out_batch,
                            scn_error *error) {
    if (!out_batch) return sdb_fail(error, SCN_MISUSE, "%s: out_batch is NULL", __func__);
    *out_batch = NULL;
    scn_batch_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_batch *batch = sdb_calloc(1, sizeof *batch);
    if (!batch) return sdb_no_memory(error);
    batch->recording.skip_missing = chosen.skip_missing;
    batch->recording.first_placeholder = placeholders_numbered(sdb_random());
    scn_batch_clear(batch);
    *out_batch = batch;
    return SCN_OK;
}

void scn_batch_destroy(scn_batch *batch) {
    if (batch) sdb_recording_free(&batch->recording);
    sdb_free(batch);
}

void scn_batch_clear(scn_batch *batch) {
    if (!batch) return;
    sdb_recording_clear(&batch->recording);
    batch->recording.first_placeholder = placeholders_after(&batch->recording);
    batch->error = (scn_error){.offset = -1};
}

void sdb_batch_take(scn_batch *batch, sdb_recording *empty) {
    sdb_recording full = batch->recording;
    batch->recording = *empty;
    batch->recording.skip_missing = full.skip_missing;
    batch->recording.first_placeholder = placeholders_after(&full);
    *empty = full;
}

size_t scn_batch_count(const scn_batch *batch) {
    return batch ? sdb_recording_count(&batch->recording) : 0;
}

const scn_error *scn_batch_error(const scn_batch *batch) {
    static const scn_error no_batch = {SCN_MISUSE, -1, 0, "the batch is NULL"};
    return batch ? &batch->error : &no_batch;
}

scn_status sdb_batch_check(const scn_batch *batch, scn_error *error) {
    const scn_error *failure = scn_batch_error(batch);
    if (failure->status != SCN_OK && error) *error = *failure;
    return failure->status;
}

/* ---- Adding an operation ---- */

#define ENTER(batch) SDB_TRY(sdb_batch_check((batch), NULL))

#define REQUIRE(batch, pointer)                                                                    \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return sdb_fail(&(batch)->error, SCN_MISUSE, "%s: %s is NULL", __func__, #pointer);    \
    } while (0)

/* A copier into the batch that lasts until the calling function returns. */
#define COPIER(batch) (&(sdb_copier){&(batch)->recording.arena, &(batch)->error})

/* `data` is a copy already; this copies the rest. */
static scn_status record(scn_batch *batch, sdb_operation op) {
    op.entities = sdb_copy_array(COPIER(batch), op.entities, op.entity_count, sizeof(scn_id));
    op.name = sdb_copy_name(COPIER(batch), op.name);
    scn_error *error = &batch->error;
    if (error->status != SCN_OK)
        return sdb_fail(error, error->status, "scn_batch_%s: %s", sdb_operation_name(op.kind),
                        error->message);
    sdb_operation *slot = sdb_array_extend(&batch->recording.operations, 1);
    if (!slot) return sdb_no_memory(error);
    if (op.layout) op.layout = sdb_layout_retain(op.layout);
    *slot = op;
    return SCN_OK;
}

/* For an operation that finds or makes `data_count` entities. */
static scn_status record_making(scn_batch *batch, sdb_operation op, scn_id *out_placeholders) {
    sdb_recording *recording = &batch->recording;
    if (op.data_count > SDB_MAX_PLACEHOLDERS - recording->placeholder_count)
        return sdb_fail(&batch->error, SCN_LIMIT, "the limit is %u placeholders in a batch",
                        SDB_MAX_PLACEHOLDERS);
    op.has_placeholders = true;
    SDB_TRY(record(batch, op));
    scn_id first = recording->first_placeholder + recording->placeholder_count;
    for (size_t i = 0; out_placeholders && i < op.data_count; i++) out_placeholders[i] = first + i;
    recording->placeholder_count += op.data_count;
    return SCN_OK;
}

/* The same with a key for each. */
static scn_status record_keys(scn_batch *batch, sdb_operation op, const scn_key *keys, size_t count,
                              scn_id *out_placeholders) {
    ENTER(batch);
    op.data = sdb_copy_keys(COPIER(batch), keys, count);
    op.data_count = count;
    return record_making(batch, op, out_placeholders);
}

/* ---- Entities ---- */

scn_status scn_batch_key(scn_batch *batch, const scn_key *key, scn_id *out_placeholder) {
    return scn_batch_key_many(batch, key, 1, out_placeholder);
}

scn_status scn_batch_key_many(scn_batch *batch, const scn_key *keys, size_t count,
                              scn_id *out_placeholders) {
    return record_keys(batch, (sdb_operation){SDB_OP_KEY, .subject = SCN_SCENE}, keys, count,
                       out_placeholders);
}

scn_status scn_batch_key_ref(scn_batch *batch, const scn_key *key, scn_id *out_placeholder) {
    return scn_batch_key_ref_many(batch, key, 1, out_placeholder);
}

scn_status scn_batch_key_ref_many(scn_batch *batch, const scn_key *keys, size_t count,
                                  scn_id *out_placeholders) {
    return record_keys(batch, (sdb_operation){SDB_OP_KEY_REF, .subject = SCN_SCENE}, keys, count,
                       out_placeholders);
}

scn_status scn_batch_entity_find_relative(scn_batch *batch, scn_id start, const char *path,
                                          scn_id *out_placeholder) {
    ENTER(batch);
    REQUIRE(batch, path);
    sdb_operation op = {SDB_OP_FIND, .subject = start, .name = path, .data_count = 1};
    return record_making(batch, op, out_placeholder);
}

scn_status scn_batch_entity_create(scn_batch *batch, scn_id parent, const char *name,
                                   scn_id *out_placeholder) {
    ENTER(batch);
    sdb_operation op = {SDB_OP_CREATE, .subject = parent, .name = name, .data_count = 1};
    return record_making(batch, op, out_placeholder);
}

scn_status scn_batch_entity_set_name(scn_batch *batch, scn_id entity, const char *name) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_SET_NAME, .subject = entity, .name = name});
}

scn_status scn_batch_entity_set_key(scn_batch *batch, scn_id entity, const scn_key *key) {
    ENTER(batch);
    const scn_key *copy = sdb_copy_keys(COPIER(batch), key, key ? 1 : 0);
    return record(batch, (sdb_operation){SDB_OP_SET_KEY, .subject = entity, .data = copy});
}

scn_status scn_batch_entity_set_enabled(scn_batch *batch, scn_id entity, bool enabled) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_SET_ENABLED, enabled, entity});
}

scn_status scn_batch_entity_set_static(scn_batch *batch, scn_id entity, bool is_static) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_SET_STATIC, is_static, entity});
}

scn_status scn_batch_entity_attach(scn_batch *batch, scn_id parent, const scn_id *children,
                                   size_t count, const scn_attach_options *options) {
    ENTER(batch);
    scn_attach_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, &batch->error));
    chosen.struct_size = sizeof chosen;
    const void *copy = sdb_copy_array(COPIER(batch), &chosen, 1, sizeof chosen);
    return record(batch, (sdb_operation){SDB_OP_ATTACH, 0, parent, children, count, .data = copy});
}

scn_status scn_batch_entity_detach(scn_batch *batch, scn_id entity) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_DETACH, .subject = entity});
}

scn_status scn_batch_keep_order(scn_batch *batch, const scn_id *entities, size_t count) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_KEEP_ORDER, 0, SCN_SCENE, entities, count});
}

enum { NEVER_REFUSED = SCN_DESTROY_WITH_GROUPS | SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN };

scn_status scn_batch_entity_destroy(scn_batch *batch, scn_id entity) {
    return scn_batch_entity_destroy_many(batch, &entity, 1, NEVER_REFUSED);
}

scn_status scn_batch_entity_destroy_tree(scn_batch *batch, scn_id entity) {
    return scn_batch_entity_destroy_many(batch, &entity, 1, NEVER_REFUSED | SCN_DESTROY_TREE);
}

scn_status scn_batch_entity_destroy_many(scn_batch *batch, const scn_id *entities, size_t count,
                                         uint32_t flags) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_DESTROY, flags, SCN_SCENE, entities, count});
}

scn_status scn_batch_destroy_untouched(scn_batch *batch, const char *selector, uint32_t flags) {
    ENTER(batch);
    REQUIRE(batch, selector);
    return record(batch,
                  (sdb_operation){SDB_OP_DESTROY_UNTOUCHED, flags, SCN_SCENE, .name = selector});
}

scn_status scn_batch_remove_untouched(scn_batch *batch, const scn_id *entities, size_t count,
                                      uint32_t flags) {
    ENTER(batch);
    if (flags & ~(uint32_t)SCN_UNTOUCHED_KEEP_UNMENTIONED)
        return sdb_fail(&batch->error, SCN_MISUSE, "%s: a flag is unknown", __func__);
    return record(batch,
                  (sdb_operation){SDB_OP_REMOVE_UNTOUCHED, flags, SCN_SCENE, entities, count});
}

/* ---- Tags and groups ---- */

scn_status scn_batch_tag_add(scn_batch *batch, const char *tag, const scn_id *entities,
                             size_t count) {
    ENTER(batch);
    REQUIRE(batch, tag);
    return record(batch, (sdb_operation){SDB_OP_TAG_ADD, 0, SCN_SCENE, entities, count, tag});
}

scn_status scn_batch_tag_remove(scn_batch *batch, scn_id entity, const char *tag,
                                scn_tag_match match) {
    ENTER(batch);
    REQUIRE(batch, tag);
    return record(batch, (sdb_operation){SDB_OP_TAG_REMOVE, match, entity, .name = tag});
}

scn_status scn_batch_tag_remove_except(scn_batch *batch, scn_id entity, const char *const *tags,
                                       size_t count, scn_tag_match match) {
    ENTER(batch);
    const void *copies = sdb_copy_names(COPIER(batch), tags, count);
    return record(batch, (sdb_operation){SDB_OP_TAG_REMOVE_EXCEPT, match, entity, .data = copies,
                                         .data_count = count});
}

scn_status scn_batch_tag_add_keyed(scn_batch *batch, scn_id entity, const char *tag,
                                   scn_tag_key *out_placeholder) {
    ENTER(batch);
    REQUIRE(batch, tag);
    sdb_operation op = {SDB_OP_TAG_ADD_KEYED, .subject = entity, .name = tag, .data_count = 1};
    return record_making(batch, op, out_placeholder);
}

scn_status scn_batch_tag_remove_keyed(scn_batch *batch, scn_id entity, scn_tag_key key) {
    ENTER(batch);
    const void *copy = sdb_copy_array(COPIER(batch), &key, 1, sizeof key);
    return record(batch, (sdb_operation){SDB_OP_TAG_REMOVE_KEYED, .subject = entity, .data = copy});
}

scn_status scn_batch_group_link(scn_batch *batch, scn_id owner, const scn_id *members,
                                size_t count) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_LINK, 0, owner, members, count});
}

scn_status scn_batch_group_unlink(scn_batch *batch, scn_id owner, scn_id member) {
    ENTER(batch);
    return record(batch, (sdb_operation){SDB_OP_UNLINK, 0, owner, &member, 1});
}

scn_status scn_batch_prefab_instantiate(scn_batch *batch, scn_id prefab, scn_id parent,
                                        size_t count, scn_id *out_placeholders) {
    ENTER(batch);
    sdb_operation op = {SDB_OP_INSTANTIATE, 0, parent, &prefab, 1, .data_count = count};
    return record_making(batch, op, out_placeholders);
}

scn_status scn_batch_prefab_instantiate_keyed(scn_batch *batch, scn_id prefab, scn_id parent,
                                              const scn_key *keys, size_t count,
                                              scn_id *out_placeholders) {
    return record_keys(batch, (sdb_operation){SDB_OP_INSTANTIATE_KEYED, 0, parent, &prefab, 1},
                       keys, count, out_placeholders);
}

/* ---- Components and metadata ---- */

scn_status scn_batch_component_define(scn_batch *batch, const scn_layout *layout) {
    ENTER(batch);
    REQUIRE(batch, layout);
    return record(batch, (sdb_operation){SDB_OP_DEFINE, .subject = SCN_SCENE, .layout = layout});
}

/* For values that were appended to the recording's encoded bytes from `start` on. */
static scn_status record_encoded(scn_batch *batch, const scn_layout *layout, const scn_id *entities,
                                 size_t count, size_t start) {
    const sdb_buffer *encoded = &batch->recording.encoded;
    if (encoded->failed) return sdb_no_memory(&batch->error);
    return record(batch, (sdb_operation){SDB_OP_SET_ENCODED, 0, SCN_SCENE, entities, count,
                                         .layout = layout, .data_count = encoded->size - start,
                                         .encoded_offset = start});
}

scn_status scn_batch_component_set_encoded(scn_batch *batch, const scn_layout *layout,
                                           const scn_id *entities, size_t count,
                                           const void *encoded, size_t size) {
    ENTER(batch);
    REQUIRE(batch, layout);
    if (size) REQUIRE(batch, encoded);
    size_t start = batch->recording.encoded.size;
    sdb_buffer_append(&batch->recording.encoded, encoded, size);
    return record_encoded(batch, layout, entities, count, start);
}

scn_status scn_batch_component_set(scn_batch *batch, const scn_layout *layout,
                                   const scn_id *entities, size_t count, const void *structs) {
    ENTER(batch);
    REQUIRE(batch, layout);
    size_t size = sdb_layout_desc(layout)->size, start = batch->recording.encoded.size;
    if (structs && !sdb_layout_is_flat(layout)) {
        sdb_layout_encode_for_batch(layout, structs, count, &batch->recording.encoded,
                                    &batch->error);
        return record_encoded(batch, layout, entities, count, start);
    }
    const void *copies = size ? sdb_copy_array(COPIER(batch), structs, count, size) : NULL;
    return record(batch, (sdb_operation){SDB_OP_COMPONENT_SET, 0, SCN_SCENE, entities, count,
                                         .layout = layout, .data = copies});
}

scn_status scn_batch_component_remove(scn_batch *batch, scn_id entity, const char *component) {
    ENTER(batch);
    REQUIRE(batch, component);
    return record(batch, (sdb_operation){SDB_OP_COMPONENT_REMOVE, 0, entity, .name = component});
}

scn_status scn_batch_field_set(scn_batch *batch, scn_id entity, const char *component,
                               const scn_named_value *fields, size_t count) {
    ENTER(batch);
    REQUIRE(batch, component);
    const void *copies = sdb_copy_named_values(COPIER(batch), fields, count);
    return record(batch, (sdb_operation){SDB_OP_FIELD_SET, .subject = entity, .name = component,
                                         .data = copies, .data_count = count});
}

scn_status scn_batch_meta_set(scn_batch *batch, const char *name, const scn_value *value) {
    ENTER(batch);
    REQUIRE(batch, name);
    scn_named_value given = {name, value ? *value : (scn_value){SCN_KIND_NULL}};
    const void *copy = sdb_copy_named_values(COPIER(batch), &given, 1);
    return record(batch, (sdb_operation){SDB_OP_META_SET, .subject = SCN_SCENE, .data = copy});
}

scn_status scn_batch_user_version_set(scn_batch *batch, uint64_t version) {
    ENTER(batch);
    const void *copy = sdb_copy_array(COPIER(batch), &version, 1, sizeof version);
    return record(batch,
                  (sdb_operation){SDB_OP_USER_VERSION_SET, .subject = SCN_SCENE, .data = copy});
}
