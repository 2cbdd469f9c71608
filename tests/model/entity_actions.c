/* Random calls on entities, the hierarchy, paths, groups and prefabs. */
#include "scenedb/group.h"
#include "scenedb/transform.h"
#include "tests/model/near.h"
#include "tests/model/trial.h"

static const char *pick_name(trial *t, refusals *expected) {
    if (one_in(t, 30)) return NULL;
    if (!one_in(t, 60)) return pick_text(t, SCN_MAX_ENTITY_NAME);
    bool too_long = one_in(t, 2);
    *expected |= REFUSAL(too_long ? SCN_LIMIT : SCN_INVALID);
    if (!too_long) return "\xc3(";
    return memset(lasting(SCN_MAX_ENTITY_NAME + 2, 1), 'x', SCN_MAX_ENTITY_NAME + 1);
}

static bool is_crowded(const trial *t) { return population(&t->scene) > t->climate.population; }

static void note_id(trial *t, scn_id id, scn_id above) {
    assert_true(id > above);
    if (id > t->highest_id) t->highest_id = id;
}

/* ---- Entities ---- */

static void create(trial *t) {
    refusals expected = 0;
    scn_id parent = pick_parent(t, &expected), id;
    const char *name = pick_name(t, &expected);
    if (!succeeds(t, scn_entity_create(t->txn, parent, name, &id), expected)) return;
    note_id(t, id, t->highest_id);
    oracle_create(&t->scene, id, parent, name);
}

static void create_many(trial *t) {
    if (is_crowded(t)) return;
    refusals expected = 0;
    size_t count = 1 + below(t, t->climate.bulk), nesting = one_in(t, 2) ? 3 : 1000;
    scn_id *parents = lasting(count, sizeof *parents), usual = pick_parent(t, &expected), first;
    const char **names = one_in(t, 5) ? NULL : lasting(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        parents[i] = i && one_in(t, nesting) ? SCN_NEW(below(t, i)) : usual;
        if (names) names[i] = i + 1 < count ? pick_text(t, 300) : pick_name(t, &expected);
    }
    if (!succeeds(t, scn_entity_create_many(t->txn, parents, names, count, &first), expected))
        return;
    note_id(t, first, t->highest_id);
    t->highest_id = first + count - 1;
    oracle_make_room(&t->scene, t->highest_id);
    for (size_t i = 0; i < count; i++) {
        scn_id parent = parents[i] >= SCN_NEW(0) ? first + parents[i] - SCN_NEW(0) : parents[i];
        oracle_create(&t->scene, first + i, parent, names ? names[i] : NULL);
    }
}

/* Spreads later ids over other chunks. */
static void use_up_ids(trial *t) {
    size_t count = below(t, t->climate.id_gap);
    if (count == 0 || t->highest_id > 6 * t->climate.id_gap) return;
    scn_id *parents = lasting(count, sizeof *parents), first;
    for (size_t i = 0; i < count; i++) parents[i] = SCN_SCENE;
    scn_savepoint savepoint;
    assert_ok(scn_savepoint_begin(t->txn, &savepoint));
    assert_ok(scn_entity_create_many(t->txn, parents, NULL, count, &first));
    assert_ok(scn_savepoint_rollback(t->txn, savepoint));
    assert_ok(scn_savepoint_release(t->txn, savepoint));
    note_id(t, first + count - 1, t->highest_id);
}

static void set_name(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected), other = pick_entity(t, &(refusals){0});
    const char *name, *given;
    if (one_in(t, 4) && scn_entity_get_name(t->txn, other, &given) == SCN_OK)
        name = at(&t->scene, other)->name; /* a borrowed name may be passed to a write */
    else
        given = name = pick_name(t, &expected);
    if (succeeds(t, scn_entity_set_name(t->txn, id, given), expected))
        at(&t->scene, id)->name = name ? name : "";
}

static const scn_key *pick_key(trial *t) {
    static const int64_t numbers[] = {0, 1, -1, 7, INT64_MIN, INT64_MAX};
    scn_key key = {.number = numbers[below(t, COUNT_OF(numbers))]};
    if (one_in(t, 3)) key.text = one_in(t, 4) ? "7" : pick_text(t, SCN_MAX_ENTITY_NAME);
    if (one_in(t, 4)) key.number = (int64_t)random_next(&t->random);
    return lasting_copy(&key, sizeof key);
}

