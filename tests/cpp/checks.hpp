// What the C++ tests share. They work with and without exceptions.
#ifndef CPP_CHECKS_HPP
#define CPP_CHECKS_HPP

#include <scenedb.hpp>

#include <map>

extern "C" {
#include "tests/support/test.h"
}
#undef fail // cmocka's
#undef skip

using namespace std::chrono_literals;

#define CHECK(...) assert_true(static_cast<bool>(__VA_ARGS__))

#define REFUSED(status, part, ...)                                                                 \
    check_refused((status), (part), failure_of([&] { return __VA_ARGS__; }), __FILE__, __LINE__)

// For a call on a transaction, which then goes on.
#define REFUSED_IN(txn, status, part, ...)                                                         \
    REFUSED(status, part, (static_cast<void>(__VA_ARGS__), (txn).outcome()));                      \
    (txn).clear_failure()

// With exceptions only what is thrown counts, and without them only what is returned.
template <class Call> scn::result failure_of(Call call) {
#ifdef __cpp_exceptions
    try {
        call();
    } catch (const scn::error &error) {
        return {error.status(), error.what(), error.offset()};
    }
    return {};
#else
    return call();
#endif
}

inline void check_refused(scn_status status, const char *part, const scn::result &got,
                          const char *file, int line) {
    const std::string told = std::string(scn_status_name(got.status())) + ": " + got.message();
    check_contains(told.c_str(), scn_status_name(status), file, line);
    check_contains(told.c_str(), part, file, line);
}

// A stored component's fields, as in "hp: f32, bag: Item[]".
inline std::string fields_of(const scn::snapshot &from, const char *component) {
    scn_struct_desc desc{};
    assert_ok(scn_schema_describe(from.handle(), component, &desc));
    std::string all;
    for (size_t at = 0; at < desc.member_count; at++)
        all += std::string(at ? ", " : "") + desc.members[at].name + ": " + desc.members[at].type;
    return all;
}

// A stored value as the C library prints it, so that no C++ code takes part in reading it.
inline std::string literal(const scn::snapshot &from, const scn::entity_or_key &who,
                           const char *component, const char *field) {
    scn_value value{};
    assert_ok(scn_field_get(from.handle(), from.look_up(who).id, component, field, &value));
    return scn::detail::literal_of(value);
}

#define assert_text(text, expected) assert_string_equal(std::string(text).c_str(), expected)

struct Item {
    std::string id;
    int count = 1;
};

struct Npc {
    float hp = 100;
    std::vector<Item> bag;
    std::map<std::string, int> quests;
    scn::key_ref target;
};

struct Burning {
    float seconds = 3;
};

SCN_REFLECT(Item, id, count)
SCN_REFLECT(Npc, hp, bag, quests, target)
SCN_REFLECT(Burning, seconds)

inline bool operator==(const Item &a, const Item &b) { return a.id == b.id && a.count == b.count; }

inline bool operator==(const Npc &a, const Npc &b) {
    return a.hp == b.hp && a.bag == b.bag && a.quests == b.quests && a.target == b.target;
}

// The keys of a selector's matches, as in "1 boss 3".
inline std::string keys_of(const scn::snapshot &from, const char *selector) {
    std::string all;
    for (const auto &each : from.find(selector))
        all += (all.empty() ? "" : " ") +
               (each.key.is_number() ? std::to_string(each.key.number()) : each.key.text());
    return all;
}

#endif
