#include "tests/sql/mirrored.h"

#include "query/sql/image.h"
#include "query/sql/tables.h"

#include "storage/support/buffer.h"
#include "tests/support/folder.h"

#include <limits.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

void mirrored_open(mirrored *scene) {
    bool exists = access(scene->path, F_OK) == 0;
    if (!exists && scenes_are_in_memory())
        scene->db = scene_create();
    else
        assert_ok((exists ? scn_db_open : scn_db_create)(scene->path, NULL, &scene->db, NULL));
    assert_ok(scn_mirror_open(scene->db, NULL, &scene->mirror, NULL));
}

void mirrored_close(mirrored *scene) {
    scn_mirror_close(scene->mirror);
    scn_db_close(scene->db);
    scene->mirror = NULL;
    scene->db = NULL;
}

int mirrored_set_up(void **state) {
    static mirrored scene;
    static char cache[PATH_MAX];
    const char *home = fresh_folder();
    setenv("XDG_CACHE_HOME", home, 1);
    snprintf(cache, sizeof cache, "%s/scenedb", home);
    scene = (mirrored){fresh_path(".scndb"), cache};
    mirrored_open(&scene);
    *state = &scene;
    return 0;
}

int mirrored_set_up_on_file(void **state) {
    mirrored_set_up(state);
    mirrored *scene = *state;
    mirrored_close(scene);
    if (scenes_are_in_memory()) {
        assert_ok(scn_db_create(scene->path, NULL, &scene->db, NULL));
        scn_db_close(scene->db);
    }
    mirrored_open(scene);
    return 0;
}

int mirrored_tear_down(void **state) {
    mirrored_close(*state);
    return 0;
}

const char *mirror_path(mirrored *scene) {
    const char *path = NULL;
    assert_ok(scn_mirror_path(scene->mirror, &path, NULL));
    return path;
}

scn_txn *begin_change(mirrored *scene) { return scene_write(scene->db); }

void change(mirrored *scene, const char *statements) {
    scn_txn *txn = begin_change(scene);
    assert_txn_ok(txn, scn_txn_execute(txn, statements, NULL));
    scene_commit(txn);
}

void add_roots(mirrored *scene, size_t count) {
    scn_txn *txn = begin_change(scene);
    for (scn_id id; count > 0; count--) assert_ok(scn_entity_create(txn, SCN_SCENE, "bulk", &id));
    scene_commit(txn);
}

const char *text_of_rows(scn_rows *rows) {
    static sdb_buffer text;
    const scn_value *values;
    scn_error error;
    scn_status status;
    text.size = 0;
    while ((status = scn_rows_next(rows, &values, &error)) == SCN_OK) {
        for (size_t i = 0; i < scn_rows_column_count(rows); i++) {
            if (text.size) sdb_buffer_append_byte(&text, i ? '|' : '\n');
            size_t room = scn_value_format(&values[i], NULL, 0) + 1;
            scn_value_format(&values[i], sdb_buffer_extend(&text, room), room);
            text.size--;
        }
    }
    scn_rows_close(rows);
    if (status != SCN_DONE) fail_msg("%s", error.message);
    return sdb_buffer_text(&text);
}

const char *ask(mirrored *scene, const char *sql) {
    scn_rows *rows;
    if (scn_mirror_query(scene->mirror, sql, NULL, 0, &rows, &scene->error) != SCN_OK)
        fail_msg("%s: %s", sql, scene->error.message);
    return text_of_rows(rows);
}

scn_status try_sql(mirrored *scene, const char *sql) {
    scn_rows *rows;
    const scn_value *values;
    scn_status status = scn_mirror_query(scene->mirror, sql, NULL, 0, &rows, &scene->error);
    while (status == SCN_OK) status = scn_rows_next(rows, &values, &scene->error);
    scn_rows_close(rows);
    return status == SCN_DONE ? SCN_OK : status;
}

void __real_sdb_tables_build(sdb_sql *sql, scn_txn *txn);
void __wrap_sdb_tables_build(sdb_sql *sql, scn_txn *txn);

static _Atomic uint64_t builds;

void __wrap_sdb_tables_build(sdb_sql *sql, scn_txn *txn) {
    builds++;
    __real_sdb_tables_build(sql, txn);
}

