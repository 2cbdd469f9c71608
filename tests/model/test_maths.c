#include "db/maths/matrix.h"
#include "tests/model/near.h"

#include <math.h>

#define ROOT_HALF 0.70710678F

/* A third of a turn about (1, 1, 1) takes X to Y, Y to Z and Z to X, so every expected value below
 * is a permutation. */
static const scn_transform sample = {{10, 20, 30}, 2, {0.5F, 0.5F, 0.5F, 0.5F}};
static const scn_quat quarter_z = {0, 0, ROOT_HALF, ROOT_HALF};

static void constructors_fill_the_rest_with_the_identity(void **state) {
    (void)state;
    scn_vec3 p = {1, 2, 3}, zero = {0, 0, 0};
    scn_quat q = quarter_z, none = {0, 0, 0, 1};
    assert_int_equal(sizeof(scn_transform), 32);
    assert_near(scn_transform_identity(), scn_transform, {zero, 1, none});
    assert_near(scn_transform_from_position(p), scn_transform, {p, 1, none});
    assert_near(scn_transform_from_rotation(q), scn_transform, {zero, 1, q});
    assert_near(scn_transform_from_scale(4), scn_transform, {zero, 4, none});
    assert_near(scn_transform_from_position_rotation(p, q), scn_transform, {p, 1, q});
    assert_near(scn_transform_from_position_scale(p, 4), scn_transform, {p, 4, none});
    assert_near(scn_transform_from_rotation_scale(q, 4), scn_transform, {zero, 4, q});
    assert_near(scn_transform_from_position_rotation_scale(p, q, 4), scn_transform, {p, 4, q});
    assert_near(scn_quat_from_axis_angle((scn_vec3){0, 0, 7}, PI / 2), scn_quat, quarter_z);
    assert_near(scn_quat_from_axis_angle(zero, 1), scn_quat, none);
}

static void changed_copies_change_one_part(void **state) {
    (void)state;
    scn_vec3 p = {1, 2, 3}, at = sample.position;
    scn_quat q = sample.rotation;
    assert_near(scn_transform_with_position(sample, p), scn_transform, {p, 2, q});
    assert_near(scn_transform_with_rotation(sample, quarter_z), scn_transform, {at, 2, quarter_z});
    assert_near(scn_transform_with_scale(sample, 5), scn_transform, {at, 5, q});
    assert_near(scn_transform_apply_scale(sample, 5), scn_transform, {at, 10, q});
    assert_near(scn_transform_translate(sample, p), scn_transform, {{11, 22, 33}, 2, q});
}

static void rotating_turns_about_the_local_axes(void **state) {
    (void)state;
    assert_near(scn_transform_right(sample), scn_vec3, {0, 1, 0});
    assert_near(scn_transform_up(sample), scn_vec3, {0, 0, 1});
    assert_near(scn_transform_forward(sample), scn_vec3, {1, 0, 0});
    /* Each quarter turn takes one local axis to where the next one was. */
    assert_near(scn_transform_up(scn_transform_rotate_x(sample, PI / 2)), scn_vec3, {1, 0, 0});
    assert_near(scn_transform_forward(scn_transform_rotate_y(sample, PI / 2)), scn_vec3, {0, 1, 0});
    assert_near(scn_transform_right(scn_transform_rotate_z(sample, PI / 2)), scn_vec3, {0, 0, 1});
    assert_near(scn_transform_rotate(sample, quarter_z), scn_transform,
                {sample.position, 2, {ROOT_HALF, 0, ROOT_HALF, 0}});
}

