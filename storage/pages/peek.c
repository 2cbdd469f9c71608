#include "storage/pages/peek.h"

#include "storage/pages/pages.h"
#include "storage/support/arena.h"
#include "storage/support/hash.h"
#include "storage/support/map.h"

typedef struct peek {
    sdb_backend base;
    sdb_reader *reader;
} peek;

typedef struct peek_view {
    sdb_view base;
    sdb_pages pages;
    sdb_buffer scratch;
    sdb_arena payloads;
    SDB_ARRAY(sdb_record) records; /* those asked for so far, also the missing ones */
    sdb_map places;                /* hash of a key -> its place among the records */
} peek_view;

/* Takes the outcome of a read into the scratch buffer, and makes its payload last. */
static scn_status keep(peek_view *view, scn_status status, sdb_bytes *payload, scn_error *error) {
    if (!sdb_pages_are_current(&view->pages))
        return sdb_fail(error, SCN_BUSY, "%s has been written since the peek began",
                        view->base.backend->name);
    if (status != SCN_OK || !payload->data) return status;
    payload->data = sdb_arena_copy(&view->payloads, payload->data, payload->size);
    return payload->data ? SCN_OK : sdb_no_memory(error);
}

static scn_status get(sdb_view *base, sdb_key key, sdb_bytes *out_payload, scn_error *error) {
    peek_view *view = (peek_view *)base;
    uint64_t hash = sdb_hash(&key, sizeof key) | 1;
    const uint64_t *place = sdb_map_find(&view->places, hash);
    if (place && sdb_key_compare(view->records.items[*place].key, key) == 0) {
        *out_payload = view->records.items[*place].payload;
        return SCN_OK;
    }
    sdb_bytes payload;
    SDB_TRY(keep(view, sdb_pages_get(&view->pages, key, &view->scratch, &payload, error), &payload,
                 error));
    sdb_array_push(&view->records, (sdb_record){key, payload});
    if (view->records.failed || !sdb_map_put(&view->places, hash, view->records.count - 1))
        return sdb_no_memory(error);
    *out_payload = payload;
    return SCN_OK;
}

static scn_status seek(sdb_view *base, sdb_key key, sdb_record *out_record, scn_error *error) {
    (void)key, (void)out_record;
    return sdb_fail(error, SCN_MISUSE, "a peek cannot do this; open %s", base->backend->name);
}

static uint64_t count(sdb_view *base) { return ((peek_view *)base)->pages.meta.records.entries; }

static void end(sdb_view *base) {
    peek_view *view = (peek_view *)base;
    sdb_buffer_free(&view->scratch);
    sdb_arena_free(&view->payloads);
    sdb_array_free(&view->records);
    sdb_map_free(&view->places);
    sdb_free(view);
}

static scn_status begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error) {
    static const sdb_view_ops ops = {.end = end, .get = get, .seek = seek, .count = count};
    sdb_pages pages;
    SDB_TRY(sdb_pages_open(((peek *)backend)->reader, &pages, error));
    peek_view *view = sdb_malloc(sizeof *view);
    if (!view) return sdb_no_memory(error);
    *view = (peek_view){{&ops, backend}, pages};
    *out_view = &view->base;
    return SCN_OK;
}

static uint64_t size(const sdb_backend *backend) {
    return sdb_reader_size(((const peek *)backend)->reader);
}

static void close_peek(sdb_backend *backend) {
    sdb_reader_close(((peek *)backend)->reader);
    sdb_free(backend);
}

scn_status sdb_peek_open(sdb_reader *reader, sdb_backend **out_backend, scn_error *error) {
    static const sdb_backend_ops ops = {
        .close = close_peek, .size = size, .begin_read = begin_read};
    peek *made = sdb_malloc(sizeof *made);
    if (!made) {
        sdb_reader_close(reader);
        return sdb_no_memory(error);
    }
    *made = (peek){{&ops, reader->name, sdb_process_generation()}, reader};
    *out_backend = &made->base;
    return SCN_OK;
}
