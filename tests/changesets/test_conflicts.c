/* Applying a changeset to a scene that has changed meanwhile. */
#include "tests/changesets/edits.h"

typedef struct meeting {
    const char *ours, *theirs;
    const char *conflicts; /* "" if they combine */
    const char *query;
    const char *kept,
        *replaced; /* its rows by resolution; the second is NULL if they are the same */
} meeting;

static const meeting meetings[] = {
    /* Values */
    {"set //Goblin Health.max = 9", "set //Goblin Health.hp = 1", "",
     "find //Goblin select Health.hp, Health.max", "1|9"},
    {"set //Goblin Health.hp = 1", "set //Goblin Health.hp = 1", "",
     "find //Goblin select Health.hp", "1"},
    {"set //Goblin Health.hp = 2", "set //Goblin Health.hp = 1, Health.max = 5",
     "value: Health.hp of /Level/Hall/Goblin is 2, no longer 8, and would become 1",
     "find //Goblin select Health.hp, Health.max", "2|5", "1|5"},
    {"meta a = 1", "meta a = 2", "value: the metadata a is now 1, and would become 2", "meta",
     "a|1", "a|2"},
    {"meta a = { x: 1 }", "meta a = { y: 2 }", "", "meta", "a|{ \"x\": 1, \"y\": 2 }"},
    {"rename //Goblin to 'A'", "rename //Goblin to 'B'",
     "value: the name of /Level/Hall/A is \"A\", no longer \"Goblin\", and would become \"B\"",
     "find @3 select name()", "A", "B"},
    /* Inside a field */
    {"set //Goblin Bag.quests['find'] = 'done'", "set //Goblin Bag.quests['a'] = 'done'", "",
     "find //Goblin select Bag.quests",
     "{ \"a\": \"done\", \"find\": \"done\", \"slay\": \"idle\" }"},
    {"set //Goblin Bag.items[0].count = 2", "set //Goblin Bag.items[0].wear = 3", "",
     "find //Goblin select Bag.items[0]", "{ id: \"axe\", count: 2, wear: 3 }"},
    {"set //Goblin Bag.items[2] = { id: 'cup' }", "set //Goblin Bag.items[0].wear = 3", "",
     "find //Goblin select Bag.items[0].wear, Bag.items[2].id", "3|cup"},
    {"set //Goblin Bag.items[1].count = 2", "set //Goblin Bag.items[1].count = 3",
     "value: Bag.items[1].count of /Level/Hall/Goblin is 2, no longer 1, and would become 3",
     "find //Goblin select Bag.items[1].count", "2", "3"},
    {"set //Goblin Bag.items = [{ id: 'pie' }, { id: 'axe' }]",
     "set //Goblin Bag.items[0].wear = 3", "value: Bag.items[0] of",
     "find //Goblin select Bag.items[0].id, Bag.items[0].wear", "pie|0", "axe|3"},
    {"set //Goblin Bag.items[2] = { id: 'cup' }", "set //Goblin Bag.items[2] = { id: 'mug' }",
     "value: Bag.items of", "find //Goblin select Bag.items[2].id", "cup", "mug"},
    {"set //Goblin Bag.at = [1, 0, 0]", "set //Goblin Bag.at = [0, 2, 0]", "value: Bag.at of",
     "find //Goblin select Bag.at", "[1.0, 0.0, 0.0]", "[0.0, 2.0, 0.0]"},
    /* What is gone, or would go */
    {"destroy //Troll", "set //Troll Health.hp = 1; rename //Troll to 'T'",
     "missing: @4 has been destroyed", "count #enemy", "1"},
    {"destroy //Troll", "destroy //Troll", "", "count #enemy", "1"},
    {"remove //Troll Health", "set //Troll Health.hp = 1",
     "missing: /Level/Hall/Troll no longer has Health", "find //Troll select Health.hp", "null",
     "1"},
    {"set //Troll Health.hp = 1", "destroy tree //Hall",
     "value: Health.hp of /Level/Hall/Troll is 1, no longer 100, and would be lost",
     "find /Level//* select name()", "Hall Troll Vault Chest", "Vault Chest"},
    {"add //Troll #boss", "destroy //Troll",
     "value: the tag #boss of /Level/Hall/Troll is new, and would be lost", "count #enemy", "2",
     "1"},
    {"set //Troll Health.max = 1", "remove //Troll Health", "value: Health.max of",
     "find //Troll select Health.max", "1", "null"},
    {"create /Camp", "create /Tent", "taken id: the id of a new entity is that of /Camp",
     "find /* select name()", "Level Camp", "Level Tent"},
    /* The hierarchy and groups */
    {"move //Troll to //Vault", "move //Troll to /Level",
     "value: the place of /Level/Vault/Troll has changed", "find //Troll select locator()",
     "/Level/Vault/Troll", "/Level/Troll"},
    {"move //Vault to //Goblin", "move //Hall to //Chest",
     "cycle: /Level/Hall would go under its descendant /Level/Hall/Goblin/Vault/Chest",
     "find //Troll select locator()", "/Level/Hall/Troll", "/Level/Goblin/Vault/Chest/Hall/Troll"},
    {"move //Chest to //Troll", "destroy //Troll",
     "orphan: /Level/Hall/Troll would go and leave its child /Level/Hall/Troll/Chest behind",
     "find //Chest select locator()", "/Level/Hall/Troll/Chest", "/Chest"},
    {"destroy //Troll", "create /Level/Hall/Troll/Club",
     "orphan: @7 would go under @4, which has been destroyed", "find //Club select locator()", "",
     "/Club"},
    {"link //Troll to //Vault", "destroy //Troll",
     "split group: /Level/Hall/Troll would go and split the group of /Level/Vault", "count #enemy",
     "2", "1"},
    {"link //Troll to //Vault", "unlink //Chest; link //Goblin to //Vault", "", "count //*", "6"},
    {"destroy //Goblin", "move //Chest to //Hall at 1", "", "find //Hall/* select name()",
     "Chest Troll"},
    /* Types */
    {"alter Health rename hp to life; alter Health rename to Vitals", "set //Goblin Health.hp = 1",
     "", "find //Goblin select Vitals.life", "1"},
    {"struct Item { count: i64, cursed: bool }", "set //Goblin Bag.items[0].count = 5", "",
     "find //Goblin select Bag.items[0].count", "5"},
    {"alter Health add armor: i8 = 3", "destroy //Troll", "", "count #enemy", "1"},
    {"destroy //Troll; add //Chest Health", "alter Health add armor: i8 = 3", "",
     "find [Health] select Health.armor", "3 3"},
    {"alter Health add a: i8 = 1", "alter Health add b: i8 = 2", "",
     "find //Troll select Health.a, Health.b", "1|2"},
    {"alter Stage add lost", "alter Stage add won; set //Goblin Bag.quests['slay'] = 'won'", "",
     "find //Goblin select Bag.quests['slay']", "won"},
    {"add //Chest Health { max: 7 }", "alter Health drop max",
     "type: Health.max of /Level/Vault/Chest does not fit", "count [Health]", "3"},
    {"add //Troll Bag { items: [{ id: 'rod' }] }; set //Goblin Bag.items[2] = {}",
     "alter Item drop wear", "", "find //Troll select Bag.items", "[{ id: \"rod\", count: 1 }]"},
    {"add //Troll Bag { items: [{ wear: 3 }] }", "alter Item drop wear",
     "type: Bag.items of /Level/Hall/Troll does not fit", "find //Troll select Bag.items",
     "[{ id: \"\", count: 1, wear: 3 }]", "[{ id: \"\", count: 1 }]"},
    {"add //Troll Target", "drop component Target",
     "type: Target of /Level/Hall/Troll does not fit", "count //*", "6"},
    {"alter Health drop max", "set //Goblin Health.max = 1",
     "value: Health.max of /Level/Hall/Goblin is gone, and would become 1",
     "find //Goblin select Health.hp", "8"},
};

