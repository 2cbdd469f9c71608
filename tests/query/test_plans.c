/* The plans that matter, pinned as text. */
#include "tests/query/statements.h"

static void bitmaps_come_before_fields_and_fields_before_tests(void **state) {
    (void)state;
    assert_rows(
        "explain find [len(name()) > 1 and Health.hp < 10 and #=dead and not #loot] limit 3",
        "from component Health keep not shelved keep tag #dead keep not tag #loot keep field "
        "Health.hp < 10 keep test len(name()) > 1 put in tree order stop after 3");
    assert_rows("explain count [not #dead]",
                "from all entities keep not shelved keep not tag #dead count");
    assert_rows("explain destroy [key() = 5]",
                "from look up key() = 5 (0 found) keep not shelved destroy");
    assert_rows("count //*", "10");
}

static void the_cheapest_source_leads(void **state) {
    (void)state;
    create_many("Wide", "x", 10000, false);
    run("add //x union //Chest #common; add @5000 #rare");
    assert_rows("explain count [#common and #rare]",
                "from tag #rare keep not shelved keep tag #common count");
    assert_rows("explain count /Level//*[#common]",
                "from walk /Level//* (2 found) keep tag #common count");
    assert_rows("explain count /Wide//*[#rare]", "from tag #rare keep climb /Wide//* count");
    assert_rows("count /Wide//*[#rare]", "1");
    assert_rows("explain count @1 union @2 union @3",
                "from walk @1 union @2 union @3 (3 found) count");
}

static void a_walk_from_one_top_drops_only_what_a_bitmap_would(void **state) {
    (void)state;
    assert_rows("find /Level//*[#loot] select name()", "Key");
    assert_rows("find /Level//*[#loot or Locked] select name()", "Chest Key");
    assert_rows("count /Level//*[not #loot]", "7");
    assert_rows("find //*[Health] except /Level//* select name()", "Player");
    assert_rows("find /Level//Chest/*[#loot] select name()", "Key");
    assert_rows("find (/Level union //Room1)//*[#loot] select name()", "Key");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(bitmaps_come_before_fields_and_fields_before_tests),
        level_test(the_cheapest_source_leads),
        level_test(a_walk_from_one_top_drops_only_what_a_bitmap_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
