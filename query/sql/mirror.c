/* The mirror's handle, and the order of a refresh: take the guard, begin SQLite's write, take the
 * snapshot, write the rows with the revision, commit, seal. A query starts to read before the guard
 * is released, so it sees the revision that it refreshed to.
 *
 * No connection outlives its job, so a mirror may be deleted or replaced at any time.
 *
 * A database in memory has no mirror file unless it is given a path: see image.h. */
#include "scenedb/sql.h"

#include "query/sql/forks.h"
#include "query/sql/guard.h"
#include "query/sql/reading.h"
#include "query/sql/refresh.h"
#include "storage/support/progress.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAME_BYTES = 64 };

struct scn_mirror {
    scn_db *db;
    scn_progress progress;
    char *path;         /* NULL until the default one is needed */
    char *cache_folder; /* NULL if the caller chose the path */
};

/* ---- Where it lives ---- */

static scn_status take_text(sdb_buffer *text, char **out_text, scn_error *error) {
    sdb_buffer_append_byte(text, '\0');
    if (!text->failed) {
        *out_text = text->data;
        return SCN_OK;
    }
    sdb_buffer_free(text);
    return sdb_no_memory(error);
}

/* Absolute and without links, as SQLite names its logs, although the file may not exist yet. */
static scn_status resolve(const char *path, char **out_path, scn_error *error) {
    if (!*path || sdb_path_exists(path)) return sdb_path_resolve(path, out_path, error);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    sdb_buffer text = {0};
    char *folder = NULL, *resolved = NULL;
    sdb_buffer_printf(&text, "%.*s.", (int)(name - path), path);
    SDB_TRY(take_text(&text, &folder, error));
    scn_status status = sdb_path_resolve(folder, &resolved, error);
    sdb_free(folder);
    if (status != SCN_OK) return status;
    text = (sdb_buffer){0};
    sdb_buffer_printf(&text, "%s/%s", resolved, name);
    sdb_free(resolved);
    return take_text(&text, out_path, error);
}

/* The database's name for people, and a hash of its whole path to tell namesakes apart. */
static scn_status choose_default_path(scn_mirror *mirror, scn_error *error) {
    if (!mirror->cache_folder) SDB_TRY(sdb_cache_folder(&mirror->cache_folder, error));
    const char *source = scn_db_path(mirror->db), *slash = strrchr(source, '/');
    const char *name = slash ? slash + 1 : source;
    size_t length = strlen(name);
    length = sdb_utf8_prefix(name, length < MOST_NAME_BYTES ? length : MOST_NAME_BYTES);
    sdb_buffer path = {0};
    sdb_buffer_printf(&path, "%s/%.*s-%016" PRIx64 ".sqlite", mirror->cache_folder, (int)length,
                      name, sdb_hash(source, strlen(source)));
    return take_text(&path, &mirror->path, error);
}

static bool is_in_memory(const scn_mirror *mirror) {
    return mirror->db->in_memory && !mirror->path;
}

static scn_status enter(const scn_mirror *mirror, scn_error *error) {
    if (!mirror) return sdb_fail(error, SCN_MISUSE, "the mirror is NULL");
    return sdb_db_enter(mirror->db, error);
}

/* ---- Refreshing ---- */

/* An empty log leaves another tool nothing to checkpoint, which would break the seal. Readers of an
 * older revision prevent that, and are not waited for. */
