/* Structs, enums and maps in show, schema, diff and the output modes. */
#include "tests/shell/program.h"

static void build_bag(void) {
    people("enum Stage { idle, active, done }",
           "struct Item { id: string, count: i32 = 1, maker: entity }",
           "struct Quest { stage: Stage, targets: vec3[] }",
           "component Bag { items: Item[], quests: map<string, Quest>, held: Item?, extra: any }",
           "create /Smith",
           "create /Player Bag { items: [{ id: 'sword' }, { id: 'arrow', count: 20, maker: @1 },"
           "  { id: 'gem', maker: @1 }], quests: { 'wolves': { stage: 'active' } } }");
}

static void show_unfolds_what_does_not_fit(void **state) {
    (void)state;
    build_bag();
    people(
        "set /Player Bag.held = { id: 'a very long name for a thing that is held in one hand only',"
        "  maker: @1 }");
    assert_contains(people("show /Player"),
                    "  Bag\n"
                    "    items\n"
                    "      [0]  { id: \"sword\", count: 1, maker: null }\n"
                    "      [1]  { id: \"arrow\", count: 20, maker: @1 }\n"
                    "      [2]  { id: \"gem\", count: 1, maker: @1 }\n"
                    "    quests    { \"wolves\": { stage: \"active\", targets: [] } }\n"
                    "    held\n"
                    "      id     \"a very long name for a thing that is held in one hand only\"\n"
                    "      count  1\n"
                    "      maker  @1  /Smith\n"
                    "    extra     null\n");
}

static void show_cuts_a_long_field_and_counts_the_rest(void **state) {
    (void)state;
    build_bag();
    result done = run(DB, ".maxrows 2", "show /Player");
    assert_contains(output_of(done), "maker: @1 }\n      … 1 more\n    quests ");
    assert_contains(done.err, "`.mode line` shows them whole");
    assert_contains(people(".maxrows 2", ".mode line", "show /Player"), "\"gem\"");
}

static void referrers_are_found_at_any_depth(void **state) {
    (void)state;
    build_bag();
    people("component Feel { towards: map<entity, i32>, none: Quest }",
           "create ~/Ghost Feel { towards: { @1: 5 } } Bag { extra: { 'a': [1, @1] } }");
    assert_contains(people("show /Smith"), "  referrers   /Player  by Bag.items[1].maker\n"
                                           "              ~/Ghost  by Bag.extra[\"a\"][1]\n"
                                           "              ~/Ghost  by Feel.towards[@1]\n");
    assert_contains(jsonl("show /Smith"),
                    "\"referrers\":[{\"id\":2,\"component\":\"Bag\",\"field\":\"items\"},"
                    "{\"id\":3,\"component\":\"Bag\",\"field\":\"extra\"},");
}

static void each_mode_spells_nested_values(void **state) {
    (void)state;
    build_bag();
    const char *find = "find /Player select Bag.quests as q";
    const char *object = "{\"wolves\":{\"stage\":\"active\",\"targets\":[]}}";
    assert_contains(jsonl(find), object);
    assert_contains(jsonl("show /Player"), object);
    assert_contains(people(".mode json", find), object);
    assert_string_equal(
        people(".mode csv", find),
        "q\n\"{\"\"wolves\"\":{\"\"stage\"\":\"\"active\"\",\"\"targets\"\":[]}}\"\n");
    assert_string_equal(people(".mode line", find),
                        "q = { \"wolves\": { stage: \"active\", targets: [] } }\n");
    assert_contains(people(find), "│ { \"wolves\": { stage: \"active\", targets: [] } } │");
    assert_string_equal(jsonl("component M { m: map<i32, bytes> }",
                              "create /M M { m: { 7: x\"ff\" } }", "find /M select M.m as m"),
                        "{\"m\":[[7,\"ff\"]]}\n");
}

static void expect_schema_to_read_back(const char *command, const char *copy) {
    const char *schema = people(command);
    output_of(run(copy, schema));
    assert_string_equal(output_of(run(copy, command)), schema);
}

