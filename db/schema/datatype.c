#include "db/schema/datatype.h"

#include "storage/support/text.h"

#include <stdalign.h>
#include <string.h>

/* ---- The types that have no parts to choose ---- */

#define PLAIN(type, spelled, bytes, aligned, ...)                                                  \
    [type] = {type,                                                                                \
              .name = (spelled),                                                                   \
              .size = (bytes),                                                                     \
              .least_size = (bytes),                                                               \
              .alignment = (aligned),                                                              \
              .c_size = (bytes),                                                                   \
              .c_alignment = (aligned),                                                            \
              .verbatim = true,                                                                    \
              .state = SDB_MEASURED,                                                               \
              __VA_ARGS__}
#define NUMBER(type, spelled, bytes) PLAIN(type, spelled, bytes, bytes, .holds = 0)
#define VECTOR(type, spelled, floats)                                                              \
    PLAIN(type, spelled, 4 * (floats), 4, .count = (floats), .element = &sdb_simple_types[SCN_F32])
#define SIZED(type, spelled, c_type, contents)                                                     \
    {                                                                                              \
        type, .name = (spelled), .least_size = 1, .alignment = 1, .holds = (contents),             \
              .c_size = sizeof(c_type), .c_alignment = alignof(c_type), .state = SDB_MEASURED      \
    }

const sdb_datatype sdb_simple_types[SCN_ENTITY + 1] = {
    PLAIN(SCN_BOOL, "bool", 1, 1, .holds = SDB_HOLDS_RESTRICTED),
    NUMBER(SCN_I8, "i8", 1),
    NUMBER(SCN_I16, "i16", 2),
    NUMBER(SCN_I32, "i32", 4),
    NUMBER(SCN_I64, "i64", 8),
    NUMBER(SCN_U8, "u8", 1),
    NUMBER(SCN_U16, "u16", 2),
    NUMBER(SCN_U32, "u32", 4),
    NUMBER(SCN_U64, "u64", 8),
    NUMBER(SCN_F32, "f32", 4),
    NUMBER(SCN_F64, "f64", 8),
    VECTOR(SCN_VEC2, "vec2", 2),
    VECTOR(SCN_VEC3, "vec3", 3),
    VECTOR(SCN_VEC4, "vec4", 4),
    VECTOR(SCN_QUAT, "quat", 4),
    VECTOR(SCN_MAT4, "mat4", 16),
    [SCN_STRING] = SIZED(SCN_STRING, "string", scn_slice, SDB_HOLDS_SIZED),
    [SCN_BYTES] = SIZED(SCN_BYTES, "bytes", scn_slice, SDB_HOLDS_SIZED),
    PLAIN(SCN_ENTITY, "entity", 8, 8, .holds = SDB_HOLDS_REFERENCE),
};

const sdb_datatype sdb_any_type =
    SIZED(SCN_ANY, "any", scn_value, SDB_HOLDS_SIZED | SDB_HOLDS_REFERENCE | SDB_HOLDS_MAP);

const char *scn_type_name(scn_type type) {
    static const char *const nested[] = {"array", "map",  "optional", "struct",
                                         "enum",  "char", "any"};
    if (type >= SCN_ARRAY && type <= SCN_ANY) return nested[type - SCN_ARRAY];
    return sdb_is_simple(type) ? sdb_simple_types[type].name : NULL;
}

size_t sdb_type_size(scn_type type) {
    return sdb_is_simple(type) ? sdb_simple_types[type].c_size : 0;
}

size_t scn_type_size(scn_type type) { return sdb_type_size(type); }

size_t sdb_type_floats(scn_type type) {
    return sdb_is_simple(type) ? sdb_simple_types[type].count : 0;
}

/* ---- Making types ---- */

static scn_status add_node(sdb_type_set *set, const sdb_datatype *parts, sdb_datatype **out_type,
                           scn_error *error) {
    *out_type = sdb_arena_copy(set->arena, parts, sizeof *parts);
    if (!*out_type) return sdb_no_memory(error);
    (*out_type)->older = set->newest;
    set->newest = *out_type;
    return SCN_OK;
}

static bool is_key(scn_type type) {
    return sdb_is_text(type) || sdb_is_integer(type) || type == SCN_ENUM || type == SCN_ENTITY;
}

