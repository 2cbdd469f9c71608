/* Old and new builds of a game take turns on one save. */
#include "tests/model/nested.h"
#include "tests/support/scene.h"
#include "tests/support/starve.h"

#define STRUCTS(...) ALL(scn_struct_desc, __VA_ARGS__)
#define ENUMS(...) ALL(scn_enum_desc, __VA_ARGS__)

static const scn_value full = {SCN_KIND_INT, 100};

static const scn_layout *old_build(void) {
    scn_types types = {
        STRUCTS(STRUCT("Item", {"id", "string"}, {"amount", "u8"}, {"kind", "Kind"})),
        ENUMS(ENUM("Kind", {"tool", 0}, {"food", 1}))};
    return nested_layout(STRUCT("Bag", {"items", "Item[]"}, {"stash", "map<Kind, Item>"}), &types);
}

static const scn_layout *new_build(void) {
    scn_struct_desc thing =
        STRUCT("Thing", {"kind", "Kind"}, {"wear", "i32", .default_value = &full},
               {"count", "i32", 0, FORMERLY("amount")}, {"id", "string"});
    thing.former_names = FORMERLY("Item");
    scn_types types = {&thing, 1,
                       ENUMS(ENUM("Kind", {"gem", 0}, {"meal", 1, FORMERLY("food")}, {"tool", 2}))};
    return nested_layout(STRUCT("Bag", {"items", "Thing[]"}, {"stash", "map<Kind, Thing>"}),
                         &types);
}

TEST(a_new_build_reads_an_old_save_and_then_brings_it_up) {
    scn_id id = make(SCN_SCENE, NULL), other = make(SCN_SCENE, NULL);
    const char *expected =
        "{ items: [{ kind: \"meal\", wear: 100, count: 3, id: \"egg\" }], stash: {} }";
    assert_ok(write_as(old_build(), id, "{ items: [{ id: \"egg\", amount: 3, kind: food }] }"));
    assert_ok(scn_schema_declare(txn, NULL, &STRUCT("Hand", {"held", "Item"})));
    assert_ok(put(id, "Hand", "held", parsed("{ id: \"saw\", amount: 1 }")));
    reopen();
    assert_string_equal(read_as(new_build(), id), expected);
    assert_txn_ok(txn, write_as(new_build(), other, "{}"));
    reopen();
    assert_string_equal(read_as(new_build(), id), expected);
    assert_string_equal(field_of(id, "Hand", "held"),
                        "{ id: \"saw\", count: 1, kind: \"tool\", wear: 100 }");
    assert_string_equal(part_of(id, "Bag", "items", "[0, amount]"), "3");
}

TEST(an_old_build_keeps_the_fields_and_members_that_it_does_not_know) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(write_as(old_build(), id, "{}"));
    assert_ok(write_as(
        new_build(), id,
        "{ items: [{ id: \"saw\", wear: 1, kind: tool }, { id: \"ruby\", wear: 2, kind: gem }, "
        "{ id: \"egg\", wear: 3, kind: meal }, { id: \"egg\", wear: 4, count: 9, kind: meal }], "
        "stash: { gem: { wear: 5 }, tool: { wear: 6 } } }"));
    assert_contains(read_as(old_build(), id), "{ id: \"ruby\", amount: 0, kind: 2 }");
    assert_txn_ok(
        txn,
        write_as(old_build(), id,
                 "{ items: [{ id: \"egg\", amount: 9, kind: food }, { id: \"nail\" }, "
                 "{ id: \"ruby\", amount: 7, kind: 2 }], stash: { 2: { amount: 1 }, food: {} } }"));
    assert_string_equal(field_of(id, "Bag", "items"),
                        "[{ id: \"egg\", count: 9, kind: \"meal\", wear: 4 }, "
                        "{ id: \"nail\", count: 0, kind: \"tool\", wear: 100 }, "
                        "{ id: \"ruby\", count: 7, kind: \"gem\", wear: 2 }]");
    assert_string_equal(part_of(id, "Bag", "stash", "[gem, wear]"), "5");
    assert_string_equal(part_of(id, "Bag", "stash", "[food, wear]"), "100");
    assert_refused(write_as(old_build(), id, "{ items: [{ kind: 3 }] }"), SCN_OUT_OF_RANGE,
                   "no member");
    assert_ok(put_part(id, "Bag", "items", "[0, count]", "300"));
    assert_refused(scn_component_get(txn, old_build(), &id, 1, (scn_slice[2]){{0}}, NULL),
                   SCN_OUT_OF_RANGE, "Item.amount (u8) cannot hold 300");
}

