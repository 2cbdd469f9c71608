#include "tests/changesets/edits.h"

static scn_db *db;
static scn_undo_stack *stack;
static scn_error error;

static int begin(void **state) {
    (void)state;
    db = open_level();
    return (int)scn_undo_stack_open(db, &(scn_undo_options){sizeof(scn_undo_options), "editor"},
                                    &stack, NULL);
}

static int end(void **state) {
    (void)state;
    scn_db_close(db);
    scn_undo_stack_close(stack);
    return 0;
}

static uint64_t own(const char *script) { return edit_as(db, "editor", script); }
static scn_status undo(size_t count) {
    return scn_undo_stack_undo(stack, count, NULL, NULL, NULL, &error);
}
static scn_status redo(size_t count) {
    return scn_undo_stack_redo(stack, count, NULL, NULL, NULL, &error);
}

static size_t steps(bool undone, const char *next_label) {
    scn_undo_step next;
    size_t count;
    assert_ok(scn_undo_stack_list(stack, undone, &next, 1, &count, NULL));
    if (next_label) assert_string_equal(next.label, next_label);
    return count;
}

static void a_destroyed_entity_comes_back_as_it_was(void **state) {
    (void)state;
    scn_tag_key curse;
    scn_txn *txn = scene_write(db);
    assert_ok(scn_tag_add_keyed(txn, 3, "curse", &curse));
    run(txn, "link //Goblin to //Vault; link //Troll to //Vault");
    scene_commit(txn);
    char *before = scene_contents(db);
    own("destroy //Goblin unlink");
    assert_rows(db, "find //Chest select alive(Target.entity)", "false");
    assert_ok(undo(1));
    assert_contents(db, before);
    assert_rows(db, "find //Chest select Target.entity->Health.hp", "8");
    txn = scene_write(db);
    assert_ok(scn_tag_remove_keyed(txn, 3, curse));
    scn_txn_abort(txn);
}

static void an_undone_id_goes_to_nobody_else(void **state) {
    (void)state;
    own("create /Mine");
    assert_ok(undo(1));
    edit_as(db, "game", "create /Theirs");
    assert_ok(redo(1));
    assert_rows(db, "find /* select name(), id()", "Level|1 Mine|7 Theirs|8");
}

static void only_the_owners_commits_are_undone(void **state) {
    (void)state;
    scn_db *other = scene_open(scn_db_path(db));
    own("set //Goblin Health.hp = 1, Bag.quests['find'] = 'done'");
    edit_as(db, "game", "set //Goblin Health.max = 50, Bag.quests['slay'] = 'done'");
    edit_as(other, "editor", "create /Level/Hall/Bat");
    assert_int_equal(steps(false, NULL), 1);
    assert_ok(undo(1));
    assert_rows(db, "find //Goblin select Health.hp, Health.max, Bag.quests, count(//Bat)",
                "8|50|{ \"find\": \"idle\", \"slay\": \"done\" }|1");
    assert_status(undo(1), SCN_NOT_FOUND);
    assert_string_equal(error.message, "there is nothing to undo");
    scn_db_close(other);
}

static void a_refusal_says_who_and_what(void **state) {
    (void)state;
    own("set #enemy Health.hp = 1");
    own("set //Goblin Health.max = 2");
    edit_as(db, "game", "set //Goblin Health.hp = 0");
    edit_as(db, "weather", "set //Troll Health.max = 3");
    char *before = scene_contents(db);
    assert_status(undo(2), SCN_CONFLICT);
    assert_string_equal(error.message,
                        "cannot undo \"set #enemy Health.hp = 1\": Health.hp of /Level/Hall/Goblin "
                        "is 0, no longer 1, and would become 8; "
                        "changed by \"game\" in revision 4, \"set //Goblin Health.hp = 0\"");
    assert_contents(db, before);
    assert_int_equal(steps(false, NULL), 2);

    scn_apply_options keep = {sizeof keep, SCN_RESOLUTION_KEEP};
    assert_ok(scn_undo_stack_undo(stack, 2, &keep, NULL, NULL, NULL));
    assert_rows(db, "find #enemy select Health.hp, Health.max", "0|100 100|3");
}

static void what_others_have_built_on_is_not_taken_away(void **state) {
    (void)state;
    own("create /Camp");
    edit_as(db, "game", "create /Camp/Tent");
    assert_status(undo(1), SCN_CONFLICT);
    assert_contains(error.message, "leave its child /Camp/Tent behind; changed by \"game\"");
    own("component Mana { points: i32 }");
    edit(db, "add //Troll Mana");
    assert_status(undo(1), SCN_CONFLICT);
    assert_contains(error.message, "Mana of /Level/Hall/Troll");
    assert_contains(error.message, "changed by a writer with no origin in revision 5");
}

