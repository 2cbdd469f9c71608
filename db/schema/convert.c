/* Running a plan over a value. */
#include "db/schema/convert.h"

#include "db/schema/codec.h"
#include "storage/support/hash.h"
#include "storage/support/map.h"

#include <inttypes.h>
#include <string.h>

typedef struct converter {
    const sdb_codec *codec;
    sdb_buffer *out;
    int depth;
} converter;

static scn_status convert(converter work, const sdb_conversion *plan, sdb_bytes stored,
                          sdb_fallback fallback);

static scn_status convert_part(converter work, const sdb_conversion *plan, sdb_bytes stored,
                               sdb_fallback fallback) {
    size_t start = sdb_part_begin(plan->to, work.out);
    work.depth++;
    SDB_TRY(convert(work, plan, stored, fallback));
    sdb_part_end(plan->to, work.out, start);
    return sdb_check_appended(work.codec, work.out, start);
}

/* Its data is NULL past the last. */
static sdb_bytes next_part(sdb_part_reader *parts) {
    sdb_part part;
    return sdb_parts_next(parts, &part) ? part.stored : (sdb_bytes){NULL, 0};
}

/* Appends the fallback, or else the type's zero. */
static scn_status append_absent(converter work, const sdb_datatype *type, sdb_bytes fallback) {
    if (!fallback.data) return sdb_stored_zero(work.codec, type, work.out);
    sdb_buffer_append(work.out, fallback.data, fallback.size);
    return SCN_OK;
}

/* ---- Leaves ---- */

static scn_status refuse_number(converter work, int64_t number, const sdb_datatype *type) {
    return sdb_codec_refuse(work.codec, SCN_OUT_OF_RANGE,
                            "cannot hold %" PRId64 ", which is no member of %s", number,
                            type->name);
}

static scn_status convert_number(converter work, const sdb_conversion *plan, sdb_bytes stored) {
    scn_value number = sdb_number_from_stored(plan->from, stored.data);
    if (plan->to->kind == SCN_BOOL) number.kind = SCN_KIND_BOOL;
    if (plan->from->kind == SCN_BOOL) number.kind = SCN_KIND_INT;
    return sdb_number_to_stored(work.codec, plan->to, &number, work.out);
}

/* An integer means the enumerator that has that value in the program which makes the change. */
static scn_status integer_to_enum(converter work, const sdb_conversion *plan, sdb_bytes stored) {
    scn_value number = sdb_number_from_stored(plan->from, stored.data);
    const sdb_field *found = sdb_enumerator_of(plan->to, number.integer);
    if (found && found->wanted) found = NULL;
    for (size_t at = 0; at < plan->to->field_count; at++) {
        const sdb_field *each = &plan->to->fields[at];
        if (each->wanted && each->wanted->number == number.integer) found = each;
    }
    if (!found || number.kind != SCN_KIND_INT) return refuse_number(work, number.integer, plan->to);
    sdb_buffer_append(work.out, &found->number, sizeof found->number);
    return SCN_OK;
}

static scn_status convert_enum(converter work, const sdb_conversion *plan, sdb_bytes stored) {
    int64_t number = sdb_number_from_stored(plan->from, stored.data).integer;
    size_t at = (size_t)number;
    if (at >= plan->number_count || plan->numbers[at].from != number) {
        for (at = 0; at < plan->number_count && plan->numbers[at].from != number;) at++;
    }
    if (at == plan->number_count) return refuse_number(work, number, plan->from);
    sdb_buffer_append(work.out, &plan->numbers[at].to, sizeof(int32_t));
    return SCN_OK;
}

static void convert_text(converter work, const sdb_conversion *plan, sdb_bytes stored) {
    sdb_bytes text = plan->from->size ? sdb_chars_text(stored) : stored;
    size_t room = plan->to->size;
    if (room && text.size >= room) {
        text.size = room - 1;
        while (text.size && (((const uint8_t *)text.data)[text.size] & 0xC0) == 0x80) text.size--;
    }
    sdb_buffer_append(work.out, text.data, text.size);
    void *padding = room ? sdb_buffer_extend(work.out, room - text.size) : NULL;
    if (padding) memset(padding, 0, room - text.size);
}

/* ---- Keeping what a program does not know ---- */

