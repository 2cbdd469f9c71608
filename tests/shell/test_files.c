#include "scenedb.h"
#include "tests/shell/program.h"

#include <unistd.h>

#define IMPORT_KEEP "import \"" SOURCE_DIR "/examples/keep.gltf\""

static void a_real_level_answers_queries(void **state) {
    (void)state;
#define REAL_LEVEL SOURCE_DIR "/../shared/scenes/gltf/blenvy/StartLevel.glb"
    if (!HAS_FORMATS || !file_exists(REAL_LEVEL)) skip();
    assert_contains(run(DB, "import \"" REAL_LEVEL "\"").err, "74 entities imported");
    assert_int_equal(count_of(people("tree"), "─ "), 74);
    people("component Health { hp: i32 = 100 }", "create /Camp/Orc #enemy Health { hp: 5 }");
    assert_contains(people("find #enemy[Health.hp < 10]", "destroy tree /Camp"), "/Camp/Orc");
    const char *rows =
        jsonl("find //* select name() as n, depth() as d, tags() as t, world() as w, "
              "enabled() as e");
    assert_int_equal(count_of(rows, "\"t\":[],\"w\":["), 74);
}

static void import_takes_a_parent_a_tag_and_the_open_transaction(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    assert_string_equal(jsonl("create /Zone", "begin", IMPORT_KEEP " tag #\"level 1\" under /Zone",
                              "count /Zone//*[#\"level 1\"]", "rollback", "count //*",
                              IMPORT_KEEP " under ~/", "count ~/*"),
                        "{\"count\":23}\n{\"count\":1}\n{\"count\":2}\n");
    assert_int_equal(run(DB, IMPORT_KEEP " under /Nowhere").status, 1);
    write_text("cut.gltf", "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [");
    result done = run(DB, "import cut.gltf");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "cut.gltf");
}

static void export_writes_all_or_a_part(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    build_level();
    people("create ~/Spare", "export all.jsonl", "export scene.jsonl from /",
           "export part.dot from /Level/Vault");
    assert_contains(contents_of("all.jsonl"), "Spare");
    assert_lacks(contents_of("scene.jsonl"), "Spare");
    assert_contains(contents_of("part.dot"), "Troll");
    assert_lacks(contents_of("part.dot"), "Goblin");
    output_of(run("copy.scndb", "import all.jsonl", "export again.jsonl"));
    assert_string_equal(contents_of("again.jsonl"), contents_of("all.jsonl"));

    assert_int_equal(run(DB, "export none.jsonl from #none").status, 1);
    assert_false(file_exists("none.jsonl"));
}

static void diff_speaks_to_people_and_programs(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    build_level();
    assert_string_equal(run(DB, "save old.scndb", "diff old.scndb").out, "");
    people("set //Goblin Health.hp = 3; add //Goblin #angry; destroy //Chest; create /New",
           "move //Troll to /Level");
    assert_string_equal(people("diff old.scndb"), "changed   /Level/Hall/Goblin\n"
                                                  "            + #angry\n"
                                                  "            Health.hp: 8 → 3\n"
                                                  "changed   /Level/Troll\n"
                                                  "            moved: /Level/Vault → /Level\n"
                                                  "created   /New\n"
                                                  "destroyed /Level/Vault/Chest\n");
    assert_contains(jsonl("diff old.scndb by id"),
                    "{\"change\":\"field\",\"id\":3,\"locator\":\"/Level/Hall/Goblin\","
                    "\"subject\":\"Health\",\"field\":\"hp\",\"old\":8,\"new\":3}\n");
    assert_contains(people("diff old.scndb locators id"),
                    "changed   @6\n            moved: @4 → @1\n");
    assert_contains(people("diff old.scndb by path"), "destroyed /Level/Vault/Troll\n");
}

static void save_and_restore(void **state) {
    (void)state;
    build_level();
    const char *tree = people("save slot.scndb", "tree");
    assert_string_equal(people("destroy tree /Level", "restore slot.scndb", "tree"), tree);
    assert_string_equal(output_of(run("new.scndb", "restore slot.scndb", "tree")), tree);
    assert_string_equal(jsonl("create /A", "begin", "restore slot.scndb", "rollback", "count /A"),
                        "{\"count\":1}\n");
    assert_contains(run(DB, "begin", "save slot.scndb").err, "commit or rollback first");
    assert_int_equal(run(DB, "save " DB).status, 1);
    assert_string_equal(jsonl("check"), "{\"check\":\"ok\"}\n");
}

static void sql_and_a_standalone_mirror(void **state) {
    (void)state;
    if (!HAS_SQL) skip();
    build_level();
    assert_string_equal(jsonl("sql SELECT sum(hp) AS hp FROM c_Health", "mirror copy.sqlite"),
                        "{\"hp\":108}\n");
    assert_string_equal(output_of(run_line("sqlite3 copy.sqlite 'SELECT count(*) FROM entities'")),
                        "6\n");
    assert_int_equal(run(DB, "sql DELETE FROM entities").status, 1);
}

