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

static void a_project_opens_in_place_of_a_database(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    static const char cave[] = SOURCE_DIR "/examples/cave";
    assert_string_equal(run(cave, "ls").err, "");
    result done = run(cave, "add //Flame #hot", "add //Flame #lit");
    assert_int_equal(done.status, 0);
    assert_int_equal(count_of(done.err, "not saved"), 1);
    assert_int_equal(run("--readonly", cave, "add //Flame #hot").status, 1);
    assert_contains(run("--memory", "import " SOURCE_DIR "/examples/harbor/Assets/Pier.unity").err,
                    "`import FILE full`");
    done = run("--memory", "import " SOURCE_DIR "/examples/cave/props/torch.tscn", "ls");
    assert_contains(done.out, " Node3D ");
    assert_lacks(done.out, "GodotNode");
    done = run(SOURCE_DIR "/examples/harbor/Assets/Pier.unity", "tree");
    assert_contains(done.out, "#unity.component  BoxCollider\n");
}

#define TWO_NODES(between)                                                                         \
    "{\"asset\":{},\"scenes\":[{\"nodes\":[0,1" between "{\"name\":\"A\"},{\"name\":\"B\"}]}"

static void diff_compares_any_two_files(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    write_text("a.gltf", TWO_NODES("]}],\"nodes\":["));
    write_text("b.gltf", TWO_NODES(",2]}],\"nodes\":[{\"name\":\"New\"},"));
    assert_string_equal(output_of(run("--diff", "a.gltf", "b.gltf")), "created   /New\n");
    assert_int_equal(run("--diff", "--exit-code", "a.gltf", "b.gltf").status, 1);
    assert_int_equal(run("--diff", "--exit-code", "a.gltf", "a.gltf").status, 0);
    assert_int_equal(run("--diff", "--exit-code", "gone.gltf", "a.gltf").status, 3);
    assert_int_equal(run("--diff", "a.gltf").status, 2);
    write_text("bad.gltf", "{");
    assert_contains(run("--diff", "a.gltf", "bad.gltf", ".", ".", "a.gltf", ".", ".").err,
                    "warning: bad.gltf");
    assert_int_equal(run("--diff", "a.gltf", "a.gltf", ".", ".", "bad.gltf", ".", ".").status, 0);
    output_of(run("kept.scndb", "create /Gone; destroy /Gone", "import a.gltf full"));
    assert_lacks(output_of(run("--diff", "kept.scndb", "a.gltf")), "/");
    people("create /A", "export a.jsonl", "create /B", "export b.jsonl");
    assert_string_equal(output_of(run("--diff", "a.jsonl", DB)), "created   /B\n");
    assert_string_equal(output_of(run("--diff", DB, "a.jsonl")), "destroyed /B\n");
}

/* The project is not at the top of the repository, and neither revision is in the work tree. */
static void git_can_use_it_as_a_diff_driver(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    result done = run_line(
        "set -e; cp -R " SOURCE_DIR
        "/examples/cave game; git init -q .; echo '*.tscn diff=scene' >.gitattributes\n"
        "git config diff.scene.command \"$0 --diff\"\n"
        "save() { git add game; git -c user.name=a -c user.email=a@a commit -qm a; }; save\n"
        "cd game/levels; { cat cave.tscn; echo '[node name=\"Two\" parent=\".\" "
        "instance=ExtResource(\"1\")]'; } >next\n"
        "mv next cave.tscn; cp ../props/torch.tscn new.tscn; cd ../..; save\n"
        "git mv game/levels/cave.tscn game/levels/hall.tscn; save; rm -r game/levels\n"
        "git diff HEAD~2 HEAD~1; git diff -M HEAD~1 HEAD");
    assert_string_equal(output_of(done),
                        "diff game/levels/cave.tscn\ncreated   /Cave/Two\n"
                        "diff game/levels/new.tscn\ncreated   game/levels/new.tscn\n"
                        "diff game/levels/hall.tscn\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(a_failed_assertion_lets_the_script_go_on),
        shell_test(a_project_opens_in_place_of_a_database),
        shell_test(diff_compares_any_two_files),
        shell_test(git_can_use_it_as_a_diff_driver),
        shell_test(a_mistake_in_an_assertion_is_no_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