/* Leaves in `seen` the overwritten value as the program reads it; `out_readable` is false if it
 * cannot. */
static scn_status read_back(converter work, const sdb_conversion *plan, sdb_fallback old,
                            sdb_buffer *seen, bool *out_readable) {
    seen->size = 0;
    work.out = seen;
    scn_status status = convert(work, plan->back, old.value, (sdb_fallback){old.seen_default});
    *out_readable = status == SCN_OK;
    if (seen->failed) return sdb_no_memory(work.codec->error);
    return status == SCN_NO_MEMORY ? status : SCN_OK;
}

static scn_status is_unchanged(converter work, const sdb_conversion *plan, sdb_bytes written,
                               sdb_fallback old, bool *out_unchanged) {
    sdb_buffer seen = {0};
    scn_status status = read_back(work, plan, old, &seen, out_unchanged);
    *out_unchanged = status == SCN_OK && *out_unchanged && seen.size == written.size &&
                     (!seen.size || !memcmp(seen.data, written.data, seen.size));
    sdb_buffer_free(&seen);
    return status;
}

/* A list has no keys, so its elements are told apart by all that the program knows of them, then by
 * their first text field; or by their order if they have none. A map's entries go by their keys. */
enum { BY_CONTENTS, BY_NAME, WAYS };

typedef struct element {
    sdb_bytes key, value;
    uint64_t hashes[WAYS]; /* 0 matches nothing */
    size_t partner;        /* its index + 1 */
    size_t next_alike;     /* the same */
} element;

typedef SDB_ARRAY(element) elements;

static uint64_t hash_of(sdb_bytes bytes) { return sdb_hash(bytes.data, bytes.size) | 1; }

static uint64_t name_hash(sdb_part value) {
    if (value.type->kind != SCN_STRUCT) return 1;
    sdb_part_reader fields = sdb_parts_of(value);
    for (sdb_part field; sdb_parts_next(&fields, &field);) {
        if (sdb_is_text(field.type->kind)) return hash_of(field.stored);
    }
    return 1;
}

/* With `is_old` the list or map is the overwritten one, and is hashed as the program reads it. */
static scn_status list_elements(converter work, const sdb_conversion *plan, sdb_bytes whole,
                                bool is_old, elements *out) {
    const sdb_conversion *telling = plan->key ? plan->key : plan->element;
    sdb_part_reader parts = sdb_parts_of((sdb_part){is_old ? plan->to : plan->from, whole});
    sdb_buffer seen = {0};
    scn_status status = SCN_OK;
    for (sdb_bytes first; status == SCN_OK && (first = next_part(&parts)).data;) {
        element next = {first, plan->key ? next_part(&parts) : first};
        bool readable = true;
        if (is_old) {
            status = read_back(work, telling, (sdb_fallback){first}, &seen, &readable);
            first = sdb_appended(&seen, 0);
        }
        if (readable) next.hashes[BY_CONTENTS] = hash_of(first);
        if (readable && !plan->key)
            next.hashes[BY_NAME] = name_hash((sdb_part){telling->from, first});
        sdb_array_push(out, next);
    }
    sdb_buffer_free(&seen);
    if (out->failed) return sdb_no_memory(work.codec->error);
    return status;
}

/* False when out of memory. */
static bool pair_up(elements *written, elements *old, int way) {
    sdb_map firsts = {0}; /* hash -> the first old element that is free, + 1 */
    bool fits = true;
    for (size_t at = old->count; fits && at--;) {
        element *each = &old->items[at];
        if (each->partner || !each->hashes[way]) continue;
        const uint64_t *later = sdb_map_find(&firsts, each->hashes[way]);
        each->next_alike = later ? (size_t)*later : 0;
        fits = sdb_map_put(&firsts, each->hashes[way], at + 1);
    }
    for (size_t at = 0; fits && at < written->count; at++) {
        element *each = &written->items[at];
        if (each->partner || !each->hashes[way]) continue;
        const uint64_t *first = sdb_map_find(&firsts, each->hashes[way]);
        if (!first || !*first) continue;
        each->partner = (size_t)*first;
        old->items[each->partner - 1].partner = at + 1;
        fits = sdb_map_put(&firsts, each->hashes[way], old->items[each->partner - 1].next_alike);
    }
    sdb_map_free(&firsts);
    return fits;
}

