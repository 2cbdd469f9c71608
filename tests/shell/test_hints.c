/* What people type in place of what they mean. */
#include "tests/shell/program.h"

#define ENEMY_HINT                                                                                 \
    "hint: letter case and the form of accents count in a tag; `#enemy` finds /Level/"

static void build_odd_names(void) {
    build_level();
    people("create /Caf\u00e9 #f\u00eate", "create /Дверь", "create /Door-1", "create /\"Bob's\"",
           "component Lamp { lit: bool, label: string }", "add /Door-1 Lamp { label: \"Exit\" }");
}

static void expect_hint(const char *statement, const char *hint) {
    result done = run("--mode", "jsonl", DB, statement);
    assert_contains(done.err, hint);
    assert_int_equal(count_of(done.err, "hint: "), 1);
    assert_lacks(done.out, "hint");
}

static void a_near_miss_of_a_tag_a_quote_or_a_wildcard_gets_a_hint(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"find #Enemy", ENEMY_HINT},
        {"#Enemy", ENEMY_HINT},
        {"count #ENEMY", ENEMY_HINT},
        {"find #Enemy select count()", ENEMY_HINT},
        {"set #Enemy Health.hp = 1", ENEMY_HINT},
        {"destroy tree #Enemy", ENEMY_HINT},
        {"show #Enemy", ENEMY_HINT},
        {"begin; find #Enemy; commit", ENEMY_HINT},
        {"move /Door-1 to #Loot", "`#loot` finds /Level/Vault/Chest"},
        {"find //*[Health and #=Enemy.Boss]", "`//*[Health and #=enemy.boss]` finds"},
        {"find #fe\u0302te", "`#f\u00eate` finds /Caf\u00e9"},
        {"find [name() like \"Gob%\"]", "takes * and ?, not % and _; `[name() like \"Gob*\"]`"},
        {"find [name() like 'G_blin']", "G?blin\"]` finds /Level/Hall/Goblin"},
        {"find //“Goblin”", "`//\"Goblin\"` finds /Level/Hall/Goblin"},
        {"find /\"Bob’s\"", "`/\"Bob's\"` finds"},
        {"find /Door-1\u00a0", "`/Door-1` finds /Door-1"},
        {"cd /Door–1", "`/Door-1` finds /Door-1"}};
    build_odd_names();
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_hint(cases[i][0], cases[i][1]);
    assert_string_equal(jsonl("count #Enemy", "count #enemy"), "{\"count\":0}\n{\"count\":2}\n");
}

static void a_near_miss_of_a_name_gets_a_hint(void **state) {
    (void)state;
    if (!WITH_UNICODE) skip();
    static const char *const cases[][2] = {
        {"find //goblin", "`//*[name() ilike \"goblin\"]` finds /Level/Hall/Goblin"},
        {"ls /level/hall", "finds /Level/Hall\n"},
        {"cd /Level; find hall/gob*", "finds /Level/Hall/Goblin"},
        {"find /Cafe\u0301", "finds /Caf\u00e9"},
        {"find [name() = \"Cafe\u0301\"]", "finds /Caf\u00e9"},
        {"find /дверь", "finds /Дверь"},
        {"find [Lamp.label == 'exit']", "`[Lamp.label ilike \"exit\"]` finds /Door-1"},
        {"find [name() like \"gob%\"]", "`[name() ilike \"gob*\"]` finds"}};
    build_odd_names();
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_hint(cases[i][0], cases[i][1]);
}

static void without_a_near_miss_there_is_no_hint(void **state) {
    (void)state;
    static const char *const statements[] = {"find #Friend",
                                             "find //dragon",
                                             "find //“Dragon”",
                                             "find [name() like \"Dra%\"]",
                                             "find #enemy limit 0",
                                             "find #enemy union #Loot limit 0",
                                             "enable #enemy",
                                             "find #Enemy[Health.hp > 1000]",
                                             "find /Level/goblin",
                                             "find [name() = \"gob*\"]",
                                             "find [name() != \"\"]",
                                             "find [Nothing]",
                                             "meta",
                                             "import maps\\absent.glb",
                                             "save Bob’s.scndb",
                                             "find #loot select 0"};
    build_odd_names();
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_lacks(run(DB, statements[i]).err, "hint");
}

