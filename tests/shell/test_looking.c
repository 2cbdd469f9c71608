#include "tests/shell/program.h"

static void cd_moves_about(void **state) {
    (void)state;
    build_level();
    assert_string_equal(
        people("pwd; cd Level/Hall; pwd; cd ../Vault; pwd; cd -; pwd; cd ~; pwd",
               "cd @5; pwd; cd; pwd; cd /Level; cd ..; pwd"),
        "/\n/Level/Hall\n/Level/Vault\n/Level/Hall\n~/\n/Level/Vault/Chest\n/\n/\n");
    assert_string_equal(jsonl("pwd; cd /Level/Hall; create Bat; count *; pwd"),
                        "{\"id\":null,\"locator\":\"/\"}\n{\"count\":2}\n"
                        "{\"id\":2,\"locator\":\"/Level/Hall\"}\n");
    assert_contains(run(DB, "cd /Level/*").err, "/Level/Vault");
    assert_int_equal(run(DB, "cd /Nowhere").status, 1);
}

static void the_current_entity_is_followed(void **state) {
    (void)state;
    build_level();
    result done = run(DB, "cd /Level/Hall/Goblin; rename .. to \"Pit\"; pwd; destroy tree ..; pwd");
    assert_string_equal(output_of(done), "/Level/Pit/Goblin\n/Level\n");
    assert_contains(done.err, "/Level/Pit/Goblin was destroyed; moved up to /Level\n");
}

static void ls_lists_children(void **state) {
    (void)state;
    build_level();
    assert_string_equal(people("cd /Level/Vault; disable Troll; ls"),
                        "┌────┬───────┬──────────┬────────────────────────┬────────────┐\n"
                        "│ id │ name  │ children │ tags                   │ components │\n"
                        "├────┼───────┼──────────┼────────────────────────┼────────────┤\n"
                        "│ @5 │ Chest │        0 │ #loot                  │ Transform  │\n"
                        "│ @6 │ Troll │        0 │ #enemy.boss (disabled) │ Health     │\n"
                        "└────┴───────┴──────────┴────────────────────────┴────────────┘\n");
    assert_string_equal(jsonl("ls /Level/Hall"),
                        "{\"id\":3,\"locator\":\"/Level/Hall/Goblin\",\"name\":\"Goblin\","
                        "\"parent\":2,\"depth\":2,\"enabled\":true,\"children\":0,"
                        "\"tags\":[\"enemy\"],\"components\":[\"Health\"]}\n");
    assert_int_equal(count_of(jsonl("ls /Level/*"), "\n"), 3);
}

static void tree_draws_the_hierarchy(void **state) {
    (void)state;
    build_level();
    assert_string_equal(people("tree"), "/\n"
                                        "└─ Level @1\n"
                                        "   ├─ Hall @2\n"
                                        "   │  └─ Goblin @3  #enemy  Health\n"
                                        "   └─ Vault @4  Transform\n"
                                        "      ├─ Chest @5  #loot  Transform\n"
                                        "      └─ Troll @6  #enemy.boss  Health\n");
    assert_string_equal(people("tree /Level depth 1"), "/Level @1\n"
                                                       "├─ Hall @2 (1 child)\n"
                                                       "└─ Vault @4 (2 children)  Transform\n");
    assert_string_equal(people(".mode csv", "tree /Level/Hall", "tree depth 1"),
                        "id,locator,name,parent,depth,enabled,children,tags,components\n"
                        "2,/Level/Hall,Hall,1,1,true,1,[],[]\n"
                        "3,/Level/Hall/Goblin,Goblin,2,2,true,0,\"[\"\"enemy\"\"]\","
                        "\"[\"\"Health\"\"]\"\n"
                        "id,locator,name,parent,depth,enabled,children,tags,components\n"
                        "1,/Level,Level,,0,true,2,[],[]\n");
}

