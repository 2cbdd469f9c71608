/* What a merge does beyond applying a changeset. Theirs is a dump, and the base a save. */
#include "tests/changesets/edits.h"
#include "tests/support/starve.h"

static scn_db *ours, *theirs;
static scn_source their_dump = {sizeof(scn_source)}, base = {sizeof(scn_source)};

static void diverge(const char *shared, const char *our_script, const char *their_script) {
    if (!WITH_FORMATS) skip();
    ours = open_level();
    edit(ours, shared);
    base.path = fresh_path(".scndb");
    assert_ok(scn_db_save(ours, base.path, NULL, NULL, NULL));
    theirs = copy_of(ours);
    edit(ours, our_script);
    edit(theirs, their_script);
}

static int close_both(void **state) {
    (void)state;
    scn_db_close(ours);
    scn_db_close(theirs);
    ours = theirs = NULL;
    return 0;
}

static void dump_theirs(void) {
    scn_txn *txn = scene_read(theirs);
    assert_ok(scn_file_export(txn, their_dump.path = fresh_path(".jsonl"), NULL, NULL));
    scn_txn_abort(txn);
}

static scn_status merge(scn_resolution resolution) {
    scn_apply_options options = noting_conflicts(resolution);
    dump_theirs();
    scn_txn *txn = scene_write(ours);
    scn_status status = scn_txn_merge(txn, &their_dump, &base, &options);
    if (status != SCN_CONFLICT) assert_txn_ok(txn, status);
    scene_commit(txn);
    return status;
}

static void assert_merges(void) {
    merge(SCN_RESOLUTION_REFUSE);
    assert_string_equal(conflicts_met(), "");
}

static void give_key(scn_db *db, scn_id id, const char *key) {
    scn_txn *txn = scene_write(db);
    assert_ok(scn_entity_set_key(txn, id, &(scn_key){key}));
    assert_ok(scn_tag_add_keyed(txn, id, "blessed", NULL));
    scene_commit(txn);
}

static void their_new_ids_are_fresh_and_their_references_follow(void **state) {
    (void)state;
    diverge("", "create /Camp/Tent",
            "create /Cave/Bat Target { entity: /Level }; set //Chest Target.entity = //Bat\n"
            "set //Goblin Bag.extra = { prey: [//Bat] }; link //Bat to //Vault; meta home = /Cave");
    give_key(ours, 8, "tent");
    give_key(theirs, 8, "bat");
    assert_merges();
    assert_rows(ours, "find //*[id() > 6] select name(), id(), key()",
                "Camp|7|null Tent|8|tent Cave|9|null Bat|10|bat");
    assert_rows(ours, "find [Target] select Target.entity", "@10 @1");
    assert_rows(ours, "find //Goblin select Bag.extra", "{ \"prey\": [@10] }");
    assert_rows(ours, "meta", "home|@9");
    scn_txn *txn = scene_read(ours);
    scn_tag_instance tag;
    scn_id group[3];
    size_t count;
    assert_ok(scn_group_members(txn, 5, group, 3, &count));
    assert_true(count == 3 && group[2] == 10);
    assert_ok(scn_tag_list(txn, 10, &tag, 1, &count));
    assert_int_equal(tag.key, 2);
    scn_txn_abort(txn);
}

static void new_entities_with_one_key_are_one_entity(void **state) {
    (void)state;
    diverge("", "create /Level/Boss #ours Health { hp: 1 }",
            "create /Pet; create /Level/Boss #theirs Health { hp: 2 }; create /Level/Boss/Crown; "
            "add /Pet Target { entity: //Boss }");
    give_key(ours, 7, "boss");
    give_key(theirs, 8, "boss");
    assert_status(merge(SCN_RESOLUTION_REFUSE), SCN_CONFLICT);
    assert_string_equal(conflicts_met(),
                        "value: Health.hp of /Level/Boss is now 1, and would become 2");
    assert_ok(merge(SCN_RESOLUTION_REPLACE));
    assert_rows(
        ours,
        "find //Boss[#ours and #theirs] select id(), Health.hp, count(./Crown), count(//Boss)",
        "7|2|1|1");
    assert_rows(ours, "find /Pet select Target.entity", "@7");
}

