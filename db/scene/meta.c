/* Metadata. Each value has a numbered slot, which holds its name with a NUL and then the value, as
 * a field of the type `any` stores it. */
#include "db/scene/meta.h"

#include "db/entities/entity.h"
#include "db/schema/codec.h"
#include "storage/support/hash.h"

#include <stdlib.h>
#include <string.h>

/* Lists alone may nest 200 deep here, so they start that far before the usual limit. */
enum { FIRST_DEPTH = SCN_MAX_VALUE_DEPTH - 200 };

static sdb_pairs name_index(scn_txn *txn) {
    return sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_META);
}

static scn_status refuse_size(scn_txn *txn) {
    return sdb_txn_fail(txn, SCN_LIMIT, "the metadata would be over the limit of 16 MiB");
}

static scn_status encode(scn_txn *txn, const scn_value *value, sdb_buffer *out, bool *out_has_map) {
    sdb_codec codec = sdb_codec_for(txn, "the metadata", NULL);
    size_t start = out->size;
    scn_status status = sdb_any_append(&codec, value, FIRST_DEPTH, out);
    if (status == SCN_LIMIT)
        return sdb_txn_fail(
            txn, status,
            "the metadata would be over a limit: it takes 16 MiB, and its lists nest 200 deep");
    SDB_TRY(status);
    if (out->size > SCN_MAX_META_SIZE) return refuse_size(txn);
    SDB_TRY(sdb_any_normalise(&codec, out, start, FIRST_DEPTH, out_has_map));
    return *out_has_map ? sdb_any_normalise(&codec, out, start, 0, out_has_map) : SCN_OK;
}

static const char *read_name(scn_txn *txn, uint64_t slot, sdb_decoder *out_rest) {
    *out_rest = sdb_decoder_of(sdb_blobs_get(&txn->store, SDB_COLUMN_META, slot));
    return sdb_decode_text(out_rest, SCN_MAX_NAME);
}

scn_named_value sdb_meta_read_slot(scn_txn *txn, uint64_t slot) {
    sdb_decoder in;
    scn_named_value named = {sdb_txn_lend_text(txn, read_name(txn, slot, &in))};
    sdb_codec codec = sdb_codec_for(txn, "the metadata", &txn->loans);
    scn_status status =
        sdb_any_from_stored(&codec, (sdb_bytes){in.next, in.left}, FIRST_DEPTH, &named.value);
    if (sdb_codec_status(txn, status) != SCN_OK) named.value = (scn_value){SCN_KIND_NULL};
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
    *out_value = slot ? sdb_meta_read_slot(txn, slot).value : (scn_value){SCN_KIND_NULL};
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
    bool has_map = false;
    if (value && value->kind != SCN_KIND_NULL) {
        sdb_buffer_append(&stored, name, strlen(name) + 1);
        status = encode(txn, value, &stored, &has_map);
    }
    if (sdb_txn_check_memory(txn, stored.failed || status == SCN_NO_MEMORY) && status == SCN_OK)
        status = put(txn, name, (sdb_bytes){stored.data, stored.size});
    if (status == SCN_OK && has_map) sdb_store_require_format(&txn->store, SDB_NESTED_FORMAT);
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
    for (size_t at = 0; at < count; at++) values[at] = sdb_meta_read_slot(txn, slots.items[at]);
    if (count) qsort(values, count, sizeof *values, compare_names);
    sdb_ids_free(&slots);
    return sdb_txn_leave(
        txn, sdb_txn_list_out(txn, values, count, sizeof *values, out_values, capacity, out_count));
}

scn_status sdb_meta_values(scn_txn *txn, sdb_arena *arena, const scn_named_value **out_values,
                           size_t *out_count) {
    SDB_TRY(scn_meta_list(txn, NULL, 0, out_count));
    scn_named_value *values = sdb_arena_alloc(arena, *out_count, sizeof *values);
    if (!values) return sdb_no_memory(&txn->error);
    *out_values = values;
    return scn_meta_list(txn, values, *out_count, out_count);
}
