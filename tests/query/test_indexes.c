/* Making, using, keeping and dropping indexes. test_blocks.c shows that they change no result. */
#include "tests/query/statements.h"

#include "db/indexes/indexes.h"
#include "db/scene/validate.h"
#include "scenedb.h"
#include "tests/support/folder.h"

static uint64_t format_now(void) {
    scn_txn *txn = scene_read(db);
    uint64_t format = sdb_store_format(&txn->store);
    scn_txn_abort(txn);
    return format;
}

static void assert_whole(void) {
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, sdb_validate(txn));
    scn_txn_abort(txn);
}

#define assert_refused(script, words) assert_non_null(strstr(failure_of(script), words))

static void indexes_are_made_listed_and_dropped(void **state) {
    (void)state;
    assert_rows("index", "");
    run("begin; index Health.hp; rollback");
    assert_int_equal(format_now(), 1);
    run("index Health.hp; index Health.hp; index name(); index Transform.position.z");
    assert_int_equal(format_now(), 2);
    assert_rows("index", "name()|null|11 Transform.position.z|Transform|3 Health.hp|Health|5");
    assert_rows("drop index name(); drop index Transform.position[2]; index", "Health.hp|Health|5");
    assert_refused("drop index name()", "there is no index on name()");
    assert_refused("index Health.hp + 1", "an index is on name(), a field");
    assert_refused("index Health", "an index is on name(), a field");
    assert_refused("index Health.hq", "hq");
    assert_refused("index Transform.position", "name one of its parts");
    assert_whole();
}

static void the_planner_takes_an_index_that_gives_few(void **state) {
    (void)state;
    run("index Health.hp; index name(); index Target.entity");
    assert_rows("explain count [Health.hp > 5 and Health.hp <= 80]",
                "from index Health.hp (2 found) keep not shelved count");
    assert_rows("explain count [Target.entity = /Player]",
                "from index Target.entity (1 found) keep not shelved count");
    assert_rows("explain count ~~//Gob*", "from index name() (2 found) keep name Gob* count");
    assert_rows(
        "explain find [Health] order by Health.hp desc limit 2",
        "from component Health keep not shelved in order of index Health.hp keep the first 2");
    assert_rows("find [Health] select name() order by Health.hp limit 2", "Bones Goblin");
    /* Those without the component come first, and no index has them. */
    assert_rows("find //* select name() order by Health.hp limit 2", "Level Room1");
    create_many("Wide", "x", 500, false);
    run("add //x Health { hp: 7 }");
    assert_rows("explain count [Health.hp = 7]",
                "from component Health keep not shelved keep field Health.hp = 7 count");
}

static void an_index_reaches_into_structs_lists_and_maps(void **state) {
    (void)state;
    run("enum Kind { sword, axe }; struct Item { kind: Kind, owner: entity }\n"
        "component Bag { items: Item[], notes: string[], gold: map<string, i32> }\n"
        "index Bag.items[*].kind; index Bag.items[*].owner; index Bag.notes; index Bag.gold['a']\n"
        "add /Player Bag { items: [{ kind: 'axe' }, { kind: 'axe', owner: @3 }], notes: ['x', ''] "
        "}\n"
        "add //Ogre Bag { items: [{}], gold: { a: 5 } }");
    assert_rows("index", "Bag.items[*].kind|Bag|2 Bag.items[*].owner|Bag|1 Bag.notes[*]|Bag|1 "
                         "Bag.gold[\"a\"]|Bag|1");
    assert_rows(
        "explain count ~~//*['axe' in Bag.items[*].kind]",
        "from index Bag.items[*].kind (1 found) keep test 'axe' in Bag.items[*].kind count");
    assert_names("[@3 in Bag.items[*].owner]", "Player");
    assert_names("['' in Bag.notes]", "Player");
    assert_names("[Bag.gold['a'] > 4]", "Ogre");
    run("set //Ogre Bag.items[0].kind = 'axe'; remove /Player Bag.items[1]");
    assert_names("['axe' in Bag.items[*].kind]", "Ogre Player");
    assert_names("[@3 in Bag.items[*].owner]", "");
    run("alter Item rename kind to sort; alter Item drop owner");
    assert_rows("index", "Bag.items[*].sort|Bag|2 Bag.notes[*]|Bag|1 Bag.gold[\"a\"]|Bag|1");
    assert_whole();
}

static void an_index_follows_its_field(void **state) {
    (void)state;
    run("component Unit { rank: i8, title: string = 'grunt' }; index Unit.rank; index Unit.title\n"
        "add #enemy Unit { rank: -3 }; instantiate //Ogre times 2\n"
        "alter Unit rename rank to level; alter Unit rename to Troop\n"
        "component Troop { level: f64, title: string, more: i32 }");
    assert_rows("index", "Troop.level|Troop|5 Troop.title|Troop|5");
    assert_rows("count [Troop.level < -2.5 and Troop.title = 'grunt']", "5");
    assert_whole();
    assert_rows("alter Troop drop level; destroy //Ogre; index", "Troop.title|Troop|2");
    assert_rows("drop component Troop; index", "");
    assert_whole();
}

