#include "db/schema/field_path.h"

#include "db/core/value.h"
#include "db/schema/codec.h"

#include <string.h>

/* A step as its type understands it. */
typedef struct resolved_step {
    const sdb_datatype *type; /* that it leads to */
    uint64_t index;           /* of a field or an element */
    scn_value key;            /* as sdb_key_from_stored gives it */
    scn_value shown_key;      /* as a value has it */
} resolved_step;

static const sdb_datatype *without_option(const sdb_datatype *type) {
    return type->kind == SCN_OPTIONAL ? type->element : type;
}

static bool is_whole(const scn_value *step) {
    return step->kind == SCN_KIND_INT || step->kind == SCN_KIND_UINT;
}

static scn_status refuse_step(const sdb_codec *codec, scn_status status, const char *complaint,
                              const scn_value *step) {
    char text[80];
    scn_value_format(step, text, sizeof text);
    return sdb_codec_refuse(codec, status, "%s %s", complaint, text);
}

static scn_status refuse_sort(const sdb_codec *codec, const sdb_datatype *type,
                              const scn_value *step) {
    char text[80] = "*";
    if (step) scn_value_format(step, text, sizeof text);
    return sdb_codec_refuse(codec, SCN_WRONG_TYPE, "has no part %s: it meets a value of type %s",
                            text, sdb_datatype_text(type).text);
}

static scn_status resolve_key(const sdb_codec *codec, const sdb_datatype *map,
                              const scn_value *step, resolved_step *out) {
    const sdb_datatype *type = map->key;
    const sdb_field *enumerator = NULL;
    bool is_text = step->kind == SCN_KIND_STRING, fits = is_whole(step);
    if (sdb_is_text(type->kind)) fits = is_text;
    if (type->kind == SCN_ENTITY) {
        fits = fits || step->kind == SCN_KIND_ENTITY || step->kind == SCN_KIND_NULL;
        if (is_whole(step)) out->key.kind = out->shown_key.kind = SCN_KIND_ENTITY;
    }
    if (type->kind == SCN_ENUM && fits) enumerator = sdb_enumerator_of(type, step->integer);
    if (type->kind == SCN_ENUM && is_text)
        SDB_TRY(sdb_fields_require(type->name, type->fields, type->field_count, step->data,
                                   step->size, &enumerator, codec->error));
    if (!enumerator) return fits ? SCN_OK : refuse_sort(codec, map, step);
    out->key = (scn_value){SCN_KIND_INT, enumerator->number};
    out->shown_key =
        (scn_value){SCN_KIND_STRING, .data = enumerator->name, .size = strlen(enumerator->name)};
    return SCN_OK;
}

static scn_status resolve_field(const sdb_codec *codec, const sdb_datatype *type,
                                const scn_value *step, resolved_step *out) {
    const sdb_field *field;
    SDB_TRY(sdb_fields_require(type->name, type->fields, type->field_count, step->data, step->size,
                               &field, codec->error));
    out->type = field->datatype;
    out->index = (uint64_t)(field - type->fields);
    out->shown_key.data = field->name;
    out->shown_key.size = strlen(field->name);
    return SCN_OK;
}

static scn_status resolve(const sdb_codec *codec, const sdb_datatype *type, const scn_value *step,
                          resolved_step *out) {
    static const char axes[4] = {'x', 'y', 'z', 'w'};
    bool is_name = step->kind == SCN_KIND_STRING;
    *out = (resolved_step){type->element, (uint64_t)step->integer, *step, *step};
    if (is_name && step->size && !step->data) return sdb_refuse_no_data(codec);
    if (type->kind == SCN_ANY) out->type = type;
    if (type->kind == SCN_ANY || (type->element && !type->key && is_whole(step))) return SCN_OK;
    if (type->key) return resolve_key(codec, type, step, out);
    if (type->kind == SCN_STRUCT && is_name) return resolve_field(codec, type, step, out);
    if (sdb_is_vector(type->kind) && type->count <= sizeof axes && is_name && step->size == 1) {
        const char *axis = memchr(axes, *(const char *)step->data, type->count);
        out->index = axis ? (uint64_t)(axis - axes) : 0;
        if (axis) return SCN_OK;
    }
    return refuse_sort(codec, type, step);
}

scn_status sdb_datatype_step(const sdb_codec *codec, const sdb_datatype *type,
                             const scn_value *step, const sdb_datatype **out_type) {
    type = without_option(type);
    resolved_step found = {type->kind == SCN_ANY ? type : type->element};
    if (step) SDB_TRY(resolve(codec, type, step, &found));
    *out_type = found.type;
    return found.type ? SCN_OK : refuse_sort(codec, type, step);
}

