/* Cases that hurt people in other engines. The deep chain and the wide parent are in
 * test_limits.c. */
#include "tests/model/near.h"
#include "tests/model/stage.h"

static scn_id target_of(scn_id id, const char *field) {
    scn_value value;
    assert_ok(scn_field_get(txn, id, "Target", field, &value));
    return (scn_id)value.integer;
}

TEST(a_reference_never_comes_to_mean_another_entity) {
    scn_id door = make(SCN_SCENE, "Door"), button = make(SCN_SCENE, "Switch");
    define("Target", "entity", SCN_ENTITY, 0);
    assert_ok(put(door, "Target", "entity", ENTITY(button)));
    reopen();
    assert_int_equal(target_of(door, "entity"), find("/Switch"));
    assert_ok(scn_entity_destroy(txn, button));
    reopen();
    make_many(SCN_SCENE, 10000, false);
    assert_int_equal(target_of(door, "entity"), button);
    assert_false(is_alive(button));
}

TEST(reordered_children_stay_so) {
    plant(SCN_SCENE, "P(A B C)");
    attach_at(the('P'), the('C'), 0);
    reopen();
    scn_id prefab;
    assert_ok(scn_prefab_create(txn, the('P'), SCN_SHELF, NULL, &prefab));
    assert_ok(scn_prefab_instantiate(txn, prefab, SCN_SCENE, 1, NULL));
    reopen();
    assert_string_equal(outline(SCN_SHELF), "P(C A B)");
    assert_string_equal(outline(SCN_SCENE), "P(C A B) P(C A B)");
}

TEST(each_turret_aims_its_own_barrel_at_the_one_player) {
    plant(SCN_SCENE, "P T(B)");
    define("Target", "barrel", SCN_ENTITY, 0);
    define("Target", "enemy", SCN_ENTITY, 0);
    assert_ok(put(the('T'), "Target", "barrel", ENTITY(the('B'))));
    assert_ok(put(the('T'), "Target", "enemy", ENTITY(the('P'))));
    scn_id prefab, turrets[3];
    assert_ok(scn_prefab_create(txn, the('T'), SCN_SHELF, NULL, &prefab));
    assert_ok(scn_prefab_instantiate(txn, prefab, SCN_SCENE, 3, turrets));
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(turrets[i], child(SCN_SCENE, 2 + i));
        assert_int_equal(target_of(turrets[i], "barrel"), child(turrets[i], 0));
        assert_int_equal(target_of(turrets[i], "enemy"), the('P'));
    }
}

TEST(awkward_names_are_kept_and_each_locator_finds_its_entity) {
    static const char *const names[] = {
        "Cube.001", "Door (1)", "a/b", "..", ".",      "",      "*", "\xf0\x9f\x9a\xaa",
        "Twin",     "Twin",     "@1",  "--", "\"\\\n", "union", "~"};
    scn_id ids[2 * COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ids[i] = make(i % 2 ? ids[i - 1] : SCN_SCENE, names[i / 2]);
    reopen();
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_string_equal(names_of(&ids[i], 1), names[i / 2]);
        char locator[100];
        scn_query *query;
        scn_id found;
        assert_ok(scn_entity_locator(txn, ids[i], locator, sizeof locator, NULL));
        assert_ok(scn_query_prepare_selector(locator, &query, NULL, NULL));
        assert_ok(scn_query_one(txn, query, SCN_SCENE, &found));
        scn_query_destroy(query);
        assert_int_equal(found, ids[i]);
    }
}

TEST(a_parent_cannot_go_under_its_grandchild) {
    plant(SCN_SCENE, "A(B(C))");
    uint64_t revision = commit();
    begin();
    assert_refused(scn_entity_attach(txn, the('C'), IDS(the('A')), NULL), SCN_CYCLE, "/A/B/C");
    assert_string_equal(outline(SCN_SCENE), "A(B(C))");
    assert_int_equal(commit(), revision);
}

TEST(numbers_come_back_bit_for_bit_through_c_and_through_text) {
    typedef struct numbers {
        float big, zero;
        double fine;
        int64_t least, most;
        uint64_t all;
    } numbers;
    const scn_field fields[] = {
        SCN_FIELD(numbers, big, SCN_F32),  SCN_FIELD(numbers, zero, SCN_F32),
        SCN_FIELD(numbers, fine, SCN_F64), SCN_FIELD(numbers, least, SCN_I64),
        SCN_FIELD(numbers, most, SCN_I64), SCN_FIELD(numbers, all, SCN_U64)};
    const scn_layout *layout = layout_of((scn_layout_desc){0, "N", sizeof(numbers), fields, 6});
    numbers in = {16777215, -0.0F, 0.12345678901234566, INT64_MIN, INT64_MAX, UINT64_MAX}, out[2];
    plant(SCN_SCENE, "A B");
    assert_ok(
        scn_component_set(txn, layout, IDS(the('A'), the('B')), (numbers[]){in, {.zero = 1}}));
    reopen();
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        char statement[100];
        snprintf(statement, sizeof statement, "set /B N.%s = %s", fields[i].name,
                 field_of(the('A'), "N", fields[i].name));
        assert_ok(scn_txn_execute(txn, statement, NULL));
    }
    assert_ok(scn_component_get(txn, layout, IDS(the('A'), the('B')), out, NULL));
    assert_memory_equal(&out[0], &in, sizeof in);
    assert_memory_equal(&out[1], &in, sizeof in);
}