static void set_key(trial *t) {
    refusals expected = 0;
    const scn_key *key = one_in(t, 6) ? NULL : pick_key(t);
    scn_id id = pick_entity(t, &expected), holder = key ? holder_of_key(&t->scene, key) : 0, found;
    if (key &&
        succeeds(t, scn_entity_find_key(t->txn, key, &found), holder ? 0 : REFUSAL(SCN_NOT_FOUND)))
        assert_int_equal(found, holder);
    if (holder && holder != id) expected |= REFUSAL(SCN_EXISTS);
    if (succeeds(t, scn_entity_set_key(t->txn, id, key), expected)) at(&t->scene, id)->key = key;
}

static void set_flag(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    entity *e = at(&t->scene, id);
    bool on = one_in(t, 2);
    if (one_in(t, 2)) {
        if (succeeds(t, scn_entity_set_static(t->txn, id, on), expected)) e->is_static = on;
    } else if (succeeds(t, scn_entity_set_enabled(t->txn, id, on), expected)) {
        e->disabled = !on;
        for (size_t i = 0; i < e->group.count; i++) at(&t->scene, e->group.ids[i])->disabled = !on;
    }
}

/* ---- The hierarchy ---- */

static void attach(trial *t) {
    scene *s = &t->scene;
    refusals expected = 0;
    id_list children = pick_entities(t, &expected);
    scn_id parent =
        !expected && one_in(t, 4) ? at(s, children.ids[0])->parent : pick_parent(t, &expected);
    if (children.count > 1 && !expected && one_in(t, 30)) {
        children.ids[children.count - 1] = children.ids[0];
        expected |= REFUSAL(SCN_INVALID);
    }
    scn_attach_options options = {sizeof options, one_in(t, 2), children.count < 9 && one_in(t, 4)};
    options.position = below(t, one_in(t, 2) ? 3 : children_of(s, parent).count + 3);
    scn_mat4 *worlds = lasting(options.keep_world ? children.count : 0, sizeof *worlds);
    for (size_t i = 0; i < children.count; i++) {
        scn_id child = children.ids[i];
        if (!at(s, child)->alive || (!at(s, parent)->alive && !is_forest(parent))) continue;
        if (child == parent || is_ancestor(s, child, parent)) expected |= REFUSAL(SCN_CYCLE);
        if (options.keep_world && has_zero_scale(s, parent)) expected |= REFUSAL(SCN_INVALID);
        if (options.keep_world) worlds[i] = world_of(s, child);
    }
    scn_status status = scn_entity_attach(t->txn, parent, children.ids, children.count, &options);
    if (!succeeds(t, status, expected)) return;
    oracle_attach(s, parent, children, options.at_position ? options.position : SIZE_MAX);
    for (size_t i = 0; options.keep_world && i < children.count; i++) {
        adopt_transforms(t, children.ids[i]);
        assert_same_place(world_of(s, children.ids[i]), worlds[i]);
    }
}

/* Uses up the gap between two sort keys. */
static void insert_at_one_position(trial *t) {
    refusals expected = 0;
    scn_id parent = pick_parent(t, &expected);
    id_list children = children_of(&t->scene, parent);
    if (children.count < 3) return;
    scn_attach_options options = {sizeof options, true, .position = below(t, children.count - 1)};
    for (size_t rounds = below(t, 90); rounds > 0; rounds--) {
        scn_id last = at(&t->scene, parent)->last;
        assert_ok(scn_entity_attach(t->txn, parent, &last, 1, &options));
        oracle_attach(&t->scene, parent, (id_list){&last, 1}, options.position);
    }
}

static void detach(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    if (succeeds(t, scn_entity_detach(t->txn, id), expected) &&
        !is_forest(at(&t->scene, id)->parent))
        oracle_move(&t->scene, id, forest_of(&t->scene, id), SCN_NO_ID);
}

static void set_local_matrix(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected);
    bool uniform = one_in(t, 2);
    scn_mat4 local = scn_transform_to_matrix(random_transform(&t->random));
    if (!uniform) local = scn_mat4_multiply(local, scale_matrix(-1, 1.25F, 0.75F));
    if (!succeeds(t, scn_entity_set_local_matrix(t->txn, id, &local), expected)) return;
    adopt_transforms(t, id);
    const entity *e = at(&t->scene, id);
    assert_int_equal(!e->components[POST_TRANSFORM], uniform);
    assert_same_place(world_of(&t->scene, id),
                      scn_mat4_multiply(world_of(&t->scene, e->parent), local));
}