typedef struct purse {
    int32_t gold;
} purse;

/* The shell knows nothing of the game's struct but what the file says. */
static void a_save_is_repaired_without_the_game(void **state) {
    (void)state;
    static const scn_field fields[] = {SCN_FIELD(purse, gold, SCN_I32)};
    scn_layout_desc desc = {sizeof desc, "Purse", sizeof(purse), fields, 1};
    scn_layout *layout;
    scn_db *db;
    scn_txn *txn;
    scn_id player;
    purse held = {-250};
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    assert_ok(scn_db_create("game.scndb", NULL, &db, NULL));
    assert_ok(scn_txn_begin_write(db, NULL, &txn, NULL));
    assert_ok(scn_entity_create(txn, SCN_SCENE, "Player", &player));
    assert_ok(scn_component_set(txn, layout, &player, 1, &held));
    assert_ok(scn_txn_commit(txn, NULL, NULL));
    assert_ok(scn_db_save(db, DB, NULL, NULL, NULL));

    const char *seen = people("check", "schema", "show [Purse.gold < 0]");
    assert_contains(seen, "gold: i32 = 0");
    assert_contains(seen, "gold      -250\n");
    assert_string_equal(people("set /Player Purse.gold = 250", "check"), "ok\n");

    assert_ok(scn_db_restore(db, DB, NULL, NULL, NULL));
    assert_ok(scn_txn_begin_read(db, &txn, NULL));
    assert_ok(scn_component_get(txn, layout, &player, 1, &held, NULL));
    assert_int_equal(held.gold, 250);
    scn_txn_abort(txn);
    scn_db_close(db);
    scn_layout_destroy(layout);
}

static void a_mirror_never_replaces_a_save(void **state) {
    (void)state;
    if (!HAS_SQL) skip();
    build_level();
    result done = run(DB, "save slot.scndb", "mirror slot.scndb");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "slot.scndb is a scene database");
    assert_string_equal(output_of(run("slot.scndb", "check")), "ok\n");
    assert_contains(run(DB, "sql SELECT \"a b\"").err, " ^^^^^\n");
}

static void no_writer_replaces_a_source_scene(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    static const char *const scenes[][2] = {
        {"level.gltf", "{\"asset\": {\"version\": \"2.0\"}}"},
        {"level.GLB", "glTF\2"},
        {"dump.jsonl", "{\"scenedb\": 1}\n"},
        {"level.tscn", "\xef\xbb\xbf[gd_scene format=3]\r\n"},
        {"level.svg", "[gd_scene format=3]\n"},
        {"level.unity", "%YAML 1.1\n"},
        {"pointer.glb", "version https://git-lfs.github.com/spec/v1\n"}};
    static const char *const writers[] = {"save", "mirror", ".once"};
    build_level();
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        write_text(scenes[i][0], scenes[i][1]);
        for (size_t w = 0; w < COUNT_OF(writers); w++) {
            char command[64];
            snprintf(command, sizeof command, "%s %s; pwd", writers[w], scenes[i][0]);
            result done = run(DB, command);
            assert_int_equal(done.status, 1);
            assert_contains(done.err, "holds a scene");
            assert_string_equal(contents_of(scenes[i][0]), scenes[i][1]);
        }
    }
    assert_contains(run(DB, "map to level.svg").err, "holds a scene (Godot)");
    assert_contains(run("absent.scndb", ".once level.gltf", "help").err, "holds a scene (glTF)");
    assert_int_equal(symlink("dump.jsonl", "link"), 0);
    assert_contains(run(DB, "save link").err, "holds a scene (dump)");
    assert_contains(run(DB, "save slot.jsonl", "export slot.jsonl").err, "is a scene database");
}

static void each_writer_replaces_what_it_wrote(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    build_level();
    write_text("empty.gltf", "");
    write_text("ruined.scndb", "not a scene");
    for (int round = 0; round < 2; round++) {
        jsonl("save empty.gltf", "save ruined.scndb", "export a.gltf", "export a.jsonl",
              "map to a.svg", ".once rows.jsonl", "ls", ".mode json", ".once rows.json", "ls");
        if (HAS_SQL) people("mirror a.sqlite");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(a_real_level_answers_queries),
        shell_test(import_takes_a_parent_a_tag_and_the_open_transaction),
        shell_test(export_writes_all_or_a_part),
        shell_test(diff_speaks_to_people_and_programs),
        shell_test(save_and_restore),
        shell_test(sql_and_a_standalone_mirror),
        shell_test(a_save_is_repaired_without_the_game),
        shell_test(a_mirror_never_replaces_a_save),
        shell_test(no_writer_replaces_a_source_scene),
        shell_test(each_writer_replaces_what_it_wrote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
