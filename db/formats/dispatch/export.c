/* scn_file_export: chooses the format, and has its writer fill a file that replaces the target. */
#include "db/formats/dot/dot.h"
#include "db/formats/dump/dump.h"
#include "db/formats/gltf/gltf.h"
#include "scenedb/formats.h"

typedef struct output_format {
    const char *extension;
    scn_format format;
    scn_status (*write)(sdb_exporter *exporter);
} output_format;

static const output_format output_formats[] = {
    {".jsonl", SCN_FORMAT_DUMP, sdb_dump_export},
    {".gltf", SCN_FORMAT_GLTF, sdb_gltf_export},
    {".dot", SCN_FORMAT_DOT, sdb_dot_export},
    {".gv", SCN_FORMAT_DOT, sdb_dot_export},
};

/* NULL if there is none. */
static const output_format *find_format(const char *path, scn_format wanted) {
    for (size_t at = 0; at < SDB_COUNT(output_formats); at++) {
        const output_format *each = &output_formats[at];
        if (wanted == each->format) return each;
        if (wanted == SCN_FORMAT_AUTO && sdb_path_has_extension(path, each->extension)) return each;
    }
    return NULL;
}

static scn_status refuse_format(scn_txn *txn, const char *path, scn_format wanted) {
    if (wanted != SCN_FORMAT_AUTO)
        return sdb_txn_fail(txn, SCN_INVALID, "only a dump, glTF and DOT can be exported");
    return sdb_txn_fail(txn, SCN_INVALID,
                        "%s: to export, name the file .jsonl (a dump), .gltf or .dot", path);
}

/* If the target cannot be read, the writer says whether it can be replaced. */
static scn_status check_target(scn_txn *txn, const char *path) {
    sdb_input target;
    scn_status status = sdb_input_open(txn, path, &target);
    sdb_input_close(&target);
    if (status == SCN_NO_MEMORY) return status;
    if (!target.is_save) return SCN_OK;
    return sdb_txn_fail(txn, SCN_EXISTS, "%s is a database, which an export never replaces", path);
}

static scn_status write_file(sdb_exporter *exporter, const output_format *format) {
    SDB_TRY(format->write(exporter));
    SDB_TRY(sdb_export_flush(exporter));
    return sdb_txn_progress(exporter->txn, exporter->total, exporter->total);
}

static scn_status export(sdb_exporter *exporter, const scn_export_options *given) {
    scn_txn *txn = exporter->txn;
    scn_export_options options;
    SDB_TRY(sdb_options_read(given, &options, sizeof options, &txn->error));
    if (options.root_count) SDB_REQUIRE(txn, options.roots);
    const output_format *format = find_format(exporter->path, options.format);
    if (!format) return refuse_format(txn, exporter->path, options.format);
    if (options.roots) SDB_TRY(sdb_export_choose_part(exporter, options.roots, options.root_count));
    exporter->total = exporter->is_part ? sdb_idset_count(&exporter->included)
                                        : sdb_counter_get(txn, SDB_COUNTER_ENTITIES);
    SDB_TRY(check_target(txn, exporter->path));
    SDB_TRY(sdb_writer_open(exporter->path, &exporter->writer, &txn->error));
    scn_status status = write_file(exporter, format);
    if (status == SCN_OK) return sdb_writer_commit(exporter->writer, &txn->error);
    sdb_writer_abandon(exporter->writer);
    return status;
}

scn_status scn_file_export(scn_txn *txn, const char *path, const scn_export_options *options,
                           uint64_t *out_entities) {
    if (out_entities) *out_entities = 0;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, path);
    sdb_exporter exporter = {txn, path};
    scn_status status = export(&exporter, options);
    if (status == SCN_OK && out_entities) *out_entities = exporter.entities;
    sdb_exporter_free(&exporter);
    return sdb_txn_leave(txn, status);
}
