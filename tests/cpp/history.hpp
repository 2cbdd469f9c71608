// Undo, changesets, the stored history and merging.
#include "checks.hpp"

static float hp_of(const scn::database &db, int key) { return db.read().get<Npc>(key).hp; }

static void set_hp(scn::database &db, int key, float hp, const char *label = "") {
    auto txn = db.write(label);
    txn.set(key, Npc{hp, {}, {}, {}});
    CHECK(txn.commit());
}

static std::string labels(const std::vector<scn_undo_step> &steps) {
    std::string all;
    for (const scn_undo_step &each : steps) all += std::string(each.label) + ';';
    return all;
}

static void transactions_and_batches_are_steps(void **) {
    auto db = scn::database::create_in_memory();
    auto batch = db.batch();
    batch.set(1, Npc());
    batch.submit();

    auto stack = db.undo_stack();
    {
        const scn::undo_step drag = stack.step("Wear down");
        for (const float hp : {90.F, 80.F, 70.F}) {
            batch.set(1, Npc{hp, {}, {}, {}});
            batch.submit();
        }
    }
    stack.undo();

    CHECK(hp_of(db, 1) == 100 && stack.redo() && hp_of(db, 1) == 70);
    set_hp(db, 1, 5, "Wound");
    batch.set_label("Bury");
    batch.destroy(1);
    batch.submit();
    batch.keyed(2);
    batch.submit();
    CHECK(stack.undo(2) && hp_of(db, 1) == 5);
    assert_text(labels(stack.done()), "Wound;Wear down;");
    assert_text(labels(stack.undone()), "Bury;;");
    REFUSED(SCN_NOT_FOUND, "", stack.undo(3));
    REFUSED(SCN_EXISTS, "", db.undo_stack().outcome());
    CHECK(stack.clear() && stack.done().empty() && stack.undone().empty());
    REFUSED(SCN_MISUSE, "empty", scn::undo_stack().undo());
    REFUSED(SCN_MISUSE, "empty", scn::undo_stack().step().outcome());
}

static void another_programs_change_is_a_conflict(void **) {
    const char *path = fresh_path("scndb");
    auto db = scn::database::create(path), other = scn::database::open(path);
    set_hp(db, 1, 100);
    auto stack = db.undo_stack();
    set_hp(db, 1, 50);
    set_hp(other, 1, 40);
    REFUSED(SCN_CONFLICT, "hp", stack.undo());
#ifdef __cpp_exceptions
    const auto throwing = [](const scn_conflict &) -> scn_resolution {
        throw scn::error({SCN_LIMIT, "the game's own"});
    };
    REFUSED(SCN_LIMIT, "the game's own", stack.undo(1, throwing));
#endif
    CHECK(hp_of(db, 1) == 40);
    double ours = 0;
    CHECK(stack.undo(1, [&](const scn_conflict &conflict) {
        ours = conflict.ours.real;
        return SCN_RESOLUTION_REPLACE;
    }));
    CHECK(ours == 40 && hp_of(db, 1) == 100);
}

static void a_changeset_is_listed_sent_and_applied(void **) {
    auto db = scn::database::create_in_memory();
    set_hp(db, 1, 100);
    auto txn = db.write();
    CHECK(txn.changeset().empty());
    txn.set(1, Npc{50, {}, {}, {}});
    const scn::changeset wound = txn.changeset();
    txn.rollback();
    const std::vector<scn::difference> rows = wound.differences();
    CHECK(rows.size() == 1 && rows[0].entity == db.read().look_up(1));
    assert_text(rows[0].subject + '.' + rows[0].field + ' ' + rows[0].old_value + ' ' +
                    rows[0].new_value,
                "Npc.hp 100.0 50.0");
    CHECK(!wound.empty() && wound.combine(wound.inverse()).empty());

    txn = db.write();
    txn.apply(scn::changeset::from_bytes(wound.bytes()));
    CHECK(txn.get<Npc>(1).hp == 50);
    txn.set(1, Npc{7, {}, {}, {}});
    REFUSED_IN(txn, SCN_CONFLICT, "hp", txn.apply(wound.inverse()));
    txn.apply(wound.inverse(), SCN_RESOLUTION_KEEP);
    CHECK(txn.get<Npc>(1).hp == 7 && txn);
    REFUSED(SCN_BAD_INPUT, "", wound.combine(scn::changeset::from_bytes({1, 2})).outcome());
    REFUSED_IN(txn, SCN_MISUSE, "empty", txn.apply(scn::changeset()));
}

static void the_stored_history_outlasts_a_run(void **) {
    const std::string copy = fresh_path("scndb");
    scn::options options;
    options.origin = "editor";
    auto db = scn::database::create_in_memory(options);
    REFUSED(SCN_NOT_FOUND, "", (set_hp(db, 1, 100), db.read().changeset_since(0).outcome()));
    auto txn = db.write();
    txn.start_history();
    CHECK(txn.commit());
    const uint64_t start = db.read().revision();
    set_hp(db, 1, 2);
    set_hp(db, 1, 3);
    CHECK(db.read().changeset_since(start).differences().at(0).old_value == "100.0");
    CHECK(db.save(scn::slot(copy).with_history()));
    auto later = scn::database::open(copy, options);
    CHECK(later.undo_stack({0, true}).undo() && hp_of(later, 1) == 2);

    txn = db.write();
    txn.revert(start);
    txn.stop_history();
    CHECK(txn.commit() && hp_of(db, 1) == 100);
    REFUSED(SCN_NOT_FOUND, "", db.read().changeset_since(start).outcome());
}

static void two_saves_merge(void **) {
    auto db = scn::database::create_in_memory();
    std::vector<uint8_t> base, theirs;
    set_hp(db, 1, 100);
    CHECK(db.save_bytes(base));
    auto phone = scn::database::open_from(base);
    set_hp(phone, 1, 1);
    set_hp(phone, 2, 2);
    CHECK(phone.save_bytes(theirs));
    set_hp(db, 1, 9);
    auto txn = db.write();
    REFUSED_IN(txn, SCN_CONFLICT, "hp", txn.merge(theirs, base));
    txn.merge(theirs, base, SCN_RESOLUTION_KEEP);
    CHECK(txn.commit() && hp_of(db, 1) == 9 && hp_of(db, 2) == 2);
}

static int test_history() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(transactions_and_batches_are_steps),
        cmocka_unit_test(another_programs_change_is_a_conflict),
        cmocka_unit_test(a_changeset_is_listed_sent_and_applied),
        cmocka_unit_test(the_stored_history_outlasts_a_run),
        cmocka_unit_test(two_saves_merge),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