/* The old build writes, the new one reads and writes, the old one reads and writes again. */
typedef struct change {
    const char *old_type, *new_type;
    const char *first, *new_reads, *second, *old_reads, *third, *last;
} change;

static const change changes[] = {
    {"i8[2]", "i8[3]", "[1, 2]", "[1, 2, 0]", "[3, 4, 5]", "[3, 4]", "[6, 7]", "[6, 7, 5]"},
    {"string[1]", "string[]", "[\"a\"]", "[\"a\"]", "[\"b\", \"c\"]", "[\"b\"]", "[\"d\"]",
     "[\"d\", \"c\"]"},
    {"i8[2]", "f32[]", "[1, 2]", "[1.0, 2.0]", "[3]", "[3, 0]", "[3, 0]", "[3.0]"},
    {"entity", "entity[]", "@1", "[@1]", "[]", "null", "null", "[]"},
    {"u8", "u16[]", "1", "[1]", "[2, 300]", "2", "4", "[4, 300]"},
    {"vec2", "vec3", "[1, 2]", "[1.0, 2.0, 0.0]", "[3, 4, 5]", "[3.0, 4.0]", "[6, 7]",
     "[6.0, 7.0, 5.0]"},
    {"bool", "i32", "true", "1", "5", "true", "true", "5"},
    {"bool", "u8", "false", "0", "5", "true", "false", "0"},
    {"i16", "E", "20", "\"b\"", "a", "10", "20", "\"b\""},
    {"map<u8, bool>", "map<E, i8>", "{ 20: true }", "{ \"b\": 1 }", "{ a: 3 }", "{ 10: true }",
     "{ 10: true, 20: true }", "{ \"a\": 3, \"b\": 1 }"},
    {"f32", "f32?", "1.5", "1.5", "null", "0.0", "0", "null"},
    {"string", "string?", "\"a\"", "\"a\"", "null", "\"\"", "\"b\"", "\"b\""},
    {"char[3]", "char[9]", "\"ab\"", "\"ab\"", "\"a\xc3\xab\"", "\"a\"", "\"a\"", "\"a\xc3\xab\""},
    {"char[3]", "string", "\"ab\"", "\"ab\"", "\"long\"", "\"lo\"", "\"x\"", "\"x\""},
};

/* The same field, as a component's own or as that of a struct in a list. */
static const scn_layout *holder(size_t number, const char *type, bool nested) {
    char name[16], list[20];
    snprintf(name, sizeof name, "C%zu_%d", number, nested);
    snprintf(list, sizeof list, "%s[]", name);
    scn_types types = {STRUCTS(STRUCT(name, {"f", type})), ENUMS(ENUM("E", {"a", 10}, {"b", 20}))};
    return nested_layout(STRUCT(name, {"f", nested ? list : type}), &types);
}

static const char *held(const char *value, bool nested) {
    static char text[128];
    snprintf(text, sizeof text, nested ? "{ f: [{ f: %s }] }" : "{ f: %s }", value);
    return text;
}

TEST(everyday_changes_convert_in_both_directions_at_any_depth) {
    scn_id id = make(SCN_SCENE, NULL), other = make(SCN_SCENE, NULL);
    for (size_t at = 0; at < 2 * COUNT_OF(changes); at++) {
        const change *each = &changes[at / 2];
        bool nested = at % 2;
        const scn_layout *old = holder(at, each->old_type, nested),
                         *new = holder(at, each->new_type, nested);
        assert_txn_ok(txn, write_as(old, id, held(each->first, nested)));
        assert_string_equal(read_as(new, id), held(each->new_reads, nested));
        assert_txn_ok(txn, write_as(new, other, "{}"));
        assert_string_equal(read_as(new, id), held(each->new_reads, nested));
        assert_txn_ok(txn, write_as(new, id, held(each->second, nested)));
        assert_string_equal(read_as(old, id), held(each->old_reads, nested));
        assert_txn_ok(txn, write_as(old, id, held(each->third, nested)));
        assert_string_equal(read_as(new, id), held(each->last, nested));
    }
}

TEST(a_longer_value_takes_the_rest_from_the_new_default) {
    scn_id id = make(SCN_SCENE, NULL);
    scn_value ones = parsed("[1, 1, 1]");
    assert_ok(
        write_as(nested_layout(STRUCT("C", {"scale", "vec2"}), NULL), id, "{ scale: [2, 3] }"));
    const scn_layout *new =
        nested_layout(STRUCT("C", {"scale", "vec3", .default_value = &ones}), NULL);
    assert_string_equal(read_as(new, id), "{ scale: [2.0, 3.0, 1.0] }");
    assert_ok(write_as(new, make(SCN_SCENE, NULL), "{}"));
    assert_string_equal(field_of(id, "C", "scale"), "[2.0, 3.0, 1.0]");
}

