/* What a runtime remembers: values of every shape, and a phase for each component. */
#include "stage.h"

static scn_runtime *runtime_with(const scn_layout *layout, scn_hooks hooks) {
    scn_runtime *runtime;
    hooks.struct_size = sizeof hooks;
    assert_ok(scn_runtime_create(stage.db, &runtime, NULL));
    assert_ok(scn_runtime_register(runtime, layout, &hooks, NULL));
    return runtime;
}

static void count(void *counter, const scn_hook_call *call) {
    (void)call;
    ++*(size_t *)counter;
}

typedef struct sign {
    scn_slice title;
    uint8_t size;
    scn_slice lines, marks;
} sign;

static void assert_text(scn_slice slice, const char *expected) {
    assert_int_equal(slice.count, strlen(expected));
    assert_memory_equal(slice.data, expected, slice.count);
}

static void check_last_sign(void *counter, const scn_hook_call *call) {
    const sign *last = call->value;
    assert_text(last->title, "Inn");
    assert_int_equal(last->lines.count, 2);
    assert_text(((const scn_slice *)last->lines.data)[1], "beds");
    assert_int_equal(last->marks.count, 3);
    assert_int_equal(((const int64_t *)last->marks.data)[2], 3);
    *(size_t *)counter += 100;
}

static void text_and_lists_outlive_their_entity(void **state) {
    (void)state;
    const scn_field fields[] = {SCN_FIELD(sign, title, SCN_STRING),
                                SCN_FIELD(sign, size, SCN_U8),
                                {"lines", SCN_STRING, SCN_LIST, offsetof(sign, lines)},
                                {"marks", SCN_I64, SCN_LIST, offsetof(sign, marks)}};
    scn_layout *layout;
    scn_layout_desc desc = {sizeof desc, "Sign", sizeof(sign), fields, COUNT_OF(fields)};
    assert_ok(scn_layout_create(&desc, &layout, NULL));
    size_t seen = 0;
    scn_runtime *runtime = runtime_with(
        layout, (scn_hooks){.context = &seen, .changed = count, .removing = check_last_sign});
    scn_layout_destroy(layout);

    static const struct {
        const char *statements;
        scn_status status;
        size_t seen;
    } script[] = {
        {"create /Before", SCN_OK, 0},
        {"component Sign { title: string, size: u16, lines: string[], marks: i64[], worn: bool };"
         "create /S Sign { title: \"Inn\", lines: [\"ale\", \"food\"], marks: [1, 2] }",
         SCN_OK, 0},
        {"set /S Sign.worn = true", SCN_OK, 0},
        {"set /S Sign.lines = [\"ale\", \"beds\"]", SCN_OK, 1},
        {"set /S Sign.marks = [1, 2, 3], Sign.size = 300", SCN_OUT_OF_RANGE, 1},
        {"set /S Sign.size = 3", SCN_OK, 2},
        {"alter Sign drop size", SCN_OK, 3},
        {"destroy /S", SCN_OK, 103}};
    for (size_t at = 0; at < COUNT_OF(script); at++) {
        commit(script[at].statements);
        assert_status(scn_runtime_update(runtime, NULL), script[at].status);
        assert_int_equal(seen, script[at].seen);
    }
    scn_runtime_destroy(runtime);
}

static void expect_next_id(void *next, const scn_hook_call *call) {
    assert_int_equal(call->entity, ++*(scn_id *)next);
}

static void expect_previous_id(void *next, const scn_hook_call *call) {
    assert_int_equal(call->entity, (*(scn_id *)next)--);
}

static void a_deep_chain_runs_in_order(void **state) {
    (void)state;
    enum { DEPTH = 50000 };
    scn_id last = 0;
    scn_runtime *runtime = runtime_with(
        stage.health,
        (scn_hooks){.context = &last, .added = expect_next_id, .removing = expect_previous_id});
    scn_txn *txn = writing(NULL);
    create_many(txn, DEPTH, 1);
    execute(txn, "add //* Health");
    assert_ok(scn_runtime_commit(runtime, txn, NULL, NULL));
    assert_int_equal(last, DEPTH);
    commit("destroy tree /*");
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_int_equal(last, 0);
    scn_runtime_destroy(runtime);
}

/* ---- Random changes, from outside and from inside hooks ---- */

enum { MOST_IDS = 1 << 16 };
typedef enum phase { OUTSIDE, ADDED, SIMULATING } phase;

