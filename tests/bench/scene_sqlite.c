/* The reference scene in SQLite, as a careful engineer would keep it: in four tables or in one. */
#include "scene.h"

/* Inserting many rows a statement is much faster than one each. */
enum { ROWS_PER_INSERT = 64 };

void sql_execute(sqlite3 *db, const char *sql) {
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
        die("%s: %s", sql, sqlite3_errmsg(db));
}

sqlite3_stmt *sql_prepare(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (db && sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        die("%s: %s", sql, sqlite3_errmsg(db));
    return statement;
}

bool sql_step(sqlite3_stmt *statement) {
    if (sqlite3_step(statement) == SQLITE_ROW) return true;
    if (sqlite3_reset(statement) != SQLITE_OK)
        die("%s: %s", sqlite3_sql(statement), sqlite3_errmsg(sqlite3_db_handle(statement)));
    return false;
}

uint64_t sql_run(sqlite3_stmt *statement) {
    if (!sql_step(statement)) return 0;
    uint64_t value = sql_column(statement, 0);
    sqlite3_reset(statement);
    return value;
}

void sqlite_connect(bench_scene *scene) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(scene->sqlite_path.text, &scene->sqlite, flags, NULL) != SQLITE_OK)
        die("cannot open %s", scene->sqlite_path.text);
    sqlite3_busy_timeout(scene->sqlite, 60000);
    sql_execute(scene->sqlite, "PRAGMA synchronous = FULL; PRAGMA cache_size = -2000000;"
                               "PRAGMA mmap_size = 2000000000; PRAGMA temp_store = MEMORY;"
                               "PRAGMA secure_delete = OFF");
}

void sqlite_reset(bench_scene *scene) {
    sqlite3_close(scene->sqlite);
    remove_database(scene->sqlite_path.text);
    sqlite_connect(scene);
    sql_execute(scene->sqlite, "PRAGMA journal_mode = WAL");
    sql_execute(
        scene->sqlite,
        scene->one_table
            ? "CREATE TABLE entity(id INTEGER PRIMARY KEY, parent INT, position INT, name TEXT,"
              " tags INT, hp INT, max INT, blob BLOB);"
              "CREATE VIEW transform AS SELECT id, blob FROM entity;"
              "CREATE VIEW health AS SELECT id, hp, max FROM entity WHERE hp NOTNULL;"
              "CREATE VIEW tag AS SELECT column1 AS tag, id FROM (VALUES (0), (1), (2)), entity"
              " WHERE tags >> column1 & 1"
            : "CREATE TABLE entity(id INTEGER PRIMARY KEY, parent INT, position INT, name TEXT);"
              "CREATE TABLE transform(id INTEGER PRIMARY KEY, blob BLOB);"
              "CREATE TABLE health(id INTEGER PRIMARY KEY, hp INT, max INT);"
              "CREATE TABLE tag(tag INT, id INT, PRIMARY KEY(tag, id)) WITHOUT ROWID");
}

/* Each binds what follows the id, from the parameter after `at` on. */
typedef void bind_row(sqlite3_stmt *insert, int at, const bench_scene *scene, uint32_t slot);

static void bind_entity(sqlite3_stmt *insert, int at, const bench_scene *scene, uint32_t slot) {
    const scene_entity *entity = &scene->entities[slot];
    sql_bind(insert, at + 1, scene_parent_id(scene, entity));
    sql_bind(insert, at + 2, entity->position);
    sqlite3_bind_text(insert, at + 3, entity->name, -1, SQLITE_STATIC);
}

static void bind_transform(sqlite3_stmt *insert, int at, const bench_scene *scene, uint32_t slot) {
    sqlite3_bind_blob(insert, at + 1, &scene->transforms[slot], sizeof(scn_transform),
                      SQLITE_STATIC);
}

static void bind_health(sqlite3_stmt *insert, int at, const bench_scene *scene, uint32_t slot) {
    sqlite3_bind_int(insert, at + 1, scene->entities[slot].health.hp);
    sqlite3_bind_int(insert, at + 2, scene->entities[slot].health.max);
}

static void bind_all(sqlite3_stmt *insert, int at, const bench_scene *scene, uint32_t slot) {
    bind_entity(insert, at, scene, slot);
    sqlite3_bind_int(insert, at + 4, scene->entities[slot].tags);
    if (scene->entities[slot].has_health) {
        bind_health(insert, at + 4, scene, slot);
    } else {
        sqlite3_bind_null(insert, at + 5);
        sqlite3_bind_null(insert, at + 6);
    }
    bind_transform(insert, at + 6, scene, slot);
}

typedef struct table {
    const char *name;
    const char *row;
    bind_row *bind;
    bool needs_health;
    uint8_t needs_tags;
    bool numbers_itself; /* its rows have no parameter for the id */
} table;

static sqlite3_stmt *prepare_insert(sqlite3 *db, const table *into, size_t rows) {
    sqlite3_str *text = sqlite3_str_new(db);
    /* OR FAIL spares it a statement journal. */
    sqlite3_str_appendf(text, "INSERT OR FAIL INTO %s VALUES %s", into->name, into->row);
    while (--rows) sqlite3_str_appendf(text, ", %s", into->row);
    char *sql = sqlite3_str_finish(text);
    sqlite3_stmt *statement = sql_prepare(db, sql);
    sqlite3_free(sql);
    return statement;
}