scn_status sdb_type_set_add(sdb_type_set *set, sdb_datatype parts, const sdb_datatype **out_type,
                            scn_error *error) {
    scn_type inner = parts.element ? parts.element->kind : SCN_BOOL;
    if (parts.kind == SCN_MAP && !is_key(parts.key->kind))
        return sdb_fail(error, SCN_INVALID,
                        "a map's keys are text, integers, enums or entities, not %s",
                        sdb_datatype_text(parts.key).text);
    if (parts.kind == SCN_OPTIONAL &&
        (inner == SCN_OPTIONAL || inner == SCN_ANY || inner == SCN_ENTITY))
        return sdb_fail(error, SCN_INVALID, "%s can be null as it is, so it takes no \"?\"",
                        sdb_datatype_text(parts.element).text);
    if (parts.kind == SCN_CHARS && (!parts.count || parts.count == SCN_LIST))
        return sdb_fail(error, SCN_INVALID, "char needs a length, as in char[16]; or use string");
    sdb_datatype *added;
    SDB_TRY(add_node(set, &parts, &added, error));
    *out_type = added;
    return SCN_OK;
}

scn_status sdb_type_set_add_named(sdb_type_set *set, scn_type kind, const char *name,
                                  const char *const *former_names, sdb_datatype **out_type,
                                  scn_error *error) {
    if (set->count == SCN_MAX_NAMED_TYPES)
        return sdb_fail(error, SCN_LIMIT, "%s would be over the limit of %d structs and enums",
                        name, SCN_MAX_NAMED_TYPES);
    if (set->count == set->capacity) {
        sdb_datatype **more = sdb_arena_alloc(set->arena, 2 * set->count + 8, sizeof(void *));
        if (!more) return sdb_no_memory(error);
        for (size_t at = 0; at < set->count; at++) more[at] = set->named[at];
        set->named = more;
        set->capacity = 2 * set->count + 8;
    }
    sdb_datatype parts = {kind, .name = name, .former_names = former_names, .index = set->count};
    SDB_TRY(add_node(set, &parts, out_type, error));
    set->named[set->count++] = *out_type;
    return SCN_OK;
}

sdb_datatype *sdb_type_set_find(const sdb_type_set *set, const char *name) {
    sdb_datatype *former = NULL;
    for (size_t at = 0; at < set->count; at++) {
        if (!strcmp(set->named[at]->name, name)) return set->named[at];
        if (sdb_names_contain(set->named[at]->former_names, name)) former = set->named[at];
    }
    return former;
}

/* ---- Measuring ---- */

static scn_status measure(const sdb_datatype *unmeasured, int depth, scn_error *error);

static scn_status refuse_size(const sdb_datatype *type, scn_error *error) {
    return sdb_fail(error, SCN_LIMIT, "the type %s is over the limit of 1 MiB",
                    sdb_datatype_text(type).text);
}

static scn_status measure_array(sdb_datatype *type, int depth, scn_error *error) {
    const sdb_datatype *element = type->element;
    SDB_TRY(measure(element, depth + 1, error));
    if (type->count > SCN_MAX_PLAIN_SIZE / element->least_size ||
        type->count > SCN_MAX_VALUE_SIZE / element->c_size)
        return refuse_size(type, error);
    type->size = element->size * type->count;
    type->least_size = element->least_size * type->count;
    type->alignment = element->alignment;
    type->depth = element->depth + 1;
    type->c_size = element->c_size * type->count;
    type->c_alignment = element->c_alignment;
    type->verbatim = element->verbatim;
    return SCN_OK;
}

static scn_status measure_struct(sdb_datatype *type, int depth, scn_error *error) {
    bool is_plain = type->field_count != 0;
    type->depth = 1;
    for (size_t at = 0; at < type->field_count; at++) {
        sdb_field *field = &type->fields[at];
        SDB_TRY(measure(field->datatype, depth + 1, error));
        field->offset = type->least_size;
        field->size = field->datatype->size;
        is_plain = is_plain && field->size;
        type->least_size += field->datatype->least_size;
        if (type->least_size > SCN_MAX_PLAIN_SIZE) return refuse_size(type, error);
        if (field->datatype->depth >= type->depth) type->depth = field->datatype->depth + 1;
    }
    SDB_TRY(sdb_fields_place(type->name, type->fields, type->field_count, &type->c_size,
                             &type->c_alignment, error));
    if (!type->c_size) type->c_size = 1;
    type->size = is_plain ? type->least_size : 0;
    if (!type->least_size) type->least_size = 1;
    type->verbatim = type->size == type->c_size;
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        type->verbatim &= field->datatype->verbatim && field->offset == field->c_offset;
    }
    type->holds |= SDB_HOLDS_NAMED;
    return SCN_OK;
}

