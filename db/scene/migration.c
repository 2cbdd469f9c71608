#include "db/scene/migration.h"

#include "db/components/evolve.h"
#include "db/components/layout.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

/* What the database keeps of its options. */
typedef struct release {
    sdb_extension extension;
    SDB_ARRAY(scn_migration) steps;
    SDB_ARRAY(const scn_layout *) layouts;
    bool refuses_newer;
} release;

struct sdb_migration {
    const release *program;
    size_t old_type_count; /* the structs and enums that the file came with */
};

static const release *release_of(const scn_db *db) { return (const release *)db->migrations; }

/* ---- What the layouts know ---- */

static bool goes_by(const sdb_type *type, const char *name) {
    return !strcmp(type->name, name) || sdb_names_contain(type->former_names, name);
}

static scn_status supply_from(scn_txn *txn, const scn_layout *layout, const char *field) {
    sdb_type part = *layout->shape;
    const sdb_type *stored = sdb_type_find(txn, part.name);
    bool lacks_field = field && !(stored && sdb_field_find(stored, field));
    part.fields = lacks_field ? sdb_field_find(layout->shape, field) : NULL;
    part.field_count = part.fields ? 1 : 0;
    if (stored && !part.fields) return SCN_OK;
    bool needs_types = part.fields && part.fields->datatype->holds & SDB_HOLDS_NAMED;
    return sdb_schema_evolve(txn, needs_types ? layout->types : NULL, &part, false);
}

static scn_status take_names(scn_txn *txn) {
    const release *program = txn->migration->program;
    for (size_t at = 0; at < program->layouts.count; at++) {
        const scn_layout *layout = program->layouts.items[at];
        SDB_TRY(sdb_schema_take_names(txn, layout->types, layout->shape));
    }
    return SCN_OK;
}

scn_status sdb_migration_supply(scn_txn *txn, const char *component, const char *field) {
    const release *program = txn->migration->program;
    for (size_t at = 0; at < program->layouts.count; at++) {
        const scn_layout *layout = program->layouts.items[at];
        /* The step itself may have made the component under a former name. */
        bool is_newer = sdb_type_find(txn, component) && !sdb_type_find(txn, layout->shape->name);
        if (goes_by(layout->shape, component) && !is_newer)
            SDB_TRY(supply_from(txn, layout, field));
    }
    return SCN_OK;
}

scn_status sdb_migration_supply_members(scn_txn *txn) {
    const release *program = txn->migration->program;
    for (size_t at = 0; at < program->layouts.count; at++)
        SDB_TRY(sdb_schema_evolve(txn, program->layouts.items[at]->types, NULL, false));
    return SCN_OK;
}

bool sdb_migration_has_no_values(scn_txn *txn, const char *name) {
    const sdb_type *type = sdb_type_find(txn, name);
    if (type) return !sdb_bitmap_chunk_count(&txn->store, sdb_component_set(type->number));
    const sdb_type_set *types = sdb_named_types(txn);
    if (!types) return false;
    const sdb_datatype *named = sdb_type_set_find(types, name);
    if (named) return named->index >= txn->migration->old_type_count;
    sdb_hint hint = {.typed = name};
    for (size_t at = 0; at < types->count; at++) sdb_hint_offer(&hint, types->named[at]->name);
    for (uint64_t number = 1; number <= sdb_type_count(txn); number++) {
        type = sdb_type_get(txn, number);
        if (type && !type->dropped) sdb_hint_offer(&hint, type->name);
    }
    return !hint.best;
}

/* ---- Running ---- */

static scn_status run_step(scn_txn *txn, const scn_migration *step, uint64_t new_version) {
    txn->error.status = SCN_OK;
    scn_status status = txn->migration ? take_names(txn) : SCN_OK;
    if (status == SCN_OK && step->run) status = step->run(step->context, txn);
    if (status == SCN_OK) status = scn_user_version_set(txn, new_version);
    if (status == SCN_OK) return SCN_OK;
    return sdb_txn_fail(txn, status, "the migration to user version %" PRIu64 " failed: %s",
                        new_version,
                        txn->error.status == status ? txn->error.message : scn_status_text(status));
}

