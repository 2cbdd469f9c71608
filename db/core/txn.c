#include "db/core/txn.h"

#include "db/core/catalog.h"
#include "db/core/text_checks.h"
#include "storage/platform/platform.h"
#include "storage/support/progress.h"

#include <inttypes.h>
#include <string.h>

enum { LOG_BYTES_PER_ENTITY = 16 };

/* ---- The frame around calls ---- */

/* For mistakes that cannot be recorded in the transaction: another thread may be using it. */
static const scn_error *caller_mistake(const scn_txn *txn) {
    static const scn_error null = {SCN_MISUSE, -1, 0, "the transaction is NULL"};
    static const scn_error forked = {SCN_MISUSE, -1, 0, "the transaction was begun before fork()"};
    static const scn_error elsewhere = {SCN_MISUSE, -1, 0,
                                        "the write transaction belongs to another thread"};
    if (!txn) return &null;
    if (txn->process != sdb_process_generation()) return &forked;
    return txn->thread && txn->thread != sdb_thread_id() ? &elsewhere : NULL;
}

scn_status sdb_txn_enter(scn_txn *txn) {
    if (caller_mistake(txn)) return SCN_MISUSE;
    if (txn->ended) return sdb_txn_fail(txn, SCN_MISUSE, "the transaction has ended");
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status sdb_txn_enter_write(scn_txn *txn) {
    SDB_TRY(sdb_txn_enter(txn));
    if (txn->store.writable) return SCN_OK;
    return sdb_txn_fail(txn, SCN_READ_ONLY, "a read transaction cannot write");
}

scn_status sdb_txn_leave_write(scn_txn *txn, scn_status status) {
    if (status == SCN_OK) {
        sdb_arena_reset(&txn->loans);
        sdb_store_spill_if_full(&txn->store);
    }
    return sdb_txn_leave(txn, status);
}

const scn_error *scn_txn_error(const scn_txn *txn) {
    const scn_error *mistake = caller_mistake(txn);
    return mistake ? mistake : &txn->error;
}

const void *sdb_txn_lend(scn_txn *txn, sdb_arena *arena, const void *data, size_t size) {
    if (!size) return "";
    if (!txn->store.writable) return data;
    const void *copy = sdb_arena_copy(arena, data, size);
    sdb_txn_check_memory(txn, !copy);
    return copy ? copy : data;
}

const char *sdb_txn_lend_text(scn_txn *txn, const char *text) {
    return txn->store.writable ? sdb_txn_lend(txn, &txn->loans, text, strlen(text)) : text;
}

scn_status sdb_txn_list_out(scn_txn *txn, const void *items, size_t count, size_t item_size,
                            void *out, size_t capacity, size_t *out_count) {
    if (!out_count || (capacity && !out))
        return sdb_txn_fail(txn, SCN_MISUSE, "the list or its count is NULL");
    size_t stored = count < capacity ? count : capacity;
    if (stored) memcpy(out, items, stored * item_size);
    *out_count = count;
    return SCN_OK;
}

void scn_txn_set_progress(scn_txn *txn, const scn_progress *progress) {
    if (!caller_mistake(txn)) txn->progress = progress ? *progress : (scn_progress){0};
}

scn_status sdb_txn_progress(scn_txn *txn, uint64_t done, uint64_t total) {
    if (!sdb_progress_report(&txn->progress, done, total))
        return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_CANCELLED, "cancelled"));
    return sdb_txn_leave(txn, SCN_OK);
}

uint64_t scn_txn_revision(const scn_txn *txn) { return txn ? txn->store.head.revision : 0; }

/* ---- Beginning and ending ---- */

scn_txn *sdb_txn_retain(scn_txn *txn) {
    atomic_fetch_add(&txn->references, 1);
    return txn;
}

void sdb_txn_free(scn_txn *txn) {
    if (!txn) return;
    sdb_cache_free(txn->idle_cache);
    sdb_txn_forget_schema(txn);
    sdb_arena_free(&txn->arena);
    sdb_free(txn);
}

void sdb_txn_release(scn_txn *txn) {
    if (!txn || atomic_fetch_sub(&txn->references, 1) > 1) return;
    scn_db *db = txn->db;
    sdb_map_free(&txn->bindings);
    sdb_arena_free(&txn->loans);
    sdb_ids_free(&txn->savepoints);
    sdb_txn_free(txn->idle_cache ? atomic_exchange(&db->idle_reader, txn) : txn);
    sdb_db_release(db);
}

/* A game asks many questions of one snapshot, each in a transaction of its own. So a reader takes
 * over the last one's decoded types and record addresses. Its arena only grows, hence the limit. */
static void resume_reading(scn_txn *txn) {
    enum { MOST_LIVES = 256 };
    bool is_same = sdb_store_reuse_cache(&txn->store, txn->idle_cache);
    txn->idle_cache = NULL;
    if (is_same && txn->lives < MOST_LIVES) return;
    sdb_txn_forget_schema(txn);
    sdb_arena_free(&txn->arena);
    txn->lives = 0;
}

