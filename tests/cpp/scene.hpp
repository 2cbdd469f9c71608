// Transactions, queries, statements and live queries.
#include "checks.hpp"

static_assert(scn::scene.id == SCN_SCENE && scn::shelf.id == SCN_SHELF);
static_assert(scn::entity().id == SCN_NO_ID);

// Keys 1 to 3, with 5, 50 and 8 hit points. The first burns, and the last targets it.
static scn::database village(const scn::options &options = {}) {
    auto db = scn::database::create_in_memory(options);
    auto txn = db.write();
    txn.set(1, Npc{5, {{"axe", 2}}, {}, {}}, Burning{1});
    txn.set(2, Npc{50, {}, {}, {}});
    txn.set(3, Npc{8, {}, {}, 1});
    CHECK(txn.commit());
    return db;
}

static void a_loop_keeps_its_temporaries_alive(void **) {
    std::string seen;
    for (auto [entity, npc] : village().read().find<Npc>(std::string("[Npc.hp < $limit]"), 10))
        seen += std::to_string(entity.key.number() * 100 + static_cast<int>(npc.hp)) + ' ';
    assert_text(seen, "105 308 ");
}

static void components_are_required_or_optional(void **) {
    const scn::snapshot now = village().read();
    CHECK(now.find<Npc, Burning>().size() == 1 && now.find<Npc, Item>().size() == 0);
    std::vector<float> seconds;
    for (const auto &[entity, burning, item] :
         now.find<std::optional<Burning>, std::optional<Item>>())
        seconds.push_back(burning && !item ? burning->seconds : 0);
    CHECK(seconds == std::vector<float>{1, 0, 0});
    CHECK(now.try_get<Burning>(1) && !now.try_get<Burning>(2) && !now.try_get<Burning>(99) && now);
}

static void a_loop_may_write(void **) {
    auto txn = village().write();
    std::vector<float> seen;
    for (auto [entity, npc] : txn.find<Npc>()) {
        seen.push_back(npc.hp);
        if (entity.key != 1) continue;
        txn.destroy(2);
        txn.execute("set $who Npc.hp = 9", scn::key(3));
    }
    CHECK(seen == std::vector<float>{5, 9});
    auto rest = txn.find<Npc>();
    CHECK(txn.commit());
    REFUSED(SCN_MISUSE, "ended", (rest.begin(), rest.outcome()));
}

struct Cached {
    int saved = 0, texture = 0;
};
SCN_REFLECT(Cached, saved)

static void reading_into_an_object_spares_what_is_not_saved(void **) {
    auto txn = village().write();
    txn.set(1, Cached{1, 2});
    Cached live{8, 9};
    CHECK(txn.get(1, live) && live.saved == 1 && live.texture == 9);
    REFUSED_IN(txn, SCN_NOT_FOUND, "Cached", txn.get<Cached>(2));
    REFUSED_IN(txn, SCN_NOT_FOUND, "the key 99", txn.get<Cached>(99));
}

static void only_a_commit_keeps_changes(void **) {
    auto db = village();
    db.write().destroy(1);
    auto txn = db.write();
    txn.destroy(2);
    const scn::snapshot earlier = db.read();
    CHECK(txn.commit() && earlier.look_up(2));
    assert_text(keys_of(db.read(), "//*"), "1 3");
    REFUSED(SCN_MISUSE, "ended", txn.commit());
#ifndef __cpp_exceptions
    txn = db.write();
    txn.destroy(1);
    txn.destroy(99);
    txn.execute("set ]");
    REFUSED(SCN_NOT_FOUND, "99", txn.commit());
    CHECK(db.read().look_up(1) && db.write());
#endif
}

static void a_refused_set_leaves_nothing(void **) {
    auto db = village();
    auto txn = db.write();
    REFUSED_IN(txn, SCN_NOT_FOUND, "the key 5", txn.set(4, Npc{1, {}, {}, 5}));
    REFUSED_IN(txn, SCN_INVALID, "UTF-8", txn.set(2, Burning(), Item{"\xFF!"}));
    CHECK(!txn.look_up(4) && !txn.has<Burning>(2));
    txn.set(4, Npc{1, {}, {}, 4});

    auto batch = db.batch();
    batch.set(5, Npc{1, {}, {}, 6});
    batch.set(6, Npc());
    txn.apply(batch);
    CHECK(txn.get<Npc>(4).target == 4 && txn.get<Npc>(5).target == 6);
    CHECK(scn_batch_count(batch.handle()) == 0 && txn.commit());
}

static void hierarchy_tags_and_transforms(void **) {
    auto txn = village().write();
    const scn::entity house = txn.create("House"), bed = txn.create("Bed", house);
    txn.attach(1, house);
    txn.set(house, scn::transform{{10, 0, 0}, 2});
    txn.set(bed, scn::transform{{1, 0, 0}});
    CHECK(txn.world(bed).m[12] == 12 && txn.get<scn::transform>(house).scale == 2);
    CHECK(txn.children(house) == std::vector{bed, txn.look_up(1)} && !txn.parent(house));
    CHECK(txn.children(scn::scene).size() == 3 && txn.children(bed).empty());
    CHECK(txn.at("/House/Bed") == bed && !txn.at("Sofa", house) && !txn.key_of(bed));
    REFUSED_IN(txn, SCN_CYCLE, "", txn.attach(house, bed));

    txn.set_key(bed, "bed");
    txn.set_name("bed", "Cot");
    txn.set_enabled("bed", false);
    txn.add_tag(bed, "soft.very");
    txn.add_tag(bed, "old");
    CHECK(txn.name(bed) == "Cot" && !txn.is_enabled(bed) && txn.has_tag(bed, "soft"));
    CHECK(txn.tags(bed) == std::vector<std::string>{"old", "soft.very"});
    CHECK(txn.remove_tag(bed, "soft") && !txn.remove_tag(bed, "soft"));
    txn.set_key(bed, nullptr);
    CHECK(!txn.look_up("bed"));

    const scn::entity copy = txn.instantiate(txn.make_prefab(house, "Plan"), 2);
    CHECK(txn.parent(copy) == txn.look_up(2) && txn.at("Cot", copy) && txn.at("~/Plan"));
    txn.destroy(house);
    CHECK(!txn.look_up(bed));
    REFUSED_IN(txn, SCN_NOT_FOUND, "", txn.parent(bed));
    REFUSED_IN(txn, SCN_NOT_FOUND, "", txn.remove_tag(bed, "old"));
    REFUSED_IN(txn, SCN_NOT_FOUND, "", txn.set(bed, Burning()));
}

