#include "db/indexes/path.h"

#include "db/core/value.h"
#include "db/schema/field_path.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

static const char AXES[] = "xyzw";

static scn_value text_value(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

static const sdb_datatype *without_option(const sdb_datatype *type) {
    return type->kind == SCN_OPTIONAL ? type->element : type;
}

/* ---- Resolving ---- */

static bool has_keys(const sdb_datatype *type) {
    return type->kind <= SCN_F64 || type->kind == SCN_ENTITY || type->kind == SCN_ENUM ||
           sdb_is_text(type->kind);
}

/* Goes on from the path's leaf, and gives the step its one form. */
static scn_status take_step(const sdb_codec *codec, sdb_index_path *path, scn_value *step) {
    const sdb_datatype *whole = without_option(path->leaf);
    bool is_sequence = whole->element && !whole->key;
    path->may_be_null |= whole != path->leaf || whole->key || sdb_is_list(whole);
    if (step->kind == SCN_KIND_NULL) {
        path->is_many = true;
        return sdb_datatype_step(codec, whole, NULL, &path->leaf);
    }
    const char *axis = is_sequence && step->kind == SCN_KIND_STRING && step->size == 1
                           ? memchr(AXES, *(const char *)step->data, sizeof AXES - 1)
                           : NULL;
    if (axis) *step = (scn_value){SCN_KIND_INT, axis - AXES};
    SDB_TRY(sdb_datatype_step_key(codec, whole, step, &path->leaf));
    if (step->kind != SCN_KIND_INT && step->kind != SCN_KIND_STRING)
        return sdb_codec_refuse(codec, SCN_WRONG_TYPE,
                                "can be indexed under a name or an integer, or with [*] under all");
    if (is_sequence && (step->integer < 0 || (uint64_t)step->integer >= sdb_most_parts(whole)))
        return sdb_codec_refuse(codec, SCN_OUT_OF_RANGE, "has no part %" PRId64, step->integer);
    if (step->kind == SCN_KIND_STRING)
        step->data = sdb_codec_copy(codec, (sdb_bytes){step->data, step->size});
    return step->kind == SCN_KIND_INT || step->data ? SCN_OK : sdb_no_memory(codec->error);
}

scn_status sdb_index_path_resolve(const sdb_type *type, sdb_address address, sdb_arena *arena,
                                  sdb_index_path *out, scn_error *error) {
    *out = (sdb_index_path){.type = type, .leaf = &sdb_simple_types[SCN_STRING]};
    if (!type) return SCN_OK;
    if (address.count < SDB_FIRST_INNER_STEP || address.steps[1].kind != SCN_KIND_STRING)
        return sdb_fail(error, SCN_INVALID, "an index is on a field of %s", type->name);
    SDB_TRY(sdb_fields_require(type->name, type->fields, type->field_count, address.steps[1].data,
                               address.steps[1].size, &out->field, error));
    sdb_codec codec = {type->name, error, arena, .field = out->field};
    if (address.count >= SDB_LONGEST_ADDRESS) return sdb_refuse_too_deep(&codec);
    scn_value *steps = sdb_arena_alloc(arena, address.count + 1, sizeof *steps);
    if (!steps) return sdb_no_memory(error);
    steps[0] = text_value(type->name);
    steps[1] = text_value(out->field->name);
    out->leaf = out->field->datatype;
    size_t count = SDB_FIRST_INNER_STEP;
    for (; count < address.count; count++) {
        steps[count] = address.steps[count];
        SDB_TRY(take_step(&codec, out, &steps[count]));
    }
    if (!out->is_many && without_option(out->leaf)->kind == SCN_ARRAY)
        SDB_TRY(take_step(&codec, out, &steps[count++]));
    out->address = (sdb_address){steps, count};
    out->may_be_null |= out->leaf->kind == SCN_OPTIONAL || out->leaf->kind == SCN_ENTITY;
    out->leaf = without_option(out->leaf);
    if (has_keys(out->leaf)) return SCN_OK;
    return sdb_fail(error, SCN_WRONG_TYPE,
                    "an index takes numbers, text, enums or entities, not %s%s",
                    sdb_datatype_text(out->leaf).text,
                    out->leaf->kind == SCN_STRUCT    ? "; name one of its fields"
                    : sdb_is_vector(out->leaf->kind) ? "; name one of its parts"
                    : out->leaf->element             ? "; [*] takes each of its values"
                                                     : "");
}

/* Gives a step the name that its field, or its enum's member, has in `now`. */
static void follow_name(const sdb_datatype *old, const sdb_datatype *now, scn_value *step) {
    if (step->kind != SCN_KIND_STRING) return;
    if (old->key && now->key) old = old->key, now = now->key;
    const sdb_field *field = sdb_fields_find(old->fields, old->field_count, step->data, step->size);
    for (const char *const *former = field ? field->former_names : NULL;
         former && *former &&
         !sdb_fields_find(now->fields, now->field_count, step->data, step->size);
         former++)
        *step = text_value(*former);
}

scn_status sdb_index_path_follow(const sdb_index_path *old, const sdb_type *type, sdb_arena *arena,
                                 sdb_index_path *out) {
    const sdb_datatype components[] = {sdb_fields_as_struct(old->type), sdb_fields_as_struct(type)};
    const sdb_datatype *before = &components[0], *after = &components[1];
    const sdb_codec codec = {""};
    scn_value steps[SDB_LONGEST_ADDRESS];
    memcpy(steps, old->address.steps, old->address.count * sizeof *steps);
    for (size_t at = 1; at < old->address.count; at++) {
        bool is_each = steps[at].kind == SCN_KIND_NULL;
        before = without_option(before);
        after = without_option(after);
        follow_name(before, after, &steps[at]);
        SDB_TRY(
            sdb_datatype_step(&codec, before, is_each ? NULL : &old->address.steps[at], &before));
        SDB_TRY(sdb_datatype_step(&codec, after, is_each ? NULL : &steps[at], &after));
    }
    return sdb_index_path_resolve(type, (sdb_address){steps, old->address.count}, arena, out, NULL);
}

bool sdb_addresses_equal(sdb_address a, sdb_address b) {
    for (size_t at = 0; at < a.count && a.count == b.count; at++) {
        if (a.steps[at].kind != b.steps[at].kind || sdb_key_order(&a.steps[at], &b.steps[at]))
            return false;
    }
    return a.count == b.count;
}

/* ---- Spelling ---- */

static void spell_name(const scn_value *name, sdb_buffer *out) {
    const char *text = name->data;
    bool is_bare = sdb_is_identifier(text, name->size);
    if (!is_bare) sdb_buffer_append_byte(out, '`');
    for (size_t at = 0; at < name->size; at++)
        sdb_buffer_append(out, text[at] == '`' ? "``" : &text[at], text[at] == '`' ? 2 : 1);
    if (!is_bare) sdb_buffer_append_byte(out, '`');
}

void sdb_index_path_spell(const sdb_index_path *path, sdb_buffer *out) {
    if (!path->type) {
        sdb_buffer_append_text(out, "name()");
        return;
    }
    const scn_value *steps = path->address.steps;
    spell_name(&steps[0], out);
    sdb_buffer_append_byte(out, '.');
    spell_name(&steps[1], out);
    const sdb_datatype *type = path->field->datatype;
    for (const scn_value *step = steps + SDB_FIRST_INNER_STEP; step < steps + path->address.count;
         step++) {
        type = without_option(type);
        if (step->kind == SCN_KIND_NULL) {
            sdb_buffer_append_text(out, "[*]");
        } else if (type->kind == SCN_STRUCT) {
            sdb_buffer_append_byte(out, '.');
            spell_name(step, out);
        } else if (sdb_is_vector(type->kind) && type->kind != SCN_MAT4) {
            sdb_buffer_printf(out, ".%c", AXES[step->integer]);
        } else if (step->kind == SCN_KIND_INT) {
            sdb_buffer_printf(out, "[%" PRId64 "]", step->integer);
        } else {
            sdb_buffer_append_byte(out, '[');
            sdb_text_quote(out, step->data, step->size);
            sdb_buffer_append_byte(out, ']');
        }
        sdb_datatype_step(&(sdb_codec){""}, type, step->kind == SCN_KIND_NULL ? NULL : step, &type);
    }
}

/* ---- Keys ---- */

sdb_number_coding sdb_coding_of(const sdb_datatype *type) {
    uint64_t top_bit = sdb_bit(8 * type->size - 1);
    bool is_signed = (type->kind >= SCN_I8 && type->kind <= SCN_I64) || type->kind == SCN_ENUM;
    return (sdb_number_coding){type->size, is_signed || sdb_is_float(type->kind) ? top_bit : 0,
                               sdb_is_float(type->kind) ? top_bit - 1 : 0,
                               type->kind == SCN_ENTITY};
}

static uint64_t number_key(const sdb_datatype *type, sdb_bytes stored) {
    sdb_number_coding coding = sdb_coding_of(type);
    uint64_t bits = 0, infinity = type->kind == SCN_F32 ? 0x7F800000 : 0x7FF0000000000000;
    memcpy(&bits, stored.data, type->size); /* hosts are little-endian */
    if (type->kind == SCN_BOOL) return bits != 0;
    if ((bits & coding.magnitude) > infinity) return coding.sign | coding.magnitude;
    return sdb_number_key(&coding, coding.magnitude && bits == coding.sign ? 0 : bits);
}

enum { PREFIX_BYTES = 4 };

sdb_number_range sdb_prefix_keys(sdb_bytes prefix) {
    size_t size = prefix.size < PREFIX_BYTES ? prefix.size : PREFIX_BYTES;
    uint64_t bytes = 0;
    if (size) memcpy(&bytes, prefix.data, size);
    return (sdb_number_range){{sizeof bytes}, sdb_swap_bytes(bytes), UINT64_MAX >> 8 * size};
}

uint64_t sdb_index_text_key(sdb_bytes text) {
    return sdb_prefix_keys(text).low | (uint32_t)sdb_hash(text.data, text.size);
}

typedef struct key_walk {
    sdb_codec codec;
    const scn_value *end; /* of the steps */
    scn_id id;
    sdb_pair_list *out;
} key_walk;

static scn_status add_leaf(const key_walk *walk, sdb_part leaf) {
    if (leaf.type->size && leaf.stored.size != leaf.type->size)
        return sdb_refuse_malformed(&walk->codec);
    bool is_text = sdb_is_text(leaf.type->kind);
    sdb_bytes text = leaf.type->kind == SCN_CHARS ? sdb_chars_text(leaf.stored) : leaf.stored;
    uint64_t key = is_text ? sdb_index_text_key(text) : number_key(leaf.type, leaf.stored);
    if (is_text ? text.size != 0 : key || leaf.type->kind != SCN_ENTITY)
        sdb_array_push(walk->out, (sdb_pair){key, walk->id});
    return SCN_OK;
}

static scn_status add_keys(const key_walk *walk, sdb_part value, const scn_value *step) {
    for (; value.type && step < walk->end && step->kind != SCN_KIND_NULL; step++)
        SDB_TRY(sdb_part_step(&walk->codec, value, step, &value));
    if (!value.type) return SCN_OK;
    bool is_optional = value.type->kind == SCN_OPTIONAL;
    if (step == walk->end && !is_optional) return add_leaf(walk, value);
    sdb_part_reader parts = sdb_parts_of(value);
    for (sdb_part part; sdb_parts_next(&parts, &part);) {
        bool is_map_key = value.type->key && parts.count % 2;
        if (!is_map_key) SDB_TRY(add_keys(walk, part, is_optional ? step : step + 1));
    }
    return sdb_parts_are_whole(&parts) ? SCN_OK : sdb_refuse_malformed(&walk->codec);
}

static void keep_each_key_once(sdb_pair_list *pairs, size_t first) {
    if (pairs->count <= first + 1) return;
    sdb_sort(pairs->items + first, pairs->count - first, sizeof(sdb_pair), sdb_pair_order);
    size_t last = first;
    for (size_t at = first + 1; at < pairs->count; at++) {
        if (pairs->items[at].key != pairs->items[last].key) pairs->items[++last] = pairs->items[at];
    }
    pairs->count = last + 1;
}

static void add_entity(scn_txn *txn, const sdb_index_path *path, key_walk *walk) {
    if (!path->type) {
        sdb_part name = {path->leaf};
        name.stored.data =
            sdb_blobs_get_text(&txn->store, SDB_COLUMN_NAMES, walk->id, &name.stored.size);
        add_leaf(walk, name);
        return;
    }
    size_t first = walk->out->count;
    sdb_part field = {path->field->datatype,
                      sdb_field_stored(txn, path->type, path->field, walk->id)};
    /* A component that is being added has empty fields until their values follow. */
    if (field.stored.size)
        sdb_codec_status(txn, add_keys(walk, field, path->address.steps + SDB_FIRST_INNER_STEP));
    keep_each_key_once(walk->out, first);
}

void sdb_index_path_keys(scn_txn *txn, const sdb_index_path *path, scn_id id, uint64_t bits,
                         sdb_pair_list *out) {
    key_walk walk = {{"", &txn->error, .field = path->field}, .out = out};
    if (path->type) {
        walk.codec.component = path->type->name;
        walk.end = path->address.steps + path->address.count;
        bits &= sdb_bitmap_word(&txn->store, sdb_component_set(path->type->number), id);
    }
    for (; bits; bits &= bits - 1) {
        walk.id = id - id % 64 + sdb_lowest_bit(bits);
        add_entity(txn, path, &walk);
    }
    sdb_txn_check_memory(txn, out->failed);
}