static void insert_rows(const bench_scene *scene, const table *into, sqlite3_stmt *insert,
                        const uint32_t *slots, int count) {
    int width = sqlite3_bind_parameter_count(insert) / count;
    for (int row = 0; row < count; row++) {
        int at = row * width;
        if (!into->numbers_itself) sql_bind(insert, ++at, scene->entities[slots[row]].id);
        if (into->bind) into->bind(insert, at, scene, slots[row]);
    }
    sql_run(insert);
}

static void fill_table(bench_scene *scene, const table *into, const uint32_t *slots, size_t count) {
    sqlite3_stmt *many = prepare_insert(scene->sqlite, into, ROWS_PER_INSERT);
    sqlite3_stmt *one = prepare_insert(scene->sqlite, into, 1);
    uint32_t waiting[ROWS_PER_INSERT];
    int waiting_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots ? slots[i] : i;
        const scene_entity *entity = &scene->entities[slot];
        if ((into->needs_health && !entity->has_health) || into->needs_tags & ~entity->tags)
            continue;
        waiting[waiting_count++] = slot;
        if (waiting_count < ROWS_PER_INSERT) continue;
        insert_rows(scene, into, many, waiting, ROWS_PER_INSERT);
        waiting_count = 0;
    }
    for (int i = 0; i < waiting_count; i++) insert_rows(scene, into, one, &waiting[i], 1);
    sqlite3_finalize(many);
    sqlite3_finalize(one);
}

void sqlite_insert(bench_scene *scene, const uint32_t *slots, size_t count) {
    static const table tables[] = {{"entity", "(?, ?, ?, ?)", bind_entity},
                                   {"transform", "(?, ?)", bind_transform},
                                   {"health", "(?, ?, ?)", bind_health, .needs_health = true},
                                   {"tag", "(0, ?)", .needs_tags = 1 << ENEMY},
                                   {"tag", "(1, ?)", .needs_tags = 1 << DEAD},
                                   {"tag", "(2, ?)", .needs_tags = 1 << BOSS}};
    /* Ids that count up from 1 are best left to SQLite, which then appends without a search. */
    static const table whole[] = {
        {"entity", "(NULL, ?, ?, ?)", bind_entity, .numbers_itself = true},
        {"transform", "(NULL, ?)", bind_transform, .numbers_itself = true}};
    static const table single[] = {
        {"entity", "(?, ?, ?, ?, ?, ?, ?, ?)", bind_all},
        {"entity", "(NULL, ?, ?, ?, ?, ?, ?, ?)", bind_all, .numbers_itself = true}};
    if (scene->one_table) fill_table(scene, &single[!slots], slots, count);
    for (size_t i = 0; !scene->one_table && i < COUNT_OF(tables); i++)
        fill_table(scene, !slots && i < COUNT_OF(whole) ? &whole[i] : &tables[i], slots, count);
}

void sqlite_load(bench_scene *scene) {
    sql_execute(scene->sqlite, "BEGIN");
    sqlite_insert(scene, NULL, scene->count);
    sql_execute(scene->sqlite, "CREATE INDEX child ON entity(parent, name); COMMIT");
}

void sqlite_delete_doomed(bench_scene *scene) {
    sql_execute(scene->sqlite, "DELETE FROM entity WHERE id IN doomed");
    if (!scene->one_table)
        sql_execute(
            scene->sqlite,
            "DELETE FROM transform WHERE id IN doomed; DELETE FROM health WHERE id IN doomed;"
            "DELETE FROM tag WHERE +id IN doomed");
    sql_execute(scene->sqlite, "DROP TABLE doomed");
}

const char *sqlite_transforms(const bench_scene *scene) {
    return scene->one_table ? "entity" : "transform";
}

static uint64_t entity_fact(scn_id id, sqlite3_stmt *row) {
    return digest_entity(id, sql_column(row, 1), (const char *)sqlite3_column_text(row, 2));
}

static uint64_t transform_fact(scn_id id, sqlite3_stmt *row) {
    return digest(id, sqlite3_column_blob(row, 1), sizeof(scn_transform));
}

static uint64_t health_fact(scn_id id, sqlite3_stmt *row) {
    health vitals = {sqlite3_column_int(row, 1), sqlite3_column_int(row, 2)};
    return digest(id, &vitals, sizeof vitals);
}

static uint64_t tag_fact(scn_id id, sqlite3_stmt *row) {
    return digest_tag(id, (unsigned)sql_column(row, 1));
}

uint64_t sqlite_digest(bench_scene *scene, scn_id first) {
    static const struct {
        const char *sql;
        uint64_t (*fact)(scn_id id, sqlite3_stmt *row);
    } tables[] = {{"SELECT id, parent, name FROM entity WHERE id >= ?", entity_fact},
                  {"SELECT id, blob FROM transform WHERE id >= ?", transform_fact},
                  {"SELECT id, hp, max FROM health WHERE id >= ?", health_fact},
                  {"SELECT id, tag FROM tag WHERE id >= ?", tag_fact}};
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        sqlite3_stmt *rows = sql_prepare(scene->sqlite, tables[i].sql);
        sql_bind(rows, 1, first);
        while (sql_step(rows)) sum += tables[i].fact(sql_column(rows, 0), rows);
        sqlite3_finalize(rows);
    }
    return sum;
}
