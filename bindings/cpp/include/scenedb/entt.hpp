// Saves and loads an EnTT registry, in one call each. See docs/cpp.md.
//
// Each of the registry's entities is stored with the tag #entt, and its identifier is its key. A
// load gives it the same identifier again, so references need no mapping: a member of the type
// entt::entity is a key_ref in the file. The game's other entities need text keys, or none.
#ifndef SCENEDB_ENTT_HPP
#define SCENEDB_ENTT_HPP

#include "scenedb.hpp"

#include <entt/entity/registry.hpp>

namespace scn {

/// A base for the adapter of a game's own identifier type. One that was destroyed loads as null.
template <class Identifier> struct as_entt_entity {
    using stored = key_ref;

    static stored save(Identifier id) {
        return id == entt::null ? key() : key(entt::to_integral(id));
    }

    /// Null also for a number that no identifier has.
    static Identifier load(const stored &name) {
        const auto number = name.number<typename entt::entt_traits<Identifier>::entity_type>();
        return key(number) == name ? Identifier{number} : Identifier{entt::null};
    }
};

template <> struct adapter<entt::entity> : as_entt_entity<entt::entity> {};

namespace detail {

/// `saved` has each entity's placeholder at its index.
template <class Component, class Registry>
void save_pool(batch &to, const Registry &registry, const std::vector<entity> &saved) {
    for (const auto each : registry.template view<Component>().each()) {
        const entity subject = saved[entt::to_entity(std::get<0>(each))];
        if constexpr (std::tuple_size_v<decltype(each)> == 1) { // an empty type has no objects
            to.set(subject, Component());
        } else {
            to.set(subject, std::get<1>(each));
        }
    }
}

template <class Registry, class Component>
void load_component(Registry &registry, typename Registry::entity_type id,
                    std::optional<Component> &loaded) {
    if (!loaded) return;
    if constexpr (std::is_empty_v<Component>) {
        registry.template emplace_or_replace<Component>(id);
    } else {
        registry.template emplace_or_replace<Component>(id, std::move(*loaded));
    }
}

} // namespace detail

/// Records all entities with those of the components that they have, and that there are no others.
/// Components and tags that are not listed, as from a mod or a tool, stay in the file.
template <class... Components, class Identifier, class Allocator>
void save_registry(batch &to, const entt::basic_registry<Identifier, Allocator> &registry) {
    const auto &all = *registry.template storage<Identifier>();
    std::vector<entity> saved;
    std::vector<scn_id> ids;
    for (const auto [id] : all.reach()) {
        saved.resize(std::max<size_t>(saved.size(), entt::to_entity(id) + size_t{1}));
        saved[entt::to_entity(id)] = to.keyed(entt::to_integral(id));
        ids.push_back(saved[entt::to_entity(id)].id);
    }
    scn_batch_tag_add(to.handle(), "entt", ids.data(), ids.size());
    (detail::save_pool<Components>(to, registry, saved), ...);
    to.define<Components...>();
    scn_batch_remove_untouched(to.handle(), ids.data(), ids.size(), SCN_UNTOUCHED_KEEP_UNMENTIONED);
    to.destroy_untouched("#entt", SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN);
}

/// Replaces all that the registry holds. If the save cannot be read, the registry stays as it was.
/// An entity that a tool tagged #entt gets a new identifier, unless its key is one that is free.
template <class... Components, class Identifier, class Allocator>
result load_registry(const snapshot &from, entt::basic_registry<Identifier, Allocator> &registry) {
    static_assert(sizeof...(Components) != 0, "scenedb: list the components, as in "
                                              "scn::load_registry<Position, Health>(...)");
    auto found = from.find<std::optional<Components>...>("#entt");
    std::vector<typename decltype(found)::value_type> loaded;
    loaded.reserve(found.size());
    for (auto &&each : found) loaded.push_back(std::move(each));
    if (!from) return from.outcome();

    // Every identifier is taken before the first component, whose listeners may create entities.
    registry.clear();
    std::vector<Identifier> ids(loaded.size(), Identifier{entt::null});
    for (size_t at = 0; at < ids.size(); at++) {
        const Identifier wanted = as_entt_entity<Identifier>::load(std::get<0>(loaded[at]).key);
        if (wanted == entt::null) continue;
        const Identifier given = registry.create(wanted);
        if (given == wanted) ids[at] = given;
        if (given != wanted) registry.destroy(given); // a later entity may want it
    }
    for (Identifier &id : ids)
        if (id == entt::null) id = registry.create();
    for (size_t at = 0; at < ids.size(); at++)
        (detail::load_component(registry, ids[at], std::get<std::optional<Components>>(loaded[at])),
         ...);
    return {};
}

} // namespace scn

#endif
