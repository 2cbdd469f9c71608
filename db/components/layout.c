#include "db/components/layout.h"

#include "db/components/evolve.h"
#include "db/core/text_checks.h"
#include "scenedb/transform.h"

#include <string.h>

/* ---- Built-in layouts ---- */

static const char *const no_names[] = {NULL};

static const scn_field transform_fields[] = {
    {"position", SCN_VEC3, 0, offsetof(scn_transform, position), no_names},
    {"scale", SCN_F32, 0, offsetof(scn_transform, scale), no_names},
    {"rotation", SCN_QUAT, 0, offsetof(scn_transform, rotation), no_names},
};

static const scn_field post_transform_fields[] = {{"matrix", SCN_MAT4, 0, 0, no_names}};

static const scn_member transform_members[] = {SCN_MEMBER(scn_transform, position, "vec3"),
                                               SCN_MEMBER(scn_transform, scale, "f32"),
                                               SCN_MEMBER(scn_transform, rotation, "quat")};

static const scn_member post_transform_members[] = {{"matrix", "mat4"}};

const scn_layout *scn_layout_transform(void) {
    static const scn_layout layout = {
        .serial = SDB_TYPE_TRANSFORM,
        .desc = {sizeof(scn_layout_desc), "Transform", sizeof(scn_transform), transform_fields,
                 SDB_COUNT(transform_fields), &sdb_identity_transform, no_names},
        .described = {"Transform", sizeof(scn_transform), transform_members,
                      SDB_COUNT(transform_members), &sdb_identity_transform, no_names,
                      sizeof(float)},
        .shape = &sdb_built_in_types[SDB_TYPE_TRANSFORM - 1],
    };
    return &layout;
}

const scn_layout *scn_layout_post_transform(void) {
    static const scn_layout layout = {
        .serial = SDB_TYPE_POST_TRANSFORM,
        .desc = {sizeof(scn_layout_desc), "PostTransform", sizeof(scn_mat4), post_transform_fields,
                 SDB_COUNT(post_transform_fields), &sdb_identity_post_transform, no_names},
        .described = {"PostTransform", sizeof(scn_mat4), post_transform_members,
                      SDB_COUNT(post_transform_members), &sdb_identity_post_transform, no_names,
                      sizeof(float)},
        .shape = &sdb_built_in_types[SDB_TYPE_POST_TRANSFORM - 1],
    };
    return &layout;
}

/* ---- A program's layouts ---- */

/* The description's fields and members, all as members. */
static scn_status as_struct(const sdb_codec *codec, const scn_layout_desc *desc,
                            scn_struct_desc *out) {
    SDB_TRY(sdb_check_short_name(codec->error, "a component name", desc->name));
    SDB_TRY(sdb_check_field_count(desc->name, desc->field_count, codec->error));
    SDB_TRY(sdb_check_field_count(desc->name, desc->member_count, codec->error));
    size_t count = desc->field_count + desc->member_count;
    scn_member *members = sdb_arena_alloc(codec->arena, count, sizeof *members);
    if (!members) return sdb_no_memory(codec->error);
    *out = (scn_struct_desc){desc->name, desc->size,     members,
                             count,      desc->defaults, desc->former_names};
    for (size_t at = 0; at < desc->field_count; at++) {
        SDB_TRY(sdb_member_of_field(codec, &desc->fields[at], members++));
        if (!desc->size)
            return sdb_fail(codec->error, SCN_INVALID, "%s.%s lies outside the struct of 0 bytes",
                            desc->name, desc->fields[at].name);
    }
    if (desc->member_count) memcpy(members, desc->members, desc->member_count * sizeof *members);
    return SCN_OK;
}

