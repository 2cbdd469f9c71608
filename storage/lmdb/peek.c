#include "storage/lmdb/view.h"

#include "storage/support/arena.h"
#include "storage/support/map.h"
#include "storage/support/text.h"

struct sdb_peek {
    sdb_pages pages;
    sdb_buffer scratch;
    sdb_arena values;
    sdb_buffer records; /* those asked for so far, also the missing ones */
    sdb_map places;     /* hash of a key -> its place among the records */
};

scn_status sdb_peek_begin(const sdb_handle *handle, sdb_peek **out_peek, scn_error *error) {
    *out_peek = sdb_calloc(1, sizeof **out_peek);
    if (!*out_peek) return sdb_no_memory(error);
    return sdb_pages_open(handle, &(*out_peek)->pages, error);
}

static scn_status load(sdb_peek *peek, sdb_record *record, scn_error *error) {
    sdb_bytes found;
    scn_status status = sdb_pages_get(&peek->pages, record->key, &peek->scratch, &found, error);
    if (!sdb_pages_are_current(&peek->pages))
        return sdb_fail(error, SCN_BUSY, "%s has been written since the peek began",
                        sdb_handle_path(peek->pages.handle));
    if (status != SCN_OK || !found.data) return status;
    size_t size = SDB_CHECKSUM_SIZE + found.size;
    void *value = sdb_arena_copy(&peek->values, (const char *)found.data - SDB_CHECKSUM_SIZE, size);
    if (!value) return sdb_no_memory(error);
    record->payload = sdb_value_payload(value, size);
    return SCN_OK;
}

scn_status sdb_peek_get(sdb_peek *peek, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    uint64_t hash = sdb_hash(&key, sizeof key) | 1;
    const uint64_t *place = sdb_map_find(&peek->places, hash);
    const sdb_record *known = place ? (const sdb_record *)peek->records.data + *place : NULL;
    if (known && sdb_key_compare(known->key, key) == 0) {
        *out_payload = known->payload;
        return SCN_OK;
    }
    sdb_record record = {key, {NULL, 0}};
    SDB_TRY(load(peek, &record, error));
    size_t count = peek->records.size / sizeof record;
    sdb_buffer_append(&peek->records, &record, sizeof record);
    if (peek->records.failed || !sdb_map_put(&peek->places, hash, count))
        return sdb_no_memory(error);
    *out_payload = record.payload;
    return SCN_OK;
}

void sdb_peek_end(sdb_peek *peek) {
    if (!peek) return;
    sdb_buffer_free(&peek->scratch);
    sdb_arena_free(&peek->values);
    sdb_buffer_free(&peek->records);
    sdb_map_free(&peek->places);
    sdb_free(peek);
}
