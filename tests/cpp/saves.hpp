// Batches, tickets, slots, and saves from other releases.
#include "checks.hpp"

#include <filesystem>

static void autosave(scn::batch &batch, const std::vector<std::pair<int, Npc>> &npcs) {
    batch.keep_order();
    batch.remove_untouched<Burning>({"hurt"});
    batch.destroy_untouched<Npc>();
    for (const auto &[id, npc] : npcs) {
        batch.set(id, npc);
        if (npc.hp >= 50) continue;
        batch.set(id, Burning());
        batch.add_tag(id, "hurt");
    }
    CHECK(batch.submit().wait());
}

static void a_whole_world_replaces_the_last(void **) {
    auto db = scn::database::create_in_memory();
    auto batch = db.batch();
    CHECK(db.read().find<Npc>("[Npc.hp < 10]").size() == 0);
    autosave(batch, {});
    const Npc hunter{5, {{"bow", 1}}, {{"wolves", 2}}, 2};
    autosave(batch, {{0, hunter}, {2, {60, {}, {}, 0}}, {3, {}}});
    CHECK(db.read().get<Npc>(0) == hunter && db.read().get<Npc>(2).target == 0);
    assert_text(keys_of(db.read(), "#hurt[Burning]"), "0");

    auto txn = db.write();
    txn.add_tag(0, "modded");
    txn.keyed("settings");
    txn.commit();
    autosave(batch, {{3, {}}, {0, {90, {}, {}, 2}}});
    assert_text(keys_of(db.read(), "[Npc]"), "3 0");
    assert_text(keys_of(db.read(), "[#hurt or Burning]"), "");
    CHECK(!db.read().get<Npc>(0).target && db.read().has_tag(0, "modded"));
    CHECK(db.read().look_up("settings"));

    const uint64_t revision = db.read().revision();
    autosave(batch, {{3, {}}, {0, {90, {}, {}, 2}}});
    CHECK(db.read().revision() == revision);
}

struct Links {
    std::map<scn::key_ref, int> grudges;
    std::optional<scn::key_ref> mate;
    scn::entity home;
};
SCN_REFLECT(Links, grudges, mate, home)

static void hierarchy_prefabs_and_placeholders(void **) {
    auto db = scn::database::create_in_memory();
    auto txn = db.write();
    const scn::entity goblin = txn.create("Goblin");
    txn.create("Sword", goblin);
    txn.make_prefab(goblin);
    txn.destroy(goblin);
    txn.commit();

    auto batch = db.batch();
    const scn::entity cave = batch.create("Cave"), prefab = batch.at("~/Goblin");
    batch.set(batch.at("Sword", batch.instantiate_keyed(1, prefab, cave)), Burning());
    const scn::entity spare = batch.instantiate(prefab);
    batch.set(2, Links{{{1, 5}, {"late", 6}}, "nobody", cave}, Burning());
    batch.attach(2, "late");
    batch.set_enabled(2, false);
    batch.remove<Burning>(2);
    batch.add_tag(2, "shy.very");
    batch.remove_tag(2, "shy");
    batch.keyed("doomed");
    batch.destroy("doomed");
    batch.destroy("never there");
    const scn::ticket ticket = batch.submit();
    const scn::entity real_cave = ticket.resolve(cave);

    const scn::snapshot now = db.read();
    CHECK(ticket.revision() == now.revision() && real_cave == now.at("/Cave"));
    CHECK(now.parent(1) == real_cave && now.has<Burning>(now.at("Sword", 1)));
    CHECK(now.name(ticket.resolve(spare)) == "Goblin" && now.key_of(now.parent(2)) == "late");
    CHECK(!now.is_enabled(2) && !now.has<Burning>(2) && now.tags(2).empty());
    CHECK(!now.look_up("doomed") && !now.look_up("never there"));
    const auto links = now.get<Links>(2);
    CHECK(links.grudges == std::map<scn::key_ref, int>{{1, 5}, {"late", 6}});
    CHECK(!links.mate && links.home == real_cave);
}

static void a_failed_batch_saves_nothing_and_spares_the_next(void **) {
    auto db = scn::database::create_in_memory();
    auto batch = db.batch();
    batch.set(1, Npc());
    batch.set(scn::key(), Npc());
    REFUSED(SCN_INVALID, "empty", batch.submit().wait());
    batch.set(std::string("a\0b", 3), Npc());
    REFUSED(SCN_INVALID, "NUL", batch.submit().wait());
    batch.set(1, Npc());
    batch.at("/Nowhere");
    const scn::ticket failed = batch.submit();
    CHECK(failed.wait_for(1h) && failed.done());
    REFUSED(SCN_NOT_FOUND, "Nowhere", failed.wait());
    batch.instantiate_keyed(1, "no prefab");
    REFUSED(SCN_NOT_FOUND, "no prefab", batch.submit().wait());
    batch.set(2, Npc());
    CHECK(batch.submit().wait());
    assert_text(keys_of(db.read(), "//*"), "2");
    CHECK(scn::ticket().done() && scn::ticket().wait());
}