static void ask_about_hierarchy(trial *t) {
    const scene *s = &t->scene;
    refusals expected = 0;
    scn_id parent = pick_parent(t, &expected), page[5], found;
    id_list all = children_of(s, parent);
    size_t first = below(t, all.count + 2), left = first < all.count ? all.count - first : 0, count;
    if (succeeds(t, scn_entity_children(t->txn, parent, first, page, 5, &count), expected)) {
        assert_int_equal(count, left);
        for (size_t i = 0; i < left && i < 5; i++) assert_int_equal(page[i], all.ids[first + i]);
    }
    const char *name = left ? at(s, all.ids[first])->name : pick_text(t, 9);
    scn_id named = child_named(s, parent, name);
    if (succeeds(t, scn_entity_find_child(t->txn, parent, name, &found),
                 named ? 0 : REFUSAL(SCN_NOT_FOUND)))
        assert_int_equal(found, named);

    expected = 0;
    scn_id above = pick_entity(t, &expected), id = pick_entity(t, &expected);
    bool answer;
    if (succeeds(t, scn_entity_is_ancestor(t->txn, above, id, &answer), expected))
        assert_int_equal(answer, is_ancestor(s, above, id));
}

static scn_id first_with_same_path(const scene *s, scn_id id) {
    if (is_forest(id)) return id;
    scn_id parent = first_with_same_path(s, at(s, id)->parent);
    return parent ? child_named(s, parent, at(s, id)->name) : SCN_NO_ID;
}

static void ask_about_path(trial *t) {
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected), found;
    const char *path = expected ? NULL : path_of(&t->scene, id);
    if (!expected && !path) expected = REFUSAL(SCN_INVALID);
    size_t room = path ? strlen(path) + 1 : 1, length;
    char *text = lasting(room, 1);
    if (!succeeds(t, scn_entity_path(t->txn, id, text, room, &length), expected)) return;
    assert_string_equal(text, path);
    assert_int_equal(length, room - 1);
    scn_id winner = first_with_same_path(&t->scene, id);
    if (succeeds(t, scn_entity_find(t->txn, path, &found), winner ? 0 : REFUSAL(SCN_NOT_FOUND)))
        assert_int_equal(found, winner);
}

/* With `start` first. */
static id_list reached_by(const scene *s, scn_id start, scn_walk_kind kind) {
    if (kind == SCN_WALK_DESCENDANTS) return subtree_of(s, start);
    id_list list = list_with_room(s->last_id + 1);
    list.ids[list.count++] = start;
    bool up = kind == SCN_WALK_ANCESTORS;
    for (scn_id id = up ? at(s, start)->parent : at(s, start)->first; id && !is_forest(id);
         id = up ? at(s, id)->parent : at(s, id)->next)
        list.ids[list.count++] = id;
    return list;
}

static void walk(trial *t) {
    const scene *s = &t->scene;
    refusals expected = 0;
    scn_id start = pick_entity(t, &expected), id;
    size_t type = below(t, TYPES);
    scn_walk_options options = {sizeof options, (scn_walk_kind)below(t, 3)};
    options.include_start = one_in(t, 2);
    if (one_in(t, 3)) options.tag = pick_tag(t);
    if (one_in(t, 3) && s->types[type].rank) options.component = catalog[type].name;
    scn_walk *w;
    if (!succeeds(t, scn_walk_open(t->txn, start, &options, &w), expected)) return;
    id_list all = reached_by(s, start, options.kind);
    for (size_t i = options.include_start ? 0 : 1; i < all.count; i++) {
        const entity *e = at(s, all.ids[i]);
        if (options.tag && !has_tag(e, options.tag, SCN_TAG_FAMILY)) continue;
        if (options.component && !e->components[type]) continue;
        assert_ok(scn_walk_next(w, &id));
        assert_int_equal(id, all.ids[i]);
    }
    assert_status(scn_walk_next(w, &id), SCN_DONE);
    scn_walk_close(w);
}

/* ---- Destroying ---- */

/* Orphans follow the old roots, and siblings keep their order; the rest is the library's choice. */
static void adopt_orphans(trial *t, scn_id forest, const scene *before) {
    id_list roots = read_children(t->txn, forest);
    assert_int_equal(roots.count, children_of(&t->scene, forest).count);
    for (size_t i = 0; i < roots.count; i++) {
        scn_id id = roots.ids[i], old_parent = at(before, id)->parent;
        assert_int_equal(at(&t->scene, id)->parent, forest);
        if (old_parent != forest) oracle_move(&t->scene, id, forest, SCN_NO_ID);
        if (i == 0 || old_parent == forest || at(before, roots.ids[i - 1])->parent != old_parent)
            continue;
        scn_id later = roots.ids[i - 1];
        while (later && later != id) later = at(before, later)->next;
        assert_int_equal(later, id);
    }
}

