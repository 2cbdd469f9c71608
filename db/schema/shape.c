#include "db/schema/shape.h"

#include "db/core/text_checks.h"

#include <stdio.h>
#include <string.h>

/* ---- Defaults ---- */

/* Makes those that are missing and can be made. Names one that cannot in `*out_pending`. */
static scn_status make_defaults(const sdb_codec *codec, const sdb_datatype *owner,
                                sdb_field *fields, size_t count, sdb_default_maker maker,
                                bool *out_progress, sdb_codec *out_pending) {
    sdb_buffer made = {0};
    scn_status status = SCN_OK;
    for (size_t at = 0; at < count && status == SCN_OK; at++) {
        if (fields[at].initial.data) continue;
        sdb_codec named = sdb_codec_at(codec, owner ? owner->name : codec->component, &fields[at]);
        made.size = 0;
        status = maker.make(maker.context, &named, owner, at, &made);
        if (status == SDB_DEFAULT_PENDING) {
            *out_pending = named;
            status = SCN_OK;
        } else if (status == SCN_OK) {
            fields[at].initial =
                (sdb_bytes){sdb_arena_copy(codec->arena, made.data, made.size), made.size};
            if (!fields[at].initial.data || made.failed) status = sdb_no_memory(codec->error);
            *out_progress = true;
        }
    }
    sdb_buffer_free(&made);
    return status;
}

scn_status sdb_struct_defaults_make(const sdb_codec *codec, const sdb_type_set *types,
                                    sdb_default_maker maker) {
    for (;;) {
        bool progress = false;
        sdb_codec pending = {NULL};
        for (size_t at = 0; at < types->count; at++) {
            const sdb_datatype *type = types->named[at];
            if (type->kind == SCN_STRUCT)
                SDB_TRY(make_defaults(codec, type, type->fields, type->field_count, maker,
                                      &progress, &pending));
        }
        if (!pending.field) return SCN_OK;
        if (!progress)
            return sdb_codec_refuse(&pending, SCN_INVALID, "has a default that contains itself");
    }
}

scn_status sdb_component_defaults_make(const sdb_codec *codec, const char *component,
                                       sdb_field *fields, size_t count, sdb_default_maker maker) {
    sdb_codec named = sdb_codec_at(codec, component, NULL), pending;
    return make_defaults(&named, NULL, fields, count, maker, &(bool){false}, &pending);
}

/* ---- Building ---- */

typedef struct builder {
    const sdb_shape_source *source;
    sdb_codec codec; /* a default names no entity */
    sdb_type_set *set;
    scn_types types;
    SDB_ARRAY(const scn_struct_desc *)
    descs; /* for each of the set's named types; NULL for an enum */
} builder;

static scn_status copy_name(const sdb_codec *codec, const char *what, const char *name,
                            const char **out_name) {
    SDB_TRY(sdb_check_short_name(codec->error, what, name));
    *out_name = sdb_arena_copy_text(codec->arena, name);
    return *out_name ? SCN_OK : sdb_no_memory(codec->error);
}

static scn_status copy_names(const sdb_codec *codec, const char *what, const char *name,
                             const char *const *former_names, sdb_field *out) {
    size_t count = 0, kept = 0;
    SDB_TRY(copy_name(codec, what, name, &out->name));
    while (former_names && former_names[count]) count++;
    const char **copies = sdb_arena_alloc(codec->arena, count + 1, sizeof *copies);
    if (!copies) return sdb_no_memory(codec->error);
    for (size_t at = 0; at < count; at++) {
        if (strcmp(former_names[at], name) != 0 && !sdb_names_contain(copies, former_names[at]))
            SDB_TRY(copy_name(codec, "a former name", former_names[at], &copies[kept++]));
    }
    out->former_names = copies;
    return SCN_OK;
}

