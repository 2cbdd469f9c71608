#include "db/components/layout.h"

#include "db/schema/shape.h"
#include "scenedb/transform.h"

/* ---- Built-in layouts ---- */

static const char *const no_names[] = {NULL};

static const scn_field transform_fields[] = {
    {"position", SCN_VEC3, 0, offsetof(scn_transform, position), no_names},
    {"scale", SCN_F32, 0, offsetof(scn_transform, scale), no_names},
    {"rotation", SCN_QUAT, 0, offsetof(scn_transform, rotation), no_names},
};

static const scn_field post_transform_fields[] = {{"matrix", SCN_MAT4, 0, 0, no_names}};

const scn_layout *scn_layout_transform(void) {
    static const scn_layout layout = {
        .serial = SDB_TYPE_TRANSFORM,
        .desc = {sizeof(scn_layout_desc), "Transform", sizeof(scn_transform), transform_fields,
                 SDB_COUNT(transform_fields), &sdb_identity_transform, no_names},
        .shape = &sdb_built_in_types[SDB_TYPE_TRANSFORM - 1],
    };
    return &layout;
}

const scn_layout *scn_layout_post_transform(void) {
    static const scn_layout layout = {
        .serial = SDB_TYPE_POST_TRANSFORM,
        .desc = {sizeof(scn_layout_desc), "PostTransform", sizeof(scn_mat4), post_transform_fields,
                 SDB_COUNT(post_transform_fields), &sdb_identity_post_transform, no_names},
        .shape = &sdb_built_in_types[SDB_TYPE_POST_TRANSFORM - 1],
    };
    return &layout;
}

/* ---- A program's layouts ---- */

static scn_status check_place(const sdb_codec *codec, const scn_layout_desc *desc,
                              const sdb_field *fields, size_t index) {
    size_t offset = desc->fields[index].offset, size = sdb_member_size(&fields[index]);
    if (offset > desc->size || size > desc->size - offset)
        return sdb_fail(codec->error, SCN_INVALID, "%s.%s lies outside the struct of %zu bytes",
                        desc->name, fields[index].name, desc->size);
    for (size_t at = 0; at < index; at++) {
        size_t other = desc->fields[at].offset;
        if (offset < other + sdb_member_size(&fields[at]) && other < offset + size)
            return sdb_fail(codec->error, SCN_INVALID, "%s.%s overlaps %s in the struct",
                            desc->name, fields[index].name, fields[at].name);
    }
    return SCN_OK;
}

static scn_status read_default(const sdb_codec *codec, const scn_layout_desc *desc, size_t offset,
                               sdb_field *field) {
    sdb_buffer initial = {0};
    scn_status status = SCN_OK;
    if (desc->defaults) {
        status =
            sdb_member_to_stored(codec, field, (const char *)desc->defaults + offset, &initial);
    } else {
        sdb_stored_zero(field, &initial);
    }
    return sdb_shape_default(codec, status, &initial, field);
}

/* Replaces each pointer in the layout's description by one to its own copy. */
static scn_status build(scn_layout *layout, scn_error *error) {
    scn_layout_desc *desc = &layout->desc;
    sdb_codec codec = {desc->name, error, &layout->arena}; /* a default names no entity */
    sdb_type *shape = sdb_arena_alloc(&layout->arena, 1, sizeof *shape);
    sdb_field *fields;
    if (!shape) return sdb_no_memory(error);
    SDB_TRY(
        sdb_shape_begin(&codec, desc->name, desc->former_names, desc->field_count, shape, &fields));
    scn_field *members = sdb_arena_alloc(&layout->arena, desc->field_count, sizeof *members);
    char *defaults = sdb_arena_alloc(&layout->arena, 1, desc->size);
    if (!members || !defaults) return sdb_no_memory(error);
    for (size_t at = 0; at < desc->field_count; at++) {
        sdb_field *field = &fields[at];
        size_t offset = desc->fields[at].offset;
        SDB_TRY(sdb_shape_field(&codec, &desc->fields[at], field));
        SDB_TRY(check_place(&codec, desc, fields, at));
        SDB_TRY(read_default(&codec, desc, offset, field));
        SDB_TRY(sdb_member_from_stored(&codec, field, field->initial, defaults + offset));
        members[at] =
            (scn_field){field->name, field->type, field->count, offset, field->former_names};
    }
    *desc = (scn_layout_desc){sizeof *desc,      shape->name, desc->size,         members,
                              desc->field_count, defaults,    shape->former_names};
    layout->shape = shape;
    return sdb_type_finish(shape, fields, &layout->arena, error);
}

