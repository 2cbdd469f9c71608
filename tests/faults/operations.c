#include "tests/faults/operations.h"

#include "db/history/archive.h"
#include "scenedb.h"
#include "storage/platform/platform.h"
#include "storage/support/text.h"
#include "tests/faults/histories.h"
#include "tests/faults/readings.h"
#include "tests/faults/world.h"
#include "tests/support/folder.h"

#include <inttypes.h>

/* ---- A small game ---- */

enum { CROWD = 150, FIRST_TURN = 3 };

static scn_slice filler(size_t size) {
    static char text[9000];
    memset(text, 'n', sizeof text);
    return (scn_slice){text, size};
}

static scn_status add_crowd(scn_txn *txn, scn_id room, unsigned turn, scn_id *ids) {
    scn_id parents[CROWD];
    scn_transform transforms[CROWD];
    creature creatures[CROWD];
    for (size_t i = 0; i < CROWD; i++) parents[i] = i < 100 ? room : SCN_NEW(i - 100);
    SDB_TRY(scn_entity_create_many(txn, parents, NULL, CROWD, &ids[0]));
    for (size_t i = 0; i < CROWD; i++) {
        ids[i] = ids[0] + i;
        transforms[i] = (scn_transform){{(float)i, (float)turn, 0}, 1, scn_quat_identity()};
        creatures[i] = (creature){(int32_t)(i + turn), room, filler(i == 7 ? 6000 : i % 9)};
    }
    SDB_TRY(scn_component_set(txn, scn_layout_transform(), ids, CROWD, transforms));
    return scn_component_set(txn, creature_layout(), ids, CROWD, creatures);
}

static scn_status add_journal(scn_txn *txn, scn_id keeper, unsigned turn) {
    static const char types[] = "enum Mood { calm, wild }; struct Note { mood: Mood, of: entity }\n"
                                "component Journal { notes: map<string, Note[]>, more: any }";
    char statement[160];
    snprintf(statement, sizeof statement,
             "add @%" PRIu64
             " Journal { notes: { a: [{ mood: 'wild', of: @1 }, {}] }, more: [%u] }",
             keeper, turn);
    SDB_TRY(scn_txn_execute(txn, types, NULL));
    return scn_txn_execute(txn, statement, NULL);
}

/* Furnishes a new room and tears down an old one. */
static scn_status play_turn(scn_txn *txn, unsigned turn) {
    char name[32];
    scn_id room, ids[CROWD], made;
    snprintf(name, sizeof name, "Room%u", turn);
    SDB_TRY(scn_entity_create(txn, SCN_SCENE, name, &room));
    SDB_TRY(scn_entity_set_key(txn, room, &(scn_key){name}));
    SDB_TRY(add_crowd(txn, room, turn, ids));
    SDB_TRY(scn_index_create(txn, turn % 2 ? NULL : "Creature", turn % 2 ? NULL : "hp", NULL, 0));
    SDB_TRY(scn_tag_add(txn, "enemy.melee", ids, 40));
    SDB_TRY(add_journal(txn, ids[3], turn));
    SDB_TRY(scn_entity_set_name(txn, ids[3], "Boss"));
    SDB_TRY(scn_group_link(txn, ids[3], &ids[103], 1));
    SDB_TRY(scn_entity_attach(txn, ids[1], &ids[10], 5, NULL));
    SDB_TRY(scn_prefab_create(txn, ids[3], SCN_SHELF, name, &made));
    SDB_TRY(scn_prefab_instantiate(txn, made, room, 1, &made));
    snprintf(name, sizeof name, "/Room%u", turn - 2);
    if (turn >= 2) SDB_TRY(scn_entity_find(txn, name, &room));
    if (turn >= 2) SDB_TRY(scn_entity_destroy_tree(txn, room));
    scn_slice picture = filler(5000 + turn);
    SDB_TRY(scn_meta_set(
        txn, "picture", &(scn_value){SCN_KIND_BYTES, .data = picture.data, .size = picture.count}));
    return scn_meta_set(txn, "turn", &(scn_value){SCN_KIND_INT, turn});
}

/* ---- Steps ---- */

static const char *source(const char *name, unsigned number) {
    static char paths[3][MOST_STEPS + 1][PATH_SIZE];
    char *path = paths[(strcmp(name, "save") == 0) + 2 * (strcmp(name, "damaged") == 0)][number];
    if (!*path) snprintf(path, PATH_SIZE, "%s%u", scratch_path(name), number);
    return path;
}

