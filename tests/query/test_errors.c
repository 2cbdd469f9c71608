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
                   "NOT_FOUND <vec5> no struct or enum \"vec5\"; did you mean \"vec2\"?");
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
    assert_contains(failure_of("find /a&b"), "<&> a selector cannot go on like this");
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
                   "WRONG_TYPE <Health.hp.x> only a list, a vector, a map or a struct has parts, "
                   "not an integer");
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

static void operators_and_functions_name_what_they_take(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"3 in 4", "WRONG_TYPE <4> in takes a list"},
        {"[1][1.5]", "WRONG_TYPE <[1][1.5]> an index is an integer, not a float"},
        {"[1, 2] + [1, 2, 3]", "the lists have 2 and 3 parts"},
        {"'a' * 2", "cannot use * on a string and an integer"},
        {"-'a'", "cannot negate a string"},
        {"name('a')", "an entity is needed here, not a string"},
        {"sqrt('a')", "sqrt() takes numbers, not a string"},
        {"int(1e300)", "OUT_OF_RANGE <int(1e300)>"},
        {"dot(1, [1])", "dot() takes vectors, not an integer"},
        {"dot([1], [1, 2])", "the lists have 1 and 2 parts"},
        {"sum(name())", "sum() takes numbers or vectors, not a string"},
        {"distance('a')", "WRONG_TYPE <'a'> a point is an entity or a vector"},
        {"Health.hp like 'a'", "like takes two strings"},
        {"/Player->Health.hpp", "NOT_FOUND <hpp>"},
        {"1 not 2", "SYNTAX <2> expected \"in\", \"like\" or \"ilike\""},
        {"x\"abc\"", "bytes are written as pairs of hex digits"},
        {"@9007199254740992", "OUT_OF_RANGE <@9007199254740992>"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        char statement[100];
        snprintf(statement, sizeof statement, "find /Player select %s", cases[at][0]);
        assert_contains(failure_of(statement), cases[at][1]);
    }
}

static void clauses_refuse_what_cannot_be_meant(void **state) {
    (void)state;
    run("component Bag { items: i32[] }; add /Player Bag");
    assert_failure("find /Player select 1 order by 2", "SYNTAX <2> there is no column 2");
    assert_contains(failure_of("find /Player having true"), "having needs group by");
    assert_contains(failure_of("find /Player limit -1"), "<-1> a limit is a whole number");
    assert_contains(failure_of("find /\"a\\u0000\""), "a name cannot hold the character NUL");
    assert_failure("rename /Player to 3", "WRONG_TYPE <3> a name is a string, not an integer");
    assert_contains(failure_of("set /Player key() = 1.5"), "a key is a string or an i64");
    assert_contains(failure_of("set /Player Bag.items[2] = 1"), "has no part 2: its length is 0");
    assert_contains(failure_of("create /Player@99/Hat"), "no such child as Player@99");
    assert_contains(failure_of("instantiate /Player times 99999999999"), "LIMIT <99999999999>");
    assert_contains(failure_of("component C { a: i32[0] }"), "at least one element");
    assert_contains(failure_of("component C { a: i32[x] }"), "SYNTAX <x> expected a size");
    assert_contains(failure_of("component C { a: i32 = id() }"), "cannot depend on the entity");
}

static void habits_from_other_languages_are_translated(void **state) {
    (void)state;
    assert_failure("find [#a && #b]", "SYNTAX <&> expected \"]\", found \"&\"; write \"and\"");
    assert_contains(failure_of("find [#a || #b]"), "write \"or\"");
    assert_contains(failure_of("find [!Locked]"), "write \"not\"");
    assert_contains(failure_of("find [id() between 1 and 2]"), "x >= low and x <= high");
    assert_contains(failure_of("set #a Health.hp += 1"), "A.x = A.x + 1");
    assert_contains(failure_of("set #a Health.hp -= 1"), "A.x = A.x - 1");
    assert_contains(failure_of("set #a name = 'x'"), "rename SELECTOR to");
    assert_contains(failure_of("rename #a to My Door"), "<My Door> put a name of several words");
    assert_contains(failure_of("find #a select *"), "<*> name the columns");
    assert_contains(failure_of("find #a select distinct name()"), "group by");
    assert_contains(failure_of("find #a limit 1 order by id()"),
                    "<order> \"order\" is out of place");
    assert_contains(failure_of("count #a group by id()"), "only find has such clauses");
    assert_contains(failure_of("destroy /Level/Room2/*[1]"), "<1> a number is no condition");
    assert_contains(failure_of("destroy /Level/Room2/*[-1]"), "<-1> a number is no condition");
    assert_contains(failure_of("find #a, #b"), "<,> join selectors with union");
    assert_contains(failure_of("find #a select parent().name"), "parent()->name()");
}

static void a_refused_value_says_why(void **state) {
    (void)state;
    assert_contains(failure_of("set //Ogre Target.entity = @999"), "never existed: @999");
    assert_contains(failure_of("alter Health rename hp to max"), "two fields named max");
    assert_contains(failure_of("alter Health rename max to most; alter Health add max: i8"),
                    "max is a former name of Health.most");
    assert_contains(failure_of("set #enemy key() = 5"), "keys are unique");
    assert_contains(failure_of("set /Player Transform.position[3] = 1"),
                    "Transform.position of /Player has no part 3: its length is 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(unknown_names_offer_the_nearest),
        empty_test(malformed_text_is_shown_the_way),
        level_test(wrong_values_point_at_their_expression),
        level_test(a_place_needs_exactly_one_entity),
        level_test(operators_and_functions_name_what_they_take),
        level_test(clauses_refuse_what_cannot_be_meant),
        level_test(habits_from_other_languages_are_translated),
        level_test(a_refused_value_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