/* `idle` may be NULL. */
static scn_status begin(scn_db *db, sdb_view *view, scn_txn *idle, scn_txn **out_txn,
                        scn_error *error) {
    static atomic_uint_fast64_t last_serial;
    bool writable = view->writable;
    if (idle)
        *idle = (scn_txn){.idle_cache = idle->idle_cache,
                          .lives = idle->lives,
                          .arena = idle->arena,
                          .types = idle->types};
    scn_txn *txn = idle ? idle : sdb_calloc(1, sizeof *txn);
    if (!txn) {
        sdb_view_end(view);
        return sdb_no_memory(error);
    }
    scn_status status = sdb_store_begin(&txn->store, view, writable, error);
    if (status != SCN_OK) {
        sdb_txn_free(txn);
        return status;
    }
    if (idle) resume_reading(txn);
    atomic_init(&txn->references, 1);
    txn->process = sdb_process_generation();
    txn->serial = atomic_fetch_add(&last_serial, 1) + 1;
    txn->thread = writable ? sdb_thread_id() : 0;
    txn->db = sdb_db_retain(db);
    txn->error.offset = -1;
    *out_txn = txn;
    return SCN_OK;
}

scn_status sdb_txn_begin_on(scn_db *db, sdb_view *view, scn_txn **out_txn, scn_error *error) {
    return begin(db, view, NULL, out_txn, error);
}

static void end(scn_txn *txn) {
    sdb_store_end(&txn->store, txn->lives ? &txn->idle_cache : NULL);
    txn->ended = true;
    sdb_txn_release(txn);
}

static scn_status enter_to_begin(const scn_db *db, scn_txn **out_txn, scn_error *error) {
    if (!out_txn) return sdb_fail(error, SCN_MISUSE, "out_txn is NULL");
    *out_txn = NULL;
    return sdb_db_enter(db, error);
}

scn_status scn_txn_begin_read(scn_db *db, scn_txn **out_txn, scn_error *error) {
    sdb_view *view;
    SDB_TRY(enter_to_begin(db, out_txn, error));
    SDB_TRY(sdb_view_begin_read(db->backend, &view, error));
    SDB_TRY(begin(db, view, atomic_exchange(&db->idle_reader, NULL), out_txn, error));
    (*out_txn)->lives++;
    return SCN_OK;
}

/* Ends the transaction unless its counters can be true. */
static scn_status require_sound_counters(scn_txn **txn, scn_error *error) {
    sdb_counters_check(*txn);
    scn_status status = sdb_txn_leave(*txn, SCN_OK);
    if (status == SCN_OK) return SCN_OK;
    if (error) *error = (*txn)->error;
    end(*txn);
    *txn = NULL;
    return status;
}

scn_status sdb_db_check_counters(scn_db *db, scn_error *error) {
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    SDB_TRY(require_sound_counters(&txn, error));
    return scn_txn_abort(txn);
}

scn_status sdb_txn_begin_checked(scn_db *db, const scn_progress *progress, scn_txn **out_txn,
                                 scn_error *error) {
    sdb_view *view;
    SDB_TRY(sdb_view_begin_read(db->backend, &view, error));
    scn_status status = sdb_view_check(view, progress, error);
    if (status != SCN_OK) {
        sdb_view_end(view);
        return status;
    }
    SDB_TRY(sdb_txn_begin_on(db, view, out_txn, error));
    return require_sound_counters(out_txn, error);
}

/* Looks at a handle's first write and at every hundredth revision. It warns of one snapshot again
 * each time that it is ten times as far behind. */
static void warn_of_forgotten_snapshot(scn_txn *txn) {
    enum { INTERVAL = 100, FAR_BEHIND = 1000 };
    scn_db *db = txn->db;
    uint64_t revision = txn->store.head.revision;
    if (!db->warn || revision < db->forgotten.next_look) return;
    db->forgotten.next_look = revision + INTERVAL;
    sdb_oldest_reader reader = sdb_view_oldest_reader(txn->store.view);
    if (reader.commits_behind < FAR_BEHIND) return;
    uint64_t behind = (uint64_t)reader.commits_behind;
    if (revision - behind == db->forgotten.revision && behind < 10 * db->forgotten.behind) return;
    db->forgotten.revision = revision - behind;
    db->forgotten.behind = behind;
    sdb_process_name name = sdb_process_name_of(reader.process);
    sdb_db_warn(db,
                "process %" PRIu64 " (%s) has held a snapshot of %s for %" PRIu64
                " commits; the file grows with each commit until that transaction ends",
                reader.process, *name.text ? name.text : "name unknown", db->backend->name, behind);
}