static scn_status overwrite_element(converter work, const sdb_conversion *plan,
                                    const element *written, const elements *old) {
    element before = written->partner ? old->items[written->partner - 1] : (element){0};
    if (plan->key)
        SDB_TRY(convert_part(work, plan->key, written->key, (sdb_fallback){before.key, true}));
    return convert_part(work, plan->element, written->value, (sdb_fallback){before.value, true});
}

static scn_status overwrite_elements(converter work, const sdb_conversion *plan, sdb_bytes stored,
                                     sdb_bytes overwritten) {
    elements written = {0}, old = {0};
    size_t start = work.out->size;
    scn_status status = list_elements(work, plan, stored, false, &written);
    if (status == SCN_OK) status = list_elements(work, plan, overwritten, true, &old);
    for (int way = 0; way < WAYS && status == SCN_OK; way++) {
        if (!pair_up(&written, &old, way)) status = sdb_no_memory(work.codec->error);
    }
    for (size_t at = 0; at < written.count && status == SCN_OK; at++) {
        status = overwrite_element(work, plan, &written.items[at], &old);
        if (status == SCN_OK) status = sdb_check_appended(work.codec, work.out, start);
    }
    sdb_array_free(&written);
    sdb_array_free(&old);
    return status;
}

/* ---- Values with parts ---- */

static scn_status convert_struct(converter work, const sdb_conversion *plan, sdb_bytes stored,
                                 sdb_fallback fallback) {
    sdb_part_reader sources = sdb_parts_of((sdb_part){plan->from, stored});
    sdb_part_reader others = sdb_parts_of((sdb_part){plan->to, fallback.value});
    for (size_t at = 0; at < plan->to->field_count; at++) {
        const sdb_field *field = &plan->to->fields[at];
        sdb_fallback other = {next_part(&others), fallback.is_overwritten};
        if (!other.value.data) other = (sdb_fallback){field->initial};
        if (!plan->fields[at]) {
            if (!other.value.data) return SDB_DEFAULT_PENDING;
            sdb_part_append((sdb_part){field->datatype, other.value}, work.out);
            continue;
        }
        if (sources.count > plan->sources[at])
            sources = sdb_parts_of((sdb_part){plan->from, stored});
        sdb_bytes source = next_part(&sources);
        while (source.data && sources.count <= plan->sources[at]) source = next_part(&sources);
        if (!source.data) return sdb_refuse_malformed(work.codec);
        other.seen_default = plan->from->fields[plan->sources[at]].initial;
        sdb_codec codec = sdb_codec_at(work.codec, plan->to->name, field);
        SDB_TRY(convert_part((converter){&codec, work.out, work.depth}, plan->fields[at], source,
                             other));
    }
    return SCN_OK;
}

/* Both start with the same floats. A struct takes its other fields from the fallback. */
static scn_status convert_floats(converter work, const sdb_conversion *plan, sdb_bytes stored,
                                 sdb_fallback fallback) {
    const sdb_datatype *to = plan->to, *vector = to->kind == SCN_STRUCT ? plan->from : to;
    if (stored.size < vector->size) return sdb_refuse_malformed(work.codec);
    sdb_buffer_append(work.out, stored.data, vector->size);
    sdb_part_reader others = sdb_parts_of((sdb_part){to, fallback.value});
    for (size_t at = 0; at < to->field_count; at++) {
        sdb_bytes other = next_part(&others);
        if (at < sdb_type_floats(vector->kind)) continue;
        if (!other.data) other = to->fields[at].initial;
        if (!other.data) return SDB_DEFAULT_PENDING;
        sdb_part_append((sdb_part){to->fields[at].datatype, other}, work.out);
    }
    return SCN_OK;
}

/* Between two lists or two maps. */
static scn_status convert_collection(converter work, const sdb_conversion *plan, sdb_bytes stored,
                                     sdb_fallback fallback) {
    if (fallback.is_overwritten) return overwrite_elements(work, plan, stored, fallback.value);
    sdb_part_reader parts = sdb_parts_of((sdb_part){plan->from, stored});
    size_t start = work.out->size;
    for (sdb_part part; sdb_parts_next(&parts, &part);) {
        const sdb_conversion *each = plan->key && parts.count % 2 ? plan->key : plan->element;
        SDB_TRY(convert_part(work, each, part.stored, (sdb_fallback){0}));
        SDB_TRY(sdb_check_appended(work.codec, work.out, start));
    }
    return SCN_OK;
}

