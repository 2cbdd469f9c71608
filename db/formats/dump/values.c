/* Reading the ids and values of a dump. */
#include "db/formats/dump/dump.h"

#include "db/formats/output.h"
#include "db/formats/unicode.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>

scn_status sdb_dump_read_id(sdb_dump_reader *reader, const sdb_json *item, uint64_t *out_dumped,
                            scn_id *out_id) {
    if (!sdb_json_unsigned(item, out_dumped) || !*out_dumped)
        return sdb_dump_refuse(reader, "an id must be a whole number from 1 up");
    if (*out_dumped > reader->merge.last_id)
        return sdb_dump_refuse(reader,
                               "the id %" PRIu64 " is above the first line's \"last_id\", %" PRIu64,
                               *out_dumped, reader->merge.last_id);
    *out_id = *out_dumped;
    return sdb_merge_id(&reader->merge, out_id);
}

scn_status sdb_dump_read_name(sdb_dump_reader *reader, const sdb_json *item, const char *what,
                              const char **out_name) {
    if (!sdb_json_is(item, SDB_JSON_STRING) || !item->size)
        return sdb_dump_refuse(reader, "%s must be a string that is not empty", what);
    *out_name = item->text;
    return sdb_builder_check(reader->builder, what, item->text, item->size, SCN_MAX_NAME);
}

scn_status sdb_dump_read_members(sdb_dump_reader *reader, const sdb_json *object,
                                 const char *const *keys, const sdb_json **out_members) {
    if (object->kind != SDB_JSON_OBJECT) return sdb_dump_refuse(reader, "expected an object");
    for (size_t at = 0; keys[at]; at++) out_members[at] = NULL;
    SDB_EACH_MEMBER(member, object) {
        size_t at = 0;
        while (keys[at] && (keys[at][0] != member->key[0] || !sdb_json_has_key(member, keys[at])))
            at++;
        if (!keys[at]) return sdb_dump_refuse(reader, "unknown member \"%.64s\"", member->key);
        if (out_members[at]) return sdb_dump_refuse(reader, "\"%s\" is given twice", keys[at]);
        if (member->kind != SDB_JSON_NULL) out_members[at] = member;
    }
    return SCN_OK;
}

/* ---- One element of a field. These give false for an item that is not of the type. ---- */

static void store_low_bytes(uint64_t bits, size_t size, void *out) {
    if (size == 1) *(uint8_t *)out = (uint8_t)bits;
    if (size == 2) memcpy(out, &(uint16_t){(uint16_t)bits}, size);
    if (size == 4) memcpy(out, &(uint32_t){(uint32_t)bits}, size);
    if (size == 8) memcpy(out, &bits, size);
}

static bool read_integer(const sdb_json *item, bool is_signed, size_t size, void *out) {
    uint64_t bits = 0, largest = UINT64_MAX >> (64 - 8 * size + is_signed);
    int64_t number = 0;
    if (is_signed ? !sdb_json_signed(item, &number) : !sdb_json_unsigned(item, &bits)) return false;
    store_low_bytes(is_signed ? (uint64_t)number : bits, size, out);
    return (is_signed ? (uint64_t)(number < 0 ? ~number : number) : bits) <= largest;
}

static bool read_nan(const sdb_json *item, size_t size, void *out) {
    const size_t prefix = strlen("nan:");
    uint64_t bits = size == sizeof(float) ? SDB_PLAIN_NAN32 : SDB_PLAIN_NAN64;
    bool is_valid =
        !strcmp(item->text, "nan") ||
        (item->size == prefix + 2 * size && sdb_starts_with(item->text, prefix, "nan:") &&
         sdb_hex_read(item->text + prefix, item->text + item->size, 2 * size, &bits));
    store_low_bytes(bits, size, out);
    return is_valid;
}

static bool read_float(const sdb_json *item, size_t size, void *out) {
    double real = 0;
    if (item->kind == SDB_JSON_STRING) {
        bool negative = item->text[0] == '-';
        if (strcmp(item->text + negative, "inf") != 0) return read_nan(item, size, out);
        real = negative ? -INFINITY : INFINITY;
    } else if (!sdb_json_real(item, &real) || isinf(size == sizeof real ? real : (float)real)) {
        return false;
    }
    size == sizeof real ? memcpy(out, &real, size)
                        : memcpy(out, &(float){(float)real}, sizeof(float));
    return true;
}

