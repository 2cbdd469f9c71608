// Undo and redo. See docs/history.md.
#ifndef SCENEDB_CPP_UNDO_STACK_HPP
#define SCENEDB_CPP_UNDO_STACK_HPP

#include "scenedb/cpp/changeset.hpp"
#include "scenedb/cpp/connection.hpp"

namespace scn {

namespace detail {

struct undo_state {
    result failure;
    std::shared_ptr<connection> from;
    owned<scn_undo_stack> own;
};

/// Gives `call(stack, error)`, once the batches that were submitted have become steps.
template <class Call> result after_steps(const undo_state &stack, Call call) {
    if (!stack.failure) return stack.failure;
    scn_error cause;
    scn_status status = stack.from->committer.flush(cause);
    if (status == SCN_OK) status = call(stack.own.get(), &cause);
    return result_of(status, cause);
}

} // namespace detail

struct undo_options {
    uint64_t max_bytes = 0; // the oldest steps go when all take more; 0 for 64 MiB
    bool resume = false;    // go on from the steps of this options::origin in the stored history
};

/// From undo_stack::step(). The commits during its lifetime are one step.
class undo_step {
  public:
    undo_step(undo_step &&) noexcept = default;
    undo_step &operator=(undo_step &&) = delete;

    ~undo_step() {
        if (stack_) detail::after_steps(*stack_, scn_undo_stack_end_step);
    }

    const result &outcome() const { return failure_; }

  private:
    friend class undo_stack;

    undo_step(std::shared_ptr<detail::undo_state> stack, result begun)
        : stack_(begun ? std::move(stack) : nullptr), failure_(std::move(begun)) {}

    std::shared_ptr<detail::undo_state> stack_;
    result failure_;
};

/// From database::undo_stack(). While it lasts, each of the database's transactions and batches is
/// a step. Other programs' commits are never undone. All calls but the two lists first wait for the
/// batches that were submitted.
class undo_stack : public detail::stateful<detail::undo_state> {
  public:
    undo_stack() = default;

    scn_undo_stack *handle() const { return state()->own.get(); }

    /// Keep the result for as long as a drag lasts. Without a label, a step has its first commit's.
    [[nodiscard]] undo_step step(const text &label = {}) {
        return {state(), run([&](scn_undo_stack *stack, scn_error *cause) {
                    return scn_undo_stack_begin_step(stack, detail::or_null(label), cause);
                })};
    }

    /// In one new commit, or not at all. SCN_NOT_FOUND if there are fewer steps, and SCN_CONFLICT
    /// if someone else has since changed the same thing.
    result undo(size_t count = 1, const conflicts &how = {}) {
        return travel(scn_undo_stack_undo, count, how);
    }

    result redo(size_t count = 1, const conflicts &how = {}) {
        return travel(scn_undo_stack_redo, count, how);
    }

    /// The steps that can be undone, and redone, starting with the next.
    std::vector<scn_undo_step> done() const { return list(false); }
    std::vector<scn_undo_step> undone() const { return list(true); }

    result clear() { return run(scn_undo_stack_clear); }

  private:
    friend class database;

    explicit undo_stack(std::shared_ptr<detail::undo_state> made) : stateful(std::move(made)) {}

    template <class Call> result run(Call call) {
        return detail::report(detail::after_steps(*state(), call));
    }

    result travel(decltype(&scn_undo_stack_undo) call, size_t count, const conflicts &how) {
        return run([&](scn_undo_stack *stack, scn_error *cause) {
            return how.settle([&](const scn_apply_options *options) {
                return call(stack, count, options, nullptr, nullptr, cause);
            });
        });
    }

    /// Another thread may add steps between the counting and the listing.
    std::vector<scn_undo_step> list(bool is_undone) const {
        std::vector<scn_undo_step> steps;
        result listed = outcome();
        size_t count = 0;
        scn_error cause;
        while (listed) {
            steps.resize(count);
            listed = detail::result_of(
                scn_undo_stack_list(handle(), is_undone, steps.data(), count, &count, &cause),
                cause);
            if (count <= steps.size()) break;
        }
        steps.resize(detail::report(listed) ? count : 0);
        return steps;
    }
};

} // namespace scn

#endif
