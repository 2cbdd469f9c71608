#include "tests/model/stage.h"

static bool is_shelved(scn_id id) {
    bool shelved;
    assert_ok(scn_entity_is_shelved(txn, id, &shelved));
    return shelved;
}

static const char *rest_of(scn_walk *walk) {
    scn_id ids[16];
    size_t count = 0;
    scn_status status;
    while ((status = scn_walk_next(walk, &ids[count])) == SCN_OK) count++;
    scn_walk_close(walk);
    assert_status(status, SCN_DONE);
    return names_of(ids, count);
}

static scn_walk *open_walk(scn_id start, scn_walk_options options) {
    scn_walk *walk;
    options.struct_size = sizeof options;
    assert_ok(scn_walk_open(txn, start, &options, &walk));
    return walk;
}

#define walked(start, ...) rest_of(open_walk((start), (scn_walk_options){0, __VA_ARGS__}))

TEST(a_new_entity_is_enabled_and_not_static) {
    scn_id id = make(SCN_SCENE, NULL);
    bool enabled, is_static;
    assert_int_equal(id, 1);
    assert_ok(scn_entity_get_enabled(txn, id, &enabled));
    assert_ok(scn_entity_get_static(txn, id, &is_static));
    assert_true(enabled && !is_static);

    assert_ok(scn_entity_set_enabled(txn, id, false));
    assert_ok(scn_entity_set_static(txn, id, true));
    reopen();
    assert_ok(scn_entity_get_enabled(txn, id, &enabled));
    assert_ok(scn_entity_get_static(txn, id, &is_static));
    assert_true(!enabled && is_static);
}

TEST(ids_are_not_handed_out_twice) {
    scn_id destroyed = make(SCN_SCENE, "A");
    assert_ok(scn_entity_destroy(txn, destroyed));
    reopen();
    scn_id aborted = make(SCN_SCENE, "B");
    assert_true(aborted > destroyed);
    assert_ok(scn_txn_abort(txn));
    begin();
    assert_true(make(SCN_SCENE, "C") > aborted);
    assert_false(is_alive(aborted) || is_alive(SCN_NO_ID) || is_alive(SCN_SCENE) ||
                 is_alive(UINT64_MAX));
}

TEST(many_are_created_under_each_other_or_not_at_all) {
    const char *const names[] = {"A", "B", "C", "D"};
    scn_id parents[] = {SCN_SHELF, SCN_NEW(0), SCN_NEW(1), SCN_NEW(3)}, first;
    assert_status(scn_entity_create_many(txn, parents, names, 4, &first), SCN_INVALID);
    assert_int_equal(entity_count(), 0);
    parents[3] = SCN_NEW(0);
    assert_ok(scn_entity_create_many(txn, parents, names, 4, &first));
    assert_string_equal(outline(SCN_SHELF), "A(B(C) D)");
    assert_true(is_shelved(first + 2));
}

TEST(keys_are_unique_and_numbers_differ_from_text) {
    plant(SCN_SCENE, "A B");
    const scn_key number = {.number = 7}, text = {"7"};
    assert_ok(scn_entity_set_key(txn, the('A'), &number));
    assert_ok(scn_entity_set_key(txn, the('A'), &number));
    assert_refused(scn_entity_set_key(txn, the('B'), &number), SCN_EXISTS, "/A");
    assert_ok(scn_entity_set_key(txn, the('B'), &text));
    reopen();
    scn_id id;
    assert_ok(scn_entity_find_key(txn, &text, &id));
    assert_int_equal(id, the('B'));

    assert_ok(scn_entity_destroy(txn, the('A')));
    assert_ok(scn_entity_set_key(txn, the('B'), &number));
    assert_status(scn_entity_find_key(txn, &text, &id), SCN_NOT_FOUND);
    assert_ok(scn_entity_set_key(txn, the('B'), NULL));
    assert_status(scn_entity_get_key(txn, the('B'), &(scn_key){0}), SCN_NOT_FOUND);
}

TEST(attaching_leaves_the_old_parent_at_once) {
    plant(SCN_SCENE, "A(B C) D(E)");
    assert_ok(scn_entity_attach(txn, the('D'), IDS(the('B')), NULL));
    assert_string_equal(outline(SCN_SCENE), "A(C) D(E B)");
    scn_id parent;
    assert_ok(scn_entity_parent(txn, the('B'), &parent));
    assert_int_equal(parent, the('D'));
    assert_status(scn_entity_parent(txn, the('D'), &parent), SCN_NOT_FOUND);
}

