/* Files whose checksums are good and whose contents lie. Each lie is found before it costs time or
 * memory. */
#include "db/entities/hierarchy.h"

#include "tests/model/stage.h"

/* Also undoes what was not committed. */
static void assert_damaged(scn_status status, const char *complaint) {
    assert_refused(status, SCN_DAMAGED, complaint);
    scn_txn_abort(txn);
    begin();
}

static void save_with_counter(const char *path, sdb_counter counter, uint64_t count) {
    scn_db *crafted;
    scn_txn *write;
    assert_ok(scn_db_create(path, NULL, &crafted, NULL));
    assert_ok(scn_txn_begin_write(crafted, NULL, &write, NULL));
    assert_ok(scn_user_version_set(write, 1));
    write->store.head.counters[counter] = count;
    assert_ok(scn_txn_commit(write, NULL, NULL));
    assert_status(scn_db_check(crafted, NULL, NULL), SCN_DAMAGED);
    scn_db_close(crafted);
}

TEST(a_file_cannot_count_more_than_it_can_hold) {
    static const sdb_counter counters[] = {
        SDB_COUNTER_LAST_ID,       SDB_COUNTER_LAST_TAG_KEY,    SDB_COUNTER_TAGS,
        SDB_COUNTER_DEFINED_TYPES, SDB_COUNTER_DEFINED_COLUMNS, SDB_COUNTER_ENTITIES};
    for (size_t at = 0; at < COUNT_OF(counters); at++) {
        const char *path = fresh_path(".scndb");
        save_with_counter(path, counters[at], SCN_SCENE);
        scn_error error;
        assert_status(scn_db_open(path, NULL, &(scn_db *){NULL}, &error), SCN_DAMAGED);
        assert_contains(error.message, "counts more than it can hold");
        assert_status(scn_peek(path, NULL, &(scn_txn *){NULL}, NULL), SCN_DAMAGED);
        assert_status(scn_txn_restore(txn, path), SCN_DAMAGED);
    }
    assert_int_equal(make(SCN_SCENE, NULL), 1);
}

TEST(a_parent_cannot_have_more_children_than_there_are_entities) {
    static const uint64_t counts[] = {(uint64_t)1 << 30, UINT64_MAX};
    scn_id parent = make(SCN_SCENE, NULL);
    make_many(parent, 200, false);
    commit();
    begin();
    for (size_t at = 0; at < COUNT_OF(counts); at++) {
        sdb_blobs_splice(&txn->store, SDB_COLUMN_WIDE_CHILDREN, parent, 8, 8,
                         (sdb_bytes){&counts[at], 8});
        assert_damaged(scn_entity_create(txn, parent, NULL, NULL), "more children than there are");
    }
}

TEST(a_descent_finds_a_cycle_in_memory_that_follows_the_scene) {
    enum { CHILDREN = 200 };
    scn_id parent = make(SCN_SCENE, NULL);
    make_many(parent, CHILDREN, false);
    sdb_pairs_insert(sdb_pairs_of(txn, SDB_COLUMN_WIDE_CHILDREN, parent), (sdb_pair){1, parent});
    sdb_descent descent = sdb_descent_begin(txn, parent);
    while (sdb_descent_next(&descent)) assert_in_range(descent.stack.count, 0, 2 * CHILDREN);
    sdb_descent_end(&descent);
    assert_damaged(sdb_txn_leave(txn, SCN_OK), "cycle");
}

TEST(an_index_cannot_hold_what_is_no_id) {
    static const scn_id ids[] = {SCN_SCENE, UINT64_MAX - 1};
    scn_id parent = make(SCN_SCENE, NULL);
    make_many(parent, 200, false);
    commit();
    begin();
    for (size_t at = 0; at < COUNT_OF(ids); at++) {
        sdb_pair pair = {7, ids[at]};
        sdb_counter_add(txn, SDB_COUNTER_ENTITIES, 1);
        sdb_pairs_insert(sdb_pairs_of(txn, SDB_COLUMN_WIDE_CHILDREN, parent), pair);
        assert_damaged(scn_entity_destroy_tree(txn, parent), "holds the id");
        sdb_pairs_insert(sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_NUMBER_KEYS), pair);
        assert_damaged(scn_entity_find_key(txn, &(scn_key){NULL, 7}, &(scn_id){0}), "holds the id");
    }
}

TEST(a_prefab_must_be_in_its_own_group) {
    plant(SCN_SHELF, "A B");
    assert_ok(scn_group_link(txn, the('A'), IDS(the('B'))));
    sdb_pairs_remove(sdb_pairs_of(txn, SDB_COLUMN_GROUP_MEMBERS, the('A')),
                     (sdb_pair){0, the('A')});
    assert_damaged(scn_prefab_instantiate(txn, the('A'), SCN_SCENE, 1, &(scn_id){0}),
                   "is not in its own group");
}

TEST(metadata_must_fit_its_counters) {
    assert_ok(scn_meta_set(txn, "picture", &TEXT("large")));
    commit();
    begin();
    sdb_pairs_insert(sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_META), (sdb_pair){7, 1});
    assert_damaged(scn_meta_list(txn, NULL, 0, &(size_t){0}), "metadata and its counters");
    txn->store.head.counters[SDB_COUNTER_META_SLOTS] = 0;
    assert_damaged(scn_meta_list(txn, NULL, 0, &(size_t){0}), "metadata and its counters");
}

TEST(every_component_that_is_counted_must_be_there) {
    define("A", "n", SCN_I8, 0);
    define("B", "n", SCN_I8, 0);
    sdb_blobs_put(&txn->store, SDB_COLUMN_TYPES, 3, (sdb_bytes){0});
    assert_damaged(scn_schema_list(txn, NULL, 0, &(size_t){0}), "component type 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_file_cannot_count_more_than_it_can_hold),
        STAGED(a_parent_cannot_have_more_children_than_there_are_entities),
        STAGED(a_descent_finds_a_cycle_in_memory_that_follows_the_scene),
        STAGED(an_index_cannot_hold_what_is_no_id),
        STAGED(a_prefab_must_be_in_its_own_group),
        STAGED(metadata_must_fit_its_counters),
        STAGED(every_component_that_is_counted_must_be_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
