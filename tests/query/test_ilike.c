/* `ilike`, which ignores letter case and Unicode normal form. */
#include "tests/query/statements.h"

static void case_and_normal_form_are_ignored(void **state) {
    (void)state;
    static const struct {
        const char *expression, *expected;
    } cases[] = {
        {"'Goblin' ilike 'gOB*'", "true"},
        {"'Goblin' not ilike 'gOB*'", "false"},
        {"'Goblin' ilike 'gob'", "false"},
        {"'' ilike ''", "true"},
        {"'\\u0413\\u041e\\u0411' ilike '\\u0433\\u043e?'", "true"},
        {"'Caf\\u00e9' ilike 'CAFE\\u0301'", "true"},
        {"'CAFE\\u0301' ilike 'caf?'", "true"},
        {"'CAFE\\u0301' ilike 'cafe*'", "false"},
        {"'Caf\\u00e9' ilike 'cafe'", "false"},
        {"'Stra\\u00dfe' ilike 'STRASSE'", "true"},
        {"'\\u039f\\u03a3' ilike '\\u03bf\\u03c2'", "true"},
        {"'\\u1112\\u1161\\u11ab' ilike '\\ud55c'", "true"},
        {"'q\\u0307\\u0323' ilike 'Q\\u0323\\u0307'", "true"},
        {"'\\u1fb3\\u0301' ilike '\\u1fb4'", "true"},
        {"'\\u0390\\u0390' ilike '\\u1fd3\\u0399\\u0308\\u0301'", "true"},
        {"'A\\u0000B' ilike 'a\\u0000b'", "true"},
        {"'A\\u0000B' ilike 'a\\u0000c'", "false"},
        {"'a' ilike '\\uff0a'", "false"},
        {"null ilike '*'", "null"},
        {"'a' not ilike null", "null"},
        {"5 ilike '*'", "false"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        const char *value = value_of(cases[at].expression);
        if (strcmp(value, cases[at].expected) != 0)
            fail_msg("%s gives %s", cases[at].expression, value);
    }
}

static void it_is_a_condition_like_any_other(void **state) {
    (void)state;
    run("component Label { text: string }; add //Ogre Label { text: 'o*' }; "
        "add //Key Label { text: 'k?y' }; add //Bones Label { text: 'x' }");
    assert_names("[name() ilike 'CH*']", "Chest Chest");
    assert_names("[name() ilike Label.text]", "Key Ogre");
    assert_rows(
        "explain count [Label.text not ilike 'X']",
        "from component Label keep not shelved keep test not Label.text not ilike 'X' count");
    assert_contains(failure_of("find [Health.hp ilike 'a']"),
                    "ilike takes two strings, not an integer and a string");
}

static void a_build_without_it_says_so(void **state) {
    (void)state;
    assert_contains(failure_of("find [name() ilike 'a']"),
                    "UNSUPPORTED <ilike> this build of scenedb leaves ilike out");
}

static void the_word_is_still_a_name(void **state) {
    (void)state;
    run("component ilike { a: i32 = 1\n ilike: string = 'x' }; "
        "create ilike #ilike ilike { a: 2\n ilike : 'y' }; rename ilike to ilike");
    assert_rows("find ilike[ilike and not not ilike] select ilike.ilike as ilike order by ilike",
                "y");
    if (WITH_UNICODE) assert_rows("count [ilike.ilike ilike ilike.ilike]", "1");
}

int main(void) {
    const struct CMUnitTest with[] = {empty_test(case_and_normal_form_are_ignored),
                                      level_test(it_is_a_condition_like_any_other),
                                      empty_test(the_word_is_still_a_name)};
    const struct CMUnitTest without[] = {empty_test(a_build_without_it_says_so),
                                         empty_test(the_word_is_still_a_name)};
    if (WITH_UNICODE) return cmocka_run_group_tests(with, NULL, NULL);
    return cmocka_run_group_tests(without, NULL, NULL);
}