static void a_place_is_in_conflict_only_if_the_entity_itself_was_moved(void **state) {
    (void)state;
    edit(db, "create /Row/A; create /Row/B; create /Row/C; create /Row/D; create /Row/E");
    own("move /Row/A to /Row at 2");
    edit(db, "create /Row/X; move /Row/X to /Row at 2");
    assert_ok(undo(1));
    assert_children(db, "/Row", "A B C X D E");
    assert_ok(redo(1));
    edit_as(db, "other", "move /Row/A to /Row at 9");
    assert_status(undo(1), SCN_CONFLICT);
    assert_contains(error.message, "the place of /Row/A has changed; changed by \"other\"");
}

static void a_drag_is_one_step(void **state) {
    (void)state;
    assert_status(scn_undo_stack_end_step(stack, NULL), SCN_MISUSE);
    own("add //Troll Transform");
    assert_ok(scn_undo_stack_begin_step(stack, "Drag", NULL));
    assert_ok(scn_undo_stack_begin_step(stack, "inner", NULL));
    own("set //Troll Transform.scale = 2");
    assert_ok(scn_undo_stack_end_step(stack, NULL));
    for (int frame = 0; frame < 20; frame++) {
        own("set //Troll Transform.scale = Transform.scale + 1");
        edit_as(db, "game", "set //Troll Health.hp = Health.hp - 1");
    }
    assert_ok(scn_undo_stack_end_step(stack, NULL));
    own("disable //Troll");
    assert_ok(undo(1));
    assert_int_equal(steps(false, "Drag"), 2);
    assert_ok(undo(1));
    assert_rows(db, "find //Troll select Transform.scale, Health.hp", "1.0|80");
    assert_int_equal(steps(true, "Drag"), 2);
    assert_ok(redo(1));
    assert_rows(db, "find //Troll select Transform.scale", "22.0");
    own("static //Troll");
    assert_int_equal(steps(true, NULL), 0);
    assert_ok(scn_undo_stack_clear(stack, NULL));
    assert_status(undo(1), SCN_NOT_FOUND);
}

static void note_warning(void *context, const char *message) {
    snprintf(context, 200, "%s", message);
}

static void the_oldest_steps_make_room(void **state) {
    (void)state;
    char warning[200] = "";
    scn_db *warned;
    assert_ok(scn_db_open(
        scn_db_path(db),
        &(scn_db_options){sizeof(scn_db_options), .warn = note_warning, .warn_context = warning},
        &warned, NULL));
    scn_undo_stack_close(stack);
    assert_ok(scn_undo_stack_open(
        warned, &(scn_undo_options){sizeof(scn_undo_options), .max_bytes = 4000}, &stack, NULL));
    for (int i = 0; i < 50; i++) edit(warned, "set //Troll Health.hp = Health.hp - 1");
    size_t kept = steps(false, NULL);
    assert_in_range(kept, 8, 14);
    assert_status(undo(kept + 1), SCN_NOT_FOUND);
    assert_ok(undo(kept - 1));
    assert_string_equal(warning, "");
    edit(warned, "instantiate //Goblin under / times 100");
    assert_contains(warning, "too large to undo");
    assert_int_equal(steps(false, NULL) + steps(true, NULL), 0);
    scn_db_close(warned);
}

static void followers_see_an_ordinary_commit(void **state) {
    (void)state;
    scn_commit commit;
    uint64_t revision;
    own("set //Troll Health.hp = 1");
    assert_ok(scn_undo_stack_undo(stack, 1, NULL, NULL, &revision, NULL));
    scn_txn *txn = scene_read(db);
    assert_ok(scn_log_read(txn, revision, &commit));
    assert_true(!commit.reset && commit.change_count == 1);
    assert_true(commit.changes->kind == SCN_CHANGE_COMPONENT && commit.changes->first == 4 &&
                commit.changes->count == 1);
    assert_string_equal(commit.origin, "editor");
    assert_string_equal(commit.label, "undo: set //Troll Health.hp = 1");
    scn_txn_abort(txn);
}

