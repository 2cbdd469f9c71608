// A selector's matches as a range, and the transaction's state that such a range keeps alive.
#ifndef SCENEDB_CPP_MATCHES_HPP
#define SCENEDB_CPP_MATCHES_HPP

#include "scenedb/cpp/connection.hpp"
#include "scenedb/cpp/statements.hpp"

namespace scn {

namespace detail {

struct txn_state {
    result failure;                   // the first, where failures are not thrown
    std::shared_ptr<connection> from; // null in a migration, which only borrows its transaction
    owned<scn_txn> own;
    scn_txn *handle = nullptr; // null once it has ended
};

/// Runs one call's work in a scope of its own, and reports the failure that this leaves there.
template <class Work> bool attempt(txn_state &txn, Work work) {
    scope in{nullptr, txn.handle, {}};
    if (txn.handle) {
        work(in);
    } else {
        in.failure = txn.failure ? result(SCN_MISUSE, "the transaction has ended") : txn.failure;
    }
    if (in.failure) return true;
    report(in.failure);
    if (txn.failure) txn.failure = in.failure;
    return false;
}

/// With `is_required` it is a failure if the entity lacks the component.
template <class Component>
bool read_component(scope &in, scn_id id, Component &out, bool is_required) {
    const layout *shape = layout_of<Component>(in);
    scn_slice packed;
    bool found = true;
    if (!shape || !succeeds(in, scn_component_get_encoded(in.txn, shape->whole.get(), &id, 1,
                                                          &packed, is_required ? nullptr : &found)))
        return false;
    if (found) unpacker(in).unpack(packed, out);
    return found;
}

/// What find() does for each of its types.
template <class Component> struct fetch {
    using component = Component;
    static constexpr bool is_optional = false;
    static bool read(scope &in, scn_id id, Component &out) {
        return read_component(in, id, out, false);
    }
};

template <class Component> struct fetch<std::optional<Component>> {
    using component = Component;
    static constexpr bool is_optional = true;
    static bool read(scope &in, scn_id id, std::optional<Component> &out) {
        if (!read_component(in, id, out.emplace(Component()), false)) out.reset();
        return true;
    }
};

/// The name under which the file has the component, or null.
inline const char *stored_name(scope &in, const layout &shape) {
    const auto is_stored = [&](const char *name) {
        scn_component_info info;
        const scn_status status = scn_schema_get(in.txn, name, &info);
        return status != SCN_NOT_FOUND && succeeds(in, status);
    };
    if (is_stored(shape.claims[0].name.c_str())) return shape.claims[0].name.c_str();
    const auto found =
        std::find_if(shape.former_names.begin(), shape.former_names.end(), is_stored);
    return found == shape.former_names.end() ? nullptr : *found;
}

/// False if nothing can match. A new game's file has no components yet, and a selector that names
/// one would be refused there.
template <class Fetched> bool prepare_fetch(scope &in, std::vector<scn_fetch> &required) {
    const layout *shape = layout_of<typename fetch<Fetched>::component>(in);
    scn_slice none;
    // Reading nothing through the layout tells the selector its names.
    if (!shape || !succeeds(in, scn_component_get_encoded(in.txn, shape->whole.get(), nullptr, 0,
                                                          &none, nullptr)))
        return false;
    if (fetch<Fetched>::is_optional) return true;
    required.push_back({shape->presence.get(), false});
    return stored_name(in, *shape) != nullptr;
}

template <class... Fetched> std::vector<scn_id> list_matches(scope &in, const script &selector) {
    std::vector<scn_id> ids;
    std::vector<scn_fetch> required;
    if (!in.failure || !(prepare_fetch<Fetched>(in, required) && ...)) return ids;
    auto options = c_options<scn_cursor_options>();
    options.fetch = required.data();
    options.fetch_count = required.size();
    options.tree_order = true;
    owned<scn_cursor> cursor;
    scn_status status = scn_cursor_open(in.txn, selector.first(), &options, into(cursor));
    for (scn_matches some{}; status == SCN_OK;) {
        status = scn_cursor_next(cursor.get(), &some);
        if (status == SCN_OK) ids.insert(ids.end(), some.ids, some.ids + some.count);
    }
    if (status != SCN_DONE && !succeeds(in, status)) ids.clear();
    return ids;
}

} // namespace detail

/// What find() gives: a range for one pass. Each item is a tuple of the entity and copies of its
/// components, or just the entity if there are none. It keeps its transaction alive.
///
/// Components are read as the loop comes to them. So the loop may write, and skips an entity that
/// it has destroyed or taken a required component from.
template <class... Components> class matches {
  public:
    using value_type = std::conditional_t<sizeof...(Components) == 0, keyed_entity,
                                          std::tuple<keyed_entity, Components...>>;

    class iterator {
      public:
        using iterator_category = std::input_iterator_tag;
        using value_type = typename matches::value_type;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = value_type &&;

        iterator() = default;

        /// The item may be moved from, so take it once.
        reference operator*() const { return std::move(*range_->item_); }

        iterator &operator++() {
            if (!range_->advance()) range_ = nullptr;
            return *this;
        }

        void operator++(int) { ++*this; }
        bool operator==(const iterator &other) const { return range_ == other.range_; }
        bool operator!=(const iterator &other) const { return range_ != other.range_; }

      private:
        friend matches;
        matches *range_ = nullptr;
    };

    iterator begin() {
        iterator first;
        first.range_ = this;
        next_ = 0;
        return ++first;
    }

    iterator end() { return {}; }

    /// How many matched when find() was called.
    size_t size() const { return ids_.size(); }

    /// Without exceptions a failure ends the loop. This is then the transaction's outcome().
    result outcome() const { return txn_ ? txn_->failure : detail::empty_handle(); }

  private:
    friend class snapshot;

    explicit matches(std::shared_ptr<detail::txn_state> txn) : txn_(std::move(txn)) {}

    static bool read(detail::scope &in, scn_id id, keyed_entity &entity,
                     Components &...components) {
        bool is_alive = false;
        if (!succeeds(in, scn_entity_is_alive(in.txn, id, &is_alive)) || !is_alive) return false;
        entity.id = id;
        entity.key = key_of(in, id);
        return (detail::fetch<Components>::read(in, id, components) && ...);
    }

    bool read_next(detail::scope &in) {
        const scn_id id = ids_[next_++];
        if constexpr (sizeof...(Components) == 0) {
            return read(in, id, item_.emplace());
        } else {
            return std::apply([&](auto &...parts) { return read(in, id, parts...); },
                              item_.emplace());
        }
    }

    bool advance() {
        bool found = false;
        while (!found && next_ < ids_.size())
            if (!attempt(*txn_, [&](detail::scope &in) { found = read_next(in); })) return false;
        return found;
    }

    std::shared_ptr<detail::txn_state> txn_;
    std::vector<scn_id> ids_;
    size_t next_ = 0;
    std::optional<value_type> item_;
};

} // namespace scn

#endif
