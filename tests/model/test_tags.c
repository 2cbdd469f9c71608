#include "tests/model/stage.h"

static bool has(scn_id id, const char *tag, scn_tag_match match) {
    bool answer;
    assert_ok(scn_tag_has(txn, id, tag, match, &answer));
    return answer;
}

static scn_tag_key add_keyed(scn_id id, const char *tag) {
    scn_tag_key key;
    assert_ok(scn_tag_add_keyed(txn, id, tag, &key));
    return key;
}

static scn_id tagged(const char *const *tags, size_t count) {
    scn_id id = make(SCN_SCENE, NULL);
    for (size_t i = 0; i < count; i++) assert_ok(scn_tag_add(txn, tags[i], &id, 1));
    return id;
}

TEST(a_type_covers_its_subtypes_and_not_the_reverse) {
    scn_id boss = tagged(NAMES("enemy.boss")), grunt = tagged(NAMES("enemy"));
    assert_true(has(boss, "enemy", SCN_TAG_FAMILY) && has(boss, "enemy.boss", SCN_TAG_EXACT));
    assert_false(has(boss, "enemy", SCN_TAG_EXACT) || has(grunt, "enemy.boss", SCN_TAG_FAMILY));
    assert_false(has(boss, "enem", SCN_TAG_FAMILY) || has(boss, "enemy.b", SCN_TAG_FAMILY));
}

TEST(the_keyless_form_adds_only_an_absent_type) {
    scn_id id = tagged(NAMES("burning", "burning", "burning.blue"));
    add_keyed(id, "wet");
    assert_ok(scn_tag_add(txn, "wet", IDS(id, id)));
    assert_string_equal(tags_of(id), "burning burning.blue wet*");
}

TEST(a_key_names_one_instance_for_good) {
    scn_id id = make(SCN_SCENE, NULL), other = make(SCN_SCENE, NULL);
    scn_tag_key first = add_keyed(id, "stun"), second = add_keyed(id, "stun");
    reopen();
    assert_status(scn_tag_remove_keyed(txn, other, second), SCN_NOT_FOUND);
    assert_ok(scn_tag_remove_keyed(txn, id, second));
    assert_status(scn_tag_remove_keyed(txn, id, second), SCN_NOT_FOUND);
    assert_true(has(id, "stun", SCN_TAG_EXACT));
    assert_ok(scn_tag_remove_keyed(txn, id, first));
    assert_false(has(id, "stun", SCN_TAG_EXACT));
    reopen();
    scn_tag_key third = add_keyed(id, "stun");
    assert_true(third != first && third != second);
}

TEST(a_keyless_instance_outlives_a_keyed_one) {
    scn_id id = tagged(NAMES("stun"));
    scn_tag_key key = add_keyed(id, "stun");
    assert_string_equal(tags_of(id), "stun stun*");
    assert_ok(scn_tag_remove_keyed(txn, id, key));
    assert_string_equal(tags_of(id), "stun");
}

TEST(all_of_nothing_is_true_and_any_of_nothing_is_false) {
    scn_id id = tagged(NAMES("a.x", "b"));
    bool all, any;
    assert_ok(scn_tag_has_all(txn, id, NULL, 0, SCN_TAG_FAMILY, &all));
    assert_ok(scn_tag_has_any(txn, id, NULL, 0, SCN_TAG_FAMILY, &any));
    assert_true(all && !any);
    assert_ok(scn_tag_has_all(txn, id, NAMES("a", "b"), SCN_TAG_FAMILY, &all));
    assert_ok(scn_tag_has_any(txn, id, NAMES("a", "c"), SCN_TAG_FAMILY, &any));
    assert_true(all && any);
    assert_ok(scn_tag_has_all(txn, id, NAMES("a", "b"), SCN_TAG_EXACT, &all));
    assert_ok(scn_tag_has_any(txn, id, NAMES("a", "c"), SCN_TAG_EXACT, &any));
    assert_false(all || any);
}

TEST(removing_a_type_takes_every_instance) {
    scn_id id = tagged(NAMES("a", "a.x", "a.y", "ab"));
    add_keyed(id, "a.x");
    assert_ok(scn_tag_remove(txn, id, "a", SCN_TAG_EXACT));
    assert_string_equal(tags_of(id), "a.x a.x* a.y ab");
    assert_ok(scn_tag_remove(txn, id, "a", SCN_TAG_FAMILY));
    assert_string_equal(tags_of(id), "ab");
    assert_status(scn_tag_remove(txn, id, "a", SCN_TAG_FAMILY), SCN_NOT_FOUND);
}

TEST(removing_all_except_keeps_the_listed_types) {
    scn_id id = tagged(NAMES("a.x", "b", "c"));
    assert_ok(scn_tag_remove_except(txn, id, NAMES("a", "b"), SCN_TAG_FAMILY));
    assert_string_equal(tags_of(id), "a.x b");
    assert_status(scn_tag_remove_except(txn, id, NAMES("a", "b"), SCN_TAG_FAMILY), SCN_NOT_FOUND);
    assert_ok(scn_tag_remove_except(txn, id, NULL, 0, SCN_TAG_FAMILY));
    assert_string_equal(tags_of(id), "");
}

TEST(only_types_in_use_are_listed) {
    tagged(NAMES("enemy.boss", "loot"));
    tagged(NAMES("enemy.boss"));
    assert_ok(scn_entity_destroy(txn, tagged(NAMES("enemy.bat"))));
    scn_tag_info types[4];
    size_t count;
    assert_ok(scn_tag_list_types(txn, "en", types, 4, &count));
    assert_int_equal(count, 1);
    assert_string_equal(types[0].tag, "enemy.boss");
    assert_int_equal(types[0].entities, 2);
}

TEST(a_bad_name_is_refused) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_status(scn_tag_add(txn, "", &id, 1), SCN_INVALID);
    assert_refused(scn_tag_add(txn, "\xff", &id, 1), SCN_INVALID, "UTF-8");
}

static uint64_t saved_size(void) {
    scn_peek_info info = {sizeof info};
    commit();
    assert_ok(scn_db_save(db, scratch_path("copy"), NULL, NULL, NULL));
    assert_ok(scn_peek(scratch_path("copy"), &info, NULL, NULL));
    begin();
    return info.file_size;
}

TEST(a_keyless_tag_costs_under_three_bits_with_its_indexes) {
    enum { ENTITIES = 20000, TAGS = 26 };
    static scn_id ids[ENTITIES];
    scn_id first = make_many(SCN_SCENE, ENTITIES, false);
    for (size_t i = 0; i < ENTITIES; i++) ids[i] = first + i;
    uint64_t before = saved_size();
    for (int i = 0; i < TAGS; i++)
        assert_ok(scn_tag_add(txn, (char[]){(char)('a' + i), '\0'}, ids, ENTITIES));
    assert_in_range(saved_size() - before, 0, ENTITIES * TAGS * 3 / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_type_covers_its_subtypes_and_not_the_reverse),
        STAGED(the_keyless_form_adds_only_an_absent_type),
        STAGED(a_key_names_one_instance_for_good),
        STAGED(a_keyless_instance_outlives_a_keyed_one),
        STAGED(all_of_nothing_is_true_and_any_of_nothing_is_false),
        STAGED(removing_a_type_takes_every_instance),
        STAGED(removing_all_except_keeps_the_listed_types),
        STAGED(only_types_in_use_are_listed),
        STAGED(a_bad_name_is_refused),
        STAGED(a_keyless_tag_costs_under_three_bits_with_its_indexes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
