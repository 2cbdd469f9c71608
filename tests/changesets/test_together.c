/* The features at once. A game with nested types, indexes, a stored history and an undo stack is
 * edited, undone, reverted, restored, merged, salvaged and compacted at random. After each step,
 * all that is derived from it must agree with it: indexes, a mirror, a live query and a replica. */
#include "tests/changesets/edits.h"

#include "storage/support/buffer.h"

#include <inttypes.h>

enum { STEPS = 60, MOST_REVISIONS = 4 * STEPS, MOST_ENTITIES = 4096 };

#define assert_done(call)                                                                          \
    do {                                                                                           \
        if ((call) != SCN_OK) fail_msg("%s: %s", #call, error.message);                            \
    } while (0)

static const uint8_t key[SCN_SEAL_KEY_SIZE] = {1, 2, 3};
static const char WATCHED[] = "~~['axe' in Bag.items[*].id or Health.hp < 5]";

static uint64_t seed;
static scn_error error;
static scn_db *db, *replica;
static scn_undo_stack *stack;
static scn_mirror *mirror;
static scn_live *live;
static uint64_t revision;
static char *contents_at[MOST_REVISIONS];
static scn_source slot;
static uint64_t slot_revision;

#define ANY_OF(array) (array)[random_below(&seed, COUNT_OF(array))]

/* Each '?' becomes a digit. Whether one applies depends on what came before. */
static const char *const EDITS[] = {
    "create /Level/Orc? #enemy Health { hp: ? } Bag { items: [{ id: 'axe', count: ? }] }",
    "create /Camp/Tent? Target { entity: /Level } Bag { extra: { near: [/Level, ?] } }",
    "prefab /Level/*[index() = 0] as ~/Kit?",
    "instantiate ~/*[index() = 0] under /Level times 2",
    "destroy tree ~~[id() % 10 = ? and depth() > 0] unlink",
    "move /Level/*[id() % 3 = 0] to /Camp at 0",
    "rename ~~[id() % 10 = ? and depth() > 0] to 'Orc?'",
    "set ~~[id() % 2 = 0] Health.hp = ?",
    "set ~~[id() % 5 = ? % 5] Bag.items = append(Bag.items, { id: 'pie', count: ? })",
    "set ~~[id() % 2 = 1] Bag.items[*].count = ?, Bag.quests['q?'] = 'done'",
    "set ~~[Target] Target.entity = /Level/*[index() = ? % 3]",
    "remove ~~[id() % 3 = ? % 3] Bag.items[where id = 'axe']",
    "remove ~~[id() % 10 = ?] Bag Health",
    "add ~~[id() % 10 = ?] #loot Bag { items: [{ id: 'axe' }] } Health",
    "struct Item { wear: i32 }",
    "struct Item { count: i64 }",
    "component Health { hp: f64 }",
    "alter Item add charm?: u8 = ?",
    "alter Item rename count to amount",
    "alter Item drop wear",
    "alter Item rename to Thing",
    "alter Stage add stage?",
    "alter Stage rename done to over",
    "alter Health rename hp to life",
    "alter Health drop max",
    "alter Health add max: i32 = ?",
    "alter Bag rename items to load",
    "alter Bag rename to Pack",
    "drop component Target",
    "component Shield { spares: Item[] }",
    "meta turn = ?"};

static const struct {
    const char *statement, *condition;
} INDEXES[] = {{"index Health.hp", "Health.hp = 3"},
               {"index Bag.items[*].id", "'pie' in Bag.items[*].id"},
               {"index Bag.items[*].count", "1 in Bag.items[*].count"},
               {"index Bag.items[*].wear", "0 in Bag.items[*].wear"},
               {"index Bag.quests[*]", "'done' in Bag.quests[*]"},
               {"index Target.entity", "Target.entity = @1"},
               {"index name()", "name() = 'Orc1'"}};
static bool was_indexed[COUNT_OF(INDEXES)];

static void try_statement(scn_db *in, const char *pattern) {
    char text[200];
    snprintf(text, sizeof text, "%s", pattern);
    for (char *at = text; (at = strchr(at, '?'));) *at = (char)('0' + random_below(&seed, 10));
    if (setting("SCENEDB_TRACE", 0)) print_message("%s %s\n", in == db ? "   " : "other", text);
    scn_txn *txn = scene_write(in);
    assert_int_not_equal(scn_txn_execute(txn, text, NULL), SCN_DAMAGED);
    scene_commit(txn);
}

/* A failure shows them from the first line that differs. */
static void assert_same_lines(const char *found, const char *wanted) {
    size_t line = 0;
    for (size_t at = 0; found[at] && found[at] == wanted[at]; at++)
        line = found[at] == '\n' ? at + 1 : line;
    if (strcmp(found, wanted) != 0) fail_msg("%.400s\nis not\n%.400s", found + line, wanted + line);
}

static void assert_is_as_at(scn_db *which, uint64_t earlier) {
    char *found = scene_contents(which);
    assert_same_lines(found, contents_at[earlier]);
    assert_ok(scn_db_check(which, NULL, NULL));
    free(found);
}

/* ---- What must agree ---- */

static void add_rows(scn_mirror *from, const char *sql, sdb_buffer *out) {
    scn_rows *rows;
    assert_done(scn_mirror_query(from, sql, NULL, 0, &rows, &error));
    for (const scn_value *row; scn_rows_next(rows, &row, NULL) == SCN_OK;) {
        for (size_t column = 0; column < scn_rows_column_count(rows); column++) {
            char literal[1000];
            scn_value_format(&row[column], literal, sizeof literal);
            sdb_buffer_printf(out, "%s=%s ", scn_rows_column_name(rows, column), literal);
        }
        sdb_buffer_append_text(out, "\n");
    }
    scn_rows_close(rows);
}

static sdb_buffer tables_of(scn_mirror *from) {
    sdb_buffer names = {0}, all = {0};
    add_rows(from, "SELECT name, sql FROM sqlite_schema ORDER BY name", &all);
    add_rows(from, "SELECT * FROM entities ORDER BY id", &all);
    add_rows(from, "SELECT * FROM tags ORDER BY 1, 2", &all);
    add_rows(from, "SELECT * FROM groups ORDER BY 1, 2", &all);
    add_rows(from, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1", &names);
    for (const char *at = sdb_buffer_text(&names); (at = strstr(at, "\"c_")); at++) {
        char sql[100];
        snprintf(sql, sizeof sql, "SELECT * FROM %.*s ORDER BY 1", (int)strcspn(at, " "), at);
        add_rows(from, sql, &all);
    }
    sdb_buffer_free(&names);
    return all;
}

/* The one that has caught up, against one that is built from a copy. */
static void check_mirror(void) {
    scn_db *copy = copy_of(db);
    scn_mirror *fresh;
    assert_done(scn_mirror_open(copy, NULL, &fresh, &error));
    sdb_buffer found = tables_of(mirror), wanted = tables_of(fresh);
    assert_same_lines(sdb_buffer_text(&found), sdb_buffer_text(&wanted));
    sdb_buffer_free(&found);
    sdb_buffer_free(&wanted);
    scn_mirror_close(fresh);
    scn_db_close(copy);
}

static void check_live_query(scn_txn *txn) {
    static scn_id found[MOST_ENTITIES], wanted[MOST_ENTITIES];
    size_t found_count, wanted_count;
    scn_live_difference difference;
    scn_live *fresh;
    assert_txn_ok(txn, scn_live_step(live, txn, &difference));
    assert_done(scn_live_open(db, WATCHED, NULL, &fresh, &error));
    assert_ok(scn_live_matches(live, found, MOST_ENTITIES, &found_count, NULL));
    assert_ok(scn_live_matches(fresh, wanted, MOST_ENTITIES, &wanted_count, NULL));
    assert_int_equal(found_count, wanted_count);
    assert_memory_equal(found, wanted, found_count * sizeof *found);
    scn_live_close(fresh);
}

/* The replica has no indexes. */
static void check_lookups(scn_txn *txn) {
    for (size_t i = 0; i < COUNT_OF(INDEXES); i++) {
        char query[100];
        snprintf(query, sizeof query, "find ~~[%s] select id()", INDEXES[i].condition);
        if (scn_txn_execute(txn, query, NULL) == SCN_NOT_FOUND) continue;
        char *wanted = strdup(rows_of(replica, query));
        assert_rows(db, query, wanted);
        free(wanted);
    }
}

static size_t count_indexes(scn_txn *txn) {
    scn_rows *rows;
    size_t count = 0;
    assert_txn_ok(txn, scn_txn_execute(txn, "index", &rows));
    for (const scn_value *row; scn_rows_next(rows, &row, NULL) == SCN_OK;) count++;
    scn_rows_close(rows);
    return count;
}

static void let_indexes_go(void) { memset(was_indexed, 0, sizeof was_indexed); }

static void check_indexes_stay(void) {
    scn_txn *txn = scene_write(db);
    for (size_t i = 0; i < COUNT_OF(INDEXES); i++) {
        size_t before = count_indexes(txn);
        bool has_field = scn_txn_execute(txn, INDEXES[i].statement, NULL) == SCN_OK;
        bool is_new = count_indexes(txn) > before;
        if (is_new && was_indexed[i]) fail_msg("lost: %s", INDEXES[i].statement);
        was_indexed[i] = has_field && !is_new;
    }
    scn_txn_abort(txn);
}

static void check_everything(void) {
    scn_txn *txn = scene_read(db), *following = scene_write(replica);
    scn_changeset *news;
    assert_txn_ok(txn, scn_history_since(txn, revision, &news));
    assert_txn_ok(following, scn_changeset_apply(following, news, NULL));
    scene_commit(following);
    scn_changeset_destroy(news);
    for (const uint64_t newest = scn_txn_revision(txn); revision < newest;)
        contents_at[++revision] = scene_contents(db);
    assert_is_as_at(replica, revision);
    assert_is_as_at(db, revision);
    check_lookups(txn);
    check_live_query(txn);
    scn_txn_abort(txn);
    if (WITH_SQL) check_mirror();
}

/* ---- The steps. Each commits at most once. ---- */

static void change(void) { try_statement(db, ANY_OF(EDITS)); }

static void make_or_drop_index(void) {
    char text[100];
    snprintf(text, sizeof text, "%s%s", random_below(&seed, 3) ? "" : "drop ",
             ANY_OF(INDEXES).statement);
    try_statement(db, text);
    let_indexes_go();
}

static void undo_or_redo(void) {
    scn_undo_step steps[3];
    size_t count, wanted = 1 + random_below(&seed, COUNT_OF(steps));
    assert_ok(scn_undo_stack_list(stack, true, NULL, 0, &count, NULL));
    if (count && random_below(&seed, 2)) {
        assert_done(scn_undo_stack_redo(stack, 1, NULL, NULL, NULL, &error));
        return;
    }
    assert_ok(scn_undo_stack_list(stack, false, steps, COUNT_OF(steps), &count, NULL));
    if (count < wanted) return;
    assert_done(scn_undo_stack_undo(stack, wanted, NULL, NULL, NULL, &error));
    if (wanted > 1) let_indexes_go(); /* their fields may be gone on the way */
    assert_is_as_at(db, steps[wanted - 1].revision - 1);
}

static void revert(void) {
    uint64_t earlier = revision;
    for (uint64_t back = random_below(&seed, 8); back && contents_at[earlier - 1]; back--)
        earlier--;
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_history_revert(txn, earlier));
    scene_commit(txn);
    assert_is_as_at(db, earlier);
}

static void save(void) {
    scn_target target = {sizeof target, fresh_path(".save")};
    target.packed = WITH_PACKED && random_below(&seed, 2);
    target.seal_key = WITH_SEALED && random_below(&seed, 3) == 0 ? key : NULL;
    target.with_history = random_below(&seed, 2);
    assert_done(scn_db_save_to(db, &target, NULL, &slot_revision, &error));
    slot = (scn_source){sizeof slot, target.path, .seal_key = target.seal_key};
}

static void restore(void) {
    assert_done(scn_db_restore_from(db, &slot, NULL, NULL, &error));
    let_indexes_go();
    assert_is_as_at(db, slot_revision);
}

static void salvage(void) {
    scn_db *rescued = scene_create();
    scn_salvage_report *report;
    scn_txn *txn = scene_write(rescued);
    assert_txn_ok(txn, scn_txn_salvage(txn, &slot, &report));
    assert_int_equal(report->loss_count, 0);
    scn_salvage_report_destroy(report);
    scene_commit(txn);
    assert_is_as_at(rescued, slot_revision);
    scn_db_close(rescued);
}

/* Another device went on from the slot. */
static void merge(void) {
    scn_db *phone;
    scn_source theirs = {sizeof theirs, fresh_path(".scndb")};
    assert_done(scn_db_open_from(&slot, NULL, &phone, &error));
    for (int i = 0; i < 3; i++) try_statement(phone, ANY_OF(EDITS));
    assert_done(scn_db_save(phone, theirs.path, NULL, NULL, &error));
    scn_db_close(phone);
    scn_apply_options options =
        noting_conflicts(random_below(&seed, 2) ? SCN_RESOLUTION_KEEP : SCN_RESOLUTION_REPLACE);
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_txn_merge(txn, &theirs, &slot, &options));
    scene_commit(txn);
}

