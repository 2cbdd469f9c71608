/* The statements that change a scene. */
#include "tests/query/statements.h"

static void create_makes_a_new_entity_and_missing_ancestors(void **state) {
    (void)state;
    assert_changed("create /a/b/c", 3);
    assert_changed("create /a/b", 1);
    assert_changed("create /a/b@4/\"\" #x", 1);
    assert_changed("create /a/b/d", 1);
    assert_rows("find //* select locator()", "/a /a/b@2 /a/b@2/c /a/b@2/d /a/b@4 /a/b@4/@5");
    assert_contains(failure_of("create /new/e Transform { scale: \"big\" }"),
                    "WRONG_TYPE <scale: \"big\">");
    assert_names("/new", "");
    scn_rows *rows;
    scn_id id;
    assert_ok(scn_session_execute(session, "create ~/s", &rows, NULL));
    assert_int_equal(scn_rows_created(rows, &id, 1), 1);
    scn_rows_close(rows);
    scn_session_set_current(session, id);
    assert_rows("create ../t; find ~/* select name()", "s t");
}

static void set_changes_only_holders_and_reads_the_old_scene(void **state) {
    (void)state;
    assert_changed("set /Level//* Health.hp = Health.max, Health.max = Health.hp", 3);
    assert_rows("find /Level//*[Health] select Health.hp, Health.max", "100|30 100|200 100|0");
    assert_changed("set //Goblin Transform.position.y = 2, Transform.position[2] = 3", 1);
    assert_rows("find //Goblin select Transform.position", "[1.0, 2.0, 3.0]");
    create_many("Deep", "x", 5000, true);
    run("add //x Health { hp: 1 }; set //x Health.hp = 1 + coalesce(parent()->Health.hp, 0)");
    assert_rows("find //x select max(Health.hp)", "2");
    run("set #enemy key() = id(); set #enemy key() = key() + 1");
    assert_rows("find #enemy select key()", "4 8 9");
}

static void a_refused_statement_changes_nothing(void **state) {
    (void)state;
    run("begin; set /Player Health.hp = 1");
    assert_contains(failure_of("set #enemy Health.hp = Health.hp * 20000000"),
                    "OUT_OF_RANGE <Health.hp = Health.hp * 20000000>");
    assert_contains(failure_of("move /Level to //Key"), "CYCLE");
    assert_rows("commit; find [Health] select Health.hp", "30 200 0 1");
}

static void add_leaves_what_is_there_and_remove_takes_families(void **state) {
    (void)state;
    assert_changed("add //Room1/* #angry Health { hp: 5 }", 2);
    assert_rows("find #angry select Health.hp", "30 5");
    assert_changed("add #angry #angry Health", 0);
    assert_changed("add #enemy #enemy", 2);
    assert_changed("remove //Ogre #=enemy", 1);
    assert_changed("remove //* #angry Target", 3);
    assert_changed("remove //Goblin #enemy Health", 1);
    assert_rows("find #enemy select tags()", "[\"enemy.boss\"] [\"dead\", \"enemy\"]");
}

static void rename_and_move(void **state) {
    (void)state;
    assert_changed("rename //Goblin to \"Grub\"", 1);
    assert_changed("rename //Chest to parent()->name() + name()", 2);
    assert_changed("rename /Player to Hero", 1);
    assert_changed("move //Grub to //Room2 at 1 keep world", 1);
    assert_rows("find //Room2/* select name(), world().z",
                "Ogre|0.0 Grub|10.0 Bones|0.0 Room2Chest|0.0");
    assert_changed("move #enemy to /", 3);
    assert_changed("move /Hero to ~/", 1);
    assert_names("/* union ~/*", "Level Ogre Grub Bones Goblin Hero");
}

static void a_level_unloads_only_with_every_member_of_its_groups(void **state) {
    (void)state;
    run("create /Effects/Aura; add /Level union /Level//* #level1");
    assert_changed("link /Effects/Aura to //Ogre", 1);
    assert_changed("link /Effects/Aura to //Ogre", 0);
    assert_contains(failure_of("destroy #level1"), "SPLITS_GROUP <#level1>");
    assert_contains(failure_of("destroy #level1"), "/Effects/Aura");
    assert_rows("count //*", "12");
    assert_changed("add /Effects/Aura #level1; destroy #level1", 10);
    assert_names("//*", "Player Effects");
}

static void destroy_takes_its_options(void **state) {
    (void)state;
    run("link #loot union /Player to //Ogre; begin; savepoint start");
    assert_contains(failure_of("destroy //Room1 unlink"), "ORPHANS_CHILD");
    assert_changed("destroy //Room1 keep children", 1);
    assert_changed("rollback to start; destroy tree //Room1 unlink", 4);
    assert_changed("rollback to start; destroy tree //Room2 with groups", 6);
    assert_changed("rollback to start; unlink /Player from //Bones", 0);
    assert_changed("unlink /Player from //Ogre", 1);
    assert_changed("unlink //*", 2);
    assert_changed("destroy //Ogre", 1);
}