scn_status scn_txn_begin_write(scn_db *db, const scn_write_options *options, scn_txn **out_txn,
                               scn_error *error) {
    scn_write_options known;
    SDB_TRY(enter_to_begin(db, out_txn, error));
    SDB_TRY(sdb_options_read(options, &known, sizeof known, error));
    const char *origin = known.origin ? known.origin : "", *label = known.label ? known.label : "";
    SDB_TRY(sdb_check_text(error, "an origin", origin, SDB_MAX_LOG_TEXT));
    SDB_TRY(sdb_check_text(error, "a label", label, SDB_MAX_LOG_TEXT));

    sdb_view *view;
    scn_txn *txn = NULL;
    int32_t timeout_ms = known.timeout_ms ? known.timeout_ms : db->timeout_ms;
    SDB_TRY(sdb_view_begin_write(db->backend, timeout_ms, known.waiting, &view, error));
    SDB_TRY(sdb_txn_begin_on(db, view, &txn, error));
    uint64_t revision = txn->store.head.revision;
    if (known.expect_revision && known.expected_revision != revision) {
        end(txn);
        return sdb_fail(error, SCN_CONFLICT, "the file is at revision %" PRIu64 ", not %" PRIu64,
                        revision, known.expected_revision);
    }
    warn_of_forgotten_snapshot(txn);
    memcpy(txn->origin, origin, strlen(origin) + 1);
    memcpy(txn->label, label, strlen(label) + 1);
    *out_txn = txn;
    return SCN_OK;
}

scn_status sdb_txn_enter_commit(const scn_txn *txn, scn_error *error) {
    const scn_error *mistake = caller_mistake(txn);
    if (mistake) return sdb_fail(error, SCN_MISUSE, "%s", mistake->message);
    return txn->ended ? sdb_fail(error, SCN_MISUSE, "the transaction has ended") : SCN_OK;
}

bool sdb_txn_log_changes(scn_txn *txn) {
    /* Replaying a log that is large beside the scene would cost more than starting again. */
    uint64_t log_budget = LOG_BYTES_PER_ENTITY * sdb_counter_get(txn, SDB_COUNTER_ENTITIES);
    return txn->store.writable &&
           sdb_log_append(&txn->store, txn->origin, txn->label, txn->reset, log_budget);
}

scn_status sdb_txn_commit_logged(scn_txn *txn, bool has_changed, uint64_t *out_revision,
                                 scn_error *error) {
    sdb_store *store = &txn->store;
    scn_status status = SCN_OK;
    if (has_changed) {
        status = sdb_store_commit(store, error);
    } else if (sdb_store_failed(store)) {
        status = sdb_fail(error, store->failure.status, "%s", store->failure.message);
    }
    if (out_revision && status == SCN_OK) *out_revision = store->head.revision;
    end(txn);
    return status;
}

scn_status scn_txn_abort(scn_txn *txn) {
    if (!txn) return SCN_OK;
    if (txn->ended) return SCN_MISUSE;
    end(txn);
    return SCN_OK;
}

/* ---- Savepoints ---- */

void sdb_txn_forget_schema(scn_txn *txn) {
    sdb_map_free(&txn->types);
    sdb_map_free(&txn->bindings);
    txn->last_tag = 0;
    txn->last_type = NULL;
}

size_t sdb_txn_atomic_begin(scn_txn *txn) {
    sdb_ids_push(&txn->savepoints, ++txn->savepoint_serial);
    sdb_txn_check_memory(txn, txn->savepoints.failed);
    return sdb_store_savepoint(&txn->store);
}

static void roll_back(scn_txn *txn, size_t depth) {
    sdb_store_rollback(&txn->store, depth);
    sdb_txn_forget_schema(txn);
    if (depth < txn->savepoints.count) txn->savepoints.count = depth;
}

scn_status sdb_txn_atomic_finish(scn_txn *txn, size_t savepoint, scn_status status) {
    if (!sdb_store_failed(&txn->store)) {
        if (status != SCN_OK) roll_back(txn, savepoint);
        sdb_store_release(&txn->store, savepoint);
        txn->savepoints.count = savepoint - 1;
    }
    return sdb_txn_leave(txn, status);
}

scn_status scn_savepoint_begin(scn_txn *txn, scn_savepoint *out_savepoint) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, out_savepoint);
    sdb_txn_atomic_begin(txn);
    *out_savepoint = txn->savepoint_serial;
    return sdb_txn_leave(txn, SCN_OK);
}

static scn_status find_savepoint(scn_txn *txn, scn_savepoint savepoint, size_t *out_depth) {
    SDB_TRY(sdb_txn_enter_write(txn));
    for (*out_depth = txn->savepoints.count; *out_depth; --*out_depth) {
        if (txn->savepoints.items[*out_depth - 1] == savepoint) return SCN_OK;
    }
    return sdb_txn_fail(txn, SCN_NOT_FOUND, "that savepoint has ended");
}

scn_status scn_savepoint_rollback(scn_txn *txn, scn_savepoint savepoint) {
    size_t depth;
    SDB_TRY(find_savepoint(txn, savepoint, &depth));
    roll_back(txn, depth);
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_savepoint_release(scn_txn *txn, scn_savepoint savepoint) {
    size_t depth;
    SDB_TRY(find_savepoint(txn, savepoint, &depth));
    return sdb_txn_atomic_finish(txn, depth, SCN_OK);
}
