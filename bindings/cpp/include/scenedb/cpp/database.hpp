// Opening a database, and its saved copies.
#ifndef SCENEDB_CPP_DATABASE_HPP
#define SCENEDB_CPP_DATABASE_HPP

#include "scenedb/cpp/live_query.hpp"
#include "scenedb/cpp/transaction.hpp"
#include "scenedb/cpp/undo_stack.hpp"

namespace scn {

namespace detail {

using layout_source = const layout *(*)(scope &);

/// A migration leaves its failure here for the call that ran it. Nothing else on the thread runs
/// migrations meanwhile, unless a migration itself does.
class migration_catcher {
  public:
    migration_catcher() : outer_(std::exchange(current(), this)) {}
    migration_catcher(const migration_catcher &) = delete;
    migration_catcher &operator=(const migration_catcher &) = delete;
    ~migration_catcher() { current() = outer_; }

    /// `step` gives a result.
    template <class Step> static scn_status run(Step step) {
        migration_catcher unheard; // for a restore through the C handle
        migration_catcher &self = unheard.outer_ ? *unheard.outer_ : unheard;
        const bool returned = self.thrown_.guard([&] { self.failure_ = step(); });
        return returned ? self.failure_.status() : SCN_CANCELLED;
    }

    result report(scn_status status, const scn_error &cause) const {
        thrown_.rethrow();
        return detail::report(failure_ ? result_of(status, cause) : failure_);
    }

  private:
    static migration_catcher *&current() {
        static thread_local migration_catcher *innermost = nullptr;
        return innermost;
    }

    migration_catcher *outer_;
    caught thrown_;
    result failure_;
};

} // namespace detail

/// For options::components.
template <class... Components> std::vector<detail::layout_source> components() {
    return {&detail::layout_of<Components>...};
}

/// scn_db_options tells more.
struct options {
    bool read_only = false;
    bool trusted = false;      // skips the check for damage, which may then crash the process
    bool relaxed = false;      // commits faster; a power cut may lose the last commit, never more
    bool unsynced = false;     // commits never wait for the disk; a power cut ruins the file
    bool refuse_newer = false; // refuses a save whose user version is past the migrations
    std::chrono::milliseconds timeout{5000}; // how long a writer waits for another
    uint64_t max_file_size = 0;              // in bytes; 0 for 32 GiB
    size_t queue_limit = 8;                  // submitted batches that have not finished
    std::string origin;                      // marks this program's commits

    /// Number n takes a file from user version n to n + 1.
    std::vector<std::function<void(transaction &)>> migrations;

    /// scn::components<Npc, Door>(). They make migrations right for prefabs and every old save.
    std::vector<detail::layout_source> components;

    /// It must not throw or call the library.
    std::function<void(const char *message)> warn;
};

/// What a load screen shows of a save, from database::peek(). It is false if the save is missing or
/// cannot be read, which never throws.
class preview : snapshot {
  public:
    preview() = default;

    using snapshot::meta;
    using snapshot::outcome;
    using snapshot::operator bool;

    /// The time of the last commit, the user version, and the numbers of entities and bytes.
    const scn_peek_info &info() const { return info_; }

  private:
    friend class database;

    preview(std::shared_ptr<detail::txn_state> txn, const scn_peek_info &info)
        : snapshot(std::move(txn)), info_(info) {}

    scn_peek_info info_{};
};

/// It closes when it and all that was made from it are gone, after waiting for submitted batches.
/// Without exceptions, one that did not open is false, and passes its failure on to what it makes.
class database : public detail::stateful<detail::connection> {
  public:
    database() = default;

    /// A packed save opens read-only.
    static database open(const text &path, const options &chosen = {}) {
        return connect(chosen, [&](auto... rest) { return scn_db_open(path.c_str(), rest...); });
    }

    /// There must be no file at the path.
    static database create(const text &path, const options &chosen = {}) {
        return connect(chosen, [&](auto... rest) { return scn_db_create(path.c_str(), rest...); });
    }

    static database open_or_create(const text &path, const options &chosen = {}) {
        return connect(chosen, [&](scn_db_options *raw, auto... rest) {
            raw->create_if_missing = true;
            return scn_db_open(path.c_str(), raw, rest...);
        });
    }

    static database create_in_memory(const options &chosen = {}) {
        return connect(chosen, scn_db_create_in_memory);
    }

