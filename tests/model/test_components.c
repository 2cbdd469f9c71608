#include "tests/model/stage.h"

typedef struct health {
    int32_t hp, max;
} health;

static const scn_layout *health_layout(void) {
    return LAYOUT("Health", health, (&(health){100, 120}), SCN_FIELD(health, hp, SCN_I32),
                  SCN_FIELD(health, max, SCN_I32));
}

static const char *components_of(scn_id id) {
    static char text[100];
    const char *names[4] = {"", "", "", ""};
    size_t count;
    assert_ok(scn_component_list(txn, id, names, 4, &count));
    snprintf(text, sizeof text, "%zu: %s %s %s", count, names[0], names[1], names[2]);
    return text;
}

typedef struct sample {
    scn_type type;
    const void *member;
    size_t size;
    const char *text;
} sample;

#define SAMPLE(type, c_type, text, ...)                                                            \
    { type, (c_type[]){__VA_ARGS__}, sizeof((c_type[]){__VA_ARGS__}), text }

/* Writes the sample as one value, as an array of two and as a list of two. */
static void check_type(scn_id id, const sample *s) {
    struct {
        _Alignas(8) char one[64];
        char array[128];
        scn_slice list;
    } in = {0}, out = {0};
    memcpy(in.one, s->member, s->size);
    memcpy(in.array, s->member, s->size);
    memcpy(in.array + s->size, s->member, s->size);
    in.list = (scn_slice){in.array, 2};
    const char *name = scn_type_name(s->type);
    const scn_layout *layout = LAYOUT(name, in, NULL, {"one", s->type, 0, 0},
                                      {"array", s->type, 2, 64}, {"list", s->type, SCN_LIST, 192});
    assert_ok(scn_component_set(txn, layout, &id, 1, &in));
    reopen();

    char twice[400];
    snprintf(twice, sizeof twice, "[%s, %s]", s->text, s->text);
    assert_string_equal(field_of(id, name, "one"), s->text);
    assert_string_equal(field_of(id, name, "array"), twice);
    assert_string_equal(field_of(id, name, "list"), twice);
    assert_ok(scn_component_get(txn, layout, &id, 1, &out, NULL));
    assert_int_equal(out.list.count, 2);
    if (s->type == SCN_STRING || s->type == SCN_BYTES) {
        const scn_slice *last = (const scn_slice *)out.list.data + 1, *given = s->member;
        assert_int_equal(last->count, given->count);
        assert_memory_equal(last->data, given->data, given->count);
    } else {
        assert_memory_equal(&out, &in, 192);
        assert_memory_equal(out.list.data, in.array, 2 * s->size);
    }
}

TEST(every_type_comes_back_alone_in_an_array_and_in_a_list) {
    const sample samples[] = {
        SAMPLE(SCN_BOOL, bool, "true", true),
        SAMPLE(SCN_I8, int8_t, "-128", INT8_MIN),
        SAMPLE(SCN_I16, int16_t, "-32768", INT16_MIN),
        SAMPLE(SCN_I32, int32_t, "-2147483648", INT32_MIN),
        SAMPLE(SCN_I64, int64_t, "-9223372036854775808", INT64_MIN),
        SAMPLE(SCN_U8, uint8_t, "255", UINT8_MAX),
        SAMPLE(SCN_U16, uint16_t, "65535", UINT16_MAX),
        SAMPLE(SCN_U32, uint32_t, "4294967295", UINT32_MAX),
        SAMPLE(SCN_U64, uint64_t, "18446744073709551615", UINT64_MAX),
        SAMPLE(SCN_F32, uint32_t, "nan", 0x7fa00001), /* signalling, with a payload */
        SAMPLE(SCN_F64, double, "0.1", 0.1),
        SAMPLE(SCN_VEC2, float, "[0.1, -0.0]", 0.1F, -0.0F),
        SAMPLE(SCN_VEC3, float, "[1.0, 2.0, 3.0]", 1, 2, 3),
        SAMPLE(SCN_VEC4, float, "[1.0, 2.0, 3.0, 4.0]", 1, 2, 3, 4),
        SAMPLE(SCN_QUAT, float, "[0.0, 2.0, 0.0, 0.0]", 0, 2, 0, 0),
        SAMPLE(SCN_MAT4, float,
               "[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 7.0]",
               [15] = 7),
        SAMPLE(SCN_STRING, scn_slice, "\"a\\u0000\xc3\xa9\"", {"a\0\xc3\xa9", 4}),
        SAMPLE(SCN_BYTES, scn_slice, "x\"00ff\"", {"\0\xff", 2}),
        SAMPLE(SCN_ENTITY, scn_id, "@1", 1),
    };
    scn_id id = make(SCN_SCENE, NULL);
    for (size_t i = 0; i < COUNT_OF(samples); i++) check_type(id, &samples[i]);
}