static void each_commit_has_one_stack_at_most(void **state) {
    (void)state;
    scn_undo_stack *second;
    assert_status(scn_undo_stack_open(db, NULL, &second, NULL), SCN_EXISTS);
    assert_ok(
        scn_undo_stack_open(db, &(scn_undo_options){sizeof(scn_undo_options), ""}, &second, NULL));
    scn_batch *batch;
    scn_committer *committer;
    scn_ticket *ticket;
    assert_ok(scn_batch_create(NULL, &batch, NULL));
    assert_ok(scn_batch_tag_add(batch, "saved", &(scn_id){4}, 1));
    assert_ok(scn_committer_open(db, NULL, &committer, NULL));
    assert_ok(scn_committer_submit(committer, batch, NULL, &ticket, NULL));
    assert_ok(scn_ticket_wait(ticket, SCN_WAIT_FOREVER, NULL, NULL));
    assert_rows(db, "count #saved", "1");
    assert_status(undo(1), SCN_NOT_FOUND);
    assert_ok(scn_undo_stack_undo(second, 1, NULL, NULL, NULL, NULL));
    assert_rows(db, "count #saved", "0");
    scn_ticket_close(ticket);
    scn_committer_close(committer);
    scn_batch_destroy(batch);
    scn_undo_stack_close(second);
}

static void every_change_to_a_type_is_undone_and_redone(void **state) {
    (void)state;
    static const char *const scripts[] = {
        "alter Health rename hp to life",
        "alter Health rename to Vitals",
        "component Vitals { max: i64 }; set #enemy Vitals.max = 5000000000",
        "alter Vitals drop life; alter Vitals add life: string = 'full'",
        ("struct Item { wear: i32, maker: entity }; set //Goblin Bag.items[0].wear = 1000, "
         "Bag.items[0].maker = //Troll"),
        "alter Item drop count; alter Item rename to Thing; alter Stage rename idle to open",
        ("struct Tree { kids: Tree[], thing: Thing? }; component Plant { tree: Tree }; add //Chest "
         "Plant { tree: { kids: [{ thing: {} }] } }"),
        "component Bag { at: vec4 }; set //Goblin Bag.extra = { a: [1, 2.5, //Troll] }",
        "drop component Target; alter Vitals rename to Target",
        "drop component Bag; meta map = { a: 1 }"};
    char *contents[1 + COUNT_OF(scripts)] = {scene_contents(db)};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        own(scripts[i]);
        contents[i + 1] = scene_contents(db);
    }
    for (size_t i = COUNT_OF(scripts); i--;) {
        if (undo(1) != SCN_OK) fail_msg("%s", error.message);
        assert_contents(db, strdup(contents[i]));
    }
    for (size_t i = 0; i <= COUNT_OF(scripts); i++) {
        if (i && redo(1) != SCN_OK) fail_msg("%s", error.message);
        assert_contents(db, contents[i]);
    }
}

static void a_deep_chain_is_turned_round_and_back(void **state) {
    (void)state;
    enum { DEPTH = 30000 };
    static scn_id parents[DEPTH] = {SCN_SCENE};
    scn_id first;
    scn_txn *txn = scene_write(db);
    for (size_t i = 1; i < DEPTH; i++) parents[i] = SCN_NEW(i - 1);
    assert_ok(scn_entity_create_many(txn, parents, NULL, DEPTH, &first));
    scene_commit(txn);
    char *before = scene_contents(db);
    assert_ok(scn_txn_begin_write(
        db, &(scn_write_options){sizeof(scn_write_options), .origin = "editor"}, &txn, NULL));
    for (scn_id id = first + DEPTH; id-- > first;)
        assert_ok(
            scn_entity_attach(txn, id == first + DEPTH - 1 ? SCN_SCENE : id + 1, &id, 1, NULL));
    scene_commit(txn);
    assert_ok(undo(1));
    assert_contents(db, before);
}

#define undo_test(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        undo_test(a_destroyed_entity_comes_back_as_it_was),
        undo_test(an_undone_id_goes_to_nobody_else),
        undo_test(only_the_owners_commits_are_undone),
        undo_test(a_refusal_says_who_and_what),
        undo_test(what_others_have_built_on_is_not_taken_away),
        undo_test(a_place_is_in_conflict_only_if_the_entity_itself_was_moved),
        undo_test(a_drag_is_one_step),
        undo_test(the_oldest_steps_make_room),
        undo_test(followers_see_an_ordinary_commit),
        undo_test(each_commit_has_one_stack_at_most),
        undo_test(every_change_to_a_type_is_undone_and_redone),
        undo_test(a_deep_chain_is_turned_round_and_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