    /// A database in memory that starts as a copy of a save. The save is not changed.
    static database open_from(const slot &save, const options &chosen = {}) {
        const scn_source source = save.source();
        return connect(chosen, [&](auto... rest) { return scn_db_open_from(&source, rest...); });
    }

    /// Looks into a save, at a cost that does not depend on the size of its scene.
    static preview peek(const slot &save) {
        const scn_source source = save.source();
        auto info = detail::c_options<scn_peek_info>();
        auto txn = std::make_shared<detail::txn_state>();
        scn_error cause;
        const scn_status status = scn_peek_from(&source, &info, &txn->handle, &cause);
        txn->own.reset(txn->handle);
        txn->failure = detail::result_of(status, cause);
        return {std::move(txn), info};
    }

    scn_db *handle() const { return state()->db.get(); }

    /// The newest revision. It never waits, so a submitted batch may not be in it yet.
    snapshot read() const { return snapshot(begin(scn_txn_begin_read)); }

    /// Waits for another writer up to the timeout. The label names the commit in the log and in
    /// undo.
    transaction write(const text &label = {}) {
        auto chosen = detail::c_options<scn_write_options>();
        chosen.origin = origin_of(*state());
        chosen.label = detail::or_null(label);
        return transaction(begin(
            [&](scn_db *db, auto... rest) { return scn_txn_begin_write(db, &chosen, rest...); }));
    }

    scn::batch batch() {
        auto made = make<detail::batch_state>([](detail::batch_state &out, scn_error *cause) {
            return scn_batch_create(nullptr, detail::into(out.own), cause);
        });
        made->in.batch = made->own.get();
        return scn::batch(std::move(made));
    }

    template <class... Values>
    live_query watch(const text &selector, const Values &...values) const {
        return watch(live_options(), selector, values...);
    }

    template <class... Values>
    live_query watch(const live_options &how, const text &selector, const Values &...values) const {
        const snapshot now = read(); // for values that are keys
        auto made = std::make_shared<detail::live_state>();
        made->from = state();
        now.attempt([&](detail::scope &in) {
            const detail::script parsed(in, detail::script::selector, selector.c_str(), values...);
            if (in.failure) in.failure = open_live(how, selector, parsed, *made);
        });
        made->failure = now.outcome();
        return live_query(std::move(made));
    }

    // ---- Each of these first waits for the batches that were submitted. ----

    /// Their failures are on their tickets.
    result flush() const {
        return after_batches([](scn_db *, scn_error *) { return SCN_OK; });
    }

    /// A database has one at a time.
    scn::undo_stack undo_stack(const undo_options &how = {}) {
        auto chosen = detail::c_options<scn_undo_options>();
        chosen.origin = origin_of(*state());
        chosen.max_bytes = how.max_bytes;
        chosen.resume = how.resume;
        return scn::undo_stack(
            make<detail::undo_state>([&](detail::undo_state &out, scn_error *cause) {
                const scn_status status = state()->committer.flush(*cause);
                if (status != SCN_OK) return status;
                return scn_undo_stack_open(handle(), &chosen, detail::into(out.own), cause);
            }));
    }

    /// Writes a copy, which replaces the slot whole or not at all.
    result save(const slot &copy) const { return save_to(copy.target()); }

    /// Packs a copy into `out`, sealed if there is a key.
    result save_bytes(std::vector<uint8_t> &out, const seal_key *seal = nullptr) const {
        detail::memory_target memory;
        result saved = save_to(memory.target(seal));
        if (saved) out = memory.bytes();
        return saved;
    }

    /// A quickload: makes the database equal to the save, and migrates it, in one commit.
    result restore(const slot &save) {
        const scn_source source = save.source();
        return after_batches([&](scn_db *db, scn_error *cause) {
            return scn_db_restore_from(db, &source, nullptr, nullptr, cause);
        });
    }

  private:
    explicit database(std::shared_ptr<detail::connection> made) : stateful(std::move(made)) {}

    /// The transaction is the library's, and ends after the step whatever the step keeps.
    static scn_status migrate(const std::function<void(transaction &)> &step, scn_txn *raw) {
        std::shared_ptr<detail::txn_state> lent;
        const scn_status status = detail::migration_catcher::run([&] {
            lent = std::make_shared<detail::txn_state>();
            lent->handle = raw;
            transaction txn(lent);
            step(txn);
            return lent->failure;
        });
        if (lent) lent->handle = nullptr;
        return status;
    }

