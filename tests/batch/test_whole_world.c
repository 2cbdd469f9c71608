/* The operations that let a game write its whole world without tracking what changed. */
#include "tests/batch/applying.h"
#include "tests/support/starve.h"

static scn_id referred(const char *text) {
    scn_id placeholder;
    assert_ok(scn_batch_key_ref(batch, &(scn_key){text}, &placeholder));
    return placeholder;
}

static const scn_layout *target_layout(void) {
    return LAYOUT("Target", scn_id, NULL, {"to", SCN_ENTITY});
}

static void aim(scn_id entity, scn_id target) {
    scn_batch_component_set(batch, target_layout(), &entity, 1, &target);
}

static const char *components_of(scn_id id) {
    static char text[100];
    const char *names[8];
    size_t count;
    int size = 0;
    text[0] = '\0';
    assert_ok(scn_component_list(txn, id, names, COUNT_OF(names), &count));
    for (size_t i = 0; i < count; i++) size += sprintf(text + size, "%s%s", i ? " " : "", names[i]);
    return text;
}

TEST(a_reference_neither_creates_nor_keeps_alive) {
    scn_id early = referred("B"), unknown = referred("Nobody");
    aim(keyed("A"), early);
    aim(keyed("B"), unknown);
    scn_batch_meta_set(batch, "boss", &ENTITY(early));
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "A B");
    assert_string_equal(field_of(1, "Target", "to"), "@2");
    assert_string_equal(field_of(2, "Target", "to"), "null");
    assert_true(resolved(early) == 2 && resolved(unknown) == SCN_NO_ID);

    scn_id dead = referred("B");
    aim(keyed("A"), dead);
    scn_batch_meta_set(batch, "boss", &ENTITY(dead));
    scn_batch_entity_set_static(batch, dead, true);
    scn_batch_destroy_untouched(batch, "[Target]", 0);
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "A");
    assert_string_equal(field_of(1, "Target", "to"), "null");
    scn_value boss;
    assert_status(scn_meta_get(txn, "boss", &boss), SCN_NOT_FOUND); /* as null is stored */
}

TEST(a_reference_that_settles_late_undoes_no_later_write) {
    scn_id late = referred("Z"), a = keyed("A"), b = keyed("B"), c = keyed("C"), d = keyed("D");
    scn_batch_component_set(batch, target_layout(), IDS(a, b, c, d),
                            (scn_id[]){late, late, late, late});
    scn_batch_field_set(batch, b, "Target", &(scn_named_value){"to", ENTITY(a)}, 1);
    scn_batch_component_remove(batch, c, "Target");
    scn_batch_entity_destroy(batch, d);
    scn_batch_entity_set_key(batch, create(SCN_SCENE, "Z"), &(scn_key){"Z"});
    assert_ok(apply());
    assert_string_equal(field_of(1, "Target", "to"), "@5");
    assert_string_equal(field_of(2, "Target", "to"), "@1");
    assert_string_equal(components_of(3), "");
}

TEST(references_settle_inside_lists_and_maps) {
    typedef struct grudge {
        scn_id foe;
        int64_t depth;
    } grudge;
    scn_member member = {"foes", "map<entity, i64>"};
    const scn_layout *layout =
        layout_of((scn_layout_desc){0, "Grudges", .members = &member, .member_count = 1});
    grudge grudges[] = {
        {referred("C"), 3}, {referred("X"), 0}, {referred("B"), 2}, {referred("Y")}};
    scn_batch_component_set(batch, layout, IDS(keyed("A")), &(scn_slice){grudges, 4});
    keyed("B");
    keyed("C");
    assert_ok(apply());
    scn_slice foes;
    assert_ok(scn_component_get(txn, layout, IDS(1), &foes, NULL));
    assert_int_equal(foes.count, 4);
    assert_memory_equal(foes.data, ((grudge[]){{0}, {0}, {2, 2}, {3, 3}}), sizeof grudges);
}

TEST(working_on_a_key_that_nobody_has_fails_unless_it_destroys) {
    keyed("A");
    scn_batch_entity_destroy(batch, referred("A"));
    scn_batch_entity_destroy(batch, referred("Nobody"));
    assert_ok(apply());
    assert_int_equal(entity_count(), 0);
    create(referred("Nobody"), "B");
    assert_refused(apply(), SCN_NOT_FOUND, "no entity has the key \"Nobody\"");
    start(true);
    create(referred("Nobody"), "B");
    assert_ok(apply());
    assert_true(result.skipped == 1 && entity_count() == 0);
}

