/* One pass over a stored value that checks it, visits its references and, if the bytes may change,
 * normalises it. None of that changes its size. */
#include "db/core/value.h"
#include "db/schema/stored.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

enum { EVERYTHING = SDB_HOLDS_REFERENCE | SDB_HOLDS_RESTRICTED | SDB_HOLDS_SIZED };

typedef struct scanner {
    const sdb_codec *codec;
    unsigned interest; /* a part that holds none of these is skipped */
    bool writable;
    const sdb_reference_visitor *visitor;
    bool met_any_map;
} scanner;

/* ---- Leaves ---- */

static scn_status scan_reference(const scanner *scan, const void *stored) {
    scn_id id;
    memcpy(&id, stored, sizeof id);
    if (id && scan->visitor) {
        SDB_TRY(scan->visitor->visit(scan->visitor->context, &id));
        if (scan->writable) memcpy((void *)stored, &id, sizeof id);
    }
    if (id <= scan->codec->last_id) return SCN_OK;
    return sdb_codec_refuse(scan->codec, SCN_OUT_OF_RANGE,
                            "cannot refer to an entity that never existed: @%" PRIu64, id);
}

static inline scn_status check_text(const scanner *scan, sdb_bytes text) {
    if (scan->interest != EVERYTHING || sdb_utf8_is_valid(text.data, text.size)) return SCN_OK;
    return sdb_codec_refuse(scan->codec, SCN_INVALID, "cannot hold text that is not UTF-8");
}

static scn_status scan_chars(const scanner *scan, sdb_bytes chars) {
    uint8_t *bytes = (uint8_t *)chars.data;
    sdb_bytes text = sdb_chars_text(chars);
    if (scan->writable) {
        text.size = sdb_utf8_without_cut(text.data, text.size);
        memset(bytes + text.size, 0, chars.size - text.size);
    }
    for (size_t at = text.size; at < chars.size; at++) {
        if (bytes[at]) return sdb_refuse_malformed(scan->codec);
    }
    return check_text(scan, text);
}

static scn_status check_enumerator(const scanner *scan, sdb_part value) {
    int64_t number = sdb_number_from_stored(value.type, value.stored.data).integer;
    if (scan->codec->open_enums || sdb_enumerator_of(value.type, number)) return SCN_OK;
    return sdb_codec_refuse(scan->codec, SCN_OUT_OF_RANGE,
                            "cannot hold %" PRId64 ", which is no member of %s", number,
                            value.type->name);
}

/* ---- The order of a map ---- */

typedef struct entry {
    scn_value key;
    sdb_bytes stored; /* with the value */
} entry;

typedef SDB_ARRAY(entry) entries;

scn_value sdb_key_from_stored(sdb_part key) {
    if (!sdb_is_text(key.type->kind)) return sdb_number_from_stored(key.type, key.stored.data);
    sdb_bytes text = key.type->size ? sdb_chars_text(key.stored) : key.stored;
    return (scn_value){SCN_KIND_STRING, .data = text.data, .size = text.size};
}

static int by_key(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = sdb_key_order(&a->key, &b->key);
    return order ? order : (a->stored.data > b->stored.data) - (a->stored.data < b->stored.data);
}

/* The null entity may repeat, since several references can come to nothing at once. */
static scn_status refuse_repeats(const scanner *scan, const entries *map) {
    for (size_t at = 1; at < map->count; at++) {
        const scn_value *key = &map->items[at].key;
        if (sdb_key_order(key, &map->items[at - 1].key) || key->kind == SCN_KIND_NULL ||
            (key->kind == SCN_KIND_ENTITY && !key->integer))
            continue;
        char text[80];
        scn_value_format(key, text, sizeof text);
        return sdb_codec_refuse(scan->codec, SCN_INVALID, "was given the key %s twice", text);
    }
    return SCN_OK;
}

static scn_status put_in_order(const scanner *scan, entries *map) {
    size_t sorted = 1;
    if (map->failed) return sdb_no_memory(scan->codec->error);
    while (sorted < map->count && by_key(&map->items[sorted - 1], &map->items[sorted]) < 0)
        sorted++;
    if (sorted >= map->count) return refuse_repeats(scan, map);
    if (!scan->writable) return sdb_refuse_malformed(scan->codec);
    void *first = (void *)map->items[0].stored.data;
    sdb_array_sort(map, by_key);
    SDB_TRY(refuse_repeats(scan, map));
    sdb_buffer copy = {0};
    for (size_t at = 0; at < map->count; at++)
        sdb_buffer_append(&copy, map->items[at].stored.data, map->items[at].stored.size);
    scn_status status = copy.failed ? sdb_no_memory(scan->codec->error) : SCN_OK;
    if (status == SCN_OK && copy.size) memcpy(first, copy.data, copy.size);
    sdb_buffer_free(&copy);
    return status;
}