    static scn_db_options plain_options(const options &chosen) {
        auto raw = detail::c_options<scn_db_options>();
        raw.read_only = chosen.read_only;
        raw.trusted = chosen.trusted;
        raw.relaxed = chosen.relaxed;
        raw.unsynced = chosen.unsynced;
        raw.refuse_newer = chosen.refuse_newer;
        raw.timeout_ms = detail::timeout_of(chosen.timeout);
        raw.max_file_size = chosen.max_file_size;
        return raw;
    }

    /// Gives the C forms of the connection's callbacks to `raw`, which points into the result.
    static std::vector<scn_migration> keep_callbacks(const options &chosen, detail::connection &by,
                                                     scn_db_options &raw) {
        by.warn = chosen.warn;
        raw.warn_context = &by;
        if (by.warn)
            raw.warn = [](void *context, const char *message) {
                static_cast<detail::connection *>(context)->warn(message);
            };
        for (const auto &step : chosen.migrations)
            by.migrations.emplace_back([step](scn_txn *txn) { return migrate(step, txn); });
        std::vector<scn_migration> steps;
        for (auto &step : by.migrations)
            steps.push_back({[](void *context, scn_txn *txn) {
                                 return (*static_cast<decltype(&step)>(context))(txn);
                             },
                             &step});
        raw.migrations = steps.data();
        raw.migration_count = steps.size();
        return steps;
    }

    /// `open(options, out_db, error)` is the C call.
    template <class Open> static database connect(const options &chosen, Open open) {
        auto made = std::make_shared<detail::connection>();
        made->origin = chosen.origin;
        made->queue_limit = chosen.queue_limit;
        scn_db_options raw = plain_options(chosen);
        const std::vector<scn_migration> steps = keep_callbacks(chosen, *made, raw);
        detail::scope in;
        std::vector<const scn_layout *> layouts;
        for (const detail::layout_source source : chosen.components) {
            const detail::layout *shape = source(in);
            if (shape && made->written.admit(in, *shape)) layouts.push_back(shape->whole.get());
        }
        raw.layouts = layouts.data();
        raw.layout_count = layouts.size();
        made->failure = detail::report(in.failure);
        if (made->failure) {
            const detail::migration_catcher catcher;
            scn_db *opened = nullptr;
            scn_error cause;
            const scn_status status = open(&raw, &opened, &cause);
            made->db.reset(opened);
            made->failure = catcher.report(status, cause);
        }
        return database(std::move(made));
    }

    /// A handle's state, which `open(state, error)` fills in unless the database has failed.
    template <class State, class Open> std::shared_ptr<State> make(Open open) const {
        auto made = std::make_shared<State>();
        scn_error cause;
        made->from = state();
        made->failure =
            detail::report(*this ? detail::result_of(open(*made, &cause), cause) : outcome());
        return made;
    }

    template <class Begin> std::shared_ptr<detail::txn_state> begin(Begin call) const {
        return make<detail::txn_state>([&](detail::txn_state &out, scn_error *cause) {
            const scn_status status = call(handle(), &out.handle, cause);
            out.own.reset(out.handle);
            return status;
        });
    }

    result open_live(const live_options &how, const text &selector, const detail::script &parsed,
                     detail::live_state &out) const {
        auto chosen = detail::c_options<scn_live_options>();
        chosen.enter_all = how.enter_all;
        chosen.skip_origin = how.skip_own ? origin_of(*state()) : nullptr;
        chosen.parameters = parsed.parameters().data();
        chosen.parameter_count = parsed.parameters().size();
        if (how.skip_own && !chosen.skip_origin)
            return {SCN_MISUSE, "skip_own needs a database whose options have an origin"};
        scn_error cause;
        return detail::result_of(
            scn_live_open(handle(), selector.c_str(), &chosen, detail::into(out.own), &cause),
            cause);
    }

    template <class Call> result after_batches(Call call) const {
        if (!*this) return detail::report(outcome());
        const detail::migration_catcher catcher;
        scn_error cause;
        scn_status status = state()->committer.flush(cause);
        if (status == SCN_OK) status = call(handle(), &cause);
        return catcher.report(status, cause);
    }

    result save_to(const scn_target &target) const {
        return after_batches([&](scn_db *db, scn_error *cause) {
            return scn_db_save_to(db, &target, nullptr, nullptr, cause);
        });
    }
};

} // namespace scn

#endif