TEST(an_integer_means_the_member_that_has_it_in_the_program) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(scn_schema_declare(txn, &(scn_types){NULL, 0, ENUMS(ENUM("E", {"a", 0}, {"b", 1}))},
                                 &STRUCT("C", {"f", "i32"})));
    scn_types swapped = {NULL, 0, ENUMS(ENUM("E", {"b", 0}, {"a", 1}))};
    assert_ok(put(id, "C", "f", INT(2)));
    assert_refused(scn_schema_declare(txn, &swapped, &STRUCT("C", {"f", "E"})), SCN_OUT_OF_RANGE,
                   "cannot hold 2, which is no member of E");
    assert_ok(put(id, "C", "f", INT(1)));
    assert_ok(scn_schema_declare(txn, &swapped, &STRUCT("C", {"f", "E"})));
    assert_string_equal(field_of(id, "C", "f"), "\"a\"");
}

TEST(what_does_not_convert_is_named_and_changes_nothing) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(write_as(old_build(), id, "{ items: [{}] }"));
    scn_types types = {STRUCTS(STRUCT("Item", {"more", "u8"}, {"id", "i32"}))};
    assert_refused(scn_schema_declare(txn, &types, NULL), SCN_WRONG_TYPE,
                   "Item.id is stored as string, which does not convert to i32");
    assert_refused(
        scn_schema_declare(txn, &(scn_types){STRUCTS(STRUCT("Kind", {"a", "u8"}))}, NULL),
        SCN_WRONG_TYPE, "stored as an enum");
    assert_string_equal(field_of(id, "Bag", "items"), "[{ id: \"\", amount: 0, kind: \"tool\" }]");
}

TEST(a_struct_moves_out_of_the_row_and_back) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(scn_schema_declare(txn, &(scn_types){STRUCTS(STRUCT("S", {"hp", "i8"}))},
                                 &STRUCT("C", {"s", "S[2]"}, {"after", "i32"})));
    assert_ok(put(id, "C", "s", parsed("[{ hp: 1 }, { hp: 2 }]")));
    assert_ok(put(id, "C", "after", INT(3)));
    scn_value note = TEXT("hi");
    assert_ok(scn_schema_declare(
        txn, &(scn_types){STRUCTS(STRUCT("S", {"note", "string", .default_value = &note}))}, NULL));
    assert_ok(scn_schema_rename_member(txn, "S", "hp", "life"));
    reopen();
    assert_string_equal(part_of(id, "C", "s", "[1]"), "{ life: 2, note: \"hi\" }");
    assert_ok(scn_schema_drop_member(txn, "S", "note"));
    assert_string_equal(field_of(id, "C", "s"), "[{ life: 1 }, { life: 2 }]");
    assert_string_equal(field_of(id, "C", "after"), "3");
}

TEST(a_component_is_renamed_and_dropped) {
    scn_id id = make(SCN_SCENE, NULL);
    size_t count;
    assert_ok(write_as(old_build(), id, "{ items: [{ id: \"egg\" }] }"));
    define("Other", "x", SCN_I8, 0);
    assert_refused(scn_schema_rename(txn, "Bag", "Other"), SCN_EXISTS, "already");
    assert_refused(scn_schema_drop(txn, "Transform"), SCN_INVALID, "built in");
    assert_ok(scn_schema_rename(txn, "Bag", "Pack"));
    assert_string_equal(part_of(id, "Pack", "items", "[0, id]"), "\"egg\"");
    assert_contains(read_as(old_build(), id), "egg");
    assert_ok(scn_schema_drop(txn, "Pack"));
    reopen();
    assert_ok(scn_component_list(txn, id, NULL, 0, &count));
    assert_int_equal(count, 0);
    assert_ok(scn_schema_list(txn, NULL, 0, &count));
    assert_int_equal(count, 3);
    assert_status(scn_schema_count(txn, "Bag", &(uint64_t){0}), SCN_NOT_FOUND);
    define("Pack", "items", SCN_F32, 0);
    assert_ok(put(id, "Pack", "items", INT(1)));
}

static const char *selected(const char *statement) {
    scn_session *session;
    scn_rows *rows;
    const scn_value *values;
    scn_error error;
    assert_ok(scn_session_open(db, NULL, &session, NULL));
    if (scn_session_execute(session, statement, &rows, &error) != SCN_OK)
        fail_msg("%s", error.message);
    assert_ok(scn_rows_next(rows, &values, NULL));
    const char *text = literal(*values);
    scn_rows_close(rows);
    scn_session_close(session);
    return text;
}

