// Recording a save on the game's thread, for another thread to write.
#ifndef SCENEDB_CPP_BATCH_HPP
#define SCENEDB_CPP_BATCH_HPP

#include "scenedb/cpp/connection.hpp"
#include "scenedb/cpp/ticket.hpp"

namespace scn {

namespace detail {

/// Its failure is that of making the batch. One of recording is in the scope or the C batch.
struct batch_state {
    result failure;
    std::shared_ptr<connection> from;
    owned<scn_batch> own;
    scope in;
    packer bytes{in};
    std::vector<scn_id> listed; // by key, in order
    text label;
    bool keeps_order = false, removes_untouched = false;
};

} // namespace detail

/// Changes that are copied now and made later, all or nothing. Recording does no I/O, takes no lock
/// and reports no failure: the submit does. Keep a batch from save to save, to reuse its memory.
///
/// An entity that is named by a key is created if nobody has the key, except by destroy(). The
/// entities that a batch gives are placeholders, which only it understands until it is submitted.
class batch : detail::stateful<detail::batch_state> {
  public:
    batch() = default;

    scn_batch *handle() const { return state()->own.get(); }

    /// Forgets all that was recorded.
    void clear() {
        scn_batch_clear(handle());
        forget();
    }

    /// Names the next commit in the log and in undo.
    void set_label(const text &name) { state()->label = name; }

    // ---- Components ----

    /// Adds or overwrites the components.
    template <class... Components>
    entity set(const entity_or_key &who, const Components &...components) {
        const entity subject = who.key ? keyed(who.key) : entity{id_of(who)};
        (record(subject.id, components), ...);
        return subject;
    }

    template <class Component> void remove(const entity_or_key &who) {
        const scn_id id = id_of(who);
        const detail::layout *shape = layout_of<Component>();
        if (!shape) return;
        if (!shape->former_names.empty()) // the file may still have one of those
            scn_batch_component_define(handle(), shape->whole.get());
        scn_batch_component_remove(handle(), id, shape->claims[0].name.c_str());
    }

    /// Lets the batch's selectors name the components, even if no entity has them yet.
    template <class... Components> void define() { (mention<Components>(), ...); }

    // ---- Entities ----

    /// The entity with the key. A new one is the last root of the scene.
    entity keyed(const key &name) { return list(id_of(name)); }

    /// The same, but a new one is a copy of the prefab. Text is its key; for a path, use at().
    entity instantiate_keyed(const key &name, const entity_or_key &prefab,
                             const entity_or_key &parent = scene) {
        const scn_id original = existing(prefab), under = id_of(parent);
        scn_id id = 0;
        scn_key raw;
        if (to_c(state()->in, name, raw))
            scn_batch_prefab_instantiate_keyed(handle(), original, under, &raw, 1, &id);
        return list(id);
    }

    entity create(const text &name = {}, const entity_or_key &parent = scene) {
        entity made;
        scn_batch_entity_create(handle(), id_of(parent), name.c_str(), &made.id);
        return made;
    }

    entity instantiate(const entity_or_key &prefab, const entity_or_key &parent = scene) {
        const scn_id original = existing(prefab);
        entity made;
        scn_batch_prefab_instantiate(handle(), original, id_of(parent), 1, &made.id);
        return made;
    }

    /// The entity at a plain path, such as "~/Goblin". The batch fails if there is none.
    entity at(const text &path, const entity_or_key &start = scene) {
        entity found;
        scn_batch_entity_find_relative(handle(), id_of(start), path.c_str(), &found.id);
        return found;
    }

    void set_name(const entity_or_key &who, const text &name) {
        scn_batch_entity_set_name(handle(), id_of(who), name.c_str());
    }

    void set_enabled(const entity_or_key &who, bool enabled) {
        scn_batch_entity_set_enabled(handle(), id_of(who), enabled);
    }

    /// Makes it the last child of `parent`, which may be a forest.
    void attach(const entity_or_key &child, const entity_or_key &parent) {
        const scn_id id = id_of(child);
        scn_batch_entity_attach(handle(), id_of(parent), &id, 1, nullptr);
    }

    void add_tag(const entity_or_key &who, const text &tag) {
        const scn_id id = id_of(who);
        scn_batch_tag_add(handle(), tag.c_str(), &id, 1);
    }

    /// With its subtypes.
    void remove_tag(const entity_or_key &who, const text &tag) {
        scn_batch_tag_remove(handle(), id_of(who), tag.c_str(), SCN_TAG_FAMILY);
    }

    /// With its subtree and its linked group. A key that nobody has is no failure.
    void destroy(const entity_or_key &who) {
        scn_batch_entity_destroy_tree(handle(), existing(who));
    }

    /// nullptr removes it.
    template <class T> void set_meta(const text &name, const T &value) {
        detail::value_maker maker(state()->in);
        const scn_value made = maker.make(value);
        scn_batch_meta_set(handle(), name.c_str(), &made);
    }