static void compact(void) { assert_done(scn_db_compact(db, NULL, &error)); }

static void play(const char *path) {
    static void (*const steps[])(void) = {
        change, change,       change,       change, change,  change,  change, make_or_drop_index,
        revert, undo_or_redo, undo_or_redo, save,   restore, salvage, merge,  compact};
    if (!WITH_FORMATS) skip();
    replica = open_level();
    scn_source level = {sizeof level, fresh_path(".scndb")};
    scn_db_options options = {sizeof options, .unsynced = path != NULL};
    edit(replica, "create /Camp");
    assert_done(scn_db_save(replica, path ? path : level.path, NULL, NULL, &error));
    assert_done(path ? scn_db_open(path, &options, &db, &error)
                     : scn_db_open_from(&level, &options, &db, &error));
    scn_txn *txn = scene_write(db);
    assert_txn_ok(txn, scn_history_start(txn, NULL));
    for (size_t i = 0; i < COUNT_OF(INDEXES); i++) run(txn, INDEXES[i].statement);
    revision = scene_commit(txn);
    contents_at[revision] = scene_contents(db);
    scn_mirror_options where = {sizeof where, path ? fresh_path(".sqlite") : NULL};
    if (WITH_SQL) assert_done(scn_mirror_open(db, &where, &mirror, &error));
    assert_done(scn_undo_stack_open(db, NULL, &stack, &error));
    assert_done(scn_live_open(db, WATCHED, NULL, &live, &error));
    let_indexes_go();
    check_indexes_stay();
    save();
    for (int i = 0; i < STEPS; i++) {
        size_t n = random_below(&seed, COUNT_OF(steps));
        if (setting("SCENEDB_TRACE", 0)) print_message("step %zu at %" PRIu64 "\n", n, revision);
        steps[n]();
        check_everything();
        check_indexes_stay();
    }
}