TEST(a_position_is_the_index_that_the_child_ends_up_with) {
    plant(SCN_SCENE, "A B C D");
    attach_at(SCN_SCENE, the('A'), 2);
    assert_string_equal(outline(SCN_SCENE), "B C A D");
    attach_at(SCN_SCENE, the('D'), 0);
    attach_at(SCN_SCENE, the('B'), SIZE_MAX);
    assert_string_equal(outline(SCN_SCENE), "D C A B");
    scn_attach_options second = {sizeof second, .at_position = true, .position = 1};
    assert_ok(scn_entity_attach(txn, SCN_SCENE, IDS(the('B'), the('D')), &second));
    assert_string_equal(outline(SCN_SCENE), "C B D A");
}

TEST(one_bad_child_refuses_them_all) {
    plant(SCN_SCENE, "A(B) C");
    assert_status(scn_entity_attach(txn, the('B'), IDS(the('C'), the('B')), NULL), SCN_CYCLE);
    assert_status(scn_entity_attach(txn, the('B'), IDS(the('C'), the('C')), NULL), SCN_INVALID);
    assert_refused(scn_entity_attach(txn, the('B'), IDS(the('C'), 99), NULL), SCN_NOT_FOUND, "@99");
    assert_string_equal(outline(SCN_SCENE), "A(B) C");
}

TEST(detaching_makes_the_last_root_of_the_same_forest) {
    plant(SCN_SCENE, "A(B(C)) D");
    plant(SCN_SHELF, "P(Q) R");
    assert_ok(scn_entity_detach(txn, the('B')));
    assert_ok(scn_entity_detach(txn, the('Q')));
    assert_ok(scn_entity_detach(txn, the('A')));
    assert_string_equal(outline(SCN_SCENE), "A D B(C)");
    assert_string_equal(outline(SCN_SHELF), "P R Q");
}

TEST(a_subtree_is_shelved_and_brought_back_whole) {
    plant(SCN_SCENE, "A(B(C))");
    assert_ok(scn_entity_attach(txn, SCN_SHELF, IDS(the('B')), NULL));
    assert_string_equal(outline(SCN_SHELF), "B(C)");
    assert_true(is_shelved(the('C')) && !is_shelved(the('A')));
    assert_ok(scn_entity_attach(txn, the('A'), IDS(the('B')), NULL));
    assert_false(is_shelved(the('C')));
    assert_string_equal(outline(SCN_SCENE), "A(B(C))");
}

TEST(an_entity_is_not_its_own_ancestor) {
    plant(SCN_SCENE, "A(B(C)) D");
    static const char pairs[][3] = {"ACy", "BCy", "AAn", "CAn", "DCn"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        bool answer;
        assert_ok(scn_entity_is_ancestor(txn, the(pairs[i][0]), the(pairs[i][1]), &answer));
        assert_int_equal(answer, pairs[i][2] == 'y');
    }
}

TEST(iteration_yields_those_there_at_the_start_less_any_that_left) {
    plant(SCN_SCENE, "P(A B C D E) Q");
    scn_walk *walk = open_walk(the('P'), (scn_walk_options){0});
    scn_id id;
    assert_ok(scn_walk_next(walk, &id));
    assert_ok(scn_entity_destroy(txn, id));
    assert_ok(scn_entity_destroy(txn, the('B')));
    assert_ok(scn_entity_attach(txn, the('Q'), IDS(the('C')), NULL));
    attach_at(the('P'), the('E'), 0);
    make(the('P'), "New");
    assert_string_equal(rest_of(walk), "D E");
}

TEST(a_subtree_can_be_flattened_while_it_is_walked) {
    plant(SCN_SCENE, "P(A(B) C(D))");
    scn_walk *walk = open_walk(the('P'), (scn_walk_options){.kind = SCN_WALK_DESCENDANTS});
    for (scn_id id; scn_walk_next(walk, &id) == SCN_OK;) assert_ok(scn_entity_detach(txn, id));
    scn_walk_close(walk);
    assert_string_equal(outline(SCN_SCENE), "P A B C D");
}

