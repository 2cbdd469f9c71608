/* Nested types in diffs, exports and imports. */
#include "fixture.h"

#include "scenedb/query.h"
#include "scenedb/types.h"

static void run(fixture *fx, const char *statements) {
    char *text = strdup(statements);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    OK(scn_txn_execute(fx->txn, text, NULL));
    free(text);
}

static const char *make_player(fixture *fx) {
    run(fx, "enum Stage { idle, active, done }\n"
            "struct Item { id: string, count: i32 = 1, maker: entity }\n"
            "struct Quest { stage: Stage, targets: vec3[] }\n"
            "component Bag { items: Item[], quests: map<string, Quest>, held: Item?, "
            "grid: u16[][], extra: any, plain: i32[], mood: Stage, times: map<Stage, i32?>, "
            "threat: map<entity, i32> }\n"
            "create /Smith; create /Wolf; create /Gone\n"
            "create /P Bag { items: [{ id: 'sword', maker: @1 }, { id: 'arrow', count: 20 }], "
            "quests: { 'wolves': { stage: 'active', targets: [[1, 2, 3]] }, 'rats': {} }, "
            "grid: [[1, 2], [3]], extra: { 'a': [1, 'x', @2] }, plain: [1, 2], mood: 'active', "
            "times: { 'idle': 1, 'active': null }, threat: { @1: 1, @2: 2, @3: 3 } }\n"
            "destroy /Gone");
    return save_as(fx, (scn_target){0});
}

/* Statements, and the differences that they make before they are undone. */
static void check(fixture *fx, const char *save, const char *statements, const char *expected) {
    scn_savepoint savepoint;
    OK(scn_savepoint_begin(fx->txn, &savepoint));
    run(fx, statements);
    assert_string_equal(diff_text(fx, save, SCN_DIFF_BY_ID), expected);
    assert_string_equal(diff_text(fx, save, SCN_DIFF_BY_PATH), expected);
    OK(scn_savepoint_rollback(fx->txn, savepoint));
}

#define SWORD "{ id: 'sword', maker: @1 }"
#define ARROW "{ id: 'arrow', count: 20 }"

FIXTURE_TEST(names_the_changed_leaf) {
    const char *save = make_player(fx);
    assert_string_equal(diff_text(fx, save, SCN_DIFF_AUTO), "");
    check(fx, save, "set /P Bag.items = [" SWORD ", { id: 'arrow', count: 19 }]",
          "field /P Bag.items[1].count 20 > 19\n");
    check(fx, save,
          "set /P Bag.quests = { 'wolves': { stage: 'done', targets: [[1, 2, 4]] }, 'bats': {} }",
          "field /P Bag.quests['bats'] null > { stage: 'idle', targets: [] }\n"
          "field /P Bag.quests['rats'] { stage: 'idle', targets: [] } > null\n"
          "field /P Bag.quests['wolves'].stage 'active' > 'done'\n"
          "field /P Bag.quests['wolves'].targets[0] [1.0, 2.0, 3.0] > [1.0, 2.0, 4.0]\n");
    check(fx, save,
          "set /P Bag.held = {}, Bag.grid = [[1, 2], [4]], Bag.extra = { 'a': [1, 2, @2] }",
          "field /P Bag.held null > { id: '', count: 1, maker: null }\n"
          "field /P Bag.grid[1][0] 3 > 4\n"
          "field /P Bag.extra['a'][1] 'x' > 2\n");
    check(fx, save, "set /P Bag.times = { 'idle': 2 }, Bag.threat = { @1: 1, @2: 5, @3: 3 }",
          "field /P Bag.times['active']\n"
          "field /P Bag.times['idle'] 1 > 2\n"
          "field /P Bag.threat[@2] 2 > 5\n");
}

FIXTURE_TEST(a_list_of_a_simple_type_stays_one_row) {
    check(fx, make_player(fx), "set /P Bag.plain = [1, 3]", "field /P Bag.plain [1, 2] > [1, 3]\n");
}

FIXTURE_TEST(one_insertion_or_removal_is_one_row) {
    const char *save = make_player(fx);
    check(fx, save, "set /P Bag.items = [{ id: 'gem' }, " SWORD ", " ARROW "]",
          "field /P Bag.items[0] null > { id: 'gem', count: 1, maker: null }\n");
    check(fx, save, "set /P Bag.items = [" ARROW "]",
          "field /P Bag.items[0] { id: 'sword', count: 1, maker: @1 } > null\n");
}

