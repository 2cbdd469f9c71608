/* The database handle, and the user version with its migrations. */
#include "db/core/catalog.h"
#include "storage/platform/platform.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_MS = 5000 };

scn_db *sdb_db_retain(scn_db *db) {
    atomic_fetch_add(&db->references, 1);
    return db;
}

void sdb_db_release(scn_db *db) {
    if (!db || atomic_fetch_sub(&db->references, 1) > 1) return;
    /* In a forked child, a thread that no longer exists may have been halfway through these. */
    if (db->process == sdb_process_generation()) {
        sdb_extension *spatial = db->spatial, *mirror = db->mirror;
        if (spatial) spatial->destroy(spatial);
        if (mirror) mirror->destroy(mirror);
        if (db->warned_lock) sdb_monitor_destroy(db->warned_lock);
        sdb_map_free(&db->warned_roots);
    }
    sdb_backend_close(db->backend);
    sdb_cache_free(db->idle_cache);
    sdb_free(db->migrations);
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

scn_status sdb_db_check_user_version(const scn_db *db, const scn_txn *file, scn_error *error) {
    uint64_t version = sdb_counter_get(file, SDB_COUNTER_USER_VERSION);
    if (version <= db->migration_count) return SCN_OK;
    scn_error newer;
    sdb_error_set(&newer, SCN_NEWER_FORMAT,
                  "%s is from a newer build: its user version is %" PRIu64
                  ", and this build's is %zu",
                  file->db->backend->name, version, db->migration_count);
    if (db->refuses_newer) return sdb_fail(error, newer.status, "%s", newer.message);
    if (db->warns_of_newer) sdb_db_warn(db, "%s", newer.message);
    return SCN_OK;
}

static scn_status run_migrations(scn_txn *txn) {
    uint64_t version = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION);
    for (; version < txn->db->migration_count; version++) {
        const scn_migration *step = &txn->db->migrations[version];
        txn->error.status = SCN_OK;
        scn_status status = step->run ? step->run(step->context, txn) : SCN_OK;
        if (status == SCN_OK) status = scn_user_version_set(txn, version + 1);
        if (status != SCN_OK)
            return sdb_txn_fail(
                txn, status, "the migration to user version %" PRIu64 " failed: %s", version + 1,
                txn->error.status == status ? txn->error.message : scn_status_text(status));
    }
    return SCN_OK;
}

scn_status sdb_txn_migrate_and_commit(scn_txn *txn, uint64_t *out_revision, scn_error *error) {
    sdb_txn_retain(txn); /* in case a migration ends it by mistake */
    scn_status status = run_migrations(txn);
    if (status == SCN_OK) {
        status = scn_txn_commit(txn, out_revision, error);
    } else {
        if (error) *error = txn->error;
        scn_txn_abort(txn);
    }
    sdb_txn_release(txn);
    return status;
}

static scn_status migrate(scn_db *db, scn_error *error) {
    if (!db->warns_of_newer && !db->refuses_newer) return SCN_OK;
    /* A file that is up to date opens without waiting for a writer. */
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    bool behind = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION) < db->migration_count;
    scn_status status = sdb_db_check_user_version(db, txn, error);
    scn_txn_abort(txn);
    if (!behind || sdb_backend_is_read_only(db->backend)) return status;

    scn_write_options write = {.struct_size = sizeof write, .label = "migration"};
    SDB_TRY(scn_txn_begin_write(db, &write, &txn, error));
    return sdb_txn_migrate_and_commit(txn, NULL, error);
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
    db->warns_of_newer = options->migrations != NULL;
    db->refuses_newer = options->refuse_newer;
    db->migration_count = options->migration_count;
    db->migrations =
        db->migration_count ? sdb_calloc(db->migration_count, sizeof *db->migrations) : NULL;
    if (db->migrations)
        memcpy(db->migrations, options->migrations, db->migration_count * sizeof *db->migrations);
    if (db->warned_lock && (db->migrations || !db->migration_count)) return db;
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
    if (status == SCN_OK) status = migrate(db, error);
    if (status == SCN_OK) {
        *out_db = db;
    } else {
        sdb_db_release(db);
    }
    return status;
}

void scn_db_close(scn_db *db) { sdb_db_release(db); }

const char *scn_db_path(const scn_db *db) { return db && db->has_path ? db->backend->name : ""; }

bool scn_db_is_read_only(const scn_db *db) { return !db || sdb_backend_is_read_only(db->backend); }