static scn_db_options options_of(const trial *run) {
    return (scn_db_options){.struct_size = sizeof(scn_db_options),
                            .relaxed = run->relaxed,
                            .unsynced = run->unsynced,
                            .max_file_size = run->max_file_size};
}

scn_status trial_open(trial *run) {
    scn_db_options options = options_of(run);
    return run->db ? SCN_OK : scn_db_open(run->path, &options, &run->db, &run->error);
}

static scn_status write_with(trial *run, scn_status (*work)(scn_txn *txn, unsigned number),
                             unsigned number) {
    scn_txn *txn;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_txn_begin_write(run->db, NULL, &txn, &run->error));
    scn_status status = work(txn, number);
    if (status == SCN_OK) return scn_txn_commit(txn, NULL, &run->error);
    run->error = *scn_txn_error(txn);
    scn_txn_abort(txn);
    return status;
}

static scn_status step_create(trial *run, unsigned number) {
    (void)number;
    scn_db_options options = options_of(run);
    return scn_db_create(run->path, &options, &run->db, &run->error);
}

static scn_status step_calls(trial *run, unsigned number) {
    return write_with(run, play_turn, FIRST_TURN + number - 1);
}

static scn_status run_script(trial *run, const char *script) {
    scn_session *session;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_session_open(run->db, NULL, &session, &run->error));
    scn_status status = scn_session_execute(session, script, NULL, &run->error);
    scn_session_close(session);
    return status;
}

static scn_status step_statements(trial *run, unsigned number) {
    static const char *const scripts[MOST_STEPS] = {
        "begin; component Loot { gold: i32 = 5, name: string }\n"
        "create /Camp/Chest #box.locked Loot { name: \"old\" } Transform { position: [1, 0, 2] }\n"
        "set #enemy[Creature.hp < 20] Creature.hp = Creature.hp * 2\n"
        "savepoint tried; destroy tree /Room2; rollback to tried; commit",
        "begin; prefab /Camp/Chest as ~/Chest; instantiate ~/Chest under /Camp times 20\n"
        "alter Loot add weight: f32 = 1; add /Camp/* #seen; remove #enemy #enemy.melee\n"
        "move /Room2/Boss[not #seen and Creature.hp > 1000] to /Camp keep world; meta turn = 9; "
        "commit",
        "destroy tree /Room1 with groups unlink"};
    return run_script(run, scripts[number - 1]);
}

/* The first step also raises the file's format version. */
static scn_status step_nested(trial *run, unsigned number) {
    static const char *const scripts[MOST_STEPS] = {
        "begin; enum Stage { idle, done }; struct Item { id: string, stage: Stage, by: entity }\n"
        "component Bag { items: Item[], spare: map<string, Item?>, extra: any }\n"
        "create /Hero Bag { items: [{ id: \"axe\" }], extra: { a: [1, \"x\"] } }; commit",
        "begin; set /Hero Bag.items[0].by = /Hero, Bag.spare[\"old\"] = { stage: \"done\" }\n"
        "prefab /Hero as ~/Hero; instantiate ~/Hero under /Room2 times 3; commit",
        "begin; struct Item { count: i32 = 1 }; alter Item drop id; alter Bag rename to Pack\n"
        "drop component Creature; commit"};
    return run_script(run, scripts[number - 1]);
}

static scn_status import(scn_txn *txn, unsigned number) {
    return scn_file_import(txn, source("import", number), NULL, NULL);
}

static scn_status step_import(trial *run, unsigned number) {
    return write_with(run, import, number);
}

/* A failure to record comes back from the submit. */
static void record_world(scn_batch *batch, unsigned number) {
    scn_key keys[CROWD];
    scn_id ids[CROWD] = {0};
    creature creatures[CROWD];
    for (unsigned i = 0; i < CROWD; i++) keys[i] = (scn_key){NULL, 20 * number + i};
    scn_batch_key_many(batch, keys, CROWD, ids);
    /* The first has just died, and the second is made further on. */
    scn_key wanted[] = {{NULL, 20 * number - 1}, {NULL, 1000 + number}};
    scn_id targets[3] = {ids[0]}, prefab = 0, boss = 0;
    scn_batch_key_ref_many(batch, wanted, 2, &targets[1]);
    for (size_t i = 0; i < CROWD; i++)
        creatures[i] = (creature){(int32_t)number, targets[i % 3], filler(3)};
    scn_batch_component_set(batch, creature_layout(), ids, CROWD - 5 * number, creatures);
    scn_batch_tag_add(batch, "kept", ids, CROWD);
    scn_tag_key curse = 0;
    scn_batch_tag_add_keyed(batch, ids[CROWD / 2], "curse", NULL);
    scn_batch_tag_add_keyed(batch, ids[0], "curse", &curse);
    scn_batch_tag_remove_keyed(batch, ids[0], curse);
    scn_batch_remove_untouched(batch, ids, CROWD, 0);
    scn_batch_keep_order(batch, (scn_id[]){ids[90], ids[70], ids[80], ids[60]}, 4);
    scn_batch_entity_find_relative(batch, SCN_SCENE, "~/Room1", &prefab);
    scn_batch_prefab_instantiate_keyed(batch, prefab, SCN_SCENE, &wanted[1], 1, &boss);
    scn_batch_user_version_set(batch, number);
    scn_batch_destroy_untouched(batch, "#kept", 0);
}

