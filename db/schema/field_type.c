/* What there is to know about each type of field. */
#include "db/schema/schema.h"

#include <stdio.h>

static const struct {
    const char *name;
    uint8_t size, alignment, floats;
} types[] = {
    [SCN_BOOL] = {"bool", 1, 1},
    [SCN_I8] = {"i8", 1, 1},
    [SCN_I16] = {"i16", 2, 2},
    [SCN_I32] = {"i32", 4, 4},
    [SCN_I64] = {"i64", 8, 8},
    [SCN_U8] = {"u8", 1, 1},
    [SCN_U16] = {"u16", 2, 2},
    [SCN_U32] = {"u32", 4, 4},
    [SCN_U64] = {"u64", 8, 8},
    [SCN_F32] = {"f32", 4, 4},
    [SCN_F64] = {"f64", 8, 8},
    [SCN_VEC2] = {"vec2", 8, 4, 2},
    [SCN_VEC3] = {"vec3", 12, 4, 3},
    [SCN_VEC4] = {"vec4", 16, 4, 4},
    [SCN_QUAT] = {"quat", 16, 4, 4},
    [SCN_MAT4] = {"mat4", 64, 4, 16},
    [SCN_STRING] = {"string", sizeof(scn_slice), 1},
    [SCN_BYTES] = {"bytes", sizeof(scn_slice), 1},
    [SCN_ENTITY] = {"entity", 8, 8},
};

const char *scn_type_name(scn_type type) {
    return (size_t)type < SDB_COUNT(types) ? types[type].name : NULL;
}

size_t sdb_type_size(scn_type type) { return types[type].size; }
size_t sdb_type_alignment(scn_type type) { return types[type].alignment; }
size_t sdb_type_floats(scn_type type) { return types[type].floats; }

size_t sdb_member_size(const sdb_field *field) {
    if (field->count == SCN_LIST) return sizeof(scn_slice);
    return sdb_type_size(field->type) * (field->count ? field->count : 1);
}

sdb_type_text sdb_field_type_text(const sdb_field *field) {
    sdb_type_text out;
    const char *name = types[field->type].name;
    if (field->count && field->count != SCN_LIST) {
        (void)snprintf(out.text, sizeof out.text, "%s[%u]", name, (unsigned)field->count);
    } else {
        (void)snprintf(out.text, sizeof out.text, "%s%s", name, field->count ? "[]" : "");
    }
    return out;
}

bool sdb_field_column_suffix(const sdb_field *field, size_t nth, sdb_buffer *out) {
    size_t floats = field->count ? 0 : sdb_type_floats(field->type);
    if (nth >= floats) return nth == 0;
    if (field->type == SCN_MAT4) {
        sdb_buffer_printf(out, "_%zu", nth);
    } else {
        sdb_buffer_printf(out, "_%c", "xyzw"[nth]);
    }
    return true;
}
