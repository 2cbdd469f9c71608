/* A store on a scratch file, as cmocka's state. */
#ifndef STORAGE_FIXTURE_H
#define STORAGE_FIXTURE_H

#include "tests/support/test.h"

#include "storage/lmdb/file.h"
#include "storage/structures/store.h"

typedef struct fixture {
    sdb_backend *file;
    sdb_store store; /* writable */
    uint64_t random;
} fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define store_test(function)                                                                       \
    cmocka_unit_test_setup_teardown(function, fixture_set_up, fixture_tear_down)

/* Commits and begins again. */
void fixture_commit(fixture *fx);

/* Commits, then counts the file's records of one table. */
size_t fixture_count_records(fixture *fx, sdb_table table);

#endif
