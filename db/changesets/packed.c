#include "db/changesets/packed.h"

#include "db/schema/stored.h"
#include "storage/support/text.h"

#include <math.h>

/* Metadata may nest 200 deep, and a default lies three levels inside its definition. */
enum { DEEPEST = 208 };

static size_t write_head(scn_value head, uint8_t *bytes) {
    size_t size = 1;
    uint64_t number = (uint64_t)head.integer;
    float narrow = head.kind == SCN_KIND_FLOAT32 ? (float)head.real : 0;
    if (head.kind == SCN_KIND_FLOAT32 && narrow != head.real && !isnan(narrow))
        head.kind = SCN_KIND_FLOAT;
    bytes[0] = (uint8_t)head.kind;
    switch (head.kind) {
    case SCN_KIND_NULL: break;
    case SCN_KIND_FLOAT:
        memcpy(bytes + 1, &head.real, sizeof head.real);
        size += sizeof head.real;
        break;
    case SCN_KIND_FLOAT32:
        memcpy(bytes + 1, &narrow, sizeof narrow);
        size += sizeof narrow;
        break;
    case SCN_KIND_INT:
        size += sdb_varint_write(bytes + 1, number << 1 ^ (0 - (number >> 63)));
        break;
    case SCN_KIND_BOOL:
    case SCN_KIND_UINT:
    case SCN_KIND_ENTITY: size += sdb_varint_write(bytes + 1, number); break;
    default: size += sdb_varint_write(bytes + 1, head.size);
    }
    return size;
}

size_t sdb_number_pack(const sdb_datatype *type, const uint8_t *stored, uint8_t *out) {
    return write_head(sdb_number_from_stored(type, stored), out);
}

void sdb_head_pack(scn_value head, sdb_buffer *out) {
    uint8_t bytes[1 + SDB_LONGEST_VARINT];
    sdb_buffer_append(out, bytes, write_head(head, bytes));
    if (head.kind == SCN_KIND_STRING || head.kind == SCN_KIND_BYTES)
        sdb_buffer_append(out, head.data, head.size);
}

void sdb_value_pack(const scn_value *value, sdb_buffer *out) {
    sdb_head_pack(*value, out);
    for (size_t at = 0; at < sdb_value_child_count(value); at++)
        sdb_value_pack((const scn_value *)value->data + at, out);
}

static void decode_fixed(sdb_decoder *in, void *out, size_t size) {
    sdb_bytes bytes = sdb_decode_bytes(in, size);
    if (!in->failed) memcpy(out, bytes.data, size);
}

scn_value sdb_head_unpack(sdb_decoder *in) {
    scn_value head = {(scn_kind)sdb_decode_bounded(in, SCN_KIND_STRUCT)};
    float narrow = 0;
    switch (head.kind) {
    case SCN_KIND_NULL: break;
    case SCN_KIND_BOOL: head.integer = (int64_t)sdb_decode_bounded(in, 1); break;
    case SCN_KIND_UINT:
    case SCN_KIND_ENTITY: head.integer = (int64_t)sdb_decode_varint(in); break;
    case SCN_KIND_INT: {
        uint64_t folded = sdb_decode_varint(in);
        head.integer = (int64_t)(folded >> 1 ^ (0 - (folded & 1)));
        break;
    }
    case SCN_KIND_FLOAT: decode_fixed(in, &head.real, sizeof head.real); break;
    case SCN_KIND_FLOAT32:
        decode_fixed(in, &narrow, sizeof narrow);
        head.real = narrow;
        break;
    case SCN_KIND_STRING:
    case SCN_KIND_BYTES: {
        sdb_bytes bytes = sdb_decode_sized(in);
        head.data = bytes.data;
        head.size = bytes.size;
        break;
    }
    default: head.size = sdb_decode_bounded(in, in->left);
    }
    return head;
}

scn_value sdb_packed_head(sdb_bytes packed) {
    sdb_decoder in = sdb_decoder_of(packed);
    return packed.size ? sdb_head_unpack(&in) : (scn_value){SCN_KIND_NULL};
}

static bool unpack(sdb_decoder *in, sdb_arena *arena, scn_value *out) {
    *out = sdb_head_unpack(in);
    if (out->kind == SCN_KIND_STRING || out->kind == SCN_KIND_BYTES)
        return (out->data = sdb_arena_copy(arena, out->data, out->size)) != NULL;
    if (!sdb_value_nests(out)) return true;
    size_t count = sdb_value_child_count(out);
    scn_value *children = sdb_arena_alloc(arena, count, sizeof *children);
    out->data = children;
    for (size_t at = 0; children && at < count; at++) {
        if (!unpack(in, arena, &children[at])) return false;
    }
    return children != NULL;
}

