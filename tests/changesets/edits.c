#include "tests/changesets/edits.h"

#include "storage/support/buffer.h"

static sdb_buffer text, conflicts;

void run(scn_txn *txn, const char *script) {
    assert_txn_ok(txn, scn_txn_execute(txn, script, NULL));
}

scn_db *open_level(void) {
    scn_db *db = scene_create();
    scn_txn *txn = scene_write(db);
    run(txn,
        "component Health { hp: i32 = 100, max: i32 = 100 }; component Target { entity: entity }\n"
        "enum Stage { idle, done }; struct Item { id: string, count: i32 = 1, wear: i8 }\n"
        "component Bag { items: Item[], quests: map<string, Stage>, at: vec3, extra: any }\n"
        "create /Level/Hall/Goblin #enemy Health { hp: 8 } Bag { items: [{ id: 'axe' }, { id: "
        "'pie' }], quests: { find: 'idle', slay: 'idle' } }\n"
        "create /Level/Hall/Troll #enemy Health; create /Level/Vault/Chest Target { entity: "
        "//Goblin }; link //Chest to //Vault");
    assert_ok(scn_entity_set_key(txn, 4, &(scn_key){"troll"}));
    scene_commit(txn);
    return db;
}

scn_db *copy_of(scn_db *db) {
    scn_source source = {sizeof source, fresh_path(".scndb")};
    assert_ok(scn_db_save(db, source.path, NULL, NULL, NULL));
    assert_ok(scn_db_open_from(&source, NULL, &db, NULL));
    return db;
}

uint64_t edit_as(scn_db *db, const char *origin, const char *script) {
    scn_write_options options = {sizeof options, .origin = origin,
                                 .label = strlen(script) < 256 ? script : NULL};
    scn_txn *txn;
    assert_ok(scn_txn_begin_write(db, &options, &txn, NULL));
    run(txn, script);
    return scene_commit(txn);
}

scn_changeset *record(scn_db *db, const char *script) {
    scn_changeset *changeset;
    scn_txn *txn = scene_write(db);
    run(txn, script);
    assert_txn_ok(txn, scn_txn_changeset(txn, &changeset));
    scn_txn_abort(txn);
    return changeset;
}

static void add_value(const scn_value *value) {
    char literal[400];
    scn_value_format(value, literal, sizeof literal);
    if (value->kind == SCN_KIND_STRING)
        sdb_buffer_append(&text, value->data, value->size);
    else
        sdb_buffer_append_text(&text, literal);
}

const char *rows_of(scn_db *db, const char *query) {
    scn_txn *txn = scene_read(db);
    scn_rows *rows;
    assert_txn_ok(txn, scn_txn_execute(txn, query, &rows));
    text.size = 0;
    for (const scn_value *row; scn_rows_next(rows, &row, NULL) == SCN_OK;) {
        for (size_t column = 0; column < scn_rows_column_count(rows); column++) {
            sdb_buffer_append_text(&text, column ? "|" : text.size ? " " : "");
            add_value(&row[column]);
        }
    }
    scn_rows_close(rows);
    scn_txn_abort(txn);
    return sdb_buffer_text(&text);
}

const char *listed(const scn_changeset *changeset) {
    scn_listing *listing;
    scn_status status;
    assert_ok(scn_listing_open(changeset, &listing, NULL));
    text.size = 0;
    for (const scn_difference *d; (status = scn_listing_next(listing, &d, NULL)) == SCN_OK;) {
        sdb_buffer_printf(&text, "%s|%s|%s|%s|", d->locator, scn_difference_kind_name(d->kind),
                          d->subject, d->field);
        add_value(&d->old_value);
        sdb_buffer_append_text(&text, "|");
        add_value(&d->new_value);
        sdb_buffer_append_text(&text, "\n");
    }
    assert_status(status, SCN_DONE);
    scn_listing_close(listing);
    return sdb_buffer_text(&text);
}

void assert_contents(scn_db *db, char *expected) {
    char *contents = scene_contents(db);
    assert_string_equal(contents, expected);
    assert_ok(scn_db_check(db, NULL, NULL));
    free(contents);
    free(expected);
}

static scn_resolution note_conflict(void *context, const scn_conflict *conflict) {
    sdb_buffer_printf(&conflicts, "%s%s: %s", conflicts.size ? "\n" : "",
                      scn_conflict_kind_name(conflict->kind), conflict->message);
    return *(const scn_resolution *)context;
}

scn_apply_options noting_conflicts(scn_resolution resolution) {
    static scn_resolution answer;
    answer = resolution;
    conflicts.size = 0;
    return (scn_apply_options){sizeof(scn_apply_options), .resolve = note_conflict,
                               .context = &answer};
}

const char *conflicts_met(void) { return sdb_buffer_text(&conflicts); }