TEST(structs_are_set_and_got_many_at_a_time) {
    plant(SCN_SCENE, "A B C");
    const scn_layout *layout = health_layout();
    health out[3];
    bool found[3];
    assert_ok(
        scn_component_set(txn, layout, IDS(the('C'), the('A')), (health[]){{3, 30}, {1, 10}}));
    assert_refused(scn_component_get(txn, layout, IDS(the('A'), the('B')), out, NULL),
                   SCN_NOT_FOUND, "Health");
    assert_ok(scn_component_get(txn, layout, IDS(the('A'), the('B'), the('C')), out, found));
    assert_memory_equal(out, ((health[]){{1, 10}, {100, 120}, {3, 30}}), sizeof out);
    assert_true(found[0] && !found[1] && found[2]);
}

TEST(the_last_struct_for_an_entity_wins) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(scn_component_set(txn, health_layout(), IDS(id, id), (health[]){{1, 1}, {2, 2}}));
    assert_string_equal(field_of(id, "Health", "hp"), "2");
}

TEST(a_partial_struct_leaves_the_other_fields_alone) {
    plant(SCN_SCENE, "A B");
    assert_ok(scn_component_set(txn, health_layout(), IDS(the('A')), &(health){1, 10}));
    const scn_layout *only_hp = LAYOUT("Health", int32_t, NULL, {"hp", SCN_I32});
    assert_ok(scn_component_set(txn, only_hp, IDS(the('A'), the('B')), (int32_t[]){5, 6}));
    assert_string_equal(field_of(the('A'), "Health", "hp"), "5");
    assert_string_equal(field_of(the('A'), "Health", "max"), "10");
    assert_string_equal(field_of(the('B'), "Health", "max"), "120");
}

TEST(add_skips_what_the_entity_has_and_says_so) {
    scn_id id = make(SCN_SCENE, NULL);
    const scn_layout *layout = health_layout();
    assert_ok(put(id, "Transform", "scale", INT(2)));
    scn_component_value values[] = {{scn_layout_transform()}, {layout}, {layout, &(health){1, 1}}};
    bool skipped[3];
    assert_ok(scn_component_add(txn, id, values, 3, skipped));
    assert_true(skipped[0] && !skipped[1] && skipped[2]);
    assert_string_equal(field_of(id, "Transform", "scale"), "2.0");
    assert_string_equal(field_of(id, "Health", "hp"), "100");
}

TEST(components_are_listed_in_the_order_of_their_types) {
    scn_id id = make(SCN_SCENE, NULL);
    define("Zed", "n", SCN_I8, 0);
    define("Abe", "n", SCN_I8, 0);
    assert_ok(put(id, "Abe", "n", INT(1)));
    assert_ok(put(id, "Zed", "n", INT(1)));
    assert_ok(put(id, "Transform", "scale", INT(1)));
    assert_string_equal(components_of(id), "3: Transform Zed Abe");
    assert_ok(scn_component_remove(txn, id, "Zed"));
    assert_status(scn_component_remove(txn, id, "Zed"), SCN_NOT_FOUND);
    assert_string_equal(components_of(id), "2: Transform Abe ");
    bool has = true;
    assert_ok(scn_component_has(txn, id, "Unknown", &has));
    assert_false(has);
}

TEST(a_field_refuses_what_does_not_fit_and_changes_nothing) {
    scn_id id = make(SCN_SCENE, NULL);
    define("Byte", "n", SCN_U8, 0);
    define("Sign", "text", SCN_STRING, 0);
    define("Ref", "to", SCN_ENTITY, 0);
    scn_value pair = {SCN_KIND_LIST, .data = (scn_value[]){INT(1), INT(2)}, .size = 2};
    assert_refused(put(id, "Byte", "n", INT(256)), SCN_OUT_OF_RANGE, "256");
    assert_status(put(id, "Byte", "n", INT(-1)), SCN_OUT_OF_RANGE);
    assert_refused(put(id, "Byte", "n", TEXT("1")), SCN_WRONG_TYPE, "u8");
    assert_status(put(id, "Transform", "scale", REAL(1e300)), SCN_OUT_OF_RANGE);
    assert_int_not_equal(put(id, "Byte", "n", REAL(1.5)), SCN_OK);
    assert_int_not_equal(put(id, "Transform", "position", pair), SCN_OK);
    assert_refused(put(id, "Sign", "text", TEXT("\xff")), SCN_INVALID, "UTF-8");
    assert_int_not_equal(put(id, "Ref", "to", ENTITY(id + 1)), SCN_OK);
    assert_refused(put(id, "Transform", "scal", INT(1)), SCN_NOT_FOUND, "scale");
    assert_refused(put(id, "Transfrom", "scale", INT(1)), SCN_NOT_FOUND, "Transform");
    assert_string_equal(components_of(id), "0:   ");
}

