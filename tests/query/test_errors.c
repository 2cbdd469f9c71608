/* Each mistake gets its status, its caret and its message. */
#include "tests/query/statements.h"

static void unknown_names_offer_the_nearest(void **state) {
    (void)state;
    assert_failure("find [Helth.hp < 3]",
                   "NOT_FOUND <Helth> no component \"Helth\"; did you mean \"Health\"?");
    assert_contains(failure_of("count //*; find [Health.hpp < 3]"), "NOT_FOUND <hpp>");
    assert_contains(failure_of("find [Health.hpp < 3]"), "did you mean \"hp\"?");
    assert_failure("find [hp < 3]",
                   "NOT_FOUND <hp> no component \"hp\"; did you mean \"Health.hp\"?");
    assert_failure("find //* select name",
                   "NOT_FOUND <name> no component \"name\"; did you mean \"name()\"?");
    assert_failure("find [dept() = 1]",
                   "SYNTAX <dept> no function \"dept\"; did you mean \"depth\"?");
    assert_failure("fnd #enemy",
                   "SYNTAX <fnd> expected a statement, found \"fnd\"; did you mean \"find\"?");
    assert_failure(
        "find #a ordr by id()",
        "SYNTAX <ordr> expected the end of the statement, found \"ordr\"; did you mean \"order\"?");
    assert_failure("find [#a AND #b]",
                   "SYNTAX <AND> expected \"]\", found \"AND\"; did you mean \"and\"?");
    assert_failure("component C { a: vec5 }",
                   "SYNTAX <vec5> expected a type such as i32, f32, vec3 or string, found "
                   "\"vec5\"; did you mean \"vec2\"?");
}

static void malformed_text_is_shown_the_way(void **state) {
    (void)state;
    assert_failure("find", "SYNTAX <> expected a selector, but the text ends");
    assert_failure("find [1 +]", "SYNTAX <]> expected a value, found \"]\"");
    assert_failure("find /\"a", "SYNTAX <\"a> this quote is never closed");
    assert_failure("find [\"\\q\"]", "SYNTAX <\\q> unknown escape; a backslash is written \\\\");
    assert_failure("find /\xFF", "SYNTAX <\xFF> the text is not UTF-8");
    assert_failure("find [1 < 2 < 3]",
                   "SYNTAX <<> comparisons do not chain; write a < b and b < c");
    assert_failure("find [len()]", "SYNTAX <len()> len() takes 1 argument");
    assert_failure("find [12ab]", "SYNTAX <12ab> \"12ab\" is not a number");
    assert_failure("find #a where 1",
                   "SYNTAX <where> a condition goes in brackets, as in #enemy[Health.hp < 10]");
    assert_contains(failure_of("SELECT 1"), "sql SELECT");
    assert_contains(failure_of("find /Door (1)"), "a selector holds no spaces");
    assert_contains(failure_of("find /a+b"), "<+> a selector cannot go on like this");
    assert_contains(failure_of("find order"), "written ./order");
    assert_contains(failure_of("find [has(Key)]"), "such as ./Key");
    assert_contains(failure_of("find [sum(1) > 1]"), "SYNTAX <sum(1)>");
    assert_contains(failure_of("find //* select sum(count())"), "SYNTAX <sum(count())>");
    assert_contains(failure_of("create /a/*"), "has no wildcards");
    assert_contains(failure_of("find [18446744073709551616]"), "OUT_OF_RANGE");
}

static void wrong_values_point_at_their_expression(void **state) {
    (void)state;
    assert_failure("find //* select 9223372036854775807 + 1",
                   "OUT_OF_RANGE <9223372036854775807 + 1> integer overflow");
    assert_failure("find //* select -9223372036854775808 / -1",
                   "OUT_OF_RANGE <-9223372036854775808 / -1> integer overflow");
    assert_failure("find [Health.hp < \"10\"]",
                   "WRONG_TYPE <Health.hp < \"10\"> cannot compare an integer with a string");
    assert_failure("find [name()]",
                   "WRONG_TYPE <name()> a condition is true or false, and this is a string");
    assert_failure("find [Health.hp.x]",
                   "WRONG_TYPE <Health.hp.x> only a list or a vector has parts, not an integer");
    assert_failure("find //* limit -1",
                   "OUT_OF_RANGE <-1> a limit is a whole number from 0 up, not a negative one");
    assert_failure("find [id() = $e]", "INVALID <$e> $e has no value");
}

static void a_place_needs_exactly_one_entity(void **state) {
    (void)state;
    assert_failure("move /Player to //Chest",
                   "AMBIGUOUS <//Chest> //Chest matches 2 entities, and one is needed: "
                   "/Level/Room1/Chest, /Level/Room2/Chest");
    assert_failure("move /Player to /Nowhere",
                   "NOT_FOUND </Nowhere> /Nowhere matches nothing, and one entity is needed");
    assert_failure("set //Ogre Target.entity = /Playr",
                   "NOT_FOUND </Playr> /Playr matches nothing, and one entity is needed");
    assert_contains(failure_of("instantiate ~/Goblin under //*"), "and 5 more");
    assert_failure("link #loot to /", "INVALID </> only an entity can own a group");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(unknown_names_offer_the_nearest),
        empty_test(malformed_text_is_shown_the_way),
        level_test(wrong_values_point_at_their_expression),
        level_test(a_place_needs_exactly_one_entity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
