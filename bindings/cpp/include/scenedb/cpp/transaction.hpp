// Changing a scene on the calling thread.
#ifndef SCENEDB_CPP_TRANSACTION_HPP
#define SCENEDB_CPP_TRANSACTION_HPP

#include "scenedb/cpp/batch.hpp"
#include "scenedb/cpp/snapshot.hpp"

namespace scn {

/// The file's one writer, from database::write(). It stays on its thread, and its changes are
/// dropped unless it commits. Without exceptions, it refuses to commit while it holds a failure.
class transaction : public snapshot {
  public:
    transaction() = default;

    /// Makes the changes durable. The transaction ends also when this fails.
    result commit() {
        attempt([&](scope &in) {
            if (!may_end(in)) return;
            scn_error cause;
            in.failure = outcome();
            if (in.failure) {
                const scn_status status = scn_txn_commit(in.txn, nullptr, &cause);
                if (status != SCN_MISUSE) static_cast<void>(state()->own.release());
                in.failure = detail::result_of(status, cause);
            }
            end();
        });
        return outcome();
    }

    /// Drops the changes now. Nothing happens if the transaction has ended.
    void rollback() {
        if (!handle()) return;
        attempt([&](scope &in) {
            if (may_end(in)) end();
        });
    }

    /// Reports a failure of the program's own, as a migration may for a save that it cannot
    /// convert.
    void fail(scn_status status, const std::string &message) {
        attempt([&](scope &in) { detail::fail(in, status, message); });
    }

    /// Runs statements, and gives how many entities they changed. Those before one that fails stay.
    template <class... Values> uint64_t execute(const text &statements, const Values &...values) {
        uint64_t changed = 0;
        attempt([&](scope &in) {
            detail::script(in, detail::script::statements, statements.c_str(), values...)
                .run(changed);
        });
        return changed;
    }

    /// Runs a batch here and now, all or nothing, and empties it.
    void apply(batch &recorded) {
        attempt([&](scope &in) {
            in.failure = recorded.finish();
            if (in.failure) succeeds(in, scn_batch_apply(in.txn, recorded.handle(), nullptr));
            recorded.clear();
        });
    }

    // ---- Components ----

    /// Adds or overwrites the components, all or none. An entity is created for a new key. Each
    /// key_ref needs its entity to be there already; a batch takes them in any order.
    template <class... Components>
    entity set(const entity_or_key &who, const Components &...components) {
        entity subject = who.entity;
        const bool succeeded = attempt([&](scope &in) {
            if (who.key) subject.id = detail::look_up(in, who.key);
            const all_or_nothing guard(in, !subject || sizeof...(Components) > 1);
            if (!subject) subject.id = create_keyed(in, who.key);
            (write(in, subject.id, components), ...);
        });
        return succeeded ? subject : entity();
    }

    /// False if the entity did not have it.
    template <class Component> bool remove(const entity_or_key &who) {
        bool removed = false;
        on_living(who, [&](scope &in, scn_id id) {
            const detail::layout *shape = detail::layout_of<Component>(in);
            const char *stored = shape ? stored_name(in, *shape) : nullptr;
            removed = stored && unless_absent(in, scn_component_remove(in.txn, id, stored));
        });
        return removed;
    }

    /// Stores the components' types, so that statements can name them before any entity has one.
    template <class... Components> void define() {
        attempt([&](scope &in) {
            for (const detail::layout *shape : {layout_of<Components>(in)...})
                if (shape) succeeds(in, scn_component_define(in.txn, shape->whole.get()));
        });
    }

    // ---- Entities ----

    entity create(const text &name = {}, const entity_or_key &parent = scene) {
        entity made;
        change(parent, scn_entity_create, name.c_str(), &made.id);
        return made;
    }

    /// The entity with the key. A new one is the last root of the scene.
    entity keyed(const key &name) { return set(name); }

    /// Copies a subtree to the shelf. An empty name keeps the entity's.
    entity make_prefab(const entity_or_key &original, const text &name = {}) {
        entity made;
        change(original, scn_prefab_create, shelf.id, detail::or_null(name), &made.id);
        return made;
    }

    entity instantiate(const entity_or_key &prefab, const entity_or_key &parent = scene) {
        entity made;
        on_both(prefab, parent, [&](scn_txn *txn, scn_id original, scn_id under) {
            return scn_prefab_instantiate(txn, original, under, 1, &made.id);
        });
        return made;
    }

    /// No key takes the entity's away.
    void set_key(const entity_or_key &who, const key &name) {
        on(who, [&](scope &in, scn_id id) {
            scn_key raw;
            if (!name || to_c(in, name, raw))
                succeeds(in, scn_entity_set_key(in.txn, id, name ? &raw : nullptr));
        });
    }

    void set_name(const entity_or_key &who, const text &name) {
        change(who, scn_entity_set_name, name.c_str());
    }

    void set_enabled(const entity_or_key &who, bool enabled) {
        change(who, scn_entity_set_enabled, enabled);
    }

    /// Makes it the last child of `parent`, which may be a forest.
    void attach(const entity_or_key &child, const entity_or_key &parent) {
        on_both(child, parent, [](scn_txn *txn, scn_id id, scn_id under) {
            return scn_entity_attach(txn, under, &id, 1, nullptr);
        });
    }