FIXTURE_TEST(pairs_references_at_any_depth) {
    const char *save = make_player(fx);
    /* The wolf now has a lower id than the smith, which turns the keys of the map round. */
    run(fx, "destroy /Smith; destroy /Wolf; create /Wolf; create /Smith; create /Gone\n"
            "move /Wolf to / at 0; move /Smith to / at 0\n"
            "set /P Bag.items = [{ id: 'sword', maker: @6 }, " ARROW "], "
            "Bag.extra = { 'a': [1, 'x', @5] }, Bag.threat = { @6: 1, @5: 2, @7: 3 }\n"
            "destroy /Gone");
    assert_string_equal(diff_text(fx, save, SCN_DIFF_BY_PATH), "");
    run(fx, "set /P Bag.items = [{ id: 'sword', maker: @5 }, " ARROW "], "
            "Bag.threat = { @5: 2, @7: 3 }");
    assert_string_equal(diff_text(fx, save, SCN_DIFF_BY_PATH),
                        "field /P Bag.items[0].maker @6 > @5\nfield /P Bag.threat[@6] 1 > null\n");
}

FIXTURE_TEST(sees_through_renames_in_both_directions) {
    const char *save = make_player(fx);
    OK(scn_schema_rename_member(fx->txn, "Stage", "active", "running"));
    OK(scn_schema_rename_member(fx->txn, "Item", "count", "how many"));
    run(fx, "alter Bag rename to Pack; struct Item { `how many`: i64 = 1 }; component Pack { mood: "
            "Stage? }");
    assert_string_equal(diff_text(fx, save, SCN_DIFF_AUTO), "");
    check(fx, save, "set /P Pack.items = [" SWORD ", { id: 'arrow', `how many`: 2 }]",
          "field /P Pack.items[1].`how many` 20 > 2\n");

    fixture *old = fixture_open();
    import_file(old, save);
    assert_string_equal(diff_text(old, save_as(fx, (scn_target){0}), SCN_DIFF_AUTO), "");
    fixture_close(old);
}

FIXTURE_TEST(copes_with_other_schemas) {
    const char *save = make_player(fx);
    check(fx, save, "struct Item { worn: bool }",
          "field /P Bag.items[0].worn null > false\nfield /P Bag.items[1].worn null > false\n");
    OK(scn_schema_drop_member(fx->txn, "Item", "maker"));
    assert_string_equal(diff_text(fx, save, SCN_DIFF_AUTO),
                        "field /P Bag.items[0].maker @1 > null\n");
    run(fx, "drop component Bag");
    assert_contains(diff_text(fx, save, SCN_DIFF_AUTO),
                    "component removed /P Bag\nfield /P Bag.items [{ id: 'sword'");

    /* Other numbers for the same names, and other types under the same fields' names. */
    fixture *other = fixture_open();
    run(other, "enum Stage { done, active }; struct Q { stage: i32, targets: string }\n"
               "component Bag { mood: Stage = 'active', quests: map<string, Q>, items: i32[], "
               "grid: Q, threat: map<i32, i32> }\n"
               "create /P Bag { quests: { 'wolves': {} }, items: [7], threat: { 1: 1 } }");
    const char *rows = diff_text(other, save, SCN_DIFF_BY_PATH);
    assert_null(strstr(rows, "mood"));
    assert_contains(rows, "Bag.quests['wolves'].stage 'active' > 0\n");
    assert_contains(rows, "Bag.items[0] { id: 'sword', count: 1, maker: '/Smith' } > 7\n");
    assert_contains(rows, "Bag.grid [[1, 2], [3]] > { stage: 0, targets: '' }\n");
    assert_contains(rows, "Bag.threat[1] null > 1\nfield /P Bag.threat['/Smith'] 1 > null\n");
    fixture_close(other);
}

FIXTURE_TEST(exporters_follow_references_at_any_depth) {
    make_player(fx);
    const char *text = export_text(fx, "nested.gltf", NULL);
    assert_contains(text, "'items':[{'id':'sword','count':1,'maker':0},");
    assert_contains(text, "'extra':{'map':{'a':[1,'x',{'entity':1}]}}");
    assert_contains(text, "'threat':[[0,1],[1,2],[null,3]]");
    text = export_text(fx, "nested.dot", NULL);
    assert_contains(text, "e4 -> e1 [constraint=false, style=dotted, color=darkorange, "
                          "label='Bag.items'];\n  e4 -> e2 [constraint=false, style=dotted, "
                          "color=darkorange, label='Bag.extra'];\n  e4 -> e1 [");
    assert_null(strstr(text, "-> e3"));
}

