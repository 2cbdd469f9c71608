/* Metadata. Each value has a numbered slot, which holds its name with a NUL and then the value: its
 * kind as a byte, then eight bytes for a number, the size and bytes of a string, or the length and
 * items of a list. */
#include "db/entities/entity.h"
#include "storage/support/encoding.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_LIST = 200 };

static sdb_pairs name_index(scn_txn *txn) {
    return sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_META);
}

static bool is_real(scn_kind kind) { return kind == SCN_KIND_FLOAT || kind == SCN_KIND_FLOAT32; }
static bool is_text(scn_kind kind) { return kind == SCN_KIND_STRING || kind == SCN_KIND_BYTES; }

static scn_status refuse_size(scn_txn *txn) {
    return sdb_txn_fail(txn, SCN_LIMIT, "the metadata would be over the limit of 16 MiB");
}

static scn_status encode(scn_txn *txn, const scn_value *value, unsigned depth, sdb_buffer *out) {
    scn_kind kind = value->kind;
    bool has_data = is_text(kind) || kind == SCN_KIND_LIST;
    if ((unsigned)kind > SCN_KIND_LIST || (has_data && value->size && !value->data))
        return sdb_txn_fail(txn, SCN_MISUSE,
                            "the value has an unknown kind, or a size but no data");
    if (out->size > SCN_MAX_META_SIZE || (has_data && value->size > SCN_MAX_META_SIZE))
        return refuse_size(txn);
    if (depth > DEEPEST_LIST)
        return sdb_txn_fail(txn, SCN_LIMIT, "lists nest past the limit of %d", DEEPEST_LIST);
    if (kind == SCN_KIND_STRING && !sdb_utf8_is_valid(value->data, value->size))
        return sdb_txn_fail(txn, SCN_INVALID, "a string is not UTF-8");
    if (kind == SCN_KIND_ENTITY &&
        (scn_id)value->integer > sdb_counter_get(txn, SDB_COUNTER_LAST_ID))
        return sdb_txn_fail(txn, SCN_OUT_OF_RANGE, "there was never an entity @%" PRIu64,
                            (scn_id)value->integer);
    sdb_buffer_append_byte(out, (uint8_t)kind);
    if (is_text(kind)) {
        sdb_sized_append(out, (sdb_bytes){value->data, value->size});
    } else if (kind == SCN_KIND_LIST) {
        sdb_varint_append(out, value->size);
        for (size_t at = 0; at < value->size; at++)
            SDB_TRY(encode(txn, (const scn_value *)value->data + at, depth + 1, out));
    } else if (kind != SCN_KIND_NULL) {
        int64_t integer = kind == SCN_KIND_BOOL ? value->integer != 0 : value->integer;
        sdb_buffer_append(out, is_real(kind) ? (const void *)&value->real : &integer, 8);
    }
    return SCN_OK;
}

/* `items_left` bounds what all the lists of a value may claim, since each item takes a byte. */
static scn_value decode(scn_txn *txn, sdb_decoder *in, unsigned depth, size_t *items_left) {
    scn_value value = {(scn_kind)sdb_decode_bounded(in, depth > DEEPEST_LIST ? 0 : SCN_KIND_LIST)};
    if (is_text(value.kind)) {
        sdb_bytes text = sdb_decode_sized(in);
        value.data = sdb_txn_lend(txn, &txn->loans, text.data, text.size);
        value.size = text.size;
    } else if (value.kind == SCN_KIND_LIST) {
        size_t count = sdb_decode_bounded(in, *items_left);
        *items_left -= count;
        scn_value *items = sdb_txn_alloc(txn, &txn->loans, count, sizeof *items);
        for (; items && value.size < count; value.size++)
            items[value.size] = decode(txn, in, depth + 1, items_left);
        value.data = items;
    } else if (value.kind != SCN_KIND_NULL) {
        sdb_bytes number = sdb_decode_bytes(in, 8);
        memcpy(is_real(value.kind) ? (void *)&value.real : &value.integer, number.data,
               number.size);
    }
    return value;
}

static const char *read_name(scn_txn *txn, uint64_t slot, sdb_decoder *out_rest) {
    *out_rest = sdb_decoder_of(sdb_blobs_get(&txn->store, SDB_COLUMN_META, slot));
    return sdb_decode_text(out_rest, SCN_MAX_NAME);
}

static scn_named_value read_slot(scn_txn *txn, uint64_t slot) {
    sdb_decoder in;
    scn_named_value named = {sdb_txn_lend_text(txn, read_name(txn, slot, &in))};
    named.value = decode(txn, &in, 0, &(size_t){in.left});
    if (in.failed || in.left) sdb_store_damaged(&txn->store, "a metadata value is malformed");
    return named;
}

