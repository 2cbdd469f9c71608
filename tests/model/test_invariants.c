/* Most tests end by checking the model's invariants. This one breaks each, below the API, to see
 * that the check notices. */
#include "db/core/catalog.h"
#include "db/scene/validate.h"

#include "tests/model/stage.h"

enum { A = 1, B = 2, DEAD = 3, LABEL_COLUMN = SDB_COLUMN_FIRST_DEFINED + 1 };

static void plant_sound_scene(void) {
    plant(SCN_SCENE, "A(B) C");
    assert_ok(scn_entity_destroy(txn, DEAD));
    assert_ok(scn_entity_set_key(txn, A, &(scn_key){NULL, 7}));
    assert_ok(scn_tag_add_keyed(txn, A, "buff", &(scn_tag_key){0}));
    assert_ok(scn_group_link(txn, A, IDS(B)));
    define("Label", "text", SCN_STRING, 0);
    assert_ok(put(A, "Label", "text", TEXT("a")));
    assert_ok(sdb_validate(txn));
    commit();
    begin();
}

/* Also undoes the damage. */
static void assert_found(const char *complaint) {
    assert_refused(sdb_validate(txn), SCN_DAMAGED, complaint);
    scn_txn_abort(txn);
    begin();
}

static void put_bit(uint64_t set, scn_id id, bool member) {
    sdb_bitmap_put(&txn->store, set, id, sdb_bit(id), member);
}

static void put_blob(uint64_t column, scn_id id, const char *bytes, size_t size) {
    sdb_blobs_put(&txn->store, column, id, (sdb_bytes){bytes, size});
}

static sdb_pairs pairs(sdb_column_number column, uint64_t owner) {
    return sdb_pairs_of(txn, column, owner);
}

TEST(flags_and_counters_must_fit_the_entities) {
    plant_sound_scene();
    put_bit(SDB_SET_STATIC, DEAD, true);
    assert_found("@3 is not alive but has a flag");
    put_bit(SDB_SET_SHELVED, B, true);
    assert_found("@2 is marked for the other forest");
    put_bit(sdb_tag_set(99), A, true);
    assert_found("are listed in a set that they are not in");
    put_bit(sdb_component_set(1), B, true);
    assert_found("@2 and its row");
    sdb_counter_add(txn, SDB_COUNTER_ENTITIES, 1);
    assert_found("2 entities are alive, 3 are counted");
    txn->store.head.counters[SDB_COUNTER_LAST_ID] = A;
    assert_found("@2 is above the last id");
    txn->store.head.token++;
    assert_found("revision 1 is from another history");
}

TEST(names_and_values_must_be_what_a_write_would_store) {
    plant_sound_scene();
    put_blob(SDB_COLUMN_NAMES, DEAD, "C", 2);
    assert_found("@3 has data that it should have lost");
    put_blob(SDB_COLUMN_NAMES, B, "Z", 2);
    assert_found("the children of @1 and their links disagree");
    put_blob(LABEL_COLUMN, A, "\xFF", 1);
    assert_found("at @1, Label.text");
    put_blob(LABEL_COLUMN, B, "b", 1);
    assert_found("@2 has a value of a component that it lacks");
}

TEST(indexes_must_agree_with_what_they_index) {
    plant_sound_scene();
    sdb_pairs_remove(pairs(SDB_COLUMN_INDEXES, SDB_INDEX_NUMBER_KEYS), (sdb_pair){7, A});
    assert_found("the key of @1 does not find it");
    sdb_pairs_insert(pairs(SDB_COLUMN_INDEXES, SDB_INDEX_NUMBER_KEYS), (sdb_pair){8, B});
    assert_found("keys that no entity has");
    sdb_pairs_insert(pairs(SDB_COLUMN_TAG_INSTANCES, B), (sdb_pair){1, 1});
    assert_found("the tag instances of @2 are wrong");
    sdb_pairs_insert(pairs(SDB_COLUMN_GROUP_MEMBERS, A), (sdb_pair){UINT32_MAX, DEAD});
    assert_found("the group of @1 and its members disagree");
    put_blob(SDB_COLUMN_GROUP_MEMBERS, A, "12345678", 8);
    assert_found("the index of 1 in column 15 is inconsistent");
    put_blob(SDB_COLUMN_CHILDREN, A, NULL, 0);
    assert_found("1 can be reached from a root");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(flags_and_counters_must_fit_the_entities),
        STAGED(names_and_values_must_be_what_a_write_would_store),
        STAGED(indexes_must_agree_with_what_they_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
