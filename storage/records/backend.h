/* The interface of a record store. A *backend* keeps records in key order, for any number of
 * threads. A *view* is a snapshot of them, and the one writer's view also has its own changes.
 *
 * Callers use the functions. An implementation starts its own structs with these two, and fills in
 * the two tables. It says nothing of where a checksum lies, or whether there is one. */
#ifndef SDB_BACKEND_H
#define SDB_BACKEND_H

#include "storage/records/record.h"

typedef struct sdb_backend {
    const struct sdb_backend_ops *ops;
    const char *name; /* a file's resolved path, or what messages call the store */
    uint64_t process; /* sdb_process_generation when it was opened */
} sdb_backend;

typedef struct sdb_view {
    const struct sdb_view_ops *ops;
    sdb_backend *backend;
    bool writable;
    bool is_committing; /* set by a writer whose thread now puts its last changes and ends it */
    uint64_t epoch;     /* differs between two views if records moved without a commit */
} sdb_view;

/* Its views and watches must have ended. Accepts NULL. In a forked child it only frees memory. */
void sdb_backend_close(sdb_backend *backend);

/* Refuses a backend that was inherited through a fork. */
scn_status sdb_backend_enter(const sdb_backend *backend, scn_error *error);
bool sdb_backend_is_read_only(const sdb_backend *backend);

/* In bytes: at least the sum of all payloads. */
uint64_t sdb_backend_size(const sdb_backend *backend);

/* Numbers that outlive a rolled-back transaction, for a writer to use. They start at 0, and the
 * process's openings of one store share them. */
enum { SDB_HIGH_WATER_MARKS = 2 };
uint64_t *sdb_backend_high_water_marks(sdb_backend *backend);

/* Gives back the space that the store does not use. `progress` may be NULL. */
scn_status sdb_backend_compact(sdb_backend *backend, const scn_progress *progress,
                               scn_error *error);

scn_status sdb_view_begin_read(sdb_backend *backend, sdb_view **out_view, scn_error *error);

/* `timeout_ms` is a duration, SCN_NO_WAIT or SCN_WAIT_FOREVER. `waiting` may be NULL. */
scn_status sdb_view_begin_write(sdb_backend *backend, int32_t timeout_ms,
                                const scn_progress *waiting, sdb_view **out_view, scn_error *error);

/* Checks all of the snapshot for damage. Call it before the first read, since it may move the view
 * on to a newer one. `progress` may be NULL. */
scn_status sdb_view_check(sdb_view *view, const scn_progress *progress, scn_error *error);

/* The size of the store, or of this view of it where that can be larger. */
uint64_t sdb_view_size(sdb_view *view);

/* The oldest other snapshot, where one keeps space from being used again. */
typedef struct sdb_oldest_reader {
    uint64_t process;       /* 0 if there is none */
    int64_t commits_behind; /* the view that asked, which may be older still */
} sdb_oldest_reader;

sdb_oldest_reader sdb_view_oldest_reader(sdb_view *view);

/* The payload, until the next put, delete or discard; {NULL, 0} if there is no such record. */
scn_status sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error);

/* The first record at or after `key`, for as long; its payload is {NULL, 0} if there is none. */
scn_status sdb_view_seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error);

/* Those two may leave a record's contents unchecked. This checks one that they have just given. */
scn_status sdb_view_verify(sdb_view *view, sdb_record record, scn_error *error);

/* Goes through a view's records in key order, and verifies each. */
typedef struct sdb_scan {
    sdb_view *view;
    const scn_progress *progress; /* may be NULL */
    uint64_t done, total;
    sdb_record record;
} sdb_scan;

sdb_scan sdb_scan_start(sdb_view *view, const scn_progress *progress);

/* SCN_DONE after the last. */
scn_status sdb_scan_next(sdb_scan *scan, scn_error *error);

scn_status sdb_view_put(sdb_view *view, sdb_key key, sdb_bytes payload, scn_error *error);

/* A missing record is no error. */
scn_status sdb_view_delete(sdb_view *view, sdb_key key, scn_error *error);

/* Forgets all puts and deletes, and stays the writer. */
void sdb_view_discard(sdb_view *view);

/* Commits, wakes the backend's watchers and ends the view, whatever the status. */
scn_status sdb_view_commit(sdb_view *view, scn_error *error);

/* Any thread may call this. Accepts NULL. In a forked child it only frees memory. */
void sdb_view_end(sdb_view *view);

/* ---- What an implementation fills in. The members marked optional may be NULL. ---- */

typedef struct sdb_backend_ops {
    void (*close)(sdb_backend *backend);
    uint64_t (*size)(const sdb_backend *backend);
    scn_status (*begin_read)(sdb_backend *backend, sdb_view **out_view, scn_error *error);
    /* Optional, together: without them the store never takes a write and cannot be watched. */
    bool (*is_read_only)(const sdb_backend *backend);
    scn_status (*begin_write)(sdb_backend *backend, int32_t timeout_ms, const scn_progress *waiting,
                              sdb_view **out_view, scn_error *error);
    uint64_t *(*high_water_marks)(sdb_backend *backend);
    struct sdb_notifier *(*notifier)(sdb_backend *backend);
    /* Optional: for a store that keeps unused space. */
    scn_status (*compact)(sdb_backend *backend, const scn_progress *progress, scn_error *error);
} sdb_backend_ops;

typedef struct sdb_view_ops {
    void (*end)(sdb_view *view);
    scn_status (*get)(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error);
    scn_status (*seek)(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error);
    uint64_t (*count)(sdb_view *view);
    uint64_t (*size)(sdb_view *view);                   /* optional */
    sdb_oldest_reader (*oldest_reader)(sdb_view *view); /* optional */
    /* Optional: for a store that can be damaged. */
    scn_status (*check)(sdb_view *view, const scn_progress *progress, scn_error *error);
    scn_status (*verify)(sdb_view *view, sdb_record record, scn_error *error);
    /* Called only on a writable view. Committing does not end it. */
    scn_status (*put)(sdb_view *view, sdb_record record, scn_error *error);
    scn_status (*remove)(sdb_view *view, sdb_key key, scn_error *error);
    void (*discard)(sdb_view *view);
    scn_status (*commit)(sdb_view *view, scn_error *error);
} sdb_view_ops;

#endif
