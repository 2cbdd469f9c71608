/* undo, redo, history, revert and merge, also under real git. */
#include "tests/shell/program.h"

#define HP "find #enemy select Health.hp as hp"

static void undo_needs_no_setting_up(void **state) {
    (void)state;
    build_level();
    result done = run("--mode", "csv", DB, "set #enemy Health.hp = 1",
                      "begin; destroy tree /Level/Vault; commit", "undo 2", HP, "redo", HP);
    assert_string_equal(done.out, "hp\n8\n100\nhp\n1\n1\n");
    assert_contains(
        done.err,
        "undid revision 3: 3 destroyed, 1 #loot, 1 #enemy.boss, 2 Transform, 1 Health\nundid "
        "revision 2: set #enemy Health.hp = 1\nredid revision 2: set #enemy");
    assert_contains(run_script("disable #enemy\ncreate /A\nundo all\n").err,
                    "undid revision 7: create /A\nundid revision 6: disable");

    done = run(DB, "undo");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "nothing to undo in this run; with `history on`");
    assert_contains(run(DB, "create /A", "undo 2").err, "not 2 steps to undo, only 1");
    assert_contains(run(DB, "create /B", "begin", "undo").err, "commit or rollback first");
    assert_contains(run("--memory", "create /A", "undo", "redo", "count /A").out, "1");
}

static void undo_leaves_another_writers_change_alone(void **state) {
    (void)state;
    build_level();
    process editor = start_on_terminal(200, WORDS(DB));
    type(&editor, "set #enemy Health.hp = 1\n");
    await(&editor, "2 entities changed");
    people("set //Troll Health.hp = 2");
    type(&editor, "undo\n");
    assert_contains(await(&editor, "overrides it"),
                    "Health.hp of /Level/Vault/Troll is 2, no longer 1, and would become 100; "
                    "changed by \"shell\" in revision 3");
    type(&editor, "undo conflicts keep\n");
    await(&editor, "undid revision 2");
    type(&editor, ".quit\n");
    finish(&editor);
    assert_string_equal(jsonl(HP), "{\"hp\":8}\n{\"hp\":2}\n");
}

static void the_history_outlasts_a_run(void **state) {
    (void)state;
    build_level();
    assert_contains(run(DB, "history").err, "`history on` starts one");
    assert_int_equal(run(DB, "history on commits 0").status, 1);
    assert_contains(run(DB, "history on commits 50 megabytes 2").err,
                    "back to revision 1, and keeps 50 commits within 2 MiB");
    people("set #enemy Health.hp = 1");
    people("destroy //Troll");
    const char *rows = jsonl("history //Goblin");
    assert_int_equal(count_of(rows, "\n"), 1);
    assert_contains(rows, "{\"revision\":3,\"time\":\"20");
    assert_contains(rows, "\"origin\":\"shell\",\"label\":\"set #enemy Health.hp = "
                          "1\",\"id\":3,\"change\":\"field\",\"subject\":\"Health\",\"field\":"
                          "\"hp\",\"old\":8,\"new\":1}");
    assert_contains(jsonl("history @6 since 3"), "\"id\":6,\"change\":\"destroyed\"");
    assert_lacks(jsonl("history since 3"), "\"revision\":3");
    assert_string_equal(jsonl("history #none"), "");

    people("undo");
    people("undo");
    assert_string_equal(jsonl(HP), "{\"hp\":8}\n{\"hp\":100}\n");
    people("redo 2");
    assert_string_equal(jsonl("revert to 3", HP), "{\"hp\":1}\n{\"hp\":1}\n");
    assert_contains(run(DB, "revert to 0").err, "only what came after revision 1");
    people("save plain.scndb", "save full.scndb with history", "history off");
    assert_int_equal(run("plain.scndb", "history").status, 1);
    assert_contains(output_of(run("full.scndb", "history")), "revert to 3");
    assert_int_equal(run(DB, "undo").status, 1);
}

static void a_revision_compares_as_its_save_would(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    build_level();
    people("history on", "save revision",
           "set //Goblin Health.hp = 3; destroy //Chest; create /New; move //Troll to /Level");
    assert_contains(people("diff revision 2"), "destroyed /Level/Vault/Chest");
    assert_string_equal(jsonl("diff revision 2"), jsonl("diff revision"));
    assert_string_equal(jsonl("begin", "disable /New", "diff revision 2 locators id"),
                        jsonl("begin", "disable /New", "diff revision locators id"));
}

