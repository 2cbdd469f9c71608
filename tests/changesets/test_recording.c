/* Recording, listing, combining, and a changeset's bytes. */
#include "tests/changesets/edits.h"

static void assert_lists(const char *script, const char *expected) {
    scn_db *db = open_level();
    scn_changeset *changeset = record(db, script);
    assert_string_equal(listed(changeset), expected);
    scn_changeset_destroy(changeset);
    scn_db_close(db);
}

static void every_kind_of_change_is_listed_with_both_values(void **state) {
    (void)state;
    assert_lists("meta hours = 3; rename //Goblin to 'Grub'; disable //Grub; static //Grub; remove "
                 "//Grub #enemy; set //Grub Health.hp = 1\n"
                 "move //Troll to /Level/Hall at 0; unlink //Chest; move //Chest to ~/; remove "
                 "~/Chest Target",
                 "|meta|hours||null|3\n"
                 "@3|renamed|||Goblin|Grub\n@3|enabled|||true|false\n@3|static|||false|true\n"
                 "@3|tag removed|enemy||null|null\n@3|field|Health|hp|8|1\n"
                 "@4|reordered|||1|0\n@5|group|||[@5, @6]|[@5]\n@6|moved|||@5|~/\n"
                 "@6|component removed|Target||null|null\n@6|field|Target|entity|@3|null\n");
    assert_lists(
        "destroy //Troll",
        "@4|destroyed|||@2|null\n@4|renamed|||Troll|\n@4|key|||troll|null\n@4|tag "
        "removed|enemy||null|null\n"
        "@4|component "
        "removed|Health||null|null\n@4|field|Health|hp|100|null\n@4|field|Health|max|100|null\n");
}

static void nested_values_are_listed_by_their_leaves(void **state) {
    (void)state;
    assert_lists(
        "set //Goblin Bag.items[1].count = 4, Bag.quests['slay'] = 'done', Bag.quests['new'] = "
        "'idle', Bag.at = [1, 0, 0]",
        "@3|field|Bag|at|[0.0, 0.0, 0.0]|[1.0, 0.0, 0.0]\n@3|field|Bag|items[1].count|1|4\n"
        "@3|field|Bag|quests[\"slay\"]|idle|done\n@3|field|Bag|quests[\"new\"]|null|idle\n");
    assert_lists("alter Stage add failed",
                 "|type|Stage|members.failed|null|{ number: 2, was: [] }\n");
}

static void what_comes_to_nothing_is_not_recorded(void **state) {
    (void)state;
    scn_db *db = open_level();
    scn_changeset *changeset = record(
        db,
        "set //Goblin Health.hp = 1; set //Goblin Health.hp = 8; create /Ghost #a; destroy /Ghost\n"
        "move //Goblin to /Level; move //Goblin to /Level/Hall at 0");
    assert_true(scn_changeset_is_empty(changeset));
    scn_changeset_destroy(changeset);
    scn_db_close(db);
}

/* Making room between two siblings gives their neighbours new sort keys. */
static void renumbered_siblings_have_not_moved(void **state) {
    (void)state;
    scn_db *db = open_level();
    for (int i = 0; i < 80; i++) {
        scn_changeset *changeset;
        scn_txn *txn = scene_write(db);
        run(txn, "create /Level/Hall/New; move /Level/Hall/New to /Level/Hall at 1; rename "
                 "/Level/Hall/New to ''");
        assert_ok(scn_txn_changeset(txn, &changeset));
        assert_null(strstr(listed(changeset), "reordered"));
        scn_changeset_destroy(changeset);
        scene_commit(txn);
    }
    scn_db_close(db);
}

static void a_restore_is_recorded_as_what_it_changed(void **state) {
    (void)state;
    scn_db *db = open_level();
    scn_changeset *changeset;
    const char *path = fresh_path(".scndb");
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    edit(db, "set //Goblin Health.hp = 1");
    scn_txn *txn = scene_write(db);
    assert_ok(scn_txn_restore(txn, path));
    assert_ok(scn_txn_changeset(txn, &changeset));
    assert_string_equal(listed(changeset), "@3|field|Health|hp|1|8\n");
    scn_changeset_destroy(changeset);
    scn_txn_abort(txn);
    scn_db_close(db);
}

/* Neighbours' rows are compared a stretch at a time, which ends at a gap, a patch or a run. */
static void edits_of_many_neighbours_reach_a_copy(void **state) {
    (void)state;
    static const struct {
        const char *verb, *condition, *rest;
    } edits[] = {
        {"set", "Transform", "Transform.position.y = Transform.position.y + id()"},
        {"set", "Health", "Health.hp = Health.hp + id() % 2"},
        {"set", "Transform", "Health.hp = id(), Transform.position.z = id(), Bag.extra = id()"},
        {"rename", "id() % 9 = 0", "to 'Renamed'"},
        {"remove", "id() % 5 = 0", "Transform"},
        {"add", "not Transform", "Transform"}};
    uint64_t random = setting("SCENEDB_SEED", 1);
    scn_db *db = open_level();
    edit(db, "create ~/Orc Transform Health Bag; instantiate ~/Orc under /Level times 1500");
    scn_db *copy = copy_of(db);
    for (int round = 0; round < 24; round++) {
        scn_changeset *changeset;
        scn_txn *txn = scene_write(db);
        for (uint64_t count = 1 + random_below(&random, 3); count--;) {
            char script[300];
            size_t kind = random_below(&random, COUNT_OF(edits));
            int first = 8 + (int)random_below(&random, 1500);
            int end = first + (int)random_below(&random, 900);
            snprintf(script, sizeof script,
                     "%s [id() >= %d and id() < %d and id() %% %d = 0 and %s] %s", edits[kind].verb,
                     first, end, random_below(&random, 3) ? 1 : 37, edits[kind].condition,
                     edits[kind].rest);
            run(txn, script);
        }
        assert_txn_ok(txn, scn_txn_changeset(txn, &changeset));
        scene_commit(txn);
        txn = scene_write(copy);
        assert_txn_ok(txn, scn_changeset_apply(txn, changeset, NULL));
        scene_commit(txn);
        scn_changeset_destroy(changeset);
    }
    assert_contents(copy, scene_contents(db));
    scn_db_close(db);
    scn_db_close(copy);
}