static void values_go_to_the_parents_space_and_back(void **state) {
    (void)state;
    assert_near(scn_transform_point(sample, (scn_vec3){1, 2, 3}), scn_vec3, {16, 22, 34});
    assert_near(scn_transform_inverse_point(sample, (scn_vec3){16, 22, 34}), scn_vec3, {1, 2, 3});
    assert_near(scn_transform_direction(sample, (scn_vec3){1, 2, 3}), scn_vec3, {3, 1, 2});
    assert_near(scn_transform_inverse_direction(sample, (scn_vec3){3, 1, 2}), scn_vec3, {1, 2, 3});
    scn_quat turned = {ROOT_HALF, 0, ROOT_HALF, 0};
    assert_near(scn_transform_rotation(sample, quarter_z), scn_quat, turned);
    assert_near(scn_transform_inverse_rotation(sample, turned), scn_quat, quarter_z);
    assert_near(scn_transform_scale(sample, 3), float, 6);
    assert_near(scn_transform_inverse_scale(sample, 3), float, 1.5F);
    assert_near(scn_transform_inverse(sample), scn_transform,
                {{-10, -15, -5}, 0.5F, {-0.5F, -0.5F, -0.5F, 0.5F}});
    assert_near(scn_transform_to_matrix(sample), scn_mat4,
                {{0, 2, 0, 0, 0, 0, 2, 0, 2, 0, 0, 0, 10, 20, 30, 1}});
    assert_near(scn_transform_to_inverse_matrix(sample), scn_mat4,
                {{0, 0, 0.5F, 0, 0.5F, 0, 0, 0, 0, 0.5F, 0, 0, -10, -15, -5, 1}});
}

static void transforms_compose_and_invert_like_their_matrices(void **state) {
    (void)state;
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (int round = 0; round < 2000; round++) {
        scn_transform a = random_transform(&seed), b = random_transform(&seed);
        if (round % 3 == 0) a.scale = -a.scale;
        scn_vec3 p = random_vec3(&seed);
        scn_mat4 m = scn_transform_to_matrix(a);
        scn_transform ab = scn_transform_transform(a, b), back;
        assert_near(scn_transform_to_matrix(ab), scn_mat4,
                    scn_mat4_multiply(m, scn_transform_to_matrix(b)));
        assert_near(scn_transform_inverse_transform(a, ab), scn_transform, b);
        assert_near(scn_transform_point(a, p), scn_vec3, scn_mat4_point(m, p));
        assert_near(scn_transform_inverse_point(a, scn_transform_point(a, p)), scn_vec3, p);
        assert_near(scn_mat4_multiply(m, scn_transform_to_inverse_matrix(a)), scn_mat4,
                    scale_matrix(1, 1, 1));
        assert_ok(scn_transform_from_matrix_exact(m, &back, NULL));
        assert_near(back, scn_transform, a);
    }
}

static void half_turns_survive_a_matrix(void **state) {
    (void)state;
    const scn_quat turns[] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0.6F, 0.8F, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        scn_mat4 matrix = scn_transform_to_matrix(scn_transform_from_rotation(turns[i]));
        assert_near(scn_transform_to_matrix(scn_transform_from_matrix(matrix)), scn_mat4, matrix);
    }
}

static void a_lossy_matrix_is_approximated_or_refused(void **state) {
    (void)state;
    scn_mat4 lossy[] = {scale_matrix(1, 2, 3),   scale_matrix(1, 1, 1.001F), scale_matrix(1, 1, 0),
                        scale_matrix(NAN, 1, 1), scale_matrix(1, 1, 1),      scale_matrix(1, 1, 1),
                        scale_matrix(1, 1, 1)};
    lossy[4].m[4] = 0.01F; /* shear */
    lossy[5].m[11] = -1;   /* perspective */
    lossy[6].m[12] = INFINITY;
    for (size_t i = 0; i < COUNT_OF(lossy); i++) {
        scn_transform untouched = sample;
        scn_error error;
        assert_status(scn_transform_from_matrix_exact(lossy[i], &untouched, &error), SCN_INVALID);
        assert_contains(error.message, "non-uniform scale");
        assert_near(untouched, scn_transform, sample);
    }
    assert_near(scn_transform_from_matrix(lossy[0]), scn_transform, scn_transform_from_scale(3));
    assert_status(scn_transform_from_matrix_exact(lossy[0], NULL, NULL), SCN_MISUSE);
}

