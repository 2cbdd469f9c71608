#ifndef SDB_VIEW_H
#define SDB_VIEW_H

#include "storage/lmdb/environment.h"

struct sdb_view {
    sdb_file *file;
    sdb_environment *environment;
    uint64_t process;
    bool holds_writer_lock;
    MDB_txn *snapshot;
    MDB_txn *changes; /* from the first put or delete */
    uint64_t bytes_put;
    MDB_cursor *cursor; /* on the changes if there are any, else on the snapshot */
    sdb_key at;         /* the cursor's record, if `placed` */
    bool placed;
    struct sdb_peek *peek; /* instead of all that, if the file was opened to peek */
};

/* The pages of the view's snapshot. */
scn_status sdb_view_pages(sdb_view *view, sdb_pages *out_pages, scn_error *error);

/* The newest commit, read through sdb_pages_get. Nothing keeps a writer from reusing its pages, so
 * a record that is first asked for too late gives SCN_BUSY. Those read before stay. */
typedef struct sdb_peek sdb_peek;
scn_status sdb_peek_begin(const sdb_handle *handle, sdb_peek **out_peek, scn_error *error);
scn_status sdb_peek_get(sdb_peek *peek, sdb_key key, sdb_bytes *out_payload, scn_error *error);
void sdb_peek_end(sdb_peek *peek);

#endif
