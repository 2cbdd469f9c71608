/* Cursors: a stream of matches, and their components in the caller's layouts. */
#include "db/components/layout.h"
#include "query/engine/match.h"
#include "query/engine/stream.h"

#include <string.h>

enum {
    COPIED_BYTES = 32 << 10
}; /* of structs in a batch, so that they stay in the nearest cache */

typedef struct fetched {
    scn_fetch fetch;
    size_t size;
    void *structs;
    bool *flags;
} fetched;

struct scn_cursor {
    sdb_exec exec;
    sdb_stream stream;
    bool ascending;
    fetched *fetches;
    size_t fetch_count;
    size_t capacity; /* of a batch that is copied */
    const void **components;
    const bool **present;
    scn_id *survivors;
};

static void *allocate(scn_cursor *cursor, size_t count, size_t size) {
    return sdb_exec_allocate(&cursor->exec, &cursor->exec.arena, count, size);
}

/* Lists the types that a match must have. */
static void prepare_fetches(scn_cursor *cursor, const scn_cursor_options *options,
                            sdb_plan_options *plan) {
    sdb_exec *exec = &cursor->exec;
    size_t count = options->fetch_count, row_size = 0;
    const sdb_type **required = allocate(cursor, count, sizeof(const sdb_type *));
    cursor->fetches = allocate(cursor, count, sizeof *cursor->fetches);
    cursor->components = allocate(cursor, count, sizeof *cursor->components);
    cursor->present = allocate(cursor, count, sizeof *cursor->present);
    plan->required = required;
    for (size_t at = 0; at < count && sdb_exec_ok(exec); at++) {
        scn_fetch fetch = options->fetch[at];
        cursor->fetches[cursor->fetch_count++] =
            (fetched){fetch, sdb_layout_desc(sdb_layout_retain(fetch.layout))->size};
        row_size += cursor->fetches[at].size;
        exec->status = sdb_layout_type(exec->txn, fetch.layout, &required[plan->required_count]);
        plan->required_count += !fetch.optional;
    }
    cursor->capacity =
        row_size > COPIED_BYTES / SDB_CHUNK_IDS ? COPIED_BYTES / row_size + 1 : SDB_CHUNK_IDS;
}

/* Binding the layouts lets the selector use their names. */
static scn_status take_options(scn_txn *txn, const scn_cursor_options *given,
                               scn_cursor_options *out) {
    SDB_TRY(sdb_options_read(given, out, sizeof *out, &txn->error));
    for (size_t at = 0; at < out->fetch_count; at++) {
        if (!out->fetch || !out->fetch[at].layout)
            return sdb_txn_fail(txn, SCN_MISUSE, "scn_cursor_open: fetch[%zu] has no layout", at);
        SDB_TRY(sdb_layout_type(txn, out->fetch[at].layout, &(const sdb_type *){NULL}));
    }
    return SCN_OK;
}

scn_status scn_cursor_open(scn_txn *txn, const scn_query *selector,
                           const scn_cursor_options *options, scn_cursor **out_cursor) {
    if (out_cursor) *out_cursor = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_cursor);
    SDB_TRY(sdb_query_require_selector(selector, &txn->error));
    scn_cursor_options chosen;
    SDB_TRY(take_options(txn, options, &chosen));
    scn_cursor *cursor = sdb_calloc(1, sizeof *cursor);
    if (!cursor) return sdb_no_memory(&txn->error);

    sdb_exec *exec = &cursor->exec;
    sdb_exec_begin(exec, txn, selector, chosen.current);
    sdb_plan_options plan = {.current = exec->current};
    cursor->ascending = !chosen.tree_order;
    prepare_fetches(cursor, &chosen, &plan);
    if (sdb_stream_open(&cursor->stream, exec, exec->program->statement.subject, &plan,
                        chosen.tree_order, UINT64_MAX) &&
        txn->store.writable)
        sdb_stream_freeze(&cursor->stream);
    scn_status status = sdb_exec_status(exec);
    if (status == SCN_OK) *out_cursor = cursor;
    if (status != SCN_OK) scn_cursor_close(cursor);
    return status;
}

void scn_cursor_close(scn_cursor *cursor) {
    if (!cursor) return;
    for (size_t at = 0; at < cursor->fetch_count; at++) {
        sdb_layout_release(cursor->fetches[at].fetch.layout);
        sdb_free(cursor->fetches[at].structs);
    }
    sdb_stream_close(&cursor->stream);
    sdb_exec_end(&cursor->exec);
    sdb_free(cursor);
}

/* Room for a batch, and for a run of rows. False when out of memory. */
static bool make_room(scn_cursor *cursor, fetched *next) {
    if (next->structs) return true;
    size_t size = cursor->capacity * next->size;
    next->structs = sdb_malloc((size > SDB_LARGEST_RUN_SIZE ? size : SDB_LARGEST_RUN_SIZE) +
                               cursor->capacity * sizeof(bool));
    if (next->structs && next->fetch.optional) next->flags = (bool *)next->structs + size;
    return sdb_exec_check_memory(&cursor->exec, !next->structs);
}

/* Takes a run's rows whole for as many of the first ids as allow it, and returns how many. */
static size_t view(scn_cursor *cursor, const scn_id *ids, size_t count) {
    if (!cursor->ascending) return 0;
    for (size_t at = 0; at < cursor->fetch_count && count; at++) {
        fetched *next = &cursor->fetches[at];
        if (next->fetch.optional || !make_room(cursor, next)) return 0;
        cursor->components[at] =
            sdb_component_view(cursor->exec.txn, next->fetch.layout, ids, &count, next->structs);
        if (!cursor->components[at]) return 0;
    }
    return count;
}

