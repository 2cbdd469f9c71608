/* Databases, transactions and savepoints. The rules in base.h apply throughout. */
#ifndef SCENEDB_DATABASE_H
#define SCENEDB_DATABASE_H

#include "scenedb/stream.h"

SCN_BEGIN_DECLS

typedef struct scn_db scn_db;
typedef struct scn_txn scn_txn;

/** One step from a user version to the next. Any status but SCN_OK undoes all steps. */
typedef struct scn_migration {
    scn_status (*run)(void *context, scn_txn *txn);
    void *context;
} scn_migration;

typedef struct scn_db_options {
    size_t struct_size;
    bool read_only; /* a file that cannot be written opens read-only anyway */
    bool trusted;   /* skip the check of pages and checksums; damage may then crash the process */
    bool relaxed;   /* one sync a commit: a power cut may lose the last commit, never more */
    int32_t timeout_ms;     /* how long to wait for a writer or a stuck process; default 5,000 */
    uint64_t max_file_size; /* in bytes; default 32 GiB, and never less than the file's size */
    /* Receives warnings, on the thread that caused them. It must not call the library. */
    void (*warn)(void *context, const char *message);
    void *warn_context;
    /* migrations[n] takes a file from user version n to n + 1. A writable open runs those that the
     * file has not had, in one transaction, and so does a restore: their contexts must last as long
     * as the database. A new file starts at version migration_count. */
    const scn_migration *migrations;
    size_t migration_count;
    bool create_if_missing; /* scn_db_open makes an empty database if there is no file, unless
                               read_only */
    /* A file whose user version is above migration_count is from a newer build. With this option,
     * opening or restoring it gives SCN_NEWER_FORMAT. Without, it gives a warning, unless both
     * `migrations` and `layouts` are NULL. */
    bool refuse_newer;
    /* Commits do not wait for the disk: for a scene that is shared frame by frame. The file
     * survives any process's death. If the machine stops while it is open, it gives SCN_DAMAGED for
     * good. */
    bool unsynced;
    /* The program's layouts, which make its migrations safe for every player. In a migration, a
     * selector that starts with [ or # then covers the shelf too, the file has the layouts' names
     * for what it holds, and what it lacks is taken from them. See docs/saves.md. */
    const struct scn_layout *const *layouts;
    size_t layout_count;
} scn_db_options;

/** Opens an existing file, checking it first unless it is trusted. End with scn_db_close.
 *  A packed save is loaded into memory and opens read-only; a sealed one gives SCN_KEY_NEEDED.
 *  Fails with SCN_NO_FILE, SCN_NOT_A_DATABASE, SCN_DAMAGED, SCN_NEWER_FORMAT or a migration's
 *  status, and leaves the file as it was. */
SCN_API scn_status scn_db_open(const char *path, const scn_db_options *options, scn_db **out_db,
                               scn_error *error);

/** Makes an empty database, which appears whole or not at all, and opens it. SCN_EXISTS if there
 *  is a file at `path`. */
SCN_API scn_status scn_db_create(const char *path, const scn_db_options *options, scn_db **out_db,
                                 scn_error *error);

/** Makes an empty database that has no file. Everything works as on a file, within this process,
 *  and a commit does no I/O. It is gone when it closes, unless it was saved. `max_file_size` limits
 *  its memory, and has no default. */
SCN_API scn_status scn_db_create_in_memory(const scn_db_options *options, scn_db **out_db,
                                           scn_error *error);

/** The same, starting as a checked copy of a save of either kind. Changes do not go back to the
 *  source. Migrations run. Fails as scn_db_open does, and as scn_source says. */
SCN_API scn_status scn_db_open_from(const scn_source *source, const scn_db_options *options,
                                    scn_db **out_db, scn_error *error);

/** Gives up the handle. The file stays open until all that was opened from it has ended too. */
SCN_API void scn_db_close(scn_db *db);

/** The file's absolute path with links resolved, valid until the database closes. "" if it
 *  has no file. */
SCN_API const char *scn_db_path(const scn_db *db);
SCN_API bool scn_db_is_read_only(const scn_db *db);