static void meet(const meeting *m, scn_resolution resolution) {
    scn_db *db = open_level(), *other = copy_of(db);
    scn_changeset *theirs = record(other, m->theirs);
    uint64_t revision = edit(db, m->ours);
    scn_apply_options options = noting_conflicts(resolution);
    scn_txn *txn = scene_write(db);
    scn_status status = scn_changeset_apply(txn, theirs, &options);
    if (*m->conflicts) assert_contains(conflicts_met(), m->conflicts);
    if (!*m->conflicts) assert_string_equal(conflicts_met(), "");
    if (*m->conflicts && !resolution) {
        assert_status(status, SCN_CONFLICT);
        assert_null(strchr(conflicts_met(), '\n'));
        assert_contains(conflicts_met(), scn_txn_error(txn)->message);
        assert_int_equal(scene_commit(txn), revision);
    } else {
        assert_txn_ok(txn, status);
        scene_commit(txn);
        assert_rows(db, m->query,
                    resolution == SCN_RESOLUTION_REPLACE && m->replaced ? m->replaced : m->kept);
    }
    scn_changeset_destroy(theirs);
    scn_db_close(db);
    scn_db_close(other);
}

static void each_resolution(void **state) {
    for (scn_resolution resolution = 0; resolution <= SCN_RESOLUTION_REPLACE; resolution++)
        meet(*state, resolution);
}