static void children_that_both_added_and_reordered_combine(void **state) {
    (void)state;
    static const char *const sides[] = {
        "move /Row/B to /Row at 9; create /Row/Y; create /Row/M",
        "create /Row/N; move /Row/N to /Row at 2; move /Row/E to /Row at 0; create /Row/Z"};
    for (int first = 0; first < 2; first++) {
        diverge("create /Row/A; create /Row/B; create /Row/C; create /Row/D; create /Row/E",
                sides[first], sides[!first]);
        assert_merges();
        assert_children(ours, "/Row", "E A N C D B Y M Z");
        close_both(NULL);
    }
}

static void preferring_theirs_brings_back_what_we_destroyed(void **state) {
    (void)state;
    diverge("", "destroy tree //Hall; remove //Chest Target",
            "set //Troll Health.max = 5; set //Chest Target.entity = //Troll; create "
            "/Level/Hall/Goblin/Club");
    assert_status(merge(SCN_RESOLUTION_REFUSE), SCN_CONFLICT);
    assert_string_equal(
        conflicts_met(),
        "missing: @4 has been destroyed\nmissing: /Level/Vault/Chest no longer has Target\n"
        "orphan: @7 would go under @3, which has been destroyed");
    assert_ok(merge(SCN_RESOLUTION_REPLACE));
    assert_rows(ours, "find /Level//* select name(), key(), Health.hp, Health.max",
                "Hall|null|null|null Goblin|null|8|100 Club|null|null|null Troll|troll|100|5 "
                "Vault|null|null|null Chest|null|null|null");
    assert_rows(ours, "find //Chest select Target.entity", "@4");
}

static void a_patch_on_one_side_meets_play_on_the_other(void **state) {
    (void)state;
    static const char *const sides[] = {
        "alter Health rename hp to life; alter Health rename to Vitals; alter Vitals add armor: i8 "
        "= 2; component Bag { at: vec4 }\n"
        "struct Item { cursed: bool }; alter Stage add failed; set //Goblin Vitals.armor = 9",
        "set //Goblin Health.hp = 1, Bag.items[0].count = 7, Bag.at = [1, 2, 3]; destroy //Troll; "
        "create /Orc Health { hp: 3 }"};
    for (int first = 0; first < 2; first++) {
        diverge("", sides[first], sides[!first]);
        assert_merges();
        assert_rows(ours, "find [Vitals] select Vitals.life, Vitals.armor", "1|9 3|2");
        assert_rows(ours, "find //Goblin select Bag.items[0].count, Bag.at",
                    "7|[1.0, 2.0, 3.0, 0.0]");
        close_both(NULL);
    }
}

static void what_either_side_dropped_stays_dropped(void **state) {
    (void)state;
    diverge("", "alter Health drop max; alter Item add cursed: bool",
            "alter Health add armor: i8; alter Item drop wear; drop component Target");
    assert_merges();
    assert_rows(ours, "find //Goblin select Health.armor, Bag.items[0]",
                "0|{ id: \"axe\", count: 1, cursed: false }");
    scn_txn *txn = scene_read(ours);
    assert_status(scn_txn_execute(txn, "count [Health.max > 0]", NULL), SCN_NOT_FOUND);
    assert_status(scn_txn_execute(txn, "count [Target]", NULL), SCN_NOT_FOUND);
    scn_txn_abort(txn);
}

static void types_that_disagree_are_a_conflict(void **state) {
    (void)state;
    diverge("", "alter Health add mood: string", "alter Health add mood: vec3");
    assert_status(merge(SCN_RESOLUTION_REFUSE), SCN_CONFLICT);
    assert_contains(conflicts_met(), "the type Health.fields.mood.type is now \"string\"");
    assert_ok(merge(SCN_RESOLUTION_REPLACE));
    assert_rows(ours, "find //Troll select Health.mood", "[0.0, 0.0, 0.0]");
}

