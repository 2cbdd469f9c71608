/* A database file: checksummed records in LMDB, with snapshots and one writer.
 *
 * Every record lives in LMDB's main tree. Its key is 16 bytes, `space` then `index`, both
 * big-endian. Its value is an 8-byte checksum over key and payload, then the payload, whose size is
 * a nonzero multiple of 8; so every payload is 8-aligned in the map. */
#ifndef SDB_FILE_H
#define SDB_FILE_H

#include "storage/support/buffer.h"

enum { SDB_FORMAT_VERSION = 1 };

/* The top byte of a key's space; the other 56 bits tell apart the structures of one table. */
typedef enum sdb_table {
    SDB_TABLE_FORMAT = 0x00, /* one record: the magic and the format version */
    SDB_TABLE_COLUMN = 0x10,
    SDB_TABLE_BLOBS = 0x20,
    SDB_TABLE_LARGE_BLOB = 0x21,
    SDB_TABLE_BITMAP = 0x30,
    SDB_TABLE_PAIR_NODE = 0x40,
    SDB_TABLE_LOG = 0xE0,
    SDB_TABLE_HEAD = 0xE1,   /* beside the log's end, so that a commit finds both on one page */
    SDB_TABLE_PENDING = 0xFF /* what a transaction has changed so far; never written */
} sdb_table;

typedef struct sdb_key {
    uint64_t space;
    uint64_t index;
} sdb_key;

static inline sdb_key sdb_key_make(sdb_table table, uint64_t structure, uint64_t index) {
    return (sdb_key){(uint64_t)table << 56 | structure, index};
}

static inline sdb_table sdb_key_table(sdb_key key) { return (sdb_table)(key.space >> 56); }

static inline int sdb_key_compare(sdb_key a, sdb_key b) {
    if (a.space != b.space) return a.space < b.space ? -1 : 1;
    return (a.index > b.index) - (a.index < b.index);
}

static inline sdb_key sdb_key_after(sdb_key key) {
    return (sdb_key){key.space + (key.index == UINT64_MAX), key.index + 1};
}

/* One opening of a file. All openings of a file in a process share one LMDB environment. Any number
 * of threads may use it. */
typedef struct sdb_file sdb_file;

typedef struct sdb_file_options {
    bool read_only;
    bool trusted;
    bool relaxed;
    uint64_t max_size; /* 0 for the default */
    bool peek; /* leave no trace and take no lock: views can only get records, and check each */
} sdb_file_options;

typedef struct sdb_record {
    sdb_key key;
    sdb_bytes payload;
} sdb_record;

/* Makes a file of the format record and `records`, whole or not at all. Never overwrites. */
scn_status sdb_file_create(const char *path, const sdb_record *records, size_t count,
                           scn_error *error);
scn_status sdb_file_open(const char *path, const sdb_file_options *options, sdb_file **out_file,
                         scn_error *error);

/* Its views must have ended. */
void sdb_file_close(sdb_file *file);

const char *sdb_file_path(const sdb_file *file);
bool sdb_file_is_read_only(const sdb_file *file);
uint64_t sdb_file_size(const sdb_file *file);

/* Numbers that outlive a rolled-back transaction, shared by the process's openings of the file and
 * guarded by its writer lock. They start at 0. */
enum { SDB_HIGH_WATER_MARKS = 2 };
uint64_t *sdb_file_high_water_marks(sdb_file *file);

/* A snapshot of the records. A writing view holds the writer lock too, but starts LMDB's own write
 * transaction only at its first put or delete: until then, any thread can end it. */
typedef struct sdb_view sdb_view;

scn_status sdb_view_begin_read(sdb_file *file, sdb_view **out_view, scn_error *error);

/* `timeout_ms` is a duration, SCN_NO_WAIT or SCN_WAIT_FOREVER. `waiting` may be NULL. */
scn_status sdb_view_begin_write(sdb_file *file, int32_t timeout_ms, const scn_progress *waiting,
                                sdb_view **out_view, scn_error *error);

/* The payload, until the next put, delete or discard; {NULL, 0} if there is no such record. Checks
 * the size but not the checksum. */
scn_status sdb_view_get(sdb_view *view, sdb_key key, sdb_bytes *out_payload, scn_error *error);

/* The first record at or after `key`, for as long; its payload is {NULL, 0} if there is none. */
scn_status sdb_view_seek(sdb_view *view, sdb_key key, sdb_record *out_record, scn_error *error);

/* Checks the checksum of a payload that sdb_view_get gave. */
scn_status sdb_record_verify(sdb_key key, sdb_bytes payload, scn_error *error);

/* Goes through a view's records in key order, checking their checksums. */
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

/* True from the first put or delete: only the thread that made it can end the view. */
bool sdb_view_is_bound_to_thread(const sdb_view *view);

/* Forgets all puts and deletes, and keeps the writer lock. */
scn_status sdb_view_discard(sdb_view *view, scn_error *error);

/* Checks every page and checksum of the snapshot. Call it before the first read, since it may move
 * the view on to a newer one. `progress` may be NULL. */
scn_status sdb_view_check(sdb_view *view, const scn_progress *progress, scn_error *error);

/* Writes a compact copy of a reading view that replaces `path` whole and durably, or not at all. */
scn_status sdb_view_save(sdb_view *view, const char *path, const scn_progress *progress,
                         scn_error *error);

/* Commits, wakes the file's watchers and ends the view, whatever the status. */
scn_status sdb_view_commit(sdb_view *view, scn_error *error);

/* Accepts NULL. In a forked child it only frees memory. */
void sdb_view_end(sdb_view *view);

#endif
