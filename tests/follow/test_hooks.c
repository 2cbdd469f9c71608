/* Each hook call is written down as "added:B", with a "t" before the name for Target. */
#include "stage.h"

enum { MOST_IDS = 256 };

static scn_runtime *runtime;
static char calls[4096];
static char names[MOST_IDS][16];

/* Runs after the call that is written down as `trigger`, and is followed by "done". */
static const char *trigger;
static void (*reaction)(const scn_hook_call *call);
static const char *consumer;

static void note(const char *text) {
    size_t used = strlen(calls);
    snprintf(calls + used, sizeof calls - used, "%s%s", used ? " " : "", text);
}

static bool record(const char *hook, const scn_hook_call *call) {
    const char *name;
    if (scn_entity_get_name(call->txn, call->entity, &name) == SCN_OK)
        snprintf(names[call->entity], sizeof names[0], "%s", name);
    char text[64];
    snprintf(text, sizeof text, "%s:%s%s", hook, *call->component == 'T' ? "t" : "",
             names[call->entity]);
    note(text);
    if (trigger && strcmp(trigger, text) == 0) {
        trigger = NULL;
        reaction(call);
        note("done");
    }
    return consumer && strcmp(consumer, text) == 0;
}

#define HOOK(name)                                                                                 \
    static void on_##name(void *context, const scn_hook_call *call) {                              \
        assert_ptr_equal(context, calls);                                                          \
        record(#name, call);                                                                       \
    }
HOOK(added)
HOOK(begin)
HOOK(changed)
HOOK(end)
HOOK(removing)

static bool on_event(void *context, const scn_hook_call *call) {
    (void)context;
    return record(call->event->name, call);
}

static const scn_hooks HOOKS = {sizeof HOOKS, calls,  on_added,    on_begin,
                                on_changed,   on_end, on_removing, on_event};

#define assert_calls(expected) (assert_string_equal(calls, expected), calls[0] = 0)

static int set_up(void **state) {
    stage_open(state);
    calls[0] = 0;
    trigger = consumer = NULL;
    assert_ok(scn_runtime_create(stage.db, &runtime, NULL));
    /* The order of registering must not matter. */
    assert_ok(scn_runtime_register(runtime, stage.target, &HOOKS, NULL));
    assert_ok(scn_runtime_register(runtime, stage.health, &HOOKS, NULL));
    return 0;
}

static int tear_down(void **state) {
    scn_runtime_destroy(runtime);
    return stage_close(state);
}

#define hook_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

static scn_status try_through_runtime(const char *statements) {
    scn_txn *txn = writing(NULL);
    execute(txn, statements);
    return scn_runtime_commit(runtime, txn, NULL, NULL);
}

static void through_runtime(const char *statements) { assert_ok(try_through_runtime(statements)); }

static void from_elsewhere(const char *statements) {
    commit_elsewhere(statements);
    assert_calls("");
    assert_ok(scn_runtime_update(runtime, NULL));
}

static void simulate(const char *statements) {
    commit(statements);
    assert_ok(scn_runtime_start_simulation(runtime, NULL));
    calls[0] = 0;
}

static const char *planned;
static void commit_planned(const scn_hook_call *call) {
    (void)call;
    through_runtime(planned);
}

static void commit_at(const char *call, const char *statements) {
    trigger = call;
    reaction = commit_planned;
    planned = statements;
}

static int32_t hp_of(const void *value) { return ((const health *)value)->hp; }

/* ---- Order ---- */

static void play_a_life(void (*apply)(const char *statements)) {
    assert_ok(scn_runtime_start_simulation(runtime, NULL));
    /* Ids are not in tree order: P/(Q/(A, B), C), where Q has no hooks. */
    apply("create /C Health; create /B Health; create /A Health Target; create /P Health;"
          "create /P/Q; move /C to /P; move /A to /P/Q; move /B to /P/Q");
    assert_calls("added:P added:A added:tA added:B added:C "
                 "begin:P begin:A begin:tA begin:B begin:C");
    apply("move /P/Q/A to /P/C; move /P/C to /P at 0; rename /P/Q to \"R\"");
    assert_calls("");
    apply("set //B Health.hp = 1; set //C Health.hp = 1; set //A Health.hp = 0");
    assert_calls("changed:C changed:B");
    apply("move /P/C to ~/");
    assert_calls("end:tA end:A end:C removing:tA removing:A removing:C");
    apply("set ~/C Health.hp = 2");
    assert_calls("");
    apply("move ~/C to /P/R/B");
    assert_calls("added:C added:A added:tA begin:C begin:A begin:tA");
    apply("remove //A Target; add //B Target; set /P Health.hp = 3");
    assert_calls("end:tA removing:tA added:tB begin:tB changed:P");
    apply("destroy tree /P");
    assert_calls("end:A end:C end:tB end:B end:P "
                 "removing:A removing:C removing:tB removing:B removing:P");
}