static void measure_enum(sdb_datatype *type) {
    type->size = type->least_size = type->alignment = sizeof(int32_t);
    if (!type->c_size) type->c_size = sizeof(int32_t);
    type->c_alignment = type->c_size;
    type->verbatim = type->c_size == type->size;
    for (size_t at = 0; at < type->field_count; at++) type->c_signed |= type->fields[at].number < 0;
    type->holds |= SDB_HOLDS_RESTRICTED | SDB_HOLDS_NAMED;
}

/* What a list, a map or an optional holds may be the struct that is being measured. */
static scn_status measure_parts(sdb_datatype *type, int depth, scn_error *error) {
    type->alignment = 1;
    if (type->kind == SCN_STRUCT) return measure_struct(type, depth, error);
    if (type->kind == SCN_ARRAY && !sdb_is_list(type)) return measure_array(type, depth, error);
    if (type->kind == SCN_ENUM) {
        measure_enum(type);
    } else if (type->kind == SCN_CHARS) {
        if (type->count > SCN_MAX_PLAIN_SIZE) return refuse_size(type, error);
        type->c_size = type->size = type->least_size = type->count;
        type->c_alignment = 1;
        type->verbatim = true;
        type->holds |= SDB_HOLDS_RESTRICTED;
    } else {
        type->least_size = 1;
        type->depth = 1;
        type->c_size = type->kind == SCN_OPTIONAL ? sizeof(void *) : sizeof(scn_slice);
        type->c_alignment = alignof(scn_slice);
        if (type->kind == SCN_MAP) type->holds |= SDB_HOLDS_MAP;
    }
    return SCN_OK;
}

static scn_status measure(const sdb_datatype *unmeasured, int depth, scn_error *error) {
    if (unmeasured->state == SDB_MEASURED) return SCN_OK;
    sdb_datatype *type =
        (sdb_datatype *)unmeasured; /* so it is of the set that is being finished */
    if (type->state == SDB_MEASURING)
        return sdb_fail(error, SCN_INVALID,
                        "%s contains itself, which it can only in a list, a map or with \"?\"",
                        sdb_datatype_text(type).text);
    type->state = SDB_MEASURING;
    if (depth <= SCN_MAX_VALUE_DEPTH) SDB_TRY(measure_parts(type, depth, error));
    if (depth > SCN_MAX_VALUE_DEPTH || type->depth > SCN_MAX_VALUE_DEPTH)
        return sdb_fail(error, SCN_LIMIT, "types nest past the limit of %d at %s",
                        SCN_MAX_VALUE_DEPTH, sdb_datatype_text(type).text);
    if (!type->size) type->holds |= SDB_HOLDS_SIZED;
    type->state = SDB_MEASURED;
    return SCN_OK;
}

/* Passes each type's `holds` on to those that contain it. */
static void type_set_spread(sdb_type_set *set) {
    for (bool grew = true; grew;) {
        grew = false;
        for (sdb_datatype *type = set->newest; type; type = type->older) {
            unsigned before = type->holds;
            if (type->element) type->holds |= type->element->holds;
            if (type->key) type->holds |= type->key->holds;
            for (size_t at = 0; type->kind == SCN_STRUCT && at < type->field_count; at++)
                type->holds |= type->fields[at].datatype->holds;
            grew |= type->holds != before;
        }
    }
}

scn_status sdb_type_set_finish(sdb_type_set *set, scn_error *error) {
    for (size_t at = 0; at < set->count; at++) SDB_TRY(measure(set->named[at], 0, error));
    for (sdb_datatype *type = set->newest; type; type = type->older)
        SDB_TRY(measure(type, 0, error));
    type_set_spread(set);
    return SCN_OK;
}

/* ---- Fields ---- */

void sdb_field_set_datatype(sdb_field *field, const sdb_datatype *type) {
    bool is_array = type->kind == SCN_ARRAY;
    field->datatype = type;
    field->type = is_array ? type->element->kind : type->kind;
    field->count = is_array ? type->count : 0;
}

