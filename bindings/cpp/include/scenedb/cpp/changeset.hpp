// What some commits did, and what to do where that no longer fits. See docs/history.md.
#ifndef SCENEDB_CPP_CHANGESET_HPP
#define SCENEDB_CPP_CHANGESET_HPP

#include "scenedb/cpp/entity.hpp"
#include "scenedb/cpp/result.hpp"

#include <vector>

namespace scn {

namespace detail {

struct changeset_state {
    result failure;
    owned<scn_changeset> own;
};

inline std::string literal_of(const scn_value &value) {
    std::string literal(scn_value_format(&value, nullptr, 0), '\0');
    scn_value_format(&value, literal.data(), literal.size() + 1);
    return literal;
}

} // namespace detail

/// A copy of a scn_difference. Its values are literals, to be shown or put in a statement.
struct difference {
    scn_difference_kind kind;
    scn::entity entity;
    std::string locator, subject, field, old_value, new_value;
};

/// It belongs to no database and never changes. Without exceptions, one that could not be made is
/// false, and passes its failure on.
class changeset : public detail::stateful<detail::changeset_state> {
  public:
    changeset() = default;

    static changeset from_bytes(const std::vector<uint8_t> &bytes) {
        return make({}, scn_changeset_from_bytes, bytes.data(), bytes.size());
    }

    scn_changeset *handle() const { return state()->own.get(); }

    bool empty() const { return !handle() || scn_changeset_is_empty(handle()); }

    /// Every later release reads them.
    std::vector<uint8_t> bytes() const {
        if (!detail::report(outcome())) return {};
        size_t size = 0;
        const auto *first = static_cast<const uint8_t *>(scn_changeset_bytes(handle(), &size));
        return {first, first + size};
    }

    /// The changeset that takes this one back.
    [[nodiscard]] changeset inverse() const {
        return make(outcome(), scn_changeset_inverse, handle());
    }

    /// The changeset that does this one and then the other.
    [[nodiscard]] changeset combine(const changeset &later) const {
        const scn_changeset *const both[] = {handle(), later.handle()};
        return make(*this ? later.outcome() : outcome(), scn_changeset_combine, both, size_t{2});
    }

    /// As scn_listing_open lists them. Without exceptions, a failure gives none.
    std::vector<difference> differences() const {
        std::vector<difference> all;
        if (!detail::report(outcome())) return all;
        detail::owned<scn_listing> listing;
        scn_error cause;
        const scn_difference *each = nullptr;
        scn_status status = scn_listing_open(handle(), detail::into(listing), &cause);
        while (status == SCN_OK &&
               (status = scn_listing_next(listing.get(), &each, &cause)) == SCN_OK)
            all.push_back({each->kind, entity{each->entity}, each->locator, each->subject,
                           each->field, detail::literal_of(each->old_value),
                           detail::literal_of(each->new_value)});
        if (status != SCN_DONE && !detail::report(detail::result_of(status, cause))) all.clear();
        return all;
    }

  private:
    friend class snapshot;

    explicit changeset(std::shared_ptr<detail::changeset_state> made) : stateful(std::move(made)) {}

    /// From `call(arguments..., out_changeset, error)`, unless there has been a failure.
    template <class Call, class... Arguments>
    static changeset make(const result &so_far, Call call, Arguments... arguments) {
        auto made = std::make_shared<detail::changeset_state>();
        scn_error cause;
        made->failure = detail::report(
            so_far ? detail::result_of(call(arguments..., detail::into(made->own), &cause), cause)
                   : so_far);
        return changeset(std::move(made));
    }
};

/// An argument that settles conflicts: one scn_resolution for all, or a function that gives one for
/// each `const scn_conflict &` and does not use the database. The default refuses them.
class conflicts {
  public:
    conflicts(scn_resolution policy = SCN_RESOLUTION_REFUSE) : policy_(policy) {}
    template <class Choose,
              std::enable_if_t<std::is_invocable_r_v<scn_resolution, Choose, const scn_conflict &>>
                  * = nullptr>
    conflicts(Choose choose) : choose_(std::move(choose)) {}

  private:
    friend class transaction;
    friend class undo_stack;

    /// Gives `call(options)`. If the function throws, the call is refused and then that is thrown.
    template <class Call> scn_status settle(Call call) const {
        detail::caught thrown;
        auto ask = [&](const scn_conflict &conflict) {
            scn_resolution chosen = SCN_RESOLUTION_REFUSE;
            thrown.guard([&] { chosen = choose_(conflict); });
            return chosen;
        };
        auto options = detail::c_options<scn_apply_options>();
        options.policy = policy_;
        options.context = &ask;
        if (choose_)
            options.resolve = [](void *context, const scn_conflict *conflict) {
                return (*static_cast<decltype(&ask)>(context))(*conflict);
            };
        const scn_status status = call(&options);
        thrown.rethrow();
        return status;
    }

    scn_resolution policy_ = SCN_RESOLUTION_REFUSE;
    std::function<scn_resolution(const scn_conflict &)> choose_;
};

} // namespace scn

#endif