static void a_full_queue_keeps_the_batch(void **) {
    scn::options options;
    options.queue_limit = 1;
    options.timeout = 1h;
    auto db = scn::database::create_in_memory(options);
    auto batch = db.batch();
    auto in_the_way = db.write();
    batch.set(1, Npc());
    const scn::ticket first = batch.submit();
    CHECK(!first.done() && !first.wait_for(1ms));
    batch.set(2, Npc());
    REFUSED(SCN_QUEUE_FULL, "", batch.submit().wait());
    in_the_way.rollback();
    CHECK(db.flush() && first.done() && batch.submit().wait());
    assert_text(keys_of(db.read(), "[Npc]"), "1 2");
}

static void closing_waits_for_the_save(void **) {
    const std::filesystem::path path = fresh_path("scndb");
    {
        auto batch = scn::database::create(path).batch();
        batch.set(1, Npc());
        batch.submit_bytes(); // whose buffer goes with the ticket
    }
    CHECK(scn::database::open(path).read().has<Npc>(1));
    REFUSED(SCN_EXISTS, "", scn::database::create(path).outcome());
}

static void slots_of_each_kind(void **) {
    const scn::seal_key key{1, 2, 3}, other{};
    const std::string plain = fresh_path("scndb"), packed = fresh_path("save");
    const scn::slot sealed = scn::slot(fresh_path("save")).sealed(key);
    auto db = scn::database::open_or_create(fresh_path("scndb"));
    auto batch = db.batch();
    const auto at = [&](int chapter) -> scn::batch & {
        batch.set(chapter, Npc());
        batch.set_meta("chapter", chapter);
        return batch;
    };
    at(1).submit(plain);
    at(2).submit(scn::slot(packed).packed());
    at(3).submit();
    CHECK(db.save(sealed));
    const std::vector<uint8_t> fourth = at(4).submit_bytes(&key).bytes();
    std::vector<uint8_t> fifth;
    at(5).submit();
    CHECK(db.save_bytes(fifth));
    CHECK(scn_db_is_read_only(scn::database::open(packed).handle()));

    unsigned chapter = 0;
    for (const scn::slot &slot : {scn::slot(plain), scn::slot(packed), sealed,
                                  scn::slot(fourth).sealed(key), scn::slot(fifth)}) {
        const scn::preview preview = scn::database::peek(slot);
        CHECK(preview.meta<unsigned>("chapter") == ++chapter && preview.info().entities == chapter);
        CHECK(scn::database::open_from(slot).read().find<Npc>().size() == chapter);
        at(99).submit(); // must not land on top of the restored world
        CHECK(db.restore(slot) && db.flush() && db.read().find<Npc>().size() == chapter);
    }
    REFUSED(SCN_WRONG_KEY, "", db.restore(sealed.sealed(other)));
    REFUSED(SCN_KEY_NEEDED, "", db.restore(fourth));
    REFUSED(SCN_NOT_A_DATABASE, "", db.restore(std::vector<uint8_t>()));
    REFUSED(SCN_MISUSE, "", db.save(fifth));
    const scn::preview missing = scn::database::peek(fresh_path("scndb"));
    CHECK(!missing && missing.outcome().status() == SCN_NO_FILE);
}

static void a_database_that_did_not_open_passes_that_on(void **) {
    const auto open = [] { return scn::database::open(scratch_path("absent.scndb")); };
    REFUSED(SCN_NO_FILE, "absent.scndb", [&] {
        auto batch = open().batch();
        batch.set(1, Npc());
        return batch.submit().wait();
    }());
    REFUSED(SCN_NO_FILE, "", open().read().find<Npc>().outcome());
    REFUSED(SCN_NO_FILE, "", open().write().commit());
    REFUSED(SCN_NO_FILE, "", open().watch("#enemy").outcome());
    REFUSED(SCN_NO_FILE, "", open().save(fresh_path("scndb")));
    REFUSED(SCN_MISUSE, "empty", scn::database().read().outcome());
    REFUSED(SCN_MISUSE, "empty", scn::transaction().commit());
    scn::batch empty;
    empty.set(1, Npc());
    REFUSED(SCN_MISUSE, "empty", empty.submit().wait());
}

// ---- Patches ----

namespace before {
enum class Mood { calm, cross };
struct Hero {
    int16_t life = 0;
    Mood mood = Mood::calm;
    std::vector<std::pair<int8_t, std::string>> diary;
};
SCN_REFLECT_ENUM(Mood, calm, cross)
SCN_REFLECT(Hero, life, mood, diary)
} // namespace before

