// What a C++ game would write with scenedb.hpp.
#include "characters.hpp"

#include <scenedb.hpp>

template <> struct scn::adapter<Serial> {
    using stored = key_ref;
    static stored save(Serial serial) { return serial; }
    static Serial load(const stored &name) { return name.number<Serial>(); }
};

SCN_REFLECT_ENUM(Stage, idle, active, done)
SCN_REFLECT(Item, id, count)
SCN_REFLECT(Quest, stage, progress)
SCN_REFLECT(Character, target, position, health, name, items, quests)

struct binding_saver {
    scn::batch batch;
    scn::ticket ticket;
};

binding_saver *binding_create(const char *path) {
    return new binding_saver{scn::database::create(path).batch(), {}};
}

void binding_destroy(binding_saver *saver) { delete saver; }

void binding_save(binding_saver *saver, const cpp_world *world, const char *slot) {
    scn::batch &batch = saver->batch;
    for (const Character &each : world->characters) batch.set(each.serial, each);
    batch.keep_order();
    batch.remove_untouched();
    batch.destroy_untouched<Character>();
    saver->ticket = batch.submit(slot);
}

void binding_wait(binding_saver *saver) { saver->ticket.wait(); }

void binding_load(cpp_world *world, const char *slot) {
    scn::options options;
    options.read_only = true;
    auto found = scn::database::open(slot, options).read().find<Character>();
    world->characters.reserve(found.size());
    for (auto &&[entity, each] : found) {
        each.serial = entity.key.number<Serial>();
        world->characters.push_back(std::move(each));
    }
}
