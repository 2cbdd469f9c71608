#include "tests/query/statements.h"

#include "db/scene/validate.h"
#include "storage/support/buffer.h"

scn_db *db;
scn_session *session;
static sdb_buffer answer;

int open_empty(void **state) {
    (void)state;
    db = scene_create();
    scn_session_options options = {sizeof options, .mirror_path = fresh_path("sqlite")};
    assert_ok(scn_session_open(db, &options, &session, NULL));
    return 0;
}

int open_level(void **state) {
    open_empty(state);
    run("begin\n"
        "component Health { hp: i32 = 100, max: i32 = 100 }\n"
        "component Target { entity: entity }\n"
        "component Locked\n"
        "create /Level/Room1 Transform { position: [0, 0, 10] }\n"
        "create /Level/Room1/Goblin #enemy.melee Health { hp: 30 } Transform { position: [1, 0, 0] "
        "}\n"
        "create /Level/Room1/Chest Locked\n"
        "create /Level/Room1/Chest/Key #loot\n"
        "create /Level/Room2/Ogre #enemy.boss Health { hp: 200 }\n"
        "create /Level/Room2/Bones #enemy #dead Health { hp: 0 }\n"
        "create /Level/Room2/Chest\n"
        "create /Player Health { hp: 80 } Transform\n"
        "create ~/Goblin #enemy.melee Health { hp: 5 }\n"
        "add //Ogre Target { entity: /Player }\n"
        "commit");
    return 0;
}

int close_session(void **state) {
    (void)state;
    scn_session_close(session);
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, sdb_validate(txn));
    scn_txn_abort(txn);
    scn_db_close(db);
    sdb_buffer_free(&answer);
    return 0;
}

static void append_value(const scn_value *value) {
    if (value->kind == SCN_KIND_STRING) {
        sdb_buffer_append(&answer, value->data, value->size);
        return;
    }
    size_t size = scn_value_format(value, NULL, 0);
    scn_value_format(value, sdb_buffer_extend(&answer, size + 1), size + 1);
    answer.size--;
}

const char *text_of_rows(scn_rows *rows) {
    const scn_value *values;
    scn_error error;
    scn_status status;
    answer.size = 0;
    for (size_t row = 0; (status = scn_rows_next(rows, &values, &error)) == SCN_OK; row++) {
        for (size_t column = 0; column < scn_rows_column_count(rows); column++) {
            if (row || column) sdb_buffer_append_byte(&answer, column ? '|' : ' ');
            append_value(&values[column]);
        }
    }
    scn_rows_close(rows);
    if (status != SCN_DONE) fail_msg("reading rows: %s", error.message);
    return sdb_buffer_text(&answer);
}

static scn_rows *execute(const char *script) {
    scn_rows *rows;
    scn_error error;
    if (scn_session_execute(session, script, &rows, &error) != SCN_OK)
        fail_msg("%.300s\nfails at %d: %s", script, error.offset, error.message);
    return rows;
}

const char *run(const char *script) { return text_of_rows(execute(script)); }

uint64_t changed_by(const char *statement) {
    scn_rows *rows = execute(statement);
    uint64_t changed = scn_rows_changed(rows);
    scn_rows_close(rows);
    return changed;
}

static const char *run_around(const char *before, const char *middle, const char *after) {
    sdb_buffer script = {0};
    sdb_buffer_printf(&script, "%s%s%s", before, middle, after);
    const char *result = run(sdb_buffer_text(&script));
    sdb_buffer_free(&script);
    return result;
}

const char *names_of(const char *selector) {
    return run_around("find ", selector, " select name()");
}

const char *value_of(const char *expression) {
    return run_around("find /nothing select coalesce(", expression, ", if(count(), 0, null))");
}

const char *failure_of(const char *script) {
    scn_error error;
    scn_status status = scn_session_execute(session, script, NULL, &error);
    if (status == SCN_OK) return "no failure";
    assert_int_equal(error.status, status);
    answer.size = 0;
    sdb_buffer_printf(&answer, "%s <%.*s> %s", scn_status_name(status) + strlen("SCN_"),
                      error.length, error.offset < 0 ? "" : script + error.offset, error.message);
    return sdb_buffer_text(&answer);
}

scn_query *prepare(const char *text) {
    scn_query *query;
    scn_error error;
    if (scn_query_prepare(text, &query, NULL, &error) != SCN_OK)
        fail_msg("%s: %s", text, error.message);
    return query;
}

void create_many(const char *root, const char *name, size_t count, bool chain) {
    scn_id *parents = calloc(count + 1, sizeof *parents), first;
    const char **names = calloc(count + 1, sizeof *names);
    for (size_t at = 0; parents && names && at <= count; at++) {
        parents[at] = !at ? SCN_SCENE : SCN_NEW(chain ? at - 1 : 0);
        names[at] = at ? name : root;
    }
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_entity_create_many(txn, parents, names, count + 1, &first));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    free(parents);
    free(names);
}
