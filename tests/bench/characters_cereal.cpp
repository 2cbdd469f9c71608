// The baseline: what a C++ game would write with cereal's binary archive.
#include "characters.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <fstream>

template <class Archive> void serialize(Archive &archive, Item &one) { archive(one.id, one.count); }

template <class Archive> void serialize(Archive &archive, Quest &one) {
    archive(one.stage, one.progress);
}

template <class Archive> void serialize(Archive &archive, Character &one) {
    archive(one.serial, one.target, one.position, one.health, one.name, one.items, one.quests);
}

namespace {

std::string text_of(scn_slice text) { return {static_cast<const char *>(text.data), text.count}; }

template <class Container> scn_slice slice_of(const Container &all) {
    return {all.data(), all.size()};
}

} // namespace

cpp_world *cpp_world_create(void) { return new cpp_world; }
void cpp_world_destroy(cpp_world *world) { delete world; }

void cpp_world_assign(cpp_world *world, const character *characters, size_t count) {
    world->characters = std::vector<Character>(count);
    for (size_t i = 0; i < count; i++) {
        const character &from = characters[i];
        Character &to = world->characters[i];
        to = {Serial{from.serial},
              Serial{from.target_serial},
              {from.position[0], from.position[1], from.position[2]},
              from.health,
              text_of(from.name)};
        const auto *items = static_cast<const item *>(from.items.data);
        for (size_t n = 0; n < from.items.count; n++)
            to.items.push_back({text_of(items[n].id), items[n].count});
        const auto *quests = static_cast<const named_quest *>(from.quests.data);
        for (size_t n = 0; n < from.quests.count; n++)
            to.quests[text_of(quests[n].name)] = {Stage{quests[n].state.stage},
                                                  quests[n].state.progress};
    }
}

size_t cereal_save(cpp_world *world) {
    world->saved.seekp(0);
    cereal::BinaryOutputArchive archive(world->saved);
    archive(world->characters);
    return static_cast<size_t>(world->saved.tellp());
}

void cereal_write_saved(const cpp_world *world, const char *path) {
    std::ofstream(path, std::ios::binary) << world->saved.str();
}

void cereal_load(cpp_world *world, const char *path) {
    std::ifstream file(path, std::ios::binary);
    cereal::BinaryInputArchive archive(file);
    archive(world->characters);
}

uint64_t cpp_world_digest(const cpp_world *world,
                          uint64_t (*digest_one)(const character *one, size_t index)) {
    uint64_t sum = 0;
    size_t index = 0;
    for (const Character &from : world->characters) {
        std::vector<item> items;
        std::vector<named_quest> quests;
        items.reserve(from.items.size());
        quests.reserve(from.quests.size());
        for (const Item &each : from.items) items.push_back({slice_of(each.id), each.count});
        for (const auto &[name, each] : from.quests)
            quests.push_back({slice_of(name), {static_cast<int32_t>(each.stage), each.progress}});
        character one = {static_cast<int64_t>(from.serial),
                         static_cast<int64_t>(from.target),
                         SCN_NO_ID,
                         {from.position[0], from.position[1], from.position[2]},
                         from.health,
                         slice_of(from.name),
                         slice_of(items),
                         slice_of(quests)};
        sum += digest_one(&one, index++);
    }
    return sum;
}
