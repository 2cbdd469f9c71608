/* The record decoders, on a healthy scene with the input's edits to its records and with checksums
 * that match, as in a save that someone made to do harm. Any status will do; a fault will not. */
#include "tests/fuzz/fuzz.h"

#include "scenedb.h"
#include "storage/file/file.h"
#include "storage/support/arena.h"
#include "tests/fuzz/edits.h"

#include <unistd.h>

static const char *const scene[] = {
    "component Unit { hp: i32 = 9, title: string = \"grunt\", foe: entity, path: vec3[] }",
    "create /Level/Camp/Orc #enemy.melee Unit { hp: 5, path: [[1, 2, 3]] } Transform { scale: 2 }",
    "create /Level/Camp/Orc/Sword #item Transform { position: [1, 0, 0] }",
    "create /Level/Aura; link /Level/Aura to /Level/Camp/Orc; set /Level/Camp/Orc Unit.foe = @2",
    "prefab /Level/Camp/Orc as ~/Orc; create /Horde; instantiate ~/Orc under /Horde times 3",
    "alter Unit add armor: f32 = 1; alter Unit rename title to rank",
    "disable /Level/Aura; static /Level/Camp; meta slot = \"one\"; meta seen = [1, 2.5]",
};

static const char *const reads[] = {
    "find //* select name(), depth(), tags(), world(), enabled(), parent()",
    "find ~//*[#enemy and Unit.hp < 9] select Unit.rank, Unit.foe, Unit.path, Unit.armor",
    "find /Wide/n7",
    "count #item",
    "meta",
};

static const char *const writes[] = {
    "create /Wide/new #fresh Unit { rank: \"new\" }; rename /Wide/n9 to \"nine\"",
    "set #enemy Unit.hp = 1, Unit.rank = \"veteran\"",
    "move /Level/Camp to /Wide at 3 keep world",
    "instantiate ~/Orc under /Level times 2",
    "prefab /Horde as ~/Horde; enable //*",
    "remove #enemy #enemy.melee; alter Unit drop path; meta slot = 2",
    "move /Horde to ~/",
    "destroy /Wide/n1* unlink keep children",
    "destroy tree /* with groups unlink",
};

static void add_by_calls(scn_txn *txn) {
    enum { WIDE = 700 };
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
static sdb_record healthy[MOST_RECORDS];
static size_t record_count;

static void keep_records(const char *path) {
    static sdb_arena payloads;
    sdb_file *file;
    sdb_view *view;
    assert_ok(sdb_file_open(path, NULL, &file, NULL));
    assert_ok(sdb_view_begin_read(file, &view, NULL));
    for (sdb_scan scan = sdb_scan_start(view, NULL); sdb_scan_next(&scan, NULL) == SCN_OK;) {
        if (sdb_key_table(scan.record.key) == SDB_TABLE_FORMAT) continue;
        assert_true(record_count < MOST_RECORDS);
        sdb_bytes payload = scan.record.payload;
        payload.data = sdb_arena_copy(&payloads, payload.data, payload.size);
        healthy[record_count++] = (sdb_record){scan.record.key, payload};
    }
    sdb_view_end(view);
    sdb_file_close(file);
}

static void make_scene(const char *path) {
    scn_db *db;
    scn_txn *txn;
    assert_ok(scn_db_create(path, NULL, &db, NULL));
    assert_ok(scn_txn_begin_write(db, NULL, &txn, NULL));
    for (size_t i = 0; i < COUNT_OF(scene); i++) {
        if (scn_txn_execute(txn, scene[i], NULL) != SCN_OK)
            fail_msg("%s", scn_txn_error(txn)->message);
    }
    add_by_calls(txn);
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    scn_db_close(db);
    keep_records(path);
}

static void write_edited(const char *path, const uint8_t *data, size_t size) {
    sdb_record records[MOST_RECORDS];
    uint8_t *payloads[MOST_RECORDS] = {0};
    for (size_t i = 0; i < record_count; i++) {
        records[i] = healthy[i];
        payloads[i] = calloc(1, healthy[i].payload.size + MOST_GROWTH);
        records[i].payload.data =
            memcpy(payloads[i], healthy[i].payload.data, healthy[i].payload.size);
    }
    for (edit next; record_count > 0 && take_edit(&data, &size, &next);) {
        size_t i = next.place % record_count, *length = &records[i].payload.size;
        if (next.kind == EDIT_RESIZE)
            *length = next.offset % (healthy[i].payload.size + MOST_GROWTH) / 8 * 8;
        else if (*length)
            apply_edit(next, payloads[i], *length);
    }
    size_t kept = 0;
    for (size_t i = 0; i < record_count; i++) {
        if (records[i].payload.size) records[kept++] = records[i];
    }
    unlink(path);
    assert_ok(sdb_file_create(path, records, kept, NULL));
    for (size_t i = 0; i < record_count; i++) free(payloads[i]);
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

static void read_by_calls(scn_txn *txn, const char *unused) {
    (void)unused;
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

/* Damage poisons a transaction, so each piece of work gets its own. */
static void in_transaction(scn_db *db, bool writing, void (*work)(scn_txn *txn, const char *text),
                           const char *text) {
    scn_txn *txn;
    if ((writing ? scn_txn_begin_write(db, NULL, &txn, NULL)
                 : scn_txn_begin_read(db, &txn, NULL)) != SCN_OK)
        return;
    work(txn, text);
    scn_txn_commit(txn, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *path;
    if (!path) make_scene(path = fresh_path(".scndb"));
    write_edited(path, data, size);

    scn_txn *peek;
    if (scn_peek(path, NULL, &peek, NULL) == SCN_OK) scn_txn_abort(peek);
    scn_db *db;
    scn_db_options options = {.struct_size = sizeof options, .relaxed = true};
    if (scn_db_open(path, &options, &db, NULL) != SCN_OK) return 0;
    scn_status verdict = scn_db_check(db, NULL, NULL);
    if (size == 0) assert_ok(verdict);
    in_transaction(db, false, read_by_calls, NULL);
    for (size_t i = 0; i < COUNT_OF(reads); i++) in_transaction(db, false, run_statement, reads[i]);
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        in_transaction(db, true, run_statement, writes[i]);
    scn_db_close(db);
    return 0;
}