static void odd_rotations_and_scales_give_finite_results(void **state) {
    (void)state;
    scn_vec3 p = {1, 2, 3};
    scn_transform zeroed = {0};
    scn_transform unnormalised = scn_transform_with_rotation(sample, (scn_quat){3, 3, 3, 3});
    assert_near(scn_transform_point(unnormalised, p), scn_vec3, {16, 22, 34});
    assert_near(scn_transform_direction(zeroed, p), scn_vec3, p);
    assert_near(scn_transform_inverse(zeroed), scn_transform, scn_transform_from_scale(0));
}

static void any_matrix_splits_into_a_transform_and_a_post_matrix(void **state) {
    (void)state;
    static const float scales[] = {1, 1, -1, 2, 3, 0, 0.001F};
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (int round = 0; round < 5000; round++) {
        float s[3];
        for (size_t i = 0; i < 3; i++) s[i] = scales[random_below(&seed, COUNT_OF(scales))];
        scn_mat4 matrix = scn_mat4_multiply(scn_transform_to_matrix(random_transform(&seed)),
                                            scale_matrix(s[0], s[1], s[2]));
        if (round % 2)
            matrix = scn_mat4_multiply(matrix, scn_transform_to_matrix(random_transform(&seed)));
        if (round % 7 == 0) matrix.m[7] = 0.25F;

        sdb_matrix wide = sdb_matrix_from_mat4(&matrix);
        scn_transform transform;
        scn_mat4 post;
        bool uniform = fabsf(s[0]) == fabsf(s[1]) && fabsf(s[1]) == fabsf(s[2]);
        assert_int_equal(sdb_matrix_split(&wide, &transform, &post),
                         !uniform || s[0] * s[1] * s[2] < 0 || round % 7 == 0);
        assert_near(scn_mat4_multiply(scn_transform_to_matrix(transform), post), scn_mat4, matrix);
    }
}

static void a_mirrored_axis_stays_that_axis(void **state) {
    (void)state;
    scn_mat4 scale = scale_matrix(1, -2, 3), post;
    sdb_matrix wide = sdb_matrix_from_mat4(&scale);
    scn_transform transform;
    assert_true(sdb_matrix_split(&wide, &transform, &post));
    assert_near(transform, scn_transform, scn_transform_identity());
    assert_near(post, scn_mat4, scale);
}

static void only_flat_matrices_have_no_inverse(void **state) {
    (void)state;
    static const float scales[] = {0, 1e-6F, -3};
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (size_t round = 0; round < 900; round++) {
        scn_transform outer = random_transform(&seed), inner = random_transform(&seed);
        if (round % 2) outer.scale = 1e-15F;
        if (round % 2) outer.position = (scn_vec3){0, 0, 0};
        scn_mat4 scale = scale_matrix(1, scales[round % 3], 2);
        sdb_matrix a = sdb_matrix_from_transform(&outer), b = sdb_matrix_from_mat4(&scale);
        sdb_matrix c = sdb_matrix_from_transform(&inner), ab = sdb_matrix_multiply(&a, &b);
        sdb_matrix abc = sdb_matrix_multiply(&ab, &c), inverse;
        assert_int_equal(sdb_matrix_invert(&abc, &inverse), round % 3 != 0);
        if (round % 3 == 0) continue;
        sdb_matrix product = sdb_matrix_multiply(&inverse, &abc);
        assert_near(sdb_matrix_to_mat4(&product), scn_mat4, scale_matrix(1, 1, 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constructors_fill_the_rest_with_the_identity),
        cmocka_unit_test(changed_copies_change_one_part),
        cmocka_unit_test(rotating_turns_about_the_local_axes),
        cmocka_unit_test(values_go_to_the_parents_space_and_back),
        cmocka_unit_test(transforms_compose_and_invert_like_their_matrices),
        cmocka_unit_test(half_turns_survive_a_matrix),
        cmocka_unit_test(a_lossy_matrix_is_approximated_or_refused),
        cmocka_unit_test(odd_rotations_and_scales_give_finite_results),
        cmocka_unit_test(any_matrix_splits_into_a_transform_and_a_post_matrix),
        cmocka_unit_test(a_mirrored_axis_stays_that_axis),
        cmocka_unit_test(only_flat_matrices_have_no_inverse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
