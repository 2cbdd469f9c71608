#include "db/formats/unity/fields.h"

#include "storage/support/hash.h"
#include "storage/support/number.h"

#include <math.h>
#include <stdio.h>

enum { MAX_NUMBER_SIZE = 64 };

scn_status sdb_unity_read_integer(sdb_unity *unity, const sdb_json *item, int64_t *out_number) {
    if (!item || sdb_json_signed(item, out_number)) return SCN_OK;
    return sdb_unity_refuse(unity, "%s is \"%.40s\", not a whole number", item->key, item->text);
}

/* Unity never groups digits, so a comma can only be the decimal mark of the writer's locale. */
static bool parse_with_comma(const char *text, size_t size, double *out_number) {
    char copy[MAX_NUMBER_SIZE];
    const char *comma = memchr(text, ',', size);
    if (!comma || size > sizeof copy) return false;
    memcpy(copy, text, size);
    copy[comma - text] = '.';
    return sdb_parse_f64(copy, size, out_number);
}

scn_status sdb_unity_read_real(sdb_unity *unity, const sdb_json *item, float *out_number) {
    double real = NAN;
    if (!item) return SCN_OK;
    bool negative = item->text[0] == '-';
    const char *unsigned_text = negative ? item->text + 1 : item->text;
    if (!strcmp(unsigned_text, "Infinity")) {
        real = negative ? -INFINITY : INFINITY;
    } else if (parse_with_comma(item->text, item->size, &real)) {
        unity->has_decimal_comma = true;
    } else if (strcmp(unsigned_text, "NaN") != 0 && !sdb_json_real(item, &real)) {
        return sdb_unity_refuse(unity, "%s is \"%.40s\", not a number", item->key, item->text);
    }
    *out_number = (float)real;
    return SCN_OK;
}

static bool is_fraction(const sdb_json *member) {
    return member->kind == SDB_JSON_STRING && !member->size && member->key[0] >= '0' &&
           member->key[0] <= '9';
}

/* To YAML, the comma in {x: 1,5} ends the member x, and starts one that is named 5. */
static scn_status read_axis(sdb_unity *unity, const sdb_json *axis, const sdb_json *end,
                            float *out) {
    char text[MAX_NUMBER_SIZE];
    const sdb_json *next = axis + axis->span;
    if (next == end || !is_fraction(next)) return sdb_unity_read_real(unity, axis, out);
    int size = snprintf(text, sizeof text, "%.24s,%.36s", axis->text, next->key);
    if (next + 1 < end && is_fraction(next + 1))
        return sdb_unity_refuse(unity, "%s is \"%s,%.20s\", not a number", axis->key, text,
                                next[1].key);
    sdb_json joined = *axis;
    joined.text = text;
    joined.size = (size_t)size;
    return sdb_unity_read_real(unity, &joined, out);
}

scn_status sdb_unity_read_vector(sdb_unity *unity, const sdb_json *vector, float *out,
                                 size_t count) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    if (!vector) return SCN_OK;
    if (vector->kind != SDB_JSON_OBJECT && vector->size)
        return sdb_unity_refuse(unity, "%s is not a vector such as {x: 0, y: 0, z: 0}",
                                vector->key);
    for (size_t at = 0; at < count; at++) {
        const sdb_json *axis = sdb_json_get(vector, axes[at]);
        if (axis) SDB_TRY(read_axis(unity, axis, vector + vector->span, &out[at]));
    }
    return SCN_OK;
}

static scn_status read_text(sdb_unity *unity, const sdb_json *item, const char *what, size_t limit,
                            const char **out_text) {
    if (!sdb_json_is(item, SDB_JSON_STRING)) return SCN_OK;
    SDB_TRY(sdb_builder_check(unity->builder, what, item->text, item->size, limit));
    *out_text = sdb_builder_keep(unity->builder, item->text, item->size);
    return SCN_OK;
}

scn_status sdb_unity_read_guid(sdb_unity *unity, const sdb_json *reference, const char **out_guid) {
    return read_text(unity, sdb_json_get(reference, "guid"), "a guid", SCN_MAX_NAME, out_guid);
}

scn_status sdb_unity_read_reference(sdb_unity *unity, const sdb_json *reference, uint64_t *out_id) {
    int64_t id = 0;
    SDB_TRY(sdb_unity_read_integer(unity, sdb_json_get(reference, "fileID"), &id));
    *out_id = (uint64_t)id;
    return SCN_OK;
}

sdb_unity_source sdb_unity_source_of(const sdb_json *reference) {
    const sdb_json *guid = sdb_json_get(reference, "guid");
    sdb_unity_source source = {0};
    if (!sdb_json_signed(sdb_json_get(reference, "fileID"), &source.file_id) || !source.file_id)
        return source;
    source.hash = sdb_hash(&source.file_id, sizeof source.file_id) * 3;
    if (guid) source.hash += sdb_hash(guid->text, guid->size);
    source.hash |= 1;
    return source;
}

/* A component is listed as `component: {fileID: 1}`, or in old files as `4: {fileID: 1}`. */
scn_status sdb_unity_read_references(sdb_unity *unity, const sdb_json *array, sdb_unity_list *out) {
    *out = (sdb_unity_list){unity->references.count};
    if (!sdb_json_is(array, SDB_JSON_ARRAY)) return SCN_OK;
    SDB_EACH_MEMBER(member, array) {
        bool is_wrapped = member->span > 1 && member[1].kind == SDB_JSON_OBJECT;
        uint64_t id = 0;
        SDB_TRY(sdb_unity_read_reference(unity, is_wrapped ? member + 1 : member, &id));
        if (id) sdb_ids_push(&unity->references, id);
    }
    out->count = unity->references.count - out->first;
    return unity->references.failed ? sdb_no_memory(&unity->builder->txn->error) : SCN_OK;
}

unsigned sdb_unity_identity_field_of(const char *field) {
    static const char *const fields[] = {"m_Name", "m_TagString", "m_IsActive",
                                         "m_StaticEditorFlags", "m_Layer"};
    for (size_t at = 0; at < SDB_COUNT(fields); at++) {
        if (!strcmp(field, fields[at])) return 1U << at;
    }
    return 0;
}

scn_status sdb_unity_read_identity(sdb_unity *unity, const char *field, const sdb_json *value,
                                   sdb_unity_identity *identity) {
    int64_t number = 0;
    if (!strcmp(field, "m_Name"))
        return read_text(unity, value, "a name", SCN_MAX_ENTITY_NAME, &identity->name);
    if (!strcmp(field, "m_TagString"))
        return read_text(unity, value, "a tag", SCN_MAX_NAME, &identity->tag);
    if (!strcmp(field, "m_IsActive")) {
        SDB_TRY(sdb_unity_read_integer(unity, value, &number));
        identity->is_inactive = !number;
    } else if (!strcmp(field, "m_StaticEditorFlags")) {
        SDB_TRY(sdb_unity_read_integer(unity, value, &number));
        identity->is_static = number;
    } else if (!strcmp(field, "m_Layer")) {
        SDB_TRY(sdb_unity_read_integer(unity, value, &number));
        identity->layer = (int32_t)number;
    }
    return SCN_OK;
}
