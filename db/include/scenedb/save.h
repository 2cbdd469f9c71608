/* Saved copies: writing one, loading one back, looking into one, and checking a file for damage.
 * A plain copy is itself a database; a packed one is smaller and can be sealed. Whatever reads a
 * save takes both kinds. The rules in base.h apply; `progress` may always be NULL. */
#ifndef SCENEDB_SAVE_H
#define SCENEDB_SAVE_H

#include "scenedb/database.h"

SCN_BEGIN_DECLS

/** Writes a compact copy of the newest revision while others go on writing. The copy replaces
 *  `path` whole and durably, or not at all, and leaves nothing beside it. `out_revision`, which
 *  may be NULL, gets the revision that was saved.
 *  Fails with SCN_DISK_FULL, SCN_CANCELLED, or SCN_BUSY if `path` is a database that is open. */
SCN_API scn_status scn_db_save(scn_db *db, const char *path, const scn_progress *progress,
                               uint64_t *out_revision, scn_error *error);

/** The same for the revision that a read transaction sees. A write transaction gives SCN_MISUSE. */
SCN_API scn_status scn_txn_save(scn_txn *txn, const char *path);

/** The same two for any target: a plain or packed file, a buffer or a function. Packing keeps only
 *  the newest entry of the change log. SCN_UNSUPPORTED in a build without that part. */
SCN_API scn_status scn_db_save_to(scn_db *db, const scn_target *target,
                                  const scn_progress *progress, uint64_t *out_revision,
                                  scn_error *error);
SCN_API scn_status scn_txn_save_to(scn_txn *txn, const scn_target *target);

/** Makes the database equal to the copy at `path`, in one commit: a quickload. The copy is checked
 *  first and is not changed. Entities keep their ids, ids given out since are not reused, the
 *  revision counts on, and followers get a reset. The user version becomes the copy's, and then
 *  the database's migrations run as they would at open, in the same commit.
 *  Fails as scn_db_open does for the copy, and as a write transaction does. */
SCN_API scn_status scn_db_restore(scn_db *db, const char *path, const scn_progress *progress,
                                  uint64_t *out_revision, scn_error *error);

/** The same as a step of a write transaction, which can still roll it back. It runs no migrations.
 *  SCN_NO_FILE, SCN_DAMAGED and the other refusals of the copy leave `txn` usable. */
SCN_API scn_status scn_txn_restore(scn_txn *txn, const char *path);

/** The same two from any source. */
SCN_API scn_status scn_db_restore_from(scn_db *db, const scn_source *source,
                                       const scn_progress *progress, uint64_t *out_revision,
                                       scn_error *error);
SCN_API scn_status scn_txn_restore_from(scn_txn *txn, const scn_source *source);

typedef struct scn_peek_info {
    size_t struct_size; /* set it before the call */
    uint64_t revision;
    int64_t time_ms; /* of that revision, since 1970 in UTC; 0 if the file was never written */
    uint64_t user_version;
    uint64_t entities;
    uint64_t file_size; /* 0 if a read function was not read to its end */
} scn_peek_info;

/** Looks into a file for a load screen, at a cost that does not depend on the scene. It checks all
 *  that it reads, writes nothing, takes no lock, and keeps nobody from writing or replacing the
 *  file. `info` and `out_txn` may each be NULL. `out_txn` gets a read transaction for scn_meta_get
 *  and scn_meta_list; end it with scn_txn_abort. Other reads on it work too, but give SCN_BUSY if
 *  the file has been written twice since, and SCN_MISUSE for a packed save.
 *  Fails as scn_db_open does, but sees only the damage that lies in its way. */
SCN_API scn_status scn_peek(const char *path, scn_peek_info *info, scn_txn **out_txn,
                            scn_error *error);

/** The same from any source. Of a packed save it reads only the start. A plain one that is not in a
 *  file is loaded whole. */
SCN_API scn_status scn_peek_from(const scn_source *source, scn_peek_info *info, scn_txn **out_txn,
                                 scn_error *error);

/** Verifies the newest revision: every page, every checksum, then every rule of the scene model.
 *  Others may go on writing. SCN_DAMAGED says where the first damage is. */
SCN_API scn_status scn_db_check(scn_db *db, const scn_progress *progress, scn_error *error);

/** Shrinks the database's file to the size of a saved copy, whole or not at all. Ids, the revision
 *  and the change log stay, and every handle and follower in this process goes on. It needs disk
 *  space for that copy, and other writers wait meanwhile. In memory there is nothing to do.
 *  Fails as a write transaction does. SCN_BUSY if another process has the file open, if the file
 * has a hard link, or if this process keeps a transaction open on it until the timeout. */
SCN_API scn_status scn_db_compact(scn_db *db, const scn_progress *progress, scn_error *error);

SCN_END_DECLS
#endif
