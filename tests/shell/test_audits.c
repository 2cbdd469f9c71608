#include "tests/shell/program.h"

static void a_failed_assertion_lets_the_script_go_on(void **state) {
    (void)state;
    people("component Source { file: string, line: i32 }; component Asset { path: string }",
           "create /Lamp #bright Source { file: \"cave.tscn\", line: 12 }",
           "create /Red.png #bright Asset { path: \"art/Red.png\" }; create /Plain #bright");
    result done = run_script("assert none #bright \"too bright\"\nassert none #dark\ncount /*\n");
    assert_int_equal(done.status, 1);
    assert_contains(done.out, "cave.tscn:12: too bright: /Lamp\n"
                              "art/Red.png: too bright: /Red.png\n"
                              "too bright: /Plain\n");
    assert_contains(done.out, "3");
    assert_contains(done.err, "failed: too bright (3 entities)\npassed: #dark\n");
    assert_int_equal(run(DB, "assert none #dark \"none\"").status, 0);
    assert_contains(run(DB, ".maxrows 1", "assert none #bright").out, "/Lamp\n… 2 more");
    assert_string_equal(
        run("--mode", "csv", DB, "assert none /* except /Red.png =bad").out,
        "assertion,id,locator,file,line\n'=bad,1,/Lamp,cave.tscn,12\n'=bad,3,/Plain,,\n");
}

static void a_mistake_in_an_assertion_is_no_pass(void **state) {
    (void)state;
    people("component Light { range: f32 }");
    result done = run(DB, "assert none [Light.rnage > 1] \"far\"");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "did you mean");
    assert_lacks(done.err, "passed");
    assert_contains(run(DB, "assert all #a").err, "expected none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(a_failed_assertion_lets_the_script_go_on),
        shell_test(a_mistake_in_an_assertion_is_no_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
