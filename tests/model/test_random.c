/* Seeded random sequences of every operation, with commits, aborts, savepoints and reopening,
 * against the oracle. SCENEDB_ROUNDS asks for more seeds; SCENEDB_SEED gives the first. */
#include "tests/model/chronicle.h"
#include "tests/support/scene.h"

#include <inttypes.h>

enum { DEEPEST = 4 };

typedef struct mark {
    scn_savepoint savepoint;
    scene scene;
} mark;

/* The trial comes first, so that an action can get at the rest. */
typedef struct session {
    trial trial;
    scn_db *db;
    scene committed;
    chronicle chronicle;
    mark marks[DEEPEST];
    size_t depth;
    scn_savepoint ended_savepoint;
    /* For the report of a failure. */
    uint64_t seed;
    size_t step;
    const char *doing;
} session;

static void go_back_to(trial *t, const scene *earlier) {
    oracle_free(&t->scene);
    t->scene = oracle_copy(earlier);
}

static void end_marks_above(session *s, size_t depth) {
    for (; s->depth > depth; s->depth--) {
        s->ended_savepoint = s->marks[s->depth - 1].savepoint;
        oracle_free(&s->marks[s->depth - 1].scene);
    }
}

static void begin(session *s) {
    end_marks_above(s, 0);
    s->ended_savepoint = 0;
    assert_ok(scn_txn_begin_write(s->db, NULL, &s->trial.txn, NULL));
}

static void reopen(session *s) {
    bool is_chronicled = s->trial.climate.is_chronicled;
    if (is_chronicled && scenes_are_in_memory()) return; /* a save leaves the history out */
    chronicle_close(&s->chronicle);
    s->db = scene_reopen(s->db);
    if (is_chronicled) chronicle_open(&s->chronicle, s->db);
    s->trial.highest_id = s->committed.last_id;
    s->trial.highest_tag_key = s->committed.last_tag_key;
}

/* ---- Actions on the transaction ---- */

static void commit(trial *t) {
    session *s = (session *)t;
    uint64_t before = scn_txn_revision(t->txn), after;
    scn_txn *old_reader, *reader;
    assert_ok(scn_txn_begin_read(s->db, &old_reader, NULL));
    if (t->climate.is_chronicled) chronicle_add(&s->chronicle, t);
    scn_txn *ending = t->txn;
    t->txn = NULL;
    scn_error error;
    if (scn_txn_commit(ending, &after, &error) != SCN_OK) fail_msg("%s", error.message);
    assert_in_range(after, before, before + 1);
    if (one_in(t, t->climate.compare_gap)) compare_scene(old_reader, &s->committed);
    assert_ok(scn_txn_begin_read(s->db, &reader, NULL));
    compare_log(old_reader, reader, &s->committed, &t->scene);
    scn_txn_abort(old_reader);
    scn_txn_abort(reader);
    oracle_free(&s->committed);
    s->committed = oracle_copy(&t->scene);
    if (one_in(t, 4)) reopen(s);
    begin(s);
}

static void give_up(trial *t) {
    session *s = (session *)t;
    assert_ok(scn_txn_abort(t->txn));
    t->txn = NULL;
    go_back_to(t, &s->committed);
    if (one_in(t, 4)) reopen(s);
    begin(s);
}

static void begin_savepoint(trial *t) {
    session *s = (session *)t;
    if (s->depth == DEEPEST) return;
    assert_ok(scn_savepoint_begin(t->txn, &s->marks[s->depth].savepoint));
    s->marks[s->depth++].scene = oracle_copy(&t->scene);
}

static void end_savepoint(trial *t) {
    session *s = (session *)t;
    if (s->ended_savepoint)
        succeeds(t, scn_savepoint_rollback(t->txn, s->ended_savepoint), REFUSAL(SCN_NOT_FOUND));
    if (s->depth == 0) return;
    size_t chosen = below(t, s->depth);
    if (one_in(t, 2)) {
        succeeds(t, scn_savepoint_release(t->txn, s->marks[chosen].savepoint), 0);
        end_marks_above(s, chosen);
    } else {
        succeeds(t, scn_savepoint_rollback(t->txn, s->marks[chosen].savepoint), 0);
        go_back_to(t, &s->marks[chosen].scene);
        end_marks_above(s, chosen + 1);
    }
}

