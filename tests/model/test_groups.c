/* Linked groups, destroying, prefabs and instances. */
#include "tests/model/stage.h"

static void join(char owner, const char *members) {
    for (; *members; members++) assert_ok(scn_group_link(txn, the(owner), IDS(the(*members))));
}

static scn_status destroy(const char *letters, uint32_t flags) {
    scn_id ids[8];
    for (size_t i = 0; letters[i]; i++) ids[i] = the(letters[i]);
    return scn_entity_destroy_many(txn, ids, strlen(letters), flags, NULL);
}

static bool is_enabled(scn_id id) {
    bool enabled;
    assert_ok(scn_entity_get_enabled(txn, id, &enabled));
    return enabled;
}

static scn_id instantiate(scn_id prefab, scn_id parent) {
    scn_id root;
    assert_ok(scn_prefab_instantiate(txn, prefab, parent, 1, &root));
    return root;
}

TEST(a_group_is_ordered_and_starts_with_its_owner) {
    plant(SCN_SCENE, "A B C D");
    assert_string_equal(group_of(the('C')), "");
    join('C', "DACD");
    assert_string_equal(group_of(the('C')), "C D A");
    assert_ok(scn_group_unlink(txn, the('C'), the('D')));
    assert_status(scn_group_unlink(txn, the('C'), the('D')), SCN_NOT_FOUND);
    assert_string_equal(group_of(the('C')), "C A");
    assert_ok(scn_group_unlink(txn, the('C'), the('C')));
    assert_string_equal(group_of(the('C')), "");
}

TEST(groups_and_the_hierarchy_are_independent) {
    plant(SCN_SCENE, "A(B) C");
    join('A', "BC");
    assert_string_equal(outline(SCN_SCENE), "A(B) C");
    assert_ok(scn_entity_attach(txn, SCN_SHELF, IDS(the('B')), NULL));
    assert_string_equal(group_of(the('A')), "A B C");
}

TEST(a_destroyed_member_leaves_all_its_groups) {
    plant(SCN_SCENE, "A B M N");
    join('B', "MN");
    join('A', "M");
    scn_id owners[4];
    size_t count;
    assert_ok(scn_group_owners(txn, the('M'), owners, 4, &count));
    assert_string_equal(names_of(owners, count), "A B");
    assert_ok(scn_entity_destroy(txn, the('M')));
    assert_string_equal(group_of(the('A')), "A");
    assert_string_equal(group_of(the('B')), "B N");
    assert_ok(destroy("B", SCN_DESTROY_UNLINK));
    assert_ok(scn_group_owners(txn, the('N'), owners, 4, &count));
    assert_int_equal(count, 0);
}

TEST(a_group_goes_whole_or_not_at_all_whichever_member_matched) {
    plant(SCN_SCENE, "O A B");
    join('O', "AB");
    static const char *const parts[] = {"O", "A", "B", "OA", "OB", "AB"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_refused(destroy(parts[i], SCN_DESTROY_TREE | SCN_DESTROY_KEEP_CHILDREN),
                       SCN_SPLITS_GROUP, "unlink");
        assert_string_equal(outline(SCN_SCENE), "O A B");
    }
    assert_status(destroy("A", SCN_DESTROY_WITH_GROUPS), SCN_SPLITS_GROUP);
    assert_ok(destroy("BOAB", 0));
    assert_int_equal(entity_count(), 0);
}