static scn_status step_batch(trial *run, unsigned number) {
    scn_batch *batch = NULL;
    scn_committer *committer = NULL;
    scn_ticket *ticket = NULL;
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_batch_create(NULL, &batch, &run->error));
    record_world(batch, number);
    scn_status status = scn_committer_open(run->db, NULL, &committer, &run->error);
    if (status == SCN_OK)
        status = scn_committer_submit(committer, batch, NULL, &ticket, &run->error);
    if (status == SCN_OK) status = scn_ticket_wait(ticket, SCN_WAIT_FOREVER, NULL, &run->error);
    scn_ticket_close(ticket);
    scn_committer_close(committer);
    scn_batch_destroy(batch);
    return status;
}

static scn_status step_save(trial *run, unsigned number) {
    scn_db *game;
    SDB_TRY(scn_db_open(source("save", number), NULL, &game, &run->error));
    scn_status status = scn_db_save(game, run->path, NULL, NULL, &run->error);
    scn_db_close(game);
    return status;
}

static scn_status step_restore(trial *run, unsigned number) {
    SDB_TRY(trial_open(run));
    return scn_db_restore(run->db, source("save", number), NULL, NULL, &run->error);
}

/* The commit shows that the new file is the one that lasts. */
static scn_status step_compact(trial *run, unsigned number) {
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_db_compact(run->db, NULL, &run->error));
    return step_calls(run, number);
}

static scn_status step_pack(trial *run, unsigned number) {
    scn_db *game;
    scn_target target = {sizeof target, run->path, .packed = true};
    SDB_TRY(scn_db_open(source("save", number), NULL, &game, &run->error));
    scn_status status = scn_db_save_to(game, &target, NULL, NULL, &run->error);
    scn_db_close(game);
    return status;
}

/* From a file into memory, into sealed bytes, and from those into the game. */
static scn_status step_unseal(trial *run, unsigned number) {
    static const uint8_t key[SCN_SEAL_KEY_SIZE] = {5};
    scn_db *loaded;
    scn_buffer sealed = {0};
    scn_target target = {sizeof target, .buffer = &sealed, .seal_key = key};
    SDB_TRY(trial_open(run));
    SDB_TRY(scn_db_open_from(&(scn_source){sizeof(scn_source), source("save", number)}, NULL,
                             &loaded, &run->error));
    scn_status status = scn_db_save_to(loaded, &target, NULL, NULL, &run->error);
    scn_db_close(loaded);
    scn_source bytes = {sizeof bytes, .data = sealed.data, .size = sealed.size, .seal_key = key};
    if (status == SCN_OK) status = scn_peek_from(&bytes, NULL, NULL, &run->error);
    if (status == SCN_OK) status = scn_db_restore_from(run->db, &bytes, NULL, NULL, &run->error);
    scn_buffer_free(&sealed);
    return status;
}

/* Some work in memory, which is then saved over the game. */
static scn_status replace_from_memory(trial *run, scn_status (*work)(scn_txn *txn, unsigned number),
                                      unsigned number) {
    SDB_TRY(scn_db_create_in_memory(NULL, &run->db, &run->error));
    scn_status status = write_with(run, work, number);
    if (status == SCN_OK) status = scn_db_save(run->db, run->path, NULL, NULL, &run->error);
    trial_end(run);
    return status;
}

static scn_status step_memory(trial *run, unsigned number) {
    return replace_from_memory(run, play_turn, number - 1);
}

static scn_status salvage(scn_txn *txn, unsigned number) {
    (void)number;
    return scn_txn_salvage(txn, &(scn_source){sizeof(scn_source), source("damaged", 1)}, NULL);
}