static void a_restore_brings_the_indexes_of_the_save(void **state) {
    (void)state;
    const char *path = scratch_path("indexed.scndb");
    run("index Health.hp");
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    run("set /Player Health.hp = 1; index name(); drop index Health.hp");
    assert_ok(scn_db_restore(db, path, NULL, NULL, NULL));
    assert_rows("index", "Health.hp|Health|5");
    assert_names("[Health.hp = 80]", "Player");
    assert_whole();
}

static void stopping_a_history_leaves_the_format_of_an_index(void **state) {
    (void)state;
    run("index name()");
    scn_txn *txn = scene_write(db);
    assert_ok(scn_history_start(txn, NULL));
    scene_commit(txn);
    txn = scene_write(db);
    assert_ok(scn_history_stop(txn));
    scene_commit(txn);
    assert_int_equal(format_now(), 2);
}

static void importing_a_dump_or_a_save_makes_its_indexes(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    for (int is_dump = 0; is_dump < 2; is_dump++) {
        const char *path = scratch_path(is_dump ? "indexed.jsonl" : "imported.scndb");
        run("index Health.hp; index name()");
        scn_txn *txn = scene_read(db);
        assert_txn_ok(txn,
                      is_dump ? scn_file_export(txn, path, NULL, NULL) : scn_txn_save(txn, path));
        scn_txn_abort(txn);
        run("drop index Health.hp; drop index name(); destroy ~~//*");
        txn = scene_write(db);
        assert_txn_ok(txn, scn_file_import(txn, path, NULL, NULL));
        scene_commit(txn);
        assert_rows("index", "name()|null|11 Health.hp|Health|5");
        assert_whole();
    }
}

static void the_mirror_has_them_too(void **state) {
    (void)state;
    if (!WITH_SQL) skip();
    const char *by_hp = "sql EXPLAIN QUERY PLAN SELECT * FROM c_Health WHERE hp = 5",
               *by_name = "sql EXPLAIN QUERY PLAN SELECT * FROM entities WHERE name = 'Ogre'";
    assert_null(strstr(run(by_hp), "INDEX"));
    run("index Health.hp; index name()");
    assert_non_null(strstr(run(by_hp), "INDEX"));
    assert_non_null(strstr(run(by_name), "INDEX"));
    run("drop index Health.hp; drop index name()");
    assert_null(strstr(run(by_hp), "INDEX"));
    assert_null(strstr(run(by_name), "INDEX"));
}

static void a_check_finds_a_wrong_entry(void **state) {
    (void)state;
    run("index Health.hp");
    scn_txn *txn = scene_write(db);
    sdb_pairs_insert(sdb_index_entries(txn, sdb_index_after(txn, NULL)), (sdb_pair){7, 1});
    assert_status(sdb_validate(txn), SCN_DAMAGED);
    assert_non_null(strstr(scn_txn_error(txn)->message, "the index on Health.hp"));
    scn_txn_abort(txn);
}

static void the_c_calls_refuse_mistakes(void **state) {
    (void)state;
    scn_value axis = {SCN_KIND_STRING, .data = "y", .size = 1}, odd = {SCN_KIND_FLOAT};
    scn_txn *txn = scene_write(db);
    assert_status(scn_index_create(NULL, NULL, NULL, NULL, 0), SCN_MISUSE);
    assert_status(scn_index_create(txn, "Health", NULL, NULL, 0), SCN_MISUSE);
    assert_status(scn_index_create(txn, "Transform", "position", NULL, 1), SCN_MISUSE);
    assert_status(scn_index_create(txn, "Transform", "position", &odd, 1), SCN_WRONG_TYPE);
    assert_status(scn_index_create(txn, "Nothing", "hp", NULL, 0), SCN_NOT_FOUND);
    assert_ok(scn_index_create(txn, "Transform", "position", &axis, 1));
    scene_commit(txn);
    assert_rows("index", "Transform.position.y|Transform|3");
    txn = scene_read(db);
    assert_status(scn_index_drop(txn, "Transform", "position", &axis, 1), SCN_READ_ONLY);
    scn_txn_abort(txn);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(indexes_are_made_listed_and_dropped),
        level_test(the_planner_takes_an_index_that_gives_few),
        level_test(an_index_reaches_into_structs_lists_and_maps),
        level_test(an_index_follows_its_field),
        level_test(a_restore_brings_the_indexes_of_the_save),
        level_test(stopping_a_history_leaves_the_format_of_an_index),
        level_test(importing_a_dump_or_a_save_makes_its_indexes),
        level_test(the_mirror_has_them_too),
        level_test(a_check_finds_a_wrong_entry),
        level_test(the_c_calls_refuse_mistakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