scn_status sdb_datatype_step_key(const sdb_codec *codec, const sdb_datatype *type, scn_value *step,
                                 const sdb_datatype **out_type) {
    resolved_step found;
    SDB_TRY(resolve(codec, without_option(type), step, &found));
    *step = found.shown_key;
    *out_type = found.type;
    return SCN_OK;
}

sdb_row_place sdb_field_place(const sdb_field *field, const scn_value *path, size_t depth) {
    const sdb_codec quiet = {""};
    sdb_row_place place = {field->size ? field->datatype : NULL, field->offset};
    for (size_t at = 0; place.type && at < depth; at++) {
        resolved_step step;
        if (resolve(&quiet, place.type, &path[at], &step) != SCN_OK ||
            step.index >= sdb_most_parts(place.type))
            return (sdb_row_place){NULL};
        place.offset += place.type->kind == SCN_STRUCT ? place.type->fields[step.index].offset
                                                       : (size_t)step.index * step.type->size;
        place.type = step.type;
    }
    return place;
}

/* ---- Reading ---- */

static bool can_be_key(const scn_value *step) {
    return is_whole(step) || step->kind == SCN_KIND_STRING || step->kind == SCN_KIND_ENTITY ||
           step->kind == SCN_KIND_NULL;
}

/* Passes over one value that tells its own kind, and gives its bytes. */
static sdb_bytes skip_any(sdb_decoder *in) {
    const uint8_t *start = in->next;
    for (uint64_t left = 1; left && !in->failed; left--) {
        scn_value head = sdb_any_read_head(in);
        left += sdb_value_child_count(&head);
    }
    return in->failed ? (sdb_bytes){"", 0} : (sdb_bytes){start, (size_t)(in->next - start)};
}

static scn_status step_into_any(const sdb_codec *codec, sdb_part whole, const scn_value *step,
                                sdb_part *out_part) {
    if (!whole.stored.size) return SCN_OK;
    sdb_decoder in = sdb_decoder_of(whole.stored);
    scn_value head = sdb_any_read_head(&in);
    bool is_map = head.kind == SCN_KIND_MAP;
    bool applies = is_map ? can_be_key(step) : head.kind == SCN_KIND_LIST && is_whole(step);
    for (size_t at = 0; applies && at < head.size && !in.failed && !out_part->type; at++) {
        scn_value key = is_map ? sdb_any_read_head(&in) : (scn_value){SCN_KIND_INT, (int64_t)at};
        sdb_bytes child = skip_any(&in);
        if (!in.failed && !sdb_key_order(&key, step)) *out_part = (sdb_part){whole.type, child};
    }
    return in.failed ? sdb_refuse_malformed(codec) : SCN_OK;
}

/* Elements of a fixed size are found without passing over the others. */
static scn_status step_by_size(const sdb_codec *codec, sdb_part whole, uint64_t index,
                               sdb_part *out_part) {
    const sdb_datatype *element = whole.type->element;
    const uint8_t *first = whole.stored.data;
    size_t count;
    SDB_TRY(sdb_parts_count(codec, whole, &count));
    if (index < count)
        *out_part = (sdb_part){element, {first + (size_t)index * element->size, element->size}};
    return SCN_OK;
}

scn_status sdb_part_step(const sdb_codec *codec, sdb_part whole, const scn_value *step,
                         sdb_part *out_part) {
    resolved_step found;
    SDB_TRY(resolve(codec, without_option(whole.type), step, &found));
    *out_part = (sdb_part){NULL};
    if (whole.type->kind == SCN_ANY) return step_into_any(codec, whole, step, out_part);
    sdb_part_reader parts = sdb_parts_of(whole);
    if (whole.type->kind == SCN_OPTIONAL && sdb_parts_next(&parts, &whole))
        parts = sdb_parts_of(whole);
    if (whole.type->kind == SCN_ARRAY && whole.type->element->size)
        return step_by_size(codec, whole, found.index, out_part);
    bool follows_key = false;
    for (sdb_part part; sdb_parts_next(&parts, &part);) {
        if (whole.type->key ? follows_key : parts.count - 1 == found.index) {
            *out_part = part;
            return SCN_OK;
        }
        if (whole.type->key && parts.count % 2) {
            scn_value key = sdb_key_from_stored(part);
            follows_key = !sdb_key_order(&key, &found.key);
        }
    }
    return sdb_parts_are_whole(&parts) ? SCN_OK : sdb_refuse_malformed(codec);
}

/* The index of a map's entry, or its size if there is none. */
static size_t find_entry(const scn_value *map, const scn_value *key) {
    const scn_entry *entries = map->data;
    if (!can_be_key(key)) return map->size;
    size_t at = 0;
    while (at < map->size && sdb_key_order(&entries[at].key, key)) at++;
    return at;
}