static void tree_spells_names_as_paths_do(void **state) {
    (void)state;
    assert_string_equal(people("create /\"a/b@c\"; create /Twin; create /Twin; create /X",
                               "rename /X to \"\"", "tree"),
                        "/\n├─ \"a/b@c\" @1\n├─ Twin@2\n├─ Twin@3\n└─ @4\n");
}

static void large_listings_are_capped_for_people_only(void **state) {
    (void)state;
    people("create ~/Unit/Part; create /Wide", "instantiate ~/Unit under /Wide times 3000");
    const char *tree = people("tree");
    assert_in_range(count_of(tree, "\n"), 100, 1001);
    size_t shown = count_of(tree, "Unit");
    char rest[64];
    snprintf(rest, sizeof rest, "└─ … %zu more\n", 3000 - shown);
    assert_contains(tree, rest);
    assert_contains(people("tree /Wide depth 1 width 2"), "(1 child)\n└─ … 2998 more\n");
    assert_contains(people("ls /Wide"), "1000 of 3000 rows");
    assert_contains(people("tree /Wide/* width 2"), "\n… 2998 more\n");
    assert_contains(people("show /Wide/*"), "… 2990 more");
    assert_int_equal(count_of(people("tree width all depth all"), "\n"), 6002);
    assert_int_equal(count_of(jsonl("tree", "ls /Wide"), "\n"), 6001 + 3000);
}

static void a_deep_tree_is_cut(void **state) {
    (void)state;
    sdb_buffer path = {0};
    sdb_buffer_append_text(&path, "create ");
    for (int i = 0; i < 150; i++) sdb_buffer_append_text(&path, "/a");
    const char *tree = people(sdb_buffer_text(&path), "tree");
    sdb_buffer_free(&path);
    assert_contains(tree, "a @32 (1 child)\n`depth N`");
    assert_contains(people("tree depth all"), "a @150\n");
}

static void show_tells_fields_groups_and_referrers(void **state) {
    (void)state;
    build_level();
    people("component Aim { at: entity, seen: entity[] }", "add //Troll Aim { at: @5 }",
           "create ~/Spy Aim { seen: [@1, @5] }", "link //Chest to //Troll", "static //Chest",
           "add //Chest Aim { at: @3 }", "link /Level/Hall to //Chest");
    assert_string_equal(people("show //Chest"), "/Level/Vault/Chest\n"
                                                "  id          @5\n"
                                                "  flags       enabled, static\n"
                                                "  tags        #loot\n"
                                                "  world       [14.0, 0.0, 6.0]\n"
                                                "  owns group  /Level/Hall\n"
                                                "  in group of /Level/Vault/Troll\n"
                                                "  referrers   /Level/Vault/Troll  by Aim.at\n"
                                                "              ~/Spy  by Aim.seen\n"
                                                "  Transform\n"
                                                "    position  [2.0, 0.0, 1.0]\n"
                                                "    scale     1.0\n"
                                                "    rotation  [0.0, 0.0, 0.0, 1.0]\n"
                                                "  Aim\n"
                                                "    at        @3  /Level/Hall/Goblin\n"
                                                "    seen      []\n");
    assert_string_equal(
        jsonl("show //Goblin"),
        "{\"id\":3,\"locator\":\"/Level/Hall/"
        "Goblin\",\"name\":\"Goblin\",\"key\":null,\"parent\":2,"
        "\"index\":0,\"enabled\":true,\"static\":false,\"shelved\":false,\"children\":0,"
        "\"tags\":[\"enemy\"],\"world\":[0.0,0.0,0.0],\"members\":[],\"owners\":[],"
        "\"referrers\":[{\"id\":5,\"component\":\"Aim\",\"field\":\"at\"}],"
        "\"components\":{\"Health\":{\"hp\":8,\"max\":100}}}\n");
    assert_contains(people("destroy //Goblin", "show //Chest"), "@3  (destroyed)\n");
    assert_contains(run(DB, "show #none").err, "error: nothing matches #none\n");
    assert_contains(people("component Say { lines: string[] }",
                           "add /Level Say { lines: ['Who goes there, friend or foe?', 'Stand and "
                           "unfold yourself.'] }",
                           "show /Level"),
                    "    lines     [\"Who goes there, friend or foe?\",\n"
                    "               \"Stand and unfold yourself.\"]\n");
}