static scn_status check_place(const char *owner, const sdb_field *fields, size_t index,
                              size_t struct_size, scn_error *error) {
    size_t offset = fields[index].c_offset, size = fields[index].datatype->c_size;
    if (offset > struct_size || size > struct_size - offset)
        return sdb_fail(error, SCN_INVALID, "%s.%s lies outside the struct of %zu bytes", owner,
                        fields[index].name, struct_size);
    for (size_t at = 0; at < index; at++) {
        size_t other = fields[at].c_offset;
        if (offset < other + fields[at].datatype->c_size && other < offset + size)
            return sdb_fail(error, SCN_INVALID, "%s.%s overlaps %s in the struct", owner,
                            fields[index].name, fields[at].name);
    }
    return SCN_OK;
}

scn_status sdb_fields_place(const char *owner, sdb_field *fields, size_t count, size_t *size,
                            size_t *alignment, scn_error *error) {
    size_t end = 0, strictest = 1;
    for (size_t at = 0; at < count; at++) {
        const sdb_datatype *type = fields[at].datatype;
        if (type->c_alignment > strictest) strictest = type->c_alignment;
        if (*size) {
            SDB_TRY(check_place(owner, fields, at, *size, error));
        } else {
            fields[at].c_offset = sdb_align(end, type->c_alignment);
            end = fields[at].c_offset + type->c_size;
        }
    }
    if (!*alignment) *alignment = strictest;
    if (!*size) *size = sdb_align(end, *alignment);
    return SCN_OK;
}

bool sdb_names_contain(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

static bool is_name(const char *known, const char *name, size_t size) {
    size_t at = 0;
    while (at < size && known[at] && known[at] == name[at]) at++;
    return at == size && !known[at];
}

const sdb_field *sdb_fields_find(const sdb_field *fields, size_t count, const char *name,
                                 size_t name_size) {
    const sdb_field *former = NULL;
    for (size_t at = 0; at < count; at++) {
        if (is_name(fields[at].name, name, name_size)) return &fields[at];
        for (const char *const *known = fields[at].former_names; *known; known++) {
            if (is_name(*known, name, name_size)) former = &fields[at];
        }
    }
    return former;
}

scn_status sdb_fields_require(const char *owner, const sdb_field *fields, size_t count,
                              const char *name, size_t name_size, const sdb_field **out_field,
                              scn_error *error) {
    *out_field = sdb_fields_find(fields, count, name, name_size);
    if (*out_field) return SCN_OK;
    char typed[2 * SCN_MAX_NAME];
    sdb_text_copy_out(name, name_size, typed, sizeof typed);
    const char *what = count && !fields->datatype ? "member" : "field";
    sdb_hint hint = {.typed = typed};
    for (size_t at = 0; at < count; at++) sdb_hint_offer(&hint, fields[at].name);
    if (!hint.best)
        return sdb_fail(error, SCN_NOT_FOUND, "%s has no %s \"%s\"", owner, what, typed);
    return sdb_fail(error, SCN_NOT_FOUND, "%s has no %s \"%s\"; did you mean \"%s\"?", owner, what,
                    typed, hint.best);
}

scn_status sdb_fields_check_names(const char *owner, const sdb_field *fields, size_t count,
                                  scn_error *error) {
    for (size_t at = 0; at < count; at++) {
        const char *name = fields[at].name;
        bool is_field = fields[at].datatype != NULL;
        for (size_t earlier = 0; earlier < at; earlier++) {
            if (strcmp(fields[earlier].name, name) == 0)
                return sdb_fail(error, SCN_EXISTS, "%s cannot have two %s named %s", owner,
                                is_field ? "fields" : "members", name);
            if (is_field && sdb_text_equal_folded(fields[earlier].name, name))
                return sdb_fail(error, SCN_EXISTS,
                                "%s cannot have both the fields %s and %s: names must differ by "
                                "more than letter case",
                                owner, fields[earlier].name, name);
            if (!is_field && fields[earlier].number == fields[at].number)
                return sdb_fail(error, SCN_EXISTS, "%s cannot give %s and %s the same value", owner,
                                fields[earlier].name, name);
        }
    }
    return SCN_OK;
}

const sdb_field *sdb_enumerator_of(const sdb_datatype *type, int64_t number) {
    if ((uint64_t)number < type->field_count && type->fields[number].number == number)
        return &type->fields[number];
    for (size_t at = 0; at < type->field_count; at++) {
        if (type->fields[at].number == number) return &type->fields[at];
    }
    return NULL;
}