TEST(a_refusal_names_the_group_both_sides_and_the_ways_out) {
    plant(SCN_SCENE, "O A B");
    join('O', "AB");
    assert_status(destroy("OA", 0), SCN_SPLITS_GROUP);
    static const char *const parts[] = {"/O", "/A", "/B", "with groups", "unlink"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(scn_txn_error(txn)->message, parts[i]);
}

TEST(groups_are_added_once_and_after_subtrees) {
    plant(SCN_SCENE, "A(B) M(K) N");
    join('B', "M");
    join('M', "N");
    uint32_t flags = SCN_DESTROY_TREE | SCN_DESTROY_WITH_GROUPS;
    assert_refused(destroy("A", flags), SCN_SPLITS_GROUP, "/N");
    assert_refused(destroy("A", flags | SCN_DESTROY_UNLINK), SCN_ORPHANS_CHILD, "/M/K");
    uint64_t count;
    flags |= SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN;
    assert_ok(scn_entity_destroy_many(txn, IDS(the('A')), flags, &count));
    assert_int_equal(count, 3);
    assert_string_equal(outline(SCN_SCENE), "N K");
}

TEST(a_kept_child_becomes_a_root_with_its_local_transform) {
    plant(SCN_SHELF, "A(B(C D)) E");
    assert_ok(put(the('B'), "Transform", "scale", INT(2)));
    assert_ok(put(the('C'), "Transform", "scale", INT(3)));
    assert_refused(destroy("B", 0), SCN_ORPHANS_CHILD, "keep children");
    assert_ok(destroy("B", SCN_DESTROY_KEEP_CHILDREN));
    assert_string_equal(outline(SCN_SHELF), "A E C D");
    assert_string_equal(field_of(the('C'), "Transform", "scale"), "3.0");
}

TEST(destroying_one_entity_or_tree_is_never_refused) {
    plant(SCN_SCENE, "A(B) M O T(U(V))");
    join('A', "M");
    join('O', "AU");
    assert_ok(scn_entity_destroy(txn, the('A')));
    assert_string_equal(outline(SCN_SCENE), "O T(U(V)) B");
    assert_ok(scn_entity_destroy_tree(txn, the('T')));
    assert_string_equal(outline(SCN_SCENE), "O B");
    assert_string_equal(group_of(the('O')), "O");
}

TEST(enabling_follows_the_group_once_and_not_the_children) {
    plant(SCN_SCENE, "A(C) M N");
    join('A', "M");
    join('M', "N");
    assert_ok(scn_entity_set_enabled(txn, the('A'), false));
    assert_false(is_enabled(the('A')) || is_enabled(the('M')));
    assert_true(is_enabled(the('C')) && is_enabled(the('N')));
    assert_int_equal(find("/A"), the('A'));
}

TEST(a_prefab_is_a_shelved_copy_with_a_group_of_all_of_it) {
    plant(SCN_SCENE, "A(B(C) D) M");
    join('A', "M");
    scn_id prefab;
    assert_status(scn_prefab_create(txn, the('A'), the('M'), NULL, &prefab), SCN_INVALID);
    assert_ok(scn_prefab_create(txn, the('A'), SCN_SHELF, "P", &prefab));
    assert_string_equal(outline(SCN_SHELF), "P(B(C) D)");
    assert_string_equal(group_of(prefab), "P B C D");
    assert_string_equal(outline(SCN_SCENE), "A(B(C) D) M");
}

TEST(an_instance_has_everything_but_the_key) {
    plant(SCN_SHELF, "A");
    scn_tag_key key;
    assert_ok(scn_entity_set_key(txn, the('A'), &(scn_key){"a"}));
    assert_ok(scn_tag_add(txn, "loot", IDS(the('A'))));
    assert_ok(scn_tag_add_keyed(txn, the('A'), "stun", &key));
    assert_ok(scn_entity_set_enabled(txn, the('A'), false));
    assert_ok(scn_entity_set_static(txn, the('A'), true));
    define("Sign", "text", SCN_STRING, 0);
    assert_ok(put(the('A'), "Sign", "text", TEXT("hello")));

    scn_id copy = instantiate(the('A'), SCN_SCENE);
    bool is_static;
    assert_ok(scn_entity_get_static(txn, copy, &is_static));
    assert_true(is_static && !is_enabled(copy));
    assert_string_equal(tags_of(copy), "loot stun*");
    assert_string_equal(field_of(copy, "Sign", "text"), "\"hello\"");
    assert_status(scn_tag_remove_keyed(txn, copy, key), SCN_NOT_FOUND);
    assert_status(scn_entity_get_key(txn, copy, &(scn_key){0}), SCN_NOT_FOUND);
}

TEST(a_member_whose_parent_was_not_copied_goes_beside_the_root) {
    plant(SCN_SHELF, "A(B) F(M(K)) X");
    plant(SCN_SCENE, "P");
    join('A', "M");
    join('B', "XK");
    scn_id copy = instantiate(the('A'), the('P'));
    assert_string_equal(outline(the('P')), "A(B) M(K)");
    assert_string_equal(group_of(find("/P/A/B")), "B K");
    assert_ok(scn_entity_destroy_tree(txn, copy));
    assert_string_equal(outline(SCN_SCENE), "P");
    assert_string_equal(outline(SCN_SHELF), "A(B) F(M(K)) X");
}

TEST(an_entity_can_be_instantiated_inside_itself) {
    plant(SCN_SCENE, "A(B)");
    assert_ok(scn_prefab_instantiate(txn, the('A'), the('B'), 2, NULL));
    assert_string_equal(outline(SCN_SCENE), "A(B(A(B) A(B)))");
}

static bool cancel(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)done, (void)total;
    return false;
}

TEST(a_cancelled_instantiate_changes_nothing) {
    scn_id prefab = make_many(SCN_SHELF, 1, false);
    scn_txn_set_progress(txn, &(scn_progress){cancel});
    assert_status(scn_prefab_instantiate(txn, prefab, SCN_SCENE, 1000000000, NULL), SCN_CANCELLED);
    scn_txn_set_progress(txn, NULL);
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(txn, &stats));
    assert_int_equal(stats.entities, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_cancelled_instantiate_changes_nothing),
        STAGED(a_group_is_ordered_and_starts_with_its_owner),
        STAGED(groups_and_the_hierarchy_are_independent),
        STAGED(a_destroyed_member_leaves_all_its_groups),
        STAGED(a_group_goes_whole_or_not_at_all_whichever_member_matched),
        STAGED(a_refusal_names_the_group_both_sides_and_the_ways_out),
        STAGED(groups_are_added_once_and_after_subtrees),
        STAGED(a_kept_child_becomes_a_root_with_its_local_transform),
        STAGED(destroying_one_entity_or_tree_is_never_refused),
        STAGED(enabling_follows_the_group_once_and_not_the_children),
        STAGED(a_prefab_is_a_shelved_copy_with_a_group_of_all_of_it),
        STAGED(an_instance_has_everything_but_the_key),
        STAGED(a_member_whose_parent_was_not_copied_goes_beside_the_root),
        STAGED(an_entity_can_be_instantiated_inside_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
