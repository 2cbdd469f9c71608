/* The ways to open a database: a file, a packed save, or memory. */
#include "db/core/catalog.h"
#include "db/saves/sources.h"
#include "db/scene/migration.h"
#include "storage/lmdb/file.h"
#include "storage/packed/unpack.h"
#include "storage/platform/platform.h"

static scn_status read_options(const scn_db_options *given, scn_db **out_db,
                               scn_db_options *options, scn_error *error) {
    if (!out_db) return sdb_fail(error, SCN_MISUSE, "out_db is NULL");
    *out_db = NULL;
    SDB_TRY(sdb_options_read(given, options, sizeof *options, error));
    if (options->migration_count && !options->migrations)
        return sdb_fail(error, SCN_MISUSE, "migration_count is set but migrations is NULL");
    for (size_t at = 0; at < options->layout_count; at++) {
        if (!options->layouts || !options->layouts[at])
            return sdb_fail(error, SCN_MISUSE, "layout %zu of the options is NULL", at);
    }
    return SCN_OK;
}

static scn_status make_first_head(const scn_db_options *options, sdb_head *out_head,
                                  scn_error *error) {
    if (options->read_only)
        return sdb_fail(error, SCN_MISUSE, "a new database cannot be read-only");
    *out_head = (sdb_head){.counters[SDB_COUNTER_USER_VERSION] = options->migration_count};
    return SCN_OK;
}

/* ---- In memory ---- */

static scn_status open_records(sdb_record_tree *records, const char *name,
                               const scn_db_options *options, scn_db **out_db, scn_error *error) {
    SDB_TRY(sdb_db_open_records(records, name, options, out_db, error));
    return sdb_db_migrate(options, out_db, error);
}

scn_status scn_db_create_in_memory(const scn_db_options *options, scn_db **out_db,
                                   scn_error *error) {
    scn_db_options known;
    sdb_head head;
    SDB_TRY(read_options(options, out_db, &known, error));
    SDB_TRY(make_first_head(&known, &head, error));
    sdb_format format = sdb_format_make(SDB_FIRST_FORMAT);
    sdb_record_tree records = {0};
    if (sdb_record_tree_put(&records, (sdb_record){sdb_format_key(), {&format, sizeof format}}) &&
        sdb_record_tree_put(&records, (sdb_record){sdb_head_key(), {&head, sizeof head}}))
        return open_records(&records, "the database in memory", &known, out_db, error);
    sdb_record_tree_free(&records);
    return sdb_no_memory(error);
}

static scn_status load(const scn_source *source, sdb_reader *reader, const scn_db_options *options,
                       scn_db **out_db, scn_error *error) {
    sdb_record_tree records = {0};
    SDB_TRY(sdb_source_load(source, reader, NULL, &records, error));
    return open_records(&records, source->name, options, out_db, error);
}

scn_status scn_db_open_from(const scn_source *source, const scn_db_options *options,
                            scn_db **out_db, scn_error *error) {
    scn_db_options known;
    scn_source from;
    sdb_reader *reader;
    SDB_TRY(read_options(options, out_db, &known, error));
    SDB_TRY(sdb_source_check(source, &from, error));
    SDB_TRY(sdb_reader_open_source(&from, &reader, error));
    scn_status status = load(&from, reader, &known, out_db, error);
    sdb_reader_close(reader);
    return status;
}

/* ---- Files ---- */

static scn_status create_file(const char *path, const scn_db_options *options, scn_error *error) {
    sdb_head head;
    SDB_TRY(make_first_head(options, &head, error));
    return sdb_file_create(path, &(sdb_record){sdb_head_key(), {&head, sizeof head}}, 1, error);
}

static scn_status open_file(const char *path, const scn_db_options *options,
                            sdb_backend **out_backend, scn_error *error) {
    sdb_file_options file = {.read_only = options->read_only,
                             .trusted = options->trusted,
                             .relaxed = options->relaxed,
                             .unsynced = options->unsynced,
                             .max_size = options->max_file_size,
                             .timeout_ms = options->timeout_ms};
    scn_status status = sdb_file_open(path, &file, out_backend, error);
    if (status != SCN_NO_FILE || !options->create_if_missing || options->read_only) return status;
    /* Another process may be quicker. */
    status = create_file(path, options, error);
    if (status != SCN_OK && status != SCN_EXISTS) return status;
    return sdb_file_open(path, &file, out_backend, error);
}

/* For a file that is not a database. Unless it is a packed save, that refusal stands. */
static scn_status open_if_packed(const char *path, scn_db_options options, scn_db **out_db,
                                 scn_error *error) {
    scn_source source;
    sdb_reader *reader;
    bool is_packed;
    SDB_TRY(sdb_source_check(&(scn_source){sizeof source, path, .max_size = options.max_file_size},
                             &source, error));
    SDB_TRY(sdb_reader_open(path, &reader, error));
    options.read_only = true;
    scn_status status = sdb_is_packed(reader, &is_packed, error);
    if (status == SCN_OK)
        status = is_packed ? load(&source, reader, &options, out_db, error) : SCN_NOT_A_DATABASE;
    sdb_reader_close(reader);
    return status;
}

static scn_status open_path(const char *path, const scn_db_options *options, scn_db **out_db,
                            scn_error *error) {
    sdb_backend *backend;
    scn_status status = open_file(path, options, &backend, error);
    if (status == SCN_OK) {
        SDB_TRY(sdb_db_start(backend, options, out_db, error));
        return sdb_db_migrate(options, out_db, error);
    }
    if (status != SCN_NOT_A_DATABASE) return status;
    char *resolved;
    SDB_TRY(sdb_path_resolve(path, &resolved, error));
    status = open_if_packed(resolved, *options, out_db, error);
    sdb_free(resolved);
    return status;
}

scn_status scn_db_open(const char *path, const scn_db_options *options, scn_db **out_db,
                       scn_error *error) {
    scn_db_options known;
    SDB_TRY(read_options(options, out_db, &known, error));
    if (!path) return sdb_fail(error, SCN_MISUSE, "path is NULL");
    scn_status status = open_path(path, &known, out_db, error);
    if (*out_db) (*out_db)->has_path = true;
    return sdb_advise_salvage(status, error);
}

scn_status scn_db_create(const char *path, const scn_db_options *options, scn_db **out_db,
                         scn_error *error) {
    scn_db_options known;
    SDB_TRY(read_options(options, out_db, &known, error));
    if (!path) return sdb_fail(error, SCN_MISUSE, "path is NULL");
    SDB_TRY(create_file(path, &known, error));
    return scn_db_open(path, options, out_db, error);
}
