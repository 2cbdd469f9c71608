/* What a game asks, without indexes and with them. Each question is a transaction of its own. */
#include "workloads.h"

enum { KINDS = 30000, HITS_IN_A_RANGE = 100, LOOKUPS = 200 };

/* Each entity with health gets one. No two scores are equal, and about ten units share a title or a
 * target. */
typedef struct unit {
    int32_t score;
    scn_id target;
    scn_slice title;
} unit;

typedef struct title {
    char text[16];
} title;

static int32_t score_of(size_t slot) { return (int32_t)(slot * 2654435761U % 0x80000000U); }
static scn_id target_of(const bench_scene *scene, size_t slot) {
    return 1 + mix(mix(slot) % KINDS) % scene->count;
}

static title title_of(size_t slot) {
    title made;
    snprintf(made.text, sizeof made.text, "unit%u", (unsigned)(mix(~slot) % KINDS));
    return made;
}

static void add_units(bench_scene *scene) {
    static const scn_field fields[] = {SCN_FIELD(unit, score, SCN_I32),
                                       SCN_FIELD(unit, target, SCN_ENTITY),
                                       SCN_FIELD(unit, title, SCN_STRING)};
    scn_layout *layout;
    MUST_DO(scn_layout_create(
        &(scn_layout_desc){sizeof(scn_layout_desc), "Unit", sizeof(unit), fields, COUNT_OF(fields)},
        &layout, &failure));
    if (scene->sqlite)
        sql_execute(
            scene->sqlite,
            scene->one_table
                ? "BEGIN; ALTER TABLE entity ADD score INT; ALTER TABLE entity ADD target INT;"
                  "ALTER TABLE entity ADD title TEXT; CREATE VIEW unit AS SELECT id, score,"
                  " target, title FROM entity WHERE score NOTNULL"
                : "BEGIN; CREATE TABLE unit(id INTEGER PRIMARY KEY, score INT, target INT,"
                  " title TEXT)");
    sqlite3_stmt *insert = sql_prepare(
        scene->sqlite, scene->one_table
                           ? "UPDATE entity SET score = ?2, target = ?3, title = ?4 WHERE id = ?1"
                           : "INSERT INTO unit VALUES (?, ?, ?, ?)");
    scn_txn *txn = begin_write(scene->db);
    for (size_t slot = 0; slot < scene->count; slot++) {
        if (!scene->entities[slot].has_health) continue;
        title name = title_of(slot);
        unit own = {score_of(slot), target_of(scene, slot), {name.text, strlen(name.text)}};
        MUST(txn, scn_component_set(txn, layout, &scene->entities[slot].id, 1, &own));
        if (!insert) continue;
        sql_bind(insert, 1, scene->entities[slot].id);
        sql_bind(insert, 2, (uint64_t)own.score);
        sql_bind(insert, 3, own.target);
        sqlite3_bind_text(insert, 4, name.text, -1, SQLITE_STATIC);
        sql_run(insert);
    }
    commit(txn);
    sqlite3_finalize(insert);
    scn_layout_destroy(layout);
    if (scene->sqlite)
        sql_execute(scene->sqlite, "COMMIT; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

/* ---- Asking ---- */

typedef struct question {
    const char *name;
    double speedup;
    const char *text, *sql; /* a selector gives ids; both may name the parameters below */
} question;

/* Those of a random unit. */
enum { SCORE, BEYOND, TARGET, TITLE, PARAMETERS };
static const char *const parameter_names[] = {"$score", "$beyond", "$target", "$title"};

typedef struct arguments {
    scn_value of[PARAMETERS];
    title title;
} arguments;

typedef struct asking {
    bench_scene *scene;
    scn_query *query;
    bool is_selector;
    sqlite3_stmt *statement;
    int places[PARAMETERS]; /* in the SQL, or 0 */
    bool is_used[PARAMETERS];
    uint64_t seed;
    size_t count;
    arguments arguments[LOOKUPS];
    scn_id *ids;
} asking;

static void choose_arguments(void *context) {
    asking *work = context;
    const bench_scene *scene = work->scene;
    int64_t width = (int64_t)(0x80000000U / (scene->count * 3 / 10)) * HITS_IN_A_RANGE;
    for (arguments *next = work->arguments; next < work->arguments + work->count; next++) {
        size_t slot;
        do slot = random_below(&work->seed, scene->count);
        while (!scene->entities[slot].has_health);
        next->title = title_of(slot);
        next->of[SCORE] = (scn_value){SCN_KIND_INT, score_of(slot)};
        next->of[BEYOND] = (scn_value){SCN_KIND_INT, score_of(slot) + width};
        next->of[TARGET] = (scn_value){SCN_KIND_ENTITY, (int64_t)target_of(scene, slot)};
        next->of[TITLE] = (scn_value){SCN_KIND_STRING, .data = next->title.text,
                                      .size = strlen(next->title.text)};
    }
}

/* It is cheap, since it is timed. */
static uint64_t add_cell(uint64_t row, double number) {
    return row * 31 + (uint64_t)(number * 1024);
}

static uint64_t find_rows(asking *work) {
    uint64_t sum = 0;
    scn_txn *txn = begin_read(work->scene->db);
    scn_rows *rows;
    MUST(txn, scn_query_run(txn, work->query, SCN_SCENE, &rows));
    size_t width = scn_rows_column_count(rows);
    for (const scn_value *row; scn_rows_next(rows, &row, NULL) == SCN_OK;) {
        uint64_t cells = 0;
        for (size_t at = 0; at < width; at++)
            cells = add_cell(cells, row[at].kind == SCN_KIND_FLOAT ? row[at].real
                                                                   : (double)row[at].integer);
        sum += mix(cells);
    }
    scn_rows_close(rows);
    scn_txn_abort(txn);
    return sum;
}

static uint64_t ask_scenedb(void *context) {
    asking *work = context;
    uint64_t sum = 0;
    for (const arguments *next = work->arguments; next < work->arguments + work->count; next++) {
        for (size_t at = 0; at < PARAMETERS; at++) {
            if (work->is_used[at])
                MUST_DO(
                    scn_query_bind(work->query, parameter_names[at] + 1, &next->of[at], &failure));
        }
        sum += work->is_selector
                   ? digest_ids(work->ids, scenedb_select(work->scene->db, work->query, work->ids))
                   : find_rows(work);
    }
    return sum;
}

static uint64_t ask_sqlite(void *context) {
    asking *work = context;
    sqlite3_stmt *statement = work->statement;
    int width = sqlite3_column_count(statement);
    uint64_t sum = 0;
    for (const arguments *next = work->arguments; next < work->arguments + work->count; next++) {
        for (size_t at = 0; at < TITLE; at++) {
            if (work->places[at])
                sqlite3_bind_int64(statement, work->places[at], next->of[at].integer);
        }
        if (work->places[TITLE])
            sqlite3_bind_text(statement, work->places[TITLE], next->title.text, -1, SQLITE_STATIC);
        while (sql_step(statement)) {
            uint64_t cells = work->is_selector ? sql_column(statement, 0) : 0;
            for (int at = 0; !work->is_selector && at < width; at++)
                cells = add_cell(cells, sqlite3_column_double(statement, at));
            sum += mix(cells);
        }
    }
    return sum;
}

/* A run asks `count` times. */
static void ask(bench_scene *scene, const question *asked, size_t count) {
    asking *work = allocate(1, sizeof *work);
    work->scene = scene;
    work->count = count;
    work->is_selector = strncmp(asked->text, "find", 4) != 0;
    work->statement = sql_prepare(scene->sqlite, asked->sql);
    work->ids = allocate(scene->count, sizeof *work->ids);
    MUST_DO((work->is_selector ? scn_query_prepare_selector
                               : scn_query_prepare)(asked->text, &work->query, NULL, &failure));
    for (size_t at = 0; at < PARAMETERS; at++) {
        work->is_used[at] = strstr(asked->text, parameter_names[at]) != NULL;
        work->places[at] = sqlite3_bind_parameter_index(work->statement, parameter_names[at]);
    }
    race(&(bench_race){.row = {asked->name, "sqlite", {asked->speedup}},
                       .context = work,
                       .scenedb = {ask_scenedb},
                       .baseline = {ask_sqlite},
                       .next_round = choose_arguments,
                       .rounds = count > 1 ? 21 : 5,
                       .repeats = count > 1 ? 1 : 3});
    scn_query_destroy(work->query);
    sqlite3_finalize(work->statement);
    free(work->ids);
    free(work);
}

/* Ids are in tree order here, which is how ties fall. */
#define TOP_TEN_BY_HP                                                                              \
    "find [Health] select id(), Health.hp order by Health.hp desc limit 10",                       \
        "SELECT id, hp FROM health ORDER BY hp DESC, id LIMIT 10"
#define TITLE_IS "[Unit.title = $title]", "SELECT id FROM unit WHERE title = $title"
#define REFERRERS "[Unit.target = $target]", "SELECT id FROM unit WHERE target = $target"
#define NAME_IS "//zone2", "SELECT id FROM entity WHERE name = 'zone2'"

void bench_questions(bench_scene *scene) {
    static const question questions[] = {
        {"top_ten", 10, TOP_TEN_BY_HP},
        {"sum", 10, "find [Health] select sum(Health.hp)", "SELECT sum(hp) FROM health"},
        {"aggregates", 10, "find [Health] select min(Health.hp), max(Health.hp), avg(Health.hp)",
         "SELECT min(hp), max(hp), avg(hp) FROM health"},
        {"group_by", 10,
         "find [Health] select Health.hp, count(), sum(Health.max) group by Health.hp",
         "SELECT hp, count(), sum(max) FROM health GROUP BY hp"},
        {"string_equal", 5, TITLE_IS},
        {"string_like", 5, "[Unit.title like 'unit12*']",
         "SELECT id FROM unit WHERE title GLOB 'unit12*'"},
        {"string_contains", 5, "[Unit.title like '*123*']",
         "SELECT id FROM unit WHERE title GLOB '*123*'"},
        {"in_list", 10, "[Health.hp in [3, 50, 97]]",
         "SELECT id FROM health WHERE hp IN (3, 50, 97)"},
        {"arithmetic", 10, "[Health.hp * 20 + 5 < Health.max]",
         "SELECT id FROM health WHERE hp * 20 + 5 < max"},
        {"name_pattern", 15, "//zone*", "SELECT id FROM entity WHERE name GLOB 'zone*'"},
        {"name_equal", 15, NAME_IS},
        {"referrers", 0, REFERRERS}};
    scene_open(scene);
    add_units(scene);
    /* It reads through its map anyway, and sorts three times as fast in small runs. */
    if (scene->sqlite)
        sql_execute(scene->sqlite, "PRAGMA cache_size = -2000; PRAGMA temp_store = FILE");
    for (size_t at = 0; at < COUNT_OF(questions); at++) ask(scene, &questions[at], 1);
}

/* ---- With indexes ---- */

static void execute(scn_db *db, const char *script) {
    scn_txn *txn = begin_write(db);
    MUST(txn, scn_txn_execute(txn, script, NULL));
    commit(txn);
}

typedef struct healing {
    bench_scene *scene;
    scn_id *ids;
    health *values;
    size_t count;
    uint64_t seed;
} healing;

static void choose_values(healing *work, const char *script) {
    execute(work->scene->db, script);
    for (size_t at = 0; at < work->count; at++)
        work->values[at] = (health){(int32_t)random_below(&work->seed, 100), 100};
}

static void with_index(void *work) { choose_values(work, "index Health.hp"); }
static void without_index(void *work) {
    choose_values(work, "index Health.hp; drop index Health.hp");
}

static uint64_t heal(void *context) {
    healing *work = context;
    scn_txn *txn = begin_write(work->scene->db);
    MUST(txn,
         scn_component_set(txn, work->scene->health_layout, work->ids, work->count, work->values));
    commit(txn);
    return 0;
}

/* One in a hundred of those with health get another value, in one commit. */
static void race_writes(bench_scene *scene) {
    healing work = {scene, allocate(scene->count, sizeof(scn_id)),
                    allocate(scene->count, sizeof(health))};
    for (size_t slot = 0; slot < scene->count; slot += 100) {
        if (scene->entities[slot].has_health) work.ids[work.count++] = scene->entities[slot].id;
    }
    race(&(bench_race){.row = {"index_write", "no_index", .touched = work.count},
                       .context = &work,
                       .scenedb = {heal, with_index},
                       .baseline = {heal, without_index},
                       .rounds = 7});
    free(work.ids);
    free(work.values);
}

void bench_indexes(bench_scene *scene) {
    static const question questions[] = {
        {"index_equal", 1, "[Unit.score = $score]", "SELECT id FROM unit WHERE score = $score"},
        {"index_range", 1, "[Unit.score >= $score and Unit.score < $beyond]",
         "SELECT id FROM unit WHERE score >= $score AND score < $beyond"},
        {"index_top_ten", 1,
         "find [Unit] select id(), Unit.score order by Unit.score desc limit 10",
         "SELECT id, score FROM unit ORDER BY score DESC LIMIT 10"},
        {"index_top_ten_tied", 0, TOP_TEN_BY_HP},
        {"index_string", 1, TITLE_IS},
        {"index_name", 1, NAME_IS},
        {"index_referrers", 1, REFERRERS}};
    scene_open(scene);
    add_units(scene);
    execute(scene->db, "index Health.hp; index Unit.score; index Unit.title; index Unit.target;"
                       "index name()");
    if (scene->sqlite)
        sql_execute(
            scene->sqlite,
            scene->one_table
                ? "CREATE INDEX by_hp ON entity(hp DESC) WHERE hp NOTNULL;"
                  "CREATE INDEX by_score ON entity(score) WHERE score NOTNULL;"
                  "CREATE INDEX by_title ON entity(title, score) WHERE score NOTNULL;"
                  "CREATE INDEX by_target ON entity(target, score) WHERE score NOTNULL"
                : "CREATE INDEX by_hp ON health(hp DESC); CREATE INDEX by_score ON unit(score);"
                  "CREATE INDEX by_title ON unit(title); CREATE INDEX by_target ON unit(target)");
    if (scene->sqlite)
        sql_execute(scene->sqlite,
                    "CREATE INDEX by_name ON entity(name); PRAGMA wal_checkpoint(TRUNCATE)");
    for (size_t at = 0; at < COUNT_OF(questions); at++) ask(scene, &questions[at], amount(LOOKUPS));
    if (!scene->one_table) race_writes(scene);
}
