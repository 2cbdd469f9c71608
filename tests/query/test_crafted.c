/* Destroying entities of a crafted file, in which many of them share one long list. */
#include "tests/query/statements.h"

#include "db/entities/hierarchy.h"
#include "scenedb/group.h"
#include "storage/structures/blobs.h"

enum { MANY = 500 };

/* The longest that any array grew by having a stored list appended. */
static size_t longest_array;

uint64_t *__real_sdb_ids_extend(sdb_ids *ids, size_t count);
uint64_t *__wrap_sdb_ids_extend(sdb_ids *ids, size_t count);

uint64_t *__wrap_sdb_ids_extend(sdb_ids *ids, size_t count) {
    if (ids->count + count > longest_array) longest_array = ids->count + count;
    return __real_sdb_ids_extend(ids, count);
}

/* Gives each child of /Holders what @1 has in the column. */
static void share(scn_txn *txn, sdb_column_number column) {
    uint64_t copy[8];
    sdb_bytes blob = sdb_blobs_get_items(&txn->store, column, 1, 1);
    assert_in_range(blob.size, 1, sizeof copy);
    blob.data = memcpy(copy, blob.data, blob.size);
    for (scn_id id = MANY + 3; id < 2 * MANY + 3; id++)
        sdb_blobs_put(&txn->store, column, id, blob);
}

static void shared_lists_cost_no_more_memory_than_one(void **state) {
    (void)state;
    static const char *const statements[] = {
        "destroy /Holders/* keep children unlink", "destroy tree /Holders/* unlink",
        "destroy /Holders/* with groups", "destroy /Holders/*"};
    static const scn_status outcomes[] = {SCN_DAMAGED, SCN_DAMAGED, SCN_OK, SCN_SPLITS_GROUP};
    create_many("Long", "x", MANY, false);
    create_many("Holders", "y", MANY, false);
    run("link /Long/* to /Long");
    for (size_t at = 0; at < COUNT_OF(statements); at++) {
        scn_txn *txn = scene_write(db);
        scn_id root = 1;
        if (at < 2) {
            share(txn, SDB_COLUMN_CHILDREN);
            share(txn, SDB_COLUMN_WIDE_CHILDREN);
        } else if (at == 2) {
            share(txn, SDB_COLUMN_GROUP_MEMBERS);
        } else {
            for (scn_id id = 2; id < MANY + 2; id++) assert_ok(scn_group_link(txn, id, &root, 1));
            share(txn, SDB_COLUMN_GROUP_OWNERS);
        }
        longest_array = 0;
        assert_status(scn_txn_execute(txn, statements[at], NULL), outcomes[at]);
        assert_in_range(longest_array, MANY / 2, 10 * MANY);
        scn_txn_abort(txn);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {empty_test(shared_lists_cost_no_more_memory_than_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