static scn_status add_named(builder *work, const char *name, const char *const *former_names,
                            const scn_struct_desc *desc, sdb_datatype **out_type) {
    scn_error *error = work->codec.error;
    sdb_field names;
    SDB_TRY(copy_names(&work->codec, "a type's name", name, former_names, &names));
    const sdb_datatype *known = sdb_type_set_find(work->set, name);
    if (known && !strcmp(known->name, name))
        return sdb_fail(error, SCN_EXISTS, "two types are named %s", name);
    sdb_array_push(&work->descs, desc);
    if (work->descs.failed) return sdb_no_memory(error);
    return sdb_type_set_add_named(work->set, desc ? SCN_STRUCT : SCN_ENUM, names.name,
                                  names.former_names, out_type, error);
}

/* Its fields are read when its turn comes. */
static scn_status add_struct(builder *work, const scn_struct_desc *desc,
                             const sdb_datatype **out_type) {
    sdb_datatype *type;
    SDB_TRY(add_named(work, desc->name, desc->former_names, desc, &type));
    if (desc->size > SCN_MAX_VALUE_SIZE || desc->alignment > 16 ||
        (desc->alignment & (desc->alignment - 1)))
        return sdb_fail(work->codec.error, SCN_INVALID, "%s has an impossible size or alignment",
                        desc->name);
    type->c_size = desc->size;
    type->c_alignment = desc->alignment;
    *out_type = type;
    return SCN_OK;
}

static bool enum_fits(const sdb_datatype *type) {
    int64_t lowest = 0, highest = 0;
    for (size_t at = 0; at < type->field_count; at++) {
        if (type->fields[at].number < lowest) lowest = type->fields[at].number;
        if (type->fields[at].number > highest) highest = type->fields[at].number;
    }
    if (type->c_size != 1 && type->c_size != 2)
        return !type->c_size || type->c_size == 4 || type->c_size == 8;
    int64_t limit = (int64_t)1 << (8 * type->c_size - (lowest < 0));
    return lowest >= -limit && highest < limit;
}

static scn_status add_enum(builder *work, const scn_enum_desc *desc,
                           const sdb_datatype **out_type) {
    scn_error *error = work->codec.error;
    sdb_datatype *type;
    SDB_TRY(add_named(work, desc->name, desc->former_names, NULL, &type));
    if (!desc->enumerator_count || !desc->enumerators)
        return sdb_fail(error, SCN_INVALID, "the enum %s has no members", desc->name);
    if (desc->enumerator_count > SCN_MAX_ENUMERATORS)
        return sdb_fail(error, SCN_LIMIT, "the enum %s is over the limit of %d members", desc->name,
                        SCN_MAX_ENUMERATORS);
    type->fields = sdb_arena_alloc(work->codec.arena, desc->enumerator_count, sizeof(sdb_field));
    if (!type->fields) return sdb_no_memory(error);
    for (; type->field_count < desc->enumerator_count; type->field_count++) {
        const scn_enumerator *given = &desc->enumerators[type->field_count];
        sdb_field *enumerator = &type->fields[type->field_count];
        enumerator->number = given->value;
        SDB_TRY(copy_names(&work->codec, "a member's name", given->name, given->former_names,
                           enumerator));
    }
    type->c_size = desc->size;
    *out_type = type;
    if (enum_fits(type))
        return sdb_fields_check_names(type->name, type->fields, type->field_count, error);
    return sdb_fail(error, SCN_INVALID, "the enum %s cannot have a size of %zu", desc->name,
                    desc->size);
}

static bool is_named(const char *given, const char *name) { return given && !strcmp(given, name); }

static scn_status find_type(void *context, const char *name, const sdb_datatype **out_type) {
    builder *work = context;
    *out_type = sdb_type_set_find(work->set, name);
    if (*out_type && !strcmp((*out_type)->name, name)) return SCN_OK;
    for (size_t at = 0; at < work->types.struct_count; at++) {
        if (is_named(work->types.structs[at].name, name))
            return add_struct(work, &work->types.structs[at], out_type);
    }
    for (size_t at = 0; at < work->types.enum_count; at++) {
        if (is_named(work->types.enums[at].name, name))
            return add_enum(work, &work->types.enums[at], out_type);
    }
    if (work->source->txn) return sdb_named_type_require(work->source->txn, name, out_type);
    return sdb_fail(work->codec.error, SCN_INVALID, "unknown type \"%s\"", name);
}

