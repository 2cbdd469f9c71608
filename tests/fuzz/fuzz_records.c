/* The record decoders, on a healthy scene with the input's edits to its records, as in a save that
 * someone made to do harm. Any status will do; a fault will not.
 *
 * The input's first byte picks one piece of work. The edits go into a transaction's write buffer,
 * so a run touches no file, and a sanitizer knows where each edited record ends. */
#include "tests/fuzz/fuzz.h"

#include "db/core/catalog.h"
#include "db/scene/validate.h"
#include "scenedb.h"
#include "tests/fuzz/edits.h"

static const char *const scene[] = {
    "component Unit { hp: i32 = 9, title: string = \"grunt\", foe: entity, path: vec3[] }",
    "create /Level/Camp/Orc #enemy.melee Unit { hp: 5, path: [[1, 2, 3]] } Transform { scale: 2 }",
    "create /Level/Camp/Orc/Sword #item Transform { position: [1, 0, 0] }",
    "create /Level/Aura; link /Level/Aura to /Level/Camp/Orc; set /Level/Camp/Orc Unit.foe = @2",
    "index Unit.hp; index Unit.foe; index Unit.path[*].x; index name()",
    "prefab /Level/Camp/Orc as ~/Orc; create /Horde; instantiate ~/Orc under /Horde times 3",
    "alter Unit add armor: f32 = 1; alter Unit rename title to rank",
    "disable /Level/Aura; static /Level/Camp; meta slot = \"one\"; meta seen = [1, 2.5]",
};

static const char *const reads[] = {
    "find //* select name(), depth(), tags(), world(), enabled(), parent()",
    "find ~//*[#enemy and Unit.hp < 9] select Unit.rank, Unit.foe, Unit.path, Unit.armor",
    "find /Wide/n7",
    "find /Level//*[has(.//*#item)] select count(.//*), index(), key(), locator()",
    "find #buff[key() = 2 or Unit.foe->Unit.hp > 1] select tags(), count(../*)",
    "find [Unit] select name(parent()), sum(Unit.hp) group by name(parent())",
    "find [distance([1, 0, 0]) < 3 and Transform.scale > 0] limit 9",
    "count (#item/.. union //Sw*) except /Horde//*",
    "count #item",
    "find //Orc[Unit.foe = @2] union [Unit.hp = 5] order by Unit.hp desc limit 2",
    "meta",
    "find [Bag] select Bag.items, Bag.quests, Bag.extra, Bag.grid, Bag.talk order by Bag.quests",
};

static const char *const writes[] = {
    "create /Wide/new #fresh Unit { rank: \"new\" }; rename /Wide/n9 to \"nine\"",
    "set #enemy Unit.hp = 1, Unit.rank = \"veteran\"",
    "move /Level/Camp to /Wide at 3 keep world",
    "instantiate ~/Orc under /Level times 2",
    "prefab /Horde as ~/Horde; enable //*",
    "remove #enemy #enemy.melee; alter Unit drop path; meta slot = 2",
    "move /Horde to ~/",
    "disable [Unit.hp = 9]; destroy [Unit.hp = 5] unlink keep children",
    "move /Wide/n2* to /Level; move /Level/n2* to /Wide at 1",
    "component Unit { hp: i64, path: vec3[], note: string = \"new\" }",
    "add /Wide/n1? #buff.slow Unit Transform; remove /Horde/* Unit; remove /Wide/n? #buff",
    "link /Wide/n? to /Level/Camp/Orc; unlink /Level/Aura; set /Wide/n1 key() = 7",
    "prefab /Wide",
    "destroy /Wide/n1* unlink keep children",
    "destroy tree /* with groups unlink",
};

/* As a build from before a patch knows them, and as one from after it does. */
static const scn_member item_members[2][3] = {
    {{"id", "char[6]"}, {"count", "u8"}, {"stage", "Stage"}},
    {{"stage", "Stage?"}, {"id", "string"}, {"maker", "entity"}}};
static const scn_member line_members[] = {{"to", "entity"}, {"replies", "Line[]"}};
static const scn_member bag_members[] = {{"items", "Item[]"}, {"quests", "map<Stage, Item>"},
                                         {"extra", "any"},    {"grid", "vec2[2][]"},
                                         {"talk", "Line"},    {"held", "Item"}};
static const scn_enumerator stages[2][2] = {{{"idle", 0}, {"done", 1}}, {{"done", 0}, {"lost", 5}}};

static scn_layout *bag_layout(size_t build) {
    const scn_struct_desc structs[] = {{"Item", 0, item_members[build], 3},
                                       {"Line", 0, line_members, 2}};
    scn_types types = {structs, 2, &(scn_enum_desc){"Stage", 1, stages[build], 2}, 1};
    scn_layout_desc desc = {sizeof desc, "Bag", .members = bag_members,
                            .member_count = COUNT_OF(bag_members), .types = &types};
    scn_layout *layout;
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    return layout;
}