bool refresh_rebuilds(mirrored *scene) {
    uint64_t before = builds;
    if (scn_mirror_refresh(scene->mirror, NULL, &scene->error) != SCN_OK)
        fail_msg("%s", scene->error.message);
    return builds != before;
}

static sqlite3 *open_sqlite(const char *path, int flags) {
    sqlite3 *db;
    assert_int_equal(sqlite3_open_v2(path, &db, flags, NULL), SQLITE_OK);
    return db;
}

void run_in_sqlite(const char *path, const char *sql) {
    sqlite3 *db = open_sqlite(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) fail_msg("%s", sqlite3_errmsg(db));
    sqlite3_close(db);
}

static sqlite3_stmt *select_from(sqlite3 *db, const char *sql) {
    sqlite3_stmt *rows;
    if (sqlite3_prepare_v2(db, sql, -1, &rows, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(db));
    return rows;
}

static void assert_same_value(sqlite3_stmt *a, sqlite3_stmt *b, int column) {
    int type = sqlite3_column_type(a, column);
    bool same = type == sqlite3_column_type(b, column);
    if (same && type == SQLITE_FLOAT) {
        same = sqlite3_column_double(a, column) == sqlite3_column_double(b, column);
    } else if (same && type != SQLITE_NULL) {
        const unsigned char *left = sqlite3_column_text(a, column),
                            *right = sqlite3_column_text(b, column);
        int size = sqlite3_column_bytes(a, column);
        same = size == sqlite3_column_bytes(b, column) &&
               (!size || !memcmp(left, right, (size_t)size));
    }
    if (same) return;
    fail_msg("%s: at %s, %s is %s but should be %s", sqlite3_sql(a), sqlite3_column_text(a, 0),
             sqlite3_column_name(a, column), sqlite3_column_text(a, column),
             sqlite3_column_text(b, column));
}

static void assert_same_rows(sqlite3 *updated, sqlite3 *rebuilt, const char *sql) {
    sqlite3_stmt *a = select_from(updated, sql), *b = select_from(rebuilt, sql);
    for (int code = SQLITE_ROW; code == SQLITE_ROW;) {
        code = sqlite3_step(a);
        assert_true(code == SQLITE_ROW || code == SQLITE_DONE);
        if (code != sqlite3_step(b)) fail_msg("%s: the numbers of rows differ", sql);
        for (int i = 0; i < sqlite3_data_count(a); i++) assert_same_value(a, b, i);
    }
    sqlite3_finalize(a);
    sqlite3_finalize(b);
}

void assert_equals_rebuilt(mirrored *scene) {
    const char *copy = scratch_path("rebuilt.sqlite");
    assert_ok(scn_mirror_refresh(scene->mirror, NULL, NULL));
    assert_ok(scn_mirror_copy(scene->mirror, copy, NULL, NULL));
    sdb_sql connection = {0};
    sdb_image *image = NULL;
    if (*mirror_path(scene)) {
        connection.db = open_sqlite(mirror_path(scene), SQLITE_OPEN_READONLY);
    } else {
        assert_ok(sdb_image_take(scene->db, &(scn_progress){0}, &image, NULL));
        sdb_image_connect(image, false, &connection);
    }
    sqlite3 *updated = connection.db;
    sqlite3 *rebuilt = open_sqlite(copy, SQLITE_OPEN_READONLY);
    assert_same_rows(updated, rebuilt, "PRAGMA integrity_check");
    assert_same_rows(updated, rebuilt, "SELECT name, sql FROM sqlite_master ORDER BY name");
    sqlite3_stmt *tables = select_from(
        rebuilt,
        "SELECT format('SELECT * FROM \"%w\" ORDER BY 1%s', name, iif(name GLOB 'c_*', '', ', 2'))"
        " FROM sqlite_master WHERE type = 'table'");
    while (sqlite3_step(tables) == SQLITE_ROW)
        assert_same_rows(updated, rebuilt, (const char *)sqlite3_column_text(tables, 0));
    sqlite3_finalize(tables);
    sqlite3_close(updated);
    sdb_image_release(image);
    sqlite3_close(rebuilt);
}