static int close_all(void **state) {
    (void)state;
    scn_live_close(live);
    scn_undo_stack_close(stack);
    scn_mirror_close(mirror);
    scn_db_close(db);
    scn_db_close(replica);
    live = NULL, stack = NULL, mirror = NULL, db = replica = NULL;
    for (size_t i = 0; i < MOST_REVISIONS; i++) free(contents_at[i]);
    memset(contents_at, 0, sizeof contents_at);
    return 0;
}

static void in_memory(void **state) {
    (void)state;
    seed = setting("SCENEDB_SEED", 1);
    play(NULL);
}

static void in_an_unsynced_file(void **state) {
    (void)state;
    seed = ~setting("SCENEDB_SEED", 1);
    play(fresh_path(".scndb"));
}

#define assert_indexes(expected) assert_rows(db, "index", (expected))

static void indexes_outlast_the_undoing_of_a_type(void **state) {
    (void)state;
    db = open_level();
    edit(db, "component Tally { by: map<Stage, i32> }; add //Troll Tally { by: { done: 2 } }\n"
             "index Health.hp; index Bag.items[*].count; index Tally.by['done']");
    assert_done(scn_undo_stack_open(db, NULL, &stack, &error));
    edit(db, "alter Health add armour: i32; alter Item rename count to amount\n"
             "alter Bag rename items to load; alter Bag rename to Pack\n"
             "alter Stage rename done to over");
    assert_done(scn_undo_stack_undo(stack, 1, NULL, NULL, NULL, &error));
    assert_indexes("Health.hp|Health|2 Bag.items[*].count|Bag|1 Tally.by[\"done\"]|Tally|1");
    assert_done(scn_undo_stack_redo(stack, 1, NULL, NULL, NULL, &error));
    assert_indexes("Health.hp|Health|2 Pack.load[*].amount|Pack|1 Tally.by[\"over\"]|Tally|1");
    assert_ok(scn_db_check(db, NULL, NULL));
}

