// Reading a scene.
#ifndef SCENEDB_CPP_SNAPSHOT_HPP
#define SCENEDB_CPP_SNAPSHOT_HPP

#include "scenedb/cpp/changeset.hpp"
#include "scenedb/cpp/matches.hpp"

namespace scn {

namespace detail {

/// A key that no entity has is a failure.
inline scn_id id_of(scope &in, const entity_or_key &who) {
    return who.key ? reference_to(in, who.key) : who.entity.id;
}

} // namespace detail

/// One revision of a database, from database::read(). End it soon: while it lasts, the file cannot
/// reuse the pages that it sees.
///
/// Without exceptions a call that fails gives an empty value, and outcome() keeps the first
/// failure. The values of a statement's $parameters follow its text, in the order that they first
/// appear.
class snapshot : public detail::stateful<detail::txn_state> {
  public:
    snapshot() = default;

    /// Null once the transaction has ended.
    scn_txn *handle() const { return state()->handle; }

    /// Forgets a failure that the program has dealt with.
    void clear_failure() {
        if (handle()) state()->failure = {};
    }

    uint64_t revision() const { return scn_txn_revision(handle()); }

    // ---- Components ----

    /// The matches of a selector that have the components, in the order of the tree. A component
    /// that is wrapped in std::optional is not required.
    template <class... Components, class... Values>
    matches<Components...> find(const text &selector = "//*", const Values &...values) const {
        matches<Components...> found(state());
        attempt([&](scope &in) {
            const detail::script parsed(in, detail::script::selector, selector.c_str(), values...);
            found.ids_ = detail::list_matches<Components...>(in, parsed);
        });
        return found;
    }

    /// It is a failure if the entity or its component is not there.
    template <class Component> Component get(const entity_or_key &who) const {
        auto component = Component();
        get(who, component);
        return component;
    }

    /// Reads into an object, whose members that are not saved stay as they are.
    template <class Component> bool get(const entity_or_key &who, Component &out) const {
        return on(who, [&](scope &in, scn_id id) { detail::read_component(in, id, out, true); });
    }

    /// Empty if the entity or its component is not there.
    template <class Component> std::optional<Component> try_get(const entity_or_key &who) const {
        std::optional<Component> found;
        if (const entity there = look_up(who))
            attempt([&](scope &in) { detail::fetch<decltype(found)>::read(in, there.id, found); });
        return found;
    }

    template <class Component> bool has(const entity_or_key &who) const {
        bool found = false;
        on(who, [&](scope &in, scn_id id) {
            if (const detail::layout *shape = detail::layout_of<Component>(in))
                succeeds(in,
                         scn_component_get(in.txn, shape->presence.get(), &id, 1, nullptr, &found));
        });
        return found;
    }

    // ---- Statements ----

    /// The rows of the last statement, with a type for each column: tuples, or plain values for one
    /// column. A column that can be null needs a std::optional.
    template <class First, class... Rest, class... Values>
    auto select(const text &statements, const Values &...values) const {
        std::vector<std::conditional_t<sizeof...(Rest) == 0, First, std::tuple<First, Rest...>>>
            all;
        const bool succeeded = attempt([&](scope &in) {
            detail::script parsed(in, detail::script::statements, statements.c_str(), values...);
            detail::read_rows<First, Rest...>(in, parsed, [&](std::tuple<First, Rest...> row) {
                if constexpr (sizeof...(Rest) == 0) {
                    all.push_back(std::move(std::get<0>(row)));
                } else {
                    all.push_back(std::move(row));
                }
            });
        });
        if (!succeeded) all.clear();
        return all;
    }

    /// The value in the only row and column.
    template <class T, class... Values>
    T scalar(const text &statement, const Values &...values) const {
        std::vector<T> all = select<T>(statement, values...);
        if (all.size() == 1) return std::move(all.front());
        attempt([&](scope &in) {
            fail(in, all.empty() ? SCN_NOT_FOUND : SCN_AMBIGUOUS,
                 "the statement gave " + std::to_string(all.size()) + " rows, not one");
        });
        return T();
    }

    // ---- Entities. Each call but the first two fails for one that is not there. ----

    /// No entity if nobody has the key, or if the entity was destroyed.
    entity look_up(const entity_or_key &who) const {
        scn_id id = who.entity.id;
        bool is_alive = false;
        attempt([&](scope &in) {
            if (who.key) id = detail::look_up(in, who.key);
            succeeds(in, scn_entity_is_alive(in.txn, id, &is_alive));
        });
        return {is_alive ? id : 0};
    }

    /// The entity at a plain path, such as "/Level/Door", "~/Goblin" or "Arm/Sword"; or none.
    entity at(const text &path, const entity_or_key &start = scene) const {
        entity found;
        on(start, [&](scope &in, scn_id id) {
            unless_absent(in, scn_entity_find_relative(in.txn, id, path.c_str(), &found.id));
        });
        return found;
    }

    /// No key if it has none.
    key key_of(const entity_or_key &who) const {
        key found;
        on_living(who, [&](scope &in, scn_id id) { found = detail::key_of(in, id); });
        return found;
    }

