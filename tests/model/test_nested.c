/* Structs, enums, maps, optionals and `any`, through the C API. */
#include "db/components/component.h"
#include "db/schema/field_path.h"

#include "tests/model/nested.h"
#include "tests/support/scene.h"

typedef enum Stage { IDLE, ACTIVE, DONE } Stage;

typedef struct Item {
    scn_slice id;
    int32_t count;
    scn_id maker;
} Item;

typedef struct Quest {
    Stage stage;
    scn_slice targets;
} Quest;

typedef struct QuestEntry {
    scn_slice name;
    Quest quest;
} QuestEntry;

typedef struct Bag {
    scn_slice items, quests;
    const Item *held;
    scn_slice grid;
    scn_value extra;
    char label[8];
} Bag;

static const scn_member item_members[] = {SCN_MEMBER(Item, id, "string"),
                                          SCN_MEMBER(Item, count, "i32"),
                                          SCN_MEMBER(Item, maker, "entity")};
static const scn_member quest_members[] = {SCN_MEMBER(Quest, stage, "Stage"),
                                           SCN_MEMBER(Quest, targets, "vec3[]")};
static const scn_member bag_members[] = {
    SCN_MEMBER(Bag, items, "Item[]"), SCN_MEMBER(Bag, quests, "map<string, Quest>"),
    SCN_MEMBER(Bag, held, "Item?"),   SCN_MEMBER(Bag, grid, "u16[][]"),
    SCN_MEMBER(Bag, extra, "any"),    SCN_MEMBER(Bag, label, "char[8]")};
static const scn_member line_members[] = {{"text", "string"}, {"replies", "Line[]"}};
static const Item item_defaults = {.count = 1};
static const scn_struct_desc structs[] = {{"Item", sizeof(Item), item_members, 3, &item_defaults},
                                          {"Quest", sizeof(Quest), quest_members, 2},
                                          {"Line", 0, line_members, 2}};
static const scn_enumerator stages[] = {{"idle", IDLE}, {"active", ACTIVE}, {"done", DONE}};
static const scn_enum_desc enums[] = {{"Stage", sizeof(Stage), stages, 3}};
static const scn_types types = {structs, COUNT_OF(structs), enums, 1};

static const scn_layout *bag_layout(void) {
    return nested_layout((scn_struct_desc){"Bag", sizeof(Bag), bag_members, COUNT_OF(bag_members)},
                         &types);
}

static scn_id with_bag(const char *value) {
    scn_id id = make(SCN_SCENE, NULL);
    assert_txn_ok(txn, write_as(bag_layout(), id, value));
    return id;
}

TEST(a_program_sets_and_gets_its_own_structs_whole) {
    const scn_layout *layout = bag_layout();
    scn_id id = make(SCN_SCENE, "Player");
    Item items[] = {{SLICE("sword"), 1, id}, {SLICE("arrow"), 20}};
    QuestEntry quests[] = {{SLICE("wolves"), {ACTIVE, {(float[]){1, 2, 3}, 1}}},
                           {SLICE("rats"), {DONE}}};
    scn_slice grid[] = {{(uint16_t[]){1, 2}, 2}, {NULL, 0}};
    Bag bag = {{items, 2}, {quests, 2}, &items[1], {grid, 2}, parsed("{ b: @1, a: [1, \"x\"] }"),
               "kit"};
    assert_txn_ok(txn, scn_component_set(txn, layout, &id, 1, &bag));
    reopen();
    assert_string_equal(read_as(layout, id),
                        "{ items: [{ id: \"sword\", count: 1, maker: @1 }, { id: \"arrow\", count: "
                        "20, maker: null }], "
                        "quests: { \"rats\": { stage: \"done\", targets: [] }, "
                        "\"wolves\": { stage: \"active\", targets: [[1.0, 2.0, 3.0]] } }, "
                        "held: { id: \"arrow\", count: 20, maker: null }, grid: [[1, 2], []], "
                        "extra: { \"a\": [1, \"x\"], \"b\": @1 }, label: \"kit\" }");
    scn_txn *reader = scene_read(db);
    Bag back;
    assert_ok(scn_component_get(reader, layout, &id, 1, &back, NULL));
    assert_int_equal(back.held->count, 20);
    const QuestEntry *wolves = (const QuestEntry *)back.quests.data + 1;
    assert_int_equal(wolves->quest.stage, ACTIVE);
    assert_true(((const float *)wolves->quest.targets.data)[2] == 3);
    scn_txn_abort(reader);
    uint64_t revision = scn_txn_revision(txn);
    assert_ok(scn_component_set(txn, layout, &id, 1, &bag));
    assert_int_equal(commit(), revision);
}