static void a_diff_gives_a_changeset(void **state) {
    (void)state;
    if (!WITH_FORMATS) skip();
    scn_db *db = open_level(), *copy = copy_of(db);
    const char *path = fresh_path(".jsonl");
    scn_changeset *changeset;
    scn_diff *diff;
    scn_txn *txn = scene_write(db);
    assert_ok(scn_file_export(txn, path, NULL, NULL));
    run(txn, "destroy tree //Vault; create /Camp/Tent #new; alter Health drop max");
    assert_ok(scn_diff_open(
        txn, path, &(scn_diff_options){sizeof(scn_diff_options), SCN_DIFF_BY_PATH}, &diff));
    assert_status(scn_diff_changeset(diff, &changeset), SCN_INVALID);
    scn_diff_close(diff);
    assert_ok(scn_diff_open(txn, path, NULL, &diff));
    assert_ok(scn_diff_changeset(diff, &changeset));
    scn_diff_close(diff);
    scene_commit(txn);

    txn = scene_write(copy);
    assert_txn_ok(txn, scn_changeset_apply(txn, changeset, NULL));
    scene_commit(txn);
    assert_contents(copy, scene_contents(db));
    scn_changeset_destroy(changeset);
    scn_db_close(db);
    scn_db_close(copy);
}

/* The example in docs/format.md, after the checksum. */
static void the_bytes_are_those_of_the_format(void **state) {
    (void)state;
    static const char body[] = "\x06\x00\x3b\x00Health\x00\x00hp\x00\x02\x02\x10\x02\x02\x02";
    scn_db *db = open_level();
    scn_changeset *changeset = record(db, "set //Goblin Health.hp = 1"), *read;
    scn_error error;
    size_t size;
    uint8_t bytes[16 + sizeof body - 1];
    const void *recorded = scn_changeset_bytes(changeset, &size);
    assert_int_equal(size, sizeof bytes);
    memcpy(bytes, recorded, size);
    assert_memory_equal(bytes, "scnedit\x01", 8);
    assert_memory_equal(bytes + 16, body, sizeof body - 1);

    for (size_t at = 0; at < size; at++) {
        assert_status(scn_changeset_from_bytes(bytes, at, &read, NULL), SCN_BAD_INPUT);
        bytes[at] ^= 2;
        assert_status(scn_changeset_from_bytes(bytes, size, &read, &error),
                      at == 7 ? SCN_NEWER_FORMAT : SCN_BAD_INPUT);
        assert_null(read);
        bytes[at] ^= 2;
    }
    assert_contains(error.message, "checksum");
    scn_changeset_destroy(changeset);
    scn_db_close(db);
}

static void mistakes_are_refused(void **state) {
    (void)state;
    scn_db *db = open_level();
    scn_changeset *changeset, *none = NULL;
    scn_txn *txn = scene_read(db);
    assert_status(scn_txn_changeset(txn, &changeset), SCN_READ_ONLY);
    assert_ok(scn_changeset_combine(NULL, 0, &changeset, NULL));
    assert_true(scn_changeset_is_empty(changeset));
    assert_status(scn_changeset_apply(txn, changeset, NULL), SCN_READ_ONLY);
    scn_txn_abort(txn);
    txn = scene_write(db);
    assert_status(scn_changeset_apply(txn, NULL, NULL), SCN_MISUSE);
    assert_status(
        scn_changeset_apply(txn, changeset, &(scn_apply_options){sizeof(scn_apply_options), 3}),
        SCN_INVALID);
    assert_status(scn_changeset_combine((const scn_changeset *[]){changeset, NULL}, 2, &none, NULL),
                  SCN_MISUSE);
    assert_status(scn_changeset_inverse(NULL, &none, NULL), SCN_MISUSE);
    assert_status(scn_listing_next(NULL, NULL, NULL), SCN_MISUSE);
    scn_txn_abort(txn);
    scn_changeset_destroy(changeset);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_change_is_listed_with_both_values),
        cmocka_unit_test(nested_values_are_listed_by_their_leaves),
        cmocka_unit_test(what_comes_to_nothing_is_not_recorded),
        cmocka_unit_test(renumbered_siblings_have_not_moved),
        cmocka_unit_test(a_restore_is_recorded_as_what_it_changed),
        cmocka_unit_test(edits_of_many_neighbours_reach_a_copy),
        cmocka_unit_test(a_diff_gives_a_changeset),
        cmocka_unit_test(the_bytes_are_those_of_the_format),
        cmocka_unit_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