static void flags_count_what_they_change(void **state) {
    (void)state;
    run("link /Player to //Ogre");
    assert_changed("disable //Ogre", 2);
    assert_names("[not enabled()]", "Ogre Player");
    assert_changed("enable //*", 2);
    assert_changed("static /Level//*", 8);
    assert_changed("dynamic #enemy union /Player", 3);
}

static void copies_never_include_other_copies(void **state) {
    (void)state;
    assert_changed("prefab //Room1/Chest as ~/Props/Box", 3);
    assert_changed("instantiate ~/Props/Box under //Room2 times 50", 100);
    assert_changed("instantiate //Box under //Room1", 100);
    assert_changed("create /a; create /b; instantiate /a union /b under /b", 2);
    assert_names("/b//*", "a b");
    assert_changed("prefab ~/Props as ~/Props/New/Copy", 4);
    assert_contains(failure_of("prefab /a as /c"), "INVALID </c>");
}

static void schema_and_metadata(void **state) {
    (void)state;
    run("component `odd name` {\n a: string[] = [\"x\"]\n b: i8[2],\n}; create /e `odd name`");
    run("alter `odd name` add c: f32 = 0.5; alter `odd name` rename a to type; alter `odd name` "
        "drop b");
    assert_rows("find /e select `odd name`.type, `odd name`.c", "[\"x\"]|0.5");
    assert_failure("alter `odd name` add c: i8", "EXISTS <c> odd name already has the field c");
    assert_rows("meta play_time = 60 * 60; meta \"a b\" = [1, \"x\"]; meta",
                "a b|[1, \"x\"] play_time|3600");
    assert_rows("meta \"a b\" = null; meta play_time", "play_time|3600");
    assert_contains(failure_of("meta \"a b\""), "NOT_FOUND");
}

static void a_member_does_not_take_its_children_along(void **state) {
    (void)state;
    run("link //Room1/Chest to //Ogre");
    assert_contains(failure_of("destroy tree //Ogre with groups"),
                    "/Level/Room1/Chest, which goes with a group. Select that parent as well");
    assert_changed("destroy tree //Ogre union //Room1/Chest with groups", 3);
}

static void options_come_in_any_order(void **state) {
    (void)state;
    assert_changed("instantiate ~/Goblin times 2 under /Player", 2);
    assert_changed("move //Room1/Goblin to /Player keep world at 1", 1);
    assert_rows("find /Player/* select world().z", "0.0 10.0 0.0");
    assert_contains(failure_of("move /Player to / at 0 at 1"), "SYNTAX <at>");
}

static void a_list_grows_and_shrinks(void **state) {
    (void)state;
    run("component Bag { items: string[], weights: f32[], owners: entity[] }; create /a Bag");
    run("set /a Bag.items = append(Bag.items, 'key', 'map', 'key'), Bag.weights = [0.1, 2],"
        " Bag.owners = append(Bag.owners, /a)");
    assert_rows("find /a select Bag.items, Bag.owners", "[\"key\", \"map\", \"key\"]|[@1]");
    run("set /a Bag.items = without(Bag.items, 'key'), Bag.weights = without(Bag.weights, 0.1),"
        " Bag.owners = without(Bag.owners, @1)");
    assert_rows("find /a select Bag.items, Bag.weights, Bag.owners", "[\"map\"]|[2.0]|[]");
    assert_contains(failure_of("find /a select append(1, 2)"), "append() takes a list first");
}

static void the_spatial_index_follows_each_write_of_a_transaction(void **state) {
    (void)state;
    static const char near[] = "find [distance([50, 0, 0]) < 1] select id()";
    create_many("Wide", "x", 2000, false);
    run("create /Wide/Cart Transform; create /Wide/Cart/Load; begin");
    assert_contains(run("explain count [distance([50, 0, 0]) < 1]"), "spatial index");
    run("set //Cart Transform.position.x = 50");
    assert_rows(near, "2002 2003");
    run("savepoint s; move //Load to /");
    assert_rows(near, "2002");
    run("create /Wide/Cart/New");
    assert_rows(near, "2002 2004");
    run("rollback to s");
    assert_rows(near, "2002 2003");

    /* More writes than the transaction lists one by one. */
    run("set //Cart Transform.position.x = 9");
    for (int round = 0; round < 20; round++) run("rename /Wide/x to y; rename /Wide/y to x");
    assert_rows(near, "");
    run("add @2 Transform { position: [50, 0, 0] }");
    assert_rows(near, "2");
    run("rollback");
    assert_rows(near, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        empty_test(the_spatial_index_follows_each_write_of_a_transaction),
        empty_test(create_makes_a_new_entity_and_missing_ancestors),
        level_test(set_changes_only_holders_and_reads_the_old_scene),
        level_test(a_refused_statement_changes_nothing),
        level_test(add_leaves_what_is_there_and_remove_takes_families),
        level_test(rename_and_move),
        level_test(a_level_unloads_only_with_every_member_of_its_groups),
        level_test(destroy_takes_its_options),
        level_test(flags_count_what_they_change),
        level_test(copies_never_include_other_copies),
        empty_test(schema_and_metadata),
        level_test(a_member_does_not_take_its_children_along),
        level_test(options_come_in_any_order),
        empty_test(a_list_grows_and_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
