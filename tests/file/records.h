/* Files of bare records. */
#ifndef RECORDS_H
#define RECORDS_H

#include "storage/lmdb/file.h"
#include "tests/support/child.h"
#include "tests/support/folder.h"

/* Of the last try_open, and for any test to use. */
extern scn_error failure;

/* A new file with no records of the test's own. */
const char *new_file(void);
sdb_backend *open_file(const char *path);
sdb_backend *open_file_with(const char *path, sdb_file_options options);
scn_status try_open(const char *path);
sdb_view *begin_read(sdb_backend *file);
sdb_view *begin_write(sdb_backend *file);

static inline sdb_key key_at(uint64_t index) { return sdb_key_make(SDB_TABLE_COLUMN, 1, index); }

/* A record of `words` copies of `value`. Getting checks it, and gives 0 if there is none. */
scn_status put_words(sdb_view *view, uint64_t index, uint64_t value, size_t words);
uint64_t get_value(sdb_view *view, uint64_t index);

/* The same in a transaction of their own. */
void commit_value(sdb_backend *file, uint64_t index, uint64_t value);
uint64_t read_value(sdb_backend *file, uint64_t index);

/* Children whose context is a path. The first commits 7 at index 2. */
void child_commits(peer parent, const void *path);
void child_churns(peer parent, const void *path);
scn_status try_open_elsewhere(const char *path);

/* Rewrites one large record again and again, so that any page that can be reused is. */
void churn(sdb_backend *file, unsigned commits);

/* For a child, since it lasts. */
void make_maps_small(void);

const char *lock_path(const char *path);

#endif
