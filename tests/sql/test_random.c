/* After random changes of every kind, the updated mirror equals a rebuilt one. */
#include "tests/sql/mirrored.h"

#include <inttypes.h>

typedef struct trial {
    scn_txn *txn;
    uint64_t seed;
} trial;

static uint64_t below(trial *run, uint64_t bound) { return random_below(&run->seed, bound); }

#define ONE_OF(run, array) ((array)[below((run), COUNT_OF(array))])

static const char *const names[] = {"a", "b", "", "Door (1)"};
static const char *const tags[] = {"enemy", "enemy.boss", "loot"};
static const char *const components[] = {"Stats", "Extra", "Late"};
static const scn_field_info fields[] = {
    {"hp", SCN_I32},    {"at", SCN_ENTITY},          {"label", SCN_STRING},
    {"spot", SCN_VEC2}, {"path", SCN_F32, SCN_LIST}, {"hp", SCN_I64}};

/* Stops at a random depth of a random descent. With no entity there, the call that gets the id is
 * refused, which is no harm. */
static scn_id entity(trial *run) {
    scn_id id = below(run, 4) ? SCN_SCENE : SCN_SHELF;
    do {
        size_t count;
        assert_ok(scn_entity_children(run->txn, id, 0, NULL, 0, &count));
        if (!count) break;
        assert_ok(scn_entity_children(run->txn, id, below(run, count), &id, 1, &count));
    } while (below(run, 3));
    return id;
}

static scn_id parent(trial *run) {
    return below(run, 5) ? entity(run) : below(run, 3) ? SCN_SCENE : SCN_SHELF;
}

static scn_status create(trial *run) {
    scn_id id, under = parent(run);
    return scn_entity_create(run->txn, under, ONE_OF(run, names), &id);
}

static scn_status copy(trial *run) {
    scn_id id, model = entity(run);
    if (below(run, 2)) return scn_prefab_create(run->txn, model, SCN_SHELF, NULL, &id);
    return scn_prefab_instantiate(run->txn, model, parent(run), 1, &id);
}

static scn_status destroy(trial *run) {
    scn_id id = entity(run);
    return scn_entity_destroy_many(run->txn, &id, 1, (uint32_t)below(run, 16), NULL);
}

static scn_status move(trial *run) {
    scn_attach_options options = {sizeof options, .at_position = true, .position = below(run, 3)};
    options.keep_world = below(run, 4) == 0;
    scn_id id = entity(run);
    return scn_entity_attach(run->txn, parent(run), &id, 1, &options);
}

/* Uses up the gap between two sort keys, so that siblings get new ones. */
static scn_status crowd(trial *run) {
    scn_attach_options second = {sizeof second, .at_position = true, .position = 1};
    for (int i = 0; i < 40; i++) {
        scn_id roots[3];
        size_t count;
        assert_ok(scn_entity_children(run->txn, SCN_SCENE, 0, roots, 3, &count));
        if (count < 3) return SCN_NOT_FOUND;
        assert_ok(scn_entity_attach(run->txn, SCN_SCENE, &roots[2], 1, &second));
    }
    return SCN_OK;
}

static scn_status alter_entity(trial *run) {
    scn_id id = entity(run);
    scn_key key = {.number = (int64_t)below(run, 50)};
    switch (below(run, 7)) {
    case 0: return scn_entity_set_name(run->txn, id, ONE_OF(run, names));
    case 1: return scn_entity_set_enabled(run->txn, id, below(run, 2));
    case 2: return scn_entity_set_static(run->txn, id, below(run, 2));
    case 3: return scn_entity_set_key(run->txn, id, &key);
    case 4: return scn_entity_set_key(run->txn, id, &(scn_key){ONE_OF(run, tags)});
    case 5: return scn_entity_set_key(run->txn, id, NULL);
    default: return scn_entity_detach(run->txn, id);
    }
}