TEST(a_path_reads_writes_and_removes_a_part) {
    scn_id id = with_bag("{ items: [{ id: \"sword\" }, { id: \"arrow\", count: 20 }] }");
    assert_string_equal(part_of(id, "Bag", "items", "[1, count]"), "20");
    assert_string_equal(part_of(id, "Bag", "items", "[2, count]"), "null");
    assert_string_equal(part_of(id, "Bag", "quests", "[rats, stage]"), "null");
    assert_string_equal(part_of(id, "Bag", "held", "[id]"), "null");
    assert_ok(put_part(id, "Bag", "items", "[2, id]", "\"rope\""));
    assert_ok(remove_part(id, "Bag", "items", "[0]"));
    assert_string_equal(part_of(id, "Bag", "items", "[1]"),
                        "{ id: \"rope\", count: 1, maker: null }");
    assert_ok(put_part(id, "Bag", "quests", "[rats, targets, 0, y]", "2"));
    assert_ok(put_part(id, "Bag", "quests", "[bats]", "{ stage: done }"));
    assert_string_equal(part_of(id, "Bag", "quests", "[rats]"),
                        "{ stage: \"idle\", targets: [[0.0, 2.0, 0.0]] }");
    assert_ok(remove_part(id, "Bag", "quests", "[rats]"));
    assert_string_equal(field_of(id, "Bag", "quests"),
                        "{ \"bats\": { stage: \"done\", targets: [] } }");
    assert_ok(put_part(id, "Bag", "held", "[count]", "3"));
    assert_string_equal(part_of(id, "Bag", "held", "[count]"), "3");
    assert_ok(put_part(id, "Bag", "extra", "[a, 0, b]", "@1"));
    assert_string_equal(field_of(id, "Bag", "extra"), "{ \"a\": [{ \"b\": @1 }] }");
    assert_string_equal(part_of(id, "Bag", "extra", "[a, 0, b]"), "@1");

    assert_refused(put_part(id, "Bag", "items", "[3, id]", "\"x\""), SCN_OUT_OF_RANGE,
                   "length is 2");
    assert_refused(put_part(id, "Bag", "items", "[0, cuont]", "1"), SCN_NOT_FOUND,
                   "mean \"count\"");
    assert_refused(put_part(id, "Bag", "items", "[0, count]", "\"x\""), SCN_WRONG_TYPE,
                   "Item.count");
    assert_refused(put_part(id, "Bag", "items", "[id]", "1"), SCN_WRONG_TYPE, "Item[]");
    assert_refused(put_part(id, "Bag", "quests", "[bats, stage]", "dnoe"), SCN_OUT_OF_RANGE,
                   "\"done\"");
    assert_refused(remove_part(id, "Bag", "quests", "[rats]"), SCN_NOT_FOUND, "\"rats\"");
    assert_refused(remove_part(id, "Bag", "items", "[0, id]"), SCN_WRONG_TYPE, "cannot lose");
    assert_refused(put(id, "Bag", "quests", parsed("{ a: {}, a: {} }")), SCN_INVALID, "twice");
    assert_refused(put(id, "Bag", "extra", parsed("{ 1.5: 2 }")), SCN_WRONG_TYPE, "keys");
    assert_refused(put(id, "Bag", "held", parsed("{ maker: @9 }")), SCN_OUT_OF_RANGE,
                   "never existed");
}