static void give_everything(void) {
    plant(SCN_SCENE, "A B C");
    define("Burning", "left", SCN_I32, 0);
    define("Mesh", "name", SCN_STRING, 0);
    for (scn_id id = 1; id <= 3; id++) {
        assert_ok(put(id, "Burning", "left", INT(3)));
        assert_ok(put(id, "Mesh", "name", TEXT("orc")));
        assert_ok(scn_tag_add(txn, "angry", &id, 1));
        assert_ok(scn_tag_add(txn, "enemy", &id, 1));
    }
}

TEST(entities_have_only_what_the_batch_gives_them) {
    give_everything();
    scn_batch_remove_untouched(batch, IDS(the('A'), the('B')), 0);
    scn_batch_field_set(batch, the('A'), "Burning", &(scn_named_value){"left", INT(3)}, 1);
    aim(the('B'), SCN_NO_ID);
    scn_batch_tag_add(batch, "angry", IDS(the('B')));
    assert_ok(apply());
    assert_string_equal(components_of(the('A')), "Burning");
    assert_string_equal(tags_of(the('A')), "");
    assert_string_equal(components_of(the('B')), "Target");
    assert_string_equal(tags_of(the('B')), "angry");
    assert_string_equal(components_of(the('C')), "Burning Mesh");
    assert_string_equal(tags_of(the('C')), "angry enemy");
    assert_status(scn_batch_remove_untouched(batch, NULL, 0, 2), SCN_MISUSE);
}

TEST(what_the_batch_never_mentions_can_be_kept) {
    give_everything();
    scn_batch_component_set(batch, LAYOUT("Burning", int32_t, NULL, {"left", SCN_I32}), NULL, 0,
                            NULL);
    scn_batch_tag_add(batch, "angry", NULL, 0);
    scn_batch_remove_untouched(batch, IDS(the('A')), SCN_UNTOUCHED_KEEP_UNMENTIONED);
    assert_ok(apply());
    assert_string_equal(components_of(the('A')), "Mesh");
    assert_string_equal(tags_of(the('A')), "enemy");
    assert_string_equal(components_of(the('B')), "Burning Mesh");
}

TEST(keyed_tags_do_not_pile_up_from_save_to_save) {
    plant(SCN_SCENE, "A");
    const char *expected[] = {"buff*", "buff buff* buff*", "buff*", "buff", ""};
    const int keyless[] = {0, 1, 0, 1, 0}, keyed_count[] = {1, 2, 1, 0, 0};
    for (size_t save = 0; save < COUNT_OF(expected); save++) {
        if (keyless[save]) scn_batch_tag_add(batch, "buff", IDS(the('A')));
        for (int i = 0; i < keyed_count[save]; i++)
            scn_batch_tag_add_keyed(batch, the('A'), "buff", NULL);
        scn_batch_remove_untouched(batch, IDS(the('A')), 0);
        assert_ok(apply());
        assert_string_equal(tags_of(the('A')), expected[save]);
    }
}

TEST(keyed_tags_and_the_user_version_are_recorded) {
    scn_id a = create(SCN_SCENE, "A");
    scn_tag_key kept, gone;
    scn_batch_tag_add_keyed(batch, a, "gone", &gone);
    scn_batch_tag_add_keyed(batch, a, "kept", &kept);
    scn_batch_tag_remove_keyed(batch, a, gone);
    scn_batch_tag_remove_keyed(batch, a, 99);
    scn_batch_user_version_set(batch, 7);
    assert_ok(apply());
    uint64_t version;
    assert_ok(scn_user_version_get(txn, &version));
    assert_int_equal(version, 7);
    assert_string_equal(tags_of(1), "kept*");
    scn_batch_tag_remove_keyed(batch, 1, resolved(kept));
    assert_ok(apply());
    assert_string_equal(tags_of(1), "");

    scn_batch_tag_add_keyed(batch, 1, "kept", &kept);
    scn_batch_entity_destroy(batch, kept);
    assert_refused(apply(), SCN_MISUSE, "the placeholder of a tag key");
}

static void keep_order(const char *letters) {
    scn_id ids[16];
    for (size_t i = 0; letters[i]; i++) ids[i] = the(letters[i]);
    scn_batch_keep_order(batch, ids, strlen(letters));
    assert_ok(apply());
}

TEST(siblings_take_the_order_of_the_list) {
    plant(SCN_SCENE, "A(X Y Z) B L C D");
    keep_order("DZAXBDYC");
    assert_string_equal(outline(SCN_SCENE), "D A(Z X Y) B L C");
    uint64_t revision = commit();
    begin();
    keep_order("DZAXBYC");
    keep_order("");
    assert_int_equal(commit(), revision);
    scn_batch_keep_order(batch, IDS(SCN_SCENE));
    begin();
    assert_status(apply(), SCN_NOT_FOUND);
}

