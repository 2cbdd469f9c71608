/* Finds a file's format, and runs its importer inside a savepoint. */
#include "db/formats/dispatch/import.h"

#include "db/entities/entity.h"
#include "db/formats/dump/dump.h"
#include "db/formats/import/detect.h"
#include "db/formats/import/save.h"

#include <inttypes.h>

static scn_status run_importer(sdb_builder *builder, scn_format format) {
    sdb_input *input = builder->input;
    bool is_source = format != SCN_FORMAT_DUMP && format != SCN_FORMAT_SAVE;
    if (!is_source && builder->options.flags & SCN_IMPORT_UPDATE)
        return sdb_txn_fail(builder->txn, SCN_INVALID,
                            "%s is a %s, and only a folder or a source file can be an update",
                            input->source.name, scn_format_name(format));
    /* A dump is written as it is read; a source file is read first. */
    input->progress_total = input->end * (format == SCN_FORMAT_DUMP ? 1 : 2);
    SDB_TRY(sdb_builder_begin(builder));
    SDB_TRY(is_source                   ? sdb_import_sources(builder, format)
            : format == SCN_FORMAT_DUMP ? sdb_dump_import(builder)
                                        : sdb_save_import(builder));
    SDB_TRY(sdb_builder_finish(builder));
    SDB_TRY(sdb_txn_progress(builder->txn, input->progress_total, input->progress_total));
    if (builder->keys_taken)
        sdb_builder_warn(builder, "%" PRIu64 " %s no key, because another entity already has it",
                         builder->keys_taken,
                         builder->keys_taken == 1 ? "entity gets" : "entities get");
    return SCN_OK;
}

scn_status sdb_import(sdb_input *input, const scn_import_options *options,
                      scn_import_report *out_report) {
    scn_txn *txn = input->txn;
    SDB_TRY(sdb_input_format(input, &out_report->format));
    sdb_builder builder = {txn, input, *options};
    size_t savepoint = sdb_txn_atomic_begin(txn);
    scn_status status =
        sdb_txn_atomic_finish(txn, savepoint, run_importer(&builder, out_report->format));
    if (status == SCN_OK) {
        out_report->entities = builder.entities;
        out_report->roots = builder.roots;
        out_report->warnings = builder.warnings;
        out_report->files = builder.files;
        out_report->destroyed = builder.destroyed;
        out_report->unexpanded = builder.unexpanded;
    }
    sdb_builder_end(&builder);
    return status;
}

static scn_status read_options(scn_txn *txn, const scn_import_options *given,
                               scn_import_options *options) {
    SDB_TRY(sdb_options_read(given, options, sizeof *options, &txn->error));
    if (options->parent == SCN_NO_ID) options->parent = SCN_SCENE;
    SDB_TRY(sdb_require_parent(txn, options->parent));
    if (!options->key_prefix) options->key_prefix = "";
    SDB_TRY(sdb_check_text(&txn->error, "a key prefix", options->key_prefix, SCN_MAX_NAME));
    if (options->flags & ~(uint64_t)(SCN_IMPORT_FULL | SCN_IMPORT_UPDATE))
        return sdb_txn_fail(txn, SCN_INVALID, "the import's flags have an unknown bit");
    if (!options->tag) return SCN_OK;
    return sdb_check_short_name(&txn->error, "a tag name", options->tag);
}

scn_status scn_file_format(scn_txn *txn, const char *path, scn_format *out_format) {
    if (out_format) *out_format = SCN_FORMAT_AUTO;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    SDB_REQUIRE(txn, out_format);
    sdb_input input;
    scn_status status = sdb_input_open(txn, path, &input);
    if (status == SCN_OK) status = sdb_input_format(&input, out_format);
    sdb_input_close(&input);
    return sdb_txn_leave(txn, *out_format == SCN_FORMAT_AUTO ? status : SCN_OK);
}

scn_status scn_file_import_from(scn_txn *txn, const scn_source *source,
                                const scn_import_options *options, scn_import_report *report) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_struct_size_check(report, &txn->error));
    scn_import_options chosen;
    SDB_TRY(sdb_txn_leave(txn, read_options(txn, options, &chosen)));

    /* The caller's bytes and texts may be borrowed, and must outlast the import's own writes. */
    sdb_arena loans = txn->loans;
    txn->loans = (sdb_arena){0};
    sdb_input input;
    scn_import_report known = {0};
    scn_status status = sdb_input_open_source(txn, source, &input);
    if (status == SCN_OK) status = sdb_import(&input, &chosen, &known);
    sdb_input_close(&input);
    sdb_arena_free(&txn->loans);
    txn->loans = loans;
    sdb_result_write(report, &known, sizeof known);
    return sdb_txn_leave_write(txn, status);
}

scn_status scn_file_import(scn_txn *txn, const char *path, const scn_import_options *options,
                           scn_import_report *report) {
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_REQUIRE(txn, path);
    return scn_file_import_from(txn, &(scn_source){sizeof(scn_source), path}, options, report);
}