TEST(plain_structs_and_enums_stay_in_the_row) {
    scn_types plain = {ALL(scn_struct_desc, STRUCT("Base", {"alive", "bool"}, {"hp", "f32"})),
                       enums, 1};
    assert_ok(
        scn_schema_declare(txn, &plain, &STRUCT("Stats", {"stage", "Stage"}, {"base", "Base[2]"})));
    scn_id id = make(SCN_SCENE, NULL);
    assert_ok(put_part(id, "Stats", "base", "[1, hp]", "7"));
    const sdb_type *type = sdb_type_find(txn, "Stats");
    sdb_row_place place = sdb_field_place(&type->fields[1], VALUES(INT(1), TEXT("hp")));
    assert_int_equal(place.type->kind, SCN_F32);
    assert_int_equal(type->rows.width, 16);
    char row[16];
    sdb_row_read(txn, type, id, row);
    assert_memory_equal(row + place.offset, &(float){7}, sizeof(float));
}

TEST(a_cut_character_costs_only_itself) {
    const scn_layout *layout = bag_layout();
    scn_id id = make(SCN_SCENE, NULL);
    Bag bag = {.label = "Zo\xc3\xab \xe2\x82"};
    assert_ok(scn_component_set(txn, layout, &id, 1, &bag));
    assert_string_equal(field_of(id, "Bag", "label"), "\"Zo\xc3\xab \"");
    memcpy(bag.label, "123456\xc3\xab", sizeof bag.label);
    assert_ok(scn_component_set(txn, layout, &id, 1, &bag));
    assert_string_equal(field_of(id, "Bag", "label"), "\"123456\"");
    strcpy(bag.label, "a\xff"
                      "b");
    assert_refused(scn_component_set(txn, layout, &id, 1, &bag), SCN_INVALID, "not UTF-8");
    assert_refused(put(id, "Bag", "label", TEXT("12345678")), SCN_OUT_OF_RANGE, "char[8]");
}

TEST(nesting_has_a_limit_and_a_cycle_meets_it) {
    typedef struct Line {
        scn_slice text, replies;
    } Line;
    const scn_layout *layout = nested_layout(STRUCT("Talk", {"first", "Line"}), &types);
    scn_id id = make(SCN_SCENE, NULL);
    Line lines[SCN_MAX_VALUE_DEPTH / 2 + 1] = {0};
    for (size_t at = 0; at + 1 < COUNT_OF(lines); at++)
        lines[at].replies = (scn_slice){&lines[at + 1], 1};
    assert_txn_ok(txn, scn_component_set(txn, layout, &id, 1, &lines[1]));
    assert_ok(scn_component_get(txn, layout, &id, 1, &(Line){0}, NULL));
    assert_refused(scn_component_set(txn, layout, &id, 1, lines), SCN_LIMIT, "limit of 100");
    lines[0].replies.data = lines;
    assert_refused(scn_component_set(txn, layout, &id, 1, lines), SCN_LIMIT, "limit of 100");
}

TEST(a_type_that_cannot_be_is_refused) {
    static const struct {
        const char *type;
        scn_status status;
        const char *complaint;
    } cases[] = {{"S", SCN_INVALID, "contains itself"},
                 {"S[2]", SCN_INVALID, "contains itself"},
                 {"map<f32, i8>", SCN_INVALID, "keys"},
                 {"i8??", SCN_INVALID, "can be null"},
                 {"entity?", SCN_INVALID, "can be null"},
                 {"char", SCN_INVALID, "length"},
                 {"i8[0]", SCN_INVALID, "length"},
                 {"map<i8 i8>", SCN_INVALID, "\",\""},
                 {"f23", SCN_NOT_FOUND, "no struct or enum"},
                 {"string[9999][9999]", SCN_LIMIT, "1 MiB"}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        scn_types bad = {ALL(scn_struct_desc, STRUCT("S", {"f", cases[at].type}))};
        assert_refused(scn_schema_declare(txn, &bad, NULL), cases[at].status, cases[at].complaint);
    }
    scn_value endless = parsed("[{}]");
    scn_types bad = {ALL(scn_struct_desc, STRUCT("S", {"f", "S[]", .default_value = &endless}))};
    assert_refused(scn_schema_declare(txn, &bad, NULL), SCN_INVALID,
                   "default that contains itself");
    assert_int_equal(format_version(), 1);
}

