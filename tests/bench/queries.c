/* Prepared selectors: tags, field, subtree and scan. Each run is a new transaction. */
#include "workloads.h"

bench_row query_row(const bench_scene *scene, const char *name, const char *baseline,
                    bench_target target, size_t touched) {
    static char aged_name[32];
    if (!scene->fresh) return (bench_row){name, baseline, target, touched};
    snprintf(aged_name, sizeof aged_name, "aged_%s", name);
    return (bench_row){aged_name, baseline, .touched = touched};
}

typedef struct query_race {
    bench_scene *scene;
    scn_query *selector;
    sqlite3_stmt *statement;
    scn_id *ids;
    size_t count;
} query_race;

static query_race query_race_create(bench_scene *scene, const char *selector) {
    query_race work = {.scene = scene};
    scene_open(scene);
    MUST_DO(scn_query_prepare_selector(selector, &work.selector, NULL, &failure));
    return work;
}

static void query_race_destroy(query_race *work) {
    scn_query_destroy(work->selector);
    sqlite3_finalize(work->statement);
    free(work->ids);
}

static bool next_matches(scn_txn *txn, scn_cursor *cursor, scn_matches *out_matches) {
    scn_status status = scn_cursor_next(cursor, out_matches);
    if (status != SCN_DONE) MUST(txn, status);
    return status == SCN_OK;
}

/* ---- The ids of the matches, into an array ---- */

size_t scenedb_select(scn_db *db, scn_query *selector, scn_id *out_ids) {
    scn_txn *txn = begin_read(db);
    scn_cursor *cursor;
    scn_matches matches;
    size_t count = 0;
    MUST(txn, scn_cursor_open(txn, selector, NULL, &cursor));
    for (; next_matches(txn, cursor, &matches); count += matches.count)
        memcpy(out_ids + count, matches.ids, matches.count * sizeof(scn_id));
    scn_cursor_close(cursor);
    scn_txn_abort(txn);
    return count;
}

static uint64_t select_scenedb(void *context) {
    query_race *work = context;
    work->count = scenedb_select(work->scene->db, work->selector, work->ids);
    return 0;
}

static uint64_t select_sqlite(void *context) {
    query_race *work = context;
    for (work->count = 0; sql_step(work->statement); work->count++)
        work->ids[work->count] = sql_column(work->statement, 0);
    return 0;
}

static uint64_t selected(void *context) {
    query_race *work = context;
    return digest_ids(work->ids, work->count);
}

/* Which wording is the fastest depends on the size of the scene and on SQLite's release. */
static void choose_wording(query_race *work, const char *const *wordings) {
    select_scenedb(work);
    uint64_t answer = selected(work);
    const char *best = NULL;
    double best_ms = 0;
    for (; *wordings; wordings++) {
        work->statement = sql_prepare(work->scene->sqlite, *wordings);
        double ms = time_side((bench_side){select_sqlite, .after = selected}, work, 5, answer);
        if (!best || ms < best_ms) best = *wordings, best_ms = ms;
        sqlite3_finalize(work->statement);
    }
    work->statement = sql_prepare(work->scene->sqlite, best);
}

/* How SQLite is asked in one schema. An index `extra` serves this query alone, so that no other
 * workload pays for it. */
typedef struct sql_forms {
    const char *extra;
    const char *wordings[4];
} sql_forms;

/* One change, so that nothing of the snapshot before is at hand. */
static void commit_a_change(void *context) {
    static uint64_t turn;
    query_race *work = context;
    scn_txn *txn = begin_write(work->scene->db);
    MUST(txn, scn_meta_set(txn, "turn", &(scn_value){SCN_KIND_INT, (int64_t)++turn}));
    commit(txn);
    char pragma[48];
    snprintf(pragma, sizeof pragma, "PRAGMA user_version = %u", (unsigned)turn);
    if (work->scene->sqlite) sql_execute(work->scene->sqlite, pragma);
}

/* `forms` go by `one_table`. `after_commit` names a second row, or is NULL. */
static void race_selector(bench_scene *scene, bench_row row, const char *selector,
                          const sql_forms forms[2], const char *after_commit) {
    query_race work = query_race_create(scene, selector);
    const char *extra = scene->sqlite ? forms[scene->one_table].extra : NULL;
    work.ids = allocate(scene->count, sizeof *work.ids);
    if (extra) sql_execute(scene->sqlite, extra);
    if (extra) sql_execute(scene->sqlite, "PRAGMA wal_checkpoint(TRUNCATE)");
    if (scene->sqlite) choose_wording(&work, forms[scene->one_table].wordings);
    query_race fresh = {scene->fresh, work.selector, .ids = work.ids};
    bench_race selecting = {.row = row,
                            .context = &work,
                            .fresh = scene->fresh ? &fresh : NULL,
                            .scenedb = {select_scenedb, .after = selected},
                            .baseline = {select_sqlite, .after = selected},
                            .rounds = 11,
                            .repeats = 9};
    race(&selecting);
    if (after_commit && !scene->fresh) {
        selecting.row = (bench_row){after_commit, "sqlite", .touched = row.touched};
        selecting.next_round = commit_a_change;
        selecting.rounds = 31;
        selecting.repeats = 1;
        race(&selecting);
    }
    query_race_destroy(&work);
    if (extra) sql_execute(scene->sqlite, "DROP INDEX extra");
}

