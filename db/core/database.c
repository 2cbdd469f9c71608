/* The database handle, and the user version. */
#include "db/core/catalog.h"
#include "storage/memory/memory_store.h"
#include "storage/platform/platform.h"

enum { DEFAULT_TIMEOUT_MS = 5000 };

scn_db *sdb_db_retain(scn_db *db) {
    atomic_fetch_add(&db->references, 1);
    return db;
}

void sdb_db_release(scn_db *db) {
    if (!db || atomic_fetch_sub(&db->references, 1) > 1) return;
    /* In a forked child, a thread that no longer exists may have been halfway through these. */
    if (db->process == sdb_process_generation()) {
        sdb_extension *extensions[] = {db->spatial, db->mirror, db->undo_stacks};
        for (size_t at = 0; at < SDB_COUNT(extensions); at++) {
            if (extensions[at]) extensions[at]->destroy(extensions[at]);
        }
        if (db->warned_lock) sdb_monitor_destroy(db->warned_lock);
        sdb_map_free(&db->warned_roots);
    }
    sdb_backend_close(db->backend);
    sdb_txn_free(db->idle_reader);
    if (db->migrations) db->migrations->destroy(db->migrations);
    sdb_free(db);
}

scn_status sdb_db_enter(const scn_db *db, scn_error *error) {
    if (!db) return sdb_fail(error, SCN_MISUSE, "the database is NULL");
    if (db->process == sdb_process_generation()) return SCN_OK;
    return sdb_fail(error, SCN_MISUSE, "the database was opened before fork(); open it again");
}

void sdb_db_warn(const scn_db *db, const char *format, ...) {
    if (!db->warn) return;
    scn_error warning;
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(&warning, SCN_OK, format, arguments);
    va_end(arguments);
    db->warn(db->warn_context, warning.message);
}

scn_status scn_user_version_get(scn_txn *txn, uint64_t *out_version) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_version);
    *out_version = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION);
    return SCN_OK;
}

scn_status scn_user_version_set(scn_txn *txn, uint64_t version) {
    SDB_TRY(sdb_txn_enter_write(txn));
    if (version != sdb_counter_get(txn, SDB_COUNTER_USER_VERSION)) {
        txn->store.head.counters[SDB_COUNTER_USER_VERSION] = version;
        sdb_note(txn, SCN_CHANGE_META, 0, 0);
    }
    return sdb_txn_leave_write(txn, SCN_OK);
}

static scn_db *new_handle(const scn_db_options *options) {
    scn_db *db = sdb_calloc(1, sizeof *db);
    if (!db) return NULL;
    atomic_init(&db->references, 1);
    db->process = sdb_process_generation();
    db->timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS;
    db->warn = options->warn;
    db->warn_context = options->warn_context;
    db->warned_lock = sdb_monitor_create();
    if (db->warned_lock) return db;
    sdb_db_release(db);
    return NULL;
}

scn_status sdb_db_start(sdb_backend *backend, const scn_db_options *options, scn_db **out_db,
                        scn_error *error) {
    scn_db *db = new_handle(options);
    if (!db) {
        sdb_backend_close(backend);
        return sdb_no_memory(error);
    }
    db->backend = backend;
    scn_status status = options->trusted ? SCN_OK : sdb_db_check_counters(db, error);
    if (status == SCN_OK) {
        *out_db = db;
    } else {
        sdb_db_release(db);
    }
    return status;
}

scn_status sdb_db_open_records(sdb_record_tree *records, const char *name,
                               const scn_db_options *options, scn_db **out_db, scn_error *error) {
    sdb_memory_options memory = {name, options->read_only, options->max_file_size};
    sdb_backend *backend;
    SDB_TRY(sdb_memory_open(records, &memory, &backend, error));
    SDB_TRY(sdb_db_start(backend, options, out_db, error));
    (*out_db)->in_memory = true;
    return SCN_OK;
}

void scn_db_close(scn_db *db) { sdb_db_release(db); }

const char *scn_db_path(const scn_db *db) { return db && db->has_path ? db->backend->name : ""; }

bool scn_db_is_read_only(const scn_db *db) { return !db || sdb_backend_is_read_only(db->backend); }