const scn_value *sdb_value_step(const scn_value *whole, const scn_value *step) {
    if (sdb_value_is_keyed(whole)) {
        size_t at = find_entry(whole, step);
        return at < whole->size ? &((const scn_entry *)whole->data)[at].value : NULL;
    }
    if (whole->kind != SCN_KIND_LIST || !is_whole(step) || (uint64_t)step->integer >= whole->size)
        return NULL;
    return (const scn_value *)whole->data + step->integer;
}

scn_status sdb_path_read(const sdb_codec *codec, sdb_part whole, const scn_value *path,
                         size_t depth, scn_value *out_value) {
    /* A mistake in the path is one also where the value is missing. */
    const sdb_datatype *type = whole.type;
    for (size_t at = 0; at < depth; at++) SDB_TRY(sdb_datatype_step(codec, type, &path[at], &type));
    for (size_t at = 0; at < depth && whole.type; at++)
        SDB_TRY(sdb_part_step(codec, whole, &path[at], &whole));
    *out_value = (scn_value){SCN_KIND_NULL};
    return whole.type ? sdb_value_from_part(codec, whole, out_value) : SCN_OK;
}

/* ---- Editing ---- */

/* What stands in for a null on the way to a part that is set. */
static scn_status make_container(const sdb_codec *codec, const sdb_datatype *type,
                                 const scn_value *step, scn_value *out) {
    *out = (scn_value){is_whole(step) && !step->integer ? SCN_KIND_LIST : SCN_KIND_MAP};
    if (type->kind == SCN_ANY) return SCN_OK;
    sdb_codec copying = *codec;
    copying.copy = true;
    sdb_buffer zero = {0};
    scn_status status = sdb_stored_zero(codec, type, &zero);
    if (status == SCN_OK)
        status = sdb_value_from_part(&copying, (sdb_part){type, sdb_appended(&zero, 0)}, out);
    sdb_buffer_free(&zero);
    return status;
}

/* Takes one step into a copy of `**place`, which gains the part or, with `removes`, loses it. */
static scn_status edit_step(const sdb_codec *codec, const sdb_datatype **type, scn_value **place,
                            const scn_value *step, bool adds, bool removes) {
    const sdb_datatype *outer = without_option(*type);
    scn_value *whole = *place;
    resolved_step found;
    SDB_TRY(resolve(codec, outer, step, &found));
    bool can_resize = outer->kind == SCN_ANY || outer->key || sdb_is_list(outer);
    if (removes && !can_resize) return refuse_step(codec, SCN_WRONG_TYPE, "cannot lose its", step);
    if (whole->kind == SCN_KIND_NULL && !adds)
        return refuse_step(codec, SCN_NOT_FOUND, "has no part", step);
    if (whole->kind == SCN_KIND_NULL) SDB_TRY(make_container(codec, outer, step, whole));
    bool is_keyed = sdb_value_is_keyed(whole);
    if (outer->kind == SCN_ANY && !is_keyed && (whole->kind != SCN_KIND_LIST || !is_whole(step)))
        return refuse_step(codec, SCN_WRONG_TYPE, "holds a value that can have no part", step);
    if (whole->kind == SCN_KIND_MAP) found.index = find_entry(whole, &found.shown_key);
    if (found.index >= whole->size && !adds)
        return refuse_step(codec, SCN_NOT_FOUND, "has no part", step);
    if (found.index >= whole->size + can_resize)
        return sdb_codec_refuse(codec, SCN_OUT_OF_RANGE, "has no part %lld: its length is %zu",
                                (long long)found.index, whole->size);

    size_t width = is_keyed ? 2 : 1, count = whole->size * width, at = (size_t)found.index * width;
    scn_value *children = sdb_codec_alloc(codec, count + width, sizeof *children);
    if (!children) return sdb_no_memory(codec->error);
    if (count) memcpy(children, whole->data, count * sizeof *children);
    whole->data = children;
    if (removes) {
        memmove(children + at, children + at + width, (count - at - width) * sizeof *children);
        whole->size--;
    } else if (at == count) {
        if (is_keyed) children[at] = found.shown_key;
        whole->size++;
    }
    *type = found.type;
    *place = &children[at + width - 1];
    return SCN_OK;
}

scn_status sdb_path_edit(const sdb_codec *codec, const sdb_datatype *type, scn_value *whole,
                         const scn_value *path, size_t depth, const scn_value *value) {
    if (depth > SCN_MAX_VALUE_DEPTH + 1) return sdb_refuse_too_deep(codec);
    if (!depth && !value)
        return sdb_codec_refuse(codec, SCN_MISUSE, "cannot be removed, only a part of it");
    for (size_t at = 0; at < depth; at++)
        SDB_TRY(
            edit_step(codec, &type, &whole, &path[at], value != NULL, !value && at + 1 == depth));
    if (value) *whole = *value;
    return SCN_OK;
}