static scn_resolution check_row(void *calls, const scn_conflict *conflict) {
    ++*(int *)calls;
    if (conflict->kind == SCN_CONFLICT_KEY) return SCN_RESOLUTION_REPLACE;
    assert_int_equal(conflict->change, SCN_DIFFERENCE_FIELD);
    assert_int_equal(conflict->entity, 3);
    assert_string_equal(conflict->locator, "/Level/Hall/Goblin");
    assert_string_equal(conflict->subject, "Health");
    assert_string_equal(conflict->field, "hp");
    assert_true(conflict->base.integer == 8 && conflict->ours.integer == 2 &&
                conflict->theirs.integer == 1);
    return SCN_RESOLUTION_KEEP;
}

static void a_function_settles_each_conflict_in_its_own_way(void **state) {
    (void)state;
    scn_db *db = open_level();
    scn_changeset *theirs;
    int calls = 0;
    scn_txn *txn = scene_write(db);
    run(txn, "set //Goblin Health.hp = 1");
    assert_ok(scn_entity_set_key(txn, 3, &(scn_key){"boss"}));
    assert_ok(scn_txn_changeset(txn, &theirs));
    scn_txn_abort(txn);

    txn = scene_write(db);
    run(txn, "set //Goblin Health.hp = 2");
    assert_ok(scn_entity_set_key(txn, 4, &(scn_key){"boss"}));
    assert_status(scn_changeset_apply(txn, theirs, NULL), SCN_CONFLICT);
    assert_contains(scn_txn_error(txn)->message, "2 conflicts; the first is that Health.hp");
    assert_ok(scn_changeset_apply(
        txn, theirs,
        &(scn_apply_options){sizeof(scn_apply_options), .resolve = check_row, .context = &calls}));
    scene_commit(txn);
    assert_int_equal(calls, 2);
    assert_rows(db, "find #enemy select key(), Health.hp", "boss|2 null|100");
    scn_changeset_destroy(theirs);
    scn_db_close(db);
}

int main(void) {
    struct CMUnitTest tests[1 + COUNT_OF(meetings)] = {
        cmocka_unit_test(a_function_settles_each_conflict_in_its_own_way)};
    for (size_t i = 0; i < COUNT_OF(meetings); i++)
        tests[1 + i] = (struct CMUnitTest){meetings[i].theirs, each_resolution,
                                           .initial_state = (void *)&meetings[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
