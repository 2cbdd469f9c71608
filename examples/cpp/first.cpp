// Saves a game's own types in the background, and queries them.
#include <scenedb.hpp>

#include <cstdio>
#include <map>

// clang-format off
struct Item { std::string id; int count = 1; };
struct Npc { float hp = 100; std::vector<Item> bag; std::map<std::string, int> quests; scn::key_ref target; };
SCN_REFLECT(Item, id, count)
SCN_REFLECT(Npc, hp, bag, quests, target)
// clang-format on

static void heal(Npc &npc) {
    std::printf("%s drinks a %s\n", npc.target ? "a fighter" : "someone", npc.bag.at(0).id.c_str());
    npc.hp = 100;
}

int main() try {
    std::map<int, Npc> npcs{{1, {5, {{"potion"}}, {{"wolves", 2}}, 2}}, {2, {}}};

    auto db = scn::database::open_or_create("game.scndb");
    auto batch = db.batch();
    for (auto &[id, npc] : npcs) batch.set(id, npc);
    batch.submit("slot1.scndb").wait(); // a game polls the ticket instead
    for (auto [entity, npc] : db.read().find<Npc>("[Npc.hp < $limit]", 10)) heal(npc);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