static scn_status step_salvage(trial *run, unsigned number) {
    return replace_from_memory(run, salvage, number);
}

static scn_status migrate(void *context, scn_txn *txn) {
    (void)context;
    uint64_t version;
    SDB_TRY(scn_user_version_get(txn, &version));
    SDB_TRY(scn_txn_execute(txn, "set [Creature] Creature.hp = 1; alter Unborn drop hp", NULL));
    return play_turn(txn, FIRST_TURN + (unsigned)version);
}

/* Two versions at a time, which must be one commit. */
static scn_status step_migration(trial *run, unsigned number) {
    static const scn_migration steps[] = {{migrate}, {migrate}, {migrate}, {migrate}};
    scn_db_options options = options_of(run);
    options.migrations = steps;
    options.migration_count = 2 * (size_t)number;
    options.layouts = (const scn_layout *[]){creature_layout()};
    options.layout_count = 1;
    trial_end(run);
    return scn_db_open(run->path, &options, &run->db, &run->error);
}

/* ---- Starting files and fingerprints ---- */

static void copy_file(const char *from, const char *to) {
    size_t size;
    char *bytes = read_file(from, &size);
    write_file(to, bytes, size);
    free(bytes);
}

/* Without its two headers and every seventh page. */
static void write_damaged_copy(const char *path) {
    enum { PAGE = 4096 };
    size_t size;
    char *bytes = read_file(path, &size);
    for (size_t page = 0; page < size / PAGE; page++) {
        if (page < 2 || page % 7 == 0) memset(bytes + page * PAGE, 0, PAGE);
    }
    write_file(source("damaged", 1), bytes, size);
    free(bytes);
}

static void write_imports(void) {
    static const char *const texts[MOST_STEPS] = {
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":"
        "\"Hall\","
        "\"children\":[1,2]},{\"name\":\"Lamp\",\"scale\":[1,2,3],\"extras\":{\"lit\":true}},"
        "{\"translation\":[4,5,6]}]}",
        "[gd_scene format=3]\n[node name=\"Yard\" type=\"Node3D\"]\n"
        "[node name=\"Tree\" type=\"Node3D\" parent=\".\" groups=[\"green\"]]\n"
        "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 7, 8, 9)\n",
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!1 &1\nGameObject:\n  m_Name: Cave\n"
        "  m_Component:\n  - component: {fileID: 2}\n--- !u!4 &2\nTransform:\n"
        "  m_GameObject: {fileID: 1}\n  m_LocalPosition: {x: 1, y: 2, z: 3}\n"
        "  m_Children: []\n  m_Father: {fileID: 0}\n"};
    for (unsigned i = 0; i < MOST_STEPS; i++)
        write_file(source("import", i + 1), texts[i], strlen(texts[i]));
}

const char *aged_game(void) {
    static const char *path;
    if (path) return path;
    path = scratch_path("aged.scndb");
    if (sdb_path_exists(path)) return path; /* for a child that is no fork */
    write_imports();
    trial run = {0};
    assert_ok(scn_db_create(source("save", 0), NULL, &run.db, NULL));
    for (unsigned turn = 0; turn < FIRST_TURN + MOST_STEPS; turn++) {
        if (turn == FIRST_TURN) copy_file(source("save", 0), path);
        if (write_with(&run, play_turn, turn) != SCN_OK) fail_msg("%s", run.error.message);
        if (turn < FIRST_TURN) continue;
        assert_ok(scn_db_save(run.db, source("save", turn - FIRST_TURN + 1), NULL, NULL, NULL));
    }
    trial_end(&run);
    write_damaged_copy(path);
    return path;
}

static uint64_t mix(uint64_t hash, const void *data, size_t size) {
    return sdb_hash((uint64_t[]){hash, sdb_hash(data, size)}, 2 * sizeof hash);
}

/* The log is left out for its random tokens and its times. */
static uint64_t fingerprint_of(scn_txn *txn) {
    const sdb_store *store = &txn->store;
    uint64_t hash = mix(store->head.revision, store->head.counters, sizeof store->head.counters);
    sdb_scan scan = sdb_scan_start(store->view, NULL);
    while (sdb_scan_next(&scan, NULL) == SCN_OK && sdb_key_table(scan.record.key) < SDB_TABLE_LOG) {
        hash = mix(hash, &scan.record.key, sizeof scan.record.key);
        hash = mix(hash, scan.record.payload.data, scan.record.payload.size);
    }
    sdb_archive history;
    sdb_archive_entry entry;
    for (bool is_on = sdb_archive_get(txn, &history);
         is_on && history.since < store->head.revision;) {
        assert_true(sdb_archive_read(txn, ++history.since, &entry));
        hash = mix(hash, entry.changeset.data, entry.changeset.size);
    }
    return hash;
}

