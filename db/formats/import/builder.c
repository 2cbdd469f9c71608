#include "db/formats/import/builder.h"

#include "db/components/component.h"
#include "db/entities/entity.h"
#include "db/entities/tag.h"
#include "db/formats/output.h"
#include "scenedb/transform.h"

enum { BATCH_ENTITIES = 2048, BATCH_BYTES = 4 << 20, MAX_STAGED_KEYS = 1 << 20 };

/* The ids in a dump of a much edited scene jump about, so each entity touches other blocks. Larger
 * batches keep the write buffer on one column for longer. */
enum { SCATTERED_BATCH_ENTITIES = 1 << 17, SCATTERED_BATCH_BYTES = 16 << 20 };

scn_status sdb_builder_layout_rows(sdb_builder *builder, const scn_layout *layout,
                                   sdb_rows **out_rows) {
    sdb_rows *rows = sdb_arena_alloc(&builder->import_arena, 1, sizeof *rows);
    if (!rows) {
        sdb_layout_release(layout);
        return sdb_no_memory(&builder->txn->error);
    }
    *rows = (sdb_rows){layout, sdb_layout_desc(layout), .older = builder->newest_rows};
    *out_rows = builder->newest_rows = rows;
    return SCN_OK;
}

scn_status sdb_builder_rows(sdb_builder *builder, const scn_layout_desc *desc,
                            sdb_rows **out_rows) {
    scn_layout *layout = NULL;
    SDB_TRY(scn_layout_create(desc, &layout, &builder->txn->error));
    return sdb_builder_layout_rows(builder, layout, out_rows);
}

scn_status sdb_builder_begin(sdb_builder *builder) {
    builder->highest = sdb_counter_get(builder->txn, SDB_COUNTER_LAST_ID);
    SDB_TRY(sdb_builder_layout_rows(builder, sdb_layout_retain(scn_layout_transform()),
                                    &builder->transforms));
    return sdb_builder_layout_rows(builder, sdb_layout_retain(scn_layout_post_transform()),
                                   &builder->post_transforms);
}

void sdb_builder_end(sdb_builder *builder) {
    for (sdb_rows *rows = builder->newest_rows; rows; rows = rows->older) {
        sdb_layout_release(rows->layout);
        sdb_ids_free(&rows->ids);
        sdb_buffer_free(&rows->structs);
    }
    sdb_ids_free(&builder->ids);
    sdb_ids_free(&builder->parents);
    sdb_array_free(&builder->names);
    sdb_ids_free(&builder->keyed);
    sdb_array_free(&builder->keys);
    sdb_array_free(&builder->staged_keys.numbers);
    sdb_array_free(&builder->staged_keys.texts);
    sdb_array_free(&builder->tags);
    sdb_arena_free(&builder->batch_arena);
    sdb_arena_free(&builder->import_arena);
}

void sdb_builder_warn(sdb_builder *builder, const char *format, ...) {
    scn_error warning;
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(&warning, SCN_OK, format, arguments);
    va_end(arguments);
    sdb_db_warn(builder->txn->db, "%s: %s", builder->input->source.name, warning.message);
    builder->warnings++;
}

scn_status sdb_builder_check(sdb_builder *builder, const char *what, const char *text, size_t size,
                             size_t limit) {
    if (memchr(text, 0, size))
        return sdb_txn_fail(builder->txn, SCN_BAD_INPUT, "%s holds a NUL character", what);
    return sdb_check_text(&builder->txn->error, what, text, limit);
}

static const char *copy_into(sdb_builder *builder, sdb_arena *arena, const void *data,
                             size_t size) {
    const char *copy = size ? sdb_arena_copy(arena, data, size) : "";
    if (!copy) sdb_store_no_memory(&builder->txn->store);
    return copy;
}

const char *sdb_builder_keep(sdb_builder *builder, const void *data, size_t size) {
    const char *copy = copy_into(builder, &builder->import_arena, data, size);
    return copy ? copy : "";
}

scn_slice sdb_builder_copy(sdb_builder *builder, const void *data, size_t size) {
    const char *copy = copy_into(builder, &builder->batch_arena, data, size);
    builder->pending_bytes += size;
    return copy ? (scn_slice){copy, size} : (scn_slice){"", 0};
}

void *sdb_builder_alloc(sdb_builder *builder, size_t count, size_t size) {
    builder->pending_bytes += count * size;
    return sdb_txn_alloc(builder->txn, &builder->batch_arena, count, size);
}

/* ---- Writing a batch ---- */

/* A run of ids above all earlier ones takes the fast way in. */
static scn_status write_entities(sdb_builder *builder) {
    const scn_id *ids = builder->ids.items, *parents = builder->parents.items;
    const sdb_bytes *names = builder->names.items;
    for (size_t at = 0, run; at < builder->ids.count; at += run) {
        run = 1;
        if (ids[at] <= builder->highest) {
            SDB_TRY(sdb_entity_create_as(builder->txn, ids[at], parents[at], names[at].data));
            continue;
        }
        while (at + run < builder->ids.count && ids[at + run] == ids[at] + run) run++;
        sdb_entities_create(builder->txn, ids[at], parents + at, names + at, run);
        builder->highest = ids[at + run - 1];
    }
    return sdb_txn_leave_write(builder->txn, SCN_OK);
}