static void look_alikes_of_literals_and_choices_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"find [Lamp.lit = True]", "hint: for the value, type true"},
        {"create /A Lamp { lit: FALSE }", "hint: for the value, type false"},
        {"find [key() = None]", "hint: for the value, type null"},
        {"set #enemy Health.hp = –5", "hint: this is a dash; a minus is typed -"},
        {"find [Health.hp − 5 > 1]", "hint: this is a dash"},
        {"\033[32mcount //*\033[0m", "hint: this is a terminal's colour code"},
        {".mode CSV", "did you mean \"csv\"?"},
        {".timer ON", "did you mean \"on\"?"}};
    build_odd_names();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        result done = run(DB, cases[i][0]);
        assert_int_equal(done.status, 1);
        assert_contains(done.err, cases[i][1]);
    }
    assert_lacks(run(DB, ".mode xml").err, "did you mean");
    assert_contains(run("--mode", "CSV", DB).err, "did you mean \"csv\"?");
    assert_contains(run("–mode", "csv", DB, "ls").err, "type --mode");
    assert_contains(run(DB, "—readonly").err, "type --readonly");
}

static void a_near_miss_of_a_file_name_gets_a_hint(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"restore saves\\new-1.scndb", "not by a backslash; did you mean \"saves/new-1.scndb\"?"},
        {"restore \"saves\\new-1.scndb\"", "did you mean \"saves/new-1.scndb\"?"},
        {"restore saves/new–1.scndb", "a dash is not a hyphen"},
        {".read “my script”",
         "curly quotes are part of a file's name; did you mean \"my script\"?"},
        {"save saves\\other.scndb", "did you mean \"saves/other.scndb\"?"},
        {"save ‘slot.scndb’", "did you mean \"slot.scndb\"?"},
        {"map /Level to saves\\a.svg", "did you mean \"saves/a.svg\"?"}};
    build_level();
    output_of(run_line("mkdir saves && touch 'my script'"));
    people("save saves/new-1.scndb");
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_hint(cases[i][0], cases[i][1]);
    assert_contains(run("saves\\new-1.scndb", "ls").err, "did you mean \"saves/new-1.scndb\"?");
}

static void a_conflict_marker_is_named_with_its_line(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "pwd\n<<<<<<< HEAD\ncreate /Ours\n=======\ncreate /Theirs\n>>>>>>> other\n",
        "pwd\r\n=======\r\ncreate /Theirs\r\n",
        "pwd\n>>>>>>> other\n",
        "pwd\n||||||| base\n",
        "create /Ours Health {\n<<<<<<< HEAD\nhp: 1\n=======\nhp: 2\n>>>>>>> other\n}\n",
        "find [Health.hp\n<<<<<<< HEAD\n< 1\n=======\n< 2\n>>>>>>> other\n]\n"};
    build_level();
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        result done = run_script(scripts[i]);
        assert_int_equal(done.status, 1);
        assert_contains(done.err, "error: line 2: this is a merge conflict marker");
        assert_contains(done.err, "\n  ^^^^^^^\n");
    }
    assert_string_equal(jsonl("count /*"), "{\"count\":1}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(a_near_miss_of_a_tag_a_quote_or_a_wildcard_gets_a_hint),
        shell_test(a_near_miss_of_a_name_gets_a_hint),
        shell_test(without_a_near_miss_there_is_no_hint),
        shell_test(look_alikes_of_literals_and_choices_are_named),
        shell_test(a_near_miss_of_a_file_name_gets_a_hint),
        shell_test(a_conflict_marker_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