static void schema_prints_what_defines_it_again(void **state) {
    (void)state;
    people("component `odd name` { `not`: u8[2] = [1, 2], s: string = \"a\\nb\", l: vec2[] }",
           "component Marker {}", "create /A Marker");
    const char *schema = people("schema");
    output_of(run("copy.scndb", schema, "create /A Marker"));
    assert_string_equal(output_of(run("copy.scndb", "schema")), schema);
    assert_contains(jsonl("schema `odd name`"),
                    "{\"component\":\"odd name\",\"field\":\"not\","
                    "\"type\":\"u8[2]\",\"default\":[1,2],\"entities\":0}");
    assert_string_equal(jsonl("schema Marker"), "{\"component\":\"Marker\",\"field\":null,"
                                                "\"type\":null,\"default\":null,\"entities\":1}\n");
}

static void tags_and_stats_count(void **state) {
    (void)state;
    build_level();
    assert_string_equal(jsonl("tags"), "{\"tag\":\"enemy\",\"entities\":1}\n"
                                       "{\"tag\":\"enemy.boss\",\"entities\":1}\n"
                                       "{\"tag\":\"loot\",\"entities\":1}\n");
    assert_contains(people("add /Level #\"Main Camera\"", "tags"), "│ #\"Main Camera\" │");
    assert_contains(jsonl("stats"), "\"entities\":6,\"shelved\":0,\"groups\":0,"
                                    "\"component_types\":3,\"tag_types\":4,\"revision\":2,");
}

static void commands_see_the_open_transaction(void **state) {
    (void)state;
    build_level();
    const char *seen = people("begin; create /New #fresh; tree; tags; show /New; rollback");
    assert_int_equal(count_of(seen, "#fresh"), 3);
    assert_lacks(people("tree"), "New");
}

static void what_ls_prints_can_be_pasted_back(void **state) {
    (void)state;
    people("create /union; create /tree; create /--x; create /to; create /to; create /plain");
    const char *listed = people("ls");
    const char *const names[] = {"./union", "./tree", "./--x", "./to@4", "./to@5", "plain"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char cell[32], command[32];
        snprintf(cell, sizeof cell, "│ %s ", names[i]);
        snprintf(command, sizeof command, "destroy %s", names[i]);
        assert_contains(listed, cell);
        assert_string_equal(run(DB, command).err, "1 entity destroyed\n");
    }
}

static void show_cuts_a_tile_map_for_people_only(void **state) {
    (void)state;
    enum { TILES = 50000 };
    sdb_buffer script = {0};
    sdb_buffer_append_text(&script, "component Map { tiles: i32[], notes: string[] }\n"
                                    "create /M Map { tiles: [7");
    for (int i = 1; i < TILES; i++) sdb_buffer_append_text(&script, ",7");
    sdb_buffer_append_text(&script, "], notes: [\"");
    for (int i = 0; i < TILES; i++) sdb_buffer_append_text(&script, "%");
    for (int i = 0; i < TILES; i++) sdb_buffer_append_text(&script, "\",\"$");
    sdb_buffer_append_text(&script, "\"] }");
    output_of(run_script(sdb_buffer_text(&script)));
    sdb_buffer_free(&script);

    result cut = run(DB, "show /M");
    assert_true(strlen(cut.out) < 4000);
    assert_contains(cut.out, "… 149600 more bytes");
    assert_contains(cut.out, "… 49901 more]");
    assert_contains(cut.err, "`.mode line` shows them whole");
    const char *whole[] = {jsonl("show /M"), people(".mode line", "show /M"),
                           people(".maxrows all", "show /M")};
    for (size_t i = 0; i < COUNT_OF(whole); i++) assert_true(strlen(whole[i]) > 7 * (size_t)TILES);
}