static bool read_floats(const sdb_json *item, size_t count, float *out) {
    if (item->kind != SDB_JSON_ARRAY || item->size != count) return false;
    SDB_EACH_MEMBER(member, item) {
        if (!read_float(member, sizeof *out, out++)) return false;
    }
    return true;
}

static bool read_string(sdb_builder *builder, const sdb_json *item, scn_slice *out) {
    if (item->kind != SDB_JSON_STRING || !sdb_utf8_is_valid(item->text, item->size)) return false;
    *out = sdb_builder_copy(builder, item->text, item->size);
    return true;
}

static bool read_bytes(sdb_builder *builder, const sdb_json *item, scn_slice *out) {
    if (item->kind != SDB_JSON_STRING || item->size % 2) return false;
    uint8_t *bytes = sdb_builder_alloc(builder, item->size / 2, 1);
    *out = (scn_slice){bytes, bytes ? item->size / 2 : 0};
    for (size_t at = 0; bytes && at < out->count; at++) {
        uint64_t byte = 0;
        if (!sdb_hex_read(item->text + 2 * at, item->text + item->size, 2, &byte)) return false;
        bytes[at] = (uint8_t)byte;
    }
    return true;
}

static bool read_plain(sdb_builder *builder, scn_type type, const sdb_json *item, void *out) {
    if (sdb_is_integer(type))
        return read_integer(item, !sdb_is_unsigned(type), sdb_type_size(type), out);
    switch (type) {
    case SCN_BOOL: *(bool *)out = item->text[0] == 't'; return item->kind == SDB_JSON_BOOL;
    case SCN_F32: return read_float(item, sizeof(float), out);
    case SCN_F64: return read_float(item, sizeof(double), out);
    case SCN_STRING: return read_string(builder, item, out);
    case SCN_BYTES: return read_bytes(builder, item, out);
    default: return read_floats(item, sdb_type_floats(type), out);
    }
}

static scn_status read_element(sdb_dump_reader *reader, scn_type type, const sdb_json *item,
                               void *out) {
    if (type == SCN_ENTITY) {
        uint64_t dumped = *(scn_id *)out = SCN_NO_ID;
        return item->kind == SDB_JSON_NULL ? SCN_OK : sdb_dump_read_id(reader, item, &dumped, out);
    }
    if (read_plain(reader->builder, type, item, out)) return SCN_OK;
    sdb_buffer shown = {0};
    sdb_json_append_json(item, &shown);
    scn_status status = sdb_dump_refuse(reader, "%.60s is not a valid %s", sdb_buffer_text(&shown),
                                        scn_type_name(type));
    sdb_buffer_free(&shown);
    return status;
}

/* ---- Values of a type ---- */

static sdb_codec codec_of(const sdb_dump_reader *reader) {
    return (sdb_codec){"the value", &reader->builder->txn->error, .last_id = UINT64_MAX};
}

static scn_status read_part(sdb_dump_reader *reader, const sdb_datatype *type, const sdb_json *item,
                            sdb_buffer *out) {
    size_t start = sdb_part_begin(type, out);
    SDB_TRY(sdb_dump_read_typed(reader, type, item, out));
    sdb_part_end(type, out, start);
    sdb_codec codec = codec_of(reader);
    return sdb_check_appended(&codec, out, start);
}

static scn_status read_array(sdb_dump_reader *reader, const sdb_datatype *type,
                             const sdb_json *item, sdb_buffer *out) {
    if (item->kind != SDB_JSON_ARRAY) return sdb_dump_refuse(reader, "expected an array");
    if (!sdb_is_list(type) && item->size != type->count)
        return sdb_dump_refuse(reader, "expected %" PRIu32 " elements, not %zu", type->count,
                               item->size);
    sdb_codec codec = codec_of(reader);
    size_t start = out->size;
    SDB_EACH_MEMBER(member, item) {
        SDB_TRY(read_part(reader, type->element, member, out));
        SDB_TRY(sdb_check_appended(&codec, out, start));
    }
    return SCN_OK;
}

static sdb_json key_of(const sdb_json *member) {
    return (sdb_json){SDB_JSON_STRING, 1, "", 0, member->key, member->key_size};
}