static scn_status run_steps(scn_txn *txn, const release *program) {
    uint64_t version = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION);
    struct sdb_migration migration = {program};
    if (program->layouts.count && version < program->steps.count) {
        const sdb_type_set *types = sdb_named_types(txn);
        if (!types) return sdb_txn_leave(txn, SCN_DAMAGED);
        migration.old_type_count = types->count;
        txn->migration = &migration;
    }
    scn_status status = SCN_OK;
    for (; version < program->steps.count && status == SCN_OK; version++)
        status = run_step(txn, &program->steps.items[version], version + 1);
    txn->migration = NULL;
    return status;
}

scn_status sdb_txn_migrate_and_commit(scn_txn *txn, uint64_t *out_revision, scn_error *error) {
    const release *program = release_of(txn->db);
    sdb_txn_retain(txn); /* in case a migration ends it by mistake */
    scn_status status = program ? run_steps(txn, program) : SCN_OK;
    if (status == SCN_OK) {
        status = scn_txn_commit(txn, out_revision, error);
    } else {
        if (error) *error = txn->error;
        scn_txn_abort(txn);
    }
    sdb_txn_release(txn);
    return status;
}

/* ---- Opening ---- */

scn_status sdb_db_check_user_version(const scn_db *db, const scn_txn *file, scn_error *error) {
    const release *program = release_of(db);
    uint64_t version = sdb_counter_get(file, SDB_COUNTER_USER_VERSION);
    if (!program || version <= program->steps.count) return SCN_OK;
    scn_error newer;
    sdb_error_set(&newer, SCN_NEWER_FORMAT,
                  "%s is from a newer build: its user version is %" PRIu64
                  ", and this build's is %zu",
                  file->db->backend->name, version, program->steps.count);
    if (program->refuses_newer) return sdb_fail(error, newer.status, "%s", newer.message);
    sdb_db_warn(db, "%s", newer.message);
    return SCN_OK;
}

static void destroy_release(sdb_extension *extension) {
    release *program = (release *)extension;
    for (size_t at = 0; at < program->layouts.count; at++)
        sdb_layout_release(program->layouts.items[at]);
    sdb_array_free(&program->layouts);
    sdb_array_free(&program->steps);
    sdb_free(program);
}

static scn_status keep_release(scn_db *db, const scn_db_options *options, scn_error *error) {
    release *program = sdb_malloc(sizeof *program);
    if (!program) return sdb_no_memory(error);
    *program = (release){{destroy_release}, .refuses_newer = options->refuse_newer};
    db->migrations = &program->extension;
    for (size_t at = 0; options->migrations && at < options->migration_count; at++)
        sdb_array_push(&program->steps, options->migrations[at]);
    for (size_t at = 0; at < options->layout_count; at++)
        sdb_array_push(&program->layouts, sdb_layout_retain(options->layouts[at]));
    return program->steps.failed || program->layouts.failed ? sdb_no_memory(error) : SCN_OK;
}

static scn_status bring_up_to_date(scn_db *db, scn_error *error) {
    /* A file that is up to date opens without waiting for a writer. */
    scn_txn *txn;
    SDB_TRY(scn_txn_begin_read(db, &txn, error));
    bool behind = sdb_counter_get(txn, SDB_COUNTER_USER_VERSION) < release_of(db)->steps.count;
    scn_status status = sdb_db_check_user_version(db, txn, error);
    scn_txn_abort(txn);
    if (!behind || scn_db_is_read_only(db)) return status;

    scn_write_options write = {.struct_size = sizeof write, .label = "migration"};
    SDB_TRY(scn_txn_begin_write(db, &write, &txn, error));
    return sdb_txn_migrate_and_commit(txn, NULL, error);
}

scn_status sdb_db_migrate(const scn_db_options *options, scn_db **db, scn_error *error) {
    /* A tool, such as the shell, works on files of every user version. */
    if (!options->migrations && !options->layout_count && !options->refuse_newer) return SCN_OK;
    scn_status status = keep_release(*db, options, error);
    if (status == SCN_OK) status = bring_up_to_date(*db, error);
    if (status != SCN_OK) {
        sdb_db_release(*db);
        *db = NULL;
    }
    return status;
}