TEST(references_are_remapped_and_found_at_any_depth) {
    scn_id outside = make(SCN_SCENE, NULL), root = with_bag("{}"), inner = make(root, NULL), prefab;
    assert_int_equal(inner, 3);
    assert_ok(put(root, "Bag", "items", parsed("[{ maker: @3 }, { maker: @1 }]")));
    scn_id later = make(SCN_SCENE, NULL);
    assert_ok(put(root, "Bag", "extra", parsed("{ @3: [@2], @4: 0 }")));
    assert_ok(scn_prefab_create(txn, root, SCN_SHELF, "P", &prefab));
    assert_string_equal(part_of(prefab, "Bag", "items", "[0, maker]"), "@6");
    assert_string_equal(part_of(prefab, "Bag", "items", "[1, maker]"), "@1");
    assert_string_equal(field_of(prefab, "Bag", "extra"), "{ @4: 0, @6: [@5] }");
    scn_referrer found[4];
    size_t count;
    assert_ok(scn_entity_referrers(txn, outside, found, 4, &count));
    assert_int_equal(count, 2);
    assert_int_equal(found[1].entity, prefab);
    assert_string_equal(found[1].field, "items");
    assert_ok(scn_entity_referrers(txn, later, found, 4, &count));
    assert_string_equal(found[0].field, "extra");
}

TEST(a_batch_copies_nested_values_and_resolves_their_placeholders) {
    const scn_layout *layout = bag_layout();
    scn_batch *batch;
    scn_id ids[2];
    assert_ok(
        scn_batch_create(&(scn_batch_options){sizeof(scn_batch_options), true}, &batch, NULL));
    assert_ok(scn_batch_entity_create(batch, SCN_SCENE, "Smith", &ids[1]));
    ids[0] = 77;
    Item items[] = {{SLICE("lost")}, {SLICE("axe"), 2, ids[1]}};
    Bag bags[] = {{{items, 1}}, {{items + 1, 1}, .extra = ENTITY(ids[1])}};
    assert_ok(scn_batch_component_set(batch, layout, ids, 2, bags));
    scn_entry maker = {TEXT("maker"), ENTITY(ids[1])};
    assert_ok(scn_batch_field_set(
        batch, ids[1], "Bag", &(scn_named_value){"held", {SCN_KIND_MAP, .data = &maker, .size = 1}},
        1));
    memset(items, 0xff, sizeof items);
    memset(&maker, 0xff, sizeof maker);
    assert_txn_ok(txn, scn_batch_apply(txn, batch, NULL));
    scn_batch_destroy(batch);
    assert_string_equal(field_of(1, "Bag", "items"), "[{ id: \"axe\", count: 2, maker: @1 }]");
    assert_string_equal(field_of(1, "Bag", "extra"), "@1");
    assert_string_equal(part_of(1, "Bag", "held", "[maker]"), "@1");
}