/* ---- Values that tell their own kind ---- */

static scn_status scan_any(scanner *scan, sdb_decoder *in, int depth);

static scn_status scan_any_entry(scanner *scan, sdb_decoder *in, int depth, entries *map) {
    sdb_decoder start = *in, again = *in;
    SDB_TRY(scan_any(scan, in, depth));
    scn_value key = sdb_any_read_head(&again);
    if (key.kind != SCN_KIND_INT && key.kind != SCN_KIND_UINT && key.kind != SCN_KIND_STRING &&
        key.kind != SCN_KIND_ENTITY)
        return sdb_codec_refuse(scan->codec, SCN_WRONG_TYPE,
                                "takes only strings, integers and entities as a map's keys");
    SDB_TRY(scan_any(scan, in, depth));
    sdb_array_push(map, (entry){key, {start.next, start.left - in->left}});
    return SCN_OK;
}

static scn_status scan_any(scanner *scan, sdb_decoder *in, int depth) {
    scn_value head = sdb_any_read_head(in);
    if (in->failed) return sdb_refuse_malformed(scan->codec);
    if (depth > SCN_MAX_VALUE_DEPTH) return sdb_refuse_too_deep(scan->codec);
    if (head.kind == SCN_KIND_ENTITY) return scan_reference(scan, in->next - sizeof(scn_id));
    if (head.kind == SCN_KIND_STRING) return check_text(scan, (sdb_bytes){head.data, head.size});
    for (size_t at = 0; head.kind == SCN_KIND_LIST && at < head.size; at++)
        SDB_TRY(scan_any(scan, in, depth + 1));
    if (head.kind != SCN_KIND_MAP) return SCN_OK;
    entries map = {0};
    scn_status status = SCN_OK;
    scan->met_any_map = true;
    for (size_t at = 0; at < head.size && status == SCN_OK; at++)
        status = scan_any_entry(scan, in, depth + 1, &map);
    if (status == SCN_OK) status = put_in_order(scan, &map);
    sdb_array_free(&map);
    return status;
}

static scn_status scan_whole_any(scanner *scan, sdb_bytes stored, int depth) {
    sdb_decoder in = sdb_decoder_of(stored);
    if (!stored.size) return SCN_OK;
    if (*in.next == SCN_KIND_NULL) return sdb_refuse_malformed(scan->codec);
    SDB_TRY(scan_any(scan, &in, depth));
    return in.left ? sdb_refuse_malformed(scan->codec) : SCN_OK;
}

/* ---- Values of a type ---- */

static scn_status scan_by_kind(scanner *scan, sdb_part value, int depth);

/* Most parts are numbers or strings, and end here without a call. */
static inline scn_status scan_value(scanner *scan, sdb_part value, int depth) {
    if (sdb_is_too_deep(value.type, depth)) return sdb_refuse_too_deep(scan->codec);
    if (!(value.type->holds & scan->interest)) return SCN_OK;
    if (value.type->kind == SCN_STRING) return check_text(scan, value.stored);
    return scan_by_kind(scan, value, depth);
}

/* Reads and scans a part, whose type `part` has. */
static inline scn_status scan_next(scanner *scan, sdb_decoder *in, sdb_part *part, int depth) {
    const uint8_t *start = in->next;
    part->stored = sdb_part_read(part->type, in);
    const uint8_t *data = part->stored.data;
    if (in->failed || (data - start > 1 && !data[-1])) /* a size with needless bytes */
        return sdb_refuse_malformed(scan->codec);
    return scan_value(scan, *part, depth);
}

static inline scn_status scan_struct(scanner *scan, sdb_part whole, int depth) {
    sdb_decoder in = sdb_decoder_of(whole.stored);
    for (size_t at = 0; at < whole.type->field_count; at++)
        SDB_TRY(scan_next(scan, &in, &(sdb_part){whole.type->fields[at].datatype}, depth + 1));
    return in.left ? sdb_refuse_malformed(scan->codec) : SCN_OK;
}

/* Of an array, a list or an optional. */
static scn_status scan_elements(scanner *scan, sdb_part whole, int depth) {
    sdb_part_reader parts = sdb_parts_of(whole);
    for (size_t most = sdb_most_parts(whole.type); parts.rest.left && parts.count < most;
         parts.count++)
        SDB_TRY(scan_next(scan, &parts.rest, &(sdb_part){whole.type->element}, depth + 1));
    return sdb_parts_are_whole(&parts) ? SCN_OK : sdb_refuse_malformed(scan->codec);
}