/* Replaces each pointer in the layout's description by one to its own copy. */
static scn_status build(scn_layout *layout, const sdb_default_reader *reader, scn_error *error) {
    scn_layout_desc *desc = &layout->desc;
    sdb_codec codec = {desc->name, error, &layout->arena};
    scn_struct_desc given;
    sdb_shape *shape;
    SDB_TRY(as_struct(&codec, desc, &given));
    SDB_TRY(sdb_shape_build(&(sdb_shape_source){&given, desc->types, .reader = reader},
                            &layout->arena, &shape, error));
    const sdb_type *type = layout->shape = shape->component;
    layout->types = &shape->types;
    scn_field *fields = sdb_arena_alloc(&layout->arena, type->field_count, sizeof *fields);
    char *defaults = sdb_arena_alloc(&layout->arena, 1, shape->c_size);
    if (!fields || !defaults) return sdb_no_memory(error);
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        SDB_TRY(sdb_member_from_stored(&codec, (sdb_part){field->datatype, field->initial},
                                       defaults + field->c_offset));
        fields[at] = (scn_field){field->name, field->type, field->count, field->c_offset,
                                 field->former_names};
    }
    *desc = (scn_layout_desc){sizeof *desc,      type->name, shape->c_size,     fields,
                              type->field_count, defaults,   type->former_names};
    layout->described =
        (scn_struct_desc){type->name,         shape->c_size,     NULL, type->field_count, defaults,
                          type->former_names, shape->c_alignment};
    return sdb_members_describe(&codec, type->fields, type->field_count, false,
                                &layout->described.members);
}

scn_status scn_layout_create(const scn_layout_desc *desc, scn_layout **out_layout,
                             scn_error *error) {
    return sdb_layout_create(desc, NULL, out_layout, error);
}