static scn_status read_members(builder *work, const scn_struct_desc *desc, sdb_field **out_fields) {
    scn_error *error = work->codec.error;
    SDB_TRY(sdb_check_field_count(desc->name, desc->member_count, error));
    if (desc->member_count && !desc->members)
        return sdb_fail(error, SCN_MISUSE, "the members of %s are NULL", desc->name);
    *out_fields = sdb_arena_alloc(work->codec.arena, desc->member_count, sizeof **out_fields);
    if (!*out_fields) return sdb_no_memory(error);
    for (size_t at = 0; at < desc->member_count; at++) {
        const scn_member *given = &desc->members[at];
        sdb_field *field = &(*out_fields)[at];
        const sdb_datatype *type;
        SDB_TRY(copy_names(&work->codec, "a field name", given->name, given->former_names, field));
        if (!given->type)
            return sdb_fail(error, SCN_MISUSE, "the type of %s.%s is NULL", desc->name,
                            field->name);
        scn_status status = sdb_datatype_parse(work->set, given->type,
                                               (sdb_type_resolver){find_type, work}, &type, error);
        if (status == SCN_NO_MEMORY || (status != SCN_OK && !error)) return status;
        if (status != SCN_OK)
            return sdb_fail(error, status, "%s.%s: %s", desc->name, field->name, error->message);
        sdb_field_set_datatype(field, type);
        field->c_offset = given->offset;
    }
    return sdb_fields_check_names(desc->name, *out_fields, desc->member_count, error);
}

static scn_status make_default(void *context, const sdb_codec *codec, const sdb_datatype *owner,
                               size_t index, sdb_buffer *out) {
    const builder *work = context;
    const scn_struct_desc *desc = owner ? work->descs.items[owner->index] : work->source->component;
    const scn_value *given = desc->members[index].default_value;
    const sdb_default_reader *reader = work->source->reader;
    const sdb_datatype *type = codec->field->datatype;
    if (given && reader) {
        SDB_TRY(reader->read(reader->context, codec, given, out));
    } else if (given && given->kind != SCN_KIND_NULL) {
        return sdb_value_to_part(codec, type, given, out);
    } else if (desc->defaults && !given) {
        const char *member = (const char *)desc->defaults + codec->field->c_offset;
        SDB_TRY(sdb_member_to_stored(codec, type, member, out));
    } else {
        SDB_TRY(sdb_stored_zero(codec, type, out));
    }
    return sdb_stored_normalise(codec, type, out, 0, NULL);
}

static scn_status build_types(builder *work) {
    for (size_t at = 0; at < work->descs.count; at++) {
        const scn_struct_desc *desc = work->descs.items[at];
        sdb_field *fields;
        if (!desc) continue;
        SDB_TRY(read_members(work, desc, &fields));
        work->set->named[at]->fields = fields;
        work->set->named[at]->field_count = desc->member_count;
    }
    SDB_TRY(sdb_type_set_finish(work->set, work->codec.error));
    return sdb_struct_defaults_make(&work->codec, work->set,
                                    (sdb_default_maker){make_default, work});
}

static scn_status build_component(builder *work, const scn_struct_desc *desc, sdb_shape *shape) {
    const sdb_codec *codec = &work->codec;
    sdb_field names, *fields;
    sdb_type *type = sdb_arena_alloc(codec->arena, 1, sizeof *type);
    if (!type) return sdb_no_memory(codec->error);
    SDB_TRY(copy_names(codec, "a component name", desc->name, desc->former_names, &names));
    SDB_TRY(read_members(work, desc, &fields));
    *type = (sdb_type){0, names.name, names.former_names, fields, desc->member_count};
    shape->component = type;
    shape->c_size = desc->size;
    SDB_TRY(build_types(work));
    SDB_TRY(sdb_fields_place(type->name, fields, type->field_count, &shape->c_size,
                             &shape->c_alignment, codec->error));
    SDB_TRY(sdb_component_defaults_make(codec, type->name, fields, type->field_count,
                                        (sdb_default_maker){make_default, work}));
    return sdb_type_finish(type, fields, codec->arena, codec->error);
}