TEST(descendants_and_ancestors_are_found_by_tag_or_component) {
    plant(SCN_SCENE, "A(B(C D) E) F");
    assert_ok(scn_tag_add(txn, "enemy.boss", IDS(the('A'), the('D'), the('F'))));
    assert_ok(put(the('B'), "Transform", "scale", INT(2)));
    assert_string_equal(walked(the('A'), SCN_WALK_DESCENDANTS), "B C D E");
    assert_string_equal(walked(SCN_SCENE, SCN_WALK_DESCENDANTS, true), "A B C D E F");
    assert_string_equal(walked(the('A'), SCN_WALK_DESCENDANTS, .tag = "enemy"), "D");
    assert_string_equal(walked(the('A'), SCN_WALK_DESCENDANTS, true, "enemy"), "A D");
    assert_string_equal(walked(the('A'), SCN_WALK_DESCENDANTS, .tag = "unknown"), "");
    assert_string_equal(walked(the('D'), SCN_WALK_ANCESTORS), "B A");
    assert_string_equal(walked(the('D'), SCN_WALK_ANCESTORS, true), "D B A");
    assert_string_equal(walked(the('D'), SCN_WALK_ANCESTORS, .component = "Transform"), "B");
}

/* Each insertion halves one gap between sort keys, until the neighbours have to be spread. */
TEST(a_wide_parent_takes_any_number_of_children_at_one_place) {
    enum { WIDE = 200, INSERTED = 300, PLACE = 100 };
    scn_id parent = make(SCN_SCENE, "Wide"), first = make_many(parent, WIDE, false);
    scn_id inserted = make_many(SCN_SCENE, INSERTED, false);
    for (size_t at = 0; at < INSERTED; at++) attach_at(parent, inserted + at, PLACE);
    reopen();
    for (size_t at = 0; at < WIDE; at++)
        assert_int_equal(child(parent, at < PLACE ? at : at + INSERTED), first + at);
    for (size_t at = 0; at < INSERTED; at++)
        assert_int_equal(child(parent, PLACE + at), inserted + INSERTED - 1 - at);
}

TEST(the_world_cache_drops_a_whole_range_of_destroyed_ids) {
    scn_id kept = make(SCN_SCENE, "Kept"), level = make(SCN_SCENE, "Level");
    scn_id last = make_many(level, 5000, false) + 4999;
    scn_world *world;
    scn_mat4 matrix;
    assert_ok(scn_world_create(NULL, &world, NULL));
    reopen();
    assert_ok(scn_world_update(world, txn));
    assert_ok(scn_world_get(world, &last, 1, &matrix, NULL));
    assert_ok(scn_entity_destroy_many(txn, &level, 1, SCN_DESTROY_TREE, NULL));
    assert_ok(scn_world_update(world, txn));
    assert_status(scn_world_get(world, &last, 1, &matrix, NULL), SCN_NOT_FOUND);
    scn_world_span span = {0};
    assert_ok(scn_world_next(world, &span, NULL));
    assert_int_equal(span.first, kept);
    assert_int_equal(span.count, 1);
    assert_status(scn_world_next(world, &span, NULL), SCN_DONE);
    scn_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_new_entity_is_enabled_and_not_static),
        STAGED(ids_are_not_handed_out_twice),
        STAGED(many_are_created_under_each_other_or_not_at_all),
        STAGED(keys_are_unique_and_numbers_differ_from_text),
        STAGED(attaching_leaves_the_old_parent_at_once),
        STAGED(a_position_is_the_index_that_the_child_ends_up_with),
        STAGED(one_bad_child_refuses_them_all),
        STAGED(detaching_makes_the_last_root_of_the_same_forest),
        STAGED(a_subtree_is_shelved_and_brought_back_whole),
        STAGED(an_entity_is_not_its_own_ancestor),
        STAGED(iteration_yields_those_there_at_the_start_less_any_that_left),
        STAGED(a_subtree_can_be_flattened_while_it_is_walked),
        STAGED(descendants_and_ancestors_are_found_by_tag_or_component),
        STAGED(a_wide_parent_takes_any_number_of_children_at_one_place),
        STAGED(the_world_cache_drops_a_whole_range_of_destroyed_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