/* For ids in order and a struct that equals the stored row, whole words of rows move at once. */
static bool gather(scn_cursor *cursor, const fetched *next, const scn_id *ids, size_t count) {
    scn_txn *txn = cursor->exec.txn;
    const sdb_binding *binding;
    if (!cursor->ascending || next->fetch.optional ||
        sdb_layout_bind(txn, next->fetch.layout, &binding) != SCN_OK || !binding->identical)
        return false;
    for (size_t at = 0; at < count;) {
        uint8_t *out = (uint8_t *)next->structs + at * next->size;
        sdb_chunk chunk = {.number = ids[at] / SDB_CHUNK_IDS};
        while (at < count && ids[at] / SDB_CHUNK_IDS == chunk.number) {
            uint64_t word = ids[at] / 64, bits = 0;
            for (; at < count && ids[at] / 64 == word; at++) bits |= sdb_bit(ids[at]);
            chunk.words[word % SDB_CHUNK_WORDS] = bits;
        }
        sdb_column_gather(&txn->store, binding->type->rows, &chunk, 0, next->size, out, next->size);
    }
    return true;
}

static void copy(scn_cursor *cursor, const scn_id *ids, size_t count) {
    sdb_exec *exec = &cursor->exec;
    sdb_arena_reset(sdb_scratch(exec));
    for (size_t at = 0; at < cursor->fetch_count && sdb_exec_ok(exec); at++) {
        fetched *next = &cursor->fetches[at];
        if (!make_room(cursor, next)) return;
        if (!gather(cursor, next, ids, count))
            exec->status = sdb_component_read(exec->txn, next->fetch.layout, ids, count,
                                              next->structs, next->flags, sdb_scratch(exec));
        cursor->components[at] = next->structs;
        cursor->present[at] = next->flags;
    }
}

/* After a write: the ids that still exist and have what is required. */
static size_t keep_survivors(scn_cursor *cursor, const scn_id *ids, size_t count) {
    sdb_exec *exec = &cursor->exec;
    if (!cursor->survivors) cursor->survivors = allocate(cursor, cursor->capacity, sizeof(scn_id));
    size_t kept = 0;
    for (size_t at = 0; cursor->survivors && at < count; at++) {
        if (sdb_is_alive(exec->txn, ids[at])) cursor->survivors[kept++] = ids[at];
    }
    for (size_t fetch = 0; fetch < cursor->fetch_count && sdb_exec_ok(exec); fetch++) {
        const sdb_type *type = NULL;
        if (cursor->fetches[fetch].fetch.optional) continue;
        exec->status = sdb_layout_type(exec->txn, cursor->fetches[fetch].fetch.layout, &type);
        count = kept;
        kept = 0;
        for (size_t at = 0; type && at < count; at++) {
            scn_id id = cursor->survivors[at];
            if (sdb_has_component(exec->txn, type, id)) cursor->survivors[kept++] = id;
        }
    }
    return kept;
}

static void read_batch(scn_cursor *cursor, scn_matches *batch) {
    sdb_stream *stream = &cursor->stream;
    const sdb_store *store = &cursor->exec.txn->store;
    batch->ids = stream->ids;
    batch->count =
        cursor->fetch_count && !store->writable ? view(cursor, stream->ids, stream->count) : 0;
    if (batch->count) {
        sdb_stream_take(stream, batch->count);
        return;
    }
    batch->count = stream->count < cursor->capacity ? stream->count : cursor->capacity;
    sdb_stream_take(stream, batch->count);
    if (store->edits != cursor->exec.edits) {
        batch->count = keep_survivors(cursor, batch->ids, batch->count);
        batch->ids = cursor->survivors;
    }
    if (batch->count) copy(cursor, batch->ids, batch->count);
}

scn_status scn_cursor_next(scn_cursor *cursor, scn_matches *out_matches) {
    if (out_matches) *out_matches = (scn_matches){0};
    if (!cursor) return SCN_MISUSE;
    sdb_exec *exec = &cursor->exec;
    SDB_TRY(sdb_txn_enter(exec->txn));
    SDB_REQUIRE(exec->txn, out_matches);
    if (exec->status != SCN_OK)
        return sdb_txn_fail(exec->txn, exec->status, "an earlier step of this cursor failed: %s",
                            scn_status_text(exec->status));
    scn_matches batch = {.components = cursor->components, .present = cursor->present};
    while (!batch.count && sdb_stream_fill(&cursor->stream)) read_batch(cursor, &batch);
    sdb_exec_work(exec, batch.count / 16);
    SDB_TRY(sdb_exec_status(exec));
    *out_matches = batch;
    return batch.count ? SCN_OK : SCN_DONE;
}

scn_status scn_query_one(scn_txn *txn, const scn_query *selector, scn_id current, scn_id *out_id) {
    if (out_id) *out_id = SCN_NO_ID;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_id);
    SDB_TRY(sdb_query_require_selector(selector, &txn->error));
    sdb_exec exec;
    if (sdb_exec_begin(&exec, txn, selector, current))
        *out_id = sdb_find_place(&exec, exec.program->statement.subject);
    return sdb_exec_end(&exec);
}
