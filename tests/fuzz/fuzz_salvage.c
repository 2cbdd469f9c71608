/* Edits a small database file, either in its bytes or in records whose checksums then hold, and
 * salvages it. The salvage validates its own result, so it must succeed or find nothing. */
#include "tests/fuzz/fuzz.h"

#include "db/core/txn.h"
#include "scenedb.h"
#include "storage/lmdb/file.h"
#include "tests/fuzz/edits.h"
#include "tests/support/scene.h"

enum { PAGE = 4096, RECORD_EDIT = 0x80 };

static const char *healthy_path(void) {
    static const char *path;
    if (path) return path;
    scn_db *db = scene_create();
    static const char *const turns[] = {
        "enum Mood { calm, cross }; struct Item { id: string, mood: Mood, parts: Item[] }\n"
        "component Bag { gold: i32, items: Item[], maker: entity, notes: map<string, any> }\n"
        "create ~/Orc #enemy.melee Transform Bag { items: [{ id: \"axe\" }], notes: { a: [1] } }\n"
        "create ~/Orc/Hat; link ~/Orc/Hat to ~/Orc; create /Camp; meta turn = [1, \"one\"]\n"
        "instantiate ~/Orc under /Camp times 120; set /Camp/* key() = id()",
        "set @9 Transform.scale = 2, Bag.maker = @3; destroy tree @12", "add @4 #seen"};
    for (size_t at = 0; at < COUNT_OF(turns); at++) {
        scn_txn *txn = scene_write(db);
        assert_txn_ok(txn, scn_txn_execute(txn, turns[at], NULL));
        assert_ok(scn_tag_add_keyed(txn, 3, "burning", NULL));
        scene_commit(txn);
    }
    size_t size;
    char *bytes = read_file(scn_db_path(db), &size);
    write_file(path = fresh_path(".scndb"), bytes, size);
    free(bytes);
    scn_db_close(db);
    return path;
}

static void edit_record(sdb_view *view, edit change) {
    sdb_scan scan = sdb_scan_start(view, NULL);
    for (uint64_t left = change.place % (scan.total - 1) + 2; left; left--)
        sdb_scan_next(&scan, NULL);
    sdb_bytes old = scan.record.payload;
    uint8_t *bytes = memcpy(malloc(old.size), old.data, old.size);
    if (change.kind == EDIT_RESIZE)
        old.size = change.offset % old.size / 8 * 8;
    else
        apply_edit(change, bytes, old.size);
    assert_ok(
        old.size || scan.total < 4
            ? sdb_view_put(view, scan.record.key, (sdb_bytes){bytes, old.size ? old.size : 8}, NULL)
            : sdb_view_delete(view, scan.record.key, NULL));
    free(bytes);
}

static uint8_t *edited_records(const uint8_t *data, size_t size, size_t *out_size) {
    scn_db *db;
    sdb_view *view;
    assert_ok(scn_db_open_from(&(scn_source){sizeof(scn_source), healthy_path()}, NULL, &db, NULL));
    assert_ok(sdb_view_begin_write(db->backend, SCN_NO_WAIT, NULL, &view, NULL));
    for (edit next; take_edit(&data, &size, &next);) edit_record(view, next);
    static const char *path;
    if (!path) path = fresh_path(".scndb");
    assert_ok(sdb_file_save(view, path, NULL, NULL));
    sdb_view_end(view);
    scn_db_close(db);
    return (uint8_t *)read_file(path, out_size);
}

static uint8_t *edited_bytes(const uint8_t *data, size_t size, size_t *out_size) {
    uint8_t *bytes = (uint8_t *)read_file(healthy_path(), out_size);
    size_t pages = *out_size / PAGE;
    for (edit next; take_edit(&data, &size, &next);) {
        size_t page = next.place % pages * PAGE;
        if (next.kind != EDIT_RESIZE)
            apply_edit(next, bytes + page, PAGE);
        else if (next.value % 2)
            memset(bytes + page, 0, PAGE);
        else
            *out_size = page + next.offset % PAGE;
    }
    return bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) return 0;
    scn_source source = {sizeof source};
    uint8_t *bytes =
        (*data & RECORD_EDIT ? edited_records : edited_bytes)(data + 1, size - 1, &source.size);
    source.data = bytes;
    scn_db *db;
    assert_ok(scn_db_create_in_memory(NULL, &db, NULL));
    scn_txn *txn = scene_write(db);
    scn_status status = scn_txn_salvage(txn, &source, NULL);
    if (status != SCN_OK && status != SCN_NOT_A_DATABASE) {
        fprintf(stderr, "%s\n", scn_txn_error(txn)->message);
        abort();
    }
    scn_txn_abort(txn);
    scn_db_close(db);
    free(bytes);
    return 0;
}