enum { ORC = 3 };

#define NAME(text)                                                                                 \
    { SCN_KIND_STRING, .data = (text), .size = sizeof(text) - 1 }

static scn_status edit_bag(scn_txn *txn) {
    static const scn_value first = {SCN_KIND_INT}, orc = {SCN_KIND_ENTITY, ORC}, id = NAME("id");
    const struct {
        const char *field;
        scn_value path[3], value;
        size_t depth;
    } edits[] = {{"items", {first, id}, NAME("axe"), 2},
                 {"quests", {NAME("done"), id}, NAME("rats"), 2},
                 {"quests", {NAME("idle"), id}, NAME("bats"), 2},
                 {"extra", {id, first, orc}, orc, 3},
                 {"grid", {first, first, first}, first, 3},
                 {"talk", {NAME("replies"), first, NAME("to")}, orc, 3}};
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        SDB_TRY(scn_field_set_at(txn, ORC, "Bag", edits[i].field, edits[i].path, edits[i].depth,
                                 &edits[i].value));
    return SCN_OK;
}

static void use_bag(scn_txn *txn) {
    scn_id orc = ORC;
    txn->store.writable = true;
    for (size_t turn = 0; turn < 3; turn++) {
        scn_layout *layout = bag_layout(turn % 2);
        max_align_t bag[16];
        assert_true(scn_layout_describe(layout)->size <= sizeof bag);
        scn_component_get_encoded(txn, layout, &orc, 1, &(scn_slice){0}, NULL);
        if (scn_component_get(txn, layout, &orc, 1, bag, NULL) == SCN_OK)
            scn_component_set(txn, layout, &orc, 1, bag);
        scn_layout_destroy(layout);
    }
    edit_bag(txn);
    scn_entity_referrers(txn, orc, NULL, 0, &(size_t){0});
    scn_schema_types(txn, &(scn_types){0});
    scn_schema_drop_member(txn, "Item", "id");
    scn_schema_drop(txn, "Bag");
}

static void add_by_calls(scn_txn *txn) {
    scn_layout *bag = bag_layout(0);
    assert_ok(scn_component_define(txn, bag));
    scn_layout_destroy(bag);
    assert_ok(edit_bag(txn));
    enum { WIDE = 300 };
    scn_id wide, child;
    assert_ok(scn_entity_create(txn, SCN_SCENE, "Wide", &wide));
    for (int i = 0; i < WIDE; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        assert_ok(scn_entity_create(txn, wide, name, &child));
        if (i >= 4) continue;
        assert_ok(scn_entity_set_key(txn, child, &(scn_key){i % 2 ? name : NULL, i}));
        assert_ok(scn_tag_add_keyed(txn, child, "buff", &(scn_tag_key){0}));
    }
    static const char picture[9000];
    assert_ok(scn_meta_set(txn, "picture",
                           &(scn_value){SCN_KIND_BYTES, .data = picture, .size = sizeof picture}));
}

enum { MOST_RECORDS = 256, MOST_GROWTH = 64 };
static sdb_key keys[MOST_RECORDS];
static size_t record_count;

static void list_records(scn_db *db) {
    sdb_view *view;
    assert_ok(sdb_view_begin_read(db->backend, &view, NULL));
    for (sdb_scan scan = sdb_scan_start(view, NULL); sdb_scan_next(&scan, NULL) == SCN_OK;) {
        assert_true(record_count < MOST_RECORDS);
        if (sdb_key_table(scan.record.key) != SDB_TABLE_FORMAT)
            keys[record_count++] = scan.record.key;
    }
    sdb_view_end(view);
}

static scn_db *make_scene(void) {
    scn_db *db;
    scn_txn *txn;
    assert_ok(scn_db_create(fresh_path(".scndb"), NULL, &db, NULL));
    assert_ok(scn_txn_begin_write(db, NULL, &txn, NULL));
    for (size_t i = 0; i < COUNT_OF(scene); i++) {
        if (scn_txn_execute(txn, scene[i], NULL) != SCN_OK)
            fail_msg("%s", scn_txn_error(txn)->message);
    }
    add_by_calls(txn);
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    /* This gives the links a patch. */
    assert_ok(scn_txn_begin_write(db, NULL, &txn, NULL));
    assert_ok(scn_txn_execute(txn, "move /Wide/n5 to /Wide at 0", NULL));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    list_records(db);
    return db;
}

