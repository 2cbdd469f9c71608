/* Values, operators and functions. */
#include "tests/query/statements.h"

#include "storage/support/buffer.h"

static void arithmetic_follows_sqlite(void **state) {
    (void)state;
    assert_value("[1 + 2 * 3, (1 + 2) * 3, 10 - 3 - 2, 1--1]", "[7, 9, 5, 2]");
    assert_value("[7 / 2, -7 / 2, -7 % 3, 7 / 2.0, 5.5 % 2]", "[3, -3, -1, 3.5, 1.0]");
    assert_value("[1 / 0, 1 % 0, 1.0 / 0, 1 + null, inf - inf, sqrt(-1)]",
                 "[null, null, null, null, null, null]");
    assert_value("[18446744073709551615 - 1, -9223372036854775808 % -1, 0xff]",
                 "[18446744073709551614, 0, 255]");
    assert_value("[1, 2] * 2 + [10, 20]", "[12, 24]");
    assert_value("\"a\" + 'b' + text(1.5)", "ab1.5");
}

static void null_is_neither_true_nor_false(void **state) {
    (void)state;
    assert_value("[null = null, not null, null and false, null or true, null or false]",
                 "[null, null, false, true, null]");
    assert_value("[1 in [1, null], 2 in [1, null], null in [], 2 not in [1], null is null]",
                 "[true, null, false, true, true]");
    assert_value("[nan = nan, nan != nan, nan < 1, nan is null]", "[false, true, false, false]");
    assert_value("[9007199254740993 > 9007199254740992.0, 18446744073709551615 > -1, true = 1]",
                 "[true, true, true]");
}

static void patterns_and_strings_count_characters(void **state) {
    (void)state;
    assert_value("[\"Lamp1\" like \"La*?\", \"\\u00e9\" like \"?\", \"ab\" like \"A*\", \"\" like "
                 "\"*\", \"ab\" not like \"a\"]",
                 "[true, true, false, true, true]");
    assert_value("[len(\"\\ud83d\\ude00\\n\"), len(x\"00ff\"), len([1, 2, 3])]", "[2, 2, 3]");
    assert_value("[lower(\"AbC\"), upper('it\\'s')]", "[\"abc\", \"IT'S\"]");
    assert_value("[property([\"ab=1\", \"a=-2\"], \"a\"), property([\"a=.5\"], \"a\"), "
                 "property([\"a=true\"], \"a\"), property([\"a=b\"], \"a\"), property([], \"a\")]",
                 "[-2, 0.5, true, \"b\", null]");
}

static void maths_functions(void **state) {
    (void)state;
    assert_value(
        "[abs(-2), sign(-0.5), floor(-1.5), ceil(1), round(2.5), round(1.256, 2), int(-2.9)]",
        "[2, -1, -2.0, 1, 3.0, 1.26, -2]");
    assert_value("[sqrt(16), pow(2, 10), log10(1000), ln(1), cos(0), degrees(atan2(1, 1)), "
                 "radians(180) = pi()]",
                 "[4.0, 1024.0, 3.0, 0.0, 1.0, 45.0, true]");
    assert_value(
        "[min(3, 1, 2), max(1, 2.5), clamp(7, 0, 5), dot([1, 2], [3, 4]), magnitude([3, 4])]",
        "[1, 2.5, 5, 11.0, 5.0]");
    assert_value("[[1, 2][1], [1, 2].x, [1, 2].z, if(null, 1, 2), coalesce(null, 3)]",
                 "[2, 1, null, 2, 3]");
}