scn_status scn_layout_create(const scn_layout_desc *desc, scn_layout **out_layout,
                             scn_error *error) {
    static atomic_uint_fast64_t last_serial = SDB_BUILT_IN_TYPES;
    scn_layout_desc known;
    if (out_layout) *out_layout = NULL;
    if (!desc || !out_layout) return sdb_fail(error, SCN_MISUSE, "desc or out_layout is NULL");
    SDB_TRY(sdb_options_read(desc, &known, sizeof known, error));
    if (known.field_count && !known.fields) return sdb_fail(error, SCN_MISUSE, "fields is NULL");
    scn_layout *layout = sdb_calloc(1, sizeof *layout);
    if (!layout) return sdb_no_memory(error);
    atomic_init(&layout->references, 1);
    layout->serial = atomic_fetch_add(&last_serial, 1) + 1;
    layout->desc = known;
    scn_status status = build(layout, error);
    if (status == SCN_OK) {
        *out_layout = layout;
    } else {
        sdb_layout_release(layout);
    }
    return status;
}

const scn_layout *sdb_layout_retain(const scn_layout *layout) {
    if (layout->serial > SDB_BUILT_IN_TYPES)
        atomic_fetch_add(&((scn_layout *)layout)->references, 1);
    return layout;
}

void sdb_layout_release(const scn_layout *layout) {
    if (!layout || layout->serial <= SDB_BUILT_IN_TYPES) return;
    scn_layout *own = (scn_layout *)layout;
    if (atomic_fetch_sub(&own->references, 1) > 1) return;
    sdb_arena_free(&own->arena);
    sdb_free(own);
}

void scn_layout_destroy(scn_layout *layout) { sdb_layout_release(layout); }

const scn_layout_desc *sdb_layout_desc(const scn_layout *layout) { return &layout->desc; }

/* ---- Binding ---- */

static void compare_with_rows(const scn_layout *layout, sdb_binding *binding) {
    size_t same_bytes = 0, same_fields = 0;
    for (size_t at = 0; at < layout->desc.field_count; at++) {
        const scn_field *member = &layout->desc.fields[at];
        const sdb_field *stored = binding->fields[at];
        if (!stored) continue;
        binding->converts |= stored->type != member->type;
        if (stored->size && stored->offset == member->offset && stored->type != SCN_BOOL) {
            same_bytes += stored->size;
            same_fields++;
        }
    }
    binding->identical = !binding->converts && same_bytes && same_bytes == layout->desc.size &&
                         same_bytes == binding->type->rows.width &&
                         same_fields == layout->desc.field_count;
}

static scn_status bind(scn_txn *txn, const scn_layout *layout, sdb_binding **out_binding) {
    if (!layout) return sdb_txn_fail(txn, SCN_MISUSE, "the layout is NULL");
    *out_binding = sdb_map_find_pointer(&txn->bindings, layout->serial);
    if (*out_binding) return SCN_OK;
    size_t size = sizeof(sdb_binding) + layout->desc.field_count * sizeof(sdb_field *);
    sdb_binding *binding = sdb_arena_alloc(&txn->arena, 1, size);
    if (!binding) return sdb_txn_no_memory(txn);
    SDB_TRY(sdb_shape_match(txn, layout->shape, &binding->type, binding->fields));
    if (binding->type) compare_with_rows(layout, binding);
    if (!sdb_map_put_pointer(&txn->bindings, layout->serial, binding))
        return sdb_txn_no_memory(txn);
    *out_binding = binding;
    return SCN_OK;
}

scn_status sdb_layout_bind(scn_txn *txn, const scn_layout *layout,
                           const sdb_binding **out_binding) {
    sdb_binding *binding;
    SDB_TRY(bind(txn, layout, &binding));
    *out_binding = binding;
    return SCN_OK;
}

static scn_status define_and_bind(scn_txn *txn, const scn_layout *layout,
                                  sdb_binding **out_binding) {
    SDB_TRY(sdb_shape_define(txn, layout->shape, false));
    SDB_TRY(bind(txn, layout, out_binding));
    sdb_binding *binding = *out_binding;
    binding->defined = binding->type != NULL;
    for (size_t at = 0; at < layout->desc.field_count; at++)
        binding->defined = binding->defined && binding->fields[at];
    if (binding->defined) return SCN_OK;
    return sdb_txn_fail(txn, SCN_INVALID, "the former names in %s contradict the file's",
                        layout->desc.name);
}

scn_status sdb_layout_bind_to_write(scn_txn *txn, const scn_layout *layout,
                                    const sdb_binding **out_binding) {
    sdb_binding *binding;
    SDB_TRY(bind(txn, layout, &binding));
    if (!binding->defined) {
        size_t savepoint = sdb_txn_atomic_begin(txn);
        SDB_TRY(sdb_txn_atomic_finish(txn, savepoint, define_and_bind(txn, layout, &binding)));
    }
    *out_binding = binding;
    return SCN_OK;
}

scn_status sdb_layout_type(scn_txn *txn, const scn_layout *layout, const sdb_type **out_type) {
    const sdb_binding *binding;
    SDB_TRY(sdb_layout_bind(txn, layout, &binding));
    *out_type = binding->type;
    return SCN_OK;
}

scn_status scn_component_define(scn_txn *txn, const scn_layout *layout) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, layout);
    return sdb_txn_leave_write(txn, sdb_shape_define(txn, layout->shape, true));
}