static void statements_take_and_give_the_games_types(void **) {
    auto txn = village().write();
    const std::vector<Item> bag{{"\"; destroy //*", 3}};
    CHECK(txn.execute("set [Npc.hp > $least] Npc.bag = $bag; set [Npc.hp > $least] Npc.hp = $hp", 6,
                      bag, 7.5) == 4);
    using row = std::tuple<float, std::vector<Item>, scn::key_ref, std::optional<double>>;
    CHECK(txn.select<float, std::vector<Item>, scn::key_ref, std::optional<double>>(
              "find [Npc] select Npc.hp, Npc.bag, Npc.target, Burning.seconds") ==
          std::vector<row>{{5.F, {{"axe", 2}}, {}, 1}, {7.5F, bag, {}, {}}, {7.5F, bag, 1, {}}});
    CHECK(txn.scalar<int>("count [Npc.target = $who]", scn::key(1)) == 1);
    CHECK(txn.scalar<std::string>("find $who select $a + $b", txn.look_up(1), "a",
                                  std::string_view("bc", 1)) == "ab");

    REFUSED_IN(txn, SCN_INVALID, "$b", txn.execute("destroy //*; meta x = $a + $b", 1));
    REFUSED_IN(txn, SCN_INVALID, "more values", txn.find<Npc>("[Npc.hp < $a]", 1, 2));
    REFUSED_IN(txn, SCN_NOT_FOUND, "hp", txn.find<Npc>("[Npc.hq < 1]"));
    REFUSED_IN(txn, SCN_INVALID, "2 columns, not 1", txn.select<int>("find //* select 1, 2"));
    REFUSED_IN(txn, SCN_AMBIGUOUS, "3 rows", txn.scalar<int>("find //* select 1"));
    REFUSED_IN(txn, SCN_OUT_OF_RANGE, "int cannot hold 7.5",
               txn.select<int>("find //* select Npc.hp"));
    REFUSED_IN(txn, SCN_OUT_OF_RANGE, "-1", txn.select<unsigned>("find //* select -1"));
    REFUSED_IN(txn, SCN_WRONG_TYPE, "null", txn.select<float>("find //* select Burning.seconds"));
    CHECK(failure_of([&] { return txn.execute("count //*; count ]"), txn.outcome(); }).offset() ==
          17);
}

static void metadata(void **) {
    auto txn = village().write();
    txn.set_meta("place", "Keep");
    txn.set_meta("at", scn::vec2{1, 2});
    txn.set_meta("player", scn::key(3));
    CHECK(txn.meta<std::string>("place") == "Keep" && txn.meta<scn::key>("player") == scn::key(3));
    CHECK(txn.meta<scn::vec2>("at").value_or(scn::vec2()).y == 2);
    REFUSED_IN(txn, SCN_WRONG_TYPE, "\"Keep\"", txn.meta<int>("place"));
    txn.set_meta("place", nullptr);
    CHECK(!txn.meta<std::string>("place") && txn);
}

static void live_queries(void **) {
    scn::options options;
    options.origin = "game";
    auto db = village(options);
    auto hurt = db.watch("[Npc.hp < $limit]", 10), others = db.watch({false, true}, "[Npc]");
    CHECK(db.watch({true, false}, "[Npc.target = $who]", scn::key(1))
              .step(db.read())
              .entered.size() == 1);
    CHECK(!hurt.wait_for(0ms));

    auto batch = db.batch();
    batch.set(1, Npc());
    batch.set(2, Npc{1, {}, {}, {}});
    batch.set(3, Npc{2, {}, {}, {}});
    batch.submit();
    CHECK(hurt.wait_for(1h));
    const scn::snapshot now = db.read();
    const scn::live_update update = hurt.step(now);
    CHECK(update.left == std::vector{now.look_up(1)} &&
          update.entered == std::vector{now.look_up(2)});
    CHECK(update.changed == std::vector{now.look_up(3)} && others.step(now).changed.empty());
    REFUSED(SCN_SYNTAX, "", db.watch("[").outcome());
    REFUSED(SCN_MISUSE, "origin", village().watch({false, true}, "[Npc]").outcome());
}

static int test_scene() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_keeps_its_temporaries_alive),
        cmocka_unit_test(components_are_required_or_optional),
        cmocka_unit_test(a_loop_may_write),
        cmocka_unit_test(reading_into_an_object_spares_what_is_not_saved),
        cmocka_unit_test(only_a_commit_keeps_changes),
        cmocka_unit_test(a_refused_set_leaves_nothing),
        cmocka_unit_test(hierarchy_tags_and_transforms),
        cmocka_unit_test(statements_take_and_give_the_games_types),
        cmocka_unit_test(metadata),
        cmocka_unit_test(live_queries),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