/* 0 if there is no value of that name. */
static uint64_t find_slot(scn_txn *txn, const char *name) {
    uint64_t hash = sdb_hash(name, strlen(name));
    for (uint64_t slot = 0; sdb_pairs_find(name_index(txn), hash, slot + 1, &slot);) {
        sdb_decoder rest;
        if (!strcmp(read_name(txn, slot, &rest), name)) return slot;
    }
    return 0;
}

scn_status scn_meta_get(scn_txn *txn, const char *name, scn_value *out_value) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, name);
    SDB_REQUIRE(txn, out_value);
    uint64_t slot = find_slot(txn, name);
    *out_value = slot ? read_slot(txn, slot).value : (scn_value){SCN_KIND_NULL};
    return sdb_txn_leave(txn, slot ? SCN_OK
                                   : sdb_txn_fail(txn, SCN_NOT_FOUND, "no metadata \"%s\"", name));
}

/* Empty `stored` removes the name. */
static scn_status put(scn_txn *txn, const char *name, sdb_bytes stored) {
    sdb_pair entry = {sdb_hash(name, strlen(name)), find_slot(txn, name)};
    size_t old_size = sdb_blobs_get(&txn->store, SDB_COLUMN_META, entry.value).size;
    uint64_t growth = (uint64_t)stored.size - old_size;
    if (stored.size > old_size &&
        sdb_counter_get(txn, SDB_COUNTER_META_BYTES) + growth > SCN_MAX_META_SIZE)
        return refuse_size(txn);
    if (!entry.value && stored.size) entry.value = sdb_counter_add(txn, SDB_COUNTER_META_SLOTS, 1);
    if (!sdb_blobs_put(&txn->store, SDB_COLUMN_META, entry.value, stored)) return SCN_OK;
    (stored.size ? sdb_pairs_insert : sdb_pairs_remove)(name_index(txn), entry);
    sdb_counter_add(txn, SDB_COUNTER_META_BYTES, growth);
    sdb_note(txn, SCN_CHANGE_META, 0, 0);
    return SCN_OK;
}

scn_status scn_meta_set(scn_txn *txn, const char *name, const scn_value *value) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_check_short_name(&txn->error, "a metadata name", name));
    sdb_buffer stored = {0};
    scn_status status = SCN_OK;
    if (value && value->kind != SCN_KIND_NULL) {
        sdb_buffer_append(&stored, name, strlen(name) + 1);
        status = encode(txn, value, 0, &stored);
    }
    if (sdb_txn_check_memory(txn, stored.failed) && status == SCN_OK)
        status = put(txn, name, (sdb_bytes){stored.data, stored.size});
    sdb_buffer_free(&stored);
    return sdb_txn_leave_write(txn, status);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const scn_named_value *)left)->name, ((const scn_named_value *)right)->name);
}

/* An index that named one large value many times would otherwise fill the memory. */
static void check_slots(scn_txn *txn, const sdb_ids *slots) {
    uint64_t bytes = 0, last = 0;
    for (size_t at = 0; at < slots->count; at++) {
        bytes += sdb_blobs_get(&txn->store, SDB_COLUMN_META, slots->items[at]).size;
        if (slots->items[at] > last) last = slots->items[at];
    }
    if (bytes > SCN_MAX_META_SIZE || bytes != sdb_counter_get(txn, SDB_COUNTER_META_BYTES) ||
        last > sdb_counter_get(txn, SDB_COUNTER_META_SLOTS))
        sdb_store_damaged(&txn->store, "the metadata and its counters disagree");
}

scn_status scn_meta_list(scn_txn *txn, scn_named_value *out_values, size_t capacity,
                         size_t *out_count) {
    SDB_TRY(sdb_txn_enter(txn));
    sdb_ids slots = {0};
    sdb_pairs_values(name_index(txn), &slots);
    scn_named_value *values = sdb_txn_alloc(txn, &txn->loans, slots.count, sizeof *values);
    size_t count = values ? slots.count : 0;
    check_slots(txn, &slots);
    for (size_t at = 0; at < count; at++) values[at] = read_slot(txn, slots.items[at]);
    if (count) qsort(values, count, sizeof *values, compare_names);
    sdb_ids_free(&slots);
    return sdb_txn_leave(
        txn, sdb_txn_list_out(txn, values, count, sizeof *values, out_values, capacity, out_count));
}
