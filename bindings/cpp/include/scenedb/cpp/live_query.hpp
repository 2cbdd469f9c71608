// Following a selector's matches through commits from any thread or process.
#ifndef SCENEDB_CPP_LIVE_QUERY_HPP
#define SCENEDB_CPP_LIVE_QUERY_HPP

#include "scenedb/cpp/snapshot.hpp"

namespace scn {

namespace detail {

struct live_state {
    result failure;
    std::shared_ptr<connection> from;
    owned<scn_live> own;
};

} // namespace detail

struct live_options {
    bool enter_all = false; // the first step reports every match as entered
    bool skip_own = false;  // keep quiet about commits with this database's options::origin
};

/// The net difference between two steps. Each list is in id order, and no entity is in two.
struct live_update {
    std::vector<entity> entered;
    std::vector<entity> left; // they may have been destroyed
    std::vector<entity> changed;
};

/// From database::watch(). It holds no snapshot between calls.
class live_query : public detail::stateful<detail::live_state> {
  public:
    live_query() = default;

    scn_live *handle() const { return state()->own.get(); }

    /// Sleeps until a step is due, which may still find no difference. False if none is in time.
    /// Without exceptions a failure gives true, and the step then reports it.
    bool wait_for(std::chrono::milliseconds time) {
        scn_error cause;
        if (!detail::report(outcome())) return true;
        const scn_status status = scn_live_wait(handle(), detail::timeout_of(time), &cause);
        if (status != SCN_TIMEOUT) detail::report(detail::result_of(status, cause));
        return status != SCN_TIMEOUT;
    }

    /// Moves to the snapshot, so that the update and what is read from the snapshot agree. A
    /// failure is the snapshot's, and the next step covers this one too.
    live_update step(const snapshot &now) {
        live_update update;
        now.attempt([&](detail::scope &in) {
            scn_live_difference found;
            in.failure = outcome();
            if (!in.failure || !succeeds(in, scn_live_step(handle(), in.txn, &found))) return;
            update = {entities(found.entered, found.entered_count),
                      entities(found.left, found.left_count),
                      entities(found.changed, found.changed_count)};
        });
        return update;
    }

  private:
    friend class database;

    explicit live_query(std::shared_ptr<detail::live_state> made) : stateful(std::move(made)) {}

    static std::vector<entity> entities(const scn_id *ids, size_t count) {
        std::vector<entity> all(count);
        for (size_t at = 0; at < count; at++) all[at].id = ids[at];
        return all;
    }
};

} // namespace scn

#endif