scn_status sdb_layout_create(const scn_layout_desc *desc, const sdb_default_reader *reader,
                             scn_layout **out_layout, scn_error *error) {
    static atomic_uint_fast64_t last_serial = SDB_BUILT_IN_TYPES;
    scn_layout_desc known;
    if (out_layout) *out_layout = NULL;
    if (!desc || !out_layout) return sdb_fail(error, SCN_MISUSE, "desc or out_layout is NULL");
    SDB_TRY(sdb_options_read(desc, &known, sizeof known, error));
    if (known.field_count && !known.fields) return sdb_fail(error, SCN_MISUSE, "fields is NULL");
    if (known.member_count && !known.members) return sdb_fail(error, SCN_MISUSE, "members is NULL");
    scn_layout *layout = sdb_calloc(1, sizeof *layout);
    if (!layout) return sdb_no_memory(error);
    atomic_init(&layout->references, 1);
    layout->serial = atomic_fetch_add(&last_serial, 1) + 1;
    layout->desc = known;
    scn_status status = build(layout, reader, error);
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

const sdb_type *sdb_layout_shape(const scn_layout *layout) { return layout->shape; }

const scn_struct_desc *scn_layout_describe(const scn_layout *layout) {
    return layout ? &layout->described : NULL;
}

bool sdb_layout_is_flat(const scn_layout *layout) {
    for (size_t at = 0; at < layout->shape->field_count; at++) {
        if (!layout->shape->fields[at].size) return false;
    }
    return true;
}

/* ---- Binding ---- */

static bool has_one_name(const char *stored, const char *name, const char *const *former_names) {
    return !*former_names && !strcmp(stored, name);
}

/* The usual case, in which a transaction's first write need not draft a change to find none. */
static bool is_plainly_defined(const sdb_type *shape, const sdb_binding *binding) {
    for (size_t at = 0; at < shape->field_count; at++) {
        const sdb_field *member = &shape->fields[at], *stored = binding->fields[at].stored;
        if (!stored || binding->fields[at].plans.to_stored ||
            member->datatype->holds & SDB_HOLDS_NAMED ||
            !has_one_name(stored->name, member->name, member->former_names))
            return false;
    }
    return has_one_name(binding->type->name, shape->name, shape->former_names);
}

static void compare_with_rows(const scn_layout *layout, sdb_binding *binding) {
    size_t same_bytes = 0, covered = 0, plain = 0;
    binding->reads_as_is = binding->writes_as_is = true;
    for (size_t at = 0; at < layout->desc.field_count; at++) {
        const sdb_field *member = &layout->shape->fields[at];
        sdb_bound_field *bound = &binding->fields[at];
        bound->reads_as_is = bound->stored && !bound->plans.to_wanted &&
                             member->datatype->verbatim &&
                             !(member->datatype->holds & SDB_HOLDS_RESTRICTED);
        bound->writes_as_is =
            bound->reads_as_is && !(member->datatype->holds & SDB_HOLDS_REFERENCE);
        binding->reads_as_is &= bound->reads_as_is;
        binding->writes_as_is &= bound->writes_as_is;
        if (bound->reads_as_is && bound->stored->offset == member->c_offset)
            same_bytes += member->size;
        covered += bound->stored && bound->stored->size;
    }
    for (size_t at = 0; at < binding->type->field_count; at++)
        plain += binding->type->fields[at].size != 0;
    binding->defined = is_plainly_defined(layout->shape, binding);
    binding->covers_row = covered == plain;
    binding->identical =
        same_bytes && same_bytes == layout->desc.size && same_bytes == binding->type->rows.width;
}

/* A binding may outlast its layout, so the name is copied. */
static const char *new_name(scn_txn *txn, const char *stored, const char *wanted) {
    if (!strcmp(stored, wanted)) return NULL;
    const char *copy = sdb_arena_copy_text(&txn->arena, wanted);
    sdb_txn_check_memory(txn, !copy);
    return copy;
}

static scn_status match(scn_txn *txn, const sdb_type *shape, sdb_binding *binding) {
    const sdb_field *matches[SCN_MAX_FIELDS];
    sdb_planner planner = {&txn->arena, &txn->error};
    binding->type = sdb_shape_match(txn, shape, matches);
    if (!binding->type) return SCN_OK;
    binding->new_name = new_name(txn, binding->type->name, shape->name);
    binding->field_count = shape->field_count;
    for (size_t at = 0; at < shape->field_count; at++) {
        sdb_bound_field *bound = &binding->fields[at];
        bound->stored = matches[at];
        if (!bound->stored) continue;
        bound->new_name = new_name(txn, bound->stored->name, shape->fields[at].name);
        SDB_TRY(sdb_conversions_plan(&planner, shape->name, bound->stored, &shape->fields[at],
                                     &bound->plans));
    }
    return SCN_OK;
}

static scn_status bind(scn_txn *txn, const scn_layout *layout, sdb_binding **out_binding) {
    if (!layout) return sdb_txn_fail(txn, SCN_MISUSE, "the layout is NULL");
    *out_binding = sdb_map_find_pointer(&txn->bindings, layout->serial);
    if (*out_binding) return SCN_OK;
    size_t size = sizeof(sdb_binding) + layout->desc.field_count * sizeof(sdb_bound_field);
    sdb_binding *binding = sdb_arena_alloc(&txn->arena, 1, size);
    if (!binding) return sdb_txn_no_memory(txn);
    SDB_TRY(sdb_codec_status(txn, match(txn, layout->shape, binding)));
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
    SDB_TRY(sdb_schema_evolve(txn, layout->types, layout->shape, false));
    SDB_TRY(bind(txn, layout, out_binding));
    sdb_binding *binding = *out_binding;
    binding->defined = binding->type != NULL;
    for (size_t at = 0; at < layout->desc.field_count; at++)
        binding->defined = binding->defined && binding->fields[at].stored;
    if (binding->defined) return SCN_OK;
    return sdb_txn_fail(txn, SCN_INVALID, "the former names in %s contradict the file's",
                        layout->desc.name);
}

scn_status sdb_layout_bind_to_write(scn_txn *txn, const scn_layout *layout,
                                    const sdb_binding **out_binding) {
    sdb_binding *binding;
    SDB_TRY(bind(txn, layout, &binding));
    if (!binding->defined) SDB_TRY(define_and_bind(txn, layout, &binding));
    *out_binding = binding;
    return SCN_OK;
}

scn_status sdb_layout_type(scn_txn *txn, const scn_layout *layout, const sdb_type **out_type) {
    const sdb_binding *binding;
    SDB_TRY(sdb_layout_bind(txn, layout, &binding));
    *out_type = binding->type;
    return SCN_OK;
}

const sdb_type *sdb_renamed_type_find(const scn_txn *txn, const char *name) {
    for (size_t slot = 0; slot < txn->bindings.capacity; slot++) {
        const sdb_binding *binding = sdb_map_pointer_at(&txn->bindings, slot);
        if (binding && binding->new_name && !strcmp(binding->new_name, name)) return binding->type;
    }
    return NULL;
}

const sdb_field *sdb_renamed_field_find(const scn_txn *txn, const sdb_type *type,
                                        const char *name) {
    for (size_t slot = 0; slot < txn->bindings.capacity; slot++) {
        const sdb_binding *binding = sdb_map_pointer_at(&txn->bindings, slot);
        for (size_t at = 0; binding && binding->type == type && at < binding->field_count; at++) {
            const sdb_bound_field *bound = &binding->fields[at];
            if (bound->new_name && !strcmp(bound->new_name, name)) return bound->stored;
        }
    }
    return NULL;
}

scn_status scn_component_define(scn_txn *txn, const scn_layout *layout) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, layout);
    return sdb_txn_leave_write(txn, sdb_schema_evolve(txn, layout->types, layout->shape, true));
}