    // ---- Saying that there is nothing else. These take effect last, wherever they stand. ----

    /// Destroys, with their subtrees, the entities that have one of the components and that the
    /// batch neither names nor creates.
    template <class First, class... Rest> void destroy_untouched() {
        if (const detail::layout *shape = mention<First>())
            destroy_untouched('[' + detail::quoted_name(shape->claims[0].name) + ']');
        if constexpr (sizeof...(Rest) != 0) destroy_untouched<Rest...>();
    }

    /// The same for the matches of a selector. `flags` are scn_destroy_flags.
    void destroy_untouched(const text &selector, uint32_t flags = SCN_DESTROY_TREE) {
        scn_batch_destroy_untouched(handle(), selector.c_str(), flags);
    }

    /// Takes from each entity that set(), keyed() or instantiate_keyed() got a key for what the
    /// batch does not give it: these components and tags, and those that the batch gives to others.
    template <class... Components> void remove_untouched(std::initializer_list<text> tags = {}) {
        define<Components...>();
        for (const text &tag : tags) scn_batch_tag_add(handle(), tag.c_str(), nullptr, 0);
        state()->removes_untouched = true;
    }

    /// Puts those of the same entities that are siblings in the order of their first such calls.
    void keep_order() { state()->keeps_order = true; }

    // ---- Submitting. It returns at once, and empties the batch unless the queue is full. ----

    ticket submit() { return send({}, nullptr); }

    /// After the commit, also saves a copy of the database.
    ticket submit(const slot &copy) {
        const scn_target target = copy.target();
        return send({}, &target);
    }

    /// The copy is packed into ticket::bytes(), and sealed if there is a key.
    ticket submit_bytes(const seal_key *seal = nullptr) {
        ticket made;
        const scn_target target = made.saved_.target(seal);
        return send(std::move(made), &target);
    }

  private:
    friend class database;
    friend class transaction;

    explicit batch(std::shared_ptr<detail::batch_state> made) : stateful(std::move(made)) {}

    scn_id id_of(const entity_or_key &who) {
        scn_id id = who.entity.id;
        scn_key raw;
        if (!id && to_c(state()->in, who.key, raw)) scn_batch_key(handle(), &raw, &id);
        return id;
    }

    /// Unlike id_of(), it never creates an entity for a key that nobody has.
    scn_id existing(const entity_or_key &who) {
        return who.key ? reference_to(state()->in, who.key) : who.entity.id;
    }

    entity list(scn_id id) {
        state()->listed.push_back(id);
        return {id};
    }

    template <class Component> const detail::layout *layout_of() {
        return detail::layout_to_write<Component>(state()->in, state()->from.get());
    }

    template <class Component> void record(scn_id id, const Component &component) {
        const detail::layout *shape = layout_of<Component>();
        if (!shape) return;
        const scn_slice packed = state()->bytes.pack(component);
        scn_batch_component_set_encoded(handle(), shape->whole.get(), &id, 1, packed.data,
                                        packed.count);
    }

    /// Writes the component to no entities, so that the batch knows it even if nobody has it.
    template <class Component> const detail::layout *mention() {
        const detail::layout *shape = layout_of<Component>();
        if (shape)
            scn_batch_component_set_encoded(handle(), shape->whole.get(), nullptr, 0, nullptr, 0);
        return shape;
    }

    /// Records what had to wait for the whole list, and gives the first failure so far.
    result finish() {
        detail::batch_state &mine = *state();
        if (mine.keeps_order)
            scn_batch_keep_order(handle(), mine.listed.data(), mine.listed.size());
        if (mine.removes_untouched)
            scn_batch_remove_untouched(handle(), mine.listed.data(), mine.listed.size(),
                                       SCN_UNTOUCHED_KEEP_UNMENTIONED);
        return mine.failure ? mine.in.failure : mine.failure;
    }

    void forget() {
        detail::batch_state &mine = *state();
        mine.in.failure = {};
        mine.listed.clear();
        mine.label = {};
        mine.keeps_order = mine.removes_untouched = false;
    }

    result enqueue(ticket &made, const scn_target *target) {
        detail::connection &to = *state()->from;
        auto options = detail::c_options<scn_submit_options>();
        options.origin = origin_of(to);
        options.label = detail::or_null(state()->label);
        options.save_target = target;
        scn_committer *committer = nullptr;
        scn_error cause;
        scn_status status = to.committer.get(to.db.get(), to.queue_limit, committer, cause);
        if (status == SCN_OK)
            status = scn_committer_submit(committer, handle(), &options, detail::into(made.handle_),
                                          &cause);
        return detail::result_of(status, cause);
    }

    ticket send(ticket made, const scn_target *target) {
        result sent = finish();
        if (sent) sent = enqueue(made, target);
        if (sent) {
            forget();
        } else if (sent.status() != SCN_QUEUE_FULL) {
            clear();
        }
        made.refusal_ = detail::report(std::move(sent));
        return made;
    }
};

} // namespace scn

#endif