static scn_status alter_tags(trial *run) {
    scn_id id = entity(run);
    const char *tag = ONE_OF(run, tags);
    scn_tag_instance first;
    size_t count = 0;
    switch (below(run, 6)) {
    case 0: return scn_tag_add(run->txn, tag, &id, 1);
    case 1: return scn_tag_remove(run->txn, id, tag, SCN_TAG_FAMILY);
    case 2: return scn_tag_remove_except(run->txn, id, &tag, 1, SCN_TAG_EXACT);
    case 3:
        scn_tag_list(run->txn, id, &first, 1, &count);
        return count ? scn_tag_remove_keyed(run->txn, id, first.key) : SCN_NOT_FOUND;
    default: return scn_tag_add_keyed(run->txn, id, tag, &first.key);
    }
}

static scn_status alter_group(trial *run) {
    scn_id owner = entity(run), members[2] = {entity(run)};
    if (below(run, 3)) return scn_group_link(run->txn, owner, members, 1);
    size_t count = 0;
    scn_group_members(run->txn, owner, members, 2, &count);
    return scn_group_unlink(run->txn, owner, members[count > 1 && below(run, 3)]);
}

static scn_status alter_component(trial *run) {
    scn_id id = entity(run);
    const char *component = ONE_OF(run, components), *label = ONE_OF(run, names);
    const scn_value two[] = {{SCN_KIND_INT, (int64_t)below(run, 9)}, {SCN_KIND_FLOAT, .real = 0.1}};
    const scn_named_value values[] = {
        {"hp", two[0]},
        {"life", two[0]},
        {"at", {SCN_KIND_ENTITY, (int64_t)entity(run)}},
        {"label", {SCN_KIND_STRING, .data = label, .size = strlen(label)}},
        {"spot", {SCN_KIND_LIST, .data = two, .size = 2}},
        {"path", {SCN_KIND_LIST, .data = two, .size = below(run, 3)}}};
    scn_transform transform = {{(float)below(run, 9)}, 2, {.w = 1}};
    switch (below(run, 6)) {
    case 0: return scn_component_remove(run->txn, id, component);
    case 1: return scn_component_set(run->txn, scn_layout_transform(), &id, 1, &transform);
    default: return scn_field_set(run->txn, id, component, &ONE_OF(run, values), 1);
    }
}

static scn_status alter_schema(trial *run) {
    const char *component = ONE_OF(run, components);
    const scn_field_info *field = &ONE_OF(run, fields);
    switch (below(run, 12)) {
    case 8:
    case 9: return scn_index_create(run->txn, component, field->name, NULL, 0);
    case 10: return scn_index_drop(run->txn, component, field->name, NULL, 0);
    case 11:
        return (below(run, 2) ? scn_index_create : scn_index_drop)(run->txn, NULL, NULL, NULL, 0);
    case 0: return scn_schema_drop_field(run->txn, component, field->name);
    case 1: return scn_schema_rename_field(run->txn, component, "hp", "life");
    case 2: return scn_user_version_set(run->txn, below(run, 9));
    default: return scn_schema_define(run->txn, &(scn_component_info){component, field, 1});
    }
}

/* ---- Nested types. Many of these are refused, depending on what came before. ---- */

static const char *const nested_components[] = {"Deep", "Deeper", "Stats"};

static scn_status alter_types(trial *run) {
    static const char *const statements[] = {
        "enum Stage { idle, active }; struct Base { hp: i32, stage: Stage }",
        "enum Stage { done }",
        "struct Base { hp: i64, at: entity, spot: vec2 }",
        "struct Base { note: string }",
        "struct Rank { base: Base, title: char[4] }; component Deep { rank: Rank, extra: any }",
        "component Deep { ranks: map<Stage, Rank[]>, maybe: Stage? }",
        "component Deep { rank_title: i8 }",
        "component Stats { rank: Rank }",
        "alter Deep drop rank_title",
        "alter Deep rename to Deeper",
        "alter Deeper rename to Deep"};
    static const char *const renames[][3] = {{"Stage", "idle", "asleep"},
                                             {"Stage", "asleep", "idle"},
                                             {"Base", "hp", "life"},
                                             {"Base", "life", "hp"}};
    const char *const *rename = ONE_OF(run, renames);
    switch (below(run, 16)) {
    case 0: return scn_schema_drop(run->txn, ONE_OF(run, nested_components));
    case 1:
    case 2: return scn_schema_drop_member(run->txn, "Base", below(run, 4) ? "note" : "spot");
    case 3:
    case 4: return scn_schema_rename_member(run->txn, rename[0], rename[1], rename[2]);
    default: return scn_txn_execute(run->txn, ONE_OF(run, statements), NULL);
    }
}