FIXTURE_TEST(a_dump_has_version_2_only_while_it_needs_it) {
    run(fx, "component Old { a: vec3[], b: string[2] }; create /A Old");
    assert_contains(export_text(fx, "a.jsonl", NULL), "'version':1");
    static const char *const types[] = {"u8[][]", "i32?", "any", "char[4]", "map<i8, i8>"};
    for (size_t at = 0; at < COUNT_OF(types); at++) {
        OK(scn_schema_declare(fx->txn, NULL,
                              &(scn_struct_desc){"New", 0, &(scn_member){"f", types[at]}, 1}));
        assert_contains(export_text(fx, "a.jsonl", NULL), "'version':2");
        run(fx, "drop component New");
        assert_contains(export_text(fx, "a.jsonl", NULL), "'version':1");
    }
}

FIXTURE_TEST(an_import_is_matched_to_other_versions_of_its_types) {
    const char *save = make_player(fx);
    export_text(fx, "player.jsonl", NULL);
    const char *const files[] = {save, scratch_path("player.jsonl")};
    for (size_t at = 0; at < COUNT_OF(files); at++) {
        fixture *game = fixture_open();
        run(game,
            "enum Stage { done, failed, active }; struct Item { worn: i8 = 3, count: i64 = 9 }\n"
            "component Bag { held: Item?, mood: Stage }; create /Own Bag { held: {} }");
        import_file(game, files[at]);
        assert_string_equal(field_text(game, "/P", "Bag", "mood"), "'active'");
        assert_string_equal(field_text(game, "/P", "Bag", "times"),
                            "{ 'active': null, 'idle': 1 }");
        assert_contains(field_text(game, "/P", "Bag", "items"),
                        "[{ worn: 3, count: 1, id: 'sword', maker: @2 }");
        assert_string_equal(field_text(game, "/Own", "Bag", "held"),
                            "{ worn: 3, count: 9, id: '', maker: null }");
        assert_string_equal(field_text(game, "/Own", "Bag", "mood"), "'done'");
        fixture_close(game);
    }
}

FIXTURE_TEST(the_deepest_values_and_odd_keys_survive_a_dump) {
    scn_entry levels[SCN_MAX_VALUE_DEPTH];
    scn_value value = {SCN_KIND_BYTES};
    run(fx, "component C { a: any }; create /A");
    for (size_t at = 0; at < COUNT_OF(levels); at++) {
        scn_value key = {at % 2 ? SCN_KIND_STRING : SCN_KIND_INT, .data = "a\0b", .size = 3};
        levels[at] = (scn_entry){key, value};
        value = (scn_value){SCN_KIND_MAP, .data = &levels[at], .size = 1};
        scn_status status = scn_field_set(fx->txn, 1, "C", &(scn_named_value){"a", value}, 1);
        assert_true(status == SCN_OK || at + 1 == COUNT_OF(levels));
    }
    fixture *copy = fixture_open();
    const char *dump = export_text(fx, "deep.jsonl", NULL);
    import_file(copy, scratch_path("deep.jsonl"));
    assert_string_equal(export_text(copy, "again.jsonl", NULL), dump);
    assert_string_equal(diff_text(fx, scratch_path("deep.jsonl"), SCN_DIFF_BY_PATH), "");
    fixture_close(copy);
}

FIXTURE_TEST(a_fault_among_the_types_of_a_dump_says_where_to_look) {
    const char *dump = "{'scenedb':'dump','version':2}\n"
                       "{'struct':'S','fields':[{'name':'f','type':'Nope'}]}\n{'end':true}";
    assert_refused(fx, quoted_file("types.jsonl", dump), SCN_BAD_INPUT,
                   "line 3: in the structs and enums above this line: S.f: unknown type 'Nope'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_changed_leaf),
        cmocka_unit_test(a_list_of_a_simple_type_stays_one_row),
        cmocka_unit_test(one_insertion_or_removal_is_one_row),
        cmocka_unit_test(pairs_references_at_any_depth),
        cmocka_unit_test(sees_through_renames_in_both_directions),
        cmocka_unit_test(copes_with_other_schemas),
        cmocka_unit_test(exporters_follow_references_at_any_depth),
        cmocka_unit_test(a_dump_has_version_2_only_while_it_needs_it),
        cmocka_unit_test(an_import_is_matched_to_other_versions_of_its_types),
        cmocka_unit_test(the_deepest_values_and_odd_keys_survive_a_dump),
        cmocka_unit_test(a_fault_among_the_types_of_a_dump_says_where_to_look),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