typedef struct scn_write_options {
    size_t struct_size;
    int32_t timeout_ms;          /* default: the database's */
    bool expect_revision;        /* fail with SCN_CONFLICT unless the newest revision is ... */
    uint64_t expected_revision;  /* ... this one */
    const char *origin;          /* who writes, so that a subscription can skip it; 255 bytes */
    const char *label;           /* what the commit is for, shown in the log; 255 bytes */
    const scn_progress *waiting; /* reports while another writer is in the way, and can cancel */
} scn_write_options;

/** Begins a snapshot of the newest revision. Never waits for a writer. End it with scn_txn_abort,
 *  and soon: while it lasts, the file cannot reuse the pages that it sees. */
SCN_API scn_status scn_txn_begin_read(scn_db *db, scn_txn **out_txn, scn_error *error);

/** Begins the file's one write transaction, waiting for another writer up to the timeout.
 *  End with scn_txn_commit or scn_txn_abort. Fails with SCN_BUSY, SCN_CONFLICT, SCN_READ_ONLY,
 *  SCN_CANCELLED, SCN_FILE_MOVED, or SCN_MISUSE if this thread is already writing the file. */
SCN_API scn_status scn_txn_begin_write(scn_db *db, const scn_write_options *options,
                                       scn_txn **out_txn, scn_error *error);

/** Makes the changes durable and ends the transaction, also when it fails; nothing is changed then.
 *  `out_revision`, which may be NULL, gets the newest revision: a new one if anything changed.
 *  Fails with SCN_DISK_FULL, SCN_FILE_FULL, SCN_FILE_MOVED or the status that poisoned `txn`.
 *  Only SCN_MISUSE, for a call from the wrong thread, leaves `txn` open. */
SCN_API scn_status scn_txn_commit(scn_txn *txn, uint64_t *out_revision, scn_error *error);

/** Ends a transaction, read or write, and drops its changes. Any thread may call this, so that a
 *  finalizer can. A write to a file whose thread has ended blocks nobody, but still needs this. */
SCN_API scn_status scn_txn_abort(scn_txn *txn);

/** Why the last failed call on `txn` failed. Never NULL; valid until the next call on `txn`. */
SCN_API const scn_error *scn_txn_error(const scn_txn *txn);

/** The revision that `txn` began at; 0 for a file that was never written. */
SCN_API uint64_t scn_txn_revision(const scn_txn *txn);

/** Lets queries, copies, imports and exports on `txn` report and be cancelled. NULL stops that. */
SCN_API void scn_txn_set_progress(scn_txn *txn, const scn_progress *progress);

/** A point in a write transaction to come back to. Savepoints nest. */
typedef uint64_t scn_savepoint;

SCN_API scn_status scn_savepoint_begin(scn_txn *txn, scn_savepoint *out_savepoint);

/** Undoes all since the savepoint, which stays open. Later savepoints end. SCN_NOT_FOUND if it has
 *  ended. */
SCN_API scn_status scn_savepoint_rollback(scn_txn *txn, scn_savepoint savepoint);

/** Ends the savepoint and later ones, keeping the changes. SCN_NOT_FOUND if it has ended. */
SCN_API scn_status scn_savepoint_release(scn_txn *txn, scn_savepoint savepoint);

/** The number that the program keeps in the file; migrations count it up. */
SCN_API scn_status scn_user_version_get(scn_txn *txn, uint64_t *out_version);
SCN_API scn_status scn_user_version_set(scn_txn *txn, uint64_t version);

typedef struct scn_stats {
    size_t struct_size;
    uint64_t entities; /* in the scene and on the shelf */
    uint64_t shelved;  /* of those */
    uint64_t groups;
    uint64_t component_types;
    uint64_t revision;
    uint64_t oldest_logged_revision; /* 0 while the log is empty */
    uint64_t file_size;              /* in bytes */
    uint64_t format_version;
    /* The oldest other transaction on the file, in any process. Both are 0 if there is none. */
    uint64_t oldest_reader_revision;
    uint64_t oldest_reader_process; /* the system's id */
} scn_stats;

/** Set `stats->struct_size` before the call. */
SCN_API scn_status scn_txn_stats(scn_txn *txn, scn_stats *stats);

SCN_END_DECLS
#endif