enum class Mood { bored, angry, calm };
struct Knight {
    int mana = 7;
    Mood mood = Mood::calm;
    int64_t hp = 0;
    std::vector<std::pair<int, std::string>> journal;
};
SCN_REFLECT_ENUM(Mood, bored, (angry, scn::formerly("cross")), calm)
SCN_REFLECT((Knight, scn::formerly("Hero")), mana, mood, (hp, scn::formerly("health", "life")),
            (journal, scn::formerly("diary")))

static const char *old_save() {
    const char *path = fresh_path("scndb");
    auto txn = scn::database::create(path).write();
    txn.make_prefab(txn.set(1, before::Hero{40, before::Mood::cross, {{3, "rain"}}}), "Squire");
    CHECK(txn.commit());
    return path;
}

static void an_old_save_loads_and_an_old_build_keeps_the_new(void **) {
    const char *path = old_save();
    auto db = scn::database::open(path);
    CHECK(db.read().has<Knight>(1) && db.read().find<Knight>().size() == 1);
    auto knight = db.read().get<Knight>(1);
    CHECK(knight.mana == 7 && knight.mood == Mood::angry && knight.hp == 40);
    CHECK(knight.journal.at(0) == std::pair<int, std::string>(3, "rain"));
    knight.mana = 8;
    knight.mood = Mood::bored;
    auto batch = db.batch();
    batch.set(1, knight);
    CHECK(batch.submit().wait());

    auto old_build = scn::database::open(path).write();
    auto hero = old_build.get<before::Hero>(1);
    hero.life++;
    old_build.set(1, hero);
    CHECK(old_build.commit());
    knight = db.read().get<Knight>(1);
    CHECK(knight.mana == 8 && knight.mood == Mood::bored && knight.hp == 41);
}

static void a_renamed_component_is_removed(void **) {
    auto txn = scn::database::open(old_save()).write();
    CHECK(txn.remove<Knight>(1) && !txn.has<before::Hero>(1) && !txn.remove<Knight>(1));
    auto db = scn::database::open(old_save());
    auto batch = db.batch();
    batch.remove<Knight>(1);
    CHECK(batch.submit().wait() && !db.read().has<before::Hero>(1));
}

static scn::options migrating(std::function<void(scn::transaction &)> step) {
    scn::options options;
    options.components = scn::components<Knight>();
    options.migrations = {std::move(step)};
    return options;
}

static void migrations_run_at_open_and_restore(void **) {
    const char *path = old_save();
    const auto doubling = [](scn::transaction &txn) {
        txn.execute("set [Knight] Knight.hp = Knight.hp * $factor", 2);
    };
    auto db = scn::database::open(path, migrating(doubling));
    CHECK(db.read().get<Knight>(1).hp == 80 && db.read().user_version() == 1);
    CHECK(db.read().get<Knight>(db.read().at("~/Squire")).hp == 80);
    CHECK(db.restore(old_save()) && db.read().get<Knight>(1).hp == 80);

    std::string warning;
    scn::options older;
    older.components = scn::components<before::Hero>();
    older.warn = [&](const char *message) { warning = message; };
    CHECK(scn::database::open(path, older));
    assert_contains(warning.c_str(), "newer");
    older.refuse_newer = true;
    REFUSED(SCN_NEWER_FORMAT, "", scn::database::open(path, older).outcome());
}

static void a_failed_migration_changes_nothing(void **) {
    const char *path = old_save();
    const auto open = [&](void (*step)(scn::transaction &)) {
        const auto destructive = [&](scn::transaction &txn) {
            txn.destroy(1);
            step(txn);
        };
        return scn::database::open(path, migrating(destructive)).outcome();
    };
    REFUSED(SCN_SYNTAX, "", open([](auto &txn) { txn.execute("set ]"); }));
    REFUSED(SCN_INVALID, "too old", open([](auto &txn) { txn.fail(SCN_INVALID, "too old"); }));
    REFUSED(SCN_MISUSE, "a migration", open([](auto &txn) { txn.commit(); }));
#ifdef __cpp_exceptions
    bool caught = false;
    try {
        open([](auto &) { throw std::logic_error("the game's own"); });
    } catch (const std::logic_error &) {
        caught = true;
    }
    CHECK(caught);
#endif
    const scn::snapshot now = scn::database::open(path).read();
    CHECK(now.get<before::Hero>(1).life == 40 && now.user_version() == 0);
}

static int test_saves() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_world_replaces_the_last),
        cmocka_unit_test(hierarchy_prefabs_and_placeholders),
        cmocka_unit_test(a_failed_batch_saves_nothing_and_spares_the_next),
        cmocka_unit_test(a_full_queue_keeps_the_batch),
        cmocka_unit_test(closing_waits_for_the_save),
        cmocka_unit_test(slots_of_each_kind),
        cmocka_unit_test(a_database_that_did_not_open_passes_that_on),
        cmocka_unit_test(an_old_save_loads_and_an_old_build_keeps_the_new),
        cmocka_unit_test(a_renamed_component_is_removed),
        cmocka_unit_test(migrations_run_at_open_and_restore),
        cmocka_unit_test(a_failed_migration_changes_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