/* Few entities and many are looked up in different ways. */
static void referrers_come_by_field_and_then_in_tree_order(void **state) {
    (void)state;
    const char *referrers = "\"referrers\":[{\"id\":3,\"component\":\"R\",\"field\":\"many\"},"
                            "{\"id\":2,\"component\":\"R\",\"field\":\"many\"},"
                            "{\"id\":4,\"component\":\"R\",\"field\":\"many\"},"
                            "{\"id\":2,\"component\":\"R\",\"field\":\"one\"}]";
    people("component R { many: entity[], one: entity }", "create /T",
           "create /B R { many: [@1, null, @1], one: @1 }", "create /T/A R { many: [@1] }",
           "create ~/S R { many: [@1] }", "create ~/Unit", "instantiate ~/Unit under / times 20");
    assert_contains(jsonl("show /T"), referrers);
    const char *all = jsonl("show //*");
    assert_contains(all, referrers);
    assert_int_equal(count_of(all, "\"referrers\":[]"), 22);
}

static void a_deep_tree_has_rows_without_paths(void **state) {
    (void)state;
    enum { DEPTH = 300 };
    sdb_buffer create = {0};
    sdb_buffer_append_text(&create, "create ");
    for (int i = 0; i < DEPTH; i++) sdb_buffer_append_text(&create, "/OneLinkOfTheChain");
    people(sdb_buffer_text(&create));
    sdb_buffer_free(&create);

    result paths = run("--mode", "jsonl", DB, "tree");
    result short_rows = run("--mode", "jsonl", DB, "tree locators id");
    assert_int_equal(count_of(paths.err, "add `locators id`"), 1);
    assert_string_equal(short_rows.err, "");
    assert_contains(short_rows.out,
                    "{\"id\":300,\"locator\":\"@300\",\"name\":\"OneLinkOfTheChain\","
                    "\"parent\":299,\"depth\":299,");
    assert_true(strlen(short_rows.out) < 150 * (size_t)DEPTH);
}

static void the_shell_escapes_what_the_library_does(void **state) {
    (void)state;
    people("create /\"a\\ufeff\\ufffe\\uffff\\u202e\\u001b\"");
    assert_string_equal(jsonl("find /* select name() as n, locator() as l"),
                        "{\"n\":\"a\\ufeff\\ufffe\\uffff\\u202e\\u001b\","
                        "\"l\":\"/\\\"a\\\\ufeff\\\\ufffe\\\\uffff\\\\u202e\\\\u001b\\\"\"}\n");
    assert_contains(people("find /* select name()"), " a\\ufeff\\ufffe\\uffff\\u202e\\u001b ");

    char out[8];
    assert_int_equal(scn_text_escape("\"\xff\n", 3, false, out, sizeof out), 6);
    assert_string_equal(out, "\"\ufffd\\n");
    assert_int_equal(scn_text_escape("\"\xff\n", 3, true, out, sizeof out), 10);
    assert_string_equal(out, "\\\"\\ufff");
    assert_int_equal(scn_text_escape("\t", 1, true, NULL, 0), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(cd_moves_about),
        shell_test(the_current_entity_is_followed),
        shell_test(ls_lists_children),
        shell_test(tree_draws_the_hierarchy),
        shell_test(tree_spells_names_as_paths_do),
        shell_test(large_listings_are_capped_for_people_only),
        shell_test(a_deep_tree_is_cut),
        shell_test(show_tells_fields_groups_and_referrers),
        shell_test(schema_prints_what_defines_it_again),
        shell_test(tags_and_stats_count),
        shell_test(commands_see_the_open_transaction),
        shell_test(what_ls_prints_can_be_pasted_back),
        shell_test(show_cuts_a_tile_map_for_people_only),
        shell_test(referrers_come_by_field_and_then_in_tree_order),
        shell_test(a_deep_tree_has_rows_without_paths),
        shell_test(the_shell_escapes_what_the_library_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
