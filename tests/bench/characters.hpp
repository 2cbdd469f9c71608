// The characters as a C++ game has them, for cereal and for scenedb.hpp alike.
#ifndef BENCH_CHARACTERS_HPP
#define BENCH_CHARACTERS_HPP

#include "characters.h"

#include <array>
#include <map>
#include <sstream>
#include <string>
#include <vector>

enum class Serial : int64_t {};
enum class Stage : int32_t { idle, active, done };

struct Item {
    std::string id;
    int32_t count = 1;
};

struct Quest {
    Stage stage = Stage::idle;
    int32_t progress = 0;
};

struct Character {
    Serial serial{}, target{};
    std::array<float, 3> position{};
    float health = 0;
    std::string name;
    std::vector<Item> items;
    std::map<std::string, Quest> quests;
};

struct cpp_world {
    std::vector<Character> characters;
    std::ostringstream saved; // by cereal, which reuses it
};

#endif
