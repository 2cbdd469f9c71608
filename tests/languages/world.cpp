// C++'s turn at the world that each language saves and loads: world save|load FILE
#include <scenedb.hpp>

#include <cstdio>
#include <map>

// Each language numbers these in its own way.
enum class Stage { idle, active, done };

struct Item {
    std::string id;
    int count = 1;

    bool operator==(const Item &other) const { return id == other.id && count == other.count; }
};

struct Quest {
    Stage stage = Stage::idle;
    int kills = 0;

    bool operator==(const Quest &other) const {
        return stage == other.stage && kills == other.kills;
    }
};

struct Npc {
    std::string name;
    float hp = 100;
    int64_t gold = 0;
    bool alive = false;
    scn::vec3 position{};
    std::vector<Item> bag;
    std::map<std::string, Quest> quests;
    std::optional<Item> held;
    std::vector<uint8_t> portrait;
    scn::key_ref target;
};

SCN_REFLECT_ENUM(Stage, idle, active, done)
SCN_REFLECT(Item, id, count)
SCN_REFLECT(Quest, stage, kills)
SCN_REFLECT(Npc, name, hp, gold, alive, position, bag, quests, held, portrait, target)

static auto parts(const Npc &npc) {
    return std::tie(npc.name, npc.hp, npc.gold, npc.alive, npc.position.x, npc.position.y,
                    npc.position.z, npc.bag, npc.quests, npc.held, npc.portrait, npc.target);
}

int main(int count, char **arguments) try {
    const Npc hero{"Zoë",
                   72.5F,
                   5000000000,
                   true,
                   {1, 2, 3},
                   {{"sword"}, {"arrow", 20}},
                   {{"wolves", {Stage::active, 3}}, {"ale", {Stage::done}}},
                   Item{"torch"},
                   {0x00, 0xFF, 0x10},
                   "boss"};
    const Npc boss{"竜", 100, -1};
    if (count != 3) return 2;
    if (std::string_view(arguments[1]) == "save") {
        auto batch = scn::database::open_or_create(arguments[2]).batch();
        batch.add_tag(batch.set(1, hero), "hero");
        batch.set("boss", boss);
        batch.set_meta("chapter", 3);
        batch.submit().wait();
        return 0;
    }
    const scn::snapshot saved = scn::database::open(arguments[2]).read();
    return parts(saved.get<Npc>(1)) != parts(hero) ||
           parts(saved.get<Npc>("boss")) != parts(boss) || !saved.has_tag(1, "hero") ||
           saved.meta<int>("chapter") != 3;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