/* For a map whose parts have been scanned. */
static scn_status order_map(const scanner *scan, sdb_part whole) {
    entries map = {0};
    for (sdb_decoder in = sdb_decoder_of(whole.stored); in.left;) {
        const uint8_t *start = in.next;
        sdb_part key = {whole.type->key, sdb_part_read(whole.type->key, &in)};
        sdb_part_read(whole.type->element, &in);
        sdb_array_push(&map, (entry){sdb_key_from_stored(key), {start, (size_t)(in.next - start)}});
    }
    scn_status status = put_in_order(scan, &map);
    sdb_array_free(&map);
    return status;
}

static scn_status scan_map(scanner *scan, sdb_part whole, int depth) {
    scn_value previous = {SCN_KIND_NULL};
    bool keys_rise = true;
    for (sdb_decoder in = sdb_decoder_of(whole.stored); in.left;) {
        bool is_first = in.left == whole.stored.size;
        sdb_part stored_key = {whole.type->key};
        SDB_TRY(scan_next(scan, &in, &stored_key, depth + 1));
        SDB_TRY(scan_next(scan, &in, &(sdb_part){whole.type->element}, depth + 1));
        scn_value key = sdb_key_from_stored(stored_key);
        keys_rise = keys_rise && (is_first || sdb_key_order(&previous, &key) < 0);
        previous = key;
    }
    return keys_rise ? SCN_OK : order_map(scan, whole);
}

static scn_status scan_by_kind(scanner *scan, sdb_part value, int depth) {
    const sdb_datatype *type = value.type;
    size_t count;
    switch (type->kind) {
    case SCN_STRUCT: return scan_struct(scan, value, depth);
    case SCN_BOOL:
        if (scan->writable && *(const uint8_t *)value.stored.data)
            *(uint8_t *)value.stored.data = 1;
        return SCN_OK;
    case SCN_ENTITY: return scan_reference(scan, value.stored.data);
    case SCN_BYTES: return SCN_OK;
    case SCN_CHARS: return scan_chars(scan, value.stored);
    case SCN_ENUM: return check_enumerator(scan, value);
    case SCN_ANY: return scan_whole_any(scan, value.stored, depth);
    case SCN_MAP: return scan_map(scan, value, depth);
    case SCN_ARRAY:
        if (!(type->element->holds & EVERYTHING) && !sdb_is_too_deep(type->element, depth + 1))
            return sdb_parts_count(scan->codec, value, &count);
        return scan_elements(scan, value, depth);
    default: return scan_elements(scan, value, depth);
    }
}

static scn_status scan_field(scanner scan, sdb_part value) {
    if (value.type->size && value.stored.size != value.type->size)
        return sdb_refuse_malformed(scan.codec);
    if (value.stored.size > SCN_MAX_VALUE_SIZE) return sdb_refuse_too_large(scan.codec);
    return scan_value(&scan, value, 0);
}

scn_status sdb_stored_verify(const sdb_codec *codec, sdb_part value) {
    scn_status status = scan_field((scanner){codec, EVERYTHING}, value);
    if (status == SCN_OK || status == SCN_NO_MEMORY) return status;
    if (codec->error) codec->error->status = SCN_DAMAGED;
    return SCN_DAMAGED;
}

scn_status sdb_stored_normalise(const sdb_codec *codec, const sdb_datatype *type, sdb_buffer *out,
                                size_t start, const sdb_reference_visitor *resolver) {
    if (out->failed) return sdb_no_memory(codec->error);
    return scan_field((scanner){codec, EVERYTHING, true, resolver},
                      (sdb_part){type, sdb_appended(out, start)});
}

scn_status sdb_stored_visit_references(const sdb_codec *codec, sdb_part value,
                                       const sdb_reference_visitor *visitor) {
    return scan_field((scanner){codec, SDB_HOLDS_REFERENCE, false, visitor}, value);
}

scn_status sdb_stored_remap(const sdb_codec *codec, const sdb_datatype *type, void *stored,
                            size_t size, const sdb_reference_visitor *visitor) {
    return scan_field((scanner){codec, SDB_HOLDS_REFERENCE, true, visitor},
                      (sdb_part){type, {stored, size}});
}

scn_status sdb_any_normalise(const sdb_codec *codec, sdb_buffer *out, size_t start, int depth,
                             bool *out_has_map) {
    scanner scan = {codec, EVERYTHING, true};
    SDB_TRY(sdb_check_appended(codec, out, start));
    SDB_TRY(scan_whole_any(&scan, sdb_appended(out, start), depth));
    *out_has_map = scan.met_any_map;
    return SCN_OK;
}