static void destroy(trial *t) {
    if (!is_crowded(t) && !one_in(t, 3)) return;
    refusals expected = 0;
    id_list given = pick_entities(t, &expected), doomed = given;
    bool single = given.count == 1 && one_in(t, 2);
    uint32_t flags = (uint32_t)below(t, 16);
    if (single) flags |= SCN_DESTROY_WITH_GROUPS | SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN;
    if (!expected) expected = oracle_plan_destroy(&t->scene, &doomed, flags);
    uint64_t count = doomed.count;
    scn_status status = !single
                            ? scn_entity_destroy_many(t->txn, given.ids, given.count, flags, &count)
                        : flags & SCN_DESTROY_TREE ? scn_entity_destroy_tree(t->txn, given.ids[0])
                                                   : scn_entity_destroy(t->txn, given.ids[0]);
    if (!succeeds(t, status, expected)) return;
    assert_int_equal(count, doomed.count);
    scene before = oracle_copy(&t->scene);
    oracle_destroy(&t->scene, doomed);
    adopt_orphans(t, SCN_SCENE, &before);
    adopt_orphans(t, SCN_SHELF, &before);
    oracle_free(&before);
}

/* ---- Groups and prefabs ---- */

static void link_members(trial *t) {
    refusals expected = 0;
    scn_id owner = pick_entity(t, &expected);
    id_list members = pick_entities(t, &expected), old = at(&t->scene, owner)->group;
    if (!succeeds(t, scn_group_link(t->txn, owner, members.ids, members.count), expected)) return;
    id_list group = list_with_room(old.count + members.count + 1);
    group.ids[group.count++] = owner;
    for (size_t i = 1; i < old.count; i++) group.ids[group.count++] = old.ids[i];
    id_list present = group;
    for (size_t i = 0; i < members.count; i++)
        if (!list_has(present, members.ids[i])) group.ids[group.count++] = members.ids[i];
    at(&t->scene, owner)->group = group;
}

void start_family(trial *t) {
    size_t count = t->climate.bulk + 1;
    id_list family = list_with_room(count);
    oracle_make_room(&t->scene, count);
    for (scn_id *id = family.ids; family.count < count; family.count++, id++) {
        scn_id parent = family.count ? family.ids[0] : SCN_SCENE;
        const char *name = pick_text(t, 300);
        assert_ok(scn_entity_create(t->txn, parent, name, id));
        note_id(t, *id, t->highest_id);
        oracle_create(&t->scene, *id, parent, name);
    }
    assert_ok(scn_group_link(t->txn, family.ids[0], family.ids, count));
    at(&t->scene, family.ids[0])->group = family;
}

static void unlink_member(trial *t) {
    refusals expected = 0;
    scn_id owner = pick_entity(t, &expected);
    id_list old = at(&t->scene, owner)->group, left = list_with_room(old.count);
    scn_id member =
        old.count && !one_in(t, 5) ? old.ids[below(t, old.count)] : pick_entity(t, &expected);
    if (!list_has(old, member)) expected = REFUSAL(SCN_NOT_FOUND);
    if (!succeeds(t, scn_group_unlink(t->txn, owner, member), expected)) return;
    for (size_t i = 0; member != owner && i < old.count; i++)
        if (old.ids[i] != member) left.ids[left.count++] = old.ids[i];
    at(&t->scene, owner)->group = left;
}

static void adopt_copied_tag_keys(trial *t, scn_id copy, scn_tag_key above) {
    entity *e = at(&t->scene, copy);
    scn_tag_instance *actual = lasting(e->tag_count, sizeof *actual);
    size_t count;
    assert_ok(scn_tag_list(t->txn, copy, actual, e->tag_count, &count));
    assert_int_equal(count, e->tag_count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(actual[i].tag, e->tags[i].tag);
        actual[i].tag = e->tags[i].tag;
        assert_int_equal(!actual[i].key, !e->tags[i].key);
        if (actual[i].key) adopt_tag_key(t, actual[i].key, above);
    }
    e->tags = actual;
}

typedef struct copying {
    scene before;
    scn_id highest_id;
    scn_tag_key highest_tag_key;
} copying;

/* Learns the copies' ids from the library by position, and checks that they are new. */
static void adopt_subtree(trial *t, const copying *c, scn_id id, scn_id copy, scn_id parent,
                          scn_id *copy_of) {
    note_id(t, copy, c->highest_id);
    copy_of[id] = copy;
    oracle_create(&t->scene, copy, parent, at(&c->before, id)->name);
    id_list children = children_of(&c->before, id), copies = read_children(t->txn, copy);
    assert_int_equal(copies.count, children.count);
    for (size_t i = 0; i < children.count; i++)
        adopt_subtree(t, c, children.ids[i], copies.ids[i], copy, copy_of);
}