static scn_status read_map(sdb_dump_reader *reader, const sdb_datatype *type, const sdb_json *item,
                           sdb_buffer *out) {
    if (item->kind != SDB_JSON_OBJECT && item->kind != SDB_JSON_ARRAY)
        return sdb_dump_refuse(reader, "expected an object, or an array of pairs");
    sdb_codec codec = codec_of(reader);
    size_t start = out->size;
    SDB_EACH_MEMBER(member, item) {
        sdb_json name = key_of(member);
        bool is_pair = item->kind == SDB_JSON_ARRAY;
        if (is_pair && (member->kind != SDB_JSON_ARRAY || member->size != 2))
            return sdb_dump_refuse(reader, "expected a pair of a key and a value");
        SDB_TRY(read_part(reader, type->key, is_pair ? member + 1 : &name, out));
        SDB_TRY(
            read_part(reader, type->element, is_pair ? member + 1 + member[1].span : member, out));
        SDB_TRY(sdb_check_appended(&codec, out, start));
    }
    return SCN_OK;
}

static scn_status read_struct(sdb_dump_reader *reader, const sdb_datatype *type,
                              const sdb_json *item, sdb_buffer *out) {
    if (item->kind != SDB_JSON_OBJECT)
        return sdb_dump_refuse(reader, "%s must be an object of fields", type->name);
    size_t used = 0;
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at];
        const sdb_json *given = NULL;
        SDB_EACH_MEMBER(member, item) {
            if (!given && sdb_json_has_key(member, field->name)) given = member;
        }
        used += given != NULL;
        SDB_TRY(given ? read_part(reader, field->datatype, given, out)
                      : sdb_part_append_default(field, out));
    }
    if (used == item->size) return SCN_OK;
    SDB_EACH_MEMBER(member, item) {
        if (!sdb_fields_find(type->fields, type->field_count, member->key, member->key_size))
            return sdb_dump_refuse(reader, "%s has no field \"%.255s\"", type->name, member->key);
    }
    return sdb_dump_refuse(reader, "a field of %s is given twice, or by a former name", type->name);
}

static scn_status read_simple(sdb_dump_reader *reader, const sdb_datatype *type,
                              const sdb_json *item, sdb_buffer *out) {
    union {
        scn_slice slice;
        scn_id id;
        float floats[16];
    } read = {{NULL, 0}};
    SDB_TRY(read_element(reader, type->kind, item, &read));
    sdb_buffer_append(out, type->size ? &read : read.slice.data,
                      type->size ? type->size : read.slice.count);
    return SCN_OK;
}

scn_status sdb_dump_read_typed(sdb_dump_reader *reader, const sdb_datatype *type,
                               const sdb_json *item, sdb_buffer *out) {
    switch (type->kind) {
    case SCN_ARRAY: return read_array(reader, type, item, out);
    case SCN_MAP: return read_map(reader, type, item, out);
    case SCN_STRUCT: return read_struct(reader, type, item, out);
    case SCN_OPTIONAL:
        return item->kind == SDB_JSON_NULL ? SCN_OK : read_part(reader, type->element, item, out);
    default: break;
    }
    if (sdb_is_simple(type->kind)) return read_simple(reader, type, item, out);
    sdb_codec codec = codec_of(reader);
    scn_value value;
    SDB_TRY(sdb_dump_read_value(reader, item, &value));
    scn_status status = sdb_value_to_part(&codec, type, &value, out);
    if (status == SCN_OK || status == SCN_NO_MEMORY) return status;
    return codec.error->status = SCN_BAD_INPUT;
}

scn_status sdb_dump_read_field(sdb_dump_reader *reader, const sdb_rows *rows,
                               const sdb_field *field, const sdb_json *item, void *out_struct) {
    if (sdb_is_simple(field->datatype->kind))
        return read_element(reader, field->type, item, (char *)out_struct + field->c_offset);
    reader->merge.stored.size = 0;
    SDB_TRY(sdb_dump_read_typed(reader, field->datatype, item, &reader->merge.stored));
    return sdb_dump_blame(reader, sdb_merge_field(&reader->merge, rows, field, NULL, out_struct));
}

/* ---- Values that tell their own kind ---- */