static void functions_of_an_entity(void **state) {
    (void)state;
    run("set //Goblin key() = \"grub\"; set /Player key() = 7; static //Goblin; disable //Goblin");
    assert_rows("find //Goblin select id(), key(), name(), locator(), parent(), depth(), index()",
                "3|grub|Goblin|/Level/Room1/Goblin|@2|2|0");
    assert_rows("find //Goblin select tags(), enabled(), static(), shelved(), world()",
                "[\"enemy.melee\"]|false|true|false|[1.0, 0.0, 10.0]");
    assert_rows("find /Player select parent(), depth(), index(), name(@7), name(@99)",
                "null|0|1|Ogre|null");
    assert_names("[key() = 7 or key() = \"grub\"]", "Goblin Player");
}

static void numbers_come_back_bit_for_bit_through_text(void **state) {
    (void)state;
    run("component N { a: f32, b: f64, c: f64, d: i64, e: i64, f: u64, g: f32[3], h: bytes }\n"
        "create /n N { a: 16777215, b: 0.30000000000000004, c: -0.0, d: -9223372036854775808,\n"
        "  e: 9223372036854775807, f: 18446744073709551615, g: [nan, -inf, 3.4028235e38], h: "
        "x\"00ff\" }");
    assert_rows("find /n select N.a, N.b, N.c, N.d, N.e, N.f, N.g, N.h",
                "16777215.0|0.30000000000000004|-0.0|-9223372036854775808|9223372036854775807|"
                "18446744073709551615|[nan, -inf, 3.4028235e+38]|x\"00ff\"");
}

static void a_literal_is_rounded_to_meet_an_f32(void **state) {
    (void)state;
    run("create /a Transform { position: [0.1, 0.2, 0.3], scale: 0.1 }");
    assert_names("[Transform.scale = 0.1 and 0.1 >= Transform.scale and not Transform.scale > 0.1]",
                 "a");
    assert_names(
        "[Transform.position = [0.1, 0.2, 0.3] and world().y = 0.2 and world().x in [5, 0.1]]",
        "a");
    assert_names("[0.3 in Transform.position and inside([0.1, 0.2, 0.3], [0.1, 0.2, 0.3])]", "a");
    assert_names("[Transform.scale * 1 = 0.1]", "");
}

/* `if` keeps the planner from turning the comparison into a range. */
static void ranges_agree_with_the_evaluator_at_every_edge(void **state) {
    (void)state;
    static const char *const fields[] = {"a", "b", "c", "d", "e", "f", "g", "v[1].y"};
    static const char *const operators[] = {"<", "<=", "=", "!=", ">=", ">"};
    static const char *const constants[] = {"0",
                                            "-0.0",
                                            "0.1",
                                            "-128",
                                            "127.5",
                                            "65535",
                                            "-inf",
                                            "1e300",
                                            "-9223372036854775808",
                                            "18446744073709551615"};
    run("component N { a: i8, b: u16, c: i64, d: u64, e: f32, f: f64, g: bool, v: vec2[2] }\n"
        "create /n N; create /n N { e: nan, f: -nan, v: [[1, 2], [3, 0.1]] }; create /n N { e: "
        "0.1, f: -0.0 }\n"
        "create /n N { a: -128, c: -9223372036854775808, e: -inf, f: -1e300 }\n"
        "create /n N { a: 127, b: 65535, d: 18446744073709551615, e: inf, f: 0.1, g: true }; "
        "begin");
    sdb_buffer test = {0}, both = {0};
    for (size_t at = 0; at < COUNT_OF(fields) * COUNT_OF(operators) * COUNT_OF(constants); at++) {
        size_t rest = at / COUNT_OF(fields);
        test.size = both.size = 0;
        sdb_buffer_printf(&test, "%sN.%s %s %s", at % 3 ? "" : "not ",
                          fields[at % COUNT_OF(fields)], operators[rest % COUNT_OF(operators)],
                          constants[rest / COUNT_OF(operators)]);
        const char *text = sdb_buffer_text(&test);
        sdb_buffer_printf(&both, "count [%s and if(%s, 0, 1)] union ([if(%s, 1, 0)] except [%s])",
                          text, text, text, text);
        if (strcmp(run(sdb_buffer_text(&both)), "0") != 0) fail_msg("%s", text);
    }
    assert_contains(run("explain find [N.v[1].y < 1]"), "keep field");
    sdb_buffer_free(&test);
    sdb_buffer_free(&both);
}