void bench_tags(bench_scene *scene) {
    static const sql_forms forms[] = {
        {NULL,
         {"SELECT id FROM tag WHERE tag = 0 EXCEPT SELECT id FROM tag WHERE tag = 1 ORDER BY id",
          "SELECT id FROM tag WHERE tag = 0 AND id NOT IN (SELECT id FROM tag WHERE tag = 1)"}},
        {"CREATE INDEX extra ON entity(tags) WHERE tags & 1",
         {"SELECT id FROM entity INDEXED BY extra WHERE tags & 1 AND NOT tags & 2",
          "SELECT id FROM entity INDEXED BY extra WHERE tags & 1 AND tags IN (1, 5)"}}};
    bench_row row = query_row(scene, "tags", "sqlite", (bench_target){.speedup = 25}, scene->count);
    race_selector(scene, row, "[#enemy and not #dead]", forms, NULL);
}

void bench_field(bench_scene *scene) {
    static const sql_forms forms[] = {
        {"CREATE INDEX extra ON health(hp)",
         {"SELECT health.id FROM health CROSS JOIN tag ON tag = 0 AND tag.id = health.id"
          " WHERE hp < 10",
          "SELECT id FROM health INDEXED BY extra WHERE hp < 10"
          " INTERSECT SELECT id FROM tag WHERE tag = 0 ORDER BY id",
          "SELECT id FROM tag CROSS JOIN health USING (id) WHERE tag = 0 AND +hp < 10"}},
        {"CREATE INDEX extra ON entity(hp, tags) WHERE tags & 1",
         {"SELECT id FROM entity INDEXED BY extra WHERE tags & 1 AND hp < 10"}}};
    bench_row row = query_row(scene, "field", "sqlite", (bench_target){.speedup = 2}, scene->count);
    race_selector(scene, row, "#enemy[Health.hp < 10]", forms, "field_after_commit");
}

void bench_subtree(bench_scene *scene) {
#define BELOW(more)                                                                                \
    "WITH RECURSIVE below AS (SELECT id" more " FROM entity WHERE parent ="                        \
    " (SELECT id FROM entity WHERE parent = 0 AND name = 'zone1')"                                 \
    " UNION ALL SELECT entity.id" more " FROM below JOIN entity ON parent = below.id) "
    static const sql_forms forms[] = {
        {NULL,
         {BELOW("") "SELECT below.id FROM below CROSS JOIN tag ON tag = 0 AND tag.id = below.id",
          BELOW("") "SELECT id FROM tag WHERE tag = 0 AND id IN below"}},
        {"CREATE INDEX extra ON entity(parent, tags)",
         {BELOW(", entity.tags") "SELECT id FROM below WHERE tags & 1"}}};
#undef BELOW
    bench_row row = query_row(scene, "subtree", "sqlite", (bench_target){.speedup = 15}, 0);
    race_selector(scene, row, "/zone1//*[#enemy]", forms, NULL);
}

/* ---- scan ---- */

static double sum_x(const scn_transform *transforms, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += transforms[i].position.x;
    return sum;
}

static uint64_t answer_of(double sum) { return digest(0, &sum, sizeof sum); }

double scenedb_scan(scn_db *db, scn_query *selector) {
    scn_fetch fetch = {scn_layout_transform()};
    scn_cursor_options options = {sizeof options, &fetch, 1};
    scn_txn *txn = begin_read(db);
    scn_cursor *cursor;
    scn_matches matches;
    double sum = 0;
    MUST(txn, scn_cursor_open(txn, selector, &options, &cursor));
    while (next_matches(txn, cursor, &matches)) sum += sum_x(matches.components[0], matches.count);
    scn_cursor_close(cursor);
    scn_txn_abort(txn);
    return sum;
}

static uint64_t scan_scenedb(void *context) {
    query_race *work = context;
    return answer_of(scenedb_scan(work->scene->db, work->selector));
}

static uint64_t scan_array(void *context) {
    const bench_scene *scene = ((query_race *)context)->scene;
    return answer_of(sum_x(scene->transforms, scene->count));
}

/* An aggregate in C saves SQLite from returning each row. */
static void add_x(sqlite3_context *call, int count, sqlite3_value **arguments) {
    (void)count;
    float x;
    memcpy(&x, sqlite3_value_blob(arguments[0]), sizeof x);
    *(double *)sqlite3_user_data(call) += x;
}

static void finish_sum(sqlite3_context *call) {
    double *sum = sqlite3_user_data(call);
    sqlite3_result_int64(call, (sqlite3_int64)answer_of(*sum));
    *sum = 0;
}

static uint64_t scan_sqlite(void *context) { return sql_run(((query_race *)context)->statement); }

void bench_scan(bench_scene *scene) {
    static double sqlite_sum;
    query_race work = query_race_create(scene, "//*"), fresh = {scene->fresh, work.selector};
    bench_race scan = {
        .row = query_row(scene, "scan", "array", (bench_target){.within = 1.6}, scene->count),
        .context = &work,
        .fresh = scene->fresh ? &fresh : NULL,
        .scenedb = {scan_scenedb},
        .baseline = {scan_array},
        .rounds = 11,
        .repeats = 5};
    race(&scan);
    if (scene->sqlite) {
        sqlite3_create_function(scene->sqlite, "sum_x", 1, SQLITE_UTF8, &sqlite_sum, NULL, add_x,
                                finish_sum);
        work.statement = sql_prepare(scene->sqlite, "SELECT sum_x(blob) FROM transform");
        scan.row = query_row(scene, "scan_sqlite", "sqlite", (bench_target){0}, scene->count);
        scan.baseline.run = scan_sqlite;
        scan.repeats = 3;
        scan.fresh = NULL;
        race(&scan);
    }
    query_race_destroy(&work);
}
