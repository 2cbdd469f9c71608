#include "tests/model/near.h"
#include "tests/model/stage.h"

static const scn_attach_options keep_world = {sizeof keep_world, .keep_world = true};

/* A third of a turn about (1, 1, 1) takes X to Y, Y to Z and Z to X. */
static const scn_transform sample = {{10, 20, 30}, 2, {0.5F, 0.5F, 0.5F, 0.5F}};

static void place(scn_id id, scn_transform transform) {
    assert_ok(scn_component_set(txn, scn_layout_transform(), &id, 1, &transform));
}

static void stretch(scn_id id, scn_mat4 post) {
    assert_ok(scn_component_set(txn, scn_layout_post_transform(), &id, 1, &post));
}

static scn_mat4 world(scn_id id) {
    scn_mat4 matrix;
    assert_ok(scn_entity_world(txn, id, &matrix));
    return matrix;
}

static scn_vec3 position(scn_id id) { return scn_mat4_point(world(id), (scn_vec3){0, 0, 0}); }

static bool has_post(scn_id id) {
    bool has;
    assert_ok(scn_component_has(txn, id, "PostTransform", &has));
    return has;
}

TEST(a_missing_transform_and_the_default_are_the_identity) {
    plant(SCN_SCENE, "A(B)");
    scn_component_value defaults[] = {{scn_layout_transform()}, {scn_layout_post_transform()}};
    assert_ok(scn_component_add(txn, the('A'), defaults, 2, NULL));
    assert_near(world(the('B')), scn_mat4, scale_matrix(1, 1, 1));
    assert_string_equal(field_of(the('A'), "Transform", "rotation"), "[0.0, 0.0, 0.0, 1.0]");
}

TEST(children_inherit_translate_rotate_scale_and_post_in_that_order) {
    plant(SCN_SCENE, "A(B(C))");
    place(the('A'), sample);
    stretch(the('A'), scale_matrix(-1, 2, 3));
    place(the('C'), scn_transform_from_position((scn_vec3){1, 1, 1}));
    /* (1, 1, 1) stretches to (-1, 2, 3), doubles, turns to (6, -2, 4) and moves. */
    assert_near(position(the('C')), scn_vec3, {16, 18, 34});
}

TEST(a_world_transform_is_never_stale_even_when_static) {
    plant(SCN_SCENE, "A(B)");
    assert_ok(scn_entity_set_static(txn, the('B'), true));
    place(the('B'), scn_transform_from_position((scn_vec3){1, 2, 3}));
    assert_near(position(the('B')), scn_vec3, {1, 2, 3});
    place(the('A'), sample);
    assert_near(position(the('B')), scn_vec3, {16, 22, 34});
    assert_ok(scn_entity_detach(txn, the('B')));
    assert_near(position(the('B')), scn_vec3, {1, 2, 3});
}

TEST(keeping_the_world_writes_a_post_transform_only_when_it_has_to) {
    plant(SCN_SCENE, "U S E");
    place(the('U'), sample);
    stretch(the('S'), scale_matrix(1, 2, 3));
    place(the('E'), scn_transform_rotate_x(sample, 1));
    scn_mat4 before = world(the('E'));
    for (const char *parent = "USU"; *parent; parent++) {
        assert_ok(scn_entity_attach(txn, the(*parent), IDS(the('E')), &keep_world));
        assert_near(world(the('E')), scn_mat4, before);
        assert_int_equal(has_post(the('E')), *parent == 'S');
    }
}

TEST(keeping_the_world_among_the_same_siblings_changes_no_bit) {
    plant(SCN_SCENE, "P(A B)");
    scn_transform local = scn_transform_rotate_y(sample, 2), after;
    place(the('P'), scn_transform_rotate_x(sample, 1));
    place(the('A'), local);
    assert_ok(scn_entity_attach(txn, the('P'), IDS(the('A')), &keep_world));
    assert_ok(scn_component_get(txn, scn_layout_transform(), IDS(the('A')), &after, NULL));
    assert_memory_equal(&after, &local, sizeof local);
}

TEST(keeping_the_world_is_refused_under_a_zero_scale) {
    plant(SCN_SCENE, "Z(A) F E");
    place(the('Z'), scn_transform_with_scale(sample, 0));
    stretch(the('F'), scale_matrix(1, 0, 1));
    assert_refused(scn_entity_attach(txn, the('A'), IDS(the('E')), &keep_world), SCN_INVALID,
                   "scale");
    assert_status(scn_entity_attach(txn, the('F'), IDS(the('E')), &keep_world), SCN_INVALID);
    assert_string_equal(outline(SCN_SCENE), "Z(A) F E");
    assert_ok(scn_entity_attach(txn, the('A'), IDS(the('E')), NULL));
}

TEST(a_local_matrix_replaces_both_components) {
    scn_id id = make(SCN_SCENE, NULL);
    scn_mat4 plain = scn_transform_to_matrix(sample), sheared = plain;
    sheared.m[4] = 1;
    assert_ok(scn_entity_set_local_matrix(txn, id, &sheared));
    assert_near(world(id), scn_mat4, sheared);
    assert_ok(scn_entity_set_local_matrix(txn, id, &plain));
    assert_near(world(id), scn_mat4, plain);
    assert_false(has_post(id));
}

/* At this depth, a climb for each entity would never end. */
TEST(a_whole_chain_moves_and_keeps_its_world_in_linear_time) {
    enum { DEPTH = 100000 };
    static scn_id ids[DEPTH];
    scn_id first = make_many(SCN_SCENE, DEPTH, true);
    for (size_t i = 0; i < DEPTH; i++) ids[i] = first + i;
    scn_transform moved = scn_transform_from_position((scn_vec3){3, 0, 0});
    assert_ok(scn_component_set(txn, scn_layout_transform(), ids, 1, &moved));
    scn_attach_options keep = {sizeof keep, .keep_world = true};
    assert_ok(scn_entity_attach(txn, SCN_SCENE, ids, DEPTH, &keep));
    scn_transform last;
    assert_ok(scn_component_get(txn, scn_layout_transform(), &ids[DEPTH - 1], 1, &last, NULL));
    assert_memory_equal(&last.position, &moved.position, sizeof last.position);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_whole_chain_moves_and_keeps_its_world_in_linear_time),
        STAGED(a_missing_transform_and_the_default_are_the_identity),
        STAGED(children_inherit_translate_rotate_scale_and_post_in_that_order),
        STAGED(a_world_transform_is_never_stale_even_when_static),
        STAGED(keeping_the_world_writes_a_post_transform_only_when_it_has_to),
        STAGED(keeping_the_world_among_the_same_siblings_changes_no_bit),
        STAGED(keeping_the_world_is_refused_under_a_zero_scale),
        STAGED(a_local_matrix_replaces_both_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