static void order_for_local_commits(void **state) {
    (void)state;
    play_a_life(through_runtime);
}

static void order_for_commits_of_another_process(void **state) {
    scene_require_file();
    (void)state;
    play_a_life(from_elsewhere);
}

static void starting_and_stopping(void **state) {
    (void)state;
    commit("create /A Health; create /A/B Health; create ~/Shelved Health");
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_calls("added:A added:B");
    through_runtime("destroy /A/B");
    assert_calls("removing:B");
    commit("create /A/C Health");
    for (int twice = 0; twice < 2; twice++) assert_ok(scn_runtime_start_simulation(runtime, NULL));
    assert_calls("added:C begin:A begin:C");
    assert_true(scn_runtime_is_simulating(runtime));
    for (int twice = 0; twice < 2; twice++) assert_ok(scn_runtime_stop_simulation(runtime, NULL));
    assert_calls("end:C end:A");
    assert_ok(scn_runtime_start_simulation(runtime, NULL));
    commit_at("end:C", "create /Late Health");
    assert_ok(scn_runtime_shutdown(runtime, NULL));
    assert_calls("begin:A begin:C end:C done end:A removing:C removing:A");
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_calls("added:A added:C added:Late");
}

static void only_the_net_committed_difference_fires(void **state) {
    (void)state;
    simulate("create /A Health { hp: 1 }");
    commit("create /Brief Health; set /A Health.hp = 2; move /A to ~/");
    uint64_t revision = commit("destroy /Brief; move ~/A to /; set /A Health.hp = 1");
    scn_txn *txn = writing(NULL);
    execute(txn, "create /Aborted Health");
    scn_txn_abort(txn);
    txn = writing(NULL);
    scn_savepoint savepoint;
    assert_ok(scn_savepoint_begin(txn, &savepoint));
    execute(txn, "destroy /A");
    assert_ok(scn_savepoint_rollback(txn, savepoint));
    assert_ok(scn_runtime_commit(runtime, txn, NULL, NULL));
    assert_calls("");
    assert_int_equal(scn_runtime_revision(runtime), revision);
}

static void expect_one_then_two(const scn_hook_call *call) {
    assert_int_equal(hp_of(call->old_value), 1);
    assert_int_equal(hp_of(call->value), 2);
}

static void expect_two(const scn_hook_call *call) { assert_int_equal(hp_of(call->value), 2); }

static void hooks_get_the_old_and_the_last_value(void **state) {
    (void)state;
    simulate("create /A Health { hp: 1 }");
    trigger = "changed:A", reaction = expect_one_then_two;
    through_runtime("set /A Health.hp = 2");
    trigger = "removing:A", reaction = expect_two;
    through_runtime("destroy /A");
    assert_calls("changed:A done end:A removing:A done");
}

static void a_restore_fires_for_what_differs(void **state) {
    (void)state;
    const char *copy = fresh_path("scndb");
    commit(
        "create /Same Health; create /Hurt Health; create /Dead Health; create /Dead/Kid Health");
    assert_ok(scn_db_save(stage.db, copy, NULL, NULL, NULL));
    simulate("set /Hurt Health.hp = 1; destroy tree /Dead; create /New Health");
    assert_ok(scn_db_restore(stage.db, copy, NULL, NULL, NULL));
    assert_ok(scn_runtime_update(runtime, NULL));
    assert_calls("end:New removing:New added:Dead added:Kid begin:Dead begin:Kid changed:Hurt");
}

static void inspect_copy(const scn_hook_call *call) {
    scn_id sword, grip;
    assert_ok(scn_entity_find_child(call->txn, call->entity, "Sword", &sword));
    assert_ok(scn_entity_find_relative(call->txn, call->entity, "Sword/Grip", &grip));
    assert_int_equal(((const target *)call->value)->entity, sword);
    assert_int_equal(sword, id_at("/Camp/Goblin/Sword"));
}

static void a_fresh_prefab_is_whole_in_its_first_hook(void **state) {
    (void)state;
    simulate("create /Camp; create ~/Goblin/Sword Health; create ~/Goblin/Sword/Grip;"
             "add ~/Goblin Target { entity: @3 }");
    trigger = "added:tGoblin", reaction = inspect_copy;
    through_runtime("instantiate ~/Goblin under /Camp");
    assert_calls("added:tGoblin done added:Sword begin:tGoblin begin:Sword");
}

/* ---- Inside a hook ---- */