static void edit_record(sdb_store *store, edit change) {
    sdb_key key = keys[change.place % record_count];
    if (sdb_key_table(key) == SDB_TABLE_HEAD) {
        apply_edit(change, (uint8_t *)&store->head, sizeof store->head);
        return;
    }
    size_t size = sdb_store_get(store, key).size;
    if (change.kind == EDIT_RESIZE) size = change.offset % (size + MOST_GROWTH) / 8 * 8;
    if (!size) {
        sdb_store_delete(store, key);
        return;
    }
    uint8_t *payload = sdb_store_edit(store, key, size);
    if (change.kind != EDIT_RESIZE) apply_edit(change, payload, size);
}

static void run_statement(scn_txn *txn, const char *statement) {
    scn_rows *rows;
    const scn_value *values;
    if (scn_txn_execute(txn, statement, &rows) != SCN_OK) return;
    while (scn_rows_next(rows, &values, NULL) == SCN_OK) {
        for (size_t i = 0; i < scn_rows_column_count(rows); i++)
            scn_value_format(&values[i], NULL, 0);
    }
    scn_rows_close(rows);
}

static void read_by_calls(scn_txn *txn) {
    scn_id ids[8];
    const char *names[8];
    scn_tag_instance tags[8];
    char text[256];
    size_t count;
    scn_txn_stats(txn, &(scn_stats){.struct_size = sizeof(scn_stats)});
    scn_entity_find_key(txn, &(scn_key){"n1"}, ids);
    scn_entity_find_key(txn, &(scn_key){NULL, 2}, ids);
    scn_schema_get(txn, "Unit", &(scn_component_info){0});
    scn_tag_list_types(txn, "", NULL, 0, &count);
    for (scn_id id = 1; id < 30; id++) {
        scn_entity_locator(txn, id, text, sizeof text, NULL);
        scn_entity_index(txn, id, &count);
        scn_entity_children(txn, id, 1, ids, COUNT_OF(ids), &count);
        scn_entity_get_key(txn, id, &(scn_key){0});
        scn_component_list(txn, id, names, COUNT_OF(names), &count);
        scn_tag_list(txn, id, tags, COUNT_OF(tags), &count);
        scn_group_members(txn, id, ids, COUNT_OF(ids), &count);
        scn_group_owners(txn, id, ids, COUNT_OF(ids), &count);
    }
}

static void export_as(scn_txn *txn, const char *name) {
    static const char *folder;
    if (!folder) folder = scratch_path("");
    char path[4096];
    snprintf(path, sizeof path, "%s%s", folder, name);
    scn_file_export(txn, path, NULL, NULL);
}

static void follow(scn_txn *txn) {
    scn_world *world;
    assert_ok(scn_world_create(NULL, &world, NULL));
    scn_world_update(world, txn);
    scn_world_destroy(world);
    for (uint64_t revision = 1; revision <= 2; revision++)
        scn_log_read(txn, revision, &(scn_commit){0});
}

static const char *const exports[] = {"out.jsonl", "out.gltf", "out.dot"};
static void (*const calls[])(scn_txn *txn) = {read_by_calls, follow, use_bag};

enum { WORKS = COUNT_OF(writes) + COUNT_OF(reads) + COUNT_OF(exports) + COUNT_OF(calls) + 1 };

static void work(scn_txn *txn, size_t which) {
    if (which < COUNT_OF(writes)) {
        run_statement(txn, writes[which]);
        sdb_log_append(&txn->store, "", "", false, 0);
        return;
    }
    which -= COUNT_OF(writes);
    txn->store.writable = false;
    if (which < COUNT_OF(reads)) {
        run_statement(txn, reads[which]);
    } else if ((which -= COUNT_OF(reads)) < COUNT_OF(exports)) {
        export_as(txn, exports[which]);
    } else if ((which -= COUNT_OF(exports)) < COUNT_OF(calls)) {
        calls[which](txn);
    } else {
        sdb_validate(txn);
    }
    txn->store.writable = true;
}

/* Returns the store's failure. */
static scn_status run(scn_db *db, size_t which, const uint8_t *data, size_t size) {
    scn_txn *txn;
    assert_ok(scn_txn_begin_write(db, NULL, &txn, NULL));
    for (edit next; take_edit(&data, &size, &next);) edit_record(&txn->store, next);
    sdb_counters_check(txn);
    work(txn, which);
    scn_status status = txn->store.failure.status;
    /* Nothing of one run may reach the next. */
    memset(sdb_backend_high_water_marks(db->backend), 0, SDB_HIGH_WATER_MARKS * sizeof(uint64_t));
    sdb_extension *spatial = atomic_exchange(&db->spatial, NULL);
    if (spatial) spatial->destroy(spatial);
    scn_txn_abort(txn);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static scn_db *db;
    if (!db) db = make_scene();
    for (size_t which = 0; !size && which < WORKS; which++) assert_ok(run(db, which, data, 0));
    if (size) run(db, data[0] % WORKS, data + 1, size - 1);
    return 0;
}