static void the_schema_has_the_indexes(void **state) {
    (void)state;
    build_bag();
    people("index name()", "index Bag.quests['wolves'].stage", "index Bag.items[*].id");
    assert_contains(people("schema"), "index name()\nindex Bag.quests[\"wolves\"].stage\n");
    assert_contains(people("schema Bag"), "index Bag.items[*].id\n");
    assert_null(strstr(people("schema Bag"), "name()"));
    const char *copy = "indexed.scndb";
    output_of(run(copy, people("schema")));
    assert_contains(output_of(run(copy, "index")), "Bag.items[*].id");
}

static void schema_reads_back_whatever_the_order_of_definition(void **state) {
    (void)state;
    people("struct Line { text: string = 'hi', next: Line[] }",
           "enum `odd one` { a = 3, b, `c d` = -1 }",
           "struct Choice { line: Line = { text: 'bye' }, by: map<`odd one`, char[8]> }",
           "struct Line { choices: Choice[] }", "struct Unused { grid: u16[][] }",
           "component Talk { first: Choice?, all: Line[2] }");
    expect_schema_to_read_back("schema", "all.scndb");
    expect_schema_to_read_back("schema Talk", "talk.scndb");
    expect_schema_to_read_back("types Line", "line.scndb");
    assert_contains(people("schema"), "enum `odd one` { a = 3, b, `c d` = -1 }\n");
    assert_contains(people("schema Talk"), "text: \"bye\"");
    assert_lacks(people("schema Talk"), "Unused");
    assert_string_equal(people("schema Unused"), "struct Unused {\n  grid: u16[][] = []\n}\n");
    assert_contains(run(DB, "types Lime").err, "did you mean \"Line\"?");
    assert_contains(run(DB, "schema Talc").err, "did you mean \"Talk\"?");
}

static void schema_shows_former_names(void **state) {
    (void)state;
    people("enum Stage { idle, active }", "component Hp { hp: i32, stage: Stage }",
           "alter Stage rename idle to waiting", "alter Hp rename hp to points",
           "alter Hp rename to Health");
    const char *schema = people("schema Health");
    assert_string_equal(schema, "enum Stage {\n  waiting,  -- formerly idle\n  active\n}\n"
                                "component Health {  -- 0 entities; formerly Hp\n"
                                "  points: i32 = 0,  -- formerly hp\n"
                                "  stage: Stage = \"waiting\"\n}\n");
    output_of(run("--memory", schema));
    assert_contains(jsonl("types"),
                    "{\"kind\":\"enum\",\"name\":\"Stage\",\"member\":\"waiting\","
                    "\"type\":null,\"default\":null,\"former_names\":[\"idle\"]}\n");
}

static void programs_get_components_and_types_apart(void **state) {
    (void)state;
    build_bag();
    assert_int_equal(count_of(jsonl("schema"), "\n"), count_of(jsonl("schema"), "{\"component\":"));
    assert_contains(jsonl("schema"), "{\"component\":\"Bag\",\"field\":\"quests\",\"type\":"
                                     "\"map<string, Quest>\",\"default\":{},\"entities\":1}\n");
    assert_contains(jsonl("types Item"),
                    "{\"kind\":\"struct\",\"name\":\"Item\",\"member\":\"count\","
                    "\"type\":\"i32\",\"default\":1,\"former_names\":[]}\n");
}

static void diff_names_the_leaf(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    build_bag();
    people("save old.scndb", "set /Player Bag.items[1].count = 19",
           "set /Player Bag.quests['wolves'].stage = 'done'");
    assert_string_equal(people("diff old.scndb"),
                        "changed   /Player\n"
                        "            Bag.items[1].count: 20 → 19\n"
                        "            Bag.quests[\"wolves\"].stage: \"active\" → \"done\"\n");
    assert_contains(jsonl("diff old.scndb"), "\"field\":\"items[1].count\",\"old\":20,\"new\":19}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(show_unfolds_what_does_not_fit),
        shell_test(the_schema_has_the_indexes),
        shell_test(show_cuts_a_long_field_and_counts_the_rest),
        shell_test(referrers_are_found_at_any_depth),
        shell_test(diff_names_the_leaf),
        shell_test(each_mode_spells_nested_values),
        shell_test(schema_reads_back_whatever_the_order_of_definition),
        shell_test(schema_shows_former_names),
        shell_test(programs_get_components_and_types_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