TEST(two_versions_of_a_game_share_a_save) {
    typedef struct version_2 {
        int64_t health;
        float armor;
    } version_2;
    const scn_layout *first = LAYOUT("Stats", int16_t, NULL, {"hp", SCN_I16});
    const scn_layout *second =
        LAYOUT("Stats", version_2, &(version_2){.armor = 5},
               {"health", SCN_I64, 0, offsetof(version_2, health), (const char *[]){"hp", NULL}},
               SCN_FIELD(version_2, armor, SCN_F32));
    scn_id hero = make(SCN_SCENE, "Hero");
    int16_t hp = -30;
    assert_ok(scn_component_set(txn, first, &hero, 1, &hp));

    reopen();
    version_2 stats;
    assert_ok(scn_component_get(txn, second, &hero, 1, &stats, NULL));
    assert_true(stats.health == -30 && stats.armor == 5);
    assert_ok(scn_component_set(txn, second, &hero, 1, &(version_2){40, 9}));

    reopen();
    assert_ok(scn_component_define(txn, first));
    assert_ok(scn_component_get(txn, first, &hero, 1, &hp, NULL));
    assert_int_equal(hp, 40);
    assert_ok(scn_component_set(txn, first, &hero, 1, &(int16_t){41}));

    reopen();
    assert_ok(scn_component_get(txn, second, &hero, 1, &stats, NULL));
    assert_true(stats.health == 41 && stats.armor == 9);
}

TEST(a_mods_data_survives_the_game_without_the_mod) {
    plant(SCN_SCENE, "H P");
    define("Mod", "spell", SCN_STRING, 0);
    assert_ok(put(the('H'), "Mod", "spell", TEXT("frost")));
    reopen();
    scn_transform moved = scn_transform_from_scale(2);
    assert_ok(scn_component_set(txn, scn_layout_transform(), IDS(the('H')), &moved));
    assert_ok(scn_entity_set_name(txn, the('H'), "Hero"));
    attach_at(the('P'), the('H'), 0);
    reopen();
    assert_string_equal(field_of(find("/P/Hero"), "Mod", "spell"), "\"frost\"");
}

TEST(a_move_under_a_mirrored_parent_keeps_the_world) {
    plant(SCN_SCENE, "M E(C)");
    uint64_t seed = 9;
    scn_transform places[] = {random_transform(&seed), random_transform(&seed),
                              random_transform(&seed)};
    scn_mat4 mirror = scale_matrix(-1, 2, 3), before[2], after;
    const scn_id moved[] = {the('E'), the('C')};
    assert_ok(
        scn_component_set(txn, scn_layout_transform(), IDS(the('M'), the('E'), the('C')), places));
    assert_ok(scn_component_set(txn, scn_layout_post_transform(), IDS(the('M')), &mirror));
    for (size_t i = 0; i < 2; i++) assert_ok(scn_entity_world(txn, moved[i], &before[i]));
    scn_attach_options options = {sizeof options, .keep_world = true};
    assert_ok(scn_entity_attach(txn, the('M'), moved, 1, &options));
    assert_string_equal(outline(SCN_SCENE), "M(E(C))");
    for (size_t i = 0; i < 2; i++) {
        assert_ok(scn_entity_world(txn, moved[i], &after));
        assert_near(after, scn_mat4, before[i]);
    }
}

TEST(unloading_a_level_catches_a_member_that_lacks_the_tag) {
    plant(SCN_SCENE, "L(T) P");
    scn_id smoke = make(SCN_SCENE, "Smoke");
    assert_ok(scn_group_link(txn, the('T'), &smoke, 1));
    assert_ok(scn_tag_add(txn, "level.1", IDS(the('L'), the('T'))));
    assert_refused(scn_txn_execute(txn, "destroy #level.1", NULL), SCN_SPLITS_GROUP, "/Smoke");
    assert_string_equal(outline(SCN_SCENE), "L(T) P Smoke");
    assert_ok(scn_tag_add(txn, "level.1", &smoke, 1));
    assert_ok(scn_txn_execute(txn, "destroy #level.1", NULL));
    assert_string_equal(outline(SCN_SCENE), "P");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_reference_never_comes_to_mean_another_entity),
        STAGED(reordered_children_stay_so),
        STAGED(each_turret_aims_its_own_barrel_at_the_one_player),
        STAGED(awkward_names_are_kept_and_each_locator_finds_its_entity),
        STAGED(a_parent_cannot_go_under_its_grandchild),
        STAGED(numbers_come_back_bit_for_bit_through_c_and_through_text),
        STAGED(two_versions_of_a_game_share_a_save),
        STAGED(a_mods_data_survives_the_game_without_the_mod),
        STAGED(a_move_under_a_mirrored_parent_keeps_the_world),
        STAGED(unloading_a_level_catches_a_member_that_lacks_the_tag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