static void index_keys(sdb_builder *builder) {
    builder->keys_taken += sdb_keys_index(builder->txn, &builder->staged_keys);
    builder->staged_key_count = 0;
}

static void write_keys(sdb_builder *builder) {
    sdb_keys_stage(builder->txn, &builder->staged_keys, builder->keyed.items, builder->keys.items,
                   builder->keyed.count);
    builder->staged_key_count += builder->keyed.count;
    if (builder->staged_key_count >= MAX_STAGED_KEYS) index_keys(builder);
}

static scn_status write_tags(sdb_builder *builder) {
    const sdb_pending_tag *tags = builder->tags.items;
    for (size_t at = 0; at < builder->tags.count; at++) {
        scn_tag_instance instance = tags[at].instance;
        SDB_TRY(sdb_tag_add_as(builder->txn, tags[at].id, instance.tag, instance.key));
    }
    if (!builder->options.tag || !builder->ids.count) return SCN_OK;
    return scn_tag_add(builder->txn, builder->options.tag, builder->ids.items, builder->ids.count);
}

static scn_status write_components(sdb_builder *builder) {
    for (sdb_rows *rows = builder->first_pending; rows; rows = rows->next_pending) {
        if (rows->ids.failed || rows->structs.failed) return sdb_no_memory(&builder->txn->error);
        SDB_TRY(scn_component_set(builder->txn, rows->layout, rows->ids.items, rows->ids.count,
                                  rows->structs.data));
        rows->ids.count = rows->structs.size = 0;
    }
    builder->first_pending = builder->last_pending = NULL;
    return SCN_OK;
}

scn_status sdb_builder_flush(sdb_builder *builder) {
    if (builder->ids.failed || builder->parents.failed || builder->names.failed ||
        builder->keyed.failed || builder->keys.failed || builder->tags.failed)
        return sdb_no_memory(&builder->txn->error);
    SDB_TRY(sdb_txn_leave(builder->txn, SCN_OK));
    SDB_TRY(write_entities(builder));
    write_keys(builder);
    SDB_TRY(write_tags(builder));
    SDB_TRY(write_components(builder));
    builder->is_scattered = false;
    builder->ids.count = builder->parents.count = builder->keyed.count = 0;
    builder->names.count = builder->keys.count = builder->tags.count = builder->pending_bytes = 0;
    sdb_arena_reset(&builder->batch_arena);
    return SCN_OK;
}

scn_status sdb_builder_finish(sdb_builder *builder) {
    SDB_TRY(sdb_builder_flush(builder));
    index_keys(builder);
    return sdb_txn_leave_write(builder->txn, SCN_OK);
}

/* ---- Describing an entity ---- */

scn_status sdb_builder_add(sdb_builder *builder, scn_id id, scn_id parent, const char *name) {
    builder->is_scattered |= id < builder->current;
    if (builder->ids.count >= (builder->is_scattered ? SCATTERED_BATCH_ENTITIES : BATCH_ENTITIES) ||
        builder->pending_bytes >= (builder->is_scattered ? SCATTERED_BATCH_BYTES : BATCH_BYTES))
        SDB_TRY(sdb_builder_flush(builder));
    scn_slice copy = sdb_builder_copy(builder, name, strlen(name));
    sdb_ids_push(&builder->ids, id);
    sdb_ids_push(&builder->parents, parent);
    sdb_array_push(&builder->names, (sdb_bytes){copy.data, copy.count ? copy.count + 1 : 0});
    builder->current = id;
    builder->entities++;
    builder->roots += parent == builder->options.parent;
    return SCN_OK;
}

scn_status sdb_builder_revisit(sdb_builder *builder, scn_id id) {
    if (builder->pending_bytes >= BATCH_BYTES) SDB_TRY(sdb_builder_flush(builder));
    builder->current = id;
    return SCN_OK;
}

static const char *prefixed_key(sdb_builder *builder, scn_key key) {
    char digits[SDB_INTEGER_TEXT_SIZE];
    size_t prefix_size = strlen(builder->options.key_prefix);
    size_t size = key.text ? strlen(key.text) : sdb_format_signed(key.number, digits);
    char *text = sdb_builder_alloc(builder, prefix_size + size + 1, 1);
    if (!text) return "";
    memcpy(text, builder->options.key_prefix, prefix_size);
    memcpy(text + prefix_size, key.text ? key.text : digits, size);
    return text;
}

static void push_key(sdb_builder *builder, scn_key key) {
    sdb_ids_push(&builder->keyed, builder->current);
    sdb_array_push(&builder->keys, key);
}

void sdb_builder_key(sdb_builder *builder, scn_key key) {
    if (key.text || *builder->options.key_prefix) key = (scn_key){prefixed_key(builder, key)};
    push_key(builder, key);
}

void sdb_builder_whole_key(sdb_builder *builder, const char *text, size_t size) {
    push_key(builder, (scn_key){sdb_builder_copy(builder, text, size).data});
}