    std::string name(const entity_or_key &who) const {
        const char *found = ask<const char *>(who, scn_entity_get_name);
        return found ? found : "";
    }

    bool is_enabled(const entity_or_key &who) const {
        return ask<bool>(who, scn_entity_get_enabled);
    }

    /// Composed from the transforms of its ancestors.
    mat4 world(const entity_or_key &who) const { return ask<mat4>(who, scn_entity_world); }

    /// No entity for a root.
    entity parent(const entity_or_key &who) const {
        entity found;
        on_living(who, [&](scope &in, scn_id id) {
            unless_absent(in, scn_entity_parent(in.txn, id, &found.id));
        });
        return found;
    }

    /// In order. `parent` may be a forest.
    std::vector<entity> children(const entity_or_key &parent) const {
        std::vector<entity> all;
        for (const scn_id id : list<scn_id>(parent, [](scn_txn *txn, scn_id of, auto... out) {
                 return scn_entity_children(txn, of, 0, out...);
             }))
            all.push_back({id});
        return all;
    }

    /// True also for a subtype: an "enemy.boss" is an "enemy".
    bool has_tag(const entity_or_key &who, const text &tag) const {
        return ask<bool>(who, [&](scn_txn *txn, scn_id id, bool *out) {
            return scn_tag_has(txn, id, tag.c_str(), SCN_TAG_FAMILY, out);
        });
    }

    /// By name, each once.
    std::vector<std::string> tags(const entity_or_key &who) const {
        std::vector<std::string> all;
        for (const scn_tag_instance &each : list<scn_tag_instance>(who, scn_tag_list))
            if (all.empty() || all.back() != each.tag) all.emplace_back(each.tag);
        return all;
    }

    // ---- The file ----

    /// Empty if there is no metadata of that name.
    template <class T> std::optional<T> meta(const text &name) const {
        std::optional<T> found;
        const bool succeeded = attempt([&](scope &in) {
            scn_value value;
            if (unless_absent(in, scn_meta_get(in.txn, name.c_str(), &value)))
                found = detail::value_reader(in).read<T>(value);
        });
        if (!succeeded) found.reset();
        return found;
    }

    /// How many migrations the file has had.
    uint64_t user_version() const {
        uint64_t version = 0;
        attempt([&](scope &in) { succeeds(in, scn_user_version_get(in.txn, &version)); });
        return version;
    }

    /// What has changed after a revision that the stored history reaches.
    changeset changeset_since(uint64_t earlier) const { return record(scn_history_since, earlier); }

  protected:
    using scope = detail::scope;

    explicit snapshot(std::shared_ptr<detail::txn_state> txn) : stateful(std::move(txn)) {}

    template <class Work> bool attempt(Work work) const { return detail::attempt(*state(), work); }

    /// Calls `work(scope, id)`.
    template <class Work> bool on(const entity_or_key &who, Work work) const {
        return attempt([&](scope &in) {
            const scn_id id = id_of(in, who);
            if (in.failure) work(in, id);
        });
    }

    /// Gives what `call(txn, arguments..., &changeset)` makes.
    template <class Call, class... Arguments>
    changeset record(Call call, Arguments... arguments) const {
        auto made = std::make_shared<detail::changeset_state>();
        const bool succeeded = attempt(
            [&](scope &in) { succeeds(in, call(in.txn, arguments..., detail::into(made->own))); });
        if (!succeeded) made->failure = outcome();
        return changeset(std::move(made));
    }

    /// True for success. SCN_NOT_FOUND gives false, but is no failure.
    static bool unless_absent(scope &in, scn_status status) {
        return status != SCN_NOT_FOUND && succeeds(in, status);
    }

    /// For a call whose SCN_NOT_FOUND may mean either the entity or something that it lacks.
    template <class Work> bool on_living(const entity_or_key &who, Work work) const {
        return on(who, [&](scope &in, scn_id id) {
            bool unused = false;
            if (succeeds(in, scn_entity_get_enabled(in.txn, id, &unused))) work(in, id);
        });
    }

  private:
    friend class database;
    friend class live_query;

    /// Gives what `call(txn, id, &answer)` stores.
    template <class Answer, class Call> Answer ask(const entity_or_key &who, Call call) const {
        Answer answer{};
        on(who, [&](scope &in, scn_id id) { succeeds(in, call(in.txn, id, &answer)); });
        return answer;
    }

    /// Gives what `call(txn, id, out, capacity, &count)` lists.
    template <class Item, class Call>
    std::vector<Item> list(const entity_or_key &who, Call call) const {
        std::vector<Item> all;
        const bool succeeded = on(who, [&](scope &in, scn_id id) {
            size_t count = 0;
            if (!succeeds(in, call(in.txn, id, all.data(), all.size(), &count))) return;
            all.resize(count);
            succeeds(in, call(in.txn, id, all.data(), all.size(), &count));
        });
        if (!succeeded) all.clear();
        return all;
    }
};

} // namespace scn

#endif