TEST(the_mirror_follows_components_that_swap_names_or_go) {
    if (!WITH_SQL) skip();
    scn_id id = make(SCN_SCENE, NULL);
    const char *const names[] = {"A", "B", "Gone"};
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        define(names[at], "x", SCN_I8, 0);
        assert_ok(put(id, names[at], "x", INT((int64_t)at)));
    }
    commit();
    assert_string_equal(selected("sql select x from c_Gone"), "2");
    begin();
    assert_ok(scn_schema_rename(txn, "B", "C"));
    assert_ok(scn_schema_rename(txn, "A", "B"));
    assert_ok(scn_schema_drop(txn, "Gone"));
    assert_ok(scn_schema_declare(txn, &(scn_types){STRUCTS(STRUCT("S", {"a", "u8"}))}, NULL));
    commit();
    assert_string_equal(selected("sql select c_B.x * 10 + c_C.x + 100 from c_B, c_C"), "101");
    assert_string_equal(selected("sql select count(*) from sqlite_master where name = 'c_Gone'"),
                        "0");
}

TEST(a_patch_that_runs_out_of_memory_changes_nothing) {
    const scn_layout *old = old_build(), *new = new_build();
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(write_as(old, id, "{ items: [{ id: \"egg\" }] }"));
    commit();
    bool fired = true;
    for (uint64_t nth = 1; fired; nth++) {
        begin();
        starve_arm(nth);
        scn_status status =
            write_as(new, id, "{ items: [{ id: \"a\", wear: 5 }], stash: { tool: {}, gem: {} } }");
        if (status == SCN_OK)
            status = write_as(old, id, "{ items: [{}, { id: \"a\", amount: 2 }] }");
        fired = starve_disarm();
        assert_status(status, fired ? SCN_NO_MEMORY : SCN_OK);
        if (!fired) assert_string_equal(part_of(id, "Bag", "items", "[1, wear]"), "5");
        scn_txn_abort(txn);
        txn = NULL;
    }
}

TEST(a_vector_becomes_a_struct_that_starts_with_its_floats) {
    scn_id id = make(SCN_SCENE, NULL), other = make(SCN_SCENE, NULL);
    const scn_layout *old = nested_layout(STRUCT("Body", {"needs", "vec2"}), NULL);
    scn_types types = {STRUCTS(STRUCT("Needs", {"food", "f32"}, {"water", "f32"},
                                      {"sleep", "i32", .default_value = &full}),
                               STRUCT("Few", {"food", "f32"}, {"sleep", "i32"}))};
    const scn_layout *new = nested_layout(STRUCT("Body", {"needs", "Needs"}), &types);
    assert_ok(write_as(old, id, "{ needs: [1.5, 2.5] }"));
    assert_refused(write_as(nested_layout(STRUCT("Body", {"needs", "Few"}), &types), other, "{}"),
                   SCN_WRONG_TYPE, "vec2, which does not convert to Few");
    assert_string_equal(read_as(new, id), "{ needs: { food: 1.5, water: 2.5, sleep: 100 } }");
    assert_txn_ok(txn, write_as(new, other, "{ needs: { sleep: 3 } }"));
    assert_string_equal(field_of(id, "Body", "needs"), "{ food: 1.5, water: 2.5, sleep: 100 }");
    assert_txn_ok(txn, write_as(old, other, "{ needs: [4.5, 5.5] }"));
    assert_string_equal(read_as(old, other), "{ needs: [4.5, 5.5] }");
    assert_string_equal(field_of(other, "Body", "needs"), "{ food: 4.5, water: 5.5, sleep: 3 }");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_new_build_reads_an_old_save_and_then_brings_it_up),
        STAGED(an_old_build_keeps_the_fields_and_members_that_it_does_not_know),
        STAGED(everyday_changes_convert_in_both_directions_at_any_depth),
        STAGED(a_longer_value_takes_the_rest_from_the_new_default),
        STAGED(a_vector_becomes_a_struct_that_starts_with_its_floats),
        STAGED(an_integer_means_the_member_that_has_it_in_the_program),
        STAGED(what_does_not_convert_is_named_and_changes_nothing),
        STAGED(a_struct_moves_out_of_the_row_and_back),
        STAGED(a_component_is_renamed_and_dropped),
        STAGED(the_mirror_follows_components_that_swap_names_or_go),
        STAGED(a_patch_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