static void a_conflict_is_listed_and_changes_nothing(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    build_level();
    people("export base.jsonl", "set #enemy Health.hp = 1", "save theirs.scndb", "undo",
           "set //Goblin Health.hp = 2");
    result done = run("--mode", "jsonl", DB, "merge theirs.scndb base base.jsonl");
    assert_int_equal(done.status, 1);
    assert_contains(done.out, "{\"conflict\":\"value\",\"id\":3,");
    assert_contains(done.out, "\"locator\":\"/Level/Hall/"
                              "Goblin\",\"change\":\"field\",\"subject\":\"Health\",\"field\":"
                              "\"hp\",\"base\":8,\"ours\":2,\"theirs\":1}\n");
    assert_contains(done.err, "nothing was merged, because of 1 conflict");
    assert_string_equal(jsonl(HP), "{\"hp\":2}\n{\"hp\":100}\n");
    assert_contains(jsonl("merge theirs.scndb base base.jsonl prefer ours", HP),
                    "{\"hp\":2}\n{\"hp\":1}\n");
    assert_contains(jsonl("merge theirs.scndb base base.jsonl prefer theirs", HP),
                    "{\"hp\":1}\n{\"hp\":1}\n");
    assert_int_equal(run(DB, "merge theirs.scndb base nowhere.jsonl").status, 1);
    assert_int_equal(run("--merge", "base.jsonl", "theirs.scndb").status, 2);
    assert_contains(run("--merge", "base.jsonl", "theirs.scndb", "base.jsonl").err,
                    "--merge rewrites a dump");
}

static void start_repository(void) {
    output_of(run_line("git init -q -b main && git config user.name Test && git config user.email "
                       "test@example.org &&"
                       "git config merge.scenedb.driver '" PROGRAM
                       " --merge %O %A %B' && echo '*.jsonl merge=scenedb' >.gitattributes &&"
                       "git add . && git commit -qm start"));
}

static void commit_to(const char *branch, const char *file, const char *statements) {
    char line[600];
    snprintf(line, sizeof line,
             "git checkout -q %s && scenedb --memory \"$(test ! -f %s || echo import %s)\" '%s' "
             "'export %s' && git add . && git commit -qm edit",
             branch, file, file, statements, file);
    output_of(run_line(line));
}

static void git_merges_dumps(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    start_repository();
    commit_to("main", "level.jsonl",
              "component Health { hp: i32, max: i32 }; create /Level/Goblin Health");
    commit_to("-b side", "level.jsonl", "set //Goblin Health.max = 9; create /Level/Bat Health");
    commit_to("side", "new.jsonl", "create /Theirs");
    commit_to("main", "level.jsonl", "set //Goblin Health.hp = 5; create /Level/Ant");
    commit_to("main", "new.jsonl", "create /Ours");
    output_of(run_line("git merge -q --no-edit side"));
    assert_string_equal(
        output_of(run("--mode", "csv", "--memory", "import level.jsonl", "import new.jsonl",
                      "find //* select name() as n, Health.hp as h, Health.max as m")),
        "n,h,m\nLevel,,\nGoblin,5,9\nAnt,,\nBat,0,0\nOurs,,\nTheirs,,\n");

    commit_to("side", "level.jsonl", "set //Goblin Health.hp = 7");
    output_of(run_line("git checkout -q main && cp level.jsonl .git/before"));
    result done = run_line("git merge side 2>&1");
    assert_int_equal(done.status, 1);
    assert_contains(done.out, "Health.hp of /Level/Goblin is 5, no longer 0, and would become 7");
    assert_contains(done.out, "CONFLICT");
    assert_string_equal(contents_of("level.jsonl"), contents_of(".git/before"));
}

static void git_does_not_rebase_a_change_onto_another_entity(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    start_repository();
    commit_to("main", "level.jsonl", "component Health { hp: i32 }; create /Level");
    commit_to("-b side", "level.jsonl", "create /Level/Bat Health");
    commit_to("side", "level.jsonl", "set //Bat Health.hp = 7");
    commit_to("main", "level.jsonl", "create /Level/Ant Health");
    result done = run_line("git rebase main side 2>&1");
    assert_int_equal(done.status, 1);
    assert_contains(done.out, "one side uses /Level/Bat as @2");
    output_of(run_line("git rebase --abort && git reset -q --soft HEAD~2 && git commit -qm both && "
                       "git rebase -q main"));
    assert_string_equal(output_of(run("--mode", "csv", "--memory", "import level.jsonl",
                                      "find [Health] select name() as n, Health.hp as h")),
                        "n,h\nAnt,0\nBat,7\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(undo_needs_no_setting_up),
        shell_test(undo_leaves_another_writers_change_alone),
        shell_test(the_history_outlasts_a_run),
        shell_test(a_revision_compares_as_its_save_would),
        shell_test(a_conflict_is_listed_and_changes_nothing),
        shell_test(git_merges_dumps),
        shell_test(git_does_not_rebase_a_change_onto_another_entity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