    void add_tag(const entity_or_key &who, const text &tag) {
        on(who,
           [&](scope &in, scn_id id) { succeeds(in, scn_tag_add(in.txn, tag.c_str(), &id, 1)); });
    }

    /// With its subtypes. False if the entity had none of them.
    bool remove_tag(const entity_or_key &who, const text &tag) {
        bool removed = false;
        on_living(who, [&](scope &in, scn_id id) {
            removed = unless_absent(in, scn_tag_remove(in.txn, id, tag.c_str(), SCN_TAG_FAMILY));
        });
        return removed;
    }

    /// With its subtree and its linked group.
    void destroy(const entity_or_key &who) { change(who, scn_entity_destroy_tree); }

    /// nullptr removes it.
    template <class T> void set_meta(const text &name, const T &value) {
        attempt([&](scope &in) {
            detail::value_maker maker(in);
            const scn_value made = maker.make(value);
            if (in.failure) succeeds(in, scn_meta_set(in.txn, name.c_str(), &made));
        });
    }

    // ---- Changesets and the stored history. Each change is all or nothing. ----

    /// What this transaction has changed so far.
    scn::changeset changeset() const { return record(scn_txn_changeset); }

    /// It must come from this database, or from a copy; merge() is for one that has gone its own
    /// way.
    void apply(const scn::changeset &changes, const conflicts &how = {}) {
        attempt([&](scope &in) {
            in.failure = changes.outcome();
            if (!in.failure) return;
            succeeds(in, how.settle([&](const scn_apply_options *options) {
                return scn_changeset_apply(in.txn, changes.handle(), options);
            }));
        });
    }

    /// Makes the changes that lead from `base`, which both sides came from, to `theirs`.
    void merge(const slot &theirs, const slot &base, const conflicts &how = {}) {
        const scn_source to = theirs.source(), from = base.source();
        attempt([&](scope &in) {
            succeeds(in, how.settle([&](const scn_apply_options *options) {
                return scn_txn_merge(in.txn, &to, &from, options);
            }));
        });
    }

    /// From now on every writer keeps its commits in the file. 0 is no limit; with neither, 64 MiB.
    void start_history(uint64_t max_commits = 0, uint64_t max_bytes = 0) {
        auto limits = detail::c_options<scn_history_options>();
        limits.max_commits = max_commits;
        limits.max_bytes = max_bytes;
        attempt([&](scope &in) { succeeds(in, scn_history_start(in.txn, &limits)); });
    }

    void stop_history() {
        attempt([&](scope &in) { succeeds(in, scn_history_stop(in.txn)); });
    }

    /// Makes the scene what it was at a revision in the stored history.
    void revert(uint64_t to) {
        attempt([&](scope &in) { succeeds(in, scn_history_revert(in.txn, to)); });
    }

  private:
    friend class database;

    /// Undoes its lifetime's changes if the scope has failed, or if an adapter throws.
    class all_or_nothing {
      public:
        all_or_nothing(scope &in, bool is_needed)
            : in_(in), is_open_(is_needed && succeeds(in, scn_savepoint_begin(in.txn, &start_))) {}
        all_or_nothing(const all_or_nothing &) = delete;
        all_or_nothing &operator=(const all_or_nothing &) = delete;

        ~all_or_nothing() {
            if (!is_open_) return;
            if (!in_.failure || std::uncaught_exceptions() > exceptions_)
                scn_savepoint_rollback(in_.txn, start_);
            scn_savepoint_release(in_.txn, start_);
        }

      private:
        scope &in_;
        scn_savepoint start_ = 0;
        int exceptions_ = std::uncaught_exceptions();
        bool is_open_;
    };

    explicit transaction(std::shared_ptr<detail::txn_state> txn) : snapshot(std::move(txn)) {}

    bool may_end(scope &in) const {
        return state()->own ||
               detail::fail(in, SCN_MISUSE, "a migration must leave its transaction open");
    }

    void end() {
        state()->handle = nullptr;
        state()->own.reset();
        state()->from.reset();
    }

    template <class Component> const detail::layout *layout_of(scope &in) {
        return detail::layout_to_write<Component>(in, state()->from.get());
    }

    static scn_id create_keyed(scope &in, const key &name) {
        scn_id id = 0;
        scn_key raw;
        if (to_c(in, name, raw) && succeeds(in, scn_entity_create(in.txn, scene.id, nullptr, &id)))
            succeeds(in, scn_entity_set_key(in.txn, id, &raw));
        return id;
    }

    template <class Component> void write(scope &in, scn_id id, const Component &component) {
        const detail::layout *shape = layout_of<Component>(in);
        if (!shape) return;
        detail::packer bytes(in);
        const scn_slice packed = bytes.pack(component);
        if (in.failure)
            succeeds(in, scn_component_set_encoded(in.txn, shape->whole.get(), &id, 1, packed.data,
                                                   packed.count));
    }

    /// Calls `call(txn, id, arguments...)`.
    template <class Call, class... Arguments>
    void change(const entity_or_key &who, Call call, Arguments... arguments) {
        on(who, [&](scope &in, scn_id id) { succeeds(in, call(in.txn, id, arguments...)); });
    }

    template <class Call>
    void on_both(const entity_or_key &first, const entity_or_key &second, Call call) {
        on(first, [&](scope &in, scn_id id) {
            const scn_id other = id_of(in, second);
            if (in.failure) succeeds(in, call(in.txn, id, other));
        });
    }
};

} // namespace scn

#endif