TEST(any_shuffle_of_a_wide_family_is_kept) {
    enum { COUNT = 700 };
    scn_id ids[COUNT], found[COUNT], first = make_many(SCN_SCENE, COUNT, false);
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (size_t i = 0; i < COUNT; i++) ids[i] = first + i;
    for (size_t swaps = 1; swaps < 4000; swaps *= 3) {
        for (size_t i = 0; i < swaps; i++) {
            size_t a = random_below(&seed, COUNT), b = random_below(&seed, COUNT);
            scn_id held = ids[a];
            ids[a] = ids[b];
            ids[b] = held;
        }
        scn_batch_keep_order(batch, ids, COUNT);
        assert_ok(apply());
        assert_ok(scn_entity_children(txn, SCN_SCENE, 0, found, COUNT, &(size_t){0}));
        assert_memory_equal(found, ids, sizeof ids);
    }
}

TEST(the_first_autosave_may_have_no_monsters) {
    scn_batch_destroy_untouched(batch, "[Target.to]", 0);
    assert_refused(apply(), SCN_NOT_FOUND, "no component");
    scn_batch_destroy_untouched(batch, "[Target.to = null]", 0);
    scn_batch_component_set(batch, target_layout(), NULL, 0, NULL);
    assert_ok(apply());
}

TEST(a_prefab_is_instantiated_once_for_a_key_and_its_children_are_named) {
    plant(SCN_SHELF, "P(A(S))");
    for (int save = 0; save < 2; save++) {
        scn_id prefab, copies[3], sword;
        scn_batch_entity_find_relative(batch, SCN_SCENE, "~/P", &prefab);
        scn_batch_prefab_instantiate_keyed(batch, prefab, SCN_SCENE,
                                           LIST(scn_key, {"one"}, {"two"}, {"one"}), copies);
        scn_batch_entity_find_relative(batch, copies[save], "A/S", &sword);
        aim(sword, copies[2]);
        scn_batch_destroy_untouched(batch, "/*", SCN_DESTROY_TREE);
        assert_ok(apply());
        assert_string_equal(outline(SCN_SCENE), "P(A(S)) P(A(S))");
        assert_int_equal(resolved(sword), save ? 9 : 6);
        assert_string_equal(field_of(resolved(sword), "Target", "to"), "@4");
    }
    scn_id lost;
    scn_batch_entity_find_relative(batch, 4, "A/Shield", &lost);
    assert_refused(apply(), SCN_NOT_FOUND, "A/Shield");
    start(true);
    scn_batch_entity_find_relative(batch, 4, "A/Shield", &lost);
    aim(lost, 4);
    assert_ok(apply());
    assert_int_equal(resolved(lost), SCN_NO_ID);
}

TEST(a_name_that_was_cut_in_mid_character_costs_no_save) {
    typedef struct hero {
        char name[5];
        scn_slice title, friends;
        scn_value motto;
    } hero;
    scn_member members[] = {SCN_MEMBER(hero, name, "char[5]"), SCN_MEMBER(hero, title, "string"),
                            SCN_MEMBER(hero, friends, "string[]"), SCN_MEMBER(hero, motto, "any")};
    const scn_layout *layout = layout_of(
        (scn_layout_desc){0, "Hero", sizeof(hero), .members = members, .member_count = 4});
    static const char cut[] = "Zo\xE2\x82";
    scn_slice text = {cut, 4};
    hero value = {"Zo\xE2\x82", text, {&text, 1}, TEXT(cut)};
    define("Note", "text", SCN_STRING, 0);
    define("Blob", "bytes", SCN_BYTES, 0);
    scn_id id = keyed(cut);
    create(id, cut);
    scn_batch_component_set(batch, layout, &id, 1, &value);
    scn_batch_field_set(batch, id, "Note", &(scn_named_value){"text", TEXT(cut)}, 1);
    scn_batch_field_set(batch, id, "Blob", &(scn_named_value){"bytes", TEXT(cut)}, 1);
    scn_batch_meta_set(batch, "hero", &TEXT(cut));
    assert_ok(apply());
    assert_string_equal(outline(SCN_SCENE), "Zo(Zo)");
    assert_ok(scn_entity_find_key(txn, &(scn_key){"Zo"}, &id));
    assert_string_equal(field_of(id, "Hero", "name"), "\"Zo\"");
    assert_string_equal(field_of(id, "Hero", "title"), "\"Zo\"");
    assert_string_equal(field_of(id, "Hero", "friends"), "[\"Zo\"]");
    assert_string_equal(field_of(id, "Hero", "motto"), "\"Zo\"");
    assert_string_equal(field_of(id, "Note", "text"), "\"Zo\"");
    scn_value stored;
    assert_ok(scn_field_get(txn, id, "Blob", "bytes", &stored));
    assert_int_equal(stored.size, 4);
    assert_ok(scn_meta_get(txn, "hero", &stored));
    assert_string_equal(literal(stored), "\"Zo\"");

    create(SCN_SCENE, "Zo\xE2\x82 is not cut but broken");
    assert_refused(apply(), SCN_INVALID, "UTF-8");
}