void sdb_builder_numbered_key(sdb_builder *builder, const char *prefix, int64_t number) {
    char text[16 + SDB_INTEGER_TEXT_SIZE];
    size_t size = strlen(prefix);
    memcpy(text, prefix, size + 1);
    sdb_format_signed(number, text + size);
    sdb_builder_key(builder, (scn_key){.text = text});
}

void sdb_builder_flags(sdb_builder *builder, bool enabled, bool is_static) {
    if (!enabled) sdb_flag_put(builder->txn, SDB_SET_DISABLED, builder->current, true);
    if (is_static) sdb_flag_put(builder->txn, SDB_SET_STATIC, builder->current, true);
}

void sdb_builder_tag(sdb_builder *builder, const char *tag, scn_tag_key key) {
    const char *copy = sdb_builder_copy(builder, tag, strlen(tag)).data;
    sdb_array_push(&builder->tags, (sdb_pending_tag){builder->current, {copy, key}});
}

void *sdb_builder_component(sdb_builder *builder, sdb_rows *rows, const void *value) {
    if (!rows->ids.count && !rows->ids.failed) {
        if (builder->last_pending) {
            builder->last_pending->next_pending = rows;
        } else {
            builder->first_pending = rows;
        }
        builder->last_pending = rows;
        rows->next_pending = NULL;
    }
    sdb_ids_push(&rows->ids, builder->current);
    builder->pending_bytes += rows->desc->size;
    void *copy = sdb_buffer_extend(&rows->structs, rows->desc->size);
    return copy ? memcpy(copy, value, rows->desc->size) : NULL;
}

void sdb_builder_pose(sdb_builder *builder, const sdb_pose *pose) {
    sdb_builder_component(builder, builder->transforms, &pose->transform);
    if (pose->has_post) sdb_builder_component(builder, builder->post_transforms, &pose->post);
}

/* ---- The nodes of a source file ---- */

static scn_status sanitize(sdb_builder *builder, const sdb_source *source, scn_forest_node *nodes) {
    scn_error *error = &builder->txn->error;
    size_t count = 0;
    SDB_TRY(scn_hierarchy_sanitize(source->links, source->count, 0, nodes, NULL, 0, &count, error));
    if (!count) return SCN_OK;
    scn_repair *repairs = sdb_arena_alloc(&builder->import_arena, count, sizeof *repairs);
    if (!repairs) return sdb_no_memory(error);
    SDB_TRY(scn_hierarchy_sanitize(source->links, source->count, 0, nodes, repairs, count, &count,
                                   error));
    for (size_t at = 0; at < count; at++) {
        sdb_builder_warn(builder, "the node \"%s\" %s",
                         source->name(source->context, repairs[at].input),
                         scn_repair_text(repairs[at].kind));
    }
    return SCN_OK;
}

/* Reading the file was the first half of the work. */
static scn_status report_progress(sdb_builder *builder, size_t done, size_t count) {
    uint64_t half = builder->input->progress_total / 2;
    return sdb_txn_progress(
        builder->txn, half + (uint64_t)((double)half * (double)done / (double)count), 2 * half);
}

/* `first` is the id of the first node's entity, or SCN_NO_ID to make none. */
static scn_status visit_nodes(sdb_builder *builder, const sdb_source *source,
                              const scn_forest_node *nodes, scn_id first) {
    size_t depth = 0;
    for (size_t at = 0; at < source->count; at++, depth++) {
        size_t parent = nodes[at].parent;
        for (size_t left = at ? at - 1 : SCN_NO_PARENT; left != parent; left = nodes[left].parent)
            depth--;
        if (at % BATCH_ENTITIES == 0) SDB_TRY(report_progress(builder, at, source->count));
        if (first)
            SDB_TRY(
                sdb_builder_add(builder, first + at,
                                parent == SCN_NO_PARENT ? builder->options.parent : first + parent,
                                source->name(source->context, nodes[at].input)));
        SDB_TRY(source->describe(source->context, nodes[at].input, depth));
    }
    return SCN_OK;
}

static scn_status walk(sdb_builder *builder, const sdb_source *source, scn_id first) {
    if (!source->count) return SCN_OK;
    scn_forest_node *nodes = sdb_calloc(source->count, sizeof *nodes);
    if (!nodes) return sdb_no_memory(&builder->txn->error);
    scn_status status = sanitize(builder, source, nodes);
    if (status == SCN_OK) status = visit_nodes(builder, source, nodes, first);
    sdb_free(nodes);
    return status;
}

scn_status sdb_builder_walk_source(sdb_builder *builder, const sdb_source *source) {
    return walk(builder, source, SCN_NO_ID);
}

scn_status sdb_builder_add_source(sdb_builder *builder, const sdb_source *source) {
    scn_id first = SCN_NO_ID;
    if (!source->count) return SCN_OK;
    SDB_TRY(sdb_counter_take(builder->txn, SDB_COUNTER_LAST_ID, source->count, &first));
    SDB_TRY(walk(builder, source, first));
    return sdb_builder_flush(builder);
}
