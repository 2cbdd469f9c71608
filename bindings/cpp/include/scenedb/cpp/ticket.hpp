// How a submitted batch went.
#ifndef SCENEDB_CPP_TICKET_HPP
#define SCENEDB_CPP_TICKET_HPP

#include "scenedb/cpp/slot.hpp"

namespace scn {

/// Dropping a ticket does not stop its batch. An empty one stands for nothing pending: it is done,
/// and a success.
class ticket {
  public:
    ticket() = default;

    scn_ticket *handle() const { return handle_.get(); }

    /// Never waits, so a game can ask each frame.
    bool done() const { return !handle_ || scn_ticket_is_done(handle()); }

    /// Waits at most that long, and gives done(). Only wait() reports the batch's failure.
    bool wait_for(std::chrono::milliseconds time) const {
        if (handle_) scn_ticket_wait(handle(), detail::timeout_of(time), nullptr, nullptr);
        return done();
    }

    /// Waits until the batch and its copy are durable, or have failed.
    result wait() const {
        scn_error cause;
        if (!handle_) return refusal_;
        const scn_status status = scn_ticket_wait(handle(), SCN_WAIT_FOREVER, nullptr, &cause);
        return detail::report(detail::result_of(status, cause));
    }

    // ---- These wait too, and give nothing after a failure. ----

    /// The durable revision that holds the batch.
    uint64_t revision() const {
        auto details = detail::c_options<scn_batch_result>();
        if (handle_ && wait()) scn_ticket_wait(handle(), SCN_NO_WAIT, &details, nullptr);
        return details.revision;
    }

    /// The entity that one of the batch's placeholders stands for.
    entity resolve(entity placeholder) const {
        entity found;
        scn_error cause;
        if (handle_ && wait())
            detail::report(detail::result_of(
                scn_ticket_resolve(handle(), placeholder.id, &found.id, &cause), cause));
        return found;
    }

    /// The save that batch::submit_bytes() asked for.
    std::vector<uint8_t> bytes() const { return wait() ? saved_.bytes() : std::vector<uint8_t>(); }

    ticket(ticket &&) noexcept = default;

    ticket &operator=(ticket &&other) noexcept {
        handle_ = std::move(other.handle_);
        saved_ = std::move(other.saved_);
        refusal_ = std::move(other.refusal_);
        return *this;
    }

  private:
    friend class batch;

    // The committer may fill the buffer until the handle closes, so the handle always goes first.
    result refusal_;
    detail::memory_target saved_;
    detail::owned<scn_ticket> handle_;
};

} // namespace scn

#endif