/* A dies, B targets it and loses its tags, and a new instance that C targets goes first. */
static void record_every_operation(const scn_layout *layout) {
    scn_id ids[3] = {0}, targets[2] = {0}, prefab = 0, child = 0;
    scn_tag_key curse = 0;
    scn_batch_key_many(batch, LIST(scn_key, {"B"}, {"C"}), &ids[1]);
    scn_batch_key_ref_many(batch, LIST(scn_key, {"A"}, {"P"}), targets);
    scn_batch_component_set(batch, layout, &ids[1], 2, targets);
    scn_batch_meta_set(batch, "boss", &ENTITY(targets[1]));
    scn_batch_entity_find_relative(batch, SCN_SCENE, "~/P", &prefab);
    scn_batch_prefab_instantiate_keyed(batch, prefab, SCN_SCENE, LIST(scn_key, {"P"}), &ids[0]);
    scn_batch_entity_find_relative(batch, ids[0], "Q", &child);
    scn_batch_tag_add_keyed(batch, child, "curse", &curse);
    scn_batch_tag_remove_keyed(batch, child, curse);
    scn_batch_tag_add_keyed(batch, ids[2], "curse", NULL);
    scn_batch_user_version_set(batch, 3);
    scn_batch_keep_order(batch, ids, 3);
    scn_batch_remove_untouched(batch, ids, 3, 0);
    scn_batch_destroy_untouched(batch, "/*", 0);
}

TEST(a_whole_world_save_that_runs_out_of_memory_says_so) {
    const scn_layout *layout = target_layout();
    give_everything();
    plant(SCN_SHELF, "P(Q)");
    for (const char *name = "A\0B\0C\0"; *name; name += 2)
        assert_ok(scn_entity_set_key(txn, the(*name), &(scn_key){name}));
    commit();
    uint64_t nth = 0;
    for (bool fired = true; fired;) {
        start(false);
        begin();
        starve_arm(++nth);
        record_every_operation(layout);
        scn_status status = scn_batch_apply(txn, batch, NULL);
        fired = starve_disarm();
        if (status == SCN_OK) {
            assert_string_equal(outline(SCN_SCENE), "P(Q) B C");
            assert_string_equal(components_of(the('B')), "Target");
            assert_string_equal(tags_of(the('C')), "curse*");
            assert_string_equal(field_of(the('B'), "Target", "to"), "null");
            scn_id target;
            assert_ok(scn_component_get(txn, layout, IDS(the('C')), &target, NULL));
            assert_int_equal(target, find("/P"));
        } else {
            assert_true(fired);
            assert_status(status, SCN_NO_MEMORY);
        }
        scn_txn_abort(txn);
        txn = NULL;
    }
    assert_true(nth > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_reference_neither_creates_nor_keeps_alive),
        STAGED(a_reference_that_settles_late_undoes_no_later_write),
        STAGED(references_settle_inside_lists_and_maps),
        STAGED(working_on_a_key_that_nobody_has_fails_unless_it_destroys),
        STAGED(entities_have_only_what_the_batch_gives_them),
        STAGED(what_the_batch_never_mentions_can_be_kept),
        STAGED(keyed_tags_do_not_pile_up_from_save_to_save),
        STAGED(keyed_tags_and_the_user_version_are_recorded),
        STAGED(siblings_take_the_order_of_the_list),
        STAGED(any_shuffle_of_a_wide_family_is_kept),
        STAGED(the_first_autosave_may_have_no_monsters),
        STAGED(a_prefab_is_instantiated_once_for_a_key_and_its_children_are_named),
        STAGED(a_name_that_was_cut_in_mid_character_costs_no_save),
        STAGED(a_whole_world_save_that_runs_out_of_memory_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