static scn_status build(builder *work, sdb_shape *shape) {
    const scn_types *types = &work->types;
    const sdb_datatype *added;
    if ((types->struct_count && !types->structs) || (types->enum_count && !types->enums))
        return sdb_fail(work->codec.error, SCN_MISUSE, "structs or enums is NULL");
    for (const char *const *name = work->source->first_types; name && *name; name++)
        SDB_TRY(find_type(work, *name, &added));
    for (size_t at = 0; work->source->takes_all_types && at < types->enum_count; at++)
        SDB_TRY(add_enum(work, &types->enums[at], &added));
    for (size_t at = 0; work->source->takes_all_types && at < types->struct_count; at++)
        SDB_TRY(add_struct(work, &types->structs[at], &added));
    if (work->source->component) return build_component(work, work->source->component, shape);
    return build_types(work);
}

scn_status sdb_shape_build(const sdb_shape_source *source, sdb_arena *arena, sdb_shape **out_shape,
                           scn_error *error) {
    sdb_shape *shape = *out_shape = sdb_arena_alloc(arena, 1, sizeof *shape);
    if (!shape) return sdb_no_memory(error);
    shape->types.arena = arena;
    builder work = {source, {"", error, arena}, &shape->types};
    if (source->types) work.types = *source->types;
    scn_status status = build(&work, shape);
    sdb_array_free(&work.descs);
    return status;
}

/* ---- Members ---- */

scn_status sdb_member_of_field(const sdb_codec *codec, const scn_field *field, scn_member *out) {
    char text[32];
    SDB_TRY(sdb_check_short_name(codec->error, "a field name", field->name));
    if (!sdb_is_simple(field->type))
        return sdb_fail(codec->error, SCN_INVALID, "%s.%s has the unknown type %d",
                        codec->component, field->name, (int)field->type);
    const char *name = scn_type_name(field->type);
    if (!field->count || field->count == SCN_LIST) {
        (void)snprintf(text, sizeof text, "%s%s", name, field->count ? "[]" : "");
    } else if (field->count <= SCN_MAX_PLAIN_SIZE / sdb_type_size(field->type)) {
        (void)snprintf(text, sizeof text, "%s[%u]", name, (unsigned)field->count);
    } else {
        return sdb_fail(codec->error, SCN_LIMIT, "the array %s.%s is over the limit of 1 MiB",
                        codec->component, field->name);
    }
    *out = (scn_member){field->name, sdb_arena_copy_text(codec->arena, text), field->offset,
                        field->former_names};
    return out->type ? SCN_OK : sdb_no_memory(codec->error);
}

scn_status sdb_members_describe(const sdb_codec *codec, const sdb_field *fields, size_t count,
                                bool with_defaults, const scn_member **out_members) {
    scn_member *members = sdb_arena_alloc(codec->arena, count, sizeof *members);
    scn_value *defaults =
        sdb_arena_alloc(codec->arena, with_defaults ? count : 0, sizeof *defaults);
    if (!members || !defaults) return sdb_no_memory(codec->error);
    for (size_t at = 0; at < count; at++) {
        const sdb_field *field = &fields[at];
        members[at] = (scn_member){field->name, sdb_datatype_spelled(field->datatype, codec->arena),
                                   with_defaults ? 0 : field->c_offset, field->former_names};
        if (!members[at].type) return sdb_no_memory(codec->error);
        if (!with_defaults) continue;
        SDB_TRY(sdb_value_from_stored(codec, field, field->initial, &defaults[at]));
        members[at].default_value = &defaults[at];
    }
    *out_members = members;
    return SCN_OK;
}

/* ---- Matching ---- */

const sdb_type *sdb_shape_match(scn_txn *txn, const sdb_type *component,
                                const sdb_field **out_fields) {
    const sdb_type *type = sdb_type_find(txn, component->name);
    for (const char *const *name = component->former_names; *name && !type; name++)
        type = sdb_type_find(txn, *name);
    sdb_fields_match(component->fields, component->field_count, type ? type->fields : NULL,
                     type ? type->field_count : 0, out_fields);
    return type;
}
