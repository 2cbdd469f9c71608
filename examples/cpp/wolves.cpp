// A small game that autosaves after each turn, and goes on where it stopped.
// Type hunt, rest, look, save or load, one to a line.
#include <scenedb.hpp>

#include <iostream>
#include <map>

enum class Mood { asleep, hungry, angry };

struct Wolf {
    int hp = 10;
    Mood mood = Mood::asleep;
    scn::key_ref mate;
};

struct Hunter {
    int hp = 30;
    std::map<std::string, int> bag{{"arrow", 12}};
    std::vector<std::string> diary;
};

SCN_REFLECT_ENUM(Mood, asleep, hungry, (angry, scn::formerly("cross")))
SCN_REFLECT(Wolf, hp, mood, mate)
SCN_REFLECT((Hunter, scn::formerly("Player")), (hp, scn::formerly("health")), bag, diary)

struct World {
    int turn = 0;
    Hunter hunter;
    std::map<int, Wolf> wolves{{1, {10, Mood::hungry, 2}}, {2, {15, Mood::asleep, 1}}, {3, {}}};
};

// ---- Saving and loading ----

static void record(scn::batch &batch, const World &world) {
    batch.set("hunter", world.hunter);
    for (const auto &[id, wolf] : world.wolves) batch.set(id, wolf);
    batch.destroy_untouched<Wolf>(); // the dead
    batch.set_meta("turn", world.turn);
}

static World load(const scn::snapshot &saved) {
    if (!saved.look_up("hunter")) return {}; // a new game
    World world{saved.meta<int>("turn").value_or(0), saved.get<Hunter>("hunter"), {}};
    for (auto [entity, wolf] : saved.find<Wolf>())
        world.wolves[entity.key.number<int>()] = std::move(wolf);
    return world;
}

static void autosave(scn::batch &batch, scn::ticket &last, const World &world) {
    if (!last.done()) return; // the disk is slow; the next turn saves this one too
    last.wait();              // throws if that save failed
    record(batch, world);
    last = batch.submit();
}

static void quickload(scn::database &db, World &world) {
    if (const scn::preview slot = scn::database::peek("quick.save")) {
        std::cout << "Back to turn " << slot.meta<int>("turn").value_or(0) << ".\n";
        db.restore("quick.save");
        world = load(db.read());
    } else {
        std::cout << slot.outcome().message() << '\n';
    }
}

// ---- The rules ----

static void hunt(World &world) {
    Hunter &hunter = world.hunter;
    if (world.wolves.empty() || !hunter.bag["arrow"]) return;
    hunter.bag["arrow"]--;
    auto &[id, wolf] = *world.wolves.begin();
    wolf.hp -= 5;
    wolf.mood = Mood::angry;
    if (wolf.hp > 0) return;
    hunter.bag["pelt"]++;
    hunter.diary.push_back("Shot wolf " + std::to_string(id) + '.');
    const auto mate = world.wolves.find(wolf.mate.number<int>());
    if (mate != world.wolves.end()) mate->second.mood = Mood::angry;
    world.wolves.erase(world.wolves.begin());
}

static void end_turn(World &world) {
    world.turn++;
    for (const auto &[id, wolf] : world.wolves) world.hunter.hp -= wolf.mood == Mood::angry ? 2 : 0;
}

static void look(const World &world) {
    std::cout << "Turn " << world.turn << ": " << world.hunter.hp << " hp, " << world.wolves.size()
              << " wolves";
    for (const auto &[thing, count] : world.hunter.bag) std::cout << ", " << count << ' ' << thing;
    std::cout << ".\n";
    for (const std::string &entry : world.hunter.diary) std::cout << entry << '\n';
}

int main() try {
    auto db = scn::database::open_or_create("wolves.scndb");
    auto batch = db.batch();
    scn::ticket last;
    World world = load(db.read());
    for (std::string command; world.hunter.hp > 0 && std::getline(std::cin, command);) {
        if (command == "hunt" || command == "rest") {
            if (command == "hunt") hunt(world);
            if (command == "rest") world.hunter.hp++;
            end_turn(world);
            autosave(batch, last, world);
        } else if (command == "save") {
            record(batch, world);
            batch.submit(scn::slot("quick.save").packed()).wait();
        } else if (command == "load") {
            quickload(db, world);
        } else {
            look(world);
        }
    }
    record(batch, world);
    batch.submit().wait();
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