/* Pushes the transaction's changes out to the file with a value that is then rolled back. */
static void overflow_the_buffer(trial *t) {
    static char ballast[33 << 20];
    scn_id id = at(&t->scene, SCN_SCENE)->first;
    if (t->climate.spills == 0 || !id) return;
    t->climate.spills--;
    scn_savepoint savepoint;
    scn_field_info field = {"bytes", SCN_BYTES};
    scn_named_value value = {"bytes", {SCN_KIND_BYTES, .data = ballast, .size = sizeof ballast}};
    assert_ok(scn_savepoint_begin(t->txn, &savepoint));
    assert_ok(scn_schema_define(t->txn, &(scn_component_info){"Ballast", &field, 1}));
    assert_ok(scn_field_set(t->txn, id, "Ballast", &value, 1));
    assert_ok(scn_savepoint_rollback(t->txn, savepoint));
    assert_ok(scn_savepoint_release(t->txn, savepoint));
}

static const action transaction_actions[] = {
    ACTION(commit, 7),
    ACTION(give_up, 1),
    ACTION(begin_savepoint, 5),
    ACTION(end_savepoint, 5),
    ACTION(overflow_the_buffer, 1),
    {0},
};

/* ---- Running ---- */

static void finish(session *s) {
    scn_txn_abort(s->trial.txn);
    chronicle_free(&s->chronicle);
    scn_db_close(s->db);
    end_marks_above(s, 0);
    oracle_free(&s->trial.scene);
    oracle_free(&s->committed);
    oracle_forget();
    *s = (session){0};
}

static void run_seed(session *s, climate weather, uint64_t seed) {
    trial *t = &s->trial;
    *s = (session){{weather, seed, .scene = oracle_new()}, .seed = seed};
    s->committed = oracle_copy(&t->scene);
    s->doing = "creating";
    s->db = scene_create();
    if (weather.is_chronicled) chronicle_begin(&s->chronicle, s->db);
    begin(s);
    start_family(t);
    commit(t);
    bool every_step = setting("SCENEDB_COMPARE_EVERY_STEP", 0);
    for (; s->step < weather.steps; s->step++) {
        const action *next = pick_action(t, transaction_actions);
        s->doing = next->name;
        next->run(t);
        if (one_in(t, weather.compare_gap) || every_step) compare_scene(t->txn, &t->scene);
    }
    s->doing = "the last commit";
    commit(t);
    compare_scene(t->txn, &t->scene);
    scn_txn_abort(t->txn);
    t->txn = NULL;
    s->doing = "undoing and redoing";
    if (weather.is_chronicled) chronicle_prove(&s->chronicle, t);
    finish(s);
}

static void run(void **state, uint64_t seeds, climate weather) {
    uint64_t first = setting("SCENEDB_SEED", 1);
    for (uint64_t i = 0; i < seeds * setting("SCENEDB_ROUNDS", 1); i++)
        run_seed(*state, weather, first + i);
}

static void a_few_entities(void **state) {
    run(state, 10,
        (climate){.steps = 700, .population = 25, .bulk = 8, .long_text = 40, .compare_gap = 12});
}

static void long_names_and_values(void **state) {
    run(state, 1,
        (climate){.steps = 700,
                  .population = 40,
                  .bulk = 12,
                  .long_text = 20000,
                  .compare_gap = 40,
                  .spills = 2});
}

static void ids_spread_over_chunks(void **state) {
    run(state, 1,
        (climate){.steps = 700,
                  .population = 200,
                  .bulk = 90,
                  .long_text = 300,
                  .id_gap = 5000,
                  .compare_gap = 100});
}

static void wide_parents_and_big_groups(void **state) {
    run(state, 1,
        (climate){
            .steps = 300, .population = 7000, .bulk = 5000, .long_text = 300, .compare_gap = 150});
}

static void all_is_replicated_undone_and_redone(void **state) {
    run(state, 8,
        (climate){.steps = 700,
                  .population = 25,
                  .bulk = 8,
                  .long_text = 400,
                  .compare_gap = 200,
                  .is_chronicled = true});
}

static void so_are_wide_parents_and_spilled_commits(void **state) {
    run(state, 1,
        (climate){.steps = 300,
                  .population = 900,
                  .bulk = 400,
                  .long_text = 300,
                  .id_gap = 5000,
                  .compare_gap = 300,
                  .spills = 1,
                  .is_chronicled = true});
}

static int report_failure(void **state) {
    session *s = *state;
    if (s->doing)
        print_error("failed with SCENEDB_SEED=%" PRIu64 " at step %zu, %s; set "
                    "SCENEDB_COMPARE_EVERY_STEP=1 to find the first wrong step\n",
                    s->seed, s->step, s->doing);
    finish(s);
    return 0;
}

int main(void) {
    static session current;
#define TRIAL(function)                                                                            \
    { #function, function, NULL, report_failure, &current }
    const struct CMUnitTest tests[] = {
        TRIAL(a_few_entities),
        TRIAL(long_names_and_values),
        TRIAL(ids_spread_over_chunks),
        TRIAL(wide_parents_and_big_groups),
        TRIAL(all_is_replicated_undone_and_redone),
        TRIAL(so_are_wide_parents_and_spilled_commits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