static void empty_the_log(sdb_sql *sql) {
    if (!sdb_sql_ok(sql)) return;
    sqlite3_busy_timeout(sql->db, 0);
    sqlite3_wal_checkpoint_v2(sql->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
}

/* Writes all tables to a draft for `path`, which the caller ends. */
static scn_status build(const scn_mirror *mirror, const char *path, const char *journal_mode,
                        sdb_draft **out_draft, sdb_head *out_head, scn_error *error) {
    SDB_TRY(sdb_draft_open(path, true, out_draft, error));
    sdb_sql sql = {path, mirror->progress};
    sdb_sql_open(&sql, sdb_draft_path(*out_draft), true);
    sdb_mirror_build(&sql, mirror->db, out_head);
    sdb_sql_run(&sql, "PRAGMA main.journal_mode = %s", journal_mode);
    if (sdb_sql_close(&sql, error) != SCN_OK) sdb_draft_abandon(*out_draft);
    return sql.failure.status;
}

static scn_status build_file(const scn_mirror *mirror, const char *path, const char *journal_mode,
                             sdb_head *out_head, scn_error *error) {
    sdb_draft *draft;
    SDB_TRY(build(mirror, path, journal_mode, &draft, out_head, error));
    return sdb_draft_install(draft, error);
}

/* Other programs may have the mirror open. They see the old tables and then the new ones, because
 * those are built aside and copied in with one transaction. Failures are left in `sql`. */
static void overwrite(const scn_mirror *mirror, sdb_sql *sql, sdb_head *out_head) {
    sdb_draft *draft;
    char *aside = sdb_path_with_suffix(mirror->path, "-new"); /* never installed */
    if (!aside) sdb_sql_no_memory(sql);
    sdb_sql_open(sql, mirror->path, true);
    sdb_sql_run(sql, "PRAGMA synchronous = NORMAL");
    if (sdb_sql_ok(sql) &&
        build(mirror, aside, "DELETE", &draft, out_head, &sql->failure) == SCN_OK) {
        sdb_sql built = {sql->label};
        sdb_sql_open(&built, sdb_draft_path(draft), false);
        sdb_sql_copy(&built, sql);
        sdb_draft_abandon(draft);
        sdb_sql_run(sql, "PRAGMA journal_mode = WAL"); /* in case another program changed it */
        empty_the_log(sql);
    }
    sdb_free(aside);
}

static scn_status seal(const scn_mirror *mirror, sdb_guard *guard, const sdb_head *head,
                       scn_error *error) {
    return sdb_guard_seal(guard, scn_db_path(mirror->db), head->revision, head->token, error);
}

static scn_status rebuild(const scn_mirror *mirror, sdb_guard *guard, scn_error *error) {
    sdb_head head = {0};
    SDB_TRY(sdb_guard_unseal(guard, scn_db_path(mirror->db), !mirror->cache_folder, error));
    if (mirror->cache_folder) sdb_guard_sweep(mirror->cache_folder);
    if (sdb_path_stamp(mirror->path)) {
        sdb_sql sql = {mirror->path, mirror->progress, .done = 1, .total = 1};
        overwrite(mirror, &sql, &head);
        if (sdb_sql_close(&sql, error) == SCN_OK) return seal(mirror, guard, &head, error);
        if (!sql.unusable) return sql.failure.status;
    }
    SDB_TRY(sdb_sqlite_file_remove(mirror->path, error));
    SDB_TRY(build_file(mirror, mirror->path, "WAL", &head, error));
    return seal(mirror, guard, &head, error);
}

static scn_status catch_up(const scn_mirror *mirror, sdb_guard *guard, scn_error *error) {
    sdb_sql sql = {mirror->path, mirror->progress};
    sdb_head head = {0};
    sdb_sql_open(&sql, mirror->path, true);
    bool caught_up = sdb_mirror_catch_up(&sql, mirror->db, &head);
    empty_the_log(&sql);
    if (sdb_sql_close(&sql, error) != SCN_OK && !sql.unusable) return sql.failure.status;
    if (caught_up && !sql.unusable) return seal(mirror, guard, &head, error);
    return rebuild(mirror, guard, error);
}

static scn_status refresh_guarded(const scn_mirror *mirror, sdb_guard *guard, scn_error *error) {
    if (!guard->intact) return rebuild(mirror, guard, error);
    bool is_current;
    SDB_TRY(sdb_mirror_is_current(mirror->db, guard->seal.revision, guard->seal.token, &is_current,
                                  error));
    return is_current ? SCN_OK : catch_up(mirror, guard, error);
}

/* Whoever holds the guard is building what this caller needs, so the wait has no timeout. */
static scn_status take_guard(const scn_mirror *mirror, sdb_guard *out_guard, scn_error *error) {
    const scn_progress *progress = &mirror->progress;
    if (mirror->cache_folder && !sdb_path_exists(mirror->cache_folder))
        SDB_TRY(sdb_folder_make(mirror->cache_folder, error));
    for (;;) {
        scn_status status =
            sdb_guard_take(mirror->path, SDB_WAIT_BETWEEN_REPORTS_MS, out_guard, error);
        if (status != SCN_BUSY) return status;
        if (!sdb_progress_report(progress, 0, 0))
            return sdb_fail(error, SCN_CANCELLED, "cancelled");
    }
}

/* Holds the guard when it succeeds. */
static scn_status refresh(scn_mirror *mirror, sdb_guard *out_guard, scn_error *error) {
    if (!mirror->path) SDB_TRY(choose_default_path(mirror, error));
    SDB_TRY(take_guard(mirror, out_guard, error));
    scn_status status = refresh_guarded(mirror, out_guard, error);
    if (status != SCN_OK) sdb_guard_release(out_guard);
    return status;
}

/* ---- The public calls ---- */

scn_status scn_mirror_open(scn_db *db, const scn_mirror_options *options, scn_mirror **out_mirror,
                           scn_error *error) {
    if (!out_mirror) return sdb_fail(error, SCN_MISUSE, "scn_mirror_open: out_mirror is NULL");
    *out_mirror = NULL;
    scn_mirror_options chosen;
    char *path = NULL;
    SDB_TRY(sdb_db_enter(db, error));
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    if (chosen.path) SDB_TRY(resolve(chosen.path, &path, error));
    scn_mirror *mirror = sdb_malloc(sizeof *mirror);
    if (!mirror) {
        sdb_free(path);
        return sdb_no_memory(error);
    }
    *mirror = (scn_mirror){sdb_db_retain(db), .path = path};
    *out_mirror = mirror;
    return SCN_OK;
}

void scn_mirror_close(scn_mirror *mirror) {
    if (!mirror) return;
    sdb_db_release(mirror->db);
    sdb_free(mirror->path);
    sdb_free(mirror->cache_folder);
    sdb_free(mirror);
}

void scn_mirror_set_progress(scn_mirror *mirror, const scn_progress *progress) {
    if (mirror) mirror->progress = progress ? *progress : (scn_progress){0};
}

scn_status scn_mirror_path(scn_mirror *mirror, const char **out_path, scn_error *error) {
    SDB_TRY(enter(mirror, error));
    if (!out_path) return sdb_fail(error, SCN_MISUSE, "scn_mirror_path: out_path is NULL");
    if (!mirror->path && !is_in_memory(mirror)) SDB_TRY(choose_default_path(mirror, error));
    *out_path = mirror->path ? mirror->path : "";
    return SCN_OK;
}

static scn_status refresh_alone(scn_mirror *mirror, uint64_t *out_revision, scn_error *error) {
    if (is_in_memory(mirror)) {
        sdb_image *image;
        SDB_TRY(sdb_image_take(mirror->db, &mirror->progress, &image, error));
        *out_revision = sdb_image_revision(image);
        sdb_image_release(image);
        return SCN_OK;
    }
    sdb_guard guard;
    SDB_TRY(refresh(mirror, &guard, error));
    *out_revision = guard.seal.revision;
    sdb_guard_release(&guard);
    return SCN_OK;
}

scn_status scn_mirror_refresh(scn_mirror *mirror, uint64_t *out_revision, scn_error *error) {
    uint64_t revision = 0;
    SDB_TRY(enter(mirror, error));
    SDB_TRY(sdb_sqlite_enter(error));
    scn_status status = refresh_alone(mirror, &revision, error);
    sdb_sqlite_leave();
    if (status == SCN_OK && out_revision) *out_revision = revision;
    return status;
}

static scn_status check_text(const char *sql, scn_error *error) {
    size_t size = strlen(sql);
    if (size > SCN_MAX_STATEMENT)
        return sdb_fail(error, SCN_LIMIT, "a statement may be %zu MiB long",
                        SCN_MAX_STATEMENT >> 20);
    if (!sdb_utf8_is_valid(sql, size)) return sdb_fail(error, SCN_SYNTAX, "the SQL is not UTF-8");
    return SCN_OK;
}

static scn_status begin_reading(scn_mirror *mirror, sdb_reading **out_reading, scn_error *error) {
    sdb_image *image = NULL;
    sdb_guard guard;
    SDB_TRY(is_in_memory(mirror) ? sdb_image_take(mirror->db, &mirror->progress, &image, error)
                                 : refresh(mirror, &guard, error));
    *out_reading = sdb_reading_begin(image, image ? "" : mirror->path, &mirror->progress);
    if (!image) sdb_guard_release(&guard);
    return *out_reading ? SCN_OK : sdb_no_memory(error);
}

static scn_status query(scn_mirror *mirror, const char *sql, const scn_named_value *parameters,
                        size_t parameter_count, scn_rows **out_rows, scn_error *error) {
    for (bool rebuilt = false;; rebuilt = true) {
        sdb_reading *reading;
        SDB_TRY(begin_reading(mirror, &reading, error));
        bool unusable;
        scn_status status = sdb_reading_start(reading, sql, parameters, parameter_count, out_rows,
                                              &unusable, error);
        if (!unusable || rebuilt || is_in_memory(mirror)) return status;
        sdb_guard_break_seal(mirror->path);
    }
}

scn_status scn_mirror_query(scn_mirror *mirror, const char *sql, const scn_named_value *parameters,
                            size_t parameter_count, scn_rows **out_rows, scn_error *error) {
    if (out_rows) *out_rows = NULL;
    SDB_TRY(enter(mirror, error));
    if (!sql || !out_rows || (parameter_count && !parameters))
        return sdb_fail(error, SCN_MISUSE, "scn_mirror_query: sql, parameters or out_rows is NULL");
    SDB_TRY(check_text(sql, error));
    SDB_TRY(sdb_sqlite_enter(error));
    scn_status status = query(mirror, sql, parameters, parameter_count, out_rows, error);
    sdb_sqlite_leave();
    return status;
}

scn_status scn_mirror_copy(scn_mirror *mirror, const char *path, uint64_t *out_revision,
                           scn_error *error) {
    sdb_head head = {0};
    SDB_TRY(enter(mirror, error));
    if (!path) return sdb_fail(error, SCN_MISUSE, "scn_mirror_copy: path is NULL");
    SDB_TRY(sdb_spare_save(path, error));
    SDB_TRY(sdb_sqlite_enter(error));
    /* A file with a rollback journal can be read in a folder that cannot be written. */
    scn_status status = build_file(mirror, path, "DELETE", &head, error);
    sdb_sqlite_leave();
    if (status != SCN_OK) return status;
    if (out_revision) *out_revision = head.revision;
    return sdb_sqlite_logs_remove(path, error);
}