TEST(a_binding_reads_and_writes_packed_bytes) {
    static const char packed[] = "\x02\0\0\0"
                                 "\x0a"
                                 "\x01z\x02\x07\x08"
                                 "\x01y\x01\x09"
                                 "";
    const scn_layout *layout =
        nested_layout(STRUCT("C", {"stage", "Stage"}, {"m", "map<string, u8[]>"}), &types);
    scn_id id = make(SCN_SCENE, NULL);
    char bytes[sizeof packed];
    memcpy(bytes, packed, sizeof packed);
    assert_refused(scn_component_set_encoded(txn, layout, &id, 1, bytes, 15), SCN_INVALID,
                   "malformed");
    assert_int_equal(format_version(), 1);
    bytes[4] = 9;
    assert_refused(scn_component_set_encoded(txn, layout, &id, 1, bytes, 15), SCN_INVALID,
                   "not 1 values");
    assert_txn_ok(txn, scn_component_set_encoded(txn, layout, &id, 1, bytes, 14));
    assert_string_equal(read_as(layout, id),
                        "{ stage: \"done\", m: { \"y\": [9], \"z\": [7, 8] } }");
    scn_slice back;
    assert_ok(scn_component_get_encoded(txn, layout, &id, 1, &back, NULL));
    assert_int_equal(back.count, 14);
    assert_memory_equal(back.data, "\x02\0\0\0\x09\x01y\x01\x09\x01z\x02\x07\x08", 14);
}

static void count_arrows(void *context, const scn_hook_call *call) {
    const Bag *bag = call->value;
    *(int *)context += ((const Item *)bag->items.data)->count;
}

TEST(hooks_see_a_change_deep_inside) {
    scn_id id = with_bag("{ items: [{ id: \"arrow\", count: 20 }], extra: { a: [\"x\"] } }");
    commit();
    scn_runtime *runtime;
    int total = 0;
    assert_ok(scn_runtime_create(db, &runtime, NULL));
    scn_hooks hooks = {sizeof hooks, &total, .added = count_arrows, .changed = count_arrows};
    assert_ok(scn_runtime_register(runtime, bag_layout(), &hooks, NULL));
    assert_ok(scn_runtime_update(runtime, NULL));
    begin();
    assert_ok(put_part(id, "Bag", "items", "[0, count]", "19"));
    commit();
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_int_equal(total, 39);
    begin(); /* a field that the layout lacks is no change to it */
    assert_ok(scn_schema_declare(
        txn, &(scn_types){ALL(scn_struct_desc, STRUCT("Item", {"wear", "f32"}))}, NULL));
    assert_ok(put_part(id, "Bag", "items", "[0, wear]", "1"));
    commit();
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_int_equal(total, 39);
    scn_runtime_destroy(runtime);
}

TEST(the_schema_describes_itself) {
    with_bag("{}");
    scn_struct_desc bag;
    scn_types stored;
    scn_type_info info;
    assert_ok(scn_schema_describe(txn, "Bag", &bag));
    assert_string_equal(bag.members[1].type, "map<string, Quest>");
    assert_ok(scn_schema_type_info(txn, bag.members[1].type, &info));
    assert_int_equal(info.type, SCN_MAP);
    assert_string_equal(info.key, "string");
    assert_string_equal(info.element, "Quest");
    assert_ok(scn_schema_types(txn, &stored));
    assert_int_equal(stored.struct_count, 2); /* Line is not used */
    assert_string_equal(literal(*stored.structs[0].members[1].default_value), "1");
    assert_string_equal(stored.enums[0].enumerators[2].name, "done");
}

TEST(a_file_stays_at_format_1_until_it_stores_a_new_type) {
    const char *old = fresh_path(".scndb"), *new = fresh_path(".scndb");
    scn_savepoint point;
    assert_ok(scn_schema_declare(txn, NULL, &STRUCT("Old", {"names", "string[]"}, {"at", "vec2"})));
    assert_ok(scn_schema_declare(txn, NULL, &STRUCT("Old", {"at", "vec3[]"})));
    assert_ok(scn_schema_rename(txn, "Old", "Older"));
    reopen();
    assert_int_equal(format_version(), 1);
    assert_ok(scn_db_save(db, old, NULL, NULL, NULL));
    for (int way = 0; way < 4; way++) {
        scn_value map = parsed("[{ a: 1 }]");
        assert_ok(scn_savepoint_begin(txn, &point));
        if (way == 0) assert_ok(scn_schema_declare(txn, &types, NULL));
        if (way == 1) assert_ok(scn_schema_declare(txn, NULL, &STRUCT("New", {"grid", "u8[][]"})));
        if (way == 2) assert_ok(scn_meta_set(txn, "slot", &map));
        if (way == 3) assert_ok(scn_schema_drop(txn, "Older"));
        assert_int_equal(format_version(), 2);
        assert_ok(scn_savepoint_rollback(txn, point));
        assert_int_equal(format_version(), 1);
    }
    with_bag("{}");
    reopen();
    assert_int_equal(format_version(), 2);
    assert_ok(scn_db_save(db, new, NULL, NULL, NULL));
    assert_ok(scn_txn_restore(txn, old));
    reopen();
    assert_int_equal(format_version(), 1);
    assert_ok(scn_txn_restore(txn, new));
    reopen();
    assert_int_equal(format_version(), 2);
}