static void get_health_of_2(const scn_hook_call *call) {
    const void *value;
    for (int twice = 0; twice < 2; twice++)
        assert_ok(scn_runtime_get(call->runtime, 2, "Health", &value, NULL));
    assert_int_equal(hp_of(value), 7);
    assert_status(scn_runtime_get(call->runtime, 2, "Target", &value, NULL), SCN_NOT_FOUND);
}

static void getting_catches_a_component_up(void **state) {
    (void)state;
    simulate("create ~/A Health; create ~/B Health { hp: 7 }; create ~/A/Kid Health");
    reaction = get_health_of_2;
    trigger = "added:A";
    through_runtime("move ~/* to /");
    assert_calls("added:A added:B done added:Kid begin:A begin:Kid begin:B");
    through_runtime("move /* to ~/");
    calls[0] = 0;
    trigger = "begin:A";
    through_runtime("move ~/* to /");
    assert_calls("added:A added:Kid added:B begin:A begin:B done begin:Kid");
}

static void a_leaving_parent_is_still_there_for_its_child(void **state) {
    (void)state;
    simulate("create /Root; create /Root/A Health { hp: 7 }; create /Root/A/Kid Health");
    trigger = "removing:Kid", reaction = get_health_of_2;
    through_runtime("destroy tree /Root");
    assert_calls("end:Kid end:A removing:Kid done removing:A");
}

static void committing_catches_new_components_up(void **state) {
    (void)state;
    simulate("create /Root");
    commit_at("added:A", "create /A/New Health");
    through_runtime("create /A Health; create /B Health");
    assert_calls("added:A added:New done added:B begin:A begin:New begin:B");
    commit_at("begin:C", "create /E Health; create /E/F Health");
    through_runtime("create /C Health; create /D Health");
    assert_calls("added:C added:D begin:C added:E added:F begin:E begin:F done begin:D");
    commit_at("changed:C", "add /C Target");
    through_runtime("set /C Health.hp = 1");
    assert_calls("changed:C added:tC begin:tC done");
    commit_at("end:D", "create /Loot Health");
    through_runtime("destroy /D");
    assert_calls("end:D added:Loot done removing:D begin:Loot");
}

static void a_hook_can_take_back_what_is_pending(void **state) {
    (void)state;
    simulate("create /Root");
    commit_at("added:A", "destroy /B; set /C Health.hp = 9");
    through_runtime("create /A Health; create /B Health; create /C Health");
    assert_calls("added:A done added:C begin:A begin:C");
    commit_at("added:D", "destroy /D");
    through_runtime("create /D Health");
    assert_calls("added:D removing:D done");
    commit_at("end:C", "move ~/A to /");
    through_runtime("move /A to ~/; destroy /C");
    assert_calls("end:C end:A removing:A added:A done removing:C begin:A");
    commit_at("removing:A", "add /A Health");
    through_runtime("remove /A Health");
    assert_calls("end:A removing:A added:A done begin:A");
}

static void breed(void *context, const scn_hook_call *call) {
    ++*(int *)context;
    for (int twins = 0; twins < 2; twins++) {
        scn_txn *txn = writing(NULL);
        execute(txn, "create /Rabbit Health");
        uint64_t revision;
        scn_status status = scn_runtime_commit(call->runtime, txn, &revision, NULL);
        assert_status(status, revision ? SCN_OK : SCN_LIMIT);
    }
}

static void hooks_that_keep_causing_hooks_end(void **state) {
    (void)state;
    int born = 0;
    scn_runtime *warren;
    scn_error error;
    assert_ok(scn_runtime_create(stage.db, &warren, NULL));
    assert_ok(scn_runtime_register(warren, stage.health,
                                   &(scn_hooks){sizeof(scn_hooks), &born, .added = breed}, NULL));
    commit("create /Rabbit Health");
    assert_status(scn_runtime_update(warren, &error), SCN_LIMIT);
    assert_contains(error.message, "64 deep");
    assert_int_equal(born, SCN_MAX_HOOK_DEPTH);
    assert_ok(scn_runtime_update(warren, NULL));
    assert_int_equal(born, SCN_MAX_HOOK_DEPTH);
    scn_runtime_destroy(warren);
}

static void misbehave(const scn_hook_call *call) {
    assert_status(scn_runtime_start_simulation(call->runtime, NULL), SCN_MISUSE);
    assert_status(scn_runtime_shutdown(call->runtime, NULL), SCN_MISUSE);
    assert_status(scn_runtime_register(call->runtime, stage.health, &HOOKS, NULL), SCN_MISUSE);
    scn_runtime_destroy(call->runtime);
}