TEST(one_bad_struct_refuses_them_all) {
    plant(SCN_SCENE, "A B");
    const scn_layout *sign = LAYOUT("Sign", scn_slice, NULL, {"text", SCN_STRING});
    const scn_slice texts[] = {{"fine", 4}, {"\xff", 1}};
    assert_status(scn_component_set(txn, sign, IDS(the('A'), the('B')), texts), SCN_INVALID);
    assert_status(scn_schema_count(txn, "Sign", &(uint64_t){0}), SCN_NOT_FOUND);
    const scn_layout *ref = LAYOUT("Ref", scn_id, NULL, {"to", SCN_ENTITY});
    assert_int_not_equal(scn_component_set(txn, ref, IDS(the('A')), &(scn_id){99}), SCN_OK);
    assert_string_equal(components_of(the('A')), "0:   ");
}

TEST(borrowed_values_may_be_written_back) {
    plant(SCN_SCENE, "A B");
    const scn_layout *sign = LAYOUT("Sign", scn_slice, NULL, {"text", SCN_STRING});
    scn_slice texts[] = {{"short", 5}, {repeated('x', 900), 900}};
    assert_ok(scn_component_set(txn, sign, IDS(the('A'), the('B')), texts));
    assert_ok(scn_component_get(txn, sign, IDS(the('A'), the('B')), texts, NULL));
    assert_ok(scn_component_set(txn, sign, IDS(the('B'), the('A')), texts));
    assert_string_equal(field_of(the('B'), "Sign", "text"), "\"short\"");
    scn_value value;
    assert_ok(scn_field_get(txn, the('A'), "Sign", "text", &value));
    assert_ok(put(the('B'), "Sign", "text", value));
    assert_contains(field_of(the('B'), "Sign", "text"), repeated('x', 900));
}

TEST(names_that_differ_only_in_case_are_refused) {
    define("Health", "hp", SCN_I32, 0);
    assert_refused(scn_schema_define(txn, &(scn_component_info){"health"}), SCN_EXISTS, "Health");
    scn_field_info clash = {"HP", SCN_I32};
    assert_refused(scn_schema_define(txn, &(scn_component_info){"Health", &clash, 1}), SCN_EXISTS,
                   "hp");
    define("Body", "at", SCN_VEC3, 0);
    clash.name = "at_x";
    assert_status(scn_schema_define(txn, &(scn_component_info){"Body", &clash, 1}), SCN_EXISTS);
}

TEST(a_layout_must_describe_a_possible_struct) {
    const scn_field bad[][2] = {
        {{"a", SCN_I32, 0, 0}, {"a", SCN_I32, 0, 4}},
        {{"a", SCN_I32, 0, 0}, {"b", SCN_I64, 0, 4}},
        {{"a", SCN_I32, 0, 0}, {"", SCN_I32, 0, 4}},
        {{"a", SCN_I32, 0, 0}, {"b", 99, 0, 4}},
        {{"a", SCN_I32, 0, 0}, {"b", SCN_I8, 5, 4}},
        {{"a", SCN_I32, 0, 0}, {"b", SCN_I8, 0, SIZE_MAX}},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        scn_layout_desc desc = {sizeof desc, "Bad", 8, bad[i], 2};
        scn_layout *layout;
        assert_status(scn_layout_create(&desc, &layout, NULL), i ? SCN_INVALID : SCN_EXISTS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(every_type_comes_back_alone_in_an_array_and_in_a_list),
        STAGED(structs_are_set_and_got_many_at_a_time),
        STAGED(the_last_struct_for_an_entity_wins),
        STAGED(a_partial_struct_leaves_the_other_fields_alone),
        STAGED(add_skips_what_the_entity_has_and_says_so),
        STAGED(components_are_listed_in_the_order_of_their_types),
        STAGED(a_field_refuses_what_does_not_fit_and_changes_nothing),
        STAGED(one_bad_struct_refuses_them_all),
        STAGED(borrowed_values_may_be_written_back),
        STAGED(names_that_differ_only_in_case_are_refused),
        STAGED(a_layout_must_describe_a_possible_struct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