bool sdb_value_unpack(sdb_bytes packed, sdb_arena *arena, scn_value *out_value) {
    sdb_decoder in = sdb_decoder_of(packed);
    if (packed.size && unpack(&in, arena, out_value)) return true;
    *out_value = (scn_value){SCN_KIND_NULL};
    return !packed.size;
}

static void check(sdb_decoder *in, int depth) {
    scn_value head = sdb_head_unpack(in);
    if (depth > DEEPEST ||
        (head.kind == SCN_KIND_STRING && !sdb_utf8_is_valid(head.data, head.size)))
        sdb_decode_fail(in);
    for (size_t at = 0; at < sdb_value_child_count(&head) && !in->failed; at++) {
        if (sdb_value_is_keyed(&head) && at % 2 == 0) {
            sdb_decoder ahead = *in;
            scn_value key = sdb_head_unpack(&ahead);
            if (head.kind == SCN_KIND_STRUCT ? key.kind != SCN_KIND_STRING : sdb_value_nests(&key))
                sdb_decode_fail(in);
        }
        check(in, depth + 1);
    }
}

bool sdb_packed_is_valid(sdb_bytes packed) {
    sdb_decoder in = sdb_decoder_of(packed);
    if (packed.size) check(&in, 0);
    return !in.failed && !in.left;
}

/* ---- Parts ---- */

void sdb_packed_split(sdb_bytes packed, sdb_packed_parts *out) {
    sdb_decoder in = sdb_decoder_of(packed);
    if (packed.size) sdb_head_unpack(&in);
    while (in.left) {
        const uint8_t *start = in.next;
        for (size_t unread = 1; unread; unread--) {
            scn_value head = sdb_head_unpack(&in);
            unread += sdb_value_child_count(&head);
        }
        sdb_array_push(out, (sdb_bytes){start, (size_t)(in.next - start)});
    }
}

static int by_rank(const void *left, const void *right) {
    const sdb_keyed_row *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static int by_key(const void *left, const void *right) {
    const sdb_keyed_row *a = left, *b = right;
    if (a->key.size != b->key.size) return a->key.size < b->key.size ? -1 : 1;
    int order = memcmp(a->key.data, b->key.data, a->key.size);
    return order ? order : by_rank(left, right);
}

/* Makes one row of those with the same key. */
static bool join_rows(sdb_keyed_rows *rows) {
    size_t kept = 0;
    sdb_array_sort(rows, by_key);
    for (size_t at = 0; at < rows->count; at++) {
        const sdb_keyed_row *row = &rows->items[at];
        if (!kept || !sdb_bytes_equal(rows->items[kept - 1].key, row->key)) {
            rows->items[kept++] = *row;
            continue;
        }
        size_t version = 0;
        while (!row->values[version].size) version++;
        if (rows->items[kept - 1].values[version].size) return false;
        rows->items[kept - 1].values[version] = row->values[version];
    }
    rows->count = kept;
    sdb_array_sort(rows, by_rank);
    return true;
}

bool sdb_packed_align(const sdb_bytes *versions, size_t count, sdb_keyed_rows *out) {
    scn_value first = {SCN_KIND_NULL};
    for (size_t version = 0; version < count; version++) {
        if (!versions[version].size) continue;
        scn_value head = sdb_packed_head(versions[version]);
        if (!first.kind) first = head;
        if (!sdb_value_is_keyed(&head) || head.kind != first.kind) return false;
    }
    sdb_packed_parts parts = {0};
    for (size_t version = 0; version < count; version++) {
        parts.count = 0;
        sdb_packed_split(versions[version], &parts);
        for (size_t at = 0; at + 1 < parts.count; at += 2) {
            sdb_keyed_row row = {parts.items[at], .rank = out->count};
            row.values[version] = parts.items[at + 1];
            sdb_array_push(out, row);
        }
    }
    out->failed |= parts.failed;
    sdb_array_free(&parts);
    return join_rows(out);
}

sdb_hunk sdb_hunk_between(const sdb_packed_parts *old, const sdb_packed_parts *now) {
    sdb_hunk hunk = {0, old->count, now->count};
    while (hunk.first < hunk.old_end && hunk.first < hunk.new_end &&
           sdb_bytes_equal(old->items[hunk.first], now->items[hunk.first]))
        hunk.first++;
    while (hunk.first < hunk.old_end && hunk.first < hunk.new_end &&
           sdb_bytes_equal(old->items[hunk.old_end - 1], now->items[hunk.new_end - 1])) {
        hunk.old_end--;
        hunk.new_end--;
    }
    return hunk;
}

void sdb_packed_step_append(sdb_buffer *path, scn_kind container, sdb_bytes key) {
    scn_value step = sdb_packed_head(key);
    if (container == SCN_KIND_STRUCT) {
        sdb_path_append_name(path, step.data, step.size);
    } else {
        sdb_path_append_subscript(path, &step);
    }
}