/* Element by element, where at least one side has a fixed length. One value counts as one element.
 */
static scn_status convert_by_position(converter work, const sdb_conversion *plan, sdb_bytes stored,
                                      sdb_fallback fallback) {
    const sdb_datatype *to = plan->to;
    sdb_part_reader sources = sdb_parts_of((sdb_part){plan->from, stored});
    sdb_part_reader others = sdb_parts_of((sdb_part){to, fallback.value});
    bool is_fixed = to->count && !sdb_is_list(to);
    for (size_t at = 0, start = work.out->size; at < sdb_most_parts(to); at++) {
        sdb_bytes source = {NULL, 0}, other = next_part(&others);
        if (plan->relation != SDB_WRAPS) source = next_part(&sources);
        if (plan->relation == SDB_WRAPS && !at) source = stored;
        if (source.data) {
            SDB_TRY(convert_part(work, plan->element, source,
                                 (sdb_fallback){other, fallback.is_overwritten}));
        } else if (is_fixed || (other.data && fallback.is_overwritten && sdb_is_list(to))) {
            size_t part = sdb_part_begin(to->element, work.out);
            SDB_TRY(append_absent(work, to->element, other));
            sdb_part_end(to->element, work.out, part);
        } else {
            break;
        }
        SDB_TRY(sdb_check_appended(work.codec, work.out, start));
    }
    return SCN_OK;
}

static scn_status convert_first(converter work, const sdb_conversion *plan, sdb_bytes stored,
                                sdb_fallback fallback) {
    sdb_part_reader parts = sdb_parts_of((sdb_part){plan->from, stored});
    sdb_bytes first = next_part(&parts);
    if (!first.data) return append_absent(work, plan->to, fallback.value);
    return convert(work, plan->element, first, fallback);
}

static scn_status convert(converter work, const sdb_conversion *plan, sdb_bytes stored,
                          sdb_fallback fallback) {
    bool unchanged = false;
    if (plan->is_same) return append_absent(work, plan->to, stored);
    if (work.depth > SCN_MAX_VALUE_DEPTH + 1) return sdb_refuse_too_deep(work.codec);
    fallback.is_overwritten = fallback.is_overwritten && fallback.value.data && plan->is_partial;
    if (fallback.is_overwritten) SDB_TRY(is_unchanged(work, plan, stored, fallback, &unchanged));
    if (unchanged) return append_absent(work, plan->to, fallback.value);
    switch (plan->relation) {
    case SDB_TEXTS: convert_text(work, plan, stored); return SCN_OK;
    case SDB_ENUMS: return convert_enum(work, plan, stored);
    case SDB_STRUCTS: return convert_struct(work, plan, stored, fallback);
    case SDB_VECTOR_AND_STRUCT: return convert_floats(work, plan, stored, fallback);
    case SDB_MAPS: return convert_collection(work, plan, stored, fallback);
    case SDB_SEQUENCES:
        if (sdb_is_list(plan->from) && sdb_is_list(plan->to))
            return convert_collection(work, plan, stored, fallback);
        return convert_by_position(work, plan, stored, fallback);
    case SDB_WRAPS: return convert_by_position(work, plan, stored, fallback);
    case SDB_UNWRAPS: return convert_first(work, plan, stored, fallback);
    default:
        if (plan->to->kind == SCN_ENUM) return integer_to_enum(work, plan, stored);
        return convert_number(work, plan, stored);
    }
}

scn_status sdb_stored_convert(const sdb_codec *codec, const sdb_conversion *plan, sdb_bytes stored,
                              sdb_fallback fallback, sdb_buffer *out) {
    size_t start = out->size;
    if (!plan) {
        sdb_buffer_append(out, stored.data, stored.size);
        return sdb_check_appended(codec, out, start);
    }
    if (!stored.data) stored.data = "";
    SDB_TRY(convert((converter){codec, out, 0}, plan, stored, fallback));
    return sdb_stored_normalise(codec, plan->to, out, start, NULL);
}