static scn_value word(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

static scn_status alter_nested_value(trial *run) {
    const scn_value number = {SCN_KIND_INT, (int64_t)below(run, 9)};
    const struct {
        const char *field;
        scn_value value;
        size_t depth;
        scn_value path[3];
    } edits[] = {{"rank", number, 2, {word("base"), word("hp")}},
                 {"rank", word("active"), 2, {word("base"), word("stage")}},
                 {"rank", {SCN_KIND_ENTITY, 1}, 2, {word("base"), word("at")}},
                 {"ranks", word("b"), 3, {word("idle"), {SCN_KIND_INT}, word("title")}},
                 {"extra", number},
                 {"maybe", word("idle")}};
    size_t at = below(run, COUNT_OF(edits));
    scn_id id = entity(run);
    return scn_field_set_at(run->txn, id, ONE_OF(run, nested_components), edits[at].field,
                            edits[at].path, edits[at].depth, &edits[at].value);
}

static scn_status (*const actions[])(trial *) = {create,
                                                 create,
                                                 create,
                                                 create,
                                                 copy,
                                                 destroy,
                                                 destroy,
                                                 move,
                                                 move,
                                                 crowd,
                                                 alter_entity,
                                                 alter_entity,
                                                 alter_tags,
                                                 alter_tags,
                                                 alter_tags,
                                                 alter_group,
                                                 alter_group,
                                                 alter_component,
                                                 alter_component,
                                                 alter_component,
                                                 alter_component,
                                                 alter_schema,
                                                 alter_types,
                                                 alter_types,
                                                 alter_nested_value,
                                                 alter_nested_value,
                                                 alter_nested_value};

static void commit_some_changes(mirrored *scene, trial *run, unsigned *successes) {
    run->txn = begin_change(scene);
    for (uint64_t steps = 1 + below(run, 16); steps > 0; steps--) {
        scn_savepoint savepoint;
        assert_ok(scn_savepoint_begin(run->txn, &savepoint));
        size_t action = below(run, COUNT_OF(actions));
        successes[action] += actions[action](run) == SCN_OK;
        scn_stats stats = {sizeof stats};
        assert_ok(scn_txn_stats(run->txn, &stats));
        if (stats.entities > 300 || below(run, 10) == 0)
            assert_ok(scn_savepoint_rollback(run->txn, savepoint));
        assert_ok(scn_savepoint_release(run->txn, savepoint));
    }
    scene_commit(run->txn);
}

/* Makes the ids of the trial straddle two chunks. */
static void use_up_ids(mirrored *scene) {
    add_roots(scene, 4080);
    change(scene, "destroy /bulk");
}

static void an_updated_mirror_equals_a_rebuilt_one(void **state) {
    mirrored *scene = *state;
    trial run = {.seed = setting("SCENEDB_SEED", 1)};
    unsigned successes[COUNT_OF(actions)] = {0};
    print_message("SCENEDB_SEED=%" PRIu64 "\n", run.seed);
    use_up_ids(scene);
    assert_true(refresh_rebuilds(scene));
    for (uint64_t round = setting("SCENEDB_MIRROR_ROUNDS", 80); round > 0; round--) {
        for (uint64_t commits = 1 + below(&run, 3); commits > 0; commits--)
            commit_some_changes(scene, &run, successes);
        assert_false(refresh_rebuilds(scene));
        assert_equals_rebuilt(scene);
    }
    for (size_t i = 0; i < COUNT_OF(actions); i++) assert_true(successes[i] > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {mirrored_test(an_updated_mirror_equals_a_rebuilt_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
