/* What a build without SCENEDB_FORMATS has in place of import, export, diff and merge. */
#include "db/core/txn.h"
#include "scenedb/merge.h"

static scn_status refuse(scn_txn *txn, const char *what) {
    SDB_TRY(sdb_txn_enter(txn));
    return sdb_txn_fail(txn, SCN_UNSUPPORTED, "%s needs a scenedb built with SCENEDB_FORMATS",
                        what);
}

scn_status scn_file_format(scn_txn *txn, const char *path, scn_format *out_format) {
    (void)path;
    if (out_format) *out_format = SCN_FORMAT_AUTO;
    return refuse(txn, "telling a file's format");
}

scn_status scn_file_import(scn_txn *txn, const char *path, const scn_import_options *options,
                           scn_import_report *report) {
    (void)path, (void)options, (void)report;
    return refuse(txn, "import");
}

scn_status scn_file_import_from(scn_txn *txn, const scn_source *source,
                                const scn_import_options *options, scn_import_report *report) {
    (void)source;
    return scn_file_import(txn, NULL, options, report);
}

scn_status scn_file_export(scn_txn *txn, const char *path, const scn_export_options *options,
                           uint64_t *out_entities) {
    (void)path, (void)options;
    if (out_entities) *out_entities = 0;
    return refuse(txn, "export");
}

scn_status scn_diff_open(scn_txn *txn, const char *path, const scn_diff_options *options,
                         scn_diff **out_diff) {
    (void)path, (void)options;
    if (out_diff) *out_diff = NULL;
    return refuse(txn, "diff");
}

scn_status scn_diff_open_from(scn_txn *txn, const scn_source *source,
                              const scn_diff_options *options, scn_diff **out_diff) {
    (void)source;
    return scn_diff_open(txn, NULL, options, out_diff);
}

scn_status scn_diff_next(scn_diff *diff, const scn_difference **out_difference) {
    (void)diff, (void)out_difference;
    return SCN_UNSUPPORTED;
}

void scn_diff_close(scn_diff *diff) { (void)diff; }

scn_status scn_diff_open_revision(scn_txn *txn, uint64_t revision, const scn_diff_options *options,
                                  scn_diff **out_diff) {
    (void)revision;
    return scn_diff_open(txn, NULL, options, out_diff);
}

scn_status scn_diff_changeset(scn_diff *diff, scn_changeset **out_changeset) {
    (void)diff;
    if (out_changeset) *out_changeset = NULL;
    return SCN_UNSUPPORTED;
}

scn_status scn_txn_merge(scn_txn *txn, const scn_source *theirs, const scn_source *base,
                         const scn_apply_options *options) {
    (void)theirs, (void)base, (void)options;
    return refuse(txn, "merge");
}
