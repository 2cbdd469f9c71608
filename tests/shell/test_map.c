#include "tests/shell/program.h"

static void place(const char *name, const char *position) {
    char statement[200];
    snprintf(statement, sizeof statement, "create /%s Transform { position: [%s] }", name,
             position);
    people(statement);
}

static size_t column_of(const char *picture, const char *part) {
    const char *at = strstr(picture, part);
    assert_non_null(at);
    size_t column = 0;
    for (; at > picture && at[-1] != '\n'; at--) column += (at[-1] & 0xc0) != 0x80;
    return column;
}

static void a_3d_scene_is_seen_from_above(void **state) {
    (void)state;
    place("Far #a", "0, 1, -10");
    place("Near #b", "20, 2, 10");
    const char *picture = people("map /*");
    assert_contains(picture, "/* · 2 entities   x →  z ↓\n");
    assert_contains(picture, "● #a (1)   ▲ #b (1)\n");
    assert_true(strstr(picture, "● Far") < strstr(picture, "Near"));
    assert_true(column_of(picture, "●") < column_of(picture, "▲"));
    assert_contains(people("add /* #level", "map /*"), "▲ #a (1)   ■ #b (1)\n");
    assert_contains(people("create /Far/Part #level", "map"), "● #level (1 of 3)");
    assert_lacks(people("map"), "Part");
    assert_contains(people("map /* plane zy"), "z →  y ↑");
}

static void a_2d_scene_is_seen_from_the_front_despite_its_camera(void **state) {
    (void)state;
    people("create ~/Tile Transform", "instantiate ~/Tile under / times 30",
           "set /* Transform.position = [index() % 6, index() / 6, 0]");
    place("Camera", "2, 2, -10");
    assert_contains(people("map"), "x →  y ↑");
}

static void a_value_can_choose_the_marks(void **state) {
    (void)state;
    people(
        "component Lamp { energy: f32, kind: string }; create /Wall; create ~/Lamp Lamp Transform",
        "instantiate ~/Lamp under / times 14",
        "set [Lamp] Transform.position = [index(), 0, index() % 3], Lamp.energy = index()",
        "set [Lamp] Lamp.kind = if(index() > 4, \"omni\", \"<spot>\")");
    const char *picture = people("map by Lamp.energy");
    assert_contains(picture, "15 entities by Lamp.energy");
    assert_contains(picture, "▁ 1 to 2 (2)");
    assert_contains(picture, "█ 13 to 14 (2)");
    assert_contains(picture, "• null (1)");
    assert_contains(people("map by Lamp.kind plane xy"), "● omni (10)   ▲ <spot> (4)");
    assert_contains(people("map [Lamp] by int(Lamp.energy) % 2"), "▁ 0 (7)   █ 1 (7)");
    assert_contains(people("map [Lamp] by text(Lamp.energy)"), "○ other values (7)");
    people("map by Lamp.kind to lamps.svg");
    assert_contains(contents_of("lamps.svg"), "&lt;spot&gt; (4)");
    assert_contains(jsonl("map /*[index() < 2] by Lamp.energy * 2"),
                    "\"tags\":[],\"value\":2.0}\n");
    assert_contains(run(DB, "map by Lamp.enrgy").err, "  map by Lamp.enrgy\n              ^^^^^");
    assert_contains(run(DB, "map by sum(Lamp.energy)").err, "needs a value for each");
    assert_int_equal(run(DB, "map by 1 +").status, 1);
}

static void outliers_and_infinities_are_counted(void **state) {
    (void)state;
    people("create ~/Tile Transform", "instantiate ~/Tile under / times 30",
           "set /* Transform.position = [index(), 0, index() % 3]");
    place("Parked", "3e38, 0, -3e38");
    place("Lost", "nan, 0, 0");
    const char *picture = people("map");
    assert_contains(picture, "1 without a finite position; 1 far outside the frame");
    assert_lacks(picture, "Parked");
    assert_contains(people("map frame all"), "Parked");
    assert_contains(people("map /Parked"), "Parked");
    assert_int_equal(run(DB, "map /Lost").status, 1);
}

static void svg_has_axes_scale_legend_and_escaped_labels(void **state) {
    (void)state;
    place("\"<b>&\\u0001\" #\"a<b\"", "0, 0, 0");
    place("Other", "100, 0, 50");
    result done = run(DB, "map [name() != \"<\"] to 'my map.SVG'");
    assert_string_equal(output_of(done), "");
    const char *svg = contents_of("my map.SVG");
    static const char *const parts[] = {">&lt;b&gt;&amp;\\u0001</text>",
                                        ">#&quot;a&lt;b&quot; (1)<",
                                        ">[name() != &quot;&lt;&quot;] · 2 entities<",
                                        ">100</text>",
                                        ">20 units<",
                                        "</svg>\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) assert_contains(svg, parts[i]);
    assert_int_equal(count_of(svg, "<title>"), 2);
    assert_contains(run(DB, "map to map.png").err, "end the name in .svg");
}

static void many_points_are_binned(void **state) {
    (void)state;
    people("create ~/Tree #tree Transform", "instantiate ~/Tree under / times 10000",
           "set /* Transform.position = [index() % 100, 0, index() / 100]");
    const char *picture = people("map to map.svg", "map");
    assert_contains(picture, "█ #tree (10000)\n░▒▓█ from 1 to ");
    assert_contains(contents_of("map.svg"), "id=\"bins\"");
    assert_lacks(contents_of("map.svg"), "<title>");
}

static void programs_get_the_points(void **state) {
    (void)state;
    build_level();
    assert_string_equal(jsonl("map #loot"), "{\"id\":5,\"locator\":\"/Level/Vault/Chest\","
                                            "\"world\":[14.0,0.0,6.0],\"tags\":[\"loot\"]}\n");
    assert_int_equal(count_of(jsonl("map /Level/Vault"), "\n"), 3);
}

static void scenes_stand_as_in_their_editors(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    write_text("flat.tscn", "[gd_scene format=3]\n[node name=\"Sky\" type=\"Node2D\"]\n"
                            "[node name=\"Ground\" type=\"Node2D\" parent=\".\"]\n"
                            "position = Vector2(300, 200)\n");
    assert_contains(people("import flat.tscn", "map /Sky"), "x →  y ↓");
    write_text("deep.prefab", "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
                              "--- !u!1 &1\nGameObject:\n  m_Name: Crate\n"
                              "--- !u!4 &2\nTransform:\n  m_GameObject: {fileID: 1}\n");
    assert_contains(people("import deep.prefab", "map /Crate"), "x →  z ↑");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(a_3d_scene_is_seen_from_above),
        shell_test(a_2d_scene_is_seen_from_the_front_despite_its_camera),
        shell_test(a_value_can_choose_the_marks),
        shell_test(outliers_and_infinities_are_counted),
        shell_test(svg_has_axes_scale_legend_and_escaped_labels),
        shell_test(many_points_are_binned),
        shell_test(programs_get_the_points),
        shell_test(scenes_stand_as_in_their_editors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