static struct {
    uint64_t seed;
    bool meddle;
    phase phases[MOST_IDS];
    int32_t hp[MOST_IDS];
    size_t inside;
    /* The order of the plain updates' added and removing calls. */
    scn_id order[2][MOST_IDS];
    size_t order_count[2];
} model;

static void pass(const scn_hook_call *call, phase from, phase to) {
    assert_true(call->entity < MOST_IDS);
    assert_int_equal(model.phases[call->entity], from);
    model.phases[call->entity] = to;
    if (from != OUTSIDE)
        assert_int_equal(model.hp[call->entity],
                         ((const health *)(from == to ? call->old_value : call->value))->hp);
    model.hp[call->entity] = ((const health *)call->value)->hp;
    if (from == OUTSIDE || to == OUTSIDE) {
        model.inside += from == OUTSIDE ? 1 : SIZE_MAX;
        model.order[to == OUTSIDE][model.order_count[to == OUTSIDE]++] = call->entity;
    }
    if (!model.meddle || random_below(&model.seed, 4)) return;
    scn_txn *txn = writing(NULL);
    change_at_random(txn, &model.seed);
    assert_ok(scn_runtime_commit(call->runtime, txn, NULL, NULL));
    const void *value;
    scn_runtime_get(call->runtime, call->entity + 1, "Health", &value, NULL);
}

#define PASS(name, from, to)                                                                       \
    static void name(void *context, const scn_hook_call *call) {                                   \
        (void)context;                                                                             \
        pass(call, from, to);                                                                      \
    }
PASS(added, OUTSIDE, ADDED)
PASS(begun, ADDED, SIMULATING)
PASS(changed, model.phases[call->entity], model.phases[call->entity])
PASS(ended, SIMULATING, ADDED)
PASS(removing, ADDED, OUTSIDE)

/* The ids come in the snapshot's tree order, or in its reverse. */
static void assert_tree_order(scn_txn *txn, const scn_id *ids, size_t count, bool reversed) {
    scn_walk *walk;
    scn_walk_options options = {sizeof options, SCN_WALK_DESCENDANTS};
    assert_ok(scn_walk_open(txn, SCN_SCENE, &options, &walk));
    size_t met = 0;
    for (scn_id id; met < count && scn_walk_next(walk, &id) == SCN_OK;)
        met += id == ids[reversed ? count - 1 - met : met];
    assert_int_equal(met, count);
    scn_walk_close(walk);
}

static void assert_model_is_scene(scn_txn *txn, phase expected) {
    size_t count;
    scn_id *ids = matches_of(txn, "[Health]", &count);
    assert_int_equal(model.inside, count);
    for (size_t at = 0; at < count; at++) {
        health stored;
        assert_ok(scn_component_get(txn, stage.health, &ids[at], 1, &stored, NULL));
        assert_int_equal(model.phases[ids[at]], expected);
        assert_int_equal(model.hp[ids[at]], stored.hp);
    }
    free(ids);
}

static void random_changes_keep_phases_values_and_order(void **state) {
    (void)state;
    model.seed = setting("SCENEDB_SEED", 6);
    scn_runtime *runtime =
        runtime_with(stage.health, (scn_hooks){0, NULL, added, begun, changed, ended, removing});
    for (uint64_t round = setting("SCENEDB_ROUNDS", 200); round; round--) {
        scn_txn *before = reading();
        model.meddle = random_below(&model.seed, 2);
        model.order_count[0] = model.order_count[1] = 0;
        change_and_commit(NULL, 1 + (unsigned)random_below(&model.seed, 8), &model.seed);
        uint64_t choice = random_below(&model.seed, 20);
        assert_ok((choice == 0   ? scn_runtime_stop_simulation
                   : choice <= 2 ? scn_runtime_start_simulation
                                 : scn_runtime_update)(runtime, NULL));
        scn_txn *after = reading();
        assert_model_is_scene(after, scn_runtime_is_simulating(runtime) ? SIMULATING : ADDED);
        if (!model.meddle) {
            assert_tree_order(after, model.order[0], model.order_count[0], false);
            assert_tree_order(before, model.order[1], model.order_count[1], true);
        }
        scn_txn_abort(before);
        scn_txn_abort(after);
    }
    assert_true(model.inside > 10);
    assert_ok(scn_runtime_shutdown(runtime, NULL));
    assert_int_equal(model.inside, 0);
    scn_runtime_destroy(runtime);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(text_and_lists_outlive_their_entity),
        stage_test(a_deep_chain_runs_in_order),
        stage_test(random_changes_keep_phases_values_and_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