scn_status fingerprint(const char *path, uint64_t *out_fingerprint, scn_error *error) {
    *out_fingerprint = 0;
    if (!sdb_path_exists(path)) return SCN_OK;
    scn_db *db;
    scn_txn *txn;
    SDB_TRY(scn_db_open(path, NULL, &db, error));
    assert_ok(scn_txn_begin_read(db, &txn, NULL));
    *out_fingerprint = fingerprint_of(txn);
    scn_txn_abort(txn);
    scn_db_close(db);
    return SCN_OK;
}

int steps_done(const operation *what, const char *path, scn_error *error) {
    uint64_t found;
    if (fingerprint(path, &found, error) != SCN_OK) return NOT_WHOLE;
    for (unsigned done = 0; done <= what->steps; done++) {
        if (what->fingerprints[done] == found) return (int)done;
    }
    sdb_error_set(error, SCN_DAMAGED, "the contents are those of no revision");
    return NOT_WHOLE;
}

static void remove_file(void *folder, const sdb_folder_entry *entry) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, entry->name);
    assert_ok(sdb_path_remove(path, NULL));
}

trial trial_begin(const operation *what, const char *folder) {
    trial run = {.operation = what, .folder = folder};
    snprintf(run.path, sizeof run.path, "%s/game.scndb", folder);
    assert_ok(sdb_folder_list(folder, remove_file, (void *)folder, NULL));
    if (what->step != step_create) copy_file(aged_game(), run.path);
    return run;
}

void trial_end(trial *run) {
    scn_db_close(run->db);
    run->db = NULL;
}

static void record_fingerprints(operation *what) {
    trial run = trial_begin(what, fresh_folder());
    assert_ok(fingerprint(run.path, &what->fingerprints[0], NULL));
    for (unsigned number = 1; number <= what->steps; number++) {
        if (what->step(&run, number) != SCN_OK) fail_msg("%s: %s", what->name, run.error.message);
        assert_ok(fingerprint(run.path, &what->fingerprints[number], NULL));
        assert_int_equal(what->fingerprints[number] == what->fingerprints[number - 1],
                         what->reads_only);
    }
    assert_ok(trial_open(&run));
    if (scn_db_check(run.db, NULL, &run.error) != SCN_OK) fail_msg("%s", run.error.message);
    trial_end(&run);
}

static operation all[] = {
    {"create", step_create, 1, .renames = true},
    {"calls", step_calls, 3},
    {"statements", step_statements, 3},
    {"nested", step_nested, 3},
    {"batch", step_batch, 3},
    {"save", step_save, 3, .renames = true},
    {"restore", step_restore, 3},
    {"compact", step_compact, 2, .renames = true, .also_commits = true},
    {"pack", step_pack, 2, .renames = true, .left_out = !WITH_PACKED},
    {"unseal", step_unseal, 2, .left_out = !WITH_SEALED},
    {"memory", step_memory, 2, .renames = true},
    {"salvage", step_salvage, 1, .renames = true},
    {"migration", step_migration, 2},
    {"history", step_history, 3},
    {"merge", step_merge, 1, .left_out = !WITH_FORMATS},
    {"reads", step_reads, 1, .reads_only = true},
    {"following", step_following, 1, .reads_only = true},
    {"import", step_import, 3, .left_out = !WITH_FORMATS},
    {"export", step_export, 1, .reads_only = true, .left_out = !WITH_FORMATS},
    {"sql", step_sql, 1, .reads_only = true, .left_out = !WITH_SQL},
};

const operation *operation_named(const char *name) {
    operation *found = all;
    while (strcmp(found->name, name) != 0) found++;
    if (!found->fingerprints[1]) record_fingerprints(found);
    return found;
}

const operation *next_operation(const operation *after) {
    const char *wanted = getenv("SCENEDB_OPERATIONS");
    for (const operation *next = after ? after + 1 : all; next < all + COUNT_OF(all); next++) {
        if (next->left_out) continue;
        if (!wanted || strstr(wanted, next->name)) return operation_named(next->name);
    }
    return NULL;
}

uint64_t trial_count(uint64_t quick, uint64_t full) {
    return setting("SCENEDB_FAULTS", 0) ? full : quick;
}