static void mistakes_are_refused(void **state) {
    (void)state;
    assert_status(scn_runtime_register(runtime, stage.health, &HOOKS, NULL), SCN_EXISTS);
    assert_status(scn_runtime_send_up(runtime, 9, &(scn_event){"hit"}, NULL, NULL), SCN_NOT_FOUND);
    assert_status(scn_runtime_send_up(runtime, 9, NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_runtime_update(NULL, NULL), SCN_MISUSE);
    trigger = "added:A", reaction = misbehave;
    through_runtime("create /A Health; create /B Health");
    runtime = NULL;
    assert_calls("added:A done");
}

/* ---- Events ---- */

static bool send(bool down, scn_id from) {
    bool consumed;
    assert_ok((down ? scn_runtime_send_down
                    : scn_runtime_send_up)(runtime, from, &(scn_event){"hit"}, &consumed, NULL));
    return consumed;
}

static void events_travel_in_order_until_consumed(void **state) {
    (void)state;
    simulate("create /P Health Target; create /P/C Health; create /P/Q/A Health Target;"
             "create /P/Q/B Health; move /P/Q to /P at 0; create /Other Health; create ~/S Health");
    assert_false(send(true, id_at("/P")));
    assert_calls("hit:P hit:tP hit:A hit:tA hit:B hit:C");
    assert_false(send(false, id_at("/P/Q/A")));
    assert_calls("hit:A hit:tA hit:P hit:tP");
    assert_false(send(true, id_at("~/S")));
    assert_calls("");
    consumer = "hit:A";
    assert_true(send(true, SCN_SCENE));
    assert_calls("hit:P hit:tP hit:A");
    consumer = "hit:P";
    assert_true(send(false, id_at("/P/Q/B")));
    assert_calls("hit:B hit:P");
}

static void an_event_updates_first_and_skips_what_handlers_destroy(void **state) {
    (void)state;
    simulate("create /P Health; create /P/A Health");
    commit("create /P/B Health");
    commit_at("hit:P", "destroy /P/A; create /P/Late Health");
    assert_false(send(true, id_at("/P")));
    assert_calls("added:B begin:B hit:P end:A removing:A added:Late begin:Late done hit:B");
}

/* ---- Nested values ---- */

typedef struct item {
    scn_slice id;
    int32_t count;
} item;

static void note_first_item(void *context, const scn_hook_call *call) {
    (void)context;
    const item *now = ((const scn_slice *)call->value)->data;
    const item *before = ((const scn_slice *)call->old_value)->data;
    char text[64];
    snprintf(text, sizeof text, "%.*s:%d>%.*s:%d", (int)before->id.count,
             (const char *)before->id.data, before->count, (int)now->id.count,
             (const char *)now->id.data, now->count);
    note(text);
}

static void a_changed_leaf_comes_with_the_whole_old_value(void **state) {
    scene_require_file();
    (void)state;
    const scn_member members[] = {SCN_MEMBER(item, id, "string"), SCN_MEMBER(item, count, "i32")};
    scn_types types = {&(scn_struct_desc){"Item", sizeof(item), members, COUNT_OF(members)}, 1};
    scn_layout_desc desc = {sizeof desc,       "Bag",
                            sizeof(scn_slice), .members = &(scn_member){"items", "Item[]"},
                            .member_count = 1, .types = &types};
    scn_layout *bag;
    assert_ok(scn_layout_create(&desc, &bag, NULL));
    assert_ok(scn_runtime_register(
        runtime, bag, &(scn_hooks){sizeof(scn_hooks), .changed = note_first_item}, NULL));
    simulate("struct Item { id: string, count: i32 }; component Bag { items: Item[] }\n"
             "create /A Bag { items: [{ id: \"axe\", count: 1 }] }");
    through_runtime("set /A Bag.items[0].count = 2");
    assert_calls("axe:1>axe:2");
    from_elsewhere("set /A Bag.items[0].id = \"bow\"");
    assert_calls("axe:2>bow:2");
    scn_runtime_destroy(runtime);
    runtime = NULL;
    scn_layout_destroy(bag);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        hook_test(order_for_local_commits),
        hook_test(order_for_commits_of_another_process),
        hook_test(starting_and_stopping),
        hook_test(only_the_net_committed_difference_fires),
        hook_test(hooks_get_the_old_and_the_last_value),
        hook_test(a_restore_fires_for_what_differs),
        hook_test(a_fresh_prefab_is_whole_in_its_first_hook),
        hook_test(getting_catches_a_component_up),
        hook_test(a_leaving_parent_is_still_there_for_its_child),
        hook_test(committing_catches_new_components_up),
        hook_test(a_hook_can_take_back_what_is_pending),
        hook_test(hooks_that_keep_causing_hooks_end),
        hook_test(mistakes_are_refused),
        hook_test(events_travel_in_order_until_consumed),
        hook_test(a_changed_leaf_comes_with_the_whole_old_value),
        hook_test(an_event_updates_first_and_skips_what_handlers_destroy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
