// A registry, saved and loaded whole.
#include <scenedb/entt.hpp>

#include "checks.hpp"

struct Frozen {};

struct Family {
    entt::entity parent = entt::null;
    std::vector<entt::entity> children;
    std::optional<entt::entity> mate;
};

struct Pinned {
    static constexpr bool in_place_delete = true;
    int value = 0;
};

SCN_REFLECT(Frozen)
SCN_REFLECT(Family, parent, children, mate)
SCN_REFLECT(Pinned, value)

static void save(scn::database &db, const entt::registry &registry) {
    auto batch = db.batch();
    scn::save_registry<Item, Frozen, Family, Pinned>(batch, registry);
    CHECK(batch.submit().wait());
}

static scn::result load(const scn::database &db, entt::registry &registry) {
    return scn::load_registry<Item, Frozen, Family, Pinned>(db.read(), registry);
}

static size_t count(const entt::registry &registry) {
    return registry.storage<entt::entity>()->free_list();
}

static void identifiers_and_references_are_kept(void **) {
    entt::registry game, loaded;
    const entt::entity mother = game.create(), dead = game.create(), bare = game.create();
    game.emplace<Pinned>(dead, 1);
    game.emplace<Pinned>(mother, 2);
    game.destroy(dead);
    const entt::entity child = game.create();
    CHECK(entt::to_entity(child) == entt::to_entity(dead));
    game.emplace<Family>(mother, entt::null, std::vector{child, dead}, bare);
    game.emplace<Family>(child, mother, std::vector<entt::entity>(), dead);
    game.emplace<Item>(child, "rattle", 2);
    game.emplace<Frozen>(mother);
    auto db = scn::database::create_in_memory();
    save(db, game);
    CHECK(db.read().scalar<int>("count [Family.parent = $who]", mother) == 1);

    for (int old = 0; old < 5; old++) loaded.emplace<Burning>(loaded.create());
    CHECK(load(db, loaded) && count(loaded) == 3 && loaded.view<Burning>().empty());
    CHECK(loaded.valid(bare) && loaded.orphan(bare) && !loaded.valid(dead));
    const Family &family = loaded.get<Family>(mother);
    CHECK(family.parent == entt::null && family.mate == bare);
    CHECK(family.children == std::vector<entt::entity>{child, entt::null});
    CHECK(loaded.get<Family>(child).parent == mother && !loaded.get<Family>(child).mate);
    CHECK(loaded.get<Item>(child) == Item{"rattle", 2} && loaded.get<Pinned>(mother).value == 2);
    CHECK(loaded.all_of<Frozen>(mother) && !loaded.any_of<Frozen, Pinned>(child));

    const uint64_t revision = db.read().revision();
    save(db, loaded);
    CHECK(db.read().revision() == revision);
}

static void a_save_takes_away_only_what_the_registry_lost(void **) {
    auto db = scn::database::create_in_memory();
    entt::registry game;
    CHECK(load(db, game));
    save(db, game);
    const entt::entity stays = game.create(), dies = game.create();
    game.emplace<Frozen>(stays);
    save(db, game);
    auto txn = db.write();
    txn.set(stays, Burning());
    txn.set("settings", Item());
    txn.attach(stays, dies);
    CHECK(txn.commit());

    game.remove<Frozen>(stays);
    game.destroy(dies);
    save(db, game);
    assert_text(keys_of(db.read(), "//*"), "settings 0");
    CHECK(db.read().has<Burning>(stays) && !db.read().has<Frozen>(stays));
    CHECK(db.read().has<Item>("settings"));
}

static void a_tools_entities_get_identifiers(void **) {
    auto db = scn::database::create_in_memory();
    auto txn = db.write();
    const int64_t same_index = 1 << 20, too_large = int64_t{1} << 40;
    for (const scn::key &key : {scn::key("new"), {0}, {same_index}, {too_large}, {1}})
        txn.add_tag(txn.set(key, Item{key == 1 ? "mine" : "other"}), "entt");
    CHECK(txn.commit());
    entt::registry game;
    CHECK(load(db, game) && count(game) == 5 && game.view<Item>().size() == 5);
    CHECK(game.get<Item>(entt::entity{1}).id == "mine");
}

static void a_failed_load_leaves_the_registry(void **) {
    auto db = scn::database::create_in_memory();
    auto txn = db.write();
    txn.execute("component Pinned { value: i64 }; create /A #entt Pinned { value: 5000000000 }");
    CHECK(txn.commit());
    entt::registry game;
    const entt::entity hero = game.create();
    REFUSED(SCN_OUT_OF_RANGE, "Pinned.value", load(db, game));
    CHECK(game.valid(hero));
}

enum class Wide : uint64_t {};
template <> struct scn::adapter<Wide> : scn::as_entt_entity<Wide> {};

struct Follows {
    Wide leader = entt::null;
};
SCN_REFLECT(Follows, leader)

static void a_games_own_identifier_type(void **) {
    entt::basic_registry<Wide> game, loaded;
    const Wide leader = game.create(Wide{0x8000000100000002}), follower = game.create();
    game.emplace<Follows>(follower, leader);
    auto db = scn::database::create_in_memory();
    auto batch = db.batch();
    scn::save_registry<Follows>(batch, game);
    CHECK(batch.submit().wait() && scn::load_registry<Follows>(db.read(), loaded));
    CHECK(loaded.valid(leader) && loaded.get<Follows>(follower).leader == leader);
}

static int test_entt() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(identifiers_and_references_are_kept),
        cmocka_unit_test(a_save_takes_away_only_what_the_registry_lost),
        cmocka_unit_test(a_tools_entities_get_identifiers),
        cmocka_unit_test(a_failed_load_leaves_the_registry),
        cmocka_unit_test(a_games_own_identifier_type),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
