/* Files of bare records, and other processes to share them with. */
#ifndef RECORDS_H
#define RECORDS_H

#include "storage/file/file.h"
#include "tests/support/test.h"

#include <sys/types.h>

extern scn_error error;

/* A new file with no records of the test's own. */
const char *new_file(void);
sdb_file *open_file(const char *path);
sdb_file *open_file_with(const char *path, sdb_file_options options);
scn_status try_open(const char *path);
sdb_view *begin_read(sdb_file *file);
sdb_view *begin_write(sdb_file *file);

static inline sdb_key key_at(uint64_t index) { return sdb_key_make(SDB_TABLE_COLUMN, 1, index); }

/* A record of `words` copies of `value`. Getting checks it, and gives 0 if there is none. */
scn_status put_words(sdb_view *view, uint64_t index, uint64_t value, size_t words);
uint64_t get_value(sdb_view *view, uint64_t index);

/* The same in a transaction of their own. */
void commit_value(sdb_file *file, uint64_t index, uint64_t value);
uint64_t read_value(sdb_file *file, uint64_t index);

const char *lock_path(const char *path);
uint64_t size_of(const char *path);

#endif