static void long_values_that_are_read_again_stay_right(void **state) {
    (void)state;
    run("component L { l: i64[] }; create /a L { l: [0, 1, 2, 3, 4] }; create /b L; "
        "create /a/x; create /a/x; create /a/x; create /b/x; create /b/x; create /b/x");
    for (int round = 0; round < 40; round++) run("set /a L.l = append(L.l, 9)");
    run("set /b L.l = /a->L.l + 10");
    assert_rows("find //x select parent()->L.l[index()], len(parent()->L.l)",
                "0|45 1|45 2|45 10|45 11|45 12|45");

    scn_txn *txn = scene_write(db);
    scn_rows *rows;
    const scn_value *row;
    assert_txn_ok(txn,
                  scn_txn_execute(txn, "find //x select @1->L.l[0 * id()], @1->L.l[1]", &rows));
    for (int at = 0; at < 3; at++) assert_ok(scn_rows_next(rows, &row, NULL));
    assert_txn_ok(txn, scn_txn_execute(txn, "set @1 L.l = L.l + 5", NULL));
    assert_string_equal(text_of_rows(rows), "5|6 5|6 5|6");
    scn_txn_abort(txn);
}

static void scale_and_rotation_are_composed(void **state) {
    (void)state;
    run("create /A Transform { scale: 2, rotation: [0, 1, 0, 1] }; create /A/B Transform { scale: "
        "3 }\n"
        "create /M PostTransform { matrix: [1, 0, 0, 0, 0, -4, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1] }\n"
        "create /M/Part; create /Gone Transform { scale: 0 }");
    assert_rows("find /A/B select world_scale(), world_rotation()",
                "[6.0, 6.0, 6.0]|[0.0, 0.70710677, 0.0, 0.70710677]");
    assert_rows("find /M/Part select world_scale(), world_rotation(), world_scale(/Gone)",
                "[1.0, -4.0, 2.0]|[0.0, 0.0, 0.0, 1.0]|[0.0, 0.0, 0.0]");
    assert_names("[smallest(world_scale()) < 0]", "M Part");
}

static void uses_leads_through_resources_only(void **state) {
    (void)state;
    run("struct Slot { to: entity }; component R { one: entity, many: Slot[], extra: any }\n"
        "create /Red.png; create /Red.mat #resource R { one: @1 }\n"
        "create /Loop #resource.mesh R { many: [{ to: @3 }, { to: @2 }] }\n"
        "create /Crate R { extra: { mesh: @3 } }; create /Fan R { one: @4 }\n"
        "create /Fan/Blade R { one: @1 }; create /Idle R");
    assert_names("[uses(/Red.png)]", "Red.mat Loop Crate Blade");
    assert_names("[uses(/Red.mat) and not #resource]", "Crate");
    assert_names("[uses(/Crate)]", "Fan");
    assert_names("[uses(/Nothing)]", "");
    assert_names("[uses(.)]", "Loop");
    assert_rows("find /Idle select uses(//*)", "false");
    run("remove /Loop #resource.mesh");
    assert_names("[uses(/Red.png)]", "Red.mat Loop Blade");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        empty_test(scale_and_rotation_are_composed),
        empty_test(uses_leads_through_resources_only),
        empty_test(long_values_that_are_read_again_stay_right),
        empty_test(arithmetic_follows_sqlite),
        empty_test(null_is_neither_true_nor_false),
        empty_test(patterns_and_strings_count_characters),
        empty_test(maths_functions),
        level_test(functions_of_an_entity),
        empty_test(numbers_come_back_bit_for_bit_through_text),
        empty_test(a_literal_is_rounded_to_meet_an_f32),
        empty_test(ranges_agree_with_the_evaluator_at_every_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
