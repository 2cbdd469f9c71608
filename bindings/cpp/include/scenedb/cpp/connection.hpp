// What a database shares with the transactions, batches and live queries that were made from it.
#ifndef SCENEDB_CPP_CONNECTION_HPP
#define SCENEDB_CPP_CONNECTION_HPP

#include "scenedb/cpp/layout.hpp"

namespace scn::detail {

/// The layouts that have been written to a database. It takes no lock, so that a save never waits.
class writers {
  public:
    writers() = default;
    writers(const writers &) = delete;
    writers &operator=(const writers &) = delete;

    ~writers() {
        for (const node *each = newest_; each;) delete std::exchange(each, each->older);
    }

    /// Two types of one name would overwrite each other, so the second is refused.
    bool admit(scope &in, const layout &wanted) {
        const node *first = newest_.load(std::memory_order_acquire);
        for (const node *each = first; each; each = each->older)
            if (each->admitted == &wanted) return true;
        for (const node *each = first; each; each = each->older)
            if (!agree(in, *each->admitted, wanted)) return false;
        const node *added = new node{&wanted, first};
        if (newest_.compare_exchange_strong(first, added)) return true;
        delete added;
        return admit(in, wanted);
    }

  private:
    struct node {
        const layout *admitted;
        const node *older;
    };

    static bool agree(scope &in, const layout &first, const layout &second) {
        for (const claim &a : first.claims)
            for (const claim &b : second.claims)
                if (a.name == b.name && a.type != b.type) return refuse_namesakes(in, a, b);
        return true;
    }

    std::atomic<const node *> newest_{nullptr};
};

/// A committer that is started by the first submit.
class lazy_committer {
  public:
    lazy_committer() = default;
    lazy_committer(const lazy_committer &) = delete;
    lazy_committer &operator=(const lazy_committer &) = delete;
    ~lazy_committer() { scn_committer_close(started_); }

    scn_status get(scn_db *db, size_t queue_limit, scn_committer *&out, scn_error &cause) {
        out = started_;
        if (out) return SCN_OK;
        auto options = c_options<scn_committer_options>();
        options.queue_limit = queue_limit;
        const scn_status status = scn_committer_open(db, &options, &out, &cause);
        scn_committer *other = nullptr;
        if (!started_.compare_exchange_strong(other, out))
            scn_committer_close(std::exchange(out, other));
        return status;
    }

    scn_status flush(scn_error &cause) const {
        scn_committer *committer = started_;
        return committer ? scn_committer_flush(committer, SCN_WAIT_FOREVER, &cause) : SCN_OK;
    }

  private:
    std::atomic<scn_committer *> started_{nullptr};
};

/// The callbacks stand before the handles that call them, and so end after those.
struct connection {
    result failure;
    std::string origin;
    size_t queue_limit = 0;
    std::function<void(const char *)> warn;
    std::vector<std::function<scn_status(scn_txn *)>> migrations;
    writers written;
    owned<scn_db> db;
    lazy_committer committer;
};

inline const char *origin_of(const connection &from) {
    return from.origin.empty() ? nullptr : from.origin.c_str();
}

/// `to` is null in a migration, where a type from an older release may share a name.
template <class Component> const layout *layout_to_write(scope &in, connection *to) {
    const layout *found = layout_of<Component>(in);
    return found && (!to || to->written.admit(in, *found)) ? found : nullptr;
}

} // namespace scn::detail

#endif