/* Every byte of a value and of the definitions, changed in several ways. */
TEST(a_damaged_value_or_definition_gives_a_status) {
    const scn_layout *layout = bag_layout();
    scn_id id = with_bag(
        "{ items: [{ id: \"a\", maker: @1 }], quests: { a: { targets: [[1, 2, 3]] }, b: {} }, "
        "held: {}, grid: [[1], []], extra: { 1: [\"x\", @1], k: null } }");
    const sdb_type *type = sdb_type_find(txn, "Bag");
    sdb_pair blobs[7] = {{SDB_COLUMN_TYPES, 0}, {SDB_COLUMN_TYPES, type->number}};
    for (size_t at = 0; at < 5; at++) blobs[2 + at] = (sdb_pair){type->fields[at].column, id};
    commit();
    size_t refused = 0;
    for (const sdb_pair *blob = blobs; blob < blobs + COUNT_OF(blobs); blob++) {
        for (size_t step = 0, size = 1; step < 16 * size; step++) {
            begin();
            sdb_bytes stored = sdb_blobs_get(&txn->store, blob->key, blob->value);
            size = stored.size;
            uint8_t byte = ((const uint8_t *)stored.data)[step / 16] ^
                           (uint8_t[]) { 1, 2, 0x21, 0x80 }[step % 4];
            sdb_blobs_splice(&txn->store, blob->key, blob->value, step / 16, 1,
                             (sdb_bytes){&byte, 1});
            scn_status status;
            switch (step / 4 % 4) {
            case 0: status = scn_component_get(txn, layout, &id, 1, &(Bag){0}, NULL); break;
            case 1: status = put_part(id, "Bag", "quests", "[c, stage]", "done"); break;
            case 2: status = scn_prefab_create(txn, id, SCN_SHELF, NULL, &(scn_id){0}); break;
            default:
                status = scn_schema_declare(
                    txn,
                    &(scn_types){ALL(scn_struct_desc, STRUCT("Item", {"count", "i64"}),
                                     STRUCT("Quest", {"x", "u8"}))},
                    NULL);
            }
            refused += status == SCN_DAMAGED;
            scn_txn_abort(txn);
            txn = NULL;
        }
    }
    assert_true(refused > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(a_program_sets_and_gets_its_own_structs_whole),
        STAGED(a_path_reads_writes_and_removes_a_part),
        STAGED(plain_structs_and_enums_stay_in_the_row),
        STAGED(a_cut_character_costs_only_itself),
        STAGED(nesting_has_a_limit_and_a_cycle_meets_it),
        STAGED(a_type_that_cannot_be_is_refused),
        STAGED(references_are_remapped_and_found_at_any_depth),
        STAGED(a_batch_copies_nested_values_and_resolves_their_placeholders),
        STAGED(a_binding_reads_and_writes_packed_bytes),
        STAGED(hooks_see_a_change_deep_inside),
        STAGED(the_schema_describes_itself),
        STAGED(a_file_stays_at_format_1_until_it_stores_a_new_type),
        STAGED(a_damaged_value_or_definition_gives_a_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
