/* A migration that is written in the obvious way must be right for every player's file. Each test
 * shows what goes wrong while the program does not list its layouts, which is how such a program
 * has always worked, and then the right result. */
#include "tests/model/stage.h"

static scn_error error;

static scn_status run_script(void *script, scn_txn *migrating) {
    return scn_txn_execute(migrating, script, NULL);
}

static const scn_layout *component(const char *name, const char *const *former_names,
                                   const scn_member *members, size_t count) {
    return layout_of((scn_layout_desc){0, name, .former_names = former_names, .members = members,
                                       .member_count = count});
}

#define FORMERLY(name) ((const char *const[]){(name), NULL})

/* Loads the stage's world in a build that has these steps, and this layout unless it is NULL. */
static scn_status load_in_build(const scn_layout *layout, const char *const *scripts,
                                size_t count) {
    scn_migration steps[3];
    for (size_t i = 0; i < count; i++) steps[i] = (scn_migration){run_script, (char *)scripts[i]};
    scn_db_options options = {sizeof options, .migrations = steps, .migration_count = count,
                              .layouts = &layout, .layout_count = layout != NULL};
    static const char *old_save;
    if (scn_txn_revision(txn) == 0) {
        commit();
        old_save = fresh_path(".scndb");
        assert_ok(scn_db_save(db, old_save, NULL, NULL, NULL));
    } else {
        commit();
    }
    scn_db *opened;
    scn_status status =
        scn_db_open_from(&(scn_source){sizeof(scn_source), old_save}, &options, &opened, NULL);
    scn_db_close(opened);
    scn_db_close(db);
    assert_ok(scn_db_create(fresh_path(".scndb"), &options, &db, NULL));
    begin();
    make(SCN_SCENE, "Playing");
    commit();
    assert_status(scn_db_restore(db, old_save, NULL, NULL, &error), status);
    begin();
    return status;
}

static void play(const char *script) {
    if (scn_txn_execute(txn, script, NULL) != SCN_OK) fail_msg("%s", scn_txn_error(txn)->message);
}

#define assert_loads(...)                                                                          \
    do {                                                                                           \
        if (load_in_build(__VA_ARGS__) != SCN_OK) fail_msg("%s", error.message);                   \
    } while (0)

#define TO_HEALTH                                                                                  \
    "alter Monster add health: f32 = 1;"                                                           \
    "set [Monster] Monster.health = Monster.hp / 100.0;"                                           \
    "alter Monster drop hp"

static const scn_layout *monster_with_health(void) {
    return component("Monster", NULL, LIST(scn_member, {"health", "f32"}));
}

TEST(prefabs_are_converted_with_the_scene) {
    play("component Monster { hp: i32 = 100 }; create /Troll Monster { hp: 75 };"
         "create ~/Rat Monster { hp: 20 }");
    assert_loads(NULL, NAMES(TO_HEALTH));
    assert_string_equal(field_of(find("~/Rat"), "Monster", "health"), "1.0");
    assert_loads(monster_with_health(), NAMES(TO_HEALTH));
    assert_string_equal(field_of(find("~/Rat"), "Monster", "health"), "0.2");
    assert_string_equal(field_of(find("/Troll"), "Monster", "health"), "0.75");
}

TEST(a_selector_with_a_root_keeps_to_it_and_so_does_the_game_afterwards) {
    play("component Monster { hp: i32 = 1 }; create /Troll Monster; create ~/Rat Monster");
    assert_loads(
        component("Monster", NULL, LIST(scn_member, {"hp", "i32"})),
        NAMES("set //[Monster] Monster.hp = 2; set ~//[Monster] Monster.hp = Monster.hp * 7"));
    play("set [Monster] Monster.hp = Monster.hp + 1");
    assert_string_equal(field_of(find("/Troll"), "Monster", "hp"), "3");
    assert_string_equal(field_of(find("~/Rat"), "Monster", "hp"), "7");
}

TEST(a_save_from_before_the_first_monster_loads) {
    play("component Hero { kills: i32 = 9 }; create /Hero Hero");
    assert_status(load_in_build(NULL, NAMES(TO_HEALTH)), SCN_NOT_FOUND);
    assert_contains(error.message, "no component \"Monster\"");
    assert_loads(monster_with_health(),
                 NAMES(TO_HEALTH,
                       "set [Hero] Hero.kills = count([Monster.health < 1]);"
                       "find [Monster] select Monster.hp",
                       "set [Retired] Hero.kills = Retired.kills; drop component Retired"));
    assert_string_equal(field_of(find("/Hero"), "Hero", "kills"), "0");
}

