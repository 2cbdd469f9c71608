#include "db/hooks/struct_copy.h"

#include "db/schema/schema.h"

#include <string.h>

/* A member of a struct, or the elements of a list: `count` values of one type side by side. */
typedef struct values {
    scn_type type;
    const unsigned char *data;
    size_t count;
} values;

/* A packed struct may hold a slice unaligned. */
static scn_slice slice_at(const unsigned char *data, size_t index) {
    scn_slice slice;
    memcpy(&slice, data + index * sizeof slice, sizeof slice);
    return slice;
}

static bool holds_slices(scn_type type) { return type == SCN_STRING || type == SCN_BYTES; }

static values values_of(const scn_field *field, const unsigned char *value) {
    const unsigned char *member = value + field->offset;
    if (field->count != SCN_LIST)
        return (values){field->type, member, field->count ? field->count : 1};
    scn_slice list = slice_at(member, 0);
    return (values){field->type, list.data, list.count};
}

/* Where a block's next part goes. Without a block, parts are only measured. */
typedef struct packer {
    unsigned char *block;
    size_t used;
} packer;

/* Copies the data with a NUL after it, and points the slice at `slot` there. */
static unsigned char *pack(packer *into, scn_slice slice, size_t unit, unsigned char *slot) {
    size_t start = sdb_padded(into->used), size = slice.count * unit;
    into->used = start + size + 1;
    if (!into->block) return NULL;
    unsigned char *copy = into->block + start;
    if (size) memcpy(copy, slice.data, size);
    copy[size] = 0;
    memcpy(slot, &(scn_slice){copy, slice.count}, sizeof slice);
    return copy;
}

static size_t pack_fields(const scn_layout_desc *desc, const void *value, unsigned char *block) {
    packer into = {block, desc->size};
    for (const scn_field *field = desc->fields; field < desc->fields + desc->field_count; field++) {
        values from = values_of(field, value);
        unsigned char *copy = block ? block + field->offset : NULL;
        if (field->count == SCN_LIST)
            copy = pack(&into, (scn_slice){from.data, from.count}, sdb_type_size(from.type), copy);
        for (size_t at = 0; holds_slices(from.type) && at < from.count; at++)
            pack(&into, slice_at(from.data, at), 1, copy ? copy + at * sizeof(scn_slice) : NULL);
    }
    return into.used;
}

sdb_struct_copy *sdb_struct_copy_create(const scn_layout_desc *desc, const void *value) {
    sdb_struct_copy *copy = sdb_malloc(sizeof *copy + pack_fields(desc, value, NULL));
    if (!copy) return NULL;
    memcpy(copy->value, value, desc->size);
    pack_fields(desc, value, copy->value);
    return copy;
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return !size || memcmp(a, b, size) == 0;
}

static bool same_values(values a, values b) {
    if (a.count != b.count) return false;
    if (!holds_slices(a.type)) return same_bytes(a.data, b.data, a.count * sdb_type_size(a.type));
    for (size_t at = 0; at < a.count; at++) {
        scn_slice left = slice_at(a.data, at), right = slice_at(b.data, at);
        if (left.count != right.count || !same_bytes(left.data, right.data, left.count))
            return false;
    }
    return true;
}

bool sdb_struct_copy_equals(const scn_layout_desc *desc, const sdb_struct_copy *copy,
                            const void *value) {
    for (const scn_field *field = desc->fields; field < desc->fields + desc->field_count; field++) {
        if (!same_values(values_of(field, copy->value), values_of(field, value))) return false;
    }
    return true;
}