static scn_status read_list(sdb_dump_reader *reader, const sdb_json *item, scn_value *out) {
    scn_value *element = sdb_builder_alloc(reader->builder, item->size, sizeof *element);
    if (!element) return sdb_no_memory(&reader->builder->txn->error);
    *out = (scn_value){SCN_KIND_LIST, .data = element, .size = item->size};
    SDB_EACH_MEMBER(member, item) { SDB_TRY(sdb_dump_read_value(reader, member, element++)); }
    return SCN_OK;
}

static scn_status read_wrapped(sdb_dump_reader *reader, scn_type type, scn_kind kind,
                               const sdb_json *item, scn_value *out) {
    scn_slice slice = {0};
    float narrow = 0;
    *out = (scn_value){kind};
    SDB_TRY(read_element(reader, type, item,
                         type == SCN_F64      ? (void *)&out->real
                         : type == SCN_F32    ? (void *)&narrow
                         : sdb_is_sized(type) ? (void *)&slice
                                              : (void *)&out->integer));
    if (type == SCN_F32) out->real = narrow;
    out->data = slice.data;
    out->size = slice.count;
    return SCN_OK;
}

/* An object, or an array of keys and values in turn. */
static scn_status read_entries(sdb_dump_reader *reader, const sdb_json *item, scn_value *out) {
    if (item->kind == SDB_JSON_ARRAY && item->size % 2 == 0) {
        SDB_TRY(read_list(reader, item, out));
        *out = (scn_value){SCN_KIND_MAP, .data = out->data, .size = out->size / 2};
        return SCN_OK;
    }
    if (item->kind != SDB_JSON_OBJECT)
        return sdb_dump_refuse(reader, "a map must be an object, or an array of keys and values");
    scn_entry *entry = sdb_builder_alloc(reader->builder, item->size, sizeof *entry);
    if (!entry) return sdb_no_memory(&reader->builder->txn->error);
    *out = (scn_value){SCN_KIND_MAP, .data = entry, .size = item->size};
    SDB_EACH_MEMBER(member, item) {
        sdb_json key = key_of(member);
        SDB_TRY(sdb_dump_read_value(reader, &key, &entry->key));
        SDB_TRY(sdb_dump_read_value(reader, member, &entry->value));
        entry++;
    }
    return SCN_OK;
}

scn_status sdb_dump_read_value(sdb_dump_reader *reader, const sdb_json *item,
                               scn_value *out_value) {
    static const struct {
        scn_type type;
        scn_kind kind;
    } wrapped[] = {{SCN_I64, SCN_KIND_INT},     {SCN_U64, SCN_KIND_UINT},
                   {SCN_F32, SCN_KIND_FLOAT32}, {SCN_F64, SCN_KIND_FLOAT},
                   {SCN_BYTES, SCN_KIND_BYTES}, {SCN_ENTITY, SCN_KIND_ENTITY}};
    switch (item->kind) {
    case SDB_JSON_NULL: *out_value = (scn_value){SCN_KIND_NULL}; return SCN_OK;
    case SDB_JSON_BOOL:
        *out_value = (scn_value){SCN_KIND_BOOL, item->text[0] == 't'};
        return SCN_OK;
    case SDB_JSON_STRING: return read_wrapped(reader, SCN_STRING, SCN_KIND_STRING, item, out_value);
    case SDB_JSON_ARRAY: return read_list(reader, item, out_value);
    case SDB_JSON_NUMBER:
        return strpbrk(item->text, ".eE")
                   ? read_wrapped(reader, SCN_F64, SCN_KIND_FLOAT, item, out_value)
                   : read_wrapped(reader, SCN_I64, SCN_KIND_INT, item, out_value);
    case SDB_JSON_OBJECT: break;
    }
    if (item->size == 1 && sdb_json_has_key(item + 1, "map"))
        return read_entries(reader, item + 1, out_value);
    for (size_t at = 0; item->size == 1 && at < SDB_COUNT(wrapped); at++) {
        if (sdb_json_has_key(item + 1, scn_type_name(wrapped[at].type)))
            return read_wrapped(reader, wrapped[at].type, wrapped[at].kind, item + 1, out_value);
    }
    return sdb_dump_refuse(reader, "an object that is a value must have one member, named i64, "
                                   "u64, f32, f64, bytes, entity or map");
}
