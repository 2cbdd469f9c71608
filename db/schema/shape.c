#include "db/schema/shape.h"

#include "db/core/text_checks.h"

#include <string.h>

/* ---- Building ---- */

static scn_status copy_name(const sdb_codec *codec, const char *what, const char *name,
                            const char **out_name) {
    SDB_TRY(sdb_check_short_name(codec->error, what, name));
    *out_name = sdb_arena_copy_text(codec->arena, name);
    return *out_name ? SCN_OK : sdb_no_memory(codec->error);
}

static scn_status copy_former_names(const sdb_codec *codec, const char *present,
                                    const char *const *names, const char *const **out_names) {
    size_t count = 0, kept = 0;
    while (names && names[count]) count++;
    const char **copies = sdb_arena_alloc(codec->arena, count + 1, sizeof *copies);
    if (!copies) return sdb_no_memory(codec->error);
    for (size_t at = 0; at < count; at++) {
        if (strcmp(names[at], present) != 0 && !sdb_names_contain(copies, names[at]))
            SDB_TRY(copy_name(codec, "a former name", names[at], &copies[kept++]));
    }
    *out_names = copies;
    return SCN_OK;
}

scn_status sdb_shape_begin(const sdb_codec *codec, const char *name,
                           const char *const *former_names, size_t field_count, sdb_type *out_shape,
                           sdb_field **out_fields) {
    *out_shape = (sdb_type){.field_count = field_count};
    SDB_TRY(copy_name(codec, "a component name", name, &out_shape->name));
    SDB_TRY(copy_former_names(codec, name, former_names, &out_shape->former_names));
    SDB_TRY(sdb_check_field_count(name, field_count, codec->error));
    *out_fields = sdb_arena_alloc(codec->arena, field_count, sizeof **out_fields);
    return *out_fields ? SCN_OK : sdb_no_memory(codec->error);
}

scn_status sdb_shape_field(const sdb_codec *codec, const scn_field *given, sdb_field *out_field) {
    *out_field = (sdb_field){.type = given->type, .count = given->count};
    SDB_TRY(copy_name(codec, "a field name", given->name, &out_field->name));
    SDB_TRY(copy_former_names(codec, given->name, given->former_names, &out_field->former_names));
    if (!scn_type_name(given->type))
        return sdb_fail(codec->error, SCN_INVALID, "%s.%s has the unknown type %d",
                        codec->component, given->name, (int)given->type);
    if (sdb_member_size(out_field) > SCN_MAX_PLAIN_SIZE)
        return sdb_fail(codec->error, SCN_LIMIT, "the array %s.%s is over the limit of 1 MiB",
                        codec->component, given->name);
    return SCN_OK;
}

scn_status sdb_shape_default(const sdb_codec *codec, scn_status status, sdb_buffer *stored,
                             sdb_field *field) {
    if (status == SCN_OK) {
        const void *copy = sdb_arena_copy(codec->arena, stored->data, stored->size);
        field->initial = (sdb_bytes){copy, stored->size};
        if (!copy || stored->failed) status = sdb_no_memory(codec->error);
    }
    sdb_buffer_free(stored);
    return status;
}

/* ---- Matching ---- */

scn_type sdb_type_widen(scn_type stored, scn_type wanted) {
    if (stored == wanted) return stored;
    if (sdb_is_float(stored) && sdb_is_float(wanted)) return SCN_F64;
    if (sdb_is_float(stored) || sdb_is_float(wanted)) {
        scn_type real = sdb_is_float(stored) ? stored : wanted;
        scn_type whole = sdb_is_float(stored) ? wanted : stored;
        if (!sdb_is_integer(whole) || sdb_type_size(whole) == 8) return 0;
        return sdb_type_size(whole) == 4 ? SCN_F64 : real;
    }
    if (!sdb_is_integer(stored) || !sdb_is_integer(wanted)) return 0;
    if (sdb_is_unsigned(stored) == sdb_is_unsigned(wanted))
        return stored > wanted ? stored : wanted;
    scn_type with_sign = sdb_is_unsigned(stored) ? wanted : stored;
    scn_type without = sdb_is_unsigned(stored) ? stored : wanted;
    if (without == SCN_U64) return stored;
    scn_type enough = (scn_type)(SCN_I16 + (without - SCN_U8));
    return with_sign > enough ? with_sign : enough;
}

/* The ways in which two fields can be the same one, strongest first. */
typedef enum kinship {
    SAME_NAME,
    RENAMED_SINCE,
    RENAMED_IN_FILE,
    SAME_FORMER_NAME,
    KINSHIPS
} kinship;

/* A patch may rename a field and give its old name to a new one. */
static bool was_renamed(const sdb_type *shape, const sdb_type *type, const char *name) {
    for (size_t at = 0; at < shape->field_count; at++) {
        const sdb_field *wanted = &shape->fields[at];
        if (sdb_names_contain(wanted->former_names, name) && !sdb_field_find(type, wanted->name))
            return true;
    }
    return false;
}

static bool are_kin(kinship kind, const sdb_type *shape, const sdb_field *wanted,
                    const sdb_type *type, const sdb_field *stored) {
    switch (kind) {
    case SAME_NAME:
        return !strcmp(wanted->name, stored->name) && !was_renamed(shape, type, stored->name);
    case RENAMED_SINCE: return sdb_names_contain(wanted->former_names, stored->name);
    case RENAMED_IN_FILE: return sdb_names_contain(stored->former_names, wanted->name);
    default: break;
    }
    const char *const *name = wanted->former_names;
    while (*name && !sdb_names_contain(stored->former_names, *name)) name++;
    return *name != NULL;
}

static void match_fields(const sdb_type *shape, const sdb_type *type, const sdb_field **matches) {
    bool taken[SCN_MAX_FIELDS] = {false};
    for (kinship kind = SAME_NAME; kind < KINSHIPS; kind++) {
        for (size_t wanted = 0; wanted < shape->field_count; wanted++) {
            for (size_t at = 0; at < type->field_count && !matches[wanted]; at++) {
                if (taken[at] ||
                    !are_kin(kind, shape, &shape->fields[wanted], type, &type->fields[at]))
                    continue;
                taken[at] = true;
                matches[wanted] = &type->fields[at];
            }
        }
    }
}

scn_status sdb_shape_match(scn_txn *txn, const sdb_type *shape, const sdb_type **out_type,
                           const sdb_field **out_fields) {
    const sdb_type *type = sdb_type_find(txn, shape->name);
    for (const char *const *name = shape->former_names; *name && !type; name++)
        type = sdb_type_find(txn, *name);
    *out_type = type;
    for (size_t at = 0; at < shape->field_count; at++) out_fields[at] = NULL;
    if (type) match_fields(shape, type, out_fields);
    for (size_t at = 0; at < shape->field_count; at++) {
        const sdb_field *wanted = &shape->fields[at], *stored = out_fields[at];
        if (stored &&
            (stored->count != wanted->count || !sdb_type_widen(stored->type, wanted->type)))
            return sdb_txn_fail(txn, SCN_WRONG_TYPE,
                                "%s.%s is stored as %s, which does not convert to %s", shape->name,
                                wanted->name, sdb_field_type_text(stored).text,
                                sdb_field_type_text(wanted).text);
    }
    return sdb_txn_leave(txn, SCN_OK);
}
