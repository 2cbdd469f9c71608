/* SQL over a scene, through the mirror: a SQLite file derived from the database. Commits never
 * touch it. It catches up before each query, and is rebuilt whenever it cannot. Any number of
 * threads and processes may share one mirror file, each through a handle of its own. A database
 * in memory, and so a packed save, has its mirror in memory too and writes no file unasked.
 *
 * The rules in base.h apply throughout. A build without SCENEDB_SQL gives SCN_UNSUPPORTED. A
 * process that was forked while a thread of its parent was in one of these calls gets SCN_MISUSE,
 * because SQLite may be left locked there. */
#ifndef SCENEDB_SQL_H
#define SCENEDB_SQL_H

#include "scenedb/query.h"

SCN_BEGIN_DECLS

typedef struct scn_mirror scn_mirror;

typedef struct scn_mirror_options {
    size_t struct_size;
    /* The mirror file; others whose names start with this one appear beside it. The default is in
     * the user's cache folder, where mirrors of databases that no longer exist are removed. For a
     * database in memory the default is memory, where a mirror past 2 GiB gives SCN_LIMIT. */
    const char *path;
} scn_mirror_options;

/** Makes a handle, which keeps `db` open and touches no file yet. End with scn_mirror_close. */
SCN_API scn_status scn_mirror_open(scn_db *db, const scn_mirror_options *options,
                                   scn_mirror **out_mirror, scn_error *error);
SCN_API void scn_mirror_close(scn_mirror *mirror);

/** Lets later calls, and the rows that they yield, report and be cancelled: while the mirror is
 *  built, while another user holds it, and while SQL runs. NULL stops that. */
SCN_API void scn_mirror_set_progress(scn_mirror *mirror, const scn_progress *progress);

/** Borrows the mirror's absolute path until the handle ends. Any SQLite tool can read that file
 *  after a refresh. "" for a mirror in memory. */
SCN_API scn_status scn_mirror_path(scn_mirror *mirror, const char **out_path, scn_error *error);

/** Brings the mirror up to the newest revision, which `out_revision` gets unless it is NULL.
 *  SCN_EXISTS if the path in the options holds a file that is not a mirror. */
SCN_API scn_status scn_mirror_refresh(scn_mirror *mirror, uint64_t *out_revision, scn_error *error);

/** Refreshes, then runs one SQL statement that only reads. The rows stream from one committed
 *  revision, whatever is committed meanwhile, and hold no snapshot of the database. End them with
 *  scn_rows_close.
 *
 *  A parameter's name has no prefix: "limit" binds $limit, :limit and @limit, and "2" binds ?2.
 *  Those whose name is NULL bind each bare ? in order. Lists, maps and structs are bound as JSON.
 *
 *  Fails with SCN_SYNTAX (with an offset into `sql`), SCN_READ_ONLY for a statement that would do
 *  more than read, SCN_INVALID for a parameter that was not given or a failure while it runs, or
 *  as scn_mirror_refresh does. */
SCN_API scn_status scn_mirror_query(scn_mirror *mirror, const char *sql,
                                    const scn_named_value *parameters, size_t parameter_count,
                                    scn_rows **out_rows, scn_error *error);

/** Writes the newest revision as a standalone SQLite file with the mirror's tables. It replaces
 *  `path` whole or not at all, but never a database or a packed save (SCN_EXISTS). `out_revision`
 *  may be NULL. */
SCN_API scn_status scn_mirror_copy(scn_mirror *mirror, const char *path, uint64_t *out_revision,
                                   scn_error *error);

SCN_END_DECLS
#endif