/* The skipped release renamed the component and a field, and added one. */
TEST(a_player_may_skip_a_release) {
    play("component Monster { hp: i32 = 100 }; create /Troll Monster { hp: 75 }");
    const char *toughen = "set [Enemy] Enemy.vitality = Enemy.vitality * Enemy.armour";
    const scn_layout *enemy = component("Enemy", FORMERLY("Monster"),
                                        LIST(scn_member, {"vitality", "f32", 0, FORMERLY("health")},
                                             {"armour", "i32", .default_value = &INT(3)}));
    assert_status(load_in_build(NULL, NAMES(TO_HEALTH, toughen)), SCN_NOT_FOUND);
    assert_loads(enemy, NAMES(TO_HEALTH, toughen));
    assert_string_equal(field_of(find("/Troll"), "Enemy", "vitality"), "2.25");
}

TEST(a_step_may_change_a_type_that_does_not_convert) {
    play("component Monster { kind: i32 }; create /Troll Monster { kind: 1 }");
    assert_loads(component("Monster", NULL, LIST(scn_member, {"kind", "string"})),
                 NAMES("alter Monster drop kind; alter Monster add kind: string = \"troll\""));
    assert_string_equal(field_of(find("/Troll"), "Monster", "kind"), "\"troll\"");
}

TEST(a_slip_fails_before_anything_is_dropped) {
    play("component Monster { hp: i32 = 100 }; create /Troll Monster { hp: 75 }");
    const char *slips[] = {"set [Monstr] Monster.health = Monster.hp; alter Monster drop hp",
                           "set [Monster] Monster.health = Monster.hq; alter Monster drop hp",
                           "set #enemy Boss.health = Monster.hq; alter Monster drop hp",
                           "add /Troll Boss { hp: 1 }",
                           "set [Boss or Monster] Monster.hp = 1",
                           "create /Boss Boss { hp: 1 }"};
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        assert_status(load_in_build(monster_with_health(), &slips[i], 1), SCN_NOT_FOUND);
    scn_db *opened;
    scn_db_options options = {sizeof options, .layout_count = 1};
    assert_status(scn_db_create_in_memory(&options, &opened, NULL), SCN_MISUSE);
}

/* A skipped release renamed `id` and added `weight`. This one's step replaces `dozens`. */
static void load_with_bags(void) {
    scn_member item[] = {{"name", "string", 0, FORMERLY("id")},
                         {"weight", "i32", .default_value = &INT(2)},
                         {"count", "i32"}};
    scn_types types = {&(scn_struct_desc){"Item", 0, item, 3}, 1};
    const scn_layout *bag = layout_of((scn_layout_desc){
        0, "Bag", .members = &(scn_member){"items", "Item[]"}, .member_count = 1, .types = &types});
    assert_loads(bag,
                 NAMES("alter Item add count: i32;"
                       "set [Bag] Bag.items[where name != \"map\"].count = dozens * 12 / weight;"
                       "alter Item drop dozens"));
}

TEST(the_same_holds_inside_structs) {
    play("struct Item { id: string, dozens: i32 }; component Bag { items: Item[] };"
         "create ~/Archer Bag { items: [{ id: \"arrow\", dozens: 3 }] }");
    load_with_bags();
    assert_string_equal(field_of(find("~/Archer"), "Bag", "items"),
                        "[{ name: \"arrow\", count: 18, weight: 2 }]");
}

TEST(a_save_from_before_the_first_bag_loads) {
    play("create /Hero");
    load_with_bags();
    assert_string_equal(outline(SCN_SCENE), "Hero");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(prefabs_are_converted_with_the_scene),
        STAGED(a_selector_with_a_root_keeps_to_it_and_so_does_the_game_afterwards),
        STAGED(a_save_from_before_the_first_monster_loads),
        STAGED(a_player_may_skip_a_release),
        STAGED(a_step_may_change_a_type_that_does_not_convert),
        STAGED(a_slip_fails_before_anything_is_dropped),
        STAGED(the_same_holds_inside_structs),
        STAGED(a_save_from_before_the_first_bag_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
