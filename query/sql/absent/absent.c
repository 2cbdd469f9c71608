/* The mirror's calls in a build without SQLite. */
#include "scenedb/sql.h"

#include "storage/support/error.h"

static scn_status absent(scn_error *error) {
    return sdb_fail(error, SCN_UNSUPPORTED, "this build has no SQL: SCENEDB_SQL was off");
}

scn_status scn_mirror_open(scn_db *db, const scn_mirror_options *options, scn_mirror **out_mirror,
                           scn_error *error) {
    (void)db, (void)options;
    if (out_mirror) *out_mirror = NULL;
    return absent(error);
}

void scn_mirror_close(scn_mirror *mirror) { (void)mirror; }

void scn_mirror_set_progress(scn_mirror *mirror, const scn_progress *progress) {
    (void)mirror, (void)progress;
}

scn_status scn_mirror_path(scn_mirror *mirror, const char **out_path, scn_error *error) {
    (void)mirror, (void)out_path;
    return absent(error);
}

scn_status scn_mirror_refresh(scn_mirror *mirror, uint64_t *out_revision, scn_error *error) {
    (void)mirror, (void)out_revision;
    return absent(error);
}

scn_status scn_mirror_query(scn_mirror *mirror, const char *sql, const scn_named_value *parameters,
                            size_t parameter_count, scn_rows **out_rows, scn_error *error) {
    (void)mirror, (void)sql, (void)parameters, (void)parameter_count;
    if (out_rows) *out_rows = NULL;
    return absent(error);
}

scn_status scn_mirror_copy(scn_mirror *mirror, const char *path, uint64_t *out_revision,
                           scn_error *error) {
    (void)mirror, (void)path, (void)out_revision;
    return absent(error);
}
