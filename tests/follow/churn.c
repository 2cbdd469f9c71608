/* Random changes to a scene. */
#include "stage.h"

static const char *pick(const char *const *words, size_t count, uint64_t *seed) {
    return words[random_below(seed, count)];
}

static const char *any_name(uint64_t *seed) {
    return pick((const char *[]){"a", "b", "c", "d"}, 4, seed);
}

static const char *any_tag(uint64_t *seed) {
    return pick((const char *[]){"x", "x.y", "z"}, 3, seed);
}

static float any_float(uint64_t *seed, float reach) {
    return ((float)random_below(seed, 2001) / 1000 - 1) * reach;
}

/* Walks down from a forest for a random number of steps; it may stay at the forest. */
static scn_id any_place(scn_txn *txn, uint64_t *seed) {
    scn_id at = random_below(seed, 6) ? SCN_SCENE : SCN_SHELF;
    for (uint64_t steps = random_below(seed, 7); steps; steps--) {
        size_t count;
        assert_ok(scn_entity_children(txn, at, 0, NULL, 0, &count));
        if (count)
            assert_ok(scn_entity_children(txn, at, random_below(seed, count), &at, 1, &count));
    }
    return at;
}

static void transform(scn_txn *txn, scn_id id, uint64_t *seed) {
    scn_transform value = {
        {any_float(seed, 10), any_float(seed, 10), any_float(seed, 10)},
        1 + any_float(seed, 0.5F),
        {any_float(seed, 1), any_float(seed, 1), any_float(seed, 1), any_float(seed, 1)}};
    assert_ok(scn_component_set(txn, scn_layout_transform(), &id, 1, &value));
}

static void shear(scn_txn *txn, scn_id id, uint64_t *seed) {
    scn_mat4 post = {{[0] = -1, [4] = any_float(seed, 1), [5] = 2, [10] = 1, [15] = 1}};
    post.m[12] = any_float(seed, 3);
    assert_ok(scn_component_set(txn, scn_layout_post_transform(), &id, 1, &post));
}

static void heal(scn_txn *txn, scn_id id, uint64_t *seed) {
    health value = {(int32_t)random_below(seed, 20), 20};
    assert_ok(scn_component_set(txn, stage.health, &id, 1, &value));
}

static void aim(scn_txn *txn, scn_id id, uint64_t *seed) {
    scn_id at = any_place(txn, seed);
    assert_ok(scn_component_set(txn, stage.target, &id, 1, &(target){at < SCN_SCENE ? at : id}));
}

static void create(scn_txn *txn, scn_id parent, uint64_t *seed) {
    scn_id id;
    assert_ok(scn_entity_create(txn, parent, any_name(seed), &id));
    if (random_below(seed, 4)) transform(txn, id, seed);
    if (random_below(seed, 2)) heal(txn, id, seed);
    if (random_below(seed, 2)) assert_ok(scn_tag_add(txn, any_tag(seed), &id, 1));
}

static void assert_ok_or(scn_status status, scn_status allowed) {
    if (status != allowed) assert_ok(status);
}

static void move(scn_txn *txn, scn_id id, uint64_t *seed) {
    scn_attach_options options = {sizeof options, .at_position = random_below(seed, 2)};
    assert_ok_or(scn_entity_attach(txn, any_place(txn, seed), &id, 1, &options), SCN_CYCLE);
}

static void strip(scn_txn *txn, scn_id id, uint64_t *seed) {
    const char *component =
        pick((const char *[]){"Transform", "PostTransform", "Health", "Target"}, 4, seed);
    assert_ok_or(scn_component_remove(txn, id, component), SCN_NOT_FOUND);
}

static void tag(scn_txn *txn, scn_id id, uint64_t *seed) {
    assert_ok(scn_tag_add(txn, any_tag(seed), &id, 1));
}

static void untag(scn_txn *txn, scn_id id, uint64_t *seed) {
    assert_ok_or(scn_tag_remove(txn, id, any_tag(seed), SCN_TAG_FAMILY), SCN_NOT_FOUND);
}

static void rename_it(scn_txn *txn, scn_id id, uint64_t *seed) {
    assert_ok(scn_entity_set_name(txn, id, any_name(seed)));
}

static void flag(scn_txn *txn, scn_id id, uint64_t *seed) {
    bool value = random_below(seed, 2);
    assert_ok(random_below(seed, 2) ? scn_entity_set_static(txn, id, value)
                                    : scn_entity_set_enabled(txn, id, value));
}

static void destroy(scn_txn *txn, scn_id id, uint64_t *seed) {
    assert_ok(random_below(seed, 3) ? scn_entity_destroy(txn, id)
                                    : scn_entity_destroy_tree(txn, id));
}

static void copy(scn_txn *txn, scn_id id, uint64_t *seed) {
    size_t children;
    assert_ok(scn_entity_children(txn, id, 0, NULL, 0, &children));
    if (children < 3) assert_ok(scn_prefab_instantiate(txn, id, any_place(txn, seed), 1, NULL));
}

void change_at_random(scn_txn *txn, uint64_t *seed) {
    static void (*const changes[])(scn_txn *, scn_id, uint64_t *) = {
        create, create, create, transform, transform, shear, heal, heal,    aim,
        move,   move,   strip,  tag,       untag,     flag,  copy, destroy, rename_it};
    scn_id id = any_place(txn, seed);
    (id < SCN_SCENE ? changes[random_below(seed, COUNT_OF(changes))] : create)(txn, id, seed);
}

void change_and_commit(const char *origin, unsigned changes, uint64_t *seed) {
    scn_txn *txn = writing(origin);
    while (changes--) change_at_random(txn, seed);
    finish(txn);
}