static void other_formats_are_refused(void **state) {
    (void)state;
    diverge("", "", "");
    scn_source level = {sizeof level, SOURCE_DIR "/examples/keep.gltf"};
    scn_txn *txn = scene_write(ours);
    assert_status(scn_txn_merge(txn, &level, &base, NULL), SCN_INVALID);
    assert_contains(scn_txn_error(txn)->message, "theirs is a glTF file");
    assert_status(scn_txn_merge(txn, &base, &(scn_source){sizeof(scn_source), "nowhere"}, NULL),
                  SCN_NO_FILE);
    scn_txn_abort(txn);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    diverge("",
            "destroy //Troll; create /Level/Hall/Bat; set //Goblin Bag.items[0].count = 2, "
            "Bag.quests['a'] = 'done'; link //Bat to //Vault; add //Chest Health { max: 1 }",
            "set //Troll Health.hp = 1; create /Level/Hall/Rat #pest; set //Goblin "
            "Bag.items[0].count = 3, Bag.quests['b'] = 'done'; link //Rat to //Vault\n"
            "alter Health drop max; alter Item drop wear; alter Stage add lost; move //Vault to "
            "/Level at 0; meta a = //Rat");
    assert_ok(scn_db_save(theirs, their_dump.path = fresh_path(".scndb"), NULL, NULL, NULL));
    scn_status status;
    uint64_t nth = 0;
    for (bool has_fired = true; has_fired;) {
        scn_apply_options options = {sizeof options, SCN_RESOLUTION_REPLACE};
        scn_db *copy = NULL;
        scn_source source = {sizeof source, scn_db_path(ours)};
        assert_ok(scn_db_open_from(&source, NULL, &copy, NULL));
        scn_txn *txn = scene_write(copy);
        starve_arm(++nth);
        status = scn_txn_merge(txn, &their_dump, &base, &options);
        has_fired = starve_disarm();
        if (status != SCN_OK) assert_status(status, SCN_NO_MEMORY);
        if (status == SCN_OK) scene_commit(txn);
        if (status != SCN_OK) scn_txn_abort(txn);
        if (status == SCN_OK)
            assert_rows(copy,
                        "find [Health] select name(), Health.hp, Bag.items[0].count, "
                        "len(Bag.quests), count(//*)",
                        "Chest|100|null|null|8 Goblin|8|3|4|8 Troll|1|null|null|8");
        scn_db_close(copy);
    }
    assert_true(status == SCN_OK && nth > 200);
}

/* The base has /Camp/Tent as @7 and @8. One side has been through a merge that put them after
 * /Cave. */
static void diverge_with_new_ids(bool on_our_side, const char *other_script) {
    diverge("create /Camp/Tent Health", other_script, other_script);
    scn_db **side = on_our_side ? &ours : &theirs;
    scn_db_close(*side);
    edit(*side = open_level(), "create /Cave Health; create /Camp/Tent Health");
}

static void an_id_that_means_two_entities_is_a_conflict(void **state) {
    static const char *const uses[][2] = {
        {"add /Camp Health { hp: 1 }", "/Camp as @7"},
        {"create /Camp/Tent/Bed", "/Camp/Tent as @8"},
        {"set //Chest Target.entity = //Tent", "/Camp/Tent as @8"}};
    for (int on_our_side = 0; on_our_side < 2; on_our_side++) {
        for (size_t at = 0; at < sizeof uses / sizeof *uses; at++) {
            diverge_with_new_ids(on_our_side, uses[at][0]);
            char *before = scene_contents(ours);
            assert_status(merge(SCN_RESOLUTION_REFUSE), SCN_CONFLICT);
            assert_non_null(strstr(conflicts_met(), "taken id: one side uses"));
            assert_non_null(strstr(conflicts_met(), uses[at][1]));
            assert_contents(ours, before);
            close_both(state);
        }
        diverge_with_new_ids(on_our_side, "set //Troll Health.hp = 1");
        assert_merges();
        assert_rows(ours, "find [Health] select name(), Health.hp",
                    "Goblin|8 Troll|1 Cave|100 Tent|100");
        close_both(state);
    }
}

#define merge_test(name) cmocka_unit_test_teardown(name, close_both)

int main(void) {
    const struct CMUnitTest tests[] = {
        merge_test(their_new_ids_are_fresh_and_their_references_follow),
        merge_test(new_entities_with_one_key_are_one_entity),
        merge_test(children_that_both_added_and_reordered_combine),
        merge_test(preferring_theirs_brings_back_what_we_destroyed),
        merge_test(a_patch_on_one_side_meets_play_on_the_other),
        merge_test(what_either_side_dropped_stays_dropped),
        merge_test(types_that_disagree_are_a_conflict),
        merge_test(an_id_that_means_two_entities_is_a_conflict),
        merge_test(other_formats_are_refused),
        merge_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
