#include "stage.h"

#include "tests/support/scene.h"

#include <poll.h>

struct stage stage;

static const scn_db_options QUICK = {sizeof QUICK, .relaxed = true, .timeout_ms = 60000};

static scn_layout *layout_of(const char *name, size_t size, const scn_field *fields, size_t count) {
    scn_layout *layout;
    assert_ok(scn_layout_create(
        &(scn_layout_desc){sizeof(scn_layout_desc), name, size, fields, count}, &layout, NULL));
    return layout;
}

static void make_layouts(void) {
    const scn_field vitals[] = {SCN_FIELD(health, hp, SCN_I32), SCN_FIELD(health, max, SCN_I32)};
    const scn_field aim[] = {SCN_FIELD(target, entity, SCN_ENTITY)};
    stage.health = layout_of("Health", sizeof(health), vitals, COUNT_OF(vitals));
    stage.target = layout_of("Target", sizeof(target), aim, COUNT_OF(aim));
}

int stage_open(void **state) {
    (void)state;
    make_layouts();
    stage.path = fresh_path("scndb");
    assert_ok(scenes_are_in_memory() ? scn_db_create_in_memory(&QUICK, &stage.db, NULL)
                                     : scn_db_create(stage.path, &QUICK, &stage.db, NULL));
    scn_txn *txn = writing(NULL);
    assert_ok(scn_component_define(txn, stage.health));
    assert_ok(scn_component_define(txn, stage.target));
    finish(txn);
    return 0;
}

int stage_close(void **state) {
    (void)state;
    scn_db_close(stage.db);
    scn_layout_destroy(stage.health);
    scn_layout_destroy(stage.target);
    return 0;
}

scn_db *open_again(void) {
    scn_db *db;
    scn_error error;
    scene_require_file();
    if (scn_db_open(stage.path, &QUICK, &db, &error) != SCN_OK) fail_msg("%s", error.message);
    return db;
}

scn_txn *reading(void) {
    scn_txn *txn;
    assert_ok(scn_txn_begin_read(stage.db, &txn, NULL));
    return txn;
}

scn_txn *writing(const char *origin) {
    scn_txn *txn;
    scn_write_options options = {sizeof options, .origin = origin};
    assert_ok(scn_txn_begin_write(stage.db, &options, &txn, NULL));
    return txn;
}

void execute(scn_txn *txn, const char *statements) {
    if (scn_txn_execute(txn, statements, NULL) != SCN_OK)
        fail_msg("%s: %s", statements, scn_txn_error(txn)->message);
}

uint64_t finish(scn_txn *txn) {
    uint64_t revision;
    assert_ok(scn_txn_commit(txn, &revision, NULL));
    return revision;
}

uint64_t commit_as(const char *origin, const char *statements) {
    scn_txn *txn = writing(origin);
    execute(txn, statements);
    return finish(txn);
}

uint64_t commit(const char *statements) { return commit_as(NULL, statements); }

static void commit_text(void *statements) { commit(statements); }

void commit_elsewhere(const char *statements) {
    child_finish(spawn(commit_text, (void *)statements));
}

scn_id id_at(const char *path) {
    scn_txn *txn = reading();
    scn_id id;
    assert_ok(scn_entity_find(txn, path, &id));
    scn_txn_abort(txn);
    return id;
}

void create_many(scn_txn *txn, size_t count, size_t width) {
    scn_id first, *parents = calloc(count, sizeof *parents);
    for (size_t at = 0; at < count; at++)
        parents[at] = at && width ? SCN_NEW((at - 1) / width) : SCN_SCENE;
    assert_ok(scn_entity_create_many(txn, parents, NULL, count, &first));
    free(parents);
}

void overflow_log(void) {
    scn_txn *txn = reading();
    uint64_t present = scn_txn_revision(txn);
    scn_txn_abort(txn);
    for (scn_stats stats = {sizeof stats}; stats.oldest_logged_revision <= present + 1;) {
        txn = writing(NULL);
        assert_ok(scn_txn_stats(txn, &stats));
        assert_ok(scn_user_version_set(txn, stats.revision));
        finish(txn);
    }
}

typedef struct errand {
    void (*body)(void *context);
    void *context;
    char path[256], text[256]; /* for a child that is no fork */
} errand;

static void run_errand(peer parent, const void *context) {
    (void)parent;
    static errand given;
    given = *(const errand *)context;
    if (!CAN_FORK) {
        make_layouts();
        stage.path = given.path;
        given.context = given.text;
    }
    stage.db = open_again();
    given.body(given.context);
    scn_db_close(stage.db);
}

peer spawn(void (*body)(void *context), void *context) {
    scene_require_file();
    errand given = {body, context};
    snprintf(given.path, sizeof given.path, "%s", stage.path);
    if (!CAN_FORK && context) snprintf(given.text, sizeof given.text, "%s", (char *)context);
    return child_start(run_errand, &given);
}

bool is_readable(int64_t descriptor, int timeout_ms) {
    return poll(&(struct pollfd){(int)descriptor, POLLIN}, 1, timeout_ms) == 1;
}

scn_id *matches_of(scn_txn *txn, const char *selector, size_t *out_count) {
    scn_query *query;
    scn_cursor *cursor;
    assert_ok(scn_query_prepare_selector(selector, &query, NULL, NULL));
    assert_ok(scn_cursor_open(txn, query, NULL, &cursor));
    scn_id *ids = malloc(1);
    *out_count = 0;
    scn_status status;
    for (scn_matches batch; (status = scn_cursor_next(cursor, &batch)) == SCN_OK;) {
        scn_id *grown = realloc(ids, (*out_count + batch.count) * sizeof *ids);
        if (!grown) abort();
        ids = grown;
        memcpy(ids + *out_count, batch.ids, batch.count * sizeof *ids);
        *out_count += batch.count;
    }
    assert_status(status, SCN_DONE);
    scn_cursor_close(cursor);
    scn_query_destroy(query);
    return ids;
}