/* `tops` were copied, with their subtrees, to be the next children of `parent`. Gives the map from
 * originals to copies. */
static const scn_id *adopt_copy(trial *t, const copying *c, id_list tops, scn_id parent) {
    scn_id *copy_of = lasting(c->before.last_id + 1, sizeof *copy_of);
    id_list siblings = read_children(t->txn, parent);
    size_t known = children_of(&t->scene, parent).count;
    assert_true(known + tops.count <= siblings.count);
    scn_stats stats = {sizeof stats};
    assert_ok(scn_txn_stats(t->txn, &stats));
    oracle_make_room(&t->scene, c->highest_id + stats.entities - population(&c->before));
    for (size_t i = 0; i < tops.count; i++)
        adopt_subtree(t, c, tops.ids[i], siblings.ids[known + i], parent, copy_of);
    for (scn_id id = 1; id <= c->before.last_id; id++) {
        if (!copy_of[id]) continue;
        oracle_copy_contents(&t->scene, id, copy_of);
        adopt_copied_tag_keys(t, copy_of[id], c->highest_tag_key);
    }
    return copy_of;
}

static void make_prefab(trial *t) {
    if (is_crowded(t)) return;
    scene *s = &t->scene;
    refusals expected = 0;
    scn_id id = pick_entity(t, &expected), prefab;
    scn_id parent = one_in(t, 2) ? SCN_SHELF : pick_parent(t, &expected);
    if ((is_forest(parent) || at(s, parent)->alive) && forest_of(s, parent) != SCN_SHELF)
        expected |= REFUSAL(SCN_INVALID);
    const char *name = one_in(t, 2) ? NULL : pick_name(t, &expected);
    if (!succeeds(t, scn_prefab_create(t->txn, id, parent, name, &prefab), expected)) return;
    copying c = {oracle_copy(s), t->highest_id, t->highest_tag_key};
    assert_int_equal(prefab, adopt_copy(t, &c, (id_list){&id, 1}, parent)[id]);
    at(s, prefab)->group = subtree_of(s, prefab);
    if (name) at(s, prefab)->name = name;
    oracle_free(&c.before);
}

/* The entity and the members of its group, less those below another of them. */
static id_list tops_of_instance(const scene *s, scn_id prefab) {
    id_list group = at(s, prefab)->group, tops = list_with_room(group.count + 1);
    if (group.count == 0) group = (id_list){&prefab, 1};
    bool *member = lasting(s->last_id + 1, sizeof *member);
    for (size_t i = 0; i < group.count; i++) member[group.ids[i]] = true;
    for (size_t i = 0; i < group.count; i++) {
        scn_id above = at(s, group.ids[i])->parent;
        while (!is_forest(above) && !member[above]) above = at(s, above)->parent;
        if (is_forest(above)) tops.ids[tops.count++] = group.ids[i];
    }
    return tops;
}

static void instantiate(trial *t) {
    if (is_crowded(t)) return;
    refusals expected = 0;
    scn_id prefab = pick_entity(t, &expected), parent = pick_parent(t, &expected), roots[3];
    size_t count = below(t, COUNT_OF(roots) + 1);
    if (!succeeds(t, scn_prefab_instantiate(t->txn, prefab, parent, count, roots), expected))
        return;
    copying c = {oracle_copy(&t->scene), t->highest_id, t->highest_tag_key};
    id_list tops = tops_of_instance(&c.before, prefab);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(roots[i], adopt_copy(t, &c, tops, parent)[prefab]);
    oracle_free(&c.before);
}

const action entity_actions[] = {
    ACTION(create, 8),
    ACTION(create_many, 4),
    ACTION(use_up_ids, 1),
    ACTION(set_name, 4),
    ACTION(set_key, 4),
    ACTION(set_flag, 4),
    ACTION(attach, 12),
    ACTION(insert_at_one_position, 1),
    ACTION(detach, 2),
    ACTION(set_local_matrix, 2),
    ACTION(ask_about_hierarchy, 4),
    ACTION(ask_about_path, 3),
    ACTION(walk, 3),
    ACTION(destroy, 9),
    ACTION(link_members, 5),
    ACTION(unlink_member, 3),
    ACTION(make_prefab, 2),
    ACTION(instantiate, 3),
    {0},
};
