/* The clauses of `find`. */
#include "tests/query/statements.h"

static void rows_come_in_tree_order_unless_sorted(void **state) {
    (void)state;
    run("move /Player to / at 0; move //Bones to //Room2 at 0");
    assert_names("[Health]", "Player Goblin Bones Ogre");
    assert_rows("find [Health] select name(), Health.hp as hp order by hp desc limit 2",
                "Ogre|200 Player|80");
    assert_rows("find //Room2//* select name() order by Health.hp, 1", "Chest Bones Ogre");
    assert_rows("find [Health] select name() order by Health.max limit 2 offset 1", "Goblin Bones");
    assert_rows("find //* select name() limit 1 offset 2", "Room1");
    assert_rows("find //* limit 0", "");
}

static void groups_and_aggregates(void **state) {
    (void)state;
    assert_rows("find #enemy select parent() as room, sum(Health.hp) group by room",
                "@2|30 @6|200");
    assert_rows(
        "find //* select count(), count(Health.hp), min(name()), max(Health.hp), avg(Health.hp)",
        "10|4|Bones|200|77.5");
    assert_rows("find //* select name() as n group by n having count() > 1", "Chest");
    assert_rows("find //* group by depth() order by count() desc, depth() desc limit 2", "2|5 1|2");
    assert_rows("find [Transform] select sum(world()), avg(world()).z > 6",
                "[1.0, 0.0, 20.0]|true");
    assert_rows("find #none select count(), sum(Health.hp), name()", "0|null|null");
    assert_rows("find #none group by name()", "");
    assert_rows("count /Level//*", "8");
}

static void columns_are_named_as_written(void **state) {
    (void)state;
    scn_rows *rows;
    assert_ok(scn_session_execute(
        session, "find #loot select (1 + 2)  *  3, id() as `a b`, name() as \"c\"", &rows, NULL));
    assert_int_equal(scn_rows_column_count(rows), 3);
    assert_string_equal(scn_rows_column_name(rows, 0), "(1 + 2)  *  3");
    assert_string_equal(scn_rows_column_name(rows, 1), "a b");
    assert_string_equal(scn_rows_column_name(rows, 2), "c");
    assert_null(scn_rows_column_name(rows, 3));
    scn_rows_close(rows);
}

static void large_results_keep_their_order(void **state) {
    (void)state;
    create_many("Wide", "x", 30000, false);
    run("move /Wide/*[id() % 1000 = 0 and id() > 27000] to /Wide at 0");
    assert_rows("find //x[id() % 1000 = 0] select id() limit 5", "28000 29000 30000 1000 2000");
    assert_rows("find //x[id() % 13000 = 0 or id() = 29000] select id()", "29000 13000 26000");
    assert_rows("find //x select id() order by id() / 2 desc limit 3", "30000 30001 29998");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(rows_come_in_tree_order_unless_sorted),
        level_test(groups_and_aggregates),
        level_test(columns_are_named_as_written),
        empty_test(large_results_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
