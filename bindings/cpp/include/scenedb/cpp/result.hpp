// How calls fail, and what all handles share.
#ifndef SCENEDB_CPP_RESULT_HPP
#define SCENEDB_CPP_RESULT_HPP

#include "scenedb.h"

#include <chrono>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#if !defined(SCN_NO_EXCEPTIONS) && (defined(__cpp_exceptions) || defined(_CPPUNWIND))
#define SCN_DETAIL_THROWS
#endif

namespace scn {

/// How a call went. It is true for success.
class result {
  public:
    result() = default;
    result(scn_status status, std::string message, int offset = -1)
        : status_(status), offset_(offset), message_(std::move(message)) {}

    explicit operator bool() const { return status_ == SCN_OK; }
    scn_status status() const { return status_; }
    const char *message() const { return message_.c_str(); }

    /// Where in a statement's text the fault starts, in bytes; else -1.
    int offset() const { return offset_; }

  private:
    scn_status status_ = SCN_OK;
    int offset_ = -1;
    std::string message_;
};

/// A failed result, as it is thrown.
class error : public std::runtime_error {
  public:
    explicit error(const result &failure)
        : std::runtime_error(failure.message()), status_(failure.status()),
          offset_(failure.offset()) {}

    scn_status status() const { return status_; }
    int offset() const { return offset_; }

  private:
    scn_status status_;
    int offset_;
};

namespace detail {

inline result result_of(scn_status status, const scn_error &cause) {
    return status == SCN_OK ? result() : result(status, cause.message, cause.offset);
}

/// Throws a failure if the program has exceptions, and else passes it on.
inline result report(result outcome) {
#ifdef SCN_DETAIL_THROWS
    if (!outcome) throw error(outcome);
#endif
    return outcome;
}

/// An exception cannot pass through C, so a callback's waits here for the call to return.
class caught {
  public:
    /// False if the work throws. Once any has, no more is run.
    template <class Work> bool guard(Work work) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            if (!thrown_) work();
        } catch (...) {
            thrown_ = std::current_exception();
        }
#else
        work();
#endif
        return !thrown_;
    }

    void rethrow() const {
        if (thrown_) std::rethrow_exception(thrown_);
    }

  private:
    std::exception_ptr thrown_;
};

struct closer {
    void operator()(scn_batch *batch) const { scn_batch_destroy(batch); }
    void operator()(scn_changeset *changeset) const { scn_changeset_destroy(changeset); }
    void operator()(scn_cursor *cursor) const { scn_cursor_close(cursor); }
    void operator()(scn_db *db) const { scn_db_close(db); }
    void operator()(scn_layout *layout) const { scn_layout_destroy(layout); }
    void operator()(scn_listing *listing) const { scn_listing_close(listing); }
    void operator()(scn_live *live) const { scn_live_close(live); }
    void operator()(scn_query *query) const { scn_query_destroy(query); }
    void operator()(scn_rows *rows) const { scn_rows_close(rows); }
    void operator()(scn_ticket *ticket) const { scn_ticket_close(ticket); }
    void operator()(scn_txn *txn) const { scn_txn_abort(txn); }
    void operator()(scn_undo_stack *stack) const { scn_undo_stack_close(stack); }
};

template <class Handle> using owned = std::unique_ptr<Handle, closer>;

/// An output argument that hands its handle to an owner at the end of the full expression.
template <class Handle> class into {
  public:
    explicit into(owned<Handle> &owner) : owner_(owner) {}
    into(const into &) = delete;
    into &operator=(const into &) = delete;
    ~into() { owner_.reset(made_); }
    operator Handle **() { return &made_; }

  private:
    owned<Handle> &owner_;
    Handle *made_ = nullptr;
};

inline result empty_handle() {
    return {SCN_MISUSE, "the handle is empty: it was never opened, or was moved from"};
}

/// A handle whose State has a `failure`. An empty one gets a state when it is first used, so that
/// its calls fail instead of crashing.
template <class State> class stateful {
  public:
    stateful() = default;
    stateful(stateful &&) noexcept = default;
    stateful &operator=(stateful &&) noexcept = default;

    /// The failure that the handle holds, if any.
    const result &outcome() const { return state()->failure; }
    explicit operator bool() const { return static_cast<bool>(outcome()); }

  protected:
    explicit stateful(std::shared_ptr<State> state) : state_(std::move(state)) {}
    ~stateful() = default;

    const std::shared_ptr<State> &state() const {
        if (!state_) {
            state_ = std::make_shared<State>();
            state_->failure = empty_handle();
        }
        return state_;
    }

  private:
    mutable std::shared_ptr<State> state_;
};

inline int32_t timeout_of(std::chrono::milliseconds time) {
    if (time.count() <= 0) return SCN_NO_WAIT;
    return time.count() < SCN_WAIT_FOREVER ? static_cast<int32_t>(time.count()) : SCN_WAIT_FOREVER;
}

/// Zeroed, with its struct_size set.
template <class Options> Options c_options() {
    Options made{};
    made.struct_size = sizeof made;
    return made;
}

} // namespace detail
} // namespace scn

#endif