static scn_status patch(void *context, scn_txn *txn) {
    (void)context;
    return scn_txn_execute(txn,
                           "component Health { hp: f64 }; set [Health] Health.hp = Health.hp / 16\n"
                           "alter Item rename count to amount; alter Item drop wear",
                           NULL);
}

static void a_sealed_save_is_migrated_with_its_indexes_and_history(void **state) {
    (void)state;
    if (!WITH_SEALED) skip();
    replica = open_level();
    scn_txn *txn = scene_write(replica);
    assert_txn_ok(txn, scn_history_start(txn, NULL));
    run(txn, "index Health.hp; index Bag.items[*].count; index Bag.items[*].wear");
    uint64_t unpatched = scene_commit(txn);
    scn_buffer bytes;
    scn_target target = {sizeof target, .buffer = &bytes, .seal_key = key, .with_history = true};
    assert_done(scn_db_save_to(replica, &target, NULL, NULL, &error));

    static const scn_migration migration = {patch};
    scn_source cloud = {sizeof cloud, .data = bytes.data, .size = bytes.size, .seal_key = key};
    scn_db_options options = {sizeof options, .migrations = &migration, .migration_count = 1};
    assert_done(scn_db_open_from(&cloud, &options, &db, &error));
    scn_buffer_free(&bytes);
    assert_indexes("Health.hp|Health|2 Bag.items[*].amount|Bag|1");
    assert_rows(db, "find [Health.hp = 0.5] select name()", "Goblin");

    txn = scene_write(db);
    assert_txn_ok(txn, scn_history_revert(txn, unpatched));
    scene_commit(txn);
    assert_contents(db, scene_contents(replica));
    assert_indexes("Health.hp|Health|2 Bag.items[*].count|Bag|1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(indexes_outlast_the_undoing_of_a_type, close_all),
        cmocka_unit_test_teardown(a_sealed_save_is_migrated_with_its_indexes_and_history,
                                  close_all),
        cmocka_unit_test_teardown(in_memory, close_all),
        cmocka_unit_test_teardown(in_an_unsynced_file, close_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
